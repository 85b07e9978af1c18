"""Rule names and reasons for steps with functions, proportions and assumed equations, and in documents."""

from random import Random

import pytest

import symcausal as sc
from tests.common import BACK_DOOR, BOW, FRONT_DOOR
from tests.oracle.brute import holds

TRENDS = "values A: 0, 1\nassume: E[Y(A=0) - W|A=1] = E[Y(A=0) - W|A=0]\n"
MONOTONE = "values A, Z: 0, 1\nassume: A(Z=1) >= A(Z=0)\n"
LINEAR = "constant b\nassume: Y = b X + U\n"


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        ("P(A or B) = P(A) + P(B) - P(A,B) by inclusion-exclusion", {"inclusion_exclusion"}),
        ("P(X > 3) = 1 - P(X <= 3) by complement", {"algebra"}),
        ("log(P(x,y)) = log(P(x|y)) + log(P(y)) by laws of logarithms", {"chain_rule", "logarithm"}),
        ("P(s|o) propto P(o|s) P(s) by Bayes", {"bayes", "total_probability", "proportionality"}),
        ("Var[Y] = E[Y^2] - E[Y]^2 by definition of variance", {"substitution"}),
        ("Cov[X + Z,Y] = Cov[X,Y] + Cov[Z,Y] by bilinearity", {"linearity"}),
        ("function f\nE[f(X) Y] = E[f(X) E[Y|X]] by the tower property", {"iterated_expectation"}),
        ("assume: X _||_ U\nCov[X,U] = 0 by independence", {"chain_rule", "independence"}),
        ("assume: X _||_ Y | Z=1\nP(x|y,Z=1) = P(x|Z=1) by independence", {"independence"}),
        (
            f"{TRENDS}E[Y(A=0)|A=1] = E[W|A=1] + E[Y(A=0) - W|A=0] by parallel trends",
            {"assumed_equation", "linearity"},
        ),
        (f"{MONOTONE}P(A(Z=1)=0, A(Z=0)=1) = 0 by monotonicity", {"assumed_equation"}),
        (f"{MONOTONE}E[A(Z=1)] >= E[A(Z=0)] by no defiers", {"assumed_equation"}),
        (f"{LINEAR}E[Y|x] = E[b X + U|x] by the structural equation", {"assumed_equation"}),
    ],
)
def test_the_usual_words_are_right_reasons(text, rules):
    (step,) = sc.check(text).steps
    assert (step["verdict"], set(step["rules"]), step["reason"]) == ("proved", rules, "ok")


def test_an_assumption_that_plays_no_part_is_a_wrong_reason():
    (step,) = sc.check(f"{TRENDS}E[Y(A=0)|A=0] = E[Y|A=0] by parallel trends").steps
    assert (step["rules"], step["reason"]) == (["consistency"], "wrong")


def test_a_proof_from_an_assumed_equation_replays():
    result = sc.prove("E[Y|x]", "b x + E[U|x]", let="constant b", assume="Y = b X + U")
    assert [step["rule"] for step in result.steps] == ["assumed_equation", "linearity"]
    assert {(step["verdict"], step["reason"]) for step in sc.check(result.worksheet()).steps} == {
        ("proved", "ok")
    }


@pytest.mark.parametrize(
    ("query", "formula"),
    [
        ("b E[f(Y)|do(x)]", "b sum_<z> E[f(Y)|x,z] P(z)"),
        ("log(P(y|do(x)))", "log(sum_<z> P(y|x,z) P(z))"),
        ("f(P(z|x) P(x))", "f(P(z,x))"),
    ],
)
def test_identification_keeps_constants_and_functions(query, formula):
    let = ["constant b", "function f"]
    result = sc.identify(query, BACK_DOOR, let=let)
    assert str(result.formula) == formula and sc.check(result.worksheet())
    assert sc.equal(query, str(sc.simplify(query, graph=BACK_DOOR, let=let)), graph=BACK_DOOR, let=let)


def test_a_second_moment_is_identified_as_a_mean():
    formula = str(sc.identify("E[Y Y|do(x)]", BACK_DOOR).formula)
    assert formula == "sum_<z> E[Y Y|x,z] P(z)" and holds(
        "E[Y * Y|do(x)]", formula.replace("Y Y", "Y * Y"), BACK_DOOR, Random(0)
    )


def test_a_hedge_is_no_proof_under_an_assumed_equation():
    assert sc.identify("E[Y|do(x)]", BOW, assume="E[Y|do(x)] = E[Y|x]").verdict != "not_identifiable"


@pytest.mark.parametrize(
    ("graph", "step", "remark", "status"),
    [
        (BACK_DOOR, r"P(y \mid do(x), z) &= P(y \mid x, z)", "rule 2", "ok"),
        (BACK_DOOR, r"P(y \mid do(x), z) &= P(y \mid x, z)", "rule 3", "wrong"),
        (BACK_DOOR, r"P(y \mid do(x), z) &= P(y \mid x, z)", "Bayes' rule", "unrecognised"),
        (BACK_DOOR, r"P(y \mid x) P(x) &= P(x, y)", "rule 2", "unrecognised"),
        (BACK_DOOR, r"P(y \mid do(x)) &= \sum_z P(y \mid x, z) P(z)", "marginalization", "unrecognised"),
        (BACK_DOOR, r"P(y \mid do(x)) &= \sum_z P(y \mid x, z) P(z)", "front-door", "wrong"),
        (FRONT_DOOR, r"P(z \mid do(x)) &= P(z \mid x)", "front-door criterion", "unrecognised"),
    ],
)
def test_in_a_document_a_remark_is_wrong_only_where_that_is_certain(tmp_path, graph, step, remark, status):
    paper = tmp_path / "paper.tex"
    paper.write_text(f"\\begin{{align*}}\n{step} && \\text{{by {remark}}}\n\\end{{align*}}\n")
    (checked,) = sc.check_file(paper, graph=graph).steps
    assert (checked["verdict"], checked["reason"]) == ("proved", status)
