"""What positivity guarantees, once the zeros that relations state are allowed for."""

from collections.abc import Iterable
from typing import NamedTuple

from symcausal.expr.assumptions import Relation, UnitRelation
from symcausal.expr.binding import outcomes_in
from symcausal.expr.domains import Domains
from symcausal.expr.nodes import (
    Addition,
    Call,
    Events,
    Expectation,
    Expr,
    Number,
    Prob,
    Product,
    Quantity,
    Quotient,
    Sum,
    children,
    own_events,
    variables_in,
    walk,
)
from symcausal.expr.worlds import with_subscripts

# Variables whose values are restricted, and the group of variables that restricts them.
Tie = tuple[frozenset[str], frozenset[str]]


class Positivity(NamedTuple):
    """Every combination of observed values can occur, except where a variable is tied to those beside it."""

    ties: tuple[Tie, ...] = ()
    is_assumed: bool = True

    @property
    def is_full(self) -> bool:
        return self.is_assumed and not self.ties

    def covers(self, events: Events) -> bool:
        """Whether the events have positive probability: one setting of observed values makes them happen."""
        facts = {(name, value) for name, value, _ in own_events(Prob(events))}
        names = {name for name, _ in facts}
        is_tied = any(tied & names and len(group & names) >= min(2, len(group)) for tied, group in self.ties)
        return not events or (self.is_assumed and not is_tied and len(facts) == len(names))

    def is_positive(self, expr: Expr) -> bool:
        match expr:
            case Prob():
                return self.covers(expr.events)
            case Number(value):
                return value > 0
            case Product(parts) | Addition(parts):
                return all(map(self.is_positive, parts))
            case Quotient() | Sum():
                return all(map(self.is_positive, children(expr)))
        return False


def positivity_under(
    relations: Iterable[Relation | UnitRelation], is_assumed: bool, domains: Domains | None = None
) -> Positivity:
    """With the domains, a relation that merely may force a zero ties its variables too, as proofs need."""
    ties: list[Tie] = []
    for relation in relations:
        if not (_states_a_zero(relation) or (domains is not None and _is_at_an_end(relation, domains))):
            continue
        group = tied = frozenset(variables_in(relation.left, relation.right))
        if isinstance(relation, UnitRelation) and isinstance(relation.left, Quantity):
            tied = frozenset(variables_in(relation.left)[:1])
        for other in [other for other in ties if other[1] & group]:
            ties.remove(other)
            tied, group = tied | other[0], group | other[1]
        ties += [(tied, group)] if group else []
    return Positivity(tuple(ties), is_assumed)


def _states_a_zero(relation: Relation | UnitRelation) -> bool:
    """Whether the relation rules out values that could be seen together."""
    sides = relation.left, relation.right
    if isinstance(relation, UnitRelation):
        outcomes = outcomes_in(Addition(sides))
        is_paired = len({outcome.variable for outcome in outcomes}) < len(set(outcomes))
        return not is_paired  # two worlds of one variable are never seen together
    for smaller, larger in {"=": (sides, sides[::-1]), "<=": (sides,), ">=": (sides[::-1],)}.get(
        relation.sign, ()
    ):
        if _is_at_least(smaller, larger):
            return True
    return False


def _is_at_an_end(relation: Relation | UnitRelation, domains: Domains) -> bool:
    """Whether it may put a comparison's probability, a square's mean or a bounded mean at an extreme."""
    if isinstance(relation, UnitRelation) or relation.sign != "=":
        return False
    term, end = relation.left, relation.right
    term, end = (end, term) if isinstance(term, Number) else (term, end)
    if not isinstance(end, Number):
        return False
    nodes = list(walk(term))
    if any(isinstance(node, Call) and node.name in ("=", "<") for node in nodes):
        return end.value in (0, 1)
    bodies = [node.body for node in nodes if isinstance(node, Expectation)]
    if end.value == 0 and any(isinstance(body, Product) and len(set(body.factors)) == 1 for body in bodies):
        return True
    declared = [domains.of(name) for name in variables_in(*bodies)]
    ends = {0, *(value.number for values in declared for value in values or ())}
    return len(bodies) == 1 and bool(declared) and all(declared) and end.value in ends


def _is_at_least(first: Expr, second: Expr) -> bool:
    """Whether the first exceeds the second by the probability of some event, as 1 does any probability."""
    if isinstance(second, Number):
        return second.value == 0 and bool(variables_in(first)) and Positivity().is_positive(first)
    if not isinstance(second, Prob) or not Positivity().covers(second.events):
        return False
    if isinstance(first, Prob):
        wide, narrow = with_subscripts(first), with_subscripts(second)
        is_part = set(wide.outcomes) < set(narrow.outcomes) and set(wide.given) == set(narrow.given)
        return is_part or (set(wide.events) == set(narrow.events) and set(wide.given) > set(narrow.given))
    return isinstance(first, Number) and first.value == 1
