"""How wide our own LaTeX is, in points, in 10-point Computer Modern. A guess errs on the wide side."""

import math
import re
import unicodedata
from functools import lru_cache
from itertools import pairwise
from string import ascii_letters
from typing import Literal, NamedTuple

from symcausal.base.errors import InputError
from symcausal.expr.greek import GREEK
from symcausal.expr.names import ACCENT_MARKS
from symcausal.write.characters import is_known

# The article class has 345, 360 or 390 points of line for type of 10, 11 or 12. This much fits them all.
DEFAULT_WIDTH = 328.0
NARROWEST, WIDEST = 100, 10_000
DISPLAY, TEXT, SCRIPT = 0, 1, 2  # TeX's styles
Kind = Literal["ordinary", "operator", "binary", "relation", "open", "close", "comma", "space"]
_LONGEST_KEPT = 1_000  # characters


def _letters(tenths: str) -> dict[str, float]:
    return {letter: int(width) / 10 for letter, width in zip(ascii_letters, tenths.split(), strict=True)}


_ITALIC = _letters(
    "53 43 44 52 47 60 52 58 35 47 56 32 88 60 49 51 49 48 47 37 58 53 75 58 53 51 "
    "75 81 79 86 80 79 79 92 52 66 93 69 108 92 80 79 80 77 68 73 80 81 109 91 81 76"
)
_UPRIGHT = _letters(
    "50 56 45 56 45 31 50 56 28 31 53 28 84 56 50 56 53 40 40 39 56 53 73 53 53 45 "
    "75 71 73 77 69 66 79 75 37 52 78 63 92 75 78 69 78 74 56 73 75 75 103 75 75 62"
)
_UPRIGHT |= {**dict.fromkeys("0123456789/*", 5.0), **dict.fromkeys(".,:;!'[]", 2.8), "(": 3.9, ")": 3.9}
_UPRIGHT |= {" ": 3.4, "-": 3.4, "_": 3.7, "=": 7.8, "+": 7.8}
_SIGNS: list[tuple[Kind, float, str]] = [
    ("open", 3.9, "( \\langle"),
    ("open", 2.8, "["),
    ("open", 5.0, "\\{"),
    ("close", 3.9, ") \\rangle"),
    ("close", 2.8, "]"),
    ("close", 5.0, "\\}"),
    ("comma", 2.8, ", ;"),
    ("binary", 7.8, "+ - \\cup \\cap \\setminus \\times \\pm"),
    ("binary", 2.8, "\\cdot"),
    ("relation", 2.8, "\\mid :"),
    ("relation", 0.0, "\\not"),
    (
        "relation",
        7.8,
        "= < > \\neq \\le \\leq \\ge \\geq \\approx \\propto \\sim \\in \\notin \\subseteq \\perp",
    ),
    ("relation", 10.0, "\\to \\gets \\leftarrow \\leftrightarrow"),
    ("relation", 10.6, "\\perp\\!\\!\\!\\perp"),
    ("operator", 18.7, "\\log \\exp \\max \\min"),
    ("ordinary", 2.9, "' \\prime | ."),
    ("ordinary", 3.7, "\\_"),
    ("ordinary", 8.4, " ".join(f"\\{name}" for name in GREEK)),
    ("space", 1.7, "\\,"),
    ("space", 10.0, "\\quad"),
    ("space", 20.0, "\\qquad"),
]
_SIGN_BOXES = {sign: (kind, width) for kind, width, signs in _SIGNS for sign in signs.split()}
_GAPS = {"relation": 2.8, "binary": 2.3, "operator": 1.7}
_SIZES = {r"\left": 9.0, r"\right": 9.0, r"\biggl": 7.4, r"\biggr": 7.4, r"\Big": 8.2}
_SIZES |= {r"\Bigl": 6.0, r"\Bigr": 6.0, r"\bigl": 4.6, r"\bigr": 4.6}
_WORDS = (r"\text", r"\mathrm", r"\operatorname")
_DECORATIONS = {r"\mathbf": 1.2, r"\mathcal": 1.2, r"\mathsf": 1.0, r"\overline": 1.0}
_DECORATIONS |= {f"\\{accent}": 1.05 for accent in ACCENT_MARKS}
_TOKEN = re.compile(r"\\perp\\!\\!\\!\\perp|\\[a-zA-Z]+|\\.|.", re.DOTALL)


class Box(NamedTuple):
    """What TeX never breaks: a letter, sign, word or fraction with its scripts, and the blanks after it."""

    latex: str
    kind: Kind
    width: float
    parts: tuple[str, ...] = ()  # the two of a fraction


