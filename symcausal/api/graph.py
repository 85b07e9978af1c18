"""The public `Graph`."""

import os
import re
from os import PathLike

from symcausal.errors import InputError
from symcausal.expr.names import quoted
from symcausal.graph.mixed import MixedGraph
from symcausal.read.graph_text import read_graph_text
from symcausal.read.source import Source


class Graph:
    """A causal diagram.

    >>> Graph("X -> Z -> Y; X <-> Y")
    Graph('X -> Z; Z -> Y; X <-> Y')
    """

    def __init__(self, description: "str | MixedGraph") -> None:
        if isinstance(description, str):
            description = read_graph_text(Source(description, "<graph>").whole())
        self.diagram = description

    @classmethod
    def read(cls, path: str | PathLike[str]) -> "Graph":
        return cls(read_graph_text(Source.read(path).whole()))

    @property
    def variables(self) -> tuple[str, ...]:
        """The variables, parents before children."""
        return self.diagram.names

    def __str__(self) -> str:
        graph = self.diagram
        joined = {name for edge in graph.directed + graph.bidirected for name in edge}
        return "; ".join(
            [f"{quoted(parent)} -> {quoted(child)}" for parent, child in graph.directed]
            + [f"{quoted(first)} <-> {quoted(second)}" for first, second in graph.bidirected]
            + [quoted(name) for name in graph.declared if name not in joined]
            + [f"latent {quoted(name)}" for name in graph.names_in(graph.latent)]
        )

    def __repr__(self) -> str:
        return f"Graph({str(self)!r})"


GraphLike = Graph | str | PathLike[str]


def as_graph(graph: GraphLike) -> Graph:
    """What every `graph=` argument accepts."""
    if isinstance(graph, Graph):
        return graph
    return Graph(graph) if isinstance(graph, str) else Graph.read(graph)


def graph_from_argument(text_or_path: str) -> Graph:
    """What `--graph` accepts: a file if there is one of that name, and otherwise the graph itself."""
    if os.path.exists(text_or_path):
        return Graph.read(text_or_path)
    if re.fullmatch(r"[^<>;{(\n]*(\.[A-Za-z]\w*|/[^<>;{(\n]*)", text_or_path):
        raise InputError(f"can't read {text_or_path}: No such file or directory")
    return Graph(text_or_path)
