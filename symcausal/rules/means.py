"""Expectations in a chain of steps: linearity, iterated expectation, and the way to sums and back."""

from collections.abc import Container

from symcausal.base.allowance import charge
from symcausal.expr.binding import outcomes_in, substitute, with_outcomes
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
from symcausal.rules.blocks import Block, arrange, flatten, fraction, merged, symbols_in
from symcausal.rules.probability import chain_rule, without
from symcausal.rules.summands import signed, summands_of


def means_in(*expressions: Expr) -> list[Expectation]:
    return [node for expr in expressions for node in walk(expr) if isinstance(node, Expectation)]


def by_linearity(expr: Expr, kept: Container[Expr] = ()) -> Expr:
    """Each expectation that isn't `kept` spread over its summands, with its constant factors outside."""
    if expr in kept:
        return expr
    expr = map_children(expr, lambda child: by_linearity(child, kept))
    return _spread(expr, expr.body) if isinstance(expr, Expectation) else expr


def _spread(mean: Expectation, body: Expr) -> Expr:
    if not outcomes_in(body):
        return body
    match body:
        case Addition(terms):
            return addition(_spread(mean, term) for term in terms)
        case Negation(inner):
            return Negation(_spread(mean, inner))
        case Quotient(numerator, denominator) if not outcomes_in(denominator):
            return Quotient(_spread(mean, numerator), denominator)
        case Product(factors) if constant := [factor for factor in factors if not outcomes_in(factor)]:
            return product([*constant, _spread(mean, product(filter(outcomes_in, factors)))])
    return Expectation(body, mean.given, mean.do)


def with_means(expr: Expr) -> Expr:
    """The expression with each `sum_<y> f(y) P(y|c)` in it written `E[f(Y)|c]`."""
    if not isinstance(expr, Sum):
        return map_children(expr, with_means)
    whole = block = flatten(expr)
    for term in whole.top:
        if isinstance(term, Prob) and term in block.top:
            block = _with_mean_over(term, block) or block
    if block is whole:
        return map_children(expr, with_means)
    return arrange(block.replaced(dict(enumerate(map(with_means, block.items)))))


def in_means(expr: Expr) -> Expr:
    """`with_means`, once the chain rule has given each averaged value a term of its own."""

    def split(node: Expr) -> Expr:
        node = map_children(node, split)
        if not isinstance(node, Sum):
            return node
        block = flatten(node)
        numbers = {item.value for item in walk(node) if isinstance(item, Quantity)}.intersection(block.bound)
        for place, term in enumerate(block.top):
            if isinstance(term, Prob):
                others = tuple(event for event in term.outcomes if event.value not in numbers)
                if 0 < len(others) < len(term.outcomes):
                    return merged(block.replaced({place: chain_rule(term, others)}))
        return node

    return with_means(split(expr))


def _with_mean_over(term: Prob, block: Block) -> Block | None:
    """The block with a mean for the term, if its outcomes are summed and occur in no other term."""
    outcomes = {v: Outcome(name, world) for name, v, world in term.outcomes if isinstance(v, Symbol)}
    charge(len(block.items) // 2)
    weight = block.top.index(term)
    places = [p for p, item in enumerate(block.items) if p != weight and outcomes.keys() & symbols_in(item)]
    body = product(block.items[place] for place in places)
    if (
        len(outcomes) < len(term.outcomes)
        or not outcomes.keys() <= symbols_in(body).intersection(block.bound)
        or max(places) >= len(block.top)
        or any(isinstance(node, Prob | Expectation | Sum) for node in walk(body))
        or outcomes_in(body)
    ):
        return None
    mean = Expectation(substitute(body, outcomes), term.given, term.do)
    if outcomes.keys() & symbols_in(mean):
        return None
    return block.replaced({**dict.fromkeys(places), weight: mean}, outcomes)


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
