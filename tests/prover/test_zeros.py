"""Positivity is not used against an assumption that forces a zero, however that is written."""

import pytest

import symcausal as sc

BINARY = "values A: 0, 1\nvalues Z: 0, 1\n"
INTERSECTION = "assume: Y _||_ A | Z; Y _||_ Z | A\nP(y|a) = P(y)"


def verdict(text):
    return sc.check(text).steps[0]["verdict"]


@pytest.mark.parametrize(
    ("declared", "zero", "claim"),
    [
        ("", "E[(A - Z)^2] = 0", INTERSECTION),
        ("", "Var[A - Z] = 0", INTERSECTION),
        ("", "P(A - Z = 0) = 1", INTERSECTION),
        ("", "P(X > 3) = 0", "P(X=5) > 0"),
        ("", "P(A or B) = P(A) + P(B)", "P(A=1,B=1) > 0"),
        (BINARY, "E[A] = 0", "P(A=1) > 0"),
        (BINARY, "E[A|Z=0] = 1", "P(A=0,Z=0) > 0"),
    ],
)
def test_what_rests_on_positivity_is_not_proved_beside_a_zero(declared, zero, claim):
    assert verdict(declared + claim) == "proved"
    assert verdict(f"{declared}assume: {zero}\n{claim}") != "proved"


def test_other_means_leave_positivity_alone():
    assert verdict(BINARY + "assume: E[A] = 0.3; E[U|z] = 0\nP(A=1,z) > 0") == "proved"
    assert verdict(BINARY + "assume: E[A] = 0\nP(A=1) = 0") == "proved"


@pytest.mark.parametrize("mean", ["E[Y|A=1]", "E[Y|a]"])
def test_an_assumed_mean_that_has_no_value_proves_nothing(mean):
    result = sc.equal("E[Y|do(A=1)]", "0", "A -> Y", assume=["P(A=1) = 0", f"{mean} = 0"])
    assert result.verdict == "undecided" and "an assumption has no value" in result.limit


def test_a_zero_that_two_relations_force_together_is_allowed_for():
    assume, graph = ["P(A=1) = 0.5", "P(A=1,B=1) = 0.5"], "B -> A -> Y; B -> Y"
    assert sc.equal("P(y|do(A=1),B=0)", "P(y|A=1,B=0)", graph, assume=assume).verdict == "undecided"
    assert sc.equal("P(B=1|A=1)", "1", assume=assume).verdict == "proved"


def test_contradictory_relations_prove_nothing():
    result = sc.equal("P(A=1)", "0.5", assume=["P(A=1) = 0.5", "P(A=1) = 0.3"])
    assert (result.verdict, result.limit) == ("undecided", "the assumptions contradict each other")


@pytest.mark.parametrize(
    ("zero", "group", "verdict"),
    [
        ("P(A=1|Z=0)", "A=1,Z=1", "proved"),
        ("P(A=0|Z=1)", "A=0,Z=0", "proved"),
        ("P(A=0|Z=1)", "A=1,Z=1", "refuted"),
    ],
)
def test_one_sided_noncompliance_gives_the_effect_on_the_compliers(zero, group, verdict):
    formula = f"E[Y(A=1) - Y(A=0)|{group}] P({group.replace(',', '|')})"
    lines = [BINARY, "graph: Z -> A -> Y; A <-> Y", f"assume: {zero} = 0", f"E[Y|Z=1] - E[Y|Z=0] = {formula}"]
    assert sc.check("\n".join(lines)).steps[0]["verdict"] == verdict
