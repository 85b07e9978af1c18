r"""Plain TikZ pictures: named nodes, and arrows between them. Whatever else could be an edge is refused."""

import re
from itertools import pairwise

from symcausal.base.errors import InputError
from symcausal.base.source import Excerpt, excerpt
from symcausal.formats.graphs.builder import NOWHERE, GraphBuilder, arrow_with
from symcausal.formats.graphs.labels import label_name
from symcausal.graph.mixed import MixedGraph

BRACED = r"\{(?:[^{}]|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\})*+\}"

_OPTIONS = rf"\[(?:[^\[\]{{}}]|{BRACED}|\[[^\[\]]*+\])*+\]"
_PART = re.compile(rf"{_OPTIONS}|{BRACED}|\((?:[^()]|\([^()]*+\))*+\)|--|-\||\|-|\\?[a-zA-Z]+|;")
_STYLE = re.compile(
    rf"([\w ]{{1,40}})/\.(?:append )?style\s*=\s*({BRACED}|[^,\]}}]*)"
    rf"|\\tikzstyle\s*\{{([\w ]+)\}}\s*=\s*({_OPTIONS})"
)
_OPTION = re.compile(rf"(?:[^,{{}}\[\]]|{BRACED}|\[[^\[\]]*+\])++")
_TIP = rf"\s*(<+|>+|{BRACED}|(?i:latex|stealth|to|triangle(?: [0-9]+)?)'?(?:\[[^\]]*\])?)?\s*"
_ARROWS = re.compile(rf"(?:arrows\s*=\s*\{{?)?{_TIP}-{_TIP}\}}?")
_HIDDEN = re.compile(r"dashed|dotted|latent|hidden|unobs")
_UNSEEN = re.compile(r"draw\s*=\s*none|\bwhite\b|opacity|strike|cross")
_TWO_HEADED = re.compile(r"bidir|confound")  # the name of a style whose definition we may lack
_UNREAD = (r"\foreach", r"\graph", r"\matrix", "child", r"\pic")


def styles_in(text: str) -> dict[str, str]:
    found = _STYLE.finditer(text) if "style" in text else ()
    return {(own[1] or own[3]).strip(): own[2] or own[4] for own in found}


def read_tikz(picture: Excerpt, styles: dict[str, str]) -> MixedGraph | None:
    """None for a picture that joins no named nodes, such as a plot."""
    text = picture.text
    return _Picture(picture, {**styles, **styles_in(text)}).read(text)


