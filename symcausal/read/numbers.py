"""The numbers of a problem: its model, facts and mechanisms, gathered as they are declared."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from symcausal.base.errors import InputError, LimitReached, listing
from symcausal.base.parsing import TERM
from symcausal.base.source import Excerpt
from symcausal.expr.binding import free_symbols, substitute
from symcausal.expr.names import Names
from symcausal.expr.nodes import Constant, Expr, Symbol, Value, has_terms, variables_in
from symcausal.formats.models.detect import ModelFile
from symcausal.formats.models.joint import Joint
from symcausal.formats.models.mechanism import HEAD, Mechanism
from symcausal.formats.models.network import Conditional
from symcausal.graph.mixed import MixedGraph
from symcausal.model.facts import Fact, mentioned_values
from symcausal.model.numbers import parameter
from symcausal.numeric.knowledge import Knowledge
from symcausal.numeric.structure import assemble, require_within
from symcausal.read.facts import event_value, implied_values, names_in_value, read_facts, with_plain_numbers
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


class Numbers:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.facts: list[Fact] = []
        self.tables: dict[str, Conditional] = {}
        self.joint: Joint | None = None
        self.events: set[str] = set()  # variables whose bare name means that they are true
        self.notes: list[str] = []
        self.is_model = False
        self._mechanisms: list[Excerpt] = []
        self._computed: set[str] = set()  # variables whose values came from the mechanisms
        self._unread: list[Excerpt] = []
        self._drawn = problem.setting.graph

    @property
    def mechanisms(self) -> list[str]:
        return [text.text.strip() for text in self._mechanisms]

    def load(self, model: ModelFile) -> list[Statement]:
        """Take the model's graph and tables, and return its declarations."""
        declarations = _declarations(model.worksheet) if model.worksheet else []
        problem, stated = self.problem, self.problem.setting.graph
        self.is_model = True
        own = model.network.graph if model.network else graph_of(declarations)
        if own:
            if stated:
                require_within(own, stated)
            self._drawn = own
            problem.rename(own.vocabulary, own)
        if model.network:
            self.tables = dict(model.network.tables)
            self._declare(model.network.values)
        if model.joint:
            self._load_joint(model.joint, stated)
        return declarations

    def _load_joint(self, joint: Joint, graph: MixedGraph | None) -> None:
        """A variable that the table lacks is latent, and a column that the graph lacks is summed out."""
        if graph:
            named = {name: found for name in joint.values if (found := graph.vocabulary.find(name))}
            if not named:
                raise InputError(
                    f"the graph has none of the table's variables: {listing(list(joint.values))}"
                )
            unused = [name for name in joint.values if name not in named]
            joint = joint.renamed(named)
            unseen = [
                name for name in graph.names_in(~graph.latent & graph.everything) if name not in joint.values
            ]
            self.notes += [f"not in the graph, so summed out: {listing(unused)}"] if unused else []
            self.notes += [f"not in the table, so taken as latent: {listing(unseen)}"] if unseen else []
            latent = [*unseen, *graph.names_in(graph.latent)]
            graph = MixedGraph(graph.declared, graph.directed, graph.bidirected, latent, graph.notes)
        self.joint = joint
        self.events.update(joint.events)
        self.notes += joint.notes
        self.problem.rename(graph.vocabulary if graph else Names(joint.values), graph)
        self._declare(joint.values)

    def _declare(self, values: Mapping[str, tuple[Constant, ...]]) -> None:
        domains = self.problem.setting.domains
        self.problem.set_domains(replace(domains, declared={**domains.declared, **values}))

    def begin(self, lets: Sequence[Excerpt]) -> list[Excerpt]:
        """Set the facts and mechanisms aside, and return the definitions."""
        parts = []
        for part in (part for text in lets for part in separated(text, ";")):
            part = part if HEAD.match(part.text) else with_plain_numbers(part)
            parts += [part] if is_definition(part) else separated(part, ",")
        others = [part for part in parts if not is_definition(part)]
        self._mechanisms += (part for part in others if HEAD.match(part.text))
        self._unread = [part for part in others if not HEAD.match(part.text)]
        if self._mechanisms:
            graph = self.problem.setting.graph
            names = Names(graph.declared if graph else self.problem.names.variables)
            names.is_open = True  # mechanisms bring their own variables
            self.problem.rename(names, graph)
            for text in self._mechanisms:
                Mechanism(text, names)
        return list(filter(is_definition, parts))

    def finish(self, definitions: Sequence[Excerpt]) -> Knowledge:
        problem = self.problem
        named = problem.reader.definitions
        defined = {re.split(r"\s*:?=", text.text.strip())[0] for text in definitions}
        for name in (name for text in self._unread for name in names_in_value(text) if name not in defined):
            named.setdefault(name, parameter(name))
        for text in definitions:
            problem.reader.define(text)
        for text in self._unread:
            facts, domains = read_facts(text, problem.reader, self.events)
            self.facts += facts
            problem.set_domains(domains)
        if self._mechanisms:
            self._assemble()
        self._settle_values()
        try:
            return Knowledge(problem.setting, self.facts, self.tables, self.joint)
        except LimitReached as error:
            raise InputError(f"checking that the facts agree needs {error}") from None

    def _assemble(self) -> None:
        problem = self.problem
        mechanisms = [Mechanism(text, problem.names) for text in self._mechanisms]
        if self.joint or self.tables.keys() - {own.variable for own in mechanisms}:
            raise InputError("a mechanism can't be added to a model of tables", mechanisms[0].place)
        domains = problem.setting.domains
        declared = {name: own for name, own in domains.declared.items() if name not in self._computed}
        graph, values, self.tables = assemble(mechanisms, self.facts, declared, self._drawn)
        self._computed = values.keys() - declared.keys()
        self._declare(values)
        problem.rename(graph.vocabulary, graph)

    def _settle_values(self) -> None:
        domains = self.problem.setting.domains
        sure, guessed = (implied_values(self.facts, domains, guesses) for guesses in (False, self.is_model))
        if names := [name for name in guessed if name not in sure]:
            self.notes.append(f"taken to have just two values: {listing(names)}")
        self._declare(guessed)
        domains = self.problem.setting.domains
        for fact in self.facts:
            for name, values in mentioned_values([fact]).items():
                for value in (value for value in values if value not in (domains.of(name) or values)):
                    raise InputError(f"{name} has no value {value.text}", fact.place)

    def as_events(self, expr: Expr, variables: Collection[str]) -> Expr:
        """With `S` read as true and `S'` as false, for these variables."""
        values: dict[Symbol, Value] = {}
        for symbol in free_symbols(expr):
            if symbol.variable in variables and (value := event_value(symbol, self.problem.setting.domains)):
                values[symbol] = value
        return substitute(expr, values) if values else expr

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
