"""The verdict on one step of a document that has numbers in it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache, cached_property
from typing import cast

from symcausal.base.errors import InputError, LimitReached, listing
from symcausal.checker.claims import Link
from symcausal.checker.decide import Decision, Need
from symcausal.checker.given_numbers import Candidates, Stated
from symcausal.checker.numeric import Finding, compares, confirmed, doubt, drift_finding, judge, showing
from symcausal.checker.rounded import Context, agreement, drift, is_number
from symcausal.checker.scope import assuming, variables_about
from symcausal.expr.assumptions import Assumption, Relation, Values
from symcausal.expr.assumptions import Comparison as Sign
from symcausal.expr.binding import free_symbols
from symcausal.expr.nodes import (
    INTERPRETED,
    Addition,
    Call,
    Constant,
    Expr,
    Independence,
    Number,
    Prob,
    Sum,
    Value,
    children,
    events_in,
    variables_in,
)
from symcausal.expr.printer import Printer
from symcausal.kernel.setting import Setting
from symcausal.model.facts import Fact, canonical
from symcausal.model.numbers import numerals, parameters_in, with_decimal
from symcausal.numeric.calculation import (
    Calculation,
    calculation_of,
    exact_value,
    quantities,
    value,
)
from symcausal.numeric.knowledge import Comparison, Knowledge
from symcausal.numeric.pairing import Pair, best_pairing, is_fraction, paired
from symcausal.numeric.rounding import Agreement, Rounding, is_rounding, may_be_rounded
from symcausal.numeric.substitution import (
    ARITHMETIC,
    Substitution,
    is_figure,
    operands,
    with_sums_written_out,
)
from symcausal.prover.prove import proves
from symcausal.rules.obstacles import Obstacle

_SMALL_DRIFT = Fraction(1, 20)
_INCONSISTENT = "the numbers that stand for its terms don't agree with each other"
_IMPOSSIBLE = "no distribution gives it this value"


def _figures(expr: Expr) -> set[Expr]:
    """The decimals and fractions in the arithmetic, sums included."""
    if is_fraction(expr) or (isinstance(expr, Number) and expr.places):
        return {expr}
    return set().union(*map(_figures, children(expr) if isinstance(expr, (*ARITHMETIC, Sum)) else ()))


def _unknowns(expr: Expr) -> list[Expr]:
    return [part for part in operands(expr) if not is_figure(part)]


def _puts_in_numbers(link: Link) -> bool:
    """Whether nothing but numbers could account for the step. A 0 or a 1 may follow from a law."""
    sides = (link.left, link.right)
    if _figures(link.left) != _figures(link.right):
        return True
    return any(
        is_figure(side) and not parameters_in(side) and exact_value(side) not in (0, 1) for side in sides
    )


def _is_stated_roughly(term: Expr, figure: Expr) -> bool:
    """Whether a term's given number is a rounding of the figure, as 0.33 is of 1/3."""
    match term, exact_value(figure):
        case Addition((Number() as given,)), Fraction() as size:
            return given.places > 1 and is_rounding(given, size)
    return False


def _without_repeats(needs: Iterable[Need]) -> tuple[Need, ...]:
    """Numbers first. An independence that is part of another is left out."""
    listed = sorted(dict.fromkeys(needs), key=lambda need: not isinstance(need.assumption, Relation))
    claims = [need.assumption for need in listed if isinstance(need.assumption, Independence)]
    parts = {a for a in claims for b in claims if a._replace(y=b.y) == b and {*a.y} < {*b.y}}
    return tuple(need for need in listed if need.assumption not in parts)


def is_about_numbers(link: Link) -> bool:
    sides = (link.left, link.right)
    if link.independence or link.relation == "propto":
        return False
    if all(map(is_figure, sides)) or not link.affirmed:
        return all(map(is_figure, sides))
    has_figure = any(is_figure(part) for side in sides for part in operands(side))
    return _puts_in_numbers(link) or (has_figure and len(_unknowns(link.left)) != len(_unknowns(link.right)))


