"""Rational bounds on arithmetic with logarithms, exponentials, powers and square roots."""

from collections.abc import Callable
from fractions import Fraction
from math import isqrt

from symcausal.base import limits
from symcausal.expr.nodes import Addition, Call, Expr, Negation, Number, Product, Quotient
from symcausal.model.reals import FUNCTION_WORK, increasing, times
from symcausal.numeric.calculation import Interval, counted_ends

_SCALE = 10**60


class NoBounds(Exception):
    """The expression isn't such arithmetic, may be undefined, or is too large."""


def as_written(number: Number) -> Interval:
    return number.value, number.value


def bounds_of(expr: Expr, interval_of: Callable[[Number], Interval] = as_written) -> Interval:
    """An interval that holds the value, wherever in its own interval each numeral lies."""

    def visit(node: Expr) -> Interval:
        return counted_ends(worked_out(node), FUNCTION_WORK if isinstance(node, Call) else 2)

    def worked_out(node: Expr) -> Interval:
        match node:
            case Number():
                return interval_of(node)
            case Negation(body):
                low, high = visit(body)
                return -high, -low
            case Addition(terms):
                lows, highs = zip(*map(visit, terms), strict=True)
                return sum(lows, Fraction(0)), sum(highs, Fraction(0))
            case Product(factors):
                found = Fraction(1), Fraction(1)
                for factor in factors:
                    found = _short(counted_ends(times(found, visit(factor)), 3))
                return found
            case Quotient(top, bottom):
                low, high = visit(bottom)
                if not low <= 0 <= high:
                    return times(visit(top), (1 / high, 1 / low))
            case Call("exp", (argument,)):
                return _exp(visit(argument))
            case Call("log", (argument,)):
                return _log(visit(argument))
            case Call("^", (base, power), True):
                return _exp(times(visit(power), _log(visit(base))))
            case Call("sqrt", (argument,), True):
                low, high = visit(argument)
                if low >= 0:
                    return _root(low)[0], _root(high)[1]
        raise NoBounds

    return visit(expr)


def _short(ends: Interval) -> Interval:
    if any(part.bit_length() > 20_000 for end in ends for part in end.as_integer_ratio()):
        raise NoBounds
    return ends


def _exp(ends: Interval) -> Interval:
    if max(map(abs, ends)) > limits.EXPONENTIAL_ARGUMENT:
        raise NoBounds
    return increasing("exp", *_short(ends))


def _log(ends: Interval) -> Interval:
    if ends[0] <= 0:
        raise NoBounds
    return increasing("ln", *_short(ends))


def _root(size: Fraction) -> Interval:
    square, unit = size.numerator * size.denominator * _SCALE**2, Fraction(1, size.denominator * _SCALE)
    whole = isqrt(square)
    return whole * unit, (whole + (whole**2 < square)) * unit
