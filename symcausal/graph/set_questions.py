"""A search for sets of variables that meet a criterion."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from symcausal.expr.names import quoted
from symcausal.graph.criteria import Criterion, Fault
from symcausal.graph.cuts import Cuts
from symcausal.graph.mixed import MixedGraph, closure


class VariableSet(frozenset[str]):
    """A set of names that is always read and printed in alphabetical order."""

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(super().__iter__()))

    def __repr__(self) -> str:
        return "{" + ", ".join(map(quoted, self)) + "}"


RELATIVES = ("parents", "children", "ancestors", "descendants")


def relatives(graph: MixedGraph, variables: Iterable[int], kind: str) -> VariableSet:
    adjacent = graph.parent_lists if kind in ("parents", "ancestors") else graph.child_lists
    near = {other for variable in variables for other in adjacent[variable]}
    return VariableSet(graph.names[v] for v in (near if kind in RELATIVES[:2] else closure(adjacent, near)))


class SetQuestion(NamedTuple):
    criterion: Criterion
    graph: MixedGraph
    xs: int
    ys: int
    include: int = 0
    exclude: int = 0

    def search(self) -> Cuts:
        return self.criterion.search(*self[1:])

    def obstacle(self) -> Fault:
        return self.criterion.obstacle(*self[1:])

    def named(self, mask: int) -> VariableSet:
        return VariableSet(self.graph.names_in(mask))

    def judge(self, zs: int) -> tuple[Fault | None, VariableSet | None]:
        """Why a set isn't valid, or else any smaller part of it that is."""
        if fault := self.criterion.fault(self.graph, self.xs, self.ys, zs):
            return fault, None
        part = self._replace(exclude=self.graph.everything & ~zs).search().first()
        return None, None if part is None or part == zs else self.named(part)
