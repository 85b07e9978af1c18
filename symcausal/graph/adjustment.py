"""Adjustment sets, by the complete criterion (Shpitser, VanderWeele and Robins 2010).

A set is one just when it holds no forbidden variable and separates the exposures from the outcomes in the
proper back-door graph. `adjustment_sets(...)` can be iterated, or asked for its `first()` or `smallest()`
set.
"""

from symcausal.graph.cuts import Cuts
from symcausal.graph.mixed import MixedGraph, closure, mask_of, members
from symcausal.graph.separation import separated
from symcausal.graph.separators import nearest_separator, separators, usable


def on_causal_paths(graph: MixedGraph, xs: int, ys: int) -> int:
    """The variables on directed paths from `xs` to `ys` that meet `xs` only at the start, less `xs`."""
    exposures = set(members(xs))
    affected = closure(graph.child_lists, exposures)
    return mask_of(affected & closure(graph.parent_lists, members(ys), avoiding=exposures)) & ~xs


def proper_back_door(graph: MixedGraph, xs: int, ys: int) -> tuple[MixedGraph, int]:
    """The graph less the first edge of each causal path, numbered as before; and the forbidden variables."""
    causal = on_causal_paths(graph, xs, ys)
    tails, heads = set(graph.names_in(xs)), set(graph.names_in(causal))
    back_door = graph.without(
        (tail, head) for tail, head in graph.directed if tail in tails and head in heads
    )
    return back_door, mask_of(closure(graph.child_lists, members(causal)))


def adjustment_sets(graph: MixedGraph, xs: int, ys: int, include: int = 0, exclude: int = 0) -> Cuts:
    """The adjustment sets of observed variables that hold all of `include` and none of `exclude`."""
    back_door, forbidden = proper_back_door(graph, xs, ys)
    return separators(back_door, xs, ys, include, exclude | forbidden)


def optimal_set(graph: MixedGraph, xs: int, ys: int, include: int = 0, exclude: int = 0) -> int | None:
    """The adjustment set with the least asymptotic variance in every model, if the graph shows one.

    It is the separator nearest the outcomes (Henckel, Perkovic and Maathuis 2022; Smucler, Sapienza and
    Rotnitzky 2022). Where hidden causes let a further variable predict them, the best set can depend on the
    numbers, and the answer is None.
    """
    back_door, forbidden = proper_back_door(graph, xs, ys)
    allowed = usable(graph, xs, ys, exclude | forbidden)
    found = nearest_separator(back_door, ys, xs, allowed, include) | include
    is_valid = not include & ~allowed and separated(back_door, xs, ys, found)
    return found if is_valid and separated(graph, ys, allowed & ~found, found | xs) else None
