"""Exact tables of numbers over value symbols, and variable elimination."""

import heapq
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from math import lcm, prod
from operator import add, itemgetter, mul
from typing import Any, NamedTuple

from symcausal.base import limits
from symcausal.base.errors import Budget, LimitReached
from symcausal.model.numbers import FRACTION_CELLS, Workload, bits_in, heft, reciprocal

Shape = tuple[tuple[int, int], ...]  # for each axis, its size and the distance between its cells
Neighbours = dict[int, dict[int, int]]  # for each axis still to go, those that share a table with it
Tidy = Callable[[Any, Budget], Any] | None

_REMEMBERED_CELLS = 512
_SHARING_A_DENOMINATOR = 16  # cells, past which it would be too long
_WORTH_PLANNING_TWICE = 100_000  # cells


class Table(NamedTuple):
    """`scale` times the cells, which run over the axes with the last changing fastest.

    Cells are kept as integers where they can be, because fractions are many times slower.
    """

    axes: Mapping[int, int]  # each axis, and its size
    cells: Sequence[Any]
    scale: Fraction | int = 1


def _positions(shape: Shape, start: int) -> list[int]:
    positions = [start]
    for size, stride in reversed(shape):
        if stride:
            positions = [p + step for step in range(0, size * stride, stride) for p in positions]
        else:
            positions *= size
    return positions


@lru_cache(maxsize=8192)
def _picker(shape: Shape, start: int) -> Callable[[Sequence[Any]], Sequence[Any]]:
    positions = _positions(shape, start)
    return itemgetter(*positions) if len(positions) > 1 else itemgetter(slice(start, start + 1))


def picked(cells: Sequence[Any], shape: Shape, size: int, start: int = 0) -> Sequence[Any]:
    """The `size` cells that a shape reaches. Small shapes recur, so their positions are remembered."""
    if size <= _REMEMBERED_CELLS:
        return _picker(shape, start)(cells)
    return list(map(cells.__getitem__, _positions(shape, start)))


def spread(table: Table, axes: Mapping[int, int]) -> Sequence[Any]:
    """The table's cells, repeated and reordered to run over `axes`, which include its own."""
    if list(table.axes) == list(axes):
        return table.cells
    strides, stride = {}, len(table.cells)
    for axis, size in table.axes.items():
        strides[axis] = stride = stride // size
    shape = tuple([(size, strides.get(axis, 0)) for axis, size in axes.items()])
    return picked(table.cells, shape, allowed(prod(axes.values())))


def allowed(size: int) -> int:
    if size > limits.TABLE_CELLS:
        raise LimitReached(f"a table of more than {limits.TABLE_CELLS:,} cells")
    return size


@lru_cache(maxsize=16)
def identity(size: int) -> tuple[int, ...]:
    """The cells of a square table that is 1 where its two axes agree."""
    allowed(size * size)
    return ((1,) + (0,) * size) * (size - 1) + (1,)


def weigh(budget: Budget, size: int, operands: Iterable[Sequence[Any]], is_product: bool = True) -> None:
    """Count what `size` products or sums of such cells take beyond those of short integers."""
    if not isinstance(budget, Workload):
        return
    (bits, extra), *others = map(heft, operands)
    work = 0
    for more, other in others:
        extra = max(extra, other)
        if is_product or extra:  # a fraction is also reduced
            work += extra + bits * more // (10_000 if extra else 50_000)
            bits += more
        else:
            bits = max(bits, more)
        work += bits // 256
    if size * bits > limits.TABLE_BITS:
        raise LimitReached(f"a table whose numbers have more than {limits.TABLE_BITS:,} bits in all")
    if work:
        budget.weigh(size * work)


