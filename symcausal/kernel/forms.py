"""Normal forms, and their arithmetic.

A form is a rational coefficient times a monomial, which maps atoms to integer exponents. Every operation
here keeps a form's value wherever the expression that it came from is defined.

A value is an int: its low bits number its variable, and the rest label it. Explicit values are negative.
Atoms hold nothing but ints and fractions, so their hashes and their order are the same on every run.
"""

from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

from symcausal.base import limits
from symcausal.base.errors import Budget, DividesByZero, LimitReached

LABEL = 1 << 16
VARIABLE = LABEL - 1
UNDEFINED = "a denominator or a condition has probability zero, so a side is undefined"

# A node, its value, and its parents' values: "given these inputs, this mechanism puts out this value".
Mechanism = tuple[int, int, tuple[int, ...]]
Rational = Fraction | int
Frozen = tuple[frozenset[tuple["Atom", int]], Rational]  # a form that can be hashed


class Factor(NamedTuple):
    """The joint probability of mechanism events that hidden causes connect."""

    values: frozenset[int]  # in every atom: the values that it depends on
    events: frozenset[Mechanism]
    kind: int = 0


class Total(NamedTuple):
    """A monomial summed over the values `bound`, which connect all its atoms, if it has any."""

    values: frozenset[int]
    bound: frozenset[int]
    body: frozenset[tuple["Atom", int]]
    kind: int = 1


class Polynomial(NamedTuple):
    """Several monomials added, with no common factor."""

    values: frozenset[int]
    terms: frozenset[Frozen]
    kind: int = 2


class Same(NamedTuple):
    """1 if the two values are one, and otherwise 0."""

    values: frozenset[int]
    kind: int = 3


class Magnitude(NamedTuple):
    """The one value, as a number."""

    values: frozenset[int]
    kind: int = 4


class Applied(NamedTuple):
    """A function at some arguments."""

    values: frozenset[int]
    name: int
    arguments: tuple[Frozen, ...]
    kind: int = 5


class Comparison(NamedTuple):
    """1 if the subject is at the threshold, or if not `is_equality` above it, and otherwise 0."""

    values: frozenset[int]
    subject: Frozen
    threshold: Rational
    is_equality: bool
    kind: int = 6


Atom = Factor | Total | Polynomial | Same | Magnitude | Applied | Comparison
INDICATORS = (Same, Comparison)
Monomial = dict[Atom, int]


class Form(NamedTuple):
    coefficient: Rational
    monomial: Monomial


ZERO = Form(0, {})
ONE = Form(1, {})


def numeral(value: Fraction) -> Form:
    """A whole number is kept as an int, which multiplies many times faster."""
    return Form(value.numerator if value.denominator == 1 else value, {})


def single(atom: Atom) -> Form:
    return Form(1, {atom: 1})


def freeze(form: Form) -> Frozen:
    return frozenset(form.monomial.items()), form.coefficient


def thaw(frozen: Frozen) -> Form:
    return Form(frozen[1], dict(frozen[0]))


def parts_of(atom: Atom) -> Iterable[Frozen]:
    """The forms directly inside an atom."""
    if isinstance(atom, Total):
        return ((atom.body, 1),)
    if isinstance(atom, Polynomial):
        return atom.terms
    if isinstance(atom, Applied):
        return atom.arguments
    return (atom.subject,) if isinstance(atom, Comparison) else ()


def outer_atoms(form: Form) -> list[Atom]:
    """The atoms of a form and of its polynomials, but not those under a sum or a function."""
    terms = (term for atom in form.monomial if type(atom) is Polynomial for term, _ in atom.terms)
    return [*form.monomial, *(atom for term in terms for atom, _ in term)]


def atoms_in(atoms: Iterable[Atom]) -> list[Atom]:
    """The atoms, and all that lie inside them."""
    found = list(atoms)
    seen = set(found)
    for atom in found:  # grows as it goes
        for monomial, _ in parts_of(atom):
            new = [inner for inner, _ in monomial if inner not in seen]
            seen.update(new)
            found += new
    return found


def has_same(form: Form) -> bool:
    return any(type(atom) is Same for atom in atoms_in(form.monomial))


def same(first: int, second: int) -> Form:
    if first == second:
        return ONE
    return ZERO if first < 0 and second < 0 else single(Same(frozenset((first, second))))


def absorb(monomial: Monomial, atoms: Iterable[tuple[Atom, int]]) -> None:
    """Multiply atoms into a monomial, in place."""
    for atom, exponent in atoms:
        exponent += monomial.get(atom, 0)
        if not exponent:
            del monomial[atom]
        else:
            monomial[atom] = 1 if exponent > 1 and type(atom) in INDICATORS else exponent


def multiply(forms: Iterable[Form]) -> Form:
    coefficient: Rational = 1
    monomial: Monomial = {}
    for factor, atoms in forms:
        if factor != 1:  # which is slow to multiply a fraction by
            coefficient = factor if coefficient == 1 else coefficient * factor
        if monomial:
            absorb(monomial, atoms.items())
        else:
            monomial.update(atoms)
    return Form(coefficient, monomial) if coefficient else ZERO


