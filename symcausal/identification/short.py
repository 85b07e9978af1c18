"""The shortest formula found for an identifiable term.

Every variable that identification can do without is projected out, the algorithm runs on what is left, and
the rules shorten its formula. The work is bounded by counts, so the result is the same on every machine.
"""

from collections.abc import Iterator
from functools import cache

from symcausal import limits
from symcausal.expr.nodes import Expr, Prob, Value, variables_of
from symcausal.fewest import fewest
from symcausal.graph.mixed import MixedGraph, members
from symcausal.graph.projection import project
from symcausal.identification.answers import Candidate
from symcausal.identification.cfactors import Hedge
from symcausal.identification.effects import effect_of, first_hedge, identify_term
from symcausal.identification.textbook import is_napkin, textbook_estimands
from symcausal.rules.calculus import Calculus
from symcausal.rules.shorten import Shortener, in_reading_order, size


def _is_observed(term: Prob) -> bool:
    return not term.do


def estimands(
    graph: MixedGraph, term: Prob, calculus: Calculus, taken: frozenset[Value], most: int = 1
) -> Iterator[Candidate]:
    """Formulas for an identifiable simple term, the one to prefer first. The graph has no latents."""
    shortener = Shortener(calculus, _is_observed, may_act=False)

    def tidy(estimand: Candidate) -> Candidate:
        return estimand._replace(formula=in_reading_order(shortener(estimand.formula), graph, term, taken))

    reduced = calculus.reduced(term)
    if not reduced.do:
        yield Candidate(reduced)
        return
    named = map(tidy, textbook_estimands(graph, reduced, taken, most))
    first = next(named, None)
    if first and first.name == "back-door":
        yield first
        yield from named
        first = None
    formula = min((shortener(own) for own in _candidates(graph, calculus.core(term), taken)), key=size)
    formula = in_reading_order(formula, graph, term, taken)
    general = Candidate(formula, "napkin" if is_napkin(formula, reduced) else None)
    yield from sorted(filter(None, (first, general)), key=lambda estimand: size(estimand.formula)[0])
    yield from named


def _candidates(graph: MixedGraph, term: Prob, taken: frozenset[Value]) -> list[Expr]:
    """The algorithm's shortest formulas, over the smallest projections and a few orders of their variables."""
    formulas: dict[Expr, None] = {}
    for projection in _smallest_projections(graph, term):
        for ordered in _orders(projection):
            formula = identify_term(ordered, term, taken)
            if not isinstance(formula, Hedge):
                formulas[formula] = None
    return sorted(formulas, key=size)[: limits.FORMULAS_SHORTENED]


def _orders(graph: MixedGraph) -> list[MixedGraph]:
    """The graph in its own topological order, and in one that breaks every tie the other way."""
    other = MixedGraph(graph.names[::-1], graph.directed, graph.bidirected)
    return [graph] if other.names == graph.names else [graph, other]


def _smallest_projections(graph: MixedGraph, term: Prob) -> list[MixedGraph]:
    query = variables_of(term.events)
    graph = project(graph, graph.ancestors(graph.mask(query)))
    own = graph.mask(query)

    @cache
    def identifiable(kept: int) -> MixedGraph | None:
        projection = project(graph, own | kept)
        return None if first_hedge(projection, effect_of(projection, term)) else projection

    def minimal(variables: list[int]) -> int:
        return sum(fewest(variables, lambda kept: identifiable(sum(kept)) is not None))

    optional = [1 << variable for variable in members(graph.everything & ~own)]
    found = {minimal(optional): None}
    # Each further set does without some variable of an earlier one.
    exclusions = [1 << variable for variable in members(*found)]
    for excluded in exclusions:
        if identifiable.cache_info().currsize > limits.PROJECTIONS_TRIED:
            break
        others = [bit for bit in optional if not bit & excluded]
        if identifiable(sum(others)) and (kept := minimal(others)) not in found:
            found[kept] = None
            exclusions += [excluded | 1 << variable for variable in members(kept)]
    return [projection for kept in found if (projection := identifiable(kept))]
