"""A query from incomplete data: identify it as if nothing were missing, and then recover each term."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache, partial

from symcausal.base import limits
from symcausal.base.errors import Budget, DividesByZero, LimitReached
from symcausal.expr.binding import without_means
from symcausal.expr.nodes import Event, Expr, Prob, generic_event, terms_of, variables_in, variables_of
from symcausal.expr.sources import SEEN, Incomplete, provides, unprovided, without_proxies
from symcausal.graph.mixed import MixedGraph
from symcausal.identification.answers import Blocked, Candidate
from symcausal.identification.derive import Deriver
from symcausal.identification.lemmas import Lemmas, Outline, unfolded, unfolded_size
from symcausal.identification.missing.factors import closed
from symcausal.identification.missing.terms import Recovery, chain_of
from symcausal.kernel.setting import Setting


def incomplete_among(sources: Sequence[Prob]) -> list[Incomplete]:
    """The sources with proxies, or else the one that sources like `P(x|R=1); P(r)` are parts of."""
    if stated := [source for source in sources if isinstance(source, Incomplete)]:
        return stated
    observational = [source for source in sources if not source.do]
    ones = [{name for name, value, _ in source.events if value == SEEN} for source in observational]
    selection = sorted(set.intersection(*ones)) if ones else []
    # An indicator is also known where it isn't 1.
    known = {name for source in observational for name, value, _ in source.outcomes if value != SEEN}
    needs: dict[str, set[str]] = {}
    for source, held in zip(observational, ones, strict=True):
        for name in variables_of(source.events):
            needs[name] = needs.get(name, held) & held & known - {name}
    indicators = set().union(*needs.values())
    pairs = tuple((name, r) for name, held in needs.items() if name not in indicators for r in sorted(held))
    outcomes = tuple(generic_event(name) for name in needs if name not in selection)
    return (
        [Incomplete.of(Prob(outcomes, tuple(Event(name, SEEN) for name in selection)), pairs)]
        if pairs
        else []
    )


def as_if_complete(sources: Sequence[Prob], graph: MixedGraph) -> Sequence[Prob] | None:
    """What would be available if nothing were missing. None is the observed joint."""
    complete = [source.complete for source in incomplete_among(sources)]
    complete += [
        source for source in sources if not isinstance(source, Incomplete) and unprovided(source, complete)
    ]
    (first, *others) = complete
    is_joint = graph.mask(variables_of(first.outcomes)) == graph.everything & ~graph.latent
    return None if is_joint and not others else complete


def recovered_formulas(
    query: Expr, setting: Setting, sources: Sequence[Prob], graph: MixedGraph, budget: Budget | None = None
) -> Iterator[Candidate]:
    """Unproved formulas in the sources."""
    budget = budget or Budget(limits.RECOVERY_WORK, "steps in the search of a missingness graph")
    plain = [source for source in sources if not isinstance(source, Incomplete)]

    def is_given(term: Prob) -> bool:
        return any(provides(source, term) for source in plain)

    recoveries = [Recovery(source, graph, is_given, budget) for source in incomplete_among(sources)]

    @cache
    def of_term(term: Prob) -> Lemmas:
        if not unprovided(term, sources):
            return {}
        for recovery in recoveries:
            if provides(recovery.source.complete, term) and (lemmas := recovery.lemmas(term)):
                lemmas = {old: new for old, new in lemmas.items() if old != new}
                if unfolded_size(term, lemmas) > limits.RECOVERED_TERMS:
                    raise LimitReached(f"a formula of more than {limits.RECOVERED_TERMS:,} terms")
                # What is left is in the source with proxies, which may have been given in parts.
                parts = unprovided(unfolded(term, lemmas), sources)
                return {**lemmas, **{part: from_parts(part) for part in parts}}
        raise Blocked(None, False)

    def from_parts(term: Prob) -> Expr:
        return Deriver(term, setting, sources).raw(4 * limits.QUICK_SEARCH_TERMS)

    with suppress(Blocked, LimitReached, DividesByZero):
        for formula in _complete_formulas(Deriver(query, setting, as_if_complete(sources, graph))):
            with suppress(Blocked):
                start, lemmas = without_means(formula), dict[Prob, Expr]()
                for term in terms_of(start):
                    lemmas = {**of_term(term), **lemmas}
                yield Candidate(
                    unfolded(start, lemmas), outline=partial(Outline, start, dict[Expr, Expr](lemmas.items()))
                )


def quick_budget() -> Budget:
    """For one of many searches, most of which are expected to fail."""
    return Budget(limits.RECOVERY_WORK // 20, "steps")


def failing_part(query: Expr, graph: MixedGraph, sources: Sequence[Prob]) -> Expr:
    """Of a large joint, the smallest conditional that isn't recovered."""
    (source, *_), bare = incomplete_among(sources), Setting(graph)
    if not (isinstance(query, Prob) and query.is_simple and len(query.outcomes) > 2):
        return query
    factors = sorted(chain_of(query, graph, source), key=lambda factor: len(factor.given))
    return next(
        (
            factor
            for factor in factors
            if not any(recovered_formulas(factor, bare, sources, graph, quick_budget()))
        ),
        query,
    )


def searchable(query: Expr, setting: Setting, sources: Sequence[Prob]) -> Sequence[Prob]:
    """Plain sources for the general search, about the variables that may bear on the query."""
    names = variables_in(query, *(source for source in sources if not isinstance(source, Incomplete)))
    pairs = [pair for source in sources if isinstance(source, Incomplete) for pair in source.indicators]
    if graph := setting.graph:
        needs = [0] * len(graph.names)
        for name, indicator in pairs:
            needs[graph.index[name]] |= graph.mask([indicator])
        names = list(
            graph.names_in(closed(needs, graph.parents, graph.mask([*names, *graph.notes.selected])))
        )
    return without_proxies(sources, names if graph else dict(pairs), limits.INDICATORS_SEARCHED)


def _complete_formulas(deriver: Deriver) -> Iterator[Expr]:
    """One may need just what is seen where another doesn't, as with two sets to adjust for."""
    for candidate in deriver.short(limits.QUICK_SEARCH_TERMS, most=limits.RECOVERY_ALTERNATIVES):
        yield candidate.formula
    if len(terms_of(raw := deriver.raw(limits.QUICK_SEARCH_TERMS))) <= limits.SHORTENED_TERMS:
        yield raw
