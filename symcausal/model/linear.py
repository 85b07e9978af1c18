"""Unknown cells of a model, and exact values for them that meet some equations and inequalities.

Evaluating with `Linear` cells gives each quantity as a linear form. Where arithmetic would leave the linear
forms, one operand is required to keep its present value. That loses solutions, but never gives a false one.
"""

from collections.abc import Container
from fractions import Fraction
from math import lcm
from typing import Any

from symcausal.base.errors import Budget
from symcausal.expr.assumptions import Comparison
from symcausal.model.cone import Cone, Row

_UNIT = -1  # the key of a form's constant
_STEP = 12  # table cells that take as long as one step on a fraction


class Linear:
    """A linear form that depends on at least one unknown."""

    def __init__(self, system: "LinearSystem", row: Row) -> None:
        self.system, self.row = system, row

    def __add__(self, other: Any) -> Any:
        if not isinstance(other, Linear | Fraction | int):
            return NotImplemented
        if not other:
            return self
        row = dict(self.row)
        for key, weight in _row(other).items():
            row[key] = row[key] + weight if key in row else weight
        return self.system.form(row)

    def __mul__(self, other: Any) -> Any:
        if isinstance(other, Linear):
            return other * self.held() if self._direction() in self.system.held else self * other.held()
        if not isinstance(other, Fraction | int):
            return NotImplemented
        if other in (0, 1):
            return self if other else 0
        return self.system.form({key: weight * other for key, weight in self.row.items()})

    __radd__ = __add__
    __rmul__ = __mul__

    def __rtruediv__(self, other: Fraction) -> Fraction:
        return other / self.held()

    def _direction(self) -> frozenset[tuple[int, Fraction]]:
        lead = Fraction(self.row[max(self.row)])
        return frozenset((key, weight / lead) for key, weight in self.row.items() if key != _UNIT)

    def held(self) -> Fraction:
        """The present value, which every solution will now keep."""
        value = self.system.at_present(self.row)
        if (direction := self._direction()) not in self.system.held:
            self.system.held.add(direction)
            self.system.require(self + -value, "=")
        return value


def _row(cell: Linear | Fraction | int) -> Row:
    return cell.row if isinstance(cell, Linear) else {_UNIT: cell}


class LinearSystem:
    """Unknowns that are positive, unless they are allowed to vanish and the equations force them to."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.present: list[Fraction] = []
        self.may_vanish: set[int] = set()
        self.equations: list[Row] = []
        self.held: set[frozenset[tuple[int, Fraction]]] = set()

    def form(self, row: Row) -> Linear | Fraction:
        self.budget.spend(_STEP * len(row))
        row = {key: weight for key, weight in row.items() if weight}
        return Linear(self, row) if row.keys() - {_UNIT} else Fraction(row.get(_UNIT, 0))

    def at_present(self, row: Row) -> Fraction:
        return _value(row, self.present)

    def unknown(self, present: Fraction, may_vanish: bool = False) -> Linear:
        if may_vanish:
            self.may_vanish.add(len(self.present))
        self.present.append(present)
        return Linear(self, {len(self.present) - 1: 1})

    def distribution(self, present: list[Fraction], may_vanish: Container[int]) -> list[Any]:
        """A row of probabilities. Its zeros stay, and the columns in `may_vanish` can join them."""
        cells: list[Any] = [cell and self.unknown(cell, at in may_vanish) for at, cell in enumerate(present)]
        excess = sum(cells) + -1
        self.require(excess, "=")
        # With one cell written as what the others leave, a sum over the row is a plain number.
        cells[next(at for at, cell in enumerate(present) if cell)] += excess * -1
        return cells

    def require(self, gap: Linear | Fraction | int, sign: Comparison) -> None:
        """That `gap sign 0`."""
        if sign != "=":
            slack = self.unknown(abs(self.at_present(_row(gap))) or Fraction(1, 10), sign in ("<=", ">="))
            gap = gap + slack * (1 if sign in ("<", "<=") else -1)
        if gap:
            self.equations.append(_row(gap))

    def solve(self) -> list[Fraction] | None:
        """Values for the unknowns, which stay as they are at present where that is simple."""
        unit = len(self.present)
        cone = Cone(unit + 1, Budget(self.budget.left // _STEP, self.budget.unit))
        for row in self.equations:
            cone.require({unit if key == _UNIT else key: weight for key, weight in row.items()})
        weights = self._point(cone, unit) if cone.point({unit: 1}) else None
        self.budget.spend(_STEP * (cone.budget.amount - cone.budget.left))
        return weights and [weight / weights[unit] for weight in weights[:unit]]

    def _point(self, cone: Cone, unit: int) -> list[Fraction] | None:
        if self.may_vanish:
            cone.settle_zeros()
        scale = 4 * lcm(*(value.denominator for value in self.present))
        least = {unit: scale}
        for key, value in enumerate(self.present):
            if key not in self.may_vanish or cone.reduced({key: 1}):
                least[key] = int(value * scale) // (4 if key in cone.rows else 1)
        return cone.point(least)


def _value(row: Row, values: list[Fraction]) -> Fraction:
    return sum((weight * (1 if key == _UNIT else values[key]) for key, weight in row.items()), Fraction(0))


def solved(cell: Linear | Fraction | int, solution: list[Fraction]) -> Fraction:
    return _value(_row(cell), solution)
