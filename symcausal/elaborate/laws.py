"""The distribution that a term's own name gives it: `P_x`, `P_m`, `p_θ` or `q`."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from symcausal.elaborate.context import Scope
from symcausal.elaborate.events.conditions import ConditionReader
from symcausal.elaborate.events.conjunctions import Conjunction, Formula, both
from symcausal.elaborate.survey.atoms import applied, is_capital, is_greek, script_items, stem
from symcausal.elaborate.survey.usage import Usage
from symcausal.expr.nodes import Constant, Event, Events
from symcausal.syntax.heads import HEADS, PROBABILITY
from symcausal.syntax.notation import Atom, Infix, Notation, atoms_in, split, ungrouped
from symcausal.syntax.spelling import compact, text_of

LAW = "Law"  # a second distribution is the first, given a value of this variable
MANIPULATED = ("m", "man", "manip", "mut", "do")
_WRITE_DO = "write the intervention out, as in P(y|do(x))"


def _clauses_of_law(script: Notation) -> Sequence[Notation]:
    """The model and the intervention of `P^{C; do(X:=x)}`."""
    parts = split(ungrouped(script), "COLON")
    return parts if any(atom.text == "do" for atom in atoms_in(script)) else [script]


def _name_of_law(head: Atom) -> tuple[str, ...]:
    scripts = (compact(part) for script in head.subs + head.sups for part in _clauses_of_law(script))
    labels = (text for text in scripts if not text.startswith("do("))
    return "P" if head.text in HEADS else head.text, head.marks, *head.accents, *labels


@lru_cache(maxsize=16)
def _laws_in(usage: Usage) -> set[tuple[str, ...]]:
    return {_name_of_law(head) for head, inside in usage.heads if inside}


def _is_only_law(law: Atom, usage: Usage) -> bool:
    """Whether all terms name their distribution as this one does, apart from an intervention."""
    return _laws_in(usage) <= {_name_of_law(law)}


class LawReader(ConditionReader):
    def under_law(
        self, head: Atom, outcomes: Formula, given: Formula, do: Events, scope: Scope
    ) -> tuple[Formula, Events]:
        """The conditions that a term's own name adds: `P_x`, `P^{do(x)}`, `P_m`, `p_θ` or `q`."""
        written = {event.variable for conjunction in (*outcomes, *given) for event in conjunction.events}
        law, added = replace(head, subs=(), sups=(), font=""), list[Event]()
        for script, is_raised in [
            *((script, False) for script in head.subs),
            *((part, True) for raised in head.sups for part in _clauses_of_law(raised)),
        ]:
            items, name = script_items(script), applied(ungrouped(script))
            cut = [replace(atom, accents=()) for atom in atoms_in(script) if atom.accents == ("bar",)]
            if name and name[0].text == "do" and name[1] is not None:
                settings = self.settings(split(name[1].body), scope, do)
                given = [
                    conjunction._replace(events=tuple(e for e in conjunction.events if e not in settings))
                    for conjunction in given
                ]
                do += tuple(settings)
            elif (cut and compact(script)[0] == "G") or (
                compact(script) in MANIPULATED and self.is_manipulated(script)
            ):
                given, do = self.manipulated(head, cut, outcomes, given, scope)
            elif head.text not in PROBABILITY and all(
                isinstance(item, Infix) and item.signs == ("=",) for item in items
            ):
                given = both(given, self.conjoined(items, scope, False))
            elif not is_raised and all(self.may_be_set(item) for item in items) and head.text in PROBABILITY:
                settings = self.settings(items, scope, do)
                if written.intersection(event.variable for event in settings):
                    raise self.error(
                        f"it isn't clear which distribution {text_of(head)} is", head, _WRITE_DO, "law"
                    )
                do += tuple(settings)
            elif (
                not is_raised
                and all(is_greek(atom) for item in items for atom in atoms_in(item)[:1])
                and self.names.is_open
            ):
                added += (event for each in self.conjoined(items, scope, False) for event in each.events)
                self.notes.is_lowered = True
            else:
                law = (
                    replace(law, sups=(*law.sups, script))
                    if is_raised
                    else replace(law, subs=(*law.subs, script))
                )
        is_usual = law.is_bare and not law.marks and (law.text in HEADS or law.text == "f")
        if not (is_usual or (self.is_document and law.sups and _is_only_law(law, self.section))):
            added.append(self.law_event(law, scope))
        return both(given, [Conjunction(1, tuple(added))]), do

    def law_event(self, law: Atom, scope: Scope) -> Event:
        if not self.names.is_open:
            advice = "write P(y|x,S=1), and draw S into the variables that differ"
            message = (
                f"{text_of(law)} is a second distribution, and needs a variable that tells the two apart"
            )
            raise self.error(message, law, advice, "unknown-variable")
        self.notes.is_lowered = True
        if self.is_document and not _is_only_law(law, self.chain):
            self.abstract(f"the text may say how {text_of(law)} is related to the other distributions")
        letters = [
            scope.aliases[atom.text]
            for script in law.subs
            for atom in atoms_in(script)
            if atom.text in scope.aliases
        ]
        if letters:
            return Event(letters[0].variable, letters[0])
        name = replace(law, text="P" if law.text in HEADS else law.text)
        return Event(self.names.variable(LAW), Constant(compact(name)))

    def may_be_set(self, item: Notation) -> bool:
        """Whether this item of a probability's subscript is a value that an intervention sets."""
        name = split(item, "RELATION")[0]
        if not isinstance(name, Atom) or name.kind != "NAME" or is_greek(name) or name.accents:
            return False
        if name is not item or not self.is_document:
            return name is not item or (
                not is_capital(name) and (not self.names.is_open or len(name.text.rstrip("0123456789")) == 1)
            )
        is_index = name.text in self.document.indices or name.text in "ijknt"
        return (
            not is_capital(name)
            and self.is_variable(name.text)
            and (not is_index or bool(self.find(name.text)))
        )

    def interventions(self) -> list[Notation]:
        return self.chain.interventions or self.section.interventions

    def is_manipulated(self, script: Notation) -> bool:
        """With a variable M, `P_m` sets it, unless the chain's own `do` makes that doubtful."""
        word, settings = compact(script), self.interventions()
        if not settings or not self.is_variable(word):
            return bool(settings)
        if any(stem(atoms_in(item)[0]) == word for item in settings):
            return False
        inside = (
            bracket for head, bracket in self.chain.heads if bracket and word in map(compact, head.subs)
        )
        if any(stem(atom) == word for bracket in inside for atom in atoms_in(bracket)) or not self.chain.of(
            word
        ):
            return True
        raise self.error(
            f"P_{word} could set {word.upper()}, or be the manipulated law", script, _WRITE_DO, "law"
        )

    def manipulated(
        self, head: Atom, cut: Sequence[Notation], outcomes: Formula, given: Formula, scope: Scope
    ) -> tuple[Formula, Events]:
        """Where the arrows into X are cut, to condition on X is to set it."""
        known = [event for item in self.interventions() for event in self.settings([item], scope)]
        named = self.settings(cut, scope) if cut else known
        variables = list(dict.fromkeys(event.variable for event in named))
        if len(given) != 1 or any(
            event.variable in variables for conjunction in outcomes for event in conjunction.events
        ):
            raise self.error(
                "the manipulated law of a variable that is set is not read", head, _WRITE_DO, "law"
            )
        settings = []
        for variable in variables:
            options = (
                [e for e in events if e.variable == variable] for events in (given[0].events, known, named)
            )
            values = list(dict.fromkeys(next(filter(None, options))))
            if len(values) > 1:
                raise self.error("it isn't clear which value is set in this term", head, _WRITE_DO, "law")
            settings += values
        rest = tuple(event for event in given[0].events if event.variable not in variables)
        return [given[0]._replace(events=rest)], tuple(settings)
