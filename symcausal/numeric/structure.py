"""Mechanisms, put together into a graph and its tables."""

from collections.abc import Mapping, Sequence
from itertools import combinations

from symcausal.base import limits
from symcausal.base.errors import Budget, InputError, Place
from symcausal.expr.domains import BINARY
from symcausal.expr.names import fold
from symcausal.expr.nodes import Constant, Prob, variables_in, variables_of
from symcausal.expr.values import in_order
from symcausal.formats.models.mechanism import Mechanism
from symcausal.formats.models.network import Conditional
from symcausal.graph.mixed import CycleError, Edge, MixedGraph
from symcausal.graph.projection import project
from symcausal.model.facts import Fact, mentioned_values

ValueTable = dict[str, tuple[Constant, ...]]


def require_within(model: MixedGraph, stated: MixedGraph, places: Mapping[str, Place] | None = None) -> None:
    """Raise unless the stated graph has every edge that a model has among the same variables."""
    named = {name: found for name in model.names if (found := stated.vocabulary.find(name))}
    diagram, allowed = project(model, model.mask(named)), project(stated, stated.mask(named.values()))
    directed, confounded = set(allowed.directed), set(map(frozenset, allowed.bidirected))
    extra = [(a, "->", b) for a, b in diagram.directed if (named[a], named[b]) not in directed]
    extra += [(a, "<->", b) for a, b in diagram.bidirected if {named[a], named[b]} not in confounded]
    for first, arrow, second in extra:
        raise InputError(
            f"the model has the edge {first} {arrow} {second}, and the graph doesn't",
            (places or {}).get(second),
        )


def _stated_edges(facts: Sequence[Fact], mechanisms: Mapping[str, Mechanism]) -> list[Edge]:
    """A variable with no mechanism depends on whatever its facts mention."""
    edges: dict[Edge, None] = {}
    for term in (fact.left for fact in facts if isinstance(fact.left, Prob)):
        outcomes = variables_of(term.outcomes)
        if mechanisms.keys().isdisjoint(outcomes):
            pairs = [*((cause, name) for cause in variables_of(term.given) for name in outcomes)]
            pairs += combinations(outcomes, 2)
            edges |= {(a, b): None for a, b in pairs if a != b and (b, a) not in edges}
    return list(edges)


def assemble(
    listed: Sequence[Mechanism],
    facts: Sequence[Fact],
    declared: Mapping[str, tuple[Constant, ...]],
    stated: MixedGraph | None,
) -> tuple[MixedGraph, ValueTable, dict[str, Conditional]]:
    """The graph with the exogenous variables latent, the values that mechanisms need, and the tables."""
    mechanisms: dict[str, Mechanism] = {}
    mentioned = mentioned_values(facts)
    words = {
        fold(v.text): v for listed_values in (*mentioned.values(), *declared.values()) for v in listed_values
    }
    for mechanism in listed:
        if mechanisms.setdefault(mechanism.variable, mechanism) is not mechanism:
            raise InputError(f"{mechanism.variable} already has a mechanism", mechanism.place)
        mechanism.resolve(words)
    graph = _graph(mechanisms, facts, declared, stated)
    values, tables = dict(declared), {}
    budget = Budget(limits.MECHANISM_WORK, "operations to work out their tables", cost=0.05)
    room = Budget(limits.ALL_MECHANISM_CELLS, "cells in their tables", cost=0.001)
    for name in (name for name in graph.names if name in mechanisms):
        for cause in mechanisms[name].inputs:
            values[cause] = values.get(cause) or (
                in_order(mentioned[cause]) if cause in mentioned else BINARY
            )
        values[name], tables[name] = mechanisms[name].table(values, budget, room)
    return graph, values, tables


def _graph(
    mechanisms: Mapping[str, Mechanism],
    facts: Sequence[Fact],
    declared: Mapping[str, object],
    stated: MixedGraph | None,
) -> MixedGraph:
    edges = [(parent, name) for name, mechanism in mechanisms.items() for parent in mechanism.inputs]
    inputs = [parent for parent, _ in edges]
    drawn = stated.declared if stated else ()
    others = [edge for edge in _stated_edges(facts, mechanisms) if edge[1] not in drawn]
    others += [edge for edge in (stated.directed if stated else ()) if edge[1] not in mechanisms]
    confounded = [
        edge for edge in (stated.bidirected if stated else ()) if mechanisms.keys().isdisjoint(edge)
    ]
    caused = {*mechanisms, *drawn, *(child for parent, child in others if parent in mechanisms)}
    latent = [name for name in inputs if name not in caused]
    latent += stated.names_in(stated.latent) if stated else ()
    variables = [*drawn, *mechanisms, *inputs, *variables_in(*(fact.left for fact in facts)), *declared]
    places = {name: mechanism.place for name, mechanism in mechanisms.items()}
    try:
        graph = MixedGraph(variables, edges + others, confounded, latent)
    except CycleError as error:
        cycle = error.message.partition(": ")[2]
        place = max((places[child] for _, child in error.edges if child in places), default=None)
        advice = "write feedback with one variable for each time"
        raise InputError(f"the mechanisms form a cycle: {cycle}", place, advice) from None
    if stated:
        require_within(graph, stated, places)
        for edge in stated.bidirected:
            # The hidden cause of such an edge has no place in the mechanism at its other end.
            if sum(end in mechanisms for end in edge) == 1:
                raise InputError(
                    f"only one end of {' <-> '.join(edge)} has a mechanism", advice="give both one"
                )
    return graph
