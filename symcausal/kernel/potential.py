"""Potential outcomes with no graph: consistency, and assumed independencies between them.

An assumption holds at every value of its symbols. It is used in two ways, each an identity where the
condition `z` has positive probability, which is checked:

    split    P(x,y,z) = P(x,z) P(y,z) / P(z)
    insert   P(x,z)   = P(x,t,z) P(z) / P(t,z)     for a treatment t that a subscript of x sets, or a value
                                                   at which alone some assumption holds
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import product as choices
from typing import NamedTuple

from symcausal.base.errors import Budget
from symcausal.expr.binding import fresh_symbol
from symcausal.expr.domains import Domains
from symcausal.expr.nodes import (
    ONE,
    Constant,
    Event,
    Events,
    Independence,
    Prob,
    Quotient,
    Symbol,
    Value,
    own_events,
    product,
    summed,
)
from symcausal.expr.worlds import consistent, in_order, parts, potential, written_events
from symcausal.kernel.positivity import Positivity
from symcausal.kernel.theorem import Grounds, Theorem, certify, declared_values, joined

_ANY = Symbol("", "#any")  # for a symbol of an assumption that the events give no value

Member = tuple[str, Events, Value | None]


def observed_consequence(claim: Independence) -> Independence | None:
    """What a statement about one world says of the units that really are in that world."""
    x, y, given = ([parts(member) for member in side] for side in claim[:3])
    settings = set(written_events(claim))
    treatments = sorted({setting.variable for setting in settings})
    factual = {name for name, world, _ in x + y + given if not world}
    names = [name for name, *_ in x + y + given]
    is_one_world = len(settings) == len(treatments) and all(isinstance(s.value, Symbol) for s in settings)
    if not is_one_world or not factual.issuperset(treatments) or len(set(names)) < len(names):
        return None
    first, second, rest = (tuple(n for n, *_ in side if n not in treatments) for side in (x, y, given))
    return Independence(first, second, (*rest, *treatments)) if first and second else None


def over_all_values(claims: Iterable[Independence], domains: Domains) -> dict[Independence, Grounds]:
    """What is assumed of `Y_{A=0}` and of `Y_{A=1}` holds of `Y_{a}`, if `A` has no other value."""
    covered: dict[tuple[Independence, str], dict[Value, Independence]] = {}
    for claim in claims:
        taken = {event.value for event in written_events(claim)}
        for side, other in ((claim.x, claim.y), (claim.y, claim.x)):
            for name, world, value in map(parts, side):
                for setting in (setting for setting in world if isinstance(setting.value, Constant)):
                    general = setting._replace(value=fresh_symbol(setting.variable, taken))
                    member = potential(name, tuple(general if e == setting else e for e in world), value)
                    key = Independence((member,), other, claim.given), setting.variable
                    covered.setdefault(key, {}).setdefault(setting.value, claim)
    return {
        claim: joined(Grounds(tuple(sources.values())), declared_values([name], domains))
        for (claim, name), sources in covered.items()
        if sources.keys() == set(domains.of(name) or ())
    }


def fixed_conditions(assumptions: Iterable[Independence]) -> Events:
    """The explicit values that assumptions are conditional on, such as `S=1` for those in a trial."""
    members = (parts(member) for claim in assumptions for member in claim.given)
    fixed = (
        Event(name, value) for name, world, value in members if isinstance(value, Constant) and not world
    )
    return tuple(dict.fromkeys(fixed))


def by_consistency(events: Events) -> Theorem:
    merged = consistent(events)
    return certify(Prob(events), "=", Prob(merged) if merged else ONE, Grounds(), is_rewriting=True)


class JointRatio(NamedTuple):
    """A probability is the sum over `bound` of the joints `top`, divided by the joint `bottom`."""

    bound: tuple[Symbol, ...]
    top: tuple[Events, Events]
    bottom: Events
    inserts: bool


def uses(
    events: Events, claim: Independence, fixed: Events, positivity: Positivity, budget: Budget
) -> Iterator[tuple[JointRatio, Theorem]]:
    """Each way to use an assumption on events that are `consistent` already. It may insert `fixed` ones."""
    if not {event.variable for event in events} <= {parts(member)[0] for member in claim.members}:
        return
    written = list(dict.fromkeys((name, value) for name, value, _ in own_events(Prob(events))))
    symbols = list(dict.fromkeys(e.value for e in written_events(claim) if isinstance(e.value, Symbol)))
    pools = [[value for name, value in written if name == s.variable] or [_ANY] for s in symbols]
    for chosen in choices(*pools):
        budget.spend(max(100, 5 * (len(claim.members) + len(symbols))), cost=0.2)
        values: dict[Value, Value] = dict(zip(symbols, chosen, strict=True))
        x, y, given = ([_member(member, values) for member in members] for members in claim[:3])
        taken = {*(value for _, value in written), *chosen}
        for bound, first, second, z in _placements(events, x, y, given, taken, budget):
            found = [JointRatio(bound, (first + z, second + z), z, False)] if first and second else []
            if bool(first) != bool(second):
                worlds = [*(event.world for event in first + second), fixed]
                for added in _settings(worlds, y if first else x):
                    found.append(JointRatio(bound, (first + second + added + z, z), added + z, True))
            for use in found:
                if positivity.covers(use.bottom) and not _mentions_any(use):
                    formula = summed(bound, Quotient(product(map(Prob, use.top)), Prob(use.bottom)))
                    yield use, certify(Prob(events), "=", formula, Grounds((claim,)), is_rewriting=True)


def _placements(
    events: Events, x: list[Member], y: list[Member], given: list[Member], taken: set[Value], budget: Budget
) -> Iterator[tuple[tuple[Symbol, ...], Events, Events, Events]]:
    """The events as members of the three sets, with a new symbol to sum over for each condition left."""
    members = [*x, *y, *given]
    fitting = (
        [i for i, (name, _, value) in enumerate(members) if name == e.variable and value in (None, e.value)]
        for e in events
    )
    for places in choices(*fitting):
        budget.spend(max(100, 10 * (len(members) + sum(len(e.world) for e in events))), cost=0.2)
        spelled = {i: e._replace(world=members[i][1]) for i, e in zip(places, events, strict=True)}
        if set(consistent(spelled.values())) != set(events):
            continue
        bound: list[Symbol] = []
        for i, (name, world, value) in enumerate(given, len(x) + len(y)):
            if i not in spelled and value is None:
                bound.append(fresh_symbol(name, {*taken, *bound}))
                spelled[i] = Event(name, bound[-1], world)
        first, second, z = (
            tuple(spelled[i] for i in range(start, end) if i in spelled)
            for start, end in ((0, len(x)), (len(x), len(x) + len(y)), (len(x) + len(y), len(members)))
        )
        if len(z) == len(given):
            yield tuple(bound), first, second, z


def _mentions_any(use: JointRatio) -> bool:
    return any(event.value == _ANY for event in own_events(Prob(use.top[0] + use.top[1])))


def _member(member: str, values: Mapping[Value, Value]) -> Member:
    variable, world, value = parts(member)
    settings = in_order(Event(name, values.get(symbol, symbol)) for name, symbol, _ in world)
    return variable, settings, None if value is None else values.get(value, value)


def _settings(worlds: Iterable[Events], members: Iterable[Member]) -> Iterator[Events]:
    """For each world, those of its settings that the members can stand for."""
    for world in dict.fromkeys(worlds):
        settings = {name: value for name, value, _ in world}
        added = [
            Event(name, settings[name], subscript)
            for name, subscript, value in members
            if name in settings and value in (None, settings[name])
        ]
        if added:
            yield tuple(added)
