"""Instruments for the effect of one variable on another, each with a set to condition on."""

from collections.abc import Callable, Iterator
from functools import partial

from symcausal.base import limits
from symcausal.base.errors import InputError
from symcausal.graph.adjustment import proper_back_door
from symcausal.graph.mixed import MixedGraph, members, neighbours
from symcausal.graph.separation import separated
from symcausal.graph.separators import nearest_separator, usable


def instruments(graph: MixedGraph, x: int, y: int) -> Iterator[tuple[int, int]]:
    """Each observed instrument, with a minimal conditioning set of ancestors of it and the outcome.

    Given the set, it is connected to the exposure, and separated from the outcome once the exposure's effect
    is cut. The separator nearest the outcome works if any such set does (van der Zander, Textor and
    Liskiewicz 2015). Other conditioning sets are NP-hard to find, and are not sought.
    """
    without_effect, forbidden = proper_back_door(graph, x, y)
    allowed = usable(graph, x, y, forbidden)
    size = len(graph.names) + len(graph.directed) + len(graph.bidirected)
    left = limits.INSTRUMENT_WORK

    def works(z: int, given: int) -> bool:
        nonlocal left
        if (left := left - size) < 0:
            advice = "project the graph on fewer variables"
            raise InputError(
                f"the search for instruments passed {limits.INSTRUMENT_WORK:,} steps", advice=advice
            )
        return separated(without_effect, z, y, given) and not separated(graph, z, x, given)

    adjacent = neighbours(without_effect.parents, y) | neighbours(graph.siblings, y)
    for z in (1 << variable for variable in members(allowed & ~adjacent)):
        given = nearest_separator(without_effect, y, z, allowed & ~z)
        if works(z, given):
            part = nearest_separator(without_effect, z, y, given)
            yield z, _minimal(part if works(z, part) else given, partial(works, z))
            left = limits.INSTRUMENT_WORK


def _minimal(given: int, works: Callable[[int], bool]) -> int:
    before = None
    while given != before:
        before = given
        for variable in members(given):
            given ^= 1 << variable if works(given ^ 1 << variable) else 0
    return given
