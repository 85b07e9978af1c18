"""The value of arithmetic and indicators, in numerals or given a number for each variable."""

from collections.abc import Mapping
from fractions import Fraction
from math import factorial, prod

from symcausal.base import limits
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
    map_children,
    number,
    walk,
)


def exact_arithmetic(expr: Expr) -> Fraction | None:
    """The value of arithmetic in whole numbers. A decimal may be rounded, so with one there is none."""
    for node in walk(expr):
        if isinstance(node, (Prob, Quantity, Call)) or (isinstance(node, Number) and node.places):
            return None
    return value_at(expr, {})


def whole_number(expr: Expr) -> int | None:
    """The value of arithmetic like `5 - 2`, if it is a whole number that is small enough for a factorial."""
    value = expr.value if isinstance(expr, Number) else exact_arithmetic(expr)
    return (
        int(value)
        if value is not None and value.denominator == 1 and 0 <= value <= limits.FACTORIAL
        else None
    )


def as_numeral(node: Expr) -> Expr | None:
    """An explicit value that is used as a number, as that number. None for anything else."""
    if isinstance(node, Quantity) and isinstance(node.value, Constant) and node.value.number is not None:
        return number(node.value.number)
    return None


def in_numerals(expr: Expr) -> Expr:
    """With explicit values as numerals, and the factorials that this makes known."""
    if numeral := as_numeral(expr):
        return numeral
    match expr := map_children(expr, in_numerals):
        case Call("!", (argument,), True) if (whole := whole_number(argument)) is not None:
            return Number(Fraction(factorial(whole)))
    return expr


def worked_out(expr: Expr, terms: int) -> Expr:
    """A long sum or product of exact arithmetic as its value, which spares every later search its terms."""
    value = exact_arithmetic(expr) if terms > limits.TERMS_KEPT else None
    if value is None or max(map(int.bit_length, value.as_integer_ratio())) > limits.WORKED_OUT_BITS:
        return expr
    return number(value)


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
            taken = at.get(actual.value)
            return None if taken is None else Fraction(taken == event.value.number)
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
