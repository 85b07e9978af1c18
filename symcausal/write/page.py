"""Typeset output: paragraphs and displays, written as LaTeX or as Markdown."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from symcausal.expr.binding import unshadow
from symcausal.expr.names import Names
from symcausal.expr.nodes import Addition, Events, Expr, Negation, Number, Product, Quotient, Sum
from symcausal.write.latex import LatexPrinter
from symcausal.write.latex_names import latex_text

# In characters of mathematics, for the text width of LaTeX's article class.
_WIDTH = 70
_REASON_ROW = r"&\qquad ["
_BREAK, _WEAK_BREAK = "\0", "\1"
_INVISIBLE = re.compile(
    r"\\(?:mathrm|text|operatorname|overline|underline|left|right|Big[lr]?)\b|\\[,!]|[{}_^\0\1]|(?<=[,|]) "
)
_SUM = re.compile(r"\\sum_\{([^{}]*(?:\{[^{}]*\}[^{}]*)*)\}")
_SIGNS = {" _||_ ": r"\perp\!\!\!\perp", " -> ": r"\to", " <- ": r"\leftarrow", " <-> ": r"\leftrightarrow"}
_SIGN = re.compile(f"({'|'.join(map(re.escape, _SIGNS))})")
_MARKDOWN_SPECIAL = re.compile(r"[\\`*_\[\]<>$#|&~!]")


class Math(NamedTuple):
    latex: str


class Paragraph(NamedTuple):
    parts: Sequence[str | Math]


class Aligned(NamedTuple):
    """Rows of `align*`."""

    rows: Sequence[str]


Page = Sequence[Paragraph | Aligned | Math]


class Row(NamedTuple):
    relation: str
    expr: Expr
    reason: str = ""  # LaTeX for math mode


def words(text: str) -> str:
    return rf"\text{{{latex_text(text)}}}"


def as_latex(page: Page) -> str:
    blocks = []
    for block in page:
        if isinstance(block, Paragraph):
            blocks.append("\n" + _spelled_out(block, latex_text))
        elif isinstance(block, Aligned):
            blocks.append(_environment("align*", block.rows))
        else:
            blocks.append(rf"\[ {block.latex} \]")
    return "\n".join(blocks).lstrip()


def _spelled_out(paragraph: Paragraph, escape: Callable[[str], str]) -> str:
    """Words escaped, with the signs that messages spell in ASCII set as mathematics."""
    pieces = []
    for part in paragraph.parts:
        if isinstance(part, Math):
            pieces.append(f"${part.latex}$")
        else:
            pieces += [f" ${_SIGNS[own]}$ " if own in _SIGNS else escape(own) for own in _SIGN.split(part)]
    return "".join(pieces)


def as_markdown(page: Page) -> str:
    blocks = []
    for block in page:
        if isinstance(block, Paragraph):
            blocks.append(_spelled_out(block, lambda text: _MARKDOWN_SPECIAL.sub(r"\\\g<0>", text)))
        else:
            body = _environment("aligned", block.rows) if isinstance(block, Aligned) else block.latex
            blocks.append(f"$$\n{body}\n$$")
    return "\n\n".join(blocks)


def standalone(latex: str) -> str:
    preamble = (r"\documentclass{article}", r"\usepackage{amsmath}", r"\allowdisplaybreaks")
    return "\n".join([*preamble, r"\begin{document}", latex, r"\end{document}"])


def _environment(name: str, rows: Iterable[str]) -> str:
    body = " \\\\\n  ".join(rows)
    if name == "align*":  # no page break between a line and its reason
        body = body.replace(f"\\\\\n  {_REASON_ROW}", f"\\\\*\n  {_REASON_ROW}")
    return f"\\begin{{{name}}}\n  {body}\n\\end{{{name}}}"


def _width(latex: str) -> int:
    """A rough count of the characters that some mathematics is as wide as."""
    latex = _SUM.sub(lambda match: "#" * max(3, 2 * _width(match[1]) // 3), latex)
    while (start := latex.rfind(r"\frac{")) >= 0:
        middle = _group_end(latex, start + 5)
        end = _group_end(latex, middle)
        wider = max(_width(latex[start + 5 : middle]), _width(latex[middle:end]))
        latex = latex[:start] + "#" * wider + latex[end:]
    visible = re.sub(r"\\[a-zA-Z]+", "#", _INVISIBLE.sub("", latex))
    return len(visible) + len(re.findall(r"\S=\S", visible)) * 3 // 2  # LaTeX sets space around =


def _group_end(latex: str, start: int) -> int:
    depth = 0
    for match in re.finditer(r"\\.|[{}]", latex[start:]):
        depth += {"{": 1, "}": -1}.get(match[0], 0)
        if not depth:
            return start + match.end()
    return len(latex)


class _Breakable(LatexPrinter):
    """Marks where a line may break, and uses no construct that can't be broken."""

    times = _BREAK + LatexPrinter.times
    beside = _BREAK + LatexPrinter.beside

    def __init__(self, names: Names, room: int) -> None:
        super().__init__(names)
        self.whole = LatexPrinter(names)
        self.room = room

    def node(self, expr: Expr) -> str:
        text = self.whole.node(expr)
        return text if _width(text) <= self.room // 2 or isinstance(expr, Number) else super().node(expr)

    def inside(self, expr: Expr, bracketed: tuple[type, ...]) -> str:
        is_slashed = isinstance(expr, Quotient) and _width(self.whole.node(expr)) > self.room
        return super().inside(expr, (*bracketed, Quotient) if is_slashed and Sum in bracketed else bracketed)

    def bracket(self, text: str, expr: Expr) -> str:
        return rf"\Bigl[{text}\Bigr]"

    def summands(self, terms: tuple[Expr, ...]) -> list[str]:
        return [_BREAK * bool(position) + part for position, part in enumerate(super().summands(terms))]

    def quotient(self, expr: Quotient) -> str:
        text = self.whole.node(expr)
        if _width(text) <= self.room:
            return text
        parts = (
            self.inside(part, (Addition, Negation, Product, Quotient, Sum))
            for part in (expr.numerator, expr.denominator)
        )
        return rf"{_BREAK} \Big/ ".join(parts)

    def conditions(self, do: Events, given: Events) -> str:
        text = super().conditions(do, given)
        return (
            text
            if "_{" in re.sub(r"_\{[0-9]+\}", "", text) or "\\text" in text
            else text.replace(", ", f",{_WEAK_BREAK} ")
        )


