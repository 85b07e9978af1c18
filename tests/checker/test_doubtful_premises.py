"""What a document only seems to state passes no step, and refutes none."""

import pytest

from tests.read.reports import check, letters, needs, premises

UNADJUSTED = r"\[ P(y|do(x)) = P(y|x) \]"
ADJUSTED = r"\[ P(y|do(x)) = \sum_z P(y|x,z) P(z) \]"


def picture(*edges):
    nodes = r"\node (x) at (0,0) {$X$}; \node (y) at (2,0) {$Y$}; \node (z) at (1,1) {$Z$};"
    arrows = "".join(rf"\draw[->] ({tail}) -- ({head});" for tail, head in edges)
    return rf"\begin{{tikzpicture}}{nodes}{arrows}\end{{tikzpicture}}" + "\n"


CONFOUNDED, CUT, CHAIN = picture("xy", "zy", "zx"), picture("xy", "zy"), picture("xz", "zy")


def test_a_lone_slip_is_no_premise_of_the_steps_that_use_it(tmp_path):
    report = check(tmp_path, r"$$P(a,b) = P(a|b)$$ So $$P(c|a,b) P(a,b) = P(c|a,b) P(a|b)$$")
    assert letters(report) == "CC" and not premises(report)


def test_a_lone_equation_that_the_graph_denies_is_no_premise(tmp_path):
    later = r"Hence \[ \sum_y y P(y|do(x)) = \sum_y y P(y|x) \]"
    report = check(tmp_path, CONFOUNDED + UNADJUSTED + later, ".tex")
    assert letters(report) == "CC" and not premises(report)


def test_a_lone_equation_of_two_terms_is_still_a_premise(tmp_path):
    assert letters(check(tmp_path, r"$$E[X] = E[W]$$ So $$E[X + Y] = E[W] + E[Y]$$")) == "c"


def test_the_two_meanings_of_a_name_are_not_equal(tmp_path):
    text = r"$\tau = P(a|b)$. Now let $\tau = P(a,c)$. $$P(a|b) P(d) = P(a,c) P(d)$$"
    assert letters(check(tmp_path, text)) == "C"


@pytest.mark.parametrize(("arrows", "expected"), [("", "Cc"), (r"$X \to Z \to Y$. ", "cc")])
def test_a_factorization_states_independencies_and_no_causes(tmp_path, arrows, expected):
    text = arrows + r"$$P(x,z,y) = P(x) P(z|x) P(y|z)$$ $$P(y|do(x)) = P(y|x)$$ and $$P(y|x,z) = P(y|z)$$"
    assert letters(check(tmp_path, text)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\section{A}" + CONFOUNDED + r"\subsection{B}" + ADJUSTED + "or" + UNADJUSTED, "pr"),
        (r"\section{A}" + CONFOUNDED + r"\section{B}" + ADJUSTED + "or" + UNADJUSTED, "cC"),
        (r"\section{A}" + UNADJUSTED + r"\section{B}" + ADJUSTED + CONFOUNDED, "Cp"),
        (CONFOUNDED + ADJUSTED + CUT + UNADJUSTED, "pC"),
        (CONFOUNDED + CUT + ADJUSTED, "c"),
        (CUT + r"\caption{$G_{\overline{X}}$}" + UNADJUSTED, "C"),
        (CUT + r"\caption{A trial}" + UNADJUSTED, "p"),
        (CHAIN + r"Now $X \not\perp Y \mid Z$. \[ P(y|x,z) = P(y|z) \]", "C"),
        (CHAIN + r"Here $X \not\perp Y$. \[ P(y|x,z) = P(y|z) \]", "p"),
        (r"$X \to Z \to Y$. Now $X \not\perp Y \mid Z$. \[ P(y|x,z) = P(y|z) \]", "C"),
        (r"If $X \perp Y$. But $Y \not\perp X$. \[ P(y|x) = P(y) \]", "C"),
    ],
)
def test_a_graph_that_may_not_be_meant_decides_nothing(tmp_path, text, expected):
    assert letters(check(tmp_path, text, ".tex")) == expected


def test_arrows_in_the_text_list_the_steps_that_use_them(tmp_path):
    report = check(tmp_path, "$X \\to Z$\n\nand $Z \\to Y$.\n\n$$P(y|x,z) = P(y|z)$$")
    assert needs(report) == ["X _||_ Y | Z"] and str(report).count("(used on line 5)") == 2


def test_a_name_that_is_restated_with_a_wrong_sign_is_a_likely_slip(tmp_path):
    text = r"$\tau = E[Y|A=1] - E[Y|A=0]$. So $$\tau = E[Y|A=1] + E[Y|A=0] = E[Y|A=0] + E[Y|A=1]$$"
    report = check(tmp_path, text)
    assert letters(report) == "Cp" and "likely slip" in report.text()


def test_a_probability_that_is_zero_for_some_value_proves_nothing(tmp_path):
    report = check(tmp_path, "We leave out the case $p(z) = 0$. $$p(x,z) = p(z|x) p(z)$$")
    assert letters(report) == "r"
