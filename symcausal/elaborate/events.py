"""What stands inside a probability: values, complements, unions, comparisons and interventions."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from itertools import pairwise

from symcausal.base import limits
from symcausal.elaborate.conjunctions import SURE, Conjunction, Formula, Test, both, opposite
from symcausal.elaborate.context import Scope
from symcausal.elaborate.names.families import FamilyReader, index_tree
from symcausal.elaborate.usage import (
    BLOCK,
    COMPLEMENT_MARKS,
    Use,
    applied,
    is_capital,
    is_greek,
    name_key,
    stem,
    subscripts,
    without_unit,
    world_items,
)
from symcausal.expr.assumptions import UnitRelation, Values
from symcausal.expr.domains import BINARY
from symcausal.expr.names import fold
from symcausal.expr.nodes import ZERO, Call, Constant, Event, Events, Expr, Outcome, Quantity, Symbol, Value
from symcausal.expr.values import TRUTH, truth_values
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
    split,
    ungrouped,
)
from symcausal.syntax.spelling import compact, text_of

_ACTIONS = ("do", "Do", "DO", "set")


class EventReader(FamilyReader):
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
                return both(self.formula(first, scope, True), self.complement(second, scope))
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
            case Signed() | Run() if self.is_document and (events := self.as_set_operation(node)):
                return self.formula(events, scope, is_event)
            case Signed(("", "-"), (first, second)) if all(map(self.is_named_event, node.parts)):
                return both(self.formula(first, scope, True), self.complement(second, scope))
            case Infix("AND", _, parts):
                return self.all_of(parts, scope, is_event)
            case Infix("OR", _, parts):
                whole: Formula = []
                for part in parts:
                    one = self.operand(part, scope, True)
                    whole = self.bounded([*whole, *one, *opposite(both(whole, one))], node)
                self.notes.is_lowered = True
                return whole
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

    def bounded(self, formula: Formula, node: Notation) -> Formula:
        if len(formula) > limits.EVENT_TERMS:
            raise self.error(
                f"this event expands to more than {limits.EVENT_TERMS} terms", node, code="limit"
            )
        return formula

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
        self.abstract(f"'{name}' was read as an event that has nothing to do with the others")
        return Atom(name, font="quoted", start=node.start, end=node.end)

    def named(
        self, node: Notation, atom: Atom, argument: Bracket | None, scope: Scope, is_event: bool
    ) -> Formula:
        function = f"{self.key(atom, scope)}()" if argument else ""
        if argument is not None and atom.font == "unknown":
            raise self.error(f"unknown LaTeX command {atom.text}", atom, code="unknown-command")
        if argument is not None and (function in self.definitions or not self.is_world(atom, argument)):
            is_defined = function in self.definitions or atom.text in self.context.functions
            as_variable, exactly = (
                f"{text_of(node)} is a variable of its own",
                f"{text_of(node)} is as defined",
            )
            if is_defined and (
                not self.is_document or self.choose(compact(node), as_variable, exactly) == exactly
            ):
                self.notes.is_lowered = True
                return [
                    Conjunction(
                        1,
                        (),
                        (Test(self.expression(node, self.random(scope)), self.expression(node, scope)),),
                    )
                ]
            if not self.is_document:
                advice = f"define a function with let {atom.text}(W) = ..., or write a value small"
                raise self.error(f"{atom.text}(...) could be a function, a world or a product", node, advice)
            self.found.scores.add(self.score_name(atom, argument))
            atom, argument = (
                replace(
                    atom, text=self.score_name(atom, argument), font="quoted", subs=(), sups=(), accents=()
                ),
                None,
            )
            self.abstract(f"{atom.text} was read as a variable of its own")
        return [Conjunction(1, (self.event(atom, argument, scope, is_event),))]

    def score_name(self, atom: Atom, argument: Bracket) -> str:
        inside = compact(argument).replace(f"_{{{self.unit}}}", "").replace(f"_{self.unit}", "")
        return compact(atom) + inside.upper()

    def key(self, atom: Atom, scope: Scope) -> str:
        """The spelling of a name that is no variable: a definition's, a constant's or a function's."""
        if atom.is_bare and atom.font != "script":
            return atom.text + atom.marks
        below = without_unit(subscripts(atom), self.unit)
        return name_key(
            atom, [index_tree(place, atom) if (place := self.index(item, scope)) else item for item in below]
        )

    @staticmethod
    def random(scope: Scope) -> Scope:
        """The scope in which a comparison's names are random, however they are written."""
        return scope._replace(in_mean=True, small_is_random=True, bound=frozenset())

    def event(self, atom: Atom, argument: Bracket | None, scope: Scope, is_event: bool = False) -> Event:
        """A name that stands by itself: some value of its variable, or that it is true."""
        if (
            self.is_document
            and argument is None
            and (name := compact(atom)) in self.section.alternatives
            and not self.find(name)
            and atom.text not in self.section.negated
            and stem(atom) not in self.partitions
        ):
            self.notes.is_lowered = True
            group = self.section.alternatives[name]
            variable = self.symbol(group, "", atom).variable
            names = (other for other, each in self.section.alternatives.items() if each == group)
            self.notes.partitions.append(Values(variable, tuple(map(Constant, names))))
            return Event(variable, Constant(name))
        if self.is_document and argument is None and self.is_borrowed_value(atom, scope):
            self.abstract(f"{atom.text} is a value of another variable too")
        symbol, world, value = self.reference(atom, argument, scope)
        variable = symbol.variable
        if symbol.mark[:1] == "#":
            if (namesake := self.namesake(atom)) not in (None, variable) and not symbol.mark.startswith(
                "#index"
            ):
                message = f"{atom.text} stands for values of both {variable} and {namesake}"
                raise self.error(message, atom, f"write {variable}={atom.text}, or rename it")
        elif value is None and symbol not in scope.bound:
            if (
                scope.in_mean
                and not symbol.mark
                and self.is_random_event(atom, scope)
                and variable not in self.known.events
            ):
                return Event(variable, Outcome(variable, world), world)
            if (
                is_capital(atom)
                and not (symbol.mark or world or variable in self.known.events)
                and len(atom.text) == 1
                and self.is_setting(replace(atom, text=atom.text.lower()))
            ):
                return Event(variable, Symbol(variable, "'"))  # the A of E[Y(a)|A] need not be a
            is_negated = atom.text in self.context.event_names
            if (is_event and not symbol.mark) or is_negated or variable in self.context.events:
                self.truth(variable, atom, is_needed=is_event)
            value = self.event_value(symbol) if variable in self.known.events else None
        return Event(variable, value or symbol, world)

    def is_borrowed_value(self, atom: Atom, scope: Scope) -> bool:
        """Whether this is like the `j` of `P(j)` beside `P(X=j)`."""
        owners = (
            self.chain.owners.get(atom.text, ()) if atom.is_bare and atom.text not in scope.aliases else ()
        )
        return bool(owners) and stem(atom) not in owners

    def is_setting(self, letter: Atom) -> bool:
        """Whether the chain has this small letter in a world, as in `Y(a)` or `Y^a`."""
        if not letter.is_bare or is_capital(letter) or len(letter.text) > 1:
            return False
        outcomes = (
            use
            for use in self.chain.uses
            if is_capital(use.atom) and (use.argument or use.atom.sups) and self.may_have_world(use)
        )
        written = (use for use in outcomes if not use.is_negated or self.is_outcome(use.atom))
        return any(compact(letter) in map(compact, world_items(use.atom, use.argument)) for use in written)

    def may_have_world(self, use: Use) -> bool:
        is_random = use.role in ("mean", "event") and not self.is_document
        return self.is_outcome(use.atom) or (is_random and use.atom.text not in self.context.functions)

    def is_lowered_setting(self, letter: Atom) -> bool:
        """Whether the chain has this small letter as the subscript of a known potential outcome."""
        outcomes = (name for name, names in self.signatures if compact(letter) in map(fold, names))
        return any(
            compact(letter) in map(compact, subscripts(use.atom))
            for name in outcomes
            for use in self.chain.of(name)
        )

    def is_random_event(self, atom: Atom, scope: Scope) -> bool:
        if atom.font == "quoted" and atom.text in self.found.scores:
            return True
        return is_capital(atom) or (scope.small_is_random and not self.is_value_letter(atom))

    def is_value_letter(self, atom: Atom) -> bool:
        """Whether the chain sets a variable to this letter, as in `X=x`."""
        return atom.text in self.chain.owners

    def event_value(self, symbol: Symbol) -> Value | None:
        """Where S is an event, `S` is its true value, `S'` its false one, and `s_0` the value 0."""
        true = self.known.events[symbol.variable]
        values = self.context.domains.of(symbol.variable) or BINARY
        if symbol.mark == "'" and symbol.variable in self.context.events:
            return next(value for value in values if value != true)
        counted = Constant(symbol.mark[1:])
        return (
            true
            if not symbol.mark
            else counted
            if counted in values and symbol.variable in self.context.events
            else None
        )

    def namesake(self, atom: Atom) -> str | None:
        """The variable that a summed name would be a value of, were it not given to another."""
        written = (use.atom for use in self.chain.of(atom) if is_capital(use.atom) and use.role == "event")
        return (
            None if self.is_document else self.find(atom.text) or next((side.text for side in written), None)
        )

    def truth(
        self, variable: str, node: Notation, is_needed: bool = True
    ) -> tuple[Constant, Constant] | None:
        """The false and the true value of a variable that is used as an event."""
        values = self.context.domains.of(variable) or BINARY
        false = [value for value in values if TRUTH.get(fold(value.text)) == 0]
        pair = truth_values(values) or (
            (false[0], values[1 - values.index(false[0])]) if len(values) == 2 and len(false) == 1 else None
        )
        if pair is None and is_needed:
            raise self.error(f"~{variable} needs a true and a false value, and {self.takes(variable)}", node)
        if pair:
            self.found.events[variable] = pair[1]
        return pair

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
            if pair := self.truth(event.variable, node) if is_bare else None:
                return [Conjunction(1, (event._replace(value=pair[event.value == pair[0]]),))]
        self.notes.is_lowered = True
        return [*SURE, *opposite(formula)]

    def relations(
        self, node: Notation, signs: Sequence[str], parts: Sequence[Notation], scope: Scope
    ) -> Formula:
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
        elif name and sign in ("in", "not in") and (members := self.members(right)):
            formula = [Conjunction(1, (self.assignment(*name, each, scope),)) for each in members]
        else:
            formula = [Conjunction(1, (), (Test(self.comparison(node, sign, left, right, scope)),))]
        is_denied = sign in ("!=", "not in", "<=", ">=")
        self.notes.is_lowered |= is_denied or len(formula) > 1 or bool(formula[0].tests)
        return [*SURE, *opposite(formula)] if is_denied else formula

    def counts_below(self, name: Atom, sign: str, limit: Notation) -> range:
        """In a document, `X <= 2` beside `X=0` is read for a count: its values below the limit."""
        digits = numeral_of(limit) or ""
        is_count = self.is_document and any(
            use.value and numeral_of(use.value) == "0" for use in self.chain.of(name)
        )
        if not (is_count and digits.isdigit() and len(digits) < 3):
            return range(0)
        return range(int(digits) + (sign in ("<=", ">")))

    def comparison(self, node: Notation, sign: str, left: Notation, right: Notation, scope: Scope) -> Expr:
        """The indicator of the relation or, for `!=`, `<=` and `>=`, of its denial."""
        first_is_random = not any(map(is_capital, atoms_in(left) + atoms_in(right)))
        is_left = not numeral_of(left) and (
            not atoms_in(right) or bool(numeral_of(right)) or self.is_variable(atoms_in(left)[0].text)
        )
        sides = [
            self.expression(
                side,
                self.random(scope)
                if first_is_random and is_left == (side is left)
                else scope._replace(in_mean=True, small_is_random=False),
            )
            for side in ((left,) if sign in ("in", "not in") else (left, right))
        ]
        if sign in ("in", "not in"):
            self.abstract(f"nothing is known of the set {text_of(right)}")
            return Call("<", (ZERO, Call(f"∈{compact(right)}", tuple(sides), True)))
        if self.is_document and sign == "=" and isinstance(right, Signed | Run):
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

    def is_value(self, node: Notation) -> bool:
        """Whether what follows `X=` is a value, and not another variable or arithmetic."""
        node = ungrouped(node)
        if isinstance(node, Atom):
            is_variable = is_capital(node) and node.text.casefold() in self.chain.variables
            return not is_variable or (node.is_bare and (node.text in ("T", "F") or not self.is_document))
        words = factors(node)
        is_words = all(isinstance(atom, Atom) and len(atom.text) > 1 for atom in words)
        return numeral_of(node) is not None or (self.is_document and (is_words or isinstance(node, Bracket)))

    def assignment(self, atom: Atom, argument: Bracket | None, right: Notation, scope: Scope) -> Event:
        if argument is not None and not self.is_world(atom, argument):
            event = self.named(Run(("", ""), (atom, argument)), atom, argument, scope, False)[0].events
            if event:
                return event[0]._replace(value=self.value(event[0].variable, right, scope))
        symbol, world, _ = self.reference(
            atom,
            argument,
            scope._replace(
                aliases={name: alias for name, alias in scope.aliases.items() if name != atom.text}
            )
            if atom.text in scope.aliases
            else scope,
        )
        if symbol.mark and not (isinstance(right, Atom) and right.marks == atom.marks != ""):
            raise self.error(f"{text_of(atom)} is a value of {symbol.variable}, not a variable", atom)
        if atom.kind == BLOCK:
            digits = numeral_of(right)
            return Event(
                symbol.variable, Constant(f"all {digits}") if digits else Symbol(symbol.variable), world
            )
        value = self.value(symbol.variable, right, scope)
        if isinstance(value, Symbol) and value.variable != symbol.variable:
            raise self.error(
                f"{text_of(right)} stands for values of both {value.variable} and {symbol.variable}", right
            )
        return Event(symbol.variable, value, world)

    def is_intervention(self, atom: Atom) -> bool:
        """A hat means an intervention only on a variable, and not on one that is estimated elsewhere."""
        if atom.accents[-1:] != ("hat",) or self.find(compact(atom)):
            return False
        if not self.names.is_open:
            return bool(self.find(atom.text + "".join(map(compact, atom.subs))) or self.find(atom.text))
        elsewhere = (use for use in self.section.of(atom) if not (use.is_condition and use.role == "event"))
        return not is_greek(atom) and next(elsewhere, None) is None

    def conditions(self, nodes: Sequence[Notation], scope: Scope) -> tuple[Formula, Events]:
        """What is observed and what is set, after the bar."""
        observed: list[Notation] = []
        do: list[Event] = []
        items = [part for node in nodes for part in split(node)]
        if all(map(self.is_one_name, items)):
            return self.all_of(items, scope), ()
        items = [item for part in items for item in split(part, "AND")]
        while any(isinstance(item, Atom) and item.accents == ("hat",) for item in items) and (
            dots := [at for at, item in enumerate(items) if is_symbol(item, "…")]
        ):
            items = self.without_dots(items, dots[0])
        for item in items:
            first = item.parts[0] if isinstance(item, Infix) and item.kind == "RELATION" else item
            name = applied(first) if isinstance(first, Run) else None
            if (action := self.action(item)) is not None:
                do += self.settings(action, scope, do)
            elif name and name[0].text == "see" and name[1] is not None and first is item:
                observed += split(name[1].body)
            elif isinstance(first, Atom) and first.accents and self.is_intervention(first):
                plain = replace(first, accents=first.accents[:-1])
                setting = replace(item, parts=(plain, *item.parts[1:])) if isinstance(item, Infix) else plain
                do += self.settings([setting], scope, do)
            else:
                observed.append(item)
        return self.all_of(observed, scope), tuple(do)

    def action(self, item: Notation) -> Sequence[Notation] | None:
        """What `do(x)`, `do_{X=x}`, `do X=x` or `set(x)` sets."""
        first = item.parts[0] if isinstance(item, Infix) and item.kind == "RELATION" else item
        head, *rest = factors(first)
        if not (isinstance(head, Atom) and head.text in _ACTIONS and head.font != "quoted"):
            return None
        if first is item and len(rest) == 1 and isinstance(rest[0], Bracket):
            return split(rest[0].body)
        if head.text == "set" or self.find(head.text):
            return None
        if first is item and not rest and len(head.subs) == 1:
            return split(ungrouped(head.subs[0]))
        if len(rest) != 1 or head.subs:
            return None
        return [replace(item, parts=(rest[0], *item.parts[1:]))] if isinstance(item, Infix) else rest

    def settings(self, items: Sequence[Notation], scope: Scope, earlier: Sequence[Event] = ()) -> list[Event]:
        seen = {event.variable for event in earlier}
        found = []
        for item in self.listed(items, scope):
            formula = self.formula(item, scope._replace(is_set=True) if self.is_document else scope)
            if len(formula) != 1 or formula[0].tests:
                raise self.error(
                    "an intervention sets a variable to a value", item, "write do(X=x)", "intervention"
                )
            for event in formula[0].events:
                if event.variable in seen:
                    raise self.error(f"{event.variable} is set twice", item)
                if event.world:
                    raise self.error(
                        "an intervention can't have this subscript", item, "write it like Y_{x,M_{x'}}"
                    )
                seen.add(event.variable)
                found.append(event)
        return found
