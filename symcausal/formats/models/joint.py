"""A joint distribution given outright, as counts or as probabilities."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from math import prod

from symcausal.base.errors import listing
from symcausal.expr.nodes import Constant, Events, Prob

Cell = tuple[Constant, ...]
Weights = Mapping[Cell, Fraction | int]


def _setting(events: Events) -> tuple[tuple[str, ...], Cell]:
    pairs = sorted({(name, value) for name, value, _ in events if isinstance(value, Constant)})
    return tuple(name for name, _ in pairs), tuple(value for _, value in pairs)


def summed_out(columns: Sequence[str]) -> list[str]:
    """The note on a table's columns that the graph lacks, if there are any."""
    return [f"not in the graph, so summed out: {listing(columns)}"] if columns else []


@dataclass(frozen=True)
class Joint:
    """`weights` has the cells that aren't zero, keyed by the values of the variables in `values`."""

    values: Mapping[str, tuple[Constant, ...]]
    weights: Weights
    events: tuple[str, ...] = ()  # variables that were labelled like S and ~S
    notes: tuple[str, ...] = ()  # how the file was read, where there was a choice
    _margins: dict[tuple[str, ...], Weights] = field(default_factory=dict, compare=False, repr=False)
    _strata: dict[object, dict[Cell, Weights]] = field(default_factory=dict, compare=False, repr=False)

    @property
    def has_zeros(self) -> bool:
        return len(self.weights) < prod(map(len, self.values.values()))

    def margin(self, names: Sequence[str]) -> Weights:
        key = tuple(names)
        if key == tuple(self.values):
            return self.weights
        if key not in self._margins:
            columns = list(map(list(self.values).index, names))
            totals: Counter[Cell] = Counter()
            for cell, weight in self.weights.items():
                totals[tuple([cell[column] for column in columns])] += weight  # type: ignore[assignment]
            self._margins[key] = totals
        return self._margins[key]

    def weight(self, events: Events) -> Fraction | int:
        names, values = _setting(events)
        return self.margin(names).get(values, 0)

    def stratum(self, names: tuple[str, ...], events: Events) -> Weights:
        """The weights of some variables' values, among the rows in which the events happen."""
        given, values = _setting(events)
        if (names, given) not in self._strata:
            strata: dict[Cell, dict[Cell, Fraction | int]] = {}
            for cell, weight in self.margin(given + names).items():
                strata.setdefault(cell[: len(given)], {})[cell[len(given) :]] = weight
            self._strata[names, given] = dict(strata)
        return self._strata[names, given].get(values, {})

    def probability(self, term: Prob) -> Fraction | None:
        """Of a term with explicit values and no intervention. None if its condition never holds."""
        whole = self.weight(term.given)
        return Fraction(self.weight(term.outcomes + term.given)) / whole if whole else None

    def renamed(self, names: Mapping[str, str]) -> "Joint":
        """The margin over the variables that are given new names."""
        values = {new: self.values[old] for old, new in names.items()}
        events = tuple(names[old] for old in self.events if old in names)
        return Joint(values, self.margin(list(names)), events, self.notes)
