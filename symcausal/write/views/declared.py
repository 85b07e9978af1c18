"""Declarations as mathematics: assumptions, lists of values, and definitions as they were written."""

import unicodedata

from symcausal.base.errors import InputError
from symcausal.base.source import excerpt
from symcausal.expr.assumptions import Assumption, Relation, UnitRelation, Values
from symcausal.expr.names import ACCENT_MARKS, Names
from symcausal.expr.nodes import Independence
from symcausal.read.declarations import row_of
from symcausal.syntax.notation import Notation, atoms_in
from symcausal.syntax.spelling import latex_of
from symcausal.write.document import Math
from symcausal.write.latex import LatexPrinter, relation
from symcausal.write.latex_names import latex_text

_ACCENTS = {mark: accent for accent, mark in ACCENT_MARKS.items()}


def assumed(assumption: Assumption | None, text: str, names: Names) -> str | Math:
    """A need or a premise: its declaration in plain text, and where it is a formula, that typeset."""
    printer = LatexPrinter(names)
    match assumption:
        case Independence():
            return Math(lambda: text, lambda: printer.condition(assumption))
        case Relation(left, sign, right) | UnitRelation(left, sign, right):
            return Math(lambda: text, lambda: f"{printer(left)} {relation(sign)} {printer(right)}")
        case Values(variable, values):
            name, listed = printer.name(variable), ", ".join(map(printer.value, values))
            return Math(lambda: text, lambda: rf"{name} \in \{{{listed}\}}")
    return text


def premise_line(assumption: Assumption | None, text: str) -> list[str | Math]:
    """A definition or a rough equation has no assumption, so its declaration is read for its form."""
    if assumption is not None:
        return [assumed(assumption, text, Names())]
    keyword = "let " * text.startswith("let ")
    row = text.removeprefix(keyword)
    return [keyword, Math(lambda: row, lambda: typeset_row(row) or rf"\text{{{latex_text(row)}}}")]


def typeset_row(text: str) -> str:
    """The LaTeX of a formula or a row of relations, in its own notation. Empty if the text is neither."""
    try:
        sides = row_of(excerpt(text))
    except InputError:
        return ""
    parts = [f"{relation(side.sign)} {latex_of(_with_accents(side.tree))}" for side in sides if side.tree]
    return " ".join(parts).strip() if len(parts) == len(sides) else ""


def _with_accents(tree: Notation) -> Notation:
    """Plain text has an accent as a combining mark, which pdfLaTeX can't set."""
    for atom in atoms_in(tree):
        letters = unicodedata.normalize("NFD", atom.text)
        if letters[1:] and all(mark in _ACCENTS for mark in letters[1:]):
            atom.text, atom.accents = letters[0], (*(_ACCENTS[mark] for mark in letters[1:]), *atom.accents)
    return tree
