"""Numbers in mixed units, and signs that were lost on the way to the page."""

import pytest

import symcausal as sc
from tests.read.reports import check, letters, readings


@pytest.mark.parametrize(
    ("text", "verdicts"),
    [
        ("1.500 + 500 = 2.000", "p"),
        ("1.500 = 1500", "p"),
        ("3.000.000 / 4 = 750.000", "p"),
        ("1.500 + 500 = 2.100", "r"),
        ("1.500 + 0.5 = 2.000", "p"),
        ("1.414 * 2 = 2.83", "p"),
        ("1.250 + 500 = 1.750", "u"),
        ("3.142 + 1 = 3.143", "u"),
        ("0.125 + 1 = 0.126", "r"),
        ("100 - 30% = 70%", "p"),
        ("100% - 30 = 70%", "p"),
        ("15 + 25% = 40%", "p"),
        ("15 + 25% = 45%", "r"),
        ("(100 - 30)% = 0.7", "p"),
        ("1 - 30% = 70%", "p"),
        ("1 - 30% = 71%", "r"),
        ("2 + 50% = 2.5", "p"),
        ("80 + 80 * 10% = 88", "p"),
        ("80 + 10% = 88", "u"),
        ("80 + 10% = 89", "r"),
        ("65 - 40 = 25%", "p"),
        ("65 - 40 = 35%", "r"),
        ("150 - 30% = 120%", "p"),
        ("30 = 30%", "u"),
        ("2 * 0.75 = 150%", "p"),
        ("2 * 0.75 = 1.5%", "u"),
    ],
)
def test_arithmetic_in_a_worksheet_and_a_document(text, verdicts, tmp_path):
    assert letters(sc.check(text)) == verdicts
    assert letters(check(tmp_path, "$$E[W] = " + text.replace("%", r"\%") + "$$"))[1:] == verdicts


@pytest.mark.parametrize(
    ("text", "verdicts"),
    [
        (r"$$P(K) = 100 - 30\% = 70\%$$", "Cp"),
        (r"$$P(K) = 100 - 30\% = 60\%$$", "Cr"),
        (r"$$P(K) = (100 - 30\%) \cdot 0.5 = 0.35$$", "Cp"),
        (r"$$P(K) = \frac{30}{2.000} = 0.015$$", "uu"),
        (r"$$P(K) = \frac{30}{2.000} = 0.15$$", "ur"),
        ("$E[V] = 1.500$ and $E[W] = 500$, so $$E[V] + E[W] = 2.000$$", "C"),
        (r"$$P(K) = 4 * 0.3 = 1.2\%$$", "Cu"),
        (r"$$P(K) = 4 * 0.3 + 2 * 0.1 = 1.4\%$$", "Cu"),
        (r"$$P(K) = 4 * 0.3 = 1.5\%$$", "Cr"),
        (r"With $P(L) = 4\%$, $$P(K) = 4 * 0.3 = 1.2\%$$", "Cp"),
        (r"$$P(K) = 100 * 0.3 = 30\%$$", "Cp"),
    ],
)
def test_the_unit_of_a_probability(text, verdicts, tmp_path):
    assert letters(check(tmp_path, text)) == verdicts


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("P(K L c) = P(K) - P(K L)", "the c marks a complement"),
        ("P(K c) = 1 - P(K)", "the c marks a complement"),
        (r"P(K) = P(K \cap L) + P(K \cap Lc)", "the c marks a complement"),
        ("P(K) = P(K|L) P(L) + P(K|L c) P(L c)", "the c marks a complement"),
        (r"P((K \cup L) c) = 1 - P(K \cup L)", "the c marks a complement"),
        (r"P(K \ L) = P(K) - P(K \cap L)", "is a difference"),
        (r"P(K_1\ K_2) = P(K_1) - P(K_1 \cap K_2)", "is a difference"),
        (r"P(K \cup L) = P(L) + P(K \ L)", "is a difference"),
        (r"P(\Omega \ L) = 1 - P(L)", "is a difference"),
    ],
)
def test_a_step_that_holds_with_a_lost_sign_names_it(formula, cause, tmp_path):
    (step,) = check(tmp_path, f"$${formula}$$").steps
    assert step["verdict"] == "undecided"
    assert cause in step["limit"]


