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
from symcausal.kernel.values import ValueCodes


def in_joints(
    expr: Expr, joint: Callable[[Events], Expr], budget: Budget, graph: MixedGraph | None = None
) -> Expr:
    """An equal expression, with what sums to 1 or cancels gone, and `joint(events)` for each probability.

    With a graph these are its factors, and each event has its variable's parents as its subscript.
    """
    normalizer = Normalizer(graph)
    normalizer.start(budget, expr)
    form = normalizer.form(expr)
    return _FormWriter(normalizer.values, joint).monomial(form.monomial.items(), form.coefficient)


class _FormWriter:
    def __init__(self, values: ValueCodes, joint: Callable[[Events], Expr]) -> None:
        self.variables, self.written, self.joint = values.variables, values.written(), joint

    def name(self, code: int) -> str:
        return self.variables[code & VARIABLE]

    def value(self, code: int) -> Value:
        return self.written.get(code) or Symbol(self.name(code), f"#{code}")

    def event(self, code: int, world: Iterable[int] = ()) -> Event:
        return Event(self.name(code), self.value(code), tuple(map(self.event, world)))

    def monomial(self, atoms: Iterable[tuple[Atom, int]], coefficient: Rational = 1) -> Expr:
        top, bottom = [number(abs(Fraction(coefficient)))] * (abs(coefficient) != 1), []
        for part, exponent in atoms:
            top += [self.atom(part)] * exponent if exponent > 0 else []
            bottom += [self.atom(part)] * -exponent if exponent < 0 else []
        size = Quotient(product(top), product(bottom)) if bottom else product(top)
        return Negation(size) if coefficient < 0 else size

    def atom(self, part: Atom) -> Expr:
        if isinstance(part, Factor):
            return self.joint(tuple(self.event(output, world) for _, output, world in sorted(part.events)))
        if isinstance(part, Total):
            symbols = [
                symbol for code in sorted(part.bound) if isinstance(symbol := self.value(code), Symbol)
            ]
            return Sum(tuple(symbols), self.monomial(part.body))
        if isinstance(part, Polynomial):
            return addition(self.monomial(*term) for term in sorted(part.terms, key=lambda term: term[1] < 0))
        if isinstance(part, Comparison):
            return Call(
                "=" if part.is_equality else "<",
                (number(Fraction(part.threshold)), self.monomial(*part.subject)),
            )
        if isinstance(part, Applied):
            text, arguments = (
                decode(part.name),
                tuple(self.monomial(*argument) for argument in part.arguments),
            )
            word = word_of(part)
            return Quantity(word) if word else Call(text[1:], arguments, text[0] == FIXED)
        codes = sorted(part.values)
        if isinstance(part, Same):
            return indicator(self.name(codes[0]), self.value(codes[0]), self.value(codes[1]))
        return Quantity(self.value(codes[0]))
