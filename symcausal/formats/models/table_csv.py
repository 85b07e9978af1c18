"""Counts or probabilities in a CSV file: a grid, one row a cell, or one row an observation."""

import re
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache, partial
from itertools import islice, product
from math import prod
from typing import NamedTuple

from symcausal.base import limits
from symcausal.base.errors import InputError, listing
from symcausal.base.source import Excerpt
from symcausal.expr.names import Names, fold
from symcausal.expr.nodes import Constant
from symcausal.expr.values import in_order, truth_values
from symcausal.formats.csv_rows import CsvRow
from symcausal.formats.models.joint import Joint, summed_out
from symcausal.formats.models.sheet import Sheet, exact_number, number_text, value_of

COUNT = re.compile(
    r"n|#|counts?|freq|frequenc(y|ies)|weights?|(number|num)(of.+)?|no\.?of.+|n(obs|cases)", re.I
)
PROBABILITY = re.compile(r"(p|pr|prob)(\(.*\))?|probabilit(y|ies)|proportion|share|percent(age)?|%", re.I)
_TOTAL = re.compile(r"(grand|row|column|col)?totals?|sum|all|margin(al)?|overall|σ|∑")
_ASSIGNED = re.compile(r"(.+?)\s*[=:]\s*(.+)")
_SIGN_OF_NEGATION = re.compile(r"[~¬!]\s*(.+)|(.+?)(?:['′’]|\^c)")
_WORD_OF_NEGATION = re.compile(r"(?:not|non|no)[\s_-]*(.+)", re.I)
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}([.,])[0-9]{3}(\1[0-9]{3})*")
_ABSENT = re.compile(r"|NA|(?i:n/a|nan|null|-?inf(inity)?)|\?|#[A-Z/0]+[!?]?")
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_ROWS_OF_A_GRID = 12
FLOAT_ERROR = Fraction(1, 10**6)
_NAME_THEM = r"name the variables in the corner (Smoking\Cancer), or label like Cancer=1"


class _Entry(NamedTuple):
    labels: Sequence[str]
    number: str
    line: CsvRow


def _is_total(label: str) -> bool:
    return bool(_TOTAL.fullmatch(fold(label)))


def _event(labels: Sequence[str], pattern: re.Pattern[str]) -> dict[str, str] | None:
    """For a pair like S and ~S, the label that is true and the one that is false."""
    for true, false in (labels, labels[::-1]) if len(labels) == 2 else ():
        match = pattern.fullmatch(false)
        if match and fold(match[match.lastindex or 0]) == fold(true):
            return {true: "1", false: "0"}
    return None


def _loosely(label: str) -> str:
    """Without what typing adds by accident: case, full-width letters, and a full stop after a word."""
    plain = label.translate(_FULL_WIDTH).casefold()
    return plain.removesuffix(".") if plain[-2:-1].isalpha() else plain


class _Axis:
    """A variable, and the value that each label gives it. A total has none."""

    def __init__(self, name: str, written: Sequence[str], sheet: Sheet) -> None:
        spellings: dict[str, str] = {}
        for label in (label for label in written if label and not _is_total(label)):
            first = spellings.setdefault(key := _loosely(label), label)
            spellings[key] = first if first.casefold() == key or label.casefold() != key else label
        labels = list(spellings.values())
        assigned = [match for label in labels if (match := _ASSIGNED.fullmatch(label))]
        event = _event(labels, _SIGN_OF_NEGATION) or (None if name else _event(labels, _WORD_OF_NEGATION))
        owners = [fold(match[1]) for match in assigned]
        texts = {label: label for label in labels}
        if event:
            name, texts = Names().variable(next(iter(event))), event
        elif labels and len(assigned) == len(labels) and len({*owners, fold(name)} - {""}) == 1:
            name, texts = assigned[0][1], {match[0]: match[2] for match in assigned}
        if not name:
            raise InputError(
                f"no variable is named for {listing(labels, 4)}", sheet.place(sheet.header), _NAME_THEM
            )
        self.name, self.is_event = name, bool(event)
        values = {
            label: value_of(re.sub(r"^(-?[0-9]+),(?=[0-9]+$)", r"\1.", text)) for label, text in texts.items()
        }
        self.values = in_order(list(values.values()))
        self.absent = set(filter(_ABSENT.fullmatch, written))
        self.of = {label: values.get(spellings.get(_loosely(label), "")) for label in written}


def _is_number(text: str) -> bool:
    return bool(re.fullmatch(r"[-+−]?[0-9.,][0-9.,/\s']*([eE][-+]?[0-9]+)?\s*%?", text))


