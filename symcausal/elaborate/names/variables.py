"""The variable that a name stands for, and the world that it is in."""

from collections.abc import Sequence
from dataclasses import replace

from symcausal.base import limits
from symcausal.base.allowance import charge
from symcausal.elaborate.context import Reference, Scope
from symcausal.elaborate.names import treatments
from symcausal.elaborate.names.scripts import OBSERVED, ScriptReader
from symcausal.elaborate.reader import COUNTERS
from symcausal.elaborate.survey.atoms import (
    TWO_SETTINGS,
    UNIT_LETTERS,
    applied,
    is_capital,
    is_greek,
    raised_items,
    stem,
    subscripts,
    without_unit,
)
from symcausal.expr.names import fold
from symcausal.expr.nodes import Constant, Event, Events, Outcome, Symbol, Value
from symcausal.expr.values import numeral
from symcausal.syntax.notation import (
    Atom,
    Bracket,
    Infix,
    Notation,
    Run,
    Signed,
    numeral_of,
    split,
    ungrouped,
)
from symcausal.syntax.spelling import accented, compact, scripted


def _binary_digits(item: Notation) -> list[Notation]:
    """The two settings of `Y^{10}`."""
    digits = numeral_of(item)
    return [Atom(digit, "NUMBER") for digit in digits] if digits in TWO_SETTINGS and digits else [item]


def _is_of_another_unit(name: Atom, outcome: Atom) -> bool:
    first, second = ({*map(compact, subscripts(atom))} & {*UNIT_LETTERS} for atom in (name, outcome))
    return bool(first and second and first != second)


