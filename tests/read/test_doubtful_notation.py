"""Notation whose likeliest misreading gives a false proof or a false alarm."""

import pytest

import symcausal as sc
from tests.read.reports import check, letters, needs, readings

TIKZ = r"""\begin{tikzpicture} \node (x) at (0,0) {$X$}; \node (y) at (2,0) {$Y$}; \node (z) at (1,1) {$Z$};
\draw[->] (x) -- (y); \draw[->] (z) -- (y); %s \end{tikzpicture}
"""
CONFOUNDED = TIKZ % r"\draw[->] (z) -- (x);"


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        (r"$$E[Y|X=1] = E[Y(1)|X=1]$$ where $Y(1), Y(0) \perp D | X$", "E[Y|X=1] = E[Y_{D=1}|X=1]"),
        ("$$E[Y(1)|Z=1] = E[Y|Z=1]$$ with $Y = D Y(1) + (1-D) Y(0)$", "E[Y_{D=1}|Z=1] = E[Y|Z=1]"),
        ("$$E[Y(1)|S=1] = E[Y|S=1]$$ $$E[Y(1)|A=1] = E[Y|A=1]$$", "E[Y_{A=1}|S=1] = E[Y|S=1]"),
        ("$$E[Y_i|X_i] = E[Y_i|X]$$", "E[Y_i|x_i] = E[Y_i|x]"),
        (r"$$\int E[Y|x] dF_{X|A=1}(x) = E[Y]$$", "sum_<x> E[Y|x] P(x|A=1) = E[Y]"),
        ("$$P(Y^{obs}|R) = P(Y|R)$$", 'P("y^{obs}"|r) = P(y|r)'),
        (r"$$P(a|b) = P(a,b)/P(b) \text{ + bias}$$", "P(a|b) = P(a,b) / P(b) + bias"),
        (r"$$E[\hat\theta X] = \hat\theta E[X]$$", 'E["θ̂" X] = θ̂ E[X]'),
        (r"$$E[e^{t(X+Y)}] = E[e^{tX}] E[e^{tY}]$$", "E[exp(t (X + Y))] = E[exp(t X)] E[exp(t Y)]"),
        (r"$Y = a + b X + \epsilon$ $$Var(Y) = b^2 Var(X)$$", "Var(Y) = b^2 Var(X)"),
        (r"$Y = b X + u$ $$E[X u] = u_0 E[X]$$", "E[X U] = u_0 E[X]"),
        ("$$Cov(X,u) + E[X] = E[X]$$", "Cov(X,u) + E[X] = E[X]"),
        ("Given $Z$, $X$ and $Y$ are independent. $$P(x,y) = P(x) P(y)$$", "P(x,y) = P(x) P(y)"),
        (r"$X \perp Y$ given $Z$. $$P(x,y) = P(x) P(y)$$", "P(x,y) = P(x) P(y)"),
        ("$X$ and $Y$ are conditionally independent. $$P(x,y) = P(x) P(y)$$", "P(x,y) = P(x) P(y)"),
    ],
)
def test_a_step_that_needs_more_is_not_passed(text, reading, tmp_path):
    report = check(tmp_path, text)
    assert (readings(report)[0], letters(report)[0]) == (reading, "C")


