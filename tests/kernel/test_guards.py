"""False claims that one side condition of the kernel keeps unproved, each beside a true one."""

import pytest

import symcausal as sc

CONSTANTS = "constant c, d, k\nfunction f, g\n"
# The declarations, a true claim, and a false one.
PAIRS = [
    # Solving an assumed equation for one of its terms.
    ("assume: P(A=1) c = P(A=1) d", "c = d", "c = k"),
    ("assume: c k = d k", "2 c k = 2 d k", "c = d"),
    ("assume: (c - 1) E[Y] = 0", "c E[Y] = E[Y]", "E[Y] = 0"),
    ("assume: E[X] E[Y] = E[X]", "2 E[X] E[Y] = 2 E[X]", "E[Y] = 1"),
    ("assume: E[X] E[X] = E[X]", "2 E[X] E[X] = 2 E[X]", "E[X] = 0"),
    ("assume: E[X] E[X] + E[X] = 2", "E[X] E[X] = 2 - E[X]", "E[X] = 2"),
    ("assume: c / E[X] = 2", "c = 2 E[X]", "c = 2"),
    ("assume: 1 / E[X] + E[X] = 2", "1 / E[X] = 2 - E[X]", "E[X] = 2"),
    ("assume: (P(A=1) - P(B=1)) c = 0", "P(A=1) c = P(B=1) c", "c = 0"),
    # Its instances.
    ("assume: E[Y|A=1] = 0", "2 E[Y|A=1] = 0", "E[Y|A=0] = 0"),
    ("assume: E[Y|a] = 0", "E[Y|A=1] = 0", "E[Y|B=1] = 0"),
    ("assume: f(a) = P(B=1|a)", "f(A=1) P(A=1) = P(B=1,A=1)", "f(5) P(B=1) <= P(B=1)"),
    ("assume: P(a) P(a') = 1/4", "4 P(a) P(a') = 1", "P(a) P(a) = 1/4"),
    ("assume: P(a) P(a') = 1/9", "9 P(a) P(a') = 1", "P(A=1) P(A=1) = 1/9"),
    ("assume: E[Y|a] = -E[Y|a']", "E[Y|a] + E[Y|a'] = 0", "sum_<a'> (E[Y|a] + E[Y|a']) = 0"),
    ("assume: E[Y|a] + E[Y|a'] = 0", "E[Y|a'] = -E[Y|a]", "sum_<a> sum_<a'> (E[Y|a] + E[Y|a']) = 0"),
    ("assume: E[Y|a] + E[Y|a'] = 0", "E[Y|A=0] = -E[Y|A=1]", "E[Y|a] = -E[Y|A=1]"),
    ("assume: P(A=1) >= P(B=1)", "P(B=1) <= P(A=1)", "P(A=1) > P(B=1)"),
    # Signs.
    ("", "E[X] E[X] >= 0", "E[X] >= 0"),
    ("", "P(a) / (P(b) + P(c)) >= 0", "P(a) / (P(b) - P(c)) >= 0"),
    ("", "sum_<a> P(a) P(b|a) P(b|a) >= 0", "sum_<a> a P(a) P(a) >= 0"),
    ("", "exp(c) > 0", "f(c) > 0"),
    ("", "exp(c) P(a) >= 0", "f(c) P(a) >= 0"),
    ("", "1 / (P(a) + P(b)) > 0", "1 / (P(a) - P(b)) > 0"),
    ("", "1 / (P(a) + exp(c)) > 0", "1 / (P(a) + c) > 0"),
    ("", "1 / P(a) > 0", "1 / E[X] > 0"),
    # Logarithms and powers.
    ("", "log(6) = log(2) + log(3)", "log(6) = log(2) + log(5)"),
    ("", "log(202) = log(2) + log(101)", "log(202) = log(2) + log(103)"),
    ("", "log(4 P(a)) = 2 log(2) + log(P(a))", "log(2 P(a)) = log(P(a))"),
    ("", "exp(2 log(P(a))) = P(a) P(a)", "exp(2 f(P(a))) = P(a) P(a)"),
    ("", "exp(c + d) = exp(c) exp(d)", "exp(c d) = exp(c) exp(d)"),
    ("", "log(exp(c) P(a)) = c + log(P(a))", "log(f(c) P(a)) = c + log(P(a))"),
    ("", "log(1 - P(a) / 2) = log(2 - P(a)) - log(2)", "log(1 - P(a) / 2) = log(2 - P(a))"),
    ("", "f(1 / (1 + c) + c / (1 + c)) = f(1)", "f(1 / (1 + c)) = f(1)"),
    # Comparisons.
    ("", "P(X > 2, X > 1) = P(X > 2)", "P(X > 2, X > 1) = 0"),
    ("", "P(X + Y = 1, X + Y > 1) = 0", "P(X + Y = 2, X + Y > 1) = 0"),
    ("", "E[I(X + Y = 1) X] = E[I(X + Y = 1) (1 - Y)]", "E[I(X + Y = 1) X] = E[I(X + Y = 1) (-1 - Y)]"),
    ("", "E[I(X + Y = Z) (X + Y)] = E[I(X + Y = Z) Z]", "E[I(X Y = 0) Y] = 0"),
    ("", "E[I(2 X = 2) X] = P(X=1)", "E[I(X X = 1) X] = P(X=1)"),
    ("", "P(2 X = 2) = P(X=1)", "P(2 X = 4, X=1) = P(X=1)"),
    ("", "P(X - Y = 0) = P(Y - X = 0)", "P(X + Y = 0) = P(X - Y = 0)"),
    ("", "P(X - Y = 1) = P(Y - X = -1)", "P(X - Y = 1) = P(X - Y = 0)"),
]


def verdict(declarations, claim):
    (step,) = sc.check(f"{CONSTANTS}{declarations}\n{claim}").steps
    return step["verdict"]


@pytest.mark.parametrize(("declarations", "true", "false"), PAIRS)
def test_only_the_true_claim_is_proved(declarations, true, false):
    assert verdict(declarations, true) == "proved"
    assert verdict(declarations, false) in ("refuted", "undecided")
