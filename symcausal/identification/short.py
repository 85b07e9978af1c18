"""The shortest formula found for an identifiable term.

Every variable that identification can do without is projected out, the algorithm runs on what is left, and
the rules shorten its formula. The work is bounded by counts, so the result is the same on every machine.
"""

from collections.abc import Iterator, Sequence

from symcausal.base import limits
from symcausal.base.errors import LimitReached
from symcausal.base.fewest import fewest
from symcausal.expr.nodes import Expr, Prob, Value, variables_of
from symcausal.graph.mixed import MixedGraph
from symcausal.graph.projection import ancestral_part, project
from symcausal.identification.answers import Candidate
from symcausal.identification.cfactors import Hedge
from symcausal.identification.effects import effect_of, first_hedge, identify_term
from symcausal.identification.textbook import is_napkin, textbook_estimands
from symcausal.kernel.setting import Setting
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
        if len(graph.directed) + len(graph.bidirected) > limits.ALTERNATIVE_EDGES:
            return
        yield from named
        first = None
    formula = in_reading_order(_shortest(graph, calculus.core(term), taken), graph, term, taken)
    formula = tidy(Candidate(formula)).formula if calculus.setting.assumptions else formula
    general = Candidate(formula, "napkin" if is_napkin(formula, reduced) else None)
    yield from sorted(filter(None, (first, general)), key=lambda estimand: size(estimand.formula)[0])
    yield from named


def _shortest(graph: MixedGraph, term: Prob, taken: frozenset[Value]) -> Expr:
    """The best of the algorithm's formulas over the smallest projections, each in two orders."""
    formulas: dict[Expr, MixedGraph] = {}
    for projection in _smallest_projections(graph, term):
        for ordered in _orders(projection):
            formula = identify_term(ordered, term, taken)
            if not isinstance(formula, Hedge):
                formulas[formula] = projection
    ranked = sorted(formulas, key=size)[: limits.FORMULAS_SHORTENED]
    if size(ranked[0])[0] > limits.FORMULA_EVENTS + 4 * len(graph.directed):
        raise LimitReached(
            f"the shortest formula found has over {limits.FORMULA_EVENTS:,} events; raw gives one unproved"
        )
    promising = (formula for formula in ranked if size(formula)[0] <= 2 * size(ranked[0])[0])
    shortened = (
        Shortener(Calculus(Setting(formulas[formula])), _is_observed, may_act=False)(formula)
        for formula in promising
    )
    return min(shortened, key=size)


def _orders(graph: MixedGraph) -> list[MixedGraph]:
    """The graph in its own topological order, and in one that breaks every tie the other way."""
    other = MixedGraph(graph.names[::-1], graph.directed, graph.bidirected)
    return [graph] if other.names == graph.names else [graph, other]


def _smallest_projections(graph: MixedGraph, term: Prob) -> list[MixedGraph]:
    asked = variables_of(term.events)
    graph = ancestral_part(graph, asked)
    optional = [name for name in graph.names if name not in asked]
    known: dict[frozenset[str], MixedGraph | None] = {}
    work = edges = 0

    def identifiable(larger: MixedGraph, kept: Sequence[str]) -> MixedGraph | None:
        nonlocal work, edges
        if frozenset(kept) not in known:
            if edges > limits.PROJECTED_EDGES:
                return None
            work += len(larger.names)
            projection = project(larger, larger.mask([*asked, *kept]))
            edges += len(projection.directed) + len(projection.bidirected)
            known[frozenset(kept)] = (
                None if first_hedge(projection, effect_of(projection, term)) else projection
            )
        return known[frozenset(kept)]

    def minimal(projection: MixedGraph, order: Sequence[str]) -> MixedGraph:
        def works(kept: list[str]) -> bool:
            nonlocal projection
            smaller = identifiable(projection, kept)
            projection = smaller or projection
            return smaller is not None

        fewest(order, works, most_work=limits.HIDING_WORK)
        return projection

    # Hiding causes first keeps what is near the outcome, and hiding effects first what is near the treatment.
    found = {
        frozenset(kept.names): kept for kept in (minimal(graph, optional), minimal(graph, optional[::-1]))
    }
    # Each further set does without some variable of an earlier one.
    exclusions = [
        {name} for name in min(found.values(), key=lambda kept: len(kept.names)).names if name not in asked
    ]
    for excluded in exclusions:
        if len(known) > limits.PROJECTIONS_TRIED or work > limits.PROJECTION_WORK:
            break
        others = [name for name in optional if name not in excluded]
        if (start := identifiable(graph, others)) and frozenset(
            (kept := minimal(start, others)).names
        ) not in found:
            found[frozenset(kept.names)] = kept
            exclusions += [excluded | {name} for name in kept.names if name not in asked]
    return list(found.values())
