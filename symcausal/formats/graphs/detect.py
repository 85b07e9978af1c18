"""Recognising which format a graph is written in. Each reader is imported when it is first needed."""

import re

from symcausal.base.errors import InputError
from symcausal.base.source import Excerpt
from symcausal.formats.graphs.arrows import read_graph_text
from symcausal.graph.mixed import MixedGraph

_FENCED = re.compile(r"^[ \t]*```++[ \t]*+\{?(\w*+)[^\n]*+\n(.*?)^[ \t]*```", re.S | re.M)
_COMMENTS = r"(?:\s|//[^\n]*|#[^\n]*|/\*.*?\*/)*+"
_DOT = (
    rf"(?is){_COMMENTS}(?:strict\s+)?(?:digraph|graph|p?dag|[mp]ag)\b"
    rf'{_COMMENTS}(?:[\w.]+|"[^"]*")?{_COMMENTS}\{{'
)
_MERMAID = (
    # A directive that is never closed is given up at the next one.
    r"(?is)(?:\s*+---\n.*?\n[ \t]*---\n)?(?:\s|%%\{(?:(?!%%\{).)*?\}%%|%%[^\n]*)*+"
    r"(?=(?:flowchart(?:-elk)?|graph)(?:[ \t]+(?:[A-Z]{2}|[<>^v])[ \t]*(?:[;\n%]|$)|[ \t]*\n.*--))"
)
_DAGITTY_ATTRIBUTE = (
    r"\[\s*(?:exposure|outcome|latent|unobserved|adjusted|selected|pos|[eoulas](?=\s*[,\]]))\b"
)
_DAGITTY_WALKS = r"\s*+(?:\w++(?:(?:<->|->|<-)\w++)++(?: ++|\s*+$)){2,}"


def read_graph(text: Excerpt) -> MixedGraph:
    """A graph in our text, dagitty, DOT, dagify, mermaid, GML or CSV."""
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
    if text.source.path.lower().endswith(".gml") or "".join(text.text[:200].split()).startswith("graph["):
        return _read_gml(text)
    if re.fullmatch(_DAGITTY_WALKS, text.text) and _is_connected(graph := _read_dot(text)):
        return graph  # were it in pieces, the space might be inside a name
    if "\n" in text.text:
        if rewritten := _from_old_dagitty(text):
            return _read_dot(rewritten)
        from symcausal.formats.graphs.edge_list import looks_like_edge_list

        if looks_like_edge_list(text):
            return _read_edge_list(text)
    return read_graph_text(text)


def _is_connected(graph: MixedGraph) -> bool:
    from networkx import Graph, is_connected

    return bool(is_connected(Graph([*graph.directed, *graph.bidirected])))


def _read_gml(text: Excerpt) -> MixedGraph:
    from networkx import NetworkXError, parse_gml

    from symcausal.formats.graphs.from_networkx import read_networkx

    try:
        return read_networkx(parse_gml(text.text))
    except (NetworkXError, RecursionError, TypeError, ValueError, AttributeError, IndexError) as error:
        raise InputError(f"this is not a graph in GML: {error}", text.stripped().place()) from None


def _from_old_dagitty(text: Excerpt) -> Excerpt | None:
    """dagitty 2 lists each variable with a letter for its role, and after a blank line with its children."""
    roles = {"E": "[exposure]", "O": "[outcome]", "U": "[latent]", "A": "[adjusted]", "1": ""}
    top, blank, bottom = text.text.strip().partition("\n\n")
    if not blank:
        return None
    variables, children = (
        [[word for word in line.split() if word[0] != "@"] for line in block.split("\n") if line.strip()]
        for block in (top, bottom)
    )
    if any(len(words) != 2 or words[1] not in roles or '"' in words[0] for words in variables):
        return None
    if not {name for name, _ in variables}.issuperset(name for names in children for name in names):
        return None
    from urllib.parse import unquote

    statements = [f'"{unquote(name)}" {roles[role]}' for name, role in variables]
    statements += (
        f'"{unquote(names[0])}" -> "{unquote(child)}"' for names in children for child in names[1:]
    )
    return text.rewritten([("; ".join(statements), 0)])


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
