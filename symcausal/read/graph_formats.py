"""Recognising which format a graph is written in."""

from symcausal.graph.mixed import MixedGraph
from symcausal.read.graph_text import read_graph_text
from symcausal.read.source import Excerpt


def read_graph(text: Excerpt) -> MixedGraph:
    return read_graph_text(text)
