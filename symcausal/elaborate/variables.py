"""What a name's scripts mean: part of the name, an index, a unit or a world. This is the one place that decides."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from symcausal.base import limits
from symcausal.base.errors import InputError, listing
from symcausal.base.source import Source
from symcausal.elaborate import treatments
from symcausal.elaborate.context import ChainFacts, Context, Index, Notes, Scope, Signature
from symcausal.elaborate.usage import (
    Usage,
    applied,
    is_capital,
    is_greek,
    script_items,
    stem,
    subscripts,
    without_unit,
)
from symcausal.expr.names import ACCENT_MARKS, FONT_MARKS, fold
from symcausal.expr.nodes import Constant, Event, Events, Expr, Outcome, Symbol, Value
from symcausal.expr.values import TRUTH, numeral
from symcausal.syntax.notation import (
    Atom,
    Bracket,
    Infix,
    Node,
    Notation,
    Run,
    Signed,
    factors,
    numeral_of,
    plain_name,
    split,
    unbracketed,
    ungrouped,
)
from symcausal.syntax.spelling import accented, compact, scripted

RESOLVED = "INDEX"  # the kind of an atom that spells an `Index`
_COUNTERS = frozenset("ijklmnt")  # letters that are indices unless a capital says otherwise
_OBSERVED = ("obs", "o", "observed")
_LOGICAL = {"true": "1", "false": "0", "True": "1", "False": "0", "T": "1", "F": "0", "tr": "1", "fa": "0"}


class Reference(NamedTuple):
    """A name, resolved. `value` is set where the name itself says which value, as `B_2` of a partition does."""

    symbol: Symbol
    world: Events = ()
    value: Value | None = None


class VariableReader(ABC):
    """Reads the trees of one chain."""

    def __init__(self, context: Context, chain: Usage, known: ChainFacts, choices: Mapping[str, str]) -> None:
        self.context, self.names, self.is_document = context, context.names, context.is_document
        self.chain, self.section = chain, context.section or chain
        self.document = context.document or self.section
        self.known, self.found, self.choices = known, ChainFacts(), choices
        self.definitions = context.definitions
        self.signatures: dict[Signature, None] = dict.fromkeys([*self.names.signatures, *context.signatures])
        self.source, self.notes = Source(""), Notes()
        self._words: dict[tuple[str, str], Constant] = {}

    @abstractmethod
    def expression(self, node: Notation, scope: Scope) -> Expr: ...

    def error(
        self, message: str, node: Node, advice: str | None = None, code: str = "notation"
    ) -> InputError:
        return InputError(message, self.source.place(node.start, max(node.end, node.start + 1)), advice, code)

    def choose(self, doubt: str, *readings: str) -> str:
        """One of several readings, the first unless another was asked for. Each is described in words."""
        self.notes.choices[doubt] = list(readings)
        return self.choices[doubt] if self.choices.get(doubt) in readings else readings[0]

    def abstract(self, why: str) -> None:
        self.notes.abstraction = self.notes.abstraction or why

    def find(self, spelling: str) -> str | None:
        """The declared variable of that name. In a document with no graph, none is."""
        if self.is_document and self.names.is_open:
            return None
        return spelling if self.names.has_twin(spelling) else self.names.find(spelling)

    def is_variable(self, spelling: str) -> bool:
        return bool(self.find(spelling)) or (
            self.names.is_open and spelling.casefold() in self.section.variables
        )

    def symbol(self, spelling: str, marks: str, node: Node) -> Symbol:
        try:
            return self.names.symbol(spelling, marks)
        except InputError as error:
            raise error.at(self.source.place(node.start, node.end)) from None

    def stem_of(self, atom: Atom) -> str:
        """The name before its scripts. A font is part of it only where the chain has that name in another too."""
        font, text = atom.font if atom.font in FONT_MARKS else "", accented(atom)
        whole = " ".join([text.casefold(), *map(compact, atom.subs)])
        self.found.fonts.setdefault(whole, set()).add(font)
        if atom.font == "unknown":
            if not self.is_document:
                raise self.error(f"unknown LaTeX command {atom.text}", atom, code="unknown-command")
            self.abstract(f"the command {atom.text} isn't defined, and was read as a name")
            return text[1:]
        if font and len(self.known.fonts.get(whole, ())) > 1:
            self.notes.is_lowered = True
            self.abstract(f"{text} is written in two fonts, and one may stand for a set that holds the other")
            return text[0] + FONT_MARKS[font] + text[1:]
        return text

    def index(self, node: Notation, scope: Scope) -> Index | None:
        node = ungrouped(node)
        if isinstance(node, Atom) and node.kind == RESOLVED:
            letter = node.text[0].strip("-0123456789")
            return Index(letter, int(node.text[len(letter) :] or 0))
        if (digits := numeral_of(node)) and digits.isdigit() and len(digits) < 6:
            return Index("", int(digits))
        if isinstance(node, Signed) and len(node.parts) == 2 and not node.signs[0]:
            first, second = (self.index(part, scope) for part in node.parts)
            return (
                first.plus(int(f"{node.signs[1]}{second.offset}"))
                if first and second and not second.letter
                else None
            )
        name = plain_name(node) or ""
        return scope.indices.get(name, Index(name)) if len(name) == 1 and name.isalpha() else None

    def script_text(self, items: Sequence[Notation], scope: Scope) -> str:
        return ",".join(str(self.index(item, scope) or compact(item)) for item in items)

    @cached_property
    def unit(self) -> str | None:
        """The letter that only says which unit is meant, unless this chain sums over units or compares two."""
        letter = self.chain.unit or self.document.unit
        if (
            letter is None
            or letter in self.chain.bound
            or letter in self.context.indices
            or self.find(letter)
        ):
            return None
        others = {"i", "j", f"{letter}'", f"-{letter}", f"{letter}+1", f"{letter}-1"} - {letter}
        uses = (use for use in self.chain.uses if use.role != "bound")
        return (
            None if any(compact(item) in others for use in uses for item in subscripts(use.atom)) else letter
        )

    @cached_property
    def partitions(self) -> frozenset[str]:
        """The stems whose subscript counts their values, as in `sum_i P(A|B_i) P(B_i)`."""
        if (
            not self.chain.bound
            or any(head.text == "∏" for head, _ in self.chain.heads)
            or self.chain.of("log")
        ):
            return frozenset()
        found = set()
        for letter in self.chain.bound:
            uses = [use for use in self.chain.uses if use.role in ("event", "value", "mean")]
            is_counter = letter in _COUNTERS or (
                self.is_document and letter.casefold() not in self.section.events
            )
            if not is_counter or self.find(letter) or any(plain_name(use.atom) == letter for use in uses):
                continue
            indexed = [use for use in uses if letter in map(compact, subscripts(use.atom))]
            stems = {stem(use.atom) for use in indexed}
            is_counted = all(
                use.role != "mean" and not use.value and len(subscripts(use.atom)) == 1 for use in indexed
            )
            if len(stems) == 1 and is_counted and letter not in self.chain.indices:
                others = (
                    use for use in self.chain.of(min(stems)) if use.role == "event" and not use.atom.subs
                )
                found |= stems if all(use.value or use.is_negated for use in others) else set()
        return frozenset(found)

    def is_outcome(self, atom: Atom) -> bool:
        return stem(atom) in self.document.outcomes or any(
            fold(name) == stem(atom) for name, _ in self.signatures
        )

    def reference(self, atom: Atom, argument: Bracket | None, scope: Scope) -> Reference:
        """The variable that a name is or is a value of, and its world."""
        name, marks = self.stem_of(atom), atom.marks
        if argument is None and not (atom.subs or atom.sups):
            if marks and self.is_marked_variable(atom):
                name, marks = name + marks, ""
            self.notes.families.setdefault(name.casefold(), set()).add("")
            return Reference(scope.aliases.get(name + marks) or self.symbol(name, marks, atom))
        if scope.depth > limits.NESTING:
            raise self.error(f"nested more than {limits.NESTING} deep", atom, code="limit")
        if stem(atom) in self.partitions and len(items := subscripts(atom)) == 1 and argument is None:
            return self.counted_value(self.symbol(name, "", atom).variable, items[0], scope)
        has_world = argument is not None and all(map(numeral_of, split(argument.body)))
        name, below, settings = self.with_subscripts(name, atom, scope, has_world)
        if settings and atom.has_late_marks and not atom.sups and isinstance(last := settings[-1], Atom):
            if not (is_capital(atom) or self.is_document):
                raise self.error("the mark could belong to either letter", atom, "write y_{x'} or y'_{x}")
            settings[-1], marks = replace(last, marks=last.marks + marks), ""
        value: Value | None = None
        for script in atom.sups:
            items = without_unit(split(unbracketed(script)), self.unit)
            if (
                self.is_document
                and not (is_capital(atom) or self.is_outcome(atom))
                and (digits := numeral_of(script))
            ):
                value = numeral(digits)  # a^0 and a^1, as books on networks write values
            elif not settings and self.is_raised_world(atom, items):
                settings = items
            elif items and not (compact(script) in _OBSERVED and (self.is_outcome(atom) or self.is_document)):
                text = self.script_text(items, scope)
                name += scripted("^", f"({text})" if isinstance(ungrouped(script), Bracket) else text)
                below = [*below, *items]
        if argument is not None:
            if settings or not self.is_world(atom, argument):
                name += compact(argument)
                self.abstract(f"{name} was read as a variable of its own")
            else:
                settings = without_unit(split(argument.body), self.unit)
        if marks and self.is_marked_variable(atom):
            name, marks = name + marks, ""
        if stem(atom) in ("pa", "parents") and self.is_document:
            self.abstract(f"{name} was read as a variable of its own")
        symbol = self.symbol(name, marks, atom)
        self.note_indices(symbol, stem(atom), below, scope)
        return Reference(
            symbol, self.world(atom, symbol.variable, settings, scope) if settings else (), value
        )

    def note_indices(self, symbol: Symbol, family: str, items: Sequence[Notation], scope: Scope) -> None:
        places = [self.index(item, scope) for item in items]
        if len(places) == 1 and places[0]:
            self.found.cuts.setdefault(family, set()).update((places[0], places[0].plus(1)))
        self.notes.families.setdefault(family, set()).add(self.script_text(items, scope))
        for place in places:
            if place and place.letter in scope.aliases:
                self.found.samples.setdefault(place.letter, {})[symbol] = None

    def counted_value(self, variable: str, item: Notation, scope: Scope) -> Reference:
        place = self.index(item, scope)
        if place and not place.letter:
            return Reference(Symbol(variable), (), Constant(str(place.offset)))
        alias = scope.aliases.get(compact(item))
        return Reference(Symbol(variable), (), alias or Symbol(variable, f"_{place or compact(item)}"))

    def is_marked_variable(self, atom: Atom) -> bool:
        """Whether `S'` or `Y^*` is a variable of its own, and not another value."""
        if self.find(atom.text + atom.marks):
            return True
        if not self.names.is_open or atom.font == "quoted":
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
        """The name with the subscripts that are part of it, those subscripts, and the ones that are settings."""
        scripts, below = list(atom.subs), list[Notation]()
        for count in range(len(scripts), 0, -1):
            whole = name + "".join(scripted("_", compact(script)) for script in scripts[:count])
            if self.find(whole) and (
                isinstance(last := scripts[count - 1], Atom)
                or not (self.names.is_open and compact(last).islower())
            ):
                self.refuse_if_also_outcome(atom, whole)
                name, scripts, below = whole, scripts[count:], [ungrouped(own) for own in scripts[:count]]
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
        if self.names.is_open and is_capital(atom) and whole == f"{atom.text}_{digit}" and digit in "01":
            if self.has_digit_worlds(atom) and not self.names.signatures and not self.is_outcome(atom):
                raise self.error(
                    f"{whole} was read as a variable of its own, but could be a potential outcome of {atom.text}",
                    atom,
                    f"write {atom.text}({digit}) throughout for a potential outcome, or else {atom.text}{digit}",
                )

    def has_digit_worlds(self, atom: Atom) -> bool:
        """Whether `Y_0` and `Y_1` stand beside a plain `Y` and a treatment, and no other subscript is used."""
        for usage in dict.fromkeys((self.section, self.document)):
            uses = [use for use in usage.of(atom) if use.role in ("mean", "event", "member")]
            scripts = [
                [compact(own) for own in without_unit(subscripts(use.atom), usage.unit)] for use in uses
            ]
            digits = {own[0] for own in scripts if len(own) == 1 and not own[0].isalpha()}
            if not digits <= {"0", "1"} or any(
                use.argument or "0" in map(compact, use.atom.sups) for use in uses
            ):
                return False
            is_paired = len(digits) == 2 and any(use.role == "member" for use in uses) and self.is_document
            if ([] in scripts or is_paired) and treatments.votes(stem(atom), usage):
                return True
        return False

    def lowered_world(
        self, atom: Atom, name: str, script: Notation, items: list[Notation], scope: Scope
    ) -> list[Notation]:
        """The settings in a subscript, or nothing if it is no world."""
        items = [letter for item in items for letter in self.unglued_settings(item)]
        has_other_world = bool(atom.sups) and self.is_raised_world(
            atom, list(split(unbracketed(atom.sups[0])))
        )
        if has_other_world or not all(map(_may_be_setting, items)):
            return []
        if any(isinstance(item, Infix) for item in items):
            return items
        letters = [found[0] for item in items if (found := applied(item))]
        indices = {*scope.indices, *self.context.indices, *(self.chain.indices if self.names.is_open else ())}
        if any(letter.text in indices for letter in letters):
            return []
        if letters and not self.is_document and isinstance(script, Bracket):
            return (
                []
                if any(is_capital(own) and own.is_bare and not self.find(own.text) for own in letters)
                else items
            )
        if not letters or all(is_capital(own) and not own.is_bare for own in letters):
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
        return items if has_small and all(self.names_a_treatment(own, atom) for own in letters) else []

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
            or (letter.text in self.chain.bound and any(head.text == "∏" for head, _ in self.chain.heads))
            or stem(letter) == stem(outcome)
        ):
            return False
        if self.find(letter.text) and not self.names.is_open:
            return True
        uses = self.section.of(letter)
        is_event = any(is_capital(use.atom) and use.role in ("event", "member") for use in uses)
        if letter.text in _COUNTERS and (not is_event or (letter.text in "ijkn" and self.is_document)):
            return bool(self.find(letter.text)) and letter.text in "lm"
        siblings = (compact(own) for use in self.section.of(outcome) for own in use.atom.subs)
        is_family = any(own.isdigit() and int(own) > 1 for own in siblings)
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
            *(Atom(own, start=item.start, end=item.end) for own in item.text[:-1]),
            replace(item, text=item.text[-1]),
        ]

    def is_raised_world(self, atom: Atom, items: Sequence[Notation]) -> bool:
        if not items or not all(map(_may_be_setting, items)) or compact(items[0]) in _OBSERVED:
            return False
        if any(isinstance(item, Infix) for item in items):
            return True
        letters = [found[0] for item in items if (found := applied(item))]
        if any(
            own.text in self.context.indices
            or (len(own.text.rstrip("0123456789")) > 1 and not self.is_variable(own.text))
            for own in letters
        ):
            return False
        if not self.is_document:
            return all(
                not is_capital(own) or not own.is_bare or self.is_variable(own.text) or own.text in "AD"
                for own in letters
            )
        if not letters:
            return self.is_outcome(atom)
        return is_capital(atom) and all(
            self.is_outcome(atom)
            or (own.text in "adzAD" or (self.is_variable(own.text) and own.text not in "ijkntT"))
            for own in letters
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

    def world(self, atom: Atom, outcome: str, items: Sequence[Notation], scope: Scope) -> Events:
        # Subscripts take several frames of every later recursion.
        inner = scope._replace(depth=scope.depth + 10, in_mean=False, small_is_random=False)
        named = [self.treatment_in(item, outcome, inner) for item in items]
        names = [name for name in named if name]
        if len(names) < len(named):
            names = self.treatments_of(atom, outcome, named)
        self.signatures[outcome, tuple(names)] = None
        if len(set(names)) < len(names):
            raise self.error(f"{next(name for name in names if names.count(name) > 1)} is set twice", atom)
        settings = []
        for name, item in zip(names, items, strict=True):
            found = applied(item)
            if isinstance(item, Infix) or found is None:
                settings.append(
                    Event(name, self.value(name, item.parts[1] if isinstance(item, Infix) else item, inner))
                )
            elif self.is_nested(found[0], found[1], name):
                self.signatures.setdefault((name, tuple(other for other in names if other != name)))
                nested = self.reference(*found, inner)
                # Setting a variable to what it would be anyway changes nothing.
                settings += [Event(name, Outcome(name, nested.world))] if nested.world else []
            else:
                settings.append(Event(name, self.value(name, found[0], inner)))
        return tuple(settings)

    def is_nested(self, name: Atom, argument: Bracket | None, variable: str) -> bool:
        if argument is not None or (is_capital(name) and not name.marks):
            return True
        scripts = [item for script in name.subs + name.sups for item in split(ungrouped(script))]
        is_whole = not name.sups and fold(name.text + "".join(map(compact, name.subs))) == fold(variable)
        return not is_whole and any(not numeral_of(item) and not self.is_document for item in scripts)

    def treatment_in(self, item: Notation, outcome: str, scope: Scope) -> str | None:
        """The variable that one place of a subscript sets. A bare numeral doesn't say."""
        found = applied(item.parts[0] if isinstance(item, Infix) else item)
        if found is None:
            return None
        name = found[0]
        if alias := scope.aliases.get(compact(name)):
            return alias.variable if not alias.mark.startswith("#index") else None
        if (
            not isinstance(item, Infix)
            and not is_capital(name)
            and not self.find(name.text + "".join(map(compact, name.subs)))
        ):
            assumed = (own for other, names in self.signatures if other == outcome for own in names)
            if name.subs and (same := next((own for own in assumed if fold(own) == stem(name)), None)):
                return same  # the a_1 of Y(a_1), where the treatment is A and there is no A1
            if self.is_document and name.is_bare:
                owners = (
                    treatments.owner_of(name.text, usage)
                    for usage in (self.chain, self.section, self.document)
                )
                owner = next(filter(None, owners), None)
                if owner is None and (self.is_outcome(Atom(outcome)) and name.text in _COUNTERS):
                    return None
                name = (
                    replace(owner, marks="", sups=(), font=name.font)
                    if owner and stem(owner) != stem(name)
                    else name
                )
        if found[1] is None and (isinstance(item, Infix) or all(map(numeral_of, name.subs))):
            if not (is_capital(name) and name.subs and not isinstance(item, Infix) and self.is_outcome(name)):
                return self.reference(replace(name, sups=(), marks=""), None, scope).symbol.variable
        whole = self.with_subscripts(self.stem_of(name), name, scope)[0]
        return self.symbol(whole, "", name).variable

    def treatments_of(self, atom: Atom, outcome: str, named: Sequence[str | None]) -> list[str]:
        """The treatment at each place of a subscript, given those that are named. Asks if it is unclear."""

        def fits(names: Sequence[str | None]) -> bool:
            pairs = zip(named, names, strict=False)
            return len(names) == len(named) and outcome not in names and all(a in (None, b) for a, b in pairs)

        def variable(name: Atom) -> str | None:
            whole = self.with_subscripts(accented(name), replace(name, sups=()), Scope())[0]
            return self.names.variable(whole) if self.names.is_open else self.find(whole)

        known = [(other, names) for other, names in self.signatures if fits(names)]
        found = list(dict.fromkeys(names for other, names in known if other == outcome))
        for usage in () if found else dict.fromkeys((self.chain, self.section, self.document)):
            written = (
                tuple(variable(own) if own else None for own in names)
                for names in treatments.written_treatments(stem(atom), usage)
            )
            whole = (tuple(filter(None, names)) for names in written if all(names) and fits(names))
            found = found or list(dict.fromkeys(whole))
        is_written = bool(found)
        if not self.is_document:
            found = found or list(dict.fromkeys(names for _, names in known))
        if not found:
            options = [
                name
                for own in treatments.candidates(stem(atom), self.chain, self.context)
                if (name := variable(own))
            ]
            options = [name for name in dict.fromkeys(options) if name not in named and name != outcome]
            if graph := self.context.graph:
                options = treatments.causes_that_fit(
                    graph, outcome, list(filter(None, named)), options, self.section.variables
                )
            if named.count(None) == 1:
                found = [tuple(name or option for name in named) for option in options]
            elif self.is_document and len(options) > 1 == named.count(None) - 1:
                fills = (iter(pair) for pair in (options[:2], options[1::-1]))
                found = [tuple(name or next(fill) for name in named) for fill in fills]
                found.sort(key=lambda names: not self.is_nested_last(atom, names))
            if not found and self.names.is_open:
                self.abstract(f"nothing shows which treatment is set for {outcome}")
                found = [tuple(name or f"{treatments.UNNAMED}{at or ''}" for at, name in enumerate(named))]
                for name in found[0]:
                    self.names.variable(name)
        found.sort(
            key=lambda names: (
                self.is_document
                and len(names) == 1
                and fold(names[0]) not in self.chain.variables
                and is_written
            )
        )
        options = [",".join(names) for names in found]
        if len(found) == 1:
            return list(found[0])
        if found and self.is_document:
            likely = [
                own
                for own in options
                if own == options[0] or own.casefold() in self.chain.variables or "," in own
            ][:3]
            readings = [f"{outcome}'s treatment is {own}" for own in likely]
            return list(
                found[
                    options.index(likely[readings.index(self.choose(f"treatment {stem(atom)}", *readings))])
                ]
            )
        example = options[0].split(",")[0] if options else "A"
        raise self.error(
            f"which treatment is set for {outcome} here?"
            + (f" It could be {' or '.join(options[:6])}" if options else ""),
            atom,
            f"name it, as in {outcome}({example}=1) or {outcome}_{{{example}=1}}",
            "which-treatment",
        )

    def is_nested_last(self, outcome: Atom, names: Sequence[str]) -> bool:
        """Whether the last treatment is written so elsewhere, as the M of `Y(1,M(0))` is."""
        written = treatments.written_treatments(stem(outcome), self.document)
        return any(len(own) == len(names) and own[-1] and stem(own[-1]) == fold(names[-1]) for own in written)

    def takes(self, variable: str) -> str:
        return (
            f"{variable} takes {listing([value.text for value in self.context.domains.of(variable) or ()])}"
        )

    def value(self, variable: str, node: Notation, scope: Scope) -> Value:
        """What stands after `X=`."""
        declared, node = self.context.domains.of(variable), ungrouped(node)
        if digits := numeral_of(node):
            constant = numeral(digits)
        elif not isinstance(node, Atom):
            constant = Constant(" ".join(compact(part) for part in factors(node)))
        elif (place := scope.indices.get(compact(node))) and not place.letter:
            constant = Constant(str(place.offset))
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

    def named_value(self, variable: str, atom: Atom, scope: Scope) -> Value:
        declared = self.context.domains.of(variable) or ()
        below = without_unit(subscripts(atom), self.unit)
        is_counted = stem(atom) in self.partitions and len(below) == 1
        script = self.script_text(below, scope)
        is_glued = len(atom.subs) == 1 and script.replace(",", "") == compact(atom.subs[0])
        spelling = accented(atom) + (
            scripted("_", compact(atom.subs[0]) if is_glued else script) if below else ""
        )
        spelling += "".join(scripted("^", compact(own)) for own in atom.sups)
        alias = scope.aliases.get(spelling + atom.marks)
        if alias is not None and alias.variable == variable:
            return alias
        if is_counted:
            return self.counted_value(variable, below[0], scope).value or Symbol(variable)
        text = spelling + atom.marks
        matches = [own for own in declared if own.text == text] or [
            own for own in declared if fold(own.text) == fold(text)
        ]
        if matches:
            return matches[0] if len(matches) == 1 else Constant(text)
        if self.is_document and text in _LOGICAL and not (len(text) == 1 and variable.startswith(text)):
            logical = [own for own in declared if TRUTH.get(fold(own.text)) == int(_LOGICAL[text])]
            return logical[0] if logical else Constant(_LOGICAL[text])
        if fold(text) == fold(variable) or fold(spelling) == _unmarked(variable):
            return Symbol(variable, "" if fold(text) == fold(variable) else atom.marks)
        if not self.is_document and (symbol := self.own_value(variable, spelling, atom)):
            return symbol
        if not (self.is_document or declared or spelling.islower()) and spelling in self.names.variables:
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
        """Whether the `t` of `X=t` may be any value: it may if `X` also takes numerals, or `t` is used as a number."""
        if (
            len(atom.text) > 1
            or atom.font in ("quoted", "text")
            or not atom.text.isalpha()
            or atom.text in self.context.constants
        ):
            return False
        owners = {
            stem(use.atom) for use in self.chain.uses if use.value and compact(use.value) == compact(atom)
        }
        values = [use.value for name in owners for use in self.chain.of(name) if use.value]
        return any(map(numeral_of, values)) or (len(owners) == 1 and atom.text in self.chain.outside)


def _unmarked(variable: str) -> str:
    """A name without what marks it as random: a prime, a star, bold type or an underline."""
    return fold(variable.rstrip("'*")).replace(FONT_MARKS["bold"], "").replace(ACCENT_MARKS["underline"], "")


def _marks_of(node: Notation) -> str:
    return node.marks if isinstance(node, Atom) else ""


def _may_be_setting(item: Notation) -> bool:
    if isinstance(item, Infix):
        return item.signs == ("=",) and applied(item.parts[0]) is not None
    if isinstance(item, Run):
        found = applied(item)
        return bool(found and found[1] and found[1].opener == "(" and found[0].text not in ("P", "E"))
    return numeral_of(item) is not None or (
        isinstance(item, Atom) and item.kind == "NAME" and (item.text[0].isalpha() or item.font == "quoted")
    )
