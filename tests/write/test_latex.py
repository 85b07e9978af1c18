import re
import shutil
import subprocess
from fractions import Fraction
from xml.etree import ElementTree

import pytest

from symcausal.expr.names import Names
from symcausal.expr.nodes import Call, Event, Number, Prob, Quantity, Symbol
from symcausal.write.document import Paragraph
from symcausal.write.latex import LatexPrinter
from symcausal.write.latex_names import latex_name
from symcausal.write.mathml import mathml
from symcausal.write.tex import as_latex, standalone
from tests.common import run

needs_pdflatex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
C = Quantity(Symbol("C"))
NAMES = [
    ("X_{1:t-1}", "X_{1:t-1}", "X1:t−1"),
    ("V_t", "V_t", "Vt"),
    ("Z12", "Z_{12}", "Z12"),
    ("S'", "S'", "S′"),
    ("Y*", "Y^{*}", "Y∗"),
    ("Ā_k", r"\bar{A}_k", "A¯k"),
    ("φ_1", r"{\phi}_1", "φ1"),
    ("Y^{obs}", r"Y^{\mathrm{obs}}", "Yobs"),
    ("blood_type", r"\mathrm{blood\_type}", "blood_type"),
    (r"\input x", r"\text{\textbackslash{}input x}", "\\input\xa0x"),
    (r"X_{\input}", r"\text{X\_\{\textbackslash{}input\}}", r"X_{\input}"),
]
CALLS = [
    (Call("θ"), r"{\theta}", "θ"),
    (Call("m\u0302", (C,)), r"\hat{m}(c)", "m^(c)"),
    (Call("ps", (C, C)), r"\mathrm{ps}(c, c)", "ps(c,c)"),
    (Call("log", (C,)), r"\log(c)", "log(c)"),
    (Call("<", (C, Number(Fraction(3)))), "I(c < 3)", "I(c<3)"),
]


def typeset_text(latex):
    return "".join(ElementTree.fromstring(mathml(latex)).itertext())


def compiled(folder, document):
    (folder / "all.tex").write_text(document, encoding="utf-8")
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "all.tex"], cwd=folder, capture_output=True, input=b""
    )
    return done.returncode == 0 or done.stdout.decode(errors="replace")[-600:]


@pytest.mark.parametrize(("name", "latex", "shown"), NAMES)
def test_a_name_is_typeset_with_its_decorations_or_else_as_text(name, latex, shown):
    assert (latex_name(name), typeset_text(latex)) == (latex, shown)


@pytest.mark.parametrize(("call", "latex", "shown"), CALLS)
def test_functions(call, latex, shown):
    assert (LatexPrinter()(call), typeset_text(latex)) == (latex, shown)


@needs_pdflatex
def test_a_decorated_name_takes_further_marks_and_worlds(tmp_path):
    world = (Event("A", Symbol("A")),)
    terms = [
        LatexPrinter(Names([name, "A"]).styled(style))(Prob((Event(name, Symbol(name, mark), world),)))
        for name, *_ in NAMES
        for mark in ("", "'", "*", "_0'")
        for style in ("pearl", "superscript")
    ]
    assert compiled(tmp_path, standalone("\n".join(rf"\[ {term} \]" for term in terms))) is True


@needs_pdflatex
def test_any_character_compiles(tmp_path):
    codes = [*range(0xA0, 0x400), *range(0x2000, 0x2300), 0x416, 0x4E2D, 0x1F600]
    assert compiled(tmp_path, standalone(as_latex([Paragraph(" ".join(map(chr, codes)))]))) is True


@needs_pdflatex
def test_a_class_report_compiles_whatever_was_handed_in(tmp_path):
    (tmp_path / "李.causal").write_text(
        "P(年齢|y) = P(年齢) by 独立 ≥ 0\n\nP(y) = P(y) ⊕ 中", encoding="utf-8"
    )
    report = run("check", tmp_path / "李.causal", "--standalone").stdout
    assert "年齢" in report and re.search(r"U\+5E74 U\+9F62", report)
    assert compiled(tmp_path, report) is True


@needs_pdflatex
def test_a_long_formula_in_its_authors_notation_fits_the_page(tmp_path):
    factors = " ".join(f"Var[Y{number}|X]" for number in range(12))
    document = run("latex", f"({factors}) / Var[X] = {factors}", "--standalone").stdout
    assert document.count("Var") == 25 and compiled(tmp_path, document) is True
    assert "Overfull" not in (tmp_path / "all.log").read_text(errors="replace")
