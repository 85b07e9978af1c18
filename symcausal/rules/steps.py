"""The record of one rewrite."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from symcausal.expr.nodes import Expr, Independence


class Step(NamedTuple):
    """A rule turned the part `old` into `new`, which gave `expr`."""

    expr: Expr
    rule: str
    old: Expr
    new: Expr
    condition: Independence | None = None


def reverse(start: Expr, steps: Sequence[Step]) -> list[Step]:
    """The steps that lead back to `start`. Every rule holds in both directions."""
    before = [start, *(step.expr for step in steps)]
    back = [Step(expr, s.rule, s.new, s.old, s.condition) for expr, s in zip(before, steps, strict=False)]
    return back[::-1]


def lift(steps: Sequence[Step], into: Callable[[Expr], Expr]) -> list[Step]:
    """Steps on a part, as steps on the whole that `into` makes of it."""
    return [step._replace(expr=into(step.expr)) for step in steps]
