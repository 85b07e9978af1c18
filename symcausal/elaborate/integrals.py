"""Integrals, which are read as sums over the variables of their differentials."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from symcausal.elaborate.binders import Binder, is_infinite
from symcausal.elaborate.context import Scope
from symcausal.elaborate.sums import SumReader
from symcausal.elaborate.survey.atoms import binder_names
from symcausal.elaborate.survey.usage import Usage
from symcausal.elaborate.terms import clauses
from symcausal.expr.nodes import Expr, Negation
from symcausal.syntax.heads import PROBABILITY
from symcausal.syntax.notation import (
    Atom,
    Bracket,
    Infix,
    Notation,
    Run,
    atoms_in,
    factors,
    is_symbol,
    numeral_of,
    plain_name,
    run_of,
    split,
    ungrouped,
)
from symcausal.syntax.spelling import compact


def _measure(parts: Sequence[Notation]) -> tuple[list[Notation], Notation] | None:
    """What `P(dx|z)` or `P(X ∈ dx)` integrates over, and the term that it weights by."""
    head, argument = (*parts, None)[:2]
    if not (isinstance(head, Atom) and head.text in (*PROBABILITY, "F") and isinstance(argument, Bracket)):
        return None
    outcomes, conditions = clauses(argument.body)
    names: list[Notation] = []
    events: list[Notation] = []
    for item in split(outcomes):
        *variable, element = split(item, "RELATION")
        first, *rest = factors(element)
        if not (isinstance(first, Atom) and first.text[0] == "d" and len(first.text) + len(rest) == 2):
            return None
        names.append(rest[0] if rest else replace(first, text=first.text[1:]))
        events.append(Infix("RELATION", ("=",), (variable[0], names[-1])) if variable else names[-1])
    if not names:
        return None
    body = events[0] if len(events) == 1 else Infix("COMMA", (",",) * (len(events) - 1), tuple(events))
    body = Infix("BAR", ("|",) * len(conditions), (body, *conditions)) if conditions else body
    return names, run_of((replace(head, text="P"), replace(argument, body=body)))


def _is_stray_power(name: Atom, body: Notation) -> bool:
    """Whether this is the `x^2` of a `dx^2`, which the integrand doesn't have as a variable."""
    if not any(map(numeral_of, name.sups)):
        return False
    return all(compact(use.atom) != compact(name) for use in Usage([body]).of(name) if use.role == "event")


def _is_reversed(sign: Atom) -> bool:
    return [compact(script).lstrip("+") for script in sign.subs + sign.sups] == ["∞", "-∞"]


