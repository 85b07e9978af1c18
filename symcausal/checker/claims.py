"""What a worksheet claims, as the readers hand it to the checker."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from symcausal.base import limits
from symcausal.base.errors import InputError, Place
from symcausal.base.records import record
from symcausal.expr.assumptions import Assumption
from symcausal.expr.names import Names
from symcausal.expr.nodes import Expr, Independence, Prob, Symbol
from symcausal.kernel.setting import Setting

if TYPE_CHECKING:
    from symcausal.numeric.knowledge import Knowledge


@record
class Reason:
    """The words after `by`, and the rules, theorems and independencies found in them."""

    text: str
    cited: tuple[str, ...] = ()
    independencies: tuple[Independence, ...] = ()


@record
class Premise:
    """What a document establishes without deriving it. A definition has no `assumption`: it is written in."""

    assumption: Assumption | None
    place: Place
    text: str  # as a declaration
    is_factorization: bool = False  # its arrows give independencies, and say nothing of causes
    is_drawn: bool = False
    is_hedged: bool = False  # the text mentions it, and may not assert it as it stands


class Skipped(NamedTuple):
    """A relation between probabilities or means that is neither a step nor a premise."""

    place: Place
    code: str


class Alternative(NamedTuple):
    """Another way to read a link."""

    left: Expr
    right: Expr
    description: str  # such as "the sum reaches past the minus sign"
    is_guess: bool = False


@record
class Link:
    """One relation of a chain. An independence claim is the equation that it amounts to."""

    left: Expr
    right: Expr
    place: Place
    affirmed: bool = True
    reason: Reason | None = None
    independence: Independence | None = None
    uses_definition: bool = False
    is_approximate: bool = False  # written with ≈
    is_first: bool = False  # of its chain
    relation: Literal["=", "<=", "<", ">=", ">", "propto"] = "="
    varying: tuple[Symbol, ...] = ()  # of a proportion: what the ratio of its sides may not depend on
    alternatives: tuple[Alternative, ...] = ()  # the link is refuted only if each of these is too
    # Why a counterexample to this reading may be none to what was written. A proof still stands.
    abstraction: str = ""
    guess: str = ""  # what this reading takes for granted, so that a proof of it is none of what was written
    cases: tuple[tuple[Expr, Expr], ...] = ()  # of a claim for every length: small ones, which can refute it
    is_inductive: bool = False  # the sides are the step of an induction, and the cases are its base
    entries: tuple[tuple[Expr, Expr], ...] = ()  # between vectors: the pairs of entries after the first
    provisos: tuple[Assumption, ...] = ()  # under which the reading is what was written
    # Values of the indices that the reading leaves out, and the sides there. A proof must hold at each.
    corners: tuple[tuple[str, tuple[Expr, Expr] | None], ...] = ()
    has_matrices: bool = False  # perhaps, and a proof for numbers is none for them
    is_supposed: bool = False  # marked as a definition, so it is a premise unless it follows
    is_fragment: bool = False  # the layout leaves it unclear whether this is what the author claims
    is_redefinition: bool = False  # its left side is a name's old meaning, and its right the new
    shown: tuple["Shown", "Shown"] | None = None  # the sides in the author's notation, where that is shorter


class Shown(NamedTuple):
    text: str
    latex: str


@record
class Unreadable:
    """A link with a side that couldn't be read."""

    place: Place
    error: InputError
    alone: Expr | None = None  # an expression that was read, but that nothing follows


@record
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
    is_open: bool = False  # in a document, whose prose may supply what the setting lacks
    premises: tuple[Premise, ...] = ()  # in scope, beside what the setting declares
    section: int = 0  # chains with one number share their variables, and may use each other's results


class Reading(NamedTuple):
    """What a file claims. In a document, unlike a worksheet, a line that can't be read is not bad input."""

    chains: Sequence[Chain]
    is_document: bool = False
    passed_over: int = 0  # pieces of mathematics that aren't probability
    notes: Sequence[str] = ()
    premises: Sequence[Premise] = ()
    skipped: Sequence[Skipped] = ()
    work_left: float = limits.FILE_WORK  # of the file's allowance, for judging
