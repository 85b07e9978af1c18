"""The numbers that the kernel knows variables and values by."""

from collections.abc import Sequence

from symcausal.base.errors import LimitReached
from symcausal.expr.nodes import Constant, Expr, Outcome, Value, events_in
from symcausal.kernel.forms import LABEL, VARIABLE


class ValueCodes:
    def __init__(self, variables: Sequence[str]) -> None:
        self.variables = list(variables)
        self._indices = {name: index for index, name in enumerate(variables)}
        self._codes: dict[tuple[str, Value], int] = {}
        self._labels: dict[tuple[int, bool], int] = {}
        self.constants: dict[int, Constant] = {}
        self._equation: Sequence[Expr] = ()
        self._named: list[int] | None = None
        self.questions = 0  # about the equation. A form that asked one may differ in the next equation

    def read(self, *equation: Expr) -> None:
        """Start on an equation. The explicit values in its events are ones that their variables take."""
        self._equation, self._named = equation, None

    def named_beside(self, value: int) -> list[int]:
        """The explicit values that the equation names, of this value's variable."""
        self.questions += 1
        if self._named is None:
            self._named = self.named_in(*self._equation)
        return [code for code in self._named if code & VARIABLE == value & VARIABLE]

    def named_in(self, *expressions: Expr) -> list[int]:
        events = events_in(*expressions)
        return sorted({self.code(e.variable, e.value) for e in events if type(e.value) is Constant})

    def index(self, variable: str) -> int:
        if variable not in self._indices:
            if len(self.variables) == LABEL:
                raise LimitReached(f"more than {LABEL:,} variables")
            self._indices[variable] = len(self.variables)
            self.variables.append(variable)
        return self._indices[variable]

    def written(self) -> dict[int, Value]:
        return {code: value for (_, value), code in self._codes.items()}

    def code(self, variable: str, value: Value) -> int:
        code = self._codes.get((variable, value))
        if code is None:
            if isinstance(value, Outcome):
                raise LimitReached(f"{variable} is used as a random variable outside an expectation")
            index, is_constant = self.index(variable), isinstance(value, Constant)
            earlier = self._labels.get((index, is_constant), 0)
            self._labels[index, is_constant] = earlier + 1
            code = self._codes[variable, value] = index + LABEL * (-1 - earlier if is_constant else earlier)
            if isinstance(value, Constant):
                self.constants[code] = value
        return code
