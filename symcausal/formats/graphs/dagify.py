"""Graphs in R code: ggdag's `dagify(y ~ x + z, x ~ z)`, and the string in `dagitty("dag { ... }")`.

The code is read, never run. What stands around the one call is passed over.
"""

import re
from collections.abc import Iterator
from typing import cast

from lark import Token

from symcausal.base import limits
from symcausal.base.errors import InputError
from symcausal.base.parsing import Node, parse, place_of
from symcausal.base.source import Excerpt
from symcausal.formats.graphs.builder import GraphBuilder, span_of
from symcausal.graph.mixed import MixedGraph

Items = list[Token | Node]

_STRING = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'"""
_INERT = rf"""{_STRING}|["'].*|`[^`\n]*`|#[^\n]*"""
_CALL = re.compile(rf"{_INERT}|\b(dagify|dagitty|latents|setVariableStatus)\s*(?=\()", re.S)
_BRACKET = re.compile(rf"{_INERT}|[()]", re.S)
_ESCAPES = {"n": "\n", "t": "\t"}
_EXAMPLE = 'write it like dagify(y ~ x + z, x ~ z, exposure = "x", outcome = "y")'


def find_call(text: Excerpt) -> tuple[str, Excerpt] | None:
    """The function that makes the graph, and its arguments with their brackets."""
    calls = [call for call in _CALL.finditer(text.text) if call[1]]
    if not calls:
        return None
    if len(calls) > 1:
        raise InputError(
            f"a second call, to {calls[1][1]}, leaves it unclear which graph is meant",
            text.place(*calls[1].span()),
            "keep one dagify or dagitty call, and name the latent variables inside it",
        )
    depth = 0
    for bracket in _BRACKET.finditer(text.text, calls[0].end()):
        depth += {"(": 1, ")": -1}.get(bracket[0], 0)
        if depth > limits.NESTING:
            raise InputError(f"nested more than {limits.NESTING} deep", text.place(*bracket.span()))
        if not depth:
            return calls[0][1], text.part(calls[0].end(), bracket.end())
    return calls[0][1], text.part(calls[0].end())


def string_argument(arguments: Excerpt) -> Excerpt:
    """The text that a call's first argument spells."""
    string = re.match(rf"\(\s*(?:x\s*=\s*)?({_STRING})", arguments.text, re.S)
    if not string:
        raise InputError("dagitty needs the graph as one string here", arguments.place())
    inside = arguments.part(string.start(1) + 1, string.end(1) - 1)
    pieces = re.finditer(r"\\(.)|.", inside.text, re.S)
    return inside.rewritten((_unescaped(piece), piece.start()) for piece in pieces)


def read_dagify(text: Excerpt) -> MixedGraph:
    """The text is the call's arguments, with their brackets."""
    builder = GraphBuilder(text)
    options: list[tuple[Token, Items]] = []
    for keyword, items in _arguments(parse("dagify", "arguments", text, "dagify call", _EXAMPLE)):
        if keyword is not None and "~" not in items:
            options.append((keyword, items))
        elif "~" not in items[1:]:
            raise InputError("this is not a formula with two sides", place_of(_first(items), text), _EXAMPLE)
        else:
            tilde = items.index(Token("SIGN", "~"))
            effects = [name for name, _ in _terms(items[:tilde], builder)]
            if tilde + 1 == len(items):
                raise InputError("the formula ends too soon", place_of(_first(items[tilde:]), text), _EXAMPLE)
            causes = items[tilde + 1 :]
            # In a formula with no brackets, one more tilde makes all the edges bidirected.
            is_bidirected = "~" in causes and all(isinstance(item, Token) for item in causes)
            for cause, arrow in _terms(causes, builder, "<->" if is_bidirected else "<-"):
                builder.edges(effects, arrow, [cause], span_of(_first(items)))
    for keyword, items in options:
        _read_option(keyword, items, builder)
    return builder.graph()


def _unescaped(piece: re.Match[str]) -> str:
    return _ESCAPES.get(piece[1], piece[1]) if piece[1] else piece[0]


def _spelled(token: Token) -> str:
    return re.sub(r"\\(.)", _unescaped, token[1:-1]) if token[0] in "\"'`" else str(token)


def _first(items: Items) -> Token:
    return cast(Token, items[0] if isinstance(items[0], Token) else items[0].children[0])


def _arguments(call: Node) -> Iterator[tuple[Token | None, Items]]:
    for argument in cast(list[Node], call.children[1:]):
        items = argument.children
        if len(items) > 2 and items[1] == "=":
            yield _first(items), items[2:]
        elif items:
            yield None, items


def _terms(items: Items, builder: GraphBuilder, arrow: str = "<-") -> Iterator[tuple[str, str]]:
    """The variables on one side of a formula. A tilde makes the rest of its brackets bidirected."""
    for item, following in zip(items, [*items[1:], None], strict=False):
        if not isinstance(item, Token):
            for _, inner in _arguments(item):
                yield from _terms(inner, builder, arrow)
        elif item == "~":
            arrow = "<->"
        elif item.type in ("NAME", "STRING"):
            if isinstance(following, Token) and following.type in ("NAME", "STRING"):
                raise InputError(
                    f"a + or a comma is missing before {following}", builder.place(span_of(following))
                )
            if following is None or isinstance(following, Token):  # or else it names a function
                yield builder.variable(_spelled(item), span_of(item)), arrow
        elif item.type == "SIGN" and item not in "+*:^" and getattr(following, "type", "") != "NUMBER":
            raise InputError(f"unexpected '{item}' in the formula", builder.place(span_of(item)), _EXAMPLE)


def _elements(items: Items) -> list[tuple[Token | None, Items]]:
    """What `c(...)` or `list(...)` holds. Anything else is its own only element."""
    if len(items) == 2 and items[0] in ("c", "list") and not isinstance(items[1], Token):
        return list(_arguments(items[1]))
    return [] if items == ["NULL"] else [(None, items)]


def _read_option(keyword: Token, items: Items, builder: GraphBuilder) -> None:
    if keyword in ("exposure", "outcome", "latent"):
        for _, element in _elements(items):
            token = _first(element)
            if len(element) > 1 or token.type != "STRING":
                message = f"{keyword} must be names in quotes, since the code isn't run"
                raise InputError(message, builder.place(span_of(token)), _EXAMPLE)
            if _spelled(token) not in builder.variables:
                raise InputError(f"{keyword} {token} is in no formula", builder.place(span_of(token)))
            builder.roles[keyword][_spelled(token)] = None
    elif keyword == "labels":
        for name, (label, *rest) in _named(items, builder).items():
            if not rest and isinstance(label, Token) and label.type == "STRING":
                builder.label(name, _spelled(label))
    elif keyword == "coords":
        axes = {str(axis): _named(values, builder) for axis, values in _elements(items)}
        for name, x in axes.get("x", {}).items():
            try:
                across, up = (float("".join(map(str, value))) for value in (x, axes["y"][name]))
            except (KeyError, ValueError):
                continue  # computed by R, so the layout is left to us
            builder.position(name, across, -up)
    else:
        advice = "it takes formulas, exposure, outcome, latent, labels and coords"
        raise InputError(f"dagify has no argument {keyword}", builder.place(span_of(keyword)), advice)


def _named(items: Items, builder: GraphBuilder) -> dict[str, Items]:
    return {
        _spelled(key): value for key, value in _elements(items) if key and _spelled(key) in builder.variables
    }
