"""A model in any of its formats. Counterexamples and witnesses are read back as they were printed."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from math import prod
from typing import Any

from symcausal.base.errors import InputError, Place
from symcausal.base.parsing import unquoted
from symcausal.base.source import Excerpt, Source, excerpt
from symcausal.expr.nodes import Constant
from symcausal.formats.models.frame import Frame
from symcausal.formats.models.mechanism import is_mechanism
from symcausal.formats.models.network import Conditional, Network
from symcausal.formats.models.sheet import exact_number, number_text, value_of

_BIF = re.compile(r"^[ \t]*(network|variable)\s[^\n{]*+\s*\{", re.MULTILINE | re.IGNORECASE)
_WORKSHEET = re.compile(r"(?im)^[^\S\n]*+((let|values|graph|dag|assume)[: ]|(P|Pr|E)[(\[].*=)|:=|≔|->")
_LINES_SEARCHED = 50
_WORD = r'"(?:[^"]|"")+"|[^\s,=|()"]+'
_EVENT = re.compile(rf"({_WORD})=({_WORD})")
_HEADING = re.compile(rf"\s*P\(({_WORD})(?:\|(.*?))?\)((?: +\1=(?:{_WORD}))+)\s*$")
_ROW = re.compile(rf"\s*((?:(?:{_WORD})=(?:{_WORD}),?\s*?)*)((?:\s+-?[0-9./]+)+)\s*$")
_HIDDEN = re.compile(r"\(([^();]*) hidden[;)]")


@dataclass(frozen=True)
class ModelFile:
    """A model as it was read: a worksheet, a network, a table of counts, or a data frame."""

    worksheet: Excerpt | None = None
    network: Network | None = None
    table: Excerpt | None = None  # left as text, since a graph may say which columns are variables
    frame: Frame | None = None


def read_models(source: Source) -> list[ModelFile]:
    """The file's ending decides the format where it can, and the text otherwise."""
    whole, text = source.whole(), source.text
    ending = source.path.lower().rpartition(".")[2]
    if not text.strip():
        raise InputError(f"{source.path} is empty", whole.place())
    if ending == "bif" or ("{" in text and _BIF.search(text)):
        from symcausal.formats.models.bif import read_bif

        return [ModelFile(network=read_bif(whole))]
    if ending == "json" or text.lstrip().startswith("{"):
        try:
            return recorded_models(json.loads(text, parse_float=str))
        except json.JSONDecodeError as error:
            raise InputError(
                f"this is not JSON: {error.msg}", whole.place(error.pos, error.pos + 1)
            ) from None
        except RecursionError:
            raise InputError("the JSON is nested too deep") from None
    if printed := [ModelFile(network=network) for network in _printed(whole)]:
        return printed
    if ending in ("csv", "tsv") or (ending != "causal" and not _is_worksheet(whole)):
        return [ModelFile(table=whole)]
    return [ModelFile(whole)]


def _is_worksheet(whole: Excerpt) -> bool:
    lines = whole.text.split("\n", _LINES_SEARCHED)[:_LINES_SEARCHED]
    statements = (excerpt(line.partition(";")[0]) for line in lines)
    return bool(_WORKSHEET.search(whole.text)) or any(map(is_mechanism, statements))


def _row(cells: Sequence[Any], size: int, name: str, place: Place | None) -> list[Fraction]:
    try:
        row = [exact_number(str(cell)) for cell in cells]
    except InputError as error:
        raise InputError(f"in the table of {name}, {error.message}", place) from None
    if len(row) != size or min(row, default=0) < 0:
        raise InputError(f"a row of {name} has {size} probabilities, none negative", place)
    if sum(row) != 1:
        raise InputError(f"a row of {name} sums to {number_text(sum(row, Fraction(0)))}, not 1", place)
    return row


def _records(record: Any, depth: int = 0) -> Iterator[Mapping[str, Any]]:
    if isinstance(record, Mapping) and "tables" in record:
        yield record
    elif isinstance(record, Mapping | list) and depth < 12:
        for part in record.values() if isinstance(record, Mapping) else record:
            yield from _records(part, depth + 1)


