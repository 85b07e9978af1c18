"""Submissions and problem files that stand for a great deal of work."""

import pytest

import symcausal as sc
from symcausal.base import limits
from symcausal.base.source import Source
from symcausal.read.assignment import read_assignment
from tests.grading.marking import BACK_DOOR, QUESTIONS, marked


@pytest.mark.parametrize(
    ("name", "phrase", "points"),
    [
        ("adjust", "{ ", 0),
        ("adjust", "set is Z1 ", 100),
        ("empty", "empty ", 0),
        ("chain", "A and C are independent given B ", 100),
        ("chain", "given ", 0),
    ],
)
def test_a_long_clause_is_read_once(tmp_path, name, phrase, points):
    assert marked(tmp_path, name, phrase * (12_000 // len(phrase)))["points"] == points


def test_answers_share_the_work_and_hard_ones_leave_some(tmp_path, monkeypatch):
    monkeypatch.setattr(type(limits), "SUBMISSION_WORK", 30_000)
    monkeypatch.setattr(type(limits), "KEPT_FOR_ANSWERS", 20_000)
    hard = "P(y|do(x)) = " + " ".join(f"(P(y|x) + P(z|x)^{n})" for n in range(1, 15))
    (tmp_path / "s.txt").write_text(f"question hard\n{hard}\nquestion easy\n{BACK_DOOR}")
    problem = f"{QUESTIONS['backdoor']}\nquestion hard\nquestion easy"
    first, second = sc.grade(tmp_path / "s.txt", problem).submissions[0]["questions"]
    assert first["review"] and "too much work" in str(first)
    assert second["points"] == 1 and not second["review"]


def test_a_shared_graph_is_read_once():
    text = "graph: X -> Y\nquery: P(y|do(x))\nquestion a\nquestion b\ngraph: Y -> X\nquestion c"
    a, b, c = read_assignment(Source(text))
    assert a.graph is c.graph and list(b.graph.directed) == [("Y", "X")]


def test_questions_share_the_work_of_solving(tmp_path, monkeypatch):
    monkeypatch.setattr(type(limits), "PROBLEM_FILE_WORK", 2_000)
    (tmp_path / "s.txt").write_text("no")
    problem = QUESTIONS["backdoor"] + "".join(f"\nquestion {n}" for n in range(1, 100))
    with pytest.raises(sc.InputError, match="too much work to solve") as caught:
        sc.grade(tmp_path / "s.txt", problem)
    assert caught.value.code == "limit"
