"""An expression multiplied out into joint probabilities, by way of its normal form."""

from collections.abc import Callable, Iterable
from fractions import Fraction

from symcausal.base.errors import Budget
from symcausal.expr.nodes import (
    Call,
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
from symcausal.kernel.forms import (
    VARIABLE,
    Applied,
    Atom,
    Comparison,
    Factor,
    Polynomial,
    Rational,
    Same,
    Total,
)
from symcausal.kernel.functions import FIXED, decode, word_of
from symcausal.kernel.normal import Normalizer


def in_joints(
    expr: Expr, joint: Callable[[Events], Expr], budget: Budget, graph: MixedGraph | None = None
) -> Expr:
    """An equal expression, with what sums to 1 or cancels gone, and `joint(events)` for each probability.

    With a graph these are its factors, and each event has its variable's parents as its subscript.
    """
    normalizer = Normalizer(graph)
    normalizer.start(budget, expr)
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
        for part, exponent in atoms:
            top += [atom(part)] * exponent if exponent > 0 else []
            bottom += [atom(part)] * -exponent if exponent < 0 else []
        size = Quotient(product(top), product(bottom)) if bottom else product(top)
        return Negation(size) if coefficient < 0 else size

    def atom(part: Atom) -> Expr:
        if isinstance(part, Factor):
            return joint(tuple(event(output, world) for _, output, world in sorted(part.events)))
        if isinstance(part, Total):
            symbols = [symbol for code in sorted(part.bound) if isinstance(symbol := value(code), Symbol)]
            return Sum(tuple(symbols), monomial(part.body))
        if isinstance(part, Polynomial):
            return addition(monomial(*term) for term in sorted(part.terms, key=lambda term: term[1] < 0))
        if isinstance(part, Comparison):
            return Call(
                "=" if part.is_equality else "<", (number(Fraction(part.threshold)), monomial(*part.subject))
            )
        if isinstance(part, Applied):
            text, arguments = decode(part.name), tuple(monomial(*argument) for argument in part.arguments)
            word = word_of(part)
            return Quantity(word) if word else Call(text[1:], arguments, text[0] == FIXED)
        codes = sorted(part.values)
        if isinstance(part, Same):
            return indicator(name(codes[0]), value(codes[0]), value(codes[1]))
        return Quantity(value(codes[0]))

    return monomial(form.monomial.items(), form.coefficient)
