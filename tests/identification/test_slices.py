"""Sources at explicit values, selected samples, and queries whose terms are blocked one by one."""

from collections import Counter
from itertools import product
from random import Random

import pytest

import symcausal as sc
from tests.common import BACK_DOOR
from tests.oracle import generate
from tests.oracle.brute import holds
from tests.oracle.witnesses import confirm_witness, uses_only

CASE_CONTROL = "X -> Y -> S"


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize(
    ("query", "graph", "source"),
    [
        ("P(Y=1|do(x))", "X -> Y", "P(Y=1,x)"),
        ("P(Y=1|x)", None, "P(Y=1,x)"),
        ("P(Y=1|do(x))", BACK_DOOR, "P(Y=1,x,z)"),
        ("P(Y=1|X=1)", "X -> Y", "P(Y=1,X=1)"),
    ],
)
def test_a_slice_is_no_distribution(query, graph, source, binary):
    result = sc.identify(query, graph, source, binary=binary)
    assert result.verdict == "not_identifiable"
    confirm_witness(result.witness, query, graph, [source])


@pytest.mark.parametrize(
    ("query", "graph", "given", "binary", "formula"),
    [
        ("P(x|Y=1)", "X -> Y", "P(Y=1,x)", False, "P(x|Y=1)"),
        ("P(Y=1|do(x))", "X -> Y", "P(Y=1,x); P(x)", False, "P(Y=1,x) / P(x)"),
        ("P(y|R=1)", "R -> Q; Y -> Q", "P(q,r); P(y|q,R=1)", False, "sum_<q> P(q|R=1) P(y|R=1,q)"),
        ("P(B=1)", None, "P(A=1,B=1); P(A=1|B=1)", False, "P(B=1,A=1) / P(A=1|B=1)"),
        ("P(Y=0|x)", None, "P(Y=1|x)", True, "1 - P(Y=1|x)"),
        ("E[Y|x]", None, "P(Y=1|x)", True, "P(Y=1|x)"),
        ("P(Y=0,x)", None, "P(Y=1,x); P(x)", True, "P(x) - P(Y=1,x)"),
        (
            "P(Y=1|do(x))",
            BACK_DOOR,
            "P(Y=1|x,z); P(Z=1)",
            True,
            "(1 - P(Z=1)) P(Y=1|x,Z=0) + P(Y=1|x,Z=1) P(Z=1)",
        ),
        ("P(T_{K=1}=1,T_{K=0}=0) - P(T_{K=1}=0,T_{K=0}=1)", "K -> T", None, True, "P(T=1|K=1) - P(T=1|K=0)"),
    ],
)
def test_what_explicit_values_give(query, graph, given, binary, formula):
    assert str(sc.identify(query, graph, given, binary=binary).formula) == formula


def test_a_complement_needs_declared_values():
    assert sc.identify("P(Y=0|x)", given="P(Y=1|x)").verdict == "not_identifiable"


@pytest.mark.parametrize(
    "ratio",
    [
        "P(y|x) P(y'|x') / (P(y'|x) P(y|x'))",
        "P(Y=1|do(X=1)) P(Y=0|do(X=0)) / (P(Y=0|do(X=1)) P(Y=1|do(X=0)))",
    ],
)
def test_an_odds_ratio_survives_selection_on_the_outcome(ratio):
    formula = sc.identify(ratio, CASE_CONTROL, "P(x,y|S=1)").formula
    assert all("S=1" in str(term) and "do" not in str(term) for term in formula.terms)
    assert holds(ratio, str(formula), CASE_CONTROL, Random(0))


def test_a_risk_ratio_does_not():
    assert sc.identify("P(y|x) / P(y|x')", CASE_CONTROL, "P(x,y|S=1)").verdict == "not_identifiable"


def test_an_instrument_alone_identifies_no_average_effect():
    graph = "Z -> A -> Y; A <-> Y"
    result = sc.identify("E[Y(A=1) - Y(A=0)]", graph, binary=True)
    confirm_witness(result.witness, "E[Y|do(A=1)] - E[Y|do(A=0)]", graph)


def test_a_selected_variable_changes_what_is_available():
    query, by_covariate = "P(y|do(x))", "dag{Z->X Z->Y X->Y Z->S S[selected]}"
    on_outcome = sc.identify(query, "dag{X->Y Y->S S[selected]}")
    confirm_witness(on_outcome.witness, query, CASE_CONTROL, ["P(x,y|S=1)"])
    assert str(sc.identify(query, "dag{X->Y X->S S[selected]}").formula) == "P(y|x,S=1)"
    assert sc.identify(query, by_covariate).verdict == "not_identifiable"
    assert str(sc.identify(query, by_covariate, "P(z)").formula) == "sum_<z> P(y|x,S=1,z) P(z)"
    with pytest.raises(sc.InputError, match="S=1, which is no declared value"):
        sc.identify(query, by_covariate, let="values S: no, yes")


def random_slice(random, names):
    events = [
        random.choice([name, f"{name.upper()}=1"]) for name in random.sample(names, random.randint(1, 3))
    ]
    cut = random.randint(1, len(events))
    return f"P({','.join(events[:cut])}{'|' * (cut < len(events))}{','.join(events[cut:])})"


def test_random_slices():
    verdicts = Counter()
    for seed, binary in product(range(40), (False, True)):
        random, names = Random(seed), generate.letters(3)
        graph = generate.random_graph(random, 3, 0.8, 0)
        query, *given = (random_slice(random, names) for _ in range(4))
        result = sc.identify(query, graph, given, binary=binary, budget=25)
        verdicts[result.verdict] += 1
        assert "kernel could not" not in (result.limit or "")
        if result:
            assert holds(query, str(result.formula), graph, random, sizes=[(2,)])
            assert uses_only(str(result.formula), given, [name.upper() for name in names])
        elif witness := result.to_dict().get("witness"):
            confirm_witness(witness, query, graph, given)
    assert min(verdicts["identified"], verdicts["not_identifiable"]) > 15
