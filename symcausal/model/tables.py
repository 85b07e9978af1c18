"""Exact tables of numbers over value symbols, and variable elimination."""

import heapq
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from math import prod
from operator import add, mul
from typing import Any, NamedTuple

from symcausal import limits
from symcausal.errors import Budget, LimitReached


class Table(NamedTuple):
    """`scale` times the cells, which run over the axes with the last changing fastest.

    Cells are kept as integers where they can be, because fractions are many times slower.
    """

    axes: Mapping[int, int]  # each axis, and its size
    cells: Sequence[Any]
    scale: Fraction | int = 1


def spread(table: Table, axes: Mapping[int, int]) -> Sequence[Any]:
    """The table's cells, repeated and reordered to run over `axes`, which include its own."""
    if list(table.axes) == list(axes):
        return table.cells
    strides, stride = {}, 1
    for axis in reversed(list(table.axes)):
        strides[axis], stride = stride, stride * table.axes[axis]
    positions = [0]
    for axis in reversed(list(axes)):
        if axis in strides:
            positions = [
                p + step for step in range(0, axes[axis] * strides[axis], strides[axis]) for p in positions
            ]
        else:
            positions *= axes[axis]
    return list(map(table.cells.__getitem__, positions))


def _combine(
    tables: Sequence[Table], operation: Callable[[Any, Any], Any], budget: Budget, first: int | None = None
) -> tuple[dict[int, int], Sequence[Any]]:
    axes = {} if first is None else {first: tables[0].axes[first]}
    for table in tables:
        axes.update(table.axes)
    size = prod(axes.values())
    if size > limits.TABLE_CELLS:
        raise LimitReached(f"a table of more than {limits.TABLE_CELLS:,} cells")
    budget.spend((size + 20) * len(tables))
    cells = spread(tables[0], axes)
    for table in tables[1:]:
        cells = list(map(operation, cells, spread(table, axes)))
    return axes, cells


def multiplied(tables: Sequence[Table], budget: Budget, first: int | None = None) -> Table:
    axes, cells = _combine(tables or [Table({}, [1])], mul, budget, first)
    return Table(axes, cells, prod(table.scale for table in tables))


def added(tables: Sequence[Table], budget: Budget) -> Table:
    return Table(
        *_combine([Table(t.axes, [cell * t.scale for cell in t.cells]) for t in tables], add, budget)
    )


def inverted(table: Table) -> Table:
    """Raises `ZeroDivisionError` if any cell is zero."""
    return Table(table.axes, [Fraction(1) / cell for cell in table.cells], Fraction(1) / table.scale)


def eliminate(tables: Iterable[Table], axes: Mapping[int, int], budget: Budget) -> list[Table]:
    """Sum a product of tables over the axes, always taking next the one that makes the smallest table."""
    live = dict(enumerate(tables))
    holders: dict[int, set[int]] = {axis: set() for axis in axes}
    for key, table in live.items():
        for axis in holders.keys() & table.axes:
            holders[axis].add(key)

    def cost(axis: int) -> int:
        merged: dict[int, int] = {}
        for key in holders[axis]:
            merged.update(live[key].axes)
        return prod(merged.values())

    costs = {axis: cost(axis) for axis in holders}
    queue = sorted((size, axis) for axis, size in costs.items())
    key = len(live)
    while queue:
        size, axis = heapq.heappop(queue)
        if axis not in holders or size != costs[axis]:
            continue
        used = holders.pop(axis)
        joined = [live.pop(own) for own in sorted(used)]
        key += 1
        live[key] = _summed_over(axis, joined, budget) if joined else Table({}, [axes[axis]])
        for other in holders.keys() & live[key].axes:
            holders[other] = holders[other] - used | {key}
            costs[other] = cost(other)
            heapq.heappush(queue, (costs[other], other))
    return list(live.values())


def _summed_over(axis: int, tables: Sequence[Table], budget: Budget) -> Table:
    axes, cells, scale = multiplied(tables, budget, first=axis)
    block = len(cells) // axes[axis]
    total = cells[:block]
    for start in range(block, len(cells), block):
        total = list(map(add, total, cells[start : start + block]))
    return Table({other: size for other, size in axes.items() if other != axis}, total, scale)