class _Picture:
    def __init__(self, picture: Excerpt, styles: dict[str, str]) -> None:
        self.builder = GraphBuilder(picture)
        self.styles = styles
        self.nodes: dict[str, tuple[str, list[str]]] = {}  # each one's label and options
        self.edges: list[tuple[str, str, list[str]]] = []

    def options(self, written: str, depth: int = 0) -> list[str]:
        """With each style followed by what it stands for."""
        found = []
        for option in map(str.strip, _OPTION.findall(written[1:-1] if written[:1] in "[{" else written)[:20]):
            found.append(option)
            if option in self.styles and depth < 3:
                found += self.options(self.styles[option], depth + 1)
        return found

    def read(self, text: str) -> MixedGraph | None:
        parts = _PART.findall(text)
        scopes = [self.options(parts[0]) if parts and parts[0][0] == "[" else []]
        scopes[0] += self.options(self.styles.get("every path", ""))
        start = None
        for position, part in enumerate(parts):
            following = [*parts[position + 1 : position + 3], "", ""]
            if part == r"\begin" and following[0] == "{scope}":
                scopes.append(scopes[-1] + (self.options(following[1]) if following[1][:1] == "[" else []))
            elif part == r"\end" and following[0] == "{scope}" and len(scopes) > 1:
                scopes.pop()
            elif part in (r"\node", r"\draw", r"\path", r"\edge"):
                start = position
            elif part == ";" and start is not None:
                self.statement(parts[start:position], scopes[-1])
                start = None
        if len(self.nodes) < 2:
            return None
        if unread := next((part for part in parts if part in _UNREAD), None):
            raise InputError(f"{unread} is more than plain TikZ")
        return self.graph() if self.edges else None

    def statement(self, parts: list[str], inherited: list[str]) -> None:
        if parts[0] == r"\edge":  # of the bayesnet library
            ends = [re.findall(r"[^\s,{}]+", part) for part in parts if part[0] == "{"]
            options = [own for part in parts if part[0] == "[" for own in self.options(part)]
            self.edges += (
                [(a, b, ["->", *options]) for a in ends[0] for b in ends[-1]] if len(ends) == 2 else []
            )
            return
        path, own, at, operation = list(inherited), list[str](), "", ""
        lines: list[tuple[str, str, list[str]]] = []
        node: list[str] | None = [] if parts[0] == r"\node" else None
        for before, part in pairwise(parts):
            if node is not None:
                if part[0] == "{":
                    at = self.node(node, part, at if not operation else None) or at
                    node = None
                elif before != "at":
                    node.append(part)
            elif part == "node":
                node = []
            elif part in ("--", "-|", "|-", "to", "edge", "controls"):
                operation, own = part, self.options(self.styles.get("every edge", "")) * (part == "edge")
            elif part[0] == "[":
                (own if operation else path).extend(self.options(part))
            elif part[0] == "(" and not (operation == "controls" and before in ("controls", "and")):
                name = part[1:-1].split(".")[0].strip()
                if operation == "edge":
                    self.edges.append((at, name, path + own))
                elif operation and name not in self.nodes and at in self.nodes:
                    lines.append((at, name, own))
                    continue  # a corner on the way
                elif operation:
                    lines = [line for line in lines if line[0] != at or line[1] in self.nodes] + [
                        (at, name, own)
                    ]
                at, operation = at if operation == "edge" else name, ""
        if len(lines) > 1 and any(end in self.nodes for _, end, _ in lines[:-1]):
            raise InputError("one path runs through several nodes, and has an arrowhead only at its end")
        self.edges += [(first, second, path + options) for first, second, options in lines]

    def node(self, parts: list[str], label: str, at: str | None) -> str | None:
        name = next((part[1:-1].strip() for part in parts if part[0] == "("), None)
        options = [own for part in parts if part[0] == "[" for own in self.options(part)]
        if name:
            self.nodes[name] = label[1:-1], options
        return name if at is not None else None

    def variable(self, node: str) -> str:
        label, options = self.nodes[node]
        beside = (own.partition("=")[2].rpartition(":")[2] for own in options if re.match(r"label\s*=", own))
        label = label.strip() or next(beside, "").strip("{} ") or node
        return label_name(excerpt(label)) or node

    def graph(self) -> MixedGraph | None:
        joined = [edge for edge in self.edges if edge[0] in self.nodes or edge[1] in self.nodes]
        if not joined:
            return None
        names = {node: self.variable(node) for node in self.nodes}
        for first, second, options in joined:
            if first not in names or second not in names:
                raise InputError(f"a line from {first} to {second} doesn't join two named nodes")
            tips = [found for own in options if (found := _ARROWS.fullmatch(own))]
            arrow = arrow_with(bool(tips[-1][1]), bool(tips[-1][2])) if tips else "--"
            if (
                arrow != "<->"
                and any(re.search("dashed|dotted", own) for own in options)
                and not self.is_hidden(first if arrow == "->" else second)
            ):
                raise InputError(
                    f"the dashed line from {names[first]} to {names[second]} could mean several things"
                )
            if any(_UNSEEN.search(own) or (arrow != "<->" and _TWO_HEADED.search(own)) for own in options):
                raise InputError(f"the style of the line from {names[first]} to {names[second]} is unclear")
            self.builder.edge(names[first], arrow, names[second], NOWHERE)
        used = {end for edge in joined for end in edge[:2]}
        if len({names[node] for node in used}) < len(used):
            raise InputError("two nodes have the same label")
        for node, name in names.items():
            if node in used or re.fullmatch(r"\$?[A-Z](_?\{?[0-9]+\}?)?\$?", self.nodes[node][0].strip()):
                self.builder.variable(name, NOWHERE)
                if self.is_hidden(node):
                    self.builder.roles["latent"][name] = None
        return self.builder.graph()

    def is_hidden(self, node: str) -> bool:
        return any(_HIDDEN.search(option) for option in self.nodes[node][1])
