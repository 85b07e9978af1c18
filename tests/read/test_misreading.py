"""Text that has a literal reading that its author hardly meant gets a question, not a verdict."""

import pytest

import symcausal as sc
from tests.common import BACK_DOOR, run


@pytest.mark.parametrize(
    ("left", "right", "options", "message"),
    [
        ("P(y)", "sum_z P(y|X=z) P(z)", {"graph": BACK_DOOR}, "both X and Z"),
        ("P(y)", "sum_z P(y|X=z) P(z) P(Z=1)", {}, "both X and Z"),
        ("P(y|X=Z)", "P(y|x)", {"graph": BACK_DOOR}, "Z is a variable"),
        ("P(AB)", "P(A|B) P(B)", {}, "AB was read"),
        ("E[Y1]", "E[Y|D=1]", {"assume": "Y0, Y1 _||_ D"}, "Y1 was read"),
        ("P(y_0) + P(y_1)", "1", {"let": "values Y: 0, 1"}, "Y0 was read"),
        ("E[Y(t)]", "E[Y|D=t]", {"assume": "Y(d) _||_ D"}, "T was read"),
        ("E[Y(1)]", "E[Y|T=1]", {"assume": "Y(a) _||_ T"}, "setting A"),
    ],
)
def test_a_doubtful_name_gets_a_question(left, right, options, message):
    with pytest.raises(sc.InputError, match=message):
        sc.equal(left, right, **options)


@pytest.mark.parametrize(
    ("left", "right", "options", "verdict"),
    [
        ("P(y)", "sum_z P(y|X=z) P(X=z)", {"graph": BACK_DOOR}, "proved"),
        ("P(y)", "sum_t P(y|A=t) P(t)", {}, "proved"),
        ("P(A)", "sum_i P(A|B_i) P(B_i)", {}, "proved"),
        ("P(not A)", "1 - P(A)", {}, "proved"),
        ("P(z0,z1)", "P(z0) P(z1)", {}, "refuted"),
        ("P(a1,a10,a11)", "P(a1)", {}, "refuted"),
        ("E[Y(1)]", "E[Y|Z=1]", {"assume": "Y(d) _||_ Z"}, "refuted"),
        ("E[Y(m)]", "E[Y|A=1]", {"assume": "Y(m) _||_ A"}, "refuted"),
        ("P(AB)", "P(A|B) P(B)", {"graph": "A -> AB <- B"}, "refuted"),
    ],
)
def test_a_plain_name_gets_a_verdict(left, right, options, verdict):
    assert sc.equal(left, right, **options).verdict == verdict


@pytest.mark.parametrize(
    ("line", "verdict", "reason"),
    [
        ("P(x,y) = P(y|x) P(x)   (2)", "proved", "absent"),
        ("(2) P(x,y) = P(y|x) P(x)", "proved", "absent"),
        ("3. P(x,y) = P(y|x) P(x)", "proved", "absent"),
        ("- P(x,y) = P(y|x) P(x)", "proved", "absent"),
        ("- P(x) = - sum_y P(x,y)", "proved", "absent"),
        ("-P(x) = P(x)", "refuted", "absent"),
        ("P(x) + P(x) = P(x)(2)", "proved", "absent"),
        ("P(x) + P(x) = P(x) (2)", "unreadable", "absent"),
        ("- P(~x) = 1 - P(x)", "unreadable", "absent"),
        ("P(z|do(x)) = P(z) (by rule 3)", "proved", "ok"),
        ("P(z|do(x)) = P(z) by Z _||_ X | do(X)", "proved", "unrecognised"),
        ("P(w|x) = P(w) by W and X are independent", "proved", "ok"),
        ("P(w|x,z) = P(w|z) by W is independent of X given Z", "proved", "ok"),
        ("P(w|x) = P(w) by Y and X are independent", "proved", "wrong"),
    ],
)
def test_labels_and_reasons_are_no_arithmetic(line, verdict, reason):
    (step,) = sc.check(line, graph=f"{BACK_DOOR}; W", keep_going=True).steps
    assert (step["verdict"], step["reason"]) == (verdict, reason)


@pytest.mark.parametrize(
    "text",
    [
        "P(a,b) = P(a)\n   * P(b|a) = P(b,a)",
        "P(a) - P(b) = P(a)\n  - P(b) = P(a) - P(b)",
        "- P(a,b) = P(b,a)\n  - P(a) = P(a)",
        "* P(a,b) = P(b,a)\n* P(a) = P(a)",
    ],
)
def test_an_indented_operator_continues_any_line_but_a_bullet(text):
    assert [step["verdict"] for step in sc.check(text).steps] == ["proved", "proved"]


def test_a_misread_step_is_unreadable():
    steps = sc.check("P(a) = P(a)\n\nP(AB) = P(A|B) P(B)\n").steps
    assert [step["verdict"] for step in steps] == ["proved", "unreadable"]


def test_columns_of_counts_are_not_taken_for_observations(tmp_path):
    path = tmp_path / "trial.csv"
    path.write_text("Drug,Recovered,Died\nyes,20,20\nno,16,24\n", encoding="utf-8")
    result = run("eval", "P(Drug=yes)", "--model", path)
    assert result.exit_code == 2
    assert "could hold counts or be variables" in result.output
