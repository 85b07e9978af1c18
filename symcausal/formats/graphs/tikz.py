"""TikZ pictures. Every command that draws is accounted for, or the picture is refused."""

import cmath
import math
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from lark import Token

from symcausal.base import limits
from symcausal.base.allowance import charge
from symcausal.base.errors import InputError
from symcausal.base.parsing import Node, parse
from symcausal.base.source import Excerpt, excerpt
from symcausal.formats.graphs.sketch import Line, Vertex, sketched_graph
from symcausal.formats.graphs.tikz_styles import Look, is_cross, look_of, separated, unbraced
from symcausal.graph.mixed import MixedGraph

_NEAR = 0.65  # centimetres, from the end of a line to the centre of its node
_UNITS = {"cm": 1, "mm": 0.1, "pt": 0.035, "em": 0.35, "ex": 0.15, "in": 2.54}
_PLACED_NODES = 200  # among which that node is sought


class Point(NamedTuple):
    vertex: Vertex | None = None
    position: complex | None = None


def read_tikz(code: Excerpt, settings: tuple[str, ...] = ()) -> MixedGraph | None:
    """`settings` are the arguments of the \\tikzset commands before it. None if it draws no line."""
    picture = _Picture()
    picture.scope(parse("tikz", "picture", code, "picture"), look_of(settings).styled("every picture"), 0)
    if not picture.lines:
        if len(picture.vertices) > 1 or r"\includegraphics" in code.text:
            raise InputError("no line joins its nodes")
        return None
    lines = [
        Line(picture.vertex_at(start, look), picture.vertex_at(end, look), look)
        for start, end, look in picture.lines
    ]
    return sketched_graph(picture.vertices, lines, code)


def _inside(token: str | Node) -> str:
    return str(token)[1:-1].strip()


def _tokens(node: Node, kind: str) -> list[str]:
    return [_inside(child) for child in node.children if isinstance(child, Token) and child.type == kind]


def _number(text: str) -> float:
    """In centimetres."""
    text = text.strip()
    return float(text[:-2]) * _UNITS[text[-2:]] if text[-2:] in _UNITS else float(text)


def _is_small(length: str) -> bool:
    try:
        return abs(_number(length)) <= _NEAR
    except ValueError:
        return False


