"""CPDAGs: the edges that all the DAGs of a Markov equivalence class share, and the DAGs themselves."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import combinations

from symcausal.graph.mixed import CycleError, Edge, MixedGraph, mask_of

Link = tuple[int, int]


class Pattern:
    """A skeleton with some edges directed, closed under Meek's rules. Variable i is `names[i]`."""

    def __init__(self, names: Sequence[str], skeleton: Iterable[Link], directed: Iterable[Link]) -> None:
        self.names = names
        self.adjacent: list[set[int]] = [set() for _ in names]
        for first, second in skeleton:
            self.adjacent[first].add(second)
            self.adjacent[second].add(first)
        self.undirected = [others.copy() for others in self.adjacent]
        self.parents: list[set[int]] = [set() for _ in names]
        self.children: list[set[int]] = [set() for _ in names]
        self._trail: list[Link] = []
        self._direct(directed)

    @classmethod
    def of(cls, dag: MixedGraph) -> "Pattern":
        links = [(dag.index[parent], dag.index[child]) for parent, child in dag.directed]
        return cls(dag.names, links, collider_edges(dag))

    def directed_edges(self) -> list[Edge]:
        return sorted((self.names[tail], self.names[head]) for tail, head in self._trail)

    def undirected_edges(self) -> list[Edge]:
        pairs = ((self.names[a], self.names[b]) for a, others in enumerate(self.undirected) for b in others)
        return sorted(pair for pair in pairs if pair[0] < pair[1])

    def members(self) -> Iterator[MixedGraph]:
        """Each DAG once, with polynomial delay: the rules are complete, so no choice is a dead end."""
        work = Pattern(
            self.names, [(a, b) for a, others in enumerate(self.adjacent) for b in others], self._trail
        )
        pending: list[tuple[int, int, list[Link]]] = [(len(work._trail), 0, [])]
        while pending:
            kept, settled, choice = pending.pop()
            work._undo(kept)
            work._direct(choice)
            first = next((at for at in range(settled, len(self.names)) if work.undirected[at]), None)
            if first is None:
                yield MixedGraph(self.names, work.directed_edges())
            else:
                second = min(work.undirected[first])
                pending += [(len(work._trail), first, [link]) for link in ((second, first), (first, second))]

    def some_member(self) -> MixedGraph | None:
        """A DAG, unless the edges that were given as directed leave no way round a cycle."""
        try:
            return next(self.members())
        except CycleError:
            return None

    def _direct(self, links: Iterable[Link]) -> None:
        affected: set[int] = set()

        def add(tail: int, head: int) -> None:
            if head in self.undirected[tail]:
                self.undirected[tail].remove(head)
                self.undirected[head].remove(tail)
                self.parents[head].add(tail)
                self.children[tail].add(head)
                self._trail.append((tail, head))
                # Each rule that a new arrow completes directs an edge at its head, or at a child of that.
                if self._may_force(tail, head):
                    affected.update((head,), self.children[head])

        for link in links:
            add(*link)
        while affected:
            variable = affected.pop()
            for other in sorted(self.undirected[variable]):
                if self._is_forced(variable, other):
                    add(variable, other)
                elif self._is_forced(other, variable):
                    add(other, variable)

    def _may_force(self, tail: int, head: int) -> bool:
        """Each rule needs a gap in the skeleton beside the new arrow, or a cycle that it nearly closes."""
        return not (
            len(self.adjacent[head] - self.adjacent[tail]) == 1
            and self.parents[tail] <= self.adjacent[head]
            and self.children[head].isdisjoint(self.undirected[tail])
            and self.parents[tail].isdisjoint(self.undirected[head])
        )

    def _is_forced(self, tail: int, head: int) -> bool:
        """Whether the other direction would make a cycle or a new collider."""
        if not self.parents[tail] <= self.adjacent[head] or self.children[tail] & self.parents[head]:
            return True
        between = self.parents[head] & self.undirected[tail]
        return any(second not in self.adjacent[first] for first, second in combinations(between, 2)) or any(
            self.parents[middle] & self.undirected[tail] - self.adjacent[head] for middle in between
        )

    def _undo(self, kept: int) -> None:
        while len(self._trail) > kept:
            tail, head = self._trail.pop()
            self.parents[head].remove(tail)
            self.children[tail].remove(head)
            self.undirected[tail].add(head)
            self.undirected[head].add(tail)


def collider_edges(graph: MixedGraph) -> list[Link]:
    """Each (a, c) with arrowheads that meet at c, from a and from a variable that has no edge to a."""
    lists = zip(graph.parent_lists, graph.child_lists, graph.sibling_lists, strict=True)
    near = [{at, *parents, *children, *siblings} for at, (parents, children, siblings) in enumerate(lists)]

    @cache
    def far(variable: int) -> int:
        return ~mask_of(near[variable])

    found = []
    for middle, (parents, siblings) in enumerate(zip(graph.parent_lists, graph.sibling_lists, strict=True)):
        into = parents + siblings
        ends = set(into)
        if len(ends) < 64:
            found += [(a, middle) for a in into if not ends <= near[a]]
        else:  # comparing sets would be cubic on a nearly complete graph
            mask = mask_of(ends)
            found += [(a, middle) for a in into if len(ends) > len(near[a]) or mask & far(a)]
    return found
