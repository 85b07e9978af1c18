"""Pieces as an expression, in the query's own values."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, cast

from symcausal.expr.binding import fresh_symbol
from symcausal.expr.nodes import (
    Event,
    Events,
    Expr,
    Prob,
    Quotient,
    Sum,
    Symbol,
    Value,
    generic_event,
    product,
)
from symcausal.graph.mixed import MixedGraph, members
from symcausal.identification.cfactors import Effect, Marginal, ObservedTerm, Piece, Pieces


class Bindings(NamedTuple):
    events: Mapping[int, Event]  # each variable's value here
    taken: frozenset[Value]

    def of(self, variables: int) -> Events:
        return tuple(map(self.events.__getitem__, members(variables))) if variables else ()


class Writer:
    def __init__(self, graph: MixedGraph) -> None:
        self.graph = graph

    def formula(self, pieces: Pieces, term: Prob, taken: frozenset[Value]) -> Expr:
        events = {self.graph.index[event.variable]: event for event in term.events}
        return self.product(pieces, Bindings(events, taken.union([event.value for event in term.events])))

    def product(self, pieces: Pieces, scope: Bindings) -> Expr:
        free = 0
        for piece in pieces:
            free |= piece.free
        return self._product(pieces.items(), self.covering(free, scope))

    def covering(self, variables: int, scope: Bindings) -> Bindings:
        """A variable that is free in a formula, but not in the term behind it, may have any value."""
        unnamed = [variable for variable in members(variables) if variable not in scope.events]
        return self._named(unnamed, scope)[0] if unnamed else scope

    def leaf(self, piece: ObservedTerm | Effect, scope: Bindings) -> Expr:
        if isinstance(piece, ObservedTerm):
            (free, variable), event = piece, scope.events.__getitem__
            given = free ^ 1 << variable
            return Prob((event(variable),), tuple(map(event, members(given))) if given else ())
        return Prob(scope.of(piece.outcomes), scope.of(piece.given), scope.of(piece.do))

    def _named(self, variables: list[int], scope: Bindings) -> tuple[Bindings, tuple[Symbol, ...]]:
        events, symbols, names, taken = dict(scope.events), [], self.graph.names, scope.taken
        for variable in variables:
            event = generic_event(names[variable])
            if event.value in taken:
                event = Event(event.variable, fresh_symbol(event.variable, taken))
            events[variable] = event
            symbols.append(event.value)
        return Bindings(events, taken.union(symbols)), cast("tuple[Symbol, ...]", tuple(symbols))

    def _product(self, pieces: Iterable[tuple[Piece, int]], scope: Bindings) -> Expr:
        top: list[Expr] = []
        bottom: list[Expr] = []
        for piece, exponent in sorted(pieces, key=_reading_order):
            written = self._sum(piece, scope) if isinstance(piece, Marginal) else self.leaf(piece, scope)
            if exponent == 1:
                top.append(written)
            else:
                (top if exponent > 0 else bottom).extend([written] * abs(exponent))
        return Quotient(product(top), product(bottom)) if bottom else product(top)

    def _sum(self, piece: Marginal, scope: Bindings) -> Expr:
        scope, symbols = self._named(members(piece.summed), scope)
        return Sum(symbols, self._product(piece.body, scope))


def _reading_order(entry: tuple[Piece, int]) -> tuple[int, int, int]:
    """Effects before their causes, and sums last."""
    piece = entry[0]
    if isinstance(piece, ObservedTerm):
        return 0, -piece.variable, piece.free
    return (1, -piece.free, piece.summed) if isinstance(piece, Marginal) else (0, -piece.outcomes, piece.free)
