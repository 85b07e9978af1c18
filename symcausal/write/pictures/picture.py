"""A picture of a graph as shapes, which the SVG and TikZ writers both print."""

from itertools import pairwise
from typing import NamedTuple

from symcausal.base import limits
from symcausal.base.errors import InputError
from symcausal.graph.mixed import Edge, MixedGraph
from symcausal.graph.separation import Path
from symcausal.write.pictures.layout import (
    RADIUS,
    TOO_LARGE,
    Oval,
    Placement,
    layered_layout,
    stated_layout,
    stretch_for,
)
from symcausal.write.pictures.marks import Marks
from symcausal.write.pictures.routes import Curve, Router, points_on, reverse, starting_outside

_HEAD_LENGTH = 9.0
_MARGIN = 8.0
_LONGEST_LABEL = 80
_SPLIT_GAP = 4.0


class Shape(NamedTuple):
    name: str
    label: str
    node: Oval
    is_latent: bool
    is_given: bool
    is_highlighted: bool
    is_inner: bool  # in the smaller set of a hedge
    is_fixed: bool  # the half of a split node that the intervention sets


class Stroke(NamedTuple):
    edge: Edge
    arrow: str
    curve: Curve
    heads: list[tuple[complex, complex, complex]]
    is_highlighted: bool
    cross: list[tuple[complex, complex]]  # the two lines that strike out a cut edge


class Picture(NamedTuple):
    corner: complex
    size: complex
    shapes: list[Shape]
    strokes: list[Stroke]


def fits_inline(graph: MixedGraph) -> bool:
    """Whether the graph is small enough to draw unasked, in a notebook or a report."""
    edges = len(graph.directed) + len(graph.bidirected)
    return 0 < len(graph.names) <= limits.INLINE_PICTURE_VARIABLES and edges <= limits.INLINE_PICTURE_EDGES


def scale_to_fit(drawn: Picture, room: complex) -> float:
    return min(1.0, room.real / drawn.size.real, room.imag / drawn.size.imag)


def fitted_picture(graph: MixedGraph, marks: Marks, room: complex) -> Picture:
    """The usual picture if it needs little shrinking; or else one with less space, or one that runs down."""
    tried = []
    for arrangement, least_scale in (("usual", 0.9), ("tight", 0.7), ("upright", 0.7)):
        tried.append(drawn := picture(graph, marks, arrangement))
        if scale_to_fit(drawn, room) >= least_scale:
            return drawn
    return max(tried, key=lambda each: scale_to_fit(each, room))


def picture(graph: MixedGraph, marks: Marks, arrangement: str = "usual") -> Picture:
    edge_count = len(graph.directed) + len(graph.bidirected)
    if len(graph.names) > limits.PICTURE_VARIABLES or edge_count > limits.PICTURE_EDGES:
        raise InputError(
            f"a picture holds at most {limits.PICTURE_VARIABLES} variables and {limits.PICTURE_EDGES} edges, "
            f"not {len(graph.names):,} and {edge_count:,}",
            advice=TOO_LARGE,
        )
    labels = {name: graph.notes.labels.get(name, name) for name in graph.names}
    labels = {
        name: label[:_LONGEST_LABEL] + "..." * (len(label) > _LONGEST_LABEL) for name, label in labels.items()
    }
    stretches = {name: stretch_for(label) for name, label in labels.items()}
    layout = stated_layout(graph, stretches)
    curves = _routes(graph, layout) if layout else None
    if layout is None or curves is None:
        is_upright, is_tight = arrangement == "upright" and not marks.split, arrangement != "usual"
        if marks.split:
            layout = _split_layout(graph, stretches, marks.split, is_tight)
        else:
            layout = layered_layout(
                graph, dict.fromkeys(stretches, 0.0) if is_upright else stretches, is_tight
            )
        curves = _routes(graph, layout) or {}
        if is_upright:
            layout, curves = _turned(layout, curves, stretches)
    outer = {name for names in marks.hedge for name in names}
    inner = min(marks.hedge, key=len) if len(marks.hedge) > 1 else ()
    lit = outer | set(marks.path.variables if marks.path else ())
    latent, fixed = graph.names_in(graph.latent), [half for _, half in marks.split]
    shapes = [
        Shape(
            name,
            labels[name],
            node,
            name in latent,
            name in marks.given,
            name in lit,
            name in inner,
            name in fixed,
        )
        for name, node in layout.nodes.items()
    ]
    on_path = _edges_of(marks.path) if marks.path else set()
    strokes = [
        _stroke(edge, arrow, curve, layout, marks, (edge, arrow) in on_path or outer.issuperset(edge))
        for (edge, arrow), curve in curves.items()
    ]
    points = [point for stroke in strokes for point in points_on(stroke.curve)]
    for node in layout.nodes.values():
        points += [node.centre + way * complex(node.stretch + RADIUS, RADIUS) for way in (-1, 1)]
    xs, ys = [point.real for point in points], [point.imag for point in points]
    corner = complex(min(xs) - _MARGIN, min(ys) - _MARGIN)
    return Picture(corner, complex(max(xs) + _MARGIN, max(ys) + _MARGIN) - corner, shapes, strokes)


