import pytest

import symcausal as sc
from tests.common import BACK_DOOR, FRONT_DOOR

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
