"""The cases of Jensen's inequality that a claim about logarithms may need."""

from collections.abc import Iterator

from symcausal.expr.binding import without_means
from symcausal.expr.nodes import (
    Addition,
    Call,
    Expr,
    Negation,
    Prob,
    Product,
    Sum,
    Symbol,
    addition,
    product,
    signed_terms,
    walk,
)
from symcausal.kernel.inequalities import jensen
from symcausal.kernel.positivity import Positivity
from symcausal.kernel.theorem import Theorem


def by_jensen(left: Expr, right: Expr, positivity: Positivity) -> Iterator[Theorem]:
    """For each weighted sum of logarithms, and for its negative. Sums with one weight are added first."""
    summands: dict[tuple[tuple[Symbol, ...], Expr], list[Expr]] = {}
    for is_added, term in signed_terms(without_means(Addition((left, Negation(right))))):
        if isinstance(term, Sum) and any(
            isinstance(node, Call) and node.name == "log" for node in walk(term)
        ):
            factors = term.body.factors if isinstance(term.body, Product) else (term.body,)
            weight = product(factor for factor in factors if isinstance(factor, Prob))
            rest = product(factor for factor in factors if not isinstance(factor, Prob))
            summands.setdefault((term.symbols, weight), []).append(rest if is_added else Negation(rest))
    for (symbols, weight), terms in summands.items():
        for summand in (addition(terms), Negation(addition(terms))):
            if theorem := jensen(symbols, weight, summand, positivity):
                yield theorem
