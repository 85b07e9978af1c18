"""Which of the graphs that a document draws is in force at each chain."""

from collections.abc import Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from symcausal.base.errors import InputError, listing
from symcausal.expr.assumptions import Arrows
from symcausal.expr.names import fold
from symcausal.expr.nodes import Independence
from symcausal.formats.documents.parts import EXERCISE, Drawing, Heading, Part
from symcausal.formats.graphs.detect import read_graph
from symcausal.formats.graphs.matrices import read_matrix
from symcausal.formats.graphs.tikz import read_tikz
from symcausal.graph.mixed import MixedGraph, members
from symcausal.graph.separation import holds


class Drawn(NamedTuple):
    graph: MixedGraph | None = None
    origin: str = ""  # such as "the TikZ graph on line 10"
    why_none: str = ""  # such as "the picture on line 30 can't be read"; empty if nothing was drawn


def _shape(graph: MixedGraph) -> object:
    hidden = {graph.names[variable] for variable in members(graph.latent)}
    return (
        set(graph.declared),
        set(graph.directed),
        set(map(frozenset, graph.bidirected)),
        hidden,
    )


class Drawings:
    """A chain takes the graph drawn last before it. Call `reach` with each part, or at least each drawing."""

    def __init__(self, parts: Sequence[Part]) -> None:
        self.notes: list[str] = []
        self._read = {id(part): self._drawn(part) for part in parts if isinstance(part, Drawing)}
        drawn = [each for each in self._read.values() if each]
        graphs = [each.graph for each in drawn if each.origin]
        # A document's only graph may float below the text that uses it, but not into another exercise.
        is_alone = graphs and all(
            graph and graphs[0] and _shape(graph) == _shape(graphs[0]) for graph in graphs
        )
        self._floating = drawn[0] if is_alone and drawn[0].graph else Drawn()
        above = takewhile(lambda part: not self._read.get(id(part)), parts)
        exercises = [part for part in above if isinstance(part, Heading) and part.level == EXERCISE]
        self._floats_from = exercises[-1] if exercises else None
        self._current = Drawn() if exercises else self._floating
        self._together: list[Drawn] = []  # those drawn since the last chain or heading
        self._is_in_exercise = self._belongs_to_exercise = False
        marks = [self._read.get(id(part)) or part for part in parts if isinstance(part, Drawing | Heading)]
        self._following = {id(mark): after for mark, after in pairwise(marks) if isinstance(after, Drawn)}

    def _drawn(self, drawing: Drawing) -> Drawn | None:
        """None for what draws no line, such as a coloured box around a word."""
        where = drawing.text.place().where
        if drawing.kind == "picture":
            return Drawn(why_none=f"the picture on {where} can't be read")
        origin = f"the {drawing.kind} graph on {where}"
        try:
            if drawing.kind not in ("TikZ", "tikz-cd", "xy-pic"):
                return Drawn(read_graph(drawing.text), origin)
            if drawing.kind == "TikZ":
                graph = read_tikz(drawing.text, drawing.styles)
            else:
                graph = read_matrix(drawing.text, drawing.kind == "xy-pic", drawing.styles)
            return Drawn(graph, origin) if graph else None
        except InputError as error:
            self.notes.append(f"{origin} was not used: {error.message}")
            return Drawn(None, origin, f"{origin} can't be read")

    def reach(self, part: Part) -> None:
        """A graph drawn in an exercise ends with it."""
        if isinstance(part, Heading) and part.level <= EXERCISE:
            self.in_force()
            if self._belongs_to_exercise or self.is_redrawn_after(part):
                self._current = Drawn()
            if part is self._floats_from:
                self._current = self._floating
            self._is_in_exercise, self._belongs_to_exercise = part.level == EXERCISE, False
        elif drawn := self._read.get(id(part)):
            self._together.append(drawn)
            self._belongs_to_exercise = self._is_in_exercise

    def is_redrawn_after(self, mark: object) -> bool:
        """Whether the next picture, in the same section, draws the present graph's variables otherwise."""
        graph, following = self._current.graph, self._following.get(id(mark), Drawn()).graph
        if not (graph and following):
            return False
        is_shared = len(set(graph.declared).intersection(following.declared)) > 1
        return is_shared and _shape(graph) != _shape(following)

    def compare_with(self, arrows: Arrows, where: str) -> None:
        """An arrow in the text that the graph lacks may be one that the text adds to it."""
        graph = self.in_force().graph
        if graph is None:
            return
        drawn = {(fold(tail), fold(head)) for tail, head in graph.directed}
        arcs = {frozenset(map(fold, pair)) for pair in graph.bidirected}
        new = [pair for pair in arrows.directed if tuple(map(fold, pair)) not in drawn]
        new += (pair for pair in arrows.bidirected if frozenset(map(fold, pair)) not in arcs)
        if not set(map(fold, graph.declared)).isdisjoint(fold(name) for pair in new for name in pair):
            self._current = Drawn(why_none=f"the arrows on {where} aren't in {self._current.origin}")

    def compare_with_cited(self, claims: Sequence[Independence], where: str) -> None:
        """A reason that the graph denies may show that the text has gone on to another model."""
        graph = self.in_force().graph
        known = (
            claim for claim in claims if graph and claim.is_plain and set(claim.members) <= set(graph.names)
        )
        if graph and not all(holds(graph, claim) for claim in known):
            self._current = Drawn(why_none=f"the reason on {where} is false in {self._current.origin}")

    def in_force(self) -> Drawn:
        """Call it at each chain. It gives the same object until something else is drawn."""
        together, self._together = self._together, []
        if together:
            self._current = last = together[-1]
            if last.graph:
                variables, shape = set(last.graph.declared), _shape(last.graph)
                rivals = [
                    each
                    for each in together
                    if each.origin
                    and (not each.graph or len(variables.intersection(each.graph.declared)) > 1)
                ]
                if any(not each.graph or _shape(each.graph) != shape for each in rivals):
                    origins = listing([each.origin for each in rivals], 4)
                    self._current = Drawn(why_none=f"it could be any of {origins}")
        return self._current
