"""What `symcausal latex` prints: the user's own mathematics, assumptions and reasons, unjudged."""

from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from itertools import groupby
from typing import Any, Self

from symcausal.api.expression import Expression, expression_of
from symcausal.api.notation import authors_names, definitions_in
from symcausal.api.result import Result
from symcausal.base.allowance import charge
from symcausal.base.errors import InputError
from symcausal.base.source import Source, excerpt
from symcausal.checker.claims import Chain, Link, Shown, Unreadable
from symcausal.elaborate.chains.sides import Written
from symcausal.expr.binding import unshadow
from symcausal.expr.definitions import NamedExpression, with_names
from symcausal.expr.names import Names
from symcausal.expr.nodes import Call, Expr, children, node_count, walk
from symcausal.expr.printer import Printer
from symcausal.kernel.setting import Setting
from symcausal.read.allowance import reading_allowance
from symcausal.read.declarations import as_definition, separated, written_of
from symcausal.read.lines import read_statements
from symcausal.read.links import shown_of
from symcausal.read.problem import Options, Problem
from symcausal.read.scene import Scene
from symcausal.read.statement import Statement
from symcausal.read.worksheet import read_chains
from symcausal.syntax.notation import atoms_in
from symcausal.syntax.spelling import compact
from symcausal.write.document import Block, Display, Document, Extras, Line, Math, definition, formula
from symcausal.write.latex import LatexPrinter
from symcausal.write.views.declared import typeset_row
from symcausal.write.views.unjudged import Declared, assumptions, unjudged

_IN_WORDS = {
    "let": "let {}",
    "given": "the available distributions are {}",
    "query": "the query is {}",
    "constant": "let {} be any constant",
    "function": "let {} be any function",
    "index": "let {} be any index",
}


