"""Documents as LaTeX that needs only amsmath, and fits a line of a given width."""

from collections.abc import Sequence
from itertools import groupby
from typing import assert_never

from symcausal.write.breaking import INDENT, breakable, broken
from symcausal.write.characters import compilable
from symcausal.write.document import (
    Bullet,
    Display,
    Document,
    Line,
    Math,
    Paragraph,
    Title,
    Verbatim,
    parts_of,
)
from symcausal.write.latex_names import latex_text
from symcausal.write.typeset import (
    AFTER_DEFINITIONS,
    Aligned,
    Array,
    Simple,
    continued,
    simplified,
    spelled_out,
)
from symcausal.write.widths import TEXT, checked_width, math_width, text_width

_ROWS_KEPT_TOGETHER = 5
_MARGIN = 0.985  # for kerns, and for fonts such as Latin Modern that are a hair wider
_PARAGRAPH_INDENT, _LIST_INDENT = 18.0, 30.0
_TITLE_SIZE, _SMALL_SIZE, _TYPEWRITER_SIZE = 1.45, 0.94, 1.9  # at most, against ordinary type


def as_latex(document: Document, width: float | None = None) -> str:
    room = checked_width(width) * _MARGIN
    parts = []
    for are_bullets, run in groupby(simplified(document, room), lambda block: isinstance(block, Bullet)):
        body = "\n".join(_block(block, room) for block in run)
        parts.append(f"\\begin{{itemize}}\\raggedright\n{body}\n\\end{{itemize}}" if are_bullets else body)
    return compilable("\n".join(parts).lstrip())


def fitted(latex: str, width: float | None) -> str:
    """A formula for math mode, in several lines if one is too short."""
    lines = broken(latex, checked_width(width) * _MARGIN)
    body = " \\\\\n  ".join(continued("& ", lines))
    return compilable(lines[0] if len(lines) == 1 else f"\\begin{{aligned}}\n  {body}\n\\end{{aligned}}")


def standalone(latex: str, width: float | None = None) -> str:
    preamble = [r"\documentclass{article}", r"\usepackage{amsmath}", r"\allowdisplaybreaks", r"\sloppy"]
    if width is not None:
        preamble.append(rf"\setlength{{\textwidth}}{{{width:g}pt}}")
    return "\n".join([*preamble, r"\begin{document}", latex, r"\end{document}"])


def _line_width(line: Line) -> float:
    return sum(
        math_width(part.latex(), TEXT) if isinstance(part, Math) else 1.05 * text_width(part)
        for part in parts_of(line)
    )


def _pieces(text: str, room: float) -> list[str]:
    """The text, cut inside each word that is wider than the room."""
    pieces = [""]
    for place, word in enumerate(text.split(" ")):
        pieces[-1] += " " * bool(place)
        if text_width(word) <= room:
            pieces[-1] += word
            continue
        used = 0.0
        for character in word:
            used += text_width(character)
            if used > room / 2:
                pieces, used = [*pieces, ""], text_width(character)
            pieces[-1] += character
    return pieces


def _words(line: Line, room: float) -> str:
    """Running text with no piece that TeX can't fit in the room."""
    is_short = _line_width(line) <= room
    return spelled_out(
        line,
        lambda text: r"\allowbreak{}".join(map(latex_text, _pieces(text, room - _LIST_INDENT))),
        lambda latex: f"${latex if is_short else breakable(latex, room)}$",
    )


def _paragraph(line: Line, room: float) -> str:
    """Justified lines overflow around formulas, so a paragraph of several is set ragged."""
    words = _words(line, room)
    return words if _line_width(line) <= room - _PARAGRAPH_INDENT else rf"{{\raggedright {words}\par}}"


def _tag(reason: Line, room: float) -> str:
    """amsmath sets a tag beside its row if there is room, and otherwise below."""
    if _line_width(reason) * _SMALL_SIZE <= room - 10:
        return rf"\tag*{{\small {_words(reason, room / _SMALL_SIZE)}}}"
    return rf"\tag*{{\parbox[t]{{{room - 12:.0f}pt}}{{\small\raggedleft {_words(reason, room - 12)}}}}}"


def _align(rows: Sequence[str]) -> str:
    ends = [" \\\\\n  "] * (len(rows) - 1)
    for place in range(len(rows) - 1):
        # The star forbids a page break. A step stays on one page unless it is very long.
        step = rows[max(0, place + 2 - _ROWS_KEPT_TOGETHER) : place + 2]
        if rows[place + 1].startswith(f"&{INDENT}") and not all(row.startswith(f"&{INDENT}") for row in step):
            ends[place] = " \\\\*\n  "
    is_long = len(rows) > _ROWS_KEPT_TOGETHER
    if is_long and rows[0].startswith("& "):  # a first side is not left alone at the foot of a page
        ends[0] = " \\\\*\n  "
    body = "".join(row + end for row, end in zip(rows, [*ends, ""], strict=True))
    display = f"\\begin{{align*}}\n  {body}\n\\end{{align*}}"
    return f"\\begingroup\\allowdisplaybreaks\n{display}\n\\endgroup" if is_long else display


def _block(block: Simple, room: float) -> str:
    match block:
        case Paragraph(line):
            return "\n" * (line != AFTER_DEFINITIONS) + _paragraph(line, room)
        case Title(text):
            is_long = text_width(text) * _TITLE_SIZE > room
            return "\n\\subsection*{" + r"\raggedright " * is_long + _words(text, room / _TITLE_SIZE) + "}"
        case Display(math):
            lines = broken(math.latex(), room)
            return rf"\[ {lines[0]} \]" if len(lines) == 1 else _align(continued("& ", lines))
        case Array():
            return rf"\[ {block.latex()} \]"
        case Aligned(rows, tags):
            return _align(
                [f"{row} {_tag(tags[at], room)}" if at in tags else row for at, row in enumerate(rows)]
            )
        case Verbatim(lines):
            return "\n" + "\n".join(_indented(text, room) for text in lines)
        case Bullet(line, details, declarations):
            room -= _LIST_INDENT
            code = (rf"to declare it: \texttt{{{_typed(text, room)}}}" for text in declarations)
            body = "\\par\n".join([*(_words(each, room) for each in (line, *details)), *code])
            return f"\\item{{}} {body}"
        case _:
            assert_never(block)


def _typed(text: str, room: float) -> str:
    """Text in the typewriter font, which has all of ASCII in its place."""

    def typed(sign: str) -> str:
        is_sign = sign.isascii() and sign.isprintable() and not (sign.isalnum() or sign == " ")
        return rf"\symbol{{{ord(sign)}}}" if is_sign else latex_text(sign)

    return r"\allowbreak{}".join(
        "".join(map(typed, piece)) for piece in _pieces(text, room / _TYPEWRITER_SIZE)
    )


def _indented(text: str, room: float) -> str:
    depth = min((len(text) - len(text.lstrip())) // 2, int(room / 40))
    return rf"{{\raggedright\hspace*{{{depth}em}}{_words(text.lstrip(), room - 10 * depth)}\par}}"
