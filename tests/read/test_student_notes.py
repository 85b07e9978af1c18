"""Notation from students' notes that once got a wrong verdict or none, retyped with other letters."""

import pytest

from tests.read.reports import check, letters, readings


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("So P(K U L) = P(K) + P(L) - P(K n L).", "p"),
        ("So P(K U L) = P(K) P(L).", "r"),
        ("So P(K v L) = P(K) + P(L) - P(K, L).", "p"),
        ("So P(K union L) = P(K) + P(L) - P(K intersect L).", "p"),
        ("So P(K n L) + P(K n L^c) = P(K).", "p"),
        ("So P(K n (L U M)) = P(K n L) + P(K n M) - P(K n L n M).", "p"),
        (r"$$P(K U L) \le P(K)$$", "C"),
        (r"$$P(K U L) \ge P(K)$$", "p"),
        # The letter is a variable.
        ("$$P(K U L) = P(U) P(K L|U)$$", "p"),
        (r"$$\sum_U P(K U L) = P(K L)$$", "p"),
        ("$$P(T U V) = P(T, U, V)$$", "p"),
        # The letter is a sign that isn't known, or it isn't clear which sign binds first.
        ("So P(K l M) = P(K, M) / P(M).", "C"),
        (r"$$P(K o L) = P(K) P(L|K)$$", "C"),
        (r"$$P(K U L n M) = P((K U L) n M)$$", "C"),
        ("So P(K ^ L) = P(K) * P(L|K).", "p"),
        ("So P(K v L) = P(K) + P(L) - P(K ^ L).", "p"),
        ("So P(K ^ C) = P(K|C) P(C).", "C"),
        ("$$P(K^L) = P(K) P(L)$$", "C"),
        (r"So P(K \ L) = P(K) - P(K, L).", "p"),
        (r"So P(K \ L) = P(K, L).", "C"),
    ],
)
def test_a_set_operation_typed_without_its_sign(text, verdict, tmp_path):
    assert letters(check(tmp_path, text)) == verdict


def test_a_raised_capital_is_still_a_world_beside_other_worlds(tmp_path):
    report = check(tmp_path, "$$P(W^k) = P(W^k, K) + P(W^k, K^c)$$ $$P(W^K, K) = P(W, K)$$")
    assert "and" not in readings(report)[1]


@pytest.mark.parametrize(
    ("formula", "verdict"),
    [
        ("P(w^1,w^2) = P(w^1) P(w^2|w^1)", "p"),
        ("P(w^1,w^2) = P(w^1) P(w^1|w^2)", "r"),
        ("P(w^1|w^2) = P(w^2|w^1)", "C"),
        ("P(w^3|w^1,w^2) = P(w^3|w^2)", "C"),
        (r"P(w^2|k) = \sum_{w^1} P(w^2|w^1,k) P(w^1|k)", "p"),
        (r"P(k) = \sum_{w^1} P(k,w^1)", "p"),
        (r"p(k) = \int p(k|w^0) p(w^0) dw^0", "p"),
        (r"p(k) = \int p(k|w^0) p(w^0) \mathrm{d} w^0", "p"),
    ],
)
def test_raised_digits_number_variables_where_they_cannot_be_values(formula, verdict, tmp_path):
    assert letters(check(tmp_path, f"$${formula}$$")) == verdict


def test_raised_digits_in_separate_terms_are_values(tmp_path):
    report = check(tmp_path, "$$P(k^1,w^0) + P(k^0,w^0) = P(w^0)$$")
    assert readings(report) == ["P(K=1,W=0) + P(K=0,W=0) = P(W=0)"]


@pytest.mark.parametrize("formula", [r"P(K|M, L|M) \ne P(K|M) P(L|M)", "P(K|L|M) = P(K,L|M) / P(L|M)"])
def test_a_term_with_two_bars_is_refused(formula, tmp_path):
    assert letters(check(tmp_path, f"$${formula}$$")) == "?"


