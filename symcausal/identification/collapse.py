"""Long formulas folded back into the few effects that they stand for."""

from contextlib import suppress

from symcausal.base.errors import DividesByZero, LimitReached
from symcausal.expr.nodes import Expr
from symcausal.identification.readback import SeveralWorlds, in_effects
from symcausal.rules.calculus import Calculus
from symcausal.rules.shorten import Shortener, size


def collapsed(expr: Expr, calculus: Calculus) -> list[Expr]:
    """Equal expressions in few terms, the shortest first. They may hold interventions that `expr` lacks."""
    starts = [expr]
    with suppress(SeveralWorlds, LimitReached, DividesByZero):
        starts.append(in_effects(expr, calculus.graph, calculus.setting))
    forms = (Shortener(calculus, lambda term: True, may_act=True)(start) for start in starts)
    return sorted(dict.fromkeys(forms), key=size)
