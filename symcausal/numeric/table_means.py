"""Means in a table of observations, at a cost that follows its rows and not its variables' values."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from math import lcm

from symcausal.expr.binding import free_symbols, outcomes_in, substitute, unshadow
from symcausal.expr.nodes import (
    Addition,
    Constant,
    Expectation,
    Expr,
    Negation,
    Outcome,
    Prob,
    Product,
    Quantity,
    Quotient,
    Sum,
    Symbol,
    Value,
    children,
    generic_event,
    is_causal,
    map_children,
    product,
    summed,
    variables_in,
    walk,
)
from symcausal.formats.models.joint import Joint
from symcausal.model.evaluate import Calculator, Fixed
from symcausal.model.numbers import Cell, NotANumber, Undefined
from symcausal.model.tables import Table, multiplied
from symcausal.numeric.term_by_term import evaluation_budget

_ROWS = -1  # the axis


def _is_plain(body: Expr) -> bool:
    """Whether the expression is a function of values alone."""
    return not any(
        isinstance(node, Expectation | Sum) or (isinstance(node, Prob) and not node.is_indicator)
        for node in walk(body)
    )


class _ByRow(Calculator):
    """Evaluates a function of some columns in every row at once."""

    def __init__(self, columns: dict[str, Sequence[Constant]], count: int) -> None:
        super().__init__({}, (), evaluation_budget())
        self._columns, self._axis = columns, {_ROWS: count}

    def _column(self, value: Value) -> Sequence[Value]:
        return self._columns[value.variable] if isinstance(value, Outcome) else [value] * self._axis[_ROWS]

    def _term(self, term: Prob, fixed: Fixed) -> list[Table]:
        pairs = zip(self._column(term.outcomes[0].value), self._column(term.given[0].value), strict=True)
        return [Table(self._axis, [int(first == second) for first, second in pairs])]

    def _quantity(self, value: Value, fixed: Fixed) -> Table:
        if not isinstance(value, Outcome):
            return super()._quantity(value, fixed)
        numbers = self._argument(Quantity(value), fixed).cells
        if str in map(type, numbers):
            raise NotANumber("a value that is a word is used as a number")
        scale = lcm(*{number.denominator for number in numbers})
        return Table(
            self._axis, [n.numerator * (scale // n.denominator) for n in numbers], Fraction(1, scale)
        )

    def _argument(self, expr: Expr, fixed: Fixed) -> Table:
        if not (isinstance(expr, Quantity) and isinstance(expr.value, Outcome)):
            return super()._argument(expr, fixed)
        column = self._columns[expr.value.variable]
        return Table(self._axis, [value.text if (n := value.number) is None else n for value in column])

    def total(self, body: Expr, weights: Sequence[Cell]) -> Cell:
        _, cells, scale = multiplied([Table(self._axis, weights), *self._tables(body, {})], self.budget)
        return sum(cells) * scale


def table_mean(joint: Joint, mean: Expectation) -> Cell | None:
    """Of a function of the table's columns, given explicit values. None for any other mean."""
    if is_causal(mean) or not _is_plain(mean.body) or not joint.values.keys() >= set(variables_in(mean)):
        return None
    if not all(isinstance(event.value, Constant) for event in mean.given):
        return None
    names = tuple(outcome.variable for outcome in outcomes_in(mean.body))
    rows = {cell: weight for cell, weight in joint.stratum(names, mean.given).items() if weight}
    if not rows:
        return Undefined("zero", Prob(tuple(map(generic_event, names)), mean.given))
    by_row = _ByRow(dict(zip(names, zip(*rows, strict=True), strict=True)), len(rows))
    return by_row.total(mean.body, list(rows.values())) * (Fraction(1) / sum(rows.values()))


def as_means(total: Sum, many: Sequence[Symbol], formula: Callable[[Prob], Expr | Undefined]) -> Expr | None:
    """With the symbols `many` summed inside a term: `sum_<y,z> y P(y|z) P(z)` as `sum_<z> E[Y|z] P(z)`.

    `formula` puts a term in the observed distribution. None unless the sum is linear in such terms.
    """

    def observed(expr: Expr) -> Expr:
        if isinstance(expr, Prob) and has_many(expr) and not isinstance(found := formula(expr), Undefined):
            return found
        return expr if isinstance(expr, Expectation) else map_children(expr, observed)

    def has_many(expr: Expr) -> bool:
        return not set(many).isdisjoint(free_symbols(expr))

    def is_linear(expr: Expr) -> bool:
        parts = list(filter(has_many, children(expr)))
        match expr:
            case Prob(outcomes, given, do):
                values = [event.value for event in outcomes]
                return all(values.count(symbol) == 1 for symbol in many) and not has_many(Prob((), given, do))
            case Addition(terms):
                return len(parts) == len(terms) and all(map(is_linear, terms))
            case Quotient(_, denominator) if has_many(denominator):
                return False
            case Product() | Quotient() | Sum() | Negation():
                return len(parts) == 1 and is_linear(parts[0])
        return False

    def folded(expr: Expr) -> Expr:
        if not (has_many(expr) and isinstance(expr, Prob)):
            return map_children(expr, folded) if has_many(expr) else expr
        others = tuple(event for event in expr.outcomes if event.value not in many)
        at = {s: Outcome(name, world) for s in many for name, value, world in expr.outcomes if value == s}
        mean = Expectation(substitute(product(weights), at), others + expr.given, expr.do)
        return product([mean, *([Prob(others, expr.given, expr.do)] if others else [])])

    whole = unshadow(Sum(total.symbols, observed(total.body)))
    if not isinstance(whole, Sum) or whole.symbols != total.symbols or is_causal(whole):
        return None
    factors = whole.body.factors if isinstance(whole.body, Product) else (whole.body,)
    weights = [factor for factor in factors if has_many(factor) and _is_plain(factor)]
    rest = product(factor for factor in factors if factor not in weights)
    if not weights or not is_linear(rest):
        return None
    return summed((symbol for symbol in total.symbols if symbol not in many), folded(rest))
