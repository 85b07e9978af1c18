"""Where the nodes of a picture go: in layers from left to right, or where the graph's file put them."""

import math
import unicodedata
from collections.abc import Sequence
from itertools import accumulate, combinations, pairwise
from typing import NamedTuple

from symcausal.base import limits
from symcausal.base.errors import InputError
from symcausal.graph.mixed import Edge, MixedGraph

# A point is a complex number, in pixels, with y running down the page.
RADIUS = 17.0
FONT_SIZE = 14.0
TOO_LARGE = "draw a projection, or convert the graph to DOT for Graphviz"
_LAYER_GAP = 56.0
_TIGHT = 0.55  # of the gap between layers, where the page is narrow
_GRID = 18.0  # a lane is one step high, and a node with its margin four
_SWEEPS = 12
_LARGEST_SPREAD = 2400.0


class Oval(NamedTuple):
    """A circle, drawn out sideways by `stretch` in each direction to hold a longer name."""

    centre: complex
    stretch: float

    def distance(self, point: complex) -> float:
        """From the outline. Negative inside."""
        offset = point - self.centre
        return math.hypot(max(abs(offset.real) - self.stretch, 0), offset.imag) - RADIUS


class Placement(NamedTuple):
    nodes: dict[str, Oval]
    # For each edge, a point in every layer that it meets, its ends included, with half that layer's width.
    lanes: dict[Edge, list[tuple[complex, float]]]


def stretch_for(text: str) -> float:
    """Fonts aren't known here, so widths are generous guesses."""

    def width(character: str) -> float:
        if unicodedata.east_asian_width(character) in "WF" or character in "mwMW@%":
            return 1.0
        return 0.36 if character in "ijlI.,:;'! " else 0.78 if character.isupper() else 0.62

    return max(0.0, FONT_SIZE * sum(map(width, text)) / 2 + 5 - RADIUS) if len(text) > 2 else 0.0


def stated_layout(graph: MixedGraph, stretches: dict[str, float]) -> Placement | None:
    """The file's positions, spread out until the nodes are clear of each other, if that can be done."""
    if not all(name in graph.notes.positions for name in graph.names):
        return None
    xs, ys = zip(*(graph.notes.positions[name] for name in graph.names), strict=True)
    width, height = max(xs) - min(xs) or 1.0, max(ys) - min(ys) or 1.0
    if not math.isfinite(width + height):
        return None
    # Editors scale each axis to their canvas, so the stated proportions mean little.
    shape = min(max(height / width, 0.45), 0.8)
    points = [
        complex((x - min(xs)) / width, (y - min(ys)) / height * shape) for x, y in zip(xs, ys, strict=True)
    ]
    spread = 80 * math.sqrt(len(points))
    while spread <= _LARGEST_SPREAD:
        nodes = {
            name: Oval(point * spread, stretches[name])
            for name, point in zip(graph.names, points, strict=True)
        }
        pairs = combinations(nodes.values(), 2)
        if all(Oval(a.centre, a.stretch + b.stretch).distance(b.centre) > RADIUS + 26 for a, b in pairs):
            return Placement(nodes, {})
        spread *= 1.1
    return None


def layered_layout(graph: MixedGraph, stretches: dict[str, float], is_tight: bool = False) -> Placement:
    """Sugiyama's method. A long edge takes a slot in each layer that it crosses, which keeps a lane free."""
    real = len(graph.names)
    layer_of = _layers(graph)
    routes: dict[Edge, list[int]] = {}
    for edge in dict.fromkeys(graph.directed + graph.bidirected):
        first, last = map(graph.index.__getitem__, edge)
        crossed = range(layer_of[first], layer_of[last], 1 if layer_of[first] < layer_of[last] else -1)[1:]
        routes[edge] = [first, *range(len(layer_of), len(layer_of) + len(crossed)), last]
        layer_of += crossed
    if len(layer_of) > limits.PICTURE_SLOTS:
        message = (
            f"a picture's edges cross at most {limits.PICTURE_SLOTS:,} layers in all, not {len(layer_of):,}"
        )
        raise InputError(message, advice=TOO_LARGE)
    links = [link for route in routes.values() for link in pairwise(route)]
    layers = _ordered(layer_of, links)
    # Arcs bend out of the way, so only directed edges pull their ends into line.
    directed = set(graph.directed)
    pulls = [
        (a, b, (1 + (a >= real) + (b >= real)) * (1.0 if edge in directed else 0.002))
        for edge, route in routes.items()
        for a, b in pairwise(route)
    ]
    heights = _heights(layers, pulls, real)
    half_widths = [
        RADIUS + max((stretches[graph.names[v]] for v in layer if v < real), default=0) for layer in layers
    ]
    gap = _LAYER_GAP + 4 * min(max(0, max(map(len, layers)) - 4), 20)
    gap *= _TIGHT if is_tight else 1
    across = [0.0, *accumulate(left + gap + right for left, right in pairwise(half_widths))]
    points = [complex(across[layer], height) for layer, height in zip(layer_of, heights, strict=True)]
    return Placement(
        {name: Oval(points[variable], stretches[name]) for variable, name in enumerate(graph.names)},
        {
            edge: [(points[slot], half_widths[layer_of[slot]]) for slot in route]
            for edge, route in routes.items()
        },
    )


