"""Steps that a usual modelling assumption makes true name it, and their slips still show."""

import pytest

from tests.read.reports import check, letters, needs

CONFOUNDED = "<!-- symcausal graph: W -> A -> Y; W -> Y -->\n\n"
TREATED = "$P(A=1) > 0$. "


@pytest.mark.parametrize(
    ("text", "need"),
    [
        (CONFOUNDED + "$$E[Y(1) - Y(0)|A=1] = E[Y(1) - Y(0)]$$", "Y_{A=1} = Y_{A=0} + τ"),
        (
            CONFOUNDED + "$$E[Y|A=1,w] - E[Y|A=0,w] = E[Y(1) - Y(0)]$$",
            "E[Y_{A=1} - Y_{A=0}|w] = E[Y_{A=1} - Y_{A=0}]",
        ),
        ("$$E[Y_2(0)|A=1] = E[Y_1|A=1] + E[Y_2 - Y_1|A=0]$$", "E[Y2_{A=0} - Y1|A=1] = E[Y2_{A=0} - Y1|A=0]"),
        ("$$E[(Y_1-Y_0)(A_1-A_0)] = E[Y_1-Y_0|A_1>A_0] P(A_1>A_0)$$", "A1 >= A0"),
        ("$$E[K(K-1)] = E[K]^2$$", "E[K K] = E[K] + E[K] E[K]"),
        ("$$Var(U+V) = E[U^2] + E[V^2]$$", "E[V] = 0"),
        ("$$P(C=1|w) = P(w|C=1) / (P(w|C=1) + P(w|C=0))$$", "P(C=0) = P(C=1)"),
        ("$$E[(U+V)^2] = E[U^2] + E[V^2]$$", "E[U V] = 0"),
        (r"$$P(A \cup B \cup C) = P(A) + P(B) + P(C)$$", "P(B=1,C=1) = 0"),
        (r"$$P(B \setminus A) = P(B) - P(A)$$", "P(A=1,B=0) = 0"),
        (r"$$\frac{P(g|d)}{P(h|d)} = \frac{P(d|g)}{P(d|h)}$$", "P(g) = P(h)"),
        (r"$$Var(V) = E[(V-\mu)^2]$$", "μ = E[V]"),
        ("$$E[Y] = s E[Y|A=1] + (1-s) E[Y|A=0]$$", "s = P(A=1)"),
        (TREATED + r"$$E[Y(1)] = E\left[\frac{A(Y - m(W))}{g(W)} + m(W)\right]$$", "g(w) = P(A=1|w)"),
        (TREATED + r"$$E[Y(1)] = E\left[\frac{A Y}{g(W)}\right]$$", "Y_{A=1} _||_ A | W"),
        ("$$b E[W] + E[U] + E[V] = b E[W]$$", "E[V] = 0"),
        (r"$$\mu_1 - \mu_0 = E[Y|A=1] - E[Y|A=0]$$", "μ_0 = E[Y|A=0]"),
    ],
)
def test_the_need_is_the_assumption_and_not_the_step(tmp_path, text, need):
    report = check(tmp_path, text)
    assert letters(report) == "C" and need in needs(report)


@pytest.mark.parametrize(
    "formula",
    [
        r"P(K=0|\theta) P(K=1|\theta) = \theta (1-\theta)",
        r"P(Y=0|A=1,B=1) = P(Y=0|A=1,B=0) P(Y=0|A=0,B=1)",
        r"E[Y|W] = W E[WY] / E[W^2]",
        r"P(G) = P(G \cap A) + P(G \cap B)",
        r"\int P(K=1|\theta) p(\theta) d\theta = \int \theta p(\theta) d\theta",
        r"E[V] = v E[V]",
        r"P(G) = P(U) + P(U^c) P(V^c) P(G)",
        r"P(U|G) = \frac{P(U)}{P(U) + P(V) - P(U) P(V)}",
        r"E[V \bar{V}] = Var(\bar V) + E[V]^2",
        r"P(K=2) = P(K=1)^2",
        r"P(K=few) = P(K=one) + P(K=two)",
        r"P(d,K=2) = P(K|d) P(d)",
        r"E[V|S=1] = -E[V|S=0]",
        r"\langle V \rangle = E[V]",
    ],
)
def test_what_a_parametric_model_or_a_notation_gives_is_not_refuted(tmp_path, formula):
    assert letters(check(tmp_path, f"$${formula}$$")) in ("C", "p")


@pytest.mark.parametrize(
    "text",
    [
        CONFOUNDED + "$$E[Y|A=1] - E[Y|A=0] = E[Y(1) - Y(0)]$$",
        CONFOUNDED + "$$E[Y(0)|A=1] = E[Y|A=0]$$",
        "$$Var(K) = E[K^2] + E[K]^2$$",
        "$$Cov(U,V) = E[UV] + E[U] E[V]$$",
        "$$E[Y] = E[Y|A=1] + E[Y|A=0]$$",
        "$$E[K] = k P(k)$$",
        "$$P(G) = P(G|U) + P(G|U^c)$$",
        "$$P(a|c) = P(a,c) / c$$",
    ],
)
def test_their_slips_are_still_refuted(tmp_path, text):
    assert letters(check(tmp_path, text)) == "r"


def test_a_step_that_is_false_under_a_doubtful_reading_is_a_likely_slip(tmp_path):
    report = check(tmp_path, r"$$P(\odd|b) = P(b|\odd) P(b) / P(\odd)$$")
    assert letters(report) == "C" and "it is false as it was read, but" in report.text()


def test_a_step_that_no_model_settles_is_a_likely_slip_if_one_edit_mends_it(tmp_path):
    step = r"$$\frac{2 E[V]}{\sqrt{3 \pi}} + \frac{E[V]}{\sqrt{3 \pi}} = \frac{2 E[V] - E[V]}{\sqrt{3 \pi}}$$"
    report = check(tmp_path, step)
    assert letters(report) == "C" and "it would hold with one sign changed" in report.text()


def test_cases_with_names_of_their_own_are_not_refuted_beside_a_complement(tmp_path):
    text = "$$P(U^c|G) = 1 - P(U|G)$$ $$P(G) = P(G|U) P(U) + P(G|V) P(V) + P(G|W) P(W)$$"
    assert letters(check(tmp_path, text)) == "pC"


def test_a_prior_that_changes_with_its_complement_is_not_refuted(tmp_path):
    numbers = "$P(T|S) = 0.8$, $P(T|S^c) = 0.1$, $P(S) = 0.02$. In a clinic, "
    step = r"$$P(S|T) = \frac{0.8 \cdot 0.3}{0.8 \cdot 0.3 + 0.1 \cdot 0.7}$$"
    assert letters(check(tmp_path, numbers + step)) == "C"
