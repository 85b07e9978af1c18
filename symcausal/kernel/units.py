"""Rewriting by what holds of every unit: an equation between variables, or that some event never happens."""

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from itertools import product as choices

from symcausal.base.errors import Budget
from symcausal.expr.assumptions import Relation, UnitRelation
from symcausal.expr.binding import free_symbols, outcomes_in, substitute, with_outcomes
from symcausal.expr.domains import Domains
from symcausal.expr.nodes import (
    Addition,
    Constant,
    Event,
    Events,
    Expectation,
    Expr,
    Independence,
    Negation,
    Number,
    Outcome,
    Prob,
    Quantity,
    Quotient,
    Symbol,
    Value,
    addition,
    map_children,
    signed_terms,
    variables_in,
    walk,
)
from symcausal.expr.worlds import parts, potential, with_subscripts
from symcausal.kernel.arithmetic import holds
from symcausal.kernel.theorem import (
    Grounds,
    Theorem,
    certify,
    declared_values,
    joined,
    pairs_among,
    reflexive,
)


@lru_cache(maxsize=256)
def solutions(relation: UnitRelation) -> Mapping[Outcome, Expr]:
    """Each variable that is a summand of the equation, and what it equals."""
    terms = (
        [*signed_terms(relation.left), *signed_terms(relation.right, False)] if relation.sign == "=" else []
    )
    for first, second in pairs_among(free_symbols(relation.left, relation.right)):
        if substitute(relation.left, {first: second}) != substitute(relation.right, {first: second}):
            return {}  # it may hold only where the two differ
    found: dict[Outcome, Expr] = {}
    for position, (is_added, term) in enumerate(terms):
        if isinstance(term, Quantity) and isinstance(term.value, Outcome):
            others = terms[:position] + terms[position + 1 :]
            found.setdefault(
                term.value, addition(Negation(t) if sign == is_added else t for sign, t in others)
            )
    return found


@lru_cache(maxsize=1024)
def renamed_in(claim: Independence, relation: UnitRelation) -> Independence | None:
    """The statement with `Y_{a}` for `Y_{z,a}`, if the relation says that those are one."""
    pattern = next(iter(solutions(relation)), None)
    if pattern is None:
        return None

    def renamed(member: str) -> str:
        name, world, value = parts(member)
        term = substituted(Prob((Event(name, Symbol(name), world),)), relation, pattern, {}, False).right
        new = term.outcomes[0].world if isinstance(term, Prob) else world
        return potential(name, new, value) if set(new) < set(world) else member

    x, y, given = (tuple(dict.fromkeys(map(renamed, members))) for members in claim[:3])
    new = Independence(x, y, given)
    return new if new != claim and len(set(new.members)) == len(new.members) and not new.is_plain else None


def substituted(
    expr: Expr, relation: UnitRelation, pattern: Outcome, spare: Mapping[Symbol, Value], composes: bool
) -> Theorem:
    """With what the equation says for one of its variables, in each world that fits it.

    `spare` has values for the symbols that the world doesn't fix. If it `composes`, a world that doesn't set
    a treatment fits too, since `Y` is `Y_{A}`.
    """
    if pattern.variable not in variables_in(expr):
        return reflexive(expr)
    solution = solutions(relation)[pattern]
    is_renaming = isinstance(solution, Quantity) and variables_in(solution)[:1] == [pattern.variable]
    has_means = any(isinstance(node, Prob | Expectation) for node in walk(solution))
    changed: list[Outcome] = []

    def value_of(outcome: Outcome) -> Expr:
        values = _fit(pattern, outcome, composes)
        # A mean would average over a random value that was put into it.
        if values is None or (has_means and _is_random(values.values())):
            return Quantity(outcome)
        changed.append(outcome)
        return substitute(solution, {**spare, **values})

    new = _with_values(expr, value_of, is_renaming)
    return certify(
        expr, "=", new if changed else expr, Grounds((relation,) * bool(changed)), is_rewriting=True
    )


