"""Graphviz's DOT, and dagitty's `dag { ... }`."""

import html
import re
from collections.abc import Mapping
from itertools import product
from typing import cast

from lark import Token

from symcausal.base import limits
from symcausal.base.errors import InputError
from symcausal.base.parsing import Node, parse
from symcausal.base.source import Excerpt
from symcausal.formats.graphs.builder import (
    NOWHERE,
    ROLES,
    GraphBuilder,
    Span,
    arrow_with,
    plain_edges_in,
    span_of,
)
from symcausal.graph.mixed import Edge, MixedGraph

Attributes = dict[str, str]
Defaults = dict[str, Attributes]

_STRING = r'"(?:[^"\\]|\\.)*+"'
_VALUE = rf'{_STRING}(?:\s*\+\s*{_STRING})*|<(?:[^<>]|<[^<>]*>)*+>|[^\s"<=,;/#\]]+'
_ATTRIBUTE = re.compile(rf"[\s,;]+|//[^\n]*|#[^\n]*|/\*.*?\*/|({_VALUE})(?:\s*=\s*({_VALUE}))?|(.)", re.S)
_ROLE_NAMES = {
    **{role: role for role in ROLES},
    **dict.fromkeys(["l", "u", "unobserved", "hidden", "latents"], "latent"),
    **{"e": "exposure", "source": "exposure", "o": "outcome", "target": "outcome"},
    **{"exposures": "exposure", "outcomes": "outcome", "a": "adjusted", "s": "selected"},
}
_KEYS = {*_ROLE_NAMES, *"style dir arrowhead arrowtail observed missing_by pos label".split()}
_STRICT_EDGE_COST = 10  # in those copies
_PASTED_SIGN = re.compile(rf"{_STRING}|\\\"|=\s*<(?:[^<>]|<[^<>]*>)*+>|(?://|#)[^\n]*|([^\w\x00-\x7f])", re.S)
_FALSE = ("false", "no", "0")


def read_dot(text: Excerpt) -> MixedGraph:
    # To Graphviz, a pasted arrow or curly quote is part of a name, which nobody means.
    if not text.text.isascii() and any(_PASTED_SIGN.findall(text.text)):
        text = text.typed()
    advice = "write it like dag { X -> Y; X <-> Y } or digraph { X -> Y }"
    header, *statements = parse("dot", "graph", text, "graph", advice).children
    return _Reader(text, cast(Token, header)).read(statements)


def drawn_arrow(attributes: Mapping[str, object], default: str = "forward") -> str:
    """The arrow that Graphviz draws for an edge with these attributes. A circle at an end is `@`."""
    direction = str(attributes.get("dir") or default).lower()
    if direction not in ("forward", "back", "both", "none"):
        raise InputError(f"dir={direction} is not a direction", advice="use forward, back or both")
    tail = str(attributes.get("arrowtail", "")).lower() if direction in ("back", "both") else "none"
    head = str(attributes.get("arrowhead", "")).lower() if direction in ("forward", "both") else "none"
    if tail == "tee" and head not in ("tee", "none"):  # a bar at the start of an arrow is its tail
        tail = "none"
    elif head == "tee" and tail not in ("tee", "none"):
        head = "none"
    if "odot" in (tail, head):
        return {"none": "-", "odot": "@"}.get(tail, "<") + "-" + {"none": "-", "odot": "@"}.get(head, ">")
    return arrow_with(tail != "none", head != "none")


def _is_dashed(attributes: Mapping[str, object]) -> bool:
    return "style" in attributes and any(word in str(attributes["style"]) for word in ("dashed", "dotted"))


def note_roles(builder: GraphBuilder, name: str, attributes: Mapping[str, object]) -> None:
    """Take a variable's roles from attributes like `latent`, `exposure=true` or `observed="no"`."""
    if _is_dashed(attributes):
        builder.roles["latent"][name] = None
    if indicator := attributes.get("missing_by"):
        builder.seen_by(name, str(indicator), builder.variables[name])
    for key, value in attributes.items():
        is_set = bool(value) and str(value).lower() not in _FALSE
        role = "latent" if key == "observed" else _ROLE_NAMES.get(key)
        if role and is_set != (key == "observed"):
            builder.roles[role][name] = None


