"""The shapes of the counterfactual rules: consistency, exclusion, and independence between worlds."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator

from symcausal.expr.binding import fresh_symbol
from symcausal.expr.nodes import Event, Events, Independence, Outcome, Prob, Sum, Symbol, Value, variables_of
from symcausal.expr.worlds import consistent, in_order, is_nested, parts, potential, with_subscripts
from symcausal.graph.mixed import MixedGraph
from symcausal.kernel.setting import Setting
from symcausal.rules.probability import without

Shape = tuple[str, Events, Independence | None]  # a rule, the events that it changes, and its condition


def values_of(events: Events) -> Counter[tuple[str, Value]]:
    return Counter((name, value) for name, value, _ in events)


def _tidy(events: Iterable[Event]) -> Events:
    return tuple(dict.fromkeys(event._replace(world=in_order(event.world)) for event in events))


def subscripted(term: Prob) -> Prob:
    """The term with no `do`, and its subscripts in one order."""
    written = with_subscripts(term)
    return Prob(_tidy(written.outcomes), _tidy(written.given))


def shape(before: Prob, after: Prob, setting: Setting) -> Shape | None:
    """The rule whose two sides look like these terms, whether or not it holds."""
    old, new = subscripted(before), subscripted(after)
    if set(before.do) != set(after.do):  # only the notation may change
        is_same = set(old.outcomes) == set(new.outcomes) and set(old.given) == set(new.given)
        return ("consistency", (), None) if is_same else None
    if values_of(old.outcomes) != values_of(new.outcomes):
        return None
    if values_of(old.given) == values_of(new.given):
        changed = without(old.events, new.events) + without(new.events, old.events)
        settings = [Counter(s for event in term.events for s in event.world) for term in (old, new)]
        moved = [*(settings[0] - settings[1]), *(settings[1] - settings[0])]
        is_excluded = changed and follows_by_exclusion(old, new, setting.graph)
        came_true = all(isinstance(v, Outcome) or (name, v) in values_of(old.events) for name, v, _ in moved)
        is_consistency = follows_by_consistency(old, new) or (came_true and not is_excluded)
        return "consistency" if is_consistency else "exclusion", changed, None
    fuller, other = (old, new) if len(old.given) > len(new.given) else (new, old)
    if (
        set(old.outcomes) != set(new.outcomes)
        or without(other.given, fuller.given)
        or is_nested(fuller.events)
    ):
        return None
    changed, settings_used = without(fuller.given, other.given), {s for e in fuller.events for s in e.world}
    x, y = (
        tuple(dict.fromkeys(potential(e.variable, e.world) for e in part)) for part in (old.outcomes, changed)
    )
    # Consistency ties a treatment's value to a subscript, so the statement may hold at that value alone.
    settings_used.update(setting.fixed_conditions)
    given = tuple(potential(n, w, v if Event(n, v) in settings_used else None) for n, v, w in other.given)
    claim = Independence(x, y, given)
    return ("independence", changed, claim) if len(set(claim.members)) == len(claim.members) else None


def covers(assumption: Independence, need: Independence) -> bool:
    """Whether the need is an instance of the assumption, or follows from one by weak union."""
    values: dict[Value | None, Value | None] = {}

    def fits(general: Value | None, special: Value | None) -> bool:
        return (
            general == special
            if not isinstance(general, Symbol)
            else values.setdefault(general, special) == special
        )

    def among(member: str, members: Iterable[str]) -> str | None:
        name, world, value = parts(member)
        for candidate in members:
            other, settings, fixed = parts(candidate)
            if other == name and sorted(variables_of(world)) == sorted(variables_of(settings)):
                pairs = [(a.value, b.value) for a, b in zip(in_order(settings), in_order(world), strict=True)]
                if all(fits(*pair) for pair in pairs) and (fixed is None or (value and fits(fixed, value))):
                    return candidate
        return None

    for x, y in ((assumption.x, assumption.y), (assumption.y, assumption.x)):
        values.clear()
        if all(among(member, x) for member in need.x) and all(among(member, y) for member in need.y):
            given = {among(member, assumption.members) for member in need.given}
            if None not in given and given.issuperset(assumption.given):
                return True
    return False


def follows_by_consistency(old: Prob, new: Prob) -> bool:
    parts = ((old.given, new.given), (old.events, new.events))
    return all(set(consistent(first)) == set(consistent(second)) for first, second in parts)


def follows_by_exclusion(before: Prob, after: Prob, graph: MixedGraph | None) -> bool:
    old, new = (set(excluded(subscripted(term).events, graph)) for term in (before, after))
    return old == new


def excluded(events: Events, graph: MixedGraph | None) -> Events:
    """The events without the settings from which no directed path leads to their variable."""
    if graph is None:
        return events

    # A nested outcome keeps some subscript, since without one it would read as a value.
    def needed(variable: str, world: Events) -> Events:
        above = graph.ancestors(graph.mask([variable]), graph.mask(variables_of(world)))
        return tuple(
            Event(
                name,
                Outcome(name, needed(name, value.world) or value.world)
                if isinstance(value, Outcome)
                else value,
            )
            for name, value, _ in world
            if above >> graph.index[name] & 1
        )

    return _tidy(event._replace(world=needed(event.variable, event.world)) for event in events)


def with_do(term: Prob) -> Prob | None:
    """A term that lies in one world, with that world after `do`."""
    worlds = {event.world for event in term.events}
    if len(worlds) != 1 or is_nested(term.events):
        return None
    acted = Prob(_factual(term.outcomes), _factual(term.given), worlds.pop())
    return acted if acted.is_simple else None


def _factual(events: Events) -> Events:
    return _tidy(Event(name, value) for name, value, _ in events)


def treatments_of(events: Events) -> Events:
    return _tidy(
        setting for event in events for setting in event.world if not isinstance(setting.value, Outcome)
    )


def simple_guesses(term: Prob, graph: MixedGraph | None) -> Iterator[Prob]:
    """Terms with no subscript that a counterfactual one may equal: observed ones first, then with `do`."""
    written = subscripted(term)
    outcomes, given = excluded(written.outcomes, graph), excluded(written.given, graph)
    treatments, seen = treatments_of(outcomes), _factual(given)
    others = tuple(event for event in given if event.variable not in variables_of(treatments))
    observed = tuple(event for event in others if not event.world)
    conditions = (seen, _tidy(treatments + observed), _tidy(treatments + _factual(others)), observed)
    guesses = [Prob(_factual(outcomes), kept) for kept in conditions]
    guesses += [Prob(_factual(outcomes), kept, treatments) for kept in (_factual(others), observed)]
    guesses += [acted] if (acted := with_do(written)) else []
    return (guess for guess in dict.fromkeys(guesses) if guess.is_simple)


def stops_between(start: Prob, goal: Prob, graph: MixedGraph | None) -> Iterator[Prob]:
    """Terms that a textbook passes through on the way from one to the other."""
    first, second = subscripted(start), subscripted(goal)
    outcomes, conditions = [], []
    for term, other in ((first, second), (second, first)):
        raised = _tidy(_raised(event, term.given) for event in term.outcomes)
        for events in (term.outcomes, raised):
            outcomes += [events, excluded(events, graph)]
        shared = tuple(event for event in term.given if event in other.given)
        treatments = treatments_of(excluded(term.outcomes, graph))
        conditions += [term.given, excluded(term.given, graph), shared, consistent(term.given)]
        conditions.append(tuple(e for e in term.given if e.variable not in variables_of(treatments)))
        conditions.append(_tidy(treatments + conditions[-1]))
        conditions += [_tidy((*shared, treatment)) for treatment in treatments]
    return (Prob(events, given) for events in dict.fromkeys(outcomes) for given in dict.fromkeys(conditions))


def _raised(event: Event, given: Events) -> Event:
    """The event with the counterfactuals that are known in its world added to its subscript."""
    taken = {event.variable, *variables_of(event.world)}
    known = {e.variable: Event(*e[:2]) for e in given if e.world == event.world and e.variable not in taken}
    return event._replace(world=(*event.world, *known.values())) if event.world else event


def unnested(term: Prob, taken: Container[Value]) -> Sum | None:
    """`P(y_{x,M_{x'}})` as `sum_<m> P(y_{x,m},m_{x'})`: consistency, at each value of `M_{x'}`."""
    inner = (setting.value for event in term.outcomes for setting in event.world)
    outcome = next((value for value in inner if isinstance(value, Outcome)), None)
    if outcome is None:
        return None
    symbol = fresh_symbol(outcome.variable, taken)
    outcomes = tuple(
        event._replace(
            world=tuple(s._replace(value=symbol) if s.value == outcome else s for s in event.world)
        )
        for event in term.outcomes
    )
    return Sum(
        (symbol,), Prob((*outcomes, Event(outcome.variable, symbol, outcome.world)), term.given, term.do)
    )
