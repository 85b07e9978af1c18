"""Policies: `do(T = g(C))` and `do(T ~ pi(t|c))`, and their `g` and `pi` wherever else they stand."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, partial

from symcausal.base.errors import InputError
from symcausal.elaborate.context import Scope
from symcausal.elaborate.events.conjunctions import Formula
from symcausal.elaborate.functions.applications import FIXED
from symcausal.elaborate.functions.bare import BareNameReader
from symcausal.elaborate.policies.plans import (
    Stated,
    arguments_of,
    bracket_of,
    names_treatment,
    same_letters,
    setting_of,
    stated_in,
    with_functions,
)
from symcausal.elaborate.policies.ranges import numbers_given_by
from symcausal.elaborate.policies.regimes import Regime, assigned, by_cases, each_term, following
from symcausal.elaborate.survey.atoms import (
    applied,
    binder_names,
    has_bar,
    is_blackboard_variance,
    is_capital,
)
from symcausal.elaborate.terms import clauses
from symcausal.expr.binding import free_symbols, outcomes_in, substitute
from symcausal.expr.nodes import (
    ONE,
    ZERO,
    Call,
    Event,
    Events,
    Expr,
    Negation,
    Outcome,
    Prob,
    Quantity,
    Symbol,
    addition,
    own_events,
    product,
    variables_of,
)
from symcausal.expr.policies import Policy, policy_of
from symcausal.expr.printer import Printer
from symcausal.syntax.heads import HEADS, PROBABILITY
from symcausal.syntax.notation import (
    Atom,
    Bracket,
    Infix,
    Notation,
    Signed,
    atoms_in,
    numeral_of,
    run_of,
    split,
    ungrouped,
)
from symcausal.syntax.spelling import compact, text_of

_PI = ("pi", "π")
_BERNOULLI = ("Bernoulli", "Bern", "Ber")


class _Found:
    """In the conditions of one term: the policies that act, and the rules that it is seen to follow."""

    def __init__(self) -> None:
        self.acting: list[Stated] = []
        self.fixed: Events = ()
        self.followed: list[Stated] = []
        self.in_worlds: dict[Symbol, Expr] = {}  # what a rule in a subscript gives, and when


class PolicyReader(BareNameReader):
    _found: _Found | None = None

    def probability(self, head: Atom, argument: Bracket, scope: Scope) -> Expr:
        return self._with_policies(partial(super().probability, head, argument, scope), argument, scope)

    def moment(self, head: Atom, inside: Notation | None, scope: Scope) -> Expr:
        return self._with_policies(partial(super().moment, head, inside, scope), inside or head, scope)

    def average(self, head: Atom, over: Prob, body: Notation, scope: Scope) -> Expr:
        if self._found and (self._found.acting or self._found.followed):
            raise self.error("a policy is not read in a mean with a subscript", head, "write E[...|do(...)]")
        return super().average(head, over, body, scope)

    def _with_policies(self, read: Callable[[], Expr], node: Notation, scope: Scope) -> Expr:
        """A term is read without its policies, which are then applied to it."""
        outer, self._found = self._found, _Found()
        try:
            expr, found = read(), self._found
        finally:
            self._found = outer
        for value, chance in found.in_worlds.items():
            expr = each_term(expr, partial(by_cases, value, chance))
            if value in free_symbols(expr):
                raise self.error(
                    "a rule in a subscript is read only in the body of a mean", node, code="policy"
                )
        for stated in found.followed:
            expr = each_term(expr, partial(following, self._chance(stated, scope)))
        if not found.acting:
            return expr
        self.notes.is_lowered = True
        chances: dict[str, Expr] = {}
        treatments = [self._variable(stated.treatment, scope) for stated in found.acting]
        for name, stated in zip(treatments, found.acting, strict=True):
            if name in chances or name in variables_of(found.fixed):
                raise self.error(f"{name} is set twice", stated.treatment)
            chances[name] = self._reading(stated, treatments, found.fixed, expr, scope)
        self.count(sum(len(outcomes_in(chance)) + 1 for chance in chances.values()), node)
        try:
            return each_term(expr, Regime(chances, self.context.graph).applied)
        except InputError as error:
            raise self.error(error.message, node, error.advice, "policy") from None

    def conditions(self, nodes: Sequence[Notation], scope: Scope) -> tuple[Formula, Events]:
        found = self._found
        if found is None or all(isinstance(item, Atom) for node in nodes for item in split(node)):
            return super().conditions(nodes, scope)
        items, rest = [item for node in nodes for item in split(node)], []
        for item in items:
            head, inside = applied(item) or (None, None)
            if head and inside and head.text.lower() == "do":
                if type(inside.body) is Atom and self.is_one_name(inside.body):
                    rest.append(item)
                    continue
                policies = {part: self._policy(part) for part in split(inside.body)}
                found.acting += filter(None, policies.values())
                plain = [part for part, policy in policies.items() if not policy]
                is_whole = len(plain) == len(policies)
                rest += [item] if is_whole else [run_of((head, replace(inside, body=p))) for p in plain]
            elif (
                (stated := self._rule(item)) and not stated.value and self._is_determined(stated.plan, items)
            ):
                found.followed.append(stated)
            else:
                rest.append(item)
        given, found.fixed = super().conditions(rest, scope)
        return given, found.fixed

    @staticmethod
    def _is_determined(plan: Notation, conditions: Sequence[Notation]) -> bool:
        """Whether a rule's arguments are values, or are conditions of the same term."""
        known = set(map(compact, conditions))
        names = (item for item in arguments_of(plan) if isinstance(item, Atom) and is_capital(item))
        return all(compact(name) in known for name in names)

    def _policy(self, item: Notation) -> Stated | None:
        """The item of a `do`, unless it sets a plain value."""
        stated = stated_in(item)
        if stated is None or stated.is_drawn:
            return stated
        head, argument = applied(stated.plan) or (None, None)
        if head and argument:
            names = [name for name in atoms_in(argument) if name.kind == "NAME"]
            are_read = all(is_capital(name) or self.is_variable(name.text) for name in names)
            is_world = is_capital(head) and self.is_world(head, argument)
            return stated if names and not is_world and (are_read or not self.is_document) else None
        if head and is_capital(head) and list(map(numeral_of, head.sups)) not in ([], [None], ["0"], ["1"]):
            return stated if self.find(head.text) else None  # a power
        if head:
            declared = self.context.domains.of(self.find(stated.treatment.text) or "")
            is_other = self.find(head.text) == head.text != self.find(stated.treatment.text)
            return stated if is_other and is_capital(head) and head.is_bare and not declared else None
        return stated if isinstance(stated.plan, Signed) and len(stated.plan.parts) > 1 else None

    def _is_unknown(self, head: Atom) -> bool:
        """Whether a name can be a policy's, as nothing else gives it a meaning."""
        is_taken = head.text in HEADS | FIXED | {"I"} or head.text in self.context.functions
        return not (is_taken or self.definition(head, Scope(), "()") or self.definition(head, Scope()))

    @cached_property
    def _named(self) -> dict[str, list[Stated]]:
        """The policies that the text states, by their functions' names."""
        found: dict[str, list[Stated]] = {}
        usages = dict.fromkeys((self.chain, self.section, self.document))
        for item in (item for usage in usages for item in with_functions(usage)):
            if (stated := self._policy(item)) and (name := applied(stated.plan)) and name[1]:
                found.setdefault(compact(name[0]), []).append(stated)
        return found

    def _rule(self, node: Notation) -> Stated | None:
        """`T = g(c)` or its reverse, where `g` is a rule."""
        if not (isinstance(node, Infix) and node.signs == ("=",)):
            return None
        for name, plan in (node.parts, node.parts[::-1]):
            head, argument = applied(plan) or (None, None)
            if not (head and argument and isinstance(name, Atom) and self._is_unknown(head)):
                continue
            known = [each for each in self._named.get(compact(head), ()) if not each.is_drawn]
            fitting = [each for each in known if same_letters(each.treatment, name)]
            if numeral_of(name) and len({compact(each.treatment) for each in known}) == 1:
                return Stated(known[0].treatment, False, plan, name)
            is_new = not (self.is_document or self.context.has_parameters or is_capital(head))
            if fitting or (is_new and name.kind == "NAME" and head.text not in self.context.constants):
                return Stated(name, False, plan)
        return None

    def _variable(self, name: Atom, scope: Scope) -> str:
        if "bar" in name.accents or list(self.listed([name], scope)) != [name]:
            advice = "give each period its own policy, as in do(A0 = g(L0), A1 = h(L0,A0,L1))"
            raise self.error("a policy over a whole history is not read", name, advice, "policy")
        return self.reference(replace(name, marks=""), None, scope).symbol.variable

    def _event(self, item: Notation, scope: Scope) -> Event:
        """An argument of a policy's function."""
        name, *value = split(item, "RELATION")
        if not isinstance(name, Atom) or name.kind != "NAME" or (value and not self.is_value(value[0])):
            advice = "write the variables that it reads, as in g(C) or pi(t|c)"
            raise self.error(f"'{text_of(item)[:40]}' is no argument of a policy", item, advice, "policy")
        self._variable(name, scope)
        event = self.assignment(name, None, value[0], scope) if value else self.event(name, None, scope)
        if event.world and not isinstance(event.value, Outcome):
            raise self.error("a policy can't read a potential outcome", item, code="policy")
        return event

    def _call(self, plan: Notation, is_rule: bool, treatment: Event, scope: Scope) -> Call:
        """The chance that a policy with an unknown function gives to the event."""
        head, items = atoms_in(plan)[0], arguments_of(plan)
        if not is_rule and (
            has_bar(bracket_of(plan)) or (items and names_treatment(items[0], treatment.variable))
        ):
            items = items[1:]
        for stated in self._named.get(compact(head), ()) if any(map(numeral_of, items)) else ():
            if len(names := arguments_of(stated.plan)[stated.is_drawn :]) == len(items):
                items = [
                    setting_of(name, item) if numeral_of(item) else item
                    for name, item in zip(names, items, strict=True)
                ]
        inputs = [self._event(item, scope) for item in items]
        inputs = inputs if is_rule else sorted(inputs, key=lambda event: event.variable)
        name = compact(replace(head, text="π") if head.text in _PI else head)
        policy = Policy(name, is_rule, treatment.variable, variables_of(inputs))
        return policy.chance(event.value for event in (treatment, *inputs))

    def _chance(self, stated: Stated, scope: Scope) -> Call:
        name, plan = self._variable(stated.treatment, scope), compact(stated.plan)
        for other in () if stated.is_drawn else self._named.get(compact(atoms_in(stated.plan)[0]), ()):
            if compact(other.plan) == plan and not same_letters(other.treatment, stated.treatment):
                self.abstract(f"{plan} was read as another rule for each treatment")
        return self._call(stated.plan, not stated.is_drawn, Event(name, assigned(name)), scope)

    def _reading(
        self, stated: Stated, treatments: Sequence[str], fixed: Events, term: Expr, scope: Scope
    ) -> Expr:
        """The chance of the `assigned` value, with an `Outcome` for each variable that is read."""
        treatment, plan = self._variable(stated.treatment, scope), stated.plan
        head, argument = applied(plan) or (None, None)
        inner = scope.averaging()
        if stated.is_drawn and head and argument and argument.body and head.text in _BERNOULLI:
            return self._coin(argument.body, treatment, inner)
        if stated.is_drawn:
            chance = self._drawn(stated, treatment, inner)
        elif head and argument and self._is_unknown(head):
            chance = self._chance(stated, inner)
        else:
            if not (head and head.text in self.context.functions):
                self.abstract(f"{text_of(plan)} may lie outside the values of {treatment}")
            formula = self.expression(plan, inner)
            self._require_values(treatment, numbers_given_by(formula, self.context.domains), plan)
            return Call("=", (Quantity(assigned(treatment)), formula))

        is_unknown = stated.is_drawn and policy_of(chance) is not None
        worlds = (setting for event in own_events(chance) for setting in event.world)
        set_there = {event.value for event in (*getattr(chance, "do", ()), *worlds)}

        def is_read(symbol: Symbol) -> bool:
            """Whether a small letter stands for its variable, as the `c` of `pi(t|c)` does."""
            is_natural = symbol.variable == treatment
            if symbol in (assigned(treatment), *set_there) or (symbol.mark and not is_natural):
                return False
            if symbol.variable in treatments and not is_natural:
                return True
            if symbol in scope.bound and is_unknown and symbol not in free_symbols(term):
                message = f"the policy could read {symbol.variable}, or be at the value that the sum gives it"
                raise self.error(message, plan, f"write {symbol.variable} for the variable", "policy")
            is_value = symbol in scope.bound or (not is_unknown and self._is_free(symbol))
            return not is_value and symbol.variable not in variables_of(fixed)

        return substitute(chance, {s: Outcome(s.variable) for s in free_symbols(chance) if is_read(s)})

    def _require_values(self, treatment: str, numbers: Sequence[Fraction], plan: Notation) -> None:
        """The units that a policy gave any other value would drop out of every probability."""
        declared = {value.number for value in self.context.domains.of(treatment) or ()}
        for stray in (number for number in numbers if declared and number not in declared):
            message = f"this policy can give {treatment} the value {stray}"
            raise self.error(message, plan, self.takes(treatment), "policy")

    def _is_free(self, symbol: Symbol) -> bool:
        """Whether some side of the chain has the letter outside its policies, and no sum over it."""
        letter = Printer(self.names).symbol(symbol)
        plans = (stated.plan for item in self.chain.interventions if (stated := self._policy(item)))
        inside = {id(atom) for plan in plans for atom in atoms_in(plan)}
        for atoms in map(atoms_in, self.chain.trees):
            bound = (name for atom in atoms if atom.kind == "SYMBOL" for name in binder_names(atom))
            if letter not in map(compact, bound) and any(
                compact(a) == letter and id(a) not in inside for a in atoms
            ):
                return True
        return False

    def _drawn(self, stated: Stated, treatment: str, scope: Scope) -> Expr:
        """An unknown distribution, or a term like the `P(m|do(x'),c)` that a mediator is drawn from."""
        head, argument = applied(stated.plan) or (None, None)
        if not (head and argument and argument.body):
            advice = f"say what it reads, as in do({treatment} ~ pi({treatment.lower()}|c))"
            raise self.error("this policy has no arguments", stated.plan, advice, "policy")
        is_of_treatment = names_treatment(arguments_of(stated.plan)[0], treatment)
        if len(split(clauses(argument.body)[0])) == 1 and is_of_treatment:
            if self._is_unknown(head):
                return self._chance(stated, scope)
            if head.text in PROBABILITY and isinstance(term := self.probability(head, argument, scope), Prob):
                return replace(term, outcomes=(term.outcomes[0]._replace(value=assigned(treatment)),))
        elif head.text in _PI and not has_bar(argument):
            return self._chance(stated, scope)
        advice = f"write do({treatment} ~ pi({treatment.lower()}|c)), which stands for any"
        raise self.error(f"this isn't read as a distribution of {treatment}", stated.plan, advice, "policy")

    def _coin(self, bias: Notation, treatment: str, scope: Scope) -> Expr:
        if atoms_in(bias)[0].kind != "NUMBER":
            self.abstract(f"{text_of(bias)} may lie outside 0 and 1")
        heads = self.expression(bias, scope)
        self._require_values(treatment, [Fraction(0), Fraction(1)], bias)
        if not all(0 <= chance <= 1 for chance in numbers_given_by(heads, self.context.domains)):
            raise self.error(f"{text_of(bias)} can lie outside 0 and 1", bias, code="policy")
        sides = ((ONE, heads), (ZERO, addition([ONE, Negation(heads)])))
        value = Quantity(assigned(treatment))
        return addition(product([Call("=", (value, side)), chance]) for side, chance in sides)

    def application(self, atom: Atom, argument: Bracket, scope: Scope) -> Expr | None:
        may_be_new = not self.is_document and (
            atom.text in _PI or (has_bar(argument) and atom.text not in ("f", "q", "Q", "g"))
        )
        is_term = atom.text in HEADS or is_blackboard_variance(atom)
        if is_term or not argument.body or not (may_be_new or compact(atom) in self._named):
            return super().application(atom, argument, scope)
        plan, known = run_of((atom, argument)), self._named.get(compact(atom), [])
        first, size = arguments_of(plan)[0], len(arguments_of(plan))
        known = [each for each in known if len(arguments_of(each.plan)) == size]
        if self._is_unknown(atom) and atom.text not in self.context.constants:
            if known and not known[0].is_drawn:
                return self._as_number(plan, known, scope)
            if numeral_of(first) and len({compact(each.treatment) for each in known}) == 1:
                first = setting_of(known[0].treatment, first)
            name = split(first, "RELATION")[0]
            is_stated = any(same_letters(each.treatment, name) for each in known)
            is_new = may_be_new and isinstance(name, Atom) and name.kind == "NAME"
            if (is_stated or is_new) and len(split(clauses(argument.body)[0])) == 1:
                return self._call(plan, False, self._event(first, scope), scope)
        return super().application(atom, argument, scope)

    def variable(self, atom: Atom, argument: Bracket | None, scope: Scope, is_random: bool) -> Expr:
        """`Y_{T=g(C)}` is `Y_{t}`, and the mean around it gets the sum over `t`."""
        scripts = (*atom.subs, *atom.sups, *filter(None, [argument and argument.body]))
        stated = self._policy(ungrouped(scripts[0])) if len(scripts) == 1 and is_random else None
        if self._found is None or stated is None or stated.is_drawn or not applied(stated.plan):
            return super().variable(atom, argument, scope, is_random)
        self.notes.is_lowered = True
        treatment = self._variable(stated.treatment, scope)
        chance = self._reading(stated, [treatment], (), ONE, scope)
        try:
            Regime({treatment: chance}, self.context.graph)
        except InputError as error:
            raise self.error(error.message, stated.plan, error.advice, "policy") from None
        value = Symbol(treatment, f"#{len(self._found.in_worlds)}")
        self._found.in_worlds[value] = substitute(chance, {assigned(treatment): value})
        name = self._variable(replace(atom, subs=(), sups=()), scope)
        return Quantity(Outcome(name, (Event(treatment, value),)))

    def _as_number(self, plan: Notation, known: Sequence[Stated], scope: Scope) -> Expr:
        """`g(c)` is `sum_<t> t I(t=g(c))`."""
        fitting = [
            each
            for each in known
            if all(map(same_letters, arguments_of(each.plan), arguments_of(plan))) or len(known) == 1
        ]
        stated = (fitting or known)[0]
        self.notes.is_lowered = True
        chance = self._chance(Stated(stated.treatment, False, plan), scope)
        return following(chance, None)

    def _followed(self, node: Notation, scope: Scope) -> Expr | None:
        """The indicator that a treatment is what a rule gives."""
        if (stated := self._rule(node)) is None:
            return None
        item = setting_of(stated.treatment, stated.value) if stated.value else stated.treatment
        return self._call(stated.plan, True, self._event(item, scope), scope)

    def indicator(self, head: Atom, event: Notation, scope: Scope) -> Expr:
        return self._followed(event, scope) or super().indicator(head, event, scope)

    def comparison(self, node: Notation, sign: str, left: Notation, right: Notation, scope: Scope) -> Expr:
        inner = scope.averaging()
        found = (
            self._followed(setting_of(left, right), inner) if sign in ("=", "!=") and self._named else None
        )
        return found or super().comparison(node, sign, left, right, scope)
