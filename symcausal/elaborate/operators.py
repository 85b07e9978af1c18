"""How far a sum, a product, a prefix such as `log` or a row of dots reaches."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from symcausal.base import limits
from symcausal.base.allowance import charge
from symcausal.elaborate.binders import Binder
from symcausal.elaborate.context import Index, Scope
from symcausal.elaborate.functions.applications import LOGARITHMS
from symcausal.elaborate.juxtaposition import JuxtapositionReader
from symcausal.elaborate.survey.atoms import argument_after, binder_names, stem, subscripts
from symcausal.elaborate.survey.usage import Usage
from symcausal.expr.nodes import Expr, Negation, Prob, addition
from symcausal.syntax.heads import MOMENTS
from symcausal.syntax.notation import (
    Atom,
    Bracket,
    Infix,
    Notation,
    Run,
    Signed,
    atoms_in,
    factors,
    is_symbol,
    numeral_of,
    plain_name,
    run_of,
)
from symcausal.syntax.spelling import compact

_GRAPH_OF = "point"
EXTREMES = ("max", "min", "sup", "inf", "argmax", "argmin")


def _is_extreme(node: Notation) -> bool:
    return isinstance(node, Atom) and node.text in EXTREMES and bool(node.subs)


def _is_inverse(atom: Atom) -> bool:
    return "-1" in map(compact, atom.sups)


def _in_order(term: Expr) -> Expr:
    return replace(term, given=tuple(sorted(term.given, key=str))) if isinstance(term, Prob) else term


def applied_part(parts: Sequence[Notation], position: int, step: int) -> Notation | None:
    """The factor that starts (or with a negative step ends) here, with the bracket of a name such as `P`."""
    if not 0 <= position < len(parts):
        return None
    first = position - (step < 0)
    pair = parts[max(first, 0) : first + 2]
    is_pair = len(pair) == 2 and isinstance(pair[0], Atom) and isinstance(pair[1], Bracket)
    return run_of(tuple(pair)) if is_pair else parts[position]


def _has_stray(node: Notation, names: set[str], in_scripts: bool = False) -> bool:
    """Whether a name occurs that no sum of the node's own binds."""
    charge(len(atoms := atoms_in(node)))
    bound = {compact(name) for atom in atoms if atom.kind == "SYMBOL" for name in binder_names(atom)}
    written = {compact(atom) for atom in atoms} | {
        text for atom in atoms if in_scripts for text in map(compact, subscripts(atom))
    }
    return bool((names - bound) & written)


class OperatorReader(JuxtapositionReader):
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
            # The events may be a partition, and no small case would say so.
            self.notes.lengths.add(Index("?"))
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
        previous = _in_order(self.expression(before, scope))
        for letter in dict.fromkeys(place.letter for place in places if place and place.letter):
            for start in range(limits.TERMS_BEFORE_DOTS):
                early = scope._replace(indices={**scope.indices, letter: Index("", start)})
                if _in_order(self.expression(last, early)) == previous:
                    binder = Binder(Atom(letter), lower=Atom(str(start + 1), "NUMBER"), upper=Atom(letter))
                    return self.over_index(
                        Atom(sign, "SYMBOL"), binder, partial(self.expression, last), scope
                    )
        raise self.unclear_dots(dots)

    def with_wide_sums(self, node: Signed) -> Signed:
        """`sum_z a(z) - b(z)` may be one sum. It likely is, where nothing else explains the second z."""
        for position, part in enumerate(node.parts[:-1]):
            parts = factors(part)
            start = next(
                (at for at, part in enumerate(parts) if is_symbol(part, "Σ") or _is_extreme(part)), None
            )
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
            if (
                _is_extreme(parts[start])
                or self.choose("sum", *readings[:: -1 if is_free else 1]) == readings[0]
            ):
                first = run_of(parts[start + 1 :], ("", *part.signs[start + 2 :]))
                body = Signed(("", *node.signs[position + 1 : end]), (first, *node.parts[position + 1 : end]))
                wide = run_of((*parts[: start + 1], Bracket("(", body)), (*part.signs[: start + 1], ""))
                return Signed(
                    (*node.signs[: position + 1], *node.signs[end:]),
                    (*node.parts[:position], wide, *node.parts[end:]),
                )
        return node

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
        if atom.text not in ("Σ", "∏", *EXTREMES):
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
        if atom.text in EXTREMES:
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

    def past_signs(self, run: Run, position: int, end: int) -> int:
        """Where a logarithm that would end at a slash or a times sign ends, since it may take in more."""
        later = range(end, len(run.parts))
        last = next((at for at in later if plain_name(run.parts[at]) in LOGARITHMS), len(run.parts))
        if last == end or not run.signs[end]:
            return end
        if end == position + 2 and numeral_of(run.parts[position + 1]) == "1":
            return last  # nobody writes the logarithm of 1
        readings = "the logarithm ends at the next sign", "the logarithm takes in the quotient or product"
        return end if self.choose("logarithm's end", *readings) == readings[0] else last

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
            if atom.text in ("log", "ln") and self.is_document:
                end = self.past_signs(run, position, end)
        body = run_of(run.parts[position + 1 : end], ("", *run.signs[position + 2 : end]))
        found = (
            self.moment(atom, body, scope.deeper())
            if atom.text in MOMENTS
            else self.known_function(atom, [body], scope.deeper())
        )
        return found, end
