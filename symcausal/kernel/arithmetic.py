"""Theorems from stated numbers and exact arithmetic."""

import operator
from collections.abc import Mapping
from fractions import Fraction

from symcausal.base.errors import Budget
from symcausal.expr.assumptions import Comparison, Relation
from symcausal.expr.binding import outcomes_in
from symcausal.expr.nodes import Expr, map_children, number
from symcausal.kernel.forms import add, negate
from symcausal.kernel.normal import Normalizer, work_budget
from symcausal.kernel.theorem import Grounds, Theorem, certify

_TESTS = {"=": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def holds(left: Expr, sign: Comparison, right: Expr, budget: Budget) -> bool | None:
    """Whether the sides compare so, or None if they don't differ by a number."""
    normalizer = Normalizer(None)
    normalizer.start(budget, left, right)
    difference = add((normalizer.form(left), negate(normalizer.form(right))), budget, clear_denominators=True)
    return None if difference.monomial else _TESTS[sign](difference.coefficient, 0)


def by_numbers(
    left: Expr, sign: Comparison, right: Expr, numbers: Mapping[Expr, Fraction | Expr]
) -> Theorem | None:
    """Put numbers or formulas for subexpressions, and calculate. Each that is used becomes a hypothesis."""
    used: dict[Relation, None] = {}

    def visit(node: Expr) -> Expr:
        if node not in numbers or outcomes_in(node):
            return map_children(node, visit)
        value = number(given) if isinstance(given := numbers[node], Fraction) else given
        used[Relation(node, "=", value)] = None
        return value

    is_true = holds(visit(left), sign, visit(right), work_budget())
    return certify(left, sign, right, Grounds(tuple(used))) if is_true else None
