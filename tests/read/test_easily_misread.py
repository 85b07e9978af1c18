"""Notation that is easy to misread. Tests assert the reading, since a wrong one can get the right verdict."""

import pytest

import symcausal as sc
from tests.read.reports import check, letters, needs, premises, readings

ANYWHERE = [
    (r"P(y|\hat\theta) P(\hat\theta) = P(y,\hat\theta)", 'P(y|"θ̂") P("θ̂") = P(y,"θ̂")', "p"),
    ("P(F^c|C) = 1 - P(F|C)", "P(F=0|c) = 1 - P(F=1|c)", "p"),
    ("P(F^c|C) = 1 - P(F|c)", "P(F=0|c) = 1 - P(F=1|c)", "p"),
    ("P(R_2=1|R_1^c) P(R_1^c) = P(R_2=1,R_1^c)", "P(R2=1|R1=0) P(R1=0) = P(R2=1,R1=0)", "p"),
    (r"P(y) = \sum_x P(y,~x)", "P(y) = sum_<x> P(y,x)", "p"),
    (r"P(y|x) = {P(x,y) \over P(x)}", "P(y|x) = P(x,y) / P(x)", "p"),
    (r"P(y) = \sum_{\substack{x \\ z}} P(x,y,z)", "P(y) = sum_<x,z> P(x,y,z)", "p"),
    ("E[Y^{A}] = E[Y]", "E[Y] = E[Y]", "p"),
    ("E[E(y|x)] = E(y)", "E[E[Y|X]] = E[Y]", "p"),
    ("E(W - E(W))^2 = E(W^2) - E(W)^2", "E[(W - E[W]) (W - E[W])] = E[W W] - E[W] E[W]", "p"),
]


@pytest.mark.parametrize("suffix", [".causal", ".tex", ".md"])
@pytest.mark.parametrize(("written", "reading", "verdict"), ANYWHERE)
def test_worksheets_and_documents_read_alike(written, reading, verdict, suffix, tmp_path):
    report = check(tmp_path, written if suffix == ".causal" else f"$${written}$$", suffix)
    assert (readings(report), letters(report)) == ([reading], verdict)


def test_a_zero_after_a_subscript_is_a_world_and_no_factor(tmp_path):
    report = check(tmp_path, "$$E(S_{i,5}(0)|B_i=1) = E(S_{i,4}(0)|B_i=1)$$")
    assert (readings(report), letters(report)) == (["E[S5_{B=0}|B=1] = E[S4_{B=0}|B=1]"], "C")


@pytest.mark.parametrize("text", [r"P(\mathbf{x}) = P(x)", r"We get $$P(\mathbf{x}) = P(x)$$"])
def test_two_fonts_in_one_chain_are_two_names(text):
    report = sc.check(text)
    assert letters(report) in ("u", "C")
    assert report.steps[0]["left"] != report.steps[0]["right"] == "P(x)"


@pytest.mark.parametrize(
    ("term", "reading"),
    [("P(S'=s'|S=s,A=a)", """P("s'"|s,a)"""), ("P(Y^*|Y)", 'P("y*"|y)'), ("P(X=t,X=1)", "P(X=t,X=1)")],
)
def test_events_that_only_look_exclusive(term, reading):
    report = sc.check(f"{term} = 0")
    assert (readings(report), letters(report)) == ([f"{reading} = 0"], "r")


@pytest.mark.parametrize(
    ("prose", "formula", "verdict"),
    [
        ("Take a small step.", "P(y_a,z) = P(y_a|z) P(z)", "p"),
        ("At each time $t$,", "P(x_t|t) = P(x|t)", "C"),
    ],
)
def test_prose_changes_no_reading(prose, formula, verdict, tmp_path):
    for before in ("", prose):
        report = check(tmp_path, f"{before} $${formula}$$")
        assert (readings(report), letters(report)) == ([formula], verdict)


@pytest.mark.parametrize("template", ["{}", "So $$P(A) = {}$$"])
def test_a_percentage_in_brackets_restates_the_result(template):
    report = sc.check(template.format(r"0.3 + 0.25 = \mathbf{0.55} \quad (55\%)"))
    assert (readings(report)[-2:], letters(report)[-2:]) == (["0.3 + 0.25 = 0.55", "0.55 ≈ 0.55"], "pp")


@pytest.mark.parametrize(("right", "verdict"), [("1", "r"), ("1 - P(X=0)", "p")])
def test_a_sum_keeps_its_lower_limit(right, verdict):
    report = sc.check("values X: 0,1,2\n" + r"\sum_{x=1}^{\infty} P(X=x) = " + right)
    assert (readings(report), letters(report)) == ([f"sum_{{x=1}}^{{∞}} P(X=x) = {right}"], verdict)


@pytest.mark.parametrize(
    ("written", "reading", "needed"),
    [
        (r"\sum_{x=0}^k P(X=x) = 1", "sum_{x=0}^{k} P(X=x) = 1", ["X >= 0", "X <= k"]),
        (r"\sum_{x=2}^5 P(X=x) = 1", "sum_{x=2}^5 P(X=x) = 1", ["values X: 2, 3, 4, 5"]),
        (r"\sum_{x=1}^2 P(X=x) = 1 - P(X=0)", "sum_{x=1}^2 P(X=x) = 1 - P(X=0)", ["values X: 0, 1, 2"]),
    ],
)
def test_limits_cover_every_value_only_on_a_condition(written, reading, needed, tmp_path):
    worksheet, document = sc.check(written), check(tmp_path, f"$${written}$$")
    assert readings(worksheet) == readings(document) == [reading]
    assert (letters(worksheet), letters(document), needs(document)) == ("r", "C", needed)


