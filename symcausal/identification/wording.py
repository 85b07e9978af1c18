"""Choosing among equal formulas by how they read."""

from collections import Counter
from collections.abc import Callable

from symcausal.expr.binding import all_symbols, fresh_symbol, substitute
from symcausal.expr.nodes import (
    Addition,
    Event,
    Events,
    Expr,
    Negation,
    Outcome,
    Prob,
    Quantity,
    Quotient,
    Symbol,
    Value,
    map_children,
    own_events,
    walk,
)
from symcausal.rules.blocks import arrange, flatten, key

_QUOTIENT_COST, _SPLIT_MEAN_COST, _LEADING_MINUS_COST = 2, 3, 3


def reading_cost(expr: Expr) -> int:
    """The variables that a reader meets, and more for each thing that a textbook would avoid."""
    nodes = list(walk(expr))
    values = sum(isinstance(node, Quantity) and isinstance(node.value, Symbol) for node in nodes)
    first = expr.terms[0] if isinstance(expr, Addition) else expr
    return (
        sum(len(own_events(node)) for node in nodes)
        + _QUOTIENT_COST * sum(isinstance(node, Quotient) for node in nodes)
        + _SPLIT_MEAN_COST * values
        + _LEADING_MINUS_COST * isinstance(first, Negation)
    )


def factored(expr: Expr) -> Expr:
    """Each difference of two sums that differ in one factor, as one sum over the difference."""
    expr = map_children(expr, factored)
    match expr:
        case Addition((added, Negation(taken))):
            first, second = flatten(added), flatten(taken)
            if first.bound and set(first.bound) == set(second.bound) and not (first.bottom or second.bottom):
                here, there = (Counter(map(key, block.top)) for block in (first, second))
                if (here - there).total() == (there - here).total() == 1 < len(first.top):
                    place = next(at for at, item in enumerate(first.top) if key(item) in here - there)
                    other = next(item for item in second.top if key(item) in there - here)
                    return arrange(first.replaced({place: Addition((first.top[place], Negation(other)))}))
    return expr


def as_a_special_case(term: Prob, formula_of: Callable[[Prob], Expr]) -> Expr:
    """The formula for a term with a symbol in place of each value that it sets, at those values.

    So `Y(0,M(0))` gets the mediation formula, as `Y(1,M(0))` does, and a contrast of the two factors.
    """
    values: dict[Symbol, Value] = {}
    taken = all_symbols(term)

    def opened(world: Events) -> Events:
        settings = []
        for name, value, _ in world:
            if isinstance(value, Outcome):
                value = Outcome(name, opened(value.world))
            else:
                values[symbol := fresh_symbol(name, {*taken, *values})] = value
                value = symbol
            settings.append(Event(name, value))
        return tuple(settings)

    outcomes = tuple(event._replace(world=opened(event.world)) for event in term.outcomes)
    return substitute(formula_of(Prob(outcomes, term.given, term.do)), values)