@pytest.mark.parametrize(
    "formula",
    [
        "E[X^2] = Var(X) + (E X)^2",
        r"P(A - B) = P(A) - P(A \cap B)",
        r"P(A \setminus B) = P(A) - P(A \cap B)",
        r"P(A \cup \emptyset) = P(A \cap \Omega)",
        r"p(x|\theta) p(\theta) \propto p(\theta|x)",
        r"\log p(\theta|x) \propto \log p(x|\theta) + \log p(\theta)",
        r"E[(\hat f(x) - f(x))^2] = (E[\hat f(x)] - f(x))^2 + Var(\hat f(x))",
        r"\log{P(a) P(b)} = \log{P(a)} + \log{P(b)}",
        r"P(A) = 1/3 = 0.\overline{3}",
        r"E[X] = \frac{7}{2} = 3\frac{1}{2}",
        r"P(C) = 0.25 \times 100 = 25\%",
        r"P(D) = \frac{5}{10\,000} = 0.0005",
        "P(a,b) = P(a|b) P(b) (2)",
        r"p(v) = \sum_{h \in \{0,1\}^m} p(v,h)",
        r"p(x_1,\dots,x_n) = \prod_i p(x_i|x_1,\dots,x_{i-1})",
        r"P(y|\hat x_1, ..., \hat x_n) = \sum_z P(y,z|\hat x_1, ..., \hat x_n)",
        r"\arg\max_y P(y|x) = \arg\max_y P(x|y) P(y)",
        r"\arg\max_y P(y|x) = \arg\max_y (\log P(x|y) + \log P(y))",
        r"E[Y_t(1) - Y_{t-1}(1)|D=1] = E[\Delta Y_t|D=1]",
        r"P(Q|e) = \alpha \langle 1/18, 0, 1/9 \rangle = \langle 1/3, 0, 2/3 \rangle",
        r"\text{log} P(a) - \text{log} P(b) = \text{log} \frac{P(a)}{P(b)}",
        "E[Y] = E_X[E_{Y|X}[Y]]",
        r"P(\underline{x}=x) = \sum_y P(\underline{x}=x,\underline{y}=y)",
        r"P(y) = \sum_{z \in [-\infty,\infty]} P(y,z)",
        r"p(x) = \sum_z p(x,z) \qquad x_i \sim q",
        r"\\begin{aligned} P(a,b) &= P(a|b) P(b) \\end{aligned}",
    ],
)
def test_a_true_step_is_proved(formula, tmp_path):
    assert letters(check(tmp_path, f"$${formula}$$"))[-1] == "p"


@pytest.mark.parametrize(
    "formula",
    [
        "P(HH) = P(H) P(H)",
        r"\sqrt{P(a) + P(b)} = \sqrt{P(a)} + P(b)",
        r"\sum_{z \in \mathcal Z_1} P(z) = \sum_{z \in \mathcal Z} P(z)",
        r"\int_{\Theta_0} p(\theta|x) d\theta = \int_{\Theta} p(\theta|x) d\theta",
        r"\int E[Y|x] dF_1(x) = E[Y]",
        "E[Y; A] = E[Y|A]",
        "Var[A' U|X] = A' E[U U'|X] A",
        "P(B) = 1/3 = 1:3",
        r"p(v_t|v_{0:u}) = \sum_{h_t} p(v_t,h_t|v_{1:u})",
        r"P(Y^1=1|\act(x)) = P(Y^{1,\act(x)}=1|\act(x))",
        "P(Y=y|z) = P(Y^{do(X=x)}=y|z)",
        r"P(X|Z) = Bernoulli(p)$$ $$P(X=1|z) + P(y) = P(X=0|z) + P(y)",
        r"P(Z, X_1, \dots, X_{500}) = P(Z) \prod_{i=1}^{500} P(X_i|Z)",
        "P(A) = P(A,B_1) + P(A,B_2) + P(A,B_3)",
        "P(C=1) + P(A=0|T=1) + P(A=1|T=0) = 1",
        r"\arg\max_y P(y|x) = \arg\max_y P(x|y)",
        r"\arg\max_y P(y|x) = \arg\max_y (-P(y|x))",
        r"\arg\max_y P(y|x) = \arg\max_y (-\log P(y|x))",
        r"\sum_{a_1} p(a_1) \prod_{j=2}^n p(a_j|a_{j-1}) = \prod_{j=2}^n p(a_j|a_{j-1})",
        r"p(a_1) \prod_{j=2}^n p(a_j|a_{j-1}) \propto p(a_1)",
        r"p(c|x_1,\dots,x_n) \propto \prod_{i=1}^n p(x_i|c)",
        "E[Y_{1,G_1} - Y_{0,G_0}] = E[Y_{1,G_0} - Y_{0,G_0}]",
        r"E[X] = \int p(x) \ln dx",
        r"P(X \le n) = \sum_{x=1}^{n} P(X=x) = 1",
    ],
)
def test_what_is_unclear_is_neither_proved_nor_refuted(formula, tmp_path):
    assert not set(letters(check(tmp_path, f"$${formula}$$"))) & set("pcr")


