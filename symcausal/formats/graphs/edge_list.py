"""Edge lists: a row for each edge, with columns like `from,to` and perhaps `type`."""

import re
from collections.abc import Iterator
from itertools import islice, takewhile
from typing import NamedTuple
from unicodedata import normalize

from symcausal.base import limits
from symcausal.base.errors import InputError
from symcausal.base.source import Excerpt
from symcausal.expr.names import fold
from symcausal.formats.csv_rows import CsvRow, csv_rows
from symcausal.formats.graphs.builder import GraphBuilder
from symcausal.graph.mixed import MixedGraph

_SEPARATORS = ",;\t|"
_END_COLUMNS = [
    pair.split("/")
    for pair in (
        "from/to source/target parent/child cause/effect tail/head src/dst source/destination source/dest "
        "origin/destination start/end name/to v/w u/v 1/2"
    ).split()
]
_TYPE_COLUMNS = ("type", "kind", "direction", "arrow", "e", "")
_NOUNS = re.compile(r"^(node|variable|var|vertex|edge)|(node|variable|var|vertex|edge|id)$")
ARROW_WORDS = {
    **dict.fromkeys(["", "->", "-->", "→", "directed", "direct", "causal", "causes", "forward", "na"], "->"),
    **dict.fromkeys(["<-", "<--", "←", "back", "backward"], "<-"),
    **dict.fromkeys(["<->", "<-->", "↔", "bidirected", "bi-directed", "bidirectional", "both"], "<->"),
    **dict.fromkeys(["confounded", "confounding"], "<->"),
    **dict.fromkeys(["-", "--", "---", "undirected", "none"], "--"),
}
_TRUE, _FALSE = ("true", "t", "yes", "1"), ("false", "f", "no", "0", "", "na")
_EXAMPLE = "start the list with the header from,to or from,to,type"


class _Layout(NamedTuple):
    separator: str
    header: CsvRow | None
    first: int
    second: int
    arrow: int | None
    flag: int | None = None  # a column that says whether the edge is bidirected


def looks_like_edge_list(text: Excerpt) -> bool:
    """Whether text of no stated format is one. Our own text reads `A, B` as two variables with no edge."""
    if "\n" not in text.text.strip():
        return False
    layout = _headed_layout(text)
    if layout and layout.arrow is not None:
        return True
    if re.search(r"->|<-|[→←↔\\]", text.text):
        return False
    return layout is not None or _bare_layout(text) is not None


def read_edge_list(text: Excerpt) -> MixedGraph:
    builder = GraphBuilder(text)
    layout = _headed_layout(text) or _bare_layout(text)
    if layout is None:
        if not text.text.strip():
            return builder.graph()
        raise InputError("no row names the columns of the edge list", text.stripped().place(), _EXAMPLE)
    header = layout.header
    for row in _rows(text, layout.separator):
        cells, at = row.cells, row.at
        if header and (at <= header.at or cells == header.cells):
            continue
        if len(cells) <= max(layout.first, layout.second):
            advice = "give each row both ends of an edge, or an empty second cell for a variable with no edge"
            raise InputError("this row has too few cells", builder.place(at), advice)
        if header and any(cells[len(header.cells) :]):
            advice = "put quotes around a name that holds the separator, and give each edge its own row"
            raise InputError("this row has more cells than the header", builder.place(at), advice)
        first, second = cells[layout.first], cells[layout.second]
        word = cells[layout.arrow] if layout.arrow is not None and layout.arrow < len(cells) else ""
        if layout.flag is not None and fold("".join(cells[layout.flag :][:1])) not in _FALSE:
            word = "<->" if fold(cells[layout.flag]) in _TRUE else cells[layout.flag]
        if not (first and second) or second == "NA":  # R's mark of a missing value
            builder.variable(first or second, at)
        elif fold(word) in ARROW_WORDS:
            builder.edge(first, ARROW_WORDS[fold(word)], second, at)
        else:
            message = f"the edge from {first} to {second} has the unknown type {word}"
            raise InputError(message, builder.place(at), "write -> or directed, <-> or bidirected")
    if header and not builder.directed and not builder.bidirected:
        raise InputError("no row under this header has both ends of an edge", builder.place(header.at))
    for cells, *span in takewhile(lambda row: header and row.at < header.at, _rows(text, layout.separator)):
        if sum(map(bool, cells)) > 1 and any(cell in builder.variables for cell in cells):
            raise InputError(
                "this row is above the header, but looks like an edge", text.place(*span), _EXAMPLE
            )
    spellings: dict[str, str] = {}
    for name, at in builder.variables.items():
        if (other := spellings.setdefault(fold(name).rstrip(".,;:"), name)) != name:
            advice = "spell one variable the same way in every row, and two variables differently"
            raise InputError(f"{other} and {name} may be one variable or two", builder.place(at), advice)
    return builder.graph()


