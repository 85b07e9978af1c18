"""Assumed independencies, and the graphoid axioms as a check on each proposed consequence."""

from collections.abc import Iterable, Mapping, Sequence

from symcausal.expr.assumptions import Assumption
from symcausal.expr.nodes import Independence
from symcausal.graph.mixed import Edge, MixedGraph, members
from symcausal.graph.separation import connected, separated
from symcausal.kernel.theorem import Grounds

Statement = tuple[int, int, int]  # x _||_ y | given, as bit sets


def contains(strong: Statement, weak: Statement) -> bool:
    """Whether `weak` follows from `strong` by decomposition and weak union."""
    (x, y, given), (a, b, condition) = strong, weak
    return not (a & ~x or b & ~y or given & ~condition or condition & ~(x | y | given))


class Graphoid:
    """The assumptions, and the consequences that have been checked so far. The prover proposes those.

    The support of a statement is a bit set of what it rests on: the graph, then each assumption.
    """

    def __init__(
        self, sources: Mapping[Independence, Assumption], graph: MixedGraph | None, is_positive: bool
    ) -> None:
        names = [name for claim in sources for name in claim.members]
        self.graph = graph if graph and graph.index.keys() >= set(names) else None
        self.numbering = self.graph or MixedGraph(names)  # one with no edges just numbers the variables
        self.is_positive = is_positive
        self.statements: dict[Statement, int] = {}  # each with its support
        self.assumptions = list(sources)
        self._sources = list(sources.values())
        self._reduced: dict[tuple[str, frozenset[str]], tuple[list[str], int]] = {}
        mask = self.numbering.mask
        for position, claim in enumerate(sources):
            self._learn((mask(claim.x), mask(claim.y), mask(claim.given)), 2 << position)

    def separate(self, x: int, given: int) -> None:
        """Add that `x` is independent of all that the graph separates it from."""
        if graph := self.graph:
            self._learn((x, graph.everything & ~(x | given | connected(graph, x, given)), given), 1)

    def infer(self, first: Statement, second: Statement, x: int, near: int, far: int, given: int) -> bool:
        """Add `x _||_ near, far | given` if two known statements give it by contraction or intersection."""
        follows = (contains(first, (x, near, given)) and contains(second, (x, far, given | near))) or (
            self.is_positive
            and contains(first, (x, near, given | far & ~near))
            and contains(second, (x, far, given | near & ~far))
        )
        if follows:
            self._learn((x, near | far, given), self.statements[first] | self.statements[second])
        return follows

    def _learn(self, statement: Statement, support: int) -> None:
        x, y, given = statement
        if y and self._stated(statement) is None:
            self.statements[statement] = self.statements[y, x, given] = support

    def _stated(self, claim: Statement) -> int | None:
        a, b, condition = claim
        for (x, y, given), support in self.statements.items():  # `contains`, without the calls
            if not (a & ~x or b & ~y or given & ~condition or condition & ~(x | y | given)):
                return support
        return None

    def _support(self, x: Iterable[str], y: Iterable[str], given: Iterable[str]) -> int | None:
        try:
            claim = (self.numbering.mask(x), self.numbering.mask(y), self.numbering.mask(given))
        except KeyError:  # nothing is assumed of that variable
            return None
        return 1 if self.graph and separated(self.graph, *claim) else self._stated(claim)

    def grounds(self, support: int) -> Grounds:
        used = dict.fromkeys(self._sources[position] for position in members(support >> 1))
        return Grounds(tuple(used), self.graph if support & 1 else None)

    def implies(self, x: Iterable[str], y: Iterable[str], given: Iterable[str]) -> bool:
        return self._support(x, y, given) is not None

    def relevant(self, outcomes: Sequence[str], conditions: Sequence[str]) -> list[str]:
        return self.reduced(outcomes, conditions)[0]

    def reduced(self, outcomes: Sequence[str], conditions: Sequence[str]) -> tuple[list[str], int]:
        """The conditions that the outcomes still depend on, and the support. Dropping each is contraction."""
        kept, support = list(conditions), 0
        for name in conditions:
            others = [other for other in kept if other != name]
            if (used := self._support(outcomes, [name], others)) is not None:
                kept, support = others, support | used
        return kept, support

    def edges_in_order(self, order: Sequence[str]) -> tuple[list[Edge], int]:
        """Edges into each variable from the earlier ones that it depends on, and the support."""
        edges: list[Edge] = []
        support = 0
        for position, name in enumerate(order):
            key = (name, frozenset(order[:position]))
            if key not in self._reduced:
                self._reduced[key] = self.reduced([name], order[:position])
            edges += [(parent, name) for parent in self._reduced[key][0]]
            support |= self._reduced[key][1]
        return edges, support
