"""Papers, notes and notebooks: which of their formulas are steps, which are premises, and under
which graph.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby, pairwise

from symcausal.base.errors import InputError, NothingToCheck, Place
from symcausal.base.source import Source, excerpt
from symcausal.checker.claims import Chain, Link, Premise, Reading, Skipped, Unreadable
from symcausal.checker.scope import claim_text
from symcausal.elaborate.chains import Elaboration, ReadSide, Written
from symcausal.elaborate.context import ChainFacts, Context, Scope
from symcausal.elaborate.definitions import definition_of
from symcausal.elaborate.statements import StatementReader
from symcausal.elaborate.usage import Usage, applied, is_capital, is_greek, stem
from symcausal.expr.assumptions import Assumption, Relation, UnitRelation, Values
from symcausal.expr.binding import free_symbols, outcomes_in
from symcausal.expr.names import UNKNOWN_VARIABLE
from symcausal.expr.nodes import (
    ONE,
    ZERO,
    Call,
    Constant,
    Expr,
    Quantity,
    events_in,
    product,
    walk,
)
from symcausal.formats.documents.parts import FRAME, Comment, Heading
from symcausal.formats.documents.scan import scan
from symcausal.read.declarations import written_of
from symcausal.read.drawings import Drawings
from symcausal.read.independence import assumed
from symcausal.read.lines import Statement, read_statements
from symcausal.read.links import links_of, varying_in
from symcausal.read.outline import Division, Item, TableNumbers, sections_of
from symcausal.read.premises import Premises, network_of
from symcausal.read.problem import COMPARISONS, Options, Problem
from symcausal.read.reasons import read_reason
from symcausal.read.scene import Scene
from symcausal.read.shapes import (
    at_outcomes,
    defines_a_law,
    event_names,
    has_probability,
    is_numeric,
    is_one_term,
    is_plain_number,
    span,
)
from symcausal.read.worksheet import read_chains
from symcausal.syntax.derivations import Side, WrittenChain
from symcausal.syntax.heads import has_independence, has_term
from symcausal.syntax.notation import Atom, Notation, atoms_in, is_symbol
from symcausal.syntax.spelling import compact, text_of

_MOST_EXPLAINED = 6  # formulas after a derivation that may still define its names


def read_document(source: Source, options: Options, kind: str) -> Reading:
    """`kind` is latex, markdown or notebook."""
    regions = scan(source, kind, options.macros, source.path if options.problem else None)
    sections, formulas = sections_of(regions.parts)
    is_declared = options.graph or options.problem or options.model
    document = _Document(
        Scene(replace(options, is_document=not options.problem)),
        Drawings([] if is_declared else regions.parts),
        sections,
    )
    passed_over = formulas - len(document.formulas)
    notes = list(dict.fromkeys([*regions.notes, *document.scene.notes, *document.drawings.notes]))
    if not document.chains:
        passed = [f"{passed_over} formula{'s' * (passed_over != 1)} passed over", *notes[:5]]
        message = f"there is no equation of probabilities to check in {source.path}"
        raise NothingToCheck(message, advice="; ".join(passed))
    return Reading(document.chains, True, passed_over, notes, document.premises.all, document.skipped)


class _Document:
    def __init__(self, scene: Scene, drawings: Drawings, sections: Sequence[Division]) -> None:
        self.scene, self.drawings = scene, drawings
        self.is_open = not scene.options.problem
        self.chains: list[Chain] = []
        self.skipped: list[Skipped] = []
        self.premises = Premises()
        self.formulas: set[int] = set()  # those that hold a step or a premise
        self._usage = Usage(parts=[section.usage for section in sections])
        self._declarations: list[Statement] = []
        self._has_declared_graph = False
        self._division = 0
        self._unbounded = Problem(Options())
        derivations = (
            item for section in sections for item in section.items if isinstance(item, WrittenChain)
        )
        sides = (side for derivation in derivations if derivation.has_term for side in derivation.sides)
        self._beside_terms = {lexeme.text for side in sides for lexeme in side.lexemes}
        for section in sections:
            self._section, self._events = section.usage, event_names(section)
            early: set[int] = set()
            for at, item in enumerate(section.items):
                if id(item) in early:
                    continue
                if isinstance(item, Comment):
                    self._comment(item)
                    continue
                self._declare()
                if isinstance(item, WrittenChain):
                    for definition in self._explaining(
                        item, section.items[at + 1 : at + 1 + _MOST_EXPLAINED]
                    ):
                        early.add(id(definition))
                        self._derivation(definition)
                    self._derivation(item)
                elif isinstance(item, TableNumbers):
                    self._table(item)
                else:
                    drawings.reach(item)
                    if isinstance(item, Heading) and item.level != FRAME:
                        self.premises.enter(item.level)
                        self._division += 1
        self._declare()

    def _explaining(self, derivation: WrittenChain, following: Sequence[Item]) -> Iterator[WrittenChain]:
        """The definitions right after a derivation that give a meaning to its names, as after "where"."""
        if len(derivation.sides) < 2 or not derivation.has_term:
            return
        users = derivation.sides[not has_term(derivation.sides[0].lexemes) :]
        names = {atom.text for side in users if side.tree for atom in atoms_in(side.tree)}
        for item in following:
            if not isinstance(item, WrittenChain) or (item.is_display and len(item.sides) != 2):
                return
            name, *rest = item.sides
            key = self._key(name, rest) if len(rest) == 1 and rest[0].sign == "=" else None
            is_new = key and key not in self.premises.definitions and not has_term(name.lexemes)
            if is_new and name.tree and atoms_in(name.tree)[0].text in names and has_term(rest[0].lexemes):
                if self._is_new_name(name, item.sides) and not self._is_random(name):
                    yield item
            elif item.is_display:
                return

    def _comment(self, comment: Comment) -> None:
        for declares, run in groupby(
            read_statements(comment.text), key=lambda statement: bool(statement.keyword)
        ):
            if declares:
                self._declarations += run
            else:
                self._declare()
                self.chains += read_chains(list(run), *self._problems()[0])

    def _declare(self) -> None:
        if self._declarations:
            self.scene.declare(self._declarations)
            self._has_declared_graph |= any(statement.keyword == "graph" for statement in self._declarations)
            self._declarations = []

    def _problems(self, is_premise: bool = False) -> list[tuple[Problem, str]]:
        """The declarations with the graph that is drawn, and then without it, each with the graph's
        origin.
        """
        drawn, declared = self.drawings.in_force(), (self.scene.problem, self.scene.origin)
        if self._has_declared_graph or not drawn.graph or declared[0].setting.graph:
            # A premise may have variables that a declared graph lacks, such as an error term.
            return (
                [declared, (self._unbounded, "")] if is_premise and declared[0].setting.graph else [declared]
            )
        problem = self.scene.with_drawing(drawn.graph, drawn.origin)
        return [(problem, drawn.origin), declared] if problem.setting.graph else [declared]

    def _context(self, problem: Problem) -> Context:
        context = problem.context
        return replace(
            context,
            definitions={**self.premises.definitions, **context.definitions}
            if context.definitions
            else self.premises.definitions,
            event_names=self._events,
            is_document=True,
            section=self._section,
            document=self._usage,
        )

    def _elaborated(
        self, written: Sequence[Written | InputError], scope: Scope | None = None, is_proportion: bool = False
    ) -> tuple[Elaboration, Problem, str]:
        """A drawing that doesn't have a chain's variables is not that chain's graph."""
        indexed = [premise for premise, _ in self.premises.indexed]
        for scene in self._problems(is_premise=scope is not None):
            problem = scene[0]
            context = self._context(problem)
            if problem.numbers and any(
                isinstance(side, Written) and not Usage([side.tree]).uses for side in written
            ):
                context = problem.with_capitals_as_events(context, written)
            found = Elaboration(written, context, scope, [*problem.indexed, *indexed], is_proportion)
            errors = (
                side
                for side, other in zip(found.sides, written, strict=True)
                if isinstance(side, InputError) and side is not other
            )
            if not any(error.code in (UNKNOWN_VARIABLE, "which-treatment") for error in errors):
                break
        return found, *scene

    def _state(
        self,
        assumptions: Iterable[Assumption],
        place: Place,
        problem: Problem,
        derivation: WrittenChain | None = None,
    ) -> None:
        if self.is_open and (assumptions := list(assumptions)):
            self.premises.add(assumptions, place, problem.names)
            self.formulas |= derivation.formulas if derivation else set()

    def _table(self, table: TableNumbers) -> None:
        values: dict[str, dict[Constant, None]] = {}
        for term, number in table.entries:
            found, problem, _ = self._elaborated([term, number])
            with suppress(InputError):
                left, right = found.expressions
                place = number.source.place(number.tree.start, number.tree.end)
                self._state([Relation(left, "=", right)], place, problem)
                for name, value, _ in events_in(left):
                    values.setdefault(name, {}).update({value: None} if isinstance(value, Constant) else {})
        listed = (Values(name, tuple(each)) for name, each in values.items() if len(each) > 1)
        if values:
            self._state(listed, place, problem)

    def _statement(self, derivation: WrittenChain, side: Side, tree: Notation) -> None:
        written = Written(tree, side.source)
        for problem, _ in self._problems(is_premise=True):
            context = self._context(problem)
            reader = StatementReader(context, Usage([tree]), ChainFacts(), {})
            with suppress(InputError):
                if has_independence(side.lexemes):
                    self._state([assumed(written, context)], side.place, problem, derivation)
                    if reader.chain.indices:
                        self.premises.indexed.append((written, side.place))
                else:
                    if arrows := reader.arrows(tree, Scope()):
                        self.drawings.compare_with(arrows, side.place.where)
                    self._state(
                        [arrows]
                        if arrows
                        else [*reader.value_sets(tree, Scope()), *reader.distribution(tree, Scope())],
                        side.place,
                        problem,
                        derivation,
                    )
                return

    def _derivation(self, derivation: WrittenChain) -> None:
        sides = derivation.sides
        if len(sides) == 1:
            side = sides[0]
            if side.error and not side.lexemes:
                self._add(
                    derivation,
                    Chain(
                        side.place.line,
                        (Unreadable(side.place, side.error),),
                        self.scene.problem.setting,
                        self.scene.problem.names,
                    ),
                )
            elif (
                side.tree
                and any(lexeme.type in ("PERP", "RELATION") for lexeme in side.lexemes)
                and not has_term(side.lexemes)
            ):
                self._statement(derivation, side, side.tree)
            return
        if (not sides[0].lexemes and not sides[0].error) or (not sides[0].lexemes and len(sides) > 2):
            sides = sides[1:]
        if len(sides) > 1 and not sides[-1].lexemes:  # what follows the sign is not mathematics, such as code
            self.skipped += [Skipped(span(sides[-2:]), "missing-side")] * has_term(sides[-2].lexemes)
            sides = sides[:-1]
        sides = [side for side in sides if not (side.tree and is_symbol(side.tree, "…"))]
        if len(sides) < 2:
            return
        if self._is_random(sides[0]) and self._unit_relation(derivation, sides):
            return
        is_term = [self._has_term(side) for side in sides]
        if (
            len(sides) > 1
            and (key := self._key(sides[0], sides[1:]))
            and key not in self.premises.definitions
        ):
            is_term[0] &= not has_term(sides[0].lexemes)  # a score, as in p(X) = P(D=1|X)
        claimed = [
            side
            for side, other in zip(sides, is_term, strict=True)
            if other or not self._is_new_name(side, sides)
        ]
        for before, side in pairwise(sides):
            if before not in claimed and before.sign in ("!=", "≈") and side.sign == "=":
                side.sign = before.sign
        is_sum = (
            sides[0] not in claimed
            and len(claimed) > 1
            and all(map(is_numeric, claimed))
            and any("." in lexeme.text for lexeme in claimed[-1].lexemes)
        )
        is_restated = sides[0] in claimed and self._key(sides[0], sides[1:2]) in self.premises.definitions
        if is_restated and len(sides) > 1:
            sides[1].is_supposed = True
        is_named_first = sides[0] not in claimed  # a recursion uses the name that it starts with
        if claimed and is_named_first:
            self._names(derivation, sides, claimed, is_restated)
        if len(claimed) > 1 and (any(is_term) or is_sum):
            self._claims(derivation, claimed)
        if claimed and not is_named_first:
            self._names(derivation, sides, claimed, is_restated)

    def _key(self, side: Side, bodies: Sequence[Side]) -> str | None:
        body = bodies[0].tree if bodies else None
        found = side.tree and definition_of(side.tree, body, side.source, {}, self._usage.unit)
        return found[0] if found else None

    def _has_term(self, side: Side) -> bool:
        """Whether a side has a probability or a mean, or a name for one."""
        if has_term(side.lexemes):
            return True
        atoms = atoms_in(side.tree) if side.tree else []
        if any(atom.text == "f" for atom in atoms) and any(
            head.text == "f" for head, _ in self._section.heads
        ):
            return True
        if not (self.premises.definitions or self.scene.problem.context.definitions):
            return False
        reader = StatementReader(self._context(self.scene.problem), Usage(atoms), ChainFacts(), {})
        named = (reader.definition(atom, Scope(), call) for atom in atoms for call in ("", "()"))
        return any(found and Usage([found[0].body]).heads for found in named)

    def _is_new_name(self, side: Side, sides: Sequence[Side]) -> bool:
        """Whether a side only names what stands beside it."""
        found = applied(side.tree) if side.tree else None
        if found is None:
            return (
                bool(side.lexemes)
                and side is sides[0]
                and all(
                    lexeme.type in ("NAME", "TEXT") and (len(lexeme.text) > 1 or lexeme.text.isupper())
                    for lexeme in side.lexemes
                )
            )
        if side.sign not in ("", "=") or (
            side not in (sides[0], sides[-1])
            and not side.is_supposed
            and not (side is sides[1] and self._is_new_name(sides[0], sides))
        ):
            return False
        spelling = compact(found[0])
        beside = sides[1:2] if side is sides[0] else sides
        others = (
            atom for other in beside if other is not side and other.tree for atom in atoms_in(other.tree)
        )
        if any(compact(atom) == spelling for atom in others):
            return False
        if side is not sides[-1] or side.is_supposed:
            return True
        relations = (
            premise.assumption
            for premise in self.premises.in_scope
            if isinstance(premise.assumption, Relation | UnitRelation)
        )
        calls = (
            node
            for each in relations
            for part in (each.left, each.right)
            for node in walk(part)
            if isinstance(node, Call)
        )
        return len(sides) > 2 and not any(call.name.startswith(found[0].text) for call in calls)

    def _is_random(self, side: Side) -> bool:
        """Whether a side is a random variable, as the left of a structural equation is."""
        found = applied(side.tree) if side.tree and not has_term(side.lexemes) else None
        if found is None:
            return False
        name, argument = found
        uses = [
            use
            for use in self._usage.of(name)
            if use.role in ("mean", "event", "member") and use.atom.text == name.text
        ]
        uses = [
            use for use in uses if bool(use.argument) == bool(argument) or stem(name) in self._usage.outcomes
        ]
        if is_greek(name) or not is_capital(name):
            uses = [use for use in uses if use.role == "mean" and bool(use.atom.subs) == bool(name.subs)]
            uses = [use for use in uses if use.is_alone or self._usage.unit in [*map(compact, name.subs)]]
        return bool(uses) and (argument is None or stem(name) in self._usage.outcomes)

    def _unit_relation(self, derivation: WrittenChain, sides: Sequence[Side]) -> bool:
        """Take `Y = b X + U` or `A(1) >= A(0)` as a premise. `X = 1` is only an event, and says nothing."""
        trees = [side.tree for side in sides if side.tree]
        is_small = not any(is_capital(atom) for tree in trees for atom in atoms_in(tree))
        found, problem, _ = self._elaborated(written_of(sides), Scope(in_mean=True, small_is_random=is_small))
        first, *others = found.sides
        if not isinstance(first, ReadSide) or not isinstance(first.expr, Quantity):
            return not any(has_term(side.lexemes) for side in sides)
        relations = [
            UnitRelation(first.expr, COMPARISONS[side.sign], read.expr)
            for side, read in zip(sides[1:], others, strict=True)
            if isinstance(read, ReadSide)
            and side.sign in ("=", "<=", ">=")
            and outcomes_in(read.expr)
            and read.expr != first.expr
        ]
        is_one = len(sides) == 2 or all(side.sign == "=" for side in sides[1:])
        self._state(relations[:1] if is_one else (), span(sides), problem, derivation)
        return bool(relations) or not any(has_term(side.lexemes) for side in sides)

    def _names(
        self, derivation: WrittenChain, sides: Sequence[Side], claimed: Sequence[Side], is_restated: bool
    ) -> None:
        """Let later formulas use the names at a chain's ends."""
        for name, value, sign in (
            (sides[0], sides[1], sides[1].sign),
            (sides[-1], sides[-2], sides[-1].sign),
        ):
            is_first = name is sides[0]
            if (
                (name in claimed and not (is_first and is_restated))
                or sign != "="
                or not (name.tree and value.tree)
            ):
                continue
            found = definition_of(
                name.tree, value.tree, value.source, self.premises.definitions, self._usage.unit
            )
            if found and found[0] in self.scene.fixed_names:
                continue
            head = atoms_in(name.tree)[0]
            is_variable = stem(head) in self._section.variables and any(
                compact(use.atom) == compact(head) for use in self._section.of(head) if use.role != "number"
            )
            pair = [name, value] if is_first else [value, name]
            if (
                found
                and found[1]
                and self._has_term(value)
                and not is_variable
                and (is_first or name.is_supposed)
            ):
                self.premises.define(
                    found[0], found[1], span(pair), f"let {text_of(name.tree)} = {text_of(value.tree)}"
                )
                self.formulas |= derivation.formulas
            elif not is_variable and self._matters(head, value):
                read, problem, _ = self._elaborated(written_of(pair))
                with suppress(InputError):
                    left, right = read.expressions
                    self._state(
                        [Relation(left, "=", right)] if isinstance(left if is_first else right, Call) else [],
                        span(pair),
                        problem,
                        derivation,
                    )

    def _matters(self, name: Atom, value: Side) -> bool:
        """Whether a name's value could bear on a probability: some formula with a term uses it."""
        return has_term(value.lexemes) or name.text in self._beside_terms

    def _claims(self, derivation: WrittenChain, sides: Sequence[Side]) -> None:
        is_proportion = any(side.sign == "propto" for side in sides)
        found, problem, origin = self._elaborated(written_of(sides), is_proportion=is_proportion)
        context = self._context(problem)
        if self.is_open and self._is_premise(derivation, sides, found, problem):
            return
        reasons = [
            read_reason(excerpt("; ".join(side.remarks)), context) if side.remarks else None for side in sides
        ]
        links = links_of(sides, found, reasons)
        if len(sides) == 2 and (
            derivation.is_implied
            or defines_a_law(found)
            or (not derivation.is_display and sides[1].sign == "!=")
        ):
            links = [replace(link, is_supposed=True) if isinstance(link, Link) else link for link in links]
        links = [
            _as_in_a_document(link, len(sides) == 2) if isinstance(link, Link) else link for link in links
        ]
        if origin and not derivation.is_display and self.drawings.is_redrawn_after(self.drawings.in_force()):
            doubt = "the sentence may speak of the picture that follows it"
            links = [replace(link, abstraction=doubt) if isinstance(link, Link) else link for link in links]
        places = {id(written): place for written, place in self.premises.indexed}
        instances = [
            Premise(claim, places[id(each)], claim_text(claim, problem.names))
            for each, claim in found.instances
            if id(each) in places
        ]
        found.instances = [pair for pair in found.instances if id(pair[0]) not in places]
        chain = Chain(
            span(sides).line,
            tuple(links),
            problem.setting_of(found),
            problem.names,
            problem.given,
            problem.knowledge,
            graph_origin=origin,
            query=problem.query,
            is_open=self.is_open,
            premises=(*self.premises.in_scope, *instances) if instances else self.premises.in_scope,
            section=self._division,
        )
        self._add(derivation, chain)
        for reason in filter(None, reasons):
            self.drawings.compare_with_cited(reason.independencies, span(sides).where)

    def _is_premise(
        self, derivation: WrittenChain, sides: Sequence[Side], found: Elaboration, problem: Problem
    ) -> bool:
        """Take what has the shape of a given number, a bound, a stated law or a network, and say if
        this did.
        """
        place, signs = span(sides), [side.sign for side in sides[1:]]
        terms = [side for side in sides if self._has_term(side)]
        if not all(isinstance(side, ReadSide) for side in found.sides):
            error = next(side for side in found.sides if isinstance(side, InputError))
            is_stated = (
                len(terms) == 1
                and (len(sides) == 2 or "=" not in signs)
                and all(side.lexemes for side in sides)
            )
            self.skipped += [Skipped(place, error.code)] * is_stated
            return is_stated
        exprs = found.expressions
        is_term = [has_probability(expr) for expr in exprs]
        stated: list[Assumption] = []
        if sum(is_term) == 1 and set(signs) <= {"<", "<=", ">", ">="}:
            stated += (
                Relation(exprs[at], COMPARISONS[sign], exprs[at + 1])
                for at, sign in enumerate(signs)
                if is_term[at] or is_term[at + 1]
            )
        elif signs == ["propto"] and (varying := varying_in(exprs[0])) and not (is_term[1] and is_term[0]):
            others = tuple(Quantity(symbol) for symbol in free_symbols(*exprs) if symbol not in varying)
            stated.append(Relation(exprs[0], "=", product([Call(f"Z{place.line}", others), exprs[1]])))
        elif found.entries and len(sides) == 2 and is_term[0] and not is_term[1]:
            stated += (
                Relation(term, "=", value) for term, value in zip(*found.entries.values(), strict=True)
            )
        elif not set(signs) <= {"=", "≈"} or (problem.knowledge and is_plain_number(exprs[-1])):
            return False
        elif all(map(is_one_term, sides[:-1])) and not is_term[-1] and self._is_given(exprs[-1], len(sides)):
            stated += (Relation(expr, "=", at_outcomes(exprs[-1], expr)) for expr in exprs[:-1])
        elif len(sides) == 2 and (network := network_of(*exprs)):
            stated.append(network)
        self._state(stated, place, problem, derivation)
        if stated and (
            two_valued := [name for name in found.domains.declared if not problem.setting.domains.of(name)]
        ):
            values = (Values(name, found.domains.declared[name]) for name in two_valued)
            self.premises.add(values, place, problem.names, is_listed=False)
        return bool(stated)

    @staticmethod
    def _is_given(value: Expr, sides: int) -> bool:
        """A number or a formula in constants is given. Arithmetic on numerals is a calculation."""
        has_names = any(isinstance(node, Call | Quantity) for node in walk(value))
        return (is_plain_number(value) and (sides == 2 or value not in (ONE, ZERO))) or (
            has_names and sides == 2
        )

    def _add(self, derivation: WrittenChain, chain: Chain) -> None:
        self.formulas |= derivation.formulas
        joined = _joined(self.chains[-1], chain) if self.chains else None
        self.chains[len(self.chains) - bool(joined) :] = [joined or chain]


def _as_in_a_document(link: Link, is_alone: bool) -> Link:
    """An inequality that stands alone states a fact about the model at hand, unless it follows."""
    if link.relation in ("=", "propto"):
        return link
    doubt = "an inequality may rest on sizes and signs that only the text gives"
    return replace(link, is_supposed=link.is_supposed or is_alone, abstraction=link.abstraction or doubt)


def _joined(before: Chain, after: Chain) -> Chain | None:
    """One derivation of two, where the second starts with the first's last line."""
    last, first = before.links[-1], after.links[0]
    if (
        not (isinstance(last, Link) and isinstance(first, Link))
        or first.left != last.right
        or first.right == last.left
    ):
        return None
    is_same_scene = (
        before.setting is after.setting
        and before.section == after.section
        and before.premises == after.premises
    )
    if not is_same_scene or any(link.independence or not link.affirmed for link in (last, first)):
        return None
    return replace(before, links=(*before.links, replace(first, is_first=False), *after.links[1:]))
