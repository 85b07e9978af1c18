"""Expectations in a chain of steps: linearity, iterated expectation, and the way to sums and back."""

from collections.abc import Container

from symcausal.expr.binding import outcomes_in, with_outcomes
from symcausal.expr.nodes import (
    ONE,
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
    children,
    map_children,
    product,
    walk,
)
from symcausal.rules.blocks import arrange, flatten, fraction, merged, symbols_in
from symcausal.rules.probability import without
from symcausal.rules.summands import signed, summands_of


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
            case Product(factors) if constant := [factor for factor in factors if not outcomes_in(factor)]:
                return product(
                    [*constant, spread(product(factor for factor in factors if outcomes_in(factor)))]
                )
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


def iterated(node: Expr) -> Expr | None:
    """`E[X E[Y|X,c]|c]` as `E[X Y|c]`."""
    if not isinstance(node, Expectation):
        return None
    block = flatten(node.body)
    for place, inner in enumerate(block.top):
        if isinstance(inner, Expectation) and not block.bound and set(inner.do) == set(node.do):
            added = without(inner.given, node.given)
            rest = block.replaced({place: None})
            if (
                added
                and set(node.given) <= set(inner.given)
                and all(event.value == Outcome(event.variable, event.world) for event in added)
                and set(outcomes_in(merged(rest))) <= {event.value for event in added}
            ):
                return Expectation(merged(block.replaced({place: inner.body})), node.given, node.do)
    return None


def multiplied_out(node: Expr) -> Expr | None:
    """A mean spread over all the summands of its body, with what its conditions fix taken outside."""
    if not isinstance(node, Expectation):
        return None
    known = {Outcome(name, world): value for name, value, world in node.given}

    def is_known(item: Expr) -> bool:
        return known.keys() >= set(outcomes_in(item))

    def mean(summand: Expr) -> Expr:
        block = flatten(summand)
        if block.bound:
            return Expectation(summand, node.given, node.do)
        fixed = fraction(*([item for item in side if is_known(item)] for side in block[1:]))
        varying = fraction(*([item for item in side if not is_known(item)] for side in block[1:]))
        factors = [with_outcomes(fixed, known.__getitem__)] * (fixed != ONE)
        return product([*factors, *[Expectation(varying, node.given, node.do)] * (varying != ONE)])

    spread = signed([(negative, mean(summand)) for negative, summand in summands_of(node.body)])
    return None if isinstance(spread, Expectation) else spread


def depth_of_means(expr: Expr) -> int:
    return isinstance(expr, Expectation) + max(map(depth_of_means, children(expr)), default=0)