def _with_values(node: Expr, value_of: Callable[[Outcome], Expr], is_renaming: bool) -> Expr:
    """With a value for each random outcome. One that only changes its world does so in events too."""

    def renamed(event: Event) -> Event:
        match is_renaming and value_of(Outcome(event.variable, event.world)):
            case Quantity(Outcome(_, world)):
                return event._replace(world=world)
        return event

    match node:
        case Quantity(Outcome() as outcome):
            return value_of(outcome)
        case Prob(_, _, do) | Expectation(_, _, do) if _is_random(event.value for event in do):
            return node  # as a subscript, the value would be that of another unit
        case Prob() if is_renaming and not node.is_indicator:
            term = with_subscripts(node)
            return Prob(tuple(map(renamed, term.outcomes)), tuple(map(renamed, term.given)))
        case Expectation(body, given, do):
            if do:
                given = with_subscripts(Prob(given, (), do)).outcomes
                body = with_outcomes(body, lambda outcome: _under(do, outcome))
            return Expectation(_with_values(body, value_of, is_renaming), tuple(map(renamed, given)))
    return map_children(node, lambda child: _with_values(child, value_of, is_renaming))


def _is_random(values: Iterable[Value]) -> bool:
    return any(isinstance(value, Outcome) for value in values)


def _under(do: Events, outcome: Outcome) -> Outcome:
    (event,) = with_subscripts(Prob((Event(outcome.variable, outcome, outcome.world),), (), do)).outcomes
    return Outcome(event.variable, event.world)


def _fit(pattern: Outcome, outcome: Outcome, composes: bool) -> dict[Symbol, Value] | None:
    """Values for the pattern's symbols that make it the outcome."""
    settings = {name: value for name, value, _ in outcome.world}
    if pattern.variable != outcome.variable or not settings.keys() <= {name for name, *_ in pattern.world}:
        return None
    values: dict[Symbol, Value] = {}
    for name, value, _ in pattern.world:
        actual = settings.get(name, Outcome(name, outcome.world) if composes else None)
        if isinstance(value, Symbol) and actual is not None:
            values[value] = actual
        elif not isinstance(value, Constant) or value != actual:
            return None
    return values


def restricted(
    term: Prob, relation: Relation | UnitRelation, domains: Domains, budget: Budget
) -> Theorem | None:
    """The term, given an event that the relation makes certain."""
    if isinstance(relation, Relation):
        certain, grounds = _left_by(relation), Grounds((relation,))
    else:
        outcomes = outcomes_in(Addition((relation.left, relation.right)))
        certain = _allowed_by(relation, outcomes, domains, budget)
        grounds = joined(Grounds((relation,)), declared_values((o.variable for o in outcomes), domains))
    is_general = free_symbols(relation.left, relation.right)
    if not certain or is_general or term.is_indicator or _is_random(event.value for event in term.do):
        return None

    def within(events: Events) -> Expr:
        joints = ((is_added, Prob(events + more)) for is_added, more in certain)
        return addition(joint if is_added else Negation(joint) for is_added, joint in joints)

    flat = with_subscripts(term)
    return certify(term, "=", Quotient(within(flat.events), within(flat.given)), grounds, is_rewriting=True)


def _left_by(relation: Relation) -> list[tuple[bool, Events]]:
    """The units that a probability of 0 or 1 leaves, as events that are added and taken away."""
    for term, value in ((relation.left, relation.right), (relation.right, relation.left)):
        if relation.sign == "=" and isinstance(term, Prob) and isinstance(value, Number):
            flat = with_subscripts(term)
            if value.value == 0:
                return [(True, ()), (False, flat.events)]
            if value.value == 1:
                return [(True, ()), (False, flat.given), (True, flat.events)]
    return []


def _allowed_by(
    relation: UnitRelation, outcomes: list[Outcome], domains: Domains, budget: Budget
) -> list[tuple[bool, Events]]:
    """The declared values at which the relation holds, or none if that is no matter of arithmetic."""
    found = []
    for chosen in choices(*(domains.of(outcome.variable) or () for outcome in outcomes)):
        budget.spend(100)
        values = dict(zip(outcomes, chosen, strict=True))
        left, right = (with_outcomes(side, values.__getitem__) for side in (relation.left, relation.right))
        if (truth := holds(left, relation.sign, right, budget)) is None:
            return []
        if truth:
            found.append((True, tuple(Event(o.variable, value, o.world) for o, value in values.items())))
    return found
