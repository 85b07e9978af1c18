"""The declarations in force at each point of a file: the options', the problem file's and its own."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from symcausal.base.errors import InputError
from symcausal.base.source import Source
from symcausal.elaborate.definitions import definition_of
from symcausal.graph.mixed import MixedGraph
from symcausal.read.declarations import as_definition, graph_of, separated
from symcausal.read.problem import Options, Problem
from symcausal.read.statement import Statement

if TYPE_CHECKING:
    from symcausal.read.assignment import WrittenQuestion

_FIXED = {
    "graph": "graph",
    "assume": "assumptions",
    "values": "values",
    "let": "facts and mechanisms",
    "given": "given distributions",
    "query": "query",
}


def _only_question(source: Source) -> "WrittenQuestion":
    from symcausal.read.assignment import read_assignment  # most files are checked against no problem

    first, *others = read_assignment(source)
    if others:
        advice = "mark an assignment with symcausal grade"
        raise InputError("check takes a problem file with one question", others[0].place, advice)
    return first


class Scene:
    """`question` is one of the problem file's questions, if it has several."""

    def __init__(self, options: Options, question: "WrittenQuestion | None" = None) -> None:
        self.options = options
        self.notes: list[str] = []
        self.graph_origin = "--graph" if options.graph else ""
        self._problem: Problem | None = None
        self._stated: list[Statement] = []  # since the last graph
        self._drawn: tuple[MixedGraph, Problem] | None = None
        self.fixed_names: set[str] = set()
        if options.problem:
            question = question or _only_question(options.problem)
            self._start(question.statements, question.graph, f"the problem file {options.problem.path}")
            self.fixed_names = set(self.problem.context.definitions)

    @property
    def problem(self) -> Problem:
        return self._problem or self._start((), None, "")

    def _start(self, run: Sequence[Statement], graph: MixedGraph | None, origin: str) -> Problem:
        self._problem = Problem(replace(self.options, graph=self.options.graph or graph), run)
        self._stated = list(run)
        if not self.options.graph:
            self.graph_origin = origin if graph else ""
        return self._problem

    @property
    def origin(self) -> str:
        """Where the graph in force came from. Empty if there is none."""
        if self.graph_origin or not self.problem.setting.graph:
            return self.graph_origin
        return "--model" if self.options.model else "the mechanisms"

    def declare(self, run: Sequence[Statement]) -> None:
        """Apply declarations that stand together. A graph starts afresh."""
        graphs = [statement for statement in run if statement.keyword == "graph"]
        self._drawn = None
        if self.options.problem:
            for statement in run:
                self._declare_in_submission(statement)
        elif graphs and not self.options.graph:
            self._start(run, graph_of(graphs), f"the graph on {graphs[0].text.place().where}")
        elif graphs or self._problem is None:
            self._start(run, None, "")
        else:
            self._problem.declare(run)
            self._stated += run

    def with_drawing(self, graph: MixedGraph, origin: str) -> Problem:
        """The problem under a graph that a document draws. What comments have declared still holds."""
        if self._drawn is None or self._drawn[0] is not graph:
            options = replace(self.options, graph=graph)
            try:
                self._drawn = graph, Problem(options, self._stated)
            except InputError as error:
                self.notes.append(f"the declarations don't fit {origin}, so it is not used: {error.message}")
                self._drawn = graph, self.problem
        return self._drawn[1]

    def _declare_in_submission(self, statement: Statement) -> None:
        where = statement.text.place().where
        if statement.keyword not in _FIXED:
            self.problem.declare([statement])
            return
        for text in separated(statement.text, ";") if statement.keyword == "let" else [statement.text]:
            sides = as_definition(text) if statement.keyword == "let" else None
            found = sides and sides[0].tree and definition_of(sides[0].tree, sides[1].tree, text.source, {})
            if not found:
                self.notes.append(f"{where} is ignored: the problem fixes the {_FIXED[statement.keyword]}")
            elif found[0] in self.fixed_names:
                self.notes.append(f"{where} is ignored: the problem defines {found[0]}")
            else:
                self.problem.declare([Statement("let", text, error=statement.error)])
