"""Indicators of comparisons.

Each compares a form with no constant term, its subject, with a number. The subject is above the number or at
it; "below" is 1 less those two. So products of the indicators of one subject reduce to one, or to zero.
"""

from collections.abc import Set
from fractions import Fraction

from symcausal.base.errors import Budget
from symcausal.kernel.forms import (
    ONE,
    VARIABLE,
    ZERO,
    Atom,
    Comparison,
    Form,
    Frozen,
    Magnitude,
    add,
    expand,
    freeze,
    multiply,
    negate,
    same,
    single,
    thaw,
)
from symcausal.kernel.functions import constant, word_of
from symcausal.kernel.labels import leading_term, outline, size
from symcausal.kernel.values import ValueCodes


def compare(difference: Form, is_equality: bool, values: ValueCodes, budget: Budget) -> Form:
    """The indicator that the difference is zero, or that it is positive."""
    terms = expand(difference, budget)
    offset = sum(term.coefficient for term in terms if not term.monomial)
    terms = [term for term in terms if term.monomial]
    if not terms:
        return ONE if (offset == 0 if is_equality else offset > 0) else ZERO
    lead = Fraction(leading_term(terms).coefficient)
    terms = [Form(term.coefficient / lead, term.monomial) for term in terms]
    subject, threshold = add(terms, budget), -offset / lead
    mentioned = frozenset().union(*(atom.values for atom in subject.monomial))
    above, at = (single(Comparison(mentioned, freeze(subject), threshold, flag)) for flag in (False, True))
    at = _as_event(terms, threshold, values) or at
    if is_equality:
        return at
    return above if lead > 0 else add((ONE, negate(above), negate(at)), budget)


def _as_event(terms: list[Form], threshold: Fraction, values: ValueCodes) -> Form | None:
    """The indicator that the terms add up to the threshold, where it compares values of one variable."""
    atoms = [atom for term in terms for atom, n in term.monomial.items() if n == len(term.monomial) == 1]
    is_difference = len(terms) == 2 and not threshold and terms[0].coefficient == -terms[1].coefficient
    if len(atoms) < len(terms) or not (is_difference or len(terms) == 1):
        return None
    if all(map(word_of, atoms)):
        return ZERO
    symbols = [min(atom.values) for atom in atoms if isinstance(atom, Magnitude)]
    if len(symbols) == 2:
        return same(*symbols) if symbols[0] & VARIABLE == symbols[1] & VARIABLE else None
    others = [single(atom) for atom in atoms if not isinstance(atom, Magnitude)] or [Form(threshold, {})]
    for code in values.named_beside(symbols[0]) if symbols else ():
        if constant(values.constants[code]) == others[0]:
            return same(symbols[0], code)
    return None


def without_implied(form: Form) -> Form:
    """The form with at most one indicator for each subject."""
    groups: dict[Frozen, list[Comparison]] = {}
    for atom in form.monomial:
        if isinstance(atom, Comparison):
            groups.setdefault(atom.subject, []).append(atom)
    monomial = dict(form.monomial)
    for group in groups.values():
        kept = max(group, key=lambda atom: (atom.is_equality, atom.threshold))
        for atom in (atom for atom in group if atom is not kept):
            if kept.is_equality and (atom.is_equality or atom.threshold >= kept.threshold):
                return ZERO
            del monomial[atom]
    return Form(form.coefficient, monomial)


def greatest_solved(equality: Comparison, bound: Set[int], budget: Budget) -> list[tuple[Atom, Form]]:
    """The subject's greatest atoms, summed ones first, and what each equals where the indicator is 1."""

    def rank(atom: Atom) -> tuple[int, ...]:
        is_summed = not bound.isdisjoint(atom.values)
        return is_summed, size(atom), outline(atom), 0 if is_summed else hash(atom)

    terms = [*expand(thaw(equality.subject), budget), Form(-equality.threshold, {})]
    ranks = {atom: rank(atom) for term in terms for atom in term.monomial}
    found = []
    for pivot in (atom for atom in ranks if ranks[atom] == max(ranks.values())):
        (coefficient, monomial), *more = (term for term in terms if pivot in term.monomial)
        # Only denominators are known not to be zero.
        if more or {atom: n for atom, n in monomial.items() if n > 0} != {pivot: 1}:
            return []
        inverse = Form(Fraction(-1) / coefficient, {atom: -n for atom, n in monomial.items() if n < 0})
        rest = [multiply((term, inverse)) for term in terms if pivot not in term.monomial]
        found.append((pivot, add(rest, budget)))
    return found
