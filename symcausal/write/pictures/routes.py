"""The line of each edge in a picture: straight if it can be, or else the best curve that clears the nodes."""

import math
from collections.abc import Iterator
from itertools import pairwise, product

from symcausal.base import limits
from symcausal.graph.mixed import Edge
from symcausal.write.pictures.layout import RADIUS, Oval, Placement

Bezier = tuple[complex, complex, complex, complex]
Curve = list[Bezier]
Cell = tuple[int, int]

_CLEARANCE = 5.0
_STEP = 5.0
_LONG_LANE = 10  # layers: an arc over so many would dwarf the picture
_HEAD_WIDTH = 6.0
_CROWDED = 16.0  # costs are in rough units: a crossing is about 2, and a slight bend about 12
_INK_CELL = 7.0
_NODE_CELL = 40.0
_BENDS = (0.07, 0.14, 0.22, 0.32, 0.45, 0.6, 0.8)  # how far an arc bulges, as a share of its chord


def point_on(bezier: Bezier, t: float) -> complex:
    start, first, second, end = bezier
    rest = 1 - t
    return rest * rest * (rest * start + 3 * t * first) + t * t * (3 * rest * second + t * end)


def points_on(curve: Curve) -> Iterator[complex]:
    for bezier in curve:
        steps = 1 + int(sum(abs(b - a) for a, b in pairwise(bezier)) / _STEP)
        yield from (point_on(bezier, step / steps) for step in range(steps))
    yield curve[-1][3]


def reverse(curve: Curve) -> Curve:
    return [(d, c, b, a) for a, b, c, d in reversed(curve)]


def starting_outside(curve: Curve, node: Oval, gap: float) -> Curve:
    """The curve from where it is first `gap` away from the node that it starts in."""
    while len(curve) > 1 and node.distance(curve[0][3]) < gap:
        curve = curve[1:]
    inside, outside = 0.0, 1.0
    for _ in range(20):
        t = (inside + outside) / 2
        inside, outside = (t, outside) if node.distance(point_on(curve[0], t)) < gap else (inside, t)
    _, first, second, end = curve[0]
    middle, late = first + t * (second - first), second + t * (end - second)
    return [(point_on(curve[0], t), middle + t * (late - middle), late, end), *curve[1:]]


def _line(start: complex, end: complex) -> Bezier:
    return start, start + (end - start) / 3, end - (end - start) / 3, end


def _arc(start: complex, end: complex, bend: float) -> Bezier:
    chord = end - start
    bulge = chord * -1j * bend * 4 / 3
    inset = chord * max(0.0, 0.28 - abs(bend) * 0.3)
    return start, start + inset + bulge, end - inset + bulge, end


def _smooth(points: list[complex]) -> Curve:
    """A curve through points that are in order from left to right, or the reverse."""
    around = zip([points[0], *points[:-1]], [*points[1:], points[-1]], strict=True)
    slopes = [(after - before) / (after - before).real for before, after in around]
    return [
        (a, a + leaving * (b - a).real / 3, b - arriving * (b - a).real / 3, b)
        for (a, leaving), (b, arriving) in pairwise(zip(points, slopes, strict=True))
    ]


def _along_lane(lane: list[tuple[complex, float]]) -> Curve:
    """Level across each layer and turning only between layers, where there are no nodes."""
    (start, half_width), (end, _) = lane[0], lane[-1]
    if start.real == end.real:
        out, back = start + half_width, end + half_width
        return [_line(start, out), (out, out + 40, back + 40, back), _line(back, end)]
    way = math.copysign(1, (end - start).real)
    curve: Curve = []
    for (a, a_width), (b, b_width) in pairwise(lane):
        out, into = a + way * a_width, b - way * b_width
        half = (into - out).real / 2
        curve += [_line(a, out), (out, out + half, into - half, into), _line(into, b)]
    return curve


def _ports(curve: Curve, ends: tuple[Oval, Oval], is_bidirected: bool) -> list[tuple[Oval, complex, bool]]:
    """For each end: its node, where the curve meets it, and whether there is a head."""
    sides = (ends[0], curve, is_bidirected), (ends[1], reverse(curve), True)
    return [(node, starting_outside(way, node, _STEP)[0][0], has_head) for node, way, has_head in sides]


