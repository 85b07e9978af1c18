"""The distributions that a graph says are observed."""

from collections.abc import Sequence

from symcausal.expr.nodes import Event, Prob, generic_event
from symcausal.expr.sources import SEEN, Incomplete
from symcausal.graph.mixed import MixedGraph


def observed_joint(graph: MixedGraph) -> Prob:
    """The joint of all that isn't latent, among the units that are selected."""
    selected = graph.notes.selected
    seen = graph.names_in(graph.everything & ~graph.latent & ~graph.mask(selected))
    return Prob(tuple(map(generic_event, seen)), tuple(Event(name, SEEN) for name in selected))


def available(graph: MixedGraph | None, given: Sequence[Prob] | None) -> Sequence[Prob] | None:
    """A selected or incomplete sample with what is given beside it, or else just that.

    None is the whole observed joint.
    """
    if graph is None or not (graph.notes.selected or graph.notes.missing):
        return given
    joint = observed_joint(graph)
    sample = Incomplete.of(joint, graph.notes.missing.items()) if graph.notes.missing else joint
    return (sample, *(source for source in given or () if source != sample))
