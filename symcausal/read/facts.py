"""`let P(E=1) = 0.7`: stated numbers, their parameters, and the values that they imply."""

import re
from decimal import Decimal

from symcausal.base.parsing import TERM
from symcausal.base.source import Excerpt
from symcausal.read.latex import plain_spelling

_NAME = re.compile(r"(?<![\w.])[^\W\d_](?:_?[^\W_]|_\{[0-9]+\})*'*")
_SCALED = re.compile(r"(?<![\w.])[0-9]*\.?[0-9]+[eE][-+]?[0-9]{1,3}\b")
_DECIMAL_COMMA = re.compile(r"(?<==)(\s*[0-9]+),(?=[0-9]+\s*(?:$|;|%))")


def with_plain_numbers(text: Excerpt) -> Excerpt:
    """`1e-3` and a final `0,7` as ordinary decimals, and `p(1-q)` as a product."""
    pieces = list(text.text)
    for match in _DECIMAL_COMMA.finditer(text.text):
        pieces[match.end() - 1] = "."
    for match in _SCALED.finditer("".join(pieces)):
        digits = f"{Decimal(match[0]):f}"
        pieces[match.start() : match.end()] = [digits] + [""] * (len(match[0]) - 1)
    for match in re.finditer(r"(?<!\w)p(?=\s*\(\s*[0-9])", text.text):
        pieces[match.start()] = "p*"
    return text.rewritten((piece, position) for position, piece in enumerate(pieces))


def names_in_value(text: Excerpt) -> list[str]:
    """The names after the last `=` of a fact. Those that nothing defines are parameters."""
    value = plain_spelling(text).text.rpartition("=")[2]
    if re.search(r"[|)\]]", re.sub(r"[(\[].*[)\]]", "", value)) or TERM.search(value):
        return []
    return [name.replace("{", "").replace("}", "") for name in _NAME.findall(value)]
