"""Labels for the bound values of a sum, chosen from its structure so that equal sums look alike.

Soundness needs only that the labels are distinct, of the right variables, and not free in the sum.
"""

from collections.abc import Iterable, Mapping
from itertools import count

from symcausal.base.errors import Budget
from symcausal.kernel.forms import (
    LABEL,
    VARIABLE,
    Applied,
    Atom,
    Comparison,
    Factor,
    Form,
    Monomial,
    Polynomial,
    Total,
    freeze,
    parts_of,
)


def canonical_labels(part: Monomial, bound: set[int], free: frozenset[int], budget: Budget) -> dict[int, int]:
    copies: dict[int, list[int]] = {}
    for value in sorted(bound):
        copies.setdefault(value & VARIABLE, []).append(value)
    if len(copies) < len(bound):
        colours = _distinct_colours(part, copies, budget)
        for values in copies.values():
            values.sort(key=colours.__getitem__)
    labels = {}
    for variable, values in copies.items():
        if len(values) == 1 and variable not in free:
            labels[values[0]] = variable
        else:
            labels.update(zip(values, (v for v in count(variable, LABEL) if v not in free), strict=False))
    return labels


def outline(atom: Atom) -> int:
    """A hash of the atom that doesn't tell the symbols of a variable apart."""
    return _shape(atom, {value: value & VARIABLE for value in atom.values if value >= 0})


def size(atom: Atom) -> int:
    if isinstance(atom, Factor):
        return sum(1 + len(inputs) for _, _, inputs in atom.events)
    return 1 + sum(size(inner) for monomial, _ in parts_of(atom) for inner, _ in monomial)


def leading_term(terms: Iterable[Form]) -> Form:
    """The simplest term. Where it can be, it is the same one however the symbols are labelled."""

    def rank(term: Form) -> tuple[int, list[int], int]:
        weight = sum(size(atom) * n for atom, n in term.monomial.items())
        return weight, sorted(map(outline, term.monomial)), hash(freeze(term)[0])

    return min(terms, key=rank)


def _distinct_colours(part: Monomial, copies: Mapping[int, list[int]], budget: Budget) -> dict[int, int]:
    """Tell copies of a variable apart by their surroundings, singling one out where that isn't enough."""
    colours = {value: hash((variable, 1)) for variable, values in copies.items() for value in values}
    around: dict[int, list[tuple[Atom, int]]] = {value: [] for value in colours}
    for atom, exponent in part.items():
        for value in atom.values:
            if value in around:
                around[value].append((atom, exponent))
    # A sole copy is as good as free: its colour is already unique.
    while tied := _tied(colours):
        refined = {}
        for value in tied:
            budget.spend(sum(len(atom.values) for atom, _ in around[value]))
            before, colours[value] = colours[value], hash((colours[value], 2))
            refined[value] = hash((before, _shape_of_all(around[value], colours)))
            colours[value] = before
        if len(set(refined.values())) == len({colours[value] for value in tied}):
            chosen = min(tied, key=refined.__getitem__)
            refined[chosen] = hash((refined[chosen], 3))
        colours.update(refined)
    return colours


def _tied(colours: Mapping[int, int]) -> list[int]:
    classes: dict[int, list[int]] = {}
    for value, colour in colours.items():
        classes.setdefault(colour, []).append(value)
    return [value for values in classes.values() if len(values) > 1 for value in values]


def _shape_of_all(atoms: Iterable[tuple[Atom, int]], colours: Mapping[int, int]) -> int:
    # Doubling keeps the exponents -1 and -2 apart, which Python hashes alike.
    return hash(tuple(sorted((_shape(atom, colours), 2 * exponent) for atom, exponent in atoms)))


def _shape(atom: Atom, colours: Mapping[int, int]) -> int:
    """A hash of the atom that sees colours in place of bound values."""
    colour = colours.get
    if isinstance(atom, Factor):
        events = ((n, colour(v, v), tuple([colour(p, p) for p in ps])) for n, v, ps in atom.events)
        return hash(tuple(sorted(events)))
    if isinstance(atom, Total):
        inner = {value: colour(value, value) for value in atom.values}
        return _shape_of_all(atom.body, inner | {value: hash((value & VARIABLE, 4)) for value in atom.bound})
    if isinstance(atom, Polynomial):
        return hash(tuple(sorted(_shape_of_all(term, colours) for term, _ in atom.terms)))
    if isinstance(atom, Applied | Comparison):
        head = atom.name if isinstance(atom, Applied) else (atom.threshold, atom.is_equality)
        return hash((head, *(_shape_of_all(part, colours) for part, _ in parts_of(atom))))
    return hash((atom.kind, *sorted(colour(v, v) for v in atom.values)))
