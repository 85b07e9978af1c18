"""Numeric models, and the values of queries about them."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cache
from typing import Any, NotRequired, TypedDict

from symcausal.base import limits
from symcausal.base.errors import Diagnostic, ErrorRecord, InputError
from symcausal.checker.claims import Shown
from symcausal.checker.evaluation import VERDICTS, Evaluated
from symcausal.checker.numeric import explained
from symcausal.expr.names import Names
from symcausal.expr.nodes import Constant, Event, Expr, Negation, Number, Prob, Symbol, Value, number
from symcausal.expr.printer import Printer
from symcausal.expr.values import rounded
from symcausal.model.numbers import Cell, Undefined, as_tree, bits_in, exact_text, is_symbolic, with_decimal
from symcausal.numeric.knowledge import Knowledge
from symcausal.write.document import (
    Block,
    ByMedium,
    ChainRow,
    Display,
    Equations,
    Grid,
    Math,
    Paragraph,
    Remarks,
    Stack,
    formula,
    literal,
    math,
)
from symcausal.write.records import Assignment
from symcausal.write.views.models import assignment, json_value, model_record, model_tables


class ValueRecord(TypedDict):
    value: str | None
    decimal: str | None


class RowRecord(ValueRecord):
    at: Assignment
    problem: NotRequired[str]


class EvaluationRecord(ValueRecord):
    verdict: str
    expression: str
    level: str
    table: list[RowRecord] | None
    problem: ErrorRecord | None
    notes: list[str]
    steps: NotRequired[list[dict[str, str]]]


def _decimal(value: Cell | None) -> str | None:
    return f"{rounded(value):f}" if isinstance(value, Fraction) else None


def _exact_text(cell: Cell | None) -> str | None:
    return None if cell is None or isinstance(cell, Undefined) else exact_text(cell)


def solution_records(found: Evaluated, names: Names) -> list[dict[str, str]]:
    return [{"expression": Printer(names)(expr), "reason": reason} for expr, reason in found.solution]


def _characters(found: Evaluated) -> int:
    """About how long the table is, with something for each row's layout."""
    values = found.knowledge.values
    label = sum(len(s.variable) + max(len(v.text) for v in values[s.variable]) + 4 for s in found.symbols)

    def length(cell: Cell) -> int:
        if isinstance(cell, Fraction):
            return bits_in(cell) // 3
        return 40 * len(cell.args) if is_symbolic(cell) else label

    return sum(40 + label + length(cell) for _, cell in found.rows)


def _require_room(found: Evaluated, characters: int, is_typeset: bool = False) -> None:
    most, verb = (
        (limits.TYPESET_CHARACTERS, "typeset") if is_typeset else (limits.RESULT_CHARACTERS, "write out")
    )
    if characters > most:
        message = f"the table of {len(found.rows):,} rows is too long to {verb}: over {most:,} characters"
        advice = "give some of the symbols a value" + ", or ask for text or JSON" * is_typeset
        raise InputError(message, found.place, advice, "limit")


def evaluation_record(found: Evaluated, names: Names, with_steps: bool) -> EvaluationRecord:
    table, rows = [], found.rows if found.symbols and not found.gap else ()
    if rows:
        _require_room(found, _characters(found))
    symbol_text, value_of = cache(Printer(names).symbol), cache(json_value)
    for at, cell in rows:
        setting = {symbol_text(symbol): value_of(value) for symbol, value in at.items()}
        row: RowRecord = {"at": setting, "value": _exact_text(cell), "decimal": _decimal(cell)}
        if isinstance(cell, Undefined):
            row["problem"] = explained(cell)
        table.append(row)
    problem = found.problem(names)
    record: EvaluationRecord = {
        "verdict": found.verdict,
        "expression": Printer(names)(found.query),
        "level": found.level,
        "value": _exact_text(found.single),
        "decimal": _decimal(found.single),
        "table": table or None,
        "problem": problem.to_dict() if problem else None,
        "notes": found.notes,
    }
    return {**record, "steps": solution_records(found, names)} if with_steps else record


def _as_decimal(value: Cell | None) -> list[ChainRow]:
    """The last line of a solution, if a decimal adds anything."""
    if not isinstance(value, Fraction) or value.denominator == 1:
        return []
    decimal = rounded(value)
    size = Number(abs(Fraction(decimal)), len(f"{decimal:f}".partition(".")[2]))
    return [ChainRow("=" if decimal == value else "≈", Negation(size) if value < 0 else size)]


def _exact(value: Cell, names: Names) -> Expr | Shown:
    return (
        as_tree(value)
        if is_symbolic(value)
        else Shown(exact_text(value), formula(number(value), names).latex())
    )


