"""What the answers to all graph questions share: their output formats, and lists that are made lazily."""

import re
from abc import ABC, abstractmethod
from collections.abc import Container, Iterator, Sequence
from itertools import islice
from typing import Any, Generic, TypeVar

from symcausal.base import limits
from symcausal.base.errors import InputError, printable
from symcausal.expr.names import quoted
from symcausal.expr.nodes import Independence
from symcausal.graph.mixed import MixedGraph

Item = TypeVar("Item")

_SIGNS = {"_||_": r"\perp\!\!\!\perp", "|": r"\mid", "<->": r"\leftrightarrow", "->": r"\to", "<-": r"\gets"}


class VariableSet(frozenset[str]):
    """A set of names that is always read and printed in alphabetical order."""

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(super().__iter__()))

    def __repr__(self) -> str:
        return "{" + ", ".join(map(quoted, self)) + "}"


def spelled(claim: Independence) -> str:
    x, y, given = (", ".join(map(quoted, names)) for names in claim[:3])
    return f"{x} _||_ {y}" + f" | {given}" * bool(given)


def claim_record(claim: Independence) -> dict[str, Any]:
    return {"x": list(claim.x), "y": list(claim.y), "given": list(claim.given), "statement": spelled(claim)}


def inline_svg(graph: MixedGraph, **marks: Any) -> str | None:
    """A picture, unless the graph is too large to draw unasked."""
    from symcausal.write.graph_picture import Marks, fits_inline
    from symcausal.write.graph_svg import graph_svg

    return graph_svg(graph, Marks(**marks)) if fits_inline(graph) else None


def caveats(graph: MixedGraph, conditioned: Container[str]) -> list[str]:
    """dagitty conditions on the variables that a file marks. We don't unless asked, so an answer says so."""
    return [
        f"note: the graph marks {', '.join(map(quoted, unused))} as {role}, which this answer doesn't assume"
        for role, names in (("adjusted", graph.notes.adjusted), ("selected", graph.notes.selected))
        if (unused := [name for name in names if name not in conditioned])
    ]


def fenced(text: str, language: str) -> str:
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", text)))
    return f"{fence}{language}\n{text}\n{fence}"


class Answer(ABC):
    """Truthy for yes, or if something was found."""

    @abstractmethod
    def __bool__(self) -> bool: ...

    @abstractmethod
    def lines(self) -> list[str]: ...

    @abstractmethod
    def record(self) -> dict[str, Any]: ...

    def notes(self) -> list[str]:
        return []

    def to_dict(self) -> dict[str, Any]:
        return self.record() | {"notes": self.notes()}

    def picture(self) -> str | None:
        return None

    def __str__(self) -> str:
        return printable("\n".join(self.lines() + self.notes()))

    def __repr__(self) -> str:
        return str(self)

    def markdown(self) -> str:
        return fenced(str(self), "text")

    def html(self) -> str:
        from html import escape

        return f"<div><pre>{escape(str(self))}</pre>{self.picture() or ''}</div>"

    def _repr_html_(self) -> str:
        return self.html()

    def latex(self) -> str:
        """Paragraphs for the body of a document."""
        from symcausal.write.latex_names import latex_text

        def typeset(line: str) -> str:
            words = re.findall(r'(?:"[^"]*"|\S)+', line)
            indent = rf"\noindent\hspace*{{{(len(line) - len(line.lstrip())) // 2}em}}"
            return indent + " ".join(
                f"${_SIGNS[word]}$" if word in _SIGNS else latex_text(word) for word in words
            )

        return "\\par\n".join(map(typeset, str(self).split("\n"))) + "\\par"


class Listing(Answer, Generic[Item]):
    """An iterator that finds its items as they are asked for.

    Iteration goes on to the end. Printing and `to_dict()` always start from the first item, stop after
    `limit` of them, and say if that left any out.
    """

    def __init__(self, limit: int | None) -> None:
        self.limit = checked_limit(limit)
        self._found: list[Item] = []
        self._search: Iterator[Item] | None = None
        self._taken = 0
        self._cursor: Iterator[Item] | None = None

    @abstractmethod
    def _generate(self) -> Iterator[Item]: ...

    def __iter__(self) -> "Listing[Item]":
        return self

    def __next__(self) -> Item:
        if self._cursor is None:
            self._cursor = islice(self._generate(), self._taken, None)
        item = next(self._cursor)
        self._taken += 1
        return item

    def __bool__(self) -> bool:
        return bool(self._first(1))

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_found": [], "_search": None, "_cursor": None}

    def _first(self, count: int | None) -> list[Item]:
        if self._search is None:
            self._search = self._generate()
        self._found += islice(self._search, None if count is None else max(0, count - len(self._found)))
        return self._found[:count]

    def shown(self) -> tuple[list[Item], bool]:
        """The first `limit` items, and whether they are all that there are."""
        found = self._first(self.limit and self.limit + 1)
        return found[: self.limit], self.limit is None or len(found) <= self.limit


def checked_limit(limit: int | None) -> int | None:
    if limit is not None and limit < 1:
        raise InputError(f"the limit is {limit}", advice=f"give at least 1; the default is {limits.LISTED}")
    return limit


def counted(items: Sequence[str], is_complete: bool, one: str, many: str, of: str = "") -> list[str]:
    """A heading, then the items, then a warning if there are more."""
    heading = f"{'' if is_complete else 'the first '}{len(items):,} {one if len(items) == 1 else many}{of}:"
    warning = [] if is_complete else ["cut short: there are more; raise the limit to see them"]
    return [heading, *(f"  {line}" for item in items for line in item.split("\n")), *warning]