@pytest.mark.parametrize(
    ("formula", "verdict"),
    [
        ("P(K L c) = P(K) + P(K L)", "r"),
        ("P(K,L,c) = P(K) - P(K,L)", "r"),
        (r"P(K \, L) = P(K) - P(K \cap L)", "r"),
        (r"P(K \ L) = 1 + P(K \cup L)", "r"),
        ("P(K L c) = P(K) P(L c|K)", "p"),
        (r"P(K\ L) = P(K) P(L|K)", "p"),
    ],
)
def test_a_lost_sign_excuses_no_other_step(formula, verdict, tmp_path):
    assert letters(check(tmp_path, f"$${formula}$$")) == verdict


@pytest.mark.parametrize(
    ("left", "advice"), [("P(K,Lc)", "L^c for a complement"), (r"P(K \ L)", r"write \setminus")]
)
def test_a_worksheet_is_asked_about_a_lost_sign(left, advice):
    with pytest.raises(sc.InputError) as caught:
        sc.equal(left, "P(K) - P(K,L)")
    assert advice in caught.value.advice


@pytest.mark.parametrize(
    ("text", "verdicts"),
    [
        ("P(k) + P(~k) = 1 % as it must", "p"),
        ("P(k) + P(~k) = 2 % as it must", "r"),
        ("0.5 * 0.2 = 0.1 %nothing more", "p"),
        ("0.5 * 0.2 = 10 % by algebra", "p"),
        ("0.5 * 0.2 = 10 % of people\n = 0.1", "pp"),
        ("30 % + 20 % = 50 % in all", "p"),
        ("30 % x 0.2 = 0.06", "p"),
        ("0.2 * 0.3 = 0.06 %", "r"),
        ("P(k,l) = P(k|l) P(l) % so P(l) = 1", "p"),
        ("P(k,l) = P(k|l) % so P(l) = 1", "r"),
        ("P(k,l) = P(k|l) P(l)\n% P(k) = P(l)", "p"),
        ("P(k) P(k) = P(k)^2 % trivially", "p"),
        ("graph: K; L\nK _||_ L % no arrow", "p"),
        ("0.5 * 0.2 = 0.1 % 2", "?"),
        ("constant rate\nlet P(K) = 0.5\nP(K) rate = 50 % rate", "p"),
        ("0.5 = 30 % of them\n  + 0.2", "?"),
        ("P(k,l) = 0.3 % P(l)", "u"),
        ("0.003 P(l) = 0.3 % P(l)", "p"),
        ("let P(K=1) = 0.3\nP(K=1) P(l) = 30 % P(l)", "p"),
        ("let P(K) = 30 %, P(L) = 20 %\nP(~K) = 0.7", "p"),
        ("values U: 1, 2\nW := (U + 1) % 2\nlet P(u) = 1/2\nE[W] = 1/2", "p"),
    ],
)
def test_a_spaced_percent_sign_in_a_worksheet(text, verdicts):
    assert letters(sc.check(text, keep_going=True)) == verdicts


def test_a_comment_may_give_the_reason():
    (step,) = sc.check("P(k) + P(~k) = 1 % complement").steps
    assert (step["verdict"], step["reason"]) == ("proved", "ok")


def test_a_fact_with_a_doubtful_percent_sign_is_refused():
    with pytest.raises(sc.InputError, match="could start a comment"):
        sc.check("let P(K) = 0.3 % given\nP(~K) = 0.7")


@pytest.mark.parametrize(
    ("text", "reading", "verdict"),
    [
        ("$$p(k+1) + p(m-1) = p(k+m)$$", "p(k + 1) + p(m - 1) = p(k + m)", "C"),
        ("$$p(k+1) = (1-p) p(k)$$", "p(k + 1) = (1 - p) P(k)", "C"),
        ("$$p_W(k) = p_1(1-p_2) = p_1 - p_1 p_2$$", "p_1 (1 - p2) = p_1 - p_1 p2", "p"),
        ("$$E[W] = p(k+1) = p k + p$$", "p (k + 1) = p k + p", "p"),
        ("With $0 < p < 1$, $$E[W] = p(k+1) + p(m-1) = p(k+m)$$", "p (k + 1) + p (m - 1) = p (k + m)", "p"),
    ],
)
def test_p_before_a_sum_is_a_factor_only_where_it_stands_alone(text, reading, verdict, tmp_path):
    report = check(tmp_path, text)
    assert (readings(report)[-1], letters(report)[-1]) == (reading, verdict)


def test_the_normal_distribution_function_with_no_brackets_is_not_refuted(tmp_path):
    assert letters(check(tmp_path, r"$$P(W > 3) = 1 - \Phi{-2} = \Phi(2)$$")) == "CC"