def weigh_results(budget: Budget, table: Table) -> None:
    """Count the work of putting the cells in lowest terms, and then in decimal digits."""
    if isinstance(budget, Workload):
        bits = heft(table.cells)[0] + bits_in(table.scale)
        budget.weigh(len(table.cells) * (FRACTION_CELLS + bits * bits // 10_000))


def _combine(
    tables: Sequence[Table], operation: Callable[[Any, Any], Any], budget: Budget, axes: dict[int, int]
) -> Sequence[Any]:
    """`axes` gains those of the tables."""
    for table in tables:
        axes.update(table.axes)
    size = allowed(prod(axes.values()))
    budget.spend((size + 20) * len(tables))
    if len(tables) > 1 and type(budget) is Workload:
        weigh(budget, size, (table.cells for table in tables), operation is mul)
    cells = spread(tables[0], axes)
    for table in tables[1:]:
        cells = list(map(operation, cells, spread(table, axes)))
    return cells


def _weigh_scales(budget: Workload, tables: Iterable[Table]) -> None:
    if work := sum(bits_in(table.scale) for table in tables) ** 2 // 50_000:
        budget.weigh(work)


def _scale(tables: Sequence[Table], budget: Budget) -> Fraction | int:
    if type(budget) is Workload:
        _weigh_scales(budget, tables)
    top = bottom = 1
    for table in tables:
        top *= table.scale.numerator
        bottom *= table.scale.denominator
    return top if bottom == 1 else Fraction(top, bottom)


def multiplied(tables: Sequence[Table], budget: Budget, first: int | None = None) -> Table:
    if len(tables) == 1 and first is None:
        budget.spend(len(tables[0].cells) + 20)
        return tables[0]
    axes = {} if first is None else {first: tables[0].axes[first]}
    return Table(axes, _combine(tables or [Table({}, [1])], mul, budget, axes), _scale(tables, budget))


def added(tables: Sequence[Table], budget: Budget) -> Table:
    axes: dict[int, int] = {}
    common = lcm(*(table.scale.denominator for table in tables))
    weights = (table.scale.numerator * (common // table.scale.denominator) for table in tables)
    if type(budget) is Workload:
        for table in tables:
            weigh(budget, len(table.cells), (table.cells, [common]))
    scaled = [Table(t.axes, [cell * n for cell in t.cells]) for t, n in zip(tables, weights, strict=True)]
    return Table(axes, _combine(scaled, add, budget, axes), Fraction(1, common) if common > 1 else 1)


def inverted(table: Table, budget: Budget) -> Table:
    """A cell that is zero becomes `Undefined`."""
    if not table.scale:
        return Table({}, [reciprocal(0)])
    if len(table.cells) <= _SHARING_A_DENOMINATOR and all(type(cell) is int and cell for cell in table.cells):
        weigh(budget, 4, ([cell] for cell in table.cells))
        common, scale = lcm(*table.cells), table.scale
        cells = [common // cell for cell in table.cells]
        return Table(table.axes, cells, Fraction(scale.denominator, scale.numerator * common))
    return Table(table.axes, reciprocals(table.cells, budget), Fraction(1) / table.scale)


def reciprocals(cells: Sequence[Any], budget: Budget) -> list[Any]:
    if type(budget) is Workload:
        budget.weigh(2 * FRACTION_CELLS * len(cells))
    return [reciprocal(cell, budget) for cell in cells]


def _size(near: Neighbours, axis: int) -> int:
    return prod(near[axis].values())


def _fill(near: Neighbours, axis: int) -> int:
    """The weight of the pairs of axes that would newly share a table."""
    sizes = near[axis]
    return sum(sizes[a] * sizes[b] for a in sizes if a in near for b in sizes if b not in near[a])


def _greedy_order(
    tables: Sequence[Table], axes: Mapping[int, int], cost: Callable[[Neighbours, int], int]
) -> tuple[int, int, list[int]]:
    """The largest table, the work and the order, when the cheapest axis always goes next."""
    near = {axis: {axis: size} for axis, size in axes.items()}
    for table in tables:
        for axis in table.axes:
            if axis in near:
                near[axis].update(table.axes)
    costs = {axis: cost(near, axis) for axis in near}
    queue = sorted((price, axis) for axis, price in costs.items())
    order, sizes = [], []
    while queue:
        least, axis = heapq.heappop(queue)
        if axis not in near or least != costs[axis]:
            continue
        order.append(axis)
        sizes.append(_size(near, axis))
        if sizes[-1] > limits.TABLE_CELLS:
            break
        joined = near.pop(axis)
        touched = [other for other in joined if other in near]
        for other in touched:
            near[other].update(joined)
            del near[other][axis]
        for other in touched:
            costs[other] = cost(near, other)
            heapq.heappush(queue, (costs[other], other))
    return max(sizes), sum(sizes), order


def _order(tables: Sequence[Table], axes: Mapping[int, int], budget: Budget) -> list[int]:
    """Work past a limit is refused here, before any table is made."""
    if len(axes) == 1:
        return list(axes)
    plan = _greedy_order(tables, axes, _size)
    if (
        plan[1] > _WORTH_PLANNING_TWICE
        and sum(len(table.axes) ** 2 for table in tables) < _WORTH_PLANNING_TWICE
    ):
        plan = min(plan, _greedy_order(tables, axes, _fill))
    largest, work, order = plan
    allowed(largest)
    if work > budget.left:
        budget.spend(work)
    return order


def eliminate(
    tables: Iterable[Table], axes: Mapping[int, int], budget: Budget, tidy: Tidy = None
) -> list[Table]:
    """Sum a product of tables over the axes. `tidy` is applied to each sum."""
    tables = list(tables)
    if not axes:
        return tables
    order = _order(tables, axes, budget)
    turns, last = {axis: turn for turn, axis in enumerate(order)}, len(order)
    buckets: list[list[Table]] = [[] for _ in range(last + 1)]

    def file(table: Table) -> None:
        turn = last
        for axis in table.axes:
            if turns.get(axis, last) < turn:
                turn = turns[axis]
        buckets[turn].append(table)

    for table in tables:
        file(table)
    for turn, axis in enumerate(order):
        joined, buckets[turn] = buckets[turn] or [Table({}, [1])], []
        left = {axis: axes[axis]}
        cells = _combine(joined, mul, budget, left)
        block = len(cells) // left.pop(axis)
        total = cells[:block]
        is_heavy = type(budget) is Workload and heft(cells)[1]  # a sum of fractions grows with each
        for start in range(block, len(cells), block):
            if is_heavy:
                weigh(budget, block, (total, cells[start : start + block]), False)
            total = list(map(add, total, cells[start : start + block]))
        file(Table(left, [tidy(cell, budget) for cell in total] if tidy else total))
    first, *others = buckets[last]
    return [Table(first.axes, first.cells, _scale(tables, budget)), *(Table(t.axes, t.cells) for t in others)]