@pytest.mark.parametrize(
    ("lines", "verdict"),
    [
        ("constant k\nassume: Y_{a} = k * a + U\nE[Y(A=1)] - E[Y(A=0)] = k", "p"),
        ("constant k\nassume: Y(a) = k a + U\nE[Y(A=1)] - E[Y(A=0)] = k", "p"),
        ("assume: E[Y(a)|A,L] = E[Y(a)|L]\nE[Y(0)|A=1,L] = E[Y(0)|L]", "p"),
        (r"\sum_{x=1}^{n} P(X=x) = \sum_{x=1}^{m} P(X=x)", "r"),
        ("constant a, n\na^n >= 0", "C"),
        ("P(Y(A=1) = Y|A=1) = 1", "p"),
        ("2^3^2 = 512", "?"),
        ("P(X^2=1) = P(X=1)", "?"),
        ("P(X=Y|z) = P(X=Y)", "?"),
        ("0.²25 = 1", "?"),
    ],
)
def test_worksheets(lines, verdict, tmp_path):
    assert letters(check(tmp_path, lines, ".causal")) == verdict


def test_an_indexed_outcome_has_its_world_in_brackets(tmp_path):
    report = check(tmp_path, "E[Y_{i,t}(0)|A_i=1] = E[Y_{i,t}(0)|A_i=0]", ".causal")
    assert needs(report) == ["Y_t(A=0) _||_ A"]


@pytest.mark.parametrize(
    "text",
    [
        TIKZ % "" + r"Now add $Z \to X$. $$P(y|do(x)) = P(y|x)$$",
        TIKZ % "" + r"\section{Confounding} $$P(y|do(x)) = P(y|x)$$" + CONFOUNDED,
        CONFOUNDED + "In the next figure $P(y|do(x)) = P(y|x)$." + TIKZ % "",
    ],
)
def test_a_drawing_that_the_text_has_left_behind_decides_nothing(text, tmp_path):
    assert letters(check(tmp_path, text, ".tex")) in ("C", "u")


@pytest.mark.parametrize(
    ("text", "needed", "verdicts"),
    [
        (r"$$p(c|x_1,\dots,x_n) \propto p(c) \prod_i p(x_i|c)$$", ["X_n _||_ X_{1:n-1} | C"], "C"),
        (r"$Z \sim N(0,1)$, $W \sim N(2,s)$ $$E[Z^2] + E[W] = 3$$", ["E[W] = 2", "E[Z Z] = 1"], "c"),
        (
            "$$E[T Y(1) / e(X)] = E[Y(1)]$$ where $e(x) = P(T=1|X=x)$",
            ["values T: 0, 1", "Y_{T=1} _||_ T | X"],
            "C",
        ),
        (r"$$\tau = E[Y|D=1] = E[Y(1)|D=1] = \tau + 0$$", [], "pp"),
        (r"$$\sum_z q(z) \log p(x,z) = E_q[\log p(x,z)]$$", [], "p"),
        (r"$X \sim Bernoulli(p)$ $$E[X^2] = E[X]$$", ["values X: 0, 1"], "c"),
        (r"$$P(a|b) = P(a) \implies P(a,b) = P(a) P(b)$$", ["A _||_ B"], "c"),
        (
            "<!-- symcausal graph: Z -> X -> Y; X <-> Y -->\n"
            r"$Y = b X + U$, $U \perp Z$ $$Cov(Y,Z) = b Cov(X,Z)$$",
            ["U _||_ Z", "Y = b X + U"],
            "c",
        ),
    ],
)
def test_the_natural_needs_are_found(text, needed, verdicts, tmp_path):
    report = check(tmp_path, text)
    assert (needs(report), letters(report)) == (needed, verdicts)


