"""What a name's own tree says of it: its stem, scripts and argument."""

from collections.abc import Callable, Iterable
from itertools import pairwise

from symcausal.expr.names import FONT_MARKS
from symcausal.syntax.notation import (
    Atom,
    Bracket,
    Infix,
    Notation,
    Run,
    atoms_in,
    branches,
    factors,
    numeral_of,
    plain_name,
    split,
    unbracketed,
    ungrouped,
)
from symcausal.syntax.spelling import accented, compact, scripted

BLOCK = "BLOCK"  # the kind of an atom that names a stretch of a family
UNIT_LETTERS = ("i", "j")
TWO_SETTINGS = ("00", "01", "10", "11")
COMPLEMENT_MARKS = ("c", "C")


def stem(atom: Atom) -> str:
    """What `X_1`, `x` and `X(0)` have in common."""
    return (accented(atom) if atom.accents else atom.text).casefold()


def is_blackboard_variance(head: Atom) -> bool:
    return head.text == "V" and head.font == "double"


def is_capital(atom: Atom) -> bool:
    return atom.text != atom.text.lower()


def is_greek(atom: Atom) -> bool:
    return "Α" <= atom.text[0] <= "ω" and len(atom.text.rstrip("0123456789")) == 1


def is_decorated(atom: Atom) -> bool:
    """Whether an operator has a prime or an accent, and so is not the usual one."""
    return bool(atom.marks or atom.accents)


def has_bar(bracket: Bracket) -> bool:
    node = bracket.body
    node = node.parts[0] if type(node) is Infix and node.kind == "COLON" else node
    return type(node) is Infix and node.kind == "BAR" and len(node.parts) == 2


def argument_after(run: Run, position: int) -> Bracket | None:
    """The bracket that directly follows a part."""
    following = run.parts[position + 1] if position + 1 < len(run.parts) else None
    is_argument = (
        isinstance(following, Bracket) and following.opener in ("(", "[", "{") and not run.signs[position + 1]
    )
    return following if isinstance(following, Bracket) and is_argument else None


def places_between(run: Run) -> list[int]:
    """Where a plain name stands between two parts as a sign would, with a space on each side."""
    return [
        at
        for at, (part, following) in enumerate(pairwise(run.parts))
        if at
        and isinstance(part, Atom)
        and part.is_spaced
        and plain_name(part)
        and not any(run.signs[at : at + 2])
        and (following.is_spaced if isinstance(following, Atom) else True)
    ]


def applied(node: Notation) -> tuple[Atom, Bracket | None] | None:
    """A name with the bracket that follows it, if that is all there is."""
    if isinstance(node, Atom):
        return (node, None) if node.kind in ("NAME", BLOCK) else None
    if isinstance(node, Run) and len(node.parts) == 2 and isinstance(head := node.parts[0], Atom):
        argument = argument_after(node, 0)
        return (head, argument) if argument and head.kind == "NAME" else None
    return None


def script_items(script: Notation) -> list[Notation]:
    """The parts of a script: `1i`, `i,t` and `it` each have two, and `obs` has one."""
    items: list[Notation] = []
    if type(script := ungrouped(script)) is Atom and len(script.text) != 2:
        return [script]
    for item in split(script):
        is_glued = (
            isinstance(item, Run) and not any(item.signs) and all(isinstance(p, Atom) for p in item.parts)
        )
        for part in factors(item) if is_glued else (item,):
            text = part.text if isinstance(part, Atom) and part.is_bare else ""
            is_pair = (
                len(text) == 2 and text.isalnum() and not text.isdigit() and set(text) & set(UNIT_LETTERS)
            )
            if isinstance(part, Atom) and is_pair and text not in ("in", "is", "hi", "pi"):
                kinds = ["NUMBER" if character.isdigit() else "NAME" for character in text]
                items.append(Atom(text[0], kinds[0], start=part.start, end=part.end))
                items.append(Atom(text[1], kinds[1], marks=part.marks, start=part.start, end=part.end))
            else:
                items.append(part)
    return items


def subscripts(atom: Atom) -> list[Notation]:
    items: list[Notation] = []
    for script in atom.subs:
        items += script_items(script)
    return items


def without_unit(items: Iterable[Notation], unit: str | None) -> list[Notation]:
    return [item for item in items if not unit or plain_name(item) != unit]


def name_key(atom: Atom, below: Iterable[Notation]) -> str:
    """The spelling of a constant, a function or a defined name, with these items as its subscript."""
    script = ",".join(map(compact, below))
    name = (
        accented(atom)
        + FONT_MARKS["script"] * (atom.font == "script")
        + (scripted("_", script) if script else "")
    )
    return name + "".join(scripted("^", compact(script)) for script in atom.sups) + atom.marks


def world_items(atom: Atom, argument: Bracket | None) -> list[Notation]:
    """What is raised or in brackets after a name, and so may say which world it is in."""
    raised = [item for script in atom.sups for item in raised_items(script)]
    return [*raised, *split(argument.body)] if argument and argument.body else raised


def raised_items(script: Notation) -> list[Notation]:
    """The parts of a superscript. `Y^{1M^0}` has two with no comma, and is no power."""
    items = list(split(unbracketed(script)))
    if len(items) == 1 and isinstance(run := items[0], Run) and len(run.parts) == 2 and not any(run.signs):
        first, second = run.parts
        is_nested = isinstance(second, Atom) and is_capital(second) and len(second.sups + second.subs) == 1
        if is_nested and numeral_of(first) in ("0", "1"):
            return [first, second]
    return items


def binder_names(operator: Atom) -> list[Atom]:
    """The names under a sum, a product or an integral."""
    names = []
    for script in operator.subs:
        for item in split(split(split(ungrouped(script), "COLON")[0], "BAR")[0]) if atoms_in(script) else ():
            names += [part for part in factors(split(item, "RELATION")[0]) if isinstance(part, Atom)]
    return [name for name in names if name.kind == "NAME"]


def has_applied_capital(trees: Iterable[Notation]) -> bool:
    """Whether a capital has a script, or something after it and is no `P`. This needs no survey."""
    pending = list(trees)
    for node in pending:
        if type(node) is Atom:
            if node.subs or node.sups:
                if is_capital(node) and node.kind != "SYMBOL":
                    return True
                pending += node.subs + node.sups
            continue
        if type(node) is Run:
            for head in node.parts[:-1]:
                if type(head) is Atom and head.kind == "NAME" and head.text != "P" and is_capital(head):
                    return True
        pending += branches(node)
    return False


def has_relation_or(trees: Iterable[Notation], test: Callable[[Atom], object]) -> bool:
    """Whether the trees hold a relation, or a name with a script or a mark that passes a test."""
    pending = list(trees)
    for node in pending:
        if type(node) is Atom:
            if node.subs or node.sups or node.marks:
                if test(node):
                    return True
                pending += node.subs + node.sups
        elif type(node) is Infix:
            if node.kind == "RELATION":
                return True
            pending += node.parts
        elif type(node) is Bracket and node.body:
            pending.append(node.body)
        else:
            pending += branches(node)
    return False
