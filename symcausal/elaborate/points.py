"""Arithmetic in percentage points, with the sign on its result alone: `P(A) = 90 * 0.2 + 40 * 0.8 = 50%`."""

from collections.abc import Sequence
from fractions import Fraction
from math import prod

from symcausal.expr.arithmetic import value_at
from symcausal.expr.nodes import Expr, Number, Prob, Product, Quotient, signed_terms, walk
from symcausal.syntax.notation import Decorated, Notation, descendants, numeral_of, unbracketed

HUNDRED = Number(Fraction(100))


def percent_of(node: Notation) -> str | None:
    """The numeral of a plain percentage."""
    return numeral_of(node.base) if isinstance(node, Decorated) and node.sign == "%" else None


def has_percent(tree: Notation) -> bool:
    return any(isinstance(node, Decorated) and node.sign == "%" for node in descendants(tree))


def ends_in_percent(trees: Sequence[Notation]) -> bool:
    """Whether a chain's result is a percentage, and it has no other percent sign."""
    return percent_of(unbracketed(trees[-1])) is not None and not any(map(has_percent, trees[:-1]))


def is_of_probabilities(expr: Expr) -> bool:
    return all(isinstance(term, Prob) for _, term in signed_terms(expr))


def is_in_points(expr: Expr, result: Number) -> bool:
    """Whether arithmetic is far too large for its result because its numerals are. `3/2` is just a slip."""
    value = value_at(expr, {})
    if value is None or not 1 < value <= 100 or value <= 10 * result.value:
        return False
    is_ratio = isinstance(expr, Quotient) and isinstance(expr.numerator, Number)
    return not is_ratio and bool(_large_numerals(expr))


def shows_points(expr: Expr, others: Sequence[Notation]) -> bool:
    """Whether the large numerals are surely percentages. The 4 of `4 * 0.3` may be a count.

    They are if 100 is among them, if they are only added or averaged, or if each has the sign elsewhere.
    """
    large = _large_numerals(expr)
    weights = [_weight(term) for _, term in signed_terms(expr)]
    is_mixture = len(weights) > 1 and all(weights) and (set(weights) == {1} or sum(weights) == 1)
    if is_mixture or (100 in large and not isinstance(expr, Number)):
        return True
    signed = (percent_of(node) for tree in others for node in descendants(tree))
    return large <= {Fraction(text) for text in signed if text and text.replace(".", "", 1).isdecimal()}


def _large_numerals(expr: Expr) -> set[Fraction]:
    return {node.value for node in walk(expr) if isinstance(node, Number) and node.value > 1}


def _weight(term: Expr) -> Fraction:
    """What multiplies a term's one large factor. 0 if it has none, or several."""
    sizes = [value_at(each, {}) or 0 for each in (term.factors if isinstance(term, Product) else [term])]
    small = [size for size in sizes if size <= 1]
    return Fraction(prod(small)) if len(small) == len(sizes) - 1 else Fraction(0)
