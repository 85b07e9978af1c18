"""Answers about d-separation."""

from collections.abc import Iterator
from functools import cached_property

from symcausal.api.graph.answers import Answer, Listing
from symcausal.base import limits
from symcausal.base.errors import InputError
from symcausal.expr.nodes import Independence
from symcausal.graph.effort import Effort
from symcausal.graph.independencies import all_independencies, pair_independencies
from symcausal.graph.mixed import MixedGraph
from symcausal.graph.paths import all_paths, given_descendants, triples
from symcausal.graph.separation import Path, connected, lists_separated, open_path
from symcausal.graph.set_questions import VariableSet
from symcausal.write.views import graphs
from symcausal.write.views.graphs import ExplainedPath, GraphView


class Separation(Answer):
    """Truthy if the sets are d-separated. Otherwise `path` is a shortest open path, found when first used."""

    def __init__(self, graph: MixedGraph, xs: list[int], ys: list[int], given: list[int]) -> None:
        self.graph = graph
        self.sets = xs, ys, given
        self.separated = lists_separated(graph, xs, ys, given)

    def __bool__(self) -> bool:
        return self.separated

    @cached_property
    def claim(self) -> Independence:
        return Independence(*(tuple(self.graph.names[variable] for variable in each) for each in self.sets))

    @cached_property
    def path(self) -> Path | None:
        claim = self.claim
        return None if self.separated else open_path(self.graph, Independence(claim.y, claim.x, claim.given))

    def paths(self, limit: int | None = limits.LISTED) -> "Paths":
        """Every path between the sets, with each triple on it explained."""
        return Paths(self, limit)

    def _view(self) -> GraphView:
        return graphs.separation(self.graph, self.claim, self.path)


class Paths(Listing[ExplainedPath]):
    def __init__(self, separation: Separation, limit: int | None) -> None:
        super().__init__(limit)
        self.separation = separation

    def _generate(self, effort: Effort) -> Iterator[ExplainedPath]:
        graph, (xs, ys, _) = self.separation.graph, self.separation.sets
        nearest = given_descendants(graph, self.separation.claim.given)
        return (
            ExplainedPath(path, triples(path, nearest)) for path in all_paths(graph, set(xs), set(ys), effort)
        )

    def _view(self) -> GraphView:
        return graphs.paths(self.separation._view(), *self.shown())


class Connection(Answer):
    """The `variables` that are d-connected to a set. Iterating gives their names."""

    def __init__(self, graph: MixedGraph, xs: int, given: int) -> None:
        self.graph = graph
        self.x, self.given = (tuple(sorted(graph.names_in(mask))) for mask in (xs, given))
        self.variables = VariableSet(graph.names_in(connected(graph, xs, given)))

    def __bool__(self) -> bool:
        return bool(self.variables)

    def __iter__(self) -> Iterator[str]:
        return iter(self.variables)

    def __len__(self) -> int:
        return len(self.variables)

    def _view(self) -> GraphView:
        return graphs.connection(self.graph, self.x, self.given, self.variables)


class Independencies(Listing[Independence]):
    def __init__(self, graph: MixedGraph, observed: int, every: bool, limit: int | None) -> None:
        super().__init__(limit)
        self.graph, self.observed, self.every = graph, observed, every
        free, most = (
            (graph.everything & ~graph.latent & ~observed).bit_count(),
            limits.ALL_INDEPENDENCIES_VARIABLES,
        )
        if every and free > most:
            message = f"every set is tried for at most {most} variables, not {free:,}"
            raise InputError(message, advice="list the minimal statements instead")

    def _generate(self, effort: Effort) -> Iterator[Independence]:
        return (all_independencies if self.every else pair_independencies)(self.graph, self.observed, effort)

    def _view(self) -> GraphView:
        return graphs.independencies(self.graph, sorted(self.graph.names_in(self.observed)), *self.shown())