def test_what_a_true_equation_is_said_to_imply_is_a_claim(tmp_path):
    text = r"$$p(y|x) = p(y,x) / p(x) \Leftrightarrow p(y|x) = p(y|x) p(y) / p(x)$$"
    assert letters(check(tmp_path, text)) == "pC"


def test_a_need_with_the_documents_constants_can_be_declared(tmp_path):
    text = "$$E[X] + E[Y] = a + b E[Z]$$"
    (need,) = needs(check(tmp_path, text))
    assert letters(check(tmp_path, f"<!-- symcausal assume: {need} -->\n{text}")) == "p"


def test_a_reason_that_the_drawing_denies_ends_it(tmp_path):
    text = r"$$P(y|x,z) = P(y|x) \quad \text{since } Y \perp Z | X$$ $$P(y|do(x)) = P(y|x)$$"
    assert "r" not in letters(check(tmp_path, CONFOUNDED + text, ".tex"))


@pytest.mark.parametrize(
    ("worksheet", "verdicts"),
    [
        ("let e(C) = P(T=1|C)\nvalues T: 0, 1\nT _||_ C | e(C)", "pu"),
        ("function f\nassume: X _||_ Y\nf(X) _||_ Y", "p"),
        ("function f\nf(X) _||_ Y", "r"),
        ("function f\nassume: Y _||_ X | f(X)\nE[Y|X] = E[Y|f(X)]", "pu"),
        ("constant a\nassume: a = 1\nP(X=a|X=1) = 0", "ru"),
        ("constant a\nassume: a = 1\nP(X=a) = P(X=1)", "pu"),
        ("constant a, b\nP(X=a, X=b) = 0", "ru"),
        ("index i, j\nP(X=i, X=j) = 0", "ru"),
        ("constant a\nP(y, X=a) = P(y|X=a) P(X=a)", "p"),
        ("values X: 0, 1, 2\n\\sum_{k=1}^n P(X=k) = 1", "ru"),
        ("graph: T -> O\nE[sum_<t> O_{t}] = sum_<t> E[O_{t}]", "p"),
        ("graph: T -> O; T <-> O\nE[2 sum_<t> I(T=t) O_{t} - O] = E[O]", "p"),
        ("graph: T -> O\nE[sum_<t> O_{t}] = sum_<t'> E[O_{t}]", "r"),
        ("assume: Y = f(X) + U\nE[Y] = E[f(X)] + E[U]", "p"),
        ("graph: A -> M -> Y\nE[Y(A=1, M=M(A=0))] = E[Y(A=1, M(A=0))]", "p"),
        ("P(y) = sum_x* P(y|x*) P(x*)", "p"),
    ],
)
def test_functions_constants_and_sums_keep_their_meaning_everywhere(worksheet, verdicts, tmp_path):
    assert letters(check(tmp_path, worksheet, ".causal")) in list(verdicts)


def test_a_policy_is_not_taken_for_a_potential_outcome_s_value():
    assert sc.identify("E[Y(T=g(C))]", "C <-> T; T -> Y; C <-> Y").verdict != "identified"


@pytest.mark.parametrize(
    "text",
    [
        r"$Y(1), Y(0) \perp Z$, $Y = D Y(1) + (1-D) Y(0)$ $$E[Y|Z=1] = E[Y(1)|Z=1]$$",
        "$$E[Y_i(1)|A_j=1] = E[Y_i|A_j=1]$$",
        r"$X \in \{0,1,\dots,n\}$ $$P(y) \sum_{k=1}^n P(X=k) = P(y)$$",
        r"$$P(X=0) + \sum_{k=1}^n P(X=k) = P(X=0) + 1$$",
        r"$$P(D) - P(D) + 15/3000 = 5 \text{ per 1000}$$",
    ],
)
def test_a_step_that_only_a_careless_reading_decides_is_left_open(text, tmp_path):
    assert letters(check(tmp_path, text)) in ("C", "u")


def test_an_event_that_is_written_twice_is_not_impossible():
    assert sc.equal("P(A=0, A=0|B <= 1)", "P(A=0|B <= 1)").verdict == "proved"
