"""Long formulas folded back into the few effects that they stand for."""

from contextlib import suppress
from typing import NamedTuple

from symcausal.base.errors import DividesByZero, LimitReached
from symcausal.expr.nodes import Expr, Prob
from symcausal.identification.readback import SeveralWorlds, in_effects
from symcausal.kernel.normal import work_budget
from symcausal.prover.prove import proves
from symcausal.rules.blocks import flatten
from symcausal.rules.calculus import Calculus
from symcausal.rules.probability import without
from symcausal.rules.shorten import Shortener, size

_MOVE_WORK = 2  # steps of algebra that take as long as trying one move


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
    starts, algebra = [expr], work_budget()
    with suppress(SeveralWorlds, LimitReached, DividesByZero):
        starts.append(in_effects(expr, calculus.graph, calculus.setting, algebra))
    forms, work = [], algebra.amount - algebra.left
    for start in starts:
        shortener = Shortener(calculus, lambda term: True, may_act=True)
        forms.append(shortener(start))
        moves = shortener.search.budget
        work += _MOVE_WORK * (moves.amount - moves.left)
    return Collapsed(sorted(dict.fromkeys(forms), key=size), work)
