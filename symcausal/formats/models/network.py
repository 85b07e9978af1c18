"""A concrete causal model: one table of exact probabilities for each variable, hidden causes included."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from math import lcm
from typing import Any, NamedTuple

from symcausal.base import limits
from symcausal.expr.nodes import Constant
from symcausal.graph.mixed import MixedGraph


class Conditional(NamedTuple):
    """Rows run over the parents' values, the last changing fastest. Columns are the variable's values."""

    parents: tuple[str, ...]
    rows: Sequence[Sequence[Fraction]]

    @property
    def is_deterministic(self) -> bool:
        return all(1 in row for row in self.rows)

    def as_integers(self) -> tuple[list[Any], Fraction]:
        """The cells over a common denominator, if all are numbers, and the scale that restores them."""
        cells = [cell for row in self.rows for cell in row]
        if not set(map(type, cells)) <= {int, Fraction}:
            return cells, Fraction(1)
        denominator = 1
        for each in {cell.denominator for cell in cells}:
            denominator = lcm(denominator, each)
            if denominator.bit_length() * len(cells) > limits.SCALED_BITS:
                return cells, Fraction(1)
        return [cell.numerator * (denominator // cell.denominator) for cell in cells], Fraction(
            1, denominator
        )


@dataclass(frozen=True)
class Network:
    values: Mapping[str, tuple[Constant, ...]]
    tables: Mapping[str, Conditional]
    latent: tuple[str, ...] = ()

    @cached_property
    def graph(self) -> MixedGraph:
        edges = [(parent, name) for name, table in self.tables.items() for parent in table.parents]
        return MixedGraph(self.tables, edges, latent=self.latent)

    @cached_property
    def integers(self) -> dict[str, tuple[list[Any], Fraction]]:
        """`as_integers` of the tables that evaluation has needed so far."""
        return {}

    @cached_property
    def with_zeros(self) -> int:
        """The variables whose tables rule something out."""
        return self.graph.mask(name for name, table in self.tables.items() if not all(map(all, table.rows)))
