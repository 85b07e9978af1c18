"""The ways of writing that schools and fields have, each with a false twin."""

import pytest

from tests.read.reports import check, letters, needs, premises

# A true step, and the edit that makes it false.
HABITS = [
    (r"P(u_1) = \sum_{u_2} \cdots \sum_{u_m} P(u_1, \ldots, u_m)", "{u_2}", "{u_3}"),
    (r"p(u_1) = \int \cdots \int p(u_1,\dots,u_m) \, du_2 \cdots du_m", "du_2", "du_3"),
    (r"P(u_1,\dots,u_m) = \prod P(u_i \mid u_1, \dots, u_{i-1})", r" \mid u_1, \dots, u_{i-1}", ""),
    (r"P(H|T_1=1,T_2=1...,T_k=1) = P(T_1=1,\dots,T_k=1|H) P(H) / P(T_1=1,..,T_k=1)", " P(H)", ""),
    (r"P(T_1=1,\dots,T_k=1) = P(T_k=1|T_1=1,\dots,T_{k-1}=1) P(T_1=1,\dots,T_{k-1}=1)", "P(T_k=1", "P(T_k=0"),
    (r"P(A \cap \bigcap_{i=1}^n B_i) = P(A | \bigcap_{i=1}^n B_i) P(B_1, \dots, B_n)", "P(B_1", "P(B_2"),
    (r"P(w_1^n) = P(w_n|w_1^{n-1}) P(w_1^{n-1})", "P(w_1^{n-1})", "P(w_n)"),
    (r"P(w_{[n]}) = P(w_n|w_{[n-1]}) P(w_{[n-1]})", "P(w_{[n-1]})", "P(w_n)"),
    (r"P(u,v) = P(v|u) \otimes P(u)", "P(u)", "P(v)"),
    (r"P(u,v) = P(u) x P(v|u)", "P(u)", "P(v)"),
    (r"P(u,v) = P(u) . P(v|u)", "P(u)", "P(v)"),
    (r"P(v|u') = \sum_u P(v|u) \delta_{u,u'}", "P(v|u)", "P(v,u)"),
    (r"P(v|u') = \sum_u P(v|u) \delta(u,u')", "P(v|u)", "P(v,u)"),
    (r"P(v|u) = \sum_{u'} P(v|u') \mathbb{1}(u'=u)", "P(v|u')", "P(v,u')"),
    (r"P(v|u) = \sum_{u'} P(v|u') [u'=u]", "P(v|u')", "P(v,u')"),
    (r"E[V] = \int E[V|U=u] \, F(du)", "U=u", "W=w"),
    (r"P(A) = \int P(A|U=u) P(U \in du)", "A|U", "A,U"),
    (r"P(A) = \int 1_A dP", "1_A", "(1 - 1_A)"),
    (r"\int \theta p(\theta) d\theta = E[\theta]", r"\int \theta", r"\int \theta^2"),
    (r"\int_{\infty}^{-\infty} p(u) du + P(A) = P(A) - 1", "- 1", "+ 1"),
    (r"\langle U \rangle + E[V] = E[U + V]", "U + V", "U - V"),
    (r"\langle P(v|u) \rangle_{P(u)} = P(v)", "P(v|u)", "P(v,u)"),
    (r"P(U=V) = \sum_u P(U=u, V=u)", "U=u, V", "U=u | V"),
    (r"P(u) = \sum_{\forall v} P(u,v)", "u,v", "u|v"),
    (r"P(u) = \sum_{\text{all } v} P(u,v)", "u,v", "u|v"),
    (r"P(u) = \sum_{v \text{ in } V} P(u,v)", "u,v", "u|v"),
    (r"P(u) = \sum_{v;w} P(u,v,w)", "v,w", "v|w"),
    (r"P(u) = \sum_{h} P(u,h_1,h_2)", ",h_2", "|h_2"),
    (r"P(u_i) = \sum_{u_{-i}} P(u)", "{u_{-i}}", "{u_i}"),
    (r"\text{logit } P(A|B) = \log P(A|B) - \log(1 - P(A|B))", r"- \log", r"+ \log"),
    (r"\text{odds } P(A) = P(A)/(1-P(A))", "1-", "1+"),
    (r"P(A) = \text{expit}(\text{logit}(P(A)))", "logit", "odds"),
    (r"\operatorname{Var}(X) = E(X^2) - E^2(X)", "- E^2", "+ E^2"),
    (r"p^{C; do(X:=x)}(y) = \sum_z p^{C; do(X:=x)}(y,z)", "y,z", "y|z"),
    (r"q(u,v) = q(u|v) q(v)", "q(v)", "q(u)"),
    (r"P(y | do(x), see(z)) = P(y,z|do(x)) / P(z|do(x))", "P(z|", "P(y|"),
    (r"P(y | do_{X=x}) = \sum_z P(y,z|\text{do } X = x)", r"\text{do } ", ""),
    (r"P(y | \text{set}(x)) = \sum_z P(y,z|do\ x)", r"do\ ", ""),
    (r"P(q_t = S_i, O) = \sum_{j=1}^N P(q_t = S_i, q_{t+1} = S_j, O)", "S_j, O", "S_j | O"),
    (r"P(A + B) = P(A) + P(B) - P(A \cdot B)", "- P", "+ P"),
    (r"P(A \oplus B) = P(A) + P(B) - 2P(AB)", "2P", "P"),
    (r"P(A/B) = P(AB)/P(B)", "/P(B)", "/P(A)"),
    (r"P_B(A) P(B) = P_A(B) P(A)", "P_A(B)", "P_B(A)"),
    (r"P((A|B)|C) = P(A,B|C)/P(B|C)", "/P(B|", "/P(A|"),
    (r"P(T^+) = P(T^+|D^+) P(D^+) + P(T^+|D^-) P(D^-)", "T^+|D^-", "T^-|D^-"),
    (r"P(T+) = P(T+|D+) P(D+) + P(T+|D-) P(D-)", "T+|D-", "T-|D-"),
    (r"P(A) = P(A|B_1) P(B_1) + P(A|B_2) P(B_2) + \dots + P(A|B_n) P(B_n)", "P(A|B_1) P(B_1) + ", ""),
    (r"P(A) - P(A) + C_5^2 / C_{10}^2 = 2/9 \in [0,1]", "2/9", "1/4"),
    (r"E[U V|W=1] - E[U|W=1] E[V|W=1] = 1 \cdot \mathbb{C}[U,V|W=1]", " - ", " + "),
    (r"P(A) - P(A) + 0.5 \times £100 = £50", "50", "60"),
]