def checked_width(width: float | None) -> float:
    if width is not None and not (math.isfinite(width) and NARROWEST <= width <= WIDEST):
        advice = "an article's line has 345 points, and one of its two columns 229"
        raise InputError(f"the width must be between {NARROWEST} and {WIDEST:,} points", advice=advice)
    return DEFAULT_WIDTH if width is None else width


def tokens_of(latex: str) -> list[str]:
    return _TOKEN.findall(latex)


def group_end(tokens: list[str], start: int) -> int:
    """The place after the token at `start`, or after the braces that open there."""
    depth = 0
    for at in range(start, len(tokens)):
        depth += (tokens[at] == "{") - (tokens[at] == "}")
        if depth <= 0:
            return at + 1
    return len(tokens)


@lru_cache(maxsize=4096)
def text_width(text: str) -> float:
    """Of words as the user wrote them, before they are escaped."""
    return sum(_UPRIGHT.get(character) or _other_width(character) for character in text)


def _other_width(character: str) -> float:
    if not (is_known(character) or character in GREEK.values()):
        return 58.0  # its code point
    return _UPRIGHT.get(unicodedata.normalize("NFD", character)[0], 10.6)


def math_width(latex: str, style: int = DISPLAY) -> float:
    return (_width if len(latex) > _LONGEST_KEPT else _kept_width)(latex, style)


def _width(latex: str, style: int) -> float:
    return row_width(boxes_of(latex, style), style)


_kept_width = lru_cache(maxsize=4096)(_width)  # scripts and short formulas recur


def row_width(boxes: list[Box], style: int = DISPLAY) -> float:
    gaps = (gap(left, right) for left, right in pairwise(boxes)) if style < SCRIPT else ()
    return sum(box.width for box in boxes) + sum(gaps)


def gap(left: Box, right: Box) -> float:
    """The space that TeX puts between two boxes."""
    return max(_GAPS.get(left.kind, 1.7 * (left.kind == "comma")), _GAPS.get(right.kind, 0.0))


def _scaled(width: float, style: int, glyphs: int = 1) -> float:
    """Small type is wider for its size."""
    if style < SCRIPT:
        return width
    return 0.75 * width + 0.5 * glyphs if style == SCRIPT else 0.62 * width + 0.85 * glyphs


def boxes_of(latex: str, style: int = DISPLAY) -> list[Box]:
    tokens, at = tokens_of(latex.lstrip()), 0

    def argument() -> str:
        nonlocal at
        start, at = at, group_end(tokens, at)
        return "".join(tokens[start + 1 : at - 1] if at - start > 1 else tokens[start:at])

    boxes: list[Box] = []
    while at < len(tokens):
        start, token = at, tokens[at]
        at += token not in "{_^"
        kind: Kind = "ordinary"
        parts: tuple[str, ...] = ()
        if token in "_^":
            width = 0.0
        elif token == "{":
            width = math_width(argument(), style)
        elif token in (r"\frac", r"\binom"):
            parts = argument(), argument()
            width = max(math_width(part, style + 1) for part in parts) + (2.5 if token == r"\frac" else 16)
        elif token in _WORDS:
            shown = [
                each[-1] if len(each) < 3 else "M" for each in tokens_of(argument()) if each not in "{}$"
            ]
            width = _scaled(text_width("".join(shown)) + 0.6, style, len(shown))
        elif token in _DECORATIONS:
            width = _DECORATIONS[token] * math_width(argument(), style)
        elif token == r"\overset":
            kind, width = "relation", max(math_width(argument(), style) for _ in range(2))
        elif token == r"\substack":
            width = max(math_width(row, SCRIPT) for row in argument().split("\\\\"))
        elif token == r"\scriptstyle":
            style, width = SCRIPT, 0.0
        elif token in _SIZES:
            kind, width = _SIGN_BOXES.get(argument(), ("binary", 0.0))[0], _SIZES[token]
        elif token in (r"\sum", r"\prod"):
            kind, width = "operator", _scaled(10.6, style) if style else 14.5
        else:
            kind, width = _SIGN_BOXES.get(token) or ("ordinary", _ITALIC.get(token) or _glyph(token))
            width = _scaled(width, style)
        scripts = []
        while at < len(tokens) and tokens[at] in "_^":
            at += 1
            scripts.append(math_width(argument(), max(style + 1, SCRIPT)) + 0.5)
        has_limits = style == DISPLAY and token in (r"\sum", r"\prod", r"\max", r"\min")
        width = max([width, *scripts]) if has_limits else width + max(scripts, default=0.0)
        while at < len(tokens) and tokens[at] == " ":
            at += 1
        boxes.append(Box("".join(tokens[start:at]), kind, width, parts * (token == r"\frac" and not scripts)))
    return boxes


def _glyph(token: str) -> float:
    return text_width(token) if len(token) == 1 else 14.0
