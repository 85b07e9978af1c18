"""False claims with functions, thresholds and relations. The brute-force evaluator confirms each model."""

import pytest

import symcausal as sc
from symcausal.model.counterexample import find_counterexample, find_independent_counterexample
from tests.oracle.brute import confirm_counterexample

NAMES = ["constant k, m", "function f"]
TRENDS = "E[Y_{A=0} - W|A=1] = E[Y_{A=0} - W|A=0]"


def step(claim, assume=(), graph=None):
    (found,) = sc.check(claim, graph=graph, assume=list(assume), let=NAMES).steps
    return found


@pytest.mark.parametrize(
    ("left", "sign", "right"),
    [
        ("E[f(X)]", "=", "f(E[X])"),
        ("E[Y|f(X)]", "=", "E[Y|x]"),
        ("P(X > 3) + P(X < 3)", "=", "1"),
        ("P(X > 1)", "=", "P(X >= 2)"),
        ("E[log(X)]", ">=", "log(E[X])"),
        ("exp(P(x) * P(y))", "=", "exp(P(x)) * exp(P(y))"),
        ("P(x,y)", "<=", "99/100"),
        ("P(x|y)", "<", "P(x)"),
        ("E[X]", ">=", "0"),
        ("k * P(x)", "<=", "k"),
    ],
)
def test_a_false_claim_gets_a_positive_model(left, sign, right):
    confirm_counterexample(step(f"{left} {sign} {right}")["counterexample"], left, right, sign=sign)


@pytest.mark.parametrize(
    ("left", "right", "assume", "positive"),
    [
        ("E[Y_{A=1} - Y_{A=0}]", "E[Y - W|A=1] - E[Y - W|A=0]", [TRENDS], True),
        ("P(y|x)", "P(y)", ["E[Y|x] = E[Y]"], True),
        ("E[Y|x]", "E[Y]", ["Cov[X,Y] = 0"], True),
        ("E[Y|x]", "m", ["E[Y|x] = m + k * x"], True),
        ("P(x|y,z)", "P(x|z)", ["X _||_ Y | Z=1"], True),
        ("E[X * Y]", "E[X] * E[Y]", ["E[X] = 20", "E[Y] = 3", "Var[X] = 4"], True),
        ("P(A=1)", "P(Y=1)", ["P(A=1) >= P(Y=1)"], True),
        ("P(A=1|Y=1)", "P(A=1)", ["P(Y=1|A=1) = 1", "P(Y=1|A=0) = 1/20"], False),
        ("E[f(X)]", "1", ["sum_<x> f(x) = 1"], True),
        ("E[Y|x]", "k * x", ["Y = k * X + U", "E[U] = 0"], False),
        ("E[U^2]", "Var[Y]", ["Y = E[Y|X] + U"], False),
        ("E[Y|A=1] - E[Y|A=0]", "k", ["Y_{A=1} = Y_{A=0} + k"], False),
        ("E[Y|A=1] - E[Y|A=0]", "k", ["Y_{a} = k * a + U"], False),
        ("P(Y_{A=1}=1)", "P(Y_{A=0}=1)", ["Y_{A=1} >= Y_{A=0}"], True),
        ("E[Y_{A=1}]", "E[Y|A=1]", ["Y_{z,a} = Y_{a}"], True),
        ("E[Y]", "5", ["Y >= 5"], True),
    ],
)
def test_a_counterexample_meets_the_relations(left, right, assume, positive):
    found = step(f"{left} = {right}", assume)["counterexample"]
    confirm_counterexample(found, left, right, assume=assume, positive=positive)


def test_independencies_that_no_subgraph_implies_are_solved_for():
    graph, assume = "A -> C <- B; A -> B", ["A _||_ C"]
    left, right = "(P(c|a,b) - P(c|b)) * (P(b|a) - P(b))", "0"
    confirm_counterexample(
        step(f"{left} = {right}", assume, graph)["counterexample"], left, right, graph, assume
    )


def test_an_independence_under_cuts_holds_in_the_models_graph():
    found = step("P(y|do(x)) = P(y)", ["Y _||_ X in G_{underline{X}}"])["counterexample"]
    confirm_counterexample(found, "P(y|do(x))", "P(y)")
    model = found["model"]
    assert model["tables"]["Y"]["parents"] == ["X"] and not model["latent"]


def test_a_long_g_formula_without_one_assumption():
    def history(letter, length):
        return [f"{letter}{period}" for period in range(length)]

    world = ",".join(history("a", 12))
    assume = [
        f"Y_{{{world}}} _||_ A{t} | " + ", ".join(history("L", t + 1) + [f"A{s}=a{s}" for s in range(t)])
        for t in range(12)
        if t != 7
    ]
    factors = " ".join(
        f"P(l{t}{'|' * bool(t)}{','.join(history('a', t) + history('l', t))})" for t in range(12)
    )
    covariates = ",".join(history("l", 12))
    found = step(f"P(y_{{{world}}}) = sum_<{covariates}> P(y|{world},{covariates}) {factors}", assume)
    related = {name for name, table in found["counterexample"]["model"]["tables"].items() if table["parents"]}
    assert {"A7", "Y"} <= related and len(related) <= 3


def sides(left, right, **setting):
    result = sc.equal(left, right, let=NAMES, **setting)
    return result.left.tree, result.right.tree, result.left.setting


@pytest.mark.parametrize(
    ("left", "right", "is_found"),
    [
        ("P(a,b)", "P(a) P(b)", False),
        ("P(a|b)", "P(b|a)", True),
        ("P(X=0)", "1 - P(X=1)", False),
        ("P(X > 0)", "1 - P(X=0)", False),
        ("log(P(a,b))", "log(P(a)) + log(P(b))", False),
        ("log(P(a,b))", "log(P(a)) * log(P(b))", True),
        ("E[Y(A=1)]", "E[Y|A=1]", False),
        ("E[Y(A=1)]", "E[Y|A=0]", True),
        ("sum_<a> f(a) P(b|a)", "P(b)", False),
        ("sum_<a> f(a) P(b,a)", "P(b)", True),
    ],
)
def test_a_model_of_independent_variables_shows_only_what_no_ordinary_assumption_mends(left, right, is_found):
    assert bool(find_independent_counterexample(*sides(left, right))) == is_found
    assert find_counterexample(*sides(left, right))


def test_a_model_of_independent_variables_meets_the_relations():
    found = find_independent_counterexample(*sides("E[X Y]", "5", assume=["E[X] = 2", "E[Y] = 3"]))
    assert found.left == 6
    assert not find_independent_counterexample(*sides("P(a|b)", "P(b|a)", assume=["Cov[A,B] = 1/10"]))


def test_a_function_with_a_fixed_meaning_gets_no_table():
    (found,) = sc.check(r"$$\sqrt{P(a)^2} = P(a)$$").steps
    assert found["verdict"] != "refuted"
