"""The answer to a query about a model."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

from symcausal.api.result import BAD_INPUT, OK, UNDECIDED, WRONG, Result
from symcausal.base.errors import InputError, LimitReached, Place, diagnostic, printable
from symcausal.checker.numeric import explained
from symcausal.expr.binding import free_symbols
from symcausal.expr.names import Names
from symcausal.expr.nodes import (
    Expr,
    Negation,
    Number,
    Prob,
    Symbol,
    is_causal,
    is_counterfactual,
    number,
    variables_of,
)
from symcausal.expr.printer import Printer
from symcausal.expr.values import rounded
from symcausal.model.facts import OTHER, is_entry
from symcausal.model.numbers import Cell, Undefined, as_tree, exact_text, is_symbolic, too_large, with_decimal
from symcausal.numeric.knowledge import Knowledge
from symcausal.write.latex import LatexPrinter
from symcausal.write.models import at_record, json_value, where
from symcausal.write.page import Aligned, Math, Page, Paragraph, Row, chain, words

_VERDICTS = {
    "zero": ("undefined", BAD_INPUT),
    "division": ("undefined", BAD_INPUT),
    "missing": ("undetermined", BAD_INPUT),
    "not_identifiable": ("not_identifiable", WRONG),
    "undecided": ("undecided", UNDECIDED),
}
_TYPESET_ROWS = 40  # of one array, which can't break across pages


def _decimal(value: Cell) -> str | None:
    return f"{rounded(value):f}" if isinstance(value, Fraction) else None


def _as_decimal(value: Cell) -> list[tuple[bool, Expr]]:
    """The last line of a solution, if a decimal adds anything, and whether it is exact."""
    if not isinstance(value, Fraction) or value.denominator == 1:
        return []
    decimal = rounded(value)
    size = Number(abs(Fraction(decimal)), len(f"{decimal:f}".partition(".")[2]))
    return [(decimal == value, Negation(size) if value < 0 else size)]


class Evaluation(Result):
    """An exact value, or a table of them over the free symbols, or the reason that there is none."""

    def __init__(
        self, query: Expr, place: Place, names: Names, knowledge: Knowledge, notes: Sequence[str]
    ) -> None:
        self._query, self._place, self._names, self._knowledge = query, place, names, knowledge
        self.notes = list(notes)
        self._symbols: list[Symbol] = free_symbols(query)
        try:
            self._rows = [(at, cell) for at, (cell,) in knowledge.rows(query)]
        except LimitReached as error:
            raise too_large(error).at(place) from None
        if not self._rows:
            raise InputError("a variable has more free symbols than values, so they can't all differ", place)
        gaps = [cell for _, cell in self._rows if isinstance(cell, Undefined)]
        self._gap = gaps[0] if len(gaps) == len(self._rows) else None
        if not self._gap:
            names_open = dict.fromkeys(s.variable for s in self._symbols if knowledge.is_open(s.variable))
            self.notes += [f"{name} may have values that no fact mentions" for name in names_open]
        self._rows = [(at, cell) for at, cell in self._rows if self._gap or OTHER not in at.values()]

    @property
    def level(self) -> str:
        """`association`, `intervention` or `counterfactual`."""
        if is_counterfactual(self._query):
            return "counterfactual"
        return "intervention" if is_causal(self._query) else "association"

    @property
    def verdict(self) -> str:
        """`evaluated`, or else `undefined`, `undetermined`, `not_identifiable` or `undecided`."""
        return _VERDICTS[self._gap.cause][0] if self._gap else "evaluated"

    @property
    def exit_status(self) -> int:
        return _VERDICTS[self._gap.cause][1] if self._gap else OK

    @property
    def problem(self) -> InputError | None:
        """Why there is no value."""
        gap, graph = self._gap, self._knowledge.setting.graph
        if gap is None:
            return None
        term = gap.term
        if gap.cause == "missing" and graph and isinstance(term, Prob) and is_entry(term, graph):
            for fact in self._knowledge.facts[::-1]:
                own = fact.left
                if isinstance(own, Prob) and variables_of(own.outcomes) == variables_of(term.outcomes):
                    advice = f"this row is missing: add let {Printer(self._names)(term)} = ..."
                    return InputError(explained(gap), fact.place, None if gap.detail else advice)
        return InputError(explained(gap), self._place)

    def _public(self, cell: Cell) -> Any:
        if isinstance(cell, Undefined):
            return None
        if not self._knowledge.has_parameters or is_symbolic(cell):
            return cell
        import sympy  # already loaded, for the parameters

        return sympy.Rational(cell.numerator, cell.denominator)

    @property
    def value(self) -> Any:
        """A `Fraction`, or a SymPy expression if the model has parameters. Raises `problem` if there is one.

        With free symbols, a dict from their values (a tuple if there are several), with None where undefined.
        """
        if problem := self.problem:
            raise problem
        if not self._symbols:
            return self._public(self._rows[0][1])
        keyed = ((tuple(map(json_value, at.values())), self._public(cell)) for at, cell in self._rows)
        return {key if len(key) > 1 else key[0]: cell for key, cell in keyed}

    @property
    def _single(self) -> Cell | None:
        return None if self._symbols or self._gap else self._rows[0][1]

    @cached_property
    def _lines(self) -> Sequence[tuple[Expr, str]]:
        from symcausal.numeric.worked import worked_lines

        return [] if self._gap else worked_lines(self._query, self._single, self._knowledge)

    @property
    def steps(self) -> list[dict[str, str]]:
        """The worked solution: each line after the query, with its reason."""
        return [{"expression": Printer(self._names)(expr), "reason": reason} for expr, reason in self._lines]

    def to_dict(self, *, steps: bool = False, witness: bool = False) -> dict[str, Any]:
        def numbers(cell: Cell | None) -> Mapping[str, str | None]:
            is_absent = cell is None or isinstance(cell, Undefined)
            return {"value": None if is_absent else exact_text(cell), "decimal": _decimal(cell)}

        table = [
            {"at": at_record(at, self._names), **numbers(cell)}
            | ({"problem": explained(cell)} if isinstance(cell, Undefined) else {})
            for at, cell in (self._rows if self._symbols and not self._gap else ())
        ]
        return {
            "verdict": self.verdict,
            "expression": Printer(self._names)(self._query),
            "level": self.level,
            **numbers(self._single),
            "table": table or None,
            "problem": problem.to_dict() if (problem := self.problem) else None,
            "notes": self.notes,
            **({"steps": self.steps} if steps else {}),
        }

    def text(self, *, steps: bool = False, witness: bool = False) -> str:
        printer, single = Printer(self._names), self._single
        remarks = [f"level: {self.level}", *(f"note: {note}" for note in self.notes)]
        if problem := self.problem:
            advice = [f"help: {problem.advice}"] if problem.advice else []
            return diagnostic(
                f"{self.verdict.replace('_', ' ')}: {problem.message}", problem.place, advice + remarks
            )
        lines = [printer(self._query)]
        if steps:
            lines += [f"  = {printer(expr)}   by {reason}" for expr, reason in self._lines]
            lines += [
                f"  {'=' if is_exact else '≈'} {printer(expr)}" for is_exact, expr in _as_decimal(single)
            ]
            remarks = [f"# {remark}" for remark in remarks]  # so that the solution is a worksheet
        elif single is not None:
            lines[0] += f" = {with_decimal(single)}"
        labels = [where(at, printer) for at, _ in self._rows] if self._symbols else []
        width = max(map(len, labels), default=0)
        for label, (_, cell) in zip(labels, self._rows, strict=False):
            shown = f"none: {explained(cell)}" if isinstance(cell, Undefined) else with_decimal(cell)
            lines.append(f"  {label.ljust(width)}   {shown}")
        return printable("\n".join(lines + remarks))

    def _page(self, *, steps: bool = False, witness: bool = False) -> Page:
        printer, single = LatexPrinter(self._names), self._single
        page: list[Paragraph | Aligned | Math] = [Paragraph([f"Level: {self.level}."])]
        rows = [Row("=", expr, words(reason)) for expr, reason in self._lines] if steps else []
        if single is not None:
            rows = rows or [Row("=", _exact(single))]
            rows += [Row("=" if is_exact else r"\approx", expr) for is_exact, expr in _as_decimal(single)]
        page.append(chain(self._query, rows, self._names))
        if problem := self.problem:
            page.append(Paragraph([f"{self.verdict.replace('_', ' ').capitalize()}: {problem.message}."]))
        elif self._symbols:
            heading = " & ".join([*map(printer.symbol, self._symbols), words("value"), ""])
            body = [
                " & ".join([*map(printer.value, at.values()), _typeset(cell, printer), _decimal(cell) or ""])
                for at, cell in self._rows
            ]
            for start in range(0, len(body), _TYPESET_ROWS):
                part, columns = (
                    r" \\[3pt] ".join(body[start : start + _TYPESET_ROWS]),
                    "c" * len(self._symbols),
                )
                page.append(
                    Math(rf"\begin{{array}}{{{columns}|cl}} {heading} \\ \hline {part} \end{{array}}")
                )
        return page + [Paragraph([f"Note: {note}."]) for note in self.notes]


def _exact(value: Cell) -> Expr:
    return as_tree(value) if is_symbolic(value) else number(value)


def _typeset(cell: Cell, printer: LatexPrinter) -> str:
    if isinstance(cell, Undefined):
        return words(_VERDICTS[cell.cause][0].replace("_", " "))
    return printer(as_tree(cell)) if is_symbolic(cell) else exact_text(cell)
