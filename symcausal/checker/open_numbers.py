"""Steps with numbers in a document, whose prose may give further numbers or change them.

A step that the stated numbers confirm is conditional on those. Otherwise it is conditional on the values
that it implies. It is refuted only where the stated numbers fix its sides, and plainly are the ones meant.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cache

from symcausal.base import limits
from symcausal.base.errors import InputError, LimitReached
from symcausal.checker.claims import Link, Premise
from symcausal.checker.decide import Decision, Need
from symcausal.checker.given_numbers import Candidates, StatedNumbers
from symcausal.checker.numeric import (
    NumericFinding,
    confirmed,
    doubt,
    drift_finding,
    judge,
    other_unit,
    proof,
)
from symcausal.checker.numeric_step import NumericStep, figures_in
from symcausal.checker.rounded import ALONE, RoundingContext, agreement, drift, is_number, may_go_back
from symcausal.expr.assumptions import Relation
from symcausal.expr.binding import free_symbols
from symcausal.expr.names import Names
from symcausal.expr.nodes import (
    INTERPRETED,
    Call,
    Constant,
    Expr,
    Number,
    Prob,
    Product,
    Sum,
    events_in,
    has_terms,
    terms_of,
    variables_in,
    walk,
)
from symcausal.expr.values import decimal_or_fraction
from symcausal.kernel.setting import Setting
from symcausal.model.facts import Fact, canonical
from symcausal.model.numbers import numerals, parameters_in, with_decimal
from symcausal.numeric.calculation import Calculation, calculation_of, exact_value, value
from symcausal.numeric.given import Derived
from symcausal.numeric.knowledge import Knowledge, SideValues
from symcausal.numeric.pairing import Pair, best_pairing, paired
from symcausal.numeric.rounding import Rounding
from symcausal.numeric.substitution import ARITHMETIC, is_figure, operands, with_sums_written_out
from symcausal.numeric.theorems import theorem_given
from symcausal.rules.obstacles import Obstacle

_SMALL_DRIFT = Fraction(1, 20)
_INCONSISTENT = "the numbers that stand for its terms don't agree with each other"
_IMPOSSIBLE = "no distribution gives it this value"
_TOO_PRECISE = "the last digits of the result are right only if the numbers before it were rounded"
_FINER = "the last digits of the result may come from the line above, which has no exact value"
_NO_IDENTITY = "this doesn't hold for all values of its constants, and the text may restrict them"


class SectionNumbers:
    """Judges a section's steps in order, and remembers the values that they imply or derive."""

    def __init__(self, used_needs: set[Need]) -> None:
        self._used_needs = used_needs  # in the whole file, since a subsection may redo a calculation
        self._names = Names()
        self._stated: StatedNumbers | None = None
        self._found: Candidates = {}
        self._used: set[Relation] = set()  # stated numbers that a calculation has used

    def judge(
        self,
        link: Link,
        setting: Setting,
        premises: Sequence[Premise],
        context: RoundingContext = ALONE,
        names: Names | None = None,
    ) -> NumericFinding | None:
        """None if the step isn't a matter of numbers."""
        if not is_about_numbers(link):
            return None
        stated = self._stated_in(premises, setting, names or self._names)
        step = NumericStep(link, context, stated, self._found, self._used)
        if all(map(is_figure, step.sides)):
            return _algebra(step) if parameters_in(*step.sides) else _arithmetic(step)
        if all(map(_is_plain_number, step.sides)):
            return _undecided("logarithms, powers and roots aren't worked out")
        return _with_terms(step)

    def _stated_in(self, premises: Sequence[Premise], setting: Setting, names: Names) -> StatedNumbers:
        old = self._stated
        if old and old.premises is premises and old.setting is setting and old.names is names:
            return old
        self._stated = new = StatedNumbers(premises, setting, names)
        if self._used_needs:
            self._used.update(
                relation
                for found in new.numbers.values()
                for relation, need in found
                if need in self._used_needs
            )
        # What was worked out from a number doesn't outlive it.
        if old and any(
            new.numbers.get(left, [(None,)])[0][0] != found[0][0] for left, found in old.numbers.items()
        ):
            self._found = {}
        return new

    def record(self, link: Link, decision: Decision, context: RoundingContext = ALONE) -> None:
        """Remember the values that a step implies, and the value that it gives the lines above it."""
        if self._stated is None or not link.affirmed or link.relation != "=":
            return
        implied = set()
        for need in decision.needs if decision.verdict == "conditional" else ():
            if isinstance(relation := need.assumption, Relation) and need.stated:
                self._used.add(relation)
                self._used_needs.add(need)
            elif isinstance(relation, Relation) and is_figure(relation.right):
                implied.add(canonical(relation.left))
                self._remember(
                    relation, replace(need, is_special=False, is_likely_slip=False), is_likeliest=True
                )
        lines = [above.left for above in (*context.before, link)] if is_figure(link.right) else []
        for line in (line for line in lines if not isinstance(line, ARITHMETIC) and not is_figure(line)):
            value = None if is_number(link.right) else exact_value(link.right)
            relation = Relation(line, "=", link.right if value is None else decimal_or_fraction(value))
            if canonical(line) not in implied:
                need = replace(self._stated.need(relation), stated=link.place)
                self._remember(relation, need, is_likeliest=not is_figure(link.left))

    def _remember(self, relation: Relation, need: Need, is_likeliest: bool) -> None:
        """A result's first value is the likeliest, since later lines only round it."""
        found = self._found.setdefault(canonical(relation.left), [])
        value = exact_value(relation.right)
        if is_likeliest or value is None or all(exact_value(other.right) != value for other, _ in found):
            found.insert(0 if is_likeliest else 1, (relation, need))
            del found[limits.NUMBERS_REMEMBERED :]
        if len(self._found) > limits.RESULTS_REMEMBERED:
            del self._found[next(iter(self._found))]


