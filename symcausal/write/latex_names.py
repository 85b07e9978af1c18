"""Names and users' words in LaTeX. Nothing in them is ever obeyed."""

import re
import unicodedata
from functools import lru_cache

from symcausal.expr.greek import GREEK
from symcausal.expr.names import ACCENT_MARKS, FONT_MARKS, is_identifier
from symcausal.syntax.commands import TEXT_COMMANDS

_DECORATIONS = {mark: f"\\{name}" for name, mark in ACCENT_MARKS.items()} | {FONT_MARKS["bold"]: r"\mathbf"}
_GREEK_COMMANDS = {letter: f"\\{name}" for name, letter in GREEK.items()}
_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "#$%&_{}"}
    | {character: f"\\{command}{{}}" for character, command in TEXT_COMMANDS.items()}
    | {letter: f"${command}$" for letter, command in _GREEK_COMMANDS.items()}
    | dict.fromkeys(map(chr, (*range(32), 127)), " ")
)
# A piece of a name: a script, a mark, a word, a number, or any other character.
_PIECE = re.compile(r"[_^](?:\{[^{}]+\}|[^\W_]+)|['*]+|[^\W\d_]+|[0-9]+|.", re.DOTALL)
_IN_SCRIPTS = "+-:,=()<> '*"


def latex_text(text: str) -> str:
    """Text for text mode."""
    return text.translate(_ESCAPES)


def latex_word(word: str) -> str:
    """A word for math mode: upright unless it is one letter."""
    if word in _GREEK_COMMANDS:
        return f"{{{_GREEK_COMMANDS[word]}}}"
    if not (word.isascii() and is_identifier(word)):
        return rf"\text{{{latex_text(word)}}}"
    return word if len(word) == 1 else rf"\mathrm{{{latex_text(word)}}}"


def latex_marks(marks: str) -> str:
    """Primes and stars."""
    return "^{" + marks.replace("'", r"\prime") + "}" if "*" in marks else marks


def scripted(base: str, script: str) -> str:
    """TeX allows one subscript and one superscript, so a base that may have that kind gets braces."""
    earlier = base.rstrip("'") if script.startswith("'") else base  # primes in a row are one superscript
    if not (script and any(sign in earlier for sign in ("_" if script[0] == "_" else "^'"))):
        return base + script
    # TeX drops the braces around an accented letter.
    is_accented = base.startswith(tuple(f"\\{accent}" for accent in ACCENT_MARKS))
    return f"{{{base}{'{}' * is_accented}}}{script}"


@lru_cache(maxsize=1024)
def latex_name(name: str) -> str:
    r"""A name for math mode, with its accents, scripts and marks. Final digits are a subscript.

    >>> print(*map(latex_name, ["Z1", "X_{1:t-1}", "Ā_k", "Y*", "blood_type"]))
    Z_1 X_{1:t-1} \bar{A}_k Y^{*} \mathrm{blood\_type}
    """
    stem = name.rstrip("0123456789")
    if name.isascii() and is_identifier(name) and not (len(name) == 3 and name[1] == "_"):
        return (
            latex_word(name)
            if stem == name
            else latex_word(stem.removesuffix("_")) + _script("_", name[len(stem) :])
        )
    return _decorated(name) or latex_word(name)


def _decorated(name: str) -> str | None:
    """None unless the name is one word, or one letter with accents, and then only scripts and marks."""
    letters = unicodedata.normalize("NFD", name)
    rest = letters[1:].lstrip("".join(_DECORATIONS))
    accents = "" if rest[:1].isalpha() else letters[1 : len(letters) - len(rest)]
    pieces: list[str] = _PIECE.findall(unicodedata.normalize("NFC", letters[0] + rest) if accents else name)
    if not (pieces and pieces[0].isalpha()):
        return None
    latex = latex_word(pieces[0])
    for accent in accents:
        latex = f"{_DECORATIONS[accent]}{{{latex}}}"
    for piece in pieces[1:]:
        body = piece[1:].strip("{}")
        if piece[0] in "'*":
            latex = scripted(latex, latex_marks(piece))
        elif piece.isascii() and piece.isdigit():
            latex = scripted(latex, _script("_", piece))
        elif piece[0] in "_^" and body and all(sign.isalnum() or sign in _IN_SCRIPTS for sign in body):
            latex = scripted(latex, _script(piece[0], body))
        else:
            return None
    return latex


def _script(sign: str, body: str) -> str:
    parts = _PIECE.findall(body)
    latex = "".join(part if part.isascii() and not part.isalpha() else latex_word(part) for part in parts)
    return f"{sign}{latex}" if len(latex) == 1 else f"{sign}{{{latex}}}"
