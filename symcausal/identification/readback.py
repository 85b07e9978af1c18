"""A counterfactual query in interventional terms: ctfID, read off the kernel's normal form.

The normal form is made of counterfactual factors. One in which each variable has a single value is a
c-factor, so a term. Any other can't be had even from every experiment (Correa, Lee and Bareinboim 2021).
"""

from symcausal.base.errors import Budget, LimitReached
from symcausal.expr.binding import free_symbols
from symcausal.expr.nodes import (
    ZERO,
    Constant,
    Events,
    Expr,
    Negation,
    Prob,
    Value,
    addition,
    is_counterfactual,
    own_events,
    product,
    terms_of,
)
from symcausal.expr.policies import as_chances
from symcausal.graph.mixed import MixedGraph
from symcausal.kernel.normal import work_budget
from symcausal.kernel.readback import in_joints
from symcausal.kernel.setting import Setting
from symcausal.rules.blocks import flatten
from symcausal.rules.factors import as_effect, by_district
from symcausal.rules.shorten import in_reading_order


class SeveralWorlds(Exception):
    """A factor needs some variable at two values at once. The message says which."""


def in_effects(query: Expr, graph: MixedGraph | None, setting: Setting, budget: Budget | None = None) -> Expr:
    """An equal expression in simple terms. The query has no expectation and no variable outside the graph."""
    free, work = free_symbols(query), budget or work_budget()

    def differ(first: Value, second: Value) -> bool:
        are_explicit = isinstance(first, Constant) and isinstance(second, Constant)
        return first != second and (are_explicit or (first in free and second in free))

    def factor(events: Events) -> Expr:
        if effect := as_effect(events):
            return effect
        for event in events if graph else ():
            work.spend(sum(1 + len(other.world) for other in events) // 16)
            others = tuple(other for other in events if other.variable != event.variable)
            rivals = {value for name, value, _ in own_events(Prob(others)) if name == event.variable}
            is_alone = len(others) == len(events) - 1 and len(rivals) == 1
            # Of two values, the probability of one is what the other leaves.
            if (
                is_alone
                and len(setting.domains.of(event.variable) or ()) == 2
                and differ(event.value, rival := rivals.pop())
            ):
                return addition((joint(others), Negation(joint((*others, event._replace(value=rival))))))
        return Prob(events)

    def joint(events: Events) -> Expr:
        return product(map(factor, by_district(events, graph) if graph else [events]))

    found = as_chances(in_joints(query, factor, work, graph))
    for item in flatten(found).top:
        if isinstance(item, Prob) and item.is_indicator and differ(*(event.value for event in item.events)):
            return ZERO
    for term in terms_of(found):
        if term.is_indicator:
            raise LimitReached("the answer depends on whether two values of one variable are the same")
    for term in filter(is_counterfactual, terms_of(found)):
        names = [name for name, _ in dict.fromkeys(event[:2] for event in own_events(term))]
        clash = next(name for name in names if names.count(name) > 1)
        mechanisms = ", ".join(dict.fromkeys(event.variable for event in term.outcomes))
        raise SeveralWorlds(f"it depends on {mechanisms} jointly in worlds where {clash} differs")
    return in_reading_order(found, graph, query)
