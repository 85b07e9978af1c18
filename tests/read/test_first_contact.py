"""Habits of documents that the reader had not seen, retyped with other letters and words."""

import pytest

from tests.read.reports import check, letters, readings


def slips(report):
    return [any(need["likely_slip"] for need in step["needs"]) for step in report.steps]


@pytest.mark.parametrize(
    "formula",
    [
        r"p(\sigma^2|d) = \frac{p(d|\sigma^2) p(\sigma^2)}{\int p(d|\sigma^2) p(\sigma^2) d\sigma^2}",
        r"E[\tau^2|d] = \int \tau^2 p(\tau^2|d) d\tau^2",
        r"p(s_t,o^t) = \sum_{s_{t-1}} p(s_t,o_t,o^{t-1},s_{t-1})",
        "P(W1, W2, ..., Wn) = P(W1) P(W2, ..., Wn|W1)",
        r"\frac{1}{m} \sum_{j=1}^m E[W] = E[W]",
        r"E[W_{it}(g) - W_{it}(\infty)|G=g] = E[W_{it}|G=g] - E[W_{it}(\infty)|G=g]",
        r"\sum_w P(w|\neg k) V(\neg k, w) = P(w|\neg k) V(\neg k, w) + P(\neg w|\neg k) V(\neg k, \neg w)",
        r"P(C=1|d) \propto P(d|C=1) P(C=1)",
        r"P(c,d) \mathop{=}\limits_{chain} P(c) P(d|c)",
        r"P(\spadesuit|K) = P(\spadesuit, K) / P(K)",
        r"E[W^{1K^1} - W^{0K^0}] = E[W^{1K^1} - W^{1K^0}] + E[W^{1K^0} - W^{0K^0}]",
        r"P(C|\neg d) = \alpha \langle P(\neg d|c) P(c), P(\neg d|\neg c) P(\neg c) \rangle",
        r"P(C|d) = \alpha \langle P(d, C=0), P(d, C=1) \rangle",
        r"P(W|d) = \alpha \langle P(d, W=dry), P(d, W=wet) \rangle",
        r"P(c|d) = P(c,d) / P(d) (\#eq:by-definition)",
        r"\begin{aligned} &2 &P(c,d) &= P(c) P(d|c) \end{aligned}",
        r"\begin{aligned} E[W+1] &= E[W] + 1 & \text{Var}[W+1] &= \text{Var}[W] \end{aligned}",
        r"\log p(d) = E_{q(h)}[\log p(d,h) - \log q(h)] + D_{KL}(q(h) \| p(h|d))",
        "p(W_{1:M}) = p(W_1) p(W_2|W_1) p(W_3|W_2,W_1) ... p(W_M|W_{1:M-1})",
        r"P(\Omega - C) = 1 - P(C)",
        "E[c] = c$$ $$E[c g(W)] = c E[g(W)]",
        r"P(\max(V,W) \le t) = P(V \le t, W \le t)",
        r"P(\min(V,W) < t) = 1 - P(V \ge t, W \ge t)",
        r"E[W] = 40 - 15 = \$25",
    ],
)
def test_a_true_step_is_proved(formula, tmp_path):
    assert letters(check(tmp_path, f"$${formula}$$"))[-1] == "p"


@pytest.mark.parametrize(
    "formula",
    [
        r"P(K) V(K) + P(L) V(L) + P(\neg K, \neg L) = P(K) V(L) + P(L) V(K) + P(\neg K, \neg L)",
        "P(c) f(K=1,L=0) = P(c) f(L=1,K=0)",
        r"E[W] = \int_{+\infty}^{\infty} w p(w) dw",
        r"p(v) = \sum_{h \in \{1,1\}^m} p(v,h)",
        r"\sum_{j=1}^m E[W_j] = m E[W_1]",
        r"P(C=1|d) \propto P(d|C=1) P(C=0)",
        r"P(D) = \sum_k P(C_k') P(D|C_k)",
        "P(C) = 1 - P(C^c')",
        r"P(v_1, \dots, v_m) = P(v_1', \dots, v_m)",
        r"P(V_1=v_1, \dots, V_m=v_m) = P(V_1=u_1, \dots, V_m=u_m)",
        r"P(V_{1:m}=v_{1:m}) = P(V_{1:m}=u_{1:m})",
        r"P(d) = \sum_c' P(c,d)",
        r"E[W] \gamma_{01} = E[W] \gamma_1",
        "E[W[m] W[k]] = E[W[m]] E[W[k]]",
        "E[W^B] + E[W^0|T=1] = E[W] + E[W^0|T=1]",
        "E[W(1,K(0))] = E[W(1,K'(0))]",
        r"\log p(d) = E_{q(h)}[\log p(d,h) - \log q(h)] + D_{KL}(p(h|d) \| q(h))",
        r"P(C|d) = \alpha \langle P(d|c) P(c), P(d|\neg c) P(c) \rangle",
        r"\hat E_V[E[W|V]] = E[W]",
        "logit'(P(c)) = logit(P(c))",
        "P(c|do_1(d)) = P(c|do(d))",
        r"E[\hat I(C=1) W] = E[I(C=1) W]",
        r"P(\max(V,W) > t) = P(V > t, W > t)",
        r"\sum_{k=1}^m P(C_k) P(D|C_k) = \sum_{k=0}^m P(C_k, D)",
        r"P(D) = \sum_{k=2}^m P(C_k) P(D|C_k)",
        r"P(D) = \sum_{k=1}^{m-1} P(C_k) P(D|C_k)",
        r"E[g(V,W)] = \int_{-\infty}^\infty \int_{-\infty}^0 g(v,w) p(v,w) dvdw",
        r"E[W^{1K^1} - W^{0K^0}] = E[W^{1K^1} - W^{0K^1}]",
        r"P(c) \sum_j \pi_{a,j} P(w_j) = P(c) \sum_j \pi_{b,j} P(w_j)",
        r"P(c) \int p(w) dw^2 = P(c)",
        r"E[W^2] = \int w^2 p(w) dw^2",
        r"p(v) = \int p(v,w) \, d w^3",
        r"\sum_h p(h) h_k = h_k \sum_h p(h)",
        r"P(c) + E_q[g(\xi)] = P(c) + E_r[g(\xi)]",
        r"P(c=2) / P(d) = P(c=2) / \sum_{j=0}^1 P(d|c=j) P(c=j)",
    ],
)
def test_what_the_notation_says_is_not_dropped(formula, tmp_path):
    assert "p" not in letters(check(tmp_path, f"$${formula}$$"))


