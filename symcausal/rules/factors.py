"""A counterfactual joint taken apart into its factors by named rules: the long way round, on a graph."""

from collections.abc import Collection

from symcausal.expr.binding import fresh_symbol
from symcausal.expr.nodes import Event, Events, Expr, Prob, Value, product, summed
from symcausal.expr.worlds import in_order
from symcausal.graph.mixed import MixedGraph
from symcausal.rules import probability as laws
from symcausal.rules.calculus import Calculus
from symcausal.rules.steps import Step, lift
from symcausal.rules.worlds import excluded


def in_factors(
    term: Prob, calculus: Calculus, graph: MixedGraph, taken: Collection[Value]
) -> list[Step] | None:
    """Steps from a joint with no nested subscript to terms with `do`, if each factor lies in one world."""
    hidden, mechanisms = _mechanisms(term.outcomes, graph, taken)
    bound, whole = laws.symbols_of(hidden), Prob(term.outcomes + hidden)

    def rewritten(old: Prob, new: Expr) -> list[Step]:
        route = calculus.steps(old, new) if isinstance(new, Prob) else None
        return [Step(new, "consistency", old, new)] if route is None else route

    if mechanisms is None:  # the term is 0, unless a symbol in it is summed
        return None
    steps = [Step(summed(bound, whole), "marginalization", term, summed(bound, whole))] if hidden else []
    rest = Prob(mechanisms)
    inner = rewritten(whole, rest if mechanisms else product(()))
    done: list[Expr] = []
    for factor in map(Prob, reversed(by_district(mechanisms, graph))):
        acted = as_effect(factor.outcomes)
        if acted is None:
            return None
        others = laws.without(rest.outcomes, factor.outcomes)
        after = [Prob(others)] if others else []
        parts = rewritten(factor, acted)
        if others:
            split = laws.chain_rule(rest, others)
            inner.append(Step(product([*done, split]), "chain_rule", rest, split))
            parts = rewritten(Prob(factor.outcomes, others), factor) + parts
        inner += [step._replace(expr=product([*done, step.expr, *after])) for step in parts]
        done.append(acted)
        rest = Prob(others)
    return steps + lift(inner, lambda expr: summed(bound, expr))


def _mechanisms(events: Events, graph: MixedGraph, taken: Collection[Value]) -> tuple[Events, Events | None]:
    """The ancestors that the events leave open, and all of them with their parents as subscripts.

    The second is None where the events contradict one another.
    """
    worlds = {world: {name: value for name, value, _ in world} for _, _, world in events}
    causes = {
        world: graph.ancestors(graph.mask(e.variable for e in events if e.world == world), graph.mask(state))
        for world, state in worlds.items()
    }
    outputs: dict[tuple[str, Events], Value] = {}
    hidden: list[Event] = []

    def mechanism(name: str, world: Events) -> tuple[str, Events]:
        parents = graph.names_in(graph.parents[graph.index[name]])
        return name, in_order(Event(parent, worlds[world][parent]) for parent in parents)

    for variable, name in enumerate(graph.names):
        for _, value, world in (event for event in events if event.variable == name):
            known = worlds[world].get(name) or outputs.setdefault(mechanism(name, world), value)
            if worlds[world].setdefault(name, known) != value:
                return (), None
        for world in (
            other for other in worlds if causes[other] >> variable & 1 and name not in worlds[other]
        ):
            if (inputs := mechanism(name, world)) not in outputs:
                outputs[inputs] = fresh_symbol(name, {*taken, *(event.value for event in hidden)})
                hidden += excluded((Event(name, outputs[inputs], world),), graph)
            worlds[world][name] = outputs[inputs]
    return tuple(hidden), tuple(Event(name, value, world) for (name, world), value in outputs.items())


def by_district(events: Events, graph: MixedGraph) -> list[Events]:
    districts = graph.districts(graph.mask(event.variable for event in events))
    return [
        tuple(event for event in events if district >> graph.index[event.variable] & 1)
        for district in districts
    ]


def as_effect(events: Events) -> Prob | None:
    """A factor as a term with `do`, if each variable has one value throughout it."""
    outcomes = tuple(Event(name, value) for name, value, _ in events)
    term = Prob(
        outcomes, (), laws.without(tuple(dict.fromkeys(s for e in events for s in e.world)), outcomes)
    )
    return term if term.is_simple else None