def _layers(graph: MixedGraph) -> list[int]:
    """As early as the parents allow, then later wherever that shortens the edges."""
    layers: list[int] = []
    for parents in graph.parent_lists:
        layers.append(max((layers[parent] + 1 for parent in parents), default=0))
    for variable in reversed(range(len(layers))):
        children = graph.child_lists[variable]
        if len(children) > len(graph.parent_lists[variable]):
            layers[variable] = min(layers[child] for child in children) - 1
    for variable, siblings in enumerate(graph.sibling_lists):
        if siblings and not graph.parent_lists[variable] and not graph.child_lists[variable]:
            layers[variable] = sum(layers[sibling] for sibling in siblings) // len(siblings)
    used = sorted(set(layers))
    return [used.index(layer) for layer in layers]


def _ordered(layer_of: Sequence[int], links: Sequence[tuple[int, int]]) -> list[list[int]]:
    """Each layer's slots from the top, sorted by their neighbours' mean place so that few edges cross."""
    layers: list[list[int]] = [[] for _ in range(max(layer_of) + 1)]
    for slot, number in enumerate(layer_of):
        layers[number].append(slot)
    sides: dict[int, list[list[int]]] = {side: [[] for _ in layer_of] for side in (-1, 0, 1)}
    for first, second in links:
        sides[layer_of[second] - layer_of[first]][first].append(second)
        sides[layer_of[first] - layer_of[second]][second].append(first)
    place = {slot: (at + 0.5) / len(layer) for layer in layers for at, slot in enumerate(layer)}

    def crossings(upper: int, lower: int) -> int:
        return sum(
            place[a] > place[b] for side in (-1, 1) for a in sides[side][upper] for b in sides[side][lower]
        )

    def disorder() -> float:
        beside = sum(abs(place[slot] - place[other]) for slot in place for other in sides[0][slot])
        return beside + sum(crossings(*pair) for layer in layers for pair in combinations(layer, 2))

    is_small = sum(len(layer) ** 2 for layer in layers) < 20_000
    best = (disorder() if is_small else math.inf, [layer.copy() for layer in layers])
    for sweep in range(_SWEEPS):
        side = 1 if sweep % 2 else -1
        for layer in layers[::-side]:
            around = {slot: sides[side][slot] + sides[0][slot] or [slot] for slot in layer}
            layer.sort(key=lambda slot: sum(map(place.__getitem__, around[slot])) / len(around[slot]))
            for at in range(len(layer) - 1):
                if crossings(layer[at + 1], layer[at]) < crossings(layer[at], layer[at + 1]):
                    layer[at : at + 2] = layer[at + 1], layer[at]
            place.update((slot, (at + 0.5) / len(layer)) for at, slot in enumerate(layer))
        score = disorder() if is_small else -sweep
        if score < best[0]:
            best = (score, [layer.copy() for layer in layers])
    return best[1]


def _heights(layers: list[list[int]], pulls: Sequence[tuple[int, int, float]], real: int) -> list[float]:
    """Draw each slot towards its neighbours, keeping the order and the gaps."""
    heights = [0.0] * sum(map(len, layers))
    neighbours: list[list[tuple[int, float]]] = [[(slot, 0.001)] for slot in range(len(heights))]
    for first, second, weight in pulls:
        neighbours[first].append((second, weight))
        neighbours[second].append((first, weight))
    room = [2 * _GRID if slot < real else _GRID / 2 for slot in range(len(heights))]
    offsets = [[0.0, *accumulate(room[a] + room[b] for a, b in pairwise(layer))] for layer in layers]
    rows = list(zip(layers, offsets, strict=True))
    for sweep in range(4 * _SWEEPS if len(heights) < 2000 else 4):
        for layer, offset in rows[:: -1 if sweep % 2 else 1]:
            # Slots that would come too close move as one block: weighted total, weight, and number of slots.
            blocks: list[tuple[float, float, int]] = []
            for slot, down in zip(layer, offset, strict=True):
                total = sum((heights[other] - down) * weight for other, weight in neighbours[slot])
                weight, size = sum(weight for _, weight in neighbours[slot]), 1
                while blocks and blocks[-1][0] / blocks[-1][1] > total / weight:
                    above = blocks.pop()
                    total, weight, size = total + above[0], weight + above[1], size + above[2]
                blocks.append((total, weight, size))
            tops = [total / weight for total, weight, size in blocks for _ in range(size)]
            for slot, top, down in zip(layer, tops, offset, strict=True):
                heights[slot] = top + down
    return [_GRID * math.floor((height - heights[0]) / _GRID + 0.499) for height in heights]
