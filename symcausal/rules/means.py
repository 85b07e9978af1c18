"""Expectations in a chain of steps: linearity, and the way to sums and back."""

from collections.abc import Container

from symcausal.expr.binding import outcomes_in
from symcausal.expr.nodes import (
    Addition,
    Expectation,
    Expr,
    Negation,
    Outcome,
    Prob,
    Product,
    Quantity,
    Quotient,
    Sum,
    Symbol,
    addition,
    map_children,
    product,
    walk,
)
from symcausal.rules.blocks import arrange, flatten, symbols_in


def means_in(*expressions: Expr) -> list[Expectation]:
    return [node for expr in expressions for node in walk(expr) if isinstance(node, Expectation)]


def by_linearity(expr: Expr, kept: Container[Expr] = ()) -> Expr:
    """Each expectation that isn't `kept` spread over its summands, with its constant factors outside."""
    if expr in kept:
        return expr
    expr = map_children(expr, lambda child: by_linearity(child, kept))
    if not isinstance(expr, Expectation):
        return expr
    given, do = expr.given, expr.do

    def spread(body: Expr) -> Expr:
        if not outcomes_in(body):
            return body
        match body:
            case Addition(terms):
                return addition(map(spread, terms))
            case Negation(inner):
                return Negation(spread(inner))
            case Quotient(numerator, denominator) if not outcomes_in(denominator):
                return Quotient(spread(numerator), denominator)
            case Product(factors) if constant := [own for own in factors if not outcomes_in(own)]:
                return product([*constant, spread(product(own for own in factors if outcomes_in(own)))])
        return Expectation(body, given, do)

    return spread(expr.body)


def with_means(expr: Expr) -> Expr:
    """The expression with each `sum_<y> y P(y|c)` in it written `E[Y|c]`."""
    if not isinstance(expr, Sum):
        return map_children(expr, with_means)
    whole = block = flatten(expr)
    for symbol in whole.bound:
        places = [place for place, item in enumerate(block.items) if symbol in symbols_in(item)]
        if len(places) == 2 and places[1] < len(block.top):
            for value, term in (places, places[::-1]):
                if block.top[value] == Quantity(symbol) and (mean := _mean_of(symbol, block.top[term])):
                    block = block.replaced({value: None, term: mean}, [symbol])
                    break
    if block is whole:
        return map_children(expr, with_means)
    return arrange(block.replaced(dict(enumerate(map(with_means, block.items)))))


def _mean_of(symbol: Symbol, term: Expr) -> Expectation | None:
    if not isinstance(term, Prob) or len(term.outcomes) != 1 or term.outcomes[0].value != symbol:
        return None
    mean = Expectation(Quantity(Outcome(symbol.variable, term.outcomes[0].world)), term.given, term.do)
    return None if symbol in symbols_in(mean) else mean
