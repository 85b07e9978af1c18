"""Mermaid's flowcharts."""

import html
import re
from typing import cast

from lark import Token

from symcausal.base.errors import InputError
from symcausal.base.parsing import Node, parse
from symcausal.base.source import Excerpt
from symcausal.formats.graphs.builder import GraphBuilder, arrow_with, plain_edges_in, span_of
from symcausal.graph.mixed import MixedGraph


def read_mermaid(text: Excerpt) -> MixedGraph:
    """The text starts at the word `flowchart` or `graph`."""
    builder = GraphBuilder(text)
    edge_ids: set[str] = set()
    subgraphs: list[str] = []
    classes: list[tuple[str, str]] = []

    def variable(vertex: Node) -> str:
        token, *details = cast(list[Token], vertex.children)
        name = str(token) if token in edge_ids else builder.variable(str(token), span_of(token))
        for detail in details:
            if detail.type == "CLASS":
                classes.append((name, detail.removeprefix(":::")))
            elif name not in edge_ids:
                builder.label(name, _label(detail))
        return name

    advice = "write it like flowchart LR; X --> Y; X <-.-> Y"
    for statement in parse("mermaid", "flowchart", text, "flowchart", advice).children:
        if not isinstance(statement, Token):
            links = [part for part in statement.children if isinstance(part, Token)]
            edge_ids.update(link[:-1] for link in links if link.type == "EDGE_ID")
            groups = [part for part in statement.children if not isinstance(part, Token)]
            ends = [[variable(cast(Node, vertex)) for vertex in group.children] for group in groups]
            for left, link, right in zip(
                ends, (x for x in links if x.type == "LINK"), ends[1:], strict=False
            ):
                if not link.startswith("~"):  # an invisible link only steers the layout
                    builder.edges(left, _arrow(link), right, span_of(link), is_dashed=".-" in link)
        elif statement.type == "PLAIN_EDGES":
            for edge in plain_edges_in(statement):
                builder.edge(*edge)
        elif statement.type == "SUBGRAPH":
            subgraphs.append(statement.removeprefix("subgraph").partition("[")[0].strip())
        else:
            *names, style = statement.partition("%%")[0].replace(",", " ").split()
            classes += [(name, style) for name in names[1:]]
    for name in subgraphs:
        if name in builder.variables:
            place = builder.place(builder.variables[name])
            raise InputError(f"{name} is a subgraph, not a variable", place, "link the variables inside it")
    for name, style in classes:
        role = "latent" if style.lower() == "unobserved" else style.lower()
        if role in builder.roles and name in builder.variables:
            builder.roles[role][name] = None
    builder.name_numbers_by_label()
    return builder.graph()


def _arrow(link: str) -> str:
    if link[0] in "xo" or link[-1] in "xo":
        return link
    # Mermaid draws a head at the start only if there is one at the end too.
    return arrow_with(link[0] == "<" and link[-1] == ">", link[-1] == ">")


def _label(detail: Token) -> str:
    if detail.type == "DATA":
        stated = re.search(r"""\blabel:\s*(?:"([^"]*)"|'([^']*)'|([^,}\n]*))""", detail)
        words = "".join(stated.groups("")) if stated else ""
    elif '"' in detail:
        words = detail.split('"')[1]
    else:
        words = detail.strip("[](){}/\\").removeprefix(">")
    if words.startswith("`"):
        words = re.sub(r"[`*]", "", words)
    words = re.sub(r"</?[A-Za-z][^<>]*>", "", re.sub(r"(?i)<br\s*/?>", " ", words)).strip()
    return html.unescape(re.sub(r"&?#(\w+);", lambda code: f"&{'#' * code[1].isdigit()}{code[1]};", words))
