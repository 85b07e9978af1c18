"""The value of arithmetic and indicators, given a number for each variable."""

from collections.abc import Mapping
from fractions import Fraction
from math import prod

from symcausal.expr.nodes import (
    Addition,
    Call,
    Constant,
    Expr,
    Negation,
    Number,
    Prob,
    Product,
    Quantity,
    Quotient,
    Value,
    children,
)


def value_at(expr: Expr, at: Mapping[Value, Fraction | None]) -> Fraction | None:
    """None if a part has no number, or a divisor is zero."""
    parts = [value_at(child, at) for child in children(expr)]
    known = [part for part in parts if part is not None]
    match expr if len(known) == len(parts) else None:
        case Number(value):
            return value
        case Quantity(value):
            return at.get(value)
        case Prob((event,), (actual,)) as term if term.is_indicator and isinstance(event.value, Constant):
            number = at.get(actual.value)
            return None if number is None else Fraction(number == event.value.number)
        case Addition():
            return sum(known, Fraction())
        case Product():
            return prod(known, start=Fraction(1))
        case Negation():
            return -known[0]
        case Quotient() if known[1]:
            return known[0] / known[1]
        case Call("<" | "=" as sign):
            return Fraction(known[0] < known[1] if sign == "<" else known[0] == known[1])
    return None
