import pytest

import symcausal as sc
from symcausal.base.errors import DividesByZero
from symcausal.prover.prove import prove, proves
from tests.prover.text import relation, setting_of


def is_proved(claim, **declared):
    left, _, right = relation(claim)
    return proves(left, right, setting_of(**declared))


@pytest.mark.parametrize(
    ("true", "false"),
    [
        ("E[f(X)] = sum_<x,y> f(x) P(x|y) P(y)", "E[f(X)] = f(E[X])"),
        ("E[f(X) Y] = E[f(X) E[Y|X]]", "E[f(X) Y] = E[g(X) E[Y|X]]"),
        ("E[theta X + 1] = theta E[X] + 1", "E[theta X] = tau E[X]"),
        ("f(P(x|y) P(y), x) = f(P(x,y), x)", "f(x, y) = f(y, x)"),
        ("f((x + 1) (x - 1)) = f(x x - 1)", "f(2 x) = 2 f(x)"),
        ("E[f(X)|X=2] = f(2)", "E[f(X)|X=2] = f(1)"),
        ("sum_<x> f(x) P(x|do(X=low)) = E[f(X)|X=low]", "E[f(X)|X=low] = E[f(X)|X=high]"),
        ("sum_<i,j> f(i) g(j) = (sum_<j> g(j)) sum_<i> f(i)", "sum_<i,j> f(i,j) = sum_<i> f(i,i)"),
        (
            "sum_<x,x'> f(x,x') g(x) = sum_<x,x'> f(x',x) g(x')",
            "sum_<x,x'> f(x,x') g(x) = sum_<x,x'> f(x',x) g(x)",
        ),
        ("sum_<x> f(x) / (sum_<x'> f(x')) = 1", "sum_<x> f(x) / (sum_<x'> g(x')) = 1"),
        ("log(P(x,y)) = log(P(x|y)) + log(P(y))", "log(P(x) + P(y)) = log(P(x)) + log(P(y))"),
        ("log(6 / 4) = log(3) - log(2)", "log(6) = log(3) log(2)"),
        ("log(theta (1 - theta)) = log(theta) + log(1 - theta)", "log(1 - theta) = log(theta - 1)"),
        ("log(1 - P(x|y)) = log(P(y) - P(x,y)) - log(P(y))", "log(f(x)) = log(-f(x))"),
        ("log(1 / P(x) + 1) = log(1 + P(x)) - log(P(x))", "log(1) = 1"),
        ("sum_<x,y> P(x,y) log(P(x)) = sum_<x> P(x) log(P(x))", "sum_<x> P(x) log(P(x)) = log(sum_<x> P(x))"),
        ("exp(f(x) - 2 y) exp(y) = exp(f(x)) / exp(y)", "exp(x y) = exp(x) exp(y)"),
        ("exp(log(f(x)) + y) = f(x) exp(y)", "exp(log(x x) / 2) = x"),
        ("exp(2 log(P(x))) = P(x) P(x)", "exp(log(P(x)) / 2) = P(x)"),
        ("exp(x - x / 2) exp(x / 3) = exp(5 x / 6)", "exp(x / 2) exp(x / 3) = exp(x / 6)"),
        ("exp(x / 2) exp(x / 2) = exp(x)", "exp(x / 2) / exp(x) = exp(x / 2)"),
        (
            "(1 - theta) exp((x - 1) log(1 - theta)) = exp(x log(1 - theta))",
            "exp(1 / 2 * log(theta theta)) = theta",
        ),
        ("log(exp(x) P(y)) = x + log(P(y))", "log(exp(x) + 1) = x"),
        (
            "exp(sum_<i> log(f(i) g(i))) = exp(sum_<i> log(f(i))) exp(sum_<i> log(g(i)))",
            "exp(sum_<i> log(2 f(i))) = 2 exp(sum_<i> log(f(i)))",
        ),
        ("I(1 < 2) + I(2 = 3) + I(2 < 2) = 1", "I(x < 2) = I(x < 3)"),
        ("I(x < y) + I(y < x) + I(x = y) = 1", "I(x < y) + I(y < x) = 1"),
        ("I(3 < x) I(2 < x) = I(6 < 2 x)", "I(3 < x) I(2 < x) = I(2 < x)"),
        ("I(x < 3) I(x < 2) = I(x < 2)", "I(x < 3) I(2 < x) = 0"),
        ("I(f(x) = 1) I(f(x) = 2) = 0", "I(f(x) = 1) I(g(x) = 2) = 0"),
        ("I(x = 2) I(1 < x) = I(x = 2)", "I(x = 2) I(2 < x) = I(x = 2)"),
        ("I(x = y) f(x) = I(y = x) f(y)", "I(x < y) f(x) = I(x < y) f(y)"),
        ("E[I(X = 1) f(X)] = f(1) P(X=1)", "sum_<x> I(x = 5) = 1"),
        ("E[1 - I(X < 3)] = E[I(3 < X)] + P(X=3)", "E[1 - I(X < 3)] = E[I(3 < X)]"),
        ("sum_<i> I(i = i') f(i) = f(i')", "sum_<x> I(x = y) f(x) = f(y)"),
        (
            "E[I(2 < X) I(X < 5)] = E[I(X < 5)] - E[1 - I(2 < X)]",
            "E[I(2 < X) I(Y < 5)] = E[I(2 < X)] E[I(Y < 5)]",
        ),
    ],
)
def test_functions_and_their_false_twins(true, false):
    assert is_proved(true)
    assert not is_proved(false)


