"""Expressions as quotients of polynomials."""

from collections.abc import Callable
from fractions import Fraction

from symcausal.base.errors import Budget, LimitReached
from symcausal.bounding.responses import ONE, Responses
from symcausal.expr.binding import without_means
from symcausal.expr.domains import Domains
from symcausal.expr.nodes import Call, Expr, Prob, terms_of, walk
from symcausal.expr.policies import policy_of
from symcausal.model.numbers import Cell, Undefined
from symcausal.model.polynomials import Polynomial, combined, constant, times
from symcausal.numeric.term_by_term import KnownValues, TermByTerm

_TERM_STEP = 300


class NotLinear(LimitReached):
    """Something that a linear program can't hold."""


class ShareRatio:
    """A cell of a table, with the arithmetic that evaluation asks of it."""

    def __init__(self, top: Polynomial, bottom: Polynomial, budget: Budget) -> None:
        budget.spend(20 * (len(top) + len(bottom)))
        if bottom != ONE and bottom.keys() == {()}:
            top, bottom = combined({}, Fraction(1) / bottom[()], top), ONE
        self.top, self.bottom, self.budget = top, bottom if top else ONE, budget

    def _like(self, other: Cell) -> "ShareRatio":
        return other if isinstance(other, ShareRatio) else ShareRatio(constant(other), ONE, self.budget)

    def __add__(self, cell: Cell) -> Cell:
        if isinstance(cell, Undefined):
            return cell
        other, budget = self._like(cell), self.budget
        if other.bottom == self.bottom:
            return ShareRatio(combined(self.top, 1, other.top), self.bottom, budget).plain()
        top = combined(times(other.bottom, self.top, budget), 1, times(self.bottom, other.top, budget))
        return ShareRatio(top, times(self.bottom, other.bottom, budget), budget).plain()

    def __mul__(self, cell: Cell) -> Cell:
        if isinstance(cell, Undefined):
            return cell
        other, budget = self._like(cell), self.budget
        if other.top == self.bottom:
            return ShareRatio(self.top, other.bottom, budget).plain()
        if other.bottom == self.top:
            return ShareRatio(other.top, self.bottom, budget).plain()
        top = times(other.top, self.top, budget)
        return ShareRatio(top, times(other.bottom, self.bottom, budget), budget).plain()

    __radd__ = __add__
    __rmul__ = __mul__

    def __rtruediv__(self, cell: Cell) -> Cell:
        return ShareRatio(self.bottom, self.top, self.budget) * cell

    def plain(self) -> Cell:
        """A number, if no unknown is left."""
        return Fraction(self.top.get((), 0)) if self.bottom == ONE and self.top.keys() <= {()} else self


def function_in(expr: Expr) -> str | None:
    """The first call that isn't a comparison of values, in words."""
    for call in (node for node in walk(without_means(expr)) if isinstance(node, Call)):
        if call.name not in ("=", "<") or not all(term.is_indicator for term in terms_of(call)):
            return (
                "a policy that isn't written out"
                if policy_of(call)
                else f"the function or constant {call.name}"
            )
    return None


def evaluated(expr: Expr, responses: Responses, probability: Callable[[Prob], Cell]) -> Cell:
    """An expression with no free symbol, from the values of its terms."""
    if name := function_in(expr):
        raise NotLinear(f"has {name}")

    def value(term: Expr) -> Cell:
        responses.budget.spend(_TERM_STEP)
        if not isinstance(term, Prob) or term.is_indicator:
            return Fraction(isinstance(term, Prob) and term.outcomes == term.given)
        return probability(term)

    return TermByTerm(KnownValues(Domains(responses.values), ()), None, value).cells(expr)[0]
