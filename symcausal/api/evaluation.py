"""The answer to a query about a model."""

from copy import copy
from typing import Any

from symcausal.api.notation import authors_names
from symcausal.api.result import Result
from symcausal.base.errors import InputError
from symcausal.checker.claims import Shown
from symcausal.checker.evaluation import Evaluated
from symcausal.expr.names import Names
from symcausal.model.numbers import Cell, Undefined, is_symbolic
from symcausal.read.problem import Problem
from symcausal.write.document import Document, Extras
from symcausal.write.views.evaluation import (
    EvaluationRecord,
    evaluation_document,
    evaluation_record,
    solution_records,
)
from symcausal.write.views.models import json_value


class Evaluation(Result):
    """An exact value, or a table of them over the free symbols, or the reason that there is none.

    `verdict` is `evaluated`, or else `undefined`, `undetermined`, `not_identifiable` or `undecided`.
    `level` is `association`, `intervention` or `counterfactual`.
    """

    def __init__(
        self, found: Evaluated, names: Names, reader: Problem | None = None, shown: Shown | None = None
    ) -> None:
        """`reader` has just read the query, and `shown` is its notation where the tree has another."""
        self._found, self._names, self._shown = found, names, shown
        self._reader = copy(reader)  # a model goes on to read other queries
        self.verdict, self.level, self.notes = found.verdict, found.level, found.notes

    @property
    def exit_status(self) -> int:
        return self._found.status

    @property
    def problem(self) -> InputError | None:
        """Why there is no value."""
        return self._found.problem(self._names)

    def _public(self, cell: Cell) -> Any:
        if isinstance(cell, Undefined):
            return None
        if not self._found.knowledge.has_parameters or is_symbolic(cell):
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
        if not self._found.symbols:
            return self._public(self._found.single)
        keyed = ((tuple(map(json_value, at.values())), self._public(cell)) for at, cell in self._found.rows)
        return {key if len(key) > 1 else key[0]: cell for key, cell in keyed}

    @property
    def steps(self) -> list[dict[str, str]]:
        """The worked solution: each line after the query, with its reason."""
        return solution_records(self._found, self._names)

    def _record(self, extras: Extras) -> EvaluationRecord:
        return evaluation_record(self._found, self._names, extras.steps)

    def _document(self, extras: Extras) -> Document:
        found, names = self._found, self._names
        if self._reader:
            steps = [line for line, _ in found.solution] if extras.steps else []
            names = authors_names(self._reader, [found.query, *steps], names).changed(definitions=())
        return evaluation_document(found, names, extras.steps, self._shown)
