"""pandas and Polars data frames, through their methods alone, so that neither is imported."""

from collections import Counter
from copy import copy
from decimal import Decimal
from fractions import Fraction
from numbers import Real
from typing import Any

from symcausal.base import limits
from symcausal.base.errors import InputError
from symcausal.expr.names import Names, fold
from symcausal.expr.nodes import Constant
from symcausal.expr.values import in_order, numeral
from symcausal.formats.models.joint import Cell, Joint, summed_out
from symcausal.formats.models.sheet import number_text, value_of
from symcausal.formats.models.table_csv import COUNT, FLOAT_ERROR, PROBABILITY


def is_frame(thing: object) -> bool:
    return any(kind.__module__.partition(".")[0] in ("pandas", "polars") for kind in type(thing).__mro__)


def _value(item: Any, name: str) -> Constant:
    """True and False are 1 and 0, and a float is the decimal that it prints as."""
    if isinstance(item, Real | Decimal):
        if Decimal(text := str(int(item) if isinstance(item, int) else item)).is_finite():
            return numeral(text)
    elif str(item).strip() and (isinstance(item, str) or str(item) not in ("None", "<NA>", "NaT")):
        return value_of(str(item).strip())
    raise InputError(f"a value of {name} is missing or infinite", advice="fill it in, or drop those rows")


class Frame:
    """A row for each observation, or for each cell with a column of counts or probabilities."""

    def __init__(self, frame: Any) -> None:
        if hasattr(type(frame), "collect"):  # Polars' lazy frame
            frame = frame.collect()
        if getattr(getattr(frame, "columns", None), "name", None) and frame.index.name:  # a crosstab
            frame = frame.stack()
        if hasattr(type(frame), "reset_index") and any(frame.index.names):
            frame = frame.reset_index(name=frame.name or "count") if frame.ndim == 1 else frame.reset_index()
        if not hasattr(frame, "columns"):
            raise InputError(f"a model is a data frame, not a {type(frame).__name__}")
        self._frame = copy(frame)
        self._columns = {str(column): column for column in frame.columns}
        if not len(frame) or not 0 < len(self._columns) <= limits.TABLE_VARIABLES:
            raise InputError(f"a table has rows, and 1 to {limits.TABLE_VARIABLES:,} variables")
        if len(self._columns) < len(frame.columns):
            raise InputError("two columns of the data frame have the same name")
        self._joints: dict[tuple[str, ...], Joint] = {}

    def _items(self, name: str) -> list[Any]:
        return list(self._frame[self._columns[name]].to_list())

    def _weight_column(self, variables: Names) -> str | None:
        named = (n for kind in (COUNT, PROBABILITY) for n in self._columns if kind.fullmatch(fold(n)))
        for name in (name for name in named if not variables.find(name) and len(self._columns) > 1):
            items = set(self._items(name))
            is_variable = name.isalpha() and len(name) == 1 and items <= {0, 1}  # called N or P
            if not is_variable and not any(isinstance(item, str) for item in items):
                return name
        return None

    def joint(self, variables: tuple[str, ...]) -> Joint:
        """A column that is among the `variables` is never taken for weights."""
        if variables not in self._joints:
            self._joints[variables] = self._joint(Names(variables))
        return self._joints[variables]

    def _joint(self, variables: Names) -> Joint:
        weight = self._weight_column(variables)
        columns = [name for name in self._columns if name != weight]
        names = list(filter(variables.find, columns)) or columns
        read = [*names, *filter(None, [weight])]
        rows = Counter(zip(*map(self._items, read), strict=True))
        known = [
            {item: _value(item, name) for item in dict.fromkeys(column)}
            for name, column in zip(read, zip(*rows, strict=True), strict=True)
        ]
        weights: dict[Cell, Fraction | int] = {}
        for row, count in rows.items():
            cell = tuple(map(dict.__getitem__, known, row))
            size = cell[-1].number if weight else 1
            if size is None or size < 0:
                raise InputError(f"a count or probability can't be {cell[-1].text}")
            key = cell[: len(names)]
            weights[key] = weights.get(key, 0) + count * (size.numerator if size.denominator == 1 else size)
        if not (total := Fraction(sum(weights.values()))):
            raise InputError("every count is zero")
        if (
            weight
            and not COUNT.fullmatch(fold(weight))
            and min(abs(total - 1), abs(total / 100 - 1)) > FLOAT_ERROR
        ):
            raise InputError(f"the probabilities in {weight} sum to {number_text(total)}, not 1")
        notes = [f"the column {weight} is taken as the weight of each row"] * bool(
            weight and weight != "count"
        )
        values = {name: in_order(list(seen.values())) for name, seen in zip(names, known, strict=False)}
        return Joint(values, weights, (), (*notes, *summed_out([n for n in columns if n not in names])))