@pytest.mark.parametrize(
    "text",
    [
        r"$$\Delta E[W^0|T=1] = 2.5$$",
        r"With $D = C_1 \cup C_2$, $$P(C_1 \cup C_2 \cup C_3) = P(D \cup C_3)$$",
        r"$$P(\text{ill}|\text{it is red too}) = \frac{P(\text{ill}) P(\text{it is red}|\text{ill})}"
        r"{P(\text{it is red too})}$$ and $P(\text{ill}) = 0.2$",
        r"$$P(\{\omega_1, ..., \omega_m\}) = \sum_{k=1}^m P(\omega_k)$$",
        "$$p(a,b) = p(a) p(b) = 1$$",
        "$$P(K) = P(K|C) P(C) + P(K|D) P(D) = P(C) + P(D) (1 - P(K))$$",
        r"$E[W] + E[V] \neq 0$, and $E[W|V=1]$ is also $\neq 0$. $$P(c) = P(c)$$",
        r"$$\gamma = E[B W|X] = B E[W|X] = B X \gamma$$",
        r"$P(c) = 0.2 + 0.1 = 0.3$, so the p-value $= 0.04$.",
        r"$$\begin{aligned} &P(c) = 0.1 + 0.2 = 0.3 &&\text{p-value} = 0.004 \end{aligned}$$",
        r"$$P(C|d) = \alpha [0.6, 0.4] \cdot [0.0007, 0.0002] = [0.8571, 0.1429]$$",
        r"$$P(C,C) = P(C) P(C)$$ $$P(C) = P(C)^2$$ $P(C^c) = 1 - P(C)$",
        r"$$E[W] \sum_k g[k] (g * c)[m+k] = E[W] \sum_k g[-k] (g * c)[m-k]$$",
        r"$K \leftarrow M \to L$, and then $K \to M \leftarrow L$. $P(K=0|M=0) = 1/2$, $P(L=0|M=0) = 1/2$, "
        r"$P(K=0,L=0|M=0) = 1/2 \neq 1/4$",
    ],
)
def test_what_the_prose_may_settle_is_not_refuted(text, tmp_path):
    assert "r" not in letters(check(tmp_path, text))


def test_a_period_in_a_subscript_is_no_world(tmp_path):
    report = check(tmp_path, "$$E[W_{t=2}|D=1] = E[W_{t=2}(1)|D=1]$$")
    assert (readings(report), letters(report)) == (['E["W_{t=2}"|D=1] = E["W_{t=2}"_{D=1}|D=1]'], "p")


@pytest.mark.parametrize(
    ("formula", "is_slip"),
    [
        ("P(c,d) = P(c|d)", True),
        ("P(c|d) = P(d|c)", True),
        (r"P(K \cup L) = P(K) + P(L)", True),
        (r"E[I] = P(\text{the third draw is red})", False),
        (r"P(W>3) = P(\text{no call in three hours})", False),
        (r"E[\delta|T=1] = E[W^1 - W^0|T=1]", False),
    ],
)
def test_only_what_looks_like_a_law_is_called_a_likely_slip(formula, is_slip, tmp_path):
    report = check(tmp_path, f"$${formula}$$")
    assert (letters(report), slips(report)) == ("C", [is_slip])


def test_a_name_that_is_restated_in_the_same_variables_is_a_step(tmp_path):
    first = r"$$\mu = E[W(a)]$$ "
    assert letters(check(tmp_path, first + r"$$\mu = E[I(A=a) W / P(A=a|L)] - E[L]$$")) == "C"
    assert letters(check(tmp_path, first + r"$$\mu = E[K] - E[L]$$ $$E[K] + 0 = E[K]$$")) == "p"
