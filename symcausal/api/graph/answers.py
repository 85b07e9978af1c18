"""What the answers to all graph questions share, and lists that are made lazily."""

from abc import abstractmethod
from collections.abc import Iterator
from itertools import islice
from typing import Any, Generic, TypeVar

from symcausal.api.result import Result
from symcausal.base import limits
from symcausal.base.errors import InputError
from symcausal.base.status import OK, WRONG
from symcausal.graph.effort import Effort
from symcausal.write.document import Document, Extras, Verbatim
from symcausal.write.views.graphs import GraphView

Item = TypeVar("Item")


class Answer(Result):
    """Truthy for yes, or if something was found."""

    @abstractmethod
    def __bool__(self) -> bool: ...

    @abstractmethod
    def _view(self) -> GraphView: ...

    @property
    def exit_status(self) -> int:
        return OK if self else WRONG

    def _record(self, extras: Extras) -> dict[str, Any]:
        view = self._view()
        return view.record | {"notes": list(view.notes)}

    def _document(self, extras: Extras) -> Document:
        view = self._view()
        return [Verbatim([*view.lines, *view.notes]), *filter(None, [view.figure])]


class Listing(Answer, Generic[Item]):
    """An iterator that finds its items as they are asked for.

    Iteration goes on to the end. Printing and `to_dict()` always start from the first item, stop after
    `limit` of them, and say if that left any out. With the default limit, a costly list stops sooner.
    """

    def __init__(self, limit: int | None) -> None:
        if limit is not None and limit < 1:
            raise InputError(
                f"the limit is {limit}", advice=f"give at least 1; the default is {limits.LISTED}"
            )
        self.limit = limit
        self._found: list[Item] = []
        self._search: Iterator[Item] | None = None
        self._effort = Effort()  # that of `_search`
        self._taken = 0
        self._cursor: Iterator[Item] | None = None

    @abstractmethod
    def _generate(self, effort: Effort) -> Iterator[Item]: ...

    def _items(self, effort: Effort) -> Iterator[Item]:
        try:
            for item in self._generate(effort):
                effort.renew()
                yield item
        except InputError:
            # A search that was refused must not seem to have ended when it is asked again.
            self._found, self._search, self._cursor = [], None, None
            raise

    def __iter__(self) -> "Listing[Item]":
        return self

    def __next__(self) -> Item:
        if self._cursor is None:
            self._cursor = islice(self._items(Effort()), self._taken, None)
        item = next(self._cursor)
        self._taken += 1
        return item

    def __bool__(self) -> bool:
        return bool(self._first(1))

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_found": [], "_search": None, "_cursor": None}

    def _first(self, count: int | None) -> list[Item]:
        if self._search is None:
            self._effort = Effort()
            self._search = self._items(self._effort)
        self._found += islice(self._search, None if count is None else max(0, count - len(self._found)))
        return self._found[:count]

    def shown(self) -> tuple[list[Item], bool]:
        """The first `limit` items, and whether they are all that there are."""
        while self.limit == limits.LISTED and (count := len(self._found)) <= self.limit:
            if count > 1 and self._effort.spent > limits.LISTED_WORK:
                return self._found[:-1], False  # the last one shows that there are more
            if len(self._first(count + 1)) == count:
                break
        found = self._first(self.limit and self.limit + 1)
        return found[: self.limit], self.limit is None or len(found) <= self.limit
