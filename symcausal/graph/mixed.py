"""Acyclic graphs with directed and bidirected edges. A set of variables is an int: bit i is variable i."""

import heapq
from collections.abc import Container, Iterable, Sequence
from functools import cached_property
from itertools import chain
from operator import itemgetter

from symcausal.base import limits
from symcausal.base.errors import InputError
from symcausal.expr.names import Names
from symcausal.graph.notes import NO_NOTES, LabelledNames, Notes

Edge = tuple[str, str]
_REVERSED = itemgetter(1, 0)


def _members_by_byte(lowest: int) -> list[list[int]]:
    found: list[list[int]] = [[]]
    for variable in range(lowest, lowest + 8):
        found += [[*below, variable] for below in found]
    return found


_LOW, _MIDDLE, _HIGH = map(_members_by_byte, (0, 8, 16))


def members(mask: int) -> list[int]:
    """The variables in a set, lowest first."""
    if mask < 1 << 24:
        return _LOW[mask & 255] + _MIDDLE[mask >> 8 & 255] + _HIGH[mask >> 16]
    # Taking bits off one at a time copies the whole int each time.
    if mask.bit_length() > 1000 and mask.bit_count() > 200:
        return [variable for variable, bit in enumerate(reversed(bin(mask))) if bit == "1"]
    found = []
    while mask:
        top = mask.bit_length() - 1
        found.append(top)
        mask ^= 1 << top
    found.reverse()
    return found


def mask_of(variables: Iterable[int]) -> int:
    found = 0
    for variable in variables:
        found |= 1 << variable
    return found


def closure(
    adjacent: Sequence[Sequence[int]], start: Iterable[int], avoiding: Container[int] = ()
) -> set[int]:
    """`start` and all that edges lead to from it. On lists, so that it is linear at any size."""
    queue = list(start)
    found = set(queue)
    for variable in queue:
        for following in adjacent[variable]:
            if following not in found and following not in avoiding:
                found.add(following)
                queue.append(following)
    return found


def neighbours(adjacent: Sequence[int], mask: int) -> int:
    found = 0
    while mask:
        top = mask.bit_length() - 1
        found |= adjacent[top]
        mask ^= 1 << top
    return found


def reach(adjacent: Sequence[int], start: int, within: int = -1, stop_at: int = 0) -> int:
    """`start` and all that edges lead to from it, staying `within` and going no further from `stop_at`."""
    found = frontier = start
    while frontier:
        frontier = neighbours(adjacent, frontier & ~stop_at) & within & ~found
        found |= frontier
    return found


class CycleError(InputError):
    """A directed cycle. `edges` lists its edges, so that a reader can point at one."""

    edges: Sequence[Edge] = ()


