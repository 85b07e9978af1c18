"""What identification finds."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Literal, NamedTuple

from symcausal.base.records import record
from symcausal.expr.nodes import Expr, Prob
from symcausal.identification.lemmas import Outline

if TYPE_CHECKING:
    from symcausal.model.witness import Witness


class Candidate(NamedTuple):
    formula: Expr
    name: str | None = None
    through: tuple[str, ...] = ()  # the adjustment set, or the mediators
    outline: Callable[[], Outline] | None = None  # of its proof


@record
class NamedHedge:
    """The variables of two districts with the same roots. Only the larger holds any of `treatments`."""

    term: Prob
    larger: tuple[str, ...]
    smaller: tuple[str, ...]
    treatments: tuple[str, ...]
    roots: tuple[str, ...]


@record
class Identification:
    """`cause` says why the query is not identifiable, where no hedge does, or why it is undecided."""

    verdict: Literal["identified", "not_identifiable", "undecided"]
    estimand: Candidate | None = None
    hedge: NamedHedge | None = None
    cause: str | None = None
    witness: "Witness | None" = None

    @property
    def formula(self) -> Expr | None:
        return self.estimand.formula if self.estimand else None

    @property
    def limit(self) -> str | None:
        return self.cause if self.verdict == "undecided" else None


class Blocked(Exception):
    """A term has no formula. `is_certain` if a complete algorithm says so."""

    def __init__(self, cause: str | None, is_certain: bool, hedge: NamedHedge | None = None) -> None:
        self.cause = cause
        self.is_certain = is_certain
        self.hedge = hedge
        self.is_whole = False  # whether the query, though written in several terms, equals this one