def _undecided(limit: str, sides: SideValues | None = None) -> NumericFinding:
    return NumericFinding(Decision("undecided", limit=limit), sides)


def _unknowns(expr: Expr) -> list[Expr]:
    return [part for part in operands(expr) if not is_figure(part)]


def _is_plain_number(expr: Expr) -> bool:
    """Whether there are only numerals, and functions like `log` and `sqrt`."""
    calls = (node for node in walk(expr) if isinstance(node, Call))
    return not variables_in(expr) and all(call.is_fixed or call.name in INTERPRETED for call in calls)


def _puts_in_numbers(link: Link) -> bool:
    """Whether nothing but numbers could account for the step. A 0 or a 1 may follow from a law."""
    sides = (link.left, link.right)
    changed = figures_in(link.left) ^ figures_in(link.right)
    # Among constants and functions, a fraction is more often part of a formula.
    is_plain = not any(isinstance(node, Call) for side in sides for node in walk(side))
    if any(is_plain or isinstance(figure, Number) for figure in changed):
        return True
    return any(_is_plain_number(side) and exact_value(side) not in (0, 1) for side in sides)


def is_about_numbers(link: Link) -> bool:
    sides = (link.left, link.right)
    if link.independence or link.relation == "propto":
        return False
    if all(map(is_figure, sides)) or not link.affirmed:
        return all(map(is_figure, sides))
    has_figure = any(is_figure(part) for side in sides for part in operands(side))
    return _puts_in_numbers(link) or (has_figure and len(_unknowns(link.left)) != len(_unknowns(link.right)))


def _arithmetic(step: NumericStep) -> NumericFinding:
    link, context, by = step.link, step.context, step.by_all
    # A stated number may itself be rounded, so here it has the slack of any other decimal.
    rounding = Rounding((), step.further)

    def calculate(side: Expr) -> Calculation | None:
        return calculation_of(by(side).formula)

    def is_as_written() -> bool:
        return agreement(link, (), calculation_of, Rounding(step.written)) in ("exact", "rounded")

    found = judge(link, Setting(), None, allows_rounding=False)
    sides, is_equation = found.sides, link.affirmed and link.relation == "="
    if sides and found.decision.verdict == "refuted":
        how = agreement(link, context.before, calculate, rounding)
        if how != "rounded" or not is_equation:
            limit = doubt(link, how, sides) or other_unit(link, sides)
            limit = limit or (_FINER if may_go_back(link, context.before) else None)
            return _undecided(limit, sides) if limit else found
        if _is_too_precise(link) and not is_as_written():
            return _undecided(_TOO_PRECISE, sides)
        found = confirmed(link, [sides], Knowledge(Setting()))
    if not (sides and is_equation and (drifted := drift(link, context, calculate, rounding))):
        return found
    true = value(drifted.calculation)
    is_small = is_as_written() and abs(sides.right - true) <= _SMALL_DRIFT * abs(true)
    is_guessed = not all(need.stated for need in step.needs_of(by, by(drifted.start)))
    if is_small or is_guessed:
        return _undecided(f"rounding along the way has moved the result from {with_decimal(true)}")
    return drift_finding(link, drifted, sides.right)


def _is_too_precise(link: Link) -> bool:
    """Whether a result has three more digits than any number that it is worked out from."""
    result, inputs = (
        max((len(str(int(number.value * 10**number.places))) for number in numerals([side])), default=0)
        for side in (link.right, link.left)
    )
    return isinstance(link.right, Number) and result >= inputs + 3


