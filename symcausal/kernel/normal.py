"""Expressions to normal forms, and the comparison of two of them."""

from collections.abc import Sequence
from enum import IntEnum
from functools import partial, reduce

from symcausal.base import limits
from symcausal.base.errors import Budget
from symcausal.expr.binding import as_sum
from symcausal.expr.nodes import (
    Addition,
    Call,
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
    own_events,
    variables_of,
)
from symcausal.expr.policies import normalized, policy_of
from symcausal.graph.mixed import MixedGraph
from symcausal.kernel.comparisons import compare
from symcausal.kernel.forms import (
    ZERO,
    Atom,
    Form,
    Same,
    Total,
    add,
    freeze,
    multiply,
    negate,
    numeral,
    power,
    same,
)
from symcausal.kernel.functions import (
    FIXED,
    UNKNOWN,
    apply,
    constant,
    encode,
    exponential,
    with_powers_merged,
)
from symcausal.kernel.summation import Algebra
from symcausal.kernel.terms import Unrolling, uncancelled
from symcausal.kernel.values import ValueCodes


def work_budget(amount: int = limits.KERNEL_WORK) -> Budget:
    return Budget(amount, "steps of algebra")


class Reach(IntEnum):
    """What a graph describes. Of any other term it says nothing."""

    OBSERVATIONS = 0
    INTERVENTIONS = 1
    COUNTERFACTUALS = 2


class Normalizer:
    """Normal forms that hold however many values the variables have."""

    def __init__(self, graph: MixedGraph | None, reach: Reach = Reach.COUNTERFACTUALS) -> None:
        self.values = ValueCodes(graph.names if graph else ())
        self.algebra = Algebra(graph.siblings if graph else (), self.values, work_budget())
        self.graph = graph
        self.reach = reach
        self._known: dict[Expr, Form] = {}

    @property
    def key(self) -> object:
        """All that its forms depend on."""
        graph = self.graph
        return graph and (graph.names, tuple(graph.parents), tuple(graph.siblings)), self.reach

    def start(self, budget: Budget, *equation: Expr) -> None:
        self.algebra.budget = budget
        self.values.read(*equation)
        if len(self._known) > limits.SHARED_FORMS:
            self._known.clear()

    def form(self, expr: Expr) -> Form:
        form = self._known.get(expr)
        if form is None:
            questions = self.values.questions
            form = self._form(expr)
            if questions == self.values.questions:
                self._known[expr] = form
        self.algebra.budget.spend(1)
        return form

    def _form(self, expr: Expr) -> Form:
        budget = self.algebra.budget
        match expr:
            case Prob():
                return self._term(expr)
            case Product(factors):
                return with_powers_merged(multiply([self.form(factor) for factor in factors]), budget)
            case Sum(symbols, body):
                return self._sum(symbols, body)
            case Quotient(numerator, denominator):
                quotient = multiply((self.form(numerator), power(self.form(denominator), -1, budget)))
                return with_powers_merged(quotient, budget)
            case Addition(terms):
                return add([self.form(term) for term in terms], budget)
            case Negation(body):
                return negate(self.form(body))
            case Number(value):
                return numeral(value)
            case Quantity(Constant() as value):
                return constant(value)
            case Quantity(Symbol() | Outcome() as value):
                return self.algebra.magnitude(self.values.code(value.variable, value))
            case Expectation():
                return self.form(as_sum(expr))
            case Call():
                policy = policy_of(expr)
                return self.form(normalized(expr, policy)) if policy else self._call(expr)
        raise TypeError(f"not an expression: {expr!r}")

    def _term(self, term: Prob) -> Form:
        if term.is_indicator:
            return same(*(self.values.code(name, value) for name, value, _ in term.events))
        graph = self.graph if self.graph and self._describes(self.graph, term) else None
        only = uncancelled(graph, term) if graph else None
        unrolling = Unrolling(graph, self.values, term, only)

        def probability(events: Events) -> Form:
            mechanisms, agreements, hidden = unrolling.of(events)
            joint = self.algebra.joint(mechanisms)
            if agreements:
                joint = multiply([joint, *(same(*pair) for pair in agreements)])
            return self.algebra.total(joint, hidden)

        numerator = probability(term.outcomes + term.given)
        # Mechanisms that are summed over all their outputs add up to 1.
        if not term.given or (graph and only and not only & graph.mask(variables_of(term.given))):
            return numerator
        return multiply((numerator, power(probability(term.given), -1, self.algebra.budget)))

    def _describes(self, graph: MixedGraph, term: Prob) -> bool:
        events = own_events(term)
        level = Reach.COUNTERFACTUALS if len(events) > len(term.events) else bool(term.do)
        return level <= self.reach and all(event.variable in graph.index for event in events)

    def _sum(self, symbols: Sequence[Symbol], body: Expr) -> Form:
        return self.algebra.total(self.form(body), [self.values.code(s.variable, s) for s in symbols])

    def _call(self, call: Call) -> Form:
        name, arguments, budget = call.name, call.arguments, self.algebra.budget
        if name == "exp" and len(arguments) == 1:
            return with_powers_merged(self._exp(arguments[0]), budget)
        forms = [self.form(argument) for argument in arguments]
        if call.is_fixed and name in ("max", "min") and len(forms) > 1:
            return reduce(partial(self._extreme, name == "max"), forms)
        if name in ("=", "<"):
            return compare(add((forms[1], negate(forms[0])), budget), name == "=", self.values, budget)
        return apply(encode((FIXED if call.is_fixed or name == "log" else UNKNOWN) + name), forms, budget)

    def _extreme(self, is_greatest: bool, first: Form, second: Form) -> Form:
        gap = add((second, negate(first)), self.algebra.budget)
        is_second = compare(gap if is_greatest else negate(gap), False, self.values, self.algebra.budget)
        return add((first, multiply((is_second, gap))), self.algebra.budget)

    def _exp(self, exponent: Expr) -> Form:
        """`exp(log a)` is `a`, since a written logarithm is of something positive."""
        match exponent:
            case Addition(terms):
                return multiply([self._exp(term) for term in terms])
            case Negation(body):
                return power(self._exp(body), -1, self.algebra.budget)
            case Call("log", (argument,)):
                self.form(exponent)  # which may be undefined
                return self.form(argument)
        factors = exponent.factors if isinstance(exponent, Product) else ()
        logs = (factor for factor in factors if isinstance(factor, Call) and factor.name == "log")
        positive = [freeze(self.form(log.arguments[0])) for log in logs]
        return exponential(self.form(exponent), self.algebra.budget, positive)

    def apart(self, form: Form, distinct: frozenset[int]) -> Form:
        """The form where these symbols all differ."""

        def change(atom: Atom) -> Form:
            if isinstance(atom, Same) and atom.values <= distinct:
                return ZERO
            inner = distinct - atom.bound if isinstance(atom, Total) else distinct
            return self.algebra.rebuilt(atom, lambda part: self.apart(part, inner))

        return self.algebra.mapped(form, change)