def recorded_models(record: Any) -> list[ModelFile]:
    """The models anywhere in a result's `to_dict()`."""
    try:
        models = [ModelFile(network=_recorded(found)) for found in _records(record)]
    except (KeyError, TypeError, AttributeError) as error:
        advice = 'a model has "values" and "tables" for each variable; a table has "parents" and "rows"'
        lacks = f": it lacks {error}" if isinstance(error, KeyError) else ""
        raise InputError(f"the model has the wrong shape{lacks}", advice=advice) from None
    if not models:
        raise InputError('there is no model here: nothing has the key "tables"')
    return models


def _recorded(record: Mapping[str, Any]) -> Network:
    values = {
        name: tuple(value_of(str(value)) for value in listed) for name, listed in record["values"].items()
    }
    tables = {}
    for name, taken in values.items():
        parents, rows = tuple(record["tables"][name]["parents"]), record["tables"][name]["rows"]
        if len(set(taken)) < len(taken) or len(set(parents)) < len(parents):
            raise InputError(f"{name} has one value or parent twice")
        if len(rows) != (count := prod(len(values[parent]) for parent in parents)):
            raise InputError(f"the table of {name} needs {count} rows, and has {len(rows)}")
        tables[name] = Conditional(parents, [_row(row, len(taken), name, None) for row in rows])
    return Network(values, tables, tuple(name for name in record.get("latent", ()) if name in values))


class _PrintedTable:
    def __init__(self, heading: re.Match[str], place: Place) -> None:
        self.name, self.place = unquoted(heading[1]), place
        self.parents = tuple(map(unquoted, re.findall(_WORD, heading[2] or "")))
        self.values = tuple(value_of(unquoted(value)) for _, value in _EVENT.findall(heading[3]))
        self.rows: dict[tuple[Constant | None, ...], list[Fraction]] = {}

    def add(self, row: re.Match[str], place: Place) -> None:
        setting = {unquoted(name): value_of(unquoted(value)) for name, value in _EVENT.findall(row[1])}
        cells = _row(row[2].split(), len(self.values), self.name, place)
        if self.rows.setdefault(tuple(map(setting.get, self.parents)), cells) != cells:
            raise InputError(f"{self.name} already has another row for these values", place)

    def conditional(self, tables: Mapping[str, "_PrintedTable"]) -> Conditional:
        for parent in (parent for parent in self.parents if parent not in tables):
            raise InputError(f"the table of {parent} is missing", self.place)
        rows = []
        for setting in product(*(tables[parent].values for parent in self.parents)):
            if setting not in self.rows:
                where = ",".join(f"{name}={v.text}" for name, v in zip(self.parents, setting, strict=True))
                raise InputError(f"the table of {self.name} is missing its row {where}".strip(), self.place)
            rows.append(self.rows[setting])
        return Conditional(self.parents, rows)


def _printed(whole: Excerpt) -> Iterator[Network]:
    """Each run of tables, as a counterexample prints them. A caption, or a name again, starts a new model."""
    models: list[tuple[dict[str, _PrintedTable], list[str]]] = []
    table, caption = None, ""
    for line in re.finditer(r"^[^\n#]*\S", whole.text, re.MULTILINE) if "P(" in whole.text else ():
        place = whole.place(*line.span())
        if heading := _HEADING.match(line[0]):
            is_first = table is None
            table = _PrintedTable(heading, place)
            if is_first or table.name in models[-1][0]:
                models.append(({}, hidden[1].split(", ") if (hidden := _HIDDEN.search(caption)) else []))
            models[-1][0][table.name] = table
        elif table and (row := _ROW.match(" " + line[0])):
            table.add(row, place)
        else:
            table, caption = None, line[0]
    for tables, latent in models:
        yield Network(
            {name: table.values for name, table in tables.items()},
            {name: table.conditional(tables) for name, table in tables.items()},
            tuple(name for name in latent if name in tables),
        )
