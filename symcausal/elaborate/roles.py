"""Whether a name in arithmetic is a random variable, a value, a function or a constant."""

from dataclasses import replace

from symcausal.elaborate.arithmetic import ArithmeticReader
from symcausal.elaborate.context import Scope
from symcausal.elaborate.reader import COUNTERS
from symcausal.elaborate.survey.atoms import (
    TWO_SETTINGS,
    applied,
    is_capital,
    is_greek,
    raised_items,
    stem,
    subscripts,
    without_unit,
)
from symcausal.elaborate.survey.usage import Usage
from symcausal.expr.nodes import Call, Constant, Expr, Outcome, Quantity, Value, number
from symcausal.syntax.notation import (
    Atom,
    Bracket,
    Infix,
    Not,
    Notation,
    Run,
    atoms_in,
    numeral_of,
    plain_name,
    split,
)
from symcausal.syntax.spelling import compact

_RANDOM_LETTERS = frozenset("XYZWUV")
_CONSTANT_LETTERS = frozenset("abck")


class RoleReader(ArithmeticReader):
    @staticmethod
    def quantity(value: Value) -> Expr:
        if isinstance(value, Constant):
            return Call(value.text, (), True) if value.number is None else number(value.number)
        return Quantity(value)

    def is_function(self, atom: Atom, argument: Bracket) -> bool:
        if atom.text in self.context.functions:
            return True
        items = split(argument.body)
        is_simple = len(items) > 1 or (
            bool(items) and (applied(items[0]) is not None or isinstance(items[0], Infix | Atom | Not))
        )
        if not self.is_document:
            if (
                is_simple
                and not atom.subs
                and argument.opener == "("
                and any(map(is_capital, atoms_in(argument)))
                and items[0].start > 0
            ) and all(plain_name(item) for item in items):
                if self.context.has_parameters:
                    return atom.text not in self.context.constants
                advice = f"declare it with function {atom.text}, write a value small, or multiply with *"
                raise self.error(f"{atom.text}(...) could be a function, a world or a product", atom, advice)
            return False
        if len(items) != 1 or isinstance(items[0], Infix) or self.is_sequence(atom, argument):
            return bool(items)
        key = compact(atom)
        uses = [use for use in self.chain.of(atom) if compact(use.atom) == key]
        if isinstance(items[0], Atom) and stem(items[0]) in self.section.variables:
            return True
        if is_capital(atom) and not is_greek(atom) and numeral_of(items[0]) in ("0", "1"):
            return True  # Y(0) is no product, even beside a bare Y
        if any(not use.argument and use.role != "bound" for use in uses):
            if plain_name(items[0]):  # nobody brackets a factor that is one letter
                self.abstract(f"{key} was read as a factor, and may be a function")
            return False
        others = (
            use.argument.body for use in self.section.of(atom) if use.argument and compact(use.atom) == key
        )
        is_elsewhere = any(
            each is not None and (isinstance(each, Atom) or len(split(each)) > 1) for each in others
        )
        is_bare_elsewhere = any(
            not use.argument and compact(use.atom) == key for use in self.section.of(atom)
        )
        has_term = isinstance(items[0], Run) and bool(Usage([items[0]]).heads)
        is_decimal = "." in (numeral_of(items[0]) or "")
        return (
            (is_simple and not has_term and not (is_decimal and is_bare_elsewhere))
            or (is_elsewhere and not is_bare_elsewhere)
            or (len(atom.text) > 2 and not is_bare_elsewhere)
        )

    def is_sequence(self, atom: Atom, argument: Bracket) -> bool:
        """Whether this is like the `h[n-k]` of signal processing, with an index in square brackets."""
        names = atoms_in(argument)
        is_index = all(name.kind == "NUMBER" or name.text in COUNTERS for name in names)
        has_letter = any(name.kind == "NAME" for name in names)
        return (
            argument.opener == "["
            and len(atom.text) == 1
            and is_index
            and has_letter
            and atom.text not in COUNTERS
        )

    def is_chain_value(self, atom: Atom, scope: Scope) -> bool:
        """Whether a letter is a value of some variable in this chain."""
        if len(atom.text) > 1 or is_capital(atom) or atom.text == self.unit:
            return False
        return any(
            use.atom.is_bare and use.role in ("event", "value")
            for use in self.chain.of(atom)
            if use.atom.text == atom.text
        )

    def is_variance(self, atom: Atom) -> bool:
        """Whether this is the `σ^2` of a document's `p(σ^2)`, which is one variable."""
        if not (atom.sups and self.is_document and is_greek(atom) and compact(atom.sups[0]) == "2"):
            return False
        return any(use.role == "event" and compact(use.atom) == compact(atom) for use in self.chain.of(atom))

    def is_raised_outcome(self, atom: Atom, script: Notation) -> bool:
        digits = numeral_of(script)
        if digits in (None, "0", "1") or (digits in TWO_SETTINGS and self.is_outcome(atom)):
            may_be = is_capital(atom) or self.is_outcome(atom) or bool(self.find(atom.text))
            return may_be and self.is_raised_world(atom, raised_items(script))
        others = (numeral_of(script) for use in self.chain.of(atom) for script in use.atom.sups[:1])
        if len(atom.sups) == 1 and not self.is_document and not {"0", "1"}.isdisjoint(others):
            raise self.power_or_world(atom)
        return False

    def is_random(self, atom: Atom, scope: Scope) -> bool:
        """Whether a name under a mean is a random variable, and not a value or a constant."""
        if (
            any(
                symbol.variable.casefold() == stem(atom) and symbol.mark == atom.marks
                for symbol in scope.bound
            )
            and not is_capital(atom)
            and (not atom.subs or self.is_value_of_variable(atom, scope._replace(in_mean=False)))
        ):
            return False
        if atom.marks and not self.is_marked_variable(atom):
            return False
        if scope.held and is_capital(atom) and self.is_held(atom, scope):
            return False
        if not self.is_document:
            has_world = (
                any(isinstance(script, Bracket) and not numeral_of(script) for script in atom.subs)
                and atom.text not in self.context.indices
            )
            return is_capital(atom) or scope.small_is_random or has_world
        uses = [use for use in self.chain.of(atom) if use.atom.text == atom.text and use.atom.subs[:0] == ()]
        same = [use for use in uses if list(map(compact, use.atom.subs)) == list(map(compact, atom.subs))]
        is_outside = any(use.role == "number" for use in same) and any(
            bracket for _, bracket in self.chain.heads
        )
        has_unit = bool(self.unit) and self.unit in map(plain_name, subscripts(atom))
        has_unit = has_unit or any(
            text in self.known.random_samples for text in map(compact, subscripts(atom))
        )
        is_alone = any(use.is_alone and use.atom.text == atom.text for use in self.section.of(atom))
        is_event = any(
            use.role in ("event", "member") and use.atom.text == atom.text for use in self.section.of(atom)
        )
        is_fixed = (
            (is_greek(atom) or atom.text in _CONSTANT_LETTERS)
            and is_outside
            and not any(use.role == "event" for use in same)
        )
        if has_unit or self.is_noise(atom) or self.is_process(atom, is_alone) or (is_alone and not is_fixed):
            return True
        if is_outside and compact(atom) in self.section.distributed:
            self.abstract(f"{compact(atom)} has a distribution, but the means may be for one value of it")
            return True
        if atom.accents == ("hat",) and not is_capital(atom):  # an estimate is random, unless data are given
            return bool(self.chain.head_names) and not any(use.is_condition for use in self.chain.uses)
        if is_greek(atom):
            return is_event and not is_outside
        if is_capital(atom):
            is_factor = is_outside and atom.text not in _RANDOM_LETTERS  # as the A of E[A X] = A E[X]
            return is_event or not is_factor or stem(atom) in self.section.events
        return scope.small_is_random and not self.is_value_letter(atom) and (is_event or not is_outside)

    def is_process(self, atom: Atom, is_alone: bool) -> bool:
        """Whether a name is like the `M_n` of a chain that conditions on `F_n`, even outside its means."""
        return bool(atom.subs and (is_alone or is_capital(atom))) and any(
            use.is_condition and use.atom.subs and (use.atom.font == "script" or use.atom.text == "F")
            for use in self.chain.uses
        )

    def is_noise(self, atom: Atom) -> bool:
        """Whether a name is an error term: an ε or a structural equation's last, but no threshold."""
        if not self.chain.head_names:
            return atom.text in self.chain.noise
        is_usual = atom.text in ("ε", "ϵ") or atom.text in self.section.noise
        return is_usual and all(use.role != "value" for use in self.chain.of(atom))

    def is_value_of_variable(self, atom: Atom, scope: Scope) -> bool:
        """Whether a name that isn't random stands for a value of a variable."""
        if not self.is_document:
            whole = self.key(replace(atom, marks=""), scope)
            if self.context.has_parameters and not scope.bound:
                return False
            return (
                bool(self.find(whole) or self.find(atom.text))
                or stem(atom) in self.section.variables
                or self.is_bound(atom, scope)
            )
        uses = [
            use
            for use in self.chain.of(atom)
            if use.role in ("event", "member") or (use.role == "mean" and use.is_alone)
        ]
        if stem(atom) in self.partitions or self.is_bound(atom, scope):
            return True
        scripts = [compact(item) for item in without_unit(subscripts(atom), self.unit)]
        for use in uses:
            is_same = scripts == [compact(item) for item in without_unit(subscripts(use.atom), self.unit)]
            if (
                is_same
                and use.atom.font == atom.font
                and not (
                    use.value
                    and is_capital(atom) is False
                    and compact(use.value) != compact(atom)
                    and is_capital(use.atom)
                    and not use.atom.subs
                )
            ):
                return True
        is_named = bool(self.find(self.key(replace(atom, marks=""), scope)))
        return is_named and (
            not self.names.is_open and bool(self.chain.of(atom)) and stem(atom) in self.chain.variables
        )

    def is_bound(self, atom: Atom, scope: Scope) -> bool:
        spelling = self.key(replace(atom, marks=""), scope).replace("_", "").casefold()
        return any(
            symbol.variable.replace("_", "").casefold() in (spelling, spelling + atom.marks)
            and not symbol.mark.startswith("#")
            for symbol in scope.bound
        )

    def variable(self, atom: Atom, argument: Bracket | None, scope: Scope, is_random: bool) -> Expr:
        symbol, world, value = self.reference(atom, argument, scope)
        if is_random and not symbol.mark and value is None:
            return Quantity(Outcome(symbol.variable, world))
        if world:
            raise self.error(f"{atom.text} with a subscript belongs inside P(...) or E[...]", atom)
        if any(use.number is None for use in self.context.domains.of(symbol.variable) or ()):
            raise self.error(f"{atom.text} is used as a number, but {self.takes(symbol.variable)}", atom)
        return self.quantity(value or symbol)
