"""Matching the terms of a formula with the numbers that stand in their places on the next line."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from symcausal.base import limits
from symcausal.base.errors import Budget, LimitReached
from symcausal.expr.nodes import (
    ONE,
    Addition,
    Constant,
    Expr,
    Negation,
    Number,
    Prob,
    Product,
    Quotient,
    addition,
    children,
    product,
    terms_of,
)
from symcausal.expr.values import decimal_or_fraction
from symcausal.model.facts import canonical
from symcausal.numeric.calculation import exact_value
from symcausal.numeric.substitution import is_figure

_ROUNDING_OF_A_ROW = Fraction(1, 100)


class Pair(NamedTuple):
    formula: Expr
    figure: Expr  # numerals and constants


Pairing = tuple[Pair, ...]


def is_fraction(expr: Expr) -> bool:
    match expr:
        case Quotient(Number(places=0), Number(places=0)):
            return True
    return False


def _is_possible(pair: Pair) -> bool:
    value = exact_value(pair.figure)
    return value is None or not isinstance(pair.formula, Prob) or 0 <= value <= 1


def _fits(pair: Pair, chosen: Pairing, count_of: Callable[[str], int]) -> bool:
    """Whether a term has one number throughout, and its row sums to 1."""
    term, value = pair.formula, exact_value(pair.figure)
    row = {term: value}
    for other, figure in chosen:
        if other == term and (exact_value(figure) != value or (value is None and figure != pair.figure)):
            return False
        if _in_one_row(term, other):
            row[other] = exact_value(figure)
    if len(row) == 1 or None in row.values() or not isinstance(term, Prob):
        return True
    excess = sum(filter(None, row.values()), Fraction(-1))
    is_whole = len(row) == count_of(term.outcomes[0].variable)
    return (abs(excess) if is_whole else excess) <= (len(row) - 2) * _ROUNDING_OF_A_ROW


def _in_one_row(first: Expr, second: Expr) -> bool:
    if not (isinstance(first, Prob) and isinstance(second, Prob)):
        return False
    events = first.outcomes + second.outcomes
    return (
        (first.given, first.do) == (second.given, second.do)
        and len(events) == 2
        and events[0][::2] == events[1][::2]
        and all(isinstance(event.value, Constant) for event in events)
    )


class _Matcher:
    def __init__(self, accepts: Callable[[Pair, Pairing], bool]) -> None:
        self._accepts = accepts
        self._budget = Budget(limits.PAIRING_WORK, "pairs")

    def pairings(self, left: Expr, right: Expr, chosen: Pairing) -> Iterator[Pairing]:
        """In the order written first. Parts of unlike shape are paired as wholes."""
        self._budget.spend(1)
        left, right = canonical(left), canonical(right)
        if is_figure(left) and not is_figure(right):
            left, right = right, left
        if left == right:
            yield chosen
        elif not is_figure(left) and type(left) is type(right) and not is_fraction(right) and children(left):
            yield from self._by_parts(left, right, chosen)
        else:
            yield from self._as_wholes(left, right, chosen)

    def _by_parts(self, left: Expr, right: Expr, chosen: Pairing) -> Iterator[Pairing]:
        lefts, rights = list(map(canonical, children(left))), list(map(canonical, children(right)))
        if isinstance(left, Quotient | Negation):
            found = self._in_turn(lefts, rights, chosen, any_order=False)
            is_counts = bool(terms_of(left)) and any((exact_value(part) or 0) > 1 for part in rights)
            yield from self._as_wholes(left, right, chosen) if is_counts and is_figure(right) else found
        elif isinstance(left, Addition | Product):
            for part in [*lefts]:
                if part in rights:
                    lefts.remove(part)
                    rights.remove(part)
            if len(lefts) == len(rights):
                yield from self._in_turn(lefts, rights, chosen, any_order=True)
            else:
                join = addition if isinstance(left, Addition) else product
                sides = sorted((join(lefts), join(rights)), key=is_figure)
                yield from self._as_wholes(sides[0], sides[1], chosen)

    def _in_turn(
        self, lefts: Sequence[Expr], rights: Sequence[Expr], chosen: Pairing, any_order: bool
    ) -> Iterator[Pairing]:
        if not lefts:
            yield chosen
        for position, right in enumerate(rights if any_order else rights[:1]):
            if right not in rights[:position] and len(lefts) <= limits.WORKED_PRODUCTS:
                for found in self.pairings(lefts[0], right, chosen):
                    yield from self._in_turn(
                        lefts[1:], [*rights[:position], *rights[position + 1 :]], found, any_order
                    )

    def _as_wholes(self, formula: Expr, figure: Expr, chosen: Pairing) -> Iterator[Pairing]:
        match formula, exact_value(figure):
            case Addition((first, Negation(Prob() as term))), Fraction() as value if first == ONE:
                formula, figure = canonical(term), decimal_or_fraction(1 - value)
        pair = Pair(formula, figure)
        if is_figure(figure) and _is_possible(pair) and self._accepts(pair, chosen):
            yield chosen if pair in chosen else (*chosen, pair)


def paired(left: Expr, right: Expr, accepts: Callable[[Pair, Pairing], bool]) -> Pairing | None:
    """The most natural pairs that make the sides equal, of those that `accepts` lets follow each other."""
    with suppress(LimitReached):
        return next(_Matcher(accepts).pairings(left, right, ()), None)
    return None


def best_pairing(
    left: Expr, right: Expr, conflicts: Callable[[Pair], bool], count_of: Callable[[str], int]
) -> Pairing | None:
    """Pairs that agree with each other, and of which few conflict with what is known."""
    for most in (0, 1, 2, limits.PAIRING_WORK):

        def accepts(pair: Pair, chosen: Pairing, most: int = most) -> bool:
            if is_figure(pair.formula):
                return not conflicts(pair)
            return _fits(pair, chosen, count_of) and sum(map(conflicts, {*chosen, pair})) <= most

        if (found := paired(left, right, accepts)) is not None:
            return found
    return None