@pytest.mark.parametrize("template", ["{}", "So $${}$$"])
def test_a_sum_keeps_its_condition(template):
    report = sc.check(template.format(r"\sum_{x \in \mathcal X : x>0} P(x) = 1"))
    assert readings(report) == ["sum_{x∈X:x>0} P(x) = 1"] and letters(report) in ("r", "C")


@pytest.mark.parametrize("count", ["K", "|Z|"])
def test_a_sum_up_to_a_count_is_over_every_value(count):
    report = sc.check(rf"\sum_{{k=1}}^{{{count}}} P(Z=k) = 1")
    assert (readings(report), letters(report)) == (["sum_<z> P(z) = 1"], "p")


def test_an_integral_keeps_its_region():
    report = sc.check(r"\int_A f(x) dx = 1")
    assert readings(report) == ["∫_{A} f(x) dx = 1"] and letters(report) in ("u", "r")


def test_a_range_cannot_deny_a_stated_value():
    report = sc.check("let P(Z=2) = 0.3\n" + r"\sum_{z=0}^1 P(Z=z) = 1")
    assert "sum_<z>" not in readings(report)[0] and letters(report) in ("u", "r")


def test_a_name_is_read_as_if_it_were_written_out():
    for text in ("let e = P(A=1|L)\nE[A Y/e] = E[A Y]/e", "E[A Y/P(A=1|L)] = E[A Y]/P(A=1|L)"):
        report = sc.check(text)
        assert (readings(report), letters(report)) == (["E[(A Y) / P(A=1|L)] = E[A Y] / P(A=1|l)"], "r")


def test_a_score_after_the_bar_is_a_condition():
    report = sc.check("let ps(c) = P(T=1|c)\nP(T=1|ps(c)) = ps(c)")
    assert (readings(report), letters(report)) == (["P(T=1|ps(c)) = ps(c)"], "p")


def test_an_unused_name_changes_no_verdict():
    report = sc.check("let Q = P(~X)" + "\nP(X=0) + P(X=1) = 1" * 2)
    assert (readings(report), letters(report)) == (["P(X=0) + P(X=1) = 1"] * 2, "rr")


def test_a_symbol_beside_numbers_is_still_every_value():
    report = sc.check("let P(Y|X) = 0.5; P(Y) = 0.5\nP(Y=y|X=x) = P(Y=y)")
    assert readings(report) == ["P(y|x) = P(y)"] and letters(report) in ("u", "r")


def test_an_intersection_is_no_set_of_variables(tmp_path):
    with pytest.raises(sc.InputError, match="A and B is one event"):
        sc.check(r"P(A \cap C) = P(A) P(C)", assume=r"A \cap B \perp C")
    report = check(tmp_path, r"Given $A \cap B \perp C$, $$P(A \cap C) = P(A) P(C)$$")
    assert (letters(report), needs(report), premises(report)) == ("C", ["A _||_ C"], [])


def test_a_starred_source_is_not_taken_as_observed():
    found = sc.identify("P(x,y)", "X -> Y; X -> R_x; R_y", given="p(x*,y*,r_x,r_y)")
    assert found.verdict != "identified"


def test_a_name_with_several_underscores_has_worlds_and_values():
    graph = "A -> pressure_at_rest"
    total = "sum_<pressure_at_rest> pressure_at_rest P(pressure_at_rest|A=1)"
    assert sc.equal("E[pressure_at_rest(A=1)]", total, graph).verdict == "proved"


@pytest.mark.parametrize(
    ("written", "graph", "reading"),
    [
        ("E[Y(1) - Y(0)]", "L -> A -> Y; L -> Y", "E[Y_{A=1} - Y_{A=0}]"),
        ("E[Y(1,M(0))]", "L -> A -> M -> Y; A -> Y; L -> M; L -> Y", "E[Y_{A=1,M_{A=0}}]"),
    ],
)
def test_a_confounder_is_not_taken_for_the_treatment(written, graph, reading):
    assert str(sc.parse(written, graph)) == reading


@pytest.mark.parametrize("between", ["query: P(y|do(x))", "\n# Question 2"])
def test_the_graphs_of_two_questions_are_not_merged(between):
    with pytest.raises(sc.InputError, match="a problem has one graph"):
        sc.check("P(y) = P(y)", problem=f"graph: X -> Y\n{between}\ngraph: A -> B")


def test_a_worksheet_may_have_labels_and_prose():
    report = sc.check(
        """graph: B -> A <- C
We expand the joint first.
Step 1: P(b,c) = P(b|c) P(c)
Then we use the graph:
Step 2: P(b|c) = P(b)
B is not independent of C given A"""
    )
    assert readings(report) == ["P(b,c) = P(b|c) P(c)", "P(b|c) = P(b)", "P(b|c,a) != P(b|a)"]
    assert letters(report) == "ppp"


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_file_in_another_encoding_reads_like_the_clean_one(encoding, tmp_path):
    claim, path = "P(âge,y) = P(y|âge) P(âge)", tmp_path / "sheet.causal"
    path.write_bytes(claim.encode(encoding))
    assert readings(sc.check_file(path)) == [claim]
