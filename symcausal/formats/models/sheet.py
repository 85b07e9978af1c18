"""The cells of a CSV file as spreadsheets save it, and the numbers in them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from itertools import islice

from symcausal.base import limits
from symcausal.base.errors import InputError, Place
from symcausal.base.source import Excerpt
from symcausal.expr.nodes import Constant
from symcausal.expr.printer import plain
from symcausal.expr.values import decimal_or_fraction, numeral
from symcausal.formats.csv_rows import Row, csv_rows

_SEPARATORS = ";\t|,"  # in a tie the comma loses, since it may be a decimal mark
_NUMBER = re.compile(r"[-+]?(([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]{1,3})?|[0-9]+/0*[1-9][0-9]*)")
_NUMERAL = re.compile(r"[-+]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][-+][0-9]{1,2})?")
_SKIPPED = re.compile(r'\s*"?(#\s|```|sep=.\s*$)|[\s|:+]*-{3}[-\s|:+]*$')


def exact_number(text: str) -> Fraction:
    if len(text) > limits.NUMBER_DIGITS or not _NUMBER.fullmatch(text):
        raise InputError(f"{text[:40] or 'an empty cell'} is not a number")
    return Fraction(text)


def number_text(value: Fraction) -> str:
    return plain(decimal_or_fraction(value))


def value_of(text: str) -> Constant:
    return numeral(text) if _NUMERAL.fullmatch(text) else Constant(unicodedata.normalize("NFC", text))


def _normalized(cell: str) -> str:
    """With its accents composed, and if it is a number, in plain digits."""
    typed = unicodedata.normalize("NFKC", cell)
    return (
        typed if len(typed) == len(cell) and _NUMBER.fullmatch(typed) else unicodedata.normalize("NFC", cell)
    )


def _lines(text: Excerpt, separator: str) -> Iterator[Row]:
    for raw, start, end in csv_rows(text, separator):
        written, cells = text.text[start:end], [cell.strip(" \t\n\xa0\u200b\ufeff") for cell in raw]
        if not written.isascii():
            cells = list(map(_normalized, cells))
        if any(cells) and not _SKIPPED.match(written):
            yield Row(cells, start, end)


def _without_repeats(text: Excerpt) -> tuple[Excerpt, dict[str, int]]:
    """A long file with no line more than twice, and how many more times each line stood in it."""
    if text.text.count("\n") < limits.ROWS_READ_SINGLY:
        return text, {}
    counts: Counter[str] = Counter()
    pieces, start = [], 0
    for line in text.text.split("\n"):
        if line.count('"') % 2:
            return text, {}  # a cell runs over several lines
        counts[line] += 1
        if counts[line] <= 2:
            pieces.append((line + "\n", start))
        start += len(line) + 1
    further = {line: count - 2 for line, count in counts.items() if count > 2}
    return (text.rewritten(pieces), further) if further else (text, {})


class Sheet:
    """`header` and `body` have no empty column. `above` are the titles over them."""

    def __init__(self, text: Excerpt) -> None:
        text, self._further = _without_repeats(text)
        self.text = text
        self.separator = max(_SEPARATORS, key=self._regularity)
        lines = list(_lines(text, self.separator))
        if len(lines) < 2:
            raise InputError("a table has a header and at least one row", text.stripped().place())
        width = max(Counter(line.filled for line in lines[len(lines) // 3 :]).items(), key=lambda c: c[::-1])[
            0
        ]
        first = next(
            at for at, line in enumerate(lines) if self._may_head(line, lines[at + 1 : at + 2], width)
        )
        self.above, lines = lines[:first], lines[first:]
        while width > 1 and lines[-1].filled == 1 and re.search(r"[^\W\d]\W*\s", "".join(lines[-1].cells)):
            lines.pop()  # a footnote
        used = sorted({column for line in lines for column, cell in enumerate(line.cells) if cell})
        if len(lines) < 2:
            raise InputError("the table has a header and no rows", self.place(lines[0]))
        columns = len(lines[0].cells)
        for line in lines:
            if any(line.cells[columns:]):
                advice = "put a cell that holds the separator in quotes"
                raise InputError("this row has more cells than the header", self.place(line), advice)
            line.cells.extend([""] * (used[-1] + 1 - len(line.cells)))
            line.cells[:] = [line.cells[column] for column in used]
        self.header = lines[0]
        self.body = [line for line in lines[1:] if line.cells != self.header.cells]

    @staticmethod
    def _may_head(line: Row, below: list[Row], width: int) -> bool:
        has_corner = line.filled >= 2 and not line.cells[0] and line.filled >= width - 2
        has_one_gap = line.filled == width - 1 >= 2 and any(_NUMBER.fullmatch(row.cells[0]) for row in below)
        return line.filled >= width or has_corner or has_one_gap

    def _regularity(self, separator: str) -> int:
        widths = Counter(
            len(line.cells) for line in islice(_lines(self.text, separator), limits.SHEET_ROWS_SEARCHED)
        )
        return max((count for width, count in widths.items() if width > 1), default=0)

    def take_repeats(self, line: Row) -> int:
        """How many copies of the row were left out of `body`. Only the first call for it counts them."""
        return self._further.pop(self.text.text[line.start : line.end], 0) if self._further else 0

    def place(self, line: Row) -> Place:
        return self.text.place(line.start, line.end)
