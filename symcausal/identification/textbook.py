"""The formulas that have names: back-door and front-door adjustment, and the napkin."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from symcausal.base.errors import InputError
from symcausal.expr.binding import fresh_symbol
from symcausal.expr.nodes import (
    Event,
    Events,
    Expr,
    Prob,
    Product,
    Quotient,
    Sum,
    Value,
    terms_of,
    variables_of,
)
from symcausal.graph.adjustment import adjustment_sets
from symcausal.graph.front_door import front_door_sets
from symcausal.graph.mixed import MixedGraph
from symcausal.identification.answers import Candidate
from symcausal.rules.probability import symbols_of


def _new_events(names: tuple[str, ...], taken: frozenset[Value]) -> Events:
    return tuple(Event(name, fresh_symbol(name, taken)) for name in names)


def _back_door(graph: MixedGraph, term: Prob, chosen: int, taken: frozenset[Value]) -> Candidate:
    names = graph.names_in(chosen & ~graph.mask(variables_of(term.given)))
    z = _new_events(names, taken)
    effect = Prob(term.outcomes, term.do + term.given + z)
    formula = Sum(symbols_of(z), Product((effect, Prob(z, term.given)))) if z else effect
    return Candidate(formula, "back-door", names)


def _front_door(graph: MixedGraph, term: Prob, chosen: int, taken: frozenset[Value]) -> Candidate:
    z, x = _new_events(graph.names_in(chosen), taken), _new_events(variables_of(term.do), taken)
    inner = Sum(symbols_of(x), Product((Prob(term.outcomes, x + z), Prob(x))))
    return Candidate(Sum(symbols_of(z), Product((Prob(z, term.do), inner))), "front-door", variables_of(z))


def textbook_estimands(
    graph: MixedGraph, term: Prob, taken: frozenset[Value], most: int
) -> Iterator[Candidate]:
    """Adjustments for a smallest set and then for other minimal sets, at most `most` of each kind."""
    ys, xs, given = (graph.mask(variables_of(part)) for part in (term.outcomes, term.do, term.given))
    kinds = [] if given & graph.descendants(xs) else [(_back_door, adjustment_sets)]
    kinds += [] if given else [(_front_door, front_door_sets)]
    for build, find in kinds:
        sets = find(graph, xs, ys, given)
        try:
            smallest = sets.smallest()
        except InputError:  # past the limit on work, any minimal set will do
            smallest = sets.first()
        if smallest is None or (build is _front_door and not smallest):
            continue
        yield build(graph, term, smallest, taken)
        with suppress(InputError):  # these are only alternatives
            others = islice((chosen for chosen in sets if chosen != smallest), most - 1)
            yield from (build(graph, term, chosen, taken) for chosen in others)


def is_napkin(formula: Expr, term: Prob) -> bool:
    """Whether it is `(sum_<w> P(y,x|z,w) P(w)) / (sum_<w> P(x|z,w) P(w))`."""
    if not (isinstance(formula, Quotient) and isinstance(formula.numerator, Sum) and not term.given):
        return False
    shapes = [
        [(set(variables_of(t.outcomes)), set(variables_of(t.given))) for t in terms_of(part)]
        for part in (formula.numerator, formula.denominator)
    ]
    x, y = set(variables_of(term.do)), set(variables_of(term.outcomes))
    w, zw = {symbol.variable for symbol in formula.numerator.symbols}, shapes[0][0][1]
    return shapes == [[(x | y, zw), (w, set())], [(x, zw), (w, set())]]
