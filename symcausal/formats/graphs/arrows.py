"""Our own graph text: `X -> Z -> Y; X <-> Y; W; latent U`."""

from typing import cast

from lark import Token

from symcausal.base.errors import InputError
from symcausal.base.parsing import Node, parse, place_of, unquoted
from symcausal.base.source import Excerpt
from symcausal.expr.names import Names
from symcausal.formats.graphs.builder import GraphBuilder, arrow_with, plain_edges_in, span_of
from symcausal.formats.graphs.labels import plain_pieces
from symcausal.graph.mixed import MixedGraph

_EXAMPLE = "write a graph like X -> Z -> Y; X <-> Y; latent U"


def read_graph_text(text: Excerpt) -> MixedGraph:
    if "\\" in text.text or "$" in text.text:
        text = text.replaced(r'("[^"\n]*")|#.*', lambda found: None if found[1] else "")
        text = text.rewritten(plain_pieces(text))
        text = text.part(0, len(text.text.rstrip(" \n.,")))
    text = text.typed()
    builder = GraphBuilder(text)
    roles: list[tuple[str, Token]] = []
    missing: list[list[Token]] = []

    def names(ends: Token | Node) -> list[str]:
        tokens = [ends] if isinstance(ends, Token) else cast(list[Token], ends.children)
        return [builder.variable(unquoted(token), span_of(token)) for token in tokens]

    for statement in parse("graph", "graph", text, "graph", _EXAMPLE).children:
        if isinstance(statement, Token):
            for edge in plain_edges_in(statement):
                builder.edge(*edge)
        elif statement.data == "role":
            word, *tokens = cast(list[Token], statement.children)
            roles += ((word.rstrip(": \t\n").lower(), token) for token in tokens)
        elif statement.data == "missing":
            missing.append(cast(list[Token], statement.children))
        else:
            walks = [walk.children for walk in cast(list[Node], statement.children)]
            _refuse_ambiguous_comma(walks, text)
            for walk in walks:
                ends = [names(part) for part in walk[::2]]
                for left, arrow, right in zip(ends, cast(list[Token], walk[1::2]), ends[1:], strict=False):
                    builder.edges(left, arrow_with(arrow[0] == "<", arrow[-1] == ">"), right, span_of(arrow))
    if roles or missing:
        # `latent u` hides the U of the edges. Read as a new variable, it would leave U observed.
        known = Names(builder.variables)

        def named(token: Token) -> str:
            return known.find(unquoted(token)) or builder.variable(unquoted(token), span_of(token))

        for role, token in roles:
            builder.roles[role][named(token)] = None
        for *tokens, indicator in missing:
            for token in tokens:
                builder.seen_by(named(token), named(indicator), span_of(token))
    return builder.graph()


def _refuse_ambiguous_comma(walks: list[list[Token | Node]], text: Excerpt) -> None:
    lone = [walk[0] for walk in walks if len(walk) == 1 and isinstance(walk[0], Token)]
    if lone and len(lone) < len(walks):
        raise InputError(
            f"the comma leaves it unclear whether {lone[0]} has an edge",
            place_of(lone[0], text),
            "write {A, B} -> C for several edges, or end the statement with ;",
        )
