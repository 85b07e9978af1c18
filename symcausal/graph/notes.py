"""What a graph's file says beyond its edges and latent variables."""

from collections.abc import Container, Iterable, Mapping
from typing import NamedTuple

from symcausal.expr.names import Names, fold

Point = tuple[float, float]


class Notes(NamedTuple):
    """Roles, positions (y runs down the page) and labels. None of them changes what the graph implies."""

    exposure: tuple[str, ...]
    outcome: tuple[str, ...]
    adjusted: tuple[str, ...]
    selected: tuple[str, ...]
    positions: Mapping[str, Point]
    labels: Mapping[str, str]
    missing: Mapping[str, str] = {}  # each variable that is seen only where its indicator is 1

    def only(self, names: Container[str]) -> "Notes":
        exposure, outcome, adjusted, selected = (tuple(n for n in role if n in names) for role in self[:4])
        positions = {name: point for name, point in self.positions.items() if name in names}
        labels = {name: label for name, label in self.labels.items() if name in names}
        missing = {name: by for name, by in self.missing.items() if name in names and by in names}
        return Notes(exposure, outcome, adjusted, selected, positions, labels, missing)


NO_NOTES = Notes((), (), (), (), {}, {})


class LabelledNames(Names):
    """A label finds its variable too, where no name does and no other variable has that label."""

    def __init__(self, variables: Iterable[str], labels: Mapping[str, str]) -> None:
        super().__init__(variables)
        self._labelled: dict[str, str | None] = {}
        for name, label in labels.items():
            self._labelled[fold(label)] = None if fold(label) in self._labelled else name

    def find(self, spelling: str) -> str | None:
        return super().find(spelling) or (self._labelled.get(fold(spelling)) if self._labelled else None)