def _cell(point: complex, size: float) -> Cell:
    return int(point.real // size), int(point.imag // size)


class Router:
    """Routes edges one at a time, each keeping off the lines of those before it where it can."""

    def __init__(self, layout: Placement) -> None:
        self.layout = layout
        self.points_left = limits.PICTURE_POINTS
        self.inked: set[Cell] = set()
        self.ports: dict[Oval, list[tuple[complex, bool]]] = {node: [] for node in layout.nodes.values()}
        self.nearby: dict[Cell, list[Oval]] = {}
        for node in layout.nodes.values():
            reach = complex(node.stretch, 0) + (RADIUS + 3 * _CLEARANCE) * (1 + 1j)
            (left, top), (right, bottom) = (_cell(node.centre + way * reach, _NODE_CELL) for way in (-1, 1))
            for cell in product(range(left, right + 1), range(top, bottom + 1)):
                self.nearby.setdefault(cell, []).append(node)

    def route(self, edge: Edge, is_bidirected: bool) -> Curve | None:
        """From centre to centre. None if every curve meets a node, which a lane never does."""
        ends = self.layout.nodes[edge[0]], self.layout.nodes[edge[1]]
        lane = self.layout.lanes.get(edge)
        if self.points_left < 0:  # in so crowded a picture, a better curve would hardly show
            return _along_lane(lane) if lane else None
        best: tuple[float, Curve | None] = (math.inf, _along_lane(lane) if lane else None)
        for cost, curve in sorted(self._candidates(edge, is_bidirected), key=lambda candidate: candidate[0]):
            if (cost := self._with_obstacles(cost, curve, ends, best[0])) < best[0]:
                cost += self._crowding(curve, ends, is_bidirected)
                best = (cost, curve) if cost < best[0] else best
        for point in points_on(best[1]) if best[1] else ():
            self.inked.update(_cell(point + nudge, _INK_CELL) for nudge in (2, -2, 2j, -2j))
        for node, port, has_head in _ports(best[1], ends, is_bidirected) if best[1] else ():
            self.ports[node].append((port, has_head))
        return best[1]

    def _crowding(self, curve: Curve, ends: tuple[Oval, Oval], is_bidirected: bool) -> float:
        """An arrowhead on top of another edge's end would hide which of them it belongs to."""
        return sum(
            _CROWDED * (1 + is_bidirected + (has_head != other_has_head))
            for node, port, has_head in _ports(curve, ends, is_bidirected)
            for other, other_has_head in self.ports[node]
            if (has_head or other_has_head) and abs(port - other) < _HEAD_WIDTH
        )

    def _candidates(self, edge: Edge, is_bidirected: bool) -> Iterator[tuple[float, Curve]]:
        start, end = (self.layout.nodes[name].centre for name in edge)
        length = abs(end - start)
        # A bidirected edge is an arc by convention: above if that is free, and no flatter than this.
        ideal = min(0.32, 60 / length) if is_bidirected else 0.0
        if not is_bidirected:
            yield 0.0, [_line(start, end)]
        upward = 1 if (end - start).real > 0 or ((end - start).real == 0 and (end - start).imag < 0) else -1
        lane = self.layout.lanes.get(edge, [])
        for bend, side in product(_BENDS if len(lane) < _LONG_LANE else (), (upward, -upward)):
            cost = 8 + abs(bend - ideal) * (20 + length / 4) * (1 + (bend > 0.5)) + (side != upward) / 2
            yield cost, [_arc(start, end, bend * side)]
        if len(lane) > 2:
            yield 12 + 10 * is_bidirected, _smooth([point for point, _ in lane])
        if lane:
            yield 40 + length / 10, _along_lane(lane)

    def _with_obstacles(self, cost: float, curve: Curve, ends: tuple[Oval, Oval], enough: float) -> float:
        outlines_crossed = 0
        for point in points_on(curve):
            if cost >= enough:
                break
            self.points_left -= 1
            to_end = math.inf
            for node in self.nearby.get(_cell(point, _NODE_CELL), ()):
                distance = node.distance(point)
                if node in ends:
                    to_end = min(to_end, distance)
                elif distance < _CLEARANCE:
                    return math.inf
                elif distance < 2 * _CLEARANCE:
                    cost += 0.5
            outlines_crossed += (to_end > 1) != outlines_crossed % 2
            if outlines_crossed > 2:
                return math.inf  # it runs back through one of its own ends
            if to_end > 0 and _cell(point, _INK_CELL) in self.inked:
                cost += 0.6
        return cost