@pytest.mark.parametrize(("formula", "right", "wrong"), HABITS)
def test_a_true_step_is_proved_and_its_twin_is_not(formula, right, wrong, tmp_path):
    assert letters(check(tmp_path, f"$${formula}$$")) == "p"
    assert letters(check(tmp_path, f"$${formula.replace(right, wrong)}$$")) in ("r", "C")


@pytest.mark.parametrize(
    "layout",
    [
        "%s -(1)",
        r"%s \quad --- (ii)",
        r"%s \cdots (3)",
        "%s ②",
        r"%s \quad Eq. 1",
        r"%s \quad (Eq. 1)",
        "%s // product rule",
        "%s QED",
        r"%s \quad \#",
        "%s!",
        "%s (P(B) > 0)",
        "%s for all A, B",
        r"%s \, where P(B) > 0",
        "2) %s",
        "b) %s",
        r"(2)\ %s",
        "So %s",
        r"\forall a\ %s",
    ],
)
def test_what_numbers_or_annotates_an_equation_is_no_part_of_it(layout, tmp_path):
    formulas = "P(A,B) = P(A|B) P(B)", "P(A,B) = P(B|A) P(B)"
    true, false = (letters(check(tmp_path, f"$${layout % formula}$$")) for formula in formulas)
    assert true == "p"
    assert false in ("r", "C", "u")


@pytest.mark.parametrize("between", [" and ", r" \ ", " "])
def test_two_equations_may_share_a_row(between, tmp_path):
    assert letters(check(tmp_path, f"$$P(A,B) = P(A|B) P(B){between}P(A,B) = P(B|A) P(A)$$")) == "pp"


@pytest.mark.parametrize(
    ("calculation", "right", "wrong"),
    [
        ("0.5^10", "0.000977", "0.000877"),
        ("2/3", "0.(6)", "0.(7)"),
        ("2/3", r"0.\dot{6}", r"0.\dot{7}"),
        ("0.5 . 0.2 + 0.5 . 0.4", "0.3", "0.4"),
        ("(0,5)(0,2) + (0,5)(0,4)", "0,3", "0,4"),
        (r"1,5 \cdot 0,2", "0,3", "0,4"),
        (r"\sum_{k=0}^2 \binom{4}{k} 0.5^4", "11/16", "10/16"),
        (r"\alpha (0.1, 0.3)", "(0.25, 0.75)", "(0.35, 0.65)"),
        (r"\alpha [0.1, 0.3]", "[0.25, 0.75]", "[0.35, 0.65]"),
        (r"\alpha <0.1, 0.3>", "<0.25, 0.75>", "<0.35, 0.65>"),
    ],
)
def test_numerals_are_read_as_they_are_written(calculation, right, wrong, tmp_path):
    found = (
        letters(check(tmp_path, f"$$P(A|b) = {calculation} = {result}$$"))[-1] for result in (right, wrong)
    )
    assert "".join(found) == "pr"


