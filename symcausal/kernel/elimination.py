"""Proof by normal form, with assumed equations solved for atoms and substituted.

A fact holds at all values of its symbols. So an instance may replace an atom anywhere, even under a sum.
An assumed inequality is an equation with a slack, which is an unknown function that is never negative.
"""

from collections.abc import Iterable, Mapping, Sequence, Set
from contextlib import suppress
from functools import cached_property, partial
from typing import NamedTuple

from symcausal.base.errors import Budget, DividesByZero, LimitReached
from symcausal.expr.assumptions import Comparison
from symcausal.expr.binding import free_symbols
from symcausal.expr.nodes import Expr, Symbol
from symcausal.kernel.forms import (
    VARIABLE,
    Atom,
    Form,
    Rational,
    Total,
    add,
    expand,
    has_same,
    multiply,
    negate,
    outer_atoms,
    power,
    single,
)
from symcausal.kernel.functions import SLACK, STRICT_SLACK, apply, encode, is_positive, word_of
from symcausal.kernel.ground import GroundNormalizer
from symcausal.kernel.positivity import Positivity
from symcausal.kernel.signs import Signs
from symcausal.kernel.structures import Structure
from symcausal.kernel.theorem import Grounds, Theorem, certify, joined, pairs_among

Apart = frozenset[frozenset[int]]  # pairs of values that must differ


class Goal(NamedTuple):
    """The difference between the sides of the claim, the greater less the smaller."""

    form: Form
    grounds: Grounds


class ZeroForm(NamedTuple):
    """A form that is zero."""

    form: Form
    grounds: Grounds
    apart: Apart


class Solution(NamedTuple):
    """An atom equals a form."""

    atom: Atom
    form: Form
    grounds: Grounds
    apart: Apart


def by_normal_form(
    left: Expr, sign: Comparison, right: Expr, structure: Structure, positivity: Positivity, budget: Budget
) -> Theorem | None:
    claim = Claim(left, sign, right, structure, positivity, budget)
    if theorem := claim.theorem(claim.goal):
        return theorem
    for word in filter(None, map(word_of, outer_atoms(claim.goal.form))):
        raise LimitReached(f"the value {word.text} is used as a number")
    return None


