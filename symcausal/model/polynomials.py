"""Polynomials in numbered unknowns, with exact coefficients."""

from collections.abc import Mapping
from typing import TypeVar

from symcausal.base.errors import Budget
from symcausal.model.numbers import Cell, simplest

Monomial = tuple[int, ...]  # its unknowns in order, each as often as its power
Polynomial = dict[Monomial, Cell]  # the coefficients that aren't zero
Key = TypeVar("Key")


def combined(first: Mapping[Key, Cell], factor: Cell, second: Mapping[Key, Cell]) -> dict[Key, Cell]:
    """`first + factor * second`."""
    total = dict(first)
    for key, coefficient in second.items():
        part = factor * coefficient
        total[key] = value = simplest(total[key] + part if key in total else part)
        if value == 0:
            del total[key]
    return total


def constant(value: Cell) -> Polynomial:
    return {(): value} if value != 0 else {}


def times(first: Polynomial, second: Polynomial, budget: Budget) -> Polynomial:
    total: Polynomial = {}
    for monomial, factor in first.items():
        budget.spend((5 + len(monomial) // 8) * len(second) + len(total) // 16)
        total = combined(total, factor, {tuple(sorted(monomial + m)): c for m, c in second.items()})
    return total
