"""An assumption with an index holds at every index, and so does a proved step."""

import pytest

import symcausal as sc

STEADY = "assume: E[X_{t}] = E[X_{t-1}]\n"
CENTRED = "assume: E[X_{t}] = 0\n"
AUTOREGRESSION = "constant b\nassume: X_{t} = b X_{t-1} + U_{t}\nassume: E[U_{t}] = 0\n"
MARKOV = "assume: X_{t} _||_ X_{1:t-2} | X_{t-1}\n"


def step_of(text):
    (step,) = sc.check("index t, s, T\n" + text).steps
    return step


@pytest.mark.parametrize(
    "text",
    [
        STEADY + "E[X_{t+2}] = E[X_{t}]",
        STEADY + "E[X_{t+5}] = E[X_{t}]",
        STEADY + "E[X_{4}] = E[X_{1}]",
        STEADY + "E[X_{s}] = E[X_{s-2}]",
        CENTRED + "E[X_{1}] = 0",
        CENTRED + "E[X_{s} + X_{t+3}] = 0",
        CENTRED + "constant c\nassume: E[X_{2}] = c\nc = 0",
        "assume: E[X_{t}] = t\nE[X_{3}] = 3",
        "assume: E[X_{t} X_{s}] = 0\nE[X_{1} X_{2}] = 0",
        "assume: P(x_{t}|x_{t-1}) = P(x_{t})\nP(x_{3},x_{2}) = P(x_{3}) P(x_{2})",
        "values X_{t}: 0, 1\nE[X_{t+1}] = P(X_{t+1}=1)",
        AUTOREGRESSION + "E[X_{t+2}] = b b E[X_{t}]",
        MARKOV + "P(x_{t+4}|x_{t},x_{t-1}) = P(x_{t+4}|x_{t})",
        MARKOV + "P(x_{t}|x_{t-3},x_{t-4}) = P(x_{t}|x_{t-3})",
        MARKOV + "P(x_{s}|x_{s-1},x_{s-2}) = P(x_{s}|x_{s-1})",
        MARKOV + "P(x_{4}|x_{2},x_{1}) = P(x_{4}|x_{2})",
        MARKOV + "X_{t+1} _||_ X_{t-2} | X_{t-1}",
        MARKOV + "X_{t+1} not _||_ X_{t-1}",
        "assume: X_{t} _||_ Y_{t}\nX_{t-3} _||_ Y_{t-3}",
    ],
)
def test_an_assumption_is_used_at_other_indices(text):
    assert step_of(text)["verdict"] == "proved"


@pytest.mark.parametrize(
    "text",
    [
        STEADY + "E[X_{t}] = E[X_{0}]",
        STEADY + "E[X_{t}] = E[X_{s}]",
        STEADY + "E[X_{t+41}] = E[X_{t}]",
        STEADY + "assume: E[X_{0}] = 0\nE[X_{t}] = 0",
        STEADY + "E[sum_<s=1..T> X_{s}] = T E[X_{1}]",
        CENTRED + "E[sum_<s=1..T> X_{s}] = 0",
        "assume: P(X_{t}=1) = 2 P(X_{t-1}=1)\nP(X_{t}=1) <= 1/100",
        "assume: P(x_{t}|x_{1:t-1}) = P(x_{t}|x_{t-1})\nP(x_{t+1}|x_{t-1},x_{t-2}) = P(x_{t+1}|x_{t-1})",
        MARKOV + "P(x_{t+20}|x_{t},x_{t-1}) = P(x_{t+20}|x_{t})",
        MARKOV + "X_{t+20} _||_ X_{t-1} | X_{t}",
        "assume: Z _||_ X_{t}\nassume: Z _||_ W | X_{1}\nZ _||_ W",
        "assume: Z _||_ X_{t}\nassume: Z _||_ W | X_{t-3}\nZ _||_ W",
    ],
)
def test_what_follows_from_all_the_indices_is_neither_refuted_nor_denied(text):
    assert step_of(text)["verdict"] != "refuted"
    *declarations, claim = text.split("\n")
    if "<=" not in claim:
        denial = claim.replace(" = ", " != ").replace("_||_", "not _||_")
        assert step_of("\n".join([*declarations, denial]))["verdict"] != "proved"


@pytest.mark.parametrize(
    "text",
    [
        STEADY + "E[X_{t+2}] = 2 E[X_{t}]",
        STEADY + "E[Y_{t}] = E[Y_{0}]",
        CENTRED + "E[X_{1} X_{2}] = 0",
        AUTOREGRESSION + "E[X_{t+1}] = E[X_{t}]",
        MARKOV + "P(x_{t+1}|x_{t-1}) = P(x_{t+1})",
        MARKOV + "P(x_{3}|x_{1}) = P(x_{3})",
        MARKOV + "X_{t+1} _||_ X_{t-1}",
        "assume: X_{t} _||_ Y_{t}\nX_{t} _||_ Y_{t-1}",
    ],
)
def test_a_model_that_goes_on_for_ever_refutes(text):
    assert step_of(text)["verdict"] == "refuted"


@pytest.mark.parametrize(
    ("text", "where"),
    [
        ("P(X_{t}=1, X_{s}=0) > 0", "where t = s"),
        ("P(X_{t+1}=1, X_{s}=0) > 0", "where t = s-1"),
        ("P(X_{t}=1, X_{2}=0) > 0", "where t = 2"),
        ("0 < P(X_{t}=1|X_{s}=0)", "where t = s"),
        ("P(x_{1:t}) <= P(x_{1:s})", "for every order of s and t"),
        ("P(x_{1:t}) <= P(x_{s})", "for every order of s and t"),
    ],
)
def test_two_indices_may_be_equal_or_in_either_order(text, where):
    step = step_of(text)
    assert (step["verdict"], step["limit"]) == ("undecided", f"it was not proved {where}")


@pytest.mark.parametrize("other", ["s", "T"])
def test_a_place_with_another_letter_need_not_be_in_the_past(other):
    claim = f"P(x_{{t}}|x_{{t-1}},x_{{{other}}}) = P(x_{{t}}|x_{{t-1}})"
    assert step_of(MARKOV + claim)["verdict"] != "proved"


@pytest.mark.parametrize(
    "text",
    [
        "P(x_{t}|x_{s}) = P(x_{s}|x_{t}) P(x_{t}) / P(x_{s})",
        "P(x_{t},x_{s}) <= P(x_{t})",
        "P(X_{t}=1, X_{s}=1) > 0",
        "P(X_{t}=1, Y_{s}=0) > 0",
        "P(X_{t}=1, X_{t-1}=0) > 0",
        "sum_<x_{s}> P(x_{1:t}) = P(x_{1:s-1},x_{s+1:t})",
        "P(x_{1:T}) <= P(x_{1:t})",
    ],
)
def test_what_stays_true_where_indices_meet_is_proved(text):
    assert step_of(text)["verdict"] == "proved"
