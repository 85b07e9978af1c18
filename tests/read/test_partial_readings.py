"""Notation that looks like a usual shorthand, but means less or other than it."""

import pytest

import symcausal as sc
from tests.read.reports import check, letters, readings

POISSON, BINOMIAL = r"$X \sim Poisson(2)$. ", r"$X \sim Bin(n,p)$. "
CONFOUNDED = "<!-- symcausal graph: X -> D -> Y; X -> Y -->\n"

TRUE = [
    POISSON + r"$$P(X \ge 2) = 1 - \sum_{k=0}^1 P(X=k) = 0.594$$",
    r"$$\sum_{k=0}^1 P(X=k) = 0.406$$",
    BINOMIAL + r"$$P(X \ge 1) = \sum_{k=1}^n P(X=k)$$",
    r"$$P(X > 0) = \sum_{k=1}^n P(X=k)$$",
    r"$$E[X] = \sum_{k \text{ even}} k P(X=k) + \sum_{k \text{ odd}} k P(X=k)$$",
    r"$$P(A) = \sum_{a \in A} P(a) = 0.5$$",
    r"$$P(R \cap H) = P(R|H) P(H) = \alpha P(H)$$",
    r"$$P(A) = 3/12 = \frac{1}{4} \ (25\%)$$",
    r"$$P(A) = 0.2 + 0.3 = 0.5 \ (2)$$",
    r"$$P(A) = \frac{3!!}{4!!} = 3/8$$",
    r"$$P(A) = 5/6 = 0,8(3)$$",
    "$$P(A) = 0.3 \\cdot 0.5 = 0.15$$\n\n(b) Required probability\n$$= 1 - 0.15 = 0.85$$",
    r"\begin{align} P(A) &= 1 - P(B), \text{ and } P(B) = 0.1 + 0.1 \\ &= 0.8 \end{align}",
    r"$$P(A) = 1 - 0.99^{100} = 1 - 0.37 = 0.634$$",
    r"$$P(A) = 1 - e^{-1} \approx 1 - 0.37 \approx 0.632$$",
    r"$E[X] = 3000000/2 = 1.5$ million",
    r"$$P(A) = \frac{\cancel{6}^{2}}{\cancel{9}_3} = 2/3$$",
    r"(a) $P(B, A^c) = P(B) = 1/2$" + "\n\n" + r"(b) $P(B, A^c) = P(B) - P(A, B) = 1/2 - 1/10$",
    r"$$P(A) = 0.33 = 1/3$$",
    r"$$P(A) = 0.05 \cdot 0.025 = 1.25e^{-3}$$",
    r"$$P(A, ~B) = P(A) P(~B|A)$$",
    r"$$P(A \cap ~B) = P(A|~B) (1 - P(B))$$",
    r"$$Var(X+Y) = E[X+Y]^2 - (E[X+Y])^2$$",
    r"$$P(X>Y) = \sum_{x>y} p(x,y)$$",
    r"$p(x) = 1/6$. $$E(X) = \frac{1}{6} (1+2+3+4+5+6) = 3.5$$",
    "P(A) = 1/24 = 1/4!",
    "P(C|D) = P(C,D)\n           P(D)",
    "P(C|D) = P(C,D)\n         ------\n          P(D)",
    "              P(C,D)\n\nP(C|D) = ------\n          P(D)",
    r"$$P(++) = 0.3 \cdot 0.3 = 0.09$$",
    "<!-- symcausal graph: X -> Z -> Y; X <-> Y -->\n"
    r"$$P(Y|do(X)) = \sum_z \sum_x P(Z=z|X) P(Y|X=x,Z=z) P(X=x)$$",
]
FALSE = [
    r"$Z \in \{0,1,2\}$. $$P(y) = \sum_{z=0}^1 P(y|z)P(z)$$",
    r"$$P(X \ge 3) = 1 - \sum_{k=0}^1 P(X=k)$$",
    r"$$P(X \ne 3) = 1 - \sum_{x=0}^1 P(X=x,Y=1)$$",
    r"$$P(X=\text{red}) = 1 - \sum_{x=0}^1 P(X=x,Y=1)$$",
    r"$$P(A \cup B) = P(A=2) + P(B)$$",
    BINOMIAL + r"$$\sum_{k=1}^n P(X=k) = 1$$",
    r"$$\sum_{i=1}^k P(X=x_i) = \sum_{j=1}^n P(X=x_j)$$",
    r"$$\sum_{k=1}^n P(X=k) = \sum_{j=1}^m P(X=j)$$",
    r"$$\sum_{k \text{ even}} P(A,X=k) = P(A)$$",
    r"$$\sum_{x \in R} P(X=x) = 1$$",
    r"$$\sum_{x' \in N(x)} P(x') = 1$$",
    r"$$E[X] = \sum_{i=1}^n i P(X=x_i)$$",
    r"$E[N] = 5$. $$E[\sum_{i=1}^N X_i] = \sum_{i=1}^N E[X_i]$$",
    r"$$P(X=1; Y=1) = P(X=1|Y=1)$$",
    r"$$E[Y(0)|D=1,X=0] = E[Y|D=1,X=0]$$",
    r"$$E[Y(0)|D=1,T=0] = E[Y|D=1,T=0]$$",
    CONFOUNDED + r"$$E[Y|X=1] = E[Y(1)|X=1]$$",
    r"$NDE = E[Y(1,M(0))] - E[Y(0,M(0))]$. $$E[Y(1,0)|A=0,M=1] = E[Y|A=0,M=1]$$",
    r"$$A Var(X) A' = A A' Var(X)$$",
    r"$$(X'X)^{-1} X' E[\Omega] X = E[\Omega]$$",
    r"$$P(y|X := x) = P(y|x)$$",
    r"$$P(V \setminus X) = P(V) - P(V,X)$$",
    r"$\theta \sim N(0,1)$. $$E[\theta Y] = \theta E[Y]$$",
    r"$$\exp(1-P(x)) P(y) = \exp((1-P(x)) P(y))$$",
    r"$$0.5 e^{-2} = 0.005 P(A)/P(A)$$",
    r"$$E[X+Y]^2 = E[(X+Y)^2]$$",
    r"$$Var(X+Y) = E[X+Y]^2 - E[X+Y]^2$$",
    "```mermaid\ngraph LR\nX --> Y\nX -.-> Y\n```\n$$P(y|do(x)) = P(y|x)$$",
    "```dot\ndigraph {X -> Y [style=dashed]; X -> Y}\n```\n$$P(y|do(x)) = P(y|x)$$",
]


