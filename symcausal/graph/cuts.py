"""Minimal and smallest vertex cuts in a network: separators, adjustment and front-door sets are all such."""

from collections.abc import Container, Iterable, Iterator
from itertools import chain, pairwise
from typing import NamedTuple

from symcausal.graph.effort import Effort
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
        for tail, head in chain(arcs, ends):
            self._forward[tail].append(head)
            self._backward[head].append(tail)
        self._allowed = frozenset(members(allowed & ~forced))
        self._forced = forced

    @classmethod
    def impossible(cls) -> "Cuts":
        return cls([], 1, [0], [0], allowed=0, forced=0)

    def __iter__(self) -> Iterator[int]:
        return self.minimal(Effort())

    def minimal(self, effort: Effort) -> Iterator[int]:
        """Each minimal set once, with polynomial delay (after Takata 2010).

        Every other cut lies beyond the nearest one, and is filed under the first of its vertices that it
        passes.
        """
        size = len(self._forward)
        steps = 3 * size + 2 * sum(map(len, self._forward))
        effort.spend(steps, "a minimal set")
        pending = [(_Cut(bytearray(size), frozenset()), [self._source], 0)]
        last: set[int] | None = None  # no cut lies beyond these
        while pending:
            cut, movable, turn = pending.pop()
            if turn + 1 < len(movable):
                pending.append((cut, movable, turn + 1))
            kept = cut.vertices.difference(movable[turn:])
            if following := self._nearest_beyond(cut, movable[turn], kept):
                yield mask_of(following.vertices) | self._forced
                if last is None:
                    last = _spread(self._backward, bytearray(size), [self._sink], self._allowed)
                if movable := sorted(following.vertices - kept - last):
                    pending.append((following, movable, 0))
            if pending:
                effort.spend(steps // 2, "another minimal set")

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
        # The flow runs backward, so that the cut is the smallest one nearest the sinks.
        size = len(self._backward)
        flow = _Flow(self._backward, self._allowed)
        while self._source in (reached := flow.layers(self._sink, self._source)):
            flow.fill(reached, self._sink, self._source)
        return mask_of(v for v in self._allowed if v in reached and size + v not in reached) | self._forced


class _Flow:
    """Dinic's algorithm. A vertex v that can be cut is left at `len(arcs) + v`, and carries one unit."""

    def __init__(self, arcs: list[list[int]], allowed: Iterable[int]) -> None:
        self._effort = Effort()
        self._unlimited = arcs + arcs
        self._spare: list[dict[int, int]] = [{} for _ in self._unlimited]
        for vertex in allowed:
            self._unlimited[vertex] = []
            self._spare[vertex][len(arcs) + vertex] = 1

    def layers(self, start: int, goal: int) -> dict[int, list[int]]:
        """Each vertex that more can flow to, as far off as `goal`, with its arcs into the next layer."""
        onward: dict[int, list[int]] = {start: []}
        layer, steps = [start], 0
        while layer and goal not in onward:
            for tail in layer:
                steps += 15 + len(self._unlimited[tail]) + len(self._spare[tail])
                onward[tail] = [
                    head for head in chain(self._unlimited[tail], self._spare[tail]) if head not in onward
                ]
            layer = list(dict.fromkeys(chain.from_iterable(map(onward.__getitem__, layer))))
            onward.update((head, []) for head in layer)
        self._effort.spend(steps, "a smallest set")
        return onward

    def fill(self, onward: dict[int, list[int]], start: int, goal: int) -> None:
        """Send a unit along each route through the layers, until none is left."""
        route, steps = [start], 0
        while route:
            if route[-1] == goal:
                self._effort.spend(6 * len(route), "a smallest set")
                for tail, head in pairwise(route):
                    self._spare[head][tail] = self._spare[head].get(tail, 0) + 1
                    if (spare := self._spare[tail].pop(head, 0)) > 1:
                        self._spare[tail][head] = spare - 1
                    elif spare:
                        onward[tail].pop()
                route = [start]
            elif onward[route[-1]]:
                route.append(onward[route[-1]][-1])
            else:
                steps += 3
                route.pop()
                if route:
                    onward[route[-1]].pop()
        self._effort.spend(steps, "a smallest set")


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
