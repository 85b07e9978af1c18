"""Whole expressions: terms and factors."""

from dataclasses import replace
from fractions import Fraction
from math import comb

from symcausal.base import limits
from symcausal.elaborate.binders import with_dotted_operators
from symcausal.elaborate.context import Scope
from symcausal.elaborate.functions.applications import FIXED, LINKS, LOGARITHMS
from symcausal.elaborate.guesses import POWER_OF_TEN
from symcausal.elaborate.operators import EXTREMES, OperatorReader
from symcausal.elaborate.survey.atoms import argument_after, is_capital, subscripts, without_unit
from symcausal.elaborate.vectors import VECTOR
from symcausal.expr.arithmetic import whole_number
from symcausal.expr.nodes import Call, Expr, Negation, Number, Quotient, addition, product
from symcausal.syntax.heads import MEAN, VARIANCE
from symcausal.syntax.notation import (
    Atom,
    Bracket,
    Decorated,
    Infix,
    Notation,
    Ratio,
    Run,
    Signed,
    atoms_in,
    is_symbol,
    numeral_of,
    plain_name,
    run_of,
    split,
)
from symcausal.syntax.spelling import text_of


def _is_mixed_number(whole: Notation, fraction: Notation) -> bool:
    return isinstance(fraction, Ratio) and all(
        (numeral_of(part) or "").isdigit() for part in (whole, fraction.top, fraction.bottom)
    )


def _scientific_exponent(digits: Notation, base: Notation) -> Notation | None:
    """The `-3` of `1.25e^{-3}`."""
    if not (isinstance(base, Atom) and base.text == "e" and len(base.sups) == 1 and numeral_of(digits)):
        return None
    return base.sups[0] if (numeral_of(base.sups[0]) or "").lstrip("-").isdigit() else None


