"""The rounding rule."""

from fractions import Fraction
from random import Random

import pytest

import symcausal as sc
from tests.common import BACK_DOOR

BAYES = ["P(E=1) = 0.7", "P(C=1|E=1) = 0.6", "P(C=0|E=0) = 0.9"]


def verdicts(text, **options):
    return [
        step["verdict"]
        for step in sc.check(f"values E: 0, 1\n{text}" if "≈" in text else text, **options).steps
    ]


@pytest.mark.parametrize(
    "chain",
    [
        "0.6*0.7 = 0.4",
        "2/3 = 0.67",
        "2/3 = 0.66",
        "-2/3 = -0.67",
        "1/8 = 0.13",
        "1/8 = 0.12",
        "14/15 ≈ 1",
        "200/3 = 67",
        "1/3000 = 3.3*10^{-4}",
        "10000/3 = 3.3*10^3",
        "3599/3 ≈ 1200",
        "0.933 ≈ 14/15",
        "0.333*3 = 1",
        "let P(B=1) = 0.1\n0.1*0.85 + 0.67*0.15 = 0.0850 + 0.100 = 0.186",
        "1/3*2 = 0.33*2 = 0.67",
        "1/3 + 1/7 + 1/2 = 0.48 + 0.5 = 0.98",
        "(1 + 2)/7 = 0.14 + 0.29 = 0.43",
        "0.331 + 0.334 = 0.33 + 0.33",
        "2/3*2 = 0.667*2 = 1.334 ≈ 1.33",
        "0.93 ≈ 0.42/0.45 = 14/15",
    ],
)
def test_honest_rounding_is_proved_and_marked(chain):
    steps = sc.check(f"values E: 0, 1\n{chain}").steps
    assert {step["verdict"] for step in steps} == {"proved"}
    assert any(step["rounded"] for step in steps)


@pytest.mark.parametrize(
    "claim",
    [
        "0.6*0.7 = 0.5",
        "0.6*0.7 ≈ 0.5",
        "0.6*0.7 = 0.43",
        "0.6*0.7 = 0",
        "0.7*0.7 = 0.4",
        "1 = 0.5 + 0.6",
        "1000000 = 1/(0.6 - 0.4)",
        "2/3 = 0.68",
        "0.5 + 0.6 = 1",
        "200/3 = 68",
        "1/3000 = 3.5*10^{-4}",
        "0.4 = 0.44",
        "0.123 = 0.124",
        "0.42 + 0.14 = 0.4 + 0.2",
        "0.41 = 0.99 + 9*(0.6 - 0.6)",
        "0.41 = 0.99 + 9000*(0.612 - 0.612)",
    ],
)
def test_a_slip_is_refuted_and_its_denial_proved(claim):
    assert verdicts(claim) == ["refuted"]
    assert verdicts(claim.replace("=", "!=").replace("≈", "!=")) == ["proved"]


def test_sides_that_differ_only_by_rounding_are_not_proved_different():
    assert verdicts("0.6*0.7 != 0.4") == ["undecided"]
    assert verdicts("0.6*0.7 != 0.42") == ["refuted"]


def test_slack_as_large_as_the_result_proves_nothing():
    assert verdicts("1000000 = 1/(0.601 - 0.600)") == ["undecided"]


@pytest.mark.parametrize(
    "chain", ["0.449 = 0.45 = 0.5", "1/3*3000 = 0.333*3000 = 999", "P(E=1|C=1)*10 = 0.93*10 = 9.30"]
)
def test_slack_does_not_pile_up(chain):
    report = sc.check(chain, let=BAYES, binary=True)
    assert [step["verdict"] for step in report.steps] == ["proved", "refuted"]
    assert "rounding along the way" in str(report)


@pytest.mark.parametrize(("result", "verdict"), [("0.994", "proved"), ("0.996", "refuted")])
def test_one_numeral_may_be_the_rounding_of_two_quantities(result, verdict):
    chain = f"0.157 * 0.87 / (0.157 * 0.87 + 0.006 * (1 - 0.87)) = 0.137 / 0.137 = {result}"
    assert verdicts(chain) == ["proved", verdict]


def test_one_slip_is_reported_once():
    assert verdicts("0.6*0.7 = 0.5*1 = 0.5") == ["refuted", "proved"]


def test_a_decimal_may_replace_a_number_of_the_model():
    counts = "Z,X,Y,n\n0,1,1,81\n0,1,0,6\n0,0,1,234\n0,0,0,36\n1,1,1,192\n1,1,0,71\n1,0,1,55\n1,0,0,25\n"
    chain = "P(Y=1|do(X=1)) = 0.93*0.51 + 0.73*0.49 = 0.83"
    assert verdicts(chain, model=counts, graph=BACK_DOOR) == ["proved", "proved"]
    assert verdicts(chain.replace("0.93", "0.95"), model=counts, graph=BACK_DOOR)[0] == "refuted"


def decimal(value, places):
    return f"{float(round(value, places)):.{places}f}"


def test_random_calculations_pass_when_rounded_and_fail_with_a_slip():
    random = Random(0)
    for _ in range(60):
        a, b, c, d = parts = [Fraction(random.randint(3, 12), random.randint(13, 23)) for _ in range(4)]
        exact = "({})*({}) + ({})*({})".format(*parts)
        places = random.choice([2, 3, 4])
        rounded = "{}*{} + {}*{}".format(*(decimal(part, places) for part in parts))
        true = a * b + c * d
        assert verdicts(f"{exact} = {rounded} = {decimal(true, places)}") == ["proved", "proved"], exact
        wrong = decimal(true + Fraction(2, 10**places), places)
        assert verdicts(f"{exact} = {rounded} = {wrong}") == ["proved", "refuted"], exact


@pytest.mark.parametrize("claim", ["617 ≈ 600", "0.0917 ≈ 10%", "0.26 ≈ 0.25", "1 - (1-0.1)^2 ≈ 2 * 0.099"])
def test_a_rough_estimate_is_not_refuted(claim):
    assert verdicts(claim) in (["undecided"], ["proved"])
    assert verdicts("0.42/0.45 ≈ 0.95") == verdicts("617 ≈ 700") == ["refuted"]
