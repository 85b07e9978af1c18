"""A mean or a potential outcome as a weighted sum over strata, for facts that identification cannot use."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from symcausal.expr.nodes import (
    Event,
    Events,
    Expectation,
    Expr,
    Outcome,
    Prob,
    Quantity,
    Symbol,
    generic_event,
    product,
    summed,
    variables_of,
)
from symcausal.expr.worlds import parts
from symcausal.kernel.setting import Setting
from symcausal.model.facts import Fact
from symcausal.prover.prove import proves


def standardizations(query: Prob | Expectation, facts: Sequence[Fact], setting: Setting) -> Iterator[Expr]:
    """The formulas like `sum_<z> E[Y|x,z] P(z)` that the kernel proves equal to the query."""
    match query:
        case Expectation(Quantity(Outcome(name, world))):
            observed: Prob | Expectation = Expectation(Quantity(Outcome(name)))
        case Prob((Event(name, value, world),)):
            observed = Prob((Event(name, value),))
        case _:
            return
    known = tuple({event.variable: event for event in query.given + query.do + world}.values())
    if any(isinstance(event.value, Outcome) or event.world for event in known):
        return
    conditions = [
        variables_of(fact.left.given) for fact in facts if isinstance(fact.left, Prob | Expectation)
    ]
    conditions += [tuple(parts(member)[0] for member in claim.given) for claim in setting.assumptions]
    taken = {name, *variables_of(known)}
    for names in sorted({(), *(tuple(sorted(set(given) - taken)) for given in conditions)}):
        strata: Events = tuple(map(generic_event, names))
        weights = [Prob(strata, query.given)] if strata else []
        formula = summed(map(Symbol, names), product([replace(observed, given=known + strata), *weights]))
        if formula != query and proves(query, formula, setting):
            yield formula