class Typeset(Result):
    def __init__(self, source: Source, options: Options, is_worksheet: bool) -> None:
        self.expression: Expression | None = None
        self._style: str | None = None
        # Each chain, with the problem just after reading it and the declarations that are new.
        self._chains: list[tuple[Chain, Problem, list[Statement]]] = []
        whole = source.whole()
        statements = read_statements(whole)
        is_claim = any(
            line.keyword or line.reason or line.has_relation or line.is_independence for line in statements
        )
        if not (is_worksheet or is_claim):
            self._problem: Problem | None = Problem(options)
            self.expression = expression_of(whole, self._problem)
            return
        self._source = source
        with reading_allowance([source], "split it into files"):
            self._read(statements, options)
        if not self._chains:
            raise InputError("there is no equation or independence to typeset", whole.place())

    def _read(self, statements: list[Statement], options: Options) -> None:
        scene, declared = Scene(options), [_as_statement(text) for text in options.let]
        for declares, run in groupby(statements, key=lambda statement: bool(statement.keyword)):
            if declares:
                scene.declare(new := list(run))
                declared += new
                continue
            for chain in read_chains(list(run), scene.problem, scene.origin):
                self._chains.append((chain, copy(scene.problem), declared))
                declared = []
        for link in (link for chain, *_ in self._chains for link in chain.links):
            if isinstance(link, Unreadable):
                raise link.error

    @classmethod
    def of(cls, expression: Expression) -> "Typeset":
        typeset = cls.__new__(cls)
        typeset.expression, typeset._chains, typeset._problem, typeset._style = expression, [], None, None
        return typeset

    def styled(self, style: str | None) -> Self:
        styled = super().styled(style)
        styled._style = style
        return styled

    def text(self, **extras: bool) -> str:
        return self.bare() if self.expression else self.latex()

    def bare(self, width: float | None = None) -> str:
        """A lone expression with no display around it, to be pasted into one."""
        from symcausal.write.tex import fitted  # JSON needs no breaking

        return fitted(self._formula().latex(), width)

    def _formula(self) -> Math:
        expression, problem = self.expression, self._problem
        if expression is None:
            raise InputError("only a lone expression can be written bare")
        if problem is None or expression.shown:
            return formula(expression.shown or expression.tree, expression.names)
        names = authors_names(problem, [expression.tree], expression.names)
        return formula(_as_written(expression.tree, problem.last_read[0], names, problem), names)

    def _record(self, extras: Extras) -> dict[str, Any]:
        if self.expression:
            return self.expression.to_dict() | {"latex": self._formula().latex()}
        return {"latex": self.latex()}

    def _document(self, extras: Extras) -> Document:
        if self.expression:
            return [Display(self._formula())]
        with reading_allowance([self._source], "split it into files"):  # printed lines are read back
            return list(self._blocks())

    def _blocks(self) -> Iterator[Block]:
        listed = Setting()
        for chain, problem, statements in self._chains:
            links = [link for link in chain.links if isinstance(link, Link)]
            lines = [links[0].left, *(link.right for link in links)]
            if any(statement.keyword == "graph" for statement in statements):
                listed = Setting()
            # A side is printed with just the names that it spells, but a new assumption with any.
            sides_read = (side for side in problem.last_read if isinstance(side, Written))
            spelled = {compact(atom) for side in sides_read for atom in atoms_in(side.tree)}
            charge(len(problem.context.definitions) // 10)
            is_assuming = problem.setting.relations != listed.relations
            named = tuple(definitions_in(problem, None if is_assuming else spelled))
            _charge_naming(lines, named)
            names = authors_names(problem, lines, chain.names.styled(self._style), named)
            others = [line for each in statements for line in _declarations(each, problem, names)]
            yield assumptions(Declared(problem.setting, listed, others), names)
            listed = problem.setting
            if not links[0].independence and len(problem.last_read) == len(lines):
                pairs = zip(lines, problem.last_read, strict=True)
                sides = [_as_written(line, written, names, problem) for line, written in pairs]
                links = [
                    replace(link, shown=link.shown or (sides[place], sides[place + 1]))
                    for place, link in enumerate(links)
                ]
            yield unjudged(links, names.changed(definitions=()))


def _charge_naming(lines: Sequence[Expr], named: Sequence[NamedExpression]) -> None:
    """To put names back, each part of a line is compared with a copy of each body of its kind."""
    sizes = [node_count(each.body) for each in named]
    pending = list(lines) if named else []
    while pending:
        node = pending.pop()
        alike = [
            (each.body, size)
            for each, size in zip(named, sizes, strict=True)
            if type(each.body) is type(node)
        ]
        charge((len(named) // 10 + sum(size for _, size in alike)) / 2)
        if all(body != node for body, _ in alike):
            pending += children(node)


def _as_statement(option: str) -> Statement:
    """What `--let` says, which may open with a keyword of its own."""
    first, _, rest = option.strip().partition(" ")
    has_keyword = first in (*_IN_WORDS, "values") and not rest.startswith("=")
    return Statement(first if has_keyword else "let", excerpt(rest if has_keyword else option, "<let>"))


def _as_written(tree: Expr, written: Written | InputError, names: Names, problem: Problem) -> Shown:
    """A side with just the names that its author used in it, since a step may be to write one out."""
    if isinstance(written, InputError):
        raise written
    spelled = {compact(atom) for atom in atoms_in(written.tree)}
    stems = {name.removesuffix("()") for name in problem.context.definitions}
    used = stems & (spelled | {each.partition("_")[0] + "_" for each in spelled})  # a family's ends in _
    names = names.changed(definitions=tuple(each for each in names.definitions if each.name in used))
    called = {
        node.name for node in walk(with_names(unshadow(tree), names.definitions)) if isinstance(node, Call)
    }
    return (
        Shown(Printer(names)(tree), LatexPrinter(names)(tree)) if used <= called else shown_of(written.tree)
    )


def _declarations(statement: Statement, problem: Problem, names: Names) -> Iterator[Line]:
    """What a statement declares, unless the setting has it."""
    if statement.keyword not in _IN_WORDS:
        return
    before, after = _IN_WORDS[statement.keyword].split("{}")
    parts: list[str | Math] = []
    for text in separated(statement.text, ";"):
        sides = as_definition(text) if statement.keyword == "let" and not statement.is_mechanism else None
        name = compact(atoms_in(sides[0].tree)[0]) if sides and sides[0].tree else ""
        known = {each.name: each for each in definitions_in(problem, {name})} if name else {}
        # A variance or a policy would be written out in the sums that it stands for.
        is_plain = sides and name in known and not copy(problem).elaborate(written_of(sides[1:])).is_lowered
        latex = definition(known[name], names).latex() if is_plain else typeset_row(text.text)
        parts += [", ", Math(text.text.strip, latex.strip) if latex else text.text.strip()]
    yield [before, *parts[1:], after]