def wrapped(expr: Expr, names: Names, room: int) -> list[str]:
    """The expression in lines that fit the room, where it can be broken."""
    whole = LatexPrinter(names)(expr)
    if _width(whole) <= room:
        return [whole]
    pieces = _Breakable(names, room - 4).node(unshadow(expr)).split(_BREAK)
    lines, used = [""], 0
    for piece in pieces:
        for part in (
            piece.split(_WEAK_BREAK) if _width(piece) > room - 4 else [piece.replace(_WEAK_BREAK, "")]
        ):
            if used and used + _width(part) > room:
                part = re.sub(r"^\\, ", lambda _: r"\cdot ", part).lstrip()
                lines, used = [*lines, "{}" * (not part.startswith(r"\Big/"))], 4
            lines[-1] += part
            used += _width(part)
    return lines


def chain(start: Expr, rows: Sequence[Row], names: Names) -> Aligned:
    """Reasons stand beside their lines where all fit, and below them otherwise."""
    first = LatexPrinter(names)(start)
    widest = max((_width(LatexPrinter(names)(row.expr)) + 3 for row in rows), default=0)
    reasons = max((_width(row.reason) for row in rows), default=0)
    is_beside = widest + reasons + 4 <= _WIDTH
    is_inline = bool(rows) and _width(first) + widest + (reasons + 4 if is_beside else 0) <= _WIDTH
    is_inline = is_inline and _width(first) + reasons <= _WIDTH
    lines = [] if is_inline else _continued("& ", wrapped(start, names, _WIDTH))
    for row in rows:
        own = _continued(
            f"{first + ' ' if is_inline and not lines else ''}&{row.relation} ",
            wrapped(row.expr, names, _WIDTH - 3),
        )
        if row.reason and is_beside:
            own[-1] += f" && {row.reason}"
        elif row.reason:
            own.append(rf"{_REASON_ROW}{row.reason}]")
        lines += own
    return Aligned(lines)


def _continued(opening: str, lines: Sequence[str]) -> list[str]:
    return [opening + lines[0], *(rf"&\qquad {line}" for line in lines[1:])]
