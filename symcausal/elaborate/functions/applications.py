"""A name with a bracket after it: a term, a mean, a known function or an unknown one."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from symcausal.elaborate.context import SAMPLE_POINT, Scope
from symcausal.elaborate.functions.defined import DefinedNameReader
from symcausal.elaborate.survey.atoms import (
    applied,
    has_bar,
    is_blackboard_variance,
    is_capital,
    is_decorated,
)
from symcausal.elaborate.survey.usage import Usage
from symcausal.elaborate.terms import clauses
from symcausal.expr.binding import outcomes_in
from symcausal.expr.nodes import (
    ONE,
    Call,
    Expr,
    Negation,
    Outcome,
    Quantity,
    Quotient,
    addition,
    number,
    product,
    variables_in,
)
from symcausal.syntax.heads import MOMENTS, PROBABILITY
from symcausal.syntax.notation import Atom, Bracket, Notation, Signed, numeral_of, split
from symcausal.syntax.spelling import compact, text_of

LOGARITHMS = ("log", "ln", "exp")
OTHER_BASES = {f"log is to base {base}": base for base in (2, 10)}
FIXED = frozenset("point floor sqrt max min sin cos tan tanh det softmax abs card".split())
LINKS = ("odds", "logit", "expit", "sigmoid")  # between probabilities and other scales


def _link(name: str, argument: Expr) -> Expr:
    if name in ("expit", "sigmoid"):
        return Quotient(ONE, addition([ONE, Call("exp", (Negation(argument),))]))
    odds = Quotient(argument, addition([ONE, Negation(argument)]))
    return odds if name == "odds" else Call("log", (odds,))


class ApplicationReader(DefinedNameReader):
    def known_function(self, atom: Atom, arguments: Sequence[Notation], scope: Scope) -> Expr:
        values = [self.expression(argument, scope) for argument in arguments]
        if is_decorated(atom) or (atom.subs and atom.text in LINKS):
            found = self.fixed(compact(replace(atom, sups=())), values)
        elif atom.text in LOGARITHMS:
            if len(values) != 1:
                raise self.error(f"{atom.text} takes one argument", atom, code="arguments")
            name = "exp" if atom.text == "exp" else "log"
            found = Call(name, (values[0],))
            if atom.text == "log" and not atom.subs and (base := self.base_of_log(values[0])):
                found = Quotient(found, Call("log", (number(Fraction(base)),)))
            elif atom.subs:
                found, self.notes.is_lowered = (
                    Quotient(found, Call("log", (self.expression(atom.subs[0], scope),))),
                    True,
                )
        elif atom.text in LINKS and len(values) == 1:
            found, self.notes.is_lowered = _link(atom.text, values[0]), True
        else:
            found = self.fixed(atom.text, values)
        for script in atom.sups:
            found = self.fixed(f"{atom.text}^{compact(script)}", values)
        return found

    def base_of_log(self, argument: Expr) -> int | None:
        """In worked arithmetic a bare `log` may be to base 2 or 10. One reading has one base throughout."""
        if (self.is_document or not self.chain.head_names) and not variables_in(argument):
            self.choose("base", "log is the natural logarithm", *OTHER_BASES)
        return OTHER_BASES.get(self.choices.get("base", ""))

    def application(self, atom: Atom, argument: Bracket, scope: Scope) -> Expr | None:
        """What a name and the bracket after it make together, or None if they are two factors."""
        text, items = atom.text, split(argument.body)
        if atom.font != "quoted":
            if self.known.scores and (score := self.score_name(atom, argument)) in self.known.scores:
                score_atom = Atom(score, font="quoted", start=atom.start, end=argument.end)
                return self.variable(score_atom, None, scope, scope.in_mean)
            if (found := self.definition(atom, scope, "()")) and not has_bar(argument):
                return self.call(atom, found[0], [*found[1], *items], argument, scope)
            if self.is_document and (divergence := self.divergence(atom, argument, scope)):
                return divergence
            is_covariance = text == "C" and atom.font in ("double", "bold") and argument.opener == "["
            is_covariance = is_covariance and len(split(clauses(argument.body)[0])) == 2
            is_variance = is_blackboard_variance(atom)
            if not (is_covariance or is_variance) and self.is_probability(atom, argument):
                return self.probability(atom, argument, scope)
            is_variance |= text == "V" and self.is_document and argument.opener == "["
            moment = "Var" if is_variance else "Cov" if is_covariance else text
            if moment in MOMENTS and not (text in self.definitions or text in self.context.functions):
                return self.moment(
                    atom if moment == text else replace(atom, text=moment), argument.body, scope
                )
            is_link = text in LINKS and (text != "odds" or bool(Usage([argument]).heads))
            is_link = is_link and text not in self.context.functions
            if text in LOGARITHMS or ((text in FIXED or is_link) and not self.find(text)):
                return self.known_function(atom, items, scope)
            if text == "do":
                raise self.error("do(...) belongs after a bar", atom, code="syntax")
        if self.key(atom, scope) in self.definitions and not (self.is_document and all(map(applied, items))):
            return None
        is_random = scope.in_mean and (
            is_capital(atom) or self.is_outcome(atom) or bool(self.find(text) or self.find(compact(atom)))
        )
        if text not in self.context.functions and is_random and self.is_world(atom, argument):
            return self.variable(atom, argument, scope, True)
        if self.is_mass_function(atom):
            self.abstract(f"{text_of(atom)}{text_of(argument)} was read as a value of an unknown function")
        elif not self.is_function(atom, argument):
            if is_random and self.may_be_other_arm(atom, argument):
                advice = "multiply with *, or name the value, as in Y(a')"
                raise self.error(
                    f"{atom.text}{text_of(argument)} could be a world or a product", atom, advice
                )
            return None
        if self.is_document and self.is_outcome(atom) and self.is_world(atom, argument):
            self.abstract(f"{text_of(atom)}{text_of(argument)} stands outside every mean")
        parts = [
            item
            for clause in split(argument.body, "COLON")
            for side in split(clause, "BAR")
            for item in split(side)
        ]
        name, indices = self.indexed(atom, scope)
        listed = enumerate(self.listed_arguments(parts, scope))
        arguments = [*indices, *(self.argument(item, scope, (atom, at)) for at, item in listed)]
        if (
            self.is_document
            and scope.in_mean
            and (atom.accents == ("hat",) or is_capital(atom))
            and not outcomes_in(product(arguments))
        ):
            # With fixed arguments, it is the estimate or the process that varies.
            self.notes.is_lowered = True
            arguments.append(Quantity(Outcome(self.names.variable(SAMPLE_POINT))))
        if has_bar(argument) or text == "N" or (self.is_document and text in "Oo"):
            return self.fixed(name, arguments)
        return self.raised(atom, Call(name, tuple(arguments)), scope)

    def is_mass_function(self, atom: Atom) -> bool:
        """Whether the `p` of a document's `p(x+1)` is a function. It is a factor where it also stands alone.

        A chain that has `p(x)` may use the letter both ways, and then a function covers both.
        """
        if not (self.is_document and atom.text in PROBABILITY):
            return False
        for usage in (self.chain, self.section):
            if any(
                compact(head) == compact(atom) and inside and self.is_probability(head, inside)
                for head, inside in usage.heads
            ):
                return True
            if any(use.atom.text == atom.text for use in usage.of(atom)):
                return False
        return True

    def may_be_other_arm(self, atom: Atom, argument: Bracket) -> bool:
        """Whether this is like `Y(1-a)`. `Y(1-A)` is a product, unless `Y(A)` stands beside it."""
        match argument.body:
            case Signed(("", "-"), (one, Atom(kind="NAME") as value)) if numeral_of(one) == "1":
                worlds = (compact(use.argument) for use in self.chain.of(atom) if use.argument)
                is_setting = (
                    f"({value.text})" in worlds if is_capital(value) else self.is_variable(value.text)
                )
                return is_capital(atom) and (is_setting or self.is_setting(value, may_be_lowered=True))
        return False