class ExpressionReader(OperatorReader):
    def expression(self, node: Notation, scope: Scope) -> Expr:
        self.count(1, node)
        if scope.depth > limits.NESTING:
            raise self.error(f"nested more than {limits.NESTING} deep", node, code="limit")
        scope = scope.deeper()
        match node:
            case Run():
                return self.run(node, scope)
            case Atom():
                return self.run(Run(("",), (node,), start=node.start, end=node.end), scope)
            case Bracket("⟨", body) if len(split(body)) > 1:
                self.notes.is_lowered = self.found.has_vector = True
                return Call(VECTOR, tuple(self.expression(entry, scope) for entry in split(body)), True)
            case Bracket("⟨", body) if self.is_document:
                return self.moment(Atom("E", start=node.start, end=node.end), body, scope)
            case Decorated(Bracket("⟨", body), "_", script) if self.is_document and script:
                return self.moment(Atom("E", subs=(script,), start=node.start, end=node.end), body, scope)
            case Bracket("[", Infix("RELATION") as event) if self.is_document:
                return self.indicator(Atom("1"), event, scope)  # Iverson's bracket
            case Bracket("|" | "‖", body) if body is not None:
                return self.fixed("abs" if node.opener == "|" else "norm", [self.expression(body, scope)])
            case Bracket(_, body) if body is not None:
                return self.expression(body, scope)
            case Signed() if any(is_symbol(part, "…") for part in node.parts):
                return self.dotted_sum(node, scope)
            case Signed():
                node = self.with_wide_sums(node) if self.is_document else node
                terms = [self.expression(part, scope) for part in node.parts]
                terms = self.in_one_unit(node, terms) if self.has_read_percent else terms
                return addition(
                    Negation(term) if sign == "-" else term
                    for sign, term in zip(node.signs, terms, strict=True)
                )
            case Ratio(top, bottom, sign):
                self.refuse_derivative(node)
                parts = self.expression(top, scope), self.expression(bottom, scope)
                if sign == "/":
                    return Quotient(*parts)
                self.notes.is_lowered = True
                if (whole := whole_number(parts[0])) is not None and (
                    chosen := whole_number(parts[1])
                ) is not None:
                    return Number(Fraction(comb(whole, chosen)))
                rest = addition([parts[0], Negation(parts[1])])
                return Quotient(
                    self.fixed("!", parts[:1]), product(self.fixed("!", [part]) for part in (parts[1], rest))
                )
            case Decorated():
                return self.decorated(node, self.expression(node.base, scope), scope)
            case Infix("BAR"):
                raise self.error("this bar is outside every probability", node, code="syntax")
            case Infix("PERP"):
                raise self.error("an independence is no expression", node, code="syntax")
            case Infix(_, signs, parts):
                gap = Atom("", start=parts[0].end, end=parts[1].start)
                raise self.error(f"unexpected '{signs[0]}' in the expression", gap, code="syntax")
            case _:
                raise self.error(f"'{text_of(node)[:40]}' is no number", node, code="syntax")

    def refuse_derivative(self, node: Ratio) -> None:
        tops, bottoms = atoms_in(node.top), atoms_in(node.bottom)
        letter = tops[0].text[0] if tops and bottoms and tops[0].text[0] == bottoms[0].text[0] else ""
        if letter not in ("d", "δ") or self.is_variable(letter) or (letter == "δ" and not tops[0].is_bare):
            return
        if len(tops[0].text) <= 2 and len(bottoms[0].text) + len(bottoms) > 2:
            raise self.error("calculus is not checked", node, code="calculus")

    def run(self, run: Run, scope: Scope) -> Expr:
        """Factors side by side. A sum runs to the end of them, and `/` divides by the next one."""
        most = limits.NESTING // 2  # each sum is a level, and the product under it another
        if len(run.parts) > most and sum(is_symbol(part, "Σ") for part in run.parts) > most:
            raise self.error(f"nested more than {limits.NESTING} deep", run, code="limit")
        run = self.regrouped(with_dotted_operators(run) if len(run.parts) > 2 else run, scope)
        found: list[Expr] = []
        position = depth = 0
        self.nodes += 2 * run.signs.count("/")  # each is a level, and the product under it another
        while position < len(run.parts):
            sign, before = run.signs[position], run.parts[position - 1]
            if (
                position
                and not sign
                and isinstance(part := run.parts[position], Atom)
                and part.kind == "NUMBER"
                and numeral_of(before)
                and part.is_bare
                and isinstance(before, Atom)
            ):
                raise self.error("two numbers in a row", part, "write * between them to multiply", "syntax")
            start = position
            factor, position = self.factor(run, position, scope)
            if sign == "/" and self.is_document and position < len(run.parts) and not run.signs[position]:
                everything = "the slash divides by all the factors that follow it"
                if self.choose("slash", "the slash divides by the next factor", everything) == everything:
                    position = next(
                        (at for at in range(position, len(run.parts)) if run.signs[at]), len(run.parts)
                    )
                    factor = self.expression(run_of(run.parts[start:position]), scope)
            if start and not sign and _is_mixed_number(before, run.parts[start]):
                mixed = "a whole number before a fraction is added to it"
                if self.choose("mixed", "a number before a fraction multiplies it", mixed) == mixed:
                    factor = addition([found.pop(), factor])
            exponent = _scientific_exponent(before, run.parts[start]) if start and not sign else None
            if (
                exponent is not None
                and self.choose("e", "the e is Euler's number", POWER_OF_TEN) == POWER_OF_TEN
            ):
                factor = self.power(Number(Fraction(10)), exponent, scope)
            if sign == "/":
                found, factor, depth = [], Quotient(product(found), factor), depth + 1
            found.append(factor)
            if depth > limits.NESTING:
                raise self.error(f"nested more than {limits.NESTING} deep", run, code="limit")
        return product(found)

    def factor(self, run: Run, position: int, scope: Scope) -> tuple[Expr, int]:
        """The factor that starts here, and the position after it."""
        atom = run.parts[position]
        if not isinstance(atom, Atom):
            return self.expression(atom, scope), position + 1
        if (
            atom.text == "arg"
            and position + 1 < len(run.parts)
            and isinstance(extreme := run.parts[position + 1], Atom)
        ):
            atom, position = replace(extreme, text=f"arg{extreme.text}"), position + 1
        if atom.text in ("lim", "plim"):
            raise self.error("calculus is not checked", atom, code="calculus")
        if atom.marks and atom.subs and is_symbol(atom, "Σ", "∏", "∫") and position + 1 < len(run.parts):
            raise self.error("it isn't clear which terms the prime leaves out", atom, code="sum")
        if atom.kind == "SYMBOL" or (atom.text in EXTREMES and atom.subs):
            return self.operator(run, position, atom, scope)
        argument = argument_after(run, position)
        if argument and atom.text == "P" and (term := self.application(atom, argument, scope)) is not None:
            return term, position + 2
        following = run.parts[position + 1] if position + 1 < len(run.parts) else None
        outer: list[Decorated] = []
        while (
            isinstance(following, Decorated)
            and not run.signs[position + 1]
            and following.sign in ("^", "'", "_", "!")
        ):
            outer.insert(0, following)
            following = following.base
            argument = (
                following if isinstance(following, Bracket) and following.opener in ("(", "[", "{") else None
            )
        if (event := self.indicated(atom, argument)) is not None:
            return self.indicator(atom, event, scope), position + 1 + (not atom.subs)
        if not outer and (difference := self.difference(atom, argument, scope)):
            return difference, position + 1 + (argument is not None)
        if atom.kind == "NUMBER":
            return self.numeral(atom, scope), position + 1
        if argument is not None and outer and atom.text in MEAN and self.raises_inside(argument):
            return self.moment(atom, run.parts[position + 1], scope), position + 2
        if (
            argument
            and atom.text in ("log", "ln")
            and self.reaches_past(argument, run, position + 2, bool(outer))
        ):
            return self.prefix(run, position, atom, scope)
        found = self.application(atom, argument, scope) if argument is not None else None
        if found is not None:
            for decoration in outer:
                found = self.decorated(decoration, found, scope)
            return found, position + 2
        is_operator = atom.text in (*LOGARITHMS, *LINKS, "sqrt") or (
            atom.font == "operator" and atom.text in FIXED
        )
        is_operator = is_operator and not (atom.text in LINKS and self.key(atom, scope) in self.definitions)
        is_plain = isinstance(following, Atom) and is_capital(following) and "e" not in self.section.variables
        is_marked = (
            bool(atom.subs) or atom.font == "double" or (is_plain and self.is_document and atom.is_bare)
        )
        is_mean = (atom.text in MEAN and not self.find("E") and is_marked) or (
            atom.text in VARIANCE and is_plain
        )
        if following is not None and not run.signs[position + 1] and (is_operator or is_mean):
            return self.prefix(run, position, atom, scope)
        return self.name(atom, scope), position + 1

    def difference(self, atom: Atom, argument: Bracket | None, scope: Scope) -> Expr | None:
        """`ΔY_t` as `Y_t - Y_{t-1}`, where the chain has that `Y_{t-1}`."""
        if not (scope.in_mean and atom.text[0] == "Δ" and atom.text[1:] and atom.subs):
            return None
        below = without_unit(subscripts(atom), self.unit)
        place = self.index(below[0], scope) if len(below) == 1 else None
        earlier = (
            use.atom
            for use in self.chain.of(atom.text[1:])
            if place
            and [self.index(item, scope) for item in without_unit(subscripts(use.atom), self.unit)]
            == [place.plus(-1)]
        )
        before = next(earlier, None)
        if before is None or (argument and not self.is_world(before, argument)):
            return None
        self.notes.is_lowered = True
        now = replace(atom, text=atom.text[1:])
        new, old = (
            self.expression(run_of((name, argument) if argument else (name,)), scope)
            for name in (now, replace(now, subs=before.subs))
        )
        return addition([new, Negation(old)])

    def reaches_past(self, argument: Bracket, run: Run, after: int, has_power: bool) -> bool:
        """Whether the brackets of `log (1-p) q` or `log (1-p)^{-1}` only hold the difference together."""
        has_factor = after < len(run.parts) and not run.signs[after]
        has_factor = has_factor and plain_name(run.parts[after]) not in LOGARITHMS
        if not (self.is_document and isinstance(argument.body, Signed) and (has_power or has_factor)):
            return False
        readings = "the logarithm is of the bracket only", "the logarithm is of all that follows"
        return self.choose("logarithm's bracket", *readings) == readings[1]

    def raises_inside(self, argument: Bracket) -> bool:
        """`E(X - m)^2` is the mean of a square, and `E[X]^2` the square of a mean."""
        if not isinstance(argument.body, Signed) or not (self.is_document or argument.opener == "("):
            return False
        readings = ["the power is inside the mean", "the power is of the mean"]
        return self.choose("power", *readings[:: 1 if argument.opener == "(" else -1]) == readings[0]
