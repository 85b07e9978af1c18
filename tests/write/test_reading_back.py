"""What is printed, as text or LaTeX, reads back as the same expression."""

import pytest

import symcausal as sc
from symcausal.expr.names import STYLES
from tests.common import run

EXPRESSIONS = r"""
P(y|do(x,w),z1) P(Alarm=on|X=x_0) P(x'') P(x*)
30% P(a)^2 / P(b) + 1/3 / 1/2
Var[Y|X] + Cov[X,Y] + log(P(a)) + odds(P(a))
q(z|x) p_θ(x)
P("blood type"="A B")
P(S'=s'|S=s)
P(S''=s''|S'=s',S=s)
sum_{s'} s' P(S'=s'|S=s) E[R|S'=s']
P(S'=1|S=0)
P("s'") P(s)
P("S'"=1|s')
P("s'"|s) P("s'"'|s)
E[P("S'"|S)]
E[X_{"s'"}]
P(Y^*|Y)
P("y*"') P("y*")
P(\hat Y|Y)
P(y|ŷ)
P(y|Ŷ=1)
P(ā|a)
P(\mathbf{x}|x)
P(A or B) + P(A \oplus B)
P(1 < X <= 3) P(X \in \{1,2\})
sum_i P(A|B_i) P(B_i)
\sum_{x=2}^5 P(x)
∫ y f(y|a) dy
\mathbb{V}[Y] + \mathbb{C}[X,Y]
P^*(y|do(x)) P(x)
\hat P(y) + \tilde p(y|x)
P(\bar A \cup B)
P(y|\hat x) Var[Z]
P(\mathcal{D}|d) P(\mathsf{x}|x)
P(\mathbf{x}|x) P(Y \in \{1,2\})
Var[U] + E[Y^* Y]
Var[U] + P(x_a|x_b,blood_type)
P(y_{c})
P(y1_{c})
P(Y1_{X=1}=1)
E[Y1_{treat}]
E[Y2_{D=0} - Y1|D=1]
E[Y1|D=1] - E[Y|D=1]
""".strip().splitlines()
WITH_GRAPHS = [
    ("P(Y1_{X=1}=1) P(y1'_{x})", "X -> Y1"),
    ("""P("s'"|s) P("s'"'|s)""", """S -> "S'" """),
    ("""P("S'"=1|S=s')""", """S -> "S'" """),
    ("P(ā_{a})", "A -> Ā"),
]


@pytest.mark.parametrize(("text", "graph"), [*((text, None) for text in EXPRESSIONS), *WITH_GRAPHS])
def test_an_expression(text, graph):
    parsed = sc.parse(text, graph)
    for printed in {write(style) for write in (parsed.text, parsed.latex) for style in (None, *STYLES)}:
        assert sc.parse(printed, graph).tree == parsed.tree, printed


def test_a_primed_variable_is_named():
    assert run("latex", "P(S'=s'|S=s)").stdout.strip() == r"P(S'=s' \mid s)"


def test_a_sum_takes_no_name_of_a_variable():
    parsed = sc.parse("""P(s) sum_<s> s P("s'",s)""", """S -> "S'" """)
    assert str(parsed) == """P(s) sum_<s''> s'' P("s'",s'')"""


def test_a_root_that_is_printed_from_its_meaning():
    short = sc.simplify("P(a)^{1/2} P(b) / P(b)")
    assert sc.parse(short.latex()).tree == short.tree


@pytest.mark.parametrize("variance", [r"\mathbb{V}[Y|x]", r"\mathbb{V}(Y \mid x)"])
def test_a_conditional_variance_is_no_second_distribution(variance):
    assert sc.equal(variance, "E[Y^2|x] - E[Y|x]^2").verdict == "proved"
