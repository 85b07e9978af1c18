"""Putting the names that `let` gave back into an expression, for printing."""

from collections.abc import Hashable, Sequence
from itertools import islice, product
from typing import NamedTuple

from symcausal.expr.binding import substitute
from symcausal.expr.nodes import Call, Expectation, Expr, Prob, Quantity, Symbol, events_in, map_children

_MOST_ARGUMENT_CHOICES = 64


class NamedExpression(NamedTuple):
    """`e(l) = P(A=1|l)`: a name, its parameters, and what it stands for."""

    name: str
    parameters: tuple[Symbol, ...]
    body: Expr

    @property
    def call(self) -> Call:
        return Call(self.name, tuple(map(Quantity, self.parameters)))


def with_names(expr: Expr, definitions: Sequence[NamedExpression]) -> Expr:
    """The expression with a call wherever it has what a name stands for. Later names are tried first."""
    for definition in reversed(definitions):
        if type(definition.body) is type(expr):
            events = events_in(expr)
            choices = (
                dict.fromkeys(event.value for event in events if event.variable == parameter.variable)
                for parameter in definition.parameters
            )
            for values in islice(product(*choices), _MOST_ARGUMENT_CHOICES):
                instance = substitute(definition.body, dict(zip(definition.parameters, values, strict=True)))
                if _unordered(instance) == _unordered(expr):
                    return Call(definition.name, tuple(map(Quantity, values)))
    return map_children(expr, lambda child: with_names(child, definitions))


def _unordered(expr: Expr) -> Hashable:
    if isinstance(expr, Prob):
        return frozenset(expr.outcomes), frozenset(expr.given), frozenset(expr.do)
    if isinstance(expr, Expectation):
        return expr.body, frozenset(expr.given), frozenset(expr.do)
    return expr
