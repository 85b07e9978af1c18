"""Hints share an allowance, and take nothing from the verdicts."""

import symcausal as sc
from symcausal.base import limits


def checked(text):
    (answer,) = sc.batch([{"text": "graph: Z -> X -> Y; Z -> Y" + text, "hint": True}])
    return answer


def test_next_steps_end_with_a_note(monkeypatch):
    monkeypatch.setattr(type(limits), "HINT_WORK", 0)
    monkeypatch.setattr(type(limits), "HINT_LEAST_WORK", 58_000)
    found = str(checked("\n" + "P(y|do(x))\n\n" * 30))
    assert "sum_<z>" in found and "left out" in found


def test_a_costly_repair_leaves_the_verdicts():
    chain = "->".join(f"A{n}" for n in range(1500))
    answer = checked(f"; {chain}\n" + "P(y|do(x)) = P(y|x) P(z)\n\n" * 2)
    assert "left out" in str(answer) and str(answer).count("'verdict': 'refuted'") >= 3
