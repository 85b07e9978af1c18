"""The verdict on a query.

A formula is returned only once the kernel has proved it, and a "no" only on the word of a complete algorithm
or of two models.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import combinations, islice

from symcausal.base import limits
from symcausal.base.allowance import charge, one_claim
from symcausal.base.collector import seldom_collecting
from symcausal.base.errors import Budget, DividesByZero, InputError, LimitReached
from symcausal.expr.binding import without_means
from symcausal.expr.nodes import (
    Expectation,
    Expr,
    Outcome,
    Prob,
    Quantity,
    is_counterfactual,
    map_children,
    terms_of,
    variables_of,
)
from symcausal.expr.sources import SEEN, Incomplete, unprovided
from symcausal.graph.separation import holds
from symcausal.identification.answers import Blocked, Candidate, Identification
from symcausal.identification.derive import Deriver, Progress
from symcausal.identification.fusion import most_work
from symcausal.kernel.setting import Setting
from symcausal.prover.detours import proves_by_detour
from symcausal.prover.prove import prove, proves
from symcausal.rules.blocks import block_key, flatten
from symcausal.rules.means import by_linearity, in_means, means_in, with_means
from symcausal.rules.probability import without
from symcausal.rules.shorten import Shortener, in_reading_order
from symcausal.rules.worlds import subscripted, with_do


@seldom_collecting
def identify_from(
    query: Expr,
    setting: Setting,
    sources: Sequence[Prob] | None,
    raw: bool = False,
    budget: int = limits.SOURCE_SEARCH_TERMS,
    progress: Progress | None = None,
) -> Identification:
    deriver, is_recovered = _deriver(query, setting, sources)
    is_expanded = list(deriver.sources or ()) != list(sources or ())
    if is_expanded:  # each pattern of missingness is a source, and what they give is mostly found by now
        budget -= budget * 3 // 4
    # Most answers come early, and most failures have two small models. Try both before searching on.
    stages = [budget] if sources is None else sorted({min(budget, limits.QUICK_SEARCH_TERMS), budget})
    try:
        is_recovered = is_recovered and not needs_equations(query, setting)
        if is_recovered and (recovered := _recovered(query, setting, sources or (), raw)):
            return recovered
        if setting.relations and (solved := _solved(query, setting, sources)):
            return solved
        for stage in stages:
            try:
                return _derived(deriver, raw, stage, progress)
            except Blocked as blocked:
                if stage == stages[0] and not blocked.is_whole and (formula := _read_in_a_source(deriver)):
                    return Identification("identified", Candidate(formula))
                if is_expanded and not blocked.is_certain:
                    blocked.cause = "no formula was found in the cases that are seen"
                if not is_expanded or stage == stages[0]:
                    answer = _blocked(query, setting, sources, blocked, is_expanded or stage == budget)
            if answer.verdict != "undecided":
                return answer
        return (None if is_expanded else _from_fewer_sources(deriver, raw, budget, progress)) or answer
    except (LimitReached, DividesByZero) as error:
        return Identification("undecided", cause=str(error))


def _deriver(query: Expr, setting: Setting, sources: Sequence[Prob] | None) -> tuple[Deriver, bool]:
    """The general search, and whether the sources may be those of a missingness graph."""
    if not any(isinstance(s, Incomplete) or SEEN in (e.value for e in s.events) for s in sources or ()):
        return Deriver(query, setting, sources), False
    from symcausal.identification.missing.queries import searchable

    return Deriver(query, setting, searchable(query, setting, sources or ())), bool(setting.graph)


def quick_formula(
    query: Expr,
    setting: Setting,
    sources: Sequence[Prob] | None,
    raw: bool = True,
    work: Budget | None = None,
) -> Expr | None:
    """An unproved formula that a short search finds, with no use of the assumed equations.

    With `work`, a missingness graph is searched within it, and by its own algorithms alone.
    """
    with suppress(Blocked, LimitReached, DividesByZero, InputError):
        deriver, is_recovered = _deriver(query, setting, sources)
        if is_recovered and setting.graph:
            from symcausal.identification.missing.queries import recovered_formulas

            for found in recovered_formulas(query, setting, sources or (), setting.graph, work):
                return found.formula if raw else _tidied(found.formula, Deriver(query, setting, sources))
            if work and any(isinstance(source, Incomplete) for source in sources or ()):
                return None
        budget = limits.QUICK_SEARCH_TERMS
        try:
            return deriver.raw(budget) if raw else next(deriver.short(budget)).formula
        finally:
            charge(deriver.search_work)
    return None


def needs_equations(query: Expr, setting: Setting) -> bool:
    """Whether the query has a coefficient or an error term, which would otherwise be its own formula."""
    if not setting.relations:
        return False
    from symcausal.identification.equations.queries import has_unknown_term

    return has_unknown_term(query, setting)


def _solved(query: Expr, setting: Setting, sources: Sequence[Prob] | None) -> Identification | None:
    """The answer of the assumed equations, where the query needs them."""
    from symcausal.identification.equations.queries import AssumedEquations

    if not needs_equations(query, setting) and quick_formula(query, setting, sources):
        return None
    deriver = Deriver(query, setting, sources)
    formula_of = partial(quick_formula, setting=setting, sources=sources, raw=False)
    for found in AssumedEquations(query, setting, sources, formula_of).formulas():
        if _is_sound(found.formula, deriver):
            return Identification("identified", found)
    if needs_equations(query, setting):
        return Identification("undecided", cause="the assumed equations were not solved for all of it")
    return None


def _derived(deriver: Deriver, raw: bool, budget: int, progress: Progress | None) -> Identification:
    estimand = Candidate(deriver.raw(budget, progress)) if raw else next(deriver.short(budget, progress))
    if raw or _is_sound(estimand.formula, deriver):
        return Identification("identified", estimand)
    if _is_sound(long := deriver.raw(budget, progress), deriver):
        return Identification("identified", Candidate(long))
    return Identification("undecided", cause="the kernel could not prove the formula that was found")


def _recovered(query: Expr, setting: Setting, sources: Sequence[Prob], raw: bool) -> Identification | None:
    """The answer of the algorithms for missingness graphs, if they have one."""
    from symcausal.identification.missing.queries import as_if_complete, incomplete_among, recovered_formulas

    if setting.graph is None or not incomplete_among(sources):
        return None
    deriver = Deriver(query, setting, sources)
    for found in recovered_formulas(query, setting, sources, setting.graph):
        if raw:
            return Identification("identified", found)
        for formula in dict.fromkeys([_tidied(found.formula, deriver), found.formula]):
            if _is_sound(formula, deriver):
                return Identification("identified", found._replace(formula=formula))
    if as_if_complete(sources, setting.graph) is None:
        answer = identify_from(query, setting, None, raw=True)
        return (
            answer if answer.verdict == "not_identifiable" and answer.hedge and not answer.witness else None
        )
    return None


def _tidied(formula: Expr, deriver: Deriver) -> Expr:
    if len(terms_of(formula)) > limits.SHORTENED_TERMS:
        return formula
    formula = Shortener(deriver.calculus, deriver.is_available, may_act=False)(formula)
    formula = in_means(formula) if means_in(deriver.query) else formula
    return in_reading_order(formula, deriver.setting.graph, deriver.query)


def _read_in_a_source(deriver: Deriver) -> Expr | None:
    """The query as if one source were the population, where its bias cancels, as in an odds ratio."""
    if isinstance(deriver.query, Prob):
        return None

    def read(expr: Expr, source: Prob) -> Expr:
        if not isinstance(expr, Prob):
            return map_children(expr, lambda child: read(child, source))
        term = with_do(subscripted(expr)) or expr
        named = variables_of(term.events)
        given, do = (tuple(e for e in part if e.variable not in named) for part in (source.given, source.do))
        set_there = tuple(event for event in term.do if event.variable in variables_of(source.do))
        return Prob(term.outcomes, without(term.do, set_there) + term.given + given, set_there + do)

    query = without_means(by_linearity(deriver.query))
    sources = deriver.sources or ()
    with one_claim(lambda: limits.ONE_SOURCE_WORK):
        for source in sources:
            charge(len(terms_of(query)) * len(sources) // 2)  # each term is looked for in each source
            formula = read(query, source)
            if not unprovided(formula, sources) and proves(query, formula, deriver.setting):
                return with_means(formula) if means_in(deriver.query) else formula
    return None


def _from_fewer_sources(
    whole: Deriver, raw: bool, budget: int, progress: Progress | None
) -> Identification | None:
    """A useless source can use up the budget, and must not cost an answer that the others give."""
    sources = whole.sources or ()
    subsets = (subset for size in range(1, len(sources)) for subset in combinations(sources, size))
    work = 0
    for subset in islice(subsets, limits.SOURCE_SUBSETS):
        deriver = Deriver(whole.query, whole.setting, subset)
        with suppress(Blocked):
            if (answer := _derived(deriver, raw, budget, progress)).verdict == "identified":
                return answer
        work += deriver.work
        if work > most_work(budget):
            break
    return None


def _is_sound(formula: Expr, deriver: Deriver) -> bool:
    claim = (deriver.query, formula, deriver.setting)
    is_available = all(map(deriver.is_available, terms_of(without_means(formula))))
    return is_available and (bool(prove(*claim)) or proves_by_detour(*claim))


def _blocked(
    query: Expr, setting: Setting, sources: Sequence[Prob] | None, blocked: Blocked, thorough: bool
) -> Identification:
    graph = setting.graph
    is_mean = (
        isinstance(query, Expectation)
        and isinstance(query.body, Quantity)
        and isinstance(query.body.value, Outcome)
    )
    doubt = None
    if not blocked.is_certain:
        doubt = blocked.cause
    elif not (isinstance(query, Prob) or is_mean or blocked.is_whole):
        doubt = "one of its terms is not identifiable, yet the whole might be"
    elif setting.domains and (is_counterfactual(query) or not blocked.hedge):
        doubt = "the general criterion fails, yet the declared values might identify it"
    elif setting.relations:
        doubt = "the graph alone doesn't identify it, yet the assumed equations might"
    elif graph and (setting.potential or not all(holds(graph, claim) for claim in setting.assumptions)):
        doubt = "the graph alone doesn't identify it, yet the assumptions might"
    if doubt is None:
        return Identification("not_identifiable", hedge=blocked.hedge, cause=blocked.cause)
    from symcausal.identification.two_models import find_witness

    with suppress(LimitReached):
        if witness := find_witness(query, setting, sources, blocked.hedge, thorough):
            cause = "two models agree on all that is given, and differ on the query"
            return Identification("not_identifiable", hedge=blocked.hedge, cause=cause, witness=witness)
    return Identification(
        "undecided",
        hedge=blocked.hedge,
        cause=f"{doubt}, and no two models were found that differ on the query",
    )


def alternatives(query: Expr, setting: Setting) -> Iterator[Candidate]:
    """The different formulas found for a query that the observed joint identifies, each proved."""
    seen = set()
    for estimand in Deriver(query, setting, None).short(0, most=limits.ALTERNATIVES):
        identity = block_key(flatten(estimand.formula))
        if identity not in seen and proves(query, estimand.formula, setting):
            seen.add(identity)
            yield estimand
