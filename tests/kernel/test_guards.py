"""False claims that one side condition of the kernel keeps unproved, each beside a true one."""

import pytest

import symcausal as sc

CONSTANTS = "constant c, d, k\nfunction f, g\n"
INTO = "assume: {} once the arrows into {} are removed"
OUT = "assume: {} once the arrows out of {} are removed"
TWO_WAYS = "assume: Y _||_ X | Z\nassume: Y _||_ Z | X"
FORK = "values C: 0, 1\nvalues Y: 0, 1\ngraph: U -> T -> Y; U -> Y; C -> Y"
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
    ("assume: P(y|do(a)) = P(y|a')", "P(y|do(a)) = P(y|a)", "P(y|do(a)) = P(y|do(b))"),
    ("assume: E[Y|do(a)] = E[Y|a']", "E[Y|do(a)] = E[Y|a]", "E[Y|do(a)] = E[Y|b]"),
    # A product of conditionals, as independencies.
    ("assume: P(x,y,z) = P(x) P(y|x) P(z|y)", "X _||_ Z | Y", "X _||_ Z"),
    ("assume: P(x) P(y) P(z|x,y) = P(x,y,z)", "X _||_ Y", "X _||_ Y | Z"),
    ("assume: P(X=1,y,z) = P(X=1) P(y|X=1) P(z|y)", "P(X=1) P(y|X=1) P(z|y) = P(X=1,y,z)", "X _||_ Z | Y"),
    ("assume: P(x,y,z|do(w)) = P(x) P(y|x) P(z|y)", "P(x) P(y|x) P(z|y) = P(x,y,z|do(w))", "X _||_ Z | Y"),
    ("assume: P(x,y,z) = P(x|do(w)) P(y|x) P(z|x,y)", "P(x|do(w)) P(y|x) P(z|x,y) = P(x,y,z)", "X _||_ Y"),
    ("assume: P(x,y,z) = P(x) P(y|x) P(z|y) k", "P(x) P(y|x) P(z|y) k = P(x,y,z)", "X _||_ Y"),
    ("assume: P(x,y|w) = P(x|w) P(y|w)", "X _||_ Y | W", "X _||_ Y"),
    ("assume: P(x,y|W=1) = P(x|W=1) P(y|W=1)", "P(x|y,W=1) = P(x|W=1)", "X _||_ Y | W"),
    # The rule of the do-calculus that a cut licenses.
    (INTO.format("Y _||_ Z | X, W", "X"), "P(y|do(x),z,w) = P(y|do(x),w)", "P(y|do(x),z) = P(y|do(x))"),
    (INTO.format("Y _||_ X", "X"), "P(y|do(x)) = P(y)", "P(y|x) = P(y)"),
    (INTO.format("Y _||_ X | W", "X"), "P(y|do(x),w) = P(y|do(x),w)", "P(y|do(x),w) = P(y|w)"),
    (INTO.format("Y _||_ X, Z", "X"), "P(y) = P(y)", "P(y|x,z) = P(y)"),
    (OUT.format("Y _||_ X | W", "X"), "P(y|do(x),w) = P(y|x,w)", "P(y|do(x)) = P(y)"),
    (OUT.format("Y _||_ X", "Z"), "P(y) = P(y)", "P(y|do(x)) = P(y|x)"),
    (OUT.format("Y _||_ X, Z", "X"), "P(y) = P(y)", "P(y|do(x,z)) = P(y)"),
    # Positivity, which ties between variables take away.
    (TWO_WAYS, "Y _||_ X, Z", "X _||_ Z"),
    (f"{TWO_WAYS}\nassume: X = Z", "P(y|x,z) = P(y|z)", "Y _||_ X"),
    (f"{TWO_WAYS}\nassume: X = W\nassume: W = Z", "P(y|x,z) = P(y|z)", "Y _||_ X"),
    (f"{TWO_WAYS}\nassume: E[(X - Z)^2] = 0", "2 E[(X - Z)^2] = 0", "Y _||_ X"),
    (f"{TWO_WAYS}\nassume: 0 = Var[X - Z]", "2 Var[X - Z] = 0", "Y _||_ X"),
    (f"{TWO_WAYS}\nassume: P(X - Z != 0) = 0", "2 P(X - Z != 0) = 0", "Y _||_ X"),
    (f"{TWO_WAYS}\nassume: P(X=1) = P(X=1,Z=1)", "P(y|x,z) = P(y|z)", "Y _||_ X"),
    ("assume: P(A=1,B=1) = 0", "P(A=1,B=1) >= 0", "P(A=1,B=1) > 0"),
    ("assume: P(A=1|B=1) = P(A=1,B=1)", "P(A=1|B=1) >= P(A=1,B=1)", "P(B=1) < 1"),
    # An independence in one context, and a zero, on a graph.
    (f"{FORK}\nassume: Y _||_ T | U, C=1", "P(y|do(t),C=1) = P(y|C=1)", "P(y|do(t),C=0) = P(y|C=0)"),
    (f"{FORK}\nassume: Y _||_ T | C=1", "P(y|t,C=1) = P(y|C=1)", "P(y|do(t),C=1) = P(y|C=1)"),
    (f"{FORK}; T <-> Y\nassume: Y _||_ T | U, C=1", "P(y|t,u,C=1) = P(y|u,C=1)", "P(y|do(t),C=1) = P(y|C=1)"),
    (f"{FORK}\nassume: P(Y=1|C=0) = 0", "P(Y=1,C=0) = 0", "P(Y=1,C=1|do(t)) = 0"),
    (f"{FORK}\nassume: P(Y=1|C=0) = 1/2", "2 P(Y=1|C=0) = 1", "P(Y=1,C=0|do(t)) = 0"),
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