class IntegralReader(SumReader):
    open_integrals = 0

    def differential(
        self, parts: Sequence[Notation], position: int
    ) -> tuple[list[Notation], Notation | None, int] | None:
        """What `dx` or `dF(w|a)` integrates over, the measure as a factor, and the position after it."""
        part = parts[position]
        if measure := _measure(parts[position : position + 2]):
            return *measure, position + 2
        if not isinstance(part, Atom) or part.text[0] != "d" or part.kind != "NAME" or part.font == "quoted":
            return None
        if len(part.text) > 1:
            if self.find(part.text) or part.text == "do":
                return None
            pieces = part.text[1:].split("d") if part.text[1] != "d" else [part.text[1:]]
            if not all(len(each.rstrip("0123456789")) == 1 or each == "Pr" for each in pieces):
                return None
            names: list[Notation] = [
                *(Atom(each, start=part.start, end=part.end) for each in pieces[:-1]),
                replace(part, text=pieces[-1]),
            ]
        elif (
            part.is_bare
            and not part.marks
            and position + 1 < len(parts)
            and isinstance(parts[position + 1], Atom | Bracket)
        ):
            position += 1
            following = parts[position]
            names = list(split(following.body)) if isinstance(following, Bracket) else [following]
        else:
            return None
        head, argument = (
            names[-1] if names else None,
            parts[position + 1] if position + 1 < len(parts) else None,
        )
        if (
            isinstance(head, Atom)
            and (head.text == "F" or head.text in PROBABILITY)
            and isinstance(argument, Bracket)
        ):
            law = replace(head, text="P")
            return (
                list(split(clauses(argument.body)[0])),
                Run(("", ""), (law, argument), start=law.start, end=argument.end),
                position + 2,
            )
        return names, None, position + 1

    def integral(self, run: Run, start: int, scope: Scope) -> tuple[Expr, int]:
        """An integral reaches to its differential.

        One with none, like `∫_z`, reaches as far as a sum does.
        """
        operator, parts = run.parts[start], run.parts
        sign = operator if isinstance(operator, Atom) else Atom("∫")
        position, inner = start + 1, 0
        last = next((at for at in reversed(range(position, len(parts))) if self.differential(parts, at)), 0)
        while position < len(parts):
            if is_symbol(parts[position], "∫"):
                inner += position < last
            elif found := self.differential(parts, position):
                if inner < len(found[0]):
                    break
                inner, position = inner - len(found[0]), found[2] - 1
            position += 1
        else:
            if (
                not (binder_names(sign) or (self.is_document and not sign.subs))
                or sign.sups
                or start + 1 == len(parts)
            ):
                raise self.error(
                    "this integral has no differential",
                    operator,
                    "write it like ∫ P(y|z) P(z) dz",
                    "integral",
                )
            return self.big(
                replace(sign, text="Σ"), run_of(parts[start + 1 :], ("", *run.signs[start + 2 :])), scope
            ), len(parts)
        names, measure, end = self.differential(parts, position) or ([], None, position)
        integrand = [part for part in parts[start + 1 : position] if not (inner and is_symbol(part, "∫"))]
        signs = [
            joiner
            for joiner, part in zip(run.signs[start + 1 : position], parts[start + 1 : position], strict=True)
            if not (inner and is_symbol(part, "∫"))
        ]
        while (
            end < len(parts)
            and not inner
            and ((more := self.differential(parts, end)) or is_symbol(parts[end], "…"))
        ):
            if more and (more[1] or self.open_integrals):
                break
            names, end = ([*names, *more[0]], more[2]) if more else ([*names, parts[end]], end + 1)
        if not integrand and end < len(parts):  # the differential comes first
            integrand, signs, end = list(parts[end:]), ["", *run.signs[end + 1 :]], len(parts)
        body = (
            run_of((*integrand, *([measure] if measure else [])), (*signs, *[""] * bool(measure)))
            if integrand or measure
            else Atom("1", "NUMBER")
        )
        if [plain_name(name) for name in names] in (["P"], ["F"]) and not self.is_variable(compact(names[0])):
            if sign.subs or sign.sups or compact(names[0]) == "F":
                raise self.error("it isn't clear what this integral runs over", operator, code="integral")
            return self.moment(Atom("E", start=sign.start, end=sign.end), body, scope), end
        atoms = (name for name in self.listed(names, scope) if isinstance(name, Atom))
        binders = [Binder(name) for name in atoms if name.kind != "NUMBER"]
        is_short = len(binders) < len(names) - 2 * any(is_symbol(atom, "…") for atom in names)
        if not binders or is_short or (len(binders) == 1 and _is_stray_power(binders[0].name, body)):
            raise self.error("it isn't clear what this integral runs over", operator, code="integral")
        dropped = [part for part in parts[start + 1 : position] if inner and isinstance(part, Atom)]
        operators = [sign, *(part for part in dropped if is_symbol(part, "∫"))]
        for each, binder in zip(operators, binders[::-1], strict=False):  # the last differential is the outer
            self.integral_limits(each, binder)
        self.open_integrals += 1
        try:
            whole = self.bind(sign, binders, body, Usage([body]), scope)
            return Negation(whole) if sum(map(_is_reversed, operators)) % 2 else whole, end
        finally:
            self.open_integrals -= 1

    def integral_limits(self, operator: Atom, binder: Binder) -> None:
        lower, upper = (
            ungrouped(scripts[0]) if scripts else None for scripts in (operator.subs, operator.sups)
        )
        if upper is not None:
            lower = split(lower, "RELATION")[-1] if lower else None
            if not _is_reversed(operator):
                self.refuse_backward(operator, lower, upper)
            start, stop = (end and numeral_of(end) for end in (lower, upper))
            if start and stop and Fraction(start) > Fraction(stop):
                raise self.error("this integral runs backward", operator, "swap its limits", "integral")
            binder.lower, binder.upper = (None if is_infinite(end) else end for end in (lower, upper))
        elif lower is not None and atoms_in(lower):
            if isinstance(lower, Infix) and lower.kind == "RELATION" and lower.signs != ("in",):
                binder.conditions.append(lower)
            elif not any(compact(item) == compact(binder.name) for item in (*split(lower), *factors(lower))):
                binders: list[Binder] = []
                region = split(lower, "RELATION")[-1]
                self.in_set(binders, binder.name, region, is_integral=True)
                listed = Infix("RELATION", ("in",), (binder.name, region))
                binder.conditions += [listed] if binders[0].values else binders[0].conditions
