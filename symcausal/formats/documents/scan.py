"""The parts of a whole document, with the files that it includes and the macros that its project gives it."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from symcausal.base import limits
from symcausal.base.allowance import add_text
from symcausal.base.errors import InputError
from symcausal.base.source import Excerpt, Source
from symcausal.formats.documents.collector import Collector
from symcausal.formats.documents.latex import LatexWalk, may_define
from symcausal.formats.documents.parts import Drawing, Part
from symcausal.formats.documents.project import NotIncluded, Project, is_main_file
from symcausal.formats.documents.sites import SITES

_MARKDOWN = (".md", ".markdown", ".qmd", ".rmd", ".html")
_CONFIGURATION = (".yml", ".js", ".py")


class Regions(NamedTuple):
    parts: list[Part]
    notes: list[str]


def scan(
    source: Source,
    kind: str,
    macros: Iterable[Source] = (),
    submission: str | None = None,
    watch: Callable[[LatexWalk, int], None] | None = None,
) -> Regions:
    """`kind` is latex, markdown or notebook. No file outside a `submission`, a file or a folder, is read."""
    scanner = _in_main_file(source, submission) if kind == "latex" else None
    if scanner is None:
        scanner = _Scanner(Project(source.path, submission))
        if kind != "latex":
            scanner.site()
    scanner.found.is_submission = bool(submission)
    for definitions in macros:
        with scanner.skimming():
            scanner.walk(definitions.whole(), "latex")
    scanner.found.watch = watch
    for text, language in _cells(source) if kind == "notebook" else [(source.whole(), kind)]:
        scanner.walk(text, language)
    return Regions(scanner.found.parts, scanner.found.notes)


class _Reached(Exception):
    """The walk through a main file has come to the document."""


def _in_main_file(source: Source, submission: str | None) -> "_Scanner | None":
    """For a chapter, a scanner that has the definitions in force where its main file includes it."""
    if is_main_file(source):
        return None
    fallback = None
    for main in Project(source.path, submission).main_files():
        project = Project(source.path, submission)
        project.enter(Path(main.path).parent)
        project.open = [Path(main.path).resolve()]
        scanner = _Scanner(project)
        try:
            with suppress(InputError), scanner.skimming():
                scanner.walk(main.whole(), "latex")
                # Authors comment out the chapters that they aren't working on.
                fallback = fallback or (scanner if project.is_named_in(main) else None)
        except _Reached:
            fallback = scanner
            break
    if fallback:
        fallback.project.open, fallback.found.depth = [fallback.project.document], 0
        fallback.found.macros.show_solutions()
    return fallback


class _Scanner:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.found = Collector(self.include)
        self._included: set[tuple[Path, bool]] = set()  # with whether it was only skimmed

    @contextmanager
    def skimming(self) -> Iterator[None]:
        """Of what is walked through meanwhile, only the definitions are kept."""
        found = self.found
        found.end_paragraph()
        parts, notes, was_skimming, found.is_skimming = (
            len(found.parts),
            len(found.notes),
            found.is_skimming,
            True,
        )
        try:
            yield
        finally:
            found.keep(parts, ())
            del found.notes[notes:]
            found.is_skimming = was_skimming

    def walk(self, text: Excerpt, language: str, is_new: bool = True) -> None:
        if is_new:
            self.found.macros.allowance += limits.EXPANSION_PER_CHARACTER * len(text.text)
            self.found.credit += limits.SCAN_WORK_PER_CHARACTER * len(text.text)
        self.found.end_paragraph()
        if language == "definitions":
            with self.skimming():
                self.walk(text, "markdown")
        elif language == "latex":
            LatexWalk(self.found, text).walk()
        else:
            from symcausal.formats.documents.markdown import MarkdownWalk, add_code  # LaTeX needs none of it

            if language == "code":
                add_code(self.found, text)
            else:
                walk = MarkdownWalk(self.found, text)
                if language == "configuration":
                    walk.configuration(text)
                walk.walk()
        self.found.end_paragraph()

    def walk_file(self, source: Source, is_new: bool = True) -> None:
        suffix = Path(source.path).suffix.lower()
        self.project.open.append(Path(source.path).resolve())
        self.walk(
            source.whole(),
            "configuration" if suffix in _CONFIGURATION else "markdown" if suffix in _MARKDOWN else "latex",
            is_new,
        )
        self.project.open.pop()

    def site(self) -> None:
        """Take the macros of the nearest site's configuration."""
        for folder in self.project.ancestors():
            patterns = [
                name
                for marker, others in SITES.items()
                if (folder / marker).is_file()
                for name in (marker, *others)
            ]
            if patterns:
                self.project.folders.append(folder)
                self.project.root = folder.resolve()
                for source in self.project.sources(folder, *dict.fromkeys(patterns)):
                    with suppress(InputError), self.skimming():
                        self.walk_file(source)
                return

    def include(self, name: str, suffix: str, at: Excerpt) -> None:
        """Packages lend only their definitions, and most are TeX's own, so a missing one isn't noted."""
        found, is_package = self.found, suffix in (".sty", ".cls")
        names = (
            [name] if name.endswith(suffix) else [name + suffix, name][: 1 + ("." in name or not is_package)]
        )
        try:
            path = self.project.find(names, Path(at.source.path).parent)
        except NotIncluded as reason:
            if not is_package:
                found.notes.append(f"{name}, included on {at.place().where}, was not read: {reason}")
                found.add(Drawing(at, "picture"))  # for all we know
            return
        if path.resolve() == self.project.document:
            raise _Reached
        source = self.project.read(path, at)
        is_new = (use := (path.resolve(), found.is_skimming)) not in self._included
        self._included.add(use)
        if not is_new:
            found.spend(len(source.text) // 20, at)  # for reading it, even if it is not walked through
        elif not found.is_skimming:
            add_text(len(source.text))
        is_foreign = not path.resolve().is_relative_to(self.project.root)
        if not (is_package or is_foreign or found.is_skimming):
            self.walk_file(source, is_new)
        elif is_package or path.suffix != ".tex" or may_define(source.text, found.macros):
            with self.skimming():
                self.walk_file(source, is_new)
        if is_foreign and not is_package and not found.is_skimming:
            found.notes.append(
                f"{name}, included on {at.place().where}, lies outside, so only its macros were read"
            )
            found.add(Drawing(at, "picture"))


def _cells(source: Source) -> Iterator[tuple[Excerpt, str]]:
    """A notebook's cells, each with its language. They count from 1, and outputs are left out."""
    try:
        notebook = json.loads(source.text)
    except json.JSONDecodeError as error:
        place = source.place(error.pos, error.pos + 1)
        raise InputError(f"this notebook is not JSON: {error.msg}", place) from None
    except (RecursionError, ValueError):
        raise InputError(f"{source.path} is nested too deep, or holds too long a number") from None
    cells = notebook.get("cells") if isinstance(notebook, dict) else None
    if not isinstance(cells, list):
        raise InputError(f"{source.path} has no list of cells", advice="save it in notebook format 4")
    size = 0
    for number, cell in enumerate(cells, 1):
        lines = cell.get("source", "") if isinstance(cell, dict) else None
        if not isinstance(lines, str | list) or not all(isinstance(line, str) for line in lines):
            raise InputError(f"the source of cell {number} in {source.path} is not text")
        text = Source("".join(lines), source.path, number).whole()
        if (size := size + len(text.text)) > limits.FILE_BYTES:
            raise InputError(f"the cells of {source.path} hold more than {limits.FILE_BYTES:,} characters")
        if cell.get("cell_type") == "raw":  # shown only by an exporter to the format that it names
            metadata = str(cell.get("metadata"))
            language = (
                "latex"
                if "latex" in metadata
                else "markdown"
                if "text/markdown" in metadata
                else "definitions"
            )
        elif cell.get("cell_type") != "code" or text.text.startswith("%%markdown"):
            language = "markdown"
        else:
            language = "latex" if text.text.startswith("%%latex") else "code"
        yield text, language
