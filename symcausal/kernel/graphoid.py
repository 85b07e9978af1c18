"""What follows from assumed independencies in a positive distribution, and the graphs that this allows."""

import random
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, permutations

from symcausal.base import limits
from symcausal.expr.nodes import Independence
from symcausal.graph.mixed import MixedGraph, members
from symcausal.graph.separation import connected, separated

Statement = tuple[int, int, int]  # x _||_ y | given, as bit sets


def contains(strong: Statement, weak: Statement) -> bool:
    """Whether `weak` follows from `strong` by decomposition and weak union."""
    (x, y, given), (a, b, condition) = strong, weak
    return not (a & ~x or b & ~y or given & ~condition or condition & ~(x | y | given))


def _consequences(first: Statement, second: Statement) -> Iterator[Statement]:
    """Contraction and intersection, each with its premises checked against what is known."""
    (x1, y1, given1), (x2, y2, given2) = first, second
    all1, all2 = x1 | y1 | given1, x2 | y2 | given2
    x, near = x1 & x2, y1 & all2
    if not x or not near:
        return
    given = given1 | (x1 & given2)
    far = y2 & ~given & ~near
    if contains(first, (x, near, given)) and contains(second, (x, far, given | near)):
        yield x, near | far, given
    far = y2 & all1
    given = (given1 | given2) & ~(near | far)
    if contains(first, (x, near, given | far & ~near)) and contains(second, (x, far, given | near & ~far)):
        yield x, near | far, given


class Graphoid:
    """The assumptions, a graph's separations, and their consequences up to a fixed number."""

    def __init__(self, assumptions: Sequence[Independence], graph: MixedGraph | None) -> None:
        self.graph = graph
        # With no graph, one with no edges just numbers the variables.
        self.numbering = graph or MixedGraph(name for claim in assumptions for part in claim for name in part)
        self.statements: list[Statement] = []
        mask = self.numbering.mask
        for claim in assumptions:
            self._learn((mask(claim.x), mask(claim.y), mask(claim.given)))
        if graph:
            # The separations that can contract with an assumption, and those of each variable in one.
            assumed = members(mask(name for claim in assumptions for part in claim for name in part))
            partners = [(x, y | given) for x, y, given in self.statements]
            for own, given in [
                *partners,
                *((1 << variable, graph.parents[variable]) for variable in assumed),
            ]:
                self._learn((own, graph.everything & ~(own | given | connected(graph, own, given)), given))
        for position, statement in enumerate(self.statements):  # grows as it goes
            if len(self.statements) > limits.INDEPENDENCE_STATEMENTS:
                break
            for earlier in self.statements[:position]:
                for consequence in (*_consequences(statement, earlier), *_consequences(earlier, statement)):
                    self._learn(consequence)

    def _learn(self, statement: Statement) -> None:
        x, y, given = statement
        if y and not any(contains(known, statement) for known in self.statements):
            self.statements += [statement, (y, x, given)]

    def implies(self, x: Iterable[str], y: Iterable[str], given: Iterable[str]) -> bool:
        try:
            claim = (self.numbering.mask(x), self.numbering.mask(y), self.numbering.mask(given))
        except KeyError:  # nothing is assumed of that variable
            return False
        if self.graph and separated(self.graph, *claim):
            return True
        return any(contains(known, claim) for known in self.statements)

    def relevant(self, outcomes: Sequence[str], conditions: Sequence[str]) -> list[str]:
        """The conditions that the outcomes still depend on. Dropping them one by one is contraction."""
        kept = list(conditions)
        for name in conditions:
            others = [other for other in kept if other != name]
            if self.implies(outcomes, [name], others):
                kept = others
        return kept

    def factorizations(self, variables: Sequence[str]) -> Iterator[MixedGraph]:
        """Graphs over the variables on which every distribution that meets the assumptions factorizes."""
        seen = set()
        parents: dict[tuple[str, frozenset[str]], list[str]] = {}
        for order in islice(self._orders(variables), limits.VARIABLE_ORDERS):
            edges = []
            for position, name in enumerate(order):
                key = (name, frozenset(order[:position]))
                if key not in parents:
                    parents[key] = self.relevant([name], order[:position])
                edges += [(parent, name) for parent in parents[key]]
            is_complete = 2 * len(edges) == len(order) * (len(order) - 1)
            if not is_complete and frozenset(edges) not in seen:
                seen.add(frozenset(edges))
                yield MixedGraph(order, edges)

    def _orders(self, variables: Sequence[str]) -> Iterator[Sequence[str]]:
        present = set(variables)
        # The strongest statements first, each with its condition at the top.
        strongest = sorted(self.statements, key=lambda s: -s[0].bit_count() * s[1].bit_count())
        for x, y, given in strongest[: limits.VARIABLE_ORDERS // 6]:
            leading = [
                name for part in (given, x, y) for name in self.numbering.names_in(part) if name in present
            ]
            yield list(dict.fromkeys([*leading, *variables]))
        if len(variables) <= 5:
            yield from permutations(variables)
            return
        assumed = [name for name in variables if name in self.numbering.index]
        others = [name for name in variables if name not in self.numbering.index]
        shuffler = random.Random(0)
        while True:
            yield shuffler.sample(assumed, len(assumed)) + others
