"""Equations that give an expression a name: `Q = ...`, `e(W) = ...`, `μ_a(x) = ...`."""

from collections import ChainMap
from collections.abc import Mapping
from typing import Any

from symcausal.base.source import Source
from symcausal.elaborate.context import Definition
from symcausal.elaborate.survey.atoms import applied, has_bar, is_capital, name_key, subscripts, without_unit
from symcausal.elaborate.survey.usage import Usage
from symcausal.syntax.heads import HEADS
from symcausal.syntax.notation import Atom, Notation, atoms_in, plain_name, split
from symcausal.syntax.spelling import compact

_COPIED = 64  # definitions, up to which they are one dictionary


def with_definition(
    earlier: Mapping[str, Definition], key: str, definition: Definition
) -> Mapping[str, Definition]:
    """Each definition keeps those before it. They share layers that double in size, so few are copied."""
    layers: list[Any] = earlier.maps if isinstance(earlier, ChainMap) else [earlier]
    latest = {key: definition}
    while layers and len(layers[0]) <= max(len(latest), _COPIED):
        latest, layers = {**layers[0], **latest}, layers[1:]
    return ChainMap(latest, *layers) if layers else latest


def definition_of(
    name: Notation,
    body: Notation | None,
    source: Source,
    earlier: Mapping[str, Definition],
    unit: str | None = None,
) -> tuple[str, Definition | None] | None:
    """The key that a name is looked up by, and what it means. None if the tree is no name with parameters."""
    found = applied(name)
    if found is None:
        return None
    head, argument = found
    items = [item for clause in split(argument.body, "COLON") for item in split(clause)] if argument else []
    parameters = [item for item in items if isinstance(item, Atom) and item.kind == "NAME"]
    if argument and (
        has_bar(argument) or not items or len(parameters) < len(items) or argument.opener != "("
    ):
        return None
    if argument and head.text in HEADS and not _is_score(head, parameters, body):
        return None
    below = without_unit(subscripts(head), unit)
    letters = [
        item
        for item in below
        if isinstance(item, Atom) and len(plain_name(item) or "") == 1 and not is_capital(item)
    ]
    used = {compact(item) for atom in atoms_in(body) for item in (atom, *subscripts(atom))} if body else set()
    is_family = bool(letters) and len(letters) == len(below) and all(atom.text in used for atom in letters)
    key = name_key(head, [] if is_family else below) + "_" * is_family + "()" * bool(argument)
    parameters = [*(letters if is_family else ()), *parameters]
    return key, Definition(tuple(parameters), body, source, earlier) if body else None


def _is_score(head: Atom, parameters: list[Atom], body: Notation | None) -> bool:
    """Whether `p(X) = P(D=1|X)` names a function of the conditions, and is no claim about a probability."""
    uses = Usage([body] if body else []).uses
    heads = {each.text for each, _ in Usage([body] if body else []).heads}
    is_named = all(
        any(use.is_condition and use.atom.text.casefold() == parameter.text.casefold() for use in uses)
        for parameter in parameters
    )
    is_outcome = any(
        not use.is_condition and use.role == "event" and use.atom.text.casefold() == parameter.text.casefold()
        for parameter in parameters
        for use in uses
    )
    is_fixed = all(use.value is not None for use in uses if use.role == "event" and not use.is_condition)
    return (
        bool(uses)
        and is_named
        and not is_outcome
        and (is_fixed or bool(head.accents))
        and (head.text == "p" or bool(head.accents) or head.text not in heads)
    )
