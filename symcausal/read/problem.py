"""The declarations that claims are read and judged under, whether from a worksheet or from options."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import TYPE_CHECKING

from symcausal.base.errors import InputError
from symcausal.base.parsing import TERM, unquoted
from symcausal.base.source import Excerpt, Source, excerpt
from symcausal.expr.domains import Domains
from symcausal.expr.names import Names
from symcausal.expr.nodes import Constant, Expectation, Expr, Prob
from symcausal.expr.values import numeral
from symcausal.formats.graphs.detect import read_graph
from symcausal.formats.models.detect import ModelFile
from symcausal.graph.mixed import MixedGraph
from symcausal.kernel.setting import Setting
from symcausal.read.expression import ExpressionReader, defines_function
from symcausal.read.independence import read_independence
from symcausal.read.lines import Statement

if TYPE_CHECKING:
    from symcausal.numeric.knowledge import Knowledge
    from symcausal.read.numbers import Numbers

_NAME = r'"(?:[^"]|"")+"|\w+'
_VALUES = re.compile(rf"((?:{_NAME})(?:\s*,\s*(?:{_NAME}))*)\s*(?::|=|\sin\s)\s*[{{\[(]?(.*?)[}}\])]?\s*$")
_VALUE = re.compile(r'(-?[0-9]+(?:\.[0-9]+)?(?!\w))|("(?:[^"]|"")+"|\w+)|([^\s,;])')
_LET_KEYWORD = re.compile(r"\s*(let|values) (?!\s*:?=)")
# With `:=` only an expression with a term, or a decimal, is a definition: the rest are mechanisms.
_DEFINITION = re.compile(
    rf"\s*(?!{TERM.pattern})[\\\w{{}}'^]+(\([^()=|]*\))?\s*(=|:=(.*({TERM.pattern})|\s*0?\.[0-9]+\s*$))"
)


@dataclass(frozen=True)
class Options:
    """What `--graph`, `--assume`, `--let`, `--binary`, `--model`, `--macros` and `--problem` say."""

    graph: MixedGraph | None = None
    assume: tuple[str, ...] = ()
    let: tuple[str, ...] = ()
    binary: bool = False
    model: ModelFile | None = None
    macros: tuple[Source, ...] = ()
    problem: Source | None = None


def separated(text: Excerpt, separators: str) -> list[Excerpt]:
    """The parts between separators that are outside all brackets."""
    parts, start, depth = [], 0, 0
    for match in re.finditer(rf'"[^"]*"|\\.|[()\[\]{{}}{separators}]', text.text):
        depth += (match[0] in "([{") - (match[0] in ")]}")
        if match[0] in separators and not depth:
            parts.append(text.part(start, match.start()))
            start = match.end()
    return [part for part in (*parts, text.part(start)) if part.text.strip()] or [text]


def graph_of(statements: Iterable[Statement]) -> MixedGraph | None:
    texts = [statement.text for statement in statements if statement.keyword == "graph"]
    return read_graph(reduce(lambda whole, text: whole.joined(text, "\n"), texts)) if texts else None


def is_definition(text: Excerpt) -> bool:
    """Whether what follows `let` names an expression, and so is neither a fact nor a mechanism."""
    return bool(_DEFINITION.match(text.text)) or defines_function(text)


class Problem:
    """`knowledge` is None until a fact, a mechanism or a model is given."""

    def __init__(self, options: Options, statements: Sequence[Statement] = ()) -> None:
        graph, model = options.graph, options.model
        self.names = graph.vocabulary if graph else Names()
        self.setting = Setting(graph, (), Domains(binary=options.binary))
        self.reader = ExpressionReader(self.names, self.setting.domains)
        self.given: tuple[Prob, ...] = ()
        self.query: Expr | None = None
        self.knowledge: Knowledge | None = None
        self.numbers: Numbers | None = None
        stated = [Statement("assume", excerpt(claim, "<assume>")) for claim in options.assume]
        for text in options.let:
            keyword = _LET_KEYWORD.match(text)
            own = excerpt(text, "<let>").part(keyword.end() if keyword else 0)
            stated.append(Statement(keyword[1] if keyword else "let", own))
        if model:
            stated[:0] = self._numbers().read_model(model)
        self.declare([*stated, *statements])

    def _numbers(self) -> "Numbers":
        from symcausal.read.numbers import Numbers  # most problems have none

        self.numbers = self.numbers or Numbers(self)
        return self.numbers

    def declare(self, statements: Sequence[Statement]) -> None:
        """Declarations that stand together apply in any order."""
        keywords = ("values", "assume", "let", "given", "query")
        texts: dict[str, list[Excerpt]] = {keyword: [] for keyword in keywords}
        for statement in statements:
            if statement.error:
                raise statement.error
            texts.get(statement.keyword, []).append(statement.text)
        definitions = texts["let"]
        if self.numbers or not all(map(is_definition, definitions)):
            definitions = self._numbers().begin(definitions)
        for text in texts["values"]:
            self.declare_values(text)
        self.reader.use(self.setting)
        for text in texts["assume"]:
            self.assume(text)
        if self.numbers:
            self.knowledge = self.numbers.end(definitions)
        else:
            for text in definitions:
                self.reader.define(text)
        if texts["given"]:
            self.given = ()
        for text in texts["given"]:
            self.give(text)
        if len(texts["query"]) > 1:
            raise InputError("a second query leaves it unclear which is meant", texts["query"][1].place())
        for text in texts["query"]:
            (self.query,), _ = self.expressions(text)

    def rename(self, names: Names, graph: MixedGraph | None) -> None:
        """Go on with other variables."""
        definitions, functions = self.reader.definitions, self.reader.functions
        self.names, self.setting = names, replace(self.setting, graph=graph)
        self.reader = ExpressionReader(names, self.setting.domains)
        self.reader.definitions, self.reader.functions = definitions, functions
        self.reader.use(self.setting)

    def set_domains(self, domains: Domains) -> None:
        self.setting = replace(self.setting, domains=domains)
        self.reader.events.domains = domains

    def expressions(self, *texts: Excerpt) -> tuple[list[Expr], Setting]:
        """Expressions that are judged together, and their setting."""
        return self.together([self.reader.expression(text) for text in texts])

    def together(self, expressions: list[Expr]) -> tuple[list[Expr], Setting]:
        expressions, domains = self.reader.with_negations(expressions)
        if self.numbers and self.numbers.events:
            expressions = [self.numbers.as_events(expr, self.numbers.events) for expr in expressions]
        return expressions, self.setting if domains == self.setting.domains else replace(
            self.setting, domains=domains
        )

    def assume(self, text: Excerpt) -> None:
        claims = [
            read_independence(part, self.names, self.reader.treatments) for part in separated(text, ";")
        ]
        self.setting = replace(self.setting, assumptions=(*self.setting.assumptions, *claims))
        self.reader.use(self.setting)

    def give(self, text: Excerpt) -> None:
        for part in separated(text, ";,"):
            source = self.reader.expression(part)
            if not isinstance(source, Prob):
                is_mean = isinstance(source, Expectation)
                advice = "give the distribution that the mean is of" if is_mean else "separate terms with ;"
                raise InputError("a given distribution is one term P(...)", part.stripped().place(), advice)
            if not source.is_simple:
                raise InputError(
                    "a given distribution names each variable once, with no subscript",
                    part.stripped().place(),
                )
            self.given += (source,)

    def declare_values(self, text: Excerpt) -> None:
        for part in separated(text.typed(), ";") if text.text.count(":") > 1 else [text.typed()]:
            try:
                self._declare(part.stripped().text.removeprefix("values "))
            except InputError as error:
                raise error.at(part.stripped().place()) from None

    def _declare(self, text: str) -> None:
        match = _VALUES.match(text)
        found = _VALUE.findall(match[2]) if match else []
        if match is None or any(stray for *_, stray in found):
            raise InputError("can't read these values", advice="write values X: 0, 1")
        values = tuple(numeral(number) if number else Constant(unquoted(word)) for number, word, _ in found)
        if len(values) < 2 or len(set(values)) < len(values):
            raise InputError("a variable has two or more values, all different")
        declared = dict(self.setting.domains.declared)
        for name in (self.names.variable(unquoted(own)) for own in re.findall(_NAME, match[1])):
            if declared.setdefault(name, values) != values:
                raise InputError(f"{name} already has other values")
        self.set_domains(replace(self.setting.domains, declared=declared))
