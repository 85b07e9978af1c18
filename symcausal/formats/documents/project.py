"""The files around a document: those that it includes, and those that may include it."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from contextvars import ContextVar
from pathlib import Path

from symcausal.base import limits
from symcausal.base.errors import InputError
from symcausal.base.source import Excerpt, Source


class Workspace:
    """An editor's view of the files. Its folder takes the place of the working folder."""

    def __init__(self, folder: Path | None = None, unsaved: Mapping[Path, str] = {}) -> None:
        self.folder, self._unsaved = folder, unsaved
        self.consulted: set[Path] = set()

    def read(self, path: Path) -> Source:
        self.consulted.add(real := path.resolve())
        return Source(self._unsaved[real], str(path)) if real in self._unsaved else Source.read(path)


workspace = ContextVar[Workspace | None]("workspace", default=None)


class NotIncluded(Exception):
    """Why a file isn't read."""


def is_main_file(source: Source) -> bool:
    lines = (line.partition("%")[0] for line in source.text.split("\n") if r"\documentclass" in line)
    return any(r"\documentclass" in line and "{subfiles}" not in line for line in lines)


class Project:
    """A submission, which is a file or a folder, reads nothing outside itself but the packages beside it."""

    def __init__(self, path: str, submission: str | None = None) -> None:
        self.document = Path(path).resolve()
        self.is_file = bool(Path(path).suffix)
        self.folders = [Path(path).parent] if self.is_file else []  # where names are looked up
        self.root = self.top = Path(submission).resolve() if submission else Path(path).parent.resolve()
        self._workspace = workspace.get() or Workspace()
        if not submission and self.root.is_relative_to(top := self._workspace.folder or Path.cwd()):
            self.top = top  # files between the root and here lend only their definitions
        self.open = [self.document]
        self._files = self._characters = 0

    def find(self, names: Iterable[str], near: Path) -> Path:
        """The first of the names that is a file, in the project's folders or in the `near` one."""
        is_outside = False
        for path in (folder / name for name in names for folder in [*self.folders, near] if self.is_file):
            with suppress(OSError, ValueError, RuntimeError):
                real = path.resolve()
                is_package = real.suffix in (".sty", ".cls") and real.parent == self.document.parent
                if not (real.is_relative_to(self.top) or is_package):
                    is_outside = True
                elif real in self.open and (real != self.document or self.open[0] == real):
                    raise NotIncluded("it includes itself")
                elif real.is_file():
                    return path
        raise NotIncluded("it is outside the document's folder" if is_outside else "there is no such file")

    def read(self, path: Path, at: Excerpt) -> Source:
        self._files += 1
        if self._files > limits.INCLUDED_FILES or len(self.open) > limits.INCLUSION_DEPTH:
            most, deepest = limits.INCLUDED_FILES, limits.INCLUSION_DEPTH
            message = f"more than {most} files are included, or more than {deepest} deep"
            raise InputError(message, at.place())
        source = self._workspace.read(path)
        self._characters += len(source.text)
        if self._characters > limits.FILE_BYTES:
            raise InputError(f"the included files are larger than {limits.FILE_BYTES:,} bytes", at.place())
        return source

    def enter(self, folder: Path) -> None:
        """Take the folder of the main file or the site as the project's."""
        self.folders = [folder, *self.folders]
        self.root = min(self.root, folder.resolve(), key=lambda path: len(path.parts))

    def ancestors(self) -> Iterator[Path]:
        """The document's folder and those above it, as far as may be looked."""
        folder = self.folders[-1] if self.is_file else None
        for real in folder.resolve().joinpath("file").parents if folder else ():
            if real.is_relative_to(self.top):
                yield real.relative_to(Path.cwd()) if real.is_relative_to(Path.cwd()) else real

    def sources(self, folder: Path, *patterns: str) -> Iterator[Source]:
        """The readable files that match, but for the document."""
        for path in [path for pattern in patterns for path in sorted(folder.glob(pattern))][
            : limits.PROJECT_FILES
        ]:
            with suppress(InputError, OSError, RuntimeError):
                if (
                    (real := path.resolve()) != self.document
                    and real.is_relative_to(self.top)
                    and real.is_file()
                ):
                    yield self._workspace.read(path)

    def main_files(self) -> list[Source]:
        """Whole LaTeX documents that may include this one: first those that name it, and the nearest."""
        found = [
            source
            for folder in self.ancestors()
            for source in self.sources(folder, "*.tex")
            if is_main_file(source)
        ]
        return sorted(found, key=lambda source: not self.is_named_in(source))[: limits.MAIN_FILES]

    def is_named_in(self, source: Source) -> bool:
        return any(f"{before}{self.document.stem}{after}" in source.text for before in "{/" for after in "}.")
