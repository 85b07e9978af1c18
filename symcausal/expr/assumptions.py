"""What can be assumed: by a declaration, by a document's premise, or as the need of a step."""

from dataclasses import dataclass
from typing import Literal

from symcausal.expr.nodes import Constant, Expr, Independence

Comparison = Literal["=", "<=", "<", ">=", ">"]


@dataclass(frozen=True, slots=True)
class Relation:
    """Between probabilities, means, functions and numbers, at all values of the free symbols."""

    left: Expr
    sign: Comparison
    right: Expr


@dataclass(frozen=True, slots=True)
class UnitRelation:
    """Between variables, for every unit: `Y = b X + U`. Each side is like the body of an expectation."""

    left: Expr
    sign: Comparison
    right: Expr


@dataclass(frozen=True, slots=True)
class Values:
    """A variable takes just these values."""

    variable: str
    values: tuple[Constant, ...]


@dataclass(frozen=True, slots=True)
class Arrows:
    """Edges of a graph."""

    directed: tuple[tuple[str, str], ...]
    bidirected: tuple[tuple[str, str], ...] = ()
    variables: tuple[str, ...] = ()  # any that may have no edge


Assumption = Independence | Relation | UnitRelation | Values | Arrows
