"""A name with no bracket of its own: a variable, a value, an index or a constant."""

from dataclasses import replace
from fractions import Fraction

from symcausal.base.errors import InputError
from symcausal.elaborate.context import SAMPLE_POINT, Scope
from symcausal.elaborate.functions.applications import LOGARITHMS, ApplicationReader
from symcausal.elaborate.survey.atoms import is_capital, is_decorated, stem, subscripts
from symcausal.expr.nodes import Call, Expr, Outcome, Quantity, Symbol, addition, number
from symcausal.syntax.notation import Atom, Ratio, numeral_of
from symcausal.syntax.spelling import compact


class BareNameReader(ApplicationReader):
    def name(self, atom: Atom, scope: Scope) -> Expr:
        if atom.text in LOGARITHMS and atom.font != "quoted":
            raise self.error(f"{atom.text} lacks an argument", atom, code="syntax")
        if atom.font == "unknown":
            raise self.error(f"unknown LaTeX command {atom.text}", atom, code="unknown-command")
        if (found := self.definition(atom, scope)) and len(found[0].parameters) == len(found[1]):
            if found[1]:
                return self.call(atom, found[0], found[1], atom, scope)
            return self.raised(atom, self.written_out(atom, found[0], scope), scope)
        if (place := scope.indices.get(compact(atom))) is not None:
            return addition(
                [
                    *([Call(place.letter)] if place.letter else []),
                    *([number(Fraction(place.offset))] if place.offset or not place.letter else []),
                ]
            )
        if (
            atom.text == "e"
            and len(atom.sups) == 1
            and not (atom.subs or is_decorated(atom))
            and not (self.find("e") or any(use.role == "event" for use in self.chain.of("e")))
            and numeral_of(atom.sups[0]) != "2"
        ):
            return Call("exp", (self.expression(atom.sups[0], scope),))
        if atom.text == "C" and self.is_document and len(atom.subs) == len(atom.sups) == 1:
            digits = [numeral_of(script) or "" for script in atom.subs + atom.sups]
            if all(map(str.isdigit, digits)):  # a binomial coefficient, either way up
                top, bottom = (Atom(text, "NUMBER") for text in sorted(digits, key=int, reverse=True))
                return self.expression(Ratio(top, bottom, "binom"), scope)
        if self.is_variance(atom):
            return self.variable(atom, None, scope, scope.in_mean)
        worlds = [script for script in atom.sups if scope.in_mean and self.is_raised_outcome(atom, script)]
        plain = (
            replace(
                atom,
                sups=tuple(
                    script for script in atom.sups if script in worlds or not self.is_power(atom, script)
                ),
            )
            if atom.sups
            else atom
        )
        powers = (
            replace(atom, sups=tuple(script for script in atom.sups if script not in plain.sups))
            if atom.sups
            else atom
        )
        return self.raised(powers, self.unraised(plain, scope, bool(worlds)), scope)

    def unraised(self, atom: Atom, scope: Scope, has_world: bool) -> Expr:
        spelling = compact(atom)
        if self.is_document and (atom.text in ("Σ", "const") or (is_capital(atom) and "'" in atom.marks)):
            self.abstract(f"{spelling} may be a matrix, a transpose or a constant that changes")
            self.notes.has_transpose |= "'" in atom.marks
        if self.is_document and spelling == "Φ":
            self.abstract("Φ was read as a number, and may be a function that lacks its brackets")
        if alias := scope.aliases.get(spelling):
            return Quantity(alias)
        if atom.text in self.context.constants or atom.text in self.context.indices:
            name, indices = self.indexed(atom, scope)
            return Call(name, tuple(indices))
        sampled = [
            scope.aliases[text]
            for text in map(compact, subscripts(atom))
            if text in self.known.random_samples and text in scope.aliases
        ]
        is_random = scope.in_mean and (has_world or self.is_random(atom, scope))
        if sampled and (is_random or scope.in_mean):
            self.notes.is_lowered = True
            name, indices = self.indexed(atom, scope)
            return Call(
                name,
                (*indices, *([Quantity(Outcome(self.names.variable(SAMPLE_POINT)))] if is_random else [])),
            )
        if (
            self.is_setting(atom, may_be_lowered=True)
            and not has_world
            and (treatment := self.treatment_in(atom, "", scope))
        ):
            return self.quantity(self.value(treatment, atom, scope))
        if is_random or self.is_value_of_variable(atom, scope):
            return self.variable(atom, None, scope, is_random)
        owners = self.chain.by_value.get(spelling, [])
        if len({stem(use.atom) for use in owners}) == 1:
            value = self.assignment(
                owners[0].atom, owners[0].argument, atom, scope._replace(in_mean=False)
            ).value
            if isinstance(value, Symbol):
                return Quantity(value)
        if not (self.is_document or self.context.has_parameters):
            if not self.names.is_open:
                try:
                    self.symbol(self.key(replace(atom, marks=""), scope), "", atom)
                except InputError as error:
                    is_whole = any(tree is atom for tree in self.chain.trees)
                    error.advice = (
                        f"to give an expression a name, write let {spelling} = ..."
                        if is_whole
                        else error.advice
                    )
                    raise
            advice = (
                f"define it with let {spelling} = ..., declare it with constant {spelling}, "
                "or use it inside P(...)"
            )
            raise self.error(f"{spelling} is not defined", atom, advice, "undefined-name")
        name, indices = self.indexed(atom, scope)
        whole = replace(atom, subs=(), sups=(), font="")
        if atom.subs and self.is_chain_value(whole, scope) and not self.is_value_letter(whole):
            self.abstract(f"{spelling} was read as some function of {whole.text}")  # it may be a component
            self.notes.is_lowered = True
            indices.append(self.name(whole, scope))
        return Call(name, tuple(indices))
