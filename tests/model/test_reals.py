import math
from fractions import Fraction
from random import Random

from symcausal.model.reals import Real, compare, exp, log, sign


def random_number(random, depth):
    """An exact number and its value in floating point."""
    if not depth:
        value = Fraction(random.randint(1, 60), random.randint(1, 60))
        return value, float(value)
    (a, x), (b, y) = random_number(random, depth - 1), random_number(random, random.randrange(depth))
    choices = [(a + b, x + y), (a + b * -1, x - y), (a * b, x * y)]
    choices += [(a * (Fraction(1) / b), x / y)] if abs(y) > 0.01 else []
    choices += [(log(a), math.log(x))] * 2 if x > 0.01 else []
    choices += [(exp(a), math.exp(x))] * 2 if abs(x) < 5 else []
    return random.choice(choices)


def test_bounds_agree_with_floating_point():
    random = Random(0)
    numbers = [random_number(random, 3) for _ in range(150)]
    irrational = [(number, value) for number, value in numbers if isinstance(number, Real)]
    assert len(irrational) > 80
    for number, value in irrational:
        assert all(math.isclose(end, value, rel_tol=1e-7, abs_tol=1e-9) for end in number.bounds)


def test_the_laws_of_logarithms_hold_exactly():
    assert log(Fraction(6)) == log(Fraction(2)) + log(Fraction(3))
    assert exp(log(Fraction(3, 4))) == Fraction(3, 4)
    assert log(exp(Fraction(1, 2)) * exp(Fraction(2))) == Fraction(5, 2)
    assert str(log(Fraction(9, 2)) + exp(Fraction(1, 2))) == "exp(1/2) + 2 log(3) - log(2)"


def test_equal_numbers_written_differently_are_never_told_apart():
    assert compare(log(Fraction(53 * 59)), log(Fraction(53)) + log(Fraction(59))) is None
    assert sign(log(Fraction(10**30 + 1, 10**30))) == 1
