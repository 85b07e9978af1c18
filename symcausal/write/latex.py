"""Expressions as LaTeX that needs only amsmath, and reads back as the same expression."""

import re

from symcausal.expr.greek import GREEK
from symcausal.expr.names import is_identifier
from symcausal.expr.nodes import (
    Addition,
    Expr,
    Independence,
    Negation,
    Product,
    Quotient,
    Sum,
    Symbol,
    walk,
)
from symcausal.expr.printer import Printer
from symcausal.read.latex import TEXT_COMMANDS

_GREEK_COMMANDS = {letter: f"\\{name}" for name, letter in GREEK.items()}
_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "#$%&_{}"}
    | {character: f"\\{command}{{}}" for character, command in TEXT_COMMANDS.items()}
    | {letter: f"${command}$" for letter, command in _GREEK_COMMANDS.items()}
    | dict.fromkeys(map(chr, range(32)), " ")
)
_INDEXED = re.compile(r"(.*[^0-9_])_?([0-9]+)")


def latex_text(text: str) -> str:
    """Text for text mode, with nothing in it that LaTeX would obey."""
    return text.translate(_ESCAPES)


def latex_word(word: str) -> str:
    """A word for math mode: upright unless it is one letter."""
    if word in _GREEK_COMMANDS:
        return f"{{{_GREEK_COMMANDS[word]}}}"
    if not (word.isascii() and is_identifier(word)):
        return rf"\text{{{latex_text(word)}}}"
    return word if len(word) == 1 else rf"\mathrm{{{latex_text(word)}}}"


def latex_name(name: str) -> str:
    """A variable's name for math mode, with its final digits as a subscript."""
    indexed = _INDEXED.fullmatch(name) if is_identifier(name) else None
    if not indexed:
        return latex_word(name)
    stem, index = indexed.groups()
    return f"{latex_word(stem)}_{index if len(index) == 1 else f'{{{index}}}'}"


def _is_tall(expr: Expr) -> bool:
    return any(isinstance(node, Sum | Quotient) for node in walk(expr))


def _ends_in_sum(expr: Expr) -> bool:
    return isinstance(expr.factors[-1] if isinstance(expr, Product) else expr, Sum)


class LatexPrinter(Printer):
    comma = ", "
    bar = r" \mid "
    times = r" \cdot "
    beside = r"\, "
    independent = r" \perp\!\!\!\perp "
    do = r"\mathrm{do}"
    mean = r"\mathrm{E}"
    bracketed_factors = (Addition, Negation)

    def bracket(self, text: str, expr: Expr) -> str:
        return rf"\left[{text}\right]" if _is_tall(expr) else f"({text})"

    def expectation(self, text: str, body: Expr) -> str:
        # A fixed size, so that a line can break between the brackets.
        return rf"{self.mean}\biggl[{text}\biggr]" if _is_tall(body) else super().expectation(text, body)

    def summand(self, term: Expr, is_last: bool) -> str:
        # Readers disagree on whether a sum reaches past a plus sign.
        text = super().summand(term, is_last)
        return self.bracket(text, term) if _ends_in_sum(term) and not is_last else text

    def quotient(self, expr: Quotient) -> str:
        return rf"\frac{{{self.node(expr.numerator)}}}{{{self.node(expr.denominator)}}}"

    def sum_sign(self, symbols: tuple[Symbol, ...]) -> str:
        return rf"\sum_{{{self.bound(symbols)}}}"

    def subscripted(self, text: str, subscript: str) -> str:
        return super().subscripted(f"{{{text}}}" if "_" in text else text, subscript)

    def primes(self, marks: str) -> str:
        return "^{" + marks.replace("'", r"\prime") + "}" if "*" in marks else marks

    def name(self, name: str) -> str:
        # Z1 and Z_1 would look alike, so where both exist each is spelled out.
        return latex_word(name) if self.names.has_twin(name) else latex_name(name)

    def word(self, text: str) -> str:
        return latex_word(text)

    def condition(self, claim: Independence) -> str:
        """An independence with its cut graph as a subscript."""
        cuts = "".join(
            rf"\{line}{{{self.variables(names)}}}"
            for line, names in (("overline", claim.cut_into), ("underline", claim.cut_out_of))
            if names
        )
        return f"({self.independence(claim)})_{{G_{{{cuts}}}}}" if cuts else self.independence(claim)
