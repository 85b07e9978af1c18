"""The rounding rule: a number that is stated, or carried from the line above, is exact; a new decimal may be
off by less than one unit in its last place, if that is under a quarter of it or is true rounding."""

from collections.abc import Callable, Collection
from fractions import Fraction
from itertools import product

from symcausal.expr.binding import substitute
from symcausal.expr.nodes import Addition, Expr, Negation, Number, Product, Quotient, Sum
from symcausal.model.numbers import Cell, numerals
from symcausal.numeric.knowledge import At, Knowledge

Range = tuple[Fraction, Fraction]  # open, unless it is one point
_Slack = Callable[[Number], Fraction]


def lone_number(expr: Expr) -> Number | None:
    expr = expr.body if isinstance(expr, Negation) else expr
    return expr if isinstance(expr, Number) else None


def rounds_to(
    value: Cell, written: Expr, above: Expr, at: At, knowledge: Knowledge, is_approximate: bool
) -> bool:
    """Whether `written` can have the value, once its new decimals are allowed their rounding."""
    copied: Collection[Number] = numerals([above]).union(*(fact.numerals for fact in knowledge.facts))
    stated = [fact.value for fact in knowledge.facts if isinstance(fact.value, Fraction)]
    # Inside a calculation, the complement of a stated probability is as good as stated.
    exact = {*(number.value for number in copied), *stated, *(1 - own for own in stated)}
    is_lone = lone_number(written) is not None

    def slack(number: Number) -> Fraction:
        if not number.places:
            return Fraction(is_lone and is_approximate, 2)
        unit = Fraction(1, 10**number.places)
        nearest = unit / 2 + unit / 10**9  # a tie may be rounded either way
        if not is_lone and number.value in exact:
            return Fraction(0)
        if is_lone and number in copied and not is_approximate:  # a result may round to a stated number
            return nearest
        # A whole unit would let 0.1 stand for anything above 0.
        return max(nearest, min(unit, number.value / 4))

    found = _range(substitute(written, at), slack, knowledge)
    return isinstance(value, Fraction) and found is not None and found[0] < value < found[1]


def _range(expr: Expr, slack: _Slack, knowledge: Knowledge) -> Range | None:
    if isinstance(expr, Number):
        return expr.value - slack(expr), expr.value + slack(expr)
    if not (
        isinstance(expr, Addition | Negation | Product | Quotient | Sum) and any(map(slack, numerals([expr])))
    ):
        value = knowledge.value(expr)
        return (value, value) if isinstance(value, Fraction) else None
    match expr:
        case Sum(symbols, body):
            settings = product(*(knowledge.values[symbol.variable] for symbol in symbols))
            parts = [substitute(body, dict(zip(symbols, own, strict=True))) for own in settings]
        case Negation(body):
            parts = [Number(Fraction(-1)), body]
        case Quotient(top, bottom):
            parts = [top, bottom]
        case Addition(own_parts) | Product(own_parts):
            parts = list(own_parts)
    ranges = [own for part in parts if (own := _range(part, slack, knowledge))]
    if len(ranges) < len(parts):
        return None
    if isinstance(expr, Addition | Sum):
        return Fraction(sum(own[0] for own in ranges)), Fraction(sum(own[1] for own in ranges))
    if isinstance(expr, Quotient):
        low, high = ranges[1]
        if low < 0 < high or low == high == 0:
            return None
        # A divisor that only touches zero, as 0.1 does, is kept just clear of it.
        margin = (high - low) / 10**12
        ranges[1] = (1 / (high or -margin), 1 / (low or margin))
    low = high = Fraction(1)
    for own in ranges:
        corners = [a * b for a in (low, high) for b in own]
        low, high = min(corners), max(corners)
    return low, high
