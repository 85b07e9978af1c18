"""The independencies that a graph implies among its observed variables."""

from collections.abc import Iterator
from itertools import combinations

from symcausal.expr.nodes import Independence
from symcausal.graph.mixed import MixedGraph, mask_of, members
from symcausal.graph.separation import connected
from symcausal.graph.separators import separators


def statement(graph: MixedGraph, xs: int, ys: int, given: int) -> Independence:
    """The statement with its names in alphabetical order."""
    x, y, z = (tuple(sorted(graph.names_in(mask))) for mask in (xs, ys, given))
    return Independence(x, y, z)


def _free(graph: MixedGraph, observed: int) -> list[int]:
    return sorted(members(graph.everything & ~graph.latent & ~observed), key=graph.names.__getitem__)


def pair_independencies(graph: MixedGraph, observed: int = 0) -> Iterator[Independence]:
    """For each pair of variables, one statement for each minimal separator that holds `observed`."""
    for x, y in combinations(_free(graph, observed), 2):
        if (
            y not in graph.parent_lists[x]
            and y not in graph.child_lists[x]
            and y not in graph.sibling_lists[x]
        ):
            for separator in separators(graph, 1 << x, 1 << y, include=observed):
                yield statement(graph, 1 << x, 1 << y, separator)


def all_independencies(graph: MixedGraph, observed: int = 0) -> Iterator[Independence]:
    """Given each set that holds `observed`, smallest first: all that each variable is independent of."""
    free = _free(graph, observed)
    for size in range(len(free) - 1):
        for chosen in combinations(free, size):
            given = mask_of(chosen) | observed
            rest = mask_of(free) & ~given
            stated = set()
            for x in free:
                ys = rest & ~(1 << x | connected(graph, 1 << x, given)) if rest >> x & 1 else 0
                if ys and (ys, 1 << x) not in stated:
                    stated.add((1 << x, ys))
                    yield statement(graph, 1 << x, ys, given)
