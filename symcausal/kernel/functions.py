"""Forms of unknown functions, logarithms and exponentials.

The logarithm of a product splits whatever the signs of its factors, so `log` stands for the logarithm of the
absolute value. The two agree wherever the written one is defined.
"""

from collections.abc import Container, Iterable, Iterator
from fractions import Fraction

from symcausal.base import limits
from symcausal.base.errors import Budget, DividesByZero
from symcausal.expr.nodes import Constant
from symcausal.kernel.forms import (
    VARIABLE,
    ZERO,
    Applied,
    Atom,
    Comparison,
    Factor,
    Form,
    Frozen,
    Polynomial,
    Rational,
    Same,
    Total,
    add,
    expand,
    freeze,
    multiply,
    negate,
    numeral,
    parts_of,
    power,
    single,
    summands,
    thaw,
)
from symcausal.kernel.labels import leading_term

# The first character of an atom's name says what it is.
UNKNOWN, FIXED, WORD, SLACK, STRICT_SLACK = "?", "!", "'", "+", "*"


def encode(name: str) -> int:
    """A name as an int, whose hash is the same on every run."""
    return int.from_bytes(name.encode("utf-8", "surrogatepass"))


def decode(name: int) -> str:
    return name.to_bytes((name.bit_length() + 7) // 8).decode("utf-8", "surrogatepass")


LOG, EXP, SQRT = (encode(FIXED + name) for name in ("log", "exp", "sqrt"))


def constant(value: Constant) -> Form:
    """An explicit value as a number. One that is a word, such as `low`, is an unknown constant."""
    number = value.number
    return single(_atom(encode(WORD + value.text), ())) if number is None else numeral(number)


def word_of(atom: Atom) -> Constant | None:
    name = decode(atom.name) if type(atom) is Applied else ""
    return Constant(name[1:]) if name.startswith(WORD) else None


def is_slack(atom: Atom) -> bool:
    return type(atom) is Applied and decode(atom.name)[0] in (SLACK, STRICT_SLACK)


def apply(name: int, arguments: Iterable[Form], budget: Budget) -> Form:
    forms = list(arguments)
    if name == LOG and len(forms) == 1:
        return _log(forms[0], budget)
    if name == EXP and len(forms) == 1:
        return exponential(forms[0], budget)
    return single(_atom(name, [freeze(add(expand(form, budget), budget, True)) for form in forms]))


def exponential(exponent: Form, budget: Budget, positive: Container[Frozen] = ()) -> Form:
    """`exp(n log a)` is a power of `a` if that is never negative, or is known to be `positive`."""
    return multiply(_exp(term, budget, positive) for term in expand(exponent, budget) if term.coefficient)


def with_powers_merged(form: Form, budget: Budget) -> Form:
    """A product with its exponentials of one monomial as one, and with no square root squared or inverted."""
    roots = {a: n for a, n in form.monomial.items() if type(a) is Applied and a.name in (EXP, SQRT)}
    if not roots:
        return form
    parts = [Form(form.coefficient, {a: n for a, n in form.monomial.items() if a not in roots})]
    exponents: dict[frozenset[tuple[Atom, int]], Rational] = {}
    for atom, n in roots.items():
        if len(atom.arguments) != 1:
            parts.append(Form(1, {atom: n}))
        elif atom.name == SQRT:
            parts += [power(thaw(atom.arguments[0]), n // 2, budget)] if n // 2 else []
            parts += [single(atom)] * (n % 2)
        else:
            monomial, size = atom.arguments[0]
            exponents[monomial] = exponents.get(monomial, 0) + size * n
    return multiply([*parts, *(exponential(thaw(term), budget) for term in exponents.items())])


def is_nonnegative(monomial: Iterable[tuple[Atom, int]]) -> bool:
    """Whether a monomial is a product of probabilities, squares and the like."""
    return all(exponent % 2 == 0 or _is_nonnegative(atom) for atom, exponent in monomial)


def _is_nonnegative(atom: Atom) -> bool:
    if isinstance(atom, Total):
        return is_nonnegative(atom.body)
    if isinstance(atom, Polynomial):
        return all(size > 0 and is_nonnegative(term) for term, size in atom.terms)
    if isinstance(atom, Applied):
        return atom.name == EXP or is_slack(atom)
    return isinstance(atom, Factor | Same | Comparison)


def is_positive(monomial: Iterable[tuple[Atom, int]], has_positivity: bool) -> bool:
    """Whether a monomial is more than zero wherever it is defined."""
    return all(
        _is_positive(atom, has_positivity) or (exponent < 0 and _is_nonnegative(atom))
        for atom, exponent in monomial
    )


def _is_positive(atom: Atom, has_positivity: bool) -> bool:
    if isinstance(atom, Factor):  # one setting of the observed variables makes all its events happen
        return has_positivity and len({value & VARIABLE for value in atom.values}) == len(atom.values)
    if isinstance(atom, Total | Polynomial):
        return all(size > 0 and is_positive(part, has_positivity) for part, size in parts_of(atom))
    return isinstance(atom, Applied) and (atom.name == EXP or decode(atom.name)[0] == STRICT_SLACK)


def _atom(name: int, arguments: Iterable[Frozen]) -> Applied:
    frozen = tuple(arguments)
    values = frozenset().union(*(atom.values for monomial, _ in frozen for atom, _ in monomial))
    return Applied(values, name, frozen)


def _log(form: Form, budget: Budget) -> Form:
    coefficient, monomial = add([form], budget)
    pending, terms = list(monomial.items()), []
    while pending:
        atom, exponent = pending.pop()
        factor = single(atom)
        if isinstance(atom, Polynomial):
            cleared = add(summands(atom), budget, clear_denominators=True)
            if cleared != factor:
                coefficient *= power(cleared, exponent, budget).coefficient
                pending += [(inner, n * exponent) for inner, n in cleared.monomial.items()]
                continue
            lead = Fraction(leading_term(summands(atom)).coefficient)  # 1 - p, and not p - 1
            factor, coefficient = Form(1 / lead, {atom: 1}), coefficient * lead**exponent
        is_exp = isinstance(atom, Applied) and atom.name == EXP
        inverse = thaw(atom.arguments[0]) if isinstance(atom, Applied) and is_exp else _plain_log(factor)
        terms.append(multiply((Form(exponent, {}), inverse)))
    if not form.coefficient or not coefficient or (form.coefficient < 0 and is_nonnegative(monomial.items())):
        raise DividesByZero("a side is undefined: it takes the logarithm of what is never positive")
    ratio = Fraction(coefficient)
    terms += [_plain_log(Form(-1, {}))] * (ratio < 0)  # keeps log(p - 1) apart from log(1 - p)
    terms += [_plain_log(Form(prime, {})) for prime in _factors(abs(ratio.numerator))]
    terms += [negate(_plain_log(Form(prime, {}))) for prime in _factors(ratio.denominator)]
    return add(terms, budget) if terms else ZERO


def _plain_log(form: Form) -> Form:
    return single(_atom(LOG, [freeze(form)]))


def _factors(number: int) -> Iterator[int]:
    """Small primes, and what is left."""
    for divisor in range(2, min(number, 100)):
        while number % divisor == 0:
            number //= divisor
            yield divisor
    if number > 1:
        yield number


def _exp(term: Form, budget: Budget, positive: Container[Frozen]) -> Form:
    size = Fraction(term.coefficient)
    base = single(_atom(EXP, [freeze(Form(Fraction(1, size.denominator), term.monomial))]))
    match list(term.monomial.items()):
        case [(Applied(_, name, (argument,)), 1)] if name == LOG and size.denominator == 1:
            is_known = argument in positive or (argument[1] > 0 and is_nonnegative(argument[0]))
            if is_known and abs(size) <= limits.EXPONENT:
                base = thaw(argument)
    return power(base, size.numerator, budget)
