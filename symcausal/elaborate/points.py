"""Arithmetic in percentage points, with the sign on its result alone: `P(A) = 90 * 0.2 + 40 * 0.8 = 50%`."""

from collections.abc import Sequence

from symcausal.expr.arithmetic import value_at
from symcausal.expr.nodes import Expr, Number, Prob, Quotient, signed_terms, walk
from symcausal.syntax.notation import Decorated, Notation, descendants, numeral_of, unbracketed


def _is_percent(node: Notation) -> bool:
    return isinstance(node, Decorated) and node.sign == "%"


def ends_in_percent(first: Expr, trees: Sequence[Notation]) -> bool:
    """Whether a chain gives probabilities a percentage, and has no other percent sign."""
    last = unbracketed(trees[-1])
    return (
        isinstance(last, Decorated)
        and _is_percent(last)
        and numeral_of(last.base) is not None
        and all(isinstance(term, Prob) for _, term in signed_terms(first))
        and not any(_is_percent(node) for tree in trees[:-1] for node in descendants(tree))
    )


def is_in_points(expr: Expr) -> bool:
    """Whether arithmetic is too large for a probability because its numerals are. `3/2` is just a slip."""
    value = value_at(expr, {})
    if value is None or not 1 < value <= 100:
        return False
    is_ratio = isinstance(expr, Quotient) and isinstance(expr.numerator, Number)
    return not is_ratio and any(isinstance(node, Number) and node.value > 1 for node in walk(expr))
