"""The files that the arguments of `check` and `grade` stand for."""

import os
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import count, filterfalse, groupby
from typing import NamedTuple

from symcausal.base.errors import InputError, listing, printable

_NAMED = 10  # of the files that are left out
_NAME_CHARACTERS = 60  # so that a page can be named after a student on any file system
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
        Submission(file.path, _unreadable(file.path))
        if file.path.lower().endswith(_WRITINGS) and author(file) not in read
        else file
        for file in files
    ]


def _unreadable(path: str) -> str:
    return f"{path} can't be checked; hand in a worksheet, LaTeX or Markdown"


def _entries(folder: str) -> list[os.DirEntry[str]]:
    with os.scandir(folder) as listed:
        return [entry for entry in listed if not entry.name.startswith((".", "__MACOSX"))]


def _in_counting_order(path: str) -> str:
    runs = groupby(path.casefold(), str.isdecimal)
    return "".join("".join(run).zfill(20 * is_number) for is_number, run in runs)


def _scan(root: str, readable: tuple[str, ...]) -> Iterator[Submission]:
    """Hidden files and folders are left out, and no link is followed out of the tree."""
    tree = os.path.join(os.path.realpath(root), "")
    folders = [root]
    for folder in folders:  # grows as folders are found
        try:
            entries = _entries(folder)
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


class StudentWork(NamedTuple):
    """A file or a folder that one student handed in. `name` differs from every other's."""

    name: str
    path: str
    files: tuple[str, ...]
    refusals: tuple[str, ...]  # why other files can't be read


def students(
    paths: Sequence[str], suffixes: Sequence[str], others: Collection[str], is_one: bool
) -> tuple[list[StudentWork], list[str]]:
    """Each path is a submission, but a lone folder holds a class unless `is_one`. Also notes on the rest."""
    readable, known = (*map(str.lower, suffixes), ".txt"), set(map(os.path.realpath, others))
    for path in (path for path in paths if not os.path.lexists(path)):
        raise InputError(f"can't read {path}: No such file or directory")
    is_class = len(paths) == 1 and os.path.isdir(paths[0]) and not is_one
    try:
        entries = [entry.path for entry in _entries(paths[0])] if is_class else list(dict.fromkeys(paths))
    except OSError as error:
        raise InputError(f"can't read {paths[0]}: {error.strerror}") from None
    entries = [path for path in entries if os.path.islink(path) or os.path.realpath(path) not in known]
    entries.sort(key=lambda path: (_in_counting_order(path), path) if is_class else ())
    stems = {os.path.splitext(path)[0] for path in entries if path.lower().endswith(readable)}
    left_out = [
        path
        for path in entries
        if not (os.path.isdir(path) or path.lower().endswith(readable))
        and (os.path.splitext(path)[0] in stems or path.endswith((".sty", ".cls")))
    ]
    if not (entries := list(filterfalse(set(left_out).__contains__, entries))):
        raise InputError(f"there is no submission in {listing(paths)}")
    found = []
    for path, name in zip(entries, _names(entries), strict=True):
        if is_class and os.path.islink(path):
            found.append(StudentWork(name, path, (), (f"{path} is a link, and is not followed",)))
        else:
            found.append(_student(name, path, readable, known))
    return found, [f"not graded, being of another kind: {listing(left_out, _NAMED)}"] * bool(left_out)


def _student(name: str, path: str, readable: tuple[str, ...], known: Collection[str]) -> StudentWork:
    if not os.path.isdir(path):
        is_text = os.path.isfile(path) and (path.lower().endswith(readable) or not os.path.splitext(path)[1])
        return StudentWork(name, path, (path,) * is_text, (_unreadable(path),) * (not is_text))
    inside = [
        file for file in _scan(path, readable) if file.refusal or os.path.realpath(file.path) not in known
    ]
    inside.sort(key=lambda file: (_in_counting_order(file.path), file.path))
    files = tuple(file.path for file in inside if not file.refusal and file.path.lower().endswith(readable))
    stems = {os.path.splitext(file)[0] for file in files}
    writings = (file.path for file in inside if file.path.lower().endswith(_WRITINGS))
    refusals = [file.refusal for file in inside if file.refusal]
    refusals += (_unreadable(file) for file in writings if os.path.splitext(file)[0] not in stems)
    return StudentWork(name, path, files, tuple(refusals or [f"{path} holds nothing to read"] * (not files)))


def _names(paths: Sequence[str]) -> Iterator[str]:
    """A file's name without its suffix, where that tells it from the others even if case is ignored."""
    whole = [os.path.basename(os.path.abspath(path)) for path in paths]
    short = [
        name if os.path.isdir(path) else os.path.splitext(name)[0]
        for path, name in zip(paths, whole, strict=True)
    ]
    counts, taken = Counter(map(str.casefold, short)), set[str]()
    for name, stem in zip(whole, short, strict=True):
        name = printable(stem if counts[stem.casefold()] == 1 else name).replace("\n", " ")[:_NAME_CHARACTERS]
        name = next(each for n in count(1) if (each := name + f"-{n}" * (n > 1)).casefold() not in taken)
        taken.add(name.casefold())
        yield name
