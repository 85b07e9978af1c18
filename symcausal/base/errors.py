"""Diagnostics: a fact, its place in the user's text, and advice."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple, NotRequired, TypedDict

from symcausal.base.allowance import charge, search_work

_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_SHOWN_COLUMNS = 120


class Place(NamedTuple):
    """A stretch of text, shown by its first line. Lines and columns count from 1."""

    path: str
    line: int
    column: int
    length: int
    source_line: str
    cell: int | None = None  # in a notebook, where lines count from the start of their cell
    end: tuple[int, int] | None = None  # the line and column just past the whole stretch

    @property
    def where(self) -> str:
        return f"line {self.line}" if self.cell is None else f"line {self.line} of cell {self.cell}"

    def within(self, path: str) -> str:
        """The line, and its file if that isn't the one being spoken of."""
        return self.where if self.path in (path, "") else f"{self.where} of {self.path}"

    @property
    def stop(self) -> tuple[int, int]:
        """The line and column just past the stretch."""
        return self.end or (self.line, self.column + self.length)

    def underlined(self) -> list[str]:
        start = self.column - 1
        skipped = start - _SHOWN_COLUMNS // 2 if start > _SHOWN_COLUMNS else 0
        shown = self.source_line[skipped : skipped + 2 * _SHOWN_COLUMNS].replace("\t", " ").rstrip()
        margin = " " * len(str(self.line))
        carets = "^" * max(1, min(self.length, len(shown) - start + skipped))
        cell = "" if self.cell is None else f":cell {self.cell}"
        return [
            f"{margin}--> {self.path}{cell}:{self.line}:{self.column}",
            f"{self.line} | {shown}",
            f"{margin} | {' ' * (start - skipped)}{carets}",
        ]


def printable(text: str) -> str:
    """Text with nothing in it that a terminal would obey."""
    return _CONTROL.sub("\ufffd", text)


def diagnostic(headline: str, place: Place | None, notes: Iterable[str] = ()) -> str:
    lines = [headline, *(place.underlined() if place else ()), *(f"  {note}".rstrip() for note in notes)]
    return printable("\n".join(lines))


class Diagnostic(NamedTuple):
    """A finding. Programs know its kind by its `code`, and never by its wording."""

    code: str
    message: str
    place: Place | None = None
    facts: Sequence[str] = ()
    advice: str | None = None

    @property
    def lines(self) -> list[str]:
        """What follows the message and its place."""
        return [*self.facts, *([f"help: {self.advice}"] if self.advice else [])]

    def __str__(self) -> str:
        return diagnostic(self.message, self.place, self.lines)


def listing(items: Sequence[str], most: int = 30) -> str:
    more = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(items[:most]) + more


class ErrorRecord(TypedDict):
    code: str
    message: str
    path: str | None
    line: int | None
    column: int | None
    help: str | None
    cell: NotRequired[int]


class InputError(ValueError):
    """Input that can't be used, with the cause and, where there is one, the place."""

    def __init__(
        self, message: str, place: Place | None = None, advice: str | None = None, code: str = "bad-input"
    ) -> None:
        super().__init__(message, place, advice, code)
        self.code = code
        self.message = message
        self.place = place
        self.advice = advice

    def at(self, place: Place) -> "InputError":
        """This error, placed unless it already is."""
        self.place = self.place or place
        self.args = (self.message, self.place, self.advice, self.code)
        return self

    def detached(self) -> "InputError":
        """This error to keep, without the frames that raised it and all that they hold."""
        self.__traceback__ = self.__context__ = None
        return self

    def diagnostic(self, label: str = "") -> Diagnostic:
        """The error as a record, with a label such as `error: ` before its message."""
        return Diagnostic(self.code, label + self.message, self.place, (), self.advice)

    def __str__(self) -> str:
        return str(self.diagnostic())

    def to_dict(self) -> ErrorRecord:
        place = self.place
        record: ErrorRecord = {
            "code": self.code,
            "message": self.message,
            "path": place and place.path,
            "line": place and place.line,
            "column": place and place.column,
            "help": self.advice,
        }
        return {**record, "cell": place.cell} if place and place.cell else record


class NothingToCheck(InputError):
    """A file that holds no equation."""


class LimitReached(Exception):
    """Work was given up. The message becomes the `limit` of an undecided verdict."""


class DividesByZero(ArithmeticError):
    """An expression has no value in any model. The message becomes the `limit` of an undecided verdict."""


class Budget:
    """A count of work that raises `LimitReached` once it is spent.

    `cost` is what one unit takes from the allowance of the file that is being checked.
    """

    def __init__(self, amount: int, unit: str, cost: float = 1) -> None:
        self.amount = self.left = int(min(amount, search_work() / cost))
        self.unit, self.cost = unit, cost

    def spend(self, amount: int, cost: float = 1) -> None:
        """A lower `cost` is for work that is counted high to keep a search short, or was charged already."""
        charge((amount if amount <= self.left else max(0, self.left)) * self.cost * cost)
        self.left -= amount
        if self.left < 0:
            raise LimitReached(f"more than {self.amount:,} {self.unit}")
