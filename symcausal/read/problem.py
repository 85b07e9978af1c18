"""The declarations that claims are read and judged under, whether from a worksheet or from options."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from symcausal.errors import InputError
from symcausal.expr.domains import Domains
from symcausal.expr.names import Names
from symcausal.expr.nodes import Constant, Expr, Prob
from symcausal.graph.mixed import MixedGraph
from symcausal.kernel.setting import Setting
from symcausal.read.events import numeral
from symcausal.read.expression import ExpressionReader
from symcausal.read.independence import read_independence
from symcausal.read.parsing import unquoted
from symcausal.read.source import Excerpt, excerpt

_NAME = r'"(?:[^"]|"")+"|\w+'
_VALUES = re.compile(rf"((?:{_NAME})(?:\s*,\s*(?:{_NAME}))*)\s*(?::|=|\sin\s)\s*[{{\[(]?(.*?)[}}\])]?\s*$")
_VALUE = re.compile(r'(-?[0-9]+(?:\.[0-9]+)?(?!\w))|("(?:[^"]|"")+"|\w+)|([^\s,;])')


@dataclass(frozen=True)
class Options:
    """What `--graph`, `--assume`, `--let` and `--binary` say."""

    graph: MixedGraph | None = None
    assume: tuple[str, ...] = ()
    let: tuple[str, ...] = ()
    binary: bool = False


def _separated(text: Excerpt, separators: str) -> list[Excerpt]:
    """The parts between separators that are outside all brackets."""
    parts, start, depth = [], 0, 0
    for match in re.finditer(rf'"[^"]*"|\\.|[()\[\]{{}}{separators}]', text.text):
        depth += (match[0] in "([{") - (match[0] in ")]}")
        if match[0] in separators and not depth:
            parts.append(text.part(start, match.start()))
            start = match.end()
    return [part for part in (*parts, text.part(start)) if part.text.strip()] or [text]


class Problem:
    def __init__(self, options: Options, values: Iterable[Excerpt] = ()) -> None:
        graph = options.graph
        self.names = graph.vocabulary if graph else Names()
        self.setting = Setting(graph, (), Domains(binary=options.binary))
        self.reader = ExpressionReader(self.names, self.setting.domains)
        self.given: tuple[Prob, ...] = ()
        for text in values:
            self.declare_values(text)
        for claim in options.assume:
            self.assume(excerpt(claim, "<assume>"))
        for fact in options.let:
            self.let(excerpt(fact, "<let>"))

    def expressions(self, *texts: Excerpt) -> tuple[list[Expr], Setting]:
        """Expressions that are judged together, and their setting."""
        return self.together([self.reader.expression(text) for text in texts])

    def together(self, expressions: list[Expr]) -> tuple[list[Expr], Setting]:
        expressions, domains = self.reader.with_negations(expressions)
        return expressions, self.setting if domains == self.setting.domains else replace(
            self.setting, domains=domains
        )

    def assume(self, text: Excerpt) -> None:
        claims = [read_independence(part, self.names) for part in _separated(text, ";")]
        self.setting = replace(self.setting, assumptions=(*self.setting.assumptions, *claims))

    def give(self, text: Excerpt) -> None:
        for part in _separated(text, ";,"):
            source = self.reader.expression(part)
            if not isinstance(source, Prob):
                raise InputError(
                    "a given distribution is one term", part.stripped().place(), "separate terms with ;"
                )
            if not source.is_simple:
                raise InputError(
                    "a given distribution names each variable once, with no subscript",
                    part.stripped().place(),
                )
            self.given += (source,)

    def let(self, text: Excerpt) -> None:
        self.reader.define(text)

    def declare_values(self, text: Excerpt) -> None:
        for part in _separated(text.typed(), ";") if text.text.count(":") > 1 else [text.typed()]:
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
        self.setting = replace(self.setting, domains=replace(self.setting.domains, declared=declared))
        self.reader.events.domains = self.setting.domains
