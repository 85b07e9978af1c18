"""The numbers of a model that a calculation may use without naming them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import chain, combinations, islice, product

from symcausal.base import limits
from symcausal.base.errors import LimitReached
from symcausal.expr.nodes import (
    Constant,
    Event,
    Events,
    Expectation,
    Expr,
    Prob,
    events_in,
    variables_in,
    variables_of,
    walk,
)
from symcausal.model.facts import OTHER
from symcausal.numeric.knowledge import Knowledge


def _settings(knowledge: Knowledge, sides: Sequence[Expr]) -> Iterator[Events]:
    """Some of the events that the sides name, with up to two more. Fewer additions come first."""
    named = dict.fromkeys(Event(name, v) for name, v, _ in events_in(*sides) if isinstance(v, Constant))
    graph, joint = knowledge.setting.graph, knowledge.joint
    stated = variables_in(*(fact.left for fact in knowledge.facts))
    names = list(joint.values) if joint else graph.names if graph else stated
    for count, size in product(range(3), range(min(len(named), 3) + 1)):
        for chosen in combinations(named, size):
            for more in combinations([name for name in names if name not in variables_of(chosen)], count):
                for values in product(*(knowledge.values[name] for name in more)):
                    yield (*chosen, *map(Event, more, values)) if OTHER not in values else chosen


def nearby_quantities(knowledge: Knowledge, sides: Sequence[Expr]) -> list[Fraction]:
    """Table entries, and the probabilities and means near those that the sides name."""
    rows = (row for table in knowledge.tables.values() for row in table.rows)
    found = list(islice(chain.from_iterable(rows), limits.COMPLETION_CELLS))
    graph = knowledge.setting.graph
    if not variables_in(*sides) or (graph and len(graph.names) > limits.ROUNDED_VARIABLES):
        return found
    bodies = dict.fromkeys(
        node.body for side in sides for node in walk(side) if isinstance(node, Expectation)
    )
    with suppress(LimitReached):
        for events in filter(None, islice(_settings(knowledge, sides), limits.ROUNDED_QUANTITIES)):
            whole = knowledge.probability(Prob(events))
            found += [whole, *(knowledge.mean(Expectation(body, events)) for body in bodies)]
            for position in range(len(events)) if isinstance(whole, Fraction) and len(events) > 1 else ():
                for given in (events[:position] + events[position + 1 :], events[position : position + 1]):
                    weight = knowledge.probability(Prob(given))
                    found += [whole / weight] if isinstance(weight, Fraction) and weight else []
    return [abs(quantity) for quantity in found if isinstance(quantity, Fraction)]
