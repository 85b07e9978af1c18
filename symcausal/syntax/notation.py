"""The notation tree: how a formula is written, with its scripts, fonts, accents and spans."""

from dataclasses import dataclass, field
from typing import Any, assert_never

CLOSERS = {"(": ")", "[": "]", "{": "}", "⟨": "⟩", "|": "|", "‖": "‖", "": ""}


@dataclass(slots=True, eq=False)
class Node:
    """`start` and `end` are offsets in the source."""

    start: int = field(default=0, kw_only=True)
    end: int = field(default=0, kw_only=True)


@dataclass(slots=True, eq=False)
class Atom(Node):
    """A name, a numeral or a symbol such as `Σ`, with all that is attached to it."""

    text: str
    kind: str = "NAME"
    font: str = ""
    accents: tuple[str, ...] = ()
    subs: tuple["Notation", ...] = ()
    sups: tuple["Notation", ...] = ()
    marks: str = ""  # primes and stars
    has_late_marks: bool = False  # they follow a subscript with no braces, and may belong to it
    is_spaced: bool = False  # from what precedes it

    @property
    def is_bare(self) -> bool:
        return not (self.subs or self.sups or self.accents)


@dataclass(slots=True, eq=False)
class Bracket(Node):
    """`opener` is empty for braces that only delimit an argument."""

    opener: str
    body: "Notation | None"
    survey: Any = field(default=None, init=False, repr=False)  # of the names in a term, once it is made


@dataclass(slots=True, eq=False)
class Decorated(Node):
    """Anything with one script (`_`, `^`), mark, postfix sign or accent that isn't part of a name."""

    base: "Notation"
    sign: str
    script: "Notation | None" = None


@dataclass(slots=True, eq=False)
class Ratio(Node):
    """`\\frac`, or with the sign "binom" a binomial coefficient."""

    top: "Notation"
    bottom: "Notation"
    sign: str = "/"


@dataclass(slots=True, eq=False)
class Run(Node):
    """Parts side by side. Each has the sign before it: `*`, `/` or none."""

    signs: tuple[str, ...]
    parts: tuple["Notation", ...]


@dataclass(slots=True, eq=False)
class Signed(Node):
    """Parts that are added. Each has the sign before it: `+`, `-` or, for the first, perhaps none."""

    signs: tuple[str, ...]
    parts: tuple["Notation", ...]


@dataclass(slots=True, eq=False)
class Infix(Node):
    """Parts between signs of one precedence. `kind` is their type of lexeme, such as COMMA."""

    kind: str
    signs: tuple[str, ...]
    parts: tuple["Notation", ...]


@dataclass(slots=True, eq=False)
class Not(Node):
    body: "Notation"


Notation = Atom | Bracket | Decorated | Ratio | Run | Signed | Infix | Not


def branches(node: Notation) -> tuple[Notation, ...]:
    match node:
        case Infix() | Run() | Signed():
            return node.parts
        case Bracket() | Not():
            return () if node.body is None else (node.body,)
        case Atom():
            return node.subs + node.sups
        case Decorated(base=base, script=script):
            return (base,) if script is None else (base, script)
        case Ratio():
            return node.top, node.bottom
        case _:
            assert_never(node)


def descendants(node: Notation) -> list[Notation]:
    """Every node, in reading order."""
    found, pending = [], [node]
    while pending:
        found.append(node := pending.pop())
        if type(node) is not Atom:
            pending += branches(node)[::-1]
        elif node.subs or node.sups:
            pending += (node.subs + node.sups)[::-1]
    return found


def atoms_in(node: Notation) -> list[Atom]:
    return [part for part in descendants(node) if type(part) is Atom]


def ungrouped(node: Notation) -> Notation:
    """Without braces that only delimit."""
    while type(node) is Bracket and not node.opener and node.body is not None:
        node = node.body
    return node


def unbracketed(node: Notation) -> Notation:
    while isinstance(node, Bracket) and node.body is not None:
        node = node.body
    return node


def split(node: Notation | None, kind: str = "COMMA") -> tuple[Notation, ...]:
    """The parts between signs of a kind. Anything else is one part, and an empty bracket is none."""
    if type(node) is Infix:
        return node.parts if node.kind == kind else (node,)
    return () if node is None or (type(node) is Bracket and node.body is None) else (node,)


def factors(node: Notation) -> tuple[Notation, ...]:
    return node.parts if isinstance(node, Run) else (node,)


def run_of(parts: tuple[Notation, ...], signs: tuple[str, ...] | None = None) -> Notation:
    if len(parts) == 1:
        return parts[0]
    return Run(signs or ("",) * len(parts), parts, start=parts[0].start, end=parts[-1].end)


def is_symbol(node: Notation, *texts: str) -> bool:
    return isinstance(node, Atom) and node.kind == "SYMBOL" and node.text in texts


def numeral_of(node: Notation) -> str | None:
    """The text of a plain numeral, which may have a sign."""
    match node := ungrouped(node):
        case Atom():
            return node.text if node.kind == "NUMBER" and node.is_bare and not node.marks else None
        case Signed(signs=(sign,), parts=(Atom(kind="NUMBER", is_bare=True, text=text),)):
            return text if sign == "+" else f"-{text}"
        case _:
            return None


def plain_name(node: Notation) -> str | None:
    """The text of a name that has nothing attached."""
    node = ungrouped(node)
    is_plain = isinstance(node, Atom) and node.kind == "NAME" and node.is_bare and not node.marks
    return node.text if isinstance(node, Atom) and is_plain else None
