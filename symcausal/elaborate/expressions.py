"""Arithmetic, and the names in it: definitions, functions, constants and random variables."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from math import comb, factorial

from symcausal.base import limits
from symcausal.base.errors import InputError
from symcausal.elaborate.context import Definition, Index, Scope
from symcausal.elaborate.sums import Binder, SumReader
from symcausal.elaborate.usage import (
    Usage,
    applied,
    argument_after,
    binder_names,
    has_bar,
    is_capital,
    is_greek,
    stem,
    subscripts,
    without_unit,
)
from symcausal.elaborate.vectors import VECTOR
from symcausal.expr.binding import all_symbols, substitute
from symcausal.expr.nodes import (
    ONE,
    Call,
    Constant,
    Expectation,
    Expr,
    Negation,
    Number,
    Outcome,
    Quantity,
    Quotient,
    Symbol,
    Value,
    addition,
    number,
    own_events,
    product,
    walk,
)
from symcausal.syntax.heads import COVARIANCE, MEAN, PROBABILITY, VARIANCE, glued_head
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
    factors,
    is_symbol,
    numeral_of,
    plain_name,
    run_of,
    split,
    unbracketed,
    ungrouped,
)
from symcausal.syntax.spelling import compact, text_of

SAMPLE_POINT = "ω"  # an indexed random variable is a function of its index and of this
_LOGARITHMS = ("log", "ln", "exp")
_GRAPH_OF = "point"
_FIXED = frozenset("point floor sqrt max min sin cos tan tanh det logit expit sigmoid softmax abs".split())
_EXTREMES = ("max", "min", "sup", "inf", "argmax", "argmin")
_MOMENTS = MEAN | VARIANCE | COVARIANCE


def size_of(expr: Expr) -> int:
    """Numbers count by their length, since multiplying them takes time that grows with its square."""
    lengths = (node.value.as_integer_ratio() if isinstance(node, Number) else () for node in walk(expr))
    return sum(1 + sum(part.bit_length() for part in parts) for parts in lengths)


def _whole(expr: Expr) -> int | None:
    """The value of a whole number that is small enough for a factorial."""
    is_small = isinstance(expr, Number) and expr.value.denominator == 1 and expr.value <= limits.FACTORIAL
    return int(expr.value) if isinstance(expr, Number) and is_small else None


def _is_inverse(atom: Atom) -> bool:
    return "-1" in map(compact, atom.sups)


def applied_part(parts: Sequence[Notation], position: int, step: int) -> Notation | None:
    """The factor that starts (or with a negative step ends) here, with the bracket of a name such as `P`."""
    if not 0 <= position < len(parts):
        return None
    first = position - (step < 0)
    pair = parts[max(first, 0) : first + 2]
    is_pair = len(pair) == 2 and isinstance(pair[0], Atom) and isinstance(pair[1], Bracket)
    return run_of(tuple(pair)) if is_pair else parts[position]


class ExpressionReader(SumReader):
    nodes = 0  # made for the side that is being read

    def count(self, nodes: int, at: Notation) -> None:
        self.nodes += nodes
        if self.nodes > limits.EXPRESSION_NODES:
            raise self.error(
                f"the expression expands to more than {limits.EXPRESSION_NODES:,} parts", at, code="limit"
            )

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
            case Bracket("|" | "‖", body) if body is not None:
                return self.fixed("abs" if node.opener == "|" else "norm", [self.expression(body, scope)])
            case Bracket(_, body) if body is not None:
                return self.expression(body, scope)
            case Signed() if any(is_symbol(part, "…") for part in node.parts):
                return self.dotted_sum(node, scope)
            case Signed():
                node = self.with_wide_sums(node) if self.is_document else node
                terms = [self.expression(part, scope) for part in node.parts]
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
                if (whole := _whole(parts[0])) is not None and (chosen := _whole(parts[1])) is not None:
                    return Number(Fraction(comb(whole, chosen)))
                rest = addition([parts[0], Negation(parts[1])])
                return Quotient(
                    self.fixed("!", parts[:1]), product(self.fixed("!", [own]) for own in (parts[1], rest))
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

    def dotted_sum(self, node: Signed, scope: Scope) -> Expr:
        dots = next(at for at, part in enumerate(node.parts) if is_symbol(part, "…"))
        if not 0 < dots < len(node.parts) - 1 or "-" in node.signs[dots - 1 : dots + 2]:
            raise self.unclear_dots(node.parts[dots])
        parts = [
            self.dotted("Σ", node.parts[at - 1], part, node.parts[at + 1], scope)
            if at == dots
            else self.expression(part, scope)
            for at, part in enumerate(node.parts)
            if at != dots + 1
        ]
        signs = node.signs[: dots + 1] + node.signs[dots + 2 :]
        return addition(
            Negation(term) if sign == "-" else term for sign, term in zip(signs, parts, strict=True)
        )

    def dotted(self, sign: str, before: Notation, dots: Notation, last: Notation, scope: Scope) -> Expr:
        """What dots and the last term stand for, if the term before them is the last one at a small index."""
        places = (self.index(item, Scope()) for atom in atoms_in(last) for item in subscripts(atom))
        previous = self.expression(before, scope)
        for letter in dict.fromkeys(place.letter for place in places if place and place.letter):
            for start in range(limits.TERMS_BEFORE_DOTS):
                if (
                    self.expression(last, scope._replace(indices={**scope.indices, letter: Index("", start)}))
                    == previous
                ):
                    binder = Binder(Atom(letter), lower=Atom(str(start + 1), "NUMBER"), upper=Atom(letter))
                    return self.over_index(
                        Atom(sign, "SYMBOL"), binder, None, partial(self.expression, last), scope
                    )
        raise self.unclear_dots(dots)

    def refuse_derivative(self, node: Ratio) -> None:
        tops, bottoms = atoms_in(node.top), atoms_in(node.bottom)
        letter = tops[0].text[0] if tops and bottoms and tops[0].text[0] == bottoms[0].text[0] else ""
        if letter not in ("d", "δ") or self.is_variable(letter) or (letter == "δ" and not tops[0].is_bare):
            return
        if len(tops[0].text) <= 2 and len(bottoms[0].text) + len(bottoms) > 2:
            raise self.error("calculus is not checked", node, code="calculus")

    def fixed(self, name: str, arguments: Sequence[Expr]) -> Expr:
        """A function that has a meaning that we don't use."""
        self.abstract(f"nothing is used of what {name} means")
        self.notes.is_lowered = True
        return Call(name, tuple(arguments), True)

    def decorated(self, node: Decorated, base: Expr, scope: Scope) -> Expr:
        if node.sign == "^" and node.script:
            return self.power(base, node.script, scope)
        if node.sign == "%" and isinstance(base, Number):
            return Number(base.value / 100, base.places + 2)
        if node.sign == "underline":
            return base
        if node.sign == "!" and (whole := _whole(base)) is not None:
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
            self.abstract("a power with a name in its exponent is read only for a positive base")
            return Call("exp", (product([power, Call("log", (base,))]),))
        if len(digits) > 4 or not abs(int(digits)) <= limits.EXPONENT:
            raise self.error(f"an exponent is from 1 to {limits.EXPONENT} in size", exponent, code="limit")
        self.count(abs(int(digits)) * size_of(base), exponent)
        power = product([base] * abs(int(digits)))
        return Quotient(ONE, power) if int(digits) < 0 else power

    def with_wide_sums(self, node: Signed) -> Signed:
        """`sum_z a(z) - b(z)` may be one sum. It likely is, where nothing else explains the second z."""
        for position, part in enumerate(node.parts[:-1]):
            parts = factors(part)
            start = next((at for at, own in enumerate(parts) if is_symbol(own, "Σ")), None)
            if (
                start is None
                or node.signs[position] == "-"
                or not isinstance(part, Run)
                or start + 1 == len(parts)
            ):
                continue
            names = {compact(own) for own in binder_names(atoms_in(parts[start])[0])}
            end = position + 1
            while end < len(node.parts) and _has_stray(node.parts[end], names):
                end += 1
            if end == position + 1:
                continue
            readings = [
                "the sum reaches past the sign that follows it",
                "the sum ends at the sign that follows it",
            ]
            is_free = self.chain.trees[0].start != node.start and _has_stray(self.chain.trees[0], names)
            if self.choose("sum", *readings[:: -1 if is_free else 1]) == readings[0]:
                first = run_of(parts[start + 1 :], ("", *part.signs[start + 2 :]))
                body = Signed(("", *node.signs[position + 1 : end]), (first, *node.parts[position + 1 : end]))
                wide = run_of((*parts[: start + 1], Bracket("(", body)), (*part.signs[: start + 1], ""))
                return Signed(
                    (*node.signs[: position + 1], *node.signs[end:]),
                    (*node.parts[:position], wide, *node.parts[end:]),
                )
        return node

    def run(self, run: Run, scope: Scope) -> Expr:
        """Factors side by side. A sum runs to the end of them, and `/` divides by the next one."""
        run = self.regrouped(run, scope)
        found: list[Expr] = []
        position = depth = 0
        while position < len(run.parts):
            sign, before = run.signs[position], run.parts[position - 1]
            if position and not sign and numeral_of(before) and isinstance(part := run.parts[position], Atom):
                if part.kind == "NUMBER" and part.is_bare and isinstance(before, Atom):
                    raise self.error(
                        "two numbers in a row", part, "write * between them to multiply", "syntax"
                    )
            start = position
            factor, position = self.factor(run, position, scope)
            if sign == "/" and self.is_document and position < len(run.parts) and not run.signs[position]:
                everything = "the slash divides by all the factors that follow it"
                if self.choose("slash", "the slash divides by the next factor", everything) == everything:
                    position = next(
                        (at for at in range(position, len(run.parts)) if run.signs[at]), len(run.parts)
                    )
                    factor = self.expression(run_of(run.parts[start:position]), scope)
            found = [Quotient(product(found), factor)] if sign == "/" else [*found, factor]
            depth += sign == "/"
            if depth > limits.NESTING:
                raise self.error(f"nested more than {limits.NESTING} deep", run, code="limit")
        return product(found)

    def regrouped(self, run: Run, scope: Scope) -> Run:
        """With glued names apart, and the x of `0.9 x 0.2` as a sign."""
        signs: list[str] = []
        parts: list[Notation] = []
        sign = ""
        for position, part in enumerate(run.parts):
            sign = run.signs[position] or sign
            if (
                not isinstance(part, Atom)
                or part.kind != "NAME"
                or part.font in ("quoted", "text", "operator", "unknown")
            ):
                pieces: Sequence[Notation] = [part]
            elif part.text in "xX" and self.is_times(run, position):
                sign = "*"
                continue
            else:
                following = run.parts[position + 1] if position + 1 < len(run.parts) else None
                is_applied = isinstance(following, Bracket | Decorated) and not run.signs[position + 1]
                pieces = self.unglued_factors(part, is_applied, scope) if len(part.text) > 1 else [part]
            parts += pieces
            signs += [sign, *[""] * len(pieces)][: len(pieces)]
            sign = ""
        return (
            run
            if len(parts) == len(run.parts) and self.is_same(parts, run)
            else Run(tuple(signs), tuple(parts), start=run.start, end=run.end)
        )

    @staticmethod
    def is_same(parts: Sequence[Notation], run: Run) -> bool:
        return all(new is old for new, old in zip(parts, run.parts, strict=True))

    def is_times(self, run: Run, position: int) -> bool:
        if not 0 < position < len(run.parts) - 1 or run.signs[position] or run.signs[position + 1]:
            return False
        before, name, after = run.parts[position - 1 : position + 2]
        if not (isinstance(name, Atom) and name.is_bare and name.is_spaced and not name.marks):
            return False
        is_numeric = all(
            own.kind == "NUMBER" for side in (before, after) for own in atoms_in(side) if own.text not in "xX"
        )
        is_name = self.find("x") or any(use.role != "number" for use in self.chain.of("x"))
        return is_numeric and bool((numeral_of(before) and numeral_of(after)) or not is_name)

    def unglued_factors(self, atom: Atom, is_applied: bool, scope: Scope) -> list[Atom]:
        """`AY` as two variables, and `xP` before a bracket as a factor and a probability."""
        text = atom.text
        is_known = text in PROBABILITY | _MOMENTS | _FIXED or text in _LOGARITHMS or self.find(text)
        if (
            is_known
            or text in self.definitions
            or f"{text}()" in self.definitions
            or self.key(atom, scope) in self.definitions
            or text in self.context.constants | self.context.functions
        ):
            return [atom]
        if (
            atom.font == "upright"
            or text.casefold() in self.section.events
            or not (text.isalpha() and text.isascii())
            or text in scope.aliases
        ):
            return [atom]
        head = glued_head(text) if is_applied else ""
        letters = [*text[: len(text) - len(head)], *([head] if head else [])]
        usage = self.section if self.is_document else self.chain

        def stands_alone(letter: str) -> bool:
            is_used = any(use.atom.text == letter or use.role != "number" for use in usage.of(letter))
            return (
                bool(self.find(letter))
                or letter in self.definitions
                or letter in self.context.constants
                or is_used
            )

        is_short = (
            len(text) == 2
            and (self.is_document or self.context.has_parameters)
            and (text.islower() or scope.in_mean)
        )
        if not head and (
            len(text) > 4 or not (all(map(stands_alone, text)) or (is_short and any(map(stands_alone, text))))
        ):
            return [atom]
        return [
            *(Atom(own, start=atom.start, end=atom.end) for own in letters[:-1]),
            replace(atom, text=letters[-1]),
        ]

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
        if atom.kind == "SYMBOL" or (atom.text in _EXTREMES and atom.subs):
            return self.operator(run, position, atom, scope)
        argument = argument_after(run, position)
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
        if atom.kind == "NUMBER":
            return self.numeral(atom, scope), position + 1
        if argument is not None and outer and atom.text in MEAN and self.raises_inside(argument):
            return self.moment(atom, run.parts[position + 1], scope), position + 2
        found = self.application(atom, argument, scope) if argument is not None else None
        if found is not None:
            for decoration in outer:
                found = self.decorated(decoration, found, scope)
            return found, position + 2
        is_operator = atom.text in (*_LOGARITHMS, "sqrt") or (atom.font == "operator" and atom.text in _FIXED)
        is_mean = atom.text in MEAN and not self.find("E") and (bool(atom.subs) or atom.font == "double")
        if following is not None and not run.signs[position + 1] and (is_operator or is_mean):
            return self.prefix(run, position, atom, scope)
        return self.name(atom, scope), position + 1

    def raises_inside(self, argument: Bracket) -> bool:
        """`E(X - m)^2` is the mean of a square, and `E[X]^2` the square of a mean."""
        if not isinstance(argument.body, Signed) or not (self.is_document or argument.opener == "("):
            return False
        readings = ["the power is inside the mean", "the power is of the mean"]
        return self.choose("power", *readings[:: 1 if argument.opener == "(" else -1]) == readings[0]

    def numeral(self, atom: Atom, scope: Scope) -> Expr:
        if atom.subs or atom.marks or not atom.text.replace(".", "").isdigit():
            raise self.error(f"'{text_of(atom)}' is no number", atom, code="syntax")
        found: Expr = Number(Fraction(atom.text), len(atom.text.partition(".")[2]))
        self.count(size_of(found), atom)
        for script in atom.sups:
            found = self.power(found, script, scope)
        return found

    def operator(self, run: Run, position: int, atom: Atom, scope: Scope) -> tuple[Expr, int]:
        if atom.text == "∫":
            return self.integral(run, position, scope)
        if atom.text == "…":
            before, last = (
                applied_part(run.parts, at, step) for at, step in ((position - 1, -1), (position + 1, 1))
            )
            if before is None or last is None:
                raise self.unclear_dots(atom)
            return self.dotted("∏", before, atom, last, scope), position + 1 + len(factors(last))
        if atom.text == "Σ" and self.is_document and (position + 1 == len(run.parts) or _is_inverse(atom)):
            return self.name(replace(atom, kind="NAME"), scope), position + 1  # a covariance matrix
        if atom.text not in ("Σ", "∏", *_EXTREMES):
            raise self.error(f"'{atom.text}' is no number", atom, code="syntax")
        if position + 1 == len(run.parts):
            raise self.error(
                "the expression ends too soon", Atom("", start=atom.end, end=atom.end), code="syntax"
            )
        end = len(run.parts)
        if atom.text == "∏":  # a second product with the same letter ends the first
            names = {own.text for own in binder_names(atom)}
            later = (at for at in range(position + 2, end) if is_symbol(run.parts[at], "∏", "∫", "Σ"))
            end = next((at for at in later if not _has_stray(run_of(run.parts[at:]), names, True)), end)
            while end > position + 2 and (size := self.trailing_term(run.parts[position + 1 : end], names)):
                end -= size
        body = run_of(run.parts[position + 1 : end], ("", *run.signs[position + 2 : end]))
        if atom.text in _EXTREMES:
            # Whatever depends on just the body's value at each point is a function of a sum like this.
            place = run_of((*binder_names(atom), Atom("1", "NUMBER")))
            pair = Bracket("(", Infix("COMMA", (",",), (place, body)))
            point = Run(("", ""), (Atom(_GRAPH_OF, font="operator"), pair), start=body.start, end=body.end)
            return self.fixed(atom.text, [self.big(replace(atom, text="Σ"), point, scope)]), end
        return self.big(atom, body, scope), end

    @staticmethod
    def trailing_term(parts: Sequence[Notation], names: set[str]) -> int:
        """The length of a last factor that doesn't mention a product's index, and so is no part of it."""
        size = 1 + (len(parts) > 1 and isinstance(parts[-1], Bracket) and isinstance(parts[-2], Atom))
        is_outside = len(parts) > size and not _has_stray(run_of(tuple(parts[-size:])), names, True)
        return (
            size
            if is_outside
            and _has_stray(run_of(tuple(parts[:-size])), names, True)
            and not is_symbol(parts[-size], "Σ", "∏")
            else 0
        )

    def prefix(self, run: Run, position: int, atom: Atom, scope: Scope) -> tuple[Expr, int]:
        """`log p(x)` or `E_W f(W)`, with no bracket of its own."""
        later = range(position + 2, len(run.parts))
        end = len(run.parts)
        if atom.text not in MEAN:
            is_next = (
                at for at in later if run.signs[at] or (plain_name(run.parts[at]) or "") in _LOGARITHMS
            )
            end = position + 2 if atom.text == "sqrt" else next(is_next, end)
            end = len(run.parts) if is_symbol(run.parts[position + 1], "Σ", "∏", "∫") else end
            first = position + 2 + (argument_after(run, position + 1) is not None)
            if first < end and not is_symbol(run.parts[position + 1], "Σ", "∏", "∫") and self.is_document:
                short = f"{atom.text} is of the next factor only"
                end = (
                    first
                    if self.choose("logarithm", f"{atom.text} is of all the factors that follow", short)
                    == short
                    else end
                )
        body = run_of(run.parts[position + 1 : end], ("", *run.signs[position + 2 : end]))
        found = (
            self.moment(atom, body, scope) if atom.text in MEAN else self.known_function(atom, [body], scope)
        )
        return found, end

    def known_function(self, atom: Atom, arguments: Sequence[Notation], scope: Scope) -> Expr:
        values = [self.expression(argument, scope) for argument in arguments]
        if atom.text in _LOGARITHMS and len(values) == 1:
            name = "exp" if atom.text == "exp" else "log"
            found: Expr = Call(name, (values[0],))
            if atom.subs:
                found, self.notes.is_lowered = (
                    Quotient(found, Call("log", (self.expression(atom.subs[0], scope),))),
                    True,
                )
        else:
            found = self.fixed(atom.text, values)
        for script in atom.sups:
            found = self.fixed(f"{atom.text}^{compact(script)}", values)
        return found

    def application(self, atom: Atom, argument: Bracket, scope: Scope) -> Expr | None:
        """What a name and the bracket after it make together, or None if they are two factors."""
        text, items = atom.text, split(argument.body)
        if atom.font != "quoted":
            if self.known.scores and (score := self.score_name(atom, argument)) in self.known.scores:
                score_atom = Atom(score, font="quoted", start=atom.start, end=argument.end)
                return self.variable(score_atom, None, scope, scope.in_mean)
            if (found := self.definition(atom, scope, "()")) and not has_bar(argument):
                return self.call(atom, found[0], [*found[1], *items], argument, scope)
            if self.is_probability(atom, argument):
                return self.probability(atom, argument, scope)
            is_variance = text == "V" and (
                atom.font == "double" or (self.is_document and argument.opener == "[")
            )
            if (text in _MOMENTS or is_variance) and not (
                text in self.definitions or text in self.context.functions
            ):
                return self.moment(replace(atom, text="Var") if is_variance else atom, argument.body, scope)
            if text in _LOGARITHMS or (text in _FIXED and not self.find(text)):
                return self.known_function(atom, items, scope)
            if text == "do":
                raise self.error("do(...) belongs after a bar", atom, code="syntax")
        if self.key(atom, scope) in self.definitions and not (self.is_document and all(map(applied, items))):
            return None
        is_random = scope.in_mean and (is_capital(atom) or self.is_outcome(atom) or bool(self.find(text)))
        if text not in self.context.functions and is_random and self.is_world(atom, argument):
            return self.variable(atom, argument, scope, True)
        if not self.is_function(atom, argument):
            return None
        if self.is_document and self.is_outcome(atom) and self.is_world(atom, argument):
            self.abstract(f"{text_of(atom)}{text_of(argument)} stands outside every mean")
        parts = [
            own
            for clause in split(argument.body, "COLON")
            for side in split(clause, "BAR")
            for own in split(side)
        ]
        name, indices = self.indexed(atom, scope)
        arguments = [*indices, *(self.argument(own, scope) for own in self.listed_arguments(parts, scope))]
        if has_bar(argument) or text == "N" or (self.is_document and text in "Oo"):
            return self.fixed(name, arguments)
        return self.raised(atom, Call(name, tuple(arguments)), scope)

    def listed_arguments(self, items: Sequence[Notation], scope: Scope) -> Sequence[Notation]:
        is_list = any(
            is_symbol(own, "…") or (isinstance(own, Atom) and self.span_of(own, scope)) for own in items
        )
        is_glued = len(items) == 1 and (word := plain_name(items[0])) and all(map(self.is_variable, word))
        return self.listed(items, scope) if is_list or is_glued else items

    def argument(self, item: Notation, scope: Scope) -> Expr:
        """In `φ(x_1, B=0)` each argument is a value of a variable."""
        if isinstance(item, Infix) and item.signs == ("=",) and (name := applied(item.parts[0])):
            return self.quantity(self.assignment(*name, item.parts[1], scope).value)
        is_value = (
            isinstance(item, Atom)
            and item.kind in ("NAME", "BLOCK")
            and self.key(item, scope) not in self.definitions
        )
        if isinstance(item, Atom) and is_value and not scope.in_mean and stem(item) in self.section.events:
            return self.quantity(self.event(item, None, scope).value)
        return self.expression(item, scope)

    @staticmethod
    def quantity(value: Value) -> Expr:
        if isinstance(value, Constant):
            return Call(value.text, (), True) if value.number is None else number(value.number)
        return Quantity(value)

    def is_function(self, atom: Atom, argument: Bracket) -> bool:
        if atom.text in self.context.functions:
            return True
        items = split(argument.body)
        is_simple = len(items) > 1 or (
            bool(items) and (applied(items[0]) is not None or isinstance(items[0], Infix | Atom))
        )
        if not self.is_document:
            if (
                (
                    is_simple
                    and not atom.subs
                    and argument.opener == "("
                    and any(map(is_capital, atoms_in(argument)))
                    and items[0].start > 0
                )
                and all(plain_name(own) for own in items)
                and not self.context.has_parameters
            ):
                advice = f"declare it with function {atom.text}, write a value small, or multiply with *"
                raise self.error(f"{atom.text}(...) could be a function, a world or a product", atom, advice)
            return False
        if len(items) != 1 or isinstance(items[0], Infix):
            return bool(items)
        key = compact(atom)
        uses = [use for use in self.chain.of(atom) if compact(use.atom) == key]
        if isinstance(items[0], Atom) and stem(items[0]) in self.section.variables:
            return True
        if any(not use.argument and use.role != "bound" for use in uses):
            return False
        others = (
            use.argument.body for use in self.section.of(atom) if use.argument and compact(use.atom) == key
        )
        is_elsewhere = any(
            own is not None and (isinstance(own, Atom) or len(split(own)) > 1) for own in others
        )
        is_bare_elsewhere = any(
            not use.argument and compact(use.atom) == key for use in self.section.of(atom)
        )
        has_term = isinstance(items[0], Run) and bool(Usage([items[0]]).heads)
        is_decimal = "." in (numeral_of(items[0]) or "")
        return (
            (is_simple and not has_term and not (is_decimal and is_bare_elsewhere))
            or (is_elsewhere and not is_bare_elsewhere)
            or (len(atom.text) > 2 and not is_bare_elsewhere)
        )

    def indexed(self, atom: Atom, scope: Scope) -> tuple[str, list[Expr]]:
        """A constant's or function's name, and as arguments the parts of its scripts that vary."""
        varying: list[Expr] = []
        for own in (
            own
            for script in atom.subs + self.labels(atom)
            for own in atoms_in(script)
            if own.is_bare and own.kind == "NAME"
        ):
            symbol = scope.aliases.get(compact(own))
            if symbol is None and self.is_chain_value(own, scope) and own.text not in scope.indices:
                varying.append(self.name(own, scope))
            elif symbol is not None:
                varying.append(Quantity(symbol))
        name = self.key(replace(atom, sups=self.labels(atom)), scope)
        if not varying:
            return name, []
        self.notes.is_lowered = True
        scripts = atom.subs + self.labels(atom)
        shape = "".join(
            "·" if own.kind == "NAME" and len(own.text) == 1 else own.text
            for script in scripts
            for own in atoms_in(script)
        )
        arithmetic = "".join(sign for script in scripts for sign in compact(script) if sign in "+-")
        return f"{self.key(replace(atom, subs=(), sups=()), scope)}[{shape}{arithmetic}]", varying

    def is_chain_value(self, atom: Atom, scope: Scope) -> bool:
        """Whether a letter is a value of some variable in this chain."""
        if len(atom.text) > 1 or is_capital(atom) or atom.text == self.unit:
            return False
        return any(
            use.atom.is_bare and use.role in ("event", "value")
            for use in self.chain.of(atom)
            if use.atom.text == atom.text
        )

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

    def definition(
        self, atom: Atom, scope: Scope, call: str = ""
    ) -> tuple[Definition, list[Notation]] | None:
        """The definition that a name refers to, and the arguments that its subscript gives."""
        if not self.definitions:
            return None
        plain = replace(atom, sups=self.labels(atom)) if atom.sups else atom
        if found := self.definitions.get(self.key(plain, scope) + call):
            return found, []
        found = (
            self.definitions.get(self.key(replace(plain, subs=()), scope) + "_" + call) if atom.subs else None
        )
        return (found, subscripts(atom)) if found else None

    def written_out(self, atom: Atom, definition: Definition, scope: Scope) -> Expr:
        saved = self.definitions, self.source, self.chain
        self.definitions, self.source = definition.earlier, definition.source
        self.chain = (
            Usage([*self.chain.trees[:1], definition.body], [self.chain])
            if self.is_document or definition.parameters
            else self.chain
        )
        self.notes.uses_definition = True
        try:
            return self.expression(definition.body, scope)
        except InputError as error:
            self.source = saved[1]
            raise self.error(error.message, atom, error.advice, error.code) from None
        finally:
            self.definitions, self.source, self.chain = saved

    def call(
        self, atom: Atom, definition: Definition, items: Sequence[Notation], at: Notation, scope: Scope
    ) -> Expr:
        """A defined function at some arguments."""
        inner, usage = Scope(scope.depth), Usage([definition.body])
        pairs = list(zip(definition.parameters, items, strict=False))
        fits = len(items) == len(definition.parameters)
        for name, item in [
            pair for pair in pairs if self.bound_symbol(Binder(pair[0]), usage, inner) is None
        ]:
            place = self.index(item, scope)
            fits &= place is not None and place.letter not in scope.aliases
            inner = inner._replace(indices={**inner.indices, name.text: place or Index("")})
            pairs.remove((name, item))
        arguments: dict[Symbol, Value] = {}
        for name, item in pairs:
            parameter = self.bound_symbol(Binder(name), usage, inner) or Symbol("")
            inner = self.binding(Binder(name), parameter, inner)
            value = self.value_for(parameter, item, scope)
            fits &= value is not None and parameter not in arguments
            arguments[parameter] = value or parameter
        if not fits:
            if not self.is_document:
                names = ", ".join(
                    self.reference(name, None, Scope()).symbol.variable for name in definition.parameters
                )
                raise self.error(f"{atom.text} takes values of {names}", atom, code="arguments")
            self.abstract(f"{atom.text} is defined for other variables")
            name_and_indices = self.indexed(atom, scope)
            written = split(at.body) if isinstance(at, Bracket) else ()
            return Call(
                name_and_indices[0], (*name_and_indices[1], *(self.argument(own, scope) for own in written))
            )
        body = self.written_out(atom, definition, inner)
        random = {parameter for parameter, value in arguments.items() if isinstance(value, Outcome)}
        for node in walk(body) if random else ():
            # There a random variable would be read as one of the inner world, or of the inner expectation.
            hidden = all_symbols(node.body) if isinstance(node, Expectation) else set()
            if not random.isdisjoint(
                [*hidden, *(setting.value for event in own_events(node) for setting in event.world)]
            ):
                raise self.error(
                    "this function takes a value here, not a random variable", atom, "write it small"
                )
        return self.raised(atom, substitute(body, arguments), scope)

    def value_for(self, parameter: Symbol, item: Notation, scope: Scope) -> Value | None:
        """The value that an argument gives a parameter, if it is one of the right variable."""
        name, *assigned = split(item, "RELATION")
        found = applied(name)
        is_letter = found and not assigned and parameter.mark.startswith("#") and not is_capital(found[0])
        if numeral_of(item) or (is_letter and compact(item) not in scope.aliases):
            return self.value(parameter.variable, item, scope)
        if not found:
            return None
        event = self.assignment(*found, assigned[0], scope) if assigned else self.event(*found, scope)
        is_fitting = event.variable == parameter.variable and (
            not event.world or isinstance(event.value, Outcome)
        )
        return event.value if is_fitting else None

    def name(self, atom: Atom, scope: Scope) -> Expr:
        """A name with no bracket of its own."""
        if atom.font == "unknown":
            raise self.error(f"unknown LaTeX command {atom.text}", atom, code="unknown-command")
        if (found := self.definition(atom, scope)) and len(found[0].parameters) == len(found[1]):
            if found[1]:
                return self.call(atom, found[0], found[1], atom, scope)
            return self.raised(atom, self.written_out(atom, found[0], scope), scope)
        if (place := scope.indices.get(compact(atom))) is not None:
            return addition(
                [
                    *([Call(place.letter)] if place.letter else []),
                    *([number(Fraction(place.offset))] if place.offset or not place.letter else []),
                ]
            )
        if (
            atom.text == "e"
            and len(atom.sups) == 1
            and not atom.subs
            and not self.is_variable("e")
            and numeral_of(atom.sups[0]) != "2"
        ):
            return Call("exp", (self.expression(atom.sups[0], scope),))
        worlds = [own for own in atom.sups if scope.in_mean and self.is_raised_outcome(atom, own)]
        plain = (
            replace(
                atom, sups=tuple(own for own in atom.sups if own in worlds or not self.is_power(atom, own))
            )
            if atom.sups
            else atom
        )
        powers = (
            replace(atom, sups=tuple(own for own in atom.sups if own not in plain.sups))
            if atom.sups
            else atom
        )
        return self.raised(powers, self.unraised(plain, scope, bool(worlds)), scope)

    def is_raised_outcome(self, atom: Atom, script: Notation) -> bool:
        digits = numeral_of(script)
        if digits in (None, "0", "1"):
            may_be = is_capital(atom) or self.is_outcome(atom) or bool(self.find(atom.text))
            return may_be and self.is_raised_world(atom, list(split(unbracketed(script))))
        others = (numeral_of(own) for use in self.chain.of(atom) for own in use.atom.sups[:1])
        if len(atom.sups) == 1 and not self.is_document and not {"0", "1"}.isdisjoint(others):
            advice = f"write {atom.text} {atom.text} for a square, or name the treatment, as in {atom.text}^{{a=2}}"
            raise self.error("this could be a power or a world", atom, advice)
        return False

    def unraised(self, atom: Atom, scope: Scope, has_world: bool) -> Expr:
        spelling = compact(atom)
        if self.is_document and (atom.text in ("Σ", "const") or (is_capital(atom) and "'" in atom.marks)):
            self.abstract(f"{spelling} may be a matrix, a transpose or a constant that changes")
        if alias := scope.aliases.get(spelling):
            return Quantity(alias)
        if atom.text in self.context.constants or atom.text in self.context.indices:
            name, indices = self.indexed(atom, scope)
            return Call(name, tuple(indices))
        sampled = [
            scope.aliases[own]
            for own in map(compact, subscripts(atom))
            if own in self.known.random_samples and own in scope.aliases
        ]
        is_random = scope.in_mean and (has_world or self.is_random(atom, scope))
        if sampled and (is_random or scope.in_mean):
            self.notes.is_lowered = True
            name, indices = self.indexed(atom, scope)
            return Call(
                name,
                (*indices, *([Quantity(Outcome(self.names.variable(SAMPLE_POINT)))] if is_random else [])),
            )
        is_setting = self.is_setting(atom) or self.is_lowered_setting(atom)
        if is_setting and not has_world and (treatment := self.treatment_in(atom, "", scope)):
            return self.quantity(self.value(treatment, atom, scope))
        if is_random or self.is_value_of_variable(atom, scope):
            return self.variable(atom, None, scope, is_random)
        owners = [use for use in self.chain.uses if use.value and compact(use.value) == spelling]
        if len({stem(use.atom) for use in owners}) == 1:
            value = self.assignment(
                owners[0].atom, owners[0].argument, atom, scope._replace(in_mean=False)
            ).value
            if isinstance(value, Symbol):
                return Quantity(value)
        if not (self.is_document or self.context.has_parameters):
            if not self.names.is_open:
                try:
                    self.symbol(self.key(replace(atom, marks=""), scope), "", atom)
                except InputError as error:
                    is_whole = any(tree is atom for tree in self.chain.trees)
                    error.advice = (
                        f"to give an expression a name, write let {spelling} = ..."
                        if is_whole
                        else error.advice
                    )
                    raise
            advice = f"define it with let {spelling} = ..., declare it with constant {spelling}, or use it inside P(...)"
            raise self.error(f"{spelling} is not defined", atom, advice, "undefined-name")
        name, indices = self.indexed(atom, scope)
        return Call(name, tuple(indices))

    def is_random(self, atom: Atom, scope: Scope) -> bool:
        """Whether a name under a mean is a random variable, and not a value or a constant."""
        if any(
            symbol.variable.casefold() == stem(atom) and symbol.mark == atom.marks for symbol in scope.bound
        ) and not is_capital(atom):
            if not atom.subs or self.is_value_of_variable(atom, scope._replace(in_mean=False)):
                return False
        if atom.marks and not self.is_marked_variable(atom):
            return False
        if not self.is_document:
            has_world = (
                any(isinstance(own, Bracket) and not numeral_of(own) for own in atom.subs)
                and atom.text not in self.context.indices
            )
            return is_capital(atom) or scope.small_is_random or has_world
        uses = [use for use in self.chain.of(atom) if use.atom.text == atom.text and use.atom.subs[:0] == ()]
        same = [use for use in uses if list(map(compact, use.atom.subs)) == list(map(compact, atom.subs))]
        is_outside = any(use.role == "number" for use in same) and any(
            bracket for _, bracket in self.chain.heads
        )
        has_unit = bool(self.unit) and self.unit in map(plain_name, subscripts(atom))
        has_unit = has_unit or any(own in self.known.random_samples for own in map(compact, subscripts(atom)))
        is_alone = any(use.is_alone and use.atom.text == atom.text for use in self.section.of(atom))
        is_event = any(
            use.role in ("event", "member") and use.atom.text == atom.text for use in self.section.of(atom)
        )
        if has_unit or (is_alone and not (is_greek(atom) and is_outside)):
            return True
        if is_greek(atom) or (atom.accents == ("hat",) and not is_capital(atom)):
            return is_event and not is_outside and (scope.small_is_random or not atom.accents)
        if is_capital(atom):
            return is_event or not is_outside or stem(atom) in self.section.events
        return scope.small_is_random and not self.is_value_letter(atom) and (is_event or not is_outside)

    def is_value_of_variable(self, atom: Atom, scope: Scope) -> bool:
        """Whether a name that isn't random stands for a value of a variable."""
        if not self.is_document:
            whole = self.key(replace(atom, marks=""), scope)
            if self.context.has_parameters and not scope.bound:
                return False
            return (
                bool(self.find(whole) or self.find(atom.text))
                or stem(atom) in self.section.variables
                or self.is_bound(atom, scope)
            )
        uses = [
            use
            for use in self.chain.of(atom)
            if use.role in ("event", "member") or (use.role == "mean" and use.is_alone)
        ]
        if stem(atom) in self.partitions or self.is_bound(atom, scope):
            return True
        scripts = [compact(own) for own in without_unit(subscripts(atom), self.unit)]
        for use in uses:
            is_same = scripts == [compact(own) for own in without_unit(subscripts(use.atom), self.unit)]
            if (
                is_same
                and use.atom.font == atom.font
                and not (
                    use.value
                    and is_capital(atom) is False
                    and compact(use.value) != compact(atom)
                    and is_capital(use.atom)
                    and not use.atom.subs
                )
            ):
                return True
        is_named = bool(self.find(self.key(replace(atom, marks=""), scope)))
        return is_named and (
            not self.names.is_open and bool(self.chain.of(atom)) and stem(atom) in self.chain.variables
        )

    def is_bound(self, atom: Atom, scope: Scope) -> bool:
        spelling = self.key(replace(atom, marks=""), scope).replace("_", "").casefold()
        return any(
            own.variable.replace("_", "").casefold() in (spelling, spelling + atom.marks)
            and not own.mark.startswith("#")
            for own in scope.bound
        )

    def variable(self, atom: Atom, argument: Bracket | None, scope: Scope, is_random: bool) -> Expr:
        symbol, world, value = self.reference(atom, argument, scope)
        if is_random and not symbol.mark and value is None:
            return Quantity(Outcome(symbol.variable, world))
        if world:
            raise self.error(f"{atom.text} with a subscript belongs inside P(...) or E[...]", atom)
        if any(own.number is None for own in self.context.domains.of(symbol.variable) or ()):
            raise self.error(f"{atom.text} is used as a number, but {self.takes(symbol.variable)}", atom)
        return self.quantity(value or symbol)


def _has_stray(node: Notation, names: set[str], in_scripts: bool = False) -> bool:
    """Whether a name occurs that no sum of the node's own binds."""
    atoms = atoms_in(node)
    bound = {compact(name) for atom in atoms if atom.kind == "SYMBOL" for name in binder_names(atom)}
    written = {compact(atom) for atom in atoms} | {
        own for atom in atoms if in_scripts for own in map(compact, subscripts(atom))
    }
    return bool((names - bound) & written)
