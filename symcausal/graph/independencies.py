"""The independencies that a graph implies among its observed variables."""

from collections.abc import Container, Iterator
from itertools import chain, combinations

from symcausal.expr.nodes import Independence
from symcausal.graph.effort import Effort, walk_steps
from symcausal.graph.mixed import MixedGraph, closure, mask_of, members
from symcausal.graph.separation import connected
from symcausal.graph.separators import separators


def statement(graph: MixedGraph, xs: int, ys: int, given: int) -> Independence:
    """The statement with its names in alphabetical order."""
    x, y, z = (tuple(sorted(graph.names_in(mask))) for mask in (xs, ys, given))
    return Independence(x, y, z)


def _free(graph: MixedGraph, observed: int) -> list[int]:
    return sorted(members(graph.everything & ~graph.latent & ~observed), key=graph.names.__getitem__)


def _adjacent(graph: MixedGraph, x: int, seen: Container[int], effort: Effort) -> set[int]:
    """Among the `seen` variables, those that have an edge to x once the others are projected out."""
    above = closure(graph.parent_lists, [x], avoiding=seen)
    beside = {other for variable in above for other in graph.sibling_lists[variable]}
    below = closure(graph.child_lists, [*above, *(v for v in beside if v not in seen)], avoiding=seen)
    ends = [graph.child_lists[v] for v in below]
    ends += (lists[v] for lists in (graph.parent_lists, graph.sibling_lists) for v in above)
    effort.spend(5 * len(ends) + 2 * sum(map(len, ends)), "an independence")
    return {x, *chain.from_iterable(ends)}


def pair_independencies(graph: MixedGraph, observed: int, effort: Effort) -> Iterator[Independence]:
    """For each pair of variables, one statement for each minimal separator that holds `observed`."""
    free, seen = _free(graph, observed), set(members(graph.everything & ~graph.latent))
    for place, x in enumerate(free):
        adjacent = _adjacent(graph, x, seen, effort)
        for y in (y for y in free[place + 1 :] if y not in adjacent):
            effort.spend(100 + 10 * len(graph.names), "an independence")
            for separator in separators(graph, 1 << x, 1 << y, include=observed).minimal(effort):
                yield statement(graph, 1 << x, 1 << y, separator)


def all_independencies(graph: MixedGraph, observed: int, effort: Effort) -> Iterator[Independence]:
    """Given each set that holds `observed`, smallest first: all that each variable is independent of."""
    free, seen = _free(graph, observed), set(members(graph.everything & ~graph.latent))
    apart = {x: mask_of(set(free) - _adjacent(graph, x, seen, effort)) for x in free}
    steps = walk_steps(len(graph.names))
    for size in range(len(free) - 1):
        for chosen in combinations(free, size):
            given = mask_of(chosen) | observed
            stated = set()
            for x in free:
                if x in chosen or not (ys := apart[x] & ~given):
                    continue
                effort.spend(steps, "an independence")
                ys &= ~connected(graph, 1 << x, given)
                if ys and (ys, 1 << x) not in stated:
                    stated.add((1 << x, ys))
                    yield statement(graph, 1 << x, ys, given)
