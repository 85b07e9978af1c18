"""Documents as Markdown.

GitHub applies Markdown's escapes and emphasis to a formula before it typesets it, so formulas are spelled
without them. The few that can't be are put where Markdown is off: in a `math` fence or between backticks.
"""

import re
from itertools import groupby
from typing import assert_never

from symcausal.syntax.commands import TEXT_COMMANDS
from symcausal.write.document import Bullet, Display, Document, Line, Paragraph, Title, Verbatim
from symcausal.write.typeset import Aligned, Array, Simple, simplified, spelled_out

_ESCAPES = str.maketrans({character: f"\\{character}" for character in "\\`*_[]<>$#|&~!"})
# MathJax knows none of LaTeX's commands for these characters in text, so each leaves the text for a moment.
_SYMBOLS = dict(zip("\\^~<>|", "backslash wedge sim lt gt vert".split(), strict=True))
_IN_TEXT = {rf"\{TEXT_COMMANDS[character]}{{}}": rf"\{name}" for character, name in _SYMBOLS.items()}
_IN_TEXT |= {rf"\{character}": rf"\{character}" for character in "#$%&_"} | {
    r"\{": r"\lbrace",
    r"\}": r"\rbrace",
}
_OUTSIDE_TEXT = {
    r"\perp\!\!\!\perp": r"\perp",
    r"\, ": "\\ ",
    r"\{": r"\lbrace ",
    r"\}": r"\rbrace ",
    r"\|": r"\Vert ",
    "*": r"\ast ",
    "<": r"\lt ",
    ">": r"\gt ",
    ")_": ") _ ",
    "'_": "' _ ",
}
_TEXT = re.compile(r"(\\text\{(?:\$\\[a-zA-Z]+\$|\\[a-z]+\{\}|\\.|[^\\{}])*\})")
_TEXT_PIECE = re.compile(r"\$(\\[a-zA-Z]+)\$|\\[a-z]+\{\}|\\.")
_FRAGILE = re.compile(r"\\(?!\\$)[^a-zA-Z \n]|[*`]|\]\(", re.MULTILINE)


def as_markdown(document: Document) -> str:
    return "\n\n".join(map(_block, simplified(document)))


def _ticks(text: str, fewest: int) -> str:
    runs = (len(list(run)) for character, run in groupby(text) if character == "`")
    return "`" * max(fewest, 1 + max(runs, default=0))


def fenced(text: str, language: str) -> str:
    return f"{_ticks(text, 3)}{language}\n{text}\n{_ticks(text, 3)}"


def _respelled(latex: str) -> str:
    pieces = _TEXT.split(latex)
    for position, piece in enumerate(pieces):
        if position % 2:
            words = piece.removeprefix(r"\text")
            piece = r"\text" + _TEXT_PIECE.sub(
                lambda found: rf"}}{found[1] or _IN_TEXT.get(found[0], '')} \text{{", words
            )
        else:
            for old, new in _OUTSIDE_TEXT.items():
                piece = piece.replace(old, new)
        pieces[position] = piece
    return "".join(pieces).replace(r"\text{}", "").replace("}_", "} _ ")


def _inline(latex: str) -> str:
    latex = _respelled(latex).strip()
    return f"$`{latex.replace('`', '‘')}`$" if _FRAGILE.search(latex) else f"${latex}$"


def _display(latex: str) -> str:
    latex = _respelled(latex)
    return fenced(latex, "math") if _FRAGILE.search(latex) else f"$$\n{latex}\n$$"


def _words(line: Line) -> str:
    return spelled_out(line, lambda text: text.translate(_ESCAPES), _inline)


def _block(block: Simple) -> str:
    match block:
        case Paragraph(line):
            return _words(line)
        case Title(text):
            return f"### {_words(text)}"
        case Display(math):
            return _display(math.latex())
        case Array():
            return _display(block.latex(" \\\\\n  "))
        case Aligned(rows):
            return _display("\\begin{aligned}\n  " + " \\\\\n  ".join(rows) + "\n\\end{aligned}")
        case Verbatim(lines):
            return fenced("\n".join(lines), "text")
        case Bullet(line, details, declarations):
            code = [f"to declare it: {_ticks(text, 1)}{text}{_ticks(text, 1)}" for text in declarations]
            return "\n  - ".join([f"- {_words(line)}", *map(_words, details), *code])
        case _:
            assert_never(block)
