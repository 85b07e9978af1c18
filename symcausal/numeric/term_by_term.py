"""Evaluating an expression where there is no whole model, and variables may have unknown values."""

from collections.abc import Callable, Mapping, Sequence

from symcausal.base.errors import Budget
from symcausal.expr.domains import Domains
from symcausal.expr.nodes import Constant, Expectation, Expr, Prob, Quantity, Sum, Value
from symcausal.expr.printer import plain
from symcausal.model.evaluate import Calculator, Fixed
from symcausal.model.facts import OTHER, Fact, mentioned_values
from symcausal.model.numbers import Cell, Undefined, Workload
from symcausal.model.tables import Table, Tidy


def evaluation_budget() -> Budget:
    return Workload()


class KnownValues(dict[str, tuple[Constant, ...]]):
    """An undeclared variable has the values that facts mention, and `OTHER`."""

    def __init__(self, domains: Domains, facts: Sequence[Fact]) -> None:
        super().__init__()
        self.domains = domains
        self.mentioned = mentioned_values(facts)
        self._sets: dict[str, frozenset[Constant]] = {}

    def __missing__(self, name: str) -> tuple[Constant, ...]:
        self[name] = self.domains.of(name) or (*self.mentioned.get(name, ()), OTHER)
        return self[name]

    def as_set(self, name: str) -> frozenset[Constant]:
        if name not in self._sets:
            self._sets[name] = frozenset(self[name])
        return self._sets[name]

    def is_open(self, name: str) -> bool:
        return self[name][-1] == OTHER


def undeclared(name: str) -> str:
    return f"the values of {plain.name(name)} are not declared (write values {plain.name(name)}: 0, 1)"


class TermByTerm(Calculator):
    """Evaluates an expression from the values of its terms.

    Without `mean`, a mean is taken as the sum that it stands for. `stated` has the values of larger parts.
    """

    def __init__(
        self,
        values: KnownValues,
        tidy: Tidy,
        probability: Callable[[Expr], Cell],
        mean: Callable[[Expr], Cell] | None = None,
        stated: Mapping[Expr, Cell] | None = None,
    ) -> None:
        super().__init__(values, (), evaluation_budget(), tidy)
        self._is_open, self._probability, self._mean, self._stated = values.is_open, probability, mean, stated

    def _term(self, term: Prob, fixed: Fixed) -> list[Table]:
        return [self._tabulated(term, self._probability)]

    def _unknown(self, name: str) -> Table:
        return Table({}, [Undefined("missing", None, undeclared(name))])

    def _quantity(self, value: Value, fixed: Fixed) -> Table:
        if not isinstance(value, Constant) and self._is_open(value.variable):
            return self._unknown(value.variable)
        return super()._quantity(value, fixed)

    def _tables(self, expr: Expr, fixed: Fixed) -> list[Table]:
        if self._mean and isinstance(expr, Expectation):
            return [self._tabulated(expr, self._mean)]
        if self._stated and not isinstance(expr, Prob | Quantity) and expr in self._stated:
            return [Table({}, [self._stated[expr]])]
        for symbol in expr.symbols if isinstance(expr, Sum) else ():
            if self._is_open(symbol.variable):
                return [self._unknown(symbol.variable)]
        return super()._tables(expr, fixed)
