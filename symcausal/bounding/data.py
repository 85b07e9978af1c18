"""What data say about each district, by the chain rule."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import product
from math import prod
from typing import NamedTuple

from symcausal.base import limits
from symcausal.base.errors import LimitReached
from symcausal.bounding.program import LinearProgram
from symcausal.bounding.responses import ONE, Responses
from symcausal.expr import nodes
from symcausal.expr.assumptions import Relation
from symcausal.expr.nodes import Constant, Event, Events, Expr, Prob, number
from symcausal.model.cone import Row
from symcausal.model.facts import Fact, canonical
from symcausal.model.numbers import Cell, Undefined
from symcausal.model.polynomials import Polynomial
from symcausal.model.sampling import ValueLists


class Measured(NamedTuple):
    """An expression in the data that is linear in the response types."""

    name: Expr
    polynomial: Polynomial
    is_margin: bool = False


def cells_of(source: Prob, values: ValueLists) -> list[Prob]:
    """The source at each value of its symbols."""
    options = [
        [event]
        if isinstance(event.value, Constant)
        else [Event(event.variable, v) for v in values[event.variable]]
        for event in source.events
    ]
    if (size := prod(map(len, options))) > limits.BOUNDED_CELLS:
        shown = f"{size:,}" if size < 10**15 else f"about 2^{size.bit_length() - 1}"
        raise LimitReached(f"a distribution of {shown} cells, and the limit is {limits.BOUNDED_CELLS:,}")
    first, second = len(source.outcomes), len(source.outcomes) + len(source.do)
    return [Prob(events[:first], events[second:], events[first:second]) for events in product(*options)]


class Distribution:
    """The facts that share one condition and one intervention, and the margins that they fix."""

    def __init__(self, shape: Prob, facts: Sequence[tuple[Events, Fraction]], responses: Responses) -> None:
        names = responses.graph.names_in(
            responses.graph.mask(e.variable for events, _ in facts for e in events)
        )
        self.values = {name: responses.values[name] for name in names}
        self.cells = cells_of(
            Prob(tuple(map(nodes.generic_event, names)), shape.given, shape.do), self.values
        )
        self._shape, self._program = shape, LinearProgram(len(self.cells), responses.budget)
        for events, value in [*facts, ((), Fraction(1))]:
            self._program.require(self._program.added(self._form(events), -value, {self._program.unit: 1}))

    def _form(self, events: Events) -> Row:
        fixed, places = {name: value for name, value, _ in events}, [0]
        for name, values in self.values.items():
            digits = [at for at, value in enumerate(values) if fixed.get(name, value) == value]
            places = [place * len(values) + digit for place in places for digit in digits]
        return dict.fromkeys(places, 1)

    def _share(self, events: Events) -> Fraction | None:
        form = self._program.reduced(self._form(events))
        return Fraction(form.get(self._program.unit, 0)) if form.keys() <= {self._program.unit} else None

    def probability(self, term: Prob) -> Cell:
        top, bottom = self._share(term.outcomes + term.given), self._share(term.given)
        return top / bottom if top is not None and bottom else Undefined("missing", term)

    def conditionals(self) -> Iterator[Relation]:
        """Each variable's given those before it. With a whole distribution, each is about one district."""
        for end in range(len(self.values)):
            for events in dict.fromkeys(cell.outcomes[: end + 1] for cell in self.cells):
                term = Prob(events[-1:], events[:-1] + self._shape.given, self._shape.do)
                if not isinstance(value := self.probability(term), Undefined):
                    yield Relation(term, "=", number(value))


def distributions(facts: Sequence[Fact], responses: Responses) -> list[Distribution]:
    groups: dict[Prob, list[tuple[Events, Fraction]]] = {}
    for fact in facts:
        if isinstance(term := canonical(fact.left), Prob) and term.is_simple:
            groups.setdefault(Prob((), term.given, term.do), []).append((term.outcomes, fact.value))
    found = []
    for shape, rows in groups.items():
        with suppress(LimitReached):  # its facts are then used one by one
            found.append(Distribution(shape, rows, responses))
    return found


class _Run(NamedTuple):
    """Outcomes whose conditional probabilities multiply to a linear form."""

    events: Events
    factors: tuple[Prob, ...]
    polynomial: Polynomial


def measured(cell: Prob, responses: Responses, shorten: bool) -> list[Measured] | None:
    """A cell of a distribution as linear factors, or None if it has none.

    With `shorten`, conditions that the graph makes irrelevant are left out.
    """
    outcomes = tuple(sorted(cell.outcomes, key=lambda event: responses.graph.index[event.variable]))

    def term(events: Events, before: Events) -> Prob:
        whole = Prob(events, before + cell.given, cell.do)
        for event in before if shorten else ():
            shorter = Prob(events, tuple(other for other in whole.given if other != event), cell.do)
            whole = shorter if responses.share(shorter)[:2] == responses.share(whole)[:2] else whole
        return whole

    runs: list[_Run] = []
    for at, event in enumerate(outcomes):
        factor = term((event,), outcomes[:at])
        top, bottom, _ = responses.share(factor)
        earlier = (
            _Run((), (), ONE) if bottom == ONE else next((r for r in runs if r.polynomial == bottom), None)
        )
        if earlier is None or any(len(monomial) > 1 for monomial in top):
            return None
        runs = [run for run in runs if run is not earlier]
        runs.append(_Run((*earlier.events, event), (*earlier.factors, factor), top))
    found = []
    for events, factors, polynomial in runs:
        before = tuple(e for e in outcomes[: outcomes.index(events[-1])] if e not in events)
        is_one_term = responses.share(whole := term(events, before))[:2] == (polynomial, ONE)
        found.append(Measured(whole if is_one_term else nodes.product(factors), polynomial))
        for event in events if is_one_term and len(events) > 1 else ():
            if (share := responses.share(margin := Prob((event,), whole.given, whole.do))).is_linear:
                found.append(Measured(margin, share.top, True))
    return found
