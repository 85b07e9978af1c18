"""Answers about separators, adjustment sets and front-door sets."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from symcausal.api.graph_answers import Answer, Listing, VariableSet, caveats, counted, inline_svg
from symcausal.expr.names import quoted
from symcausal.graph.criteria import Criterion, Fault
from symcausal.graph.cuts import Cuts
from symcausal.graph.mixed import MixedGraph


class SetQuestion(NamedTuple):
    criterion: Criterion
    graph: MixedGraph
    xs: int
    ys: int
    include: int = 0
    exclude: int = 0

    def search(self) -> Cuts:
        return self.criterion.search(*self[1:])

    def obstacle(self) -> Fault:
        return self.criterion.obstacle(*self[1:])

    def named(self, mask: int) -> VariableSet:
        return VariableSet(self.graph.names_in(mask))

    def subject(self) -> str:
        x, y, include, exclude = (", ".join(map(quoted, self.named(mask))) for mask in self[2:])
        forced = f", with {include}" * bool(include) + f", without {exclude}" * bool(exclude)
        return f" {self.criterion.relation.format(x, y)}{forced}"

    def none_exists(self) -> list[str]:
        return [f"there is no {self.criterion.name}{self.subject()}", f"  {self.obstacle()}"]

    def record(self, exists: bool) -> dict[str, Any]:
        masks = zip(("x", "y", "include", "exclude"), self[2:], strict=True)
        return {
            "kind": self.criterion.name,
            **{key: list(self.named(mask)) for key, mask in masks},
            "exists": exists,
            "reason": None if exists else str(self.obstacle()),
        }

    def notes(self) -> list[str]:
        return caveats(self.graph, self.named(self.include))

    def picture(self, found: VariableSet | None) -> str | None:
        if found is None:
            return inline_svg(self.graph, path=self.obstacle().path)
        return inline_svg(self.graph, given=found)


def _shown(names: VariableSet) -> str:
    return repr(names) + " (the empty set)" * (not names)


class FoundSet(Answer):
    """Truthy if a set exists, even the empty one. `variables` is None if none does."""

    def __init__(self, question: SetQuestion, quality: str, found: int | None) -> None:
        self.question, self.quality = question, quality
        self.variables = None if found is None else question.named(found)

    def __bool__(self) -> bool:
        return self.variables is not None

    def lines(self) -> list[str]:
        question = self.question
        if self.variables is None:
            return question.none_exists()
        return [f"a {self.quality} {question.criterion.name}{question.subject()}: {_shown(self.variables)}"]

    def record(self) -> dict[str, Any]:
        return self.question.record(bool(self)) | {
            "set": None if self.variables is None else list(self.variables)
        }

    def notes(self) -> list[str]:
        return self.question.notes()

    def picture(self) -> str | None:
        return self.question.picture(self.variables)


class MinimalSets(Listing[VariableSet]):
    """An iterator of the minimal sets of names. Truthy if there is one, even the empty set."""

    def __init__(self, question: SetQuestion, limit: int | None) -> None:
        super().__init__(limit)
        self.question = question

    def _generate(self) -> Iterator[VariableSet]:
        return map(self.question.named, self.question.search())

    def first(self) -> FoundSet:
        """One minimal set, in linear time."""
        return FoundSet(self.question, "minimal", self.question.search().first())

    def smallest(self) -> FoundSet:
        """A set with the fewest variables, without listing the others."""
        return FoundSet(self.question, "smallest", self.question.search().smallest())

    def shown(self) -> tuple[list[VariableSet], bool]:
        sets, is_complete = super().shown()
        return sorted(sets, key=lambda names: (len(names), list(names))), is_complete

    def lines(self) -> list[str]:
        if not self:
            return self.question.none_exists()
        sets, is_complete = self.shown()
        name = f"minimal {self.question.criterion.name}"
        return counted(list(map(_shown, sets)), is_complete, name, f"{name}s", self.question.subject())

    def record(self) -> dict[str, Any]:
        sets, is_complete = self.shown()
        return self.question.record(bool(sets)) | {"sets": list(map(list, sets)), "complete": is_complete}

    def notes(self) -> list[str]:
        return self.question.notes()

    def picture(self) -> str | None:
        return self.question.picture(self.shown()[0][0] if self else None)


class SetVerdict(Answer):
    """Truthy if the set is valid; then `smaller` is any part of it that is. Otherwise `fault` says why."""

    def __init__(self, question: SetQuestion, zs: int) -> None:
        self.question = question
        self.variables = question.named(zs)
        self.fault = question.criterion.fault(question.graph, question.xs, question.ys, zs)
        part = (
            None
            if self.fault
            else question._replace(exclude=question.graph.everything & ~zs).search().first()
        )
        self.smaller = None if part is None or part == zs else question.named(part)

    def __bool__(self) -> bool:
        return self.fault is None

    def lines(self) -> list[str]:
        what = f"a valid {self.question.criterion.name}{self.question.subject()}"
        if self.fault:
            return [f"no: {self.variables} is not {what}", f"  {self.fault}"]
        size = "it is minimal" if self.smaller is None else f"{_shown(self.smaller)} is enough"
        return [f"yes: {self.variables} is {what}", f"  {size}"]

    def record(self) -> dict[str, Any]:
        question, fault = self.question, self.fault
        return {
            "kind": question.criterion.name,
            "x": list(question.named(question.xs)),
            "y": list(question.named(question.ys)),
            "set": list(self.variables),
            "valid": fault is None,
            "minimal": fault is None and self.smaller is None,
            "reason": fault and fault.reason,
            "path": fault and fault.path and str(fault.path),
        }

    def notes(self) -> list[str]:
        return caveats(self.question.graph, self.variables)

    def picture(self) -> str | None:
        return inline_svg(self.question.graph, given=self.variables, path=self.fault and self.fault.path)
