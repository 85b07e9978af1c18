"""Steps with `<` or `>` in an event, which the shape of a distribution may make true."""

from collections.abc import Collection
from itertools import combinations

from symcausal.expr.assumptions import Relation
from symcausal.expr.nodes import (
    ZERO,
    Call,
    Constant,
    Event,
    Expr,
    Outcome,
    Prob,
    Quantity,
    Sum,
    Symbol,
    variables_in,
    walk,
)
from symcausal.numeric.calculation import exact_value


class Thresholds:
    """What a step's `<` and `>` compare. A continuous or symmetric variable may make it true."""

    def __init__(self, *sides: Expr) -> None:
        nodes = [node for side in sides for node in walk(side)]
        summed = {symbol for node in nodes if isinstance(node, Sum) for symbol in node.symbols}

        def as_variable(expr: Expr) -> Expr:
            is_summed = isinstance(expr, Quantity) and isinstance(expr.value, Symbol) and expr.value in summed
            return Quantity(Outcome(variables_in(expr)[0])) if is_summed else expr

        calls = (node for node in nodes if isinstance(node, Call) and node.name == "<")
        self._ordered = list(
            dict.fromkeys((as_variable(call.arguments[0]), as_variable(call.arguments[1])) for call in calls)
        )
        self._limits = list(
            dict.fromkeys(
                (subject, limit)
                for pair in self._ordered
                for subject, limit in (pair, pair[::-1])
                if _is_random(subject) and not _is_random(limit)
            )
        )

    def rest_on_prose(self, discrete: Collection[str]) -> bool:
        """Whether symmetry, the order of two limits, or ties of a continuous variable decide the step."""
        has_ties = any(
            pair[::-1] in self._ordered and not any(name in discrete for name in variables_in(*pair))
            for pair in self._ordered
        )
        return has_ties or any(
            subject == other and _are_opposite_or_unordered(first, second)
            for (subject, first), (other, second) in combinations(self._limits, 2)
        )

    def without_ties(self) -> list[Relation]:
        """That no variable is exactly at a numeral which it is compared with."""
        values = ((variables_in(subject)[0], exact_value(limit)) for subject, limit in self._limits)
        return [
            Relation(Prob((Event(name, Constant(str(value))),)), "=", ZERO)
            for name, value in values
            if value is not None and value.denominator == 1
        ]


def _is_random(expr: Expr) -> bool:
    return isinstance(expr, Quantity) and isinstance(expr.value, Outcome)


def _are_opposite_or_unordered(first: Expr, second: Expr) -> bool:
    values = exact_value(first), exact_value(second)
    return values[0] is None or values[1] is None or values[0] == -values[1]
