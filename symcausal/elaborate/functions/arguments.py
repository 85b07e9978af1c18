"""The arguments of a function, in its brackets or in its scripts."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace

from symcausal.elaborate.context import Scope
from symcausal.elaborate.roles import RoleReader
from symcausal.elaborate.survey.atoms import applied, stem
from symcausal.expr.nodes import Call, Constant, Expr, Quantity, Symbol
from symcausal.syntax.notation import Atom, Infix, Not, Notation, atoms_in, is_symbol, plain_name, split
from symcausal.syntax.spelling import compact, text_of


class ArgumentReader(RoleReader):
    @abstractmethod
    def name(self, atom: Atom, scope: Scope) -> Expr: ...

    def listed_arguments(self, items: Sequence[Notation], scope: Scope) -> Sequence[Notation]:
        is_list = any(
            is_symbol(item, "…") or (isinstance(item, Atom) and self.span_of(item, scope)) for item in items
        )
        is_glued = len(items) == 1 and (word := plain_name(items[0])) and all(map(self.is_variable, word))
        return self.listed(items, scope) if is_list or is_glued else items

    def is_shared(self, function: Atom, position: int) -> bool:
        """Whether one place of a function takes several variables, as that of `U(A)` and `U(B)` does."""
        brackets = (use.argument for use in self.section.of(function) if use.argument)
        items = (item for each in brackets for item in split(each.body)[position : position + 1])
        names = (name for item in items for name in atoms_in(item)[:1])
        return len({(stem(name), *map(compact, name.subs)) for name in names if name.kind == "NAME"}) > 1

    def argument(self, item: Notation, scope: Scope, place: tuple[Atom, int] | None = None) -> Expr:
        """In `φ(x_1, B=0)` each argument is a value of a variable.

        In a shared place a fixed value keeps its variable, since `U(A=1)` is not `U(B=1)`.
        """
        is_value = (
            isinstance(item, Atom)
            and item.kind in ("NAME", "BLOCK")
            and self.key(item, scope) not in self.definitions
        )
        if isinstance(item, Infix) and item.signs == ("=",) and (name := applied(item.parts[0])):
            event = self.assignment(*name, item.parts[1], scope)
        elif isinstance(item, Atom) and is_value and not scope.in_mean and stem(item) in self.section.events:
            event = self.event(item, None, scope)
        elif isinstance(item, Not) and isinstance(item.body, Atom) and not scope.in_mean:
            event = self.event(item.body, None, scope, is_event=True)
            values = self.truth(event.variable, item)
            if not values or event.value not in {values[1], Symbol(event.variable)} - scope.bound:
                return self.expression(item, scope)
            event = event._replace(value=values[0])
        else:
            return self.expression(item, scope)
        if isinstance(event.value, Constant) and place and self.is_shared(*place):
            self.abstract(f"{text_of(item)} was read as an argument that is no number")
            self.notes.is_lowered = True
            return Call(f"{event.variable}={event.value.text}", (), True)
        return self.quantity(event.value)

    def indexed(self, atom: Atom, scope: Scope) -> tuple[str, list[Expr]]:
        """A constant's or function's name, and as arguments the parts of its scripts that vary."""
        varying: dict[int, Expr] = {}
        scripts = atom.subs + self.labels(atom)
        written = [name for script in scripts for name in atoms_in(script)]
        for at, letter in enumerate(written):
            if not (letter.is_bare and letter.kind == "NAME"):
                continue
            symbol = scope.aliases.get(compact(letter))
            if symbol is None and self.is_chain_value(letter, scope) and letter.text not in scope.indices:
                varying[at] = self.name(letter, scope)
            elif symbol is not None:
                varying[at] = Quantity(symbol)
        name = self.key(replace(atom, sups=self.labels(atom)), scope)
        if name in ("=", "<"):  # a sign in a script, as in x^=, which would pass for the kernel's comparison
            raise self.error(f"unexpected '{name}' in the expression", atom, code="syntax")
        if not varying:
            return name, []
        self.notes.is_lowered = True
        shape = "".join(
            "·" if at in varying else str(scope.indices.get(each.text, each.text))
            for at, each in enumerate(written)
        )
        arithmetic = "".join(sign for script in scripts for sign in compact(script) if sign in "+-")
        base = self.key(replace(atom, subs=(), sups=()), scope)
        return f"{base}[{shape}{arithmetic}]", list(varying.values())
