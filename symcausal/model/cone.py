"""Exact linear algebra on the weights of a joint distribution's cells, none of which is negative."""

from collections.abc import Mapping
from fractions import Fraction

from symcausal.base import limits
from symcausal.base.errors import Budget
from symcausal.model.numbers import Cell, bits_in, is_symbolic, simplest
from symcausal.model.polynomials import combined

Row = dict[int, Cell]  # the coefficients that aren't zero
CONSTANT = -1  # the key of a row's constant
_FRACTION_COST = 1.6  # to a file's allowance, of a step with two operations on fractions


class Cone:
    """The weights at which some linear forms are zero, kept in reduced row echelon form."""

    def __init__(self, size: int, budget: Budget) -> None:
        self.size = size
        self.budget = budget
        self.rows: dict[int, Row] = {}  # by the cell that each is solved for

    def _combined(self, row: Row, factor: Cell, other: Row) -> Row:
        symbolic = sum(is_symbolic(factor) or is_symbolic(value) for value in other.values())
        bits = bits_in(factor) if isinstance(factor, Fraction) else 0
        weight = 1 + bits // 256 + bits * bits // 500_000  # elimination makes long fractions of short ones
        steps = weight * len(other) + len(row) // 16 + symbolic * limits.SYMBOLIC_STEP
        self.budget.spend(steps, _FRACTION_COST)
        return combined(row, factor, other)

    def reduced(self, form: Row) -> Row:
        for pivot in [cell for cell in form if cell in self.rows]:
            form = self._combined(form, -form[pivot], self.rows[pivot])
        return form

    def require(self, form: Row) -> bool:
        """Make the form zero. False if it was so already."""
        form = self.reduced(form)
        if form:
            self._solve(self.rows, form, min(form, key=lambda cell: (is_symbolic(form[cell]), cell)))
        return bool(form)

    def _solve(self, rows: dict[int, Row], form: Row, pivot: int) -> None:
        form = combined({}, Fraction(1) / form[pivot], form)
        for cell, row in rows.items():
            if pivot in row:
                rows[cell] = self._combined(row, -row[pivot], form)
        rows[pivot] = form

    def ratio(self, top: Row, bottom: Row) -> Cell | None:
        """The quotient of two forms, if it is the same at all weights."""
        self.budget.spend(self.size // 8)
        top, bottom = self.reduced(top), self.reduced(bottom)
        if not bottom:
            return None
        cell = min(bottom)
        ratio = simplest(top.get(cell, 0) * (Fraction(1) / bottom[cell]))
        return None if self._combined(top, -ratio, bottom) else ratio

    @property
    def has_parameters(self) -> bool:
        return any(is_symbolic(value) for row in self.rows.values() for value in row.values())

    def point(self, least: Mapping[int, int]) -> list[Fraction] | None:
        """Weights no smaller than `least` if there are any."""
        self.budget.spend(self.size + sum(map(len, self.rows.values())))
        rows = {
            pivot: combined(
                row, sum(value * least.get(cell, 0) for cell, value in row.items()), {CONSTANT: 1}
            )
            for pivot, row in self.rows.items()
        }
        if not self._reach_corner(rows, CONSTANT):
            return None
        return [Fraction(least.get(c, 0) - rows.get(c, {}).get(CONSTANT, 0)) for c in range(self.size)]

    def _reach_corner(self, rows: dict[int, Row], one: int) -> bool:
        """Pivot until no weight is negative with `one` at 1, by the least-index criss-cross method."""
        while negative := [pivot for pivot, row in rows.items() if row.get(one, 0) > 0]:
            row = rows.pop(min(negative))
            entering = [cell for cell, value in row.items() if value < 0]
            if not entering:
                return False
            self._solve(rows, row, min(entering))
        return True

    def settle_zeros(self) -> bool:
        """Require the weights that can't be positive to be zero. False if none was found."""
        if self.has_parameters:
            return False
        unsure = {cell for cell in range(self.size) if len(self.rows.get(cell, ())) != 1}
        if self.point(dict.fromkeys(unsure, 1)) is not None:
            return False
        while unsure:
            cell = min(unsure)
            point = self.point({cell: 1})
            if point is None:
                self.require({cell: 1})
            unsure -= {cell, *(other for other, weight in enumerate(point or ()) if weight)}
        return True
