"""Lines, tables and pictures that fit a width, and a user's own worksheet."""

import os
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest

import symcausal as sc
from symcausal.write.widths import math_width
from tests import estimands as known
from tests.common import EXAMPLES, NAPKIN, run

LONG_SUM = "sum_<w> " + " ".join(f"P(v{n}|w,v{n + 1},v{n + 2})" for n in range(12))


@pytest.mark.parametrize(
    ("latex", "points"),  # as pdfTeX measures them
    [("abcdefghijklmnopqrstuvwxyz", 134.5), (r"\mathrm{abcdefghijklmnopqrstuvwxyz}", 127.6), (r"\sum", 14.4)],
)
def test_a_width_is_never_too_small_and_not_much_too_large(latex, points):
    assert points <= math_width(latex) <= 1.03 * points


def test_a_formula_breaks_between_summands_before_it_breaks_between_factors():
    query, setting, _ = known.STANDARD["controlled direct, confounder after treatment"]
    formula = sc.identify(query, **setting).formula
    _, first, second, _ = formula.latex(width=229).splitlines()
    assert second.startswith(r"  &\qquad {}- \sum") and first.count("P(") == second.count("P(") == 1
    assert formula.latex(width=500) == formula.latex()


@pytest.mark.parametrize("width", [100, 160, 229])
@pytest.mark.parametrize(
    "text",
    [LONG_SUM, f"P(y) / ({LONG_SUM}) P(z)", known.ODDS_RATIO, f"1 - ({LONG_SUM} - P(y)) / P(x) - P(z)"],
)
def test_a_broken_formula_reads_back(text, width):
    assert sc.equal(run("latex", text, "--width", width).stdout, text)


def test_reasons_have_a_column_only_where_all_fit():
    result = sc.identify("P(y|do(x))", NAPKIN)
    wide, narrow = (result.latex(width=width, steps=True) for width in (500, 229))
    assert wide.count("&&") == narrow.count(r"\tag*") == len(result.proof)
    assert r"\allowdisplaybreaks" in narrow


@pytest.mark.parametrize("text", [f"({LONG_SUM}) / (P(x) + {LONG_SUM})", f"P(x) / ({LONG_SUM})"])
def test_a_repeated_or_huge_part_gets_a_name_and_reads_back(text, tmp_path):
    latex = sc.equal(f"P(y) ({text}) / P(y)", text).latex(width=229)
    assert latex.count(r"\sum") == 1 and latex.count("g_1(") > 2
    (tmp_path / "named.tex").write_text(latex)
    assert [step["verdict"] for step in sc.check_file(tmp_path / "named.tex").steps] == ["proved"]


@pytest.mark.parametrize("width", ["0", "nan", "1e9"])
def test_a_width_out_of_range_is_refused(width):
    refused = run("latex", "P(x)", "--width", width)
    assert refused.exit_code == 2 and "between 100 and 10,000 points" in refused.stderr


@pytest.mark.parametrize("width", [120, 229, 345])
def test_a_picture_fits(width):
    picture = sc.Graph(known.THREE_PERIODS["graph"]).to_tikz(width=width)
    across = float(re.search(r"rectangle \(([\d.]+)", picture)[1])
    assert across < width and all(0 < float(x) < across for x in re.findall(r" at \(([\d.]+)", picture))


def test_svg_is_well_formed_on_an_output_that_is_not_utf_8():
    command = [sys.executable, "-m", "symcausal", "graph", "draw", "-g", "âge -> 中"]
    done = subprocess.run(command, capture_output=True, env={**os.environ, "PYTHONIOENCODING": "latin-1"})
    assert {"âge", "中"} <= set(ElementTree.fromstring(done.stdout).itertext())


def test_a_worksheet_lists_its_assumptions_and_keeps_its_notation(tmp_path):
    latex = run("latex", EXAMPLES / "counterfactuals" / "weighting.causal", "--width", 229).stdout
    assert r"Assume $Y(a) \perp\!\!\!\perp A \mid L$. Let $A \in \{0, 1\}$." in latex
    assert r"\frac{A\, Y(1)}{e(L)}" in latex
    (tmp_path / "weighting.tex").write_text(latex)
    report = sc.check_file(tmp_path / "weighting.tex")  # with no options, so on the printed assumptions alone
    assert report and len(report.steps) == 9