def _split_layout(
    graph: MixedGraph, stretches: dict[str, float], split: tuple[Edge, ...], is_tight: bool
) -> Placement:
    """The halves of a split node are laid out as one, and then set side by side in its place."""
    owner = {fixed: random for random, fixed in split}
    widths = {name: stretch for name, stretch in stretches.items() if name not in owner}
    widths |= {
        random: stretches[random] + stretches[fixed] + RADIUS + _SPLIT_GAP / 2 for random, fixed in split
    }
    merged = {edge: (owner.get(edge[0], edge[0]), edge[1]) for edge in graph.directed}
    nodes, lanes = layered_layout(MixedGraph(widths, merged.values(), graph.bidirected), widths, is_tight)
    for random, fixed in split:
        centre, width = nodes[random]
        nodes[random] = Oval(centre - width + stretches[random], stretches[random])
        nodes[fixed] = Oval(centre + width - stretches[fixed], stretches[fixed])
    routes = {}
    for edge in graph.directed + graph.bidirected:
        first, *between, last = lanes[merged.get(edge) or (edge if edge in lanes else edge[::-1])]
        if edge not in merged and edge not in lanes:
            first, between, last = last, between[::-1], first
        routes[edge] = [(nodes[edge[0]].centre, first[1]), *between, (nodes[edge[1]].centre, last[1])]
    return Placement(nodes, routes)


def _turned(
    layout: Placement, curves: dict[tuple[Edge, str], Curve], stretches: dict[str, float]
) -> tuple[Placement, dict[tuple[Edge, str], Curve]]:
    """A layout of circles made to run down the page, and spread sideways to hold the names."""
    spread = 1 + max(stretches.values()) / (RADIUS + _MARGIN)

    def turn(point: complex) -> complex:
        return complex(point.imag * spread, point.real)

    nodes = {name: Oval(turn(node.centre), stretches[name]) for name, node in layout.nodes.items()}
    turned = {
        edge: [(turn(a), turn(b), turn(c), turn(d)) for a, b, c, d in each] for edge, each in curves.items()
    }
    return Placement(nodes, {}), turned


def _routes(graph: MixedGraph, layout: Placement) -> dict[tuple[Edge, str], Curve] | None:
    def length(edge: Edge) -> float:
        return abs(layout.nodes[edge[0]].centre - layout.nodes[edge[1]].centre)

    router = Router(layout)
    curves = {}
    for edges, arrow in ((graph.directed, "->"), (graph.bidirected, "<->")):
        for edge in sorted(edges, key=length):
            if (curve := router.route(edge, arrow == "<->")) is None:
                return None
            curves[edge, arrow] = curve
    return curves


def _edges_of(path: Path) -> set[tuple[Edge, str]]:
    edges = set()
    for (first, second), arrow in zip(pairwise(path.variables), path.arrows, strict=True):
        if arrow != "<-":
            edges.add(((first, second), arrow))
        if arrow != "->":
            edges.add(((second, first), "->" if arrow == "<-" else arrow))
    return edges


def _stroke(
    edge: Edge, arrow: str, curve: Curve, layout: Placement, marks: Marks, is_highlighted: bool
) -> Stroke:
    if arrow == "->" and (edge in marks.undirected or edge[::-1] in marks.undirected):
        arrow = "--"
    heads = []
    for name, has_head in zip(edge, (arrow == "<->", arrow != "--"), strict=True):
        curve = starting_outside(curve, layout.nodes[name], 1.0 if has_head else 0.0)
        if has_head:
            tip = curve[0][0]
            # The line stops at the base of the head, a fixed distance from its tip.
            curve = starting_outside(curve, Oval(tip, 0), _HEAD_LENGTH - RADIUS)
            base = curve[0][0]
            heads.append((tip, base + (tip - base) * 0.4j, base - (tip - base) * 0.4j))
        curve = reverse(curve)
    into = edge if arrow == "<->" else edge[1:]
    cross = []
    if any(name in marks.cut_into for name in into) or (arrow != "<->" and edge[0] in marks.cut_out_of):
        points = list(points_on(curve))
        middle = len(points) // 2
        along = (points[middle] - points[middle - 1]) or 1
        arms = (along / abs(along) * 4.5 * turn for turn in (1 + 1j, 1 - 1j))
        cross = [(points[middle] - arm, points[middle] + arm) for arm in arms]
    return Stroke(edge, arrow, curve, heads, is_highlighted, cross)
