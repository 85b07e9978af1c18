"""Exact linear programs, and the corners and facets of their polytopes."""

from collections.abc import Collection, Iterable, Sequence
from copy import copy
from fractions import Fraction
from math import gcd, lcm
from typing import NamedTuple, Self

from symcausal.base.errors import Budget
from symcausal.model.cone import CONSTANT, Cone, Row
from symcausal.model.numbers import Cell, bits_in

_STALLED_PIVOTS = 50  # in a row, after which Bland's rule takes over and prevents a cycle
_FRACTION_STEP = 4  # the cost of a step that may be on a fraction
_LONG_BITS = 500  # in a coefficient, past which its length sets the cost of a step
_VALUE = -2  # the key of a form's own value


class Minimum(NamedTuple):
    value: Fraction | None  # None where there is no least value
    point: Row
    costs: Row  # in proportion to what each weight that is zero there would add to the value


def _long_steps(bits: int) -> int:
    """What it costs to multiply and reduce a coefficient of this length, which is quadratic."""
    return 1 + bits // _LONG_BITS + (bits // _LONG_BITS) ** 2 // 4


def _whole(value: Cell) -> Cell:
    return value.numerator if value.denominator == 1 else value


def dot(form: Row, point: Row) -> Cell:
    short, long = (form, point) if len(form) < len(point) else (point, form)
    return sum(value * long[cell] for cell, value in short.items() if cell in long)


