"""The verdict on worked arithmetic with logarithms, exponentials, powers and square roots."""

from contextlib import suppress
from decimal import Context
from fractions import Fraction
from functools import partial

from symcausal.checker.claims import Link
from symcausal.checker.decide import Decision
from symcausal.checker.numeric import NumericFinding, doubt, other_unit
from symcausal.checker.rounded import RoundingContext, agreement
from symcausal.elaborate.arithmetic import POSITIVE_BASE, unused_meaning
from symcausal.expr.nodes import Call, Expr, Negation, Number, walk
from symcausal.kernel.arithmetic import by_numbers
from symcausal.kernel.theorem import reflexive
from symcausal.numeric.calculation import Calculation, Interval, calculation_of
from symcausal.numeric.irrational import NoBounds, as_written, bounds_of
from symcausal.numeric.knowledge import SideValues
from symcausal.numeric.rounding import Rounding, as_result, significant_digits, stands_for
from symcausal.rules.obstacles import Obstacle

# Doubts about a reading that don't arise where these functions are worked out.
_SETTLED = ("", POSITIVE_BASE, unused_meaning("sqrt"), unused_meaning("^"))


def judge_irrational(link: Link, context: RoundingContext, is_document: bool) -> NumericFinding | None:
    """None unless the link is such an equation, and bounds tell its sides apart or give them exactly."""
    calls = [node for side in (link.left, link.right) for node in walk(side) if isinstance(node, Call)]
    with suppress(NoBounds):
        left, right = bounds_of(link.left), bounds_of(link.right)
        if not _overlap(left, right):
            return _unequal(link, context, is_document, SideValues({}, left[0], right[0]))
        values = {call: bounds_of(call) for call in calls}
        exact: dict[Expr, Fraction | Expr] = {
            call: low for call, (low, high) in values.items() if low == high
        }
        if len(exact) == len(values) and (theorem := by_numbers(link.left, "=", link.right, exact)):
            return NumericFinding(Decision("proved", theorem=theorem))
    return None


def _unequal(link: Link, context: RoundingContext, is_document: bool, near: SideValues) -> NumericFinding:
    by_ends = (agreement(link, context.before, partial(_at_end, end), Rounding()) for end in (0, 1))
    if all(found == "rounded" for found in by_ends):
        # A rounded step has the theorem of its exact value, which has no shorter form.
        return NumericFinding(Decision("proved", theorem=reflexive(link.left)), is_rounded=True)
    limit = doubt(link, None, near) or (other_unit(link, near) if is_document else None)
    if link.abstraction not in _SETTLED:
        limit = link.abstraction
    elif _may_be_rounded(link, context):
        limit = "the sides may differ only by rounding"
    if limit:
        return NumericFinding(Decision("undecided", limit=limit))
    note = f"the left side is about {_figure(near.left)} and the right side {_figure(near.right)}"
    return NumericFinding(Decision("refuted"), obstacle=Obstacle("", [note], code="false-relation"))


def _at_end(end: int, side: Expr) -> Calculation | None:
    """The side with each function's value at its lower or its upper bound."""
    with suppress(NoBounds):
        return calculation_of(side, lambda part: bounds_of(part)[end])
    return None


def _may_be_rounded(link: Link, context: RoundingContext) -> bool:
    """Whether the sides could agree, if any decimal that may have been rounded was."""

    def widened(side: Expr, least_digits: int) -> Interval:
        def interval_of(number: Number) -> Interval:
            if number is (side.body if isinstance(side, Negation) else side):
                return as_result(number, link.is_approximate)
            is_rounded = significant_digits(number) >= least_digits or number.value >= 100
            return stands_for(number) if is_rounded else as_written(number)

        return bounds_of(side, interval_of)

    with suppress(NoBounds):
        return _overlap(widened(link.left, 1 if context.before else 2), widened(link.right, 1))
    return True


def _overlap(first: Interval, second: Interval) -> bool:
    return first[0] <= second[1] and second[0] <= first[1]


def _figure(size: Fraction) -> str:
    context = Context(prec=6)
    return f"{context.divide(size.numerator, size.denominator):g}"
