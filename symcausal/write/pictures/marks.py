"""What a picture points out."""

from typing import NamedTuple

from symcausal.graph.mixed import Edge
from symcausal.graph.separation import Path


class Marks(NamedTuple):
    """Everything is given by name."""

    given: tuple[str, ...] = ()
    path: Path | None = None
    hedge: tuple[tuple[str, ...], ...] = ()  # its two sets, in either order
    cut_into: tuple[str, ...] = ()
    cut_out_of: tuple[str, ...] = ()
    undirected: tuple[Edge, ...] = ()  # directed edges to draw with no head, as in a CPDAG
    split: tuple[Edge, ...] = ()  # the random and the fixed half of each treatment in a SWIG


NO_MARKS = Marks()