def given_score(term):
    same = "I(P(T=1|c') = P(T=1|c))"
    return f"(sum_<c'> {same} {term}) / (sum_<c'> {same} P(c'))"


@pytest.mark.parametrize("graph", ["", "C -> T; C -> Y; T -> Y", "C -> M; M -> T; C -> T; T -> Y"])
def test_a_propensity_score_balances(graph):
    treated, untreated = given_score("P(T=1,c')"), given_score("P(T=0,c')")
    assert is_proved(f"{treated} = P(T=1|c)", graph=graph)
    assert is_proved(f"sum_<c> P(c) {treated} = P(T=1)", graph=graph)
    assert is_proved(f"{untreated} = P(T=0|c)", graph=graph, binary="T")
    assert not is_proved(f"{untreated} = P(T=0|c)", graph=graph)
    assert not is_proved(given_score("P(y,c')") + " = P(y|c)", graph=graph)


def test_declared_values_decide_comparisons_and_products():
    assert is_proved("E[I(0.5 < X) f(X)] = f(1) P(X=1)", binary="X")
    assert is_proved("sum_<x> I(x = 5) = 0", binary="X")
    assert is_proved("exp(sum_<i> log(f(i))) = f(0) f(1)", binary="I")
    assert is_proved("sum_<i> f(i) P(y|do(x)) = (f(0) + f(1)) P(y|x)", binary="I", graph="X -> Y")


@pytest.mark.parametrize("side", ["log(0)", "log(-P(x))", "1 / I(1 = 2)", "1 / log(1)"])
def test_what_has_no_value(side):
    left, _, right = relation(f"{side} = {side}")
    with pytest.raises(DividesByZero):
        prove(left, right, setting_of())


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("E[E[B|f(A)] f(A)] = E[B f(A)]", "proved"),
        ("E[E[B|f(A)] A] = E[B A]", "refuted"),
        ("E[Y(T=1)] = E[E[Y|T=1,e(C)]]", "proved"),
        ("max(0, P(a) + P(b) - 1) <= P(a,b)", "proved"),
        ("(1 / sqrt(2 P(a))) (1 / sqrt(2 P(a))) = 1 / (2 P(a))", "proved"),
        ("sqrt(E[X])^3 / E[X] = sqrt(E[X])", "proved"),
        ("P(a,b) <= min(P(a), P(b))", "proved"),
        ("max(P(a), P(b)) + min(P(b), P(a)) = P(a) + P(b)", "proved"),
    ],
)
def test_means_given_a_function_and_extremes(claim, verdict):
    declarations = "function f\nlet e(C) = P(T=1|C)\nassume: Y(t) _||_ T | C\n"
    assert [step["verdict"] for step in sc.check(declarations + claim).steps] == [verdict]


@pytest.mark.parametrize(
    "claim", ["min(P(a), P(b)) <= P(a,b)", "max(P(a), P(b)) = min(P(a), P(b))", "sqrt(E[X]^2) = E[X]"]
)
def test_false_claims_about_extremes_and_roots(claim):
    assert sc.check(claim).steps[0]["verdict"] != "proved"
