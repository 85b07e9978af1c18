"""The rules that account for a true step, and the rule that a false one seems to have misused."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from symcausal.base import limits
from symcausal.checker.claims import Link
from symcausal.checker.needs import assumptions_behind, assumptions_used, listed
from symcausal.expr.binding import all_symbols, without_means
from symcausal.expr.nodes import Addition, Expectation, Expr, Prob, is_counterfactual, terms_of, walk
from symcausal.kernel.setting import Setting
from symcausal.prover.prove import proves, proves_without_consistency
from symcausal.rules import probability as laws
from symcausal.rules.apply import positions
from symcausal.rules.blocks import flatten, key
from symcausal.rules.calculus import Calculus, Exchange
from symcausal.rules.derive import derive
from symcausal.rules.means import by_linearity, means_in
from symcausal.rules.obstacles import confounding_edge
from symcausal.rules.search import connect
from symcausal.rules.steps import Step


class Explanation(NamedTuple):
    """`moves` is empty where no rule could be named."""

    moves: Sequence[Step]
    needs_setting: bool  # whether the step rests on the graph, the assumptions or consistency
    is_complete: bool = True  # if not, the moves are only some of those in the step
    assumptions: Sequence[str] = ()  # for a step with potential outcomes

    @property
    def rules(self) -> list[str]:
        names = list(dict.fromkeys(move.rule for move in self.moves))
        return [name for name in names if name not in ("algebra", "substitution")] or names


def explain_link(link: Link, setting: Setting) -> Explanation:
    """The rules behind a link that holds in the setting."""
    if link.relation != "=":
        return Explanation((), setting.bare is not setting, is_complete=False)
    return explain(link.left, link.right, setting, frozenset(link.reason.cited if link.reason else ()))


def explain(left: Expr, right: Expr, setting: Setting, cited: frozenset[str]) -> Explanation:
    has_worlds = is_counterfactual(left, right)
    if setting.bare is setting or proves(left, right, setting.bare):
        is_consistency = has_worlds and not proves_without_consistency(left, right, setting)
        moves = derive(left, right, setting.bare)
        if moves is None:
            rules = _laws_used(left, right)
            if is_consistency:
                sizes = [len(terms_of(without_means(side))) for side in (left, right)]
                rules = ["consistency", *(rules if sizes[0] != sizes[1] else ())]
            moves = _unordered(left, right, rules)
        elif {move.rule for move in moves} == {"substitution"} and type(left) is type(right) is Expectation:
            # Two expectations with one sum differ only in what stands outside an inner one.
            moves = _unordered(left, right, ["linearity"])
        if _conditions_afresh(left, right) and all(move.rule != "iterated_expectation" for move in moves):
            moves = _unordered(left, right, ["iterated_expectation"]) + moves
        return Explanation(
            moves or [Step(right, "algebra", left, right)],
            is_consistency,
            assumptions=listed([], True) if is_consistency else (),
        )
    factorized = _by_truncated_factorization(left, right, setting, "truncated_factorization" in cited)
    if factorized and (not cited or "truncated_factorization" in cited):
        return Explanation(factorized, True)
    moves = derive(left, right, setting, cited) or factorized
    if not setting.potential:
        return Explanation(moves, True)
    used = assumptions_behind(moves, setting) or assumptions_used(left, right, setting)
    if moves or setting.graph:
        return Explanation(moves, True, assumptions=used)
    rules = ["independence", *(["consistency"] if "consistency" in used else [])]
    return Explanation(_unordered(left, right, rules), True, is_complete=False, assumptions=used)


def _unordered(left: Expr, right: Expr, rules: Sequence[str]) -> list[Step]:
    return [Step(right, rule, left, right) for rule in rules]


def _conditions_afresh(left: Expr, right: Expr) -> bool:
    """Whether just one side takes the expectation of a conditional expectation."""
    nested = [
        any(inner.given for own in means_in(side) for inner in means_in(own.body)) for side in (left, right)
    ]
    are_means = all(isinstance(side, Expectation) for side in (left, right))
    return are_means and nested[0] != nested[1]


def _laws_used(left: Expr, right: Expr) -> list[str]:
    """For a step that the laws of probability prove, but not by a chain that the search can find."""
    sides = (without_means(left), without_means(right))
    if not any(map(terms_of, sides)):
        return ["arithmetic"]
    if not any(_changed_terms(*sides)):
        return ["algebra"]
    if by_linearity(left) != left or by_linearity(right) != right:
        return ["linearity"]
    summed = [Counter(symbol.variable for symbol in flatten(side).bound) for side in sides]
    added = [sum(isinstance(node, Addition) for node in walk(side)) for side in sides]
    if summed[0] == summed[1] and added[0] == added[1]:
        return ["chain_rule"]
    has_conditions = any(term.given for terms in _changed_terms(*sides) for term in terms)
    return ["total_probability" if has_conditions else "marginalization"]


def _changed_terms(left: Expr, right: Expr) -> tuple[list[Prob], list[Prob]]:
    before, after = ({key(term): term for term in terms_of(side)} for side in (left, right))
    return [before[k] for k in before if k not in after], [after[k] for k in after if k not in before]


def _by_truncated_factorization(left: Expr, right: Expr, setting: Setting, is_cited: bool) -> list[Step]:
    """Unless it is cited, only the textbook use counts: a joint under an intervention, and nothing more."""
    graph = setting.graph
    if graph is None:
        return []
    left, right = without_means(left), without_means(right)
    for side, other, changed in zip((left, right), (right, left), _changed_terms(left, right), strict=True):
        for term, into in positions(side) if len(changed) <= limits.EXPLAINED_TERMS else ():
            if not isinstance(term, Prob) or term not in changed or term.given or not term.is_simple:
                continue
            variables = laws.factorized_variables(term, graph)
            if confounding_edge(graph, variables) or not (is_cited or (term.do and len(term.outcomes) > 1)):
                continue
            tables = laws.truncated_factorization(term, graph, variables, all_symbols(side))
            if proves(into(tables), other, setting.bare):
                rest = connect(into(tables), other, setting.bare) or []
                return [Step(into(tables), "truncated_factorization", term, tables), *rest]
    return []


def only_exchange(left: Expr, right: Expr, setting: Setting) -> Step | None:
    """The valid exchange that a step consists of, where it changes just one term."""
    old, new = _changed_terms(without_means(left), without_means(right))
    found = Calculus(setting).valid(old[0], new[0]) if len(old) == len(new) == 1 else None
    return found and Step(right, found.rule, found.before, found.after, found.condition)


def forbidden_exchanges(left: Expr, right: Expr, setting: Setting) -> list[Exchange]:
    """The changes of one term that look like a rule of the do-calculus, but whose condition fails."""
    calculus = Calculus(setting)
    old, new = (
        terms[: limits.EXPLAINED_TERMS] for terms in _changed_terms(without_means(left), without_means(right))
    )
    found = []
    for before in old:
        exchanges = [exchange for after in new if (exchange := calculus.exchange(before, after))]
        if not any(map(calculus.allows, exchanges)):
            found += exchanges[:1]
    return found
