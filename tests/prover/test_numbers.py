"""A verdict that rests on numbers rests on a theorem."""

import pytest

import symcausal as sc
from symcausal.checker.numeric_step import NumericStep

GIVEN = "$P(A=1) = 0.3$ and $P(B=1|A=1) = 0.25$.\n\n"


@pytest.mark.parametrize(
    "text",
    [
        GIVEN + "$$P(A=1) P(B=1|A=1) = 0.075$$",
        GIVEN + "$$P(A=1) / P(B=1|A=1) / 7 = 0.171$$",
        r"$$P(A=1) P(B=1|A=1) = 0.3 \cdot 0.25$$",
    ],
)
def test_a_step_that_is_conditional_on_numbers_has_a_theorem(text, monkeypatch):
    theorems, conditional = [], NumericStep.conditional

    def watched(step, needs, theorem, *more, **named):
        theorems.append(theorem)
        return conditional(step, needs, theorem, *more, **named)

    monkeypatch.setattr(NumericStep, "conditional", watched)
    assert sc.check(text).steps[-1]["verdict"] == "conditional"
    assert [len(theorem.hypotheses) for theorem in theorems] == [2]


def test_slack_that_doubles_a_result_proves_nothing():
    assert [sc.check(f"0.101 - 0.100 = {n}").steps[0]["verdict"] for n in ("0.001", "0.002", "0.003")] == [
        "proved",
        "undecided",
        "refuted",
    ]


def test_a_bound_follows_from_numbers_that_leave_a_term_open():
    facts = ["P(A=1) = 0.8", "P(B=1) = 0.7"]
    verdicts = [sc.equal("P(A=1,B=1)", low, relation=">=", let=facts).verdict for low in ("0.5", "0.6")]
    assert verdicts[0] == "proved" != verdicts[1]
