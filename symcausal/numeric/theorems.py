"""Theorems about numbers. Their hypotheses are the values that evaluation gave to the terms."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from fractions import Fraction

from symcausal.base import limits
from symcausal.base.errors import Budget, DividesByZero, LimitReached
from symcausal.expr.assumptions import Comparison as Sign
from symcausal.expr.assumptions import Relation
from symcausal.expr.binding import substitute
from symcausal.expr.nodes import Expr, map_children, walk
from symcausal.kernel.arithmetic import by_numbers
from symcausal.kernel.setting import Setting
from symcausal.kernel.theorem import Theorem, by_cases
from symcausal.model.facts import canonical
from symcausal.model.numbers import Undefined, as_tree
from symcausal.numeric.knowledge import Knowledge, SideValues
from symcausal.numeric.substitution import is_figure, operands
from symcausal.prover.prove import try_prove


def numeric_theorem(
    left: Expr, sign: Sign, right: Expr, rows: Sequence[SideValues], knowledge: Knowledge
) -> Theorem | None:
    """For all values of the free symbols where that can be said, and otherwise for the first of the rows."""
    theorems = {}
    for row in rows[: limits.ROWS_IN_A_THEOREM]:
        case = (substitute(left, row.at), substitute(right, row.at)) if row.at else (left, right)
        written = as_tree(row.left) if sign == "=" and row.differs else case[1]
        theorems[case] = _of_row(case[0], sign, written, row, knowledge if len(rows) == 1 else None)
        if theorems[case] is None:
            return None
    if rows[0].at and not any(sign == "=" and row.differs for row in rows):
        with suppress(LimitReached):
            budget, domains = Budget(limits.KERNEL_WORK, "steps"), knowledge.setting.domains
            if whole := by_cases(left, sign, right, domains, lambda *case: theorems.get(case), budget):
                return whole
    return next(iter(theorems.values()))


def theorem_given(
    left: Expr, sign: Sign, right: Expr, values: Mapping[Expr, Expr], is_rounded: bool
) -> Theorem | None:
    """From figures for the parts of a step. A rounded step has the theorem of its exact value."""
    nodes = (node for side in (left, right) for node in walk(side))
    figures = {node: values[canonical(node)] for node in nodes if canonical(node) in values}

    def worked_out(node: Expr) -> Expr:
        return figures[node] if node in figures else map_children(node, worked_out)

    right = worked_out(left) if is_rounded else right
    with suppress(LimitReached, DividesByZero):
        if theorem := by_numbers(left, sign, right, figures):
            return theorem
    relations = tuple(Relation(part, "=", figure) for part, figure in values.items())
    return try_prove(left, right, Setting(relations=relations), sign)


def _of_row(
    left: Expr, sign: Sign, right: Expr, row: SideValues, knowledge: Knowledge | None
) -> Theorem | None:
    """From the value of each term, or where one has none, from those of the sides."""
    whole = {side: value for side, value in zip((left, right), row[1:], strict=True) if not is_figure(side)}
    parts = dict.fromkeys(part for side in whole for part in operands(side) if not is_figure(part))
    with suppress(LimitReached, DividesByZero):
        values = (
            {p: knowledge.value(p) for p in parts} if knowledge and parts.keys() != whole.keys() else whole
        )
        values = whole if any(isinstance(value, Undefined) for value in values.values()) else values
        if all(isinstance(value, Fraction) for value in values.values()):
            return by_numbers(left, sign, right, values)
        relations = tuple(Relation(part, "=", as_tree(value)) for part, value in values.items())
        return try_prove(left, right, Setting(relations=relations)) if sign == "=" else None
    return None
