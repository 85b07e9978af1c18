"""Long formulas folded back into the few effects that they stand for."""

from contextlib import suppress

from symcausal.base.errors import DividesByZero, LimitReached
from symcausal.expr.nodes import Expr, Prob
from symcausal.identification.readback import SeveralWorlds, in_effects
from symcausal.prover.prove import proves
from symcausal.rules.blocks import flatten
from symcausal.rules.calculus import Calculus
from symcausal.rules.probability import without
from symcausal.rules.shorten import Shortener, size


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


def collapsed(expr: Expr, calculus: Calculus) -> list[Expr]:
    """Equal expressions in few terms, the shortest first. They may hold interventions that `expr` lacks."""
    starts = [expr]
    with suppress(SeveralWorlds, LimitReached, DividesByZero):
        starts.append(in_effects(expr, calculus.graph, calculus.setting))
    forms = (Shortener(calculus, lambda term: True, may_act=True)(start) for start in starts)
    return sorted(dict.fromkeys(forms), key=size)
