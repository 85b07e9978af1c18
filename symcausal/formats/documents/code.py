"""What code in a document says to us: its comments, and the graphs that it makes. It is read, never run."""

import re
from collections.abc import Iterator

from symcausal.base.source import Excerpt
from symcausal.formats.documents.parts import Comment, Drawing

_TO_US = re.compile(r"(?i)(?<!\\)([%#])[ \t]*symcausal\b[ \t]*:?[ \t]*([^\n]*)")
_CODE = re.compile(
    r"(?m:^)[ \t]*(?:#|//)[^\n]*|\s#\s[^\n]*|\b(?P<call>dagify|dagitty)\s*\("
    r'|\b(?P<dot>digraph(?:\s+(?:\w+|"[^"\n]{0,200}"))?|dag)\s*\{|(?P<brace>[{}])'
    r"|\b(?P<other>Di[gG]raph|DAG|PGM|\w{0,20}Bayesian(?:Network|Model)|Causal(?:Graphical)?Model|model2network"
    r"|graph_from_\w+|include_graphics|add_edge\w*|remove_(?:edge|node)\w*)\("
)
_PAIR = r"""\s*\(\s*['"]([\w ]+)['"]\s*,\s*['"]([\w ]+)['"]\s*\)\s*+,?"""
_PAIRS = re.compile(rf"\s*\[((?:{_PAIR})++)\s*\]\s*\)")  # the edges, as a call's only argument


def comments_in(text: Excerpt, mark: str) -> Iterator[Comment]:
    for found in _TO_US.finditer(text.text):
        if found[1] == mark:
            yield Comment(text.part(*found.span(2)))


def drawings_in(code: Excerpt) -> Iterator[Drawing]:
    """A graph that a library builds step by step is a picture that we can't look into."""
    found = [each for each in _CODE.finditer(code.text) if each.lastgroup]
    calls = [each for each in found if each["call"]]
    for call, following in zip(calls, [*calls[1:], None], strict=False):
        text = code.part(call.start(), following.start() if following else None)
        yield Drawing(text, "ggdag" if call["call"] == "dagify" else "dagitty")
    if calls:
        return
    header, depth = None, 0
    for each in found:
        if header:
            depth += each[0].count("{") - each[0].count("}")
        elif each["dot"]:
            header, depth = each, 1
        if header and (not depth or each is found[-1]):
            text = code.part(header.start(), None if depth else each.end())
            yield Drawing(text, "dagitty" if header["dot"] == "dag" else "DOT")
            header = None
    other = next((each for each in found if each["other"]), None)
    if other is None or any(each["dot"] for each in found):
        return
    pairs = _PAIRS.match(code.text, other.end())
    if pairs and sum(bool(each["other"]) for each in found) == 1 and "edge" not in other[0]:
        edges = code.part(*pairs.span(1)).replaced(_PAIR, lambda pair: f'"{pair[1]}" -> "{pair[2]}";')
        yield Drawing(edges, "Python")
    else:
        yield Drawing(code.part(*other.span()), "picture")
