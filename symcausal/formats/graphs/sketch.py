"""The nodes and lines of a picture, and the graph that they show. Whatever is in doubt is refused."""

from dataclasses import dataclass
from typing import NamedTuple

from symcausal.base.errors import InputError
from symcausal.base.source import Excerpt, excerpt
from symcausal.formats.graphs.builder import NOWHERE, GraphBuilder, arrow_with
from symcausal.formats.graphs.labels import label_name
from symcausal.formats.graphs.tikz_styles import Look, is_cross
from symcausal.graph.mixed import MixedGraph

_FAINT = 35  # percent


@dataclass(eq=False)
class Vertex:
    name: str  # by which the picture's code knows it
    label: str
    look: Look
    position: complex | None = None

    @property
    def is_seen(self) -> bool:
        return self.look.opacity > 0 and self.look.colour != "white"


class Line(NamedTuple):
    start: Vertex
    end: Vertex
    look: Look


def sketched_graph(vertices: list[Vertex], lines: list[Line], code: Excerpt) -> MixedGraph:
    for vertex in vertices:
        if "dots" in vertex.label or "..." in vertex.label or "…" in vertex.label:
            raise InputError("its dots stand for nodes that it doesn't show")
    names = _names(vertices, lines)
    arrows = [_arrow(line, names) for line in lines]
    if len({_is_faint(line.look) for line in lines}) > 1:
        raise InputError("some of its lines are faint, and may have been cut")
    directed = [
        line if arrow == "->" else Line(line.end, line.start, line.look)
        for line, arrow in zip(lines, arrows, strict=True)
        if arrow in ("->", "<-")
    ]
    solid = {line.start for line in directed if not line.look.is_dashed}
    latent = {vertex for vertex in names if vertex.look.is_dashed or vertex.look.hidden_at is not None}
    latent |= {line.start for line in directed if line.start not in solid and names[line.start][0] in "Uuε"}
    for start, end, look in directed:
        if look.is_dashed and start not in latent and end not in latent:
            raise InputError(f"the dashed line from {names[start]} to {names[end]} could mean several things")
    builder = GraphBuilder(code)
    for line, arrow in zip(lines, arrows, strict=True):
        builder.edge(names[line.start], arrow, names[line.end], NOWHERE)
    for vertex, name in names.items():
        builder.variable(name, NOWHERE)
        if vertex in latent:
            builder.roles["latent"][name] = None
    return builder.graph()


def _names(vertices: list[Vertex], lines: list[Line]) -> dict[Vertex, str]:
    """A node with no line is a variable if it looks like the others, and otherwise a caption."""
    names: dict[Vertex, str] = {}
    for vertex in dict.fromkeys(end for line in lines for end in (line.start, line.end)):
        is_dot = not vertex.label.strip() and (vertex.look.is_drawn or vertex.look.is_filled)
        name = vertex.name if is_dot else label_name(excerpt(vertex.label))
        if not name or not vertex.is_seen or "fit" in vertex.look.keys:
            raise InputError(f"a line ends at {vertex.label.strip() or vertex.name}, which names no variable")
        names[vertex] = name
    joined = set(names.values())
    if len(joined) < len(names):
        raise InputError("two nodes have the same label")
    has_dots = any(not vertex.label.strip() for vertex in names)
    outlines = {vertex.look.is_drawn for vertex in names}
    for vertex in vertices:
        if vertex in names or not vertex.is_seen or "fit" in vertex.look.keys:
            continue
        if is_cross(vertex.label) and vertex.label.strip() not in ("X", "x"):
            raise InputError(f"{vertex.label.strip()} may strike out a line")
        if any(sign in vertex.label + " " for sign in ("arrow", "\\to ", "\\to$", r"\gets", "→", "←", "↔")):
            raise InputError(f"{vertex.label.strip()} may stand for a line")
        name = label_name(excerpt(vertex.label))
        if name and has_dots:
            raise InputError(f"{name} may be the label of a node that has none")
        is_letter = name and len(name.partition("_")[0].rstrip("0123456789")) == 1
        is_alike = vertex.look.is_drawn in outlines and (is_letter or vertex.look.is_drawn)
        if name and name not in joined and vertex.name and is_alike:
            names[vertex] = name
    return names


def _arrow(line: Line, names: dict[Vertex, str]) -> str:
    look, which = line.look, f"the line from {names[line.start]} to {names[line.end]}"
    if option := look.drawing or look.unknown or "white" * (look.colour == "white"):
        raise InputError(f"it is unclear what {option} does to {which}")
    start, end = look.ends()
    if odd := {start, end} - {"head", "tail"}:
        raise InputError(f"{which} has the tip {min(odd)}, which is no arrowhead")
    return arrow_with(start == "head", end == "head")


def _is_faint(look: Look) -> bool:
    colour, _, share = look.colour.partition("!")
    is_pale = colour in ("gray", "black") and share.isdecimal() and float(share) <= _FAINT
    return is_pale or colour == "lightgray" or look.opacity * 100 <= _FAINT
