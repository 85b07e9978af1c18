"""Our own graph text: `X -> Z -> Y; X <-> Y; W; latent U`."""

from itertools import product
from typing import cast

from lark import Token

from symcausal import limits
from symcausal.errors import InputError
from symcausal.graph.mixed import CycleError, Edge, MixedGraph
from symcausal.read.latex import plain_spelling
from symcausal.read.parsing import Node, parse, place_of, unquoted
from symcausal.read.source import Excerpt

_EXAMPLE = "write a graph like X -> Z -> Y; X <-> Y; latent U"


def read_graph_text(text: Excerpt) -> MixedGraph:
    text = plain_spelling(text)
    variables: dict[str, None] = {}
    directed: dict[Edge, Token] = {}
    bidirected: list[Edge] = []
    latent: list[Token] = []

    def names(ends: Token | Node) -> list[str]:
        found = [
            unquoted(cast(Token, name)) for name in ([ends] if isinstance(ends, Token) else ends.children)
        ]
        variables.update(dict.fromkeys(found))
        return found

    def add_edges(left: list[str], arrow: Token, right: list[str]) -> None:
        if len(directed) + len(bidirected) + len(left) * len(right) > limits.GRAPH_EDGES:
            raise InputError(f"the graph has more than {limits.GRAPH_EDGES:,} edges", place_of(arrow, text))
        for first, second in product(left, right):
            if arrow[0] == "-" == arrow[-1]:
                message = f"{first} {arrow} {second} is an undirected edge"
                raise InputError(message, place_of(arrow, text), "a causal diagram has only ->, <- and <->")
            if arrow[0] == "-" or arrow[-1] == "-":
                directed[(first, second) if arrow[0] == "-" else (second, first)] = arrow
            elif first == second:
                raise InputError(f"{first} <-> {first} joins a variable to itself", place_of(arrow, text))
            else:
                bidirected.append((first, second))

    for statement in cast(list[Node], parse("graph", "graph", text, "graph", _EXAMPLE).children):
        if statement.data == "latent":
            latent += cast(list[Token], statement.children)
            continue
        walks = [walk.children for walk in cast(list[Node], statement.children)]
        _refuse_ambiguous_comma(walks, text)
        for walk in walks:
            ends = [names(part) for part in walk[::2]]
            for left, arrow, right in zip(ends, walk[1::2], ends[1:], strict=False):
                add_edges(left, cast(Token, arrow), right)
    if not variables and not latent:
        raise InputError("the graph is empty", text.place(), _EXAMPLE)
    try:
        graph = MixedGraph(variables, directed, bidirected)
    except CycleError as error:
        raise error.at(place_of(max(map(directed.__getitem__, error.edges), key=_position), text)) from None
    if not latent:
        return graph
    # `latent u` hides the U of the edges. Read as a new variable, it would leave U observed.
    hidden = [graph.vocabulary.find(unquoted(name)) or unquoted(name) for name in latent]
    return MixedGraph([*variables, *hidden], directed, bidirected, hidden)


def _position(token: Token) -> int:
    return token.start_pos or 0


def _refuse_ambiguous_comma(walks: list[list[Token | Node]], text: Excerpt) -> None:
    lone = [walk[0] for walk in walks if len(walk) == 1 and isinstance(walk[0], Token)]
    if lone and len(lone) < len(walks):
        raise InputError(
            f"the comma leaves it unclear whether {lone[0]} has an edge",
            place_of(lone[0], text),
            "write {A, B} -> C for several edges, or end the statement with ;",
        )
