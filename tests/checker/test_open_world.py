"""A document's step is not refuted against its premises, or where its distribution may make it true."""

import pytest

import symcausal as sc
from tests.checker.test_needs import document, found

CONFOUNDED = "<!-- symcausal graph: Z -> X -> Y; Z -> Y -->\n\n"
DRAWN = (
    r"\begin{tikzpicture}\node (x) at (0,0) {$X$}; \node (y) at (2,0) {$Y$}; \node (z) at (1,1) {$Z$};"
    r"\draw[->] (x) -- (y); \draw[->] (z) -- (y); \draw[->] (z) -- (x);\end{tikzpicture}"
)
UNADJUSTED = "\n\n$$P(y|do(x)) = P(y|x)$$\n"


def verdicts(tmp_path, text):
    return [verdict for verdict, _ in found(document(tmp_path, text))]


@pytest.mark.parametrize(
    "formula",
    [
        r"P(X > x) = 1 - P(X < x)",
        r"P(X > Y) = 1 - P(X < Y)",
        r"P(-1 < Z < 2) = P(Z < 2) - P(Z < -1)",
        r"P(a < X \le b) = P(X \le b) - P(X \le a)",
        r"P(Z \le -z) = 1 - P(Z \le z)",
        r"P(Z > 1.96) = P(Z < -1.96)",
        r"P(X_1=1, X_2=1) = P(X_1=1)^2",
        r"Var(X) = E[X]",
        r"Var(X) = E[X]^2",
    ],
)
def test_what_some_usual_distribution_has_is_conditional(tmp_path, formula):
    assert verdicts(tmp_path, f"$${formula}$$") == ["conditional"]


def test_a_strict_and_a_weak_comparison_need_no_tie(tmp_path):
    report = document(tmp_path, r"$$P(1 \le X \le 3) = P(X \le 3) - P(X \le 1)$$")
    assert found(report) == [("conditional", {"P(X=1) = 0": None})]


@pytest.mark.parametrize(
    "text",
    [
        r"$X \in \{0,1,2,3\}$. $$P(X>1) = 1 - P(X<1)$$",
        r"$P(X=1) = 0.2$. $$P(X>1) = 1 - P(X<1)$$",
        r"$$P(1 < X \le 3) = P(X \le 1) - P(X \le 3)$$",
        r"$$P(x_1) = \sum_{x_2} P(x_1|x_2)$$",
        r"$$P(a,b) > P(a)$$",
        CONFOUNDED + "$P(Z=1) = 0.3$, $P(X=1|Z=1) = 0.6$, $P(X=1|Z=0) = 0.2$." + UNADJUSTED,
    ],
)
def test_slips_stay_refuted(tmp_path, text):
    assert verdicts(tmp_path, text) == ["refuted"]


def test_a_stated_independence_of_the_confounder_is_used(tmp_path):
    report = document(tmp_path, CONFOUNDED + r"Suppose $X \perp Z$." + UNADJUSTED)
    assert found(report) == [("conditional", {"X _||_ Z": 3})]


def test_a_counterexample_on_a_graph_has_the_stated_numbers(tmp_path):
    numbers = r"$P(X=1|Z=1) = 0.5$, $P(X=1|Z=0) = 0.5$, $Z \in \{0,1\}$, $X \in \{0,1\}$."
    assert verdicts(tmp_path, CONFOUNDED + numbers + UNADJUSTED) == ["conditional"]


def test_an_equation_with_an_error_that_is_not_drawn_is_used(tmp_path):
    path = tmp_path / "paper.tex"
    path.write_text(DRAWN + "\n" + r"Let $Y = 2 X + U$, $U \perp Z$. $$Cov(Y,Z) = 2 Cov(X,Z)$$")
    assert found(sc.check_file(path)) == [("conditional", {"U _||_ Z": 2, "Y = 2 X + U": 2})]


def test_a_regression_slope_needs_an_exogenous_error(tmp_path):
    report = document(tmp_path, r"$Y = \beta X + U$ $$Cov(X,Y) = \beta Var(X)$$")
    assert found(report) == [("conditional", {"Y = β X + U": 1, "U _||_ X": None})]


def test_a_stated_bound_is_used(tmp_path):
    report = document(tmp_path, r"$P(A) \ge 0.3$. $$P(A^c) = 1 - P(A) \le 0.7$$")
    assert found(report)[-1] == ("conditional", {"P(A=1) >= 0.3": 1})


def test_an_impossible_relation_is_no_premise(tmp_path):
    text = r"$$P(a,b) = P(a) + P(b)$$ So $$P(a|b) = \frac{P(a) + P(b)}{P(b)}$$"
    assert verdicts(tmp_path, text) == ["refuted", "refuted"]
    assert verdicts(tmp_path, r"$$P(A \cup B) \le P(A) P(B)$$") == ["conditional"]


def test_an_instrument_s_ratio_is_not_refuted_by_its_graph(tmp_path):
    graph = "<!-- symcausal graph: Z -> X -> Y; X <-> Y -->\n\n"
    effect = "E[Y|do(X=1)] - E[Y|do(X=0)]"
    assert verdicts(tmp_path, graph + f"$${effect} = Cov(Y,Z) / Cov(X,Z)$$") == ["conditional"]
    assert verdicts(tmp_path, graph + f"$${effect} = E[Y|X=1] - E[Y|X=0]$$") == ["refuted"]


def test_a_declared_limit_is_no_longer_needed(tmp_path):
    step = r"$$P(X \le k) = \sum_{j=0}^{k} P(X=j)$$"
    assert found(document(tmp_path, step)) == [("conditional", {"X >= 0": None})]
    assert verdicts(tmp_path, "<!-- symcausal assume: X >= 0 -->\n\n" + step) == ["proved"]