def test_a_step_that_writes_out_a_name_shows_both():
    latex = run("latex", "E[Y / e(L)] = E[Y / P(A=1|L)]", "--let", "e(L) = P(A=1|L)").stdout
    assert r"\frac{Y}{e(L)}" in latex and r"\frac{Y}{P(A=1 \mid L)}" in latex and "Let $e(l)" in latex


def test_a_list_of_bounds_is_one_display():
    latex = sc.bounds("E[Y(X=1) - Y(X=0)]", "Z -> X -> Y; X <-> Y", binary=True).latex()
    assert latex.startswith("Bounded: these bounds are sharp.")
    assert latex.count(r"\begin{align*}") == 2 and latex.count("\n  & ") == 16 and "& {-}" in latex


def test_no_page_ends_with_the_first_side_of_a_proof():
    latex = sc.identify("P(y|do(x))", NAPKIN).latex(steps=True)
    assert "& P(y \\mid \\mathrm{do}(x)) \\\\*\n" in latex


def test_a_further_row_is_better_than_a_break_after_a_sum_sign_or_inside_a_term():
    text = "P(y) = sum_<tar> P(tar|smoking) sum_<smoking'> P(cancer|tar,smoking') P(smoking')"
    rows = run("latex", text, "--width", 229).stdout.splitlines()
    assert all(row.count("(") == row.count(")") and not re.search(r"\\sum_\S+ \\\\", row) for row in rows)


def test_variables_in_a_remark_are_set_as_in_the_formula():
    assert sc.identify("P(y|do(x))", "Z1 -> X -> Y; Z1 -> Y").latex().endswith("adjusting for $Z_1$.")
    assert "Any value of $z$ will do" in sc.identify("P(y|do(x))", NAPKIN).latex()
    assert r"\{$X, Y$\} and \{$Y$\}" in sc.identify("P(y|do(x))", "X -> Y; X <-> Y").latex()


def test_a_conditional_step_is_not_labelled_like_a_rule():
    latex = sc.check(r"Let $A \perp B$. $$P(a|b) = P(a) = P(a|c)$$").latex()
    assert r"\text{from what is stated}" in latex and r"\text{needs an assumption}" in latex


def test_numeric_bounds_share_a_row_with_their_query():
    found = sc.bounds("P(Y=1|do(X=1))", "X -> Y; X <-> Y", let="P(X=1) = 0.4; P(Y=1|X=1) = 0.5")
    assert r"\[ \frac{1}{5} \leq P(Y=1 \mid \mathrm{do}(X=1)) \leq \frac{4}{5} \]" in found.latex()


@pytest.mark.parametrize("query", ["E[Y|do(T=g(C))]", "Var[Y|do(t)]", "P(Y>1|do(t))"])
def test_a_typeset_proof_starts_from_the_query_and_reads_back(query):
    graph = "C -> T -> Y; C -> Y"
    found = sc.identify(query, graph)
    latex = found.latex(steps=True)
    assert found.query.latex() in latex and "definition" in latex
    assert "step 3, rule" in found.html(steps=True) and "step 1" not in found.html(steps=True)
    assert {step["verdict"] for step in sc.check(latex, graph=graph).steps} == {"proved"}


@pytest.mark.parametrize("order", [1, -1])
def test_a_proof_by_a_definition_alone_has_both_sides(order):
    latex = sc.prove(*["P(A or B)", "P(A) + P(B) - P(A,B)"][::order]).latex(steps=True)
    assert sc.parse("P(A or B)").latex() in latex and "&= " in latex


def test_a_proof_with_no_steps_is_still_an_equation():
    assert "P(y) &= P(y)" in sc.prove("P(y)", "P(y)").latex(steps=True)
