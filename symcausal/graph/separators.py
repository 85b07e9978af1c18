"""The sets that d-separate two sets of variables."""

from collections.abc import Iterator

from symcausal.graph.cuts import Cuts
from symcausal.graph.mixed import MixedGraph, closure, members, neighbours, reach


def usable(graph: MixedGraph, xs: int, ys: int, exclude: int) -> int:
    """The variables that a search may condition on."""
    return graph.everything & ~(xs | ys | exclude | graph.latent)


def separators(
    graph: MixedGraph, xs: int, ys: int, include: int = 0, exclude: int = 0, given: int = 0
) -> Cuts:
    """The separators of observed variables that hold all of `include` and none of `exclude`.

    They separate together with `given`, which they leave out.
    A minimal one lies among the ancestors of `xs`, `ys` and `include`, where d-separation is plain separation
    in the moral graph (van der Zander, Liskiewicz and Textor 2019). Each family is joined through a hub of
    its own, not pairwise, so the network is no larger than the graph.
    """
    allowed = usable(graph, xs, ys, exclude | given)
    if include & ~allowed:
        return Cuts.impossible()
    size = len(graph.names)
    ancestors = closure(graph.parent_lists, members(xs | ys | include | given))
    removed = set(members(include | given))

    def arcs() -> Iterator[tuple[int, int]]:
        for variable in sorted(ancestors):
            hub = size + variable
            for relative in (variable, *graph.parent_lists[variable]):
                if relative not in removed:
                    yield relative, hub
                    yield hub, relative
            for sibling in graph.sibling_lists[variable]:
                if sibling in ancestors:
                    yield hub, size + sibling

    return Cuts(arcs(), 2 * size, members(xs), members(ys), allowed, include)


def nearest_separator(graph: MixedGraph, start: int, goal: int, allowed: int, include: int = 0) -> int:
    """The first allowed variables on each route from `start`, in the moral graph of the sets' ancestors."""
    ancestors = graph.ancestors(start | goal | include)
    found = frontier = start
    while frontier:
        with_children = frontier | neighbours(graph.children, frontier) & ancestors
        families = reach(graph.siblings, with_children, ancestors)
        met = (families | neighbours(graph.parents, families)) & ~found
        found, frontier = found | met, met & ~allowed & ~goal
    return found & allowed
