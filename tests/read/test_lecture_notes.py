"""Habits of lecture notes that once led to a wrong verdict."""

import pytest

from tests.read.reports import check, letters, needs


@pytest.mark.parametrize(
    ("formula", "verdict"),
    [
        (r"P(H_j|D) = \frac{P(D|H_j) P(H_j)}{\sum_{i \ge 1} P(D|H_i) P(H_i)}", "p"),
        (r"P(H_j|D) = \frac{P(D|H_j) P(H_j)}{\sum_{i \ge 1} P(D|H_i)}", "r"),
        (r"E[h(W)] = \sum_{j > 0} h(w_j) p_W(w_j)", "p"),
        (r"P(D) = \sum_{i \ge 2} P(D|H_i) P(H_i)", "C"),
        (r"\sum_{i \ge 0} P(D,H_i) = \sum_{i \ge 1} P(D,H_i)", "C"),
        (r"\sum_{k \ge 1} P(W=k) = 1", "C"),
    ],
)
def test_a_sum_over_a_family_with_no_last_member(formula, verdict, tmp_path):
    assert letters(check(tmp_path, f"$${formula}$$")) == verdict


@pytest.mark.parametrize(
    ("formula", "verdict"),
    [
        (r"E[S_n + W_n|\mathcal F_{n-1}] = S_n + E[W_n|\mathcal F_{n-1}]", "C"),
        (r"E[\eta_n|F_{n-1}] + E[W] = \eta_n + E[W]", "C"),
        (r"E[c W_n|\mathcal F_{n-1}] = c E[W_n|\mathcal F_{n-1}]", "p"),
        (r"E[A_n W_n|W_{n-1}] = A_n E[W_n|W_{n-1}]", "p"),
    ],
)
def test_a_process_beside_a_filtration_is_no_constant(formula, verdict, tmp_path):
    assert letters(check(tmp_path, f"$${formula}$$")) == verdict


@pytest.mark.parametrize(
    ("formula", "verdict"),
    [
        (r"m (E[W^2] + E[3 W]) = m (m E[W + 1] + 3 m)", "C"),
        ("Var(m W) = m Var(W)", "r"),
    ],
)
def test_a_constant_may_be_put_in_for_a_mean(formula, verdict, tmp_path):
    assert letters(check(tmp_path, f"$${formula}$$")) == verdict


def test_events_may_be_nested_beside_a_common_factor(tmp_path):
    report = check(tmp_path, r"$$P(K) P(M \setminus L) = P(K) (P(M) - P(L))$$")
    assert (letters(report), needs(report)) == ("C", ["P(L=1,M=0) = 0"])


def test_events_may_be_nested_under_an_intervention(tmp_path):
    report = check(tmp_path, r"$$P(M \setminus L|do(k)) = P(M|do(k)) - P(L|do(k))$$")
    assert (letters(report), needs(report)) == ("C", ["P(L=1,M=0|do(k)) = 0"])


def test_a_try_that_runs_out_of_work_refutes_nothing(tmp_path):
    """Many steps share the work of a file, which leaves the last too little for its proof."""
    others = "".join(f"$$E[Y|Z={n}] = E[Y V|W={n}] + E[U]$$\n\n" for n in range(12))
    report = check(tmp_path, others + r"$$E[T_1 - T_0] = P(T_1 > T_0)$$")
    assert letters(report)[-1] == "C"


def test_a_line_that_may_continue_the_one_above_is_not_refuted(tmp_path):
    text = "$E[W] = 2 + 1 = 3$\n\n$s = \\sqrt{v / n}$\n$= 10 / 4$\n$= 2.5$\n"
    assert letters(check(tmp_path, text, ".tex")) == "Cpup"


@pytest.mark.parametrize(
    ("formula", "verdict"),
    [("2^0.5 = 1.414", "p"), ("2^.5 = 1.414", "p"), ("2^1.5 = 1", "r"), ("2^2 = 4.", "p")],
)
def test_a_decimal_exponent_needs_no_braces(formula, verdict, tmp_path):
    assert letters(check(tmp_path, f"$$E[W] = {formula}$$")) == "C" + verdict
    assert letters(check(tmp_path, formula.rstrip("."), ".causal")) == verdict


@pytest.mark.parametrize(
    ("formula", "verdicts"),
    [
        (r"P(C_j|A) = \frac{P(A|C_j) P(C_j)}{\sum_{k \in I} P(A|C_k) P(C_k)}", "p"),
        (r"P(A) = \sum_{k \in S} P(A|C_k) P(C_k)", "C"),
        (r"\sum_{k \in I} P(A|C_k) P(C_k) = \sum_{k \in J} P(A|C_k) P(C_k)", "u"),
        (r"|I| P(A) = |I| \sum_{k \in I} P(A|C_k) P(C_k)", "C"),
        (r"I \subset \{1, \dots, n\}$$ and $$P(A) = \sum_{k \in I} P(A|C_k) P(C_k)", "?"),
        (r"I \subsetneq J$$ and $$P(A) = \sum_{k \in J} P(A|C_k) P(C_k)", "p"),
    ],
)
def test_a_partition_may_have_an_index_set(formula, verdicts, tmp_path):
    assert letters(check(tmp_path, f"$${formula}$$")) == verdicts


@pytest.mark.parametrize(
    ("arithmetic", "verdict"),
    [
        (r"\frac{2! (5-2)!}{5!} = \frac{1}{10}", "p"),
        (r"\frac{2! (5-2)!}{5!} = \frac{1}{20}", "r"),
        (r"1 / \binom{5-1}{2} = 1/6", "p"),
        (r"\sum_{x=0}^{2} \binom{5}{x} 0.3^x 0.7^{5-x} = 0.837", "p"),
        (r"\frac{1}{(2-5)!} = 1/6", "u"),
        (r"\frac{1}{(2.5 + 0.5)!} = 1/7", "u"),
        (
            r"\frac12 \sum_{k=1}^{30} \sum_{i=k}^{30} \binom{i-1}{k-1} \frac{(30-k)!}{30!}"
            r" = \sum_{k=1}^{30} \frac{1}{2 k!}",
            "p",
        ),
        (r"\frac12 \sum_{k=1}^{30} \binom{30}{k} \frac{(30-k)!}{30!} = \sum_{k=2}^{30} \frac{1}{2 k!}", "r"),
    ],
)
def test_factorials_of_arithmetic_are_worked_out(arithmetic, verdict, tmp_path):
    assert letters(check(tmp_path, f"$$P(A) = {arithmetic}$$"))[-1] == verdict
