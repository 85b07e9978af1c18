"""Recognising which format a graph is written in. Each reader is imported when it is first needed."""

import re

from symcausal.base.errors import InputError
from symcausal.base.source import Excerpt
from symcausal.formats.graphs.arrows import read_graph_text
from symcausal.graph.mixed import MixedGraph

_FENCED = re.compile(r"^[ \t]*```+[ \t]*\{?(\w*)[^\n]*\n(.*?)^[ \t]*```", re.S | re.M)
_COMMENTS = r"(?:\s|//[^\n]*|#[^\n]*|/\*.*?\*/)*+"
_DOT = (
    rf"(?is){_COMMENTS}(?:strict\s+)?(?:digraph|graph|p?dag|[mp]ag)\b"
    rf'{_COMMENTS}(?:[\w.]+|"[^"]*")?{_COMMENTS}\{{'
)
_MERMAID = (
    r"(?is)(?:\s*+---\n.*?\n[ \t]*---\n)?(?:\s|%%\{.*?\}%%|%%[^\n]*)*+"
    r"(?=(?:flowchart(?:-elk)?|graph)(?:[ \t]+(?:[A-Z]{2}|[<>^v])[ \t]*(?:[;\n%]|$)|[ \t]*\n.*--))"
)
_DAGITTY_ATTRIBUTE = r"\[\s*(?:exposure|outcome|latent|unobserved|adjusted|pos)\b"


def read_graph(text: Excerpt) -> MixedGraph:
    """A graph in our text, dagitty, DOT, dagify, mermaid or CSV."""
    if "```" in text.text:
        text = _fenced_graph(text)
    if text.source.path.lower().endswith((".csv", ".tsv")):
        return _read_edge_list(text)
    if "{" in text.text and re.match(_DOT, text.text):
        return _read_dot(text)
    if preamble := re.match(_MERMAID, text.text):
        from symcausal.formats.graphs.mermaid import read_mermaid

        return read_mermaid(text.part(preamble.end()))
    if "dagify" in text.text or "dagitty" in text.text:
        from symcausal.formats.graphs.dagify import find_call, read_dagify, string_argument

        if call := find_call(text):
            function, arguments = call
            return read_dagify(arguments) if function == "dagify" else _read_dot(string_argument(arguments))
    if "[" in text.text and re.search(_DAGITTY_ATTRIBUTE, re.sub(r'"[^"\n]*"|#.*', "", text.text)):
        return _read_dot(text)
    if "\n" in text.text:
        from symcausal.formats.graphs.edge_list import looks_like_edge_list

        if looks_like_edge_list(text):
            return _read_edge_list(text)
    return read_graph_text(text)


def _read_edge_list(text: Excerpt) -> MixedGraph:
    from symcausal.formats.graphs.edge_list import read_edge_list

    return read_edge_list(text)


def _read_dot(text: Excerpt) -> MixedGraph:
    from symcausal.formats.graphs.dot import read_dot

    if not re.match(_DOT, text.text):  # dagitty lets the `dag { }` be left out
        pieces = [(character, position) for position, character in enumerate(text.text)]
        text = text.rewritten([("dag {", 0), *pieces, ("\n}", len(pieces))])
    return read_dot(text)


def _fenced_graph(text: Excerpt) -> Excerpt:
    """The inside of a Markdown code block, if there is just one, or just one in a language of graphs."""
    blocks = list(_FENCED.finditer(text.text))
    graphs = [
        block for block in blocks if block[1].lower() in ("mermaid", "dot", "graphviz", "dagitty")
    ] or blocks
    if len(graphs) > 1:
        place = text.place(graphs[1].start(), graphs[1].start(2) - 1)
        raise InputError("a second code block leaves it unclear which graph is meant", place)
    return text.part(*graphs[0].span(2)) if graphs else text
