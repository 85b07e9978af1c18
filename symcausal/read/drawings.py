"""Choosing among the graphs that a document draws."""

from collections.abc import Sequence
from typing import NamedTuple

from symcausal.base.errors import InputError, listing
from symcausal.formats.documents.macros import TooMuchExpansion
from symcausal.formats.documents.scan import Drawing, Scanner
from symcausal.formats.graphs.detect import read_graph
from symcausal.graph.mixed import MixedGraph
from symcausal.read.doubts import Surroundings
from symcausal.read.scene import Scene


class _Drawn(NamedTuple):
    origin: str
    graph: MixedGraph | None  # None if it couldn't be read

    @property
    def shape(self) -> object:
        graph = self.graph
        return graph and (set(graph.declared), set(graph.directed), set(map(frozenset, graph.bidirected)))


class Drawings:
    """A chain takes the graph drawn last before it, or the document's only one. A declared one wins."""

    def __init__(self, drawings: Sequence[Drawing], scene: Scene, scanner: Scanner) -> None:
        self.scene = scene
        self.notes: list[str] = []
        options = scene.options
        self._is_overruled = bool(options.graph or options.problem or options.model)
        self._all: list[_Drawn] = []
        self._positions: dict[int, int] = {}
        for drawing in () if self._is_overruled else drawings:
            if drawn := self._read(drawing, scanner):
                self._positions[id(drawing)] = len(self._all)
                self._all.append(drawn)
        # A figure may float below the text that uses it.
        is_alone = self._all and all(own.shape == self._all[0].shape for own in self._all)
        self._fresh = [0] if is_alone else []
        self._around = Surroundings()
        self._picture = ""  # where one that we can't read follows the last graph

    def _read(self, drawing: Drawing, scanner: Scanner) -> _Drawn | None:
        origin = f"the {drawing.kind} graph on {drawing.text.place().where}"
        try:
            if drawing.kind == "picture":
                return None
            if drawing.kind != "TikZ":
                return _Drawn(origin, read_graph(drawing.text))
            from symcausal.formats.graphs.tikz import read_tikz, styles_in

            graph = read_tikz(drawing.text, scanner.macros, styles_in(" ".join(scanner.styles)))
            return _Drawn(origin, graph) if graph else None
        except TooMuchExpansion:
            raise
        except InputError as error:
            self.notes.append(f"{origin} was not used: {error.message}")
            return _Drawn(origin, None)

    def reach(self, drawing: Drawing) -> None:
        if id(drawing) in self._positions:
            self._fresh.append(self._positions[id(drawing)])
            self._picture = ""
        elif self._all and not self._is_overruled:
            self._picture = drawing.text.place().where

    def overrule(self) -> None:
        self._is_overruled, self._around, self._picture = True, Surroundings(), ""

    def choose(self) -> Surroundings:
        """Put the graph for the next chain in force."""
        if self._fresh and not self._is_overruled:
            self._take_fresh()
        return self._around._replace(picture=self._picture)

    def _take_fresh(self) -> None:
        fresh, last, self._fresh = [self._all[at] for at in self._fresh], self._fresh[-1], []
        chosen = fresh[-1]
        variables = set(chosen.graph.declared) if chosen.graph else set()
        rivals = [own for own in fresh if own.graph and len(variables & set(own.graph.declared)) > 1]
        if chosen.graph is None:
            self._around = Surroundings(why_no_graph=f", and {chosen.origin} can't be read")
        elif any(own.shape != chosen.shape for own in rivals):
            origins = listing([own.origin for own in rivals], 4)
            self._around = Surroundings(why_no_graph=f", and it could be any of {origins}")
            chosen = _Drawn("", None)
        else:
            near = self._all[max(0, last - 2) : last + 3]
            others = [(own.origin, own.graph) for own in near if own.graph and own.shape != chosen.shape]
            self._around = Surroundings(other_graphs=others)
        self.scene.draw(chosen.graph, chosen.origin)
