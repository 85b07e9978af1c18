"""The files that the arguments of `check` stand for."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from symcausal.base.errors import InputError, listing
from symcausal.read.files import SUFFIXES

_NAMED = 10  # of the files that are left out


class Submission(NamedTuple):
    path: str
    refusal: str | None = None


def submissions(paths: Sequence[str], others: Collection[str]) -> tuple[list[Submission], list[str]]:
    """What to check, and notes on what was left out. A folder's `others` are not submissions."""
    found: list[Submission] = []
    notes = []
    known = set(map(os.path.realpath, others))
    for path in paths:
        if not os.path.isdir(path):
            found.append(Submission(path))
            continue
        inside = [own for own in _scan(path) if os.path.realpath(own.path) not in known]
        inside.sort(key=lambda own: (_in_counting_order(own.path), own.path))
        wanted = [own for own in inside if own.refusal or _is_wanted(own.path)]
        found += wanted or [Submission(path, f"{path} holds no file that ends in {', '.join(SUFFIXES)}")]
        if unread := [own.path for own in inside if not (own.refusal or _is_wanted(own.path))]:
            notes.append(f"not checked, being of another kind: {listing(unread, _NAMED)}")
    if not found:
        raise InputError("no file was given")
    return list(dict.fromkeys(found)), notes


def _is_wanted(path: str) -> bool:
    return path.lower().endswith(tuple(suffix.lower() for suffix in SUFFIXES))


def _in_counting_order(path: str) -> str:
    return re.sub("[0-9]+", lambda digits: digits[0].zfill(20), path.casefold())


def _scan(root: str) -> Iterator[Submission]:
    """Hidden files and folders are left out, and no link is followed out of the tree."""
    tree = os.path.join(os.path.realpath(root), "")
    folders = [root]
    for folder in folders:  # grows as folders are found
        try:
            with os.scandir(folder) as listed:
                entries = [entry for entry in listed if not entry.name.startswith((".", "__MACOSX"))]
        except OSError as error:
            yield Submission(folder, f"can't read {folder}: {error.strerror}")
            continue
        for entry in entries:
            path = entry.path
            if entry.is_dir(follow_symlinks=False):
                folders.append(path)
            elif not _is_wanted(path):
                yield Submission(path)
            elif not os.path.realpath(path).startswith(tree):
                yield Submission(path, f"{path} is a link that leads out of {root}")
            else:
                yield Submission(path, None if os.path.isfile(path) else f"{path} is not an ordinary file")
