"""Models and counterexamples as JSON, as text tables and as typeset tables."""

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import product
from typing import Any

from symcausal.expr.names import Names
from symcausal.expr.nodes import Constant, Event, Symbol
from symcausal.expr.printer import Printer
from symcausal.formats.models.network import Network
from symcausal.model.counterexample import Counterexample
from symcausal.model.numbers import exact_text
from symcausal.write.latex import LatexPrinter
from symcausal.write.page import Math, Page, Paragraph

Grid = list[list[str]]

_WIDEST_HEADING = 24  # characters of a name repeated over its columns


def json_value(value: Constant) -> int | str:
    number = value.number
    return number.numerator if number is not None and number.denominator == 1 else value.text


def model_record(network: Network) -> dict[str, Any]:
    return {
        "values": {name: list(map(json_value, values)) for name, values in network.values.items()},
        "latent": list(network.latent),
        "tables": {
            name: {"parents": list(table.parents), "rows": [list(map(exact_text, row)) for row in table.rows]}
            for name, table in network.tables.items()
        },
    }


def at_record(at: Mapping[Symbol, Constant], names: Names) -> dict[str, int | str]:
    return {Printer(names).symbol(symbol): json_value(value) for symbol, value in at.items()}


def counterexample_record(found: Counterexample, names: Names) -> dict[str, Any]:
    model, at = model_record(found.network), at_record(found.at, names)
    return {"model": model, "at": at, "left": exact_text(found.left), "right": exact_text(found.right)}


def _shown(network: Network, mentioned: Iterable[str]) -> tuple[list[str], bool]:
    """The variables worth a table, and whether any others are left out: isolated, uniform and unmentioned."""
    linked = {*mentioned, *(name for edge in network.graph.directed for name in edge)}
    shown = [name for name, table in network.tables.items() if name in linked or len(set(table.rows[0])) > 1]
    return shown, len(shown) < len(network.tables)


def _grid(network: Network, name: str, printer: Printer) -> Grid:
    parents, rows = network.tables[name]
    given = printer.bar + printer.comma.join(map(printer.name, parents)) if parents else ""
    heading = [
        f"P({printer.name(name)}{given})",
        *(printer.event(Event(name, v)) for v in network.values[name]),
    ]
    settings = product(*([Event(parent, value) for value in network.values[parent]] for parent in parents))
    return [
        heading,
        *([printer.events(own), *map(str, row)] for own, row in zip(settings, rows, strict=True)),
    ]


def _remarks(network: Network, has_others: bool) -> str:
    hidden = f"{', '.join(network.latent)} hidden" if network.latent else ""
    remarks = [
        remark for remark in (hidden, "all other variables independent and uniform" * has_others) if remark
    ]
    return f" ({'; '.join(remarks)})" if remarks else ""


def model_lines(network: Network, mentioned: Iterable[str], names: Names, caption: str) -> list[str]:
    shown, has_others = _shown(network, mentioned)
    grids = [_grid(network, name, Printer(names)) for name in shown]
    columns = max((len(grid[0]) for grid in grids), default=0)
    widths = [max(len(row[c]) for grid in grids for row in grid if c < len(row)) for c in range(columns)]
    lines = [f"{caption}{_remarks(network, has_others)}{':' * bool(grids)}"]
    for grid in grids:
        for position, (label, *cells) in enumerate(grid):
            padded = (cell.ljust(width) for cell, width in zip(cells, widths[1:], strict=False))
            lines.append(
                "  " + "   ".join([("  " * bool(position) + label).ljust(widths[0] + 2), *padded]).rstrip()
            )
    return lines


def model_page(network: Network, mentioned: Iterable[str], names: Names, caption: str) -> Page:
    shown, has_others = _shown(network, mentioned)
    page: list[Paragraph | Math] = [Paragraph([f"{caption}{_remarks(network, has_others)}:"])]
    printer = LatexPrinter(names)
    for name in shown:
        heading, *rows = _grid(network, name, printer)
        if len(name) * len(heading) > _WIDEST_HEADING:
            heading[1:] = map(printer.value, network.values[name])
        columns, body = "c" * len(network.values[name]), r" \\ ".join(map(" & ".join, rows))
        page.append(
            Math(rf"\begin{{array}}{{l|{columns}}} {' & '.join(heading)} \\ \hline {body} \end{{array}}")
        )
    return page


def where(at: Mapping[Symbol, Constant], printer: Printer) -> str:
    return ", ".join(f"{printer.symbol(symbol)}={printer.value(value)}" for symbol, value in at.items())


def _sides(values: Sequence[object]) -> str:
    return f"the left side is {values[0]} and the right side is {values[1]}"


def counterexample_lines(found: Counterexample, mentioned: Iterable[str], names: Names) -> list[str]:
    at = f"at {where(found.at, Printer(names))} " if found.at else ""
    sides = f"counterexample: {at}{_sides((found.left, found.right))}"
    return [sides, *model_lines(found.network, mentioned, names, "in this model")]


def counterexample_page(found: Counterexample, mentioned: Iterable[str], names: Names) -> Page:
    at: list[str | Math] = ["at ", Math(where(found.at, LatexPrinter(names))), " "] if found.at else []
    sides = Paragraph(["Counterexample: ", *at, _sides((found.left, found.right)) + "."])
    return [sides, *model_page(found.network, mentioned, names, "The model")]
