"""Numerals, powers and factorials, and the limit on how far an expression may expand."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from math import factorial

from symcausal.base import limits
from symcausal.elaborate.context import Scope
from symcausal.elaborate.guesses import MARKUP, THOUSANDS
from symcausal.elaborate.integrals import IntegralReader
from symcausal.elaborate.points import HUNDRED, has_percent, percent_of
from symcausal.elaborate.survey.atoms import is_capital
from symcausal.expr.arithmetic import value_at, whole_number
from symcausal.expr.assumptions import Relation
from symcausal.expr.nodes import ONE, ZERO, Call, Expectation, Expr, Number, Prob, Quotient, product, walk
from symcausal.syntax.heads import PROBABILITY
from symcausal.syntax.notation import (
    Atom,
    Bracket,
    Decorated,
    Infix,
    Notation,
    Run,
    Signed,
    atoms_in,
    descendants,
    numeral_of,
    plain_name,
    unbracketed,
    ungrouped,
)
from symcausal.syntax.numerals import PERCENT_OR_COMMENT, may_be_grouped
from symcausal.syntax.spelling import compact, text_of

POSITIVE_BASE = "a power with a name in its exponent is read only for a positive base"


def unused_meaning(function: str) -> str:
    return f"nothing is used of what {function} means"


def size_of(expr: Expr) -> int:
    """Numbers count by their length, since multiplying them takes time that grows with its square."""
    lengths = (node.value.as_integer_ratio() if isinstance(node, Number) else () for node in walk(expr))
    return sum(1 + sum(part.bit_length() for part in parts) for parts in lengths)


def _has_factor_of_100(tree: Notation) -> bool:
    runs = (node for node in descendants(tree) if isinstance(node, Run))
    return any(
        numeral_of(unbracketed(part)) == "100" and "/" not in run.signs[at : max(at, 1) + 1]
        for run in runs
        for at, part in enumerate(run.parts)
    )


def _hundredth(expr: Expr) -> Expr:
    return Number(expr.value / 100, expr.places + 2) if isinstance(expr, Number) else Quotient(expr, HUNDRED)


class ArithmeticReader(IntegralReader):
    has_read_percent = False

    def fixed(self, name: str, arguments: Sequence[Expr]) -> Expr:
        """A function that has a meaning that we don't use."""
        self.abstract(unused_meaning(name))
        self.notes.is_lowered = True
        return Call(name, tuple(arguments), True)

    def decorated(self, node: Decorated, base: Expr, scope: Scope) -> Expr:
        if node.sign == "^" and node.script:
            return self.power(base, node.script, scope)
        self.has_read_percent |= node.sign == "%"
        if node.sign == PERCENT_OR_COMMENT and isinstance(base, Number):
            readings = ("the % starts a comment", "the % is a percent sign")
            return base if self.choose("comment", *readings) == readings[0] else _hundredth(base)
        if node.sign == "%" and isinstance(node.base, Bracket) and value_at(base, {}) is not None:
            return _hundredth(base)
        if node.sign == "%" and isinstance(base, Number):
            if node in self.chain.trees and any(map(_has_factor_of_100, self.chain.trees)):
                unit = "the percent sign only names the unit"
                if self.choose("percent", "a percent is a hundredth", unit) == unit:
                    return base
            return _hundredth(base)
        if node.sign == "underline" or (
            node.sign == "!" and self.is_document and isinstance(base, Prob | Expectation)
        ):
            return base
        if node.sign == "!" and isinstance(node.base, Decorated) and node.base.sign == "!":
            raise self.error("a double factorial is not read", node, "write out its product")
        if node.sign == "!" and (whole := whole_number(base)) is not None:
            self.notes.is_lowered = True
            return Number(Fraction(factorial(whole)))
        if not self.is_document:
            raise self.error(f"unexpected '{node.sign}' in the expression", node, code="syntax")
        return self.fixed(node.sign + (compact(node.script) if node.script else ""), [base])

    def power(self, base: Expr, exponent: Notation, scope: Scope) -> Expr:
        digits = numeral_of(unbracketed(exponent))
        if (
            digits is None
            or "." in digits
            or (self.is_document and (len(digits) > 3 or abs(int(digits)) > limits.EXPONENT))
        ):
            if plain_name(exponent) == "T" and not self.chain.bound:
                raise self.error("matrices are not read", exponent, code="matrix")
            power = self.expression(exponent, scope)
            if digits is not None or any(isinstance(node, Quotient) for node in walk(power)):
                return self.fixed("^", [base, power])  # a root, whose laws fail for a negative base
            self.notes.is_lowered = True
            if isinstance(base, Call) and not (base.arguments or self.is_document):
                self.notes.provisos.append(Relation(base, ">", ZERO))
            self.abstract(POSITIVE_BASE)
            return Call("exp", (product([power, Call("log", (base,))]),))
        if len(digits) > 4 or not abs(int(digits)) <= limits.EXPONENT:
            raise self.error(f"an exponent is from 1 to {limits.EXPONENT} in size", exponent, code="limit")
        self.count(abs(int(digits)) * size_of(base), exponent)
        power = product([base] * abs(int(digits)))
        return Quotient(ONE, power) if int(digits) < 0 else power

    def numeral(self, atom: Atom, scope: Scope) -> Expr:
        if len(atom.sups) > 1:
            raise self.error("a power of a power needs brackets", atom, code="syntax")
        if atom.subs or atom.marks or not atom.text.replace(".", "").isdigit():
            raise self.error(f"'{text_of(atom)}' is no number", atom, code="syntax")
        text = atom.text.replace(".", "") if self.has_grouping_dot(atom) else atom.text
        found: Expr = Number(Fraction(text), len(text.partition(".")[2]))
        self.count(size_of(found), atom)
        for script in atom.sups:
            found = self.power(found, script, scope)
        return found

    def has_grouping_dot(self, atom: Atom) -> bool:
        """Whether `1.500` is read as 1500. That is a guess, unless each such numeral ends in 00."""
        if not may_be_grouped(atom.text):
            return False
        grouped = "a dot groups thousands" if self.are_dots_round else THOUSANDS
        return self.choose("dot", "a dot is a decimal point", grouped) == grouped

    @cached_property
    def are_dots_round(self) -> bool:
        numerals = (
            atom.text for tree in self.chain.trees for atom in atoms_in(tree) if atom.kind == "NUMBER"
        )
        return all(may_be_grouped(text) and text.endswith("00") for text in numerals if "." in text)

    def in_one_unit(self, node: Signed, terms: list[Expr]) -> list[Expr]:
        """The terms of `100 - 30%` or `200 + 10%`, where a percentage meets a number above 1."""
        values = [value_at(term, {}) for term in terms]
        large = {at: size for at, size in enumerate(values) if size is not None and size > 1}
        signed = {at for at, part in enumerate(node.parts) if has_percent(part)} if large else set()
        if not signed or not signed.isdisjoint(large):
            return terms
        plain, in_points = (
            "a percentage is added as a hundredth",
            "the terms with no percent sign are in percent too",
        )
        readings = [plain, in_points]
        is_share = not PROBABILITY.isdisjoint(self.chain.head_names)
        is_share = is_share or any(percent_of(unbracketed(tree)) for tree in self.chain.trees)
        if is_share and max(large.values()) <= 100:
            readings.reverse()
        if len(terms) == 2 and percent_of(node.parts[1]):
            readings.append(MARKUP)
        reading = self.choose("units", *readings)
        if reading == in_points:
            return [_hundredth(term) if at in large else term for at, term in enumerate(terms)]
        return [terms[0], product(terms)] if reading == MARKUP else terms

    def labels(self, atom: Atom) -> tuple[Notation, ...]:
        """The raised scripts that are part of a name, as in `θ^{(t)}` and `h^†`. The others are powers."""
        return tuple(script for script in atom.sups if not self.is_power(atom, script))

    def is_power(self, atom: Atom, script: Notation) -> bool:
        script = ungrouped(script)
        if digits := numeral_of(script):
            return digits not in ("0", "1") or not self.is_document
        if isinstance(script, Bracket) or (
            isinstance(script, Atom)
            and (len(script.text) > 1 or not script.text.isalpha() or script.font in ("text", "upright"))
        ):
            return False
        return not (
            isinstance(script, Infix)
            or (isinstance(script, Atom) and is_capital(script) and script.text != "T")
        )

    def raised(self, atom: Atom, base: Expr, scope: Scope) -> Expr:
        for script in atom.sups:
            base = self.power(base, script, scope) if self.is_power(atom, script) else base
        return base
