"""Exact numbers made with logarithms and exponentials, and their signs where those are certain.

Numbers with the same terms are equal. Numbers with different terms may be equal too, so they count as
different only when rational bounds on the difference leave out zero.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal, NamedTuple

from symcausal.base import limits
from symcausal.base.allowance import charge
from symcausal.base.errors import LimitReached

Bounds = tuple[Fraction, Fraction]

_DIGITS = 60
FUNCTION_WORK = 25  # of a logarithm or an exponential to so many digits, at both ends
_SMALL_PRIMES = (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47)


class Transcendental(NamedTuple):
    kind: Literal["log", "exp", "1/"]
    argument: "Exact"


Monomial = frozenset[
    tuple[Transcendental, Fraction]
]  # atoms and their exponents, which are whole but for `exp`


@dataclass(frozen=True)
class Real:
    """A sum of rational multiples of monomials. A rational number is always a `Fraction` instead."""

    terms: frozenset[tuple[Monomial, Fraction]]

    def __add__(self, other: Any) -> "Exact":
        if not isinstance(other, Real | Fraction | int):
            return NotImplemented
        charge(len(self.terms) / 4 + len(others := _terms(other)))
        return _sum([*self.terms, *others])

    def __mul__(self, other: Any) -> "Exact":
        if not isinstance(other, Real | Fraction | int):
            return NotImplemented
        if len(self.terms) * len(others := _terms(other)) > limits.IRRATIONAL_TERMS:
            raise LimitReached(f"a number with more than {limits.IRRATIONAL_TERMS:,} irrational terms")
        charge(len(self.terms) * len(others))
        return _sum((_collected([*m, *n]), a * b) for m, a in self.terms for n, b in others)

    __radd__ = __add__
    __rmul__ = __mul__

    def __rtruediv__(self, other: Fraction) -> "Exact":
        if sign(self) is None:
            raise LimitReached("a divisor can't be told from zero")
        (monomial, coefficient), *rest = self.terms
        if rest:
            return _power(Transcendental("1/", self)) * other
        return _sum([(frozenset((atom, -exponent) for atom, exponent in monomial), other / coefficient)])

    @cached_property
    def bounds(self) -> Bounds:
        charge(FUNCTION_WORK * sum(len(monomial) for monomial, _ in self.terms))
        low = high = Fraction(0)
        for monomial, coefficient in self.terms:
            term = coefficient, coefficient
            for atom, exponent in monomial:
                term = times(term, _power_bounds(atom, exponent))
            low, high = low + term[0], high + term[1]
        return low, high

    def __str__(self) -> str:
        """In the plain syntax of formulas, as in `2 log(3) - 1/2 exp(1)`."""
        parts = []
        for monomial, coefficient in self.terms:
            powers = sorted(((_power_text(*power)) for power in monomial), key=lambda t: (t[0] == "/", t))
            is_bare = abs(coefficient) == 1 and powers and powers[0][0] != "/"
            parts.append((coefficient < 0, powers, [] if is_bare else [str(abs(coefficient))]))
        text = " ".join(" ".join(["+-"[minus], *size, *powers]) for minus, powers, size in sorted(parts))
        return text[2:] if text[0] == "+" else f"-{text[2:]}"


Exact = Fraction | Real


def sign(number: Exact) -> int | None:
    """-1, 0 or 1, or None if the number is too close to zero to tell."""
    low, high = _bounds(number)
    return 1 if low > 0 else -1 if high < 0 else 0 if low == high else None


def compare(first: Exact, second: Exact) -> int | None:
    return sign(first + second * -1)


def bit_length(number: Exact) -> int:
    """Of the longest integer that is written in the number."""
    if isinstance(number, Real):
        inner = (atom.argument for monomial, _ in number.terms for atom, _ in monomial)
        return max(map(bit_length, [*inner, *(coefficient for _, coefficient in number.terms)]))
    return max(part.bit_length() for part in number.as_integer_ratio())


def log(number: Exact) -> Exact:
    """The natural logarithm of a positive number."""
    (monomial, coefficient), *rest = _terms(number)
    if rest or any(atom.kind != "exp" for atom, _ in monomial):
        return _power(Transcendental("log", number))
    total = _sum(term for atom, exponent in monomial for term in _terms(atom.argument * exponent))
    for whole, direction in zip(coefficient.as_integer_ratio(), (1, -1), strict=True):
        for factor in _factors(whole):
            total += _power(Transcendental("log", Fraction(factor))) * direction
    return total


def exp(number: Exact) -> Exact:
    total: Exact = Fraction(1)
    for monomial, coefficient in _terms(number):
        if abs(coefficient) > limits.EXPONENTIAL_ARGUMENT:
            raise LimitReached("an exponential too large to write")
        match [*monomial]:
            case [(Transcendental("log", Fraction() as base), 1)] if coefficient.denominator == 1:
                total *= base**coefficient.numerator
            case _:
                total *= _power(Transcendental("exp", _sum([(monomial, Fraction(1))])), coefficient)
    return total


def _factors(whole: int) -> list[int]:
    """Its small prime factors, and what is left. Splitting that further would only shorten the text."""
    found = []
    for prime in _SMALL_PRIMES:
        while whole % prime == 0:
            found.append(prime)
            whole //= prime
    return found + [whole] * (whole > 1)


def _terms(number: Exact | int) -> frozenset[tuple[Monomial, Fraction]]:
    return number.terms if isinstance(number, Real) else _collected([(frozenset(), Fraction(number))])


def _collected(pairs: Iterable[tuple[Any, Fraction]]) -> frozenset[tuple[Any, Fraction]]:
    totals: dict[Any, Fraction] = {}
    for key, amount in pairs:
        totals[key] = totals[key] + amount if key in totals else amount
    return frozenset(pair for pair in totals.items() if pair[1])


def _sum(terms: Iterable[tuple[Monomial, Fraction]]) -> Exact:
    total = _collected(terms)
    return Real(total) if any(monomial for monomial, _ in total) else sum((c for _, c in total), Fraction(0))


def _power(atom: Transcendental, exponent: Fraction = Fraction(1)) -> Exact:
    return _sum([(frozenset([(atom, exponent)]), Fraction(1))])


def _power_text(atom: Transcendental, exponent: Fraction) -> str:
    if atom.kind == "exp":
        return f"exp({atom.argument * exponent})"
    base = f"log({atom.argument})" if atom.kind == "log" else f"({atom.argument})"
    return " ".join([base if (exponent > 0) == (atom.kind == "log") else f"/ {base}"] * abs(int(exponent)))


def _bounds(number: Exact) -> Bounds:
    return number.bounds if isinstance(number, Real) else (number, number)


def times(first: Bounds, second: Bounds) -> Bounds:
    corners = [a * b for a in first for b in second]
    return min(corners), max(corners)


def _power_bounds(atom: Transcendental, exponent: Fraction) -> Bounds:
    if atom.kind == "exp":
        low, high = times(_bounds(atom.argument), (exponent, exponent))
        if max(-low, high) > limits.EXPONENTIAL_ARGUMENT:
            raise LimitReached("an exponential too large to write")
        return increasing("exp", low, high)
    low, high = increasing("ln", *_bounds(atom.argument)) if atom.kind == "log" else _bounds(atom.argument)
    if low <= 0 <= high:
        raise LimitReached("a logarithm can't be told from zero")
    power = int(exponent) if atom.kind == "log" else -int(exponent)
    return min(low**power, high**power), max(low**power, high**power)


def increasing(function: Literal["ln", "exp"], low: Fraction, high: Fraction) -> Bounds:
    """`decimal` rounds these two functions correctly, so one step outward bounds the true value."""
    ends = []
    for end, rounding, outward in ((low, ROUND_FLOOR, "next_minus"), (high, ROUND_CEILING, "next_plus")):
        context = Context(prec=_DIGITS, rounding=rounding)
        value = getattr(context, function)(context.divide(Decimal(end.numerator), Decimal(end.denominator)))
        ends.append(Fraction(getattr(context, outward)(value) if value else value))
    return ends[0], ends[1]
