"""Expressions to normal forms, and the comparison of two of them."""

from collections.abc import Iterable, Sequence

from symcausal.base import limits
from symcausal.base.errors import Budget, LimitReached
from symcausal.expr.binding import as_sum
from symcausal.expr.nodes import (
    Addition,
    Constant,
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
    is_counterfactual,
)
from symcausal.graph.mixed import MixedGraph
from symcausal.kernel.forms import (
    ZERO,
    Atom,
    Form,
    Magnitude,
    Polynomial,
    Rational,
    Same,
    add,
    is_zero,
    multiply,
    negate,
    power,
    same,
    single,
)
from symcausal.kernel.summation import Algebra
from symcausal.kernel.terms import Unrolling, uncancelled
from symcausal.kernel.values import Values


def work_budget(amount: int = limits.KERNEL_WORK) -> Budget:
    return Budget(amount, "steps of algebra")


class Normalizer:
    """Normal forms that hold however many values the variables have.

    A graph that isn't causal describes only the observed distribution, and says nothing of other worlds.
    """

    def __init__(self, graph: MixedGraph | None, is_causal: bool = True) -> None:
        self.values = Values(graph.names if graph else ())
        self.algebra = Algebra(graph.siblings if graph else (), work_budget())
        self.graph = graph
        self.is_causal = is_causal
        self._known: dict[Prob, Form] = {}

    def equal(self, left: Expr, right: Expr, budget: Budget) -> bool:
        """True only if the two agree wherever both are defined."""
        self.algebra.budget = budget
        first, second = self.form(left), self.form(right)
        if first == second:
            return True
        difference = add((first, negate(second)), budget)
        return is_zero(
            self._with_free_symbols_apart(difference.monomial.items(), difference.coefficient), budget
        )

    def form(self, expr: Expr) -> Form:
        budget = self.algebra.budget
        match expr:
            case Prob():
                form = self._known.get(expr)
                if form is None:
                    form = self._known[expr] = self._term(expr)
                budget.spend(1)
                return form
            case Product(factors):
                return multiply([self.form(factor) for factor in factors])
            case Sum(symbols, body):
                return self._sum(symbols, body)
            case Quotient(numerator, denominator):
                return multiply((self.form(numerator), power(self.form(denominator), -1, budget)))
            case Addition(terms):
                return add([self.form(term) for term in terms], budget)
            case Negation(body):
                return negate(self.form(body))
            case Number(value):
                return Form(value, {})
            case Quantity(Constant() as value):
                if value.number is None:
                    raise LimitReached(f"the value {value.text} is used as a number")
                return Form(value.number, {})
            case Quantity(Symbol() | Outcome() as value):
                return single(Magnitude(frozenset([self.values.code(value.variable, value)])))
            case Expectation():
                return self.form(as_sum(expr))
        raise TypeError(f"not an expression: {expr!r}")

    def _term(self, term: Prob) -> Form:
        if term.is_indicator:
            return same(*(self.values.code(name, value) for name, value, _ in term.events))
        graph = self.graph if self.is_causal or not (term.do or is_counterfactual(term)) else None
        unrolling = Unrolling(graph, self.values, term, uncancelled(graph, term) if graph else None)

        def probability(events: Events) -> Form:
            mechanisms, agreements, hidden = unrolling.of(events)
            joint = self.algebra.joint(mechanisms)
            if agreements:
                joint = multiply([joint, *(same(*pair) for pair in agreements)])
            return self.algebra.total(joint, hidden)

        numerator = probability(term.outcomes + term.given)
        if not term.given:
            return numerator
        return multiply((numerator, power(probability(term.given), -1, self.algebra.budget)))

    def _sum(self, symbols: Sequence[Symbol], body: Expr) -> Form:
        return self.algebra.total(self.form(body), [self.values.code(s.variable, s) for s in symbols])

    def _with_free_symbols_apart(self, monomial: Iterable[tuple[Atom, int]], coefficient: Rational) -> Form:
        """Use what holds of a whole equation's free symbols: two of one variable are different values."""
        parts = [Form(coefficient, {})]
        for atom, exponent in monomial:
            form = single(atom)
            if isinstance(atom, Same) and min(atom.values) >= 0:
                return ZERO
            if isinstance(atom, Polynomial):
                form = add([self._with_free_symbols_apart(*term) for term in atom.terms], self.algebra.budget)
            elif isinstance(atom, Magnitude) and (code := min(atom.values)) < 0:
                form = self.form(Quantity(self.values.constants[code]))
            parts.append(power(form, exponent, self.algebra.budget))
        return multiply(parts)
