"""TeX's input: the tokens that macros have put back, and then those of the text."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from symcausal.base import limits
from symcausal.base.source import Excerpt, Source
from symcausal.syntax.tex import Token, Tokens, tokens_of

# In packages @ is a letter. xy-pic uses it after two commands.
COMMAND = r"\\(?:ar|xymatrix)(?=@)|\\[a-zA-Z@]+"
TOKEN = re.compile(rf"{COMMAND}|\\.|#[1-9#]|\s+|%[^\n]*(?:\n[ \t]*+(?!\n))?|.", re.S)


class MissingArgument(Exception):
    """The input ends where a command needs more."""


def spelled(tokens: Iterable[Token]) -> str:
    return "".join(text for text, _ in tokens).strip()


def as_excerpt(tokens: Tokens, source: Source, end: int) -> Excerpt:
    """Text that gives these tokens again. `end` is the offset in the source of what follows it."""
    texts: list[str] = []
    offsets: list[int] = []
    for text, at in tokens:
        if text[0].isalpha() and texts and texts[-1][0] == "\\" and texts[-1][-1].isalpha():
            texts.append(" ")
            offsets.append(at)
        texts.append(text)
        offsets += range(at, at + len(text)) if source.text.startswith(text, at) else [at] * len(text)
    return Excerpt("".join(texts), source, [*offsets, end])


class Stream:
    """Comments are dropped. The text is split only as far as it is read."""

    def __init__(self, text: Excerpt, position: int = 0) -> None:
        self.text, self.position = text, position
        self.pending: Tokens = []  # the next one last
        self.added = 0

    @classmethod
    def of(cls, text: Excerpt, tokens: Tokens | None = None) -> "Stream":
        """A stream that will be read to its end: of these tokens, or else of the whole text."""
        stream = cls(text, len(text.text))
        if tokens is None:
            tokens = tokens_of(text, TOKEN)
            tokens = [token for token in tokens if token[0][0] != "%"] if "%" in text.text else tokens
        stream.pending = tokens[::-1]
        return stream

    def push(self, tokens: Tokens) -> None:
        self.pending += reversed(tokens)
        self.added += len(tokens)

    def pop(self) -> Token:
        if self.pending:
            return self.pending.pop()
        for token in self._rest():
            return token
        raise MissingArgument

    def _rest(self) -> Iterator[Token]:
        """The tokens that are left, each taken as it is given."""
        while self.pending:
            yield self.pending.pop()
        offsets = self.text.offsets
        for found in TOKEN.finditer(self.text.text, self.position):
            start, self.position = found.span()
            if (text := found[0])[0] != "%":
                yield text, offsets[start]

    def visible(self) -> Token:
        """The next token that is no space."""
        while (token := self.pop())[0].isspace():
            pass
        return token

    def peek(self) -> str:
        """What `visible` would give, or nothing at the end."""
        for text, _ in reversed(self.pending):
            if not text.isspace():
                return text
        following = (found[0] for found in TOKEN.finditer(self.text.text, self.position))
        return next((text for text in following if not text.isspace() and text[0] != "%"), "")

    def take(self, text: str) -> bool:
        return self.peek() == text and bool(self.visible())

    def until(self, closer: str, opener: str = "") -> Tokens:
        """Take the tokens up to a closer that is outside all braces, and the closer."""
        taken, braces, opened = Tokens(), 0, 0
        signs = {"{", "}", opener, closer}
        for token in islice(self._rest(), limits.FORMULA_CHARACTERS + 1):
            if (text := token[0]) in signs:
                if text == closer and not (braces or opened):
                    return taken
                braces += (text == "{") - (text == "}")
                opened += bool(opener) and not braces and (text == opener) - (text == closer)
                if braces < 0:
                    break
            taken.append(token)
        raise MissingArgument

    def argument(self) -> Tokens:
        token = self.visible()
        if token[0] == "}":
            raise MissingArgument
        return self.until("}") if token[0] == "{" else [token]

    def optional(self, opener: str = "[", closer: str = "]") -> Tokens | None:
        return self.until(closer, "" if opener in ("{", closer) else opener) if self.take(opener) else None

    def word(self) -> str:
        return spelled(self.argument())
