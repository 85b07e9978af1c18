"""The distributions that a graph says are observed."""

from collections.abc import Sequence

from symcausal.expr.nodes import Constant, Event, Prob, generic_event
from symcausal.graph.mixed import MixedGraph

SELECTED = Constant("1")


def observed_joint(graph: MixedGraph) -> Prob:
    """The joint of all that isn't latent, among the units that are selected."""
    selected = graph.notes.selected
    seen = graph.names_in(graph.everything & ~graph.latent & ~graph.mask(selected))
    return Prob(tuple(map(generic_event, seen)), tuple(Event(name, SELECTED) for name in selected))


def available(graph: MixedGraph | None, given: Sequence[Prob] | None) -> Sequence[Prob] | None:
    """A selected sample with what is given beside it, or else just that. None is the whole observed joint."""
    return (observed_joint(graph), *(given or ())) if graph and graph.notes.selected else given
