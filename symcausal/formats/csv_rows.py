"""The rows of CSV text, each with its place."""

import csv
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from symcausal.base.errors import InputError
from symcausal.base.source import Excerpt


class CsvRow(NamedTuple):
    cells: list[str]
    start: int
    end: int

    @property
    def at(self) -> tuple[int, int]:
        return self.start, self.end

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")


def csv_rows(text: Excerpt, separator: str) -> Iterator[CsvRow]:
    lines = [line + "\n" for line in text.text.split("\n")]
    starts = [0, *accumulate(map(len, lines))]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    start = 0
    try:
        for cells in reader:
            following = starts[reader.line_num]
            yield CsvRow(cells, start, following - 1)
            start = following
    except csv.Error as error:
        raise InputError(f"this row can't be read: {error}", text.place(start, start + 1)) from None
