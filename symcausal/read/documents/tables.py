"""A document's probability tables, as the equations that their cells state."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from symcausal.base.errors import InputError
from symcausal.elaborate.chains.sides import Written
from symcausal.elaborate.survey.atoms import applied
from symcausal.elaborate.survey.usage import Usage
from symcausal.formats.documents.parts import Cell, TextTable
from symcausal.syntax.heads import PROBABILITY
from symcausal.syntax.lexer import lex
from symcausal.syntax.notation import (
    Atom,
    Bracket,
    Infix,
    Not,
    Notation,
    Run,
    Signed,
    atoms_in,
    numeral_of,
    split,
)
from symcausal.syntax.parser import parse
from symcausal.syntax.spelling import compact

Entry = tuple[Written, Written]  # a term and its number
_TRUTH = {"t": "true", "f": "false", "+": "true", "-": "false"}


def _tree(cell: Cell) -> Notation | None:
    try:
        return parse(lex(cell.tokens, cell.text.source), cell.text.source, is_document=True)
    except InputError:
        return None


def _is_term(tree: Notation | None) -> bool:
    found = applied(tree) if tree else None
    return bool(found and found[1] and found[0].text in PROBABILITY)


def _is_number(tree: Notation | None) -> bool:
    return tree is not None and bool(atoms_in(tree)) and all(atom.kind == "NUMBER" for atom in atoms_in(tree))


def entries(table: TextTable) -> Iterator[Entry]:
    if not any("(" in cell.text.text or "=" in cell.text.text for row in table.rows for cell in row):
        return
    rows = [[_tree(cell) for cell in row] for row in table.rows]
    source = table.text.source
    found = list(_under_headers(rows)) or list(_beside_terms(rows)) or list(_grid(rows))
    yield from ((Written(term, source), Written(number, source)) for term, number in found)


def _under_headers(rows: Sequence[Sequence[Notation | None]]) -> Iterator[tuple[Notation, Notation]]:
    """Columns of variables, and columns headed by a term."""
    header: Sequence[Notation | None] = ()
    for row in rows:
        if any(map(_is_term, row)):
            header = row if not any(map(_is_number, row)) else ()
            continue
        values: dict[str, Notation] = {}
        for head, cell in zip(header, row, strict=False):
            if head and cell and _is_term(head) and _is_number(cell):
                if term := _at_values(head, values):
                    yield term, cell
            elif isinstance(head, Atom) and cell:
                values[compact(head).casefold()] = _event(head, cell)


def _event(name: Atom, cell: Notation) -> Notation:
    """A cell holds a value, or an event such as `S=1`, `+s` or `¬s`."""
    if isinstance(cell, Infix | Not) or (isinstance(cell, Signed) and not numeral_of(cell)):
        return cell
    if compact(cell).casefold() == compact(name).casefold() and compact(cell) not in ("T", "F", "t", "f"):
        return Signed(("+",), (cell,), start=cell.start, end=cell.end)
    if isinstance(cell, Atom) and cell.sups and cell.text.casefold() == name.text.casefold():
        return cell
    value = replace(cell, text=_TRUTH[cell.text]) if isinstance(cell, Atom) and cell.text in _TRUTH else cell
    return Infix("RELATION", ("=",), (name, value), start=cell.start, end=cell.end)


def _at_values(term: Notation, values: Mapping[str, Notation]) -> Notation | None:
    """The term with the row's value for each of its variables.

    None if a column of values has no place in it.
    """
    used = set()

    def filled(node: Notation) -> Notation:
        if isinstance(node, Infix) and node.kind in ("COMMA", "BAR", "AND"):
            return replace(node, parts=tuple(map(filled, node.parts)))
        name, *value = split(node, "RELATION")
        keys = [compact(each).casefold() for each in (name, *value)]
        if keys[0] in values and not any(map(numeral_of, value)) and (not value or keys[1] == keys[0]):
            used.add(keys[0])
            return values[keys[0]]
        return node

    head, argument = applied(term) or (Atom(""), None)
    if argument is None or argument.body is None:
        return None
    body = filled(argument.body)
    mentioned = {use.atom.text.casefold() for use in Usage([term]).uses}
    if any(name in mentioned and name not in used for name in values) or (values and not used):
        return None
    return Run(("", ""), (head, replace(argument, body=body)), start=term.start, end=term.end)


def _beside_terms(rows: Sequence[Sequence[Notation | None]]) -> Iterator[tuple[Notation, Notation]]:
    """Rows that hold a term and then its number."""
    for row in rows:
        for at, (term, number) in enumerate(itertools.pairwise(row)):
            is_single = at + 2 >= len(row) or not _is_number(row[at + 2])
            if term and number and _is_term(term) and _is_number(number) and is_single:
                yield term, number


def _grid(rows: Sequence[Sequence[Notation | None]]) -> Iterator[tuple[Notation, Notation]]:
    """A joint distribution with events such as `X=0` along its top and its side, whose cells add up to 1."""

    def is_event(tree: Notation | None) -> bool:
        return isinstance(tree, Infix) and tree.signs == ("=",) and isinstance(tree.parts[0], Atom)

    header = next((row for row in rows if sum(map(is_event, row[1:])) > 1), ())
    cells = [
        (row[0], top, cell)
        for row in rows
        if row is not header and row and is_event(row[0])
        for top, cell in zip(header[1:], row[1:], strict=False)
        if is_event(top)
    ]
    numerals = [cell and numeral_of(cell) for *_, cell in cells]
    if all(numerals) and sum(Fraction(each or 0) for each in numerals) == 1:
        for side, top, cell in cells:
            if side and top and cell:
                events = Bracket("(", Infix("COMMA", (",",), (side, top)))
                yield Run(("", ""), (Atom("P"), events), start=cell.start, end=cell.end), cell