def _grid_start(header: Sequence[str], body: Sequence[CsvRow]) -> int | None:
    """The first column of a grid's numbers, or None if the header names variables."""
    for start in range(1, min(len(header) - 1, limits.GRID_LABEL_COLUMNS + 1)):
        labels = [label for label in header[start:] if not _is_total(label)]
        if len(labels) < 2:
            break
        if (
            all(_ASSIGNED.fullmatch(label) or _is_number(label) for label in labels)
            or _event(labels, _SIGN_OF_NEGATION)
            or _event(labels, _WORD_OF_NEGATION)
            or (truth_values(list(map(Constant, labels))) and min(map(len, labels)) > 1)
        ):
            return start
    corner = next(
        (at for at, cell in enumerate(header[:-2]) if "\\" in cell or (not at and "/" in cell)), None
    )
    if corner is None and not header[0] and not _are_numbered(body):
        corner = next(at for at, cell in enumerate(header) if cell) - 1
    return None if corner is None else corner + 1


def _are_numbered(rows: Sequence[CsvRow]) -> bool:
    """Whether the first column counts the rows, or in a long table gives each a number of its own."""
    column = [line.cells[0] for line in rows[: limits.ROWS_READ_SINGLY // 2]]
    if len(rows) > len(column):
        return len(set(column)) == len(column) and all(line.cells[0].isdecimal() for line in rows)
    return any(column == list(map(str, range(first, first + len(column)))) for first in (0, 1))


def _weight_like(header: Sequence[str], variables: Names) -> list[int]:
    kinds = (COUNT, PROBABILITY, _TOTAL)
    return [
        at
        for kind in kinds
        for at, n in enumerate(header)
        if kind.fullmatch(fold(n)) and not variables.find(n)
    ]


def _ignorable(variables: Names, lines: Sequence[CsvRow], length: int) -> list[int]:
    """Row numbers, and among observations the columns that the graph lacks."""
    (header, *_), body = lines[0], lines[1:]
    if _grid_start(header, body) is not None:
        return []
    numbers = [0] if not header[0] and len(header) > 1 and _are_numbered(body) else []
    columns = [
        {cell for line in body for cell in line.cells[at : at + 1]}
        for at in range(len(numbers), len(header) - 1)
    ]
    settings = {tuple(line.cells[len(numbers) : -1]) for line in body}
    may_end_in_weights = len(settings) == len(body) and prod(map(len, columns)) <= length
    if may_end_in_weights or _weight_like(header, variables) or not any(map(variables.find, header)):
        return numbers
    return [at for at, name in enumerate(header) if not variables.find(name)]


def _grid(sheet: Sheet, start: int) -> tuple[list[str], list[_Entry]]:
    header, body = sheet.header.cells, sheet.body
    names = [*header[: start - 1], *re.split(r"\s*[\\/]\s*", header[start - 1], maxsplit=1)]
    if not any(body[0].cells[start:]):  # a pivot table names its rows' variables on a line of their own
        names, body = [*body[0].cells[:start], names[-1]], body[1:]
    elif len(names) == start:
        above = sheet.above[-1].cells if sheet.above else [""]
        names.append("" if above[0] else next(filter(None, above), ""))
    if sum(line.cells.count("") for line in body) > limits.GRID_EMPTY_CELLS:
        message = f"this grid has more than {limits.GRID_EMPTY_CELLS:,} empty cells"
        raise InputError(message, advice="write one row for each combination of values", code="limit")
    entries, labels = [], [""] * start
    for line in body:
        written = line.cells[:start]
        is_margin = any(map(_is_total, written))
        lead = next((at for at, cell in enumerate(written) if cell), start)
        # A label that is left blank repeats the one above.
        labels = written if is_margin and not lead else labels[:lead] + written[lead:]
        entries += [
            _Entry([*labels, column], cell, line)
            for column, cell in zip(header[start:], line.cells[start:], strict=True)
            if cell or not (is_margin or _is_total(column))
        ]
    return names, entries


def _weight_columns(sheet: Sheet, notes: list[str], variables: Names) -> list[int]:
    """The columns that aren't variables, the one to use first."""
    header, body = sheet.header.cells, sheet.body
    found = _weight_like(header, variables)
    found = [at for at in found if any(_is_number(line.cells[at]) for line in body)]
    notes += [
        "the column weight is taken as the weight of each row"
        for at in found[:1]
        if fold(header[at]) == "weight"
    ]
    for at in [at for at in found if header[at].isalpha() and len(header[at]) == 1]:
        if {line.cells[at] for line in body} <= {"0", "1"}:
            found.remove(at)  # a variable called N or P
        elif len({(*line.cells[:at], *line.cells[at + 1 :]) for line in body}) < len(body):
            advice = "call the column count, or give the variable a longer name"
            raise InputError(
                f"{header[at]} could be a count or a variable", sheet.place(sheet.header), advice
            )
    if found or len(header) < 2 or variables.find(header[-1]):
        return found
    if _looks_like_counts(sheet):
        advice = r"name both variables in the corner (Drug\Outcome), or else add a count column"
        raise InputError(
            f"{listing(header[1:], 4)} could hold counts or be variables", sheet.place(sheet.header), advice
        )
    last = {line.cells[-1] for line in body}
    settings = {tuple(line.cells[:-1]) for line in body}
    is_whole = len(body) == len(settings) == prod(len(set(column)) for column in zip(*settings, strict=True))
    if is_whole and all(map(_is_number, last)) and not last <= {"0", "1"}:
        notes.append(f"the column {header[-1]} is taken as the weight of each row")
        return [len(header) - 1]
    return []


def _looks_like_counts(sheet: Sheet) -> bool:
    """Whether each of a few rows has a label of its own, and then several whole numbers."""
    body = sheet.body
    width = next((at for at, cell in enumerate(body[0].cells) if at and _is_number(cell)), 0)
    numbers = [cell for line in body for cell in line.cells[width:]]
    return (
        0 < width < len(sheet.header.cells) - 1
        and len({tuple(line.cells[:width]) for line in body}) == len(body) <= _ROWS_OF_A_GRID
        and all(map(_is_number, numbers))
        and not set(numbers) <= {"0", "1"}
        and not all(line.cells[1] in ("0", "1") for line in body)
    )


def _listed(sheet: Sheet, notes: list[str], variables: Names) -> tuple[list[str], list[_Entry]]:
    if not sheet.header.cells[0] and _are_numbered(sheet.body):
        for line in (sheet.header, *sheet.body):
            del line.cells[0]
    header = sheet.header.cells
    if any(map(_is_number, header)):
        raise InputError(
            "the table has no header", sheet.place(sheet.header), "start it with the variables' names"
        )
    weights = _weight_columns(sheet, notes, variables)
    columns = [at for at in range(len(header)) if at not in weights]
    if not weights and any(map(variables.find, header)):
        # A column that marks a row as a total stays, so that the row isn't taken for an observation.
        unused = [at for at in columns if not variables.find(header[at])]
        unused = [at for at in unused if not any(map(_is_total, {line.cells[at] for line in sheet.body}))]
        notes += summed_out([header[at] for at in unused])
        columns = [at for at in columns if at not in unused]
    unit = "%" if weights and re.search("percent|%", header[weights[0]], re.I) else ""
    entries = [
        _Entry(
            [line.cells[at] for at in columns],
            line.cells[weights[0]].rstrip(unit) + unit if weights else "1",
            line,
        )
        for line in sheet.body
    ]
    return [header[at] for at in columns], entries


def _ambiguous(text: str) -> InputError:
    return InputError(f"{text} could be a decimal or thousands", advice="write it with no separator")


def _number(written: str, separator: str) -> Fraction:
    text = re.sub(r"(?<=[0-9])[\s'](?=[0-9]{3}\b)|\s*%$", "", written.replace("−", "-"))
    if (grouped := _THOUSANDS.fullmatch(text)) and "%" not in written:
        is_doubtful = not grouped[2] and (grouped[1] != "," or separator != ",")
        if is_doubtful and text[:1] + text[2:] != "1000":
            raise _ambiguous(text)
        # What is left of those is 1.000, which may be the total of some probabilities.
        text = text if is_doubtful else text.replace(grouped[1], "")
    number = exact_number(text.replace(",", ".")) / (100 if "%" in written else 1)
    if number < 0:
        raise InputError(f"a count or probability can't be negative: {written}")
    return number


@lru_cache(maxsize=1)  # one model serves every file that is checked
def read_table(text: Excerpt, variables: tuple[str, ...] = ()) -> Joint:
    """A column that is among the `variables` is never taken for weights."""
    sheet = Sheet(text, partial(_ignorable, Names(variables)))
    notes: list[str] = []
    corner = sheet.header.cells.index("") if "" in sheet.header.cells else 0
    if all(_is_number(line.cells[0]) and not _is_number(line.cells[corner]) for line in sheet.body):
        # A grid's labels may stand in any column.
        for line in (sheet.header, *sheet.body):
            line.cells.insert(0, line.cells.pop(corner))
    start = _grid_start(sheet.header.cells, sheet.body)
    names, entries = _listed(sheet, notes, Names(variables)) if start is None else _grid(sheet, start)
    if not entries or not 0 < len(names) <= limits.TABLE_VARIABLES:
        raise InputError(
            f"a table has rows, and 1 to {limits.TABLE_VARIABLES:,} variables", sheet.place(sheet.header)
        )
    axes = [
        _Axis(name, list(dict.fromkeys(e.labels[at] for e in entries)), sheet)
        for at, name in enumerate(names)
    ]
    for name, count in Counter(axis.name for axis in axes).items():
        if count > 1:
            raise InputError(f"the table names {name} twice", sheet.place(sheet.header))
    joint = Joint(
        {axis.name: axis.values for axis in axes}, _weights(sheet, axes, entries, start is not None)
    )
    for axis in axes:
        words = [value.text for value in axis.values if value.number is None]
        if 0 < len(words) < len(axis.values):
            notes.append(
                f"{axis.name} has words among its numbers, taken as further values: {listing(words, 4)}"
            )
    absent = prod(map(len, joint.values.values())) - len(joint.weights)
    if absent and any(entry.number != "1" for entry in entries):
        notes.append(f"the table has no row for {_first_absent(joint)}, which is taken as 0")
    return Joint(
        joint.values, joint.weights, tuple(axis.name for axis in axes if axis.is_event), tuple(notes)
    )


def _first_absent(joint: Joint) -> str:
    cells = islice(product(*joint.values.values()), len(joint.weights) + 1)
    cell = next((cell for cell in cells if cell not in joint.weights), ())
    return ", ".join(f"{name}={value.text}" for name, value in zip(joint.values, cell, strict=False))


def _weights(
    sheet: Sheet, axes: Sequence[_Axis], entries: Sequence[_Entry], is_grid: bool
) -> dict[tuple[Constant, ...], Fraction | int]:
    weights: dict[tuple[Constant, ...], Fraction | int] = {}
    numbers: dict[str, Fraction | int] = {}
    margins, repeated = [], None
    for labels, written, line in entries:
        try:
            if written not in numbers:
                number = _number(written, sheet.separator)
                numbers[written] = number.numerator if number.denominator == 1 else number
            cell = tuple(
                [value for axis, label in zip(axes, labels, strict=True) if (value := axis.of[label])]
            )
            if len(cell) < len(axes) and any(map(_is_total, labels)):
                margins.append(
                    (
                        [a.name for a, label in zip(axes, labels, strict=True) if a.of[label]],
                        cell,
                        written,
                        line,
                    )
                )
                continue
            for axis in (axis for axis, label in zip(axes, labels, strict=True) if label in axis.absent):
                raise InputError(
                    f"the value of {axis.name} is missing", advice="fill it in, or remove the row"
                )
        except InputError as error:
            raise error.at(sheet.place(line)) from None
        repeated = repeated or (line if cell in weights else None)
        weights[cell] = weights.get(cell, 0) + numbers[written] * (1 + sheet.take_repeats(line))
    is_counted = all(isinstance(number, int) for number in numbers.values())
    if is_counted and any(number > 1 for number in numbers.values()):
        for _, written, line in (entry for entry in entries if entry.number in ("1.000", "1,000")):
            if numbers[written] == 1:
                raise _ambiguous(written).at(sheet.place(line))
    if repeated and (is_grid or not is_counted):
        raise InputError("this row repeats the values of an earlier one", sheet.place(repeated))
    joint, slack = (
        Joint({axis.name: axis.values for axis in axes}, weights),
        0 if is_counted else FLOAT_ERROR,
    )
    for names, cell, written, line in margins:
        total = Fraction(joint.margin(names).get(cell, 0))
        if abs(total - numbers[written]) > slack:
            where = ", ".join(f"{name}={value.text}" for name, value in zip(names, cell, strict=True))
            subject = f"the total for {where}" if where else "the grand total"
            raise InputError(
                f"wrong margin: {subject} is {number_text(total)}, not {written}", sheet.place(line)
            )
    total = Fraction(sum(weights.values()))
    if not total:
        raise InputError("every count is zero", sheet.place(sheet.header))
    if not is_counted and abs(total - 1) > slack:
        absent = _first_absent(joint)
        advice = f"a row is missing for {absent}" if absent else "counts are whole numbers"
        raise InputError(
            f"the probabilities sum to {number_text(total)}, not 1", sheet.place(entries[-1].line), advice
        )
    return weights
