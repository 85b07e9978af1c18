"""An expression as plain arithmetic: the numerals that were written, and exact values for all the rest."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import combinations
from math import prod
from typing import Literal, NamedTuple

from symcausal.base import limits
from symcausal.base.allowance import charge
from symcausal.expr.nodes import ONE, Addition, Expr, Negation, Number, Product, Quotient, each_term, product
from symcausal.model.facts import Fact, impossible
from symcausal.model.numbers import bits_in
from symcausal.model.reals import times

Interval = tuple[Fraction, Fraction]


class Operation(NamedTuple):
    kind: Literal["sum", "product", "reciprocal"]
    parts: tuple["Calculation", ...]


Calculation = Fraction | Number | Operation


def counted(result: Fraction, operations: int = 1) -> Fraction:
    """Charge for the arithmetic that gave a result. Lowest terms take the square of its length."""
    bits = bits_in(result)
    charge(operations * (1 / 2 + bits / 4_000) + bits * bits / 4_000_000)
    return result


def counted_ends(ends: Interval, operations: int = 1) -> Interval:
    return counted(ends[0], operations), counted(ends[1], operations)


def calculation_of(expr: Expr, value_of: Callable[[Expr], object] = lambda expr: None) -> Calculation | None:
    """None unless `value_of` gives a number for each term, mean, sum and function."""
    match expr:
        case Number():
            return expr
        case Addition(terms):
            return _operation("sum", [calculation_of(term, value_of) for term in terms])
        case Product(factors):
            parts = [calculation_of(factor, value_of) for factor in _with_exponents_applied(factors)]
            return parts[0] if len(parts) == 1 else _operation("product", parts)
        case Negation(body):
            return _operation("product", [Fraction(-1), calculation_of(body, value_of)])
        case Quotient(top, bottom):
            divisor = _operation("reciprocal", [calculation_of(bottom, value_of)])
            return _operation("product", [calculation_of(top, value_of), divisor])
    value = value_of(expr)
    return value if isinstance(value, Fraction) else None


def _with_exponents_applied(factors: Sequence[Expr]) -> list[Expr]:
    """`3.3 * 10^-4` is one numeral, of five places. `1.25 * 10^3` is one whose last place is the tens."""
    merged: list[Expr] = []
    for factor in factors:
        match merged[-1:], factor:
            case [Number(size, places)], Quotient(top, bottom) if top == ONE and (tens := _tens(bottom)):
                merged[-1] = Number(size / 10**tens, places + tens)
            case _:
                merged.append(factor)
    if isinstance(first := merged[0], Number) and first.places and (tens := _tens(product(merged[1:]))) > 1:
        return [Number(first.value * 10**tens, first.places - tens)]
    return merged


def _tens(expr: Expr) -> int:
    """How many factors of 10 there are, if there are no others."""
    factors = expr.factors if isinstance(expr, Product) else (expr,)
    return len(factors) if all(factor == Number(Fraction(10)) for factor in factors) else 0


def _operation(
    kind: Literal["sum", "product", "reciprocal"], parts: list[Calculation | None]
) -> Operation | None:
    charge(len(parts) / 2)
    known = tuple(part for part in parts if part is not None)
    return Operation(kind, known) if len(known) == len(parts) else None


def enclosure(calculation: Calculation, interval_of: Callable[[Number], Interval]) -> Interval | None:
    """Bounds on the value as each numeral runs over its interval. None if a divisor could be zero."""
    if isinstance(calculation, Fraction):
        return calculation, calculation
    if isinstance(calculation, Number):
        return interval_of(calculation)
    low = high = Fraction(calculation.kind == "product")
    for part in calculation.parts:
        if (ends := enclosure(part, interval_of)) is None:
            return None
        if calculation.kind == "reciprocal":
            return None if ends[0] <= 0 <= ends[1] else (1 / ends[1], 1 / ends[0])
        if calculation.kind == "sum":
            low, high = counted_ends((low + ends[0], high + ends[1]))
        else:
            low, high = counted_ends(times((low, high), ends), 3)
    return low, high


def value(
    calculation: Calculation, of: Callable[[Number], Fraction] = lambda number: number.value
) -> Fraction:
    """Raises `ZeroDivisionError`."""
    if not isinstance(calculation, Operation):
        return of(calculation) if isinstance(calculation, Number) else calculation
    parts = [value(part, of) for part in calculation.parts]
    if calculation.kind == "reciprocal":
        return 1 / parts[0]
    return _combined(calculation.kind, parts)


def _combined(kind: str, parts: Sequence[Fraction]) -> Fraction:
    total = sum(parts[1:], parts[0]) if kind == "sum" else prod(parts[1:], start=parts[0])
    return counted(total, len(parts))


def numerals_in(calculation: Calculation) -> Iterator[Number]:
    if isinstance(calculation, Number):
        yield calculation
    for part in calculation.parts if isinstance(calculation, Operation) else ():
        yield from numerals_in(part)


def lone_numeral(calculation: Calculation) -> Number | None:
    """The numeral, if there is nothing else but a minus sign."""
    match calculation:
        case Operation("product", (Fraction() as sign, Number() as number)) if sign == -1:
            return number
    return calculation if isinstance(calculation, Number) else None


def _flat(calculation: Calculation, kind: str) -> list[Calculation]:
    if isinstance(calculation, Operation) and calculation.kind == kind:
        return [inner for part in calculation.parts for inner in _flat(part, kind)]
    return [calculation]


def quantities(calculation: Calculation) -> Iterator[Fraction]:
    """What a next line may have worked out: parts, partial sums and products, and multiplied-out terms."""
    whole = value(calculation)
    yield whole
    if not isinstance(calculation, Operation):
        return
    parts = _flat(calculation, calculation.kind)
    for part in parts:
        yield from quantities(part)
    values = list(map(value, parts))
    if len(values) <= limits.REGROUPED_PARTS:
        groups = [group for size in range(2, len(values)) for group in combinations(values, size)]
    else:
        groups = [tuple(values[:end]) for end in range(2, min(len(values), limits.WORKED_PRODUCTS))]
    for group in groups:
        yield _combined(calculation.kind, group)
    for part, factor in zip(parts, values, strict=True) if calculation.kind == "product" else ():
        if factor and len(terms := _flat(part, "sum")) > 1:
            yield from (counted(whole / factor * value(term), 2) for term in terms)


def check_range(fact: Fact) -> None:
    """Raise if arithmetic in probabilities can't have the stated value, whatever they are."""
    unknown = Number(Fraction(-1))
    calculation = calculation_of(each_term(fact.left, lambda _: unknown))
    if calculation is not None and isinstance(fact.value, Fraction):
        ends = enclosure(
            calculation, lambda n: (Fraction(0), Fraction(1)) if n is unknown else (n.value, n.value)
        )
        if ends and not ends[0] <= fact.value <= ends[1]:
            raise impossible(fact)


def exact_value(expr: Expr) -> Fraction | None:
    """Of arithmetic in numerals that doesn't divide by zero."""
    with suppress(ZeroDivisionError):
        calculation = calculation_of(expr)
        return None if calculation is None else value(calculation)
    return None
