"""The rounding rule.

A result is right if it is the true value rounded at its last place, or cut there where it has two or more
significant digits. Inside a calculation a decimal has slack only if it is the rounding of a quantity that it
replaces, or has three or more significant digits. The same numeral has one value throughout, unless it is
plainly the rounding of two quantities in the line above.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import repeat
from typing import Literal

from symcausal.base import limits
from symcausal.base.allowance import charge
from symcausal.expr.nodes import Number
from symcausal.numeric.calculation import (
    Calculation,
    Interval,
    Operation,
    counted,
    enclosure,
    lone_numeral,
    numerals_in,
    quantities,
    value,
)

# `loose` is agreement only by slack that is as large as the result, as in 1000000 = 1/(0.601 - 0.600).
Agreement = Literal["exact", "rounded", "loose", "different"]

_NUMERAL_WORK = 8  # of finding the values that a decimal may stand for
_ALMOST = 1 - Fraction(1, 10**12)  # keeps the intervals of neighbouring numerals apart


def with_complements(values: Iterable[Fraction | None]) -> set[Fraction]:
    return {size for value in values if value is not None for size in (value, counted(1 - value, 2))}


def significant_digits(number: Number) -> int:
    """How many significant digits a decimal has, counting no further than 3."""
    units = number.value * Fraction(10) ** number.places if number.places else 0
    return sum(units >= least for least in (1, 10, 100))


def _unit(number: Number) -> Fraction:
    return Fraction(10) ** -number.places


def stands_for(number: Number) -> Interval:
    """The values that round or are cut to the numeral. A tie may go either way."""
    unit = _unit(number)
    return number.value - unit / 2, number.value + (unit * _ALMOST if number.value >= 10 * unit else unit / 2)


def as_result(number: Number, is_approximate: bool) -> Interval:
    """A single digit is exact, except after ≈. There 1200 may also be rounded to hundreds."""
    if number.places or (number.value >= 10 and not is_approximate):
        return stands_for(number)
    zeros = 0
    while number.value % 10 ** (zeros + 1) == 0 and number.value > 10 ** (zeros + 2):
        zeros += 1
    return stands_for(Number(number.value, -zeros)) if is_approximate else (number.value, number.value)


def is_rounding(number: Number, true: Fraction) -> bool:
    low, high = stands_for(number) if number.places else (number.value, number.value)
    return low <= true <= high


def is_result(number: Number, true: Fraction, is_approximate: bool) -> bool:
    low, high = as_result(number, is_approximate)
    return low <= true <= high


def _is_rounded_copy(left: Calculation, right: Calculation, least_digits: int) -> bool:
    """Whether the right side is the left with some of its parts worked out and rounded."""
    if isinstance(right, Number) and significant_digits(right) >= least_digits:
        return is_rounding(right, value(left))
    if isinstance(left, Operation) and isinstance(right, Operation):
        same_shape = left.kind == right.kind and len(left.parts) == len(right.parts)
        if same_shape and all(map(_is_rounded_copy, left.parts, right.parts, repeat(least_digits))):
            return True
    return value(left) == value(right)


def _reaches(calculation: Calculation, target: Interval, slack: Mapping[Number, Interval]) -> bool:
    """Whether some values of the numerals put the calculation in the target. No divisor can be zero."""
    chosen: dict[Number, Fraction] = {}

    def current() -> Fraction:
        return value(calculation, lambda number: chosen.get(number, number.value))

    direction = 1 if current() < target[0] else -1
    for number in dict.fromkeys(filter(slack.__contains__, numerals_in(calculation))):
        tried = {}
        for end in (number.value, *slack[number]):
            chosen[number] = end
            tried[end] = direction * current()
        chosen[number] = max(tried, key=tried.__getitem__)
    # The value moves continuously from one choice to the next, so to pass the target is to meet it.
    return current() >= target[0] if direction > 0 else current() <= target[1]


def _result_of(
    calculation: Calculation, result: Calculation, slack: Mapping[Number, Interval], is_approximate: bool
) -> Agreement:
    number, ends = lone_numeral(result), (value(calculation), value(result))
    if number is None:
        difference = Operation("sum", (calculation, Operation("product", (Fraction(-1), result))))
        calculation, low, high = difference, Fraction(0), Fraction(0)
    else:
        low, high = as_result(number, is_approximate)
        low, high = (low, high) if number is result else (-high, -low)
    miss = max(low - value(calculation), value(calculation) - high)
    if miss <= 0:
        return "rounded"
    if lone_numeral(calculation):
        return "different"
    bounds = enclosure(calculation, lambda numeral: slack.get(numeral, (numeral.value, numeral.value)))
    if bounds is None:
        return "loose"
    if bounds[1] < low or high < bounds[0]:
        return "different"
    if len(slack) > limits.ROUNDED_NUMERALS:
        return "loose"
    if not _reaches(calculation, (low, high), slack):
        return "different"
    return "rounded" if 2 * abs(ends[0] - ends[1]) < max(map(abs, ends)) else "loose"


@dataclass(frozen=True)
class Rounding:
    """`stated` numbers are exact. `further` gives the sizes of other quantities that decimals replace."""

    stated: Collection[Fraction] = ()
    further: Callable[[], Iterable[Fraction]] = tuple
    least_digits: int = 0  # of a decimal that replaces a quantity inside a calculation

    def agreement(self, lines: Sequence[Calculation], is_approximate: bool, is_first: bool) -> Agreement:
        """Between the last two lines of a calculation, none of which divides by zero."""
        *earlier, left, right = lines
        if value(left) == value(right):
            return "exact"
        if _is_rounded_copy(left, right, self.least_digits):
            return "rounded"
        # As in 0.933 ≈ 14/15.
        leads = lone_numeral(left) and (
            is_approximate or (not lone_numeral(right) and (is_first or value(right) in map(value, earlier)))
        )
        found: Agreement = "different"
        for further in (tuple, self.further):
            slack = self._slack(lines, further)
            found = _result_of(left, right, slack, is_approximate)
            if found == "different" and leads:
                found = _result_of(right, left, slack, is_approximate)
            if found != "different":
                return found
        # In 0.1366 / 0.1374 = 0.137 / 0.137 = 0.994 one numeral is the rounding of two quantities.
        decimals = [number for number in numerals_in(left) if number.places]
        # In 1/6 = 0.167 = 16.67% the result goes back to the line above for its further digits.
        result = lone_numeral(right)
        is_finer = result and all(number.places < result.places for number in decimals)
        goes_back = (is_finer or len(set(decimals)) < len(decimals)) and earlier
        if (
            goes_back
            and value(earlier[-1]) != value(left)
            and _is_rounded_copy(earlier[-1], left, max(2, self.least_digits))
        ):
            found = self.agreement([*earlier, right], is_approximate, is_first=False)
        return "rounded" if found == "exact" else found

    def _slack(
        self, lines: Sequence[Calculation], further: Callable[[], Iterable[Fraction]]
    ) -> dict[Number, Interval]:
        """What each decimal may stand for, as settled on the line where it first appears."""
        exact, replaced, others = self.stated, set(self.stated), None
        used = {number for line in lines[-2:] for number in numerals_in(line)}
        inside = {number for line in lines[-2:] if not lone_numeral(line) for number in numerals_in(line)}
        slack: dict[Number, Interval] = {}
        unsettled, looked_at = {number for number in used if number.places}, 0
        for position, line in enumerate(lines):
            for number in filter(unsettled.__contains__, numerals_in(line)) if unsettled else ():
                unsettled.remove(number)
                charge(_NUMERAL_WORK)
                if number in inside:  # only then do the quantities of the lines above matter
                    for above in lines[looked_at:position]:
                        replaced.update(map(abs, with_complements(quantities(above))))
                    looked_at = position
                ends = [number.value]
                if number.value not in exact and significant_digits(number) > 2:
                    ends += [number.value + sign * _unit(number) * _ALMOST / 2 for sign in (-1, 1)]
                is_padded = number.value * 10**number.places % 10 == 0  # 0.100 needn't be the stated 0.1
                if (
                    (is_padded or number.value not in replaced)
                    and number in inside
                    and significant_digits(number) >= self.least_digits
                ):
                    candidates = replaced
                    if significant_digits(number) > 1:  # nearly any one digit is a rounding of something
                        others = set(further()) if others is None else others
                        candidates = replaced | others
                    low, high = stands_for(number)
                    charge(len(candidates) / 4)
                    ends += [quantity for quantity in candidates if low <= quantity <= high]
                slack[number] = min(ends), max(ends)
        return {number: ends for number, ends in slack.items() if ends[0] < ends[1]}


def may_be_rounded(
    left: Calculation, right: Calculation, numbers: Collection[Number], least_digits: int = 2
) -> bool:
    """Whether the sides could agree, were those of these numerals with enough digits rounded."""
    charge(_NUMERAL_WORK * len(numbers))
    slack = {n: stands_for(n) for n in numbers if significant_digits(n) >= least_digits}
    return bool(slack) and _result_of(Operation("sum", (left,)), right, slack, False) != "different"
