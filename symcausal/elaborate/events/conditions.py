"""What stands after the bar: observations and interventions."""

from collections.abc import Sequence
from dataclasses import replace

from symcausal.elaborate.context import Scope
from symcausal.elaborate.events.compound import EventReader
from symcausal.elaborate.events.conjunctions import Formula
from symcausal.elaborate.survey.atoms import applied, is_decorated, is_greek
from symcausal.expr.nodes import Event, Events
from symcausal.syntax.notation import (
    Atom,
    Bracket,
    Infix,
    Notation,
    Run,
    factors,
    is_symbol,
    split,
    ungrouped,
)
from symcausal.syntax.spelling import compact

_ACTIONS = ("do", "Do", "DO", "set")


class ConditionReader(EventReader):
    def is_intervention(self, atom: Atom) -> bool:
        """A hat means an intervention only on a variable, and not on one that is estimated elsewhere."""
        if atom.accents[-1:] != ("hat",) or self.find(compact(atom)):
            return False
        if not self.names.is_open:
            return bool(self.find(atom.text + "".join(map(compact, atom.subs))) or self.find(atom.text))
        elsewhere = (use for use in self.section.of(atom) if not (use.is_condition and use.role == "event"))
        return not is_greek(atom) and next(elsewhere, None) is None

    def conditions(self, nodes: Sequence[Notation], scope: Scope) -> tuple[Formula, Events]:
        """What is observed and what is set, after the bar."""
        observed: list[Notation] = []
        do: list[Event] = []
        items = [part for node in nodes for part in split(node)]
        if all(map(self.is_one_name, items)):
            return self.all_of(items, scope), ()
        items = [item for part in items for item in split(part, "AND")]
        while any(isinstance(item, Atom) and item.accents == ("hat",) for item in items) and (
            dots := [at for at, item in enumerate(items) if is_symbol(item, "…")]
        ):
            items = self.without_dots(items, dots[0])
        for item in items:
            first = item.parts[0] if isinstance(item, Infix) and item.kind == "RELATION" else item
            name = applied(first) if isinstance(first, Run) else None
            if (action := self.action(item)) is not None:
                do += self.settings(action, scope, do)
            elif name and compact(name[0]) == "see" and name[1] is not None and first is item:
                observed += split(name[1].body)
            elif isinstance(first, Atom) and first.accents and self.is_intervention(first):
                plain = replace(first, accents=first.accents[:-1])
                setting = replace(item, parts=(plain, *item.parts[1:])) if isinstance(item, Infix) else plain
                do += self.settings([setting], scope, do)
            else:
                observed.append(item)
        return self.all_of(observed, scope), tuple(do)

    def action(self, item: Notation) -> Sequence[Notation] | None:
        """What `do(x)`, `do_{X=x}`, `do X=x` or `set(x)` sets."""
        first = item.parts[0] if isinstance(item, Infix) and item.kind == "RELATION" else item
        head, *rest = factors(first)
        if not (isinstance(head, Atom) and head.text in _ACTIONS and head.font != "quoted"):
            return None
        if is_decorated(head) or head.sups or (head.subs and rest):
            raise self.error(
                f"it isn't clear what kind of intervention {compact(head)} is", head, code="intervention"
            )
        if first is item and len(rest) == 1 and isinstance(rest[0], Bracket):
            return split(rest[0].body)
        if head.text == "set" or self.find(head.text):
            return None
        if first is item and not rest and len(head.subs) == 1:
            return split(ungrouped(head.subs[0]))
        if len(rest) != 1 or head.subs:
            return None
        return [replace(item, parts=(rest[0], *item.parts[1:]))] if isinstance(item, Infix) else rest

    def settings(self, items: Sequence[Notation], scope: Scope, earlier: Sequence[Event] = ()) -> list[Event]:
        seen = {event.variable for event in earlier}
        found = []
        is_plain = not self.is_document and all(map(self.is_one_name, items))
        for item in items if is_plain else self.listed(items, scope):
            formula = self.formula(item, scope if is_plain else scope._replace(is_set=True))
            if len(formula) != 1 or formula[0].tests:
                raise self.error(
                    "an intervention sets a variable to a value", item, "write do(X=x)", "intervention"
                )
            for event in formula[0].events:
                if event.variable in seen:
                    raise self.error(f"{event.variable} is set twice", item)
                if event.world:
                    raise self.error(
                        "an intervention can't have this subscript", item, "write it like Y_{x,M_{x'}}"
                    )
                seen.add(event.variable)
                found.append(event)
        return found
