"""Counterfactual events: their worlds, and independence statements about them."""

from collections.abc import Iterable, Iterator
from itertools import product as choices

from symcausal.expr.binding import fresh_symbol
from symcausal.expr.nodes import (
    Event,
    Events,
    Expr,
    Independence,
    Outcome,
    Potential,
    Prob,
    Symbol,
    Value,
    own_events,
    product,
)
from symcausal.expr.printer import plain


def in_order(world: Iterable[Event]) -> Events:
    return tuple(sorted(world, key=lambda setting: setting.variable))


def is_nested(events: Iterable[Event]) -> bool:
    return any(isinstance(setting.value, Outcome) for event in events for setting in event.world)


def with_subscripts(term: Prob) -> Prob:
    """`P(y|do(x),z)` as `P(y_{x}|z_{x})`. A subscript overrides the intervention."""
    if not term.do:
        return term
    groups = term.outcomes, term.given
    return Prob(*(tuple(Event(*e[:2], _inside(term.do, e.world)) for e in group) for group in groups))


def _inside(do: Events, world: Events) -> Events:
    overridden = {setting.variable for setting in world}
    nested = [
        Event(name, Outcome(name, _inside(do, value.world)) if isinstance(value, Outcome) else value)
        for name, value, _ in world
    ]
    return (*(setting for setting in do if setting.variable not in overridden), *nested)


def consistent(events: Iterable[Event], known: Events = ()) -> Events:
    """The same conjunction, with each world merged into a smaller one in which its settings came true.

    This is consistency: where `A=a`, `Y_{a}` is `Y`. It holds in every model, whatever the causal order.
    The events `known` count as having happened.
    """
    facts = [(name, value, frozenset(world)) for name, value, world in (*known, *events)]
    while True:
        seen, worlds = set(facts), list(dict.fromkeys(world for *_, world in facts))
        merges = (
            (world, smaller)
            for world in worlds
            for smaller in worlds
            if smaller < world and all((name, value, smaller) in seen for name, value, _ in world - smaller)
        )
        if (merge := next(merges, None)) is None:
            kept = dict.fromkeys(facts[len(known) :])
            return tuple(Event(name, value, in_order(world)) for name, value, world in kept)
        facts = [(name, value, merge[1] if world == merge[0] else world) for name, value, world in facts]


def potential(variable: str, world: Events = (), value: Value | None = None) -> str:
    """A member of an independence statement. One with no world and no value is just its variable."""
    if not world and value is None:
        return variable
    text = plain.value(Outcome(variable, world))
    return Potential(text if value is None else f"{text}={plain.value(value)}", variable, world, value)


def parts(member: str) -> tuple[str, Events, Value | None]:
    return (
        (member.variable, member.world, member.value) if isinstance(member, Potential) else (member, (), None)
    )


def written_events(claim: Independence) -> list[Event]:
    """Every event that the statement spells out: in its subscripts, and as a fixed condition."""
    events: list[Event] = []
    for variable, world, value in map(parts, claim.members):
        events += [*world, *([] if value is None else [Event(variable, value)])]
    return own_events(Prob(tuple(events)))


def variables_named(claim: Independence) -> list[str]:
    names = [parts(member)[0] for member in claim.members]
    return list(dict.fromkeys([*names, *(event.variable for event in written_events(claim))]))


def factorization(x: Events, y: Events, given: Events) -> tuple[Expr, Expr]:
    """Independence as an equation with no quotient, which is defined in every model."""
    return product([Prob(x + y + given), *([Prob(given)] if given else [])]), product(
        [Prob(x + given), Prob(y + given)]
    )


def cases(claim: Independence) -> Iterator[tuple[Events, Events, Events]]:
    """The statement's sets as events, once for each way in which their values can coincide.

    Free symbols of one variable differ, so a member takes a new symbol, and in turn each one in use. The
    first case has new symbols throughout.
    """
    used = list(dict.fromkeys(e.value for e in written_events(claim) if isinstance(e.value, Symbol)))
    options = []
    for variable, world, value in map(parts, claim.members):
        values: list[Value] = [] if value is None else [value]
        if value is None:
            values = [
                fresh := fresh_symbol(variable, used),
                *(symbol for symbol in used if symbol.variable == variable),
            ]
            used.append(fresh)
        options.append([Event(variable, option, world) for option in values])
    first, second = len(claim.x), len(claim.x) + len(claim.y)
    for events in choices(*options):
        yield events[:first], events[first:second], events[second:]
