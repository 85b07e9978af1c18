"""The graph that says nothing but consistency, with its work counted."""

from collections import defaultdict
from itertools import pairwise

from symcausal.base import limits
from symcausal.base.allowance import charge
from symcausal.expr.binding import without_means
from symcausal.expr.nodes import Expr, Outcome, events_in, terms_of, variables_in, variables_of
from symcausal.expr.worlds import with_subscripts
from symcausal.kernel.structures import Structure, of_treatments

_FEW_VARIABLES = 12  # whose graph is within the price of an attempt


def treatment_graph(*expressions: Expr) -> Structure | None:
    """`of_treatments`, which goes through all the edges for each variable in each world."""
    count = len(variables_in(*expressions))
    if count > limits.POTENTIAL_VARIABLES:
        return None
    if count > _FEW_VARIABLES:
        evaluations = edges = 0
        for worlds in _worlds(expressions):
            # Of two worlds that each set something the other doesn't, each treatment would precede the other.
            if not all(smaller < larger for smaller, larger in pairwise(worlds)):
                return None
            evaluations += len(worlds) * (1 + len(worlds[-1]))
            edges += len(worlds[-1]) ** 2
        charge(count**2 / 4 + min(evaluations, count**2) * min(edges, count**2) / 200)
    return of_treatments(*expressions)


def _worlds(expressions: tuple[Expr, ...]) -> list[list[frozenset[str]]]:
    """For each variable, the sets of treatments under which it is evaluated, the smallest first."""
    terms = [with_subscripts(term) for expr in expressions for term in terms_of(without_means(expr))]
    events = events_in(*terms)
    charge(len(events))
    outcomes = [(name, world) for term in terms for name, _, world in term.events]
    outcomes += [event.value for event in events if isinstance(event.value, Outcome)]
    found = defaultdict(set)
    for name, world in outcomes:
        if name not in (treatments := frozenset(variables_of(world))):
            found[name].add(treatments)
    return [sorted(worlds, key=len) for worlds in found.values()]
