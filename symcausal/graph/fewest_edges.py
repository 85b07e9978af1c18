"""The diagram with the fewest edges among those that imply the same independencies.

The ancestral graph, with an edge for each pair that nothing separates, is nearly always it. But a path of
colliders can keep a pair inseparable with no edge of its own, as A and D are in A -> B -> C -> D; B <-> D.
"""

from collections.abc import Iterator
from itertools import combinations

from symcausal.base import limits
from symcausal.base.errors import Budget, LimitReached
from symcausal.graph.equivalence import ancestral_graph, difference, inseparable, pair_statements
from symcausal.graph.mixed import MixedGraph, members, reach
from symcausal.graph.pattern import Link, collider_edges
from symcausal.graph.projection import observed_part
from symcausal.graph.separation import connected

Option = tuple[Link | None, bool]  # a pair's directed edge, and whether it has a bidirected one


def fewest_edges(graph: MixedGraph) -> tuple[MixedGraph, bool]:
    """The smallest graph that was found over the observed variables, and whether none is smaller."""
    projection = observed_part(graph)
    ancestral = ancestral_graph(projection)
    if len(ancestral.names) > limits.ANCESTRAL_VARIABLES:
        return ancestral, False
    search = _EdgeSearch(ancestral, min(ancestral, projection, key=_size))
    try:
        search.run(projection)
    except LimitReached:
        return search.best, False
    return search.best, True


def _size(graph: MixedGraph) -> int:
    return len(graph.directed) + len(graph.bidirected)


class _EdgeSearch:
    """Branch and bound over the edges of each inseparable pair. It is itself the graph being built."""

    def __init__(self, target: MixedGraph, best: MixedGraph) -> None:
        self.target, self.best = target, best
        self.budget = Budget(limits.FEWEST_EDGES_WORK, "searches")
        self.step = 1 + len(target.names) // 12  # what one search costs
        self.parents, self.children, self.siblings = ([0] * len(target.names) for _ in range(3))
        self.adjacent = [
            a | b | c for a, b, c in zip(target.parents, target.children, target.siblings, strict=True)
        ]
        self.heads = set(collider_edges(target))
        self.links = [
            (a, b) for a, b in combinations(range(len(target.names)), 2) if self.adjacent[a] >> b & 1
        ]
        self.optional = set(filter(self.may_go_without_edge, self.links))
        # Edges only ever add dependence, so a half-built graph must already satisfy these.
        self.statements = [s for s in pair_statements(target) if self.adjacent[s[0]] & self.adjacent[s[1]]]

    def may_go_without_edge(self, link: Link) -> bool:
        """A path that replaces an edge makes a triangle with it, or unshielded colliders at its ends."""
        a, b = link
        return bool(self.adjacent[a] & self.adjacent[b]) or {(a, b), (b, a)} <= self.heads

    def run(self, projection: MixedGraph) -> None:
        if self.optional:
            for start in (projection, self.saturated(projection)):
                self.best = min(self.best, self.thinned(start), key=_size)
            self.links.sort(key=lambda link: link not in self.optional)
            pending = [self.choices(0, 0)]
            while pending:
                cost = next(pending[-1], None)
                if cost is None:
                    pending.pop()
                elif len(pending) < len(self.links):
                    pending.append(self.choices(len(pending), cost))
                else:
                    self.offer()

    def is_equivalent(self, graph: MixedGraph) -> bool:
        self.budget.spend(len(graph.names) ** 2 * (1 + _size(graph) // 1000 + self.step // 2))
        return difference(graph, self.target) is None

    def saturated(self, graph: MixedGraph) -> MixedGraph:
        """With every bidirected edge that changes nothing, since those can stand in for several others."""
        for link in sorted(self.optional):
            edge = self.target.names[link[0]], self.target.names[link[1]]
            larger = graph.with_edges(graph.directed, [*graph.bidirected, edge])
            graph = larger if self.is_equivalent(larger) else graph
        return graph

    def thinned(self, graph: MixedGraph) -> MixedGraph:
        """Without each edge that changes nothing, the longest first."""
        index = self.target.index
        edges = [(edge, True) for edge in graph.directed] + [(edge, False) for edge in graph.bidirected]
        for edge, is_directed in sorted(edges, key=lambda item: -abs(index[item[0][0]] - index[item[0][1]])):
            if tuple(sorted(map(index.__getitem__, edge))) in self.optional:
                smaller = graph.with_edges(
                    (other for other in graph.directed if other != edge or not is_directed),
                    (other for other in graph.bidirected if {*other} != {*edge} or is_directed),
                )
                graph = smaller if self.is_equivalent(smaller) else graph
        return graph

    def choices(self, depth: int, spent: int) -> Iterator[int]:
        """Put each promising choice for one pair in place in turn, and give the edges used so far."""
        link = self.links[depth]
        still_needed = len(self.links) - max(depth + 1, len(self.optional))
        for option in self.options(link):
            cost = spent + (option[0] is not None) + option[1]
            if cost + still_needed < _size(self.best):
                self.toggle(link, option)
                if self.is_promising(depth):
                    yield cost
                self.toggle(link, option)

    def arrows(self, link: Link) -> list[Link]:
        """An unshielded collider is no ancestor of its neighbour."""
        return [(tail, head) for tail, head in (link, link[::-1]) if (head, tail) not in self.heads]

    def options(self, link: Link) -> list[Option]:
        arrows = [
            (tail, head) for tail, head in self.arrows(link) if not reach(self.parents, 1 << tail) >> head & 1
        ]
        edgeless: list[Option] = [(None, False)] if link in self.optional else []
        return [
            *edgeless,
            *((arrow, False) for arrow in arrows),
            (None, True),
            *((arrow, True) for arrow in arrows),
        ]

    def toggle(self, link: Link, option: Option) -> None:
        arrow, is_confounded = option
        if arrow:
            self.children[arrow[0]] ^= 1 << arrow[1]
            self.parents[arrow[1]] ^= 1 << arrow[0]
        if is_confounded:
            self.siblings[link[0]] ^= 1 << link[1]
            self.siblings[link[1]] ^= 1 << link[0]

    def is_promising(self, depth: int) -> bool:
        """No independence is lost, and the pairs left without an edge can still be made inseparable."""
        self.budget.spend(1 + len(self.links) // 8 + len(self.statements) // 60)
        ends = self.links[depth]
        for x, y, given in self.statements:
            if x in ends or y in ends:
                self.budget.spend(self.step)
                if connected(self, 1 << x, given, goal=1 << y) >> y & 1:
                    return False
        parents, siblings = self.parents.copy(), self.siblings.copy()
        for link in self.links[depth + 1 :]:
            for tail, head in self.arrows(link):
                parents[head] |= 1 << tail
            siblings[link[0]] |= 1 << link[1]
            siblings[link[1]] |= 1 << link[0]
        for a, b in self.links[: min(depth + 1, len(self.optional))]:
            if not (self.parents[a] | self.children[a] | self.siblings[a]) >> b & 1:
                self.budget.spend(self.step)
                if not inseparable(parents, siblings, a, b):
                    return False
        return True

    def offer(self) -> None:
        names = self.target.names
        candidate = self.target.with_edges(
            ((names[a], names[b]) for a, children in enumerate(self.children) for b in members(children)),
            ((names[a], names[b]) for a, siblings in enumerate(self.siblings) for b in members(siblings)),
        )
        if self.is_equivalent(candidate):
            self.best = min(self.best, candidate, key=_size)