def _unquoted(spelling: str) -> str:
    if spelling.startswith('"'):
        inside = "".join(part[1:-1] for part in re.findall(_STRING, spelling, re.S))
        if "\\" not in inside:
            return inside
        return re.sub(r"\\(.)", lambda pair: {'"': '"', "\n": ""}.get(pair[1], pair[0]), inside, flags=re.S)
    if spelling.startswith("<"):
        return html.unescape(re.sub("<[^<>]*>", "", re.sub("(?i)<br[^<>]*>", " ", spelling[1:-1])))
    return spelling


class _Reader:
    def __init__(self, text: Excerpt, header: Token) -> None:
        self.builder = GraphBuilder(text)
        *strict, kind = header.lower().split()
        if kind in ("mag", "pag"):
            raise InputError(
                f"a {kind} is not a causal diagram: its arrows speak of ancestors, not of direct causes",
                self.builder.place(span_of(header)),
                "write dag { ... } if each arrow is a direct cause",
            )
        self.is_dagitty = kind in ("dag", "pdag")
        self.is_strict = bool(strict) and not self.is_dagitty
        self.nodes: dict[str, Attributes] = {}
        self.subgraphs: dict[str, tuple[dict[str, None], Defaults]] = {}
        # A strict graph has one edge for each pair, to which later statements add attributes.
        self.strict_edges: dict[Edge, tuple[str, Attributes, Span]] = {}
        self.copies_left = limits.DOT_COPIES + limits.DOT_COPIES_PER_CHARACTER * len(text.text)

    def spend(self, copies: int, at: Span) -> None:
        self.copies_left -= copies
        if self.copies_left < 0:
            message = "the graph's attributes and subgraphs are repeated more than its size allows"
            advice = "look for a long default attribute, or for large subgraphs that are joined or reopened"
            raise InputError(message, self.builder.place(at), advice, "limit")

    def read(self, statements: list[Token | Node]) -> MixedGraph:
        self.block(statements, {"graph": {}, "node": {}, "edge": {}}, 0)
        for (first, second), (arrow, attributes, at) in self.strict_edges.items():
            self.add_edges([first], arrow, [second], attributes, at)
        for name, attributes in self.nodes.items():
            if attributes:
                self.describe(name, attributes)
        if not self.is_dagitty:
            self.builder.name_numbers_by_label()
        graph = self.builder.graph()
        if self.nodes.get("latent") == {} and not any(
            "latent" in e for e in graph.directed + graph.bidirected
        ):
            place = self.builder.place(self.builder.variables["latent"])
            raise InputError("in this format, latent would be a variable", place, "write U [latent]")
        return graph

    def block(self, statements: list[Token | Node], defaults: Defaults, depth: int) -> dict[str, None]:
        """Read the statements, and give the variables that they mention."""
        mentioned: dict[str, None] = {}
        for statement in statements:
            if isinstance(statement, Token):
                if statement.type == "PLAIN_EDGES":
                    self.plain_edges(statement, defaults, mentioned)
            elif statement.data == "chain":
                self.chain(statement.children, defaults, depth, mentioned)
        return mentioned

    def plain_edges(self, run: Token, defaults: Defaults, mentioned: dict[str, None]) -> None:
        for first, arrow, second, at in plain_edges_in(run):
            mentioned[self.node(first, at, defaults)] = mentioned[self.node(second, at, defaults)] = None
            self.join([first], arrow, [second], defaults["edge"], at)

    def chain(
        self, parts: list[Token | Node], defaults: Defaults, depth: int, mentioned: dict[str, None]
    ) -> None:
        lists = [part for part in parts if isinstance(part, Token) and part.type == "ATTRIBUTES"]
        attributes = {key: value for token in lists for key, value in self.attributes(token).items()}
        first, *rest = parts = parts[: len(parts) - len(lists)]
        keyword = first.lower() if isinstance(first, Token) and lists and not rest else ""
        if keyword in defaults and (not self.is_dagitty or first == "graph"):
            defaults[keyword] = defaults[keyword] | attributes
            return
        ends = [self.end(part, defaults, depth, has_arrow=bool(rest)) for part in parts[::2]]
        for names in ends:
            mentioned.update(dict.fromkeys(names))
        if not rest and (isinstance(first, Token) or first.data != "subgraph"):
            for name in ends[0]:
                self.nodes[name] = self.nodes[name] | attributes
        for left, arrow, right in zip(ends, cast(list[Token], rest[::2]), ends[1:], strict=False):
            self.join(left, str(arrow), right, defaults["edge"] | attributes, span_of(arrow))

    def end(self, part: Token | Node, defaults: Defaults, depth: int, has_arrow: bool) -> list[str]:
        if isinstance(part, Token):
            return [self.node(_unquoted(str(part)), span_of(part), defaults)]
        at = span_of(part.children[0]) if isinstance(part.children[0], Token) else NOWHERE
        if part.data == "joined":
            return [self.node(_unquoted("".join(map(str, part.children))), at, defaults)]
        if part.data == "with_port":
            return self.end(part.children[0], defaults, depth, has_arrow)
        if part.data == "nodes":
            if self.is_dagitty and has_arrow:
                advice = "write {A B} -> C for several edges, or end the statement with ;"
                raise InputError("the comma leaves the edges unclear", self.builder.place(at), advice)
            return [name for node in part.children for name in self.end(node, defaults, depth, has_arrow)]
        if depth >= limits.NESTING:
            raise InputError(f"subgraphs are nested more than {limits.NESTING} deep", self.builder.place(at))
        *title, body = part.children
        inside: tuple[dict[str, None], Defaults] = ({}, defaults.copy())
        if title:
            inside = self.subgraphs.setdefault(_unquoted(str(title[0])), inside)
        inside[0].update(self.block(cast(Node, body).children, inside[1], depth + 1))
        self.spend(len(inside[0]), at)
        return list(inside[0])

    def node(self, name: str, at: Span, defaults: Defaults) -> str:
        if name not in self.nodes:
            self.nodes[self.builder.variable(name, at)] = defaults["node"]
        return name

    def attributes(self, token: Token) -> Attributes:
        found = {}
        for match in _ATTRIBUTE.finditer(token, 1, len(token) - 1):
            if match[1]:
                # Attributes are copied to each node and edge, so those that we don't read share one key.
                key = _unquoted(match[1]).lower()
                found[key if key in _KEYS else ""] = _unquoted(match[2] or "true") if key in _KEYS else ""
            elif match[3]:
                at = span_of(token)[0] + match.start()
                raise InputError(
                    f"unexpected '{match[3]}' among the attributes", self.builder.place((at, at + 1))
                )
        return found

    def join(self, left: list[str], arrow: str, right: list[str], attributes: Attributes, at: Span) -> None:
        if not self.is_strict or arrow not in ("->", "--"):
            self.add_edges(left, arrow, right, attributes, at)
            return
        self.builder.make_room(len(left) * len(right), at, len(self.strict_edges))
        self.spend(_STRICT_EDGE_COST * len(left) * len(right), at)
        for pair in product(left, right):
            earlier = self.strict_edges[pair][1] if pair in self.strict_edges else {}
            self.strict_edges[pair] = (arrow, earlier | attributes, at)

    def add_edges(
        self, left: list[str], arrow: str, right: list[str], attributes: Attributes, at: Span
    ) -> None:
        if attributes and not self.is_dagitty and arrow in ("->", "--"):
            self.spend(sum(map(len, attributes.values())), at)
            if "invis" in attributes.get("style", "").lower():
                return  # only there to steer the layout
            try:
                arrow = drawn_arrow(attributes, "forward" if arrow == "->" else "none")
            except InputError as error:
                raise InputError(error.message, self.builder.place(at), error.advice) from None
        self.builder.edges(left, arrow, right, at, not self.is_dagitty and _is_dashed(attributes))

    def describe(self, name: str, attributes: Attributes) -> None:
        named = len(name) * attributes.get("label", "").count(r"\N")
        self.spend(named + sum(map(len, attributes.values())), self.builder.variables[name])
        # In DOT, `target` is where a link opens.
        roles = {key: value for key, value in attributes.items() if key != "target" or value == "true"}
        note_roles(self.builder, name, roles)
        if position := attributes.get("pos"):
            try:
                x, y, *_ = map(float, position.rstrip("!").split(","))
            except ValueError:
                message = f'the position of {name} is "{position}", not two numbers'
                raise InputError(message, self.builder.place(self.builder.variables[name])) from None
            self.builder.position(name, x, y if self.is_dagitty else -y)
        label = attributes.get("label", "")
        if label and not self.is_dagitty:
            escapes = {"N": name, "n": " ", "l": " ", "r": " "}
            label = html.unescape(re.sub(r"\\(.)", lambda pair: escapes.get(pair[1], pair[1]), label).strip())
        self.builder.label(name, label)
