import pytest

import symcausal as sc
from tests.common import BACK_DOOR, FRONT_DOOR, NAPKIN

CHAIN = "A -> B -> C"
RULE_2, RULE_3 = "P(y|do(x),z) = P(y|x,z)", "P(z|do(x)) = P(z)"


@pytest.mark.parametrize(
    ("graph", "step", "reason", "status"),
    [
        (CHAIN, "P(c|a,b) = P(c|b)", "conditioning on B blocks the path", "unrecognised"),
        (CHAIN, "P(c|a,b) = P(c|b)", "chain structure", "unrecognised"),
        (CHAIN, "P(c|a,b) = P(c|b)", "the chain rule", "wrong"),
        (CHAIN, "P(c|a,b) = P(c|b)", "a careful use of rule 3 here", "wrong"),
        (CHAIN, "P(a,b) = P(a|b) P(b)", "conditioning on B", "unrecognised"),
        (BACK_DOOR, RULE_2, "rule 2 (not rule 3)", "ok"),
        (BACK_DOOR, RULE_2, "Y(x) _||_ X | Z", "ok"),
        (BACK_DOOR, RULE_2, "Y(x) _||_ X", "wrong"),
        (BACK_DOOR, RULE_2, "d-separation", "unrecognised"),
        (BACK_DOOR, RULE_3, "Z _||_ X after removing arrows into X", "ok"),
        (BACK_DOOR, RULE_3, "Z _||_ X in the manipulated graph", "ok"),
        (BACK_DOOR, RULE_3, "Z _||_ X", "wrong"),
        (BACK_DOOR, "P(y|do(x)) = sum_z P(y|x,z) P(z)", "Bayes", "wrong"),
        (FRONT_DOOR, "P(y|do(x,z)) = P(y|do(z))", "exclusion restriction", "ok"),
    ],
)
def test_a_reason_in_ones_own_words_is_wrong_only_if_it_surely_is(graph, step, reason, status):
    (checked,) = sc.check(f"{step} by {reason}", graph=graph).steps
    assert (checked["verdict"], checked["reason"]) == ("proved", status)


def test_a_reason_is_not_blamed_for_an_undeclared_domain():
    (step,) = sc.check("P(y) = P(y|X=0) P(X=0) + P(y|X=1) P(X=1) by total probability").steps
    assert (step["verdict"], step["reason"]) == ("refuted", "unrecognised")


def test_an_independence_of_the_numbers_is_a_reason():
    facts = ["P(X=1) = 0.5", "P(Y=1|X=1) = 0.3", "P(Y=1|X=0) = 0.3"]
    assert sc.check("P(y|x) = P(y) by independence", graph="X -> Y", let=facts, binary=True)


ADJUSTMENT = "P(y|do(x)) = sum_z P(y|x,z) P(z)"
THROUGH_Z = "P(y|do(x)) = sum_z P(z|x) sum_x P(y|x,z) P(x)"
SLOPE = "E[(X - E[X]) (Y - E[Y])] / E[(X - E[X]) X] = (E[X Y] - E[X] E[Y]) / (E[X X] - E[X] E[X])"
ODDS = "(P(b|a) P(a) / P(b)) / (P(b|a') P(a') / P(b)) = P(b|a) P(a) / (P(b|a') P(a'))"


@pytest.mark.parametrize(
    ("graph", "step", "reason", "status"),
    [
        (FRONT_DOOR, THROUGH_Z, "back-door", "wrong"),
        ("X -> Z -> Y", THROUGH_Z, "back-door", "wrong"),
        (FRONT_DOOR, THROUGH_Z, "front-door", "ok"),
        (FRONT_DOOR, "sum_z P(z|x) P(y|do(z)) = sum_z P(z|x) sum_x P(y|x,z) P(x)", "back-door", "ok"),
        (NAPKIN, "P(y|do(x)) = (sum_w P(y,x|w,z) P(w)) / (sum_w P(x|w,z) P(w))", "back-door", "wrong"),
        (NAPKIN, "P(y|do(x)) = (sum_w P(y,x|w,z) P(w)) / (sum_w P(x|w,z) P(w))", "front-door", "wrong"),
        (BACK_DOOR, ADJUSTMENT, "marginalization", "wrong"),
        (BACK_DOOR, ADJUSTMENT, "marginalization and rule 2", "ok"),
        (BACK_DOOR, "P(y|do(x)) = sum_z P(y,x,z) / P(x|z)", "back-door", "ok"),
        (BACK_DOOR, "E[Y_{X=1} - Y_{X=0}] = E[E[Y|X=1,Z] - E[Y|X=0,Z]]", "adjustment", "ok"),
        ("Z -> X -> Y; Z <-> Y", ADJUSTMENT, "g-formula", "ok"),
        ("Z -> X -> Y; Z <-> Y", ADJUSTMENT, "truncated factorization", "wrong"),
        (None, SLOPE, "Bayes", "wrong"),
        (None, SLOPE, "definition of covariance", "ok"),
        (None, ODDS, "Normalization cancels", "ok"),
        (None, "P(a|b) P(b) = P(a,b)", "normalization", "unrecognised"),
    ],
)
def test_a_name_is_right_only_for_what_it_names(graph, step, reason, status):
    (checked,) = sc.check(f"{step} by {reason}", graph=graph).steps
    assert (checked["verdict"], checked["reason"]) == ("proved", status)


def test_an_independence_is_blamed_only_if_it_would_mend_the_step():
    (step,) = sc.check("P(M=1|B=0) = P(M=1|B=0,E=0) P(E=0) + P(M=1|B=0,E=1) P(E=1)").steps
    assert step["verdict"] == "refuted" and "M _||_ E" not in str(step["problem"])
    assert "needs: Y _||_ X" in str(sc.check("P(y|x) P(x) = P(y) P(x)", graph="X -> Y"))
