"""Whether the numbers on the two sides of a link agree, given the lines before it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import zip_longest
from typing import NamedTuple

from symcausal.base import limits
from symcausal.base.allowance import charge
from symcausal.checker.claims import Link
from symcausal.expr.nodes import Expectation, Expr, Negation, Number, Prob, Quotient, variables_in
from symcausal.model.numbers import numerals
from symcausal.numeric.calculation import Calculation, calculation_of, value
from symcausal.numeric.rounding import Agreement, Rounding, may_be_rounded

Calculate = Callable[[Expr], Calculation | None]


class RoundingContext(NamedTuple):
    """The equations that lead up to a link, and whether it ends them."""

    before: tuple[Link, ...] = ()
    is_last: bool = False


ALONE = RoundingContext()


def contexts_of(links: Sequence[Link]) -> Iterator[RoundingContext]:
    """That of each link in turn."""
    before: tuple[Link, ...] = ()
    for link, below in zip_longest(links, links[1:]):
        continues = below is not None and _continues(link, below)
        charge(len(before) / 16)
        yield RoundingContext(before, not continues)
        before = (*before, link)[-limits.LINES_LOOKED_BACK :] if continues else ()


def _continues(above: Link, below: Link) -> bool:
    is_equation = (
        link.affirmed and link.relation == "=" and not link.independence for link in (above, below)
    )
    return all(is_equation) and (above.right is below.left or above.right == below.left)


def is_number(expr: Expr) -> bool:
    """Whether the expression is one numeral, or a fraction of two whole ones."""
    match expr:
        case Negation(body):
            return is_number(body)
        case Quotient(Number(places=0), Number(places=0)) | Number():
            return True
    return False


def defined_calculation(expr: Expr, calculate: Calculate) -> Calculation | None:
    with suppress(ZeroDivisionError):
        if (calculation := calculate(expr)) is not None:
            value(calculation)
            return calculation
    return None


def agreement(
    link: Link, before: Sequence[Link], calculate: Calculate, rounding: Rounding
) -> Agreement | None:
    """None if a side has no value."""
    left, right = defined_calculation(link.left, calculate), defined_calculation(link.right, calculate)
    if left is None or right is None:
        return None
    if value(left) == value(right):
        return "exact"
    charge(len(before))
    earlier = [line for above in before if (line := defined_calculation(above.left, calculate)) is not None]
    # In P(A) = 0.33 = 1/3 no calculation has given the decimal, so it may be a rounding of the fraction.
    is_stated = len(before) == 1 and isinstance(before[0].left, Prob | Expectation) and is_number(link.right)
    is_first = link.is_first or is_stated
    return rounding.agreement([*earlier, left, right], link.is_approximate, is_first)


def may_have_rounded_factors(link: Link) -> bool:
    """Whether the sides could agree, were each decimal with three or more places a rounded result."""
    left, right = (defined_calculation(side, calculation_of) for side in (link.left, link.right))
    long = [number for number in numerals([link.left]) if number.places > 2]
    return left is not None and right is not None and may_be_rounded(left, right, long, least_digits=1)


def may_go_back(link: Link, before: Sequence[Link]) -> bool:
    """Whether the result may have its digits from a line with no exact value, as in `e^-1 = 0.37 = 0.368`."""
    left, right = (defined_calculation(side, calculation_of) for side in (link.left, link.right))
    if left is None or right is None or not before or variables_in(before[-1].left):
        return False
    return calculation_of(before[-1].left) is None and may_be_rounded(left, right, numerals([link.left]))


class Drift(NamedTuple):
    """A last number that is no rounding of `start`, although each step between them is right."""

    start: Expr
    calculation: Calculation


def drift(link: Link, context: RoundingContext, calculate: Calculate, rounding: Rounding) -> Drift | None:
    result = defined_calculation(link.right, calculate) if context.is_last and is_number(link.right) else None
    if result is None or (context.before and context.before[-1].right != link.left):
        return None  # the lines above are in another reading than this link
    found, is_approximate = None, link.is_approximate
    for position in reversed(range(len(context.before))):
        above = context.before[position]
        start = defined_calculation(above.left, calculate)
        step = agreement(above, context.before[:position], calculate, rounding)
        if start is None or step not in ("exact", "rounded"):
            break
        if step == "rounded" and isinstance(above.left, Number) and not is_number(above.right):
            break  # the chain opens with its result, as in 0.93 ≈ 0.42/0.45
        found, is_approximate = Drift(above.left, start), is_approximate or above.is_approximate
    if found is None:
        return None
    ends = rounding.agreement([found.calculation, result], is_approximate, is_first=True)
    return found if ends == "different" else None
