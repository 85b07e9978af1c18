"""Identifying a whole query. Nothing is returned as a formula until the kernel has proved it."""

from dataclasses import dataclass
from typing import Literal

from symcausal.errors import InputError, LimitReached
from symcausal.expr.binding import all_symbols, without_means
from symcausal.expr.nodes import (
    ONE,
    ZERO,
    Expectation,
    Expr,
    Outcome,
    Prob,
    Quantity,
    is_counterfactual,
    map_children,
)
from symcausal.graph.mixed import MixedGraph
from symcausal.graph.projection import observed_part
from symcausal.graph.separation import holds
from symcausal.identification.cfactors import Hedge
from symcausal.identification.effects import effect_of, identify_term
from symcausal.kernel.prove import prove
from symcausal.kernel.setting import Setting
from symcausal.rules.calculus import Calculus
from symcausal.rules.probability import without


@dataclass(frozen=True)
class NamedHedge:
    """The variables of two districts with the same roots. Only the larger holds any of `treatments`."""

    term: Prob
    larger: tuple[str, ...]
    smaller: tuple[str, ...]
    treatments: tuple[str, ...]
    roots: tuple[str, ...]


@dataclass(frozen=True)
class Identification:
    verdict: Literal["identified", "not_identifiable", "undecided"]
    formula: Expr | None = None
    hedge: NamedHedge | None = None
    limit: str | None = None


class _Blocked(Exception):
    def __init__(self, hedge: NamedHedge) -> None:
        self.hedge = hedge


def identify_query(query: Expr, graph: MixedGraph, setting: Setting, raw: bool = False) -> Identification:
    observed = observed_part(graph)
    taken = frozenset(all_symbols(query))

    def formula_of(node: Expr) -> Expr:
        if not isinstance(node, Prob):
            return map_children(node, formula_of)
        term = _observable(node, graph, setting)
        if not isinstance(term, Prob):
            return term
        found = identify_term(observed, term, taken)
        if isinstance(found, Hedge):
            raise _Blocked(_named(found, term, observed))
        return found

    try:
        formula = formula_of(without_means(query))
        if not raw and not prove(query, formula, setting):
            raise LimitReached("the kernel could not prove the formula that the algorithm found")
    except _Blocked as blocked:
        return _blocked(query, blocked.hedge, graph, setting)
    except LimitReached as error:
        return Identification("undecided", limit=str(error))
    return Identification("identified", formula)


def _observable(term: Prob, graph: MixedGraph, setting: Setting) -> Expr:
    """The term with each variable once and no latent one, or the number that it is."""
    if not term.is_simple:
        if is_counterfactual(term):
            raise LimitReached("the query is counterfactual, and only interventions are identified")
        given = without(tuple(dict.fromkeys(term.given)), term.do)
        term = Prob(without(tuple(dict.fromkeys(term.outcomes)), term.do + given), given, term.do)
        if not term.outcomes or not term.is_simple:
            return ZERO if term.outcomes else ONE
    latent = graph.names_in(graph.latent)
    if any(event.variable in latent for event in term.events):
        term = Calculus(setting).core(term)
        for name in (event.variable for event in term.events if event.variable in latent):
            raise InputError(f"the query depends on the value of {name}, which is latent")
    return term


def _named(hedge: Hedge, term: Prob, graph: MixedGraph) -> NamedHedge:
    roots = [
        name for name in graph.names_in(hedge.inner) if not graph.children[graph.index[name]] & hedge.inner
    ]
    treatments = graph.names_in(hedge.outer & effect_of(graph, term).do)
    return NamedHedge(
        term, graph.names_in(hedge.outer), graph.names_in(hedge.inner), treatments, tuple(roots)
    )


def _blocked(query: Expr, hedge: NamedHedge, graph: MixedGraph, setting: Setting) -> Identification:
    is_mean = (
        isinstance(query, Expectation)
        and isinstance(query.body, Quantity)
        and isinstance(query.body.value, Outcome)
    )
    if not (isinstance(query, Prob) or is_mean):
        return Identification(
            "undecided", hedge=hedge, limit="one term is not identifiable, yet the whole might be"
        )
    if not all(holds(graph, claim) for claim in setting.assumptions):
        return Identification(
            "undecided", hedge=hedge, limit="the graph alone doesn't identify it, yet the assumptions might"
        )
    return Identification("not_identifiable", hedge=hedge)
