"""Putting a document's numbers into an expression."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from symcausal.base import limits
from symcausal.base.errors import Budget, LimitReached
from symcausal.expr.assumptions import Values
from symcausal.expr.binding import as_sum, free_symbols, outcomes_in, substitute
from symcausal.expr.nodes import (
    Addition,
    Call,
    Constant,
    Expectation,
    Expr,
    Negation,
    Number,
    Prob,
    Product,
    Quantity,
    Quotient,
    Sum,
    children,
    is_causal,
    kept,
    map_children,
    number,
    walk,
)
from symcausal.kernel.setting import Setting
from symcausal.model.facts import written_out
from symcausal.model.numbers import Undefined
from symcausal.numeric.given import Derived, GivenNumbers
from symcausal.numeric.knowledge import Knowledge

ARITHMETIC = (Addition, Product, Quotient, Negation)


def operands(expr: Expr) -> Iterator[Expr]:
    """The terms, means, sums, functions and numerals that the arithmetic joins."""
    if isinstance(expr, ARITHMETIC):
        for child in children(expr):
            yield from operands(child)
    else:
        yield expr


@kept
def is_figure(expr: Expr) -> bool:
    """Whether the expression has nothing but numerals and constants."""
    return all(
        isinstance(part, Number) or (isinstance(part, Call) and not part.arguments) for part in operands(expr)
    )


def with_sums_written_out(expr: Expr, given: GivenNumbers) -> Derived:
    """A sum stays where its variable's values are unknown, or where it is too long."""
    uses = 0

    def values_of(name: str) -> tuple[Constant, ...]:
        nonlocal uses
        values = given.values_of(name)
        uses |= given.bit(Values(name, values)) if values else 0
        return values

    with suppress(LimitReached):
        if any(isinstance(node, Sum) for node in walk(expr)):
            return Derived(written_out(expr, values_of, Budget(limits.WORKED_PRODUCTS, "products")), uses)
    return Derived(expr)


class ValuesPutIn:
    """What the numbers don't give is left as it is."""

    def __init__(self, given: GivenNumbers, setting: Setting) -> None:
        self.given, self._setting = given, setting
        self._done: dict[Expr, Derived] = {}

    def __call__(self, expr: Expr) -> Derived:
        if isinstance(expr, Number):
            return Derived(expr)
        if expr not in self._done:
            self._done[expr] = Derived(expr)  # a constant may be given in terms of itself
            found = self.given.stated(expr) or self._derived(expr)
            if found and not isinstance(expr, ARITHMETIC):
                if self.given.has_constants:
                    found = self._then(found)
                # A sum of one, so that a given number isn't taken for a rounded result.
                found = Derived(Addition((found.formula,)), found.uses)
            self._done[expr] = found or Derived(expr)
        return self._done[expr]

    def _then(self, first: Derived) -> Derived:
        second = self(first.formula)
        return Derived(second.formula, first.uses | second.uses)

    def _derived(self, expr: Expr) -> Derived | None:
        if isinstance(expr, ARITHMETIC):
            uses = 0
            for child in children(expr):
                uses |= self(child).uses
            return Derived(map_children(expr, lambda child: self(child).formula), uses)
        if isinstance(expr, Prob) and (found := self.given.probability(expr)):
            return found
        rewritten = (self._then(step) for step in self._rewritings(expr) if step.formula != expr)
        return next((found for found in rewritten if is_figure(found.formula)), None)

    def _rewritings(self, expr: Expr) -> Iterator[Derived]:
        match expr:
            case Quantity(Constant() as value) if value.number is not None:
                yield Derived(number(value.number))
            case Sum():
                yield with_sums_written_out(expr, self.given)
            case Prob() if self._setting.graph and is_causal(expr):
                formula = Knowledge(self._setting).formula(expr)
                if not isinstance(formula, Undefined):
                    idle = [symbol for symbol in free_symbols(formula) if symbol not in free_symbols(expr)]
                    values = {s: known[0] for s in idle if (known := self.given.values_of(s.variable))}
                    yield Derived(substitute(formula, values))
            case Expectation(body):
                random = [child for child in children(body) if outcomes_in(child)]
                is_scaled = isinstance(body, Product) and len(random) == 1
                if isinstance(body, Addition | Negation) or is_scaled:
                    yield Derived(map_children(body, lambda c: replace(expr, body=c) if c in random else c))
                yield Derived(as_sum(expr))
