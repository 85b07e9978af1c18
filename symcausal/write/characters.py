"""Which characters pdfLaTeX can set, and what stands in for the others."""

import unicodedata
from itertools import groupby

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


def compilable(latex: str) -> str:
    """Characters that pdfLaTeX lacks become their code points there. XeLaTeX and LuaLaTeX keep them."""
    if latex.isascii():
        return latex
    pieces = []
    for can_be_set, run in groupby(latex, is_known):
        text = "".join(run)
        if can_be_set:
            pieces += [rf"\ensuremath{{\{_SYMBOLS[sign]}}}" if sign in _SYMBOLS else sign for sign in text]
        else:
            codes = " ".join(f"U+{ord(character):04X}" for character in text)
            pieces.append(rf"\ifdefined\Umathchar{{}}{text}\else{{}}[{codes}]\fi{{}}")
    return "".join(pieces)


def is_known(character: str) -> bool:
    if character.isascii() or character in _KNOWN or character in _SYMBOLS:
        return True
    letter = unicodedata.normalize("NFD", character).rstrip(_ACCENTS)
    return ord(character) < 0x180 and letter.isascii()
