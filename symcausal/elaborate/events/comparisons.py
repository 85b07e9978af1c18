"""Events that compare: equations, inequalities and membership."""

from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import pairwise

from symcausal.base import limits
from symcausal.elaborate.context import Scope
from symcausal.elaborate.events.conjunctions import SURE, Conjunction, Formula, Test, both, opposite
from symcausal.elaborate.events.single import SingleEventReader
from symcausal.elaborate.survey.atoms import applied, is_capital
from symcausal.expr.assumptions import UnitRelation
from symcausal.expr.nodes import ZERO, Call, Constant, Expr, Outcome, Quantity
from symcausal.syntax.notation import (
    Atom,
    Bracket,
    Notation,
    Run,
    Signed,
    atoms_in,
    is_symbol,
    numeral_of,
    plain_name,
    split,
)
from symcausal.syntax.spelling import compact, text_of

_DENIALS = {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}


class ComparisonReader(SingleEventReader):
    def relations(
        self, node: Notation, signs: Sequence[str], parts: Sequence[Notation], scope: Scope
    ) -> Formula:
        if len(parts) > limits.EVENT_RELATIONS:
            raise self.error(f"an event chains more than {limits.EVENT_RELATIONS} values", node, code="limit")
        if len(parts) > 2:
            is_shared = set(signs) == {"="} and self.is_value(parts[-1])  # X = Y = 1
            pairs = [(part, parts[-1]) for part in parts[:-1]] if is_shared else list(pairwise(parts))
            whole = SURE
            for sign, pair in zip(signs, pairs, strict=True):
                whole = both(whole, self.relations(node, [sign], pair, scope))
            return whole
        (sign,), (left, right) = signs, parts
        if sign in ("=", "!=") and numeral_of(left):
            left, right = right, left
        name = applied(left)
        if name and name[1] and compact(name[0]) in ("max", "min") and sign in _DENIALS:
            items = split(name[1].body)
            if 1 < len(items) <= limits.COMPARED_ARGUMENTS and not any(
                is_symbol(item, "…") for item in items
            ):
                return self.extreme(node, name[0].text == "max", sign, items, right, scope)
        if name and name[1] is not None and not self.is_world(name[0], name[1]) and not self.is_document:
            name = None
        alias = scope.aliases.get(compact(right)) if scope.aliases and self.is_document else None
        if name and alias and alias.variable != self.reference(*name, scope).symbol.variable:
            name = None  # a value of another variable
        if (
            name
            and is_capital(name[0])
            and plain_name(right) == name[0].text
            and self.reference(*name, scope).world
        ):
            name = None  # as in Y(1) = Y
        if (
            name
            and name[0].marks
            and not is_capital(name[0])
            and self.is_document
            and self.reference(*name, scope).symbol.mark
        ):
            name = None  # a'=a compares two values
        if name and self.is_constant(right, scope) and not scope.is_set:
            name = None
        is_summed = bool(scope.aliases) and compact(left) in scope.aliases and compact(left) != compact(right)
        members = self.members(right) if sign in ("in", "not in") else []
        name = None if is_summed else name  # the k of sum_{k != 0} P(X=k)
        if sign in (":=", "<-") and not scope.is_set:
            raise self.error("this could set the variable or observe it", node, "write do(X=x) or X=x")
        if name and sign in ("=", "!=", ":=", "<-") and self.is_value(right):
            formula = [Conjunction(1, (self.assignment(*name, right, scope),))]
        elif name and sign in ("<", "<=", ">", ">=") and (counts := self.counts_below(name[0], sign, right)):
            events = [self.assignment(*name, Atom(str(count), "NUMBER"), scope) for count in counts]
            count = Quantity(Outcome(events[0].variable, events[0].world))
            self.notes.provisos += (
                UnitRelation(count, ">=", ZERO),
                UnitRelation(count, "=", Call("floor", (count,), True)),
            )
            self.notes.is_lowered, below = True, [Conjunction(1, (event,)) for event in events]
            return below if "<" in sign else [*SURE, *opposite(below)]
        elif members and name:
            events = list(dict.fromkeys(self.assignment(*name, each, scope) for each in members))
            cases = [[Conjunction(1, (event,))] for event in events]
            # Letters may stand for one value, and only different explicit values exclude each other.
            are_apart = all(isinstance(event.value, Constant) for event in events)
            formula = [case for (case,) in cases] if are_apart else self.union(cases, node)
        elif members and is_summed:
            formula = self.union((self.relations(node, ["="], (left, each), scope) for each in members), node)
        elif is_summed and sign in ("=", "!=") and not any(map(is_capital, atoms_in(right))):
            sides = tuple(self.expression(side, scope) for side in (left, right))
            formula = [Conjunction(1, (), (Test(Call("=", sides)),))]
        else:
            formula = [Conjunction(1, (), (Test(self.comparison(node, sign, left, right, scope)),))]
        is_denied = sign in ("!=", "not in", "<=", ">=")
        self.notes.is_lowered |= is_denied or len(formula) > 1 or bool(formula[0].tests)
        return [*SURE, *opposite(formula)] if is_denied else formula

    def union(self, formulas: Iterable[Formula], node: Notation) -> Formula:
        whole: Formula = []
        for one in formulas:
            whole = self.bounded([*whole, *one, *opposite(both(whole, one))], node)
        self.notes.is_lowered = True
        return whole

    def bounded(self, formula: Formula, node: Notation) -> Formula:
        if len(formula) > limits.EVENT_TERMS:
            raise self.error(
                f"this event expands to more than {limits.EVENT_TERMS} terms", node, code="limit"
            )
        return formula

    def extreme(
        self,
        node: Notation,
        is_max: bool,
        sign: str,
        items: Sequence[Notation],
        limit: Notation,
        scope: Scope,
    ) -> Formula:
        """A maximum is below a limit just where all its arguments are, and a minimum likewise above."""
        is_of_all = is_max == ("<" in sign)
        each = (
            self.relations(node, [sign if is_of_all else _DENIALS[sign]], (item, limit), scope)
            for item in items
        )
        self.notes.is_lowered, whole = True, reduce(both, each)
        return whole if is_of_all else [*SURE, *opposite(whole)]

    def counts_below(self, name: Atom, sign: str, limit: Notation) -> range:
        """In a document, `X <= 2` beside `X=0` or a sum from 0 is read for a count: its lower values."""
        digits = numeral_of(limit) or ""
        if not (self.is_document and digits.isdigit() and len(digits) < 3):
            return range(0)
        values = [compact(use.value) for use in self.chain.of(name) if use.value]
        starts = {compact(script) for head, _ in self.chain.heads if head.text == "Σ" for script in head.subs}
        if not any(value == "0" or f"{value}=0" in starts for value in values):
            return range(0)
        return range(int(digits) + (sign in ("<=", ">")))

    def comparison(self, node: Notation, sign: str, left: Notation, right: Notation, scope: Scope) -> Expr:
        """The indicator of the relation or, for `!=`, `<=` and `>=`, of its denial."""
        capitals = list(filter(is_capital, atoms_in(left) + atoms_in(right)))
        first_is_random = not capitals
        held = scope.held if any(not self.is_held(atom, scope) for atom in capitals) else frozenset()
        is_left = not numeral_of(left) and (
            not atoms_in(right)
            or bool(numeral_of(right))
            or any(self.is_variable(atom.text) for atom in atoms_in(left)[:1])
        )
        sides = [
            self.expression(
                side,
                self.random(scope)
                if first_is_random and is_left == (side is left)
                else scope.averaging(False, held),
            )
            for side in ((left,) if sign in ("in", "not in") else (left, right))
        ]
        if sign in ("in", "not in"):
            self.abstract(f"nothing is known of the set {text_of(right)}")
            return Call("<", (ZERO, Call(f"∈{compact(right)}", tuple(sides), True)))
        is_mirrored = any(  # the limit of Z < -z or X < m - t
            isinstance(side, Signed)
            and "-" in side.signs
            and not (numeral_of(side) or any(map(is_capital, atoms_in(side))))
            for side in (left, right)
        )
        if self.is_document and (is_mirrored or (sign == "=" and isinstance(right, Signed | Run))):
            self.abstract("the text may give the distribution a symmetry")
        if sign not in ("=", "!=", "<", ">", "<=", ">="):
            raise self.error(f"an event can't hold '{sign}'", node, code="event")
        return Call("=" if sign in ("=", "!=") else "<", tuple(sides[:: -1 if sign in (">", "<=") else 1]))

    def members(self, node: Notation) -> list[Notation]:
        """Of a set that lists its values: `{0, 1}`, or `{1, ..., 6}`."""
        items = list(split(node.body)) if isinstance(node, Bracket) and node.opener == "{" else []
        ends = [numeral_of(item) or "" for item in items[:1] + items[-1:]]
        if len(items) > 2 and is_symbol(items[-2], "…") and all(map(str.isdigit, ends)):
            numbers = range(int(ends[0][:9]), int(ends[1][:9]) + 1)[: limits.WRITTEN_OUT + 1]
            is_counted = [numeral_of(item) for item in items[:-2]] == list(
                map(str, numbers[: len(items) - 2])
            )
            items = (
                [Atom(str(each), "NUMBER", start=node.start, end=node.end) for each in numbers]
                if is_counted
                else []
            )
        is_listed = all(
            numeral_of(item) or (isinstance(item, Atom) and item.kind == "NAME") for item in items
        )
        return items if is_listed and len(items) <= limits.WRITTEN_OUT else []
