"""A goal is reached only by a derivation."""

import pytest

import symcausal as sc

BAYES = "values E, C: 0, 1\nlet P(E=1) = 0.7; P(C=1|E=1) = 0.6; P(C=0|E=0) = 0.9\nquery: P(E=1|C=1)"
SLICE = "graph: X -> Y\nquery: P(Y=1|do(x))\ngiven: P(Y=1,x)"
SELECTED = "graph: dag{X->Y X->S S[selected]}\nquery: P(y|do(x))"


def outcome(problem, text):
    report = sc.check(text, problem=problem)
    return report.to_dict()["files"][0]["summary"]["goal_reached"], report.exit_status


@pytest.mark.parametrize(
    ("problem", "text"),
    [
        (BAYES, "P(E=1|C=1) = 14/15"),
        (BAYES, "P(E=1|C=1) = P(E=1,C=1) / P(C=1) = 0.42 / 0.45 ≈ 0.93"),
        (BAYES, "P(E=1|C=1) = 14/15 ≈ 0.9"),
        (BAYES, "14/15 = P(E=1|C=1)"),
        (f"{SLICE}; P(x)", "P(Y=1|do(x)) = P(Y=1|x) = P(Y=1,x) / P(x)"),
        (SELECTED, "P(y|do(x)) = P(y|x) = P(y|x,S=1)"),
        ("given: P(x,y)", "P(y|x) = P(x,y) / P(x)"),
    ],
)
def test_a_derivation_reaches_its_goal(problem, text):
    assert outcome(problem, text) == (True, 0)


@pytest.mark.parametrize(
    ("problem", "text"),
    [
        (BAYES, "P(E=1|C=1) = P(E=1|C=1)"),
        (BAYES, "P(E=1|C=1) = P(E=1,C=1) / P(C=1)"),
        (BAYES, "P(E=1|C=1) ≈ 1"),
        (BAYES, "P(E=1|C=1) ≈ 0.9"),
        (SLICE, "P(Y=1|do(x)) = P(Y=1|x)"),
        ("graph: X -> Y\ngiven: P(Y=1,x)", "P(Y=1|do(x)) = P(Y=1|x)"),
        (SELECTED, "P(y|do(x)) = P(y|x)"),
        ("given: P(x,y)", "P(x) = P(x)"),
        ("given: P(x,y)", "P(x) = P(x) P(y) / P(y)"),
        ("given: P(x,y)", "1 = 1"),
        ("query: P(y|x)", "P(y|x) = P(x,y) / P(x) = P(y|x)"),
    ],
)
def test_true_steps_that_derive_nothing_reach_no_goal(problem, text):
    assert outcome(problem, text) == (False, 1)


def test_a_chain_with_a_false_step_has_not_reached_its_own_goal():
    report = sc.check("given: P(x,y)\nP(y|do(x)) = P(y|x)", graph="X -> Y; X <-> Y")
    assert report.to_dict()["files"][0]["derivations"][0]["goal"] == {"reached": False, "missing": []}


def test_steps_that_need_more_values_than_there_are_reach_no_goal():
    problem = "values X: 0, 1\nquery: P(x,y)\ngiven: P(y); P(x|y)"
    lemmas = "P(x,y) = P(y) - P(x',y)\n\nP(y) - P(x',y) = P(x'',y)\n\nP(x'',y) = P(y) - P(x|y) P(y)"
    report = sc.check(lemmas, problem=problem)
    assert {step["verdict"] for step in report.steps} == {"proved"}
    assert "needs 3 values of X" in str(report) and report.exit_status == 1


def test_a_line_that_divides_by_zero_leads_nowhere():
    problem = "graph: X -> Y; X <-> Y; A; B\nvalues X: 0, 1\nquery: P(y|do(x))"
    zero = "(P(X=0) + P(X=1) - 1)"
    middle = f"({zero} P(y|do(x)) + (P(a|b) - P(a)) P(y|x)) / ({zero} + P(a|b) - P(a))"
    assert outcome(problem, f"P(y|do(x)) = {middle} = P(y|x)")[0] is False
