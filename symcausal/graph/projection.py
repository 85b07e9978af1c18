"""Latent projection: the diagram over some of the variables."""

from collections.abc import Iterable

from symcausal.base import limits
from symcausal.base.errors import InputError
from symcausal.graph.mixed import MixedGraph, members, neighbours


def project(graph: MixedGraph, keep: int) -> MixedGraph:
    """Hide the other variables. Paths through them become directed or bidirected edges."""
    if keep == graph.everything:
        return graph
    # The kept variables that each variable is, or leads to through hidden ones alone.
    leads_to = [0] * len(graph.names)
    for variable in reversed(range(len(graph.names))):
        leads_to[variable] = (
            1 << variable if keep >> variable & 1 else neighbours(leads_to, graph.children[variable])
        )
    # Each variable inherits the partners of its hidden parents.
    confounded: list[int] = []
    for variable, ends in enumerate(leads_to):
        partners = ends | neighbours(leads_to, graph.siblings[variable])
        confounded.append(partners | neighbours(confounded, graph.parents[variable] & ~keep))
    kept = [(variable, graph.names[variable]) for variable in members(keep)]
    if sum(confounded[v].bit_count() for v, _ in kept) > 2 * limits.GRAPH_EDGES + len(graph.names):
        raise InputError(
            f"with its hidden variables left out, the graph has over {limits.GRAPH_EDGES:,} edges"
        )
    return MixedGraph(
        (name for name in graph.declared if keep >> graph.index[name] & 1),
        (
            (name, child)
            for v, name in kept
            for child in graph.names_in(neighbours(leads_to, graph.children[v]))
        ),
        ((other, name) for v, name in kept for other in graph.names_in(confounded[v] & ((1 << v) - 1))),
        graph.names_in(graph.latent & keep),
        graph.notes.only(set(graph.names_in(keep))),
    )


def observed_part(graph: MixedGraph) -> MixedGraph:
    return project(graph, graph.everything & ~graph.latent)


def ancestral_part(graph: MixedGraph, names: Iterable[str]) -> MixedGraph:
    """The diagram over some variables and their ancestors, on which alone they depend."""
    return project(graph, graph.ancestors(graph.mask(names)))