class _Picture:
    def __init__(self) -> None:
        self.vertices: list[Vertex] = []
        self.lines: list[tuple[Point, Point, Look]] = []
        self._named: dict[str, Point] = {}
        self._factors: dict[str, tuple[list[Point], list[Point]]] = {}

    def scope(self, scope: Node, look: Look, depth: int) -> None:
        if depth > limits.NESTING:
            raise InputError(f"its scopes are nested more than {limits.NESTING} deep")
        for statement in scope.children:
            if isinstance(statement, Token):
                look = look.with_options(_inside(statement))
            elif statement.data in ("scope", "group"):
                self.scope(
                    statement, look.styled("every scope") if statement.data == "scope" else look, depth + 1
                )
            elif statement.data == "tikzset":
                look = look.set(_inside(statement.children[0]))
            elif statement.data == "tikzstyle":
                name, sign, options = statement.children
                handler = "style" if sign == "=" else "append style"
                look = look.with_options(f"{_inside(name)}/.{handler}={{{_inside(options)}}}")
            else:
                fresh = replace(look, is_drawn=False, is_filled=False, keys={}).styled("every path")
                (self.path if statement.data == "path" else self.bayesnet)(statement, fresh)
            if look.drawing:
                raise InputError(f"it is unclear what {look.drawing} draws")

    def bayesnet(self, command: Node, look: Look) -> None:
        """A factor stands for an arrow from each of its inputs to its output."""
        lists = _tokens(command, "BRACED")
        options = "" if command.data == "factor" else "".join(_tokens(command, "OPTIONS"))
        look = look.with_options(f"->, {options}")
        first = lists[2] if command.data == "factor" else lists[0]
        starts, ends = ([self.point(name, look) for name in separated(names)] for names in (first, lists[-1]))
        pairs = [(starts, ends)] if command.data == "edge" else []
        for name in () if pairs else separated(lists[command.data == "factoredge"]):
            inputs, outputs = self._factors.setdefault(name, ([], []))
            pairs += (starts, outputs + ends), (inputs[:], ends)
            inputs += starts
            outputs += ends
            if len(outputs) > 1:
                raise InputError(f"the factor {name} has several outputs")
        for each in pairs:
            if len(self.lines) + len(each[0]) * len(each[1]) > limits.GRAPH_VARIABLES:
                raise InputError(f"it has more than {limits.GRAPH_VARIABLES:,} lines")
            charge(2 * len(each[0]) * len(each[1]))
            self.lines += ((start, end, look) for start, end in product(*each))

    def path(self, path: Node, look: Look) -> None:
        """Only the last stretch of a path has its tips, and each `edge` is a path of its own."""
        stretches: list[tuple[Point, Point]] = []
        current = origin = Point(None, 0j)
        pending: Node | None = None  # the operation that waits for its point
        is_joined, cross = False, ""
        dashes = set()  # as they stand at each edge
        for part in path.children:
            if isinstance(part, Token) and part.type != "POINT":
                action = "draw" if "draw" in part else "fill" if part == r"\fill" else ""
                look = look.with_options(_inside(part) if part.type == "OPTIONS" else action)
            elif isinstance(part, Token) or part.data == "arc":
                point = (
                    self.target(part, origin, look) if isinstance(part, Token) else _arc_end(part, current)
                )
                if pending and pending.children[0] == "edge":
                    self.edge(current, point, pending, replace(look, drawing=cross or look.drawing))
                    dashes.add(look.is_dashed)
                    pending, cross = None, ""
                    continue
                is_line = pending is not None or not isinstance(part, Token)
                if pending and pending.children[0] == "to":
                    local = look.styled("every to").with_options(",".join(_tokens(pending, "OPTIONS")))
                    is_changed = (local.tips, local.is_dashed) != (look.tips, look.is_dashed)
                    cross = cross or local.drawing or local.unknown or "an option of to" * is_changed
                elif pending:
                    look = look.with_options(",".join(_tokens(pending, "OPTIONS")))
                if is_line:  # a corner on the way starts no new stretch
                    stretches.append(
                        (stretches.pop()[0] if is_joined and not current.vertex else current, point)
                    )
                is_step = isinstance(part, Token) and part.startswith("+") and not part.startswith("++")
                current, origin, pending, is_joined = point, origin if is_step else point, None, is_line
            elif part.data == "node":
                vertex = self.node(part, look, None if pending or is_joined else current.position)
                if vertex and (pending or is_joined):  # a label on the line
                    cross = vertex.label if is_cross(vertex.label) else cross
                    vertex.look = replace(vertex.look, opacity=0)
                elif vertex:
                    self.vertices.append(vertex)
                    # The path goes on from a node that has just been placed.
                    current = (
                        Point(vertex, vertex.position) if vertex.name or part is path.children[0] else current
                    )
            elif part.data != "outline":
                pending = part
            elif (
                part.children[0] == "cycle" and is_joined and not any(point.vertex for point in stretches[-1])
            ):
                stretches.pop()
                pending, is_joined = None, False
            elif pending:
                raise InputError("a line ends in an outline")
        if dashes - {look.is_dashed}:
            raise InputError("a path changes its dashes after an edge")
        if look.is_drawn and look.opacity:
            look = replace(look, drawing=cross or look.drawing)
            self.lines += ((*stretch, replace(look, tips=("", ""))) for stretch in stretches[:-1])
            self.lines += ((*stretch, look) for stretch in stretches[-1:])
        elif stretches and (look.drawing or look.unknown):
            raise InputError(f"it is unclear what {look.drawing or look.unknown} draws")

    def edge(self, start: Point, end: Point, operation: Node, look: Look) -> None:
        look = replace(look, is_drawn=False).styled("every path").styled("every edge")
        look = look.with_options(",".join(_tokens(operation, "OPTIONS")))
        if (look.is_drawn and look.opacity) or look.unknown or look.drawing:
            self.lines.append((start, end, look))

    def node(self, node: Node, around: Look, position: complex | None) -> Vertex | None:
        """None for a mere coordinate, and for a matrix, whose cells are the nodes."""
        look = replace(around, is_drawn=False, is_filled=False, is_dashed=False, drawing="").styled(
            "every node"
        )
        look = look.with_options(",".join(_tokens(node, "OPTIONS")))
        if look.drawing:
            raise InputError(f"it is unclear what {look.drawing} draws")
        if around.is_dashed and look.is_drawn:
            look = replace(
                look,
                is_dashed=around.styled("every node")
                .with_options(",".join(_tokens(node, "OPTIONS")))
                .is_dashed,
            )
        places = [_inside(part.children[0]) for part in node.children if not isinstance(part, Token)]
        if place := look.keys.get("at", "")[1:-1] or "".join(places[-1:]):
            position = self.point(place, look).position
        name = "".join(_tokens(node, "POINT")[-1:]) or look.keys.get("name", "")
        label = "".join(_tokens(node, "BRACED")) or look.keys.get("node contents", "")
        if ("coordinate" in str(node.children[0]) or "shape" in look.keys) and "label" not in look.keys:
            self._named[look.prefix + name] = Point(None, position)
            return None
        if node.children[0] == r"\matrix" or any(key.startswith("matrix") for key in look.keys):
            self.matrix(name, label, look, around)
            return None
        if any(command in label for command in (r"\tikz", r"\draw", r"\path")):
            raise InputError("one of its nodes holds another picture")
        beside = unbraced(separated(look.keys.get("label", ""), ":")[-1])
        vertex = Vertex(
            name, label or (beside.partition("]")[2] if beside[:1] == "[" else beside), look, position
        )
        for known_as in filter(None, (name, look.keys.get("alias"))):
            self._named[look.prefix + known_as] = Point(vertex, position)
        return vertex

    def matrix(self, name: str, body: str, look: Look, around: Look) -> None:
        is_of_nodes = any(key.startswith("matrix") for key in look.keys)
        around = replace(around, moves=(*around.moves, "in a matrix"))
        rows = separated(body.replace("\\\\", "\0").replace(r"\&", "&"), "\0")
        for row, cells in enumerate(rows, 1):
            for column, cell in enumerate(separated(cells, "&"), 1):
                if cell and is_of_nodes and not cell.startswith(r"\node"):
                    key = f"{name}-{row}-{column}"
                    options, _, label = cell[1:].partition("|") if cell[0] == "|" else ("", "", cell)
                    cell = rf"\node[name={key}, alias={key}]{options}{{{label}}};"
                if r"\matrix" in cell:
                    raise InputError("it has a matrix in a matrix")
                self.scope(parse("tikz", "picture", excerpt(cell), "picture"), around, 1)

    def target(self, token: Token, origin: Point, look: Look) -> Point:
        point = self.point(_inside(token.lstrip("+ \n")), look)
        if token[0] != "+" or (point.vertex and "." not in token):  # TikZ goes to a node even after a plus
            return point
        return Point(
            None,
            None if origin.position is None or point.position is None else origin.position + point.position,
        )

    def point(self, text: str, look: Look) -> Point:
        """A small shift keeps a point at its node. What is computed is at no node, and nowhere known."""
        shifts = []
        if text.startswith("["):
            options, _, text = (part.strip() for part in text[1:].partition("]"))
            shifts = [option.partition("=")[2].strip("{()}") for option in separated(options)]
        elif text.startswith("$") and len(terms := text.strip("$ ").split(")")) == 3 and not terms[2]:
            text, shifts = terms[0].removeprefix("("), [terms[1].strip().lstrip("+- ").removeprefix("(")]
        if not all(_is_small(length) for shift in shifts for length in shift.split(",")):
            return Point()
        for name in (
            text,
            text.rpartition(".")[0] if "-|" not in text and "|-" not in text else "",
            text.partition(".")[0],
        ):
            if (
                name
                and "|" not in text
                and (point := self._named.get(look.prefix + name.strip()) or self._named.get(name.strip()))
            ):
                return point
        try:
            across, up = text.replace(":", ",").split(",")
            position = (
                cmath.rect(_number(up), math.radians(float(across)))
                if ":" in text
                else complex(_number(across), _number(up))
            )
        except ValueError:
            return Point()
        return Point(None, position if cmath.isfinite(position) else None)

    def vertex_at(self, point: Point, look: Look) -> Vertex:
        """The node that a line ends at: by its name, or by lying plainly closest."""
        if point.vertex:
            return point.vertex
        charge(min(len(self.vertices), _PLACED_NODES) // 8)
        is_placed = all(
            vertex.position is not None and vertex.look.moves == look.moves
            for vertex in self.vertices[:_PLACED_NODES]
        )
        if point.position is not None and is_placed and 1 < len(self.vertices) <= _PLACED_NODES:
            distances = {vertex: abs((vertex.position or 0) - point.position) for vertex in self.vertices}
            nearest, second, *_ = sorted(distances, key=distances.__getitem__)
            if (
                distances[nearest] <= min(_NEAR, distances[second] / 2)
                and nearest.label.strip("$ ")[:1] not in "0O"
            ):
                return nearest
        raise InputError("one of its lines doesn't end at a node")


def _arc_end(arc: Node, start: Point) -> Point:
    try:
        first, last, radii = _inside(arc.children[0]).split(":")
        across, _, up = radii.partition("and")
        turn = cmath.rect(1, math.radians(float(last))) - cmath.rect(1, math.radians(float(first)))
        step = complex(turn.real * _number(across), turn.imag * _number(up or across))
    except ValueError:
        return Point()
    return Point(None, None if start.position is None else start.position + step)