class NumericStep:
    """`found` has the values of earlier steps, and `used` the stated numbers that those used."""

    def __init__(
        self, link: Link, context: Context, stated: Stated, found: Candidates, used: set[Relation]
    ) -> None:
        self.link, self.context, self.stated, self.found, self.used = link, context, stated, found, used
        self.sides = (link.left, link.right)
        self.printer = Printer(stated.names)
        self._needs: dict[Assumption, Need] = {}
        self._is_contradicted = False  # whether stated numbers alone contradict some part of the step
        self._agrees = cache(self._agreeing)

    def finding(self) -> Finding | None:
        if all(map(is_figure, self.sides)):
            return self._arithmetic()
        if not any(variables_in(side) for side in self.sides) and all(
            isinstance(part, Call) and (part.is_fixed or part.name in INTERPRETED)
            for side in self.sides
            for part in _unknowns(side)
        ):
            return Finding(Decision("undecided", limit="logarithms, powers and roots aren't worked out"))
        return self._with_terms()

    def _substitution(self, *sources: Candidates) -> Substitution:
        """Where a term has several numbers, one that the step shows is taken to be the one meant."""
        merged: Candidates = {}
        for source in sources:
            for left, found in source.items():
                merged[left] = merged.get(left, []) + found
        chosen = {}
        for left, found in merged.items():
            shown = (each for each in found if len(found) > 1 and exact_value(each[0].right) in self._written)
            relation, need = next(shown, found[0])
            chosen[left] = relation
            if sources[-1] is self.found:
                self._needs[relation] = need
        return self.stated.substitution(chosen, [*self.sides, *self.found])

    @cached_property
    def _written(self) -> set[Fraction]:
        """The step's decimals and fractions, with their complements."""
        values = [exact_value(figure) for side in self.sides for figure in _figures(side)]
        return {size for value in values if value is not None for size in (value, 1 - value)}

    @cached_property
    def _by_text(self) -> Substitution:
        return self._substitution(self.stated.numbers)

    @cached_property
    def _by_all(self) -> Substitution:
        return self._substitution(self.stated.numbers, self.found) if self.found else self._by_text

    def _further(self) -> list[Fraction]:
        values = (exact_value(relation.right) for found in self.found.values() for relation, _ in found)
        return [
            size
            for value in (*values, *self.stated.exact)
            if value is not None
            for size in (value, 1 - value)
        ]

    def _needs_of(self, by: Substitution, uses: int) -> list[Need]:
        found = [
            need
            for each in by.given.assumptions(uses)
            for need in (
                [self._needs[each]]
                if each in self._needs and each not in self.stated.setting.relations
                else self.stated.needs_for(each)
            )
        ]
        return list(dict.fromkeys(found))

    def _compared(self, link: Link, by: Substitution, before: Sequence[Link] = ()) -> Agreement | None:
        """How the sides compare once the numbers are put in. None if that leaves one open."""
        left, right = by(link.left).formula, by(link.right).formula
        if link.relation != "=":
            first, second = exact_value(left), exact_value(right)
            if first is None or second is None:
                return None
            return "exact" if compares(Comparison({}, first, second), link.relation) else "loose"
        rounding = Rounding(self.stated.exact, self._further)
        found = agreement(link, before, lambda side: calculation_of(by(side).formula), rounding)
        if found == "rounded" and self._has_rough_number(link, left, right):
            return "loose"
        if found == "different" and _is_stated_roughly(left, right):
            return "rounded"
        if found is None and (
            by(link.left).uses or by(link.right).uses or all(map(is_figure, (left, right)))
        ):
            if proves(left, right, Setting()):
                return "exact"
            return (
                "different"
                if is_figure(left) and is_figure(right) and parameters_in(left) == parameters_in(right)
                else None
            )
        return found

    def _has_rough_number(self, link: Link, *formulas: Expr) -> bool:
        """A given 0.25 that enters a calculation as 0.3 is more often a slip than a rounding."""
        if link is self.link and is_number(link.right):
            return False
        formula = calculation_of(formulas[is_figure(link.left)])
        parts = {size for part in (quantities(formula) if formula else ()) for size in (part, 1 - part)}
        figure = link.left if is_figure(link.left) else link.right
        return any(
            number.places == 1 and number.value < 1 and number.value not in parts
            for number in numerals([figure])
        )

    def _agreeing(self, link: Link, before: tuple[Link, ...] = ()) -> tuple[list[Need], bool] | None:
        """The needs under which known numbers confirm the link, and whether it is rounded."""
        ways = []
        for by in dict.fromkeys((self._by_all, self._by_text)):
            if (found := self._compared(link, by, before)) in ("exact", "rounded"):
                needs = self._needs_of(by, by(link.left).uses | by(link.right).uses)
                ways.append((needs, found == "rounded"))
                if all(need.stated for need in needs):
                    break
        return min(ways, key=lambda way: sum(not need.stated for need in way[0]), default=None)

    def _conflict(self, link: Link) -> str | None:
        """What the known numbers give instead, where no independence had to be guessed for it."""
        by = self._by_all
        needs = self._needs_of(by, by(link.left).uses | by(link.right).uses)
        if any(isinstance(need.assumption, Independence) and not need.stated for need in needs):
            return None
        if self._compared(link, by) not in ("different", "loose") or self._agrees(link):
            return None
        self._is_contradicted |= all(need.stated for need in needs)
        formula = link.right if is_figure(link.left) else link.left
        known = by(formula).formula
        size = self.printer(known) if (exact := exact_value(known)) is None else with_decimal(exact)
        places = sorted({need.stated.where for need in needs if need.stated})
        source = f"the numbers on {listing(places, 3)}" if places else "the earlier steps"
        return f"by {source}, {self.printer(formula)} is {size}"

    def _conditional(
        self, needs: Iterable[Need], is_rounded: bool = False, facts: Sequence[str] = ()
    ) -> Finding:
        kept = _without_repeats(needs)
        obstacle = (
            Obstacle(
                "this doesn't agree with the document's other numbers", list(facts), code="numbers-disagree"
            )
            if facts
            else None
        )
        if not kept:
            return judge(self.link, self.stated.setting, Knowledge(self.stated.setting), True, self.context)
        return Finding(Decision("conditional", needs=kept), is_rounded=is_rounded, obstacle=obstacle)

    def _itself(self, is_likely_slip: bool, facts: Sequence[str] = ()) -> Finding:
        left, right = sorted(self.sides, key=is_figure) if self.link.relation == "=" else self.sides
        need = self.stated.need(Relation(left, cast(Sign, self.link.relation), right))
        return self._conditional([replace(need, is_likely_slip=is_likely_slip)], facts=facts)

    def _arithmetic(self) -> Finding:
        link, setting = self.link, self.stated.setting
        if parameters_in(*self.sides):
            return self._algebra()
        # A stated number may itself be rounded, so here it has the slack of any other decimal.
        rounding = Rounding((), self._further)

        def calculate(side: Expr) -> Calculation | None:
            return calculation_of(self._by_all(side).formula)

        exact = judge(link, setting, None, allows_rounding=False)
        if exact.sides is None:
            return exact
        if exact.decision.verdict == "refuted":
            found = agreement(link, self.context.before, calculate, rounding)
            if found != "rounded" or not link.affirmed or link.relation != "=":
                limit = doubt(link, found)
                return Finding(Decision("undecided", limit=limit), exact.sides) if limit else exact
            exact = confirmed(link, [exact.sides], Knowledge(Setting()))
        drifted = drift(link, self.context, calculate, rounding) if link.affirmed else None
        if drifted is None or exact.sides is None:
            return exact
        found_drift, true = drift_finding(link, drifted, exact.sides.right), value(drifted.calculation)
        is_own_sum = agreement(link, (), calculation_of, Rounding(self._written)) in ("exact", "rounded")
        is_small = is_own_sum and abs(exact.sides.right - true) <= _SMALL_DRIFT * abs(true)
        if found_drift.obstacle and (
            is_small or (not is_figure(drifted.start) and not self._is_all_stated(drifted.start))
        ):
            return replace(found_drift, decision=Decision("undecided", limit=found_drift.obstacle.headline))
        return found_drift

    def _is_all_stated(self, expr: Expr) -> bool:
        return all(need.stated for need in self._needs_of(self._by_all, self._by_all(expr).uses))

    def _algebra(self) -> Finding:
        """An equation in constants may be one to solve, or rest on what the prose says of them."""
        link = self.link
        found = judge(link, self.stated.setting, None, allows_rounding=False)
        if found.decision.verdict == "proved" or not link.affirmed:
            return found
        if agreed := self._agrees(link, self.context.before):
            return self._conditional(*agreed)
        constants = parameters_in(link.left)
        is_rewriting = not link.is_first and link.relation == "=" and constants == parameters_in(link.right)
        is_exact = not link.is_approximate and not any(number.places > 1 for number in numerals(self.sides))
        is_free = not any(
            constants & parameters_in(e.left, e.right)
            for e in self.stated.needs
            if isinstance(e, Relation) and is_figure(e.left)
        )
        if is_rewriting and is_exact and is_free and len(constants) == 1 and constants.isdisjoint(self.sides):
            return found
        return self._itself(is_likely_slip=is_rewriting)

    def _with_terms(self) -> Finding | None:
        link = self.link
        agreed = self._agrees(link, self.context.before)
        is_numeric = _puts_in_numbers(link)
        if agreed and (is_numeric or all(need.stated for need in agreed[0])):
            return self._conditional(*agreed)
        if not is_numeric and not self._names_probabilities:
            return None
        conflict = self._conflict(link)
        found = self._by_pairs(conflict) if link.relation == "=" else None
        if conflict and (refutation := self._refutation()):
            return refutation
        return found or (self._as_a_whole(conflict) if is_numeric else None)

    @property
    def _names_probabilities(self) -> bool:
        """Whether constants stand in for terms, as in `P(a) P(b|a) = p q`."""
        formula, figure = sorted(self.sides, key=is_figure)
        is_named = is_figure(figure) and bool(parameters_in(figure))
        return is_named and all(isinstance(part, Prob) for part in _unknowns(formula))

    def _by_pairs(self, conflict: str | None) -> Finding | None:
        by = self._by_all
        left, right = (with_sums_written_out(side, by.given) for side in self.sides)

        def as_link(pair: Pair) -> Link:
            return Link(pair.formula, pair.figure, self.link.place, is_approximate=self.link.is_approximate)

        conflicts = cache(lambda pair: self._conflict(as_link(pair)))
        pairs = best_pairing(
            left.formula,
            right.formula,
            lambda pair: bool(conflicts(pair)),
            lambda name: len(by.given.values_of(name)),
        )
        if pairs is None:
            is_alike = paired(left.formula, right.formula, lambda pair, chosen: True) is not None
            return self._as_a_whole(conflict or _INCONSISTENT) if is_alike else None
        if any(is_figure(pair.formula) and not self._agrees(as_link(pair)) for pair in pairs):
            return None
        if (
            len(pairs) == 1
            and not isinstance(pairs[0].formula, Prob)
            and (left.uses or right.uses or {*pairs[0]} == {*map(canonical, self.sides)})
        ):
            return None
        needs, is_rounded = self._needs_of(by, left.uses | right.uses), False
        facts = [found for pair in pairs if (found := conflicts(pair))]
        for pair in pairs:
            if agreed := self._agrees(as_link(pair)):
                needs += agreed[0]
                is_rounded |= agreed[1]
            else:
                need = self.stated.need(Relation(pair.formula, "=", pair.figure))
                needs.append(replace(need, is_likely_slip=bool(conflicts(pair))))
        return self._conditional(needs, is_rounded, facts)

    def _as_a_whole(self, conflict: str | None) -> Finding:
        """Conditional on the step itself, if any distribution allows that."""
        link = self.link
        formula, figure = sorted(self.sides, key=is_figure)
        size = exact_value(figure)
        if size is not None and link.relation == "=" and not free_symbols(formula):
            try:
                Knowledge(Setting(domains=self.stated.setting.domains), [Fact(formula, size, link.place)])
            except InputError:
                if link.is_approximate or not all(_is_discrete(value) for _, value, _ in events_in(formula)):
                    return Finding(Decision("undecided", limit=_IMPOSSIBLE))
                return Finding(
                    Decision("refuted"), obstacle=Obstacle(_IMPOSSIBLE, [], code="impossible-value")
                )
            except LimitReached:
                pass
        return self._itself(bool(conflict), [conflict] if conflict else [])

    def _refutation(self) -> Finding | None:
        link, by = self.link, self._by_text
        left, right = by(link.left), by(link.right)
        used, needs = by.given.assumptions(left.uses | right.uses), self._needs_of(by, left.uses | right.uses)
        first, second = calculation_of(left.formula), calculation_of(right.formula)
        # Where a stated number is itself contradicted, no further value of a variable would mend the step.
        guesses = [
            n for n in needs if not (n.stated or (self._is_contradicted and isinstance(n.assumption, Values)))
        ]
        if first is None or second is None or guesses or link.relation != "=":
            return None
        numbers = [each for each in used if isinstance(each, Relation)]
        found = self._compared(link, by, self.context.before)
        if found != "different" or doubt(link, found) or not self._is_same_scenario(numbers, first, second):
            return None
        if may_be_rounded(first, second, numerals(relation.right for relation in numbers)):
            return None
        sides = Comparison({}, value(first), value(second))
        setting = assuming(
            self.stated.setting,
            [need.assumption for need in needs if not isinstance(need.assumption, Relation)],
        )
        names = {name for relation in numbers for name in variables_about(relation)}
        facts = [
            fact
            for fact in self.stated.facts
            if names.issuperset(variables_in(fact.left)) and variables_in(fact.left)
        ]
        try:
            knowledge = Knowledge(setting, [fact for fact in facts if not free_symbols(fact.left)])
        except (InputError, LimitReached):
            return None  # numbers that contradict each other are from several scenarios
        source = listing(sorted({need.stated.where for need in needs if need.stated}), 3)
        obstacle = Obstacle(f"this doesn't agree with the numbers on {source}", [], code="numbers-disagree")
        model = None if free_symbols(*self.sides) else showing(sides, self.sides, knowledge)
        return Finding(Decision("refuted", model), sides, obstacle=obstacle if source else None)

    def _is_same_scenario(self, numbers: Sequence[Relation], *sides: Calculation) -> bool:
        """Whether the step means these numbers, rather than others that the prose has brought in."""
        if any(
            len({exact_value(r.right) for r, _ in self.stated.numbers[canonical(n.left)]}) > 1
            for n in numbers
        ):
            return False
        missing = [relation for relation in numbers if exact_value(relation.right) not in self._written]
        is_result = any(map(is_number, self.sides)) and len(numbers) > 1
        if len(missing) == len(numbers) and not is_result:
            return False
        formula = sides[is_figure(self.link.left)]
        known = {size for part in (*self.stated.exact, *quantities(formula)) for size in (part, 1 - part)}
        foreign = {
            min(size, 1 - size)
            for figure in _figures(self.link.left) ^ _figures(self.link.right)
            if (size := exact_value(figure)) is not None and size not in known
            if not (
                isinstance(figure, Number)
                and figure.places > 1
                and any(is_rounding(figure, part) for part in known)
            )
        }
        # To redo a calculation with one number changed is a common exercise.
        return not foreign or (len(foreign) == 1 and self.used.isdisjoint(missing))


def _is_discrete(value: Value) -> bool:
    """Whether the value can't be the argument of a density."""
    return isinstance(value, Constant) and (value.number is None or value.number == 1)
