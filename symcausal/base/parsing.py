"""Running a Lark grammar, and saying in a user's words why text doesn't fit it."""

import pkgutil
import re
from functools import cache

from lark import Lark, Token, Tree, UnexpectedInput, UnexpectedToken

from symcausal.base.errors import InputError, Place
from symcausal.base.source import Excerpt

Node = Tree[Token]

# Where a probability, an expectation or a sum starts, in a worksheet's plain text or its LaTeX.
TERM = re.compile(r"(?<!\w)(?:[Pp]r?|E|Prob)\s*[(\[]|\\(?:Pr|P|E|mathbb|sum)(?![a-zA-Z])|[Σ∑]|sum_")

_PARTNERS = {")": "(", "]": "[", "}": "{"}
_BRACKETS = re.compile(r'"[^"\n]*"|#.*|\\[^{}]|[()\[\]{}]')


class Unparsable(InputError):
    """Text that doesn't fit the grammar at all."""


@cache
def _parser(grammar: str, start: str) -> Lark:
    # Lark's own cache stays off: it unpickles a predictable file in the shared temporary folder.
    text = pkgutil.get_data("symcausal_grammar", f"{grammar}.lark") or b""
    return Lark(text.decode(), start=start, parser="lalr", maybe_placeholders=False)


def parse(grammar: str, start: str, text: Excerpt, subject: str, advice: str | None = None) -> Node:
    """The parse tree of the text. `subject` and `advice` word the error if there is none."""
    try:
        return _parser(grammar, start).parse(text.text)
    except UnexpectedInput as error:
        ended = isinstance(error, UnexpectedToken) and error.token.type == "$END"
        position = len(text.text.rstrip()) if ended else error.pos_in_stream or 0
        raise _unbalanced(text, position) or _unexpected(text, position, subject, advice) from None


def place_of(token: Token, text: Excerpt) -> Place:
    return text.place(token.start_pos or 0, token.end_pos)


def unquoted(spelling: str) -> str:
    """A name token without its quotes, or without the braces of `z_{1}`."""
    if spelling.startswith('"'):
        return spelling[1:-1].replace('""', '"')
    return spelling.replace("{", "").replace("}", "")


def _unexpected(text: Excerpt, position: int, subject: str, advice: str | None) -> InputError:
    found = re.match(r"\\?\w{1,40}|\S|\n", text.text[position:])
    if not text.text.strip():
        return Unparsable(f"the {subject} is empty", text.place(), advice)
    if found is None or found[0] == "\n":
        return Unparsable(f"the {subject} ends too soon", text.place(position, position), advice)
    place = text.place(position, position + len(found[0]))
    # A respelled sign is shown as it was written.
    written = (
        found[0] if found[0] in place.source_line else place.source_line[place.column - 1 :][: place.length]
    )
    return Unparsable(f"unexpected '{written or found[0]}' in the {subject}", place, advice)


def _unbalanced(text: Excerpt, failed_at: int) -> InputError | None:
    opened: list[re.Match[str]] = []
    for match in _BRACKETS.finditer(text.text):
        bracket = match[0]
        if bracket in _PARTNERS.values():
            opened.append(match)
        elif bracket in _PARTNERS:
            if not opened:
                return Unparsable(
                    f"unbalanced brackets: this '{bracket}' closes nothing", text.place(*match.span())
                )
            opener = opened.pop()[0]
            if opener != _PARTNERS[bracket]:
                return Unparsable(
                    f"unbalanced brackets: '{opener}' is closed by '{bracket}'", text.place(*match.span())
                )
    if not opened:
        return None
    culprit = next((match for match in reversed(opened) if match.start() < failed_at), opened[0])
    return Unparsable(
        f"unbalanced brackets: this '{culprit[0]}' is never closed", text.place(*culprit.span())
    )
