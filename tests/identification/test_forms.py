"""Formulas as textbooks write them, as sums, nested expectations and weighted means."""

import pickle
from random import Random

import pytest

import symcausal as sc
from tests import estimands as known
from tests.common import run
from tests.estimands import STANDARD
from tests.oracle import problems
from tests.oracle.brute import holds

TREATED = "E[Y(1) - Y(0)|A=1]"


@pytest.mark.parametrize("name", STANDARD)
def test_standard_estimands(name):
    query, setting, formula = STANDARD[name]
    assert str(sc.identify(query, **setting).formula) == formula


@pytest.mark.parametrize(
    ("query", "setting", "nested", "weighted"),
    [
        (
            known.EFFECT,
            known.CONFOUNDED,
            "E[E[Y|A=1,L] - E[Y|A=0,L]]",
            "E[(I(A=1) Y) / P(A=1|L)] - E[(I(A=0) Y) / P(A=0|L)]",
        ),
        (
            TREATED,
            known.EXCHANGEABLE,
            "E[Y|A=1] - E[E[Y|A=0,L]|A=1]",
            "E[Y|A=1] - (1 / P(A=1)) E[(I(A=0) Y P(A=1|L)) / P(A=0|L)]",
        ),
        (
            "E[Y(a0,a1)]",
            known.TWO_PERIODS,
            "E[E[E[Y|a0,a1,L0,L1]|a0,L0]]",
            "E[(I(A0=a0) I(A1=a1) Y) / (P(a0|L0) P(a1|a0,L0,L1))]",
        ),
        (
            "E[Y(a,M(a'))]",
            known.MEDIATED_WITH_COVARIATES,
            "E[E[E[Y|a,M,C]|a',C]]",
            "E[(I(A=a) Y P(M|a',C)) / (P(a|C) P(M|a,C))]",
        ),
        ("E[Y(a)]", known.FRONT_DOOR, "E[sum_<m> P(m|a) E[Y|A,m]]", "E[(Y P(M|a)) / P(M|A)]"),
        (
            "E[pain|do(dose)]",
            {"graph": "age -> dose -> pain; age -> pain"},
            "E[E[Pain|dose,Age]]",
            "E[(I(Dose=dose) Pain) / P(dose|Age)]",
        ),
    ],
)
def test_the_other_forms_and_their_proofs(query, setting, nested, weighted):
    for form, formula in (("expectation", nested), ("weighting", weighted)):
        result = sc.identify(query, **setting, form=form)
        assert str(result.formula) == formula
        assert len(result.proof) <= 10 and sc.check(result.worksheet())


@pytest.mark.parametrize("form", ["expectation", "weighting"])
def test_a_form_has_the_value_of_the_query_in_random_models(form):
    changed = 0
    for seed in range(70):
        random = Random(seed)
        graph = problems.graph_text(*problems.all_ancestors(random, 5))
        if result := sc.identify("P(y|do(x))", graph, form=form):
            assert holds("P(y|do(x))", str(result.formula), graph, random, sizes=[(2,)])
            changed += "E[" in str(result.formula)
    assert changed > 10


def test_weights_keep_to_the_given_distributions():
    formula = sc.identify("E[Y(A=1)|S=0]", **known.TRIAL, form="weighting").formula
    assert "P(L|S=0)" in str(formula) and "P(S=" not in str(formula)


def test_a_form_that_would_not_read_back_is_declined():
    result = sc.identify("P(y|do(x))", "年齢 -> X -> Y; 年齢 -> Y", form="expectation")
    assert str(result.formula).startswith("sum_") and "no expectation form was found" in str(result)
    with pytest.raises(sc.InputError, match="unknown form"):
        sc.identify("P(y|do(x))", "X -> Y", form="ipw")


def test_the_users_names_are_kept_and_read_back():
    options = {**known.CONFOUNDED, "let": ["e(L) = P(A=1|L)", "values A: 0, 1"]}
    result = sc.identify(known.EFFECT, **options, form="weighting")
    assert str(result.formula) == "E[(A Y) / e(L)] - E[((1 - A) Y) / (1 - e(L))]"
    assert sc.equal(result.query, result.formula, let="values A: 0, 1") and sc.check(result.worksheet())
    assert r"With $e(l) = P(A=1 \mid l)$" in result.latex() and r"\mathrm{E}[Y(1) - Y(0)]" in result.latex()
    assert pickle.loads(pickle.dumps(result)).latex() == result.latex()


def test_a_treatment_is_left_out_only_where_it_is_plain():
    def first_line(graph):
        arguments = ["E[Y_{A=1}]", "-g", graph, "--notation", "parentheses", "--form", "expectation"]
        return run("identify", *arguments).stdout.splitlines()[0]

    assert first_line("L -> A -> Y; L -> Y") == "identified: E[Y(1)] = E[E[Y|A=1,L]]"
    assert "Y(A=1)" in sc.identify("E[Y(A=1)|S=0]", **known.TRIAL).latex()
    assert "Y^{A=1}" in sc.identify("E[Y^{a=1}]", **known.CONFOUNDED).latex()


def test_a_mean_has_the_names_and_alternatives_of_its_distribution():
    found = sc.identify("E[Y|do(X=1)]", "X <- A -> B -> Y; X -> Y").alternatives
    assert sorted((each["name"], each["set"], each["formula"]) for each in found[:2]) == [
        ("back-door", [name.upper()], f"sum_<{name}> E[Y|X=1,{name}] P({name})") for name in "ab"
    ]


def test_simplify_keeps_the_users_notation():
    short = sc.simplify("E[Y(1)|l] P(A=1,l) / P(l)", assume="Y(a) _||_ A", let="e(L) = P(A=1|L)")
    assert short.latex() == r"\mathrm{E}[Y(1) \mid l]\, e(l)"


def test_no_formula_opens_with_a_needless_minus():
    assert str(sc.simplify("-(P(a,b) / P(b) - P(c)) / P(d)")) == "(P(c) - P(a|b)) / P(d)"


def test_a_long_formula_for_one_effect_simplifies_to_that_effects_formula():
    graphs = (problems.graph_text(*problems.all_ancestors(Random(seed), 30)) for seed in range(20))
    graph, raw = next((g, found) for g in graphs if (found := sc.identify("P(y|do(x))", g, raw=True)))
    assert len(raw.formula.terms) > 20
    assert len(sc.simplify(raw.formula).terms) == len(sc.identify("P(y|do(x))", graph).formula.terms)
