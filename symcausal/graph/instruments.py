"""Instruments for the effect of one variable on another, each with a set to condition on."""

from collections.abc import Callable, Iterator

from symcausal.graph.adjustment import proper_back_door
from symcausal.graph.mixed import MixedGraph, members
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
    for z in (1 << variable for variable in members(allowed)):

        def works(given: int, z: int = z) -> bool:
            return separated(without_effect, z, y, given) and not separated(graph, z, x, given)

        given = nearest_separator(without_effect, y, z, allowed & ~z)
        if works(given):
            yield z, _minimal(given, works)


def _minimal(given: int, works: Callable[[int], bool]) -> int:
    while (smaller := next(filter(works, (given ^ 1 << v for v in members(given))), None)) is not None:
        given = smaller
    return given
