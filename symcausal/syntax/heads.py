"""The names that start a probability or a mean, and finding them among lexemes."""

from collections.abc import Sequence

from symcausal.base.allowance import charge
from symcausal.syntax.lexemes import DEPTHS, Lexeme, closer_of, depth_change, kinds_of

PROBABILITY = frozenset({"P", "p", "Pr", "pr", "Prob", "prob"})
MEAN = frozenset({"E"})
VARIANCE = frozenset({"Var", "var", "VAR"})
COVARIANCE = frozenset({"Cov", "cov", "COV"})
MOMENTS = MEAN | VARIANCE | COVARIANCE
HEADS = PROBABILITY | MOMENTS
_DENSITIES = ("f", "q")
_GLUED = ("Pr", "P", "p", "E", "log", "exp", "Var", "Cov")
_LETTERS = HEADS.union(_DENSITIES)


def glued_head(word: str) -> str:
    """The `P` of `xP(x)` or the `log` of `nlog(x)`. Empty if the word doesn't end like that."""
    if (word.isupper() and len(word) > 2) or not word.endswith(_GLUED):
        return ""
    heads = (head for head in _GLUED if word.endswith(head))
    head = next(heads, "")
    return head if 0 < len(word) - len(head) <= 1 + head[:1].isupper() else ""


def starts_term(lexemes: Sequence[Lexeme], position: int) -> bool:
    """Whether a probability, a density or a mean starts here, or a macro that seems to hold one."""
    head = lexemes[position]
    if head.type not in ("NAME", "TEXT"):
        return False
    is_head = head.text in HEADS or head.text == "do" or glued_head(head.text) in HEADS
    if not (is_head or head.text in _DENSITIES or head.font == "unknown"):
        return False
    first = position = position + 1
    while position < len(lexemes) and lexemes[position].type in ("SUB", "SUP", "MARK", "END"):
        if position - first > 16:
            charge(0.25)
        is_script = lexemes[position].type in ("SUB", "SUP") and position + 1 < len(lexemes)
        position = closer_of(lexemes, position + 1) + 1 if is_script else position + 1
        if is_script and head.text in MEAN and head.font == "double":
            return True
    if position == len(lexemes) or lexemes[position].type != ("BEGIN" if head.font == "unknown" else "OPEN"):
        return False
    if len(head.text) == 1 and [lexeme.type for lexeme in lexemes[position + 1 : position + 3]] == [
        "NUMBER",
        "SIGN",
    ]:
        return head.text in MEAN  # not p(1 - q)
    if is_head:
        return True
    depth = bars = 0
    for lexeme in lexemes[position : closer_of(lexemes, position)]:
        depth += depth_change(lexeme)
        bars += depth == 1 and lexeme.text == "|"
    return bars == 1


def is_one_term(lexemes: Sequence[Lexeme]) -> bool:
    return len(lexemes) > 2 and starts_term(lexemes, 0) and closer_of(lexemes, 1) == len(lexemes) - 1


def has_term(lexemes: Sequence[Lexeme]) -> bool:
    for at, lexeme in enumerate(lexemes):
        is_letter = len(lexeme.text) < 2 and lexeme.text not in _LETTERS and lexeme.font != "unknown"
        if not is_letter and starts_term(lexemes, at):
            return True
    return False


def outside_brackets(lexemes: Sequence[Lexeme]) -> list[tuple[int, Lexeme]]:
    """The lexemes that no bracket encloses, each with its position."""
    found, depth = [], 0
    for position, lexeme in enumerate(lexemes):
        if lexeme.type in DEPTHS:
            depth = max(0, depth + DEPTHS[lexeme.type])
        elif not depth:
            found.append((position, lexeme))
    return found


def may_state(lexemes: Sequence[Lexeme]) -> bool:
    """Whether a formula with no second side can be a statement, as an independence or an arrow is."""
    return not {"PERP", "RELATION"}.isdisjoint(kinds_of(lexemes))


def has_independence(lexemes: Sequence[Lexeme]) -> bool:
    return "PERP" in kinds_of(lexemes)
