"""A graph as SVG. It uses no ids or style sheets, so any number can stand inline in one page."""

from html import escape

from symcausal.base.errors import printable
from symcausal.graph.mixed import MixedGraph
from symcausal.write.pictures.layout import FONT_SIZE, RADIUS
from symcausal.write.pictures.marks import NO_MARKS, Marks
from symcausal.write.pictures.picture import Shape, Stroke, picture

_INK, _FADED, _HIGHLIGHT, _CUT = "#222222", "#a6a6a6", "#d55e00", "#0072b2"
_GIVEN, _INNER, _FIXED = "#cccccc", "#fbdcc3", "#e1eff8"


def graph_svg(graph: MixedGraph, marks: Marks = NO_MARKS) -> str:
    corner, size, shapes, strokes = picture(graph, marks)
    box = f'x="{corner.real:z.1f}" y="{corner.imag:z.1f}" width="{size.real:.1f}" height="{size.imag:.1f}"'
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{size.real:.0f}" height="{size.imag:.0f}" '
            f'viewBox="{_xy(corner)} {_xy(size)}" role="img" aria-label="causal diagram" '
            f'style="max-width:100%;height:auto" font-family="Helvetica, Arial, sans-serif" '
            f'font-size="{FONT_SIZE:.0f}" text-anchor="middle">',
            f'<rect {box} fill="white"/>',
            *map(_edge, sorted(strokes, key=lambda stroke: stroke.is_highlighted)),
            *map(_node, shapes),
            "</svg>",
        ]
    )


def _xy(point: complex) -> str:
    return f"{point.real:z.1f} {point.imag:z.1f}"


def _text(text: str) -> str:
    return escape(printable(text).translate({0xFFFE: 0xFFFD, 0xFFFF: 0xFFFD}))  # XML allows neither


def _edge(stroke: Stroke) -> str:
    colour = _FADED if stroke.cross else _HIGHLIGHT if stroke.is_highlighted else _INK
    line = f"M {_xy(stroke.curve[0][0])}" + "".join(
        f" C {' '.join(map(_xy, part[1:]))}" for part in stroke.curve
    )
    width = 2.6 if colour == _HIGHLIGHT else 1.3
    dashes = ' stroke-dasharray="5 4"' * (stroke.arrow == "<->")
    classes = "edge" + " highlighted" * stroke.is_highlighted + " cut" * bool(stroke.cross)
    return "".join(
        [
            f'<g class="{classes}"><title>{_text(f" {stroke.arrow} ".join(stroke.edge))}</title>',
            f'<path d="{line}" fill="none" stroke="{colour}" stroke-width="{width}"{dashes}/>',
            *(f'<polygon points="{" ".join(map(_xy, head))}" fill="{colour}"/>' for head in stroke.heads),
            *(
                f'<polyline points="{_xy(a)} {_xy(b)}" stroke="{_CUT}" stroke-width="2"/>'
                for a, b in stroke.cross
            ),
            "</g>",
        ]
    )


def _node(shape: Shape) -> str:
    centre, half_width = shape.node.centre, shape.node.stretch + RADIUS
    fill = _GIVEN if shape.is_given else _INNER if shape.is_inner else _FIXED if shape.is_fixed else "white"
    colour, width = (_HIGHLIGHT, 2.2) if shape.is_highlighted else (_CUT if shape.is_fixed else _INK, 1.3)
    dashes = ' stroke-dasharray="4 3"' * shape.is_latent
    rounding = RADIUS / 2 if shape.is_fixed else RADIUS
    classes = (
        "node" + " given" * shape.is_given + " highlighted" * shape.is_highlighted + " fixed" * shape.is_fixed
    )
    return (
        f'<g class="{classes}"><title>{_text(shape.name)}</title>'
        f'<rect x="{centre.real - half_width:z.1f}" y="{centre.imag - RADIUS:z.1f}" '
        f'width="{2 * half_width:.1f}" height="{2 * RADIUS:.0f}" rx="{rounding:.0f}" '
        f'fill="{fill}" stroke="{colour}" stroke-width="{width}"{dashes}/>'
        f'<text x="{centre.real:z.1f}" y="{centre.imag + 0.35 * FONT_SIZE:z.1f}" fill="{_INK}">'
        f"{_text(shape.label)}</text></g>"
    )
