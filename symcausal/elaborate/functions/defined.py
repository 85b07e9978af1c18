"""Defined names and functions, written out where they are used."""

from collections.abc import Sequence
from dataclasses import replace

from symcausal.base import limits
from symcausal.base.allowance import charge
from symcausal.base.errors import InputError
from symcausal.elaborate.binders import Binder
from symcausal.elaborate.context import Definition, Index, Scope
from symcausal.elaborate.functions.arguments import ArgumentReader
from symcausal.elaborate.survey.atoms import applied, is_capital, subscripts
from symcausal.elaborate.survey.usage import Usage
from symcausal.elaborate.terms import has_capital
from symcausal.expr.binding import all_symbols, substitute
from symcausal.expr.nodes import Call, Expectation, Expr, Outcome, Symbol, Value, own_events, walk
from symcausal.syntax.notation import Atom, Bracket, Notation, numeral_of, split
from symcausal.syntax.spelling import compact


class DefinedNameReader(ArgumentReader):
    def definition(
        self, atom: Atom, scope: Scope, call: str = ""
    ) -> tuple[Definition, list[Notation]] | None:
        """The definition that a name refers to, and the arguments that its subscript gives."""
        if not self.definitions:
            return None
        plain = replace(atom, sups=self.labels(atom)) if atom.sups else atom
        if found := self.definitions.get(self.key(plain, scope) + call):
            return found, []
        found = (
            self.definitions.get(self.key(replace(plain, subs=()), scope) + "_" + call) if atom.subs else None
        )
        return (found, subscripts(atom)) if found else None

    def written_out(self, atom: Atom, definition: Definition, scope: Scope) -> Expr:
        """A definition's body. Names that double at each line are read once each."""
        if scope.small_is_random and has_capital(definition.body):
            scope = scope._replace(small_is_random=False)
        key = id(definition), scope.bound, scope.held, scope.in_mean, scope.small_is_random
        if scope.aliases or scope.indices or self.is_document:
            return self.body_of(atom, definition, scope)
        if key in self.notes.bodies:
            self.count(self.notes.bodies[key][1], atom)
        else:
            before = self.nodes
            self.notes.bodies[key] = self.body_of(atom, definition, scope), self.nodes - before
        return self.notes.bodies[key][0]

    def body_of(self, atom: Atom, definition: Definition, scope: Scope) -> Expr:
        saved = self.definitions, self.source, self.chain
        self.definitions, self.source = definition.earlier, definition.source
        self.chain = (
            Usage([*self.chain.trees[:1], definition.body], [self.chain])
            if self.is_document or definition.parameters
            else self.chain
        )
        self.notes.uses_definition = True
        try:
            return self.expression(definition.body, scope)
        except InputError as error:
            self.source = saved[1]
            raise self.error(error.message, atom, error.advice, error.code) from None
        finally:
            self.definitions, self.source, self.chain = saved

    def call(
        self, atom: Atom, definition: Definition, items: Sequence[Notation], at: Notation, scope: Scope
    ) -> Expr:
        """A defined function at some arguments."""
        charge(3 * limits.ATTEMPT_WORK)
        inner = Scope(scope.depth, indices=scope.indices, in_mean=scope.in_mean)
        usage = Usage([definition.body])
        pairs = list(zip(definition.parameters, items, strict=False))
        fits = len(items) == len(definition.parameters)
        for name, item in [
            pair for pair in pairs if self.bound_symbol(Binder(pair[0]), usage, inner) is None
        ]:
            place = self.index(item, scope)
            fits &= place is not None and place.letter not in scope.aliases
            inner = inner._replace(indices={**inner.indices, name.text: place or Index("")})
            pairs.remove((name, item))
        arguments: dict[Symbol, Value] = {}
        for name, item in pairs:
            parameter = self.bound_symbol(Binder(name), usage, inner) or Symbol("")
            inner = self.binding(Binder(name), parameter, inner._replace(in_mean=True), definition.body)
            inner = inner._replace(in_mean=scope.in_mean)  # m(a) may write its parameter as A
            value = self.value_for(parameter, item, scope)
            fits &= value is not None and parameter not in arguments
            arguments[parameter] = value or parameter
        if not fits:
            if not self.is_document:
                names = ", ".join(
                    self.reference(name, None, Scope()).symbol.variable for name in definition.parameters
                )
                raise self.error(f"{atom.text} takes values of {names}", atom, code="arguments")
            self.abstract(f"{atom.text} is defined for other variables")
            name_and_indices = self.indexed(atom, scope)
            written = split(at.body) if isinstance(at, Bracket) else ()
            return Call(
                name_and_indices[0], (*name_and_indices[1], *(self.argument(side, scope) for side in written))
            )
        if scope.in_mean and (events := self.outcome_events(usage, inner)):
            self.abstract(f"{min(events).variable} may be random in the definition of {atom.text}")
            inner = inner._replace(held=inner.held | events)
        body = self.written_out(atom, definition, inner)
        random = {parameter for parameter, value in arguments.items() if isinstance(value, Outcome)}
        for node in walk(body) if random else ():
            # There a random variable would be read as one of the inner world, or of the inner expectation.
            hidden = all_symbols(node.body) if isinstance(node, Expectation) else set()
            if not random.isdisjoint(
                [*hidden, *(setting.value for event in own_events(node) for setting in event.world)]
            ):
                raise self.error(
                    "this function takes a value here, not a random variable", atom, "write it small"
                )
        return self.raised(atom, substitute(body, arguments), scope)

    def outcome_events(self, body: Usage, scope: Scope) -> set[Symbol]:
        """The capitals like the `A` of `e(X) = P(A|X)`, which is more often an event than the variable."""
        names = {
            compact(use.atom): use.atom
            for use in body.uses
            if use.role == "event"
            and is_capital(use.atom)
            and not (use.is_condition or use.value or use.argument)
            if all(other.role == "event" for other in body.of(use.atom))
        }
        return {self.reference(name, None, scope).symbol for name in names.values()} - scope.bound

    def value_for(self, parameter: Symbol, item: Notation, scope: Scope) -> Value | None:
        """The value that an argument gives a parameter, if it is one of the right variable."""
        name, *assigned = split(item, "RELATION")
        found = applied(name)
        is_letter = found and not assigned and parameter.mark.startswith("#") and not is_capital(found[0])
        if numeral_of(item) or (is_letter and compact(item) not in scope.aliases):
            return self.value(parameter.variable, item, scope)
        if not found:
            return None
        event = self.assignment(*found, assigned[0], scope) if assigned else self.event(*found, scope)
        is_fitting = event.variable == parameter.variable and (
            not event.world or isinstance(event.value, Outcome)
        )
        return event.value if is_fitting else None
