"""The files that the arguments of `check` stand for."""

import os
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from symcausal.base.errors import InputError, listing

_NAMED = 10  # of the files that are left out
_WRITINGS = (
    ".pdf",
    ".doc",
    ".docx",
    ".odt",
    ".rtf",
    ".pages",
    ".html",
    ".zip",
    ".jpg",
    ".jpeg",
    ".png",
    ".heic",
)


class Submission(NamedTuple):
    path: str
    refusal: str | None = None


def submissions(
    paths: Sequence[str], suffixes: Sequence[str], others: Collection[str], is_grading: bool
) -> tuple[list[Submission], list[str]]:
    """What to check, and notes on what was left out. A folder's `others` are not submissions.

    In grading, nobody may go without a row: plain text is checked too, and a scan or a PDF is refused.
    """
    found: list[Submission] = []
    notes = []
    known = set(map(os.path.realpath, others))
    readable = (*map(str.lower, suffixes), *[".txt"] * is_grading)
    for path in paths:
        if not os.path.isdir(path):
            found.append(Submission(path))
            continue
        inside = [file for file in _scan(path, readable) if os.path.realpath(file.path) not in known]
        inside.sort(key=lambda file: (_in_counting_order(file.path), file.path))
        inside = _with_refusals(inside, path, readable) if is_grading else inside
        wanted = [file for file in inside if file.refusal or file.path.lower().endswith(readable)]
        found += wanted or [Submission(path, f"{path} holds no file that ends in {', '.join(suffixes)}")]
        if unread := [
            file.path for file in inside if not (file.refusal or file.path.lower().endswith(readable))
        ]:
            notes.append(f"not checked, being of another kind: {listing(unread, _NAMED)}")
    if not found:
        raise InputError("no file was given")
    return list(dict.fromkeys(found)), notes


def _with_refusals(files: Sequence[Submission], root: str, readable: tuple[str, ...]) -> list[Submission]:
    """Refuse each piece of writing that we can't read, unless it comes with one that we can."""

    def author(file: Submission) -> str:
        """A student has a folder in the root, or else files of one name."""
        return os.path.splitext(os.path.relpath(file.path, root))[0].split(os.sep)[0]

    read = {author(file) for file in files if file.path.lower().endswith(readable)}
    return [
        Submission(file.path, f"{file.path} can't be checked; hand in a worksheet, LaTeX or Markdown")
        if file.path.lower().endswith(_WRITINGS) and author(file) not in read
        else file
        for file in files
    ]


def _in_counting_order(path: str) -> str:
    runs = groupby(path.casefold(), str.isdecimal)
    return "".join("".join(run).zfill(20 * is_number) for is_number, run in runs)


def _scan(root: str, readable: tuple[str, ...]) -> Iterator[Submission]:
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
            elif not path.lower().endswith(readable):
                yield Submission(path)
            elif not os.path.realpath(path).startswith(tree):
                yield Submission(path, f"{path} is a link that leads out of {root}")
            else:
                yield Submission(path, None if os.path.isfile(path) else f"{path} is not an ordinary file")
