"""Long formulas folded back into the few effects that they stand for."""

from contextlib import suppress
from typing import NamedTuple

from symcausal.base import limits
from symcausal.base.allowance import current_allowance, one_claim
from symcausal.base.errors import DividesByZero, LimitReached
from symcausal.expr.nodes import Expr, Prob
from symcausal.identification.readback import SeveralWorlds, in_effects
from symcausal.prover.prove import proves
from symcausal.rules.blocks import flatten
from symcausal.rules.calculus import Calculus
from symcausal.rules.probability import without
from symcausal.rules.shorten import Shortener, size

_MOVE_WORK = 3  # steps of algebra that take as long as trying one move


class Collapsed(NamedTuple):
    """Equal expressions in few terms, the shortest first. They may hold further interventions."""

    forms: list[Expr]
    work: int  # that it took to find them


def as_one_effect(expr: Expr, calculus: Calculus) -> Prob | None:
    """The effect that the expression is, if its normal form is the c-factors of one. No search is needed."""
    with suppress(SeveralWorlds, LimitReached, DividesByZero):
        factors = flatten(in_effects(expr, calculus.graph, calculus.setting))
        terms = [item for item in factors.top if isinstance(item, Prob) and not item.given]
        outcomes = tuple(event for term in terms for event in term.outcomes)
        do = tuple(dict.fromkeys(event for term in terms for event in without(term.do, outcomes)))
        effect = Prob(tuple(event for event in outcomes if event.value not in factors.bound), (), do)
        is_term = len(terms) == len(factors.items) and effect.outcomes and effect.is_simple
        if is_term and proves(expr, effect, calculus.setting):
            return effect
    return None


def collapsed(expr: Expr, calculus: Calculus) -> Collapsed:
    """The setting keeps the forms, since one query is tried with many sets of sources."""
    memo = calculus.setting.memo
    if ("collapsed", expr) in memo:
        return Collapsed(memo["collapsed", expr], 0)
    forms: list[Expr] = []
    with one_claim(lambda: limits.COLLAPSING_WORK):
        allowance = current_allowance()
        before = allowance.left
        starts = [expr]
        with suppress(SeveralWorlds, LimitReached, DividesByZero):
            starts.append(in_effects(expr, calculus.graph, calculus.setting))
        for start in starts:
            forms.append(Shortener(calculus, lambda term: True, may_act=True)(start))
    memo["collapsed", expr] = forms = sorted(dict.fromkeys(forms), key=size)
    return Collapsed(forms, int(_MOVE_WORK * (before - allowance.left)))
