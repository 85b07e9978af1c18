"""The numbers of a problem: its model, facts and mechanisms, gathered as they are declared."""

import re
from collections.abc import Collection, Sequence

from symcausal.base.errors import InputError
from symcausal.base.parsing import TERM
from symcausal.base.source import Excerpt
from symcausal.expr.nodes import Expr, has_terms, variables_in
from symcausal.formats.models.detect import ModelFile
from symcausal.formats.models.mechanism import is_mechanism
from symcausal.kernel.setting import Setting
from symcausal.model.numbers import parameter
from symcausal.numeric.declared import DeclaredNumbers, as_events
from symcausal.numeric.knowledge import Knowledge
from symcausal.read.facts import names_in_value, with_plain_numbers
from symcausal.read.lines import Statement, read_statements
from symcausal.read.problem import Problem, graph_of, is_definition, separated


def _declarations(whole: Excerpt) -> list[Statement]:
    """A model's claims are ignored, unless nothing is stated with `let`: then `P(E=1) = 0.7` is a fact."""
    statements = read_statements(whole)
    graphs = [at for at, own in enumerate(statements) if own.keyword == "graph"]
    if graphs and not all(own.keyword for own in statements[graphs[0] : graphs[-1]]):
        raise InputError("a model has one graph", statements[graphs[-1]].text.place())
    declarations = [own for own in statements if own.keyword and own.keyword != "given"]
    if not any(own.keyword == "let" and TERM.match(own.text.text) for own in declarations):
        lone = [own for own in statements if not own.keyword and TERM.match(own.text.text)]
        if not any(own.continues_chain for own in statements):
            declarations += [Statement("let", own.text) for own in lone]
    if not declarations:
        advice = "write facts like let P(E=1) = 0.7, or mechanisms like Y := X or U"
        raise InputError("there is no model here", whole.stripped().place(), advice)
    return declarations


class Numbers(DeclaredNumbers):
    """Hands a problem's text to `DeclaredNumbers` as trees."""

    def __init__(self, problem: Problem) -> None:
        super().__init__()
        self.problem = problem
        self._unread: list[Excerpt] = []

    def _adopt(self, setting: Setting) -> None:
        self.problem.set_domains(setting.domains)
        if (names := self.vocabulary(setting)) and names is not self.problem.names:
            self.problem.rename(names, setting.graph)

    def read_model(self, model: ModelFile) -> list[Statement]:
        """Take the model's graph and tables, and return its declarations."""
        declarations = _declarations(model.worksheet) if model.worksheet else []
        self._adopt(self.load(model, self.problem.setting, graph_of(declarations)))
        return declarations

    def begin(self, lets: Sequence[Excerpt]) -> list[Excerpt]:
        """Set the facts and mechanisms aside, and return the definitions."""
        problem, parts = self.problem, []
        for part in (part for text in lets for part in separated(text, ";")):
            part = part if is_mechanism(part) else with_plain_numbers(part)
            parts += [part] if is_definition(part) else separated(part, ",")
        others = [part for part in parts if not is_definition(part)]
        self._unread = [part for part in others if not is_mechanism(part, True)]
        mechanisms = [part for part in others if is_mechanism(part, True)]
        names = self.add_mechanisms(mechanisms, problem.setting, problem.names)
        if names is not problem.names:
            problem.rename(names, problem.setting.graph)
        return list(filter(is_definition, parts))

    def end(self, definitions: Sequence[Excerpt]) -> Knowledge:
        problem = self.problem
        named = problem.reader.definitions
        defined = {re.split(r"\s*:?=", text.text.strip())[0] for text in definitions}
        for name in (name for text in self._unread for name in names_in_value(text) if name not in defined):
            named.setdefault(name, parameter(name))
        for text in definitions:
            problem.reader.define(text)
        for text in self._unread:
            row = problem.reader.row(text)
            is_equation = all(side.relation in ("", "=", "≈") for side in row)
            self.events.update(problem.reader.events.negated)
            sides, domains = problem.reader.with_negations([side.expr for side in row if is_equation])
            self.add_fact(sides, text.stripped().place(), domains)
            problem.set_domains(domains)
        knowledge = self.finish(problem.setting, problem.names)
        problem.set_domains(knowledge.setting.domains)
        if self.mechanisms:
            self._adopt(knowledge.setting)
        return knowledge

    def as_events(self, expr: Expr, variables: Collection[str]) -> Expr:
        return as_events(expr, variables, self.problem.setting.domains)

    def capitals(self, expressions: Sequence[Expr], written: str) -> list[Expr]:
        """With the two-valued variables that are never written in small letters read as events."""
        words, domains = set(re.findall(r"\w+", written)), self.problem.setting.domains
        names = [
            n for n in variables_in(*expressions) if n in words and n.lower() not in words and domains.of(n)
        ]
        return [self.as_events(expr, names) for expr in expressions]

    def beside_numbers(self, expressions: list[Expr], written: str) -> list[Expr]:
        """In a chain that reaches a number, such as `P(C|S) = 1/3`, capitals are events."""
        is_numeric = any(not has_terms(expr) for expr in expressions)
        return self.capitals(expressions, written) if is_numeric else expressions
