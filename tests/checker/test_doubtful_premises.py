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


@pytest.mark.parametrize(("arrows", "expected"), [("", "Cc"), (r"$X \leftarrow Z \to Y$. ", "cc")])
def test_a_factorization_states_independencies_and_no_causes(tmp_path, arrows, expected):
    text = arrows + r"$$P(x,z,y) = P(z) P(x|z) P(y|z)$$ $$P(y|do(z)) = P(y|z)$$ and $$P(y|x,z) = P(y|z)$$"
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


@pytest.mark.parametrize(
    "text",
    [
        r"In $G_{\underline{A}}$, $B \perp A \mid C$. Hence $$P(b|a,c) = P(b|c)$$",
        r"We have $B \perp A \mid C$ in $G_{\underline{A}}$. Hence $$P(b|a,c) = P(b|c)$$",
        r"$A \perp B \mid C \not\Rightarrow A \perp B$. But $$P(a,b) = P(a) P(b)$$",
        r"$$P(U) = P(V)$$ Then $$P(U \cup V) = 1 - P(U \cap V)$$",
        r"Is $A \perp B$? $$P(a,b) = P(a) P(b)$$",
        r"Take $A \to B$ with $A \dashleftarrow\dashrightarrow B$. $$P(b|do(a)) = P(b|a)$$",
        r"Take $A \to B$ with $A \leftarrow\!\!-\!\!\rightarrow B$. $$P(b|do(a)) = P(b|a)$$",
        r"Assume $P(b|a) > P(b|a')$. Then $$P(b'|a) P(c) > P(b'|a') P(c) > 0$$",
        r"Assume $P(b|a) > P(b|a')$. Then $$P(b|a') P(c) > P(b|a) P(c) > 0$$",
    ],
)
def test_what_is_said_with_a_qualification_is_not_stated_without_it(tmp_path, text):
    assert "c" not in letters(check(tmp_path, text))


def test_an_independence_in_a_cut_graph_gives_its_rule(tmp_path):
    text = r"Since $B \perp A \mid C$ in $G_{\underline{A}}$, $$P(b|do(a),c) = P(b|a,c)$$"
    assert letters(check(tmp_path, text)) == "c"


def test_a_posterior_may_become_the_prior(tmp_path):
    text = (
        r"$P(S) = 0.02$, $P(T|S) = 0.8$, $P(T|S^c) = 0.1$: "
        r"$$P(S|T) = \frac{0.8 \cdot 0.02}{0.8 \cdot 0.02 + 0.1 \cdot 0.98} = 0.140$$ And once more, "
        r"$$P(S|T) = \frac{0.8 \cdot 0.140}{0.8 \cdot 0.140 + 0.1 \cdot 0.860} = 0.566$$"
    )
    assert "r" not in letters(check(tmp_path, text))


PRODUCT = " $$P(a,b) = P(a) P(b)$$"
FORK = r"$Z \to X$, $Z \to Y$, $X \to Y$"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"Show that $A \perp B$.", "C"),
        ("Prove that the events $A$ and $B$ are independent.", "C"),
        (r"We don't assume $A \perp B$.", "C"),
        (r"$A \perp B \mid C$ does not necessarily imply that $A \perp B$.", "C"),
        (r"Here $A \perp B$ does not hold.", "C"),
        (r"Show that $A \perp B$ implies", "c"),
        (r"Show that if $A \perp B$ then", "c"),
        (r"This shows that $A \perp B$.", "c"),
        (r"C is not a collider, so $A \perp B$.", "c"),
    ],
)
def test_an_independence_that_is_asked_for_or_denied_is_not_stated(tmp_path, text, expected):
    report = check(tmp_path, text + PRODUCT)
    assert letters(report) == expected and ("A _||_ B" in premises(report)) == (expected == "c")


def test_words_that_hedge_a_premise_refute_nothing(tmp_path):
    assert letters(check(tmp_path, r"One can show that $A \perp B$." + PRODUCT, graph="A -> B")) == "C"


