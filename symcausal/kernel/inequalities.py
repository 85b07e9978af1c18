"""Inequalities that hold in every model: squares, Cauchy-Schwarz and Jensen."""

from collections import Counter

from symcausal.expr.nodes import (
    ZERO,
    Addition,
    Call,
    Expectation,
    Expr,
    Number,
    Prob,
    Product,
    Quotient,
    Sum,
    Symbol,
    children,
    product,
)
from symcausal.kernel.positivity import Positivity
from symcausal.kernel.theorem import Grounds, Theorem, certify


def nonnegative(expr: Expr) -> Theorem | None:
    """A sum, product, quotient or mean of squares and probabilities is not negative."""
    return certify(expr, ">=", ZERO, Grounds()) if _is_nonnegative(expr) else None


def _is_nonnegative(expr: Expr) -> bool:
    match expr:
        case Product(factors):
            return all(count % 2 == 0 or _is_nonnegative(part) for part, count in Counter(factors).items())
        case Sum() | Expectation() | Addition() | Quotient():
            return all(map(_is_nonnegative, children(expr)))
        case Call(name, _, is_fixed):
            return name in ("exp", "=", "<") or (is_fixed and name in ("abs", "sqrt"))
        case Number(value):
            return value >= 0
    return isinstance(expr, Prob)


def cauchy_schwarz(first: Expr, second: Expr, group: Expectation) -> Theorem:
    """`E[f g]^2 <= E[f^2] E[g^2]`, with each mean taken under the conditions of `group`."""
    mixed, *squares = (
        Expectation(product(pair), group.given, group.do)
        for pair in ((first, second), (first, first), (second, second))
    )
    return certify(product([mixed, mixed]), "<=", product(squares), Grounds())


def jensen(
    symbols: tuple[Symbol, ...], weight: Expr, summand: Expr, positivity: Positivity
) -> Theorem | None:
    """A weighted mean is at most the logarithm of the mean of the exponentials."""
    if not positivity.is_positive(weight):
        return None
    total = Sum(symbols, weight)
    mean = Quotient(Sum(symbols, product([weight, Call("exp", (summand,))])), total)
    return certify(
        Sum(symbols, product([weight, summand])), "<=", product([total, Call("log", (mean,))]), Grounds()
    )
