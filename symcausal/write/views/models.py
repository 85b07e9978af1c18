"""Models, counterexamples and witnesses."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import product
from typing import TYPE_CHECKING

from symcausal.expr.names import Names
from symcausal.expr.nodes import Constant, Event, Events, Symbol
from symcausal.expr.policies import Policy, policy_named
from symcausal.expr.printer import Printer
from symcausal.formats.models.network import Network
from symcausal.model.numbers import exact_text
from symcausal.write.document import Block, Grid, Grids, Line, Math, Remarks, joined, literal, math
from symcausal.write.latex import LatexPrinter
from symcausal.write.latex_names import latex_name, latex_word
from symcausal.write.records import (
    Assignment,
    CounterexampleRecord,
    FunctionRowRecord,
    ModelRecord,
    WitnessRecord,
)

if TYPE_CHECKING:
    from symcausal.model.counterexample import Counterexample
    from symcausal.model.functions import FunctionTables
    from symcausal.model.witness import Witness

At = Mapping[Symbol, Constant]

_WIDEST_HEADING = 24  # characters of a name repeated over its typeset columns


def json_value(value: Constant) -> int | str:
    number = value.number
    return number.numerator if number is not None and number.denominator == 1 else value.text


def model_record(network: Network) -> ModelRecord:
    return {
        "values": {name: list(map(json_value, values)) for name, values in network.values.items()},
        "latent": list(network.latent),
        "tables": {
            name: {"parents": list(table.parents), "rows": [list(map(exact_text, row)) for row in table.rows]}
            for name, table in network.tables.items()
        },
    }


def at_record(at: At, names: Names) -> Assignment:
    return {Printer(names).symbol(symbol): json_value(value) for symbol, value in at.items()}


def counterexample_record(found: "Counterexample", names: Names) -> CounterexampleRecord:
    model, at = model_record(found.network), at_record(found.at, names)
    left, right = exact_text(found.left), exact_text(found.right)
    record: CounterexampleRecord = {"model": model, "at": at, "left": left, "right": right}
    if found.functions:
        record["functions"] = functions_record(found.functions)
    return record


def functions_record(functions: "FunctionTables") -> dict[str, list[FunctionRowRecord]]:
    return {
        policy.label if (policy := policy_named(name)) else name: [
            {"arguments": list(map(str, key)), "value": str(value)} for key, value in table.items()
        ]
        for name, table in functions.items()
    }


def witness_record(witness: "Witness", names: Names) -> WitnessRecord:
    models, values = list(map(model_record, witness.models)), list(map(str, witness.values))
    record: WitnessRecord = {"models": models, "at": at_record(witness.at, names), "values": values}
    if witness.functions:
        record["functions"] = functions_record(witness.functions)
    return record


def _grid(network: Network, name: str, names: Names) -> Grid:
    (parents, rows), values = network.tables[name], network.values[name]

    def term(printer: Printer) -> str:
        given = printer.bar + printer.comma.join(map(printer.name, parents)) if parents else ""
        return f"P({printer.name(name)}{given})"

    def events(setting: Events) -> Math:
        return math(names, lambda printer: printer.events(setting))

    def column(value: Constant) -> Math:
        event = events((Event(name, value),))
        is_wide = len(name) * (len(values) + 1) > _WIDEST_HEADING
        return event._replace(latex=lambda: LatexPrinter(names).value(value)) if is_wide else event

    settings = product(*([Event(parent, value) for value in network.values[parent]] for parent in parents))
    body = [[events(given), *map(literal, map(str, row))] for given, row in zip(settings, rows, strict=True)]
    return Grid([math(names, term), *map(column, values)], body)


def model_tables(network: Network, mentioned: Iterable[str], names: Names, caption: str) -> Grids:
    """A variable that is isolated, uniform and not mentioned gets no table."""
    linked = {*mentioned, *(name for edge in network.graph.directed for name in edge)}
    shown = [name for name, table in network.tables.items() if name in linked or len(set(table.rows[0])) > 1]
    remarks = [f"{', '.join(network.latent)} hidden"] * bool(network.latent)
    remarks += [f"all {'other ' * bool(shown)}variables independent and uniform"] * (
        len(shown) < len(network.tables)
    )
    caption += f" ({'; '.join(remarks)})" * bool(remarks)
    return Grids(caption, [_grid(network, name, names) for name in shown])


def assignment(at: At, names: Names) -> Math:
    return math(names, lambda printer: ", ".join(f"{printer.symbol(s)}={printer.value(at[s])}" for s in at))


def at_values(at: At, names: Names) -> list[str | Math]:
    """The opening of a sentence about some values of the free symbols."""
    return ["at ", assignment(at, names), " "] if at else []


def counterexample_blocks(found: "Counterexample", mentioned: Iterable[str], names: Names) -> list[Block]:
    sides = f"the left side is {found.left} and the right side is {found.right}"
    lines: list[Line] = [["counterexample: ", *at_values(found.at, names), sides]]
    lines += _functions_line(found.functions, names)
    tables = [model_tables(found.network, mentioned, names, "in this model")] if found.network.tables else []
    return [Remarks(lines), *tables]


def _functions_line(functions: "FunctionTables", names: Names) -> list[Line]:
    chosen = []
    for name, table in functions.items():
        policy = policy_named(name)
        for row, value in table.items():
            if policy is None:
                chosen.append([_chosen(name, row, value)])
            elif value:
                chosen.append([math(names, partial(_chance, policy, row, value))])
    return [["where ", *joined(", ", chosen)]] if chosen else []


def _chance(policy: Policy, row: Sequence[object], value: object, printer: Printer) -> str:
    treatment, *inputs = (Constant(str(cell)) for cell in row)
    if policy.is_rule:
        events = tuple(map(Event, policy.inputs, inputs))
        return f"{printer.name(policy.name)}({printer.events(events)}) = {printer.value(treatment)}"
    return f"{printer(policy.chance([treatment, *inputs]))} = {value}"


def _chosen(function: str, arguments: Sequence[object], value: object) -> Math:
    """The value that a counterexample gives to an unknown function or constant."""

    def equation(name: str, spell: Callable[[str], str]) -> str:
        return name + f"({', '.join(map(spell, map(str, arguments)))})" * bool(arguments) + f" = {value}"

    return Math(lambda: equation(function, str), lambda: equation(latex_name(function), latex_word))


def witness_blocks(witness: "Witness", mentioned: Sequence[str], names: Names) -> list[Block]:
    values = f"the query is {witness.values[0]} in model 1 and {witness.values[1]} in model 2"
    models = enumerate(witness.models, 1)
    tables = (model_tables(model, mentioned, names, f"model {number}") for number, model in models)
    lines = [["witness: ", *at_values(witness.at, names), values], *_functions_line(witness.functions, names)]
    return [Remarks(lines), *tables]
