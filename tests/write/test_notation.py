"""`bounds` and `eval` keep the author's notation, as `identify` does."""

import pytest

import symcausal as sc
from tests.common import run

BOW = "A -> Y; A <-> Y"
STYLES = [
    ("E[Y(1) - Y(0)]", r"\mathrm{E}[Y(1) - Y(0)]"),
    ("E[Y^{a=1}]", r"\mathrm{E}[Y^{A=1}]"),
    ("E[Y_{A=1}]", r"\mathrm{E}[Y_{A=1}]"),
    ("P(Y(1)=1 or Y(0)=1)", r"P(Y(1) = 1 \cup Y(0) = 1)"),
]


@pytest.mark.parametrize(("query", "latex"), STYLES)
@pytest.mark.parametrize("facts", [None, "P(A=1) = 0.4; P(Y=1|A=1) = 0.7; P(Y=1|A=0) = 0.2"])
def test_bounds_are_typeset_as_they_were_asked(query, latex, facts):
    assert latex in sc.identify(query, BOW, binary=True).latex()
    assert latex in sc.bounds(query, BOW, let=facts, binary=True).latex()


def test_bounds_keep_a_union_and_a_name_in_plain_text_but_not_in_json():
    assert "<= P(Y(1)=1 or Y(0)=1) <=" in sc.bounds("P(Y(1)=1 or Y(0)=1)", BOW, binary=True).text()
    named = sc.bounds("ATE", BOW, let="ATE = E[Y(1) - Y(0)]", binary=True)
    assert "<= ATE <=" in named.text() and named.to_dict()["query"] == "E[Y_{A=1} - Y_{A=0}]"


def test_a_chosen_notation_overrides_the_authors():
    result = run("bounds", "E[Y(1)]", "-g", BOW, "--binary", "--notation", "superscript", "--format", "latex")
    assert "Y^{A=1}" in result.stdout


MODEL = "A := U; Y := A or V; P(U=1) = 0.5; P(V=1) = 0.2; ATE = E[Y(1) - Y(0)]"


@pytest.mark.parametrize(("query", "latex"), STYLES)
def test_a_value_is_typeset_as_it_was_asked(query, latex):
    model = sc.Model(let=MODEL)
    result = model.query(query)
    model.query("P(Y_{A=0}=1)")  # a later query has no say
    assert latex in result.latex()


def test_a_solution_keeps_the_style_in_every_line():
    latex = sc.Model(let=MODEL).query("E[Y^{a=1}]").latex(steps=True)
    assert latex.count("^{A=1}") > 2 and "_{A=1}" not in latex


@pytest.mark.parametrize("query", ["ATE", "Var[Y(0)]", "P(Y(1)=1 or Y(0)=1)"])
def test_a_solution_starts_from_the_query_as_written_and_checks(query):
    solution = sc.Model(let=MODEL).query(query).text(steps=True)
    assert solution.splitlines()[0] == query
    assert {step["verdict"] for step in sc.check(solution, let=MODEL).steps} == {"proved"}
