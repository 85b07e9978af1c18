"""A graph from a Python collection of edges."""

from collections.abc import Iterable

from symcausal.base.errors import InputError
from symcausal.formats.graphs.builder import NOWHERE, GraphBuilder
from symcausal.graph.mixed import MixedGraph

_ARROWS = ("->", "<-", "<->", "--")


def read_pairs(edges: Iterable[object]) -> MixedGraph:
    """Each item is `(parent, child)`, `(A, "<->", B)`, `(A, B, "<->")`, or `(A,)` for a variable alone."""
    builder = GraphBuilder(None)
    for edge in edges:
        match edge:
            case [str() | int() as name]:
                builder.variable(str(name), NOWHERE)
            case [str() | int() as first, str() | int() as second]:
                builder.edge(str(first), "->", str(second), NOWHERE)
            case [first, arrow, second] if arrow in _ARROWS:
                builder.edge(str(first), arrow, str(second), NOWHERE)
            case [first, second, arrow] if arrow in _ARROWS:
                builder.edge(str(first), arrow, str(second), NOWHERE)
            case _:
                advice = 'write ("X", "Y") for X -> Y, or ("X", "<->", "Y")'
                raise InputError(f"{str(edge)[:80]} is not an edge", advice=advice)
    return builder.graph()
