"""Which of a document's facts are worth trying on a step."""

from functools import lru_cache

from symcausal.base import limits
from symcausal.checker.claims import Link
from symcausal.checker.residue import unknown_calls
from symcausal.checker.scope import Fact, Scope, is_given_number, variables_about
from symcausal.expr.assumptions import Arrows, Relation, UnitRelation, Values
from symcausal.expr.binding import without_means
from symcausal.expr.nodes import Constant, Expr, Independence, events_in, terms_of, variables_in, variables_of
from symcausal.expr.worlds import parts, with_subscripts


def relevant(scope: Scope, link: Link) -> list[Fact]:
    """The facts about the step's variables and functions, and then the relations, the most like it first."""
    sides = link.left, link.right
    variables = set(variables_in(*sides))
    facts = [fact for fact in scope.facts if not is_given_number(fact.assumption)]
    likeness = {position: _likeness(fact, sides) for position, fact in enumerate(facts)}
    ranked = sorted(filter(likeness.get, likeness), key=lambda at: (not facts[at].is_stated, -likeness[at]))
    relations = [facts[position] for position in ranked[: limits.NEED_FACTS]]
    names = variables.union(
        *(variables_about(fact.assumption) for fact in relations[: limits.NEED_RELATIONS])
    )
    listed = [event[:2] for event in events_in(*sides) if isinstance(event.value, Constant)]
    graph = scope.setting.graph

    def fits(fact: Fact) -> bool:
        match fact.assumption:
            case Independence(x, y):
                return all(any(parts(member)[0] in names for member in side) for side in (x, y))
            case Values(variable, values):
                return variable in names and all(
                    value in values for name, value in listed if name == variable
                )
            case Arrows() as arrows:  # a few arrows in the text don't replace the graph that has them
                named = set(variables_about(arrows))
                return bool(variables) and variables <= named and not (graph and named < set(graph.names))
        return False

    for fact in filter(fits, facts):  # an independence may bring in a variable that another is about
        names |= set(variables_about(fact.assumption)) if isinstance(fact.assumption, Independence) else set()
    return [*list(filter(fits, facts))[: limits.NEED_FACTS], *relations]


def _likeness(fact: Fact, sides: tuple[Expr, Expr]) -> float:
    """The share of a relation's parts that the step has. It is 0 for any other fact."""
    match fact.assumption:
        case Relation(left, _, right):
            theirs, ours = _shapes(left, right), _shapes(*sides)
            share = len(theirs & ours) / max(1, len(theirs))
            if share or fact.is_tentative or not fact.is_stated:
                return share
            # A premise may still serve in its margins or its parts.
            names = _names(left, right)
            return len(names & _names(*sides)) / len(names) / 4 if _names(left) & _names(*sides) else 0
        case UnitRelation(left, _, right):
            names, ours = _names(left, right), _names(*sides)
            return (
                len(names & ours) / max(1, len(names)) if _names(left) & ours or _names(right) <= ours else 0
            )
    return 0


@lru_cache(maxsize=1024)
def _names(*expressions: Expr) -> frozenset[object]:
    return frozenset([*variables_in(*expressions), *((call.name,) for call in unknown_calls(*expressions))])


@lru_cache(maxsize=1024)
def _shapes(left: Expr, right: Expr) -> frozenset[object]:
    """Each outcome with the variables of its world and its conditions, and each function."""
    terms = (with_subscripts(term) for side in (left, right) for term in terms_of(without_means(side)))
    found: set[object] = {
        (name, frozenset(variables_of(world)), frozenset(variables_of(term.given)))
        for term in terms
        for name, _, world in term.outcomes
    }
    return frozenset(found | {call.name for call in unknown_calls(left, right)})
