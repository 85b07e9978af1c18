"""Why a rule doesn't apply, in words."""

from collections.abc import Sequence
from typing import NamedTuple

from symcausal.base import limits
from symcausal.expr.nodes import Independence
from symcausal.expr.printer import describe, plain
from symcausal.graph.mixed import MixedGraph, members
from symcausal.graph.separation import Path, holds, open_path
from symcausal.kernel.setting import Setting
from symcausal.rules.calculus import Exchange
from symcausal.rules.catalog import title


class Obstacle(NamedTuple):
    headline: str
    facts: list[str]
    advice: str | None = None
    condition: Independence | None = None
    path: Path | None = None
    lacks_values: bool = False  # the step holds once its variables are declared two-valued
    code: str = "rule-not-applicable"  # the kind of finding, for programs


def lacking_values(variables: Sequence[str]) -> Obstacle:
    advice = f"it holds with two values; declare them (values {', '.join(variables)}: 0, 1), or use --binary"
    return Obstacle("", [], advice, lacks_values=True, code="undeclared-values")


def action(exchange: Exchange) -> str:
    """What the exchange does, as in "replace do(x) with x"."""
    seen = plain.events(exchange.changed)
    done = f"do({seen})"
    removes = len(exchange.after.events) < len(exchange.before.events)
    if exchange.rule == "rule2":
        observes = len(exchange.after.do) < len(exchange.before.do)
        return f"replace {done} with {seen}" if observes else f"replace {seen} with {done}"
    return f"{'remove' if removes else 'insert'} {done if exchange.rule == 'rule3' else seen}"


def obstacle(exchange: Exchange, setting: Setting) -> Obstacle:
    graph, condition = setting.graph, exchange.condition
    if condition is None:
        facts = [
            "consistency needs: each setting that is added or dropped is observed, with that same value",
            "exclusion needs: a graph with no directed path from the setting to the variable",
        ]
        return Obstacle(
            f"{plain(exchange.before)} can't become {plain(exchange.after)} by its subscripts alone", facts
        )
    headline = f"{title(exchange.rule)} cannot {action(exchange)}"
    needs = f"needs: {describe(condition)}"
    if not condition.is_plain:
        return Obstacle(headline, [needs], f"it holds with assume: {describe(condition)}", condition)
    if graph is None:
        is_observational = exchange.rule == "independence"
        advice = "give a graph, or assume it" if is_observational else "give the graph"
        return Obstacle(headline, [needs], advice, condition)
    path = open_path(graph, condition)
    blockers = _blockers(graph, condition) if exchange.rule == "rule2" else ()
    advice_ = f"condition on {plain.variables(blockers)} first" if blockers else None
    return Obstacle(headline, [needs, f"open path: {path}"], advice_, condition, path)


def _blockers(graph: MixedGraph, claim: Independence) -> tuple[str, ...]:
    """A minimal set of observed variables, none an effect of the exchanged ones, that closes every path."""
    named = graph.mask(claim.x + claim.y + claim.given)
    usable = graph.ancestors(named) & ~(named | graph.latent | graph.descendants(graph.mask(claim.y)))

    def closes(chosen: int) -> bool:
        return holds(graph, claim._replace(given=claim.given + graph.names_in(chosen)))

    if usable.bit_count() > limits.ADVISED_BLOCKERS or not closes(usable):
        return ()
    for variable in members(usable):
        if closes(usable & ~(1 << variable)):
            usable &= ~(1 << variable)
    return graph.names_in(usable)


def confounding_edge(graph: MixedGraph, variables: int) -> str | None:
    """A bidirected edge at one of the variables."""
    touching = (edge for edge in graph.bidirected if graph.mask(edge) & variables)
    return next((f"{first} <-> {second}" for first, second in touching), None)
