"""The distributions of response types that meet some relations."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from copy import copy
from fractions import Fraction
from typing import NamedTuple, Self

from symcausal.bounding.program import LinearProgram
from symcausal.bounding.ratios import NotLinear, ShareRatio, evaluated
from symcausal.bounding.responses import ONE, Responses, Types
from symcausal.expr.assumptions import Relation
from symcausal.expr.nodes import Expr, Prob
from symcausal.model.cone import Row
from symcausal.model.evaluate import Claim, difference
from symcausal.model.numbers import Cell, Undefined
from symcausal.model.polynomials import Polynomial, constant


class Constraint(NamedTuple):
    """A relation with no free symbol, and the fact or assumption that it is a case of."""

    relation: Relation
    claim: Claim

    @property
    def gap(self) -> Expr:
        return difference(self.relation.left, self.relation.right)


def _patterns(polynomials: Iterable[Polynomial]) -> set[int]:
    return {pattern for polynomial in polynomials for monomial in polynomial for pattern in monomial}


class Polytope:
    """It has room for the constraints, the query and the further polynomials. See `impose`."""

    def __init__(
        self,
        responses: Responses,
        constraints: Sequence[Constraint],
        query: Expr | None = None,
        further: Iterable[Polynomial] = (),
    ) -> None:
        self.responses, self.budget = responses, responses.budget
        stated = [term for constraint in constraints for term in self._terms(constraint.gap)]
        shares = list(map(responses.share, stated + (self._terms(query) if query else [])))
        self.conditions = sorted(_patterns(share.condition for share in shares))
        # A fact P(a|b) = c says that b can happen.
        self.positive = _patterns(
            share.condition
            for constraint in constraints
            if isinstance(term := constraint.relation.left, Prob)
            and len((share := responses.share(term)).condition) == 1
        )
        used = _patterns([*further, *(share.top for share in shares)])
        self.types = Types(responses, sorted(used.union(self.conditions)))
        unequal = dict.fromkeys(each.relation for each in constraints if each.relation.sign != "=")
        self.slack = {relation: cell for cell, relation in enumerate(unequal, self.types.size)}
        self.program = LinearProgram(self.types.size + len(self.slack), self.budget)
        self.unit = self.program.unit
        for cells in self.types.cells:
            self.program.require({**dict.fromkeys(cells, 1), self.unit: -1})
        self._known: dict[int, Fraction] = {}

    def _terms(self, expr: Expr) -> list[Prob]:
        found: dict[Prob, Fraction] = {}
        with suppress(NotLinear):
            evaluated(expr, self.responses, lambda term: found.setdefault(term, Fraction(1)))
        return list(found)

    def copied(self) -> Self:
        other = copy(self)
        other.program, other._known = self.program.copied(), dict(self._known)
        return other

    def known(self, pattern: int) -> Fraction | None:
        """The pattern's share, if the equations so far fix it."""
        if pattern not in self._known:
            form = self.program.reduced(self.types.form(pattern))
            if form.keys() <= {self.unit}:
                self._known[pattern] = Fraction(form.get(self.unit, 0))
        return self._known.get(pattern)

    def _substituted(self, polynomial: Polynomial) -> Polynomial:
        total: Polynomial = {}
        for monomial, value in polynomial.items():
            self.budget.spend(20 * len(monomial))
            unknown = []
            for pattern in monomial:
                if (share := self.known(pattern)) is None:
                    unknown.append(pattern)
                else:
                    value *= share
            total[tuple(unknown)] = total.get(tuple(unknown), 0) + value
        total = {monomial: value for monomial, value in total.items() if value}
        # A sum of patterns can be fixed though none of them is.
        form = self.form(total) if len(total) > 1 else None
        if form is not None and (form := self.program.reduced(form)).keys() <= {self.unit}:
            return constant(form.get(self.unit, 0))
        return total

    def _probability(self, term: Prob) -> Cell:
        top, bottom, condition = self.responses.share(term)
        if not self._substituted(condition):
            return Undefined("zero", term)
        return ShareRatio(self._substituted(top), self._substituted(bottom), self.budget).plain()

    def ratio(self, expr: Expr) -> ShareRatio | Undefined:
        """The expression in the shares that are still unknown."""
        value = evaluated(expr, self.responses, self._probability)
        return (
            value
            if isinstance(value, ShareRatio | Undefined)
            else ShareRatio(constant(value), ONE, self.budget)
        )

    def form(self, polynomial: Polynomial) -> Row | None:
        """The polynomial as a form in the types, if it is linear."""
        if any(len(monomial) > 1 for monomial in polynomial):
            return None
        total: Row = {}
        for monomial, value in polynomial.items():
            total = self.program.added(
                total, value, self.types.form(*monomial) if monomial else {self.unit: 1}
            )
        return total

    def impose(self, constraints: Sequence[Constraint]) -> list[Constraint]:
        """Returns those that aren't linear. One can become linear once others have fixed its factors."""
        while constraints:
            rest = [constraint for constraint in constraints if not self.try_to_impose(constraint)]
            if len(rest) == len(constraints):
                return rest
            constraints = rest
        return []

    def try_to_impose(self, constraint: Constraint) -> bool:
        try:
            gap, sign = self.ratio(constraint.gap), constraint.relation.sign
        except NotLinear:
            return False
        if isinstance(gap, Undefined):
            self.program.require({self.unit: 1})
            return True
        signs = {value > 0 for value in gap.top.values()}
        if sign != "=" and min(gap.bottom.values()) < 0:
            return False
        if len(signs) == 1 and sign in ("=", "<=" if True in signs else ">=") and () not in gap.top:
            return self._forbid(gap.top)
        if (form := self.form(gap.top)) is None:
            return False
        if sign != "=":
            form[self.slack[constraint.relation]] = 1 if sign in ("<", "<=") else -1
        self.program.require(form)
        return True

    def _forbid(self, polynomial: Polynomial) -> bool:
        """Make each product zero, as monotonicity does. False if it is open which factor of one is."""
        products = [
            [p for p in monomial if p not in self.positive] or monomial[:1] for monomial in polynomial
        ]
        self.program.forbid(c for factors in products if len(factors) == 1 for c in self.types.form(*factors))
        return all(len(factors) == 1 for factors in products)
