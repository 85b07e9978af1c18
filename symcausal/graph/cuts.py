"""Minimal and smallest vertex cuts in a network: separators, adjustment and front-door sets are all such."""

from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

from symcausal.graph.mixed import mask_of, members


class _Cut(NamedTuple):
    near_side: bytearray
    vertices: frozenset[int]


class Cuts:
    """The sets that stop every route from `sources` to `sinks`. Iterating gives the minimal ones, lazily.

    Vertex i is variable i; a network may have further vertices after those. Only `allowed` ones can be cut.
    `forced` is part of every answer, and the caller leaves its routes out of `arcs`.
    """

    def __init__(
        self,
        arcs: Iterable[tuple[int, int]],
        size: int,
        sources: Iterable[int],
        sinks: Iterable[int],
        allowed: int,
        forced: int,
    ) -> None:
        self._source, self._sink = size, size + 1
        self._forward: list[list[int]] = [[] for _ in range(size + 2)]
        self._backward: list[list[int]] = [[] for _ in range(size + 2)]
        ends = [(self._source, first) for first in sources] + [(last, self._sink) for last in sinks]
        for tail, head in [*arcs, *ends]:
            self._forward[tail].append(head)
            self._backward[head].append(tail)
        self._allowed = frozenset(members(allowed & ~forced))
        self._forced = forced

    @classmethod
    def impossible(cls) -> "Cuts":
        return cls([], 1, [0], [0], allowed=0, forced=0)

    def __iter__(self) -> Iterator[int]:
        """Each minimal set once, with polynomial delay (after Takata 2010).

        Every other cut lies beyond the nearest one, and is filed under the first of its vertices that it
        passes.
        """
        start = _Cut(bytearray(len(self._forward)), frozenset())
        pending = [(start, [self._source], 0)]
        while pending:
            cut, movable, turn = pending.pop()
            if turn + 1 < len(movable):
                pending.append((cut, movable, turn + 1))
            kept = cut.vertices.difference(movable[turn:])
            if following := self._nearest_beyond(cut, movable[turn], kept):
                yield mask_of(following.vertices) | self._forced
                if movable := sorted(following.vertices - kept):
                    pending.append((following, movable, 0))

    def _nearest_beyond(self, cut: _Cut, passed: int, kept: frozenset[int]) -> _Cut | None:
        """The minimal cut nearest the sources with `passed` on their side, if it still holds `kept`."""
        near_side = cut.near_side.copy()
        border = _spread(self._forward, near_side, [passed], self._allowed) | cut.vertices - {passed}
        if near_side[self._sink]:
            return None
        needed = _spread(self._backward, bytearray(len(near_side)), [self._sink], border)
        if not kept <= needed:
            return None
        _spread(self._forward, near_side, list(border - needed), needed)
        return _Cut(near_side, frozenset(needed))

    def first(self) -> int | None:
        """One minimal set, in linear time. None means that there is none, and 0 is the empty set."""
        return next(iter(self), None)

    def smallest(self) -> int | None:
        """A set with the fewest variables, by maximum flow."""
        first = self.first()
        if first is None or (first & ~self._forced).bit_count() <= 1:
            return first
        import networkx as nx

        # Vertex v is entered at v and left at ~v. An arc with no capacity is unlimited.
        network: nx.DiGraph[int] = nx.DiGraph()
        for tail, heads in enumerate(self._forward):
            if heads and tail in self._allowed:
                network.add_edge(tail, ~tail, capacity=1)
                tail = ~tail
            network.add_edges_from((tail, head) for head in heads)
        _, (near, far) = nx.minimum_cut(network, self._source, self._sink, flow_func=nx.flow.edmonds_karp)
        return mask_of(vertex for vertex in self._allowed if vertex in near and ~vertex in far) | self._forced


def _spread(arcs: list[list[int]], seen: bytearray, queue: list[int], stops: Container[int]) -> set[int]:
    """Mark all that the queue leads to, short of `stops`. Gives the stops that were met."""
    met = set()
    for vertex in queue:
        seen[vertex] = 1
    for vertex in queue:
        for following in arcs[vertex]:
            if not seen[following]:
                if following in stops:
                    met.add(following)
                else:
                    seen[following] = 1
                    queue.append(following)
    return met
