"""The numbers that are in force at one step of a document, and the needs of using them."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache, cached_property

from symcausal.base.allowance import charge
from symcausal.base.errors import InputError, LimitReached
from symcausal.base.fewest import fewest
from symcausal.checker.claims import Premise
from symcausal.checker.decide import Need
from symcausal.checker.scope import assuming, claim_text, joined_arrows, variables_about
from symcausal.expr.assumptions import Arrows, Assumption, Relation, Values
from symcausal.expr.binding import free_symbols
from symcausal.expr.domains import BINARY
from symcausal.expr.names import Names
from symcausal.expr.nodes import Constant, Event, Expr, Independence, Number, Prob, events_in, variables_in
from symcausal.expr.values import in_order, truth_values
from symcausal.graph.separation import holds
from symcausal.kernel.setting import Setting
from symcausal.model.facts import Fact, canonical, rows_of
from symcausal.numeric.calculation import exact_value
from symcausal.numeric.given import GivenNumbers
from symcausal.numeric.knowledge import Knowledge
from symcausal.numeric.rounding import with_complements
from symcausal.numeric.substitution import ValuesPutIn, is_figure
from symcausal.prover.prove import proves_independence

Candidates = dict[Expr, list[tuple[Relation, Need]]]  # for each expression its numbers, the likeliest first

_ROUNDING_OF_A_ROW = Fraction(1, 50)


def _gives_a_number(relation: Relation) -> bool:
    return relation.sign == "=" and is_figure(relation.right) and not isinstance(relation.left, Number)


class StatedNumbers:
    """What the premises in scope say about numbers."""

    def __init__(self, premises: Sequence[Premise], setting: Setting, names: Names) -> None:
        self.premises, self.setting, self.names = premises, setting, names
        self.needs = {
            p.assumption: Need(p.assumption, p.text, p.place)
            for p in premises
            if p.assumption and not p.is_hedged
        }
        self.numbers: Candidates = {}
        for relation in (*setting.relations, *self.needs):
            if isinstance(relation, Relation) and _gives_a_number(relation):
                need = self.needs.get(relation) or self.need(relation)
                self.numbers.setdefault(canonical(relation.left), []).insert(0, (relation, need))
        self.tables = [term for term in self.numbers if isinstance(term, Prob)]
        self._listed = {each.variable: each.values for each in self.needs if isinstance(each, Values)}
        self._independencies: dict[Independence, list[Need]] = {}

    def need(self, assumption: Assumption) -> Need:
        return Need(assumption, claim_text(assumption, self.names))

    @cached_property
    def facts(self) -> list[Fact]:
        """The latest number of each expression, where it has no constant."""
        latest = (
            (left, exact_value(found[0][0].right), found[0][1].stated) for left, found in self.numbers.items()
        )
        return [Fact(left, value, place) for left, value, place in latest if place and value is not None]

    @cached_property
    def exact(self) -> set[Fraction]:
        values = (exact_value(relation.right) for found in self.numbers.values() for relation, _ in found)
        return with_complements(values)

    @cached_property
    def _rows(self) -> list[tuple[tuple[str, ...], list[Fact], Fraction]]:
        rows = ((names, row) for names, row in rows_of(self.facts) if len(row) > 1)
        return [(names, row, Fraction(sum(fact.value for fact in row))) for names, row in rows]

    @cached_property
    def _whole_rows(self) -> dict[str, Need]:
        """A row that sums to 1 states all the values of its variables."""
        found = {}
        for names, row, total in self._rows:
            events = [e for fact in row if isinstance(fact.left, Prob) for e in fact.left.outcomes]
            for name in names if total == 1 and all(isinstance(e.value, Constant) for e in events) else ():
                seen = [e.value for e in events if e.variable == name and isinstance(e.value, Constant)]
                if len(set(seen)) > 1:
                    values = Values(name, in_order(seen))
                    found[name] = Need(values, claim_text(values, self.names), row[-1].place)
        return found

    def values(self, name: str, sides: Iterable[Expr]) -> tuple[Constant, ...]:
        """The values that are declared or stated, or else a guess from those that are mentioned."""
        if known := self.setting.domains.of(name) or self._listed.get(name):
            return known
        events = events_in(*sides) + self._events
        charge(len(events) // 32)
        seen = [value for variable, value, _ in events if variable == name and isinstance(value, Constant)]
        guess = in_order(seen) if seen else ()
        for names, row, total in self._rows:
            if names == (name,) and len(row) == len(guess) and abs(total - 1) > _ROUNDING_OF_A_ROW:
                return ()
        return guess if guess == BINARY or len(guess) > 1 else ()

    @cached_property
    def _events(self) -> list[Event]:
        return list(dict.fromkeys(events_in(*self.numbers)))

    def substitution(self, numbers: Mapping[Expr, Relation], sides: Sequence[Expr]) -> ValuesPutIn:
        values_of = cache(lambda name: self.values(name, sides))
        return ValuesPutIn(GivenNumbers(numbers, self.tables, values_of), self.setting)

    def knowledge(self, numbers: Sequence[Relation], needs: Sequence[Need]) -> Knowledge | None:
        """All that is stated about the variables of these numbers. None if it is contradictory."""
        names = {name for relation in numbers for name in variables_about(relation)}
        facts = [
            fact
            for fact in self.facts
            if (about := variables_in(fact.left)) and names.issuperset(about) and not free_symbols(fact.left)
        ]
        others = [need.assumption for need in needs if not isinstance(need.assumption, Relation)]
        with suppress(InputError, LimitReached):
            return Knowledge(assuming(self.setting, others), facts)
        return None

    def count_of(self, name: str, guess: tuple[Constant, ...]) -> int:
        """How many values a variable has, where that is stated or it seems to be true or false; else 0."""
        is_known = self.setting.domains.of(name) or name in self._listed or name in self._whole_rows
        return len(guess) if is_known or truth_values(guess) else 0

    def needs_for(self, assumption: Assumption) -> list[Need]:
        """None where the declarations have it, the premises that state it, or else itself, unstated."""
        if assumption in self.setting.relations:
            return []
        if isinstance(assumption, Values):
            if self.setting.domains.of(assumption.variable):
                return []
            by_row = self._whole_rows.get(assumption.variable)
            if assumption not in self.needs and by_row and by_row.assumption == assumption:
                return [by_row]
        if isinstance(assumption, Independence):
            if assumption not in self._independencies:
                self._independencies[assumption] = self._supporting(assumption)
            return self._independencies[assumption]
        return [self.needs.get(assumption) or self.need(assumption)]

    def _supporting(self, claim: Independence) -> list[Need]:
        def follows(assumptions: Sequence[Assumption]) -> bool:
            arrows = [each for each in assumptions if isinstance(each, Arrows)]
            setting = assuming(self.setting, [*([joined_arrows(arrows)] if arrows else []), *assumptions])
            if (graph := setting.graph) and not set(claim.members) <= set(graph.names):
                return False
            return bool(graph and holds(graph, claim)) or bool(
                setting.assumptions and proves_independence(claim, setting)
            )

        arrows: list[Assumption] = [each for each in self.needs if isinstance(each, Arrows)]
        near = [e for e in self.needs if isinstance(e, Independence) and set(variables_about(e)) & {*claim.x}]
        with suppress(InputError):
            for support in ([], arrows):
                if follows(support):
                    return [self.needs[each] for each in support]
            if near and follows(near):
                return [self.needs[each] for each in fewest(near, follows)]
        return [self.need(claim)]
