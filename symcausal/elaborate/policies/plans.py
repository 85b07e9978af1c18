"""How a policy is written: its treatment, its sign, and its function's arguments."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from symcausal.elaborate.survey.atoms import applied
from symcausal.elaborate.survey.usage import Usage
from symcausal.elaborate.terms import clauses
from symcausal.syntax.notation import (
    Atom,
    Bracket,
    Infix,
    Notation,
    Run,
    plain_name,
    run_of,
    split,
    ungrouped,
)
from symcausal.syntax.spelling import compact


class Stated(NamedTuple):
    """One item of a `do`: `treatment = plan`, or with `is_drawn`, `treatment ~ plan`."""

    treatment: Atom
    is_drawn: bool
    plan: Notation
    value: Notation | None = None  # in `1 = g(c)`, where no name is written


def stated_in(item: Notation) -> Stated | None:
    match item:
        case Infix("RELATION", ("=" | ":=" | "<-" | "sim" as sign,), (Atom(kind="NAME") as name, plan)):
            return Stated(name, sign == "sim", ungrouped(plan))
        case Run(("", "", ""), (Atom(kind="NAME") as name, Atom(text="π") as head, Bracket() as argument)):
            return Stated(name, True, run_of((head, argument)))  # LaTeX takes ~ for a space
    return None


@lru_cache(maxsize=4)
def with_functions(usage: Usage) -> list[Notation]:
    """The different items of a `do` that apply a function. A long document is searched once."""
    stated = ((item, stated_in(item)) for item in usage.interventions)
    return list(
        {compact(item): item for item, each in stated if each and bracket_of(each.plan).body}.values()
    )


def setting_of(name: Notation, value: Notation) -> Infix:
    return Infix("RELATION", ("=",), (name, value), start=value.start, end=value.end)


def bracket_of(plan: Notation) -> Bracket:
    return (applied(plan) or (None, None))[1] or Bracket("(", None)


def arguments_of(plan: Notation) -> Sequence[Notation]:
    first, rest = clauses(bracket_of(plan).body)
    return [item for part in (first, *rest) for item in split(part)]


def same_letters(first: Notation, second: Notation) -> bool:
    """Whether two items are of one variable, as `A_1`, `a_1'` and `A1=0` are."""
    spellings = (compact(split(item, "RELATION")[0]).casefold() for item in (first, second))
    return len({"".join(filter(str.isalnum, spelling)) for spelling in spellings}) == 1


def names_treatment(item: Notation, treatment: str) -> bool:
    name = split(item, "RELATION")[0]
    is_world = isinstance(name, Atom) and name.text.casefold() == treatment.casefold()
    return is_world or plain_name(item) == "*" or same_letters(item, Atom(treatment))
