from fractions import Fraction

import pytest

import symcausal as sc
from tests.common import BACK_DOOR, BOW

OBSERVED = "let P(X=1,Y=1) = 0.4\nlet P(X=1,Y=0) = 0.1\nlet P(X=0,Y=1) = 0.2\n"


def test_an_experiment_and_observations_together_give_a_value():
    treated = sc.Model(f"{OBSERVED}let P(Y=1|do(X=1)) = 0.6", graph=BOW, binary=True)
    assert treated.evaluate("P(Y_{X=1}=1|X=0)") == Fraction(2, 5)
    strata = "let P(Y=1|do(X=1),Z=1) = 0.3\nlet P(Y=1|do(X=1),Z=0) = 0.5\nlet P(Z=1) = 0.5"
    assert sc.Model(strata, graph=f"{BACK_DOOR}; X <-> Y", binary=True).evaluate(
        "P(Y=1|do(X=1))"
    ) == Fraction(2, 5)


def test_an_experiment_that_the_observations_rule_out_is_an_error():
    with pytest.raises(sc.InputError, match="between 2/5 and 9/10"):
        sc.check(f"{OBSERVED}let P(Y=1|do(X=1)) = 0.1\nP(X=1) = 0.5", graph=BOW, binary=True)


def test_zeros_keep_a_query_from_being_called_unidentifiable():
    model = sc.Model("let P(X=1) = 1\nlet P(Y=1|X=1) = 0.3", graph=BOW, binary=True)
    assert model.query("P(Y=1|do(X=1))").verdict != "not_identifiable"


@pytest.mark.parametrize(
    ("line", "verdict"),
    [
        ("0.02 * 0.01 = 0.1", "refuted"),
        ("0.15 = 0.1 + 0.2", "refuted"),
        ("1/7 = 0.1", "proved"),
        ("2/3 = 0.6", "refuted"),
        ("0.01 * 0.95 = 0.01", "proved"),
        ("0.01 * 0.3 = 0.01", "refuted"),
    ],
)
def test_rounding_has_bounds(line, verdict):
    assert sc.check(line).steps[0]["verdict"] == verdict
