"""The work that one file may take, whichever searches spend it.

The unit is a step of the kernel's algebra. Each search also has a `Budget` of its own, which charges this.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from math import inf
from typing import TypeVar

from symcausal.base import limits

Result = TypeVar("Result")
EXHAUSTED = "the file has used up the work that its size allows; check this step in a file of its own"


class AllowanceSpent(Exception):
    """Unlike `LimitReached`, no search catches this: a search that ends so has shown nothing."""


class Allowance:
    def __init__(self, left: float = limits.FILE_WORK) -> None:
        self.left = left
        self.floor = -inf  # work is counted at all times, but stopped only within `limited`
        self.stops = 0
        self.search_work: float = limits.FILE_SEARCH_WORK  # the most for any one search
        self._characters = -limits.FILE_WORK_CHARACTERS

    def add_text(self, characters: int) -> None:
        self._characters += characters
        self.left += limits.WORK_PER_CHARACTER * min(characters, max(0, self._characters))

    def add_for_document(self, steps: int) -> None:
        """Each step of a document that doesn't follow costs a search for its needs."""
        length = self._characters + limits.FILE_WORK_CHARACTERS
        more = min(limits.WORK_PER_CHARACTER * length, limits.DOCUMENT_WORK)
        self.left += max(0, more - limits.REPORTED_STEP_WORK * steps)

    @property
    def share(self) -> float:
        """What one step may spend. Hard steps leave a reserve, which is enough for many easy ones."""
        return max((self.left - limits.RESERVED_WORK) * 3 / 4, min(self.left, limits.EASY_STEP_WORK))


_current = ContextVar[Allowance | None]("allowance", default=None)


@contextmanager
def file_allowance(left: float = limits.FILE_WORK) -> Iterator[Allowance]:
    token = _current.set(allowance := Allowance(left))
    try:
        yield allowance
    finally:
        _current.reset(token)


@contextmanager
def limited() -> Iterator[None]:
    """Raise `AllowanceSpent` once this has taken all but the reserve."""
    allowance = current_allowance()
    outer = allowance.floor
    allowance.floor = max(outer, limits.RESERVED_WORK)
    try:
        yield
    finally:
        allowance.floor = outer


def within_share(otherwise: Result, work: Callable[..., Result], *arguments: object) -> Result:
    """The result of some work on a step, unless that takes more than its share of the file's allowance."""
    allowance = current_allowance()
    outer = allowance.floor
    allowance.floor = max(outer, allowance.left - allowance.share)
    try:
        return work(*arguments)
    except AllowanceSpent:
        if allowance.left < outer:
            raise
        return otherwise
    finally:
        allowance.floor = outer


def one_claim(work: Callable[[], int]) -> AbstractContextManager[None]:
    """A claim that is in no file has an allowance of its own. Past that, the body is left."""
    return nullcontext() if is_counting() else _claim(work())


@contextmanager
def _claim(work: int) -> Iterator[None]:
    with file_allowance(work) as allowance:
        allowance.floor, allowance.search_work = 0, allowance.left * 2 / 5
        with suppress(AllowanceSpent):
            yield


def is_counting() -> bool:
    return _current.get() is not None


def search_work() -> float:
    return allowance.search_work if (allowance := _current.get()) else inf


def current_allowance() -> Allowance:
    return _current.get() or Allowance()


def add_text(characters: int) -> None:
    if allowance := _current.get():
        allowance.add_text(characters)


def charge(work: float) -> None:
    if allowance := _current.get():
        allowance.left -= work
        if allowance.left < allowance.floor:
            allowance.stops += 1
            raise AllowanceSpent
