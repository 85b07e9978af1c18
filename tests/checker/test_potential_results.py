"""Potential outcomes through the public functions: what a result lists, asks for and derives."""

import pytest

import symcausal as sc
from tests.common import BACK_DOOR

IGNORABLE = "Y(a) _||_ A | L"


def test_a_proof_lists_its_assumptions_and_a_refutation_names_the_missing_one():
    proof = sc.prove(
        "E[Y(1)]", "E[A Y / e(L)]", assume=IGNORABLE, let="e(L) = P(A=1|L)", binary=True
    ).to_dict()
    assert proof["assumptions"] == ["Y_{a} _||_ A | L", "consistency", "positivity"]
    (step,) = sc.check("E[Y(1)] = E[Y|A=1]", assume=IGNORABLE).steps
    assert step["problem"]["help"] == "it holds with assume: Y_{A=1} _||_ A"


def test_a_worksheet_claims_independence_between_worlds():
    report = sc.check("Y_x _||_ X | Z\nY_x _||_ X\nY(1) _||_ X | Z", graph=BACK_DOOR)
    assert [step["verdict"] for step in report.steps] == ["proved", "refuted", "proved"]


def test_the_graph_says_when_a_treatment_is_in_doubt():
    with pytest.raises(sc.InputError, match="could be A or B"):
        sc.check("E[Y(1)] = E[Y|A=1]", graph="A -> Y; B -> Y")


def test_identification_from_assumptions():
    found = sc.identify("E[Y(1)]", assume=IGNORABLE).to_dict(steps=True)
    assert found["formula"] == "sum_<l> E[Y|A=1,l] P(l)"
    assert [step["rule"] for step in found["steps"]] == [
        "iterated_expectation",
        "independence",
        "consistency",
    ]
    assert sc.identify("E[Y(1) Y(0)]", "L -> A -> Y; L -> Y", assume=IGNORABLE).verdict != "identified"