@pytest.mark.parametrize(
    ("formula", "verdicts"),
    [
        (r"P(K) = 90 * 0.2 + 40 * 0.8 = 50\%", "Cp"),
        (r"P(K) = 90 * 0.2 + 40 * 0.8 = 51\%", "Cr"),
        (r"P(K|L) - P(K) = 70 - 45 = 25\%", "Cp"),
        (r"P(K) = 0.2 * 0.3 = 0.06\%", "Cr"),
        (r"P(K) = 0.7 + 0.6 = 1.3\%", "rr"),
        (r"P(K) = 3/2 = 1.5\%", "rr"),
        (r"P(K) = 0.2 * 0.3 = 6 \text{%}", "Cp"),
    ],
)
def test_arithmetic_in_percentage_points(formula, verdicts, tmp_path):
    assert letters(check(tmp_path, f"$${formula}$$")) == verdicts


@pytest.mark.parametrize(
    ("formula", "verdict"),
    [
        (r"\underset{k}{\arg \max} p(k|w) = \underset{k}{\text{arg max}} p(w|k) p(k)", "p"),
        (r"\underset{k}{\arg \max} p(k|w) = \underset{k}{\arg \min} p(w|k) p(k)", "C"),
        (r"E\qty[W] = \sum_w w \Pr\qty(W=w)", "p"),
        (r"E[W] = \qty{5}{m} E[K] + E[W]", "?"),
        (r"E[W] = \int w p(w) \dd{w}", "p"),
        (r"E[W] = \int w p(w) \dd[3]{w}", "?"),
        (r"\frac{\dd E[W]}{\dd w} = E[W] / w", "?"),
        (r"P(k) = \sum_{j \in W} P(W=j, k)", "p"),
        (r"\sum_{j \in K} P(W=j) = \sum_j P(K=j)", "C"),
        (r"E[W] = P(K_1) E[W|K_1] + \dots + P(K_m) E[W|K_m]", "p"),
        (r"p(w_{1:m}) = \prod p(w_s|w_{1:s-1})", "p"),
    ],
)
def test_sums_and_operators_as_notes_write_them(formula, verdict, tmp_path):
    assert letters(check(tmp_path, f"$${formula}$$")) == verdict


@pytest.mark.parametrize(
    ("formula", "verdict"),
    [
        (r"P(\neg K L) = P(L) - P(K L)", "p"),
        (r"P(\neg K L) = 1 - P(K L)", "C"),
        (r"P(\neg (K L)) = 1 - P(K L)", "p"),
        (r"P(\neg K n L) = P(L) - P(K n L)", "p"),
        (r"P(\neg K U L) = 1 - P(K, \neg L)", "p"),
        (r"P(\neg K + L) = 1 - P(K, \neg L)", "p"),
        (r"P(\neg K \cdot L) = P(L) - P(K, L)", "p"),
        (r"P(\neg K \setminus L) = 1 - P(K \cup L)", "p"),
        (r"P(\neg K ^ L) = P(L) - P(K, L)", "p"),
        (r"P(W = 1 \text{ or } 2) = P(W=1) + P(W=2)", "p"),
        (r"P(W = 1 \text{ or } 2) = P(W=1) + P(W=3)", "C"),
        (r"P(K \text{ and not } L) = P(K) - P(K, L)", "p"),
        (r"P(\text{K or L}) = P(K) + P(L) - P(\text{K and L})", "p"),
        (r"P(\text{not K}|L) + P(K|L) = 1", "p"),
    ],
)
def test_how_far_a_logical_sign_reaches(formula, verdict, tmp_path):
    assert letters(check(tmp_path, f"$${formula}$$")) == verdict


@pytest.mark.parametrize("formula", ["P(W < -w) = 1 - P(W < w)", "P(W < m - s) = 1 - P(W < m + s)"])
def test_a_step_by_symmetry_is_not_refuted(formula, tmp_path):
    assert letters(check(tmp_path, rf"Let $W \sim N(0,1)$. $${formula}$$")) == "C"
