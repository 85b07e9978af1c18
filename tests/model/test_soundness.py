"""A small sample of the seams and the constructs. `python -m tests.soundness` runs any number."""

from random import Random

import pytest

from tests import soundness
from tests.soundness import sheets
from tests.soundness.constructs import with_moments


@pytest.mark.parametrize("kind", soundness.GROUPS["seams"] + soundness.GROUPS["constructs"])
def test_no_verdict_is_wrong(kind):
    verdicts, wrong, unjudged = soundness.tally(kind, 12, 0)
    assert wrong == []
    assert verdicts["undecided"] < 6 and not verdicts["unreadable"], unjudged


def test_a_false_proof_would_be_noticed(monkeypatch):
    cases = [with_moments(Random(seed)) for seed in range(8)]
    expected = [{"refuted": "wrong"}.get(verdict := case.verdict(), verdict) for case in cases]
    monkeypatch.setattr(sheets, "steps_of", lambda _: [{"verdict": "proved"}])
    assert [case.verdict() for case in cases] == expected and "wrong" in expected
