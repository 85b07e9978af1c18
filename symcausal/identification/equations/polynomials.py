"""Polynomials in numbered atoms, with negative powers too. SymPy takes longer to import than a query."""

from collections.abc import Iterable
from fractions import Fraction

from symcausal.base.errors import Budget

Monomial = tuple[tuple[int, int], ...]  # atoms in order, each with its exponent
Terms = dict[Monomial, Fraction]  # with no zero coefficient


def constant(value: Fraction | int) -> Terms:
    return {(): Fraction(value)} if value else {}


def atom(number: int, exponent: int = 1) -> Terms:
    return {((number, exponent),): Fraction(1)}


def added(parts: Iterable[Terms]) -> Terms:
    total: Terms = {}
    for part in parts:
        for monomial, coefficient in part.items():
            total[monomial] = total.get(monomial, 0) + coefficient
    return {monomial: coefficient for monomial, coefficient in total.items() if coefficient}


def negated(terms: Terms) -> Terms:
    return {monomial: -coefficient for monomial, coefficient in terms.items()}


def multiplied(first: Terms, second: Terms, budget: Budget) -> Terms:
    budget.spend(len(first) * len(second))
    return added({_joined(a, b): x * y} for a, x in first.items() for b, y in second.items())


def _joined(first: Monomial, second: Monomial) -> Monomial:
    exponents = dict(first)
    for number, exponent in second:
        exponents[number] = exponents.get(number, 0) + exponent
    return tuple(sorted(item for item in exponents.items() if item[1]))


def atoms_of(terms: Terms) -> list[int]:
    return sorted({number for monomial in terms for number, _ in monomial})


def by_powers(terms: Terms, number: int) -> dict[int, Terms]:
    """The coefficient of each power of one atom."""
    found: dict[int, Terms] = {}
    for monomial, coefficient in terms.items():
        rest = tuple(item for item in monomial if item[0] != number)
        found.setdefault(dict(monomial).get(number, 0), {})[rest] = coefficient
    return found
