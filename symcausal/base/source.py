"""Users' text, and the way back from any piece of it to a line and column."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from os import PathLike
from pathlib import Path

from symcausal.base import limits
from symcausal.base.errors import InputError, Place

_PASTED = {
    **dict.fromkeys("∣│ǀ", "|"),
    **dict.fromkeys("−–—‐‑", "-"),
    **dict.fromkeys("′’‘ʹʼ", "'"),
    **dict.fromkeys("“”", '"'),
    **dict.fromkeys("×·⋅∙", " * "),
    **dict.fromkeys("∗⋆", "*"),
    **dict.fromkeys("∕⁄", "/"),
    "÷": " / ",
    **dict.fromkeys("⫫⟂", "⊥"),
    **dict.fromkeys("∩∧", ","),
    **dict.fromkeys("→⟶➔", "->"),
    **dict.fromkeys("←⟵", "<-"),
    **dict.fromkeys("↔⟷", "<->"),
    **dict.fromkeys("\ufeff\u200b\u2060\u2061\u2062\ufe0f", ""),
    **{"″": "''", "‴": "'''", "∑": "Σ", "≠": "!=", "¬": "~", "⟨": "<", "⟩": ">", "²": "^2", "³": "^3"},
    "⊥\u0338": "!⊥",
}
_UNUSUAL = re.compile(r'("[^"\n]*")|.[\u0300-\u036f]+|[^\x00-\x7f]')


def decoded(data: bytes, path: str) -> str:
    from ftfy import guess_bytes  # slow to import, and many calls read no file

    try:
        text = guess_bytes(data)[0]
    except UnicodeError:
        text = "\0"
    if "\0" in text:
        raise InputError(f"{path} is not a text file", advice="save it as text, in UTF-8")
    return text


class Source:
    """A whole file or argument."""

    def __init__(self, text: str, path: str = "<input>", cell: int | None = None) -> None:
        self.text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        self.path = path
        self.cell = cell
        self._lines: dict[
            int, str
        ] = {}  # shared by the places on them, since a line may be a whole paragraph

    @classmethod
    def read(cls, path: str | PathLike[str]) -> "Source":
        most = limits.NOTEBOOK_BYTES if Path(path).suffix.lower() == ".ipynb" else limits.FILE_BYTES
        try:
            with Path(path).open("rb") as file:
                data = file.read(most + 1)
        except (OSError, ValueError) as error:
            raise InputError(f"can't read {path}: {getattr(error, 'strerror', error)}") from None
        if len(data) > most:
            raise InputError(f"{path} is larger than {most:,} bytes")
        return cls(decoded(data, str(path)), str(path))

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text)), len(self.text) + 1]

    def place(self, start: int, end: int) -> Place:
        line = bisect_right(self._line_starts, min(start, len(self.text)))
        first, following = self._line_starts[line - 1 : line + 1]
        shown = self._lines.get(line) or self.text[first : following - 1]
        self._lines[line] = shown
        last = bisect_right(self._line_starts, min(max(start, end - 1), len(self.text)))
        past = last, end - self._line_starts[last - 1] + 1
        return Place(self.path, line, start - first + 1, end - start, shown, self.cell, past)

    def offset(self, line: int, column: int) -> int:
        """A line past the last is the end of the text."""
        return min(self._line_starts[min(line, len(self._line_starts)) - 1] + column - 1, len(self.text))

    def whole(self) -> "Excerpt":
        return Excerpt(self.text, self, range(len(self.text) + 1))


class Excerpt:
    """Text taken or rewritten from a source. `offsets` has the origin of each character, then of the end."""

    def __init__(self, text: str, source: Source, offsets: Sequence[int]) -> None:
        self.text = text
        self.source = source
        self.offsets = offsets

    def place(self, start: int = 0, end: int | None = None) -> Place:
        end = len(self.text) if end is None else min(end, len(self.text))
        first = self.offsets[min(start, len(self.text))]
        return self.source.place(first, self.offsets[end - 1] + 1 if end > start else first + 1)

    def part(self, start: int, end: int | None = None) -> "Excerpt":
        end = len(self.text) if end is None else end
        return Excerpt(self.text[start:end], self.source, self.offsets[start : end + 1])

    def origins(self, pieces: Iterable[str]) -> Iterator[int]:
        """Where each of the pieces that make up the text starts in the source, and where the last ends."""
        if isinstance(self.offsets, range):
            return accumulate(map(len, pieces), initial=self.offsets.start)
        return map(self.offsets.__getitem__, accumulate(map(len, pieces), initial=0))

    def stripped(self) -> "Excerpt":
        end = len(self.text.rstrip())
        return self.part(end - len(self.text.strip()), end)

    def rewritten(self, pieces: Iterable[tuple[str, int]]) -> "Excerpt":
        """New text from pieces, each with the position here that it stands for."""
        texts: list[str] = []
        offsets: list[int] = []
        for text, position in pieces:
            texts.append(text)
            offsets += [self.offsets[position]] * len(text)
        return Excerpt("".join(texts), self.source, [*offsets, self.offsets[-1]])

    def replaced(
        self, pattern: str | re.Pattern[str], new: str | Callable[[re.Match[str]], str | None]
    ) -> "Excerpt":
        """With each match replaced, unless `new` gives None for it."""
        texts: list[str] = []
        offsets: list[int] = []
        position = 0
        for match in re.finditer(pattern, self.text):
            text = new if isinstance(new, str) else new(match)
            if text is not None:
                start, end = match.span()
                texts += (self.text[position:start], text)
                offsets += self.offsets[position:start]
                offsets += (self.offsets[max(start, min(start + at, end - 1))] for at in range(len(text)))
                position = end
        if not texts:
            return self
        return Excerpt(
            "".join(texts) + self.text[position:], self.source, [*offsets, *self.offsets[position:]]
        )

    def joined(self, other: "Excerpt", between: str = " ") -> "Excerpt":
        return Excerpt(f"{self.text}{between}{other.text}", self.source, [*self.offsets, *other.offsets])

    def typed(self) -> "Excerpt":
        """With pasted Unicode signs as a keyboard has them. Quoted names are left alone."""
        if self.text.isascii():
            return self
        pieces = list(self.text)
        for match in _UNUSUAL.finditer(self.text):
            if not match[1]:
                keys = _PASTED.get(match[0])
                keys = unicodedata.normalize("NFKC", match[0]) if keys is None else keys
                subscript = match[0] in "₀₁₂₃₄₅₆₇₈₉" and self.text[match.start() - 1].isalpha()
                pieces[match.start() : match.end()] = ["_" * subscript + keys] + [""] * (len(match[0]) - 1)
        return self.rewritten((piece, position) for position, piece in enumerate(pieces))


def excerpt(text: str, label: str = "<input>") -> Excerpt:
    return Source(text, label).whole()
