"""The verdict on a query.

A formula is returned only once the kernel has proved it, and a "no" only on the word of a complete algorithm
or of two models.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from symcausal import limits
from symcausal.errors import LimitReached
from symcausal.expr.binding import without_means
from symcausal.expr.nodes import Expectation, Expr, Outcome, Prob, Quantity, is_counterfactual, terms_of
from symcausal.graph.separation import holds
from symcausal.identification.answers import Blocked, Candidate, Identification
from symcausal.identification.derive import Deriver, Progress
from symcausal.kernel.prove import prove, proves
from symcausal.kernel.setting import Setting
from symcausal.rules.blocks import block_key, flatten


def identify_from(
    query: Expr,
    setting: Setting,
    sources: Sequence[Prob] | None,
    raw: bool = False,
    budget: int = limits.SOURCE_SEARCH_TERMS,
    progress: Progress | None = None,
) -> Identification:
    deriver = Deriver(query, setting, sources)
    # Most answers come early, and most failures have two small models. Try both before searching on.
    stages = [budget] if sources is None else sorted({min(budget, limits.QUICK_SEARCH_TERMS), budget})
    try:
        for stage in stages:
            try:
                estimand = (
                    Candidate(deriver.raw(stage, progress)) if raw else next(deriver.short(stage, progress))
                )
            except Blocked as blocked:
                answer = _blocked(deriver, blocked, thorough=stage == budget)
                if answer.verdict != "undecided" or stage == budget:
                    return answer
            else:
                if raw or _is_sound(estimand.formula, deriver):
                    return Identification("identified", estimand)
                break
    except LimitReached as error:
        return Identification("undecided", cause=str(error))
    return Identification("undecided", cause="the kernel could not prove the formula that was found")


def _is_sound(formula: Expr, deriver: Deriver) -> bool:
    return all(map(deriver.is_available, terms_of(without_means(formula)))) and prove(
        deriver.query, formula, deriver.setting
    )


def _blocked(deriver: Deriver, blocked: Blocked, thorough: bool) -> Identification:
    query, setting, graph = deriver.query, deriver.setting, deriver.setting.graph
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
    elif graph and (setting.potential or not all(holds(graph, claim) for claim in setting.assumptions)):
        doubt = "the graph alone doesn't identify it, yet the assumptions might"
    if doubt is None:
        return Identification("not_identifiable", hedge=blocked.hedge, cause=blocked.cause)
    from symcausal.identification.two_models import find_witness

    with suppress(LimitReached):
        if witness := find_witness(query, setting, deriver.sources, blocked.hedge, thorough):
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
