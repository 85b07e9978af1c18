"""The declarations that claims are read and judged under, whether from a worksheet or from options."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import TYPE_CHECKING

from symcausal.base.errors import InputError
from symcausal.base.records import record
from symcausal.base.source import Excerpt, Source, excerpt
from symcausal.checker.claims import Link
from symcausal.elaborate.chains.coincidences import corners
from symcausal.elaborate.chains.elaboration import Elaboration, IndependenceReading
from symcausal.elaborate.chains.sides import ReadSide, Written
from symcausal.elaborate.context import Context, Scope
from symcausal.elaborate.definitions import definition_of, with_definition
from symcausal.elaborate.statements import signatures_in
from symcausal.elaborate.survey.atoms import is_capital
from symcausal.elaborate.survey.usage import Usage
from symcausal.expr.binding import free_symbols, substitute
from symcausal.expr.domains import BINARY, Domains
from symcausal.expr.names import Names
from symcausal.expr.nodes import Constant, Expectation, Expr, Prob, events_in, variables_in
from symcausal.graph.mixed import MixedGraph
from symcausal.kernel.setting import Setting
from symcausal.read.allowance import argument_allowance
from symcausal.read.declarations import (
    as_definition,
    graph_of,
    model_declarations,
    row_of,
    separated,
    written_of,
)
from symcausal.read.independence import (
    as_equation,
    as_symbols,
    assumed,
    claim_of,
    is_independence,
    written_claim,
)
from symcausal.read.instances import Assumed, with_instances
from symcausal.read.proxies import with_proxies
from symcausal.read.relations import assumed_relations
from symcausal.read.statement import Statement
from symcausal.read.values import with_values
from symcausal.syntax.derivations import Side
from symcausal.syntax.heads import has_term
from symcausal.syntax.lexer import lex_text
from symcausal.syntax.notation import atoms_in, split
from symcausal.syntax.parser import parse
from symcausal.syntax.spelling import compact

if TYPE_CHECKING:
    from symcausal.formats.models.detect import ModelFile
    from symcausal.numeric.declared import DeclaredNumbers
    from symcausal.numeric.knowledge import Knowledge

_NAMING = ("constant", "function", "index")
_KEYWORDS = ("values", *_NAMING, "assume", "let", "given", "query")
_OPTION_KEYWORD = re.compile(rf"\s*(let|values|{'|'.join(_NAMING)})s? (?!\s*:?=)")


@record
class Options:
    """What `--graph`, `--assume`, `--let`, `--binary`, `--model`, `--macros` and `--problem` say."""

    graph: MixedGraph | None = None
    assume: tuple[str, ...] = ()
    let: tuple[str, ...] = ()
    binary: bool = False
    model: "ModelFile | None" = None
    macros: tuple[Source, ...] = ()
    problem: Source | None = None
    is_document: bool = False  # then an assumed relation may have the document's undeclared constants


class Problem:
    """`numbers` and `knowledge` are None until a fact, a mechanism or a model is given."""

    def __init__(self, options: Options, statements: Sequence[Statement] = ()) -> None:
        graph, self._is_document = options.graph, options.is_document
        self.setting = Setting(graph, (), Domains(binary=options.binary))
        self.context = Context(graph.vocabulary if graph else Names(), self.setting.domains, graph)
        self.given: tuple[Prob, ...] = ()
        self.query: Expr | None = None
        self.last_read: Sequence[Written | InputError] = ()  # whose notation a result is printed in
        self.indexed: list[Written] = []  # the assumed independencies that hold for every index
        self.assumed: tuple[Assumed, ...] = ()
        self.knowledge: Knowledge | None = None
        self.numbers: DeclaredNumbers | None = None
        stated = []
        for keyword, texts in (("assume", options.assume), ("let", options.let)):
            for text in texts:
                found = _OPTION_KEYWORD.match(text)
                rest = excerpt(text, f"<{keyword}>").part(found.end() if found else 0)
                stated.append(Statement(found[1] if found else keyword, rest))
        if model := options.model:
            declarations = model_declarations(model.worksheet) if model.worksheet else []
            self._adopt(self._numbers().load(model, self.setting, graph_of(declarations)))
            stated[:0] = declarations
        if stated or statements or model:
            with argument_allowance(*{statement.text.source: None for statement in stated}):
                self.declare([*stated, *statements])

    @property
    def names(self) -> Names:
        return self.context.names

    def _numbers(self) -> "DeclaredNumbers":
        from symcausal.numeric.declared import DeclaredNumbers  # most problems have none

        self.numbers = self.numbers or DeclaredNumbers()
        return self.numbers

    def _adopt(self, setting: Setting) -> None:
        names = (
            self.numbers.vocabulary(setting)
            if self.numbers and (setting.graph or self.names.is_open)
            else None
        )
        self.setting = setting
        self.context = replace(
            self.context, names=names or self.names, domains=setting.domains, graph=setting.graph
        )

    def declare(self, statements: Sequence[Statement]) -> None:
        """Declarations that stand together apply in any order."""
        texts: dict[str, list[Excerpt]] = {keyword: [] for keyword in _KEYWORDS}
        for statement in statements:
            if statement.error:
                raise statement.error
            texts.get(statement.keyword, []).append(statement.text)
        lets = [
            (part, None if statement.is_mechanism else as_definition(part))
            for statement in statements
            if statement.keyword == "let"
            for part in separated(statement.text, ";")
        ]
        facts = self._take_mechanisms(
            [part for text, sides in lets if not sides for part in separated(text, ",")]
        )
        for text in texts["values"]:
            self._take_domains(with_values(self.setting.domains, text, self.names))
        for keyword in _NAMING:
            for text in texts[keyword]:
                self._name(keyword, text)
        definitions = [sides for _, sides in lets if sides]
        self._take_parameters(facts)
        defined = list(map(self.define, definitions))
        for part in (part for text in texts["assume"] for part in separated(text, ";")):
            self.assume(part)
        for name in defined:  # a fault shows at the definition, not at its use
            self._try_definition(name)
        if self.numbers:
            for sides in facts:
                self._add_fact(self.numbers, sides)
            self.knowledge = self.numbers.finish(self.setting, self.names)
            self._adopt(
                replace(
                    self.setting, graph=self.knowledge.setting.graph, domains=self.knowledge.setting.domains
                )
            )
            stated = events_in(*(fact.left for fact in self.numbers.facts))
            many = frozenset(
                name for name, value, _ in stated if isinstance(value, Constant) and value not in BINARY
            )
            self.context = replace(self.context, events=frozenset(self.numbers.events), many_valued=many)
        if texts["given"]:
            self.given = ()
        for text in texts["given"]:
            self.give(text)
        if len(texts["query"]) > 1:
            raise InputError("a second query leaves it unclear which is meant", texts["query"][1].place())
        for text in texts["query"]:
            (self.query,), _ = self.expressions(text)

    def _take_mechanisms(self, texts: Sequence[Excerpt]) -> list[list[Side]]:
        """Hand over the mechanisms, and return the facts."""
        if not (texts or self.numbers):
            return []
        from symcausal.formats.models.mechanism import mechanisms_among

        kinds = mechanisms_among(texts, in_model=True)
        mechanisms = [text for text, is_mechanism in zip(texts, kinds, strict=True) if is_mechanism]
        self.context = replace(
            self.context, names=self._numbers().add_mechanisms(mechanisms, self.setting, self.names)
        )
        return [row_of(text) for text, is_mechanism in zip(texts, kinds, strict=True) if not is_mechanism]

    def _take_parameters(self, facts: Sequence[Sequence[Side]]) -> None:
        """A name in a fact's value that nothing defines is a constant."""
        values = (
            side.tree for sides in facts for side in sides[1:] if side.tree and not has_term(side.lexemes)
        )
        names = {
            atom.text for tree in values for atom in atoms_in(tree) if atom.kind == "NAME" and not atom.font
        }
        self.context = replace(self.context, constants=self.context.constants | names - {"log", "exp"})

    def _add_fact(self, numbers: "DeclaredNumbers", sides: Sequence[Side]) -> None:
        is_equation = all(side.sign in ("", "=", ":=", "≈") for side in sides)
        found = Elaboration(written_of(sides), replace(self.context, events=frozenset()))
        place = (
            sides[0].source.place(sides[0].at, sides[-1].lexemes[-1].end)
            if sides[-1].lexemes
            else sides[-1].place
        )
        expressions = found.expressions if is_equation else []
        numbers.events.update(found.events)
        # X=x speaks of every value, where a bare X is the event that X is true.
        assigned = {use.atom.text.casefold() for use in found.usage.uses if use.value is not None}
        symbols = [symbol for symbol in free_symbols(*expressions) if symbol.variable.casefold() in assigned]
        for symbol in (lexeme for lexeme in symbols if not found.domains.of(lexeme.variable)):
            advice = f"declare values {symbol.variable}: 0, 1, or write a value"
            raise InputError(f"a fact for every value of {symbol.variable} needs those values", place, advice)
        for values in product(*(found.domains.of(symbol.variable) or () for symbol in symbols)):
            chosen = dict(zip(symbols, values, strict=True))
            numbers.add_fact([substitute(expr, chosen) for expr in expressions], place, found.domains)
        self._take_domains(found.domains)

    def _take_domains(self, domains: Domains) -> None:
        self.setting = replace(self.setting, domains=domains)
        self.context = replace(self.context, domains=domains)

    def _name(self, keyword: str, text: Excerpt) -> None:
        items = [split(item, "RELATION")[0] for item in split(parse(lex_text(text), text.source))]
        heads = [atoms_in(item)[0] for item in items if atoms_in(item) and atoms_in(item)[0].kind == "NAME"]
        if len(heads) < len(items) or (keyword == "index" and any(len(head.text) > 1 for head in heads)):
            raise InputError(
                f"{keyword} takes a list of {'letters' if keyword == 'index' else 'names'}", text.place()
            )
        field = "indices" if keyword == "index" else f"{keyword}s"
        self.context = replace(
            self.context, **{field: getattr(self.context, field) | {head.text for head in heads}}
        )

    def define(self, sides: Sequence[Side]) -> str:
        """Take `Q = ...` or `e(W) = ...`, and return the name."""
        name, body = sides
        if body.error:
            raise body.error
        found = name.tree and definition_of(name.tree, body.tree, body.source, self.context.definitions)
        key, definition = found or ("", None)
        if definition:
            definitions = with_definition(self.context.definitions, key, definition)
            self.context = replace(self.context, definitions=definitions)
        return key

    def _try_definition(self, name: str) -> None:
        if found := self.context.definitions.get(name):
            context = replace(self.context, definitions=found.earlier, section=Usage([found.body]))
            scope = Scope(
                bound=frozenset(
                    self.names.symbol(parameter.text)
                    for parameter in found.parameters
                    if self.names.is_open or self.names.find(parameter.text)
                )
            )
            _ = Elaboration([Written(found.body, found.source)], context, scope).expressions

    def elaborate(
        self,
        written: Sequence[Written | InputError],
        section: Usage | None = None,
        is_proportion: bool = False,
    ) -> Elaboration:
        """Read sides that are judged together."""
        self.last_read = written
        context = replace(self.context, section=section) if section else self.context
        if self.numbers and any(
            isinstance(side, Written) and not Usage([side.tree]).heads and not self._names_term(side)
            for side in written
        ):
            context = self.with_capitals_as_events(context, written)
        with argument_allowance(*[side.source for side in written if isinstance(side, Written)]):
            found = Elaboration(written, context, None, self.indexed, is_proportion)
        if found.signatures != self.context.signatures:
            self.context = replace(self.context, signatures=found.signatures)
        return found

    def _names_term(self, side: Written) -> bool:
        return any(compact(atom) in self.context.definitions for atom in atoms_in(side.tree))

    def with_capitals_as_events(self, context: Context, written: Sequence[Written | InputError]) -> Context:
        """In a chain that reaches a number, such as `P(C|S) = 1/3`, a two-valued variable's capital
        is an event.
        """
        usage = Usage(side.tree for side in written if isinstance(side, Written))
        names = [
            use.atom for use in usage.uses if all(is_capital(other.atom) for other in usage.of(use.atom))
        ]
        known = (
            atom
            for atom in names
            if (name := self.names.find(compact(atom))) and self.setting.domains.of(name)
        )
        return replace(context, event_names=context.event_names | {atom.text for atom in known})

    def setting_of(self, found: Elaboration) -> Setting:
        """The setting with what a chain's own notation adds to it."""
        domains, instances = found.domains, [claim for _, claim in found.instances]
        setting = self.setting
        if domains is not setting.domains or instances:
            claims = tuple(dict.fromkeys([*setting.assumptions, *instances]))
            setting = replace(setting, domains=domains, assumptions=claims)
        return with_instances(setting, found, self.assumed) if self.context.indices else setting

    def written(self, text: Excerpt) -> Written:
        """One expression."""
        first, *others = row_of(text)
        if first.sign or others:
            raise InputError(
                "expected one expression, found an equation", (others[0] if others else first).place
            )
        if first.tree is None:
            raise first.error or InputError("the expression is empty")
        if any(lexeme.is_struck for lexeme in first.lexemes):
            first.parse(is_first=False, is_document=False)
            if first.tree is None or len(atoms_in(first.tree)) < len(
                atoms_in(parse(first.lexemes, text.source))
            ):
                advice = "leave the condition out, or write it plainly"
                raise InputError("a struck-out condition has a meaning only in a chain", text.place(), advice)
        return Written(first.tree, text.source)

    def expressions(self, *texts: Excerpt) -> tuple[list[Expr], Setting]:
        """Expressions that are judged together, and their setting."""
        found = self.elaborate(list(map(self.written, texts)))
        return found.expressions, self.setting_of(found)

    def assume(self, text: Excerpt) -> None:
        if words := as_symbols(text, self.names):
            text = words
        if not is_independence(text.text):
            self._assume_relation(text)
            return
        written = written_claim(text)
        if (sides := as_equation(written, self.context)) and sides[1].sign == "=":
            self._take_relations(Assumed(written_of(sides), self.context, ["="]))
            return
        claim = assumed(written, self.context)
        if self.names.is_open:  # a graph's names are shared between problems
            self.names.signatures += [s for s in signatures_in([claim]) if s not in self.names.signatures]
        self.assumed += (Assumed([written, written], self.context),)
        usage = Usage([written.tree])
        if usage.indices or any(atom.text in self.context.indices for atom in atoms_in(written.tree)):
            self.indexed.append(written)
        self.setting = replace(self.setting, assumptions=(*self.setting.assumptions, claim))
        signatures = dict.fromkeys((*self.context.signatures, *signatures_in([claim])))
        self.context = replace(self.context, signatures=tuple(signatures))

    def _assume_relation(self, text: Excerpt) -> None:
        if found := _OPTION_KEYWORD.match(text.text):
            self.declare([Statement(found[1], text.part(found.end()))])
            return
        relations, self.context = assumed_relations(text, self.context, self._is_document)
        self._take_relations(relations)

    def _take_relations(self, relations: Assumed) -> None:
        self.assumed += (relations,)
        self.setting = replace(
            self.setting, relations=(*self.setting.relations, *relations.at({})), domains=self.context.domains
        )

    def independence(self, written: Written) -> tuple[Link, Setting]:
        """The claim of an independence or a dependence, with the assumptions at its indices."""
        place = written.source.place(written.tree.start, written.tree.end)
        claim, is_affirmed = claim_of(written, self.context)
        if not (self.indexed or self.context.indices):
            return Link(*claim.equation(), place, is_affirmed, independence=claim), self.setting
        found = IndependenceReading([written, written], self.context, None, self.indexed)
        left, right = found.expressions
        claim, sides = found.claim[0], [side for side in found.sides if isinstance(side, ReadSide)]
        read = found.equation(1, sides[0], sides[1], False)
        link = Link(left, right, place, is_affirmed, independence=claim, corners=corners(found, 1, False))
        is_equation = claim.is_plain and not (claim.cut_into or claim.cut_out_of)
        link = replace(link, abstraction=read.abstraction, cases=read.cases if is_equation else ())
        return link, self.setting_of(found)

    def give(self, text: Excerpt) -> None:
        for part in separated(text, ";,"):
            written = self.written(part)
            with argument_allowance(written.source):
                (source,) = Elaboration([written], replace(self.context, events=frozenset())).expressions
            if not isinstance(source, Prob):
                is_mean = isinstance(source, Expectation)
                advice = "give the distribution that the mean is of" if is_mean else "separate terms with ;"
                raise InputError("a given distribution is one term P(...)", part.place(), advice)
            if not source.is_simple:
                raise InputError(
                    "a given distribution names each variable once, with no subscript", part.place()
                )
            if starred := next((name for name in variables_in(source) if name.endswith("*")), None):
                message = f"{starred} could be a proxy that is missing for some units, or a variable"
                raise InputError(message, part.place(), f"write the proxy small, as {starred.lower()}")
            try:
                graph = self.context.graph
                self.given += tuple(with_proxies(source, graph.notes.missing if graph else {}, self.names))
            except InputError as error:
                raise error.at(part.place()) from None
