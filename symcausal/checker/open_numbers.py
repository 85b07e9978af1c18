"""Steps with numbers in a document, whose prose may give further numbers or change them.

A step that the stated numbers confirm is conditional on those. Otherwise it is conditional on the values
that it implies. It is refuted only where the stated numbers fix its sides, and plainly are the ones meant.
"""

from collections.abc import Sequence
from dataclasses import replace

from symcausal.base import limits
from symcausal.checker.claims import Link, Premise
from symcausal.checker.decide import Decision, Need
from symcausal.checker.given_numbers import Candidates, Stated
from symcausal.checker.numeric import Finding
from symcausal.checker.numeric_step import NumericStep, is_about_numbers
from symcausal.checker.rounded import ALONE, Context, is_number
from symcausal.expr.assumptions import Relation
from symcausal.expr.names import Names
from symcausal.expr.values import decimal_or_fraction
from symcausal.kernel.setting import Setting
from symcausal.model.facts import canonical
from symcausal.numeric.calculation import (
    exact_value,
)
from symcausal.numeric.substitution import (
    ARITHMETIC,
    is_figure,
)


class SectionNumbers:
    """Judges a section's steps in order, and remembers the values that they imply or derive."""

    def __init__(self) -> None:
        self._names = Names()
        self._stated: Stated | None = None
        self._found: Candidates = {}
        self._used: set[Relation] = set()  # stated numbers that a calculation has used

    def judge(
        self,
        link: Link,
        setting: Setting,
        premises: Sequence[Premise],
        context: Context = ALONE,
        names: Names | None = None,
    ) -> Finding | None:
        """None if the step isn't a matter of numbers."""
        if not is_about_numbers(link):
            return None
        stated = self._stated_in(premises, setting, names or self._names)
        return NumericStep(link, context, stated, self._found, self._used).finding()

    def _stated_in(self, premises: Sequence[Premise], setting: Setting, names: Names) -> Stated:
        old = self._stated
        if old and old.premises is premises and old.setting is setting and old.names is names:
            return old
        self._stated = new = Stated(premises, setting, names)
        # What was worked out from a number doesn't outlive it.
        if old and any(
            new.numbers.get(left, [(None,)])[0][0] != found[0][0] for left, found in old.numbers.items()
        ):
            self._found = {}
        return new

    def record(self, link: Link, decision: Decision, context: Context = ALONE) -> None:
        """Remember the values that a step implies, and the value that it gives the lines above it."""
        if self._stated is None or not link.affirmed or link.relation != "=":
            return
        implied = set()
        for need in decision.needs if decision.verdict == "conditional" else ():
            if isinstance(relation := need.assumption, Relation) and need.stated:
                self._used.add(relation)
            elif isinstance(relation, Relation) and is_figure(relation.right):
                implied.add(canonical(relation.left))
                self._remember(relation, replace(need, is_likely_slip=False), is_likeliest=True)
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
