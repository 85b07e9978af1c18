"""Potential outcomes with no graph: consistency, and assumed independencies between them.

An assumption holds at every value of its symbols. It is used in two ways, each an identity where the
condition `z` has positive probability, which is checked:

    split    P(x,y,z) = P(x,z) P(y,z) / P(z)
    insert   P(x,z)   = P(x,t,z) P(z) / P(t,z)     for a treatment t that a subscript of x sets, or a value
                                                   at which alone some assumption holds
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from itertools import product as choices
from typing import NamedTuple

from symcausal.base import limits
from symcausal.base.errors import Budget
from symcausal.expr.binding import fresh_symbol, without_means
from symcausal.expr.domains import Domains
from symcausal.expr.nodes import (
    Constant,
    Event,
    Events,
    Expr,
    Independence,
    Outcome,
    Prob,
    Quotient,
    Symbol,
    Value,
    is_counterfactual,
    own_events,
    product,
    summed,
    terms_of,
    variables_in,
)
from symcausal.expr.worlds import consistent, in_order, parts, potential, with_subscripts, written_events
from symcausal.graph.mixed import CycleError, MixedGraph

_ANY = Symbol("", "#any")  # for a symbol of an assumption that the events give no value

Member = tuple[str, Events, Value | None]


def treatment_graph(*expressions: Expr) -> MixedGraph | None:
    """A graph that says nothing but consistency: all is confounded, and subscripts are parents.

    Any model gives the expressions the values that one with this graph does: let each variable's mechanism
    be its potential outcome, with all its parents set. That needs every world in which a variable is
    evaluated to set only parents of it. None if there is no such graph.
    """
    variables = variables_in(*expressions)
    needed: set[tuple[str, frozenset[str]]] = set()
    for term in (term for expr in expressions for term in terms_of(without_means(expr))):
        own = with_subscripts(term)
        outcomes = [e.value for e in own_events(own) if isinstance(e.value, Outcome)]
        for name, world in (*((e.variable, e.world) for e in own.events), *outcomes):
            needed.add((name, frozenset(setting.variable for setting in world)))
    edges: set[tuple[str, str]] = set()
    while len(variables) <= limits.POTENTIAL_VARIABLES:
        needed = {(name, world) for name, world in needed if name not in world}
        edges |= {(parent, name) for name, world in needed for parent in world}
        above = {
            (p, world) for name, world in needed for p, child in edges if child == name and p not in world
        }
        if above <= needed:
            try:
                return MixedGraph(variables, sorted(edges), combinations(variables, 2))
            except CycleError:
                break
        needed |= above
    return None


def observed_consequence(claim: Independence) -> Independence | None:
    """What a statement about one world says of the units that really are in that world."""
    x, y, given = ([parts(member) for member in own] for own in claim[:3])
    settings = set(written_events(claim))
    treatments = sorted({setting.variable for setting in settings})
    factual = {name for name, world, _ in x + y + given if not world}
    names = [name for name, *_ in x + y + given]
    is_one_world = len(settings) == len(treatments) and all(isinstance(s.value, Symbol) for s in settings)
    if not is_one_world or not factual.issuperset(treatments) or len(set(names)) < len(names):
        return None
    first, second, rest = (tuple(n for n, *_ in own if n not in treatments) for own in (x, y, given))
    return Independence(first, second, (*rest, *treatments)) if first and second else None


def over_all_values(claims: Iterable[Independence], domains: Domains) -> list[Independence]:
    """What is assumed of `Y_{A=0}` and of `Y_{A=1}` holds of `Y_{a}`, if `A` has no other value."""
    covered: dict[tuple[Independence, str], set[Value]] = {}
    for claim in claims:
        taken = {event.value for event in written_events(claim)}
        for own, other in ((claim.x, claim.y), (claim.y, claim.x)):
            for name, world, value in map(parts, own):
                for setting in (setting for setting in world if isinstance(setting.value, Constant)):
                    general = setting._replace(value=fresh_symbol(setting.variable, taken))
                    member = potential(name, tuple(general if e == setting else e for e in world), value)
                    key = Independence((member,), other, claim.given), setting.variable
                    covered.setdefault(key, set()).add(setting.value)
    return [claim for (claim, name), values in covered.items() if values == set(domains.of(name) or ())]


def fixed_conditions(assumptions: Iterable[Independence]) -> Events:
    """The explicit values that assumptions are conditional on, such as `S=1` for those in a trial."""
    members = (parts(member) for claim in assumptions for member in claim.given)
    fixed = (
        Event(name, value) for name, world, value in members if isinstance(value, Constant) and not world
    )
    return tuple(dict.fromkeys(fixed))


def is_surely_positive(events: Events) -> bool:
    """Whether one setting of the observed variables makes all the events happen."""
    facts = {(name, value) for name, value, _ in own_events(Prob(events))}
    return len(facts) == len({name for name, _ in facts})


class Use(NamedTuple):
    """A probability is the sum over `bound` of the joints `top`, divided by the joints `bottom`."""

    bound: tuple[Symbol, ...]
    top: tuple[Events, Events]
    bottom: Events
    inserts: bool


class Rewriter:
    """Rewrites a joint probability in observed ones where the assumptions allow, and else splits it."""

    def __init__(
        self, assumptions: Sequence[Independence], favourite: Independence | None, budget: Budget
    ) -> None:
        self.assumptions = assumptions
        self.favourite = favourite  # tried first
        self.budget = budget
        self._known: dict[Events, Expr] = {}
        self._fixed = fixed_conditions(assumptions)

    def joint(self, events: Events) -> Expr:
        if events not in self._known:
            self._known[events] = self._observed(events, ()) or self._split(
                events, limits.ASSUMPTION_USES // 4
            )
        return self._known[events]

    def _observed(self, events: Events, trail: tuple[frozenset[Event], ...]) -> Expr | None:
        events = consistent(events)
        if not any(event.world for event in events):
            return product([Prob(events)] if events else [])
        if frozenset(events) in trail or len(trail) > limits.ASSUMPTION_USES:
            return None
        for use in self.uses(events):
            found = []
            for own in (*use.top, use.bottom):
                if (part := self._observed(own, (*trail, frozenset(events)))) is None:
                    break
                found.append(part)
            else:
                return summed(use.bound, Quotient(product(found[:2]), found[2]))
        return None

    def _split(self, events: Events, depth: int) -> Expr:
        events = consistent(events)
        uses = self.uses(events) if depth and is_counterfactual(Prob(events)) else []
        for use in (use for use in uses if not use.inserts):
            found = [self._observed(own, ()) or self._split(own, depth - 1) for own in (*use.top, use.bottom)]
            return summed(use.bound, Quotient(product(found[:2]), found[2]))
        return Prob(events)

    def uses(self, events: Events) -> list[Use]:
        """Each way to use an assumption on events that are `consistent` already, the simplest first."""
        written = list(dict.fromkeys((name, value) for name, value, _ in own_events(Prob(events))))
        found: dict[Use, bool] = {}
        for claim in self.assumptions:
            symbols = list(
                dict.fromkeys(e.value for e in written_events(claim) if isinstance(e.value, Symbol))
            )
            pools = [[value for name, value in written if name == s.variable] or [_ANY] for s in symbols]
            for chosen in choices(*pools):
                self.budget.spend(100)
                values: dict[Value, Value] = dict(zip(symbols, chosen, strict=True))
                x, y, given = ([_member(own, values) for own in members] for members in claim[:3])
                for use in self._uses_of(events, x, y, given, {*(value for _, value in written), *chosen}):
                    found[use] = found.get(use) or claim == self.favourite
        definite = (use for use in found if not _mentions_any(use))
        return sorted(definite, key=lambda use: (not found[use], len(use.bound), use.inserts))

    def _uses_of(
        self, events: Events, x: list[Member], y: list[Member], given: list[Member], taken: set[Value]
    ) -> Iterator[Use]:
        members = [*x, *y, *given]
        fitting = (
            [
                i
                for i, (name, _, value) in enumerate(members)
                if name == e.variable and value in (None, e.value)
            ]
            for e in events
        )
        for places in choices(*fitting):
            self.budget.spend(100)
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
            if len(z) < len(given) or not is_surely_positive(z):
                continue
            if first and second:
                yield Use(tuple(bound), (first + z, second + z), z, False)
            elif first or second:
                worlds = [*(event.world for event in first + second), self._fixed]
                for added in _settings(worlds, y if first else x):
                    if is_surely_positive(added + z):
                        yield Use(tuple(bound), (first + second + added + z, z), added + z, True)


def _mentions_any(use: Use) -> bool:
    return any(event.value == _ANY for event in own_events(Prob(use.top[0] + use.top[1])))


def _member(member: str, values: Mapping[Value, Value]) -> Member:
    variable, world, value = parts(member)
    settings = in_order(Event(name, values.get(own, own)) for name, own, _ in world)
    return variable, settings, None if value is None else values.get(value, value)


def _settings(worlds: Iterable[Events], members: Iterable[Member]) -> Iterator[Events]:
    """For each world, those of its settings that the members can stand for."""
    for world in dict.fromkeys(worlds):
        settings = {name: value for name, value, _ in world}
        added = [
            Event(name, settings[name], own)
            for name, own, value in members
            if name in settings and value in (None, settings[name])
        ]
        if added:
            yield tuple(added)
