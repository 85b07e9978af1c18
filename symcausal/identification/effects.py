"""Complete identification of `P(y|do(x),z)` from the observed joint: the ID and IDC algorithms."""

from symcausal.expr.nodes import Expr, Prob, Value, variables_of
from symcausal.graph.mixed import MixedGraph, reach
from symcausal.graph.separation import exchangeable
from symcausal.identification.cfactors import (
    Effect,
    Hedge,
    Pieces,
    find_hedge,
    normalized,
    observed_factor,
    reduce_factor,
    tables,
    times,
)
from symcausal.identification.writing import Writer


def as_written(graph: MixedGraph, term: Prob) -> Effect:
    mask = graph.mask
    return Effect(
        mask(variables_of(term.outcomes)), mask(variables_of(term.do)), mask(variables_of(term.given))
    )


def with_most_actions(graph: MixedGraph, effect: Effect) -> Effect:
    """Rule 2 makes an action of each observation that it can (IDC)."""
    acted = exchangeable(graph, *effect)
    return Effect(effect.outcomes, effect.do | acted, effect.given & ~acted)


def effect_of(graph: MixedGraph, term: Prob) -> Effect:
    return with_most_actions(graph, as_written(graph, term))


def causes_of(graph: MixedGraph, effect: Effect) -> int:
    """The variables whose mechanisms the effect depends on."""
    return graph.ancestors(effect.outcomes | effect.given, effect.do) & ~effect.do


def _districts(graph: MixedGraph, effect: Effect, causes: int) -> list[tuple[int, int]]:
    """The effect's confounded c-factors, each with the observed district around it."""
    if not (confounded := causes & graph.confounded):
        return []
    observed = graph.ancestors(effect.outcomes | effect.given)
    return [(target, reach(graph.siblings, target, observed)) for target in graph.districts(confounded)]


def first_hedge(graph: MixedGraph, effect: Effect) -> Hedge | None:
    return _first_hedge(graph, _districts(graph, effect, causes_of(graph, effect)))


def _first_hedge(graph: MixedGraph, districts: list[tuple[int, int]]) -> Hedge | None:
    hedges = (find_hedge(graph, target, district) for target, district in districts if target != district)
    return next(filter(None, hedges), None)


def identify_pieces(graph: MixedGraph, effect: Effect, carried: int = 0) -> Pieces | Hedge:
    """The idle conditions `carried`, whose parents are set, go with each c-factor and so are never summed."""
    causes = causes_of(graph, effect)
    districts = _districts(graph, effect, causes)
    if carried:
        districts = [(target | carried & around, around) for target, around in districts if target & ~carried]
    if hedge := _first_hedge(graph, districts):
        return hedge
    joint = tables(graph, causes & ~graph.confounded & ~carried)
    around = {district: observed_factor(graph, district) for district in {each for _, each in districts}}
    for target, district in districts:
        factor = around[district]
        if target != district:
            factor = reduce_factor(graph, target, district, factor)
        times(joint, factor.items())
    return normalized(joint, causes, effect)


def identify_term(graph: MixedGraph, term: Prob, taken: frozenset[Value] = frozenset()) -> Expr | Hedge:
    """A formula for a simple term, or the hedge at which the algorithm fails. The graph has no latents."""
    if not term.do:
        return term
    pieces = identify_pieces(graph, effect_of(graph, term))
    return pieces if isinstance(pieces, Hedge) else Writer(graph).formula(pieces, term, taken)
