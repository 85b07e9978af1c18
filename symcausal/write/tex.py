"""Documents as LaTeX that needs only amsmath."""

import unicodedata
from itertools import groupby
from typing import assert_never

from symcausal.write.breaking import REASON_ROW
from symcausal.write.document import Bullet, Display, Document, Line, Paragraph, Title, Verbatim
from symcausal.write.latex_names import latex_text
from symcausal.write.typeset import Aligned, Array, Simple, simplified, spelled_out

_SYMBOLS = dict(
    zip(
        "≥≤≠≈∝⊥⫫∈∑∏∫√∞∣→←↔⇒⇔∧∨¬∪∩∅−×·±∼≡∀∃",
        """geq leq neq approx propto perp perp in sum prod int surd infty mid to gets leftrightarrow
        Rightarrow Leftrightarrow wedge vee neg cup cap emptyset relbar times cdot pm sim equiv forall
        exists""".split(),
        strict=True,
    )
)
# What pdfLaTeX can set with no package: these, and Latin letters with these accents.
_KNOWN = "ßæÆœŒøØłŁı¡¿§¶°£©–—‘’“”…\xa0"
_ACCENTS = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327"


def as_latex(document: Document) -> str:
    return compilable("\n".join(map(_block, simplified(document))).lstrip())


def standalone(latex: str) -> str:
    preamble = (r"\documentclass{article}", r"\usepackage{amsmath}", r"\allowdisplaybreaks", r"\sloppy")
    return "\n".join([*preamble, r"\begin{document}", latex, r"\end{document}"])


def compilable(latex: str) -> str:
    """Characters that pdfLaTeX lacks become their code points there. XeLaTeX and LuaLaTeX keep them."""
    if latex.isascii():
        return latex
    pieces = []
    for is_known, run in groupby(latex, _is_known):
        text = "".join(run)
        if is_known:
            pieces += [rf"\ensuremath{{\{_SYMBOLS[sign]}}}" if sign in _SYMBOLS else sign for sign in text]
        else:
            codes = " ".join(f"U+{ord(character):04X}" for character in text)
            pieces.append(rf"\ifdefined\Umathchar{{}}{text}\else{{}}[{codes}]\fi{{}}")
    return "".join(pieces)


def _is_known(character: str) -> bool:
    if character.isascii() or character in _KNOWN or character in _SYMBOLS:
        return True
    letter = unicodedata.normalize("NFD", character).rstrip(_ACCENTS)
    return ord(character) < 0x180 and letter.isascii()


def _words(line: Line) -> str:
    return spelled_out(line, latex_text, "${}$".format)


def _block(block: Simple) -> str:
    match block:
        case Paragraph(line):
            return f"\n{_words(line)}"
        case Title(text):
            return f"\n\\subsection*{{{latex_text(text)}}}"
        case Display(math):
            return rf"\[ {math.latex()} \]"
        case Array():
            return rf"\[ {block.latex()} \]"
        case Aligned(rows):
            # The star forbids a page break between a line and its reason.
            body = " \\\\\n  ".join(rows).replace(f"\\\\\n  {REASON_ROW}", f"\\\\*\n  {REASON_ROW}")
            return f"\\begin{{align*}}\n  {body}\n\\end{{align*}}"
        case Verbatim(lines):
            return "\n" + "\n".join(_indented((len(text) - len(text.lstrip())) // 2, text) for text in lines)
        case Bullet(line, details, declarations):
            code = (rf"to declare it: \texttt{{{''.join(map(_typed, text))}}}" for text in declarations)
            below = [*map(_words, details), *code]
            body = "\\par\n".join([_words(line), *below])
            return f"\\begin{{itemize}}\n\\raggedright\\item{{}} {body}\n\\end{{itemize}}"
        case _:
            assert_never(block)


def _typed(character: str) -> str:
    """A character in the typewriter font, which has all of ASCII in its place."""
    is_sign = (
        character.isascii() and character.isprintable() and not (character.isalnum() or character == " ")
    )
    return rf"\symbol{{{ord(character)}}}" if is_sign else latex_text(character)


def _indented(depth: int, text: str) -> str:
    return rf"\noindent\hspace*{{{depth}em}}{_words(text.lstrip())}\par"
