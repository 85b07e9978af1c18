"""Adjustment sets, by the complete criterion (Shpitser, VanderWeele and Robins 2010).

A set is one just when it holds no forbidden variable and separates the exposures from the outcomes in the
proper back-door graph. `adjustment_sets(...)` can be iterated, or asked for its `first()` or `smallest()`
set.
"""

from itertools import chain, combinations

from symcausal.base import limits
from symcausal.graph.cuts import Cuts
from symcausal.graph.effort import Effort, walk_steps
from symcausal.graph.mixed import MixedGraph, closure, mask_of, members, reach
from symcausal.graph.separation import connected, separated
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
    Rotnitzky 2022). Where hidden causes let a further variable predict them, a few such variables are
    tried in every combination. The best set can then depend on the numbers, and the answer is None.
    """
    back_door, forbidden = proper_back_door(graph, xs, ys)
    allowed = usable(graph, xs, ys, exclude | forbidden)
    found = nearest_separator(back_door, ys, xs, allowed, include) | include
    if include & ~allowed or not separated(back_door, xs, ys, found):
        return None
    if separated(graph, ys, allowed & ~found, found | xs):
        return found
    linked = [a | b | c for a, b, c in zip(graph.parents, graph.children, graph.siblings, strict=True)]
    pool = members(allowed & ~include & reach(linked, xs | ys))
    if len(pool) > limits.OPTIMAL_SET_VARIABLES:
        return None
    effort = Effort()

    def apart(diagram: MixedGraph, first: int, second: int, given: int) -> bool:
        """On masks, whose cost doesn't grow with the edges."""
        effort.spend(walk_steps(len(graph.names)) if second else 5, "an optimal set")
        return not (second and connected(diagram, first, given, goal=second) & second)

    sets = (mask_of(chosen) | include for size in range(len(pool) + 1) for chosen in combinations(pool, size))
    valid = [zs for zs in sets if apart(back_door, xs, ys, zs)]

    def beats(one: int, other: int) -> bool:
        """What the other adds says nothing of the outcomes, and what this adds nothing of the exposures."""
        return apart(graph, ys, other & ~one, one | xs) and apart(graph, xs, one & ~other, other)

    rivals = [found]  # each has shown some set not to be the best, and may well do so again
    for zs in valid:
        rival = next((other for other in chain(rivals, valid) if not beats(zs, other)), None)
        if rival is None:
            return zs
        rivals += [rival] * (rival not in rivals)
    return None
