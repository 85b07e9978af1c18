from collections import Counter
from random import Random

import pytest

import symcausal as sc
from tests.oracle import generate
from tests.oracle.brute import Diagram, holds

QUERY = "P(y|do(x))"


def summary(result):
    return [
        (each["kind"], each["edge"] or each["source"] or ",".join(each["variables"]))
        for each in result.advice
    ]


@pytest.mark.parametrize(
    ("query", "graph", "advice"),
    [
        (QUERY, "X -> Y; X <-> Y", [("rule_out", "X <-> Y"), ("bounds", "")]),
        (QUERY, "U -> X -> Y; U -> Y; V -> X; V -> Y; latent U, V", [("measure", "U,V"), ("bounds", "")]),
        (
            QUERY,
            "X -> Z -> Y; X <-> Z",
            [("randomize", "P(z|do(x))"), ("rule_out", "X <-> Z"), ("bounds", "")],
        ),
        ("P(y)", "Y -> R; missing Y by R", [("rule_out", "Y -> R")]),
        ("P(y|do(x=g(C)))", "X -> Y; X <-> C; C <-> Y", [("rule_out", "X <-> C"), ("rule_out", "Y <-> C")]),
    ],
)
def test_advice_is_never_the_query_or_its_denial(query, graph, advice):
    assert summary(sc.identify(query, graph=graph)) == advice


def test_following_the_advice_gives_a_right_formula():
    kinds = Counter()
    for seed in range(60):
        graph = generate.random_graph(Random(seed), 5, 0.55, 0.15, 0.3)
        diagram = Diagram(graph)
        seen = [name for name in sc.Graph(graph).diagram.names if name not in diagram.latent]
        query = f"P({seen[-1].lower()}|do({seen[-2].lower()}))"
        for advice in sc.identify(query, graph=graph).advice:
            kinds[advice["kind"]] += 1
            ends, given = set(advice["variables"]), None
            gone = [f"latent {name}" for name in ends] if advice["kind"] == "measure" else []
            if advice["edge"]:
                gone = [advice["edge"], " <-> ".join(advice["variables"][::-1]) * ("<->" in advice["edge"])]
            if advice["source"]:
                given = [f"P({','.join(seen).lower()})", advice["source"]]
            if advice["kind"] != "bounds":
                changed = "; ".join(part for part in graph.split("; ") if part not in gone)
                formula = sc.identify(query, graph=changed, given=given).formula
                assert holds(query, str(formula), changed, Random(0), sizes=[(2,)]) and str(formula) != query
    assert kinds["measure"] > 1 and kinds["rule_out"] > 5


@pytest.mark.parametrize(
    ("query", "instance"),
    [("P(y'_{x'}|x,y)", "P(Y_{X=0}=0|X=1,Y=1)"), ("P(y_x,y'_{x'})", "P(Y_{X=1}=1,Y_{X=0}=0)")],
)
def test_a_books_letters_for_true_and_false_get_the_formula_at_those_values(query, instance):
    options = {"graph": "X -> Y", "assume": "Y(X=1) >= Y(X=0)", "binary": True}
    first = sc.identify(query, **options).advice[0]
    assert first["kind"] == "values"
    assert first["text"].endswith(f"at x=1, x'=0, y=1, y'=0 it is {sc.identify(instance, **options).formula}")


def test_a_coefficient_is_not_its_own_formula_in_an_incomplete_sample():
    options = {"let": "constant b", "assume": "Y = b X + U"}
    confounded = sc.identify("b", "X -> Y; U -> X; U -> Y; latent U; R; missing Y by R", **options)
    assert confounded.verdict == "undecided"
    selected = sc.identify("b", "X -> Y; U -> Y; latent U; Y -> S; selected S", **options)
    assert summary(selected) == [("rule_out", "Y -> S")]


def test_an_assumption_may_name_a_latent_variable():
    result = sc.identify("E[Y(X=1)]", "U -> X -> Y; U -> Y; latent U", assume="Y(x) _||_ X | U")
    assert result.verdict == "not_identifiable" and ("measure", "U") in summary(result)


def test_advice_in_a_batch():
    (answer,) = sc.batch([{"query": QUERY, "graph": "U -> X -> Y; U -> Y; latent U"}])
    assert answer["advice"][0]["text"] == "it would be enough to measure U, for every unit"
