"""What a tree is read against, where in it a name stands, and what reading it finds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from symcausal.base.records import record
from symcausal.base.source import Source
from symcausal.elaborate.survey.usage import Usage
from symcausal.expr.assumptions import Assumption, Values
from symcausal.expr.domains import Domains
from symcausal.expr.names import Names
from symcausal.expr.nodes import Constant, Events, Expr, Symbol, Value
from symcausal.graph.mixed import MixedGraph
from symcausal.syntax.notation import Atom, Notation

SAMPLE_POINT = "ω"  # an indexed random variable is a function of its index and of this
INDEX_MARK = "#index"  # of the symbol that a sum over an index binds
COUNTS = "n["  # starts the name of the function that counts the terms of a sum over an index
ANY_LENGTH = "ℓ"  # the last index of a sum or product that doesn't give one

Signature = tuple[str, tuple[str, ...]]  # an outcome, and the treatments in its subscript


class Index(NamedTuple):
    """A place in an indexed family, such as `3`, `t` or `t-1`."""

    letter: str
    offset: int = 0

    def plus(self, steps: int) -> "Index":
        return Index(self.letter, self.offset + steps)

    def __str__(self) -> str:
        return (
            f"{self.letter}{self.offset:+}"
            if self.letter and self.offset
            else self.letter or str(self.offset)
        )


class Reference(NamedTuple):
    """A name, resolved.

    `value` is set where the name itself says which value, as `B_2` of a partition does.
    """

    symbol: Symbol
    world: Events = ()
    value: Value | None = None


class Definition(NamedTuple):
    """A name for an expression. Its tree is read where the name is used, as if it were written out there."""

    parameters: tuple[Atom, ...]
    body: Notation
    source: Source
    earlier: Mapping[str, "Definition"]  # those that the body may use


@record
class Context:
    """The declarations in force, and how the formulas around use their names."""

    names: Names
    domains: Domains = field(default_factory=Domains)
    graph: MixedGraph | None = None
    definitions: Mapping[str, Definition] = field(default_factory=dict)
    constants: frozenset[str] = frozenset()
    functions: frozenset[str] = frozenset()
    indices: frozenset[str] = frozenset()
    signatures: tuple[Signature, ...] = ()
    events: frozenset[str] = frozenset()  # the variables whose bare name says that they are true
    event_names: frozenset[str] = frozenset()  # likewise, but only as spelled here
    many_valued: frozenset[str] = frozenset()  # the variables that facts give a value other than 0 and 1
    is_document: bool = False  # nothing need be declared
    has_parameters: bool = False  # an undefined name is a constant, as on the right of a fact
    section: Usage | None = None
    document: Usage | None = None


class Scope(NamedTuple):
    """Where a name stands."""

    depth: int = 0
    bound: frozenset[Symbol] = frozenset()
    aliases: Mapping[str, Symbol] = {}  # summed names that aren't a variable's, as in sum_i P(X=i)
    indices: Mapping[str, Index] = {}  # index letters that have been given a place
    in_mean: bool = False  # inside E[...] a capital is the random variable itself
    small_is_random: bool = False  # as in E[y|x]
    is_set: bool = False  # by an intervention
    held: frozenset[Symbol] = frozenset()  # the bound values that a capital stands for, even in a mean
    averaged: frozenset[Symbol] = frozenset()  # the bound values that are named under an E

    def averaging(self, small_is_random: bool = False, held: frozenset[Symbol] = frozenset()) -> "Scope":
        """Inside a mean, where each capital is random unless it is `held`."""
        return self._replace(in_mean=True, small_is_random=small_is_random, held=held)

    def binding(self, symbol: Symbol, aliases: Mapping[str, Symbol], is_held: bool) -> "Scope":
        """Under a sum over the symbol."""
        depth, bound, _, indices, in_mean, small_is_random, is_set, held, averaged = self
        held = held | {symbol} if is_held else held - {symbol} if held else held
        return Scope(
            depth, bound | {symbol}, aliases, indices, in_mean, small_is_random, is_set, held, averaged
        )

    def deeper(self, levels: int = 1) -> "Scope":
        return Scope(self.depth + levels, *self[1:])


@dataclass
class ChainFacts:
    """What must be known of a whole chain to read any of it.

    A first reading finds it, and a second uses it.
    """

    events: dict[str, Constant] = field(default_factory=dict)  # those that are events, with their true values
    fonts: dict[str, set[str]] = field(default_factory=dict)  # of each stem
    cuts: dict[str, set[Index]] = field(default_factory=dict)  # where each family's ranges start and stop
    places: dict[str, set[Index]] = field(default_factory=dict)  # in the scripts of variables and constants
    ranges: dict[str, set[tuple[Index, Index]]] = field(default_factory=dict)
    samples: dict[str, dict[Symbol, None]] = field(default_factory=dict)  # what varies with each summed index
    members: dict[str, dict[Symbol, None]] = field(default_factory=dict)  # of each family, as written
    random_samples: set[str] = field(default_factory=set)  # the indices that are summed under a mean
    drawn: set[Symbol] = field(default_factory=set)  # those of the samples that are capitals under a mean
    scores: set[str] = field(default_factory=set)  # functions that are conditioned on, and read as variables
    has_vector: bool = False
    apart: set[Symbol] = field(default_factory=set)  # set where the condition has the capital, as in Y_a|A
    settings: set[Symbol] = field(default_factory=set)  # in any world

    @property
    def matter(self) -> bool:
        has_fonts = any(len(fonts) > 1 for fonts in self.fonts.values())
        return bool(
            self.events
            or self.ranges
            or self.samples
            or self.random_samples
            or self.scores
            or self.apart
            or has_fonts
        )


@dataclass
class SideNotes:
    """What reading one side showed."""

    choices: dict[str, list[str]] = field(default_factory=dict)  # each doubt's readings, the likeliest first
    abstraction: str = ""  # why a counterexample to the reading may be none to what was written
    uses_definition: bool = False
    has_guessed_order: bool = False  # of two index letters
    has_transpose: bool = False  # a primed capital outside every probability
    bodies: dict[object, tuple[Expr, int]] = field(default_factory=dict)  # of definitions, with their sizes
    references: dict[object, Reference] = field(default_factory=dict)  # of the names with no scripts
    is_lowered: bool = False  # the expression is no longer in the author's notation
    values: dict[str, tuple[Constant, ...]] = field(default_factory=dict)  # that a sum's limits give
    partitions: list[Values] = field(default_factory=list)  # events that were read as one variable's values
    provisos: list[Assumption] = field(default_factory=list)  # under which a sum with limits is a whole one
    lengths: set[Index] = field(default_factory=set)  # the upper limits of sums and products over an index
    products: list[tuple[Index, Index]] = field(default_factory=list)  # the limits of those that are factors
    families: dict[str, set[str]] = field(default_factory=dict)  # the subscripts written on each stem
