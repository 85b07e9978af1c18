"""Definitions and lists of values are mathematics wherever a result is typeset."""

from xml.etree import ElementTree

import pytest

import symcausal as sc
from symcausal.syntax.spelling import _COMMANDS
from symcausal.write.mathml import mathml
from symcausal.write.tex import standalone
from symcausal.write.views.declared import premise_line
from tests.common import run
from tests.write.test_latex import compiled, needs_pdflatex

PAPER = r"""\section{Setup}
Let $e(x) = P(A=1 \mid X=x)$ and $\hat\tau = P(Y=1) - P(Y=0)$.
Let $A \in \{0,1\}$. Let $\text{a\_b\%<i>} = P(A=0)$.
\[ P(A=0 \mid X=x) = 1 - e(x) \]
"""


@pytest.mark.parametrize(
    ("plain", "latex"),
    [
        ("let e(x) = P(A=1|X=x)", r"let $e(x) = P(A = 1 \mid X = x)$"),
        ("let τ̂ = P(Y=1) - P(Y=0)", r"let $\hat{\tau} = P(Y = 1) - P(Y = 0)$"),
        ("values A: 0, 1", r"$A \in \{0, 1\}$"),
    ],
)
def test_a_premise_is_typeset(plain, latex):
    report = sc.check(PAPER)
    assert plain in report.text() and plain not in report.html()
    assert latex in report.latex() and plain not in report.markdown()


def test_a_name_in_a_premise_stays_text():
    page = sc.check(PAPER).html()
    assert "let <math>" in page and "<mtext>a_b%&lt;i&gt;</mtext>" in page


def test_a_premise_that_is_no_formula_is_escaped():
    _, words = premise_line(None, r"let a = \input{b} = (")
    assert words.latex() == r"\text{a = \textbackslash{}input\{b\} = (}"


@needs_pdflatex
def test_the_premises_compile_as_one_list(tmp_path):
    latex = sc.check(PAPER).latex()
    assert (latex.count(r"\begin{itemize}"), latex.count(r"\item")) == (1, 4)
    assert compiled(tmp_path, standalone(latex)) is True


def test_a_definition_keeps_its_variance():
    latex = run("latex", "V = V", "--let", "V = Var[Y]").stdout
    assert "Var" in latex and r"Y\, Y" not in latex


def test_the_page_has_every_sign_that_an_author_can_write():
    assert [command for command in _COMMANDS.values() if "\\" in mathml(command)] == []


@pytest.mark.parametrize("query", ["E[Y|do(T=g(C))]", r"\mathbb{E}_{C}[Var[Y|do(t),C]]"])
def test_a_mean_is_upright_in_the_authors_notation_too(query):
    result = sc.identify(query, "C -> T -> Y; C -> Y")
    assert result.latex().count("E") == result.latex().count(r"\mathrm{E}") > 1
    letters = ElementTree.fromstring(mathml(result.query.latex())).iter("mi")
    assert {each.get("mathvariant") for each in letters if each.text == "E"} == {"normal"}


def test_a_variable_named_e_is_not_upright():
    assert sc.parse("P(E=1 or C=1)").latex() == r"P(E = 1 \cup C = 1)"
