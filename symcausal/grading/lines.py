"""A submission's files as lines of text, each with the LaTeX formulas that start in it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import NamedTuple

from symcausal.base.errors import InputError
from symcausal.base.source import Excerpt, Source
from symcausal.formats.documents.parts import (
    EXERCISE,
    Comment,
    Drawing,
    Formula,
    Heading,
    Part,
    Prose,
    TextTable,
)
from symcausal.read.files import SUFFIXES, kind_of

DECLARATION = re.compile(
    r"(?i)\s*((graph|dag|assum(e|ptions?)|given|query)\s*:|values [\w, ]+:"
    r"|(constant|function|index)s? \w\w?\b)"
)
_RESPELLED = re.compile(r"(?<![\w.)])\.(?=[0-9])|\\(?=[|_*])|(?<=[0-9])(?:\.\.\.|…)")
_SWITCHES = ("skip", "off", "on")


class TextLine(NamedTuple):
    text: Excerpt
    is_typed: bool = True  # any mathematics in it is in a worksheet's syntax
    formulas: Sequence[Formula] = ()
    level: int | None = None  # of a heading
    is_unread: bool = False  # it is empty, and stands for a table or a picture

    @property
    def is_heading(self) -> bool:
        return self.level is not None and self.level <= EXERCISE

    def expanded(self) -> str:
        """The text, with the student's macros expanded."""
        text = self.text.text
        for formula in self.formulas:
            text = text.replace(formula.text.text, expansion(formula), 1)
        return text


def expansion(formula: Formula) -> str:
    if not isinstance(formula.tokens, list):
        return formula.text.text
    return "".join(token + " " * (token[0] == "\\") for token, _ in formula.tokens)


def respelled(text: Excerpt) -> Excerpt:
    """With .5 as 0.5, and without Markdown's escapes or the dots of 0.333..."""
    return text.replaced(_RESPELLED, lambda found: "0." * (found[0] == "."))


def read_lines(path: str, root: str, macros: Sequence[Source]) -> tuple[list[TextLine], list[str]]:
    """The lines of a file and of those that it includes from under `root`, and notes on what was left out."""
    source = Source.read(path)
    kind = kind_of(source)
    if (
        not path.lower().endswith(SUFFIXES)
        and r"\section" not in source.text
        and r"\documentclass" not in source.text
    ):
        kind = "markdown" if any(sign in source.text for sign in ("$", r"\[", r"\begin")) else "worksheet"
    if kind == "worksheet":
        lines = list(map(TextLine, _split(source.whole(), set())))
        below = [*(line.text.text.strip() for line in lines[1:]), ""]
        return [
            line._replace(level=1) if line.text.text.lstrip().startswith("#") or _is_rule(rule) else line
            for line, rule in zip(lines, below, strict=True)
            if not _is_rule(line.text.text.strip())
        ], []
    from symcausal.formats.documents.scan import scan  # a worksheet needs none of it

    regions = scan(source, kind, macros, root)
    return list(_lines_of(regions.parts, is_typed=kind != "latex")), regions.notes


def _is_rule(text: str) -> bool:
    return len(text) > 2 and not text.strip("=-_*~")


def _split(text: Excerpt, inside_formulas: set[int]) -> Iterator[Excerpt]:
    text, start = text.replaced("\xa0", " "), 0
    for at, character in enumerate(text.text):
        if character == "\n" and text.offsets[at] not in inside_formulas:
            yield text.part(start, at)
            start = at + 1
    yield text.part(start)


def _lines_of(parts: Sequence[Part], is_typed: bool) -> Iterator[TextLine]:
    """`skip` and `off` are dropped, so they hide nothing."""
    unplaced: dict[tuple[Source, int], list[Formula]] = defaultdict(list)
    in_latex: dict[Source, set[int]] = defaultdict(set)
    for formula in (part for part in parts if isinstance(part, Formula)):
        unplaced[formula.text.source, formula.text.offsets[0]].append(formula)
        in_latex[formula.text.source].update(() if formula.is_plain else formula.text.offsets)
    for part in parts:
        source = part.text.source
        if isinstance(part, Formula):
            if formulas := unplaced.pop((source, part.text.offsets[0]), None):
                yield TextLine(part.text, False, formulas)
        elif isinstance(part, Comment) and part.text.text.strip().lower() not in _SWITCHES:
            yield from map(TextLine, _split(part.text, set()))
        elif isinstance(part, TextTable | Drawing):
            yield TextLine(part.text.part(0, 0), is_typed=False, is_unread=True)
        elif isinstance(part, Heading | Prose):
            for text in _split(part.text, in_latex[source]):
                formulas = [each for at in text.offsets[:-1] for each in unplaced.pop((source, at), ())]
                is_plain = is_typed and all(each.is_plain for each in formulas) and "<su" not in text.text
                level = part.level if isinstance(part, Heading) else None
                yield TextLine(text, is_plain, () if is_plain else formulas, level)


def read_files(
    paths: Sequence[str], root: str, macros: Sequence[Source]
) -> tuple[dict[str, list[TextLine]], list[str], list[InputError]]:
    """The lines of each file that no other includes, notes, and why any file couldn't be read."""
    files: dict[str, list[TextLine]] = {}
    notes, errors = {}, []
    for path in paths:
        try:
            files[path], notes[path] = read_lines(path, root, macros)
        except InputError as error:
            errors.append(error)
    for path in list(files):
        for other in {line.text.source.path for line in files.get(path, ())}:
            for included in [each for each in files if each != path and PurePath(each) == PurePath(other)]:
                del files[included]
    return files, [note for path in files for note in notes[path]], errors
