"""The smallest parts in which two sides of the same build differ, and slips of the pen in a side."""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

from symcausal.expr.binding import free_symbols, outcomes_in
from symcausal.expr.nodes import (
    ONE,
    ZERO,
    Addition,
    Call,
    Expectation,
    Expr,
    Negation,
    Number,
    Prob,
    Product,
    Quantity,
    Quotient,
    Sum,
    Symbol,
    addition,
    children,
    product,
    signed_terms,
    terms_of,
    variables_in,
    variables_of,
    walk,
)
from symcausal.rules.blocks import key
from symcausal.rules.steps import positions

Pair = tuple[Expr, Expr]


def differences(left: Expr, right: Expr) -> list[Pair]:
    """Equations between parts that together give the whole."""
    match left, right:
        case _ if key(left) == key(right):
            return []
        case (Addition() | Negation(), _) | (_, Addition() | Negation()):
            return _of_summands(left, right)
        case (Product(), _) | (_, Product()):
            first, second = _unshared(*(s.factors if isinstance(s, Product) else [s] for s in (left, right)))
            return _in_order(first, second) or [(product(first), product(second))]
        case Quotient(top, bottom), Quotient(other_top, other_bottom):
            return _in_order([top, bottom], [other_top, other_bottom]) or [(left, right)]
        case Sum(symbols, body), Sum(others, other) if set(symbols) == set(others):
            inner = differences(body, other)
            return inner if all(_are_alike(*pair) for pair in inner) else [(left, right)]
    return [(left, right)]


def replaces_entries(left: Expr, right: Expr) -> bool:
    """Whether the cases of a total probability keep their weights and lose their conditional terms.

    So it is in a first-step analysis, where the prose says what happens in each case.
    """
    weights = {Prob(term.given) for term in terms_of(left) if term.given}
    kept = set(terms_of(left)) & set(terms_of(right))
    is_of_events = len(weights) > 1 and not free_symbols(*weights)
    return is_of_events and weights <= kept and not any(term.given for term in terms_of(right))


def small_edits(side: Expr) -> Iterator[tuple[Expr, str]]:
    """The side with one sign, one 0 or 1, or one factor changed, and that change in words."""
    places = list(positions(side))
    for node, into in places:
        for _, changed in with_one_sign_changed(node):
            yield into(changed), "with one sign changed"
    for node, into in places:
        if node == ZERO:
            yield into(ONE), "with a 1 in place of a 0"
        for at in range(len(node.factors) if isinstance(node, Product) else 0):
            factors = children(node)
            yield into(product([*factors[:at], *factors[at + 1 :]])), "with one factor fewer"


def with_one_sign_changed(side: Expr) -> Iterator[tuple[Expr, Expr]]:
    """Each summand and each difference of neighbours, with what the side becomes if that changes sign."""
    terms = side.terms if isinstance(side, Addition) else ()
    opposites = [term.body if isinstance(term, Negation) else Negation(term) for term in terms]
    for at, term in enumerate(terms):
        yield term, addition([*terms[:at], opposites[at], *terms[at + 1 :]])
    for at, (first, second) in enumerate(pairwise(terms) if len(terms) > 2 else ()):
        if isinstance(first, Negation) != isinstance(second, Negation):
            yield (
                Addition((first, second)),
                addition([*terms[:at], *opposites[at : at + 2], *terms[at + 2 :]]),
            )


def with_one_numeral_changed(side: Expr) -> Iterator[Expr]:
    """The side with a whole number, other than 0 and 1, made one less or one more, or 1."""
    for node, into in positions(side):
        if isinstance(node, Number) and not node.places and node.value > 1:
            yield from map(into, dict.fromkeys([Number(node.value - 1), Number(node.value + 1), ONE]))


def idle_sum(left: Expr, right: Expr) -> Symbol | None:
    """A symbol that just one side sums over to no purpose, as when a sum has the wrong letter."""
    first, second = (
        {
            symbol
            for node in walk(side)
            if isinstance(node, Sum) and terms_of(node)
            for symbol in node.symbols
            if symbol not in free_symbols(node.body)
        }
        for side in (left, right)
    )
    return min(first ^ second, default=None)


def is_smaller(pairs: Sequence[Pair], sides: Pair) -> bool:
    """Whether equations between these parts say something more definite than the whole does."""
    size, whole = (sum(1 for part in each for _ in walk(part)) for each in (chain(*pairs), sides))
    return len(pairs) > 1 or 3 * size <= 2 * whole


def _of_summands(left: Expr, right: Expr) -> list[Pair]:
    signed = (
        [t if is_added else Negation(t) for is_added, t in signed_terms(s) if t != ZERO]
        for s in (left, right)
    )
    first, second = _unshared(*signed)
    bodies = [
        [term.body if isinstance(term, Negation) else term for term in side] for side in (first, second)
    ]
    if not (first and second):  # errors with mean zero drop out, each by itself
        dropped = [
            [f for f in (t.factors if isinstance(t, Product) else [t]) if variables_in(f)]
            for t in bodies[0] + bodies[1]
        ]
        means = [
            factors[0] for factors in dropped if len(factors) == 1 and isinstance(factors[0], Expectation)
        ]
        if len(set(map(_subject, means))) == len(dropped):
            return [(mean, ZERO) for mean in means]
    signs = ([isinstance(term, Negation) for term in side] for side in (first, second))
    return (next(signs) == next(signs) and _in_order(*bodies)) or [(addition(first), addition(second))]


def _in_order(first: Sequence[Expr], second: Sequence[Expr]) -> list[Pair]:
    """Each part against the one in its place. Empty unless every pair is a plausible equation."""
    if len(first) != len(second):
        return []
    pairs = [pair for parts in zip(first, second, strict=True) for pair in differences(*parts)]
    return pairs if len(first) == 1 or all(_are_alike(*pair) for pair in pairs) else []


def _are_alike(first: Expr, second: Expr) -> bool:
    """Whether two parts are about one outcome, or one is a name or a number for the other."""
    if not variables_in(first) and not variables_in(second):
        return False
    for name, value in ((first, second), (second, first)):
        if isinstance(name, Call | Number) and not terms_of(name):
            return not isinstance(value, Sum) and set(free_symbols(value)) <= set(free_symbols(name))
    return isinstance(first, Prob | Expectation) and bool(_subject(first) & _subject(second))


def _subject(expr: Expr) -> frozenset[str]:
    """The variables whose probability or mean is taken."""
    averaged = (each for node in walk(expr) if isinstance(node, Quantity) for each in outcomes_in(node))
    measured = (name for term in terms_of(expr) for name in variables_of(term.outcomes))
    return frozenset([*(each.variable for each in averaged), *measured])


def _unshared(first: Sequence[Expr], second: Sequence[Expr]) -> tuple[list[Expr], list[Expr]]:
    kept, others = list[Expr](), list(second)
    for part in first:
        twin = next((other for other in others if key(other) == key(part)), None)
        if twin is None:
            kept.append(part)
        else:
            others.remove(twin)
    return kept, others
