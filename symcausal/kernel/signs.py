"""Whether a form is never negative.

Probabilities are written as sums of the probabilities of cells, the finest events that tell them apart, and
1 as the sum of all the cells. A polynomial whose coefficients are then all positive is never negative.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence, Set
from fractions import Fraction
from itertools import product

from symcausal.graph.mixed import reach
from symcausal.kernel.forms import (
    LABEL,
    Atom,
    Comparison,
    Factor,
    Form,
    Mechanism,
    Polynomial,
    Rational,
    Same,
    Total,
    add,
    expand,
    multiply,
    negate,
    single,
    summands,
)
from symcausal.kernel.functions import is_nonnegative, is_positive
from symcausal.kernel.summation import Algebra

_SHARE = Fraction(1, 10**9)  # of a positive term, set aside to show that a sum is more than zero


class Signs:
    def __init__(self, algebra: Algebra, has_positivity: bool, distinct: Set[int]) -> None:
        self.algebra, self.budget = algebra, algebra.budget
        self.has_positivity = has_positivity
        self.distinct = distinct  # symbols, of which those of one variable differ

    def exceeds_zero(self, form: Form, is_strict: bool = False) -> bool:
        terms = expand(form, self.budget)
        if is_strict:
            positive = (
                t for t in terms if t.coefficient > 0 and is_positive(t.monomial.items(), self.has_positivity)
            )
            shares = (Form(-term.coefficient * _SHARE, term.monomial) for term in positive)
            return any(self.exceeds_zero(add([*terms, share], self.budget)) for share in shares)
        coefficient, monomial = add(terms, self.budget, clear_denominators=True)
        is_negative = coefficient < 0
        for atom, exponent in monomial.items():
            terms = summands(atom) if isinstance(atom, Polynomial) else [single(atom)]
            if not (is_nonnegative([(atom, exponent)]) or self._is_nonnegative(terms)):
                if not self._is_nonnegative([negate(term) for term in terms]):
                    return False
                is_negative = not is_negative
        return not is_negative

    def _is_nonnegative(self, terms: list[Form]) -> bool:
        return self._has_positive_cells(terms) or self._is_termwise(terms)

    def _is_termwise(self, terms: list[Form]) -> bool:
        """Write all the terms as one sum, and show that its summand is never negative."""
        sums = [
            atom for term in terms for atom, n in term.monomial.items() if isinstance(atom, Total) and n == 1
        ]
        bound = frozenset().union(*(total.bound for total in sums))
        events = {
            event[1]: event
            for total in sums
            for atom, _ in total.body
            for event in (atom.events if isinstance(atom, Factor) else ())
        }
        opened = [self._summand(term, bound, events) for term in terms] if bound else [None]
        inner = Signs(self.algebra, self.has_positivity, self.distinct - bound)
        return all(opened) and inner.exceeds_zero(add(filter(None, opened), self.budget))

    def _summand(self, term: Form, bound: frozenset[int], events: dict[int, Mechanism]) -> Form | None:
        """A form whose sum over the bound values is the term."""
        body, missing = term, bound
        for atom, exponent in term.monomial.items():
            if isinstance(atom, Total) and exponent == 1 and atom.bound <= missing:
                body, missing = (
                    multiply((body, Form(1, {atom: -1}), Form(1, dict(atom.body)))),
                    missing - atom.bound,
                )
        added = [events[value] for value in missing if value in events]
        factors = [atom for atom, n in body.monomial.items() if isinstance(atom, Factor) and n > 0]
        guesses = [
            multiply((body, Form(1, {f: -1}), self.algebra.joint([*f.events, *added]))) for f in factors
        ]
        guesses = sorted(
            [*guesses, multiply((body, self.algebra.joint(added)))], key=lambda g: len(g.monomial)
        )
        return next((guess for guess in guesses if self.algebra.total(guess, bound) == term), None)

    def _has_positive_cells(self, terms: Sequence[Form]) -> bool:
        groups: dict[Hashable, list[Atom]] = {}
        for atom in dict.fromkeys(atom for term in terms for atom in term.monomial):
            if (key := self._group(atom)) is not None:
                groups.setdefault(key, []).append(atom)
        grouped = {atom for atoms in groups.values() for atom in atoms}
        cells = [(atoms, self._cells(atoms)) for atoms in groups.values()]
        degrees = [
            max(sum(term.monomial.get(atom, 0) for atom in atoms) for term in terms) for atoms, _ in cells
        ]
        totals: dict[Hashable, Rational] = {}
        for coefficient, monomial in terms:
            rest = frozenset(item for item in monomial.items() if item[0] not in grouped)
            if not is_nonnegative(rest) or min(monomial.values(), default=0) < 0:
                return False
            sums = []
            for group, ((atoms, truths), degree) in enumerate(zip(cells, degrees, strict=True)):
                factors = [atom for atom in atoms for _ in range(monomial.get(atom, 0))]
                sums += [[(group, i) for i, true in enumerate(truths) if atom in true] for atom in factors]
                sums += [[(group, i) for i in range(len(truths))]] * (degree - len(factors))
            for key, count in self._multiplied(sums).items():
                totals[rest, key] = totals.get((rest, key), 0) + coefficient * count
        return all(total >= 0 for total in totals.values())

    def _multiplied(self, sums: Iterable[list[tuple[int, int]]]) -> Counter[tuple[tuple[int, int], ...]]:
        products: Counter[tuple[tuple[int, int], ...]] = Counter({(): 1})
        for cells in sums:
            self.budget.spend(len(products) * len(cells))
            earlier, products = products, Counter()
            for (key, count), cell in product(earlier.items(), cells):
                products[tuple(sorted((*key, cell)))] += count
        return products

    def _group(self, atom: Atom) -> Hashable:
        """Atoms with one key share their cells."""
        if isinstance(atom, Factor):
            node = min(atom.events)[0]
            return -1 if node >= LABEL else reach(self.algebra.siblings, 1 << node)
        return atom.subject if isinstance(atom, Comparison) else atom if isinstance(atom, Same) else None

    def _cells(self, atoms: Sequence[Atom]) -> list[frozenset[Atom]]:
        """Every set of the atoms that can be just those that are true of one unit."""
        if comparisons := [atom for atom in atoms if isinstance(atom, Comparison)]:
            # A point at each threshold, just above each, and below them all.
            points = [(atom.threshold, step) for atom in comparisons for step in (0, 1)]
            truths = (
                (
                    c
                    for c in comparisons
                    if (point == (c.threshold, 0) if c.is_equality else point > (c.threshold, 0))
                )
                for point in points
            )
            return list(dict.fromkeys([frozenset(), *map(frozenset, truths)]))
        factors = [atom for atom in atoms if isinstance(atom, Factor)]
        if not factors:
            return [frozenset(), frozenset(atoms)]
        exclusive: dict[Hashable, list[Mechanism | None]] = {}
        for event in sorted({event for factor in factors for event in factor.events}):
            node, value, inputs = event
            kind = "explicit" if value < 0 else "distinct" if value in self.distinct else value
            exclusive.setdefault((node, inputs, kind), [None]).append(event)
        found: dict[frozenset[Atom], None] = {}
        for happened in product(*exclusive.values()):
            self.budget.spend(len(factors) + len(happened))
            found[frozenset(factor for factor in factors if factor.events.issubset(happened))] = None
        return list(found)
