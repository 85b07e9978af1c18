"""Expressions as SymPy objects, built node by node and never through `sympify`."""

from typing import Any

import sympy

from symcausal.expr.binding import as_sum, unshadow
from symcausal.expr.names import Names
from symcausal.expr.nodes import (
    Addition,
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
)
from symcausal.expr.printer import Printer


class _Shape(Printer):
    """Prints a term with its variables alone, as in `P(Y|do(X))`: the name of a function of the values."""

    def event(self, event: Event) -> str:
        inner = event.value.world if isinstance(event.value, Outcome) else event.world
        return self.in_world(self.name(event.variable), inner)


def to_sympy(expr: Expr, names: Names) -> Any:
    """A term becomes a function of its values, and a sum runs over the numbered values 0 to n_Z - 1."""
    printer, shape = Printer(names), _Shape(names)

    def value(item: Value) -> Any:
        if isinstance(item, Constant) and item.number is not None:
            return sympy.Rational(item.number.numerator, item.number.denominator)
        return sympy.Symbol(printer.value(item))

    def ordered(events: Events) -> Events:
        return tuple(sorted(events, key=printer.event))

    def convert(node: Expr) -> Any:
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
                return sympy.Sum(convert(body), *((value(s), 0, _count(s) - 1) for s in reversed(symbols)))
            case Product(factors):
                return sympy.Mul(*map(convert, factors))
            case Quotient(numerator, denominator):
                return convert(numerator) / convert(denominator)
            case Addition(terms):
                return sympy.Add(*map(convert, terms))
            case Negation(body):
                return -convert(body)

    return convert(unshadow(expr))


def _count(symbol: Symbol) -> Any:
    return sympy.Symbol(f"n_{symbol.variable}", integer=True, positive=True)
