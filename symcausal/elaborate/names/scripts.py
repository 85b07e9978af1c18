"""What a name's scripts mean: part of the name, an index, a unit or a world. Only this file decides."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from symcausal.base.errors import InputError
from symcausal.elaborate.context import Scope
from symcausal.elaborate.names import treatments
from symcausal.elaborate.names.values import ValueReader
from symcausal.elaborate.reader import COUNTERS
from symcausal.elaborate.survey.atoms import (
    applied,
    is_capital,
    is_greek,
    raised_items,
    script_items,
    stem,
    subscripts,
    without_unit,
)
from symcausal.elaborate.survey.usage import Usage
from symcausal.syntax.notation import (
    Atom,
    Bracket,
    Infix,
    Notation,
    Run,
    is_symbol,
    numeral_of,
    split,
    ungrouped,
)
from symcausal.syntax.spelling import compact, scripted

OBSERVED = ("obs", "o", "observed")


def _marks_of(node: Notation) -> str:
    return node.marks if isinstance(node, Atom) else ""


def _may_be_setting(item: Notation) -> bool:
    if isinstance(item, Infix):
        return item.signs == ("=",) and applied(item.parts[0]) is not None
    if isinstance(item, Run):
        found = applied(item)
        return bool(found and found[1] and found[1].opener == "(" and found[0].text not in ("P", "E"))
    is_name = (
        isinstance(item, Atom) and item.kind == "NAME" and (item.text[:1].isalpha() or item.font == "quoted")
    )
    return is_name or numeral_of(item) is not None or is_symbol(item, "∞")  # the start of the never treated


@lru_cache(maxsize=256)  # asked at each mention, of which a book has thousands
def _digit_scripts(name: str, usage: Usage) -> tuple[bool, bool, bool]:
    """Whether a name's digit subscripts could be worlds, whether it also stands plain, and whether both
    digits occur along with an independence.
    """
    uses = [use for use in usage.of(name) if use.role in ("mean", "event", "member")]
    scripts = [[compact(item) for item in without_unit(subscripts(use.atom), usage.unit)] for use in uses]
    digits = {text[0] for text in scripts if len(text) == 1 and not text[0].isalpha()}
    has_other_world = any(use.argument or "0" in map(compact, use.atom.sups) for use in uses)
    is_paired = len(digits) == 2 and any(use.role == "member" for use in uses)
    return digits <= {"0", "1"} and not has_other_world, [] in scripts, is_paired


class ScriptReader(ValueReader):
    def is_marked_variable(self, atom: Atom) -> bool:
        """Whether `S'` or `Y^*` is a variable of its own, and not another value."""
        if self.find(atom.text + atom.marks):
            return True
        if not self.names.is_open or atom.font == "quoted":
            return False
        if not (self.is_document or self.section.has_marked_name):
            return False
        uses = [
            use
            for use in self.section.of(atom)
            if use.role in ("event", "mean", "member") and not use.argument
        ]
        uses = [use for use in uses if list(map(compact, use.atom.subs)) == list(map(compact, atom.subs))]
        marked = [use for use in uses if use.atom.marks == atom.marks]
        if any(is_capital(use.atom) and (use.role != "event" or "*" in atom.marks) for use in marked):
            return not any(
                atom.marks in map(_marks_of, split(use.value)) and "*" in atom.marks
                for use in uses
                if use not in marked
            )
        terms = {use.term for use in marked if self.is_document or use.value}
        return any(use.term in terms and not use.atom.marks for use in uses) or any(
            is_capital(use.atom) and use.value and atom.marks not in _marks_of(use.value) for use in marked
        )

    def with_subscripts(
        self, name: str, atom: Atom, scope: Scope, has_world: bool = False
    ) -> tuple[str, list[Notation], list[Notation]]:
        """The name with the subscripts that are part of it, those subscripts, and the ones that are
        settings.
        """
        scripts, below = list(atom.subs), []
        for count in range(len(scripts), 0, -1):
            if split(ungrouped(scripts[count - 1]), "RELATION")[1:]:
                continue
            whole = name + "".join(scripted("_", compact(script)) for script in scripts[:count])
            if self.find(whole) and (
                isinstance(last := scripts[count - 1], Atom)
                or not (self.names.is_open and compact(last).islower())
            ):
                self.refuse_if_also_outcome(atom, whole)
                name, scripts, below = whole, scripts[count:], [ungrouped(each) for each in scripts[:count]]
                break
        settings: list[Notation] = []
        for script in scripts:
            items = script_items(script)
            kept = without_unit(items, self.unit)
            may_be_world = kept and not (settings or has_world)
            if may_be_world and (world := self.lowered_world(atom, name, script, kept, scope)):
                settings = world
            elif kept:
                text = self.script_text(kept, scope)
                is_word = len(kept) == len(items) and text.replace(",", "") == compact(script)
                name += scripted("_", compact(script) if is_word else text)
                below += kept
        return name, below, settings

    def refuse_if_also_outcome(self, atom: Atom, whole: str) -> None:
        digit = whole[-1]
        if (
            self.names.is_open
            and is_capital(atom)
            and whole == f"{atom.text}_{digit}"
            and digit in "01"
            and self.has_digit_worlds(atom)
            and not self.names.signatures
            and not self.is_outcome(atom)
        ):
            raise self.error(
                f"{whole} was read as a variable of its own, but could be a potential outcome of {atom.text}",
                atom,
                f"write {atom.text}({digit}) throughout for a potential outcome, or else {atom.text}{digit}",
            )

    def power_or_world(self, atom: Atom) -> InputError:
        name = atom.text
        advice = f"write {name} {name} for a square, or name the treatment, as in {name}^{{a=2}}"
        return self.error("this could be a power or a world", atom, advice)

    def has_digit_worlds(self, atom: Atom) -> bool:
        """Whether `Y_0` and `Y_1` stand beside a plain `Y` and a treatment, and no other subscript
        is used.
        """
        for usage in dict.fromkeys((self.section, self.document)):
            is_possible, has_plain, is_paired = _digit_scripts(stem(atom), usage)
            if not is_possible:
                return False
            if (has_plain or (is_paired and self.is_document)) and treatments.votes(stem(atom), usage):
                return True
        return False

    def lowered_world(
        self, atom: Atom, name: str, script: Notation, items: list[Notation], scope: Scope
    ) -> list[Notation]:
        """The settings in a subscript, or nothing if it is no world."""
        items = [letter for item in items for letter in self.unglued_settings(item)]
        has_other_world = bool(atom.sups) and self.is_raised_world(atom, raised_items(atom.sups[0]))
        if has_other_world or not all(map(_may_be_setting, items)):
            return []
        if any(isinstance(item, Infix) for item in items):
            return [] if self.is_document and stem(atom) in self.section.labelled else items
        letters = [found[0] for item in items if (found := applied(item))]
        indices = {*scope.indices, *self.context.indices, *(self.chain.indices if self.names.is_open else ())}
        if any(letter.text in indices for letter in letters):
            return []
        if letters and not self.is_document and isinstance(script, Bracket):
            return (
                []
                if any(is_capital(atom) and atom.is_bare and not self.find(atom.text) for atom in letters)
                else items
            )
        if not letters or all(is_capital(atom) and not atom.is_bare for atom in letters):
            uses = self.document.of(atom)
            is_elsewhere = self.is_document and any(
                use.argument or use.atom.sups for use in uses if use.role == "mean"
            )
            is_outcome = self.is_outcome(atom) and not is_elsewhere
            is_outcome = is_outcome or (
                bool(self.find(name)) if not self.names.is_open else self.has_digit_worlds(atom)
            )
            is_binary = all(numeral_of(item) in ("0", "1", None) for item in items) or not self.is_document
            return (
                items
                if is_capital(atom) and is_binary and (is_outcome or (letters and len(items) > 1))
                else []
            )
        if not (self.find(name) or (self.names.is_open and len(atom.text.rstrip("0123456789")) == 1)):
            return []
        has_small = not all(map(is_capital, letters))
        return items if has_small and all(self.names_a_treatment(name, atom) for name in letters) else []

    def names_a_treatment(self, letter: Atom, outcome: Atom) -> bool:
        if is_capital(letter):
            return (
                not letter.is_bare
                and (self.is_variable(letter.text) or self.is_document)
                and len(letter.text) == 1
            )
        if (
            not self.is_variable(letter.text)
            or letter.text in self.document.indices
            or (letter.text in self.chain.bound and "∏" in self.chain.head_names)
            or stem(letter) == stem(outcome)
        ):
            return False
        if self.find(letter.text) and not self.names.is_open:
            return True
        uses = self.section.of(letter)
        is_event = any(is_capital(use.atom) and use.role in ("event", "member") for use in uses)
        if letter.text in COUNTERS and (not is_event or (letter.text in "ijkn" and self.is_document)):
            return bool(self.find(letter.text)) and letter.text in "lm"
        siblings = (compact(script) for use in self.section.of(outcome) for script in use.atom.subs)
        is_family = any(text.isdigit() and int(text) > 1 for text in siblings)
        has_bare = any(not use.atom.subs and use.role != "number" for use in self.section.of(outcome))
        return not self.is_document or (has_bare and not is_family and not is_greek(outcome))

    def unglued_settings(self, item: Notation) -> list[Notation]:
        """The `x` and `m` of `Y_{xm}`, or of `Y_{xM_{x'}}`."""
        if not (
            isinstance(item, Atom)
            and 1 < len(item.text) <= 3
            and item.text[0].islower()
            and item.text.isalpha()
        ):
            return [item]
        if self.is_variable(item.text) or not all(map(self.is_variable, item.text)):
            return [item]
        return [
            *(Atom(each, start=item.start, end=item.end) for each in item.text[:-1]),
            replace(item, text=item.text[-1]),
        ]

    def is_raised_world(self, atom: Atom, items: Sequence[Notation]) -> bool:
        if not items or not all(map(_may_be_setting, items)) or compact(items[0]) in OBSERVED:
            return False
        if any(isinstance(item, Infix) for item in items):
            return True
        letters = [found[0] for item in items if (found := applied(item))]
        if any(
            atom.text in self.context.indices
            or (len(atom.text.rstrip("0123456789")) > 1 and not self.is_variable(atom.text))
            for atom in letters
        ):
            return False
        if not self.is_document:
            return all(
                not is_capital(atom) or not atom.is_bare or self.is_variable(atom.text) or atom.text in "AD"
                for atom in letters
            )
        if not letters:
            return self.is_outcome(atom)
        capitals = (name for name in letters if is_capital(name) and name.is_bare and name.text not in "AD")
        if any(stem(name) not in self.document.variables for name in capitals):
            return False  # a label, as the B of `U^B` for "before"
        return is_capital(atom) and all(
            self.is_outcome(atom)
            or (name.text in "adzAD" or (self.is_variable(name.text) and name.text not in "ijkntT"))
            for name in letters
        )

    def is_world(self, atom: Atom, argument: Bracket) -> bool:
        """Whether the bracket after a name holds settings, as in `Y(1)` and `Y(a, M(0))`."""
        items = split(argument.body)
        if argument.opener != "(" or not items or not all(map(_may_be_setting, items)):
            return False
        if self.is_outcome(atom):
            return True
        names = [found for item in items if (found := applied(item))]
        if any(is_capital(name) and name.is_bare and not inner and not name.marks for name, inner in names):
            return False
        if not self.is_document:
            return True
        is_function = any(use.role == "number" and use.argument for use in self.chain.of(atom))
        is_function = is_function and any(bracket for _, bracket in self.chain.heads)
        return (
            is_capital(atom)
            and len(atom.text) != 2
            and not is_function
            and all(len(name.text.rstrip("0123456789")) == 1 and not is_greek(name) for name, _ in names)
        )