class MixedGraph:
    """An immutable causal diagram. Variables are numbered so that parents come before children."""

    def __init__(
        self,
        variables: Iterable[str],
        directed: Iterable[Edge] = (),
        bidirected: Iterable[Edge] = (),
        latent: Iterable[str] = (),
        notes: Notes | None = None,
    ) -> None:
        self.notes = notes or NO_NOTES
        self.declared = tuple(dict.fromkeys(variables))
        if len(self.declared) > limits.GRAPH_VARIABLES:
            raise InputError(f"the graph has more than {limits.GRAPH_VARIABLES:,} variables")
        self.directed = tuple(dict.fromkeys(directed))
        self.names = _parents_first(self.declared, self.directed)
        self.index = index = {name: position for position, name in enumerate(self.names)}
        self.bidirected = tuple(
            dict.fromkeys((a, b) if index[a] < index[b] else (b, a) for a, b in bidirected)
        )
        self.everything = (1 << len(self.names)) - 1
        self.latent = self.mask(latent)
        for first, second in self.bidirected:
            if first == second:
                raise InputError(f"{first} <-> {first} joins a variable to itself")

    @property
    def joined(self) -> set[str]:
        """The variables that have an edge."""
        return {name for edge in self.directed + self.bidirected for name in edge}

    def _adjacency(self, forward: Iterable[Edge], backward: Iterable[Edge]) -> list[int]:
        adjacent, index = [0] * len(self.names), self.index
        for source, target in forward:
            adjacent[index[source]] |= 1 << index[target]
        for source, target in backward:
            adjacent[index[target]] |= 1 << index[source]
        return adjacent

    @cached_property
    def children(self) -> list[int]:
        return self._adjacency(self.directed, ())

    @cached_property
    def parents(self) -> list[int]:
        return self._adjacency((), self.directed)

    @cached_property
    def siblings(self) -> list[int]:
        """The other ends of each variable's bidirected edges."""
        return self._adjacency(self.bidirected, self.bidirected)

    @cached_property
    def confounded(self) -> int:
        """The variables that have a bidirected edge."""
        return self.mask(chain.from_iterable(self.bidirected))

    def _adjacency_lists(self, edges: Iterable[Edge]) -> list[list[int]]:
        adjacent: list[list[int]] = [[] for _ in self.names]
        for source, target in edges:
            adjacent[self.index[source]].append(self.index[target])
        for targets in adjacent:
            targets.sort()
        return adjacent

    @cached_property
    def child_lists(self) -> list[list[int]]:
        return self._adjacency_lists(self.directed)

    @cached_property
    def parent_lists(self) -> list[list[int]]:
        return self._adjacency_lists(map(_REVERSED, self.directed))

    @cached_property
    def sibling_lists(self) -> list[list[int]]:
        return self._adjacency_lists([*self.bidirected, *map(_REVERSED, self.bidirected)])

    @cached_property
    def cause_lists(self) -> list[list[int]]:
        """`parent_lists` with a hidden parent, numbered after the variables, for each bidirected edge."""
        causes = [parents.copy() for parents in self.parent_lists]
        for edge in self.bidirected:
            for end in edge:
                causes[self.index[end]].append(len(causes))
            causes.append([])
        return causes

    @cached_property
    def _lineages(self) -> list[int]:
        lineages: list[int] = []
        for variable, parents in enumerate(self.parents):
            found = 1 << variable
            while parents:
                found |= lineages[parents.bit_length() - 1]
                parents &= ~found
            lineages.append(found)
        return lineages

    @cached_property
    def vocabulary(self) -> Names:
        return LabelledNames(self.declared, self.notes.labels)

    def mask(self, names: Iterable[str]) -> int:
        found = 0
        for name in names:
            found |= 1 << self.index[name]
        return found

    def names_in(self, mask: int) -> tuple[str, ...]:
        return tuple([self.names[variable] for variable in members(mask)])

    def ancestors(self, mask: int, cut_into: int = 0) -> int:
        """The set and its ancestors, once the arrows into `cut_into` are removed."""
        uncut = neighbours(self._lineages, mask)
        return reach(self.parents, mask, stop_at=cut_into) if uncut & cut_into else uncut

    def descendants(self, mask: int) -> int:
        """The set and its descendants."""
        return reach(self.children, mask)

    def districts(self, within: int) -> list[int]:
        """The parts of a set that its own bidirected edges connect."""
        found, siblings = [], self.siblings
        while within:
            district = within & -within
            if siblings[district.bit_length() - 1] & within:
                district = reach(siblings, district, within)
            found.append(district)
            within ^= district
        return found

    def cut(self, into: int = 0, out_of: int = 0) -> "MixedGraph":
        """The graph without the arrowheads at `into` and the arrows out of `out_of`."""
        heads, tails = set(self.names_in(into)), set(self.names_in(out_of))
        return self.with_edges(
            (edge for edge in self.directed if edge[0] not in tails and edge[1] not in heads),
            (edge for edge in self.bidirected if heads.isdisjoint(edge)),
        )

    def without(self, directed: Iterable[Edge]) -> "MixedGraph":
        """The graph less some directed edges. Unlike `cut`, it numbers the variables as this one does."""
        removed = set(directed)
        kept = (edge for edge in self.directed if edge not in removed)
        return MixedGraph(self.names, kept, self.bidirected, self.names_in(self.latent), self.notes)

    def with_edges(self, directed: Iterable[Edge], bidirected: Iterable[Edge]) -> "MixedGraph":
        return MixedGraph(self.declared, directed, bidirected, self.names_in(self.latent), self.notes)


def _parents_first(variables: Sequence[str], directed: Sequence[Edge]) -> tuple[str, ...]:
    """A topological order that keeps to the declared one where it can."""
    position = {name: place for place, name in enumerate(variables)}
    children: list[list[int]] = [[] for _ in variables]
    waiting = [0] * len(variables)
    for parent, child in directed:
        children[position[parent]].append(position[child])
        waiting[position[child]] += 1
    ready = [place for place, count in enumerate(waiting) if not count]
    order = []
    while ready:
        place = heapq.heappop(ready)
        order.append(variables[place])
        for below in children[place]:
            waiting[below] -= 1
            if not waiting[below]:
                heapq.heappush(ready, below)
    if len(order) < len(variables):
        raise _cycle_error({child: parent for parent, child in directed if waiting[position[parent]]})
    return tuple(order)


def _cycle_error(parent_of: dict[str, str]) -> CycleError:
    trail: dict[str, int] = {}
    name = next(iter(parent_of.values()))
    while name not in trail:
        trail[name] = len(trail)
        name = parent_of[name]
    cycle = [name, *reversed(list(trail)[trail[name] :])]
    shown = cycle if len(cycle) <= 40 else [*cycle[:20], "...", *cycle[-2:]]
    error = CycleError(
        f"the graph has a cycle: {' -> '.join(shown)}",
        advice="write a hidden common cause as A <-> B, and feedback as one variable for each time",
    )
    error.edges = [(parent_of[child], child) for child in cycle[1:]]
    return error
