"""Whole expressions: terms and factors, and how far each operator reaches."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from math import comb

from symcausal.base import limits
from symcausal.elaborate.arithmetic import whole_number
from symcausal.elaborate.binders import Binder, with_dotted_operators
from symcausal.elaborate.context import Index, Scope
from symcausal.elaborate.functions import FIXED, LINKS, LOGARITHMS
from symcausal.elaborate.policies import PolicyReader
from symcausal.elaborate.usage import (
    Usage,
    argument_after,
    binder_names,
    is_capital,
    stem,
    subscripts,
    without_unit,
)
from symcausal.elaborate.vectors import VECTOR
from symcausal.expr.nodes import (
    Call,
    Expr,
    Negation,
    Number,
    Quotient,
    addition,
    product,
)
from symcausal.syntax.heads import HEADS, MEAN, MOMENTS, PROBABILITY, VARIANCE, glued_head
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
)
from symcausal.syntax.spelling import compact, text_of

_GRAPH_OF = "point"
_EXTREMES = ("max", "min", "sup", "inf", "argmax", "argmin")


def _is_mixed_number(whole: Notation, fraction: Notation) -> bool:
    parts = (whole, fraction.top, fraction.bottom) if isinstance(fraction, Ratio) else ()
    return bool(parts) and all((numeral_of(part) or "").isdigit() for part in parts)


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


class ExpressionReader(PolicyReader):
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

    def dotted_sum(self, node: Signed, scope: Scope) -> Expr:
        dots = next(at for at, part in enumerate(node.parts) if is_symbol(part, "…"))
        if not 0 < dots < len(node.parts) - 1 or "-" in node.signs[dots - 1 : dots + 2]:
            raise self.unclear_dots(node.parts[dots])
        if (total := self.over_partition(node, dots)) is not None:
            return self.big(total, node.parts[-1], scope)
        parts = [
            self.dotted("Σ", node.parts[at - 1], part, node.parts[at + 1], scope)
            if at == dots
            else self.expression(part, scope)
            for at, part in enumerate(node.parts)
            if at != dots + 1
        ]
        if self.is_document and any(use.role == "event" for use in Usage([node]).uses):
            self.notes.lengths.add(
                Index("?")
            )  # the events may be a partition, and no small case would say so
        signs = node.signs[: dots + 1] + node.signs[dots + 2 :]
        return addition(
            Negation(term) if sign == "-" else term for sign, term in zip(signs, parts, strict=True)
        )

    def over_partition(self, node: Signed, dots: int) -> Atom | None:
        """The sum that `P(A|B_1) P(B_1) + ... + P(A|B_n) P(B_n)` is, where the `B_i` are a partition."""
        members = [atom for atom in atoms_in(node.parts[-1]) if stem(atom) in self.partitions and atom.subs]
        if not members or dots + 2 != len(node.parts) or "-" in node.signs:
            return None
        letter = subscripts(members[0])[0]
        terms = (
            self.expression(node.parts[-1], Scope(indices={compact(letter): Index("", at + 1)}))
            for at in range(dots)
        )
        is_regular = list(terms) == [self.expression(part, Scope()) for part in node.parts[:dots]]
        self.notes.is_lowered = True
        return Atom("Σ", "SYMBOL", subs=(letter,)) if is_regular else None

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

    def with_wide_sums(self, node: Signed) -> Signed:
        """`sum_z a(z) - b(z)` may be one sum. It likely is, where nothing else explains the second z."""
        for position, part in enumerate(node.parts[:-1]):
            parts = factors(part)
            start = next((at for at, part in enumerate(parts) if is_symbol(part, "Σ")), None)
            if (
                start is None
                or node.signs[position] == "-"
                or not isinstance(part, Run)
                or start + 1 == len(parts)
            ):
                continue
            names = {compact(atom) for atom in binder_names(atoms_in(parts[start])[0])}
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
        if (
            len(run.parts) > limits.NESTING
            and sum(is_symbol(part, "Σ") for part in run.parts) > limits.NESTING
        ):
            raise self.error(f"nested more than {limits.NESTING} deep", run, code="limit")
        run = self.regrouped(with_dotted_operators(run), scope)
        found: list[Expr] = []
        position = depth = 0
        while position < len(run.parts):
            sign, before = run.signs[position], run.parts[position - 1]
            if (
                position
                and not sign
                and numeral_of(before)
                and isinstance(part := run.parts[position], Atom)
                and part.kind == "NUMBER"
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
            if sign == "/":
                found, factor, depth = [], Quotient(product(found), factor), depth + 1
            found.append(factor)
            if depth > limits.NESTING:
                raise self.error(f"nested more than {limits.NESTING} deep", run, code="limit")
        return product(found)

    def regrouped(self, run: Run, scope: Scope) -> Run:
        """With glued names apart, and the x of `0.9 x 0.2` as a sign."""
        if not [part for part in run.parts if type(part) is Atom and (part.text[1:] or part.text in "xX")]:
            return run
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
            atom.kind == "NUMBER"
            for side in (before, after)
            for atom in atoms_in(side)
            if atom.text not in "xX"
        )
        is_name = self.find("x") or any(use.role != "number" for use in self.chain.of("x"))
        if self.is_document and isinstance(before, Bracket) and compact(after) in PROBABILITY:
            readings = ["the letter x is a sign of multiplication", "the letter x is a factor"]
            return self.choose("times", *readings[:: -1 if "x" in self.chain.bound else 1]) == readings[0]
        return is_numeric and bool((numeral_of(before) and numeral_of(after)) or not is_name)

    def unglued_factors(self, atom: Atom, is_applied: bool, scope: Scope) -> list[Atom]:
        """`AY` as two variables, and `xP` before a bracket as a factor and a probability."""
        text = atom.text
        is_known = text in HEADS or text in FIXED or text in LINKS or text in LOGARITHMS or self.find(text)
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
            *(Atom(each, start=atom.start, end=atom.end) for each in letters[:-1]),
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

    def raises_inside(self, argument: Bracket) -> bool:
        """`E(X - m)^2` is the mean of a square, and `E[X]^2` the square of a mean."""
        if not isinstance(argument.body, Signed) or not (self.is_document or argument.opener == "("):
            return False
        readings = ["the power is inside the mean", "the power is of the mean"]
        return self.choose("power", *readings[:: 1 if argument.opener == "(" else -1]) == readings[0]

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
            names = {name.text for name in binder_names(atom)}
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
        if atom.text not in MOMENTS:
            is_next = (at for at in later if run.signs[at] or (plain_name(run.parts[at]) or "") in LOGARITHMS)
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
            self.moment(atom, body, scope)
            if atom.text in MOMENTS
            else self.known_function(atom, [body], scope)
        )
        return found, end


def _has_stray(node: Notation, names: set[str], in_scripts: bool = False) -> bool:
    """Whether a name occurs that no sum of the node's own binds."""
    atoms = atoms_in(node)
    bound = {compact(name) for atom in atoms if atom.kind == "SYMBOL" for name in binder_names(atom)}
    written = {compact(atom) for atom in atoms} | {
        text for atom in atoms if in_scripts for text in map(compact, subscripts(atom))
    }
    return bool((names - bound) & written)