@pytest.mark.parametrize("text", TRUE)
def test_a_true_step_is_not_refuted(text, tmp_path):
    verdicts = letters(check(tmp_path, text))
    assert verdicts
    assert "r" not in verdicts


@pytest.mark.parametrize("text", FALSE)
def test_a_false_step_is_not_proved(text, tmp_path):
    assert letters(check(tmp_path, text)) in ("C", "r", "u", "?")


@pytest.mark.parametrize(
    "text",
    [
        r"$$P(y) = \sum_{z=0}^1 P(y|z) P(z)$$",
        r"$X \sim Bernoulli(p)$. $$\sum_{x=0}^1 P(X=x) = 1$$",
        r"$$P(c_2) = \sum_{c_1 \in \{0,1\}} P(C_2=c_2|C_1=c_1) P(C_1=c_1)$$",
        r"$Z \sim Cat(\pi)$. $$P(x) = \sum_{k=1}^K P(x|Z=k) P(Z=k)$$",
        r"$$\sum_{\text{all possible } y} P(x,y) = P(x)$$",
        r"$$\sum_{x \in \mathbb{R}} P(X=x) = 1$$",
        r"$$E[Y(1)|D=1,X=0] = E[Y|D=1,X=0]$$",
        r"$$P(h|r) = \alpha P(r|h) P(h)$$",
        r"$$\log P(x)/P(y) = \log P(x) - \log P(y)$$",
        r"$$\log 1/P(x) = -\log P(x)$$",
        r"$$\log (1-P(x)) P(y) = \log (1-P(x)) + \log P(y)$$",
        r"$$P(A) = P(A|B)P(B) + P(A|~B)P(~B)$$",
        r"$$P(A) = P(A, B) + P(A, ~B)$$",
        r"$$P(A \cap ~B) = P(A) - P(A \cap B)$$",
        r"$$P(A~|~B) = P(A,~B)/P(B)$$",
        r"$$P(+ \cap D) = P(+|D) P(D)$$",
        r"$$P(T+ \cap D-) = P(T+|D-) P(D-)$$",
        r"$$P(A ~|~B) = P(A | B)$$",
    ],
)
def test_the_usual_shorthand_is_still_proved(text, tmp_path):
    assert letters(check(tmp_path, text)) == "p"


