"""What a worksheet claims, as the readers hand it to the checker."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from symcausal.errors import InputError, Place
from symcausal.expr.names import Names
from symcausal.expr.nodes import Expr, Independence, Prob
from symcausal.kernel.setting import Setting

if TYPE_CHECKING:
    from symcausal.checker.knowledge import Knowledge


@dataclass(frozen=True)
class Reason:
    """The words after `by`, and the rules, theorems and independencies found in them."""

    text: str
    cited: tuple[str, ...] = ()
    independencies: tuple[Independence, ...] = ()


@dataclass(frozen=True)
class Link:
    """One `=` or `!=` of a chain. An independence claim is the equation that it amounts to."""

    left: Expr
    right: Expr
    place: Place
    affirmed: bool = True
    reason: Reason | None = None
    independence: Independence | None = None
    uses_definition: bool = False
    is_approximate: bool = False  # written with ≈
    is_first: bool = False  # of its chain


@dataclass(frozen=True)
class Unreadable:
    """A link with a side that couldn't be read."""

    place: Place
    error: InputError
    alone: Expr | None = None  # an expression that was read, but that nothing follows


@dataclass(frozen=True)
class Chain:
    line: int
    links: tuple[Link | Unreadable, ...]
    setting: Setting
    names: Names
    given: tuple[Prob, ...] = ()
    knowledge: "Knowledge | None" = None
    written: str = ""  # its lines, joined
    graph_origin: str = ""  # where the graph came from, such as "--graph" or "the dagitty graph on line 4"
    query: Expr | None = None  # what a problem file asks to be derived


class Reading(NamedTuple):
    """What a file claims. In a document, unlike a worksheet, a line that can't be read is not bad input."""

    chains: Sequence[Chain]
    is_document: bool = False
    passed_over: int = 0  # pieces of mathematics that aren't probability
    notes: Sequence[str] = ()
