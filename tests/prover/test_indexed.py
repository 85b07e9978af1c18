"""Assumptions that hold at every index, and steps with two distributions."""

import pytest

import symcausal as sc

MARKOV = """index t
assume: O_{t} _||_ O_{1:t-1}, S_{1:t-1} | S_{t}
assume: S_{t} _||_ S_{1:t-2}, O_{1:t-1} | S_{t-1}
"""


def step_of(text):
    (step,) = sc.check(text).steps
    return step


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("P(o_{t}|s_{t},o_{t-1}) = P(o_{t}|o_{t-1})", "refuted"),
        ("P(o_{1:t-2}) = P(o_{1:t-2}|o_{t})", "refuted"),
        ("P(o_{t-1}|s_{t-1},o_{1:t-2}) = P(o_{t-1}|s_{t-1})", "proved"),
        ("P(s_{t}|s_{t-2},o_{t-2}) = P(s_{t}|s_{t-2})", "proved"),
        ("P(s_{t+2}|s_{t+1},o_{t}) = P(s_{t+2}|s_{t+1})", "proved"),
    ],
)
def test_a_hidden_markov_model(claim, verdict):
    assert step_of(MARKOV + claim)["verdict"] == verdict


def test_what_only_induction_gives_is_not_refuted():
    text = """index t
assume: X_{t} _||_ X_{1:t-1}, Y_{1:t}
assume: Y_{t} _||_ Y_{1:t-1}, X_{1:t-1}
P(x_{1:t-1}|y_{1:t-1}) = P(x_{1:t-1})"""
    assert step_of(text)["verdict"] != "refuted"


def test_a_product_that_lacks_a_factor_is_refuted_beside_a_whole_range():
    text = "index t, T\nP(s_{1:T}|o_{1:T}) = prod_<t=2..T> P(s_{t}|s_{1:t-1},o_{1:T})"
    assert step_of(text)["verdict"] == "refuted"


@pytest.mark.parametrize(
    "text",
    [
        "index t, T\nP(o_{1:T}|s_{1:T}) = P(o_{1}|s_{1:T}) * prod_<t=2..T> P(o_{t}|o_{1:t-1},s_{1:T})",
        r"$$p(y_1,\dots,y_n|x_1,\dots,x_n) = \prod_{i=1}^n p(y_i|y_1,\dots,y_{i-1},x_1,\dots,x_n)$$",
    ],
)
def test_the_chain_rule_holds_given_a_whole_sequence(text):
    assert step_of(text)["verdict"] == "proved"


@pytest.mark.parametrize("given", ["s_{1:t}", "s_{T}", "s_{t}"])
def test_a_part_of_that_sequence_is_not_the_whole(given):
    text = f"index t, T\nP(o_{{1:T}}|s_{{1:T}}) = prod_<t=1..T> P(o_{{t}}|o_{{1:t-1}},{given})"
    assert step_of(text)["verdict"] == "refuted"


def test_a_range_up_to_the_running_index_is_not_one_variable():
    text = "index t, T\nprod_<t=1..T> P(o_{t}|o_{1:t-1},s_{1:t}) = prod_<t=1..T> P(o_{t}|o_{1:t-1},s_{1:t-1})"
    assert step_of(text)["verdict"] == "refuted"
    assert (
        step_of("index t, T\nP(o_{1:T}|s_{1:t}) = prod_<t=1..T> P(o_{t}|o_{1:t-1},s_{1:t})")["verdict"]
        != "proved"
    )


def test_a_term_of_the_wrong_distribution_is_a_need():
    step = step_of(r"$$P(c|a) = \sum_b P(c|a,b) q(b|a) \frac{q(a)}{\sum_b q(a,b)}$$")
    assert step["verdict"] == "conditional" and step["needs"][0]["stated"] is None
