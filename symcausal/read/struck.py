"""Conditions that `\\cancel` strikes out, as in `P(y | x, \\cancel{z})`.

The first side of a chain still has the condition, and the step after it claims that it can go. On any later
side it is gone. Either way the claim that it can go is judged.
"""

import re

from symcausal.base.source import Excerpt

OPEN, CLOSE = "⟦", "⟧"
COMMANDS = ("cancel", "bcancel", "xcancel")

_STRUCK = re.compile(f"{OPEN}[^{OPEN}{CLOSE}]*{CLOSE}")
_GONE = f"{OPEN}{CLOSE}"


def is_after_bar(before: str) -> bool:
    """Whether what follows this text is among a term's conditions."""
    depth = 0
    for character in reversed(before):
        depth += (character in ")]") - (character in "([")
        if depth < 0 or (character == "|" and not depth):
            return not depth
    return False


def _first_relation(text: str) -> int:
    depth = 0
    for position, character in enumerate(text):
        depth += (character in "([{") - (character in ")]}")
        if character in "=≈" and not depth:
            return position
    return len(text)


def without_struck_conditions(row: Excerpt) -> Excerpt:
    if OPEN not in row.text:
        return row
    relation = _first_relation(row.text)
    row = row.replaced(_STRUCK, lambda own: _GONE if own.start() > relation else own[0][1:-1])
    row = row.replaced(rf"(?<=[|,])(\s*{_GONE}\s*,?)+|{_GONE}", "")
    return row.replaced(r"[|,]\s*(?=[)\]])", "")
