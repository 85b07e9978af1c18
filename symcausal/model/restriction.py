"""A claim and its setting over a few of their variables, as if each of the others had one value.

This finds where a counterexample to a long claim may lie. It is then confirmed on the whole claim.
"""

from collections.abc import Container, Sequence
from dataclasses import replace

from symcausal.base.fewest import fewest
from symcausal.expr.binding import without_means
from symcausal.expr.nodes import (
    ONE,
    Call,
    Event,
    Events,
    Expr,
    Independence,
    Outcome,
    Prob,
    Quantity,
    Sum,
    Symbol,
    map_children,
    summed,
)
from symcausal.expr.policies import policy_named
from symcausal.expr.worlds import parts, potential
from symcausal.graph.mixed import MixedGraph
from symcausal.kernel.setting import Setting
from symcausal.prover.prove import proves


def _events(events: Events, kept: Container[str]) -> Events:
    return tuple(
        Event(
            name,
            Outcome(name, _events(value.world, kept)) if isinstance(value, Outcome) else value,
            world and _events(world, kept),
        )
        for name, value, world in events
        if name in kept
    )


def _expression(expr: Expr, kept: Container[str]) -> Expr:
    match expr:
        case Prob(outcomes, given, do):
            outcomes = _events(outcomes, kept)
            return Prob(outcomes, _events(given, kept), _events(do, kept)) if outcomes else ONE
        case Sum(symbols, body):
            return summed((symbol for symbol in symbols if symbol.variable in kept), _expression(body, kept))
        case Quantity(Symbol(variable)) if variable not in kept:
            return ONE
        case Call(name) if (policy := policy_named(name)) and policy.treatment not in kept:
            return ONE
    return map_children(expr, lambda child: _expression(child, kept))


def restricted_claim(claim: Independence, kept: Container[str]) -> Independence | None:
    """None if a side is left empty, so that the statement says nothing."""
    groups = (
        tuple(
            potential(name, _events(world, kept), value)
            for name, world, value in map(parts, group)
            if name in kept
        )
        for group in claim
    )
    smaller = Independence(*groups)
    return smaller if smaller.x and smaller.y else None


def _setting(setting: Setting, names: Sequence[str]) -> Setting:
    kept, graph = set(names), setting.graph
    if graph:
        edges = (filter(kept.issuperset, edges) for edges in (graph.directed, graph.bidirected))
        directed, bidirected = edges
        graph = MixedGraph(names, directed, bidirected)
    claims = (restricted_claim(claim, kept) for claim in setting.assumptions)
    return replace(setting, graph=graph, assumptions=tuple(dict.fromkeys(filter(None, claims))))


def smallest_unproved(
    left: Expr, right: Expr, setting: Setting, variables: Sequence[str]
) -> tuple[Expr, Expr, Setting]:
    """The equation over as few variables as leave it unproved. The setting must have no relations."""
    smallest = without_means(left), without_means(right), setting

    def is_unproved(names: list[str]) -> bool:
        nonlocal smallest
        kept = set(names)
        trial = _expression(smallest[0], kept), _expression(smallest[1], kept), _setting(smallest[2], names)
        if proves(*trial):
            return False
        smallest = trial
        return True

    fewest(variables, is_unproved)
    return smallest
