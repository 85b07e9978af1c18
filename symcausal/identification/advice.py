"""The smallest further measurement or experiment found that would identify a query."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from symcausal.base import limits
from symcausal.base.errors import DividesByZero, LimitReached
from symcausal.base.fewest import fewest
from symcausal.expr.nodes import Expr, Prob, generic_event, terms_of, variables_in, variables_of
from symcausal.graph.observed import observed_joint
from symcausal.graph.projection import ancestral_part
from symcausal.identification.answers import Blocked
from symcausal.identification.derive import Deriver
from symcausal.identification.query import identify_from
from symcausal.kernel.setting import Setting


def further_source(query: Expr, setting: Setting, sources: Sequence[Prob] | None) -> Prob | None:
    """A source that makes the query identifiable. Fewer actions count first, then fewer measurements."""
    graph = setting.graph
    given = list(sources or ())
    if sources is None and graph:  # the rest of the observed joint adds nothing
        given = [observed_joint(ancestral_part(graph, [*variables_in(query), *setting.assumed_variables]))]
    try:
        terms = terms_of(Deriver(query, setting, given).targets[0])
    except (Blocked, LimitReached, DividesByZero):
        return None
    asked = variables_in(*terms)
    names = (
        graph.names_in(graph.ancestors(graph.mask(asked)) & ~graph.latent)
        if graph
        else variables_in(*terms, *given)
    )
    if len(names) > limits.ADVICE_VARIABLES:
        return None

    def source(measured: Sequence[str], actions: Sequence[str]) -> Prob:
        return Prob(tuple(map(generic_event, measured)), (), tuple(map(generic_event, actions)))

    def suffices(actions: Sequence[str], measured: Sequence[str]) -> bool:
        with suppress(Blocked):
            return bool(
                measured
                and Deriver(query, setting, [*given, source(measured, actions)]).raw(
                    limits.QUICK_SEARCH_TERMS
                )
            )
        return False

    treatments = list(dict.fromkeys(name for term in terms for name in variables_of(term.do)))
    singles = [[name] for name in dict.fromkeys([*treatments, *(names if treatments else ())])]
    for actions in [[], *singles, treatments]:
        rest = [name for name in names if name not in actions]
        if suffices(actions, rest):
            # The query's own variables go first: to measure the query itself is the least helpful advice.
            rest.sort(key=lambda name: name not in asked)
            measured = fewest(rest, partial(suffices, actions))
            found = source(sorted(measured), actions)
            if identify_from(query, setting, [*given, found]).verdict == "identified":
                return found
    return None