class Claim:
    """One claim in normal form, and the moves on it. Nothing else makes the three types above."""

    def __init__(
        self,
        left: Expr,
        sign: Comparison,
        right: Expr,
        structure: Structure,
        positivity: Positivity,
        budget: Budget,
    ) -> None:
        self.left, self.sign, self.right = left, sign, right
        self.structure, self.is_positive, self.budget = structure, positivity.is_full, budget
        self.normalizer, self.algebra = structure.normalizer, structure.normalizer.algebra
        self.normalizer.start(budget, left, right)
        self.goal = Goal(self._difference(left, sign, right), Grounds())
        self._slacks = 0

    @cached_property
    def taken(self) -> dict[int, Grounds]:
        """Explicit values, each with why its variable takes it: the claim names it, or a fact does."""
        return dict.fromkeys(self.algebra.values.named_in(self.left, self.right), Grounds())

    def _difference(self, left: Expr, sign: Comparison, right: Expr) -> Form:
        self.structure.admit(left, right)
        first, second = self.normalizer.form(left), self.normalizer.form(right)
        if first == second:
            return Form(0, {})
        return add((negate(first), second) if sign in ("<", "<=") else (first, negate(second)), self.budget)

    def _codes(self, symbols: Iterable[Symbol]) -> frozenset[int]:
        return frozenset(self.algebra.values.code(symbol.variable, symbol) for symbol in symbols)

    @cached_property
    def _free(self) -> frozenset[int]:
        return self._codes(free_symbols(self.left, self.right))

    @cached_property
    def _distinct(self) -> Grounds:
        return Grounds(distinct=pairs_among(free_symbols(self.left, self.right)))

    def theorem(self, goal: Goal) -> Theorem | None:
        """The claim, if the goal is zero or has the right sign."""
        grounds = goal.grounds
        if not self._holds(goal.form, frozenset()):
            if self.sign == "=" and not has_same(goal.form):
                return None
            apart = self._distinct.distinct and self.normalizer.apart(goal.form, self._free)
            if not apart or not self._holds(apart, self._free):
                return None
            grounds = joined(grounds, self._distinct)
        return certify(self.left, self.sign, self.right, joined(self.structure.grounds, grounds))

    def _holds(self, form: Form, distinct: Set[int]) -> bool:
        is_strict = self.sign in ("<", ">")
        if self.algebra.vanishes(form):
            return not is_strict
        return self.sign != "=" and Signs(self.algebra, self.is_positive, distinct).exceeds_zero(
            form, is_strict
        )

    def fact(self, theorem: Theorem) -> ZeroForm:
        form = self._difference(theorem.left, theorem.sign, theorem.right)
        apart = frozenset(map(self._codes, theorem.distinct))
        if len(apart) == 1 and theorem.sign not in ("<", ">"):
            ((first, second),) = apart
            with suppress(DividesByZero):  # one that is trivial for equal values holds for all
                apart = (
                    frozenset()
                    if self.algebra.vanishes(self.algebra.substituted(form, {first: second}))
                    else apart
                )
        if theorem.sign != "=":
            self._slacks += 1
            name = encode(f"{STRICT_SLACK if theorem.sign in ('<', '>') else SLACK}{self._slacks}")
            arguments = map(
                self.algebra.magnitude, sorted(self._codes(free_symbols(theorem.left, theorem.right)))
            )
            form = add((form, negate(apply(name, arguments, self.budget))), self.budget)
        grounds = theorem.grounds._replace(distinct=())
        for value in self.algebra.values.named_in(theorem.left, theorem.right):
            self.taken.setdefault(value, grounds)
        return ZeroForm(form, grounds, apart)

    def solved(self, fact: ZeroForm, atom: Atom) -> Solution | None:
        """The fact solved for an atom in which it is linear, if the atom's coefficient can't be zero."""
        terms = expand(fact.form, self.budget)
        lowest = min(0, *(term.monomial.get(atom, 0) for term in terms))
        parts: dict[int, list[Form]] = {0: [], 1: []}
        for coefficient, monomial in terms:
            others = {other: n for other, n in monomial.items() if other != atom}
            parts.setdefault(monomial.get(atom, 0) - lowest, []).append(Form(coefficient, others))
        slope, rest = add(parts[1], self.budget), add(parts[0], self.budget)
        divisors = {other for term in terms for other, n in term.monomial.items() if n < 0}
        if self.is_positive and isinstance(self.normalizer, GroundNormalizer):
            divisors |= self.normalizer.nonzero()

        def is_nonzero(form: Form) -> bool:
            factors = [item for item in form.monomial.items() if item[0] not in divisors and item[1] > 0]
            return bool(form.coefficient) and is_positive(factors, self.is_positive)

        if len(parts) > 2 or not slope.coefficient or not (is_nonzero(slope) or is_nonzero(rest)):
            return None
        value = multiply((negate(rest), power(slope, -1, self.budget)))
        return Solution(atom, value, fact.grounds, fact.apart)

    def instance(self, solution: Solution, values: Mapping[int, int], summed: Set[int]) -> Solution | None:
        """The solution summed over some symbols, with values for others, if its atom is still alone."""
        apart = [frozenset(values.get(value, value) for value in pair) for pair in solution.apart]
        if (
            any(old < 0 or (old ^ new) & VARIABLE for old, new in values.items())
            or any(value < 0 for value in summed)
            or any(pair & summed for pair in solution.apart)
            or any(len(pair) == 1 for pair in apart)
        ):
            return None
        sides = (self.algebra.total(side, summed) for side in (single(solution.atom), solution.form))
        pattern, form = (self.algebra.substituted(side, values) for side in sides)
        atom = next(iter(pattern.monomial), None)
        if atom is None or pattern != single(atom):
            return None
        # A fact about f(x) says nothing of f(5) unless X takes the value 5.
        numbers = [value for value in values.values() if value < 0 and value not in atom.values]
        if not all(value in self.taken for value in numbers):
            return None
        grounds = joined(solution.grounds, *(self.taken[value] for value in numbers))
        return Solution(atom, form, grounds, frozenset(pair for pair in apart if max(pair) >= 0))

    def shifted(self, goal: Goal, fact: ZeroForm, multiple: Rational) -> Goal:
        """The goal plus a multiple of the fact, at the fact's own symbols."""
        if not all(pair <= self._free for pair in fact.apart):
            return goal
        form = add((goal.form, multiply((Form(multiple, {}), fact.form))), self.budget)
        return Goal(form, joined(goal.grounds, fact.grounds, *[self._distinct] * bool(fact.apart)))

    def reduced_goal(self, goal: Goal, solutions: Sequence[Solution]) -> Goal:
        form, used = self._replaced(goal.form, solutions, self._free)
        distinct = [self._distinct] * any(solution.apart for solution in used)
        return Goal(form, joined(goal.grounds, *(solution.grounds for solution in used), *distinct))

    def reduced_fact(self, fact: ZeroForm, solutions: Sequence[Solution]) -> ZeroForm:
        form, used = self._replaced(fact.form, solutions, frozenset())
        return ZeroForm(form, joined(fact.grounds, *(solution.grounds for solution in used)), fact.apart)

    def _replaced(
        self, whole: Form, solutions: Sequence[Solution], distinct: frozenset[int]
    ) -> tuple[Form, list[Solution]]:
        """The form with all the solutions put in at once, and those that were used."""
        used: list[Solution] = []
        return self._put_in({solution.atom: solution for solution in solutions}, used, distinct, whole), used

    def _put_in(
        self, by_atom: Mapping[Atom, Solution], used: list[Solution], distinct: frozenset[int], whole: Form
    ) -> Form:
        algebra = self.algebra

        def replaced(atom: Atom, free: frozenset[int]) -> Form:
            solution = by_atom.get(atom)
            if solution is None or not all(pair <= free for pair in solution.apart):
                return single(atom)
            used.append(solution)
            return solution.form

        def change(atom: Atom) -> Form:
            free = distinct
            if atom in by_atom and (form := replaced(atom, free)) != single(atom):
                return form
            if isinstance(atom, Total):
                free -= atom.bound
                # An atom may be a part of this sum, once the values that it depends on are summed last.
                parts = (part for part in by_atom if isinstance(part, Total) and part != atom)
                for last in filter(None, dict.fromkeys(atom.bound & part.values for part in parts)):
                    inner = algebra.total(Form(1, dict(atom.body)), atom.bound - last)
                    if (new := algebra.mapped(inner, partial(replaced, free=free))) != inner:
                        return algebra.total(new, last)
            return algebra.rebuilt(atom, partial(self._put_in, by_atom, used, free))

        return algebra.mapped(whole, change)
