"""Graphs drawn in LaTeX."""

from symcausal.base.errors import InputError
from symcausal.base.source import Excerpt
from symcausal.formats.graphs.tikz import read_tikz, styles_in
from symcausal.graph.mixed import MixedGraph


def read_picture(kind: str, code: Excerpt, styles: tuple[str, ...]) -> MixedGraph | None:
    if kind != "TikZ":
        raise InputError(f"{kind} is not read")
    return read_tikz(code, styles_in(", ".join(styles)))