class VariableReader(ScriptReader):
    """Reads the trees of one chain."""

    def reference(self, atom: Atom, argument: Bracket | None, scope: Scope) -> Reference:
        """The variable that a name is or is a value of, and its world."""
        if self.is_document and stem(atom) in ("pa", "parents"):
            self.abstract(f"{compact(atom)} was read as a variable of its own")
        if argument is None and not (atom.subs or atom.sups):
            key = atom.text, atom.marks, atom.font, atom.accents
            if scope.aliases:
                return self.unscripted(atom, scope)
            return self.notes.references.get(key) or self.notes.references.setdefault(
                key, self.unscripted(atom, scope)
            )
        is_numbered = argument is None and not atom.sups and len(atom.subs) == 1 and not is_capital(atom)
        if not (is_numbered and numeral_of(atom.subs[0])) or scope.depth > limits.NESTING:
            return self.scripted_reference(atom, argument, scope)
        # A small letter's numeral is no world, so the name means the same wherever it stands.
        numbered = atom.text, atom.marks, atom.font, atom.accents, compact(atom.subs[0]), type(atom.subs[0])
        return self.notes.references.get(numbered) or self.notes.references.setdefault(
            numbered, self.scripted_reference(atom, None, scope)
        )

    def scripted_reference(self, atom: Atom, argument: Bracket | None, scope: Scope) -> Reference:
        name, marks = self.stem_of(atom), atom.marks
        if scope.depth > limits.NESTING:
            raise self.error(f"nested more than {limits.NESTING} deep", atom, code="limit")
        if stem(atom) in self.partitions and len(items := subscripts(atom)) == 1 and argument is None:
            return self.counted_value(self.symbol(name, "", atom).variable, items[0], scope)
        has_world = (scope.is_set and self.is_document) or (
            argument is not None and all(map(numeral_of, split(argument.body)))
        )
        name, below, settings = self.with_subscripts(name, atom, scope, has_world)
        if settings and atom.has_late_marks and not atom.sups and isinstance(last := settings[-1], Atom):
            if not (is_capital(atom) or self.is_document):
                raise self.error("the mark could belong to either letter", atom, "write y_{x'} or y'_{x}")
            settings[-1], marks = replace(last, marks=last.marks + marks), ""
        value: Value | None = None
        for script in atom.sups:
            head, inside = applied(ungrouped(script)) or (None, None)
            is_action = head and inside and head.text == "do"
            items = without_unit(raised_items(inside if is_action and inside else script), self.unit)
            if (
                self.is_document
                and not (is_capital(atom) or self.is_outcome(atom))
                and (digits := numeral_of(script))
                and not (is_greek(atom) and digits == "2")  # a variance
                and not self.has_numbered_copies(atom)
            ):
                value = numeral(digits)  # a^0 and a^1, as books on networks write values
            elif not self.is_document and compact(script) == "2" and not (self.is_outcome(atom) or settings):
                raise self.power_or_world(atom)
            elif not settings and self.is_raised_world(atom, items):
                settings = [digit for item in items for digit in _binary_digits(item)]
            elif items and not (
                compact(script) in OBSERVED and (self.is_outcome(atom) or self.has_digit_worlds(atom))
            ):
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
        symbol = self.symbol(name, marks, atom)
        self.note_indices(symbol, stem(atom), below, scope)
        return Reference(
            symbol, self.world(atom, symbol.variable, settings, scope) if settings else (), value
        )

    def has_numbered_copies(self, atom: Atom) -> bool:
        """Whether `x^1` and `x^2` are variables and not values: a term has both, or one is summed."""
        below = list(map(compact, atom.subs))
        raised = [
            (use, digits)
            for use in self.chain.of(atom)
            if use.atom.sups and (digits := numeral_of(use.atom.sups[0]))
            if list(map(compact, use.atom.subs)) == below
        ]
        events = {(use.term, digits) for use, digits in raised if use.role == "event"}
        # A differential is surveyed as a number.
        is_integrated = "∫" in self.chain.head_names and (
            any(use.role == "number" for use, _ in raised)
            or any(use.atom.sups for use in self.chain.of(f"d{atom.text}"))
        )
        is_summed = any(use.role == "bound" for use, _ in raised)
        return is_summed or is_integrated or len({term for term, _ in events}) < len(events)

    def unscripted(self, atom: Atom, scope: Scope) -> Reference:
        name, marks = self.stem_of(atom), atom.marks
        if marks and self.is_marked_variable(atom):
            name, marks = name + marks, ""
        self.notes.families.setdefault(name.casefold(), set()).add("")
        symbol = scope.aliases.get(name + marks) or self.symbol(name, marks, atom)
        self.found.members.setdefault(name.casefold(), {})[symbol] = None
        return Reference(symbol)

    def note_indices(self, symbol: Symbol, family: str, items: Sequence[Notation], scope: Scope) -> None:
        places = [self.index(item, scope) for item in items]
        self.found.places.setdefault(family, set()).update(filter(None, places))
        if len(places) == 1 and places[0]:
            self.found.cuts.setdefault(family, set()).update((places[0], places[0].plus(1)))
        script = ",".join([str(place or compact(item)) for place, item in zip(places, items, strict=True)])
        self.notes.families.setdefault(family, set()).add(script)
        self.found.members.setdefault(family, {})[symbol] = None
        for place in places:
            if place and place.letter in scope.aliases:
                self.found.samples.setdefault(place.letter, {})[symbol] = None

    def world(self, atom: Atom, outcome: str, items: Sequence[Notation], scope: Scope) -> Events:
        # Subscripts take several frames of every later recursion.
        inner = scope._replace(depth=scope.depth + 10, in_mean=False, small_is_random=False)
        named = [self.treatment_in(item, outcome, inner) for item in items]
        names = [name for name in named if name]
        if len(names) < len(named):
            names = self.treatments_of(atom, outcome, named)
        self.signatures[outcome, tuple(names)] = None
        charge(len(self.signatures) // 8)  # each outcome's names are looked up among them all
        if len(set(names)) < len(names):
            raise self.error(f"{next(name for name in names if names.count(name) > 1)} is set twice", atom)
        settings = []
        for name, item in zip(names, items, strict=True):
            value = item.parts[1] if isinstance(item, Infix) else None
            if isinstance(value, Run | Signed) and not (self.is_document or numeral_of(value)):
                head, _ = applied(value) or (None, None)
                if head is None or head.text != name:
                    advice = f"write a policy after the bar, as in E[{outcome}|do({compact(item)})]"
                    raise self.error("a potential outcome sets a variable to a value", item, advice)
                item = value  # as in Y(M=M(0))
            found = applied(item)
            if isinstance(item, Infix) or found is None:
                settings.append(
                    Event(name, self.value(name, item.parts[1] if isinstance(item, Infix) else item, inner))
                )
            elif self.is_nested(found[0], found[1], name):
                self.signatures.setdefault((name, tuple(other for other in names if other != name)))
                nested = self.reference(*found, inner)
                if (
                    nested.world
                    and not nested.symbol.mark
                    and not self.is_draw(atom, name, len(settings), len(names))
                ):
                    settings.append(Event(name, Outcome(name, nested.world)))
                elif (
                    nested.world or found[1] or not self.is_observed(found[0])
                ):  # to set a variable to itself changes nothing
                    self.abstract(f"{compact(item)} was read as a fixed value")
                    settings.append(Event(name, Constant(compact(item))))
            else:
                settings.append(Event(name, self.value(name, found[0], inner)))
        self.found.settings.update(value for _, value, _ in settings if type(value) is Symbol)
        return tuple(settings)

    def is_draw(self, outcome: Atom, name: str, position: int, count: int) -> bool:
        """Whether the `G_a` of `Y(a,G_a)` is a value for the mediator that other formulas have there."""
        written = treatments.written_treatments(stem(outcome), self.document) if self.is_document else []
        others = {stem(other) for names in written if len(names) == count and (other := names[position])}
        return (
            bool(others - {fold(name)})
            and not any(
                use.role in ("event", "member") and use.is_condition for use in self.document.of(name)
            )
            and fold(name) not in ("m", "d")
        )

    def is_observed(self, name: Atom) -> bool:
        """Whether a name in a world is an observed variable. The `G_1` of `Y_{1,G_1}` may be a draw."""
        if not (self.names.is_open and without_unit(subscripts(name), self.unit)):
            return True
        uses = (use for use in self.document.of(name) if use.role in ("event", "member", "number"))
        return any(use.is_condition or use.role != "event" or use.value for use in uses)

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
            assumed = (atom for other, names in self.signatures if other == outcome for atom in names)
            if name.subs and (same := next((each for each in assumed if fold(each) == stem(name)), None)):
                return same  # the a_1 of Y(a_1), where the treatment is A and there is no A1
            if self.is_document and name.is_bare:
                owners = (
                    treatments.owner_of(name.text, usage)
                    for usage in (self.chain, self.section, self.document)
                )
                owner = next(filter(None, owners), None)
                if owner is None and (self.is_outcome(Atom(outcome)) and name.text in COUNTERS):
                    return None
                name = (
                    replace(owner, marks="", sups=(), font=name.font)
                    if owner and stem(owner) != stem(name)
                    else name
                )
        if (
            found[1] is None
            and (isinstance(item, Infix) or all(map(numeral_of, name.subs)))
            and (not (is_capital(name) and name.subs and not isinstance(item, Infix)))
        ):
            return self.reference(replace(name, sups=(), marks=""), None, scope).symbol.variable
        whole = self.with_subscripts(self.stem_of(name), name, scope)[0]
        return self.symbol(whole, "", name).variable

    def treatments_of(self, atom: Atom, outcome: str, named: Sequence[str | None]) -> list[str]:
        """The treatment at each place of a subscript, given those that are named. Asks if it is unclear."""

        def fits(names: Sequence[str | None]) -> bool:
            pairs = zip(named, names, strict=False)
            return len(names) == len(named) and outcome not in names and all(a in (None, b) for a, b in pairs)

        def variable(name: Atom) -> str | None:
            charge(3)
            whole = self.with_subscripts(accented(name), replace(name, sups=()), Scope())[0]
            return self.names.variable(whole) if self.names.is_open else self.find(whole)

        known = [(other, names) for other, names in self.signatures if fits(names)]
        found = list(dict.fromkeys(names for other, names in known if other == outcome))
        for usage in () if found else dict.fromkeys((self.chain, self.section, self.document)):
            written = (
                tuple(variable(atom) if atom else None for atom in names)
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
                for each in treatments.candidates(stem(atom), self.chain, self.context)
                if not _is_of_another_unit(each, atom) and (name := variable(each))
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
                for written_names in treatments.written_treatments(stem(atom), self.section):
                    places = {(at, variable(name)) for at, name in enumerate(written_names) if name}
                    found = [names for names in found if places <= set(enumerate(names))] or found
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
        # A graph with a D or an A leaves it open whether the step's other variable is the one that is set.
        ranks = list(map(treatments.unusualness, options))
        is_unclear = (
            self.context.graph and len(named) == 1 and not is_written and ranks[:1] > sorted(ranks)[:1]
        )
        if found and self.is_document and not is_unclear:
            rivals = (
                name
                for name in options[1:]
                if "," in name
                or (
                    name.casefold() in self.chain.variables
                    and (
                        is_written
                        or treatments.is_rival(name, options[0], stem(atom), self.section, self.chain)
                    )
                )
            )
            readings = {f"{outcome}'s treatment is {name}": name for name in [options[0], *rivals][:3]}
            if any(name.casefold() in self.chain.variables for name in set(options) - {*readings.values()}):
                self.abstract(f"{outcome}'s treatment was taken to be {options[0]}")
            return list(found[options.index(readings[self.choose(f"treatment {stem(atom)}", *readings)])])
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
        return any(
            len(side) == len(names) and side[-1] and stem(side[-1]) == fold(names[-1]) for side in written
        )
