"""When a need that the graph denies may still be no reason to refute a step."""

from collections import Counter
from collections.abc import Sequence

from symcausal.checker.claims import Link
from symcausal.checker.needs.search import NeedSearch
from symcausal.checker.needs.trials import proof_of, with_cuts
from symcausal.checker.scope import KnownFact, variables_about
from symcausal.expr.assumptions import Arrows, Assumption, Relation, UnitRelation
from symcausal.expr.nodes import Constant, Independence, Outcome, Quantity, events_in
from symcausal.expr.worlds import parts
from symcausal.kernel.setting import Setting
from symcausal.prover.prove import proves_independence


def is_beyond_the_graph(search: NeedSearch) -> bool:
    """Whether a stated equation about the step has a variable that the graph lacks, such as an error term."""
    graph = search.scope.setting.graph
    stated = (fact.assumption for fact in search.stated if not fact.is_tentative)
    names = (
        name for each in stated if isinstance(each, Relation | UnitRelation) for name in variables_about(each)
    )
    return graph is not None and any(name not in graph.index for name in names)


def is_about_the_graph(assumption: Assumption) -> bool:
    match assumption:
        case UnitRelation(Quantity(Outcome(name)), "=", Quantity(Outcome(other))):  # an exclusion
            return name == other
    return isinstance(assumption, Independence | Arrows)


def holds_by_what_is_mentioned(link: Link, search: NeedSearch) -> bool:
    """Whether the independencies in its reason, and those that the text may not assert, prove a step."""
    hedged = (premise.assumption for premise in search.scope.premises if premise.is_hedged)
    claims = [
        *(link.reason.independencies if link.reason else ()),
        *(c for c in hedged if isinstance(c, Independence)),
    ]
    facts = [*search.stated, *(KnownFact(claim, ()) for claim in claims)]
    return bool(claims and proof_of(link, search.setting_with(facts)))


def may_hold_in_context(search: NeedSearch, claims: Sequence[Assumption]) -> bool:
    """Whether the graph has the claims once a cause, at its one value in the step, overrides the others."""
    graph, values = search.scope.setting.graph, {event[:2] for event in events_in(*search.sides)}
    counts = Counter(name for name, _ in values)
    fixed = {name for name, value in values if counts[name] == 1 and isinstance(value, Constant)}

    def is_separated(claim: Assumption) -> bool:
        if not (
            graph and isinstance(claim, Independence) and set(variables_about(claim)) <= set(graph.names)
        ):
            return False
        context = fixed.intersection(parts(member)[0] for member in claim.given)
        effects = {head for tail, head in graph.directed if tail in context}
        edges = [(tail, head) for tail, head in graph.directed if tail in context or head not in effects]
        setting = Setting(graph.with_edges(edges, graph.bidirected))
        return bool(context) and proves_independence(claim, with_cuts(claim, setting))

    return not search.numbers and all(map(is_separated, claims))
