"""The squares whose means may make up the gap between the sides of an inequality."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from symcausal.expr.binding import as_sum, outcomes_in
from symcausal.expr.nodes import (
    ONE,
    Addition,
    Expectation,
    Expr,
    Negation,
    Number,
    Prob,
    Product,
    children,
    product,
    signed_terms,
    walk,
)
from symcausal.kernel.inequalities import cauchy_schwarz, nonnegative
from symcausal.kernel.theorem import Theorem


def by_squares(left: Expr, right: Expr) -> Iterator[Theorem]:
    """Those that are written, then the variance of each quantity that is squared, then pairs of them."""
    gap = Addition((left, Negation(right)))
    roots: dict[Expectation, dict[Expr, None]] = {}
    for mean in (*_means(gap), Expectation(gap)):
        for _, term in signed_terms(mean.body):
            if (root := _root(term)) is not None:
                roots.setdefault(replace(mean, body=ONE), {})[root] = None
    if not any(map(_root, walk(gap))):
        return
    yield from filter(None, (nonnegative(term) for _, term in signed_terms(gap) if _has_square(term)))
    for group, found in roots.items():
        for root in filter(outcomes_in, found):
            yield from _squares(group, _centred(root, group), replace(group, body=root))
    for group, found in roots.items():
        for first, second in combinations(found, 2):
            if bool(outcomes_in(first)) == bool(outcomes_in(second)):
                for one, other in ((first, second), (_centred(first, group), _centred(second, group))):
                    yield from _squares(group, Addition((one, Negation(other))), Addition((one, other)))
                    yield cauchy_schwarz(one, other, group)


def _means(expr: Expr) -> Iterator[Expectation]:
    """An inner one comes with symbols for the values that the outer one averages over."""
    if isinstance(expr, Expectation):
        yield expr
    for child in (as_sum(expr),) if isinstance(expr, Expectation) else children(expr):
        yield from _means(child)


def _root(term: Expr) -> Expr | None:
    """What a product has twice, numerals aside."""
    counts = Counter(term.factors if isinstance(term, Product) else ())
    halves = [part for part, count in counts.items() for _ in range(count // 2) if type(part) is not Number]
    return product(halves) if halves and not all(isinstance(half, Prob) for half in halves) else None


def _has_square(term: Expr) -> bool:
    return any(isinstance(_root(node), Addition) for node in walk(term))


def _centred(quantity: Expr, group: Expectation) -> Expr:
    return Addition((quantity, Negation(replace(group, body=quantity))))


def _squares(group: Expectation, *quantities: Expr) -> Iterator[Theorem]:
    return filter(None, (nonnegative(replace(group, body=Product((each, each)))) for each in quantities))
