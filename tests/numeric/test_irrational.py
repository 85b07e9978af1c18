"""Worked arithmetic with logarithms, exponentials, powers and roots."""

import math
from fractions import Fraction
from random import Random

import pytest

import symcausal as sc


def verdicts(claim):
    """In a worksheet, and at the end of a chain in a document."""
    return {sc.check(text).steps[-1]["verdict"] for text in (f"constant c\n{claim}", f"$$E[Y] = {claim}$$")}


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        (r"1 - e^{-0.5} \approx 0.39", "proved"),
        (r"1 - e^{-0.5} = 1 - 0.607", "proved"),
        (r"1 - e^{-0.5} \approx 0.61", "refuted"),
        (r"\ln 2 / 0.1 \approx 6.93", "proved"),
        (r"\ln 2 \approx 0.30", "refuted"),
        (r"\log 2 \approx 0.30", "proved"),
        (r"-0.3 \log(0.3) - 0.7 \log(0.7) \approx 0.88", "proved"),
        (r"\log 8 = 3", "proved"),
        (r"\log 3 \approx 0.80", "refuted"),
        (r"\log_2 3 \approx 1.10", "refuted"),
        (r"1.96 \sqrt{0.21/50} \approx 0.127", "proved"),
        (r"1.96 \sqrt{0.21/50} \approx 0.0082", "refuted"),
        (r"\sqrt{0.25/100} = 0.05", "proved"),
        (r"\sqrt{9 + 16} = 7", "refuted"),
        (r"0.5^{1/3} \approx 0.794", "proved"),
        (r"e^{-0.33} \approx 0.7165", "undecided"),
        (r"\sqrt{8} = 2 \sqrt{2}", "undecided"),
        (r"\sqrt{1 - 2} \approx 1.0", "undecided"),
        (r"e^{99999999} \approx 1.0", "undecided"),
    ],
)
def test_a_worked_step(claim, verdict):
    assert verdicts(claim) == {verdict}


def test_a_tie_is_not_refuted():
    for result in ("0.37", "0.38"):
        assert "refuted" not in verdicts(rf"\ln(8) / (8 \ln(2)) \approx {result}")


def test_equal_is_exact_and_its_logarithm_natural():
    assert sc.equal("log(2)", "1").verdict == "refuted"
    assert sc.equal("1 - exp(-0.5)", "0.39").verdict == "refuted"


def test_rounded_floating_point_results_are_proved_and_their_doubles_refuted():
    random = Random(3)
    for name, function in [("exp", math.exp), ("ln", math.log), ("sqrt", math.sqrt)] * 8:
        size = Fraction(random.randint(21, 60), random.randint(7, 13))
        true = function(size)
        for result, verdict in ((true, "proved"), (2 * true, "refuted")):
            assert sc.check(f"{name}({size}) = {result:.4f}").steps[0]["verdict"] == verdict
