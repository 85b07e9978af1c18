"""Expressions as SymPy objects, built node by node and never through `sympify`."""

from typing import Any, assert_never

import sympy

from symcausal.base import limits
from symcausal.base.errors import Budget, InputError, LimitReached
from symcausal.expr.binding import as_sum, substitute, unshadow
from symcausal.expr.domains import Domains
from symcausal.expr.names import Names
from symcausal.expr.nodes import (
    Addition,
    Call,
    Constant,
    Event,
    Events,
    Expectation,
    Expr,
    Negation,
    Number,
    Outcome,
    Prob,
    Product,
    Quantity,
    Quotient,
    Sum,
    Symbol,
    Value,
    own_events,
    summed,
)
from symcausal.expr.policies import policy_of
from symcausal.expr.printer import Printer

_FUNCTIONS = {
    "log": sympy.log,
    "exp": sympy.exp,
    "=": sympy.KroneckerDelta,
    "<": lambda left, right: sympy.Piecewise((1, left < right), (0, True)),
}


class _VariablesOnly(Printer):
    """Prints a term with its variables alone, as in `P(Y|do(X))`: the name of a function of the values."""

    def event(self, event: Event) -> str:
        inner = event.value.world if isinstance(event.value, Outcome) else event.world
        return self.in_world(self.name(event.variable), event.variable, inner)


def to_sympy(expr: Expr, names: Names, domains: Domains) -> Any:
    """A term becomes a function of its values. A sum runs over the declared values, or else 0 to n_Z - 1."""
    printer, shape = Printer(names), _VariablesOnly(names)
    budget = Budget(limits.EXPRESSION_NODES, "parts")

    def value(item: Value) -> Any:
        if isinstance(item, Constant) and item.number is not None:
            return sympy.Rational(item.number.numerator, item.number.denominator)
        return sympy.Symbol(printer.value(item))

    def ordered(events: Events) -> Events:
        """By variable first, so that the order of a function's arguments doesn't depend on their values."""
        tidy = (event._replace(world=ordered(event.world)) for event in events)
        return tuple(sorted(tidy, key=lambda event: (shape.event(event), printer.event(event))))

    def sum_over(symbol: Symbol, body: Expr) -> Any:
        declared = domains.of(symbol.variable)
        if declared is None:
            count = sympy.Symbol(f"n_{symbol.variable}", integer=True, positive=True)
            return sympy.Sum(convert(body), (value(symbol), 0, count - 1))
        numbers = sorted(item.number for item in declared if item.number is not None)
        if numbers and numbers == list(range(int(numbers[0]), int(numbers[0]) + len(declared))):
            return sympy.Sum(convert(body), (value(symbol), int(numbers[0]), int(numbers[-1])))
        return sympy.Add(*(convert(substitute(body, {symbol: item})) for item in declared))

    def convert(node: Expr) -> Any:
        budget.spend(1)
        match node:
            case Prob(outcomes, given, do):
                term = Prob(ordered(outcomes), ordered(given), ordered(do))
                values = [value(e.value) for e in own_events(term) if not isinstance(e.value, Outcome)]
                return sympy.Function(shape.node(term), nonnegative=True)(*values)
            case Expectation():
                return convert(as_sum(node))
            case Quantity(item):
                return value(item)
            case Number(size):
                return sympy.Rational(size.numerator, size.denominator)
            case Sum(symbols, body):
                return sum_over(symbols[0], summed(symbols[1:], body))
            case Product(factors):
                return sympy.Mul(*map(convert, factors))
            case Quotient(numerator, denominator):
                return convert(numerator) / convert(denominator)
            case Addition(terms):
                return sympy.Add(*map(convert, terms))
            case Negation(body):
                return -convert(body)
            case Call(name, ()):
                return sympy.Symbol(name)
            case Call(name, arguments):
                name = policy.label if (policy := policy_of(node)) else name
                return (_FUNCTIONS.get(name) or sympy.Function(name))(*map(convert, arguments))
            case _:
                assert_never(node)

    try:
        return convert(unshadow(expr))
    except LimitReached as error:
        raise InputError(f"with its sums written out, the expression has {error}") from None
