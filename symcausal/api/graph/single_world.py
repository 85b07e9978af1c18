"""A single-world intervention graph, and a factorization."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any, Generic, Protocol, TypeVar

from symcausal.api.graph.answers import Answer
from symcausal.api.graph.names import Variables, numbers, spellings
from symcausal.api.graph.questions import Questions
from symcausal.api.result import Result
from symcausal.base.errors import InputError
from symcausal.expr.printer import Printer
from symcausal.graph.mixed import MixedGraph
from symcausal.graph.notes import LabelledNames
from symcausal.graph.single_world import factorization, single_world
from symcausal.write.document import ChainRow, Document, Equations, Extras, Figure
from symcausal.write.graph_formats import graph_record, graph_text
from symcausal.write.pictures.marks import Marks
from symcausal.write.views.graphs import GraphView


class Drawable(Protocol):
    def to_svg(self, **marks: Any) -> str: ...
    def to_tikz(self, **marks: Any) -> str: ...


Public = TypeVar("Public", bound=Drawable)  # `Graph`, which imports this module


class SingleWorldGraph(Answer, Questions, Generic[Public]):
    """`graph` has both halves of each treatment. Questions such as `separated` are about the random halves.

    A potential outcome can be named in full, as `Y(x)`, or by its variable.
    """

    def __init__(
        self,
        public: Callable[[MixedGraph], Public],
        graph: MixedGraph,
        treatments: Variables | Mapping[str, object],
    ) -> None:
        if not isinstance(treatments, Mapping):
            parts = ((s, "") if s in graph.index else s.partition("=")[::2] for s in spellings(treatments))
            treatments = {name.strip(): value.strip() for name, value in parts}
        values = {
            graph.names[v]: str(value) for name, value in treatments.items() for v in numbers(graph, name)
        }
        if not values:
            raise InputError("name at least one variable to intervene on")
        self._whole, self.diagram, names, self.split = single_world(graph, values)
        self.diagram.vocabulary = LabelledNames(names.values(), {new: old for old, new in names.items()})
        self.graph = public(self._whole)

    def to_svg(self, **marks: Any) -> str:
        return self.graph.to_svg(split=self.split, **marks)

    def to_tikz(self, **marks: Any) -> str:
        return self.graph.to_tikz(split=self.split, **marks)

    def __bool__(self) -> bool:
        return True

    def _view(self) -> GraphView:
        # A comment, so that the output can be read as a graph.
        halves = f"# split: {'; '.join(f'{random} | {fixed}' for random, fixed in self.split)}"
        record = graph_record(self._whole) | {"split": list(map(list, self.split))}
        return GraphView(
            [graph_text(self._whole), halves], record, Figure(self._whole, marks=Marks(split=self.split))
        )


class JointFactorization(Result):
    """`joint` equals `formula`, which is the product of `factors`, summed over any latent variables."""

    def __init__(self, graph: MixedGraph, do: int) -> None:
        self._names = graph.vocabulary
        self._joint, self._factors, self._formula = factorization(graph, do)
        self.joint = Printer(self._names)(self._joint)

    @cached_property
    def formula(self) -> str:
        return Printer(self._names)(self._formula)

    @cached_property
    def factors(self) -> list[str]:
        return list(map(Printer(self._names), self._factors))

    def _record(self, extras: Extras) -> dict[str, Any]:
        return {"joint": self.joint, "formula": self.formula, "factors": self.factors}

    def _document(self, extras: Extras) -> Document:
        return [Equations(self._joint, [ChainRow("=", self._formula)], self._names)]
