"""The state of a document's reading at each paragraph, from which that one can be read again alone."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from copy import copy
from typing import Any, NamedTuple, TypeVar

from symcausal.base.errors import InputError
from symcausal.base.source import Excerpt, Source
from symcausal.checker.claims import Chain
from symcausal.elaborate.survey.usage import Usage
from symcausal.formats.documents.collector import Collector
from symcausal.formats.documents.definitions import Macro
from symcausal.formats.documents.latex import LatexWalk
from symcausal.formats.documents.parts import Drawing, Heading
from symcausal.read.documents.chains import ChainReader
from symcausal.read.documents.outline import Division, Item, TableNumbers, sections_of
from symcausal.syntax.derivations import WrittenChain

State = TypeVar("State")

_NEIGHBOURS = 60  # sides on either hand of a paragraph that show how its names are used
# Objects that change as a document is read or checked, and their lists of results so far.
_CHANGING = ("symcausal.read.", "symcausal.checker.open_numbers", "symcausal.numeric.declared")
_RESULTS = ("chains", "formulas", "skipped", "all", "notes", "_checked")


def forked(state: State) -> State:
    """A copy that can go on by itself, with no results yet. What never changes is shared."""

    def part(value: Any) -> Any:
        if type(value) is list:
            return [*value[:-1], *map(part, value[-1:])]  # of a stack, only the top changes
        if type(value) in (dict, set):
            return value.copy()
        is_changing = type(value).__module__.startswith(_CHANGING) and hasattr(value, "__dict__")
        return forked(value) if is_changing else value

    fork = copy(state)
    for name, value in vars(state).items():
        vars(fork)[name] = type(value)() if name in _RESULTS else part(value)
    return fork


class EditedParagraph(NamedTuple):
    start: int  # in the text that was last read as a whole
    walk: type[LatexWalk]
    macros: dict[str, Macro]


class Paragraphs:
    """Watches a document being read. A paragraph ends at a blank line, a heading or a picture."""

    def __init__(self, source: Source, poll: Callable[[], None]) -> None:
        self._source, self._poll = source, poll
        self.all: list[EditedParagraph] = []
        self.starts: list[int] = []
        self._parts = 0
        # Before the first item of each paragraph that has any, and after the last item of all.
        self._readers: list[tuple[int, ChainReader, Usage]] = []
        self._live: tuple[ChainReader, Usage] | None = None

    def scanned(self, walk: LatexWalk, start: int) -> None:
        self._poll()
        parts, text, end = walk.found.parts, walk.text, max(walk.position, walk.prose_start)
        if walk.excerpt.source is not self._source:
            return
        if len(parts) != self._parts and parts and isinstance(parts[-1], (Heading, Drawing)):
            self._add(walk, start)
            self._add(walk, end)
        elif text.startswith("\n", end) and text[start] == "\n" and text[start:end].isspace():
            self._add(walk, end)
        self._parts = len(parts)

    def _add(self, walk: LatexWalk, start: int) -> None:
        macros = walk.macros.commands
        if not self.all or start > self.starts[-1]:
            is_same = self.all and self.all[-1].macros == macros
            self.all.append(
                EditedParagraph(start, type(walk), self.all[-1].macros if is_same else dict(macros))
            )
            self.starts.append(start)

    def read(self, reader: ChainReader, section: Division, item: Item) -> None:
        self._poll()
        if isinstance(item, WrittenChain):
            source, at = item.sides[0].source, item.sides[0].at
        elif isinstance(item, TableNumbers):
            return
        else:
            source, at = item.text.source, item.text.offsets[0]
        number = bisect_right(self.starts, at) - 1
        if source is self._source and not (self._readers and self._readers[-1][0] >= number):
            # A heading's section begins with it, and the paragraphs above are of the section before.
            usage = self._live[1] if self._live and item is section.items[0] else section.usage
            self._readers.append((number, forked(reader), usage))
        self._live = reader, section.usage

    def chains_in(self, number: int, text: Excerpt) -> list[Chain] | None:
        """With `text` in place of a paragraph. None if that isn't whole, or divides or redefines the rest."""
        paragraph, found = self.all[number], Collector(_refuse)
        found.macros.commands = dict(paragraph.macros)
        paragraph.walk(found, text).walk()
        found.end_paragraph()
        is_plain = not any(isinstance(part, Heading | Drawing) for part in found.parts)
        if found.notes or not is_plain or found.macros.commands != paragraph.macros or not self._live:
            return None
        following = bisect_left(self._readers, number, key=lambda entry: entry[0])
        reader, usage = self._readers[following][1:] if following < len(self._readers) else self._live
        start, end = (*self.starts[number : number + 2], len(self._source.text))[:2]
        above = [tree for tree in usage.trees if tree.start < start][-_NEIGHBOURS:]
        below = [tree for tree in usage.trees if tree.start >= end][:_NEIGHBOURS]
        (section,), _ = sections_of(found.parts)
        reader = forked(reader)
        reader.read(Division(section.items, Usage([*above, *section.usage.trees, *below])))
        return reader.chains


def _refuse(name: str, suffix: str, at: Excerpt) -> None:
    raise InputError(f"{name} can't be included in one paragraph", at.place())
