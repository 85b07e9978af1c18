"""The whole of what an author typed for some lexemes, which know only where their own tokens stand."""

import re
from itertools import chain

from symcausal.syntax.tex import TOKEN

_SIZES = tuple(rf"\{size}" for size in "left big Big bigg Bigg bigl Bigl biggl Biggl".split())
_GROUPING = re.compile(r"\\[\\{}]|[{}]")
_LONGEST_ARGUMENT = 1_000


def typed_span(text: str, start: int, end: int) -> tuple[int, int]:
    """The span with the size of its first bracket, the rest of its last macro, and its braces paired."""
    if text.endswith(_SIZES, 0, start):
        start = text.rindex("\\", 0, start)
    typed = text[start:end]
    is_paired = typed.count("{") == typed.count("}") and typed.find("{") <= typed.find("}")
    if is_paired and not typed.endswith("\\") and not text[end : end + 1].isalpha():
        return start, end
    depth, is_in_macro = 0, False
    last = max(start, text.rfind(" ", start, end) + 1)  # before the last word, only braces matter
    tokens = chain(_GROUPING.finditer(text, start, last), TOKEN.finditer(text, last, end + _LONGEST_ARGUMENT))
    for token in tokens:
        if token.start() >= end and depth <= 0 and not (is_in_macro and token[0] == "{"):
            break
        if depth <= 0 and token[0] != "{":
            # What a macro adds stands at its backslash, so the span ends inside its name.
            is_in_macro = token[0][0] == "\\" and token.end() > end
        depth += (token[0] == "{") - (token[0] == "}")
        if depth < 0:  # the span starts inside an argument
            start, depth = _argument_start(text, start), 0
        if not depth:
            end = max(end, token.end())
    return start, end


def _argument_start(text: str, start: int) -> int:
    """Where the braces that open just before `start` do, with the command that they follow."""
    if not text.endswith("{", 0, start):
        return start
    _, backslash, name = text[max(0, start - 30) : start - 1].rpartition("\\")
    return start - 1 - (len(name) + 1) * bool(backslash and name.isalpha())
