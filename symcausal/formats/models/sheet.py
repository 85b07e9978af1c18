"""The cells of a CSV file as spreadsheets save it, and the numbers in them."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import accumulate, islice
from operator import itemgetter

from symcausal.base import limits
from symcausal.base.errors import InputError, Place
from symcausal.base.source import Excerpt
from symcausal.expr.nodes import Constant
from symcausal.expr.printer import plain
from symcausal.expr.values import decimal_or_fraction, numeral
from symcausal.formats.csv_rows import CsvRow, csv_rows

_SEPARATORS = ";\t|,"  # in a tie the comma loses, since it may be a decimal mark
_CHUNK = 50_000  # characters of a long table that are split into cells at once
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


def _cleaned(raw: Iterable[str], written: str) -> list[str] | None:
    """None for a row that is empty, a comment or a rule."""
    cells = [cell.strip(" \t\n\xa0\u200b\ufeff") for cell in raw]
    if not written.isascii():
        cells = list(map(_normalized, cells))
    return cells if any(cells) and not _SKIPPED.match(written) else None


def _lines(text: Excerpt, separator: str) -> Iterator[CsvRow]:
    for raw, start, end in csv_rows(text, separator):
        if cells := _cleaned(raw, text.text[start:end]):
            yield CsvRow(cells, start, end)


def _line_end(text: str, start: int) -> int:
    """Just past the end of the line that holds `start`."""
    return text.find("\n", start) + 1 or len(text)


def _head(text: str) -> int:
    """The length of the part that is read row by row. It doesn't end inside quotes."""
    end = 0
    for _ in range(limits.ROWS_READ_SINGLY):
        end = _line_end(text, end)
    return len(text) if text.count('"', 0, end) % 2 else end


def _counted(
    text: str, start: int, separator: str, width: int, ignored: Collection[int]
) -> tuple[list[CsvRow], dict[int, int]] | None:
    """The different rows from `start` on, and the count of further copies by their start.

    None if a cell runs over several lines. Rows of the full width that differ only in the ignored
    columns count as one.
    """
    kept = [column for column in range(width) if column not in ignored]
    pick = itemgetter(*kept, kept[0])  # with the first twice, so that it always gives a tuple
    counts: Counter[tuple[str, ...]] = Counter()
    found: dict[tuple[str, ...], CsvRow] = {}
    while start < len(text):
        stop = _line_end(text, start + _CHUNK)
        lines = text[start:stop].split("\n")
        try:
            rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
        except csv.Error:
            return None
        if len(rows) < len(lines):
            return None
        keys = [pick(row) if len(row) == width else (*row, "\n") for row in rows]
        counts.update(keys)
        if len(counts) > len(found):
            for key, row, line, end in zip(
                keys, rows, lines, accumulate(len(s) + 1 for s in lines), strict=True
            ):
                if key not in found:
                    found[key] = CsvRow(
                        _cleaned(row, line) or [], start + end - len(line) - 1, start + end - 1
                    )
        start = stop
    # A row that recurs is there twice, since whether any does says something of the layout.
    once = [row for row in found.values() if row.cells]
    again = [(row, counts[key] - 1) for key, row in found.items() if row.cells and counts[key] > 1]
    return once + [CsvRow([*row.cells], *row.at) for row, _ in again], {row.start: n - 1 for row, n in again}


def _regularity(text: Excerpt, separator: str) -> int:
    widths = Counter(len(line.cells) for line in islice(_lines(text, separator), limits.SHEET_ROWS_SEARCHED))
    return max((count for width, count in widths.items() if width > 1), default=0)


def _usual_width(lines: Sequence[CsvRow]) -> int:
    first = lines[: limits.ROWS_READ_SINGLY]
    return max(Counter(line.filled for line in first[len(first) // 3 :]).items(), key=lambda c: c[::-1])[0]


def _is_footnote(line: CsvRow) -> bool:
    return line.filled == 1 and bool(re.search(r"[^\W\d]\W*\s", "".join(line.cells)))


class Sheet:
    """`header` and `body` have no empty column. `above` are the titles over them.

    In a long table, `ignorable` is given the first rows and the number of lines, and names the columns in
    which later rows need not be told apart.
    """

    def __init__(self, text: Excerpt, ignorable: Callable[[Sequence[CsvRow], int], Collection[int]]) -> None:
        self.text, head = text, text.part(0, _head(text.text))
        self.separator = max(_SEPARATORS, key=lambda separator: _regularity(head, separator))
        lines = list(_lines(head, self.separator))
        self._further: dict[int, int] = {}
        if len(head.text) < len(text.text):
            first = self._first(lines) if lines else 0
            width = len(lines[first].cells) if lines else 1
            ignored = ignorable(lines[first:], text.text.count("\n")) if len(lines) > first + 1 else ()
            rest = _counted(text.text, len(head.text), self.separator, width, ignored)
            lines = list(_lines(text, self.separator)) if rest is None else lines + rest[0]
            self._further = rest[1] if rest else {}
        if len(lines) < 2:
            raise InputError("a table has a header and at least one row", text.stripped().place())
        first, width = self._first(lines), _usual_width(lines)
        self.above, lines = lines[:first], lines[first:]
        last = max(range(len(lines)), key=lambda at: lines[at].start)
        while width > 1 and last and _is_footnote(lines[last]):
            del lines[last]
            last -= 1
        used = sorted({column for line in lines for column, cell in enumerate(line.cells) if cell})
        if len(lines) < 2:
            raise InputError("the table has a header and no rows", self.place(lines[0]))
        columns = len(lines[0].cells)
        for line in lines:
            if len(line.cells) == len(used) == columns == used[-1] + 1:
                continue
            if any(line.cells[columns:]):
                advice = "put a cell that holds the separator in quotes"
                raise InputError("this row has more cells than the header", self.place(line), advice)
            line.cells.extend([""] * (used[-1] + 1 - len(line.cells)))
            line.cells[:] = [line.cells[column] for column in used]
        self.header = lines[0]
        self.body = [line for line in lines[1:] if line.cells != self.header.cells]

    def _first(self, lines: Sequence[CsvRow]) -> int:
        """Where the header is."""
        width = _usual_width(lines)
        return next(
            at for at, line in enumerate(lines) if self._may_head(line, lines[at + 1 : at + 2], width)
        )

    @staticmethod
    def _may_head(line: CsvRow, below: Sequence[CsvRow], width: int) -> bool:
        has_corner = line.filled >= 2 and not line.cells[0] and line.filled >= width - 2
        has_one_gap = line.filled == width - 1 >= 2 and any(_NUMBER.fullmatch(row.cells[0]) for row in below)
        return line.filled >= width or has_corner or has_one_gap

    def take_repeats(self, line: CsvRow) -> int:
        """How many copies of the row were left out of `body`. Only the first call for it counts them."""
        return self._further.pop(line.start, 0)

    def place(self, line: CsvRow) -> Place:
        return self.text.place(line.start, line.end)
