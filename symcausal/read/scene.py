"""The declarations in force at each point of a file: the options', the problem file's and its own."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from symcausal.base.errors import InputError
from symcausal.base.source import Source
from symcausal.graph.mixed import MixedGraph
from symcausal.read.lines import Statement, read_statements
from symcausal.read.problem import Options, Problem, graph_of, is_definition, separated

_FIXED = {
    "graph": "graph",
    "assume": "assumptions",
    "values": "values",
    "let": "facts and mechanisms",
    "given": "given distributions",
    "query": "query",
}


@lru_cache(maxsize=1)  # a whole class is checked against one file
def _problem_file(source: Source) -> tuple[list[Statement], MixedGraph | None]:
    statements = read_statements(source.whole())
    if not statements:
        raise InputError(f"the problem file {source.path} declares nothing", source.whole().place())
    for statement in statements:
        if not statement.keyword:
            advice = "start the line with graph:, assume:, values, let, given: or query:"
            raise InputError("a problem file holds only declarations", statement.text.place(), advice)
    return statements, graph_of(statements)


class Scene:
    def __init__(self, options: Options) -> None:
        self.options = options
        self.notes: list[str] = []
        self.graph_origin = "--graph" if options.graph else ""
        self._problem: Problem | None = None
        self._stated: list[Statement] = []  # since the last graph
        self._fixed_names: set[str] = set()
        if options.problem:
            statements, graph = _problem_file(options.problem)
            self._start(statements, graph, f"the problem file {options.problem.path}")
            self._fixed_names = {*self.problem.reader.definitions, *self.problem.reader.functions}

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

    def draw(self, graph: MixedGraph | None, origin: str) -> None:
        """Go on with a graph that a document draws. What comments have declared still holds."""
        try:
            self._start(self._stated, graph, origin)
        except InputError as error:
            self._start((), graph, origin)
            self.notes.append(f"the earlier declarations don't fit {origin}, and end there: {error.message}")

    def _declare_in_submission(self, statement: Statement) -> None:
        where, reader = statement.text.place().where, self.problem.reader
        for text in separated(statement.text, ";") if statement.keyword == "let" else [statement.text]:
            if statement.keyword != "let" or not is_definition(text):
                self.notes.append(f"{where} is ignored: the problem fixes the {_FIXED[statement.keyword]}")
            elif statement.error:
                raise statement.error
            elif (name := reader.defined_by(text)) in self._fixed_names:
                self.notes.append(f"{where} is ignored: the problem defines {name}")
            else:
                reader.define(text)
