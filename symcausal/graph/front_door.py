"""Front-door sets, by Pearl's criterion for sets of variables.

Z is one when (1) it meets every directed path from X to Y, (2) no back-door path from X to Z is open, and (3)
X blocks every back-door path from Z to Y. `front_door_sets(...)` can be iterated, or asked for its `first()`
or `smallest()` set. Where no directed path leads from X to Y, the empty set is one.
"""

from symcausal.graph.cuts import Cuts
from symcausal.graph.mixed import MixedGraph, closure, members
from symcausal.graph.separation import connected
from symcausal.graph.separators import usable


def front_door_sets(graph: MixedGraph, xs: int, ys: int, include: int = 0, exclude: int = 0) -> Cuts:
    """The front-door sets of observed variables that hold all of `include` and none of `exclude`.

    Under (2), a path that breaks (3) has no collider. So, once the arrows out of X are removed, Z must be the
    lower border of a set that holds its own ancestors, X's children on the way to Y, and nothing of Y. In the
    network, vertex `size + v` says that v is in that set, and vertex v that the set goes on below v.
    """
    allowed = usable(graph, xs, ys, exclude | connected(graph, xs, 0, cut_out_of=xs))
    if include & ~allowed:
        return Cuts.impossible()
    size = len(graph.names)
    exposures, forced = set(members(xs)), set(members(include))
    leading_to_outcome = closure(graph.parent_lists, members(ys), avoiding=exposures)
    arcs = []
    for variable in range(size):
        inside = size + variable
        arcs += [
            (inside, size + parent) for parent in graph.parent_lists[variable] if parent not in exposures
        ]
        arcs += [
            (inside, size + other) for other in graph.sibling_lists[variable] if other in leading_to_outcome
        ]
        if variable not in forced:
            arcs.append((inside, variable))
            arcs += [
                (variable, size + child)
                for child in graph.child_lists[variable]
                if child in leading_to_outcome
            ]
    first_steps = {child for x in exposures for child in graph.child_lists[x]} & leading_to_outcome
    sources = [size + variable for variable in sorted(first_steps | forced)]
    return Cuts(arcs, 2 * size, sources, [size + y for y in members(ys)], allowed, include)
