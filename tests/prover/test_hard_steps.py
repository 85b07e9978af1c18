import pytest

import symcausal as sc
from symcausal.base import limits
from tests.hard_steps import HARD_STEPS, outcome


@pytest.mark.parametrize("name", HARD_STEPS)
def test_a_hard_step_ends_with_an_answer_or_a_refusal(name):
    assert HARD_STEPS[name][1] in outcome(name)


def test_a_claim_in_no_file_stops_at_its_allowance(monkeypatch):
    monkeypatch.setattr(type(limits), "CLAIM_WORK", 0)
    monkeypatch.setattr(type(limits), "WORK_PER_CLAIM_PART", 1)
    result = sc.equal("P(a,b,c)", "P(a) P(b|a) P(c|b)")
    assert result.verdict == "undecided" and "reached their limit" in result.limit
