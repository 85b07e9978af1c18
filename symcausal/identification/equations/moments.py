"""The unknowns of a query, and the equations that the laws of probability and the assumptions give them."""

from collections.abc import Iterator, Sequence
from itertools import islice
from itertools import product as choices
from typing import NamedTuple

from symcausal.base import limits
from symcausal.base.errors import Budget
from symcausal.expr.assumptions import Relation, UnitRelation
from symcausal.expr.binding import free_symbols, outcomes_in, substitute, with_outcomes, without_means
from symcausal.expr.nodes import (
    ONE,
    ZERO,
    Addition,
    Constant,
    Event,
    Events,
    Expectation,
    Expr,
    Outcome,
    Prob,
    Quantity,
    Symbol,
    Value,
    events_in,
    product,
    terms_of,
)
from symcausal.expr.worlds import consistent, with_subscripts
from symcausal.kernel.arithmetic import holds
from symcausal.kernel.setting import Setting
from symcausal.kernel.units import solutions, substituted

Equation = tuple[Expr, Expr]
_ANY = Constant("")


class Moment(NamedTuple):
    """The mean of `body` times the indicator of the events. With a body of 1, their probability."""

    body: Expr
    events: Events

    @property
    def expr(self) -> Expr:
        mean = [] if self.body == ONE else [Expectation(self.body, self.events)]
        return product([*mean, *[Prob(self.events)] * bool(self.events)])

    def within(self, *events: Event) -> "Moment":
        return Moment(self.body, self.events + events)


def _merged(outcome: Outcome, events: Events) -> Outcome:
    """The outcome in the smallest world that the events make it the same in."""
    (event,) = consistent([Event(outcome.variable, _ANY, outcome.world)], events)
    return Outcome(event.variable, event.world)


def moments_of(node: Prob | Expectation) -> tuple[Moment, Moment]:
    """The two whose quotient it is."""
    if isinstance(node, Prob):
        term = with_subscripts(node)
        return Moment(ONE, term.outcomes + term.given), Moment(ONE, term.given)

    def under(outcome: Outcome) -> Outcome:
        (event,) = with_subscripts(
            Prob((Event(outcome.variable, _ANY, outcome.world),), (), node.do)
        ).outcomes
        return Outcome(event.variable, event.world)

    given = with_subscripts(Prob(node.given, (), node.do)).outcomes
    return Moment(with_outcomes(node.body, under), given), Moment(ONE, given)


class Laws:
    def __init__(self, setting: Setting, budget: Budget) -> None:
        self.domains, self.budget = setting.domains, budget
        self.units = [relation for relation in setting.relations if isinstance(relation, UnitRelation)]
        self.equations = [r for r in setting.relations if isinstance(r, Relation) and r.sign == "="]
        terms = [
            with_subscripts(term)
            for relation in self.equations
            for term in terms_of(without_means(Addition((relation.left, relation.right))))
        ]
        self.impossible = [
            with_subscripts(relation.left).events
            for relation in self.equations
            if isinstance(relation.left, Prob) and relation.right == ZERO and not free_symbols(relation.left)
        ]
        named = [Outcome(event.variable, event.world) for term in terms for event in term.given]
        named += (Outcome(name, world) for events in self.impossible for name, _, world in events)
        named += (outcome for unit in self.units for outcome in _outcomes(unit))
        # What an assumption speaks of is worth splitting an unknown by.
        self.splitting = [o for o in dict.fromkeys(named) if not free_symbols(Quantity(o))]
        self.covariates = [
            o.variable for o in dict.fromkeys(named[: sum(len(t.given) for t in terms)]) if not o.world
        ]

    def canonical(self, moment: Moment) -> Moment | None:
        """The one form that consistency gives it, or None if its events can't happen."""
        events = consistent(moment.events)
        values: dict[Outcome, Value] = {}
        for name, value, world in events:
            other = values.setdefault(Outcome(name, world), value)
            if other != value and isinstance(other, Constant) and isinstance(value, Constant):
                return None

        def value_of(outcome: Outcome) -> Value:
            return values.get(merged := _merged(outcome, events), merged)

        for unit in self.units:
            left, right = (with_outcomes(side, value_of) for side in (unit.left, unit.right))
            if (
                not outcomes_in(Addition((left, right)))
                and holds(left, unit.sign, right, self.budget) is False
            ):
                return None
        if any(all(value_of(Outcome(n, w)) == value for n, value, w in each) for each in self.impossible):
            return None
        return Moment(with_outcomes(moment.body, value_of), tuple(sorted(events, key=repr)))

    def about(self, moment: Moment) -> Iterator[Equation]:
        """What the assumptions say that may bear on the moment."""
        for relation in self.equations:
            yield from self._instances(relation, events_in(moment.expr))
        for unit in self.units if moment.body != ONE else ():
            for pattern in solutions(unit):
                if (
                    new := substituted(moment.expr, unit, pattern, {}, bool(pattern.world)).right
                ) != moment.expr:
                    yield moment.expr, new

    def splits(self, moment: Moment) -> Iterator[tuple[Moment, list[Moment]]]:
        """Moments with the cases that they are the total of, where this one is the whole or a case."""
        pairs = [(moment, outcome) for outcome in dict.fromkeys([*self.splitting, *outcomes_in(moment.body)])]
        for event in (event for event in moment.events if isinstance(event.value, Constant)):
            rest = Moment(moment.body, tuple(other for other in moment.events if other != event))
            pairs.append((rest, Outcome(event.variable, event.world)))
        for whole, (name, world) in pairs:
            if 0 < len(values := self.domains.of(name) or ()) <= limits.DISTRIBUTED_SUMMANDS:
                yield whole, [whole.within(Event(name, value, world)) for value in values]

    def _instances(self, relation: Relation, events: Sequence[Event]) -> Iterator[Equation]:
        """The relation at the values that are written in the events."""
        symbols = free_symbols(relation.left, relation.right)
        options = [
            dict.fromkeys(
                [
                    *(
                        value
                        for name, value, _ in events
                        if name == s.variable and not isinstance(value, Outcome)
                    ),
                    *(self.domains.of(s.variable) or [s]),
                ]
            )
            for s in symbols
        ]
        for values in islice(choices(*options), limits.INSTANCES_TRIED):
            at: dict[Symbol, Value] = dict(zip(symbols, values, strict=True))
            yield substitute(relation.left, at), substitute(relation.right, at)


def _outcomes(unit: UnitRelation) -> list[Outcome]:
    return outcomes_in(Addition((unit.left, unit.right)))
