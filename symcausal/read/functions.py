"""Functions that `let` defines, such as a propensity score, and averages over named variables."""

from collections.abc import Sequence
from typing import NamedTuple

from symcausal.base.errors import InputError
from symcausal.expr.binding import all_symbols, fresh_symbol, outcomes_in, substitute, with_outcomes
from symcausal.expr.nodes import (
    Expectation,
    Expr,
    Outcome,
    Prob,
    Sum,
    Symbol,
    Value,
    own_events,
    product,
    walk,
)


class Function(NamedTuple):
    parameters: tuple[Symbol, ...]
    body: Expr

    def at(self, values: Sequence[Value]) -> Expr:
        arguments = dict(zip(self.parameters, values, strict=True))
        random = {parameter for parameter, value in arguments.items() if isinstance(value, Outcome)}
        for node in walk(self.body) if random else ():
            # There a random variable would be read as one of the inner world, or of the inner expectation.
            inner = all_symbols(node.body) if isinstance(node, Expectation) else set()
            worlds = [setting.value for event in own_events(node) for setting in event.world]
            if not random.isdisjoint([*inner, *worlds]):
                raise InputError(
                    "this function takes a value here, not a random variable", advice="write it small"
                )
        return substitute(self.body, arguments)


def average(over: Prob, body: Expr, is_outermost: bool) -> Expr:
    """`E_W[body]`: the mean over just the variables named, whether the body writes them `W` or `w`."""
    symbols = [event.value for event in over.outcomes if isinstance(event.value, Symbol)]
    if len(set(symbols)) < len(over.outcomes):
        raise InputError("an expectation runs over variables, each named once", advice="write E_W[...]")
    outcomes = [Outcome(event.variable, event.world) for event in over.outcomes]
    if is_outermost and isinstance(body, Prob):  # in E_Z[P(Y|X,Z)] the other capitals are values, as outside
        body = with_outcomes(body, lambda own: own if own in outcomes or own.world else Symbol(own.variable))
    random = outcomes_in(body)
    if others := [outcome.variable for outcome in random if outcome not in outcomes]:
        advice = f"name it under the E too, write E[...], or write the value {others[0].lower()}"
        raise InputError(f"this expectation leaves {others[0]} random", advice=advice)
    if random:  # then a small letter beside the capital is some other value
        taken = {*all_symbols(body), *(event.value for event in own_events(Prob(over.given + over.do)))}
        symbols = [fresh_symbol(symbol.variable, taken) for symbol in symbols]
        body = with_outcomes(body, dict(zip(outcomes, symbols, strict=True)).__getitem__)
    events = tuple(event._replace(value=symbol) for event, symbol in zip(over.outcomes, symbols, strict=True))
    return Sum(tuple(symbols), product([body, Prob(events, over.given, over.do)]))
