"""Probabilities and densities."""

from dataclasses import replace
from functools import cached_property
from itertools import chain

from symcausal.base.allowance import charge
from symcausal.elaborate.context import INDEX_MARK, Scope
from symcausal.elaborate.events.conjunctions import SURE, Conjunction, Formula, both
from symcausal.elaborate.laws import MANIPULATED, LawReader
from symcausal.elaborate.survey.atoms import applied, has_bar, is_capital, is_greek, stem, subscripts
from symcausal.expr.binding import all_symbols, fresh_symbol, outcomes_in, with_outcomes
from symcausal.expr.names import fold
from symcausal.expr.nodes import (
    Call,
    Event,
    Events,
    Expectation,
    Expr,
    Negation,
    Outcome,
    Prob,
    Quotient,
    Symbol,
    Value,
    addition,
    events_in,
    node_count,
    own_events,
    product,
    summed,
)
from symcausal.syntax.heads import HEADS, MEAN, PROBABILITY
from symcausal.syntax.notation import (
    Atom,
    Bracket,
    Infix,
    Notation,
    Run,
    Signed,
    atoms_in,
    descendants,
    numeral_of,
    plain_name,
    run_of,
    split,
    ungrouped,
)
from symcausal.syntax.spelling import compact

_NOT_RANDOM = HEADS | {"I", "do"}


def _is_event_of_a_capital(node: Notation) -> bool:
    """Whether it is like `Y=1`, and so no parameter."""
    name = split(node, "RELATION")[0]
    return name is not node and isinstance(name, Atom) and is_capital(name) and name.text.isascii()


def clauses(body: Notation | None) -> tuple[Notation | None, list[Notation]]:
    """What stands before the bar, and what follows it or a semicolon."""
    if type(body) is Infix and body.kind == "BAR":
        return body.parts[0], list(body.parts[1:])
    first, *parameters = split(body, "COLON") or [None]
    outcomes, *conditions = split(first, "BAR") or [None]
    return outcomes, [*conditions, *(item for part in parameters for item in split(part, "BAR"))]