def _algebra(step: NumericStep) -> NumericFinding:
    """An equation in constants may be one to solve, or rest on what the prose says of them."""
    link = step.link
    if theorem := proof(link, step.stated.setting):
        return NumericFinding(Decision("proved", theorem=theorem))
    if link.affirmed and (agreed := step.agrees(link, step.context.before)):
        return step.by_known_numbers(*agreed)
    before, after = parameters_in(link.left), parameters_in(link.right)
    is_rewriting = link.affirmed and link.relation == "=" and not link.is_first
    if not is_rewriting or link.left in before:
        return _undecided(_NO_IDENTITY)
    relations = (each for each in step.stated.needs if isinstance(each, Relation) and is_figure(each.left))
    is_free = all(before.isdisjoint(parameters_in(each.left, each.right)) for each in relations)
    is_exact = not link.is_approximate and not any(number.places > 1 for number in numerals(step.sides))
    if is_free and is_exact and before == after and len(before) == 1 and link.right not in after:
        return judge(link, step.stated.setting, None, allows_rounding=False)
    return step.on_itself(is_special=before == after)


def _with_terms(step: NumericStep) -> NumericFinding | None:
    link = step.link
    agreed, is_numeric = step.agrees(link, step.context.before), _puts_in_numbers(link)
    if agreed and (is_numeric or all(need.stated for need in agreed[0])):
        return step.by_known_numbers(*agreed)
    if not is_numeric and not _names_probabilities(link):
        return None
    conflict = step.conflict(link)
    found = _by_pairs(step, conflict) if link.relation == "=" else None
    if conflict and (refutation := step.refutation()):
        return refutation
    return found or (_as_a_whole(step, conflict) if is_numeric else None)


def _names_probabilities(link: Link) -> bool:
    """Whether constants stand in for several terms, as in `P(a) P(b|a) = p q`."""
    formula, figure = sorted((link.left, link.right), key=is_figure)
    terms = _unknowns(formula)
    is_named = is_figure(figure) and bool(parameters_in(figure))
    return is_named and len(terms) > 1 and all(isinstance(term, Prob) for term in terms)


def _by_pairs(step: NumericStep, conflict: str | None) -> NumericFinding | None:
    """Conditional on a value for each term. A sum that both sides keep isn't written out."""
    given = step.by_all.given
    sums = [[part for part in operands(side) if isinstance(part, Sum)] for side in step.sides]
    left, right = (
        Derived(side) if sums[0] == sums[1] else with_sums_written_out(side, given) for side in step.sides
    )

    def as_link(pair: Pair) -> Link:
        return Link(pair.formula, pair.figure, step.link.place, is_approximate=step.link.is_approximate)

    @cache
    def conflict_of(pair: Pair) -> str | None:
        return step.conflict(as_link(pair))

    def count_of(name: str) -> int:
        return step.stated.count_of(name, given.values_of(name))

    pairs = best_pairing(left.formula, right.formula, lambda pair: bool(conflict_of(pair)), count_of)
    if pairs is None:
        is_alike = paired(left.formula, right.formula, lambda pair, chosen: True) is not None
        return _as_a_whole(step, conflict or _INCONSISTENT) if is_alike else None
    if any(is_figure(pair.formula) and not step.agrees(as_link(pair)) for pair in pairs):
        return None
    if len(pairs) == 1 and {*pairs[0]} == {canonical(left.formula), canonical(right.formula)}:
        return None
    needs, is_rounded = step.needs_of(step.by_all, left, right), False
    for pair in pairs:
        if agreed := step.agrees(as_link(pair)):
            needs += agreed[0]
            is_rounded |= agreed[1]
        else:
            need = step.stated.need(Relation(pair.formula, "=", pair.figure))
            needs.append(replace(need, is_special=bool(conflict_of(pair))))
    figures = {pair.formula: pair.figure for pair in pairs if has_terms(pair.formula)}
    theorem = theorem_given(left.formula, "=", right.formula, figures, is_rounded)
    return step.conditional(needs, theorem, is_rounded, list(filter(None, map(conflict_of, pairs))))


def _as_a_whole(step: NumericStep, conflict: str | None) -> NumericFinding:
    """Conditional on the step itself, if any distribution allows that."""
    link = step.link
    formula, figure = sorted(step.sides, key=is_figure)
    size = exact_value(figure)
    if size is not None and link.relation == "=" and not (free_symbols(formula) or parameters_in(formula)):
        try:
            with suppress(LimitReached):
                Knowledge(Setting(domains=step.stated.setting.domains), [Fact(formula, size, link.place)])
        except InputError:
            is_percentage = isinstance(figure, Product) and Number(Fraction(100)) in figure.factors
            if link.is_approximate or is_percentage or not _is_discrete(formula):
                return _undecided(_IMPOSSIBLE)
            return NumericFinding(
                Decision("refuted"), obstacle=Obstacle(_IMPOSSIBLE, [], code="impossible-value")
            )
    return step.on_itself(bool(conflict), [conflict] if conflict else [])


def _is_discrete(formula: Expr) -> bool:
    """Whether its terms can't be densities, nor transitions that are written with one variable."""
    values = {value.number for _, value, _ in events_in(formula) if isinstance(value, Constant)}
    return values <= {None, 0, 1} and values != {0} and all(term.is_simple for term in terms_of(formula))