def in_integers(row: Row) -> Row:
    """The positive multiple with the smallest whole coefficients."""
    scale = lcm(*(value.denominator for value in row.values()))
    whole = {cell: value.numerator * (scale // value.denominator) for cell, value in row.items() if value}
    divisor = gcd(*whole.values())
    return {cell: value // divisor for cell, value in whole.items()}


class LinearProgram(Cone):
    """A cone whose last weight, `unit`, stands for the number 1.

    Its rows are kept in integers, with a positive pivot that need not be 1, since fractions are far slower.
    """

    def __init__(self, size: int, budget: Budget) -> None:
        super().__init__(size + 1, budget)
        self.unit = size
        self.zeros: frozenset[int] = frozenset()  # weights that are left out of every form

    def copied(self) -> Self:
        other = copy(self)
        other.rows = dict(self.rows)
        return other

    def added(self, form: Row, factor: Cell, other: Row) -> Row:
        """`form + factor * other`."""
        self.budget.spend(10 + _FRACTION_STEP * len(other) + len(form) // 16)
        factor = _whole(factor)
        if (bits := bits_in(factor)) > _LONG_BITS:
            self.budget.spend(len(other) * _long_steps(bits))
        total = form | {cell: form.get(cell, 0) + factor * value for cell, value in other.items()}
        return {cell: value for cell, value in total.items() if value}

    def _eliminated(self, row: Row, pivot: int, other: Row) -> Row:
        """A positive multiple of the row, less the multiple of the other that takes out the pivot."""
        common = gcd(row[pivot], other[pivot])
        scale, factor = other[pivot] // common, row[pivot] // common
        steps = 1 + scale.bit_length() // 120
        if (bits := max(row[pivot].bit_length(), other[pivot].bit_length())) > _LONG_BITS:
            steps = max(steps, _long_steps(bits))
        self.budget.spend((30 + len(row) + len(other)) * steps)
        total = dict(row) if scale == 1 else {cell: value * scale for cell, value in row.items()}
        for cell, value in other.items():
            if value := total.get(cell, 0) - factor * value:
                total[cell] = value
            else:
                del total[cell]
        common = gcd(*total.values())
        return {cell: value // common for cell, value in total.items()} if common > 1 else total

    def _solve(self, rows: dict[int, Row], form: Row, pivot: int) -> None:
        self.budget.spend(len(rows) // 4 + 2 * len(form))
        form = in_integers(form if form[pivot] > 0 else {cell: -value for cell, value in form.items()})
        for cell, row in rows.items():
            if pivot in row:
                rows[cell] = self._eliminated(row, pivot, form)
        rows[pivot] = form

    def _equation(self, form: Row, rows: dict[int, Row]) -> Row:
        """`form + v = 0` in the free weights, where v has the key `_VALUE`."""
        self.budget.spend(10 + 2 * len(form))
        row = in_integers(
            {_VALUE: 1} | {cell: value for cell, value in form.items() if cell not in self.zeros}
        )
        for pivot in [cell for cell in row if cell in rows]:
            row = self._eliminated(row, pivot, rows[pivot])
        return row

    def reduced(self, form: Row) -> Row:
        row = self._equation(form, self.rows)
        scale = row.pop(_VALUE)
        if scale.bit_length() > _LONG_BITS:
            self.budget.spend(len(row) * _long_steps(scale.bit_length()))
        return {
            cell: Fraction(value, scale) if value % scale else value // scale for cell, value in row.items()
        }

    def require_slack(self, cell: int, form: Row) -> None:
        """Make the form at most zero, with a new weight that takes up the difference."""
        self.rows[cell] = in_integers({**self.reduced(form), cell: 1})

    def forbid(self, cells: Iterable[int]) -> None:
        """Make these weights zero."""
        self.zeros = self.zeros.union(cells)
        self.budget.spend(sum(map(len, self.rows.values())))
        self.rows = {p: {c: v for c, v in row.items() if c not in self.zeros} for p, row in self.rows.items()}
        for row in [self.rows.pop(pivot) for pivot in sorted(self.zeros & self.rows.keys())]:
            self.require(row)

    def is_feasible(self) -> bool:
        """If so, the rows are left solved for a corner, from which later searches start."""
        rows = dict(self.rows)
        if self.unit in rows or not self._reach_corner(rows, self.unit):
            return False
        self.rows = rows
        return True

    def minimum(self, top: Row, bottom: Row | None = None) -> Minimum | None:
        """Of a quotient of forms, by the simplex method. None if the bottom is never positive."""
        rows, scale = dict(self.rows), self.reduced(bottom or {self.unit: 1})
        if not scale:
            return None
        self._solve(rows, {**scale, CONSTANT: -1}, max(scale))  # Charnes and Cooper's change of scale
        if not self._reach_corner(rows, CONSTANT):
            return None
        costs, stalled = self._equation(top, rows), 0
        while gains := [(cost, cell) for cell, cost in costs.items() if cost < 0 <= cell]:
            entering = min(gains)[1] if stalled < _STALLED_PIVOTS else min(cell for _, cell in gains)
            blocking = [(pivot, row) for pivot, row in rows.items() if row.get(entering, 0) > 0]
            if not blocking:
                return Minimum(None, {}, {})
            step, leaving = min((Fraction(-row.get(CONSTANT, 0), row[entering]), p) for p, row in blocking)
            stalled = 0 if step else stalled + 1
            self._solve(rows, rows.pop(leaving), entering)
            costs = self._eliminated(costs, entering, rows[entering])
        weights = {
            pivot: Fraction(row[CONSTANT], row[pivot]) for pivot, row in rows.items() if CONSTANT in row
        }
        point = {cell: weight / weights[self.unit] for cell, weight in weights.items()}
        return Minimum(Fraction(costs.get(CONSTANT, 0), costs[_VALUE]), point, costs)

    def linked(self, start: Iterable[int], forms: Iterable[Row] = ()) -> frozenset[int]:
        """These weights and all that the equations, or the further forms, tie to them."""
        found, pending = {*start} - {self.unit}, [*self.rows.values(), *forms]
        while touching := [row for row in pending if not found.isdisjoint(row)]:
            self.budget.spend(sum(map(len, pending)) // 8)
            pending = [row for row in pending if found.isdisjoint(row)]
            found = found.union(*touching) - {self.unit}
        return frozenset(found - self.zeros)

    def corners(self, cells: Collection[int]) -> list[Row]:
        """Of the polytope of some weights that no equation ties to others."""
        cells = [self.unit, *sorted(cells)]
        forms = [self.reduced({cell: 1}) for cell in cells]
        # The free weights come first, since each of them costs no search.
        _, rays = extreme_rays(sorted(forms, key=len), self.budget)
        self.budget.spend(len(rays) * len(cells) * 4)
        points = (
            {c: v for c, form in zip(cells, forms, strict=True) if (v := dot(form, ray))} for ray in rays
        )
        return [
            {cell: Fraction(value, point[self.unit]) for cell, value in point.items()} for point in points
        ]


def extreme_rays(forms: Sequence[Row], budget: Budget) -> tuple[list[Row], list[Row]]:
    """The lines and rays that span the vectors at which no form is negative, by double description."""

    def between(first: Row, height: int, second: Row, other: int) -> Row:
        budget.spend(8 * (len(first) + len(second)))
        cells = first.keys() | second.keys()
        return in_integers({c: height * second.get(c, 0) - other * first.get(c, 0) for c in sorted(cells)})

    lines: list[Row] = [{axis: 1} for axis in sorted({axis for form in forms for axis in form})]
    rays: list[tuple[Row, int]] = []  # each with the set of forms that are zero on it
    dimension = 0
    for position, form in enumerate(map(in_integers, forms)):
        bit = 1 << position
        budget.spend((len(lines) + len(rays)) * (4 + min(len(form), 16)))
        heights = [dot(form, ray) for ray, _ in rays]
        if line := next((line for line in lines if dot(form, line)), None):
            lines.remove(line)
            line = line if dot(form, line) > 0 else {cell: -value for cell, value in line.items()}
            top = dot(form, line)
            lines = [between(line, top, other, h) if (h := dot(form, other)) else other for other in lines]
            rays = [
                (between(line, top, ray, height) if height else ray, tight | bit)
                for (ray, tight), height in zip(rays, heights, strict=True)
            ]
            rays.append((line, bit - 1))
            dimension += 1
            continue
        placed = list(zip(rays, heights, strict=True))
        kept = [(ray, tight | bit * (not height)) for (ray, tight), height in placed if height >= 0]
        below = [pair for pair in placed if pair[1] < 0]
        for (ray, tight), height in (pair for pair in placed if pair[1] > 0):
            budget.spend(len(below))
            for (other, other_tight), depth in below:
                shared = tight & other_tight
                if shared.bit_count() >= dimension - 2:
                    budget.spend(len(rays) // 2)
                    if sum(shared & zeros == shared for _, zeros in rays) == 2:  # the two are adjacent
                        kept.append((between(ray, height, other, depth), shared | bit))
        rays = kept
    return lines, [ray for ray, _ in rays]
