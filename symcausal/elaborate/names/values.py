"""What stands after `X=`: a numeral, a word, or a letter for any value."""

from symcausal.base.errors import InputError
from symcausal.elaborate.context import Reference, Scope
from symcausal.elaborate.reader import Reader
from symcausal.elaborate.survey.atoms import stem, subscripts, without_unit
from symcausal.expr.names import ACCENT_MARKS, FONT_MARKS, fold
from symcausal.expr.nodes import Constant, Symbol, Value
from symcausal.expr.values import TRUTH, numeral
from symcausal.syntax.notation import Atom, Notation, factors, numeral_of, ungrouped
from symcausal.syntax.spelling import accented, compact, scripted

_LOGICAL = {"true": "1", "false": "0", "True": "1", "False": "0", "T": "1", "F": "0", "tr": "1", "fa": "0"}


def _unmarked(variable: str) -> str:
    """A name without what marks it as random: a prime, a star, bold type or an underline."""
    return fold(variable.rstrip("'*")).replace(FONT_MARKS["bold"], "").replace(ACCENT_MARKS["underline"], "")


class ValueReader(Reader):
    def counted_value(self, variable: str, item: Notation, scope: Scope) -> Reference:
        place = self.index(item, scope)
        if place and not place.letter:
            return Reference(Symbol(variable), (), Constant(str(place.offset)))
        alias = scope.aliases.get(compact(item))
        return Reference(Symbol(variable), (), alias or Symbol(variable, f"_{place or compact(item)}"))

    def value(self, variable: str, node: Notation, scope: Scope) -> Value:
        """What stands after `X=`."""
        declared, node = self.context.domains.of(variable), ungrouped(node)
        if digits := numeral_of(node):
            constant = numeral(digits)
        elif not isinstance(node, Atom):
            constant = Constant(" ".join(compact(part) for part in factors(node)))
        elif (place := scope.indices.get(compact(node))) and not place.letter:
            constant = Constant(str(place.offset))
        elif (body := self.defined_value(variable, node)) is not None:
            if not (digits := numeral_of(body)):
                advice = "write the value itself"
                raise self.error(
                    f"{compact(node)} names an expression, not a value of {variable}", node, advice
                )
            constant, self.notes.uses_definition = numeral(digits), True
        else:
            found = self.named_value(variable, node, scope)
            if not isinstance(found, Constant):
                return found
            constant = found
        if declared is not None and constant not in declared:
            raise self.error(
                f"{variable} has no value {constant.text}", node, self.takes(variable), "unknown-value"
            )
        return constant

    def defined_value(self, variable: str, atom: Atom) -> Notation | None:
        """What the `c` of `X=c` is defined as, unless it is a value of `X` in its own right."""
        if self.is_document or not (definition := self.definitions.get(compact(atom))):
            return None
        own = [fold(variable), *(fold(value.text) for value in self.context.domains.of(variable) or ())]
        return None if fold(atom.text) in own else definition.body

    def named_value(self, variable: str, atom: Atom, scope: Scope) -> Value:
        declared = self.context.domains.of(variable) or ()
        below = without_unit(subscripts(atom), self.unit)
        is_counted = stem(atom) in self.partitions and len(below) == 1
        script = self.script_text(below, scope)
        is_glued = len(atom.subs) == 1 and script.replace(",", "") == compact(atom.subs[0])
        spelling = accented(atom) + (
            scripted("_", compact(atom.subs[0]) if is_glued else script) if below else ""
        )
        spelling += "".join(scripted("^", compact(script)) for script in atom.sups)
        alias = scope.aliases.get(spelling + atom.marks)
        if alias is not None and alias.variable == variable:
            return alias
        if is_counted:
            return self.counted_value(variable, below[0], scope).value or Symbol(variable)
        text = spelling + atom.marks
        matches = [value for value in declared if value.text == text] or [
            value for value in declared if fold(value.text) == fold(text)
        ]
        if matches:
            return matches[0] if len(matches) == 1 else Constant(text)
        if self.is_document and text in _LOGICAL and not (len(text) == 1 and variable.startswith(text)):
            logical = [value for value in declared if TRUTH.get(fold(value.text)) == int(_LOGICAL[text])]
            return logical[0] if logical else Constant(_LOGICAL[text])
        if fold(text) == fold(variable) or fold(spelling) == _unmarked(variable):
            return Symbol(variable, "" if fold(text) == fold(variable) else atom.marks)
        if not self.is_document and (symbol := self.own_value(variable, spelling, atom)):
            return symbol
        is_variable = spelling in self.names.variables or {spelling, variable} <= set("WXYZ")
        if not (self.is_document or declared or spelling.islower()) and is_variable:
            advice = f"write a value small, or declare values {variable}: {spelling}, ..."
            raise self.error(f"{spelling} is a variable, not a value of {variable}", atom, advice)
        is_accented = bool(atom.accents) and not below and fold(atom.text) == _unmarked(variable)
        if alias is None and not declared and (is_accented or self.is_open_letter(variable, atom)):
            return Symbol(variable, f"={text}")
        if alias is not None:
            raise self.error(f"{text} stands for values of both {alias.variable} and {variable}", atom)
        return self._words.setdefault((variable, fold(text) if len(text) > 1 else text), Constant(text))

    def own_value(self, variable: str, spelling: str, atom: Atom) -> Symbol | None:
        try:
            return self.names.value_of(variable, spelling, atom.marks)
        except InputError as error:
            raise error.at(self.source.place(atom.start, atom.end)) from None

    def is_open_letter(self, variable: str, atom: Atom) -> bool:
        """Whether the `t` of `X=t` may be any value: it may if `X` also takes numerals, or `t` is
        used as a number.
        """
        if atom.text in self.context.constants or atom.text in self.context.indices:
            if not self.is_document:
                self.abstract(f"where {variable} is set to {atom.text}, that was read as any value")
            return not self.is_document
        if len(atom.text) > 1 or atom.font in ("quoted", "text") or not atom.text.isalpha():
            return False
        owners = {
            stem(use.atom) for use in self.chain.uses if use.value and compact(use.value) == compact(atom)
        }
        values = [use.value for name in owners for use in self.chain.of(name) if use.value]
        return any(map(numeral_of, values)) or (len(owners) == 1 and atom.text in self.chain.outside)
