"""An event as a signed sum of conjunctions, by inclusion and exclusion."""

from typing import NamedTuple

from symcausal.expr.nodes import Constant, Events, Expr


class Test(NamedTuple):
    """An indicator of random variables. With `equals`, `quantity` is a number that must equal it."""

    quantity: Expr
    equals: Expr | None = None


class Conjunction(NamedTuple):
    """An event's indicator is a signed sum of these."""

    sign: int
    events: Events = ()
    tests: tuple[Test, ...] = ()


Formula = list[Conjunction]
SURE = [Conjunction(1)]


def both(first: Formula, second: Formula) -> Formula:
    found = []
    for a in first:
        for b in second:
            events = (*a.events, *(event for event in b.events if event not in a.events))
            found.append(Conjunction(a.sign * b.sign, events, a.tests + b.tests))
    return found if len(found) == 1 else [each for each in found if not _is_impossible(each.events)]


def _is_impossible(events: Events) -> bool:
    fixed = [(name, world) for name, value, world in set(events) if isinstance(value, Constant)]
    return len(set(fixed)) < len(fixed)


def opposite(formula: Formula) -> Formula:
    return [conjunction._replace(sign=-conjunction.sign) for conjunction in formula]
