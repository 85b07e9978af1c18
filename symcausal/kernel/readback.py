"""An expression multiplied out into joint probabilities, by way of its normal form."""

from collections.abc import Callable, Iterable
from fractions import Fraction

from symcausal.base.errors import Budget
from symcausal.expr.nodes import (
    Event,
    Events,
    Expr,
    Negation,
    Quantity,
    Quotient,
    Sum,
    Symbol,
    Value,
    addition,
    indicator,
    number,
    product,
)
from symcausal.graph.mixed import MixedGraph
from symcausal.kernel.forms import VARIABLE, Atom, Factor, Polynomial, Rational, Same, Total
from symcausal.kernel.normal import Normalizer


def in_joints(
    expr: Expr, joint: Callable[[Events], Expr], budget: Budget, graph: MixedGraph | None = None
) -> Expr:
    """An equal expression, with what sums to 1 or cancels gone, and `joint(events)` for each probability.

    With a graph these are its factors, and each event has its variable's parents as its subscript.
    """
    normalizer = Normalizer(graph)
    normalizer.algebra.budget = budget
    form, values = normalizer.form(expr), normalizer.values
    written = values.written()

    def name(code: int) -> str:
        return values.variables[code & VARIABLE]

    def value(code: int) -> Value:
        return written.get(code) or Symbol(name(code), f"#{code}")

    def event(code: int, world: Iterable[int] = ()) -> Event:
        return Event(name(code), value(code), tuple(map(event, world)))

    def monomial(atoms: Iterable[tuple[Atom, int]], coefficient: Rational = 1) -> Expr:
        top, bottom = [number(abs(Fraction(coefficient)))] * (abs(coefficient) != 1), []
        for own, exponent in atoms:
            top += [atom(own)] * exponent if exponent > 0 else []
            bottom += [atom(own)] * -exponent if exponent < 0 else []
        size = Quotient(product(top), product(bottom)) if bottom else product(top)
        return Negation(size) if coefficient < 0 else size

    def atom(own: Atom) -> Expr:
        if isinstance(own, Factor):
            return joint(tuple(event(output, world) for _, output, world in sorted(own.events)))
        if isinstance(own, Total):
            symbols = [symbol for code in sorted(own.bound) if isinstance(symbol := value(code), Symbol)]
            return Sum(tuple(symbols), monomial(own.body))
        if isinstance(own, Polynomial):
            return addition(monomial(*term) for term in sorted(own.terms, key=lambda term: term[1] < 0))
        codes = sorted(own.values)
        if isinstance(own, Same):
            return indicator(name(codes[0]), value(codes[0]), value(codes[1]))
        return Quantity(value(codes[0]))

    return monomial(form.monomial.items(), form.coefficient)
