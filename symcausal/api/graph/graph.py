"""The public `Graph`. Its questions about separation are in `questions`."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from os import PathLike
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

from symcausal.api.graph.names import Variables, mask
from symcausal.api.graph.questions import Questions
from symcausal.base import limits
from symcausal.base.errors import InputError
from symcausal.base.source import Source
from symcausal.formats.graphs.detect import read_graph
from symcausal.graph.mixed import MixedGraph
from symcausal.graph.projection import project
from symcausal.write import graph_formats

if TYPE_CHECKING:
    import networkx as nx

    from symcausal.api.graph.classes import Equivalence, EquivalenceClass, Reduction, Statements
    from symcausal.api.graph.single_world import JointFactorization, SingleWorldGraph
    from symcausal.graph.separation import Path
    from symcausal.write.pictures.marks import Marks


@runtime_checkable
class NetworkxGraph(Protocol):
    def is_multigraph(self) -> bool: ...


class Graph(Questions):
    """A causal diagram, from our text, dagitty, DOT, dagify, mermaid, a CSV edge list or networkx.

    It also takes a list of edges, like `[("X", "Y"), ("X", "<->", "Y")]`.

    >>> Graph("X -> Z -> Y; X <-> Y")
    Graph('X -> Z; Z -> Y; X <-> Y')
    """

    def __init__(self, description: "GraphLike | MixedGraph") -> None:
        if isinstance(description, MixedGraph):
            self.diagram = description
        elif isinstance(description, Graph):
            self.diagram = description.diagram
        elif isinstance(description, str):
            if _FILE_NAME.fullmatch(description):
                advice = "use Graph.read or a pathlib.Path; for a variable of that name, add quotes"
                raise InputError(f"{description} looks like a file's name, not a graph", advice=advice)
            self.diagram = read_graph(Source(description, "<graph>").whole())
        elif isinstance(description, PathLike):
            self.diagram = read_graph(Source.read(description).whole())
        elif isinstance(description, NetworkxGraph):
            from symcausal.formats.graphs.from_networkx import read_networkx

            self.diagram = read_networkx(description)
        elif isinstance(description, Sequence | Set | Iterator) and not isinstance(description, bytes):
            from symcausal.formats.graphs.pairs import read_pairs

            edges = (
                sorted(description, key=str) if isinstance(description, set | frozenset) else [*description]
            )
            lines = [edge for edge in edges if isinstance(edge, str)]
            # ("X", "Y") could be an edge or two variables, so a list of texts must show that it has edges.
            is_text = len(lines) == len(edges) and any(sign in line for line in lines for sign in "<>←→↔")
            self.diagram = Graph("\n".join(lines)).diagram if is_text else read_pairs(edges)
        else:
            kind = type(description).__name__
            raise InputError(f"a graph is text, a path, a list of edges or a networkx graph, not {kind}")

    @classmethod
    def read(cls, path: str | PathLike[str]) -> "Graph":
        return cls(read_graph(Source.read(path).whole()))

    @staticmethod
    def discover(
        independencies: "Statements", variables: Variables | None = None, *, limit: int | None = limits.LISTED
    ) -> "EquivalenceClass[Graph]":
        """The DAGs that imply just these independencies and their consequences, or the reason that none does.

        Give statements as text, a path or a list, or an oracle `(x, y, frozenset(given)) -> bool`.
        `variables` is needed for an oracle, and where some variable is in no statement.

        >>> list(Graph.discover("A _||_ C", "A, B, C"))
        [Graph('A -> B; C -> B')]
        """
        from symcausal.api.graph.classes import EquivalenceClass, discover

        return EquivalenceClass(Graph, limit, *discover(independencies, variables))

    @property
    def variables(self) -> tuple[str, ...]:
        """The variables, parents before children."""
        return self.diagram.names

    @property
    def latent(self) -> tuple[str, ...]:
        return self.diagram.names_in(self.diagram.latent)

    @property
    def exposure(self) -> tuple[str, ...]:
        return self.diagram.notes.exposure

    @property
    def outcome(self) -> tuple[str, ...]:
        return self.diagram.notes.outcome

    def cut(self, into: Variables = (), out_of: Variables = ()) -> "Graph":
        """The graph without the arrowheads at `into`, bidirected ones too, and the arrows out of `out_of`."""
        return Graph(self.diagram.cut(mask(self.diagram, into), mask(self.diagram, out_of)))

    def swig(self, treatments: Variables | Mapping[str, object]) -> "SingleWorldGraph[Graph]":
        """The single-world intervention graph. A treatment may have a value, as in `"X=1"`.

        >>> world = Graph("L -> A -> Y; L -> Y").swig("A")
        >>> print(world)
        L -> A; a -> "Y(a)"; L -> "Y(a)"
        # split: A | a
        >>> bool(world.separated("Y(a)", "A", given="L"))
        True
        """
        from symcausal.api.graph.single_world import SingleWorldGraph

        return SingleWorldGraph(Graph, self.diagram, treatments)

    def factorization(self, do: Variables = ()) -> "JointFactorization":
        """The observed joint as a product, or with `do` the truncated factorization.

        >>> Graph("Z -> X -> Y; Z -> Y").factorization(do="X")
        P(z,y|do(x)) = P(z) P(y|z,x)
        """
        from symcausal.api.graph.single_world import JointFactorization

        return JointFactorization(self.diagram, mask(self.diagram, do))

    def project(self, keep: Variables | None = None, *, hide: Variables = ()) -> "Graph":
        """The latent projection: the diagram over `keep`, or over all that isn't hidden or latent."""
        graph = self.diagram
        hidden = mask(graph, hide)
        kept = graph.everything & ~graph.latent & ~hidden if keep is None else mask(graph, keep)
        if both := graph.names_in(kept & hidden):
            raise InputError(f"{both[0]} is both kept and hidden")
        if not kept:
            raise InputError("no variable would be left")
        return Graph(project(graph, kept))

    def fewest_edges(
        self, keep: Variables | None = None, *, hide: Variables = (), ancestral: bool = False
    ) -> "Reduction[Graph]":
        """The projection's independencies with the fewest edges, or as a maximal ancestral graph."""
        from symcausal.api.graph.classes import Reduction

        graph = self.project(keep, hide=hide).diagram
        return Reduction(
            Graph, MixedGraph(graph.declared, graph.directed, graph.bidirected, (), graph.notes), ancestral
        )

    def equivalent(self, other: "GraphLike") -> "Equivalence":
        """Whether the graphs imply the same independencies among their observed variables."""
        from symcausal.api.graph.classes import Equivalence

        return Equivalence(self.diagram, as_graph(other).diagram)

    def cpdag(self, *, limit: int | None = limits.LISTED) -> "EquivalenceClass[Graph]":
        """The CPDAG, as an iterator of the equivalent DAGs over the observed variables."""
        from symcausal.api.graph.classes import EquivalenceClass
        from symcausal.graph.equivalence import equivalent_dag
        from symcausal.graph.pattern import Pattern

        if dag := equivalent_dag(self.project().diagram):
            return EquivalenceClass(Graph, limit, Pattern.of(dag))
        reason = "they need a hidden common cause, so the graph has no CPDAG"
        return EquivalenceClass(Graph, limit, None, reason)

    def to_dict(self) -> dict[str, Any]:
        return graph_formats.graph_record(self.diagram)

    def to_dagitty(self) -> str:
        return graph_formats.graph_dagitty(self.diagram)

    def to_dot(self) -> str:
        return graph_formats.graph_dot(self.diagram)

    def to_mermaid(self) -> str:
        return graph_formats.graph_mermaid(self.diagram)

    def to_networkx(self) -> "nx.DiGraph[Any]":
        """A bidirected edge becomes a latent parent `(A, B)`, which `Graph` reads back as that edge."""
        return graph_formats.graph_networkx(self.diagram)

    def to_svg(self, **marks: Any) -> str:
        """A picture. Shades `given`, highlights `path` or `hedge`, strikes `cut_into` and `cut_out_of`."""
        from symcausal.write.pictures.svg import graph_svg

        return graph_svg(self.diagram, self._marks(**marks))

    def to_tikz(self, *, width: float | None = None, **marks: Any) -> str:
        """The picture of `to_svg`, for LaTeX. It fits a line of `width` points."""
        from symcausal.write.pictures.tikz import graph_tikz

        return graph_tikz(self.diagram, self._marks(**marks), width)

    def _marks(
        self,
        given: Variables | None = None,
        path: "Path | None" = None,
        hedge: Sequence[Variables] = (),
        cut_into: Variables = (),
        cut_out_of: Variables = (),
        split: Sequence[tuple[str, str]] = (),
    ) -> "Marks":
        from symcausal.write.pictures.marks import Marks

        def names(variables: Variables) -> tuple[str, ...]:
            return self.diagram.names_in(mask(self.diagram, variables))

        if isinstance(path, str):
            raise InputError(
                "the path to highlight is text", advice="pass the path of an answer from separated"
            )
        shaded = self.diagram.notes.adjusted if given is None else names(given)
        forests = [names(forest) for forest in ([hedge] if isinstance(hedge, str) else hedge)]
        return Marks(shaded, path, tuple(forests), names(cut_into), names(cut_out_of), split=tuple(split))

    def _repr_svg_(self) -> str | None:
        from symcausal.write.pictures.picture import fits_inline

        return self.to_svg() if fits_inline(self.diagram) else None

    def _content(self) -> tuple[frozenset[Any], ...]:
        graph = self.diagram
        return tuple(
            map(frozenset, (graph.names, graph.directed, map(frozenset, graph.bidirected), self.latent))
        )

    def __eq__(self, other: object) -> bool:
        """The same variables, edges and latent variables, in whatever order or format."""
        return self._content() == other._content() if isinstance(other, Graph) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._content())

    def __str__(self) -> str:
        return graph_formats.graph_text(self.diagram)

    def __repr__(self) -> str:
        return f"Graph({str(self)!r})"


GraphLike = Graph | str | PathLike[str] | NetworkxGraph | Iterable[Sequence[object]]

_FILE_NAME = re.compile(r"[\w./\\-]+\.(csv|tsv|dot|gv|dag|dagitty|mmd|md|txt|graph)")


def as_graph(graph: GraphLike) -> Graph:
    """What every `graph=` argument accepts."""
    return graph if isinstance(graph, Graph) else Graph(graph)


def names_a_file(text: str) -> bool:
    """Whether an argument is a file that exists, or can only be meant as one."""
    return os.path.exists(text) or bool(re.fullmatch(r"[^<>;{(\n|⊥→←↔]*(\.[A-Za-z]\w*|/[^<>;{(\n|]*)", text))


def graph_from_argument(text_or_path: str) -> Graph:
    """What `--graph` accepts: a file if there is one of that name, and otherwise the graph itself."""
    return Graph.read(text_or_path) if names_a_file(text_or_path) else Graph(text_or_path)
