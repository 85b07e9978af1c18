"""The rules that account for a true step, and the rule that a false one seems to have misused."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from symcausal.base import limits
from symcausal.checker.claims import Link
from symcausal.checker.needs.used import assumptions_behind, assumptions_used, listed
from symcausal.expr.assumptions import Comparison
from symcausal.expr.binding import all_symbols, unshadow, without_means
from symcausal.expr.nodes import (
    Expr,
    Independence,
    Prob,
    Quotient,
    Symbol,
    events_in,
    has_terms,
    is_causal,
    is_counterfactual,
    summed,
    terms_of,
    walk,
)
from symcausal.kernel.setting import Setting
from symcausal.prover.prove import proves, proves_without_consistency
from symcausal.rules import probability as laws
from symcausal.rules.algebra import shapes, unmarked_terms
from symcausal.rules.blocks import flatten, fraction, key, merged, replaced, split, symbols_in
from symcausal.rules.calculus import Calculus, Exchange
from symcausal.rules.chains import find_chain
from symcausal.rules.direct import by_one_law
from symcausal.rules.formulas import is_a_union
from symcausal.rules.means import means_in
from symcausal.rules.obstacles import confounding_edge
from symcausal.rules.steps import Step, positions, reverse


class Explanation(NamedTuple):
    """`moves` is a whole chain from one side to the other, or empty where none was found."""

    moves: Sequence[Step]
    needs_setting: bool  # whether the step rests on the graph, the assumptions or consistency
    rests_on: Sequence[str] = ()  # with no chain, the rules that the kernel's proof could not do without
    assumptions: Sequence[str] = ()  # for a step with potential outcomes or assumed equations

    @property
    def rules(self) -> list[str]:
        names = list(dict.fromkeys(move.rule for move in self.moves)) or list(self.rests_on)
        return [name for name in names if name not in ("algebra", "substitution")] or names


def explain_link(link: Link, setting: Setting) -> Explanation:
    """The rules behind a link that holds in the setting."""
    cited = frozenset(link.reason.cited if link.reason else ())
    if link.relation == "=":
        if link.shown and key(link.left) == key(link.right):  # the notation's own meaning is the step
            rule = "inclusion_exclusion" if is_a_union(link.left) else "substitution"
            return Explanation([Step(link.right, rule, link.left, link.right)], False)
        move = _one_exchange(link.left, link.right, setting)
        if move and (move.rule in cited or not link.reason):
            return Explanation([move], True)
        return explain(link.left, link.right, setting, cited)
    if link.relation == "propto":
        return _proportion(link, setting, cited)
    if proves(link.left, link.right, setting.bare, link.relation):
        return Explanation((), False)
    return Explanation((), True, _indispensable(link.left, link.right, setting, link.relation))


def _one_exchange(left: Expr, right: Expr, setting: Setting) -> Step | None:
    """Most steps of the do-calculus change one term by one rule, and need no search."""
    if setting.potential or setting.relations or setting.bare is setting or is_counterfactual(left, right):
        return None
    old, new = _changed_terms(left, right)
    if len(old) != 1 or len(new) != 1 or terms_of(left).count(old[0]) != 1:
        return None
    found = Calculus(setting).valid(old[0], new[0])
    if found and key(replaced(left, old[0], new[0])) == key(right):
        return Step(right, found.rule, found.before, found.after, found.condition)
    return None


def explain(left: Expr, right: Expr, setting: Setting, cited: frozenset[str]) -> Explanation:
    if not (has_terms(left) or has_terms(right)):
        return Explanation([Step(right, "arithmetic", left, right)], False)
    has_worlds = is_counterfactual(left, right)
    is_plain = not (has_worlds or setting.potential or setting.relations or means_in(left, right))
    direct = by_one_law(left, right, Calculus(setting, cited)) if is_plain else None
    if direct and len(direct) == 1:
        return Explanation(direct, False)
    if not direct and (setting.bare is setting or proves(left, right, setting.bare)):
        if has_worlds and not proves_without_consistency(left, right, setting):
            return Explanation(_moves(left, right, setting.bare), True, ["consistency"], listed([], True))
        return Explanation(_moves(left, right, setting.bare), False)
    is_cited = not cited.isdisjoint(("truncated_factorization", "g-formula"))
    factorized = _by_truncated_factorization(left, right, setting, is_cited)
    if factorized and (is_cited or not cited):
        return Explanation(factorized, True)
    moves = direct or _moves(left, right, setting, cited) or factorized
    rests_on = [] if moves else _indispensable(left, right, setting)
    if not setting.potential:
        return Explanation(moves, True, rests_on)
    used = assumptions_behind(moves, setting) or assumptions_used(left, right, setting)
    return Explanation(
        moves, True, rests_on + ["consistency"] * ("consistency" in used and is_causal(left, right)), used
    )


def _moves(left: Expr, right: Expr, setting: Setting, cited: frozenset[str] = frozenset()) -> list[Step]:
    if sum(map(len, _changed_terms(left, right))) > limits.NAMED_TERMS:
        return []
    if setting.relations and len([*walk(left), *walk(right), *events_in(left, right)]) > limits.NAMED_EVENTS:
        return []
    moves = find_chain(left, right, setting, cited)
    return [] if moves is None else moves or [Step(right, "algebra", left, right)]


def _indispensable(left: Expr, right: Expr, setting: Setting, sign: Comparison = "=") -> list[str]:
    """The kinds of assumption without which the step is not proved."""
    kinds = dict.fromkeys(map(_rule_that_uses, setting.assumptions))
    without = {
        rule: replace(
            setting, assumptions=tuple(a for a in setting.assumptions if _rule_that_uses(a) != rule)
        )
        for rule in kinds
    }
    if setting.relations:
        without["assumed_equation"] = replace(setting, relations=())
    return [rule for rule, rest in without.items() if not proves(left, right, rest, sign)]


def _rule_that_uses(claim: Independence) -> str:
    if claim.cut_out_of:
        return "rule2"
    if claim.cut_into:
        return "rule1" if set(claim.cut_into).isdisjoint(claim.x + claim.y) else "rule3"
    return "independence"


def _proportion(link: Link, setting: Setting, cited: frozenset[str]) -> Explanation:
    """An equation between the sides once constants are dropped, or once one side is normalized."""
    left, right = (_varying_part(side, link.varying) for side in (link.left, link.right))
    scaled = [unshadow(Quotient(side, summed(link.varying, side))) for side in (left, right)]
    for start, goal in ((link.left, link.right), (left, right), (left, scaled[1]), (scaled[0], right)):
        if proves(start, goal, setting):
            found = explain(start, goal, setting, cited)
            if not found.moves:
                return found._replace(rests_on=[*found.rests_on, "proportionality"])
            before, after = (
                [Step(new, "proportionality", old, new)] * (key(old) != key(new))
                for old, new in ((link.left, start), (goal, link.right))
            )
            return found._replace(moves=[*before, *found.moves, *after])
    return Explanation((), setting.bare is not setting)


def _varying_part(side: Expr, varying: Sequence[Symbol]) -> Expr:
    outside, sums = split(flatten(side))
    top, bottom = (
        [item for item in items if not symbols_in(item).isdisjoint(varying)]
        for items in ((*outside.top, *map(merged, sums)), outside.bottom)
    )
    return fraction(top, bottom)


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
        joints = [t for t in changed if not t.given and (is_cited or (t.do and len(t.outcomes) > 1))]
        for term, into in positions(side) if joints and len(changed) <= limits.EXPLAINED_TERMS else ():
            if not isinstance(term, Prob) or term not in joints or not term.is_simple:
                continue
            variables = laws.factorized_variables(term, graph)
            if confounding_edge(graph, variables):
                continue
            tables = laws.truncated_factorization(term, graph, variables, all_symbols(side))
            if proves(into(tables), other, setting.bare):
                rest = find_chain(into(tables), other, setting.bare)
                if rest is not None:
                    steps = [Step(into(tables), "truncated_factorization", term, tables), *rest]
                    return steps if side is left else reverse(side, steps)
    return []


def other_move(left: Expr, right: Expr, setting: Setting) -> Step | None:
    """The one exchange or product law that all the change in a step's terms amounts to, primes aside."""
    had, has = shapes(left), shapes(right)
    terms = {key(term): term for side in (left, right) for term in unmarked_terms(side)}
    old, new = _changed_terms(without_means(left), without_means(right))
    if not len(old) == len(new) == 1:
        old, new = ([terms[shape] for shape in changed] for changed in (had - has, has - had))
    if len(old) == len(new) == 1 and (found := Calculus(setting).valid(old[0], new[0])):
        return Step(right, found.rule, found.before, found.after, found.condition)
    for single, pair in ((old, new), (new, old)):
        for law in (laws.conditional, laws.chain_rule) if len(single) == 1 and len(pair) == 2 else ():
            for expansion in (law(single[0], part.outcomes) for part in pair):
                if set(map(key, terms_of(expansion))) == set(map(key, pair)):
                    return Step(right, law.__name__, single[0], expansion)
    return None


def forbidden_exchanges(left: Expr, right: Expr, setting: Setting, is_cited: bool) -> list[Exchange]:
    """The changes of one term that look like a rule of the do-calculus, but whose condition fails.

    Two terms can look so by accident. They count if the step would be true with them granted, or if a rule
    is cited and the step just trades terms one for one.
    """
    calculus = Calculus(setting)
    left, right = without_means(left), without_means(right)
    old, new = (terms[: limits.EXPLAINED_TERMS] for terms in _changed_terms(left, right))
    found = []
    for before in old:
        exchanges = [exchange for after in new if (exchange := calculus.exchange(before, after))]
        if not any(map(calculus.allows, exchanges)):
            found += exchanges[:1]

    def mend(granted: Sequence[Exchange]) -> bool:
        sides = [left, right]
        for exchange in granted:
            sides = [replaced(side, exchange.before, exchange.after) for side in sides]
        return proves(sides[0], sides[1], setting)

    if not found or (is_cited and len(old) == len(new)):
        return found
    return [one for one in found[: limits.EQUATION_USES] if mend([one])] or found * mend(found)
