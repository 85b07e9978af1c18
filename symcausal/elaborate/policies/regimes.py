"""A term under policies, as a sum over plain interventions: the extended g-formula.

`P(y|do(T ~ pi(t|c)))` is `sum_<t,c> pi(t|c) P(y,c|do(t))`. This holds in every structural model in which
no policy reads what it causes, so it identifies nothing.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from symcausal.base.errors import InputError
from symcausal.expr.binding import (
    all_symbols,
    free_symbols,
    fresh_symbol,
    outcomes_in,
    substitute,
    with_outcomes,
)
from symcausal.expr.nodes import (
    Call,
    Event,
    Events,
    Expectation,
    Expr,
    Outcome,
    Prob,
    Quantity,
    Quotient,
    Sum,
    Symbol,
    Value,
    is_counterfactual,
    map_children,
    product,
    summed,
    variables_of,
)
from symcausal.graph.mixed import CycleError, MixedGraph


def assigned(treatment: str) -> Symbol:
    """What stands in a policy's chance for the value that it gives."""
    return Symbol(treatment, "#assigned")


class Regime:
    """`chances` has each treatment's, with an `Outcome` for each variable that its policy reads."""

    def __init__(self, chances: dict[str, Expr], graph: MixedGraph | None) -> None:
        self.chances, self.graph = chances, graph
        self.reads = {
            name: [read.variable for read in outcomes_in(chance)] for name, chance in chances.items()
        }
        self.natural = [name for name, inputs in self.reads.items() if name in inputs]
        arrows = [(read, name) for name, inputs in self.reads.items() for read in inputs if read != name]
        # A policy replaces its treatment's causes, unless it reads what they would have led to.
        kept = [(a, b) for a, b in (graph.directed if graph else ()) if b not in chances or b in self.natural]
        try:
            self.after = MixedGraph(
                [*chances, *(end for edge in arrows + kept for end in edge)], arrows + kept
            )
        except CycleError as error:
            read, name = next(edge for edge in error.edges if edge in arrows)
            advice = "a policy reads only what is known before it acts"
            raise InputError(
                f"the policy for {name} reads {read}, which depends on {name}", None, advice
            ) from None

    def applied(self, node: Prob | Expectation) -> Expr:
        if is_counterfactual(node):
            raise InputError(
                "a potential outcome under a policy is not read", advice="write it with do alone"
            )
        if any(read.world for chance in self.chances.values() for read in outcomes_in(chance)):
            raise InputError("a policy can't read a potential outcome")
        if any(map(self._may_change, variables_of(node.given))):
            given = Prob(node.given, (), node.do)
            if isinstance(node, Prob):
                return Quotient(self._sum(Prob(node.outcomes + node.given, (), node.do)), self._sum(given))
            return Quotient(self._sum(given, node.body), self._sum(given))
        if isinstance(node, Prob):
            return self._sum(node)
        return self._sum(Prob((), node.given, node.do), node.body)

    def _may_change(self, name: str) -> bool:
        """Whether a policy may affect the variable."""
        if self.graph is None:
            return not all(self.precedes(name, treatment) for treatment in self.chances)
        return bool(self.graph.descendants(self.graph.mask(self.chances)) & self.graph.mask([name]))

    def precedes(self, name: str, treatment: str) -> bool:
        after = self.after
        return (
            name != treatment
            and {name, treatment} <= after.index.keys()
            and bool(after.ancestors(after.mask([treatment])) & after.mask([name]))
        )

    def _sum(self, term: Prob, body: Expr | None = None) -> Expr:
        """The term, times the mean of `body` given its events."""
        taken = all_symbols(product([term, *self.chances.values(), *filter(None, [body])]))
        values: dict[str, Value] = {event.variable: event.value for event in reversed(term.events)}
        bound: list[Symbol] = []

        def fresh(name: str) -> Symbol:
            bound.append(fresh_symbol(name, taken.union(bound)))
            return bound[-1]

        settings = tuple(Event(name, values.get(name) or fresh(name)) for name in self.chances)
        values |= {name: value for name, value, _ in settings}
        inputs = dict.fromkeys(read for reads in self.reads.values() for read in reads if read not in values)
        seen = tuple(Event(name, values.setdefault(name, fresh(name))) for name in inputs)
        natural = {name: fresh(name) for name in self.natural}
        chances = (_at(chance, name, values, natural) for name, chance in self.chances.items())
        outcomes = (*(event for event in term.outcomes if event not in settings), *seen)
        worlds = _Worlds(self, term.do + settings, bool(natural) or self.graph is None)
        events = (*worlds.placed(outcomes), *(Event(n, v, worlds.of(n)) for n, v in natural.items()))
        given, factors = worlds.placed(term.given), list(chances)
        if body is not None:
            inside = with_outcomes(body, lambda outcome: worlds.value_of(outcome.variable))
            factors.append(Expectation(inside, events + given, worlds.do) if outcomes_in(inside) else inside)
        return summed(bound, product([*factors, *[Prob(events, given, worlds.do)] * bool(events)]))


class _Worlds(NamedTuple):
    """Where each variable is taken. One `do` serves them all, unless they need subscripts."""

    regime: Regime
    settings: Events
    are_apart: bool

    @property
    def do(self) -> Events:
        return () if self.are_apart else self.settings

    def of(self, name: str) -> Events:
        """The settings that may come before the variable. For a treatment, that gives its natural value."""
        earlier = (
            e for e in self.settings if e.variable != name and not self.regime.precedes(name, e.variable)
        )
        return tuple(earlier) if self.are_apart else ()

    def placed(self, events: Events) -> Events:
        is_set = self.are_apart and variables_of(self.settings)
        return tuple(
            event._replace(
                world=self.settings if is_set and event.variable in is_set else self.of(event.variable)
            )
            for event in events
        )

    def value_of(self, name: str) -> Value:
        return next((e.value for e in self.settings if e.variable == name), Outcome(name, self.of(name)))


def _at(chance: Expr, treatment: str, values: dict[str, Value], natural: dict[str, Symbol]) -> Expr:
    read = {**values, treatment: natural.get(treatment, values[treatment])}
    fixed = with_outcomes(chance, lambda outcome: read[outcome.variable])
    return substitute(fixed, {assigned(treatment): values[treatment]})


def each_term(expr: Expr, change: Callable[[Prob | Expectation], Expr]) -> Expr:
    if isinstance(expr, Prob | Expectation):
        return change(expr)
    return expr if isinstance(expr, Call) else map_children(expr, partial(each_term, change=change))


def by_cases(value: Symbol, chance: Expr, term: Prob | Expectation) -> Expr:
    """`E[f(Y_{T=g(C)})]` is `sum_<t> E[I(t=g(C)) f(Y_{t})]`."""
    if isinstance(term, Prob) or value not in free_symbols(term.body):
        return term
    mean = replace(term, body=product([chance, term.body]))
    symbol = fresh_symbol(value.variable, all_symbols(mean))
    return Sum((symbol,), substitute(mean, {value: symbol}))


def following(chance: Call, term: Prob | Expectation | None) -> Expr:
    """The term, given the value that a rule assigns. With no term, that value itself."""
    (name,) = (symbol.variable for symbol in free_symbols(chance.arguments[0]))
    value: Value = (symbol := fresh_symbol(name, all_symbols(product([chance, *filter(None, [term])]))))
    factor = replace(term, given=(Event(name, value), *term.given)) if term else Quantity(value)
    return Sum((symbol,), product([substitute(chance, {assigned(name): value}), factor]))
