"""Breaking chains and long expressions into lines that fit the page."""

import re
from collections.abc import Sequence

from symcausal.checker.claims import Shown
from symcausal.expr.binding import unshadow
from symcausal.expr.names import Names
from symcausal.expr.nodes import Addition, Events, Expr, Negation, Number, Product, Quotient, Sum
from symcausal.write.document import Member, formula
from symcausal.write.latex import LatexPrinter

# In characters of mathematics, for the text width of LaTeX's article class.
_WIDTH = 70
REASON_ROW = r"&\qquad ["
_BREAK, _WEAK_BREAK = "\0", "\1"
_INVISIBLE = re.compile(
    r"\\(?:mathrm|text|operatorname|overline|underline|left|right|Big[lr]?)\b|\\[,!]|[{}_^\0\1]|(?<=[,|]) "
)
_SUM = re.compile(r"\\sum_\{([^{}]*(?:\{[^{}]*\}[^{}]*)*)\}")


def _width(latex: str) -> int:
    """A rough count of the characters that some mathematics is as wide as."""
    latex = _SUM.sub(lambda match: "#" * max(3, 2 * _width(match[1]) // 3), latex)
    while (start := latex.rfind(r"\frac{")) >= 0:
        middle = _group_end(latex, start + 5)
        end = _group_end(latex, middle)
        wider = max(_width(latex[start + 5 : middle]), _width(latex[middle:end]))
        latex = latex[:start] + "#" * wider + latex[end:]
    visible = re.sub(r"\\[a-zA-Z]+", "#", _INVISIBLE.sub("", latex))
    return len(visible) + (visible.count("=") - visible.count(" = ")) * 3 // 2  # LaTeX sets space around =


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


def _with_breaks(latex: str, room: int) -> str:
    """An author's formula, marked after each bracket that ends a factor. A wide fraction gets a slash."""
    pieces, at = [], 0
    while at < len(latex):
        end = at + (2 if latex.startswith((r"\{", r"\}"), at) else 1)
        piece = None
        if latex.startswith(r"\frac{", at):
            middle = _group_end(latex, at + 5)
            end = _group_end(latex, middle)
            if _width(latex[at:end]) > room - 4:
                top, bottom = (
                    _with_breaks(part, room)
                    for part in (latex[at + 6 : middle - 1], latex[middle + 1 : end - 1])
                )
                piece = rf"\Bigl[{top}\Bigr]{_BREAK} \Big/ \Bigl[{bottom}\Bigr]"
        elif latex[at] == "{":
            end = _group_end(latex, at)
        is_factor_end = (
            (latex[at] in ")]" or latex.startswith((r"\frac{", r"\}"), at))
            and latex.startswith(" ", end)
            and not latex.startswith(r" \mid", end)
        )
        pieces.append((piece or latex[at:end]) + _BREAK * is_factor_end)
        at = end
    return "".join(pieces)


def wrapped(expr: Member, names: Names, room: int) -> list[str]:
    """The expression in lines that fit the room, where it can be broken."""
    whole = formula(expr, names).latex()
    if _width(whole) <= room:
        return [whole]
    marked = (
        _with_breaks(whole, room)
        if isinstance(expr, Shown)
        else _Breakable(names, room - 4).node(unshadow(expr))
    )
    pieces = marked.split(_BREAK)
    lines, used = [""], 0
    for piece in pieces:
        for part in (
            piece.split(_WEAK_BREAK) if _width(piece) > room - 4 else [piece.replace(_WEAK_BREAK, "")]
        ):
            if used and used + _width(part) > room:
                part = (r"\cdot " + part[3:] if part.startswith(r"\, ") else part).lstrip()
                lines, used = [*lines, "{}" * (not part.startswith(r"\Big/"))], 4
            lines[-1] += part
            used += _width(part)
    return lines


def aligned_rows(start: Member, rows: Sequence[tuple[str, Member, str]], names: Names) -> list[str]:
    """Each row is a relation, a side and a reason. Reasons stand beside if all fit, and otherwise below."""
    first = formula(start, names).latex()
    widest = max((_width(formula(side, names).latex()) + 3 for _, side, _ in rows), default=0)
    reasons = max((_width(reason) for *_, reason in rows), default=0)
    is_beside = widest + reasons + 4 <= _WIDTH
    is_inline = bool(rows) and _width(first) + widest + (reasons + 4 if is_beside else 0) <= _WIDTH
    is_inline = is_inline and _width(first) + reasons <= _WIDTH
    lines = [] if is_inline else _continued("& ", wrapped(start, names, _WIDTH))
    for relation, side, reason in rows:
        opening = f"{first + ' ' if is_inline and not lines else ''}&{relation} "
        lines += _continued(opening, wrapped(side, names, _WIDTH - 3))
        if reason and is_beside:
            lines[-1] += f" && {reason}"
        elif reason:
            lines.append(rf"{REASON_ROW}{reason}]")
    return lines


def _continued(opening: str, lines: Sequence[str]) -> list[str]:
    return [opening + lines[0], *(rf"&\qquad {line}" for line in lines[1:])]
