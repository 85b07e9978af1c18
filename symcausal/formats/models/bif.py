"""Networks in the Bayesian Interchange Format."""

import re
from collections.abc import Sequence
from fractions import Fraction
from itertools import islice, product
from math import prod
from typing import cast

from lark import Token

from symcausal.base import limits
from symcausal.base.errors import InputError, listing
from symcausal.base.parsing import Node, parse, place_of
from symcausal.base.source import Excerpt
from symcausal.expr.names import Names, fold
from symcausal.expr.nodes import Constant
from symcausal.formats.models.network import Conditional, Network
from symcausal.formats.models.sheet import exact_number, number_text, value_of
from symcausal.graph.mixed import CycleError

_COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)
_SINGLE_PRECISION = Fraction(1, 10_000)  # numbers that were once floats have more digits than accuracy
_COARSEST = Fraction(1, 50)


def _words(node: Node | Token) -> list[Token]:
    return cast(list[Token], cast(Node, node).children)


def _rescaled(written: Sequence[str]) -> list[Fraction]:
    """A row that sums to 1, if its printed digits allow that."""
    row = list(map(exact_number, written))
    if min(row) < 0:
        raise InputError("a probability can't be negative")
    total = sum(row, Fraction(0))
    if total == 1:
        return row
    places = max(len(text.partition(".")[2]) for text in written)
    if abs(total - 1) >= max(_SINGLE_PRECISION, min(_COARSEST, Fraction(len(row), 2 * 10**places))):
        raise InputError(f"this row sums to {number_text(total)}, not 1")
    return [cell / total for cell in row]


class _BifReader:
    def __init__(self, text: Excerpt) -> None:
        self.text = text
        self.values: dict[str, tuple[Constant, ...]] = {}
        self.names = Names(())
        self._positions: dict[str, dict[str, int]] = {}
        self._rows: dict[tuple[str, ...], list[Fraction]] = {}
        self._filled = 0  # cells, by default rows

    def error(self, message: str, token: Token, advice: str | None = None) -> InputError:
        return InputError(message, place_of(token, self.text), advice)

    def variable(self, node: Node) -> Token:
        token, size = _words(node)[:2]
        name, words = token.strip('"'), [word.strip('"') for word in _words(node.children[2])]
        if name in self.values:
            raise self.error(f"{name} is declared twice", token)
        self.values[name] = values = tuple(map(value_of, words))
        if size != str(len(words)) or not words:
            raise self.error(f"{name} is said to have {size} values, but {len(words)} are listed", size)
        if len(set(values)) < len(values):
            raise self.error(f"{name} has one value twice", token)
        self._positions[name] = {
            spell(word): position for spell in (fold, str) for position, word in enumerate(words)
        }
        return token

    def _position(self, name: str, token: Token) -> int:
        positions, word = self._positions[name], token.strip('"')
        position = positions[word] if word in positions else positions.get(fold(word))
        if position is None:
            takes = f"{name} takes {listing([value.text for value in self.values[name]])}"
            raise self.error(f"{name} has no value {word}", token, takes)
        return position

    def _numbers(self, token: Token, count: int) -> list[str]:
        written = _COMMENT.sub(" ", token).replace(",", " ").split()
        if len(written) != count:
            raise self.error(f"expected {count} probabilities, found {len(written)}", token)
        return written

    def _row(self, written: Sequence[str], token: Token) -> list[Fraction]:
        key = tuple(written)
        if key not in self._rows:
            try:
                self._rows[key] = _rescaled(written)
            except InputError as error:
                raise error.at(place_of(token, self.text)) from None
        return self._rows[key]

    def _heading(self, tokens: Sequence[Token]) -> list[str]:
        names: list[str] = []
        for token in tokens:
            try:
                names.append(self.names.variable(token.strip('"')))
            except InputError as error:
                raise error.at(place_of(token, self.text)) from None
            if names[-1] in names[:-1]:
                raise self.error(f"{names[-1]} is listed twice", token)
        if prod(len(self.values[name]) for name in names) > limits.TABLE_CELLS:
            raise self.error(f"this table has more than {limits.TABLE_CELLS:,} cells", tokens[0])
        return names

    def table(self, heading: Sequence[Token], entries: Sequence[Node]) -> tuple[str, Conditional]:
        name, *parents = self._heading(heading)
        size = len(self.values[name])
        count = prod(len(self.values[parent]) for parent in parents)
        rows: dict[int, list[Fraction]] = {}
        default: list[Fraction] = []
        for entry in entries:
            numbers = _words(entry)[-1]
            if entry.data == "table":  # the variable itself changes slowest
                cells = self._numbers(numbers, size * count)
                rows = {at: self._row(cells[at::count], numbers) for at in range(count)}
                continue
            row = self._row(self._numbers(numbers, size), numbers)
            if entry.data == "default":
                default = row
                continue
            words = _words(entry.children[0])
            if len(words) != len(parents):
                raise self.error(
                    f"a row of {name} starts with {len(parents)} values, not {len(words)}", numbers
                )
            at = 0
            for parent, word in zip(parents, words, strict=True):
                at = at * len(self.values[parent]) + self._position(parent, word)
            if rows.setdefault(at, row) != row:
                raise self.error(f"{name} already has another row for these values", numbers)
        if len(rows) < count and not default:
            first = next(at for at in range(count) if at not in rows)
            setting = next(islice(product(*(self.values[parent] for parent in parents)), first, None))
            where = ", ".join(f"{p}={value.text}" for p, value in zip(parents, setting, strict=True))
            raise self.error(f"the table of {name} is missing its row{where and f' for {where}'}", heading[0])
        self._filled += size * (count - len(rows))
        if self._filled > limits.DEFAULT_CELLS:
            message = f"the default rows of this file fill more than {limits.DEFAULT_CELLS:,} cells"
            advice = "leave out the parents that a variable doesn't depend on"
            raise InputError(message, place_of(heading[0], self.text), advice, "limit")
        filled = [default] * count
        for at, row in rows.items():
            filled[at] = row
        return name, Conditional(tuple(parents), filled)


def read_bif(text: Excerpt) -> Network:
    blocks = cast(list[Node], parse("bif", "start", text, "BIF file").children)
    reader = _BifReader(text)
    declared = [reader.variable(block) for block in blocks if block.data == "variable"]
    if not declared:
        raise InputError("the BIF file has no variable", text.place())
    reader.names = Names(reader.values)
    tables: dict[str, Conditional] = {}
    headings: dict[str, Token] = {}
    for block in (block for block in blocks if block.data == "probability"):
        heading = _words(block.children[0])
        if not heading:
            raise InputError("a probability block names no variable", text.place())
        name, table = reader.table(heading, cast(list[Node], block.children[1:]))
        if name in tables:
            raise reader.error(f"{name} already has a table", heading[0])
        tables[name], headings[name] = table, heading[0]
    for name, token in zip(reader.values, declared, strict=True):
        if name not in tables:
            raise reader.error(f"{name} is missing its probability block", token)
    network = Network(reader.values, {name: tables[name] for name in reader.values})
    try:
        _ = network.graph
    except CycleError as error:
        raise reader.error(error.message, headings[error.edges[-1][1]]) from None
    return network
