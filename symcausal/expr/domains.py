"""The values that variables are declared to take."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from symcausal.expr.nodes import Constant, Symbol

BINARY = (Constant("0"), Constant("1"))


@dataclass(frozen=True)
class Domains:
    declared: Mapping[str, tuple[Constant, ...]] = field(default_factory=dict)
    binary: bool = False

    def __bool__(self) -> bool:
        return self.binary or bool(self.declared)

    def of(self, variable: str) -> tuple[Constant, ...] | None:
        """The variable's values, or None where it may have any number of them."""
        return self.declared.get(variable, BINARY if self.binary else None)

    def declared_among(self, symbols: Iterable[Symbol]) -> dict[Symbol, tuple[Constant, ...]]:
        return {symbol: values for symbol in symbols if (values := self.of(symbol.variable))}

    def with_two_valued(self, variables: Iterable[str]) -> "Domains":
        return Domains({**dict.fromkeys(variables, BINARY), **self.declared}, self.binary)
