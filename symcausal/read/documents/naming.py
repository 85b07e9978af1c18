"""The sides of a document's formulas that give a name to what stands beside them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache

from symcausal.base.allowance import charge
from symcausal.base.errors import InputError
from symcausal.elaborate.definitions import definition_of
from symcausal.elaborate.functions.applications import LOGARITHMS
from symcausal.elaborate.survey.atoms import applied, is_capital, is_greek, stem
from symcausal.expr.assumptions import Relation, UnitRelation
from symcausal.expr.nodes import Call, walk
from symcausal.read.declarations import written_of
from symcausal.read.documents.established import Established
from symcausal.read.documents.outline import Item
from symcausal.read.documents.shapes import span
from symcausal.syntax.derivations import Side, WrittenChain
from symcausal.syntax.heads import has_term
from symcausal.syntax.notation import Atom, Bracket, atoms_in
from symcausal.syntax.spelling import compact, text_of


def explaining(
    known: Established, derivation: WrittenChain, following: Sequence[Item]
) -> Iterator[WrittenChain]:
    """The definitions right after a derivation that give a meaning to its names, as after "where"."""
    if len(derivation.sides) < 2 or not derivation.has_term:
        return
    users = derivation.sides[not has_term(derivation.sides[0].lexemes) :]

    @cache
    def names() -> set[str]:
        return {atom.text for side in users if side.tree for atom in atoms_in(side.tree)}

    for item in following:
        if not isinstance(item, WrittenChain) or (item.is_display and len(item.sides) != 2):
            return
        name, *rest = item.sides
        key = definition_key(known, name, rest) if len(rest) == 1 and rest[0].sign == "=" else None
        is_new = key and key not in known.premises.definitions and not has_term(name.lexemes)
        if is_new and name.tree and atoms_in(name.tree)[0].text in names() and has_term(rest[0].lexemes):
            if is_new_name(known, name, item.sides) and not is_random(known, name):
                yield item
        elif item.is_display:
            return


def definition_key(known: Established, side: Side, bodies: Sequence[Side]) -> str | None:
    body = bodies[0].tree if bodies else None
    found = side.tree and definition_of(side.tree, body, side.source, {}, known.usage.unit)
    return found[0] if found else None


def is_new_name(known: Established, side: Side, sides: Sequence[Side]) -> bool:
    """Whether a side only names what stands beside it."""
    found = applied(side.tree) if side.tree else None
    if found is None:
        return (
            bool(side.lexemes)
            and side is sides[0]
            and all(
                lexeme.type in ("NAME", "TEXT") and (len(lexeme.text) > 1 or lexeme.text.isupper())
                for lexeme in side.lexemes
            )
        )
    head, *inside = atoms_in(side.tree) if side.tree else [found[0]]
    is_known = head.text in ("sqrt", *LOGARITHMS) or (head.text == "e" and head.sups and not head.subs)
    if is_known and inside and all(atom.kind == "NUMBER" for atom in inside):
        return False  # a number, such as the root of 2
    if side.sign not in ("", "=") or (
        side not in (sides[0], sides[-1])
        and not side.is_supposed
        and not (side is sides[1] and is_new_name(known, sides[0], sides))
    ):
        return False
    spelling = compact(found[0])
    beside = sides[1:2] if side is sides[0] else sides
    others = (atom for other in beside if other is not side and other.tree for atom in atoms_in(other.tree))
    if any(compact(atom) == spelling for atom in others):
        return False
    if side is not sides[-1] or side.is_supposed:
        return True
    relations = (
        premise.assumption
        for premise in known.premises.in_scope
        if isinstance(premise.assumption, Relation | UnitRelation)
    )
    calls = (
        node
        for each in relations
        for part in (each.left, each.right)
        for node in walk(part)
        if isinstance(node, Call)
    )
    return len(sides) > 2 and not any(call.name.startswith(found[0].text) for call in calls)


def is_random(known: Established, side: Side) -> bool:
    """Whether a side is a random variable, as the left of a structural equation is."""
    found = applied(side.tree) if side.tree and not has_term(side.lexemes) else None
    if found is None:
        return False
    name, argument = found
    spelling = name.text, name.accents, bool(argument), *map(compact, name.subs)
    if spelling not in known.random_names:  # each answer looks through the whole document
        known.random_names[spelling] = _is_used_as_random(known, name, argument)
    return known.random_names[spelling]


def _is_used_as_random(known: Established, name: Atom, argument: Bracket | None) -> bool:
    uses = [
        use
        for use in known.usage.of(name)
        if use.role in ("mean", "event", "member") and use.atom.text == name.text
    ]
    uses = [use for use in uses if bool(use.argument) == bool(argument) or stem(name) in known.usage.outcomes]
    if is_greek(name) or not is_capital(name):
        uses = [use for use in uses if use.role == "mean" and bool(use.atom.subs) == bool(name.subs)]
        uses = [use for use in uses if use.is_alone or known.usage.unit in [*map(compact, name.subs)]]
    return bool(uses) and (argument is None or stem(name) in known.usage.outcomes)


def define_names(
    known: Established,
    derivation: WrittenChain,
    sides: Sequence[Side],
    claimed: Sequence[Side],
    is_restated: bool,
) -> None:
    """Let later formulas use the names at a chain's ends."""
    for name, value, sign in (
        (sides[0], sides[1], sides[1].sign),
        (sides[-1], sides[-2], sides[-1].sign),
    ):
        is_first = name is sides[0]
        if (
            (name in claimed and not (is_first and is_restated))
            or sign != "="
            or not (name.tree and value.tree)
        ):
            continue
        found = definition_of(
            name.tree, value.tree, value.source, known.premises.definitions, known.usage.unit
        )
        if found and found[0] in known.scene.fixed_names:
            continue
        head = atoms_in(name.tree)[0]
        # A function that is conditioned on is as defined, unless an independence has it as a variable.
        is_function = bool(found and found[0].endswith("()")) and not is_capital(head)
        uses, spelling = known.section.of(head), compact(head)
        charge(len(uses) // 4)
        roles = {use.role for use in uses if compact(use.atom) == spelling} - {"number"}
        is_variable = stem(head) in known.section.variables and (
            "member" in roles if is_function else bool(roles)
        )
        pair = [name, value] if is_first else [value, name]
        if (
            found
            and found[1]
            and known.has_term(value)
            and not is_variable
            and (is_first or name.is_supposed)
        ):
            known.premises.define(
                found[0], found[1], span(pair), f"let {text_of(name.tree)} = {text_of(value.tree)}"
            )
            known.formulas |= derivation.formulas
        elif not is_variable and _matters(known, head, value):
            read, problem, _ = known.elaborated(written_of(pair))
            with suppress(InputError):
                left, right = read.expressions
                known.state(
                    [Relation(left, "=", right)] if isinstance(left if is_first else right, Call) else [],
                    span(pair),
                    problem,
                    derivation,
                )


def _matters(known: Established, name: Atom, value: Side) -> bool:
    """Whether a name's value could bear on a probability: some formula with a term uses it."""
    return has_term(value.lexemes) or name.text in known.beside_terms
