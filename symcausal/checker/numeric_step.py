"""What a document's numbers say about one step, or about a part of it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, reduce
from operator import or_
from typing import cast

from symcausal.base.errors import listing
from symcausal.checker.claims import Link
from symcausal.checker.decide import Decision, Need
from symcausal.checker.given_numbers import Candidates, StatedNumbers
from symcausal.checker.numeric import NumericFinding, compares, doubt, judge, other_unit, showing
from symcausal.checker.rounded import RoundingContext, agreement, defined_calculation, is_number
from symcausal.expr.assumptions import Assumption, Relation, Values
from symcausal.expr.assumptions import Comparison as Sign
from symcausal.expr.binding import free_symbols
from symcausal.expr.nodes import Addition, Expr, Independence, Number, Sum, children
from symcausal.expr.printer import Printer
from symcausal.expr.values import truth_values
from symcausal.kernel.hypotheses import assume
from symcausal.kernel.setting import Setting
from symcausal.kernel.theorem import Theorem, symmetric
from symcausal.model.facts import canonical
from symcausal.model.numbers import numerals, parameters_in, with_decimal
from symcausal.numeric.calculation import Calculation, calculation_of, exact_value, quantities, value
from symcausal.numeric.given import Derived
from symcausal.numeric.knowledge import Knowledge, SideValues
from symcausal.numeric.pairing import is_fraction
from symcausal.numeric.rounding import Agreement, Rounding, is_rounding, may_be_rounded, with_complements
from symcausal.numeric.substitution import ARITHMETIC, ValuesPutIn, is_figure, operands
from symcausal.numeric.theorems import theorem_given
from symcausal.prover.prove import proves
from symcausal.rules.obstacles import Obstacle

_DISAGREES = "this doesn't agree with the document's other numbers"


def figures_in(expr: Expr) -> set[Expr]:
    """The decimals and fractions in the arithmetic, sums included."""
    if is_fraction(expr) or (isinstance(expr, Number) and expr.places):
        return {expr}
    return set().union(*map(figures_in, children(expr) if isinstance(expr, (*ARITHMETIC, Sum)) else ()))


def _is_stated_roughly(term: Expr, figure: Expr) -> bool:
    """Whether a term's given number is a rounding of the figure, as 0.33 is of 1/3."""
    match term, exact_value(figure):
        case Addition((Number() as given,)), Fraction() as size:
            return given.places > 1 and is_rounding(given, size)
    return False


def _may_be_thousands(number: Number) -> bool:
    """Whether a given number is like `1.500`, whose last zero a decimal would hardly have."""
    return number.places == 3 and 1 <= number.value < 1000 and (number.value * 100).denominator == 1


def _without_repeats(needs: Iterable[Need]) -> tuple[Need, ...]:
    """Numbers first. An independence that is part of another is left out."""
    listed = sorted(dict.fromkeys(needs), key=lambda need: not isinstance(need.assumption, Relation))
    claims = [need.assumption for need in listed if isinstance(need.assumption, Independence)]
    parts = {a for a in claims for b in claims if a._replace(y=b.y) == b and {*a.y} < {*b.y}}
    return tuple(need for need in listed if need.assumption not in parts)


def _source(needs: Iterable[Need]) -> str:
    places = list(
        dict.fromkeys(
            place.where
            for place in sorted((need.stated for need in needs if need.stated), key=lambda place: place.line)
        )
    )
    return f"the numbers on {listing(places, 3)}" if places else "the earlier steps"


def _guesses_independence(needs: Iterable[Need]) -> bool:
    return any(isinstance(need.assumption, Independence) and not need.stated for need in needs)