def _table(found: Evaluated, names: Names, margin: str) -> ByMedium:
    """Plain text has the settings in one column and a reason for each gap, which no array has room for."""
    _require_room(found, characters := _characters(found))

    def last_heading() -> str:
        """Called only where the table is typeset, and before any of its rows is."""
        _require_room(found, characters, is_typeset=True)
        return r"\text{value}"

    @cache
    def value(item: Value) -> Math:
        return math(names, lambda printer: printer.value(item))

    def cell_math(cell: Cell) -> Math:
        if isinstance(cell, Undefined):
            word = VERDICTS[cell.cause][0].replace("_", " ")
            return Math(lambda: f"none: {explained(cell)}", lambda: rf"\text{{{word}}}")
        latex = formula(as_tree(cell), names).latex if is_symbolic(cell) else lambda: exact_text(cell)
        return Math(lambda: with_decimal(cell), latex)

    @cache
    def setting(pair: tuple[Symbol, Constant]) -> str:
        return assignment(dict([pair]), names).plain()

    labels = [", ".join(map(setting, at.items())) for at, _ in found.rows]
    width, cells = max(map(len, labels)), [cell_math(cell) for _, cell in found.rows]
    heading = list(map(value, found.symbols))
    body = [
        [*map(value, at.values()), shown, literal(_decimal(cell) or "")]
        for (at, cell), shown in (
            zip(found.rows, cells, strict=True) if characters <= limits.TYPESET_CHARACTERS else ()
        )
    ]
    return ByMedium(
        [
            Remarks(
                [
                    [f"{margin}{label.ljust(width)}   ", cell]
                    for label, cell in zip(labels, cells, strict=True)
                ]
            )
        ],
        [Grid([*heading, Math(lambda: "value", last_heading), literal("")], body, len(heading))],
    )


def evaluation_document(found: Evaluated, names: Names, with_steps: bool, shown: Shown | None) -> list[Block]:
    asked = shown or found.query
    remarks = [f"level: {found.level}", *(f"note: {note}" for note in found.notes)]
    if problem := found.problem(names):
        message = f"{found.verdict.replace('_', ' ')}: {problem.message}"
        diagnostic = Diagnostic(problem.code, message, problem.place, [*problem.diagnostic().lines, *remarks])
        typeset: list[Block] = [Equations(asked, [], names), Remarks([message, *remarks])]
        return [ByMedium([Paragraph(str(diagnostic))], typeset)]
    rows = [ChainRow("=", expr, reason) for expr, reason in found.solution] if with_steps else []
    if found.single is not None:
        rows = (rows or [ChainRow("=", _exact(found.single, names))]) + _as_decimal(found.single)
    rows[:0] = [ChainRow("=", found.query, "definition")] if shown and with_steps else []
    chain = Equations(asked, rows, names, "rows" if with_steps else "inline")
    comments = [f"# {remark}" for remark in remarks] if with_steps else remarks  # a solution is a worksheet
    table = [_table(found, names, "# " if with_steps else "  ")] if found.symbols else []
    return [Stack([chain, *table, ByMedium([Remarks(comments)], [Remarks(remarks)])])]


def _facts(knowledge: Knowledge) -> list[tuple[Expr, Expr]]:
    """What is known, term by term, where that isn't a whole network."""
    pairs = [(fact.left, fact.value) for fact in knowledge.facts]
    if joint := knowledge.joint:
        terms = (Prob(tuple(map(Event, joint.values, cell))) for cell in joint.weights)
        pairs += [(term, joint.probability(term)) for term in terms]
    return [(term, as_tree(value)) for term, value in pairs]


def knowledge_record(knowledge: Knowledge, values: object, names: Names) -> Mapping[str, Any]:
    if knowledge.is_complete and knowledge.network:
        return model_record(knowledge.network)
    printer = Printer(names)
    return {"values": values, "facts": {printer(term): printer(value) for term, value in _facts(knowledge)}}


def knowledge_document(
    knowledge: Knowledge, graph: object, mechanisms: Sequence[str], names: Names
) -> list[Block]:
    def fact(term: Expr, value: Expr) -> Display:
        equation = math(names, lambda printer: f"{printer(term)} = {printer(value)}")
        return Display(equation._replace(plain=lambda: f"let {equation.plain()}"))

    lines = [*[f"graph: {graph}"] * bool(graph), *mechanisms]
    declared = Stack([*map(Paragraph, lines), *(fact(*pair) for pair in _facts(knowledge))])
    if not (knowledge.is_complete and knowledge.network) or knowledge.has_parameters:
        return [declared]
    tables = model_tables(knowledge.network, knowledge.network.tables, names, "model")
    return [ByMedium([tables], [declared if mechanisms else tables])]
