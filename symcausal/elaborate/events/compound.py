"""Lists of events, and their complements, unions and intersections."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

from symcausal.elaborate.context import Scope
from symcausal.elaborate.events.comparisons import ComparisonReader
from symcausal.elaborate.events.conjunctions import SURE, Conjunction, Formula, both, opposite
from symcausal.elaborate.survey.atoms import COMPLEMENT_MARKS, applied, is_capital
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
    ungrouped,
)
from symcausal.syntax.spelling import compact, text_of


class EventReader(ComparisonReader):
    def formula(self, node: Notation, scope: Scope, is_event: bool = False) -> Formula:
        """`is_event`: a bare name here says that something happens, as it does in a union."""
        match node:
            case Atom() if self.is_one_name(node) and not is_event:
                return [Conjunction(1, (self.event(node, None, scope),))]
            case Infix() if node.kind == "COMMA":
                return self.all_of(node.parts, scope, is_event)
            case Infix("AND", _, parts) if any(map(self.is_constant_event, parts)):
                return reduce(both, (self.operand(part, scope, is_event) for part in parts))
            case Run(("", "", ""), (first, sign, second)) if is_symbol(sign, "∖"):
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
            case Infix("AND", _, parts):
                return self.all_of(parts, scope, is_event)
            case Infix("OR", _, parts):
                return self.union((self.operand(part, scope, True) for part in parts), node)
            case Bracket("{", Infix("COMMA", _, parts)) if self.is_document and self.are_points(parts):
                return [Conjunction(1, (self.event(self.own_event(text_of(node), node), None, scope, True),))]
            case Bracket(opener, body) if body is not None and opener not in ("|", "‖"):
                return self.formula(body, scope, is_event)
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
                return self.complement(plain, scope)
        items = self.listed([node], scope)
        if len(items) != 1 or items[0] is not node:
            return self.conjoined(items, scope, is_event)
        if found := applied(node):
            return self.named(node, *found, scope, is_event)
        return [Conjunction(1, (self.event(self.phrase(node), None, scope, is_event),))]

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
        return self.conjoined(self.listed(items, scope), scope, is_event)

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
        if not self.is_document or (isinstance(node, Bracket) and node.body is None):
            advice = "write an event like X=1, or a value like x"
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
