"""Papers, notes and notebooks: which of their formulas are steps, which are premises, and under which graph."""

from collections.abc import Iterable, Sequence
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
    Expectation,
    Expr,
    Negation,
    Number,
    Prob,
    Quantity,
    Quotient,
    events_in,
    product,
    walk,
)
from symcausal.formats.documents.parts import FRAME, Comment, Heading
from symcausal.formats.documents.scan import scan
from symcausal.read.drawings import Drawings
from symcausal.read.independence import assumed
from symcausal.read.lines import Statement, read_statements
from symcausal.read.links import links_of, varying_in
from symcausal.read.outline import Numbers, Section, sections_of
from symcausal.read.premises import Premises, network_of
from symcausal.read.problem import COMPARISONS, Options, Problem, written_of
from symcausal.read.reasons import read_reason
from symcausal.read.scene import Scene
from symcausal.read.worksheet import read_chains
from symcausal.syntax.derivations import Derivation, Side
from symcausal.syntax.heads import has_independence, has_term
from symcausal.syntax.notation import Atom, Notation, atoms_in, is_symbol, numeral_of
from symcausal.syntax.spelling import compact, text_of

_TRUTH_VALUES = ("0", "1", "true", "false", "True", "False", "T", "F")


def read_document(source: Source, options: Options, kind: str) -> Reading:
    """`kind` is latex, markdown or notebook."""
    regions = scan(source, kind, options.macros, source.path if options.problem else None)
    sections, formulas = sections_of(regions.parts)
    is_declared = options.graph or options.problem or options.model
    document = _Document(Scene(options), Drawings([] if is_declared else regions.parts), sections)
    passed_over = formulas - len(document.formulas)
    notes = list(dict.fromkeys([*regions.notes, *document.scene.notes, *document.drawings.notes]))
    if not document.chains:
        passed = [f"{passed_over} formula{'s' * (passed_over != 1)} passed over", *notes[:5]]
        message = f"there is no equation of probabilities to check in {source.path}"
        raise NothingToCheck(message, advice="; ".join(passed))
    return Reading(document.chains, True, passed_over, notes, document.premises.all, document.skipped)


def _is_numeric(side: Side) -> bool:
    is_vector = any(lexeme.text == "⟨" for lexeme in side.lexemes)
    atoms = atoms_in(side.tree) if side.tree and not is_vector else []
    return (
        bool(atoms)
        and all(atom.kind == "NUMBER" or atom.text in ("x", "X") for atom in atoms)
        and atoms[0].kind == "NUMBER"
    )


def _is_plain_number(expr: Expr) -> bool:
    if isinstance(expr, Quotient):
        return all(
            isinstance(part, Number) and not part.places for part in (expr.numerator, expr.denominator)
        )
    return isinstance(expr.body if isinstance(expr, Negation) else expr, Number)


def _has_probability(expr: Expr) -> bool:
    return any(
        isinstance(node, Expectation) or (isinstance(node, Prob) and not node.is_indicator)
        for node in walk(expr)
    )


def _is_one_term(side: Side) -> bool:
    found = applied(side.tree) if side.tree else None
    return bool(found and found[1]) and has_term(side.lexemes)


def _span(sides: Sequence[Side]) -> Place:
    first, last = (
        sides[0],
        next((side for side in reversed(sides) if side.source is sides[0].source and side.lexemes), sides[0]),
    )
    start = first.lexemes[0].start if first.lexemes else first.at
    return first.source.place(start, max(last.lexemes[-1].end if last.lexemes else 0, start + 1))


def _event_names(section: Section) -> frozenset[str]:
    """The bare names that are events: those with a complement somewhere, or whose probability is a number."""
    usage, names = section.usage, set(section.usage.negated)
    numbered: list[Notation] = []
    for item in section.items:
        if isinstance(item, Numbers):
            numbered += (term.tree for term, _ in item.entries)
        elif isinstance(item, Derivation) and any(_is_value(side, item) for side in item.sides[1:]):
            numbered += (side.tree for side in item.sides if side.tree)
    for use in Usage(numbered).uses:
        others = [other for other in usage.of(use.atom) if other.atom.text == use.atom.text]
        is_varied = any(other.role == "bound" or other.role == "mean" for other in others)
        is_varied = is_varied or any(
            other.value and compact(other.value) not in _TRUTH_VALUES for other in others
        )
        if use.role == "event" and not (use.value or use.argument or is_varied or is_greek(use.atom)):
            names.add(use.atom.text)
    return frozenset(names)


