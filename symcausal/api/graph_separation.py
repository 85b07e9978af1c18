"""Answers about d-separation."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from symcausal.api.graph_answers import (
    Answer,
    Listing,
    VariableSet,
    caveats,
    claim_record,
    counted,
    inline_svg,
    spelled,
)
from symcausal.base import limits
from symcausal.base.errors import InputError
from symcausal.expr.names import quoted
from symcausal.expr.nodes import Independence
from symcausal.graph.independencies import all_independencies, pair_independencies
from symcausal.graph.mixed import MixedGraph
from symcausal.graph.paths import Triple, all_paths, given_descendants, triples
from symcausal.graph.separation import Path, connected, lists_separated, open_path


def _given(names: tuple[str, ...]) -> str:
    return " given " + (", ".join(map(quoted, names)) or "nothing")


def _sorted_names(graph: MixedGraph, mask: int) -> tuple[str, ...]:
    return tuple(sorted(graph.names_in(mask)))


class ExplainedPath(NamedTuple):
    path: Path
    triples: tuple[Triple, ...]

    @property
    def is_open(self) -> bool:
        return all(triple.is_open for triple in self.triples)

    def __str__(self) -> str:
        states = ("blocked", "open")
        steps = (
            f"  {step.path}: {step.kind}, {states[step.is_open]}: {step.reason}" for step in self.triples
        )
        return "\n".join([f"{states[self.is_open]}: {self.path}", *steps])

    def to_dict(self) -> dict[str, Any]:
        return {
            "path": str(self.path),
            "variables": list(self.path.variables),
            "arrows": list(self.path.arrows),
            "open": self.is_open,
            "triples": [
                {
                    "variables": list(step.path.variables),
                    "kind": step.kind,
                    "open": step.is_open,
                    "reason": step.reason,
                }
                for step in self.triples
            ],
        }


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
        return Independence(*(tuple(self.graph.names[variable] for variable in own) for own in self.sets))

    @cached_property
    def path(self) -> Path | None:
        claim = self.claim
        return None if self.separated else open_path(self.graph, Independence(claim.y, claim.x, claim.given))

    def paths(self, limit: int | None = limits.LISTED) -> "Paths":
        """Every path between the sets, with each triple on it explained."""
        return Paths(self, limit)

    def lines(self) -> list[str]:
        if self.separated:
            return [f"separated: the graph implies {spelled(self.claim)}"]
        return [
            f"connected: the graph doesn't imply {spelled(self.claim)}",
            f"  open path: {self.path}",
            "  (dependence is possible, not implied)",
        ]

    def record(self) -> dict[str, Any]:
        return {
            "verdict": "separated" if self.separated else "connected",
            "separated": self.separated,
            **claim_record(self.claim),
            "path": self.path and str(self.path),
        }

    def notes(self) -> list[str]:
        return caveats(self.graph, self.claim.given)

    def picture(self) -> str | None:
        return inline_svg(self.graph, given=self.claim.given, path=self.path)


class Paths(Listing[ExplainedPath]):
    def __init__(self, separation: Separation, limit: int | None) -> None:
        super().__init__(limit)
        self.separation = separation

    def _generate(self) -> Iterator[ExplainedPath]:
        graph, (xs, ys, _) = self.separation.graph, self.separation.sets
        nearest = given_descendants(graph, self.separation.claim.given)
        return (ExplainedPath(path, triples(path, nearest)) for path in all_paths(graph, set(xs), set(ys)))

    def lines(self) -> list[str]:
        paths, is_complete = self.shown()
        listed = (
            counted(list(map(str, paths)), is_complete, "path", "paths") if paths else ["no path joins them"]
        )
        return self.separation.lines() + listed

    def record(self) -> dict[str, Any]:
        paths, is_complete = self.shown()
        return self.separation.record() | {
            "paths": [path.to_dict() for path in paths],
            "complete": is_complete,
        }

    def notes(self) -> list[str]:
        return self.separation.notes()

    def picture(self) -> str | None:
        return self.separation.picture()


class Connection(Answer):
    """The `variables` that are d-connected to a set. Iterating gives their names."""

    def __init__(self, graph: MixedGraph, xs: int, given: int) -> None:
        self.graph = graph
        self.x, self.given = _sorted_names(graph, xs), _sorted_names(graph, given)
        self.variables = VariableSet(graph.names_in(connected(graph, xs, given)))

    def __bool__(self) -> bool:
        return bool(self.variables)

    def __iter__(self) -> Iterator[str]:
        return iter(self.variables)

    def __len__(self) -> int:
        return len(self.variables)

    def lines(self) -> list[str]:
        x, found = (", ".join(map(quoted, names)) for names in (self.x, self.variables))
        return [f"d-connected to {x}{_given(self.given)}: {found or 'no variable'}"]

    def record(self) -> dict[str, Any]:
        return {"x": list(self.x), "given": list(self.given), "connected": list(self.variables)}

    def notes(self) -> list[str]:
        return caveats(self.graph, self.given)

    def picture(self) -> str | None:
        return inline_svg(self.graph, given=self.given)


class Independencies(Listing[Independence]):
    def __init__(self, graph: MixedGraph, observed: int, every: bool, limit: int | None) -> None:
        super().__init__(limit)
        self.graph, self.observed, self.every = graph, observed, every
        free = (graph.everything & ~graph.latent & ~observed).bit_count()
        if every and free > limits.ALL_INDEPENDENCIES_VARIABLES:
            raise InputError(
                f"every set is tried for at most {limits.ALL_INDEPENDENCIES_VARIABLES} variables, "
                f"not {free:,}",
                advice="list the minimal statements instead",
            )

    def _generate(self) -> Iterator[Independence]:
        return (all_independencies if self.every else pair_independencies)(self.graph, self.observed)

    def lines(self) -> list[str]:
        claims, is_complete = self.shown()
        observed = ", ".join(map(quoted, _sorted_names(self.graph, self.observed)))
        setting = f" with {observed} observed" * bool(observed)
        if not claims:
            return [f"the graph implies no independence{setting}"]
        return counted(list(map(spelled, claims)), is_complete, "independence", "independencies", setting)

    def record(self) -> dict[str, Any]:
        claims, is_complete = self.shown()
        return {
            "observed": list(_sorted_names(self.graph, self.observed)),
            "independencies": list(map(claim_record, claims)),
            "complete": is_complete,
        }

    def notes(self) -> list[str]:
        return caveats(self.graph, self.graph.names_in(self.observed))

    def picture(self) -> str | None:
        return inline_svg(self.graph, given=self.graph.names_in(self.observed))
