"""The exact value of an expression in a model."""

from collections import Counter
from collections.abc import Mapping
from fractions import Fraction
from itertools import product

from symcausal.errors import Budget, LimitReached
from symcausal.expr.binding import as_sum
from symcausal.expr.nodes import (
    Addition,
    Constant,
    Events,
    Expectation,
    Expr,
    Independence,
    Negation,
    Number,
    Prob,
    Product,
    Quantity,
    Quotient,
    Sum,
    Symbol,
    Value,
)
from symcausal.graph.separation import holds
from symcausal.kernel.forms import VARIABLE, Mechanism
from symcausal.kernel.terms import Unrolling, uncancelled
from symcausal.kernel.values import Values
from symcausal.model.network import Network
from symcausal.model.tables import Table, added, eliminate, inverted, multiplied

Fixed = Mapping[int, int]  # for each symbol that has a value, the position of that value


class Evaluator:
    """Evaluates in a model whose observed distribution is positive.

    An expression that divides by zero, for any value of a summed symbol, raises `ZeroDivisionError`.
    """

    def __init__(self, network: Network, budget: Budget) -> None:
        self.network = network
        self.graph = network.graph
        self.budget = budget
        self.codes = Values(self.graph.names)
        self._integers: dict[str, tuple[list[int], Fraction]] = {}

    def value(self, expr: Expr, at: Mapping[Symbol, Constant]) -> Fraction:
        values = self.network.values
        fixed = {self.codes.code(s.variable, s): values[s.variable].index(value) for s, value in at.items()}
        _, (cell,), scale = multiplied(self._tables(expr, fixed), self.budget)
        return Fraction(cell * scale)

    def satisfies(self, claim: Independence) -> bool:
        if holds(self.graph, claim):
            return True
        left, right = claim.equation()
        return not any(multiplied(self._tables(Addition((left, Negation(right))), {}), self.budget).cells)

    def _domain(self, code: int) -> tuple[Constant, ...]:
        return self.network.values[self.graph.names[code & VARIABLE]]

    def _position(self, code: int, fixed: Fixed) -> int | None:
        return self._domain(code).index(self.codes.constants[code]) if code < 0 else fixed.get(code)

    def _tables(self, expr: Expr, fixed: Fixed) -> list[Table]:
        """Tables whose product is the expression, with an axis for each symbol that isn't fixed."""
        match expr:
            case Prob():
                return self._term(expr, fixed)
            case Product(factors):
                return [table for factor in factors for table in self._tables(factor, fixed)]
            case Quotient(numerator, denominator):
                return [*self._tables(numerator, fixed), *map(inverted, self._tables(denominator, fixed))]
            case Sum(symbols, body):
                axes = {self.codes.code(s.variable, s): len(self.network.values[s.variable]) for s in symbols}
                inner = {code: position for code, position in fixed.items() if code not in axes}
                return eliminate(self._tables(body, inner), axes, self.budget)
            case Addition(terms):
                return [added([multiplied(self._tables(t, fixed), self.budget) for t in terms], self.budget)]
            case Negation(body):
                return [*self._tables(body, fixed), Table({}, [-1])]
            case Number(value):
                return [Table({}, [1], value)]
            case Quantity(value):
                return [self._quantity(value, fixed)]
            case Expectation():
                return self._tables(as_sum(expr), fixed)

    def _quantity(self, value: Value, fixed: Fixed) -> Table:
        if isinstance(value, Constant):
            table = Table({}, [value.number])
        else:
            code = self.codes.code(value.variable, value)
            table = self._slice([constant.number for constant in self._domain(code)], [code], fixed)
        if None in table.cells:
            raise LimitReached("a value that is a word is used as a number")
        return table

    def _term(self, term: Prob, fixed: Fixed) -> list[Table]:
        unrolling = Unrolling(self.graph, self.codes, term, uncancelled(self.graph, term))

        def probability(events: Events) -> list[Table]:
            mechanisms, agreements, hidden = unrolling.of(events)
            own = {code: fixed[code] for code in unrolling.written if code in fixed}
            if not term.is_simple:
                self._require_functions(mechanisms)
            tables = [self._mechanism(mechanism, own) for mechanism in mechanisms]
            for pair in agreements:
                sides = product(self._domain(pair[0]), repeat=2)
                tables.append(self._slice([int(first == second) for first, second in sides], list(pair), own))
            return eliminate(tables, {code: len(self._domain(code)) for code in hidden}, self.budget)

        return [
            *probability(term.outcomes + term.given),
            *map(inverted, probability(term.given) if term.given else ()),
        ]

    def _require_functions(self, mechanisms: list[Mechanism]) -> None:
        for variable, worlds in Counter(mechanism[0] for mechanism in mechanisms).items():
            name = self.graph.names[variable]
            if worlds > 1 and not self.network.tables[name].is_deterministic:
                raise LimitReached(f"the table of {name} doesn't fix how it acts in several worlds at once")

    def _mechanism(self, mechanism: Mechanism, fixed: Fixed) -> Table:
        variable, output, inputs = mechanism
        name = self.graph.names[variable]
        table = self.network.tables[name]
        if name not in self._integers:
            self._integers[name] = table.as_integers()
        cells, scale = self._integers[name]
        by_parent = {self.graph.names[code & VARIABLE]: code for code in inputs}
        axes, chosen, _ = self._slice(
            cells, [*(by_parent[parent] for parent in table.parents), output], fixed
        )
        return Table(axes, chosen, scale)

    def _slice(self, cells: list[int] | list[Fraction | None], codes: list[int], fixed: Fixed) -> Table:
        """The part of a full table over `codes` in which the fixed ones have their values."""
        axes: dict[int, int] = {}
        positions = [0]
        for code in codes:
            size, position = len(self._domain(code)), self._position(code, fixed)
            if position is None:
                axes[code] = size
            chosen = range(size) if position is None else (position,)
            positions = [start * size + offset for start in positions for offset in chosen]
        self.budget.spend(len(positions) + 20)
        return Table(axes, [cells[position] for position in positions])