def _rows(text: Excerpt, separator: str) -> Iterator[CsvRow]:
    """The rows that hold something and are no comment, each cell with single spaces and none around it."""
    for raw, start, end in csv_rows(text, separator):
        cells = [normalize("NFC", " ".join(cell.split())) for cell in raw]
        if any(cells) and not text.text.startswith("#", start):
            if end >= len(text.text) and raw[-1].endswith("\n"):
                raise InputError("a quote in this row is never closed", text.place(start, end))
            yield CsvRow(cells, start, end)


def _first_rows(text: Excerpt, separator: str) -> Iterator[CsvRow]:
    try:
        yield from islice(
            _rows(text.part(0, min(len(text.text), 20_000)), separator), limits.EDGE_LIST_ROWS_SEARCHED
        )
    except InputError:
        return  # the separator is another one, or the fault is reported once the layout is known


def _headed_layout(text: Excerpt) -> _Layout | None:
    found = []
    for separator in _SEPARATORS:
        rows = list(_first_rows(text, separator))
        for number, row in enumerate(rows):
            titles = [_NOUNS.sub("", re.sub(r"\W", "", fold(cell))) if cell else "?" for cell in row.cells]
            for first, second in _END_COLUMNS:
                if first not in titles or second not in titles:
                    continue
                columns = titles.index(first), titles.index(second)
                arrow = _arrow_column(titles, columns, rows[number + 1 :])
                flag = next(
                    (titles.index(title) for title in ("bidirected", "confounded") if title in titles), None
                )
                # Titles this short may as well be variables, so they count only at the top of a wider table.
                if len(first) > 1 or (not number and (len(titles) > 2 or len(row.cells[columns[0]]) > 2)):
                    found.append(_Layout(separator, row, *columns, arrow, flag))
    return min(found, key=lambda layout: layout.header.at if layout.header else (), default=None)


def _arrow_column(titles: list[str], ends: tuple[int, int], rows: list[CsvRow]) -> int | None:
    """The column that holds arrows, or else one whose title says so, unless it holds bnlearn's shares."""
    cells = [[row.cells[column] for row in rows if column < len(row.cells)] for column in range(len(titles))]
    for column, words in enumerate(cells):
        if column not in ends and any(
            word.endswith(("->", "↔", "→")) or word.startswith("<-") or fold(word) == "bidirected"
            for word in words
        ):
            return column
    for title in _TYPE_COLUMNS:
        if title in titles and (title != "e" or "v" in titles):
            words = cells[titles.index(title)]
            is_share = "strength" in titles and all(word[:1].isdigit() for word in words)
            return None if is_share else titles.index(title)
    return None


def _bare_layout(text: Excerpt) -> _Layout | None:
    """With no known header, the first row is taken as an edge only if one of its names comes up again."""
    for separator in _SEPARATORS:
        shapes = {_bare_columns(row.cells) for row in _first_rows(text, separator)}
        if len(shapes) == 1 and (columns := shapes.pop()):
            top, *rest = _rows(text, separator)
            names = {top.cells[column] for column in columns[:2]}
            if all(_bare_columns(row.cells) == columns for row in rest) and any(
                names & set(row.cells) for row in rest
            ):
                return _Layout(separator, None, *columns)
    return None


def _bare_columns(cells: list[str]) -> tuple[int, int, int | None] | None:
    filled = [column for column, cell in enumerate(cells) if cell]
    arrows = [column for column in filled[1:] if fold(cells[column]) in ARROW_WORDS]
    if len(filled) == 3 and len(arrows) == 1:
        filled.remove(arrows[0])
        return filled[0], filled[1], arrows[0]
    return (filled[0], filled[1], None) if len(filled) == 2 else None