def test_a_chain_that_derives_an_independence_cannot_assume_it(tmp_path):
    detour = r"$A \perp B$: $$P(a,b) = \sum_c P(a,b,c) = P(a|b) P(b) = P(a) P(b)$$"
    assert letters(check(tmp_path, detour)) == "ppC"
    assert letters(check(tmp_path, r"$A \perp B$: $$P(a,b) = P(a|b) P(b) = P(a) P(b)$$")) == "pc"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"$X \to Y$, et une cause commune." + UNADJUSTED, "C"),
        (FORK + "." + ADJUSTED, "c"),
        (FORK + ", and $U$ confounds $X$ and $Y$." + ADJUSTED, "C"),
        (r"$X \to Z \to Y$, and $U$ is a common cause of $X$ and $Y$. \[ P(y|x,z) = P(y|z) \]", "C"),
    ],
)
def test_arrows_in_the_text_may_leave_out_a_confounder(tmp_path, text, expected):
    assert letters(check(tmp_path, text, ".tex")) == expected


def test_an_independence_given_an_event_is_none_given_its_complement(tmp_path):
    steps = r"$$P(U \cap V|W) = P(U|W) P(V|W)$$ and $$P(U \cap V|W^c) = P(U|W^c) P(V|W^c)$$"
    assert letters(check(tmp_path, "$U$ and $V$ are independent given $W$. " + steps)) == "cC"


def test_an_equation_about_events_holds_only_for_those(tmp_path):
    text = r"$$P(U|W) = P(V|W)$$ Then $$P(U \cup V|W) = %s - P(U \cap V|W)$$"
    assert letters(check(tmp_path, text % "2 P(U|W)")) == "c"
    assert "c" not in letters(check(tmp_path, text % "1"))


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        ("E[Y|X=1] - E[Y|X=0] = E[Y|X=0] - E[Y|X=1]", "C"),
        ("Var(X-Y) = Var(X) + Var(Y) + 2 Cov(X,Y)", "C"),
        ("E[Y|X=1] = E[Y|X=0] - E[Y|X=1] + E[Y|X=0]", "C"),
        ("Var(X-Y) = Var(X) + Var(Y)", "c"),
        ("Var(X-Y) = Var(X+Y)", "c"),
        ("E[Y|X=1] - E[Y|X=0] = 0", "c"),
    ],
)
def test_a_premise_that_makes_a_part_zero_does_not_excuse_its_sign(tmp_path, step, expected):
    assert letters(check(tmp_path, rf"$X \perp Y$. $${step}$$")) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("$RD = 0.61 - 0.573 = 3.7$ points", "u"),
        ("$IR = 7/2800 = 2.5$ per thousand", "u"),
        ("$IR = 7/2800 = 2.7$ per thousand", "r"),
        (r"$r = 5/9 = 0.5\ldots$", "u"),
        (r"$r = 5/9 = 0.45\ldots$", "r"),
    ],
)
def test_a_result_may_be_a_rate_or_cut_short(tmp_path, text, expected):
    assert letters(check(tmp_path, text)) == expected


@pytest.mark.parametrize(("graph", "expected"), [("X -> Y; Z -> Y", "C"), ("X -> Z; Y -> Z", "r")])
def test_one_cause_may_override_another_in_a_context(tmp_path, graph, expected):
    assert letters(check(tmp_path, "$$P(y|x,Z=0) = P(y|Z=0)$$", graph=graph)) == expected


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        ("P(a,b) = P(a) + P(b) + 1", "r"),
        ("P(a,b) = 3 P(a|b) P(b)", "r"),
        (r"P(a) = \sum_a P(a|b) P(b)", "r"),
        (r"P(a) = \sum_b P(a|b) P(b) P(b)", "r"),
        ("P(a) = 2 P(a,b)", "C"),
        ("E[X^2] = 2 E[X]^2", "C"),
        (r"P(a,b) = P(a|b) \Leftrightarrow P(b) P(c) = P(c) P(b)", "Cp"),
    ],
)
def test_a_need_that_no_prose_could_supply_saves_no_step(tmp_path, step, expected):
    assert letters(check(tmp_path, f"$${step}$$")) == expected


def test_a_name_that_is_restated_without_a_factor_is_a_likely_slip(tmp_path):
    report = check(tmp_path, r"$w = P(a|b) P(b|c)$. So $$w = P(a|b)$$")
    assert letters(report) == "C" and "likely slip" in report.text()


@pytest.mark.parametrize(("result", "expected"), [("0.349650", "p"), ("0.3497", "p"), ("0.349750", "u")])
def test_rounded_inputs_do_not_prove_many_more_digits(tmp_path, result, expected):
    assert letters(check(tmp_path, rf"$r = 0.999 \cdot 0.35 = {result}$")) == expected
