import pytest

import symcausal as sc

NAMES = "constant k, m\nfunction f\n"
HOLDING = """Var[X] >= 0; Var[X + Y|z] >= 0; E[X^2] >= E[X]^2; E[X^2] + E[Y^2] >= 2 E[X Y]; E[Var[Y|X]] >= 0
Var[Y] >= Var[E[Y|X]]; Var[Y] >= E[Var[Y|X]]; E[(Y - k)^2] >= Var[Y]
E[(Y - f(X))^2] >= E[(Y - E[Y|X])^2]; E[X^2] E[Y^2] >= E[X Y]^2; sum_<x> P(x) (x - k)^2 >= 0"""


def verdict(text):
    return sc.equal(*text.split(">="), relation=">=", let=NAMES.splitlines()).verdict


@pytest.mark.parametrize("claim", HOLDING.replace("\n", "; ").split("; "))
def test_a_mean_of_squares_is_never_negative(claim):
    assert verdict(claim) == "proved"


@pytest.mark.parametrize(
    "claim", ["Var[Y] >= Var[Y|x]", "Cov[X,Y] >= 0", "E[X^3] >= 0", "E[X^2] >= E[X]", "0 >= Var[X]"]
)
def test_what_only_looks_like_one_is_refuted(claim):
    assert verdict(claim) == "refuted"
