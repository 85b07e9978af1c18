"""What facts about means imply by linearity, where the variables' values aren't known."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from itertools import combinations
from math import prod

from symcausal.base import limits
from symcausal.base.errors import Budget
from symcausal.expr.binding import outcomes_in, with_outcomes
from symcausal.expr.nodes import (
    Addition,
    Event,
    Expectation,
    Expr,
    Negation,
    Number,
    Outcome,
    Prob,
    Product,
    Quotient,
    product,
)
from symcausal.kernel.setting import Setting
from symcausal.model.cone import Cone, Row
from symcausal.model.facts import Fact, canonical, impossible
from symcausal.model.numbers import Cell, Undefined
from symcausal.model.polynomials import Monomial, Polynomial, combined, constant, times
from symcausal.prover.prove import proves

_ONE = 10**9  # the column of the constant term, which is solved for last
_TESTED_SINGLY = 12  # facts; after these, squares are tested only at the last


class Moments:
    """The unknowns are means of products, such as `E[X Y|Z=1]`. `value_of` gives what is known otherwise."""

    def __init__(self, facts: Sequence[Fact], setting: Setting, value_of: Callable[[Expr], Cell]) -> None:
        self._setting, self._value_of = setting, value_of
        self._budget = Budget(limits.EQUATION_WORK, "steps in solving for the facts", cost=0.3)
        self._atoms: dict[Expr, int] = {}
        self._listed: list[Expr] = []
        self._columns: dict[Monomial, int] = {(): _ONE}
        self._known: dict[int, Cell] = {}
        self._system = Cone(0, self._budget)
        self._equations: list[Polynomial] = []
        for count, fact in enumerate(facts, 1):
            start = len(self._listed)
            self._equations.append(combined(self._polynomial(fact.left), -1, constant(fact.value)))
            self._equations += [found for mean in self._listed[start:] for found in self._by_strata(mean)]
            is_tested = count == len(facts) or count <= _TESTED_SINGLY
            if not self._solve() or (is_tested and any(map(self._is_negative, self._squares()))):
                raise impossible(fact)

    def value(self, expr: Expr) -> Cell | None:
        self._budget.left = limits.EQUATION_WORK
        return self._fixed(self._polynomial(expr))

    def _atom(self, expr: Expr) -> Polynomial:
        if expr not in self._atoms:
            self._atoms[expr] = len(self._listed)
            self._listed.append(expr)
        return {(self._atoms[expr],): Fraction(1)}

    def _polynomial(self, expr: Expr) -> Polynomial:
        match expr:
            case Number(value):
                return constant(value)
            case Negation(body):
                return combined({}, -1, self._polynomial(body))
            case Addition(terms):
                return reduce(lambda total, term: combined(total, 1, self._polynomial(term)), terms, {})
            case Product(factors):
                return reduce(self._times, map(self._polynomial, factors))
            case Quotient(top, bottom) if not outcomes_in(bottom) and (
                divisor := self._fixed(self._polynomial(bottom))
            ):
                return combined({}, Fraction(1) / divisor, self._polynomial(top))
            case Expectation(body, given) if not outcomes_in(expr):
                fixed = {Outcome(name, world): value for name, value, world in given}
                total: Polynomial = {}
                for monomial, factor in self._polynomial(
                    with_outcomes(body, lambda o: fixed.get(o, o))
                ).items():
                    total = combined(total, factor, self._mean(monomial, expr))
                return total
        return self._atom(expr) if outcomes_in(expr) else self._leaf(expr)

    def _times(self, first: Polynomial, second: Polynomial) -> Polynomial:
        return times(first, second, self._budget)

    def _leaf(self, expr: Expr) -> Polynomial:
        value = self._value_of(expr)
        return self._atom(canonical(expr)) if isinstance(value, Undefined) else constant(value)

    def _mean(self, monomial: Monomial, like: Expectation) -> Polynomial:
        """The monomial's mean under the same conditions, split where the kernel proves that it splits."""
        random = tuple(atom for atom in monomial if outcomes_in(self._listed[atom]))
        outside: Polynomial = {tuple(atom for atom in monomial if atom not in random): Fraction(1)}

        def mean(atoms: Sequence[int]) -> Expectation:
            return replace(like, body=product(self._listed[atom] for atom in atoms))

        for atom in dict.fromkeys(random) if self._setting.graph or self._setting.assumptions else ():
            parts = [tuple(other for other in random if (other == atom) == side) for side in (True, False)]
            self._budget.spend(limits.SYMBOLIC_STEP)
            if parts[1] and proves(mean(random), product(map(mean, parts)), self._setting):
                return reduce(self._times, (self._mean(part, like) for part in parts), outside)
        return self._times(outside, self._leaf(mean(random))) if random else outside

    def _by_strata(self, mean: Expr) -> Iterator[Polynomial]:
        """A mean without one of its conditions is the weighted sum over that condition's values."""
        if not isinstance(mean, Expectation) or outcomes_in(mean):
            return
        for event in mean.given:
            rest = tuple(other for other in mean.given if other != event)
            strata = [
                Event(event.variable, v, event.world) for v in self._setting.domains.of(event.variable) or ()
            ]
            parts = [
                Product((Prob((stratum,), rest, mean.do), replace(mean, given=(*rest, stratum))))
                for stratum in strata
            ]
            if 0 < len(parts) <= limits.WORKED_TERMS:
                yield self._polynomial(Addition((*parts, Negation(replace(mean, given=rest)))))

    def _row(self, polynomial: Polynomial) -> Row:
        """With known values put in, and each remaining monomial as an unknown of its own."""
        row: Row = {}
        self._budget.spend(len(polynomial))
        for monomial, factor in polynomial.items():
            rest = tuple(atom for atom in monomial if atom not in self._known)
            scale = prod(self._known[atom] for atom in monomial if atom in self._known)
            row = combined(row, factor * scale, {self._columns.setdefault(rest, len(self._columns)): 1})
        return row

    def _fixed(self, polynomial: Polynomial) -> Cell | None:
        row = self._system.reduced(self._row(polynomial))
        return row.get(_ONE, Fraction(0)) if row.keys() <= {_ONE} else None

    def _solve(self) -> bool:
        """False if the equations contradict each other."""
        while True:
            for equation in self._equations:
                self._system.require(self._row(equation))
            if _ONE in self._system.rows:
                return False
            unknown = {
                atom for equation in self._equations for m in equation for atom in m
            } - self._known.keys()
            found = {a: value for a in sorted(unknown) if (value := self._fixed({(a,): 1})) is not None}
            if not found:
                return True
            self._known |= found
            self._equations = [
                e for e in self._equations if not self._row(e).keys() <= {_ONE} or self._row(e)
            ]

    def _squares(self) -> Iterator[Polynomial]:
        """What can't be negative: a mean square, a variance, the determinant of two covariances."""
        means = [mean for mean in self._listed if isinstance(mean, Expectation) and not outcomes_in(mean)]
        roots: dict[Expectation, list[Monomial]] = {}
        for mean in means:
            for monomial in self._polynomial(mean.body):
                if monomial[::2] == monomial[1::2]:
                    roots.setdefault(replace(mean, body=Number(Fraction(1))), []).append(monomial[::2])
        for like, listed in roots.items():

            def covariance(first: Monomial, second: Monomial, like: Expectation = like) -> Polynomial:
                apart = self._times(self._mean(first, like), self._mean(second, like))
                found = combined(self._mean(tuple(sorted(first + second)), like), -1, apart)
                return found if (value := self._fixed(found)) is None else constant(value)

            for root in listed:
                yield self._mean(tuple(sorted(2 * root)), like)
                yield covariance(root, root)
            for first, second in combinations(listed, 2):
                across = covariance(first, second)
                apart = self._times(covariance(first, first), covariance(second, second))
                yield combined(apart, -1, self._times(across, across))

    def _is_negative(self, polynomial: Polynomial) -> bool:
        value = self._fixed(polynomial)
        return isinstance(value, int | Fraction) and value < 0
