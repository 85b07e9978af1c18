"""Lists of events, and their complements, unions and intersections."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from itertools import pairwise
from string import ascii_letters

from symcausal.elaborate.context import Scope
from symcausal.elaborate.events.comparisons import ComparisonReader
from symcausal.elaborate.events.conjunctions import SURE, Conjunction, Formula, both, opposite
from symcausal.elaborate.guesses import LOST_COMPLEMENT, SPACE_AS_DIFFERENCE
from symcausal.elaborate.survey.atoms import (
    COMPLEMENT_MARKS,
    applied,
    is_capital,
    places_between,
    world_items,
)
from symcausal.elaborate.survey.usage import Usage
from symcausal.expr.nodes import Symbol
from symcausal.syntax.notation import (
    Atom,
    Bracket,
    Decorated,
    Infix,
    Not,
    Notation,
    Run,
    Signed,
    atoms_in,
    factors,
    is_symbol,
    numeral_of,
    plain_name,
    run_of,
    ungrouped,
)
from symcausal.syntax.spelling import compact, text_of

_TYPED_SIGNS = {
    **dict.fromkeys(("U", "u", "V", "v", "union"), "OR"),
    **dict.fromkeys(("n", "intersect", "intersection"), "AND"),
}


_RESTORED = "lost complement"  # unlike a written one, it makes no variable two-valued


def _restored(event: Notation) -> Decorated:
    return Decorated(event, _RESTORED, start=event.start, end=event.end)


def _is_like_an_event(node: Notation) -> bool:
    return any(map(is_capital, atoms_in(node)[:1]))


def _with_c_apart(part: Notation) -> Sequence[Notation]:
    """The letters of a name like `Bc` or `AcB`."""
    is_word = isinstance(part, Atom) and plain_name(part) and not part.font and "c" in part.text[1:]
    if not (
        isinstance(part, Atom) and is_word and part.text.isalpha() and part.text.replace("c", "").isupper()
    ):
        return [part]
    return [Atom(letter, start=part.start, end=part.end) for letter in part.text]


def _only_joins(name: Atom, usage: Usage) -> bool:
    """Whether a name is never an event or a variable in its own right."""
    return all(use.is_between or use.role in ("number", "value") for use in usage.of(name))


class EventReader(ComparisonReader):
    def formula(self, node: Notation, scope: Scope, is_event: bool = False) -> Formula:
        """`is_event`: a bare name here says that something happens, as it does in a union."""
        match node:
            case Atom() if self.is_one_name(node) and not is_event:
                return [Conjunction(1, (self.event(node, None, scope),))]
            case Atom() | Run() if (restored := self.with_lost_signs(node)) is not node:
                return self.formula(restored, scope, is_event)
            case Decorated(body, sign) if sign == _RESTORED:
                return [*SURE, *opposite(self.formula(body, scope, is_event))]
            case Infix() if node.kind == "COMMA":
                return self.all_of(node.parts, scope, is_event)
            case Infix("AND", _, parts) if any(map(self.is_constant_event, parts)):
                return reduce(both, (self.operand(part, scope, is_event) for part in parts))
            case Run(("", "", ""), (first, sign, second)) if is_symbol(sign, "∖"):
                if isinstance(first, Atom) and first.text in ("V", "v"):
                    raise self.error(
                        "a difference of sets of variables is not read", node, "list those that are left"
                    )
                return both(self.operand(first, scope, True), self.complement(second, scope))
            case Run(("", "", ""), (first, sign, second)) if is_symbol(sign, "⊕"):
                pairs = ((first, second), (second, first))
                return [
                    part
                    for a, b in pairs
                    for part in both(self.formula(a, scope, True), self.complement(b, scope))
                ]
            case Run(("", ""), (Atom("⋂", "SYMBOL") as operator, Atom() as member)) if (
                family := self.whole_family(operator, member)
            ):
                return self.all_of([family], scope, is_event)
            case Signed(("", "-"), (first, second)) if self.is_constant_event(first):
                return both(self.operand(first, scope, True), self.complement(second, scope))
            case Signed() | Run() if self.is_document and (events := self.as_set_operation(node)):
                return self.formula(events, scope, is_event)
            case Signed(("", "-"), (first, second)) if all(map(self.is_named_event, node.parts)):
                return both(self.formula(first, scope, True), self.complement(second, scope))
            case Run() if self.is_document and (joined := self.with_typed_signs(node)):
                return self.formula(joined, scope, is_event)
            case Atom() if self.is_document and (joined := self.with_caret_as_and(node)):
                return self.formula(joined, scope, is_event)
            case Infix("AND", _, parts):
                return self.all_of(parts, scope, is_event)
            case Infix("OR", _, (Infix("RELATION", ("=",), (name, first)) as event, *others)) if all(
                map(numeral_of, (first, *others))
            ):  # X = 1 or 2
                options = (event, *(replace(event, parts=(name, other)) for other in others))
                return self.union((self.formula(each, scope, True) for each in options), node)
            case Infix("OR", _, parts):
                return self.union((self.operand(part, scope, True) for part in parts), node)
            case Bracket("{", Infix("COMMA", _, parts)) if self.is_document and self.are_points(parts):
                return [Conjunction(1, (self.event(self.own_event(text_of(node), node), None, scope, True),))]
            case Bracket(opener, body) if body is not None and opener not in ("|", "‖"):
                return self.formula(body, scope, is_event)
            case Signed((_,), (Atom("+" | "-"),)) if self.is_document:  # the results of two tests
                return [Conjunction(1, (self.event(self.own_event(text_of(node), node), None, scope, True),))]
            case Not(body) | Signed(("-",), (body,)) if (inner := self.with_first_negated(body)) is not None:
                return self.formula(inner, scope, is_event)
            case Not(body) | Signed(("-",), (body,)) | Decorated(body, "bar" | "'"):
                return self.complement(body, scope)
            case Decorated(body, "^", script) if script and compact(script) in COMPLEMENT_MARKS:
                return self.complement(body, scope)
            case Signed(("+",), (body,)):
                return self.formula(body, scope, True)
            case Infix("RELATION", signs, parts):
                return self.relations(node, signs, parts, scope)
            case Atom(sups=(result,)) if (
                self.is_document and is_capital(node) and compact(result) in ("+", "-")
            ):
                test = replace(node, sups=())  # a test that is positive or negative
                return (
                    self.formula(test, scope, True)
                    if compact(result) == "+"
                    else self.complement(test, scope)
                )
            case Atom() if (plain := self.uncomplemented(node)) is not None:
                if self.is_document and "C" in map(compact, node.sups) and "c" in self.chain.events:
                    self.abstract("the raised C may be the event C, after a caret for 'and'")
                return self.complement(plain, scope)
        items = self.listed([node], scope)
        if len(items) != 1 or items[0] is not node:
            return self.conjoined(items, scope, is_event)
        if found := applied(node):
            return self.named(node, *found, scope, is_event)
        return [Conjunction(1, (self.event(self.phrase(node), None, scope, is_event),))]

    def with_lost_signs(self, node: Notation) -> Notation:
        r"""`A B c` and `A \ B` with the complement that they may have lost, if that guess is tried."""
        if not self.is_document or not (type(node) is Run or (type(node) is Atom and "c" in node.text)):
            return node
        if isinstance(node, Run) and any(node.signs):
            return node
        written = [piece for part in factors(node) for piece in _with_c_apart(part)]
        parts = written[:1]
        for before, part in pairwise(written):
            if plain_name(part) == "c" and _is_like_an_event(before):
                if self.choose("lost c", "c is a name", LOST_COMPLEMENT) == LOST_COMPLEMENT:
                    parts.append(_restored(parts.pop()))
                    continue
            elif self.is_backslash_between(before, part):
                is_lost = (
                    self.choose("backslash", "it is a space", SPACE_AS_DIFFERENCE) == SPACE_AS_DIFFERENCE
                )
                part = _restored(part) if is_lost else part
            parts.append(part)
        if parts == written:
            return node
        return Infix("AND", ("and",) * (len(parts) - 1), tuple(parts), start=node.start, end=node.end)

    def is_backslash_between(self, before: Notation, after: Notation) -> bool:
        """Whether a control space parts two events. It leaves no mark of its own on the tree."""
        is_gap = self.source.text[before.end : after.start].strip() == "\\"
        return is_gap and _is_like_an_event(after)

    @staticmethod
    def are_points(items: Sequence[Notation]) -> bool:
        """Whether a list in braces holds outcomes, as `{1, 2}` and `{ω_1, ..., ω_n}` do, and not events."""
        return all(numeral_of(item) or is_symbol(item, "…") or compact(item)[:1] == "ω" for item in items)

    def own_event(self, name: str, node: Notation) -> Atom:
        self.abstract(f"'{name}' was read as an event that has nothing to do with the others")
        return Atom(name, font="quoted", start=node.start, end=node.end)

    def as_set_operation(self, node: Signed | Run) -> Infix | None:
        """`A + B` as a union and `A · B` as an intersection, as some schools write them."""
        kind, sign = ("OR", "+") if isinstance(node, Signed) else ("AND", "*")
        if len(node.parts) < 2 or node.signs[0] or set(node.signs[1:]) != {sign} or not self.are_events(node):
            return None
        return Infix(
            kind, (kind.lower(),) * (len(node.parts) - 1), node.parts, start=node.start, end=node.end
        )

    def with_first_negated(self, body: Notation) -> Notation | None:
        """What `¬A B`, `¬A U B` or `¬A + B` is. The grammar can't see that the sign is of `A` alone."""
        joined: Notation | None = None
        if isinstance(body, Run) and len(body.parts) == 3 and is_symbol(body.parts[1], "∖", "⊕"):
            joined = body
        elif self.is_document and isinstance(body, Signed | Run):
            joined = self.as_set_operation(body)
        if self.is_document and joined is None and isinstance(body, Run | Atom):
            joined = self.with_typed_signs(body) if isinstance(body, Run) else self.with_caret_as_and(body)
            names = tuple(self.unglued(body))
            if joined is None and len(names) > 1:
                joined = Infix("COMMA", (",",) * (len(names) - 1), names, start=body.start, end=body.end)
        if not isinstance(joined, Infix | Run):
            return None
        first, *others = joined.parts
        return replace(joined, parts=(Not(first, start=first.start, end=first.end), *others))

    def with_typed_signs(self, run: Run) -> Notation | None:
        """`A U B` as a union and `A n B` as an intersection, as they are typed without the signs.

        Where a letter may be some other sign, or a variable too, the whole is an event of its own.
        """
        places = [at for at in places_between(run) if self.may_be_sign(run.parts[at - 1 : at + 2])]
        if not places:
            return None
        signs = [atoms_in(run.parts[at])[0] for at in places]
        kinds = {_TYPED_SIGNS.get(sign.text) for sign in signs}
        spans = list(pairwise([-1, *places, len(run.parts)]))
        kind = kinds.pop()
        is_clear = all(_only_joins(sign, self.section) for sign in signs) and not any(run.signs)
        if kind is None or kinds or not is_clear or any(end == start + 1 for start, end in spans):
            return self.own_event(text_of(run), run)
        parts = tuple(run_of(run.parts[start + 1 : end]) for start, end in spans)
        return Infix(kind, (kind.lower(),) * len(places), parts, start=run.start, end=run.end)

    def may_be_sign(self, neighbours: Sequence[Notation]) -> bool:
        """Whether the middle one of three parts isn't simply the next in a list, as in `X Y Z` or `T U V`."""
        before, middle, after = map(compact, neighbours)
        sign = atoms_in(neighbours[1])[0]
        if before + middle + after in ascii_letters or self.find(middle) or not _only_joins(sign, self.chain):
            return False
        is_odd = len(middle) == 1 and (middle.islower() or middle == "I")
        return middle in _TYPED_SIGNS or (is_odd and not before.islower() and not after.islower())

    def with_caret_as_and(self, atom: Atom) -> Infix | None:
        """`A ^ B` as an intersection, where both are events and `A` has no world anywhere."""
        scripts = [ungrouped(script) for script in atom.sups]
        names = [script.body if isinstance(script, Not) else script for script in scripts]
        if not (names and is_capital(atom)) or (self.uncomplemented(atom) and len(names) == 1):
            return None
        first = replace(atom, sups=())
        is_plain = all(
            plain_name(name) and self.are_events(name) and compact(name).casefold() in self.chain.events
            for name in names
        )
        raised = (item for use in self.document.of(atom) for item in world_items(use.atom, use.argument))
        is_outcome = any(
            not compact(item).isupper() and compact(item) not in COMPLEMENT_MARKS for item in raised
        )
        if not is_plain or is_outcome or not self.are_events(first):
            return None
        self.abstract("the caret was read as 'and'")
        return Infix("AND", ("and",) * len(scripts), (first, *scripts), start=atom.start, end=atom.end)

    def are_events(self, node: Notation) -> bool:
        """Whether all the names here are capitals that the section never gives a value or averages."""
        scripts = {
            id(part) for atom in atoms_in(node) for each in atom.subs + atom.sups for part in atoms_in(each)
        }
        return all(
            atom.kind == "NAME"
            and atom.text.isupper()
            and not any(use.value or use.role == "mean" for use in self.section.of(atom))
            for atom in atoms_in(node)
            if id(atom) not in scripts
        )

    def is_constant_event(self, node: Notation) -> bool:
        node = ungrouped(node)
        if type(node) is not Atom or node.text not in "∅Ω":
            return False
        return is_symbol(node, "∅") or (plain_name(node) == "Ω" and not self.find("Ω"))

    def is_named_event(self, node: Notation) -> bool:
        """Whether the chain also has this name as an event that stands with no value."""
        uses = self.chain.of(node) if isinstance(node, Atom) and is_capital(node) else []
        return len(uses) > 1 and all(use.role == "event" and not use.value for use in uses)

    def operand(self, node: Notation, scope: Scope, is_event: bool) -> Formula:
        """An event that may be the sure or the empty one. Among conditions, Ω is a name like any other."""
        if not self.is_constant_event(node):
            return self.formula(node, scope, is_event)
        self.notes.is_lowered = True
        return [] if is_symbol(node, "∅") else SURE

    def all_of(self, items: Sequence[Notation], scope: Scope, is_event: bool = False) -> Formula:
        """A list of events, which may have ranges, dots and glued names."""
        names = [item for item in items if type(item) is Atom and self.is_one_name(item)]
        if len(names) == len(items) and not is_event:
            return [Conjunction(1, tuple([self.event(name, None, scope) for name in names]))]
        return self.conjoined(self.listed(list(map(self.with_lost_signs, items)), scope), scope, is_event)

    def conjoined(self, items: Sequence[Notation], scope: Scope, is_event: bool) -> Formula:
        formulas = [self.formula(item, scope, is_event) for item in items]
        if all(len(conjunction) == 1 and conjunction[0].sign == 1 for conjunction in formulas):
            events = tuple([event for (conjunction,) in formulas for event in conjunction.events])
            return [
                Conjunction(
                    1, events, tuple([test for (conjunction,) in formulas for test in conjunction.tests])
                )
            ]
        whole = SURE
        for item, formula in zip(items, formulas, strict=True):
            whole = self.bounded(both(whole, formula), item)
        return whole

    def phrase(self, node: Notation) -> Atom:
        """In a document, words or a numeral may name an event: `P(no six)`, `P(10)`."""
        words = [
            item
            for item in factors(node)
            if isinstance(item, Atom) and item.is_bare and item.kind != "SYMBOL"
        ]
        if any(is_symbol(atom, "…") for atom in atoms_in(node)):
            raise self.unclear_dots(node)
        if unknown := next((atom for atom in atoms_in(node) if atom.font == "unknown"), None):
            raise self.error(f"unknown LaTeX command {unknown.text}", unknown, code="unknown-command")
        for part in factors(node)[1:-1]:  # the bars of P(A|C, B|C) pair up like those of an absolute value
            if isinstance(part, Bracket) and part.opener == "|":
                raise self.error("unexpected '|' in the expression", part, "a term has one bar", "syntax")
        if not self.is_document or (isinstance(node, Bracket) and node.body is None):
            advice = "write an event like X=1, or a value like x"
            if any(self.is_backslash_between(*pair) for pair in pairwise(factors(node))):
                advice = r"a backslash before a space is only a space, so write \setminus for a difference"
            raise self.error(f"'{text_of(node)[:40]}' is no event", node, advice, "event")
        name = " ".join(atom.text for atom in words) if len(words) == len(factors(node)) else text_of(node)
        return self.own_event(name, node)

    def uncomplemented(self, atom: Atom) -> Atom | None:
        """The event that `A^c` or a barred `A` is the complement of."""
        if atom.sups and compact(atom.sups[-1]) in COMPLEMENT_MARKS:
            is_world = compact(atom.sups[-1]) == "c" and (
                self.is_outcome(atom) or "c" in self.chain.owners.get("c", ())
            )
            return None if is_world else replace(atom, sups=atom.sups[:-1])
        if atom.accents[-1:] == ("bar",) and not self.find(compact(atom)) and not self.is_history(atom):
            plain = replace(atom, accents=atom.accents[:-1])
            is_number = any(use.role in ("mean", "number") or use.value for use in self.section.of(atom))
            if not is_number and (self.is_variable(plain.text) or (is_capital(plain) and not plain.subs)):
                return plain
        return None

    def complement(self, node: Notation, scope: Scope) -> Formula:
        formula = self.formula(node, scope, True)
        if len(formula) == 1 and len(formula[0].events) == 1 and not formula[0].tests:
            event = formula[0].events[0]
            is_bare = not isinstance(ungrouped(node), Infix | Bracket) and event.variable in self.found.events
            is_open = isinstance(event.value, Symbol) and (event.value.mark or event.value in scope.bound)
            if pair := self.truth(event.variable, node) if is_bare and not is_open else None:
                return [Conjunction(1, (event._replace(value=pair[event.value == pair[0]]),))]
        self.notes.is_lowered = True
        return [*SURE, *opposite(formula)]
