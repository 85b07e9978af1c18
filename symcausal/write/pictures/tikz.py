"""A graph as a TikZ picture that needs only the packages tikz and amsmath."""

from itertools import groupby

from symcausal.graph.mixed import MixedGraph
from symcausal.write.characters import compilable
from symcausal.write.latex_names import latex_name
from symcausal.write.pictures.layout import RADIUS
from symcausal.write.pictures.marks import NO_MARKS, Marks
from symcausal.write.pictures.picture import Shape, Stroke, fitted_picture, scale_to_fit
from symcausal.write.widths import checked_width

_POINTS_PER_PIXEL = 0.68
_TALLEST, _PARAGRAPH_INDENT = 500, 18  # points
_STYLES = (
    "vertex/.style={draw, inner sep=0pt, minimum height=%.1fpt, rounded corners=%.1fpt}",
    "latent/.style={dashed}",
    "given/.style={fill=black!20}",
    "inner/.style={fill=orange!25}",
    "bidirected/.style={dashed}",
    "highlighted/.style={draw=orange!85!black, very thick}",
    "cut/.style={draw=black!35}",
    "cross/.style={draw=blue!70!black, thick}",
)


def graph_tikz(graph: MixedGraph, marks: Marks = NO_MARKS, width: float | None = None) -> str:
    """The picture fits a line of `width` points, and a page."""
    line = checked_width(width) - _PARAGRAPH_INDENT
    room = complex(line, max(line, _TALLEST)) / _POINTS_PER_PIXEL
    corner, size, shapes, strokes = drawn = fitted_picture(graph, marks, room)
    scale = scale_to_fit(drawn, room)
    unit = _POINTS_PER_PIXEL * scale

    def at(point: complex) -> str:
        point = (point - corner) * unit
        return f"({point.real:z.1f},{point.imag:z.1f})"

    def node(number: int, shape: Shape) -> str:
        flags = {"latent": shape.is_latent, "inner": shape.is_inner, "given": shape.is_given}
        styles = ["vertex", *_set(flags | {"highlighted": shape.is_highlighted})]
        styles += ["draw=blue!70!black, fill=blue!8, rounded corners=5pt"] * shape.is_fixed
        styles.append(f"minimum width={2 * (shape.node.stretch + RADIUS) * _POINTS_PER_PIXEL:.1f}pt")
        label = f"{{${compilable(_potential(shape.label) if marks.split else latex_name(shape.label))}$}}"
        return rf"\node[{', '.join(styles)}] (v{number}) at {at(shape.node.centre)} {label};"

    def edge(stroke: Stroke) -> list[str]:
        flags = {
            "bidirected": stroke.arrow == "<->",
            "highlighted": stroke.is_highlighted,
            "cut": bool(stroke.cross),
        }
        styles = f"[{', '.join(_set(flags))}]" * any(flags.values())
        line = "".join(f" .. controls {at(b)} and {at(c)} .. {at(d)}" for _, b, c, d in stroke.curve)
        colour = "[black!35]" if stroke.cross else "[orange!85!black]" * stroke.is_highlighted
        return [
            rf"\draw{styles} {at(stroke.curve[0][0])}{line};",
            *(rf"\fill{colour} {' -- '.join(map(at, head))} -- cycle;" for head in stroke.heads),
            *(rf"\draw[cross] {at(start)} -- {at(end)};" for start, end in stroke.cross),
        ]

    options = ",\n    ".join(_STYLES) % (2 * RADIUS * _POINTS_PER_PIXEL, RADIUS * unit * 0.99)
    if scale < 1:  # which shrinks the names too
        options += f",\n    every node/.style={{scale={scale:.4f}}}, line width={0.6 * max(scale, 0.4):.2f}pt"
    lines = [
        r"\begin{tikzpicture}[x=1pt, y=-1pt, semithick, font=\fontsize{10}{12}\selectfont,",
        f"  {options}]",
        # Left to itself, TikZ would make room for the curves' control points too.
        rf"\useasboundingbox (0,0) rectangle {at(corner + size)};",
        *(node(number, shape) for number, shape in enumerate(shapes, 1)),
        *(line for stroke in strokes for line in edge(stroke)),
    ]
    return "\n  ".join(lines) + "\n\\end{tikzpicture}"


def _potential(label: str) -> str:
    """A name like Y(a,m=1)."""
    parts = groupby(label, lambda character: character in "(),=")
    return "".join("".join(part) if is_sign else latex_name("".join(part)) for is_sign, part in parts)


def _set(flags: dict[str, bool]) -> list[str]:
    return [name for name, is_set in flags.items() if is_set]