def _is_value(side: Side, derivation: Derivation) -> bool:
    """Whether a side is a probability's value: a number other than 0 and 1, or a parameter."""
    if side.tree is None or side.sign not in ("=", "≈"):
        return False
    first = derivation.sides[0]
    is_parameter = isinstance(side.tree, Atom) and side.tree.text in "pq" and _is_one_term(first)
    return is_parameter or (
        _is_numeric(side) and (numeral_of(side.tree) not in ("0", "1") or _is_one_term(first))
    )


class _Document:
    def __init__(self, scene: Scene, drawings: Drawings, sections: Sequence[Section]) -> None:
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
        derivations = (item for section in sections for item in section.items if isinstance(item, Derivation))
        sides = (side for derivation in derivations if derivation.has_term for side in derivation.sides)
        self._beside_terms = {lexeme.text for side in sides for lexeme in side.lexemes}
        for section in sections:
            self._section, self._events = section.usage, _event_names(section)
            for item in section.items:
                if isinstance(item, Comment):
                    self._comment(item)
                    continue
                self._declare()
                if isinstance(item, Derivation):
                    self._derivation(item)
                elif isinstance(item, Numbers):
                    self._table(item)
                else:
                    drawings.reach(item)
                    if isinstance(item, Heading) and item.level != FRAME:
                        self.premises.enter(item.level)
                        self._division += 1
        self._declare()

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

    def _problems(self) -> list[tuple[Problem, str]]:
        """The declarations with the graph that is drawn, and then without it, each with the graph's origin."""
        drawn, declared = self.drawings.in_force(), (self.scene.problem, self.scene.origin)
        if self._has_declared_graph or not drawn.graph or declared[0].setting.graph:
            return [declared]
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
        indexed = [own for own, _ in self.premises.indexed]
        for problem, origin in self._problems():
            context = self._context(problem)
            if problem.numbers and any(
                isinstance(own, Written) and not Usage([own.tree]).uses for own in written
            ):
                context = problem.with_capitals_as_events(context, written)
            found = Elaboration(written, context, scope, [*problem.indexed, *indexed], is_proportion)
            errors = (
                side
                for side, own in zip(found.sides, written, strict=True)
                if isinstance(side, InputError) and side is not own
            )
            if not any(error.code in (UNKNOWN_VARIABLE, "which-treatment") for error in errors):
                break
        return found, problem, origin

    def _state(
        self,
        assumptions: Iterable[Assumption],
        place: Place,
        problem: Problem,
        derivation: Derivation | None = None,
    ) -> None:
        if self.is_open and (assumptions := list(assumptions)):
            self.premises.add(assumptions, place, problem.names)
            self.formulas |= derivation.formulas if derivation else set()

    def _table(self, table: Numbers) -> None:
        values: dict[str, dict[Constant, None]] = {}
        for term, number in table.entries:
            found, problem, _ = self._elaborated([term, number])
            with suppress(InputError):
                left, right = found.expressions
                place = number.source.place(number.tree.start, number.tree.end)
                self._state([Relation(left, "=", right)], place, problem)
                for name, value, _ in events_in(left):
                    values.setdefault(name, {}).update({value: None} if isinstance(value, Constant) else {})
        listed = (Values(name, tuple(own)) for name, own in values.items() if len(own) > 1)
        if values:
            self._state(listed, place, problem)

    def _statement(self, derivation: Derivation, side: Side, tree: Notation) -> None:
        written = Written(tree, side.source)
        for problem, _ in self._problems():
            context = self._context(problem)
            reader = StatementReader(context, Usage([tree]), ChainFacts(), {})
            with suppress(InputError):
                if has_independence(side.lexemes):
                    self._state([assumed(written, context)], side.place, problem, derivation)
                    if reader.chain.indices:
                        self.premises.indexed.append((written, side.place))
                else:
                    arrows = reader.arrows(tree, Scope())
                    self._state(
                        [arrows] if arrows else reader.value_sets(tree, Scope()),
                        side.place,
                        problem,
                        derivation,
                    )
                return

    def _derivation(self, derivation: Derivation) -> None:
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
            self.skipped += [Skipped(_span(sides[-2:]), "missing-side")] * has_term(sides[-2].lexemes)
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
            for side, own in zip(sides, is_term, strict=True)
            if own or not self._is_new_name(side, sides)
        ]
        for before, side in pairwise(sides):
            if before not in claimed and before.sign in ("!=", "≈") and side.sign == "=":
                side.sign = before.sign
        is_sum = (
            sides[0] not in claimed
            and len(claimed) > 1
            and all(map(_is_numeric, claimed))
            and any("." in own.text for own in claimed[-1].lexemes)
        )
        is_restated = sides[0] in claimed and self._key(sides[0], sides[1:2]) in self.premises.definitions
        if is_restated and len(sides) > 1:
            sides[1].is_supposed = True
        if len(claimed) > 1 and (any(is_term) or is_sum):
            self._claims(derivation, claimed)
        if claimed and len(sides) > 1:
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
                    own.type in ("NAME", "TEXT") and (len(own.text) > 1 or own.text.isupper())
                    for own in side.lexemes
                )
            )
        if side.sign not in ("", "=") or (
            side not in (sides[0], sides[-1])
            and not side.is_supposed
            and not (side is sides[1] and self._is_new_name(sides[0], sides))
        ):
            return False
        spelling = compact(found[0])
        others = (
            atom for other in sides if other is not side and other.tree for atom in atoms_in(other.tree)
        )
        if any(compact(atom) == spelling for atom in others):
            return False
        if side is not sides[-1] or side.is_supposed:
            return True
        relations = (
            own.assumption
            for own in self.premises.in_scope
            if isinstance(own.assumption, Relation | UnitRelation)
        )
        calls = (
            node
            for own in relations
            for part in (own.left, own.right)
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

    def _unit_relation(self, derivation: Derivation, sides: Sequence[Side]) -> bool:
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
        self._state(relations[:1] if is_one else (), _span(sides), problem, derivation)
        return bool(relations) or not any(has_term(side.lexemes) for side in sides)

    def _names(
        self, derivation: Derivation, sides: Sequence[Side], claimed: Sequence[Side], is_restated: bool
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
                    found[0], found[1], _span(pair), f"let {text_of(name.tree)} = {text_of(value.tree)}"
                )
                self.formulas |= derivation.formulas
            elif not is_variable and self._matters(head, value):
                read, problem, _ = self._elaborated(written_of(pair))
                with suppress(InputError):
                    left, right = read.expressions
                    self._state(
                        [Relation(left, "=", right)] if isinstance(left if is_first else right, Call) else [],
                        _span(pair),
                        problem,
                        derivation,
                    )

    def _matters(self, name: Atom, value: Side) -> bool:
        """Whether a name's value could bear on a probability: some formula with a term uses it."""
        return has_term(value.lexemes) or name.text in self._beside_terms

    def _claims(self, derivation: Derivation, sides: Sequence[Side]) -> None:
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
            derivation.is_implied or (not derivation.is_display and sides[1].sign == "!=")
        ):
            links = [replace(link, is_supposed=True) if isinstance(link, Link) else link for link in links]
        links = [
            _as_in_a_document(link, len(sides) == 2) if isinstance(link, Link) else link for link in links
        ]
        if origin and not derivation.is_display and self.drawings.has_rival_below:
            doubt = "the sentence may speak of the picture that follows it"
            links = [replace(link, abstraction=doubt) if isinstance(link, Link) else link for link in links]
        places = {id(written): place for written, place in self.premises.indexed}
        instances = [
            Premise(claim, places[id(own)], claim_text(claim, problem.names))
            for own, claim in found.instances
            if id(own) in places
        ]
        found.instances = [pair for pair in found.instances if id(pair[0]) not in places]
        chain = Chain(
            _span(sides).line,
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

    def _is_premise(
        self, derivation: Derivation, sides: Sequence[Side], found: Elaboration, problem: Problem
    ) -> bool:
        """Take what has the shape of a given number, a bound, a stated law or a network, and say if this did."""
        place, signs = _span(sides), [side.sign for side in sides[1:]]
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
        is_term = [_has_probability(expr) for expr in exprs]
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
        elif not set(signs) <= {"=", "≈"} or (problem.knowledge and _is_plain_number(exprs[-1])):
            return False
        elif all(map(_is_one_term, sides[:-1])) and not is_term[-1] and self._is_given(exprs[-1], len(sides)):
            stated += (Relation(expr, "=", exprs[-1]) for expr in exprs[:-1])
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
        return (_is_plain_number(value) and (sides == 2 or value not in (ONE, ZERO))) or (
            has_names and sides == 2
        )

    def _add(self, derivation: Derivation, chain: Chain) -> None:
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
