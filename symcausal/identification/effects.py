"""Complete identification of `P(y|do(x),z)` from the observed joint: the ID and IDC algorithms."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, cast

from symcausal.expr.binding import fresh_symbol
from symcausal.expr.nodes import (
    Event,
    Expr,
    Prob,
    Quotient,
    Sum,
    Symbol,
    Value,
    generic_event,
    product,
    variables_of,
)
from symcausal.graph.mixed import MixedGraph, members, reach
from symcausal.graph.separation import separated
from symcausal.identification.cfactors import (
    Conditional,
    Hedge,
    Piece,
    Pieces,
    find_hedge,
    observed_factor,
    reduce_factor,
    sum_out,
    times,
)


class Effect(NamedTuple):
    outcomes: int
    do: int
    given: int


def effect_of(graph: MixedGraph, term: Prob) -> Effect:
    """The term's variables, once rule 2 has made an action of each observation that it can (IDC)."""
    outcomes, do, given = (graph.mask(variables_of(part)) for part in (term.outcomes, term.do, term.given))
    for variable in members(given):
        own = 1 << variable
        if separated(graph, outcomes, own, (do | given) & ~own, do, own):
            do, given = do | own, given & ~own
    return Effect(outcomes, do, given)


def identify_pieces(graph: MixedGraph, effect: Effect) -> Pieces | Hedge:
    outcomes, do, given = effect
    observed = graph.ancestors(outcomes | given)
    causes = graph.ancestors(outcomes | given, do) & ~do
    districts = [(own, reach(graph.siblings, own, observed)) for own in graph.districts(causes)]
    for target, district in districts:
        if target != district and (hedge := find_hedge(graph, target, district)):
            return hedge
    joint: Pieces = {}
    for target, district in districts:
        factor = observed_factor(graph, district)
        times(
            joint, (factor if target == district else reduce_factor(graph, target, district, factor)).items()
        )
    joint = sum_out(joint, causes & ~outcomes & ~given)
    if given:
        times(joint, sum_out(joint, outcomes).items(), -1)
    return joint


def identify_term(graph: MixedGraph, term: Prob, taken: frozenset[Value] = frozenset()) -> Expr | Hedge:
    """A formula for a simple term, or the hedge at which the algorithm fails. The graph has no latents."""
    if not term.do:
        return term
    pieces = identify_pieces(graph, effect_of(graph, term))
    if isinstance(pieces, Hedge):
        return pieces
    return _Writer(graph, term, taken).formula(pieces)


class _Writer:
    """Writes pieces as an expression, in the query's own values."""

    def __init__(self, graph: MixedGraph, term: Prob, taken: frozenset[Value]) -> None:
        self.graph = graph
        self.events = {graph.index[event.variable]: event for event in term.events}
        self.taken = taken.union(event.value for event in term.events)

    def formula(self, pieces: Pieces) -> Expr:
        # A variable that is free in the formula but not in the query may have any value.
        free = 0
        for piece in pieces:
            free |= piece.free
        events, taken = self._named(free & ~sum(1 << own for own in self.events), self.events, self.taken)
        return self._product(pieces.items(), events, taken)

    def _named(
        self, variables: int, events: Mapping[int, Event], taken: frozenset[Value]
    ) -> tuple[dict[int, Event], frozenset[Value]]:
        named = {}
        for variable in members(variables):
            event = generic_event(self.graph.names[variable])
            named[variable] = (
                Event(event.variable, fresh_symbol(event.variable, taken)) if event.value in taken else event
            )
        return {**events, **named}, taken.union([event.value for event in named.values()])

    def _product(
        self, pieces: Iterable[tuple[Piece, int]], events: Mapping[int, Event], taken: frozenset[Value]
    ) -> Expr:
        top: list[Expr] = []
        bottom: list[Expr] = []
        for piece, exponent in sorted(pieces, key=_reading_order):
            (top if exponent > 0 else bottom).extend([self._piece(piece, events, taken)] * abs(exponent))
        return Quotient(product(top), product(bottom)) if bottom else product(top)

    def _piece(self, piece: Piece, events: Mapping[int, Event], taken: frozenset[Value]) -> Expr:
        if isinstance(piece, Conditional):
            given = [events[variable] for variable in members(piece.free ^ 1 << piece.variable)]
            return Prob((events[piece.variable],), tuple(given))
        events, taken = self._named(piece.summed, events, taken)
        symbols = [cast(Symbol, events[variable].value) for variable in members(piece.summed)]
        return Sum(tuple(symbols), self._product(piece.body, events, taken))


def _reading_order(entry: tuple[Piece, int]) -> tuple[int, ...]:
    """Effects before their causes, and sums last."""
    piece = entry[0]
    return (
        (0, -piece.variable, piece.free) if isinstance(piece, Conditional) else (1, -piece.free, piece.summed)
    )