@pytest.mark.parametrize(
    ("arithmetic", "verdict"),
    [
        (r"\frac{7}{2} = 3{,}5", "p"),
        (r"0,5 \cdot 7 = 3,5", "p"),
        ("1,125 + 0,5 = 1,625", "p"),
        ("6/2 = 3{,}5", "r"),
    ],
)
def test_a_decimal_comma_may_follow_any_digit(arithmetic, verdict, tmp_path):
    assert letters(check(tmp_path, f"$$E[X] = {arithmetic}$$"))[1:] == verdict


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        (r"$P(A) = 1/4 = 25$\% of all", "p"),
        (r"$P(A) = 1/4 = 35$ percent", "r"),
        (r"$P(A) = 1/4 \cdot 100 = 25\%$", "p"),
        (r"$P(A) = 100/400 = 0.25\%$", "r"),
        ("P(A) = 1 / 4! = 1/24", "p"),
        ("P(A) = 1 / 4! = 0.25", "r"),
        ("So P(A) = 1/4 = 0.25!", "p"),
        ("P(A) = 8/6 = 2^3 / 3!", "p"),
        (r"$P(A) = 0.1\overline{6} = 1/6$", "p"),
        (r"$P(A) = 2/3 = 66.\overline{6}\%$", "p"),
        (r"$P(A) = 1/6 = 0.\overline{16}$", "r"),
        (r"$P(A) = 1/6 = 0.167 = 16.67\%$", "p"),
        (r"$P(A) = 1/6 = 0.167 = 16.72\%$", "r"),
        (r"$P(A) = e^{-1} = 0.37 = 0.468$", "r"),
    ],
)
def test_a_result_is_judged_with_its_unit_and_the_line_above(text, verdict, tmp_path):
    assert letters(check(tmp_path, text))[-1] == verdict


GIVEN = "$P(A)=0.3$, $P(B|A)=0.5$\n\n"
WORKED = r"$$P(B|A) P(A) = 0.5 \cdot 0.3$$" + "\n\n"
CHANGED = r"$$P(B|A) P(A) = 0.5 \cdot 0.1$$"


def test_a_calculation_may_be_redone_with_another_number_under_a_later_heading(tmp_path):
    assert letters(check(tmp_path, f"{GIVEN}{WORKED}## Rarer\n{CHANGED}")) == "cC"
    assert letters(check(tmp_path, f"{GIVEN}## Solution\n{CHANGED}")) == "r"
    assert letters(check(tmp_path, f"## One\n{GIVEN}{WORKED}## Two\n{GIVEN}{CHANGED}")) == "cr"


@pytest.mark.parametrize(
    ("start", "label", "suffix"),
    [
        ("", "**Problem {}.** ", ".md"),
        ("", r"\textbf{{Q{}}} ", ".tex"),
        ("\\newcommand{\\prob}{\\textbf{Problem.}}\n", r"\prob ", ".tex"),
        ("\\begin{document}\n", r"\noindent\textbf{{Exercise {}.}} ", ".tex"),
    ],
)
def test_a_bold_label_starts_an_exercise(start, label, suffix, tmp_path):
    text = start + label.format(1) + GIVEN + label.format(2) + CHANGED
    assert letters(check(tmp_path, text, suffix)) == "C"


def test_an_outcome_under_no_treatment_is_no_product_with_zero(tmp_path):
    assert "p" not in letters(check(tmp_path, "$$E[W Y] = a Y(1) - b Y(0) = a Y(1) + b Y(0)$$"))


def test_events_that_were_taken_for_a_partition_are_not_proved_disjoint(tmp_path):
    assert letters(check(tmp_path, "$P(A) = P(A|B)P(B) + P(A|C)P(C)$\n\n$P(B,C) P(A) = 0$")) == "CC"


def test_a_density_is_known_from_another_section(tmp_path):
    text = "# One\n$f(y|x)$\n# Two\n" + r"$$f_X(x) = \int f(x,y) dy$$"
    assert letters(check(tmp_path, text)) == "p"


def test_words_after_a_percent_sign_are_no_parameters():
    with pytest.raises(sc.InputError, match="could start a comment"):
        sc.check("let P(A) = 30 % of the patients\nP(A) = 0.3")
    assert letters(sc.check("let P(A) = 30 % q\nP(A) = 0.3 q")) == "p"


def test_a_comma_before_a_range_is_no_decimal_point(tmp_path):
    assert readings(check(tmp_path, "$$E[X] = 2/2 = 1,0 < x$$"))[1] == "2/2 = 1"


@pytest.mark.parametrize(
    ("text", "question"),
    [
        ("P(A and B') = P(A) - P(A and B)", "B' could be the complement"),
        ("values A: 0, 1\nvalues B: 0, 1\nP(A' and B') = 1 - P(A or B)", "A' could be the complement"),
        ("Var(X) = E(X - EX)^2", "EX was read as a variable"),
        ("P(A|Ω) = P(A)", "Ω was read as a variable"),
    ],
)
def test_a_worksheet_asks_where_it_would_refute_a_misreading(text, question, tmp_path):
    assert question in check(tmp_path, text, ".causal").text()


def test_an_uptake_beside_the_outcome_leaves_its_treatment_unclear(tmp_path):
    with pytest.raises(sc.InputError, match="It could be Z or D"):
        check(tmp_path, "assume: Y(1), D(1) _||_ Z\nE[Y(1)] = E[Y|Z=1]", ".causal")