def power(form: Form, exponent: int, budget: Budget) -> Form:
    if exponent == 1:
        return form
    if exponent < 0 and (is_zero(form, budget) or any(type(atom) in INDICATORS for atom in form.monomial)):
        raise DividesByZero(UNDEFINED)
    coefficient = 1 if form.coefficient == 1 else numeral(Fraction(form.coefficient) ** exponent).coefficient
    monomial: Monomial = {}
    absorb(monomial, [(atom, n * exponent) for atom, n in form.monomial.items()])
    return Form(coefficient, monomial)


def negate(form: Form) -> Form:
    return Form(-form.coefficient, form.monomial)


def summands(polynomial: Polynomial) -> list[Form]:
    return [thaw(term) for term in polynomial.terms]


def expand(form: Form, budget: Budget, touching: set[int] | None = None) -> list[Form]:
    """Multiply out the polynomials in a numerator, or those of them that depend on the values `touching`."""
    chosen = {
        atom: exponent
        for atom, exponent in form.monomial.items()
        if type(atom) is Polynomial
        and exponent > 0
        and (touching is None or not touching.isdisjoint(atom.values))
    }
    if not chosen:
        return [form]
    terms = [Form(form.coefficient, {atom: n for atom, n in form.monomial.items() if atom not in chosen})]
    for polynomial, exponent in chosen.items():
        budget.spend(exponent * (exponent - 1))  # so that a huge power is refused at once
        for _ in range(exponent):
            if len(terms) * len(polynomial.terms) > limits.EXPANSION_TERMS:
                raise LimitReached(f"multiplying out gives more than {limits.EXPANSION_TERMS:,} terms")
            parts = summands(polynomial)
            terms = _collect((multiply((term, part)) for term in terms for part in parts), budget)
    return terms


def _collect(forms: Iterable[Form], budget: Budget) -> list[Form]:
    totals: dict[frozenset[tuple[Atom, int]], Form] = {}
    work = 0
    for form in forms:
        if (work := work + len(form.monomial) + 1) > budget.left:
            budget.spend(work)  # which raises
        key = frozenset(form.monomial.items())
        like = totals.get(key)
        totals[key] = Form(form.coefficient + like.coefficient, form.monomial) if like else form
    budget.spend(work)
    return [form for form in totals.values() if form.coefficient]


def add(forms: Iterable[Form], budget: Budget, clear_denominators: bool = False) -> Form:
    """The sum of forms.

    Polynomial denominators stay with their own terms unless asked for, so that sums still distribute.
    """
    terms = _collect(forms, budget)
    common: Monomial = {}
    while len(terms) > 1:
        if shared := _shared_atoms(terms, clear_denominators):
            absorb(common, shared.items())
            divisor = Form(1, {atom: -exponent for atom, exponent in shared.items()})
            budget.spend(len(terms) * len(shared))
            terms = [multiply((term, divisor)) for term in terms]
        if not any(type(atom) is Polynomial and n > 0 for term in terms for atom, n in term.monomial.items()):
            break
        terms = _collect([part for term in terms for part in expand(term, budget)], budget)
    if len(terms) < 2:
        return multiply([Form(1, common), *terms]) if terms else ZERO
    keyed = [(frozenset(term.monomial.items()), term.coefficient) for term in terms]
    scale = min(keyed, key=lambda term: hash(term[0]))[1]
    values = frozenset().union(*[atom.values for term in terms for atom in term.monomial])
    if scale != 1:
        keyed = [(key, -size if scale == -1 else _ratio(size, scale)) for key, size in keyed]
    absorb(common, [(Polynomial(values, frozenset(keyed)), 1)])
    return Form(scale, common)


def _ratio(top: Rational, bottom: Rational) -> Rational:
    return Fraction(top, bottom) if top % bottom else top // bottom


def _shared_atoms(terms: list[Form], clear_denominators: bool) -> Monomial:
    """The lowest exponent of each atom: the common factor, over the common denominator."""
    monomials = [term.monomial for term in terms]
    shared, everywhere = {}, list(monomials[0])
    for monomial in monomials[1:]:
        everywhere = everywhere and [atom for atom in everywhere if atom in monomial]
    for atom in dict.fromkeys([*everywhere, *[a for each in monomials for a, n in each.items() if n < 0]]):
        exponents = [monomial.get(atom, 0) for monomial in monomials]
        lowest = min(exponents)
        if lowest < 0 and type(atom) is Polynomial and not clear_denominators:
            lowest = min(max(exponents), 0)
        if lowest:
            shared[atom] = lowest
    return shared


def is_zero(form: Form, budget: Budget) -> bool:
    return not form.coefficient or any(
        not add(summands(atom), budget, clear_denominators=True).coefficient
        for atom, exponent in form.monomial.items()
        if type(atom) is Polynomial and exponent > 0
    )