def has_capital(node: Notation) -> bool:
    """Whether a mean's body has a capital that isn't an operator's name or a subscript."""
    atoms = atoms_in(node)
    charge(len(atoms) // 2)  # each of nested means asks
    scripts = {
        id(part)
        for atom in atoms
        for script in atom.subs + atom.sups * (atom.text != "e")
        for part in descendants(script)
    }
    names = (atom for atom in atoms if atom.kind == "NAME" and id(atom) not in scripts)
    return any(is_capital(atom) and atom.text not in _NOT_RANDOM and not is_greek(atom) for atom in names)


class TermReader(LawReader):
    def is_probability(self, head: Atom, argument: Bracket) -> bool:
        """Whether a name and its bracket are a probability or a density, and not a product such as
        `p(1-q)`.
        """
        if argument.body is None or head.font == "quoted" or argument.opener == "⟨":
            return False
        if head.text in PROBABILITY:
            body = argument.body
            if type(body) is Infix and not self.is_document:
                return True
            is_sum = isinstance(body, Signed) and len(body.parts) > 1
            is_of_events = is_sum and head.text == "P" and all(map(is_capital, atoms_in(body)))
            is_arithmetic = (is_sum and not is_of_events) or "." in (numeral_of(body) or "")
            is_arithmetic = is_arithmetic or (
                head.text == "p" and self.context.has_parameters and bool(numeral_of(body))
            )
            return not (is_arithmetic and len(head.text) == 1) and not (
                self.is_document and self.is_score(head, argument)
            )
        if head.text in self.context.functions or head.text in _NOT_RANDOM:
            return False
        if head.text == "f" and not has_bar(argument):
            is_labelled = any(self.labelled(script, argument) for script in head.subs)
            is_small = not any(map(is_capital, atoms_in(argument))) or isinstance(argument.body, Infix)
            return is_labelled or (self.has_densities and is_small and head.is_bare and not head.marks)
        if head.text in ("q", "Q", "g") and not has_bar(argument):
            brackets = (bracket for other, bracket in self.section.heads if other.text == head.text)
            names = [applied(split(item, "RELATION")[0]) for item in split(clauses(argument.body)[0])]
            is_of_events = head.text == "q" and all(
                name and stem(name[0]) in self.section.events for name in names
            )
            return any(bracket and has_bar(bracket) for bracket in brackets) or (
                is_of_events and self.is_document
            )
        return has_bar(argument) and (
            head.text in ("f", "q") or (self.is_document and self.is_distribution(head, argument))
        )

    def is_score(self, head: Atom, argument: Bracket) -> bool:
        """Whether `p(X)` or `p*(x)` is a function: so it is where no term that starts so has a bar
        or a value.
        """
        if has_bar(argument) or not (
            head.marks or head.accents or (head.text == "p" and any(map(is_capital, atoms_in(argument))))
        ):
            return False
        brackets = [
            (other, bracket)
            for other, bracket in self.document.heads
            if other.text in PROBABILITY and bracket
        ]
        alike = [
            bracket
            for other, bracket in brackets
            if (other.text, other.marks, other.accents) == (head.text, head.marks, head.accents)
        ]
        return len(alike) < len(brackets) and not any(
            has_bar(bracket) or "=" in compact(bracket) for bracket in alike
        )

    def is_distribution(self, head: Atom, argument: Bracket) -> bool:
        if head.font == "unknown":
            raise self.error(f"unknown LaTeX command {head.text}", head, code="unknown-command")
        outcomes = split(clauses(argument.body)[0])
        is_named = len(head.text) > 1 or (head.text == "N" and head.font in ("script", "", "upright"))
        return (
            not is_named
            and head.text not in "HILV"
            and all(applied(conjunction) or isinstance(conjunction, Infix) for conjunction in outcomes)
        )

    @cached_property
    def has_densities(self) -> bool:
        heads = [(head.text, bracket) for head, bracket in self.section.heads]
        if any(text == "f" and bracket and has_bar(bracket) for text, bracket in heads):
            return True
        own = self.chain.head_names
        return (
            "∫" in own
            and not own & (PROBABILITY - {"P", "Pr"})
            and not (self.is_document and own & MEAN and self.chain.of("g"))
        )

    def labelled(self, script: Notation, argument: Bracket) -> Notation | None:
        """The inside of `P_Y(y)` or `p_{Y|X}(1|0)`, whose subscript only names its variables, with
        them named.
        """
        labels, events = split(ungrouped(script), "BAR"), split(argument.body, "BAR")
        sides: list[Notation] = []
        for position, side in enumerate(events):
            items = split(side)
            names = split(labels[position]) if position < len(labels) else ()
            if len(names) == 1 < len(items) == len(word := plain_name(names[0]) or ""):
                names = tuple(Atom(letter, start=script.start, end=script.end) for letter in word)
            if names and (len(names) != len(items) or not all(isinstance(atom, Atom) for atom in names)):
                return None
            named = list(items)
            for at, (name, item) in enumerate(zip(names, items, strict=False)):
                written = split(item, "RELATION")[0]
                is_same = fold(compact(written).rstrip("'*")) == fold(compact(name))
                is_other_value = (
                    self.is_document and is_capital(atoms_in(name)[0]) and not is_capital(atoms_in(item)[0])
                )
                is_other_value = (
                    is_other_value and self.is_variable(compact(name)) and not self.is_variable(compact(item))
                )
                if numeral_of(item) or (is_other_value and not is_same and written is item):
                    if not (is_capital(atoms_in(name)[0]) or self.is_variable(compact(name))):
                        return None
                    named[at] = Infix("RELATION", ("=",), (name, item), start=item.start, end=item.end)
                elif not is_same:
                    return None
            sides.append(
                Infix("COMMA", (",",) * (len(named) - 1), tuple(named)) if len(named) != 1 else named[0]
            )
        if len(labels) == 2 == len(events) + 1 and all(isinstance(item, Infix) for item in split(labels[1])):
            sides.append(labels[1])  # as in F_{X|A=1}(x)
        elif len(labels) > len(events) or not sides:
            return None
        return Infix("BAR", ("|",), tuple(sides)) if len(sides) > 1 else sides[0]

    def probability(self, head: Atom, argument: Bracket, scope: Scope) -> Expr:
        body = argument.body
        for script in head.subs:
            is_law = compact(script) in MANIPULATED and self.interventions()
            if not is_law and (named := self.labelled(script, argument)):
                body, head = (
                    named,
                    replace(head, subs=tuple(item for item in head.subs if item is not script)),
                )
        if self.is_document:
            head, body = self.with_usual_bar(head, body)
        outcomes, conditions = clauses(body)
        if isinstance(first := split(body, "COLON")[0], Infix) and first.kind == "BAR":
            empty = [part for part in first.parts if type(part) is Bracket and not (part.body or part.opener)]
            if len(first.parts) > 2 or empty:
                bar = (empty or first.parts[-1:])[0]
                raise self.error("unexpected '|' in the expression", bar, "a term has one bar", "syntax")
            if first.signs == ("‖",):
                self.abstract("a double bar could condition or intervene")
        if outcomes is None:
            raise self.error("this probability is of nothing", argument)
        if isinstance(body, Infix) and body.kind == "COLON" and _is_event_of_a_capital(body.parts[1]):
            advice = "write a bar to condition, or a comma for both"
            raise self.error("the semicolon could condition, or join two events", body, advice)
        formula = self.operand(outcomes, scope, False)
        if self.is_document and any(len(set(part.events)) < len(part.events) for part in formula):
            self.abstract("an event that is written twice may be two trials")
        given, do = self.conditions(conditions, scope) if conditions else (SURE, ())
        if conditions and self.found.settings:
            worlds = (event.world for part in formula for event in part.events)
            tests = (test.quantity for part in formula for test in part.tests)
            self.note_capitals(conditions, [*chain(*worlds), *events_in(*tests)], scope)
        if conditions and self.known.apart:  # outside a mean, many write capitals for all values
            name = min(self.known.apart).variable
            self.abstract(f"the condition {name} may be at the value that is set")
        if self.notes.has_guessed_order and any(
            set(a.events) & set(b.events) for a in formula for b in given
        ):
            advice = "write the range in two parts, or end it at the same letter"
            raise self.error("it isn't clear whether this index lies within the range", argument, advice)
        given = self.with_sample_index(argument, formula + given, given, scope)
        if not (head.is_bare and not head.marks and (head.text in PROBABILITY or head.text == "f")):
            given, do = self.under_law(head, formula, given, do, scope)
        if (
            len(formula) == len(given) == 1
            and formula[0].events
            and not (formula[0].tests or given[0].tests)
            and formula[0].sign == given[0].sign == 1
        ):
            return Prob(formula[0].events, given[0].events, do)
        return self.conditional(formula, given, do, scope, None)

    def with_usual_bar(self, head: Atom, body: Notation | None) -> tuple[Atom, Notation | None]:
        """`P(A/B)`, `P_B(A)` and `P((A|B)|C)`, as some schools write conditions."""
        parts = split(body, "BAR")
        if isinstance(body, Run) and body.signs.count("/") == 1 and self.are_events(body):
            at = body.signs.index("/")
            parts = (
                run_of(body.parts[:at], body.signs[:at]),
                run_of(body.parts[at:], ("", *body.signs[at + 1 :])),
            )
        elif len(parts) == 1 == len(head.subs) and self.is_condition_below(head, parts[0]):
            head, parts = replace(head, subs=()), (parts[0], ungrouped(head.subs[0]))
        elif parts and isinstance(parts[0], Bracket) and parts[0].opener == "(" and has_bar(parts[0]):
            parts = (*split(parts[0].body, "BAR"), *parts[1:])
        else:
            return head, body
        given = tuple(item for part in parts[1:] for item in split(part))
        after = Infix("COMMA", (",",) * (len(given) - 1), given) if len(given) > 1 else given[0]
        return head, Infix("BAR", ("|",), (parts[0], after), start=parts[0].start, end=parts[0].end)

    def is_condition_below(self, head: Atom, outcomes: Notation) -> bool:
        """Whether a subscript is an event that the section also gives a probability of its own."""
        names = [atom for atom in atoms_in(head.subs[0]) if atom.kind == "NAME"]
        return (
            head.text in PROBABILITY
            and bool(names)
            and self.are_events(head.subs[0])
            and self.are_events(outcomes)
            and all(stem(atom) in self.section.events for atom in names)
            and not self.section.interventions
            and self.context.graph is None
            and not any(bracket and has_bar(bracket) for _, bracket in self.section.heads)
        )

    def with_sample_index(self, inside: Notation, parts: Formula, given: Formula, scope: Scope) -> Formula:
        """Under a sum over i, a term like `P(X_i=1)` has no value that varies with i, so i is one
        of its conditions.
        """
        if not scope.aliases:
            return given
        letters = {compact(item) for atom in atoms_in(inside) for item in subscripts(atom)}
        values = {event.value for part in parts for event in part.events}
        for letter in sorted(letters):
            index = scope.aliases.get(letter)
            if (
                index
                and index.mark == INDEX_MARK
                and letter not in self.known.random_samples
                and values.isdisjoint(self.found.samples[letter])
            ):
                given = both(given, [Conjunction(1, (Event(index.variable, index),))])
        return given

    def conditional(
        self,
        outcomes: Formula,
        given: Formula,
        do: Events,
        scope: Scope,
        body: Expr | None,
    ) -> Expr:
        """A probability, or the mean of `body`, whose events aren't just values, as a quotient of sums over
        simple terms.
        """
        self.notes.is_lowered = True
        common = (
            tuple(
                event
                for event in given[0].events
                if all(event in conjunction.events for conjunction in given)
            )
            if given
            else ()
        )
        rest = [
            conjunction._replace(events=tuple(e for e in conjunction.events if e not in common))
            for conjunction in given
        ]

        def mass(formula: Formula, weight: Expr | None) -> Expr:
            terms = (self.weighted(conjunction, common, do, scope, weight) for conjunction in formula)
            return addition(
                Negation(term) if conjunction.sign < 0 else term
                for conjunction, term in zip(formula, terms, strict=True)
            )

        top = mass(both(outcomes, rest), body)
        return top if rest == SURE else Quotient(top, mass(rest, None))

    def weighted(
        self,
        part: Conjunction,
        given: Events,
        do: Events,
        scope: Scope,
        body: Expr | None,
    ) -> Expr:
        taken: set[Value] = {
            *scope.bound,
            *(all_symbols(body) if body else ()),
            *(event.value for event in own_events(Prob(part.events, given, do))),
        }
        taken.update(symbol for test in part.tests for each in test if each for symbol in all_symbols(each))
        values: dict[Outcome, Value] = {
            Outcome(name, world): value for name, value, world in (*given, *part.events)
        }
        added: list[Event] = []
        for outcome in (conjunction for test in part.tests for conjunction in outcomes_in(test.quantity)):
            if outcome not in values:
                taken.add(Symbol(outcome.variable))
                taken.add(values.setdefault(outcome, fresh_symbol(outcome.variable, taken)))
                added.append(Event(outcome.variable, values[outcome], outcome.world))
        factors = []
        for quantity, equals in part.tests:
            fixed = with_outcomes(quantity, values.__getitem__)
            charge(2 * node_count(fixed))  # the middle of a < b < c is in two tests, and may hold such a term
            factors.append(Call("=", (fixed, equals)) if equals else fixed)
        events = (*part.events, *added)
        factors += [Expectation(body, (*given, *events), do)] if body else []
        factors += [Prob(events, given, do)] if events else []
        return summed((event.value for event in added if isinstance(event.value, Symbol)), product(factors))
