"""A search for sets of variables that meet a criterion."""

from collections.abc import Iterator
from typing import NamedTuple

from symcausal.expr.names import quoted
from symcausal.graph.criteria import Criterion, Fault
from symcausal.graph.cuts import Cuts
from symcausal.graph.mixed import MixedGraph


class VariableSet(frozenset[str]):
    """A set of names that is always read and printed in alphabetical order."""

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(super().__iter__()))

    def __repr__(self) -> str:
        return "{" + ", ".join(map(quoted, self)) + "}"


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
