"""Working a probability out from the numbers that a document gives, and noting what that used.

A document's numbers may be incomplete and may contradict each other, so they are never solved as one system.
Each term is derived as a student would derive it: from a table, a complement, the chain rule, total
probability or Bayes' rule, and last of all from the network that the tables' headings suggest.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from symcausal.base import limits
from symcausal.base.allowance import charge
from symcausal.base.errors import Budget, LimitReached
from symcausal.expr.assumptions import Assumption, Relation, Values
from symcausal.expr.nodes import (
    ONE,
    ZERO,
    Call,
    Constant,
    Event,
    Events,
    Expr,
    Independence,
    Negation,
    Number,
    Prob,
    Product,
    Quotient,
    addition,
    node_count,
)
from symcausal.model.facts import canonical
from symcausal.numeric.calculation import exact_value

EventSet = frozenset[Event]
Variable = tuple[str, Events]  # a name, and the world that it is in
Heading = tuple[frozenset[Variable], frozenset[Variable]]  # the variables on each side of a table's bar


class Derived(NamedTuple):
    """Arithmetic in the given numbers. `uses` has a bit for each assumption, as `GivenNumbers` lists them."""

    formula: Expr
    uses: int = 0


def _variables(events: EventSet) -> frozenset[Variable]:
    return frozenset((name, world) for name, _, world in events)


def _times(first: Derived, second: Derived | None) -> Derived | None:
    if second is None:
        return None
    formula = first.formula if second.formula is ONE else Product((first.formula, second.formula))
    return Derived(formula, first.uses | second.uses)


def _over(top: Derived | None, bottom: Derived | None) -> Derived | None:
    return top and bottom and Derived(Quotient(top.formula, bottom.formula), top.uses | bottom.uses)


def _total(parts: Sequence[Derived], uses: int) -> Derived:
    for part in parts:
        uses |= part.uses
    return Derived(addition(part.formula for part in parts), uses)


def _negated(part: Derived) -> Derived:
    return Derived(Negation(part.formula), part.uses)


class GivenNumbers:
    """`numbers` has one relation an expression. The headings of the `tables` make a network."""

    def __init__(
        self,
        numbers: Mapping[Expr, Relation],
        tables: Sequence[Prob],
        values_of: Callable[[str], tuple[Constant, ...]],
    ) -> None:
        self._numbers, self._tables, self.values_of = numbers, tables, values_of
        self._assumptions: dict[Assumption, int] = {}
        self._budget = Budget(limits.DERIVATION_WORK, "events")
        self._joints: dict[object, Derived | None] = {}
        self._do: EventSet = frozenset()
        self._in_network = False
        self._depth = 0
        self.worked_out: list[Fraction] = []  # the values that stand in place of long formulas

    @cached_property
    def has_constants(self) -> bool:
        """Whether a number is given for a constant, which other numbers may be written in."""
        return any(isinstance(left, Call) for left in self._numbers)

    def bit(self, assumption: Assumption) -> int:
        return self._assumptions.setdefault(assumption, 1 << len(self._assumptions))

    def assumptions(self, uses: int) -> list[Assumption]:
        return [assumption for assumption, bit in self._assumptions.items() if uses & bit]

    def stated(self, expr: Expr) -> Derived | None:
        relation = self._numbers.get(canonical(expr))
        return Derived(relation.right, self.bit(relation)) if relation else None

    def probability(self, term: Prob) -> Derived | None:
        """By the laws of probability if they are enough, and otherwise in the network."""
        outcomes, given = frozenset(term.outcomes), frozenset(term.given)
        if len(_variables(outcomes | given)) < len(outcomes | given):
            return None
        self._do, self._in_network, self._depth = frozenset(term.do), False, 0
        try:
            if found := self._entry(outcomes, given):
                return found
            for self._in_network, detours in ((False, 0), (False, 2), (True, 0)):
                roots = frozenset(e for e in given if self._in_network and not self._parents.get(e.variable))
                for base in dict.fromkeys((given, roots, frozenset[Event]())):
                    found = self._joint((outcomes | given) - base, base, detours)
                    if found and base != given:
                        found = _over(found, self._joint(given - base, base, detours))
                    if found:
                        return found
        except LimitReached:
            pass
        return None

    @cached_property
    def _entries(self) -> dict[tuple[EventSet, EventSet, EventSet], Relation]:
        charge(2 * len(self._numbers))
        return {
            (frozenset(term.outcomes), frozenset(term.given), frozenset(term.do)): relation
            for term, relation in self._numbers.items()
            if isinstance(term, Prob)
        }

    @cached_property
    def _headings(self) -> dict[EventSet, dict[Heading, None]]:
        """For each intervention."""
        found: dict[EventSet, dict[Heading, None]] = {}
        for outcomes, given, do in self._entries:
            found.setdefault(do, {})[_variables(outcomes), _variables(given)] = None
        return found

    @cached_property
    def _parents(self) -> dict[str, frozenset[str]]:
        """A variable's first table counts, unless a later one has more conditions. None may close a cycle."""
        parents: dict[str, frozenset[str]] = {}
        for term in (t for t in self._tables if t.is_simple and len(t.outcomes) == 1 and not t.do):
            name, given = term.outcomes[0].variable, frozenset(event.variable for event in term.given)
            if (name not in parents or parents[name] < given) and name not in _ancestors(given, parents):
                parents[name] = given
        return parents

    def _alternatives(self, event: Event) -> tuple[list[Event], int] | None:
        """The variable's other values, and the assumption that there are no more."""
        values = self.values_of(event.variable)
        if event.value not in values:
            return None
        others = [event._replace(value=value) for value in values if value != event.value]
        return others, self.bit(Values(event.variable, values))

    def _written(self, outcomes: EventSet, given: EventSet) -> Derived | None:
        relation = self._entries.get((outcomes, given, self._do))
        return Derived(relation.right, self.bit(relation)) if relation else None

    def _entry(self, outcomes: EventSet, given: EventSet) -> Derived | None:
        """A number of a table, which may be the one that its row leaves out."""
        found = self._written(outcomes, given)
        if found or len(outcomes) != 1 or not (row := self._alternatives(*outcomes)):
            return found
        others = [known for event in row[0] if (known := self._written(frozenset([event]), given))]
        return _total([Derived(ONE), *map(_negated, others)], row[1]) if len(others) == len(row[0]) else None

    def _joint(self, events: EventSet, base: EventSet, detours: int) -> Derived | None:
        """`P(events|base)`. A detour goes by way of a larger or a complementary event."""
        if not events:
            return Derived(ONE)
        key = (events, base, detours, self._do, self._in_network)
        if key not in self._joints:
            self._budget.spend(1)
            if self._depth == limits.DERIVATION_DEPTH:
                raise LimitReached("too long a derivation")
            self._joints[key] = None  # so that no event is derived from itself
            self._depth += 1
            ways = (
                self._in_the_network(events, base)
                if self._in_network
                else self._by_laws(events, base, detours)
            )
            found = self._entry(events, base) or next(filter(None, ways), None)
            self._joints[key] = found and self._short(found)
            self._depth -= 1
        return self._joints[key]

    def _short(self, found: Derived) -> Derived:
        """A long formula is replaced by its value, or formulas would double with each variable."""
        size = node_count(found.formula)
        if size <= limits.DERIVED_NODES:
            return found
        if (value := exact_value(found.formula)) is None:
            self._budget.spend(size)
            return found
        self.worked_out.append(value)
        return Derived(Number(value), found.uses)

    def _chain(
        self, last: EventSet, given: EventSet, rest: EventSet, base: EventSet, detours: int
    ) -> Derived | None:
        entry = self._entry(last, given)
        if entry is None or entry.formula == ZERO:
            return entry
        earlier = self._joint(rest, base, detours)
        return _times(entry, earlier)

    def _summed(self, events: EventSet, base: EventSet, variable: Variable, detours: int) -> Derived | None:
        name, world = variable
        values, parts = self.values_of(name), []
        for value in values:
            if not (part := self._joint(events | {Event(name, value, world)}, base, detours)):
                return None
            parts.append(part)
        return _total(parts, self.bit(Values(name, values))) if parts else None

    def _by_laws(self, events: EventSet, base: EventSet, detours: int) -> Iterator[Derived | None]:
        inside, named = _variables(events), _variables(events | base)
        headings = self._headings.get(self._do, {})
        charge(8 + len(headings) / 4)
        for outcomes, given in headings:
            if outcomes < inside and outcomes | given == named:
                last = frozenset(event for event in events if (event.variable, event.world) in outcomes)
                yield self._chain(last, (events | base) - last, events - last, base, detours)
        larger = [outcomes | given for outcomes, given in headings if outcomes | given > named]
        for variable in dict.fromkeys(min(variables - named, key=repr) for variables in larger):
            yield self._summed(events, base, variable, detours)
        if not detours or not (larger or any(outcomes | given == named for outcomes, given in headings)):
            return
        for event in sorted(events, key=repr):
            if (row := self._alternatives(event)) and (
                whole := self._joint(events - {event}, base, detours - 1)
            ):
                others = [self._joint(events - {event} | {other}, base, detours - 1) for other in row[0]]
                if all(others):
                    yield _total([whole, *map(_negated, filter(None, others))], row[1])
        for further, condition, do in self._entries:
            if condition == events | base and do == self._do and _variables(further).isdisjoint(named):
                entry = self._written(further, condition)
                if entry and entry.formula != ZERO:
                    yield _over(self._joint(events | further, base, detours - 1), entry)

    def _in_the_network(self, events: EventSet, base: EventSet) -> Iterator[Derived | None]:
        """Peel off a variable that causes none of the others, once its parents have values."""
        everything = events | base
        names = frozenset(event.variable for event in everything)
        if self._do or any(event.world for event in everything):
            return
        causes = _ancestors(
            frozenset().union(*(self._parents.get(name, ()) for name in names)), self._parents
        )
        last = max(
            (e for e in events if e.variable not in causes and e.variable in self._parents), default=None
        )
        if last is None:
            yield from self._by_laws(events, base, 0)
            return
        parents = self._parents[last.variable]
        if parents - names:
            yield self._summed(events, base, (min(parents - names), ()), 0)
            return
        given = frozenset(event for event in everything if event.variable in parents)
        found = self._chain(frozenset([last]), given, events - {last}, base, 0)
        if found and (others := names - parents - {last.variable}):
            claim = Independence((last.variable,), tuple(sorted(others)), tuple(sorted(parents)))
            found = Derived(found.formula, found.uses | self.bit(claim))
        yield found


def _ancestors(names: frozenset[str], parents: Mapping[str, frozenset[str]]) -> set[str]:
    """The variables themselves included."""
    found, pending = set(names), list(names)
    for name in pending:
        new = parents.get(name, frozenset()) - found
        found |= new
        pending += new
    return found
