"""Explicit values and numerals: how they are spelled and ordered."""

from collections.abc import Sequence
from decimal import Context, Decimal
from fractions import Fraction

from symcausal.base import limits
from symcausal.base.errors import InputError
from symcausal.expr.domains import BINARY, Domains
from symcausal.expr.names import fold
from symcausal.expr.nodes import Constant, Expr, Number, Symbol, number

TRUTH = {
    **dict.fromkeys("0 no n false f off absent negative".split(), 0),
    **dict.fromkeys("1 yes y true t on present positive".split(), 1),
}
_DECIMAL_PLACES = 8  # a longer decimal is written as a fraction


def numeral(text: str) -> Constant:
    """A number as a value, spelled one way: 1.0 and 01 are 1."""
    if len(text) > limits.NUMBER_DIGITS:
        raise InputError(f"more than {limits.NUMBER_DIGITS:,} digits")
    digits = f"{Decimal(text):f}"
    digits = digits.rstrip("0").rstrip(".") if "." in digits else digits
    return Constant("0" if digits == "-0" else digits)


def truth_values(values: Sequence[Constant]) -> tuple[Constant, Constant] | None:
    """The false and the true value, if the values are such a pair."""
    by_truth = {TRUTH.get(fold(value.text)): value for value in values}
    return (by_truth[0], by_truth[1]) if len(values) == 2 and set(by_truth) == {0, 1} else None


def event_value(symbol: Symbol, domains: Domains) -> Constant | None:
    """What a bare name means beside a number: `S` is true, `S'` is false, and `s_2` is the value 2."""
    declared = domains.of(symbol.variable)
    pair = truth_values(declared or BINARY)
    if symbol.mark in ("", "'"):
        return pair and pair[not symbol.mark]
    value = Constant(symbol.mark[1:])
    return value if value.number is not None and value in (declared or [value]) else None


def in_order(values: Sequence[Constant]) -> tuple[Constant, ...]:
    """The values that were seen: numbers ascending, words as they came, and 0 and 1 always together."""
    if set(values) <= set(BINARY):
        return BINARY
    return tuple(sorted(dict.fromkeys(values), key=lambda value: (value.number is None, value.number or 0)))


def decimal_or_fraction(value: Fraction) -> Expr:
    """A number as an expression: a decimal where a short one is exact."""
    places = next((p for p in range(_DECIMAL_PLACES + 1) if 10**p % value.denominator == 0), None)
    return Number(value, places) if places and value > 0 else number(value)


def rounded(value: Fraction, digits: int = 6) -> Decimal:
    return Context(prec=digits).divide(Decimal(value.numerator), Decimal(value.denominator))