class NumericStep:
    """`found` has the values of earlier steps, and `used` the stated numbers that those used."""

    def __init__(
        self,
        link: Link,
        context: RoundingContext,
        stated: StatedNumbers,
        found: Candidates,
        used: set[Relation],
    ) -> None:
        self.link, self.context, self.stated, self.found, self.used = link, context, stated, found, used
        self.sides = (link.left, link.right)
        self.printer = Printer(stated.names)
        self._needs: dict[Assumption, Need] = {}
        self._is_contradicted = False  # whether stated numbers alone contradict some part of the step
        self._agreements: dict[object, tuple[list[Need], bool] | None] = {}

    def _substitution(self, *sources: Candidates) -> ValuesPutIn:
        """Where a term has several numbers, one that the step shows is taken to be the one meant."""
        merged: Candidates = {}
        for source in sources:
            for left, found in source.items():
                merged[left] = merged.get(left, []) + found
        chosen = {}
        for left, found in merged.items():
            shown = (each for each in found if len(found) > 1 and exact_value(each[0].right) in self.written)
            relation, need = next(shown, found[0])
            chosen[left] = relation
            if sources[-1] is self.found:
                self._needs[relation] = need
        return self.stated.substitution(chosen, [*self.sides, *self.found])

    @cached_property
    def written(self) -> set[Fraction]:
        """The step's decimals and fractions, with their complements."""
        return with_complements(exact_value(figure) for side in self.sides for figure in figures_in(side))

    @cached_property
    def _by_text(self) -> ValuesPutIn:
        return self._substitution(self.stated.numbers)

    @cached_property
    def by_all(self) -> ValuesPutIn:
        return self._substitution(self.stated.numbers, self.found) if self.found else self._by_text

    def further(self) -> set[Fraction]:
        """The sizes of the given numbers, the earlier results and what was worked out from them."""
        return self._results | with_complements(self.by_all.given.worked_out)

    @cached_property
    def _results(self) -> set[Fraction]:
        values = (exact_value(relation.right) for found in self.found.values() for relation, _ in found)
        return {abs(size) for size in with_complements(values) | self.stated.exact}

    def needs_of(self, by: ValuesPutIn, *parts: Derived) -> list[Need]:
        needs: list[Need] = []
        for assumption in by.given.assumptions(reduce(or_, (part.uses for part in parts))):
            is_known = assumption in self._needs and assumption not in self.stated.setting.relations
            needs += [self._needs[assumption]] if is_known else self.stated.needs_for(assumption)
        return list(dict.fromkeys(needs))

    def _compared(self, link: Link, by: ValuesPutIn, before: Sequence[Link] = ()) -> Agreement | None:
        """How the sides compare once the numbers are put in. None if that leaves one open."""
        left, right = by(link.left).formula, by(link.right).formula
        if link.relation != "=":
            first, second = exact_value(left), exact_value(right)
            if first is None or second is None:
                return None
            return "exact" if compares(SideValues({}, first, second), link.relation) else "loose"

        def compared(least_digits: int) -> Agreement | None:
            rounding = Rounding(self.stated.exact, self.further, least_digits)
            return agreement(link, before, lambda side: calculation_of(by(side).formula), rounding)

        # A given 0.25 that enters a calculation as 0.3 is more often a slip than a rounding.
        found = compared(2)
        is_rough = (
            link != self.link
            and isinstance(link.right, Number)
            and link.right.places == 1
            and link.right.value < 1
        )
        if (found == "rounded" and is_rough) or (found == "different" and compared(0) != found):
            return "loose"
        if found == "different" and _is_stated_roughly(left, right):
            return "rounded"
        are_figures = is_figure(left) and is_figure(right)
        if found is None and (are_figures or by(link.left).uses or by(link.right).uses):
            if proves(left, right, Setting()):
                return "exact"
            return "different" if are_figures and parameters_in(left) == parameters_in(right) else None
        return found

    def agrees(self, link: Link, before: tuple[Link, ...] = ()) -> tuple[list[Need], bool] | None:
        """The needs under which known numbers confirm the link, and whether it is rounded."""
        if (link, before) not in self._agreements:
            self._agreements[link, before] = self._agreeing(link, before)
        return self._agreements[link, before]

    def _agreeing(self, link: Link, before: tuple[Link, ...]) -> tuple[list[Need], bool] | None:
        ways = []
        for by in dict.fromkeys((self.by_all, self._by_text)):
            if (found := self._compared(link, by, before)) in ("exact", "rounded"):
                needs = self.needs_of(by, by(link.left), by(link.right))
                # That a bound holds in some network is no sign that the author meant that network.
                if link.relation == "=" or not _guesses_independence(needs):
                    ways.append((needs, found == "rounded"))
                if all(need.stated for need in needs):
                    break
        return min(ways, key=lambda way: sum(not need.stated for need in way[0]), default=None)

    def conflict(self, link: Link) -> str | None:
        """What the known numbers give instead, where nothing but two-valuedness was guessed for it."""
        by = self.by_all
        needs = self.needs_of(by, by(link.left), by(link.right))
        guessed = [need.assumption for need in needs if not need.stated]
        if _guesses_independence(needs) or any(
            isinstance(each, Values) and not truth_values(each.values) for each in guessed
        ):
            return None
        if self._compared(link, by) not in ("different", "loose") or self.agrees(link):
            return None
        self._is_contradicted |= all(need.stated for need in needs)
        formula = link.right if is_figure(link.left) else link.left
        known = by(formula).formula
        size = self.printer(known) if (exact := exact_value(known)) is None else with_decimal(exact)
        return f"by {_source(needs)}, {self.printer(formula)} is {size}"

    def conditional(
        self,
        needs: Iterable[Need],
        theorem: Theorem | None,
        is_rounded: bool = False,
        conflicts: Sequence[str] = (),
    ) -> NumericFinding:
        kept, setting = _without_repeats(needs), self.stated.setting
        if not kept:
            return judge(self.link, setting, Knowledge(setting), True, self.context)
        if theorem is None:
            return NumericFinding(Decision("undecided", limit="the kernel didn't confirm the arithmetic"))
        obstacle = Obstacle(_DISAGREES, list(conflicts), code="numbers-disagree") if conflicts else None
        decision = Decision("conditional", needs=kept, theorem=theorem)
        return NumericFinding(decision, is_rounded=is_rounded, obstacle=obstacle)

    def by_known_numbers(self, needs: Sequence[Need], is_rounded: bool) -> NumericFinding:
        """For a step that `agrees`. Its terms' values are the hypotheses of the theorem."""
        left, sign, right = self.link.left, cast(Sign, self.link.relation), self.link.right
        theorem = None
        for by in dict.fromkeys((self.by_all, self._by_text)):
            for parts in ([*operands(left), *operands(right)], self.sides):
                values = {canonical(part): by(part).formula for part in parts if by(part).formula != part}
                theorem = theorem or theorem_given(left, sign, right, values, is_rounded)
        return self.conditional(needs, theorem, is_rounded)

    def on_itself(self, is_special: bool, conflicts: Sequence[str] = ()) -> NumericFinding:
        left, right = sorted(self.sides, key=is_figure) if self.link.relation == "=" else self.sides
        relation = Relation(left, cast(Sign, self.link.relation), right)
        theorem = assume(relation) if left is self.link.left else symmetric(assume(relation))
        need = replace(self.stated.need(relation), is_special=is_special)
        return self.conditional([need], theorem, conflicts=conflicts)

    def refutation(self) -> NumericFinding | None:
        """Only where the stated numbers fix both sides, and are plainly the ones that the step means."""
        link, by = self.link, self._by_text
        left, right = by(link.left), by(link.right)
        needs = self.needs_of(by, left, right)
        first, second = (defined_calculation(side.formula, calculation_of) for side in (left, right))
        # Where a stated number is itself contradicted, no further value of a variable would mend the step.
        excused = Values if self._is_contradicted else ()
        if (
            first is None
            or second is None
            or not all(n.stated or isinstance(n.assumption, excused) for n in needs)
        ):
            return None
        numbers = [
            each for each in by.given.assumptions(left.uses | right.uses) if isinstance(each, Relation)
        ]
        found = self._compared(link, by, self.context.before)
        sides = SideValues({}, value(first), value(second))
        if (
            found != "different"
            or doubt(link, found, sides)
            or other_unit(link, sides)
            or not self._is_same_scenario(numbers, first, second)
        ):
            return None
        stated = numerals(relation.right for relation in numbers)
        if may_be_rounded(first, second, stated) or any(map(_may_be_thousands, stated)):
            return None
        if by.given.worked_out and 20 * abs(value(first) - value(second)) <= abs(value(first)):
            return None  # the rounding of the numbers inside a long formula is no longer known
        if (knowledge := self.stated.knowledge(numbers, needs)) is None:
            return None
        model = None if free_symbols(*self.sides) else showing(sides, self.sides, knowledge)
        obstacle = Obstacle(f"this doesn't agree with {_source(needs)}", [], code="numbers-disagree")
        return NumericFinding(Decision("refuted", model), sides, obstacle=obstacle if needs else None)

    def _is_same_scenario(self, numbers: Sequence[Relation], *sides: Calculation) -> bool:
        """Whether the step means these numbers, rather than others that the prose has brought in."""
        terms = [canonical(relation.left) for relation in numbers]
        candidates = (self.stated.numbers[term] for term in terms)
        if any(len({exact_value(relation.right) for relation, _ in found}) > 1 for found in candidates):
            return False
        if (above := self.context.before) and canonical(above[0].left) in terms:
            return False  # the chain works out afresh what had a number already
        missing = [relation for relation in numbers if exact_value(relation.right) not in self.written]
        is_result = any(map(is_number, self.sides)) and len(numbers) > 1
        if len(missing) == len(numbers) and not is_result:
            return False
        result = value(sides[is_figure(self.link.left)])
        if not (self.used.isdisjoint(missing) or is_result) and any(
            number.places > 1 and is_rounding(number, result) for number in numerals(self.sides)
        ):
            return False  # the last posterior has become the prior
        known = self.stated.exact | with_complements(quantities(sides[is_figure(self.link.left)]))
        foreign = set()
        for figure in figures_in(self.link.left) ^ figures_in(self.link.right):
            size = exact_value(figure)
            is_rounded = (
                isinstance(figure, Number)
                and figure.places > 1
                and any(is_rounding(figure, part) for part in known)
            )
            if size is not None and size not in known and not is_rounded:
                foreign.add(size)
        # To redo a calculation with one number changed is a common exercise. One that is changed with its
        # complement is no slip of the pen.
        return not foreign or (len(foreign) == 1 and self.used.isdisjoint(missing))
