"""Means, variances and divergences."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from symcausal.base import limits
from symcausal.base.allowance import charge
from symcausal.elaborate.context import Scope
from symcausal.elaborate.events.conjunctions import SURE, Formula
from symcausal.elaborate.survey.atoms import applied, is_capital, is_decorated, is_greek, stem
from symcausal.elaborate.survey.usage import Usage
from symcausal.elaborate.terms import TermReader, clauses, has_capital
from symcausal.expr.binding import (
    all_symbols,
    free_symbols,
    fresh_symbol,
    outcomes_in,
    substitute,
    with_outcomes,
)
from symcausal.expr.names import fold
from symcausal.expr.nodes import (
    Addition,
    Call,
    Events,
    Expectation,
    Expr,
    Negation,
    Outcome,
    Prob,
    Product,
    Quantity,
    Sum,
    Symbol,
    Value,
    events_in,
    map_children,
    node_count,
    own_events,
    product,
    walk,
)
from symcausal.syntax.heads import COVARIANCE, MEAN, PROBABILITY
from symcausal.syntax.notation import (
    Atom,
    Bracket,
    Infix,
    Notation,
    Ratio,
    Run,
    atoms_in,
    numeral_of,
    run_of,
    split,
    ungrouped,
)
from symcausal.syntax.spelling import compact, text_of


def _sums_over_worlds(body: Expr) -> bool:
    return any(
        not set(node.symbols).isdisjoint(free_symbols(*map(Quantity, outcomes_in(node.body))))
        for node in walk(body)
        if isinstance(node, Sum)
    )


def _items(conditions: Sequence[Notation]) -> list[Notation]:
    return [item for part in conditions for item in split(part)]


def _spelling(condition: Notation) -> str:
    """The same for `X`, `x` and `X=x`."""
    return "=".join(dict.fromkeys(fold(compact(condition)).split("=")))


def _merged(own: Sequence[Notation], after_bar: Sequence[Notation]) -> Sequence[Notation] | None:
    """The conditions under the E, with any values that those after the bar give them. None if they differ."""
    if not own:
        return after_bar
    found = {_spelling(item): item for item in _items(own)}
    for item in _items(after_bar):
        name = _spelling(split(item, "RELATION")[0])
        if name in found and isinstance(item, Infix):
            found[name] = item
        elif _spelling(item) not in found:
            return None
    return list(found.values())


class MeanReader(TermReader):
    def moment(self, head: Atom, inside: Notation | None, scope: Scope) -> Expr:
        """A mean, a variance or a covariance."""
        body, conditions = clauses(inside)
        if (
            body is None
            or (isinstance(body, Bracket) and body.body is None)
            or len(split(split(inside, "COLON")[0], "BAR")) > 2
        ):
            raise self.error("it isn't clear what this is the mean of", inside or head, code="absolute-value")
        before, *parameters = split(inside, "COLON")
        events = (name for part in parameters for name in atoms_in(part)[:1] if not is_greek(name))
        if len(split(before, "BAR")) == 1 and any(map(is_capital, events)):
            advice = "write a bar to condition, or multiply by an indicator"
            raise self.error("the semicolon could condition, or restrict the mean", inside or head, advice)
        if head.sups and [numeral_of(script) for script in head.sups] == ["2"]:
            self.notes.is_lowered = True
            return product([self.moment(replace(head, sups=()), inside, scope)] * 2)
        is_covariance = head.text in COVARIANCE
        if len(items := split(body)) != 1 + is_covariance:
            takes = "two variables" if is_covariance else "one variable"
            raise self.error(f"{head.text} takes {takes}", body, code="arguments")
        is_plain = len(head.subs) == 1 and not (head.sups or is_decorated(head))
        if is_plain and (over := self.averaged(head.subs[0], conditions, scope)):
            if head.text in MEAN:
                return self.average(head, over, body, scope)
            self.notes.is_lowered = True
            pair = tuple(Bracket("(", item, start=item.start, end=item.end) for item in (items[0], items[-1]))
            joint, *singles = (self.average(head, over, part, scope) for part in (run_of(pair), *pair))
            return Addition((joint, Negation(product(singles))))
        given, do = self.conditions(conditions, scope) if conditions else (SURE, ())
        given = self.with_sample_index(inside or head, [], given, scope)
        if not head.is_bare or head.marks:
            given, do = self.under_law(head, [], given, do, scope)
        inner = scope.averaging(not has_capital(body), self.still_held(body, scope))
        parts = [self.expression(item, inner) for item in items]
        if head.text not in MEAN:  # a variance holds its argument four times
            self.count(4 * sum(map(node_count, parts)), head)
        if conditions and self.found.settings:
            self.note_capitals(conditions, events_in(*parts), scope)
        mean = partial(self.mean_of, head, conditions, given, do, scope)
        if head.text in MEAN:
            return mean(parts[0])
        self.notes.is_lowered = True
        first, second = parts[0], parts[-1]
        return Addition((mean(product([first, second])), Negation(product([mean(first), mean(second)]))))

    def mean_of(
        self,
        head: Atom,
        conditions: Sequence[Notation],
        given: Formula,
        do: Events,
        scope: Scope,
        quantity: Expr,
    ) -> Expr:
        has_arguments = any(isinstance(node, Call) and node.arguments for node in walk(quantity))
        if self.is_document and head.subs and has_arguments and not outcomes_in(quantity):
            self.abstract(f"it isn't clear what {text_of(head)} averages over")
            self.notes.is_lowered = True
            return Call(f"E_{compact(head.subs[0])}{''.join(map(compact, conditions))}", (quantity,), True)
        if _sums_over_worlds(quantity):
            taken = {event.value for part in given for event in own_events(Prob(part.events, (), do))}
            return self.linear(
                partial(self.mean_of, head, conditions, given, do, scope), quantity, taken, head
            )
        if len(given) == 1 and not given[0].tests and given[0].sign == 1:
            return Expectation(quantity, given[0].events, do)
        return self.conditional(SURE, given, do, scope, quantity)

    def still_held(self, body: Notation, scope: Scope) -> frozenset[Symbol]:
        """The `A` of `sum_A E[P(A|X)]` stays a value, unless the mean is of it or of nothing else."""
        if not scope.held:
            return scope.held
        written = Usage([body]).uses
        charge(limits.LEXEME_WORK * len(written))
        calls = (use.argument for use in written if f"{self.key(use.atom, scope)}()" in self.definitions)
        arguments = {atom for call in calls if call for atom in atoms_in(call)}
        capitals = (use for use in written if is_capital(use.atom) and not use.argument)
        uses = [use for use in capitals if not use.term or (use.role == "event" and not use.value)]
        own = [use for use in uses if self.is_held(use.atom, scope)]
        is_value = all(use.term or use.atom in arguments for use in own)
        return scope.held if is_value and len(own) < len(uses) else frozenset()

    def law(self, head: Atom, argument: Bracket, scope: Scope) -> Prob | None:
        """A term whose outcomes are values. Inside a mean, its conditions may be random."""
        term = self.probability(head, argument, scope._replace(in_mean=False, small_is_random=False))
        if isinstance(term, Prob) and scope.in_mean and (term.given or term.do):
            random = self.probability(head, argument, scope._replace(small_is_random=False))
            return replace(random, outcomes=term.outcomes) if isinstance(random, Prob) else None
        return term if isinstance(term, Prob) else None

    def linear(self, mean: Callable[[Expr], Expr], body: Expr, taken: set[Value], at: Notation) -> Expr:
        """`E[sum_t Y(t)]` as `sum_t E[Y(t)]`, since a mean is over a fixed set of potential outcomes."""
        self.notes.is_lowered = True
        if isinstance(body, Addition | Negation):
            return map_children(body, mean)
        parts = list(body.factors if isinstance(body, Product) else [body])
        found = next((part for part in parts if _sums_over_worlds(part)), None)
        if not isinstance(found, Sum | Addition | Negation):
            raise self.error(
                "this sum over potential outcomes is not read", at, "write it outside the mean", "sum"
            )
        parts.remove(found)
        if not isinstance(found, Sum):
            return map_children(found, lambda term: mean(product([*parts, term])))
        taken = taken | all_symbols(body)
        symbols: list[Symbol] = []
        for symbol in found.symbols:
            symbols.append(fresh_symbol(symbol.variable, {*taken, *symbols}))
        inside = substitute(found.body, dict(zip(found.symbols, symbols, strict=True)))
        return Sum(tuple(symbols), mean(product([*parts, inside])))

    def averaged(self, script: Notation, conditions: Sequence[Notation], scope: Scope) -> Prob | None:
        """The distribution that `E_W`, `E_{W|A=1}` or `E_{w ~ q(w)}` averages over."""
        script, outer = ungrouped(script), scope._replace(in_mean=False, small_is_random=False)
        drawn = script.parts[1] if isinstance(script, Infix) and script.signs == ("sim",) else script
        if (name := applied(drawn)) and drawn is not script and name[1] is None:  # z ~ q
            name = name[0], Bracket("(", script.parts[0] if isinstance(script, Infix) else None)
        if name and name[1] is None and name[0].text == "q":  # over what the chain's q is of
            written = [*self.chain.heads, *((use.atom, use.argument) for use in self.chain.of("q"))]
            alike = {
                compact(inside): inside
                for head, inside in written
                if inside and compact(head) == compact(script)
            }
            name = (name[0], alike.popitem()[1]) if len(alike) == 1 else name
        if name and name[1] is not None:
            term = self.law(name[0], name[1], scope) if name[1].body else None
            own_items = _items(clauses(name[1].body)[1])
            is_whole = set(map(_spelling, _items(conditions))) <= set(map(_spelling, own_items))
            return term if term and is_whole else self.unclear_average(script)
        named, own_conditions = clauses(script)
        names = [part for item in split(named) for part in self.unglued(item)]
        scripts = (script for head, _ in self.chain.heads if head.text in MEAN for script in head.subs)
        inner = {
            atom.text
            for script in scripts
            for part in clauses(ungrouped(script))[1]
            for atom in atoms_in(part)
        }
        for over in names:
            if not isinstance(over, Atom) or over.kind != "NAME":
                return None
            is_law = (
                over.text in PROBABILITY
                or over.text == "q"
                or not (any(use.role != "number" for use in self.chain.of(over)) or over.text in inner)
            )
            if self.is_document and is_law:
                return None
        if (merged := _merged(own_conditions, conditions)) is None:
            return self.unclear_average(script)
        given, do = self.conditions(merged, scope)
        outcomes = self.all_of(names, outer)
        is_simple = len(given) == 1 and not given[0].tests
        return Prob(outcomes[0].events, given[0].events, do) if is_simple else self.unclear_average(script)

    def unclear_average(self, script: Notation) -> Prob | None:
        """A document's subscript is then only the name of a distribution."""
        if self.is_document:
            return None
        advice = "write E[...|...], with all the conditions after the bar"
        raise self.error("this subscript is not read with these conditions", script, advice)

    def average(self, head: Atom, over: Prob, body: Notation, scope: Scope) -> Expr:
        """`E_W[body]`: the mean over just the variables named, whether the body writes them `W` or `w`."""
        symbols = [event.value for event in over.outcomes if isinstance(event.value, Symbol)]
        if len(set(symbols)) < len(over.outcomes):
            raise self.error("an expectation runs over variables, each named once", head, "write E_W[...]")
        inner = scope.averaging(False, (scope.held if scope.in_mean else scope.bound).difference(symbols))
        inner = inner._replace(bound=scope.bound.union(symbols), averaged=scope.averaged.union(symbols))
        inside = self.expression(body, inner)
        outcomes = [Outcome(event.variable, event.world) for event in over.outcomes]
        if not scope.in_mean and (isinstance(inside, Prob) or self.is_document):
            # In E_Z[P(Y|X,Z)] the other capitals are values, as they are outside.
            is_term = isinstance(inside, Prob)
            free = {
                stem(use.atom) for use in self.chain.uses if use.role == "event" and not is_term and use.term
            }
            inside = with_outcomes(
                inside,
                lambda outcome: (
                    Symbol(outcome.variable)
                    if outcome not in outcomes
                    and not outcome.world
                    and (is_term or fold(outcome.variable) in free)
                    else outcome
                ),
            )
        charge(limits.LEXEME_WORK * node_count(inside))  # nested means each go through it all
        random = outcomes_in(inside)
        outer = {symbol.variable for symbol in scope.averaged}
        outer.update(name for name, value, _ in over.given + over.do if isinstance(value, Outcome))
        if others := [name for name, world in random if (name, world) not in outcomes and name not in outer]:
            if self.is_document:
                self.abstract(f"it isn't clear that {text_of(head)} averages over {others[0]}")
                inner = scope.averaging(scope.small_is_random)
                return Expectation(self.expression(body, inner), over.given, over.do)
            advice = f"name it under the E too, write E[...], or write the value {others[0].lower()}"
            raise self.error(f"this expectation leaves {others[0]} random", head, advice)
        taken = {*all_symbols(inside), *(event.value for event in own_events(Prob(over.given + over.do)))}
        for position, outcome in enumerate(outcomes):
            if outcome in random and not self.is_same_letter(head, symbols[position], inside):
                others_taken = taken.union(symbols[:position], symbols[position + 1 :])
                symbols[position] = fresh_symbol(outcome.variable, others_taken)
        values: dict[Outcome, Value] = dict(zip(outcomes, symbols, strict=True))
        inside = with_outcomes(inside, lambda outcome: values.get(outcome, outcome))
        events = tuple(
            event._replace(value=symbol) for event, symbol in zip(over.outcomes, symbols, strict=True)
        )
        return Sum(tuple(symbols), product([inside, Prob(events, over.given, over.do)]))

    def is_same_letter(self, head: Atom, symbol: Symbol, inside: Expr) -> bool:
        """Whether a small letter beside the capital that is averaged over is not some other value."""
        if symbol not in free_symbols(inside):
            return False
        letter = symbol.variable.lower()
        same = f"{text_of(head)} averages over {letter} too"
        if not self.is_document:
            self.abstract(f"it may be that {same}")
        return self.is_document and self.choose(f"mean {letter}", same, f"{letter} is a fixed value") == same

    def divergence(self, head: Atom, argument: Bracket, scope: Scope) -> Expr | None:
        """`KL(q(z) ‖ p(z|x))` as the mean of the logarithm of their ratio, under the first."""
        if compact(head).replace("{", "").replace("}", "") not in ("KL", "D_KL", "DKL"):
            return None
        sides = split(argument.body, "BAR")
        terms = [(name, inside) for name, inside in filter(None, map(applied, sides)) if inside]
        if not (len(sides) == len(terms) == 2 and all(self.is_probability(*term) for term in terms)):
            return None
        if (over := self.law(*terms[0], scope)) is None:
            return None
        if any(use.atom.subs for use in self.chain.of("log")):
            self.abstract("the divergence was read with natural logarithms")
        self.notes.is_lowered = True
        ratio = Ratio(sides[0], sides[1], "/", start=argument.start, end=argument.end)
        body = Run(("", ""), (Atom("ln"), Bracket("(", ratio)), start=argument.start, end=argument.end)
        return self.average(head, over, body, scope)
