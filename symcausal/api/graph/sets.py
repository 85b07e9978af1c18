"""Answers about separators, adjustment sets and front-door sets."""

from collections.abc import Iterator

from symcausal.api.graph.answers import Answer, Listing
from symcausal.api.graph.names import Variables, disjoint
from symcausal.base.errors import InputError
from symcausal.graph.adjustment import optimal_set
from symcausal.graph.criteria import CRITERIA
from symcausal.graph.effort import Effort
from symcausal.graph.instruments import instruments
from symcausal.graph.mixed import MixedGraph, mask_of
from symcausal.graph.set_questions import RELATIVES, SetQuestion, VariableSet, relatives
from symcausal.write.views import graphs
from symcausal.write.views.graphs import GraphView


class FoundSet(Answer):
    """Truthy if a set exists, even the empty one. `variables` is None if none does."""

    def __init__(self, question: SetQuestion, quality: str, found: int | None) -> None:
        self.question, self.quality = question, quality
        self.variables = None if found is None else question.named(found)

    def __bool__(self) -> bool:
        return self.variables is not None

    def _view(self) -> GraphView:
        return graphs.found_set(self.question, self.quality, self.variables)


class MinimalSets(Listing[VariableSet]):
    """An iterator of the minimal sets of names. Truthy if there is one, even the empty set."""

    def __init__(self, question: SetQuestion, limit: int | None) -> None:
        super().__init__(limit)
        self.question = question

    def _generate(self, effort: Effort) -> Iterator[VariableSet]:
        return map(self.question.named, self.question.search().minimal(effort))

    def first(self) -> FoundSet:
        """One minimal set, in linear time."""
        return FoundSet(self.question, "minimal", self.question.search().first())

    def smallest(self) -> FoundSet:
        """A set with the fewest variables, without listing the others."""
        return FoundSet(self.question, "smallest", self.question.search().smallest())

    def optimal(self) -> VariableSet | None:
        """The adjustment set with the least asymptotic variance in every model, if the graph shows one."""
        if self.question.criterion[:2] != CRITERIA["adjustment set"][:2]:
            raise InputError("only a plain adjustment set, for the total effect, can be optimal")
        found = optimal_set(*self.question[1:])
        return None if found is None else self.question.named(found)

    def shown(self) -> tuple[list[VariableSet], bool]:
        sets, is_complete = super().shown()
        return sorted(sets, key=lambda names: (len(names), list(names))), is_complete

    def _view(self) -> GraphView:
        return graphs.minimal_sets(self.question, *self.shown())


class OptimalSet(Answer):
    """What the command prints of `MinimalSets.optimal()`."""

    def __init__(self, sets: MinimalSets) -> None:
        self.sets, self.variables = sets, sets.optimal()

    def __bool__(self) -> bool:
        return self.variables is not None

    def _view(self) -> GraphView:
        return graphs.optimal_set(self.sets.question, self.variables, exists=bool(self.sets))


class Instruments(Listing[tuple[str, VariableSet]]):
    """An iterator of each instrument with the set that it needs conditioned on."""

    def __init__(self, question: SetQuestion, limit: int | None) -> None:
        super().__init__(limit)
        if question.xs.bit_count() > 1 or question.ys.bit_count() > 1:
            raise InputError("an instrument is for the effect of one variable on one other")
        self.question = question

    def _generate(self, effort: Effort) -> Iterator[tuple[str, VariableSet]]:
        graph, named = self.question.graph, self.question.named
        found = instruments(graph, self.question.xs, self.question.ys)
        return ((graph.names_in(instrument)[0], named(given)) for instrument, given in found)

    def _view(self) -> GraphView:
        return graphs.instruments(self.question, *self.shown())


class Relatives(Answer):
    """What the command prints of `parents`, `children`, `ancestors` and `descendants`."""

    def __init__(self, graph: MixedGraph, variables: Variables) -> None:
        (start,) = disjoint(graph, 1, variables)
        self.x = VariableSet(graph.names_in(mask_of(start)))
        self.found = {kind: relatives(graph, start, kind) for kind in RELATIVES}

    def __bool__(self) -> bool:
        return True

    def _view(self) -> GraphView:
        lines = [f"{kind}: {names}" for kind, names in self.found.items()]
        return GraphView(
            lines, {"x": list(self.x), **{kind: list(names) for kind, names in self.found.items()}}
        )


class SetVerdict(Answer):
    """Truthy if the set is valid; then `smaller` is any part of it that is. Otherwise `fault` says why."""

    def __init__(self, question: SetQuestion, zs: int) -> None:
        self.question, self.variables = question, question.named(zs)
        self.fault, self.smaller = question.judge(zs)

    def __bool__(self) -> bool:
        return self.fault is None

    def _view(self) -> GraphView:
        return graphs.set_verdict(self.question, self.variables, self.fault, self.smaller)