@pytest.mark.parametrize(
    "formula",
    [r"P(A) = 2/3 + 0 = 67 \text{ percent}", r"P(A) = 0.0098/0.0593 \approx 1/6", r"P(A) = 0.3\ P(B) = 0.5"],
)
def test_a_number_that_may_mean_something_else_is_not_refuted(formula, tmp_path):
    assert "r" not in letters(check(tmp_path, f"$${formula}$$"))


@pytest.mark.parametrize(
    "text",
    [
        r"$$P(A,B_1) + P(A,B_2) \le P(A)$$",
        r"$$P(B) \le \sum_{i=1}^n P(A_i) = \sum_{i=1}^n P(A_i)$$",
        r"$$P(\bigcup_{i=1}^n A_i) \le \sum_{i=1}^n P(A_i) = \sum_{i=1}^n P(A_i)$$",
        r"$$P(T_1=1,\dots,T_k=1) = 1 - P(T_1=0,\dots,T_k=0)$$",
        r"$$\text{surprise } P(A) = -\log P(A)$$",
        r"$$P(u) = \sum_i P(u,v)$$",
        r"$$P(u) = \sum_{\text{hidden}} P(u|h)$$",
        "$$E[U V|W] = U E[V|W]$$",
        r"$$P(U=j) = \sum_i P(U=i) P(j|i)$$",
        "$$P(U=u) = P(U=-u)$$",
        "$$P(v|do(x)) = P(v) / P(x|pa)$$",
        "$E[X]$ $$P(X + Y) = P(X) + P(Y) - P(X,Y)$$",
        "$E[Y(a,m)]$, $P(M=m|A)$ $$E[Y(a,G(a))] = E[Y(a)]$$",
    ],
)
def test_a_doubtful_reading_neither_proves_nor_refutes(text, tmp_path):
    assert letters(check(tmp_path, text))[0] in "Cu"


def test_that_a_term_is_not_zero_is_no_theorem(tmp_path):
    report = check(tmp_path, r"Let $P(a) \neq 0$ and $$Cov(U,V) \neq 0$$ so $P(b|a) = P(a,b) / P(a)$.")
    assert letters(report) == "p" and premises(report) == ["P(a) > 0"]
    assert [each.code for each in report.files[0].skipped] == ["nonzero"]


def test_one_labelled_distribution_is_the_only_one(tmp_path):
    report = check(tmp_path, r"$$p^{C; do(X:=x)}(y) = p^C(y|x)$$")
    assert letters(report) == "C"
    assert not any("Law" in need for need in needs(report))


def test_what_is_set_is_no_potential_outcome(tmp_path):
    text = r"$E[X_1 - X_0]$, $E[X|D=1]$ $$P(y|do(X_1=0)) = \sum_z P(y,z|do(X_1=0))$$"
    assert letters(check(tmp_path, text)) == "p"


@pytest.mark.parametrize(
    ("text", "verdicts"),
    [
        ("$s(W) = P(D=1|W)$ $$P(D=1|W, s(W)) = P(D=1|s(W))$$", "p"),
        (r"$$\arg\max_c P(c|w) = \arg\max_c P(c) P(w|c) = \arg\max_c \log P(c) + \log P(w|c)$$", "pp"),
        (r"$$\arg\max_c P(c) \prod_i P(w_i|c) = \arg\max_c \log P(c) + \sum_i \log P(w_i|c)$$", "p"),
    ],
)
def test_scores_and_maxima(text, verdicts, tmp_path):
    assert letters(check(tmp_path, text)) == verdicts


def test_a_mediator_s_subscript_sets_the_treatment(tmp_path):
    report = check(tmp_path, r"$$E[Y_{1,M_0}] = \sum_m E[Y|X=1,M=m] P(M=m|X=0)$$ $E[Y_{0,M_0}]$")
    assert report.steps[0]["left"] == "E[Y_{X=1,M_{X=0}}]"
