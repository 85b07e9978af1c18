"""The numbers that a policy's formula can give, from the declared values of what it reads."""

from collections.abc import Mapping
from fractions import Fraction
from itertools import islice, product
from math import prod

from symcausal.base import limits
from symcausal.expr.binding import outcomes_in
from symcausal.expr.domains import Domains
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
    node_count,
)

_Numbers = Mapping[Value, Fraction | None]


def numbers_given_by(formula: Expr, domains: Domains) -> list[Fraction]:
    """Those that it surely gives for some inputs. A formula with an unknown part may give others."""
    read = [outcome for outcome in outcomes_in(formula) if domains.of(outcome.variable)]
    choices = product(*([value.number for value in domains.of(name) or ()] for name, _ in read))
    most = 1 + limits.EXPRESSION_NODES // node_count(formula)
    found = (_value(formula, dict(zip(read, each, strict=True))) for each in islice(choices, most))
    return sorted({number for number in found if number is not None})


def _value(expr: Expr, at: _Numbers) -> Fraction | None:
    parts = [_value(child, at) for child in children(expr)]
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
