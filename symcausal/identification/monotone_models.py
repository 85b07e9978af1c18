"""A structural model changed so that no unit breaks an assumption like `Y(X=1) >= Y(X=0)`."""

from dataclasses import replace
from itertools import product

from symcausal.expr.assumptions import UnitRelation
from symcausal.expr.binding import outcomes_in, with_outcomes
from symcausal.expr.nodes import Addition, Constant, Prob, generic_event
from symcausal.formats.models.network import Conditional, Network
from symcausal.kernel.arithmetic import holds
from symcausal.model.witness import Question


def without_violations(question: Question, network: Network) -> Network | None:
    """Where a unit breaks one, its two responses change places. None if the model is no longer positive."""
    tables = dict(network.tables)
    for unit in (each for each in question.setting.relations if isinstance(each, UnitRelation)):
        outcomes = outcomes_in(Addition((unit.left, unit.right)))
        name = outcomes[0].variable if outcomes else ""
        if len(outcomes) != 2 or outcomes[1].variable != name or not tables[name].is_deterministic:
            continue
        parents, rows = tables[name].parents, list(tables[name].rows)
        places = {
            state: place for place, state in enumerate(product(*map(network.values.__getitem__, parents)))
        }
        worlds = [
            {cause: value for cause, value, _ in each.world if isinstance(value, Constant)}
            for each in outcomes
        ]
        for state in places:
            first, second = (places[tuple(map(world.get, parents, state))] for world in worlds)
            responses = (network.values[name][rows[place].index(1)] for place in (first, second))
            values = dict(zip(outcomes, responses, strict=True))
            left, right = (with_outcomes(side, values.__getitem__) for side in (unit.left, unit.right))
            if holds(left, unit.sign, right, question.budget) is False:
                rows[first], rows[second] = rows[second], rows[first]
        tables[name] = Conditional(parents, rows)
    if tables == network.tables:
        return network
    network = replace(network, tables=tables)
    seen = [
        name for name in network.graph.names if name in network.graph.joined and name not in network.latent
    ]
    return (
        network if all(question.table(network, Prob(tuple(map(generic_event, seen))), seen).cells) else None
    )
