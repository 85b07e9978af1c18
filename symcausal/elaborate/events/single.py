"""One variable's event: a name by itself, or with a value."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from symcausal.elaborate.context import Scope
from symcausal.elaborate.events.conjunctions import Conjunction, Formula, Test
from symcausal.elaborate.names.families import FamilyReader, index_tree
from symcausal.elaborate.survey.atoms import BLOCK, is_capital, name_key, stem, subscripts, without_unit
from symcausal.elaborate.survey.uses import Use
from symcausal.expr.assumptions import Values
from symcausal.expr.binding import fresh_symbol
from symcausal.expr.domains import BINARY
from symcausal.expr.names import fold
from symcausal.expr.nodes import Constant, Event, Outcome, Symbol, Value
from symcausal.expr.values import TRUTH, truth_values
from symcausal.syntax.notation import (
    Atom,
    Bracket,
    Notation,
    Run,
    atoms_in,
    factors,
    numeral_of,
    plain_name,
    split,
    ungrouped,
)
from symcausal.syntax.spelling import compact, text_of


class SingleEventReader(FamilyReader):
    def named(
        self, node: Notation, atom: Atom, argument: Bracket | None, scope: Scope, is_event: bool
    ) -> Formula:
        function = f"{self.key(atom, scope)}()" if argument else ""
        if argument is not None and atom.font == "unknown":
            raise self.error(f"unknown LaTeX command {atom.text}", atom, code="unknown-command")
        is_defined = function in self.definitions or atom.text in self.context.functions
        if argument is not None and (is_defined or not self.is_world(atom, argument)):
            as_variable, exactly = (
                f"{text_of(node)} is a variable of its own",
                f"{text_of(node)} is as defined",
            )
            is_member = any(use.role == "member" and use.argument for use in self.section.of(atom))
            readings = (as_variable, exactly) if is_member else (exactly, as_variable)
            if is_defined and (not self.is_document or self.choose(compact(node), *readings) == exactly):
                self.notes.is_lowered = True
                has_capital = not self.is_document and any(map(is_capital, atoms_in(argument)))
                random = scope.averaging() if has_capital else self.random(scope)
                return [
                    Conjunction(
                        1,
                        (),
                        (Test(self.expression(node, random), self.expression(node, scope)),),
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
        if atom.subs[1:] and self.find(compact(atom)):  # a variable like blood_pressure_now
            return compact(atom)
        below = without_unit(subscripts(atom), self.unit)
        if self.context.indices:
            places = (self.index(item, scope) for item in below)
            self.found.places.setdefault(stem(atom), set()).update(filter(None, places))
        return name_key(
            atom, [index_tree(place, atom) if (place := self.index(item, scope)) else item for item in below]
        )

    @staticmethod
    def random(scope: Scope) -> Scope:
        """The scope in which a comparison's names are random, however they are written."""
        return scope.averaging(True)._replace(bound=frozenset())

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
        self.doubt_defined(atom)
        if symbol.mark[:1] == "#":
            if (namesake := self.namesake(atom)) not in (None, variable) and not symbol.mark.startswith(
                "#index"
            ):
                message = f"{atom.text} stands for values of both {variable} and {namesake}"
                raise self.error(message, atom, f"write {variable}={atom.text}, or rename it")
        elif value is None:
            samples = self.known.samples
            is_sampled = (
                samples and symbol in scope.bound and any(symbol in each for each in samples.values())
            )
            if is_sampled and scope.in_mean and is_capital(atom):
                self.found.drawn.add(symbol)
            is_bound = is_sampled or symbol in (scope.held if is_capital(atom) else scope.bound)
            if (
                scope.in_mean
                and not (is_bound or symbol.mark)
                and self.is_random_event(atom, scope)
                and variable not in self.known.events
            ):
                if symbol in scope.bound and symbol not in scope.averaged:
                    self.doubt_summed(atom)
                return Event(variable, Outcome(variable, world), world)
            if symbol in scope.bound:
                if self.is_document and is_capital(atom) and not is_bound:
                    self.doubt_captured(atom)
                return Event(variable, symbol, world)
            if not world and (other := self.apart_from_settings(atom, symbol)) != symbol:
                return Event(variable, other)
            is_negated = atom.text in self.context.event_names
            if (is_event and not symbol.mark) or is_negated or variable in self.context.events:
                self.truth(variable, atom, is_needed=is_event)
            is_true = variable in self.known.events and (is_event or not self.is_whole_variable(atom))
            value = self.event_value(symbol) if is_true else None
        return Event(variable, value or symbol, world)

    def doubt_captured(self, capital: Atom) -> None:
        """In `P(Y|do(X)) = sum_x P(x) P(z|X) ...` the capital may be the first side's, and not be summed."""
        spellings = {
            text_of(use.value) if use.value else use.atom.text
            for use in self.chain.of(capital)
            if use.role == "event"
        }
        if capital.text.lower() in spellings and capital.text in (
            atom.text for atom in atoms_in(self.chain.trees[0])
        ):
            self.abstract(f"{capital.text} may not be the summed {capital.text.lower()}")

    def apart_from_settings(self, atom: Atom, symbol: Symbol) -> Symbol:
        """The `A` of `E[Y(a)|A]` need not be `a`, nor any other value that is written."""
        if symbol.mark or not is_capital(atom) or symbol.variable in self.known.events:
            return symbol
        if symbol not in self.known.apart and not (
            len(atom.text) == 1
            and self.chain.by_world_item
            and self.is_setting(replace(atom, text=atom.text.lower()))
        ):
            return symbol
        written = (Symbol(symbol.variable, marks) for marks in self._marks.get(stem(atom), ()))
        return fresh_symbol(symbol.variable, {symbol, *written, *self.known.settings})

    @cached_property
    def _marks(self) -> dict[str, set[str]]:
        """The primes and stars that each stem has somewhere in the chain."""
        found: dict[str, set[str]] = {}
        for atom in (atom for tree in self.chain.trees for atom in atoms_in(tree) if atom.marks):
            found.setdefault(stem(atom), set()).add(atom.marks)
        return found

    def note_capitals(self, conditions: Sequence[Notation], events: Sequence[Event], scope: Scope) -> None:
        """Find the conditions that are the capital of a value which the same term sets."""
        if settings := self.found.settings.intersection(event.value for event in events) - (
            scope.bound - scope.held
        ):
            items = (item for part in conditions for item in split(part) if isinstance(item, Atom))
            capitals = (
                item for item in items if item.kind == "NAME" and is_capital(item) and not item.accents
            )
            self.found.apart |= settings & {self.reference(item, None, scope).symbol for item in capitals}

    def is_held(self, atom: Atom, scope: Scope) -> bool:
        spelling = fold(self.key(atom, scope).rstrip("'*"))
        return any(fold(symbol.variable) == spelling and symbol.mark[:1] != "#" for symbol in scope.held)

    def doubt_summed(self, atom: Atom) -> None:
        """In a worksheet only the `Y` of `sum_y E[P(Y|X)]` is in doubt, and not a condition."""
        if self.is_document or any(use.atom is atom and not use.is_condition for use in self.chain.of(atom)):
            self.abstract(f"{compact(atom)} may be the value that a sum runs over")

    def doubt_defined(self, atom: Atom) -> None:
        """A defined name that stands for a variable is read as any variable, which is enough for a proof."""
        if self.definitions and not self.is_document and (name := compact(atom)) in self.definitions:
            is_variable = not self.names.is_open and self.find(name)
            if not is_variable:
                self.abstract(f"{name} is a defined name, and was read here as a variable of its own")

    def is_whole_variable(self, atom: Atom) -> bool:
        """Whether this is the `B` of `P(B) = α ⟨P(b), P(¬b)⟩`, which has every value though `b` is true."""
        if not (self.is_document and is_capital(atom) and (self.known.has_vector or self.chain.of("α"))):
            return False
        uses = [use for use in self.chain.of(atom) if use.role == "event" and not use.value]
        has_small = any(not is_capital(use.atom) for use in uses)
        return has_small and not any(use.is_negated and is_capital(use.atom) for use in uses)

    def is_borrowed_value(self, atom: Atom, scope: Scope) -> bool:
        """Whether this is like the `j` of `P(j)` beside `P(X=j)`."""
        owners = (
            self.chain.owners.get(atom.text, ()) if atom.is_bare and atom.text not in scope.aliases else ()
        )
        return bool(owners) and stem(atom) not in owners

    def is_setting(self, letter: Atom, may_be_lowered: bool = False) -> bool:
        """Whether the chain has this small letter in a world, as in `Y(a)`, `Y^a` or perhaps `Y_a`."""
        text = compact(letter)
        outcomes = (name for name, names in self.signatures if may_be_lowered and text in map(fold, names))
        if any(
            text in map(compact, subscripts(use.atom)) for name in outcomes for use in self.chain.of(name)
        ):
            return True
        if not letter.is_bare or is_capital(letter) or len(letter.text) > 1:
            return False
        return any(map(self.may_have_world, self.chain.by_world_item.get(text, ())))

    def may_have_world(self, use: Use) -> bool:
        is_random = use.role in ("mean", "event") and not (self.is_document or use.is_negated)
        return self.is_outcome(use.atom) or (is_random and use.atom.text not in self.context.functions)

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

    def is_constant(self, node: Notation, scope: Scope) -> bool:
        """Whether a name is a declared constant or index, which a variable is compared with."""
        name = plain_name(node)
        is_declared = name in self.context.constants or name in self.context.indices
        return is_declared and not (name in scope.aliases or name in scope.indices or self.is_document)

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
        self.doubt_defined(atom)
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
