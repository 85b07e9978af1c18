"""Diagrams of tikz-cd and xy-pic: a matrix of labels, and arrows that count their way to another cell."""

from dataclasses import replace

from lark import Token

from symcausal.base.errors import InputError
from symcausal.base.parsing import Node, parse
from symcausal.base.source import Excerpt
from symcausal.formats.graphs.sketch import Line, Vertex, sketched_graph
from symcausal.formats.graphs.tikz_styles import Look, is_cross, look_of, separated, unbraced
from symcausal.graph.mixed import MixedGraph

Cell = complex  # its column, and its row as the imaginary part

_STEPS = {"r": 1, "l": -1, "d": 1j, "u": -1j}
_CD_STYLES = """
    rightarrow/.style={->}, leftarrow/.style={<-}, leftrightarrow/.style={<->}, dash/.style={-},
    dashrightarrow/.style={->, dashed}, dashleftarrow/.style={<-, dashed}, no head/.style={-},
    phantom/.style={draw=none}, crossing over/.style={}, cramped/.style={}, description/.style={},
    shift left/.style={}, shift right/.style={}, tail reversed/.style={<->}, ->, draw
"""
_XY_SHAFTS = {"-": False, "": False, "--": True, ".": True, "..": True}  # whether each is dashed


def read_matrix(code: Excerpt, is_xy: bool, settings: tuple[str, ...] = ()) -> MixedGraph | None:
    """`settings` are the arguments of the \\tikzset commands before it. None if it has no arrow."""
    look = look_of(() if is_xy else settings).with_options(_CD_STYLES).styled("commutative diagrams")
    vertices: dict[Cell, Vertex] = {}
    arrows: list[tuple[Cell, Node]] = []
    cell = 1 + 1j
    for part in parse("tikz", "matrix", code, "diagram").children:
        if not isinstance(part, Token):
            arrows.append((cell, part))
        elif part.type == "OPTIONS":
            look = look.with_options(part[1:-1])
        elif part.type in ("NEXT_CELL", "NEXT_ROW"):
            cell = cell + 1 if part.type == "NEXT_CELL" else complex(1, cell.imag + 1)
        else:
            vertex = vertices.setdefault(cell, Vertex("an empty cell", "", Look(look.styles)))
            if part.type != "FRAME":
                vertex.label += part
            elif is_xy:
                vertex.look = replace(vertex.look, is_dashed="[F--" in part or "[F." in part)
            else:
                vertex.look = replace(vertex.look.with_options(part[2:-2]), is_drawn=False)
    lines = []
    for cell, arrow in arrows:
        start, end, drawn = (
            _xy_arrow(cell, arrow) if is_xy else _cd_arrow(cell, arrow, look.styled("every arrow"))
        )
        if drawn.is_drawn:
            if start not in vertices or end not in vertices:
                raise InputError("one of its arrows doesn't end at a node")
            lines.append(Line(vertices[start], vertices[end], drawn))
    if not lines and len(vertices) > 1:
        raise InputError("no arrow joins its nodes")
    return sketched_graph(list(vertices.values()), lines, code) if lines else None


def _cell(text: str, origin: Cell) -> Cell | None:
    """The cell that `rrd` or `2-3` stands for."""
    row, _, column = text.partition("-")
    if row.isdecimal() and column.isdecimal():
        return complex(float(column), float(row))
    return origin + sum(_STEPS[letter] for letter in text) if text and set(text) <= _STEPS.keys() else None


def _cd_arrow(cell: Cell, arrow: Node, look: Look) -> tuple[Cell | None, Cell | None, Look]:
    command, *arguments = map(str, arrow.children)
    start: Cell | None = cell
    end = _cell(command[1:-2], cell) if command != r"\arrow" else None
    for argument in arguments:
        for option in separated(argument[1:-1]) if argument[0] == "[" else [unbraced(argument)]:
            key, _, value = (text.strip() for text in option.partition("="))
            if key == "from":
                start, end = _cell(value, cell), cell if end is None else end
            elif key == "to":
                end = _cell(value, cell)
            elif _cell(option, cell) is not None and (argument[0] == "[" or end is None):
                end = _cell(option, cell)
            elif key in ("no head", "tail reversed"):
                look = replace(look, tips=(look.tips[0], "") if key == "no head" else ("<", look.tips[1]))
            else:
                label = option if option[:1] == '"' or argument[0] == "[" else f'"{option}"'
                look = replace(look, drawing=option) if "marking" in option else look.with_options(label)
    return start, end, look


def _xy_arrow(cell: Cell, arrow: Node) -> tuple[Cell | None, Cell | None, Look]:
    end, look = None, Look(tips=("", ">"), is_drawn=True)
    for argument in map(str, arrow.children[1:]):
        if argument[0] == "[":
            end = _cell(argument[1:-1].replace(" ", ""), cell)
        elif argument[0] == "@" and argument[-1] == "}":
            style = argument.partition("{")[2][:-1].strip()
            shaft = style.removeprefix("<").removeprefix("|").removesuffix(">")
            tips = "<" * style.startswith("<"), ">" * style.endswith(">")
            look = replace(look, tips=tips, is_drawn=bool(style), is_dashed=_XY_SHAFTS.get(shaft, False))
            look = look if shaft in _XY_SHAFTS else replace(look, unknown=argument)
        elif argument.startswith("@["):
            look = replace(look, colour=argument[2:-1])
        elif argument[0] == "{" or (
            argument[0] != "@" and (is_cross(argument[1:]) or argument[1:].strip("{}-") == "0")
        ):
            look = replace(look, drawing=argument)
    return cell, end, look
