"""Proofs in the language of the claim, with like steps taken together."""

from random import Random

import pytest

import symcausal as sc
from symcausal.rules.proofs import find_proof
from symcausal.rules.replay import replayed
from tests import estimands as known
from tests.estimands import STANDARD
from tests.oracle import problems
from tests.oracle.brute import holds

MODELS = {
    **known.EXCHANGEABLE,
    "let": ["values A: 0, 1", "e(L) = P(A=1|L)", "m(L) = E[Y|A=1,L]", "n(L) = E[Y|A=0,L]", "function h"],
}
SELECTED_ODDS_RATIO = STANDARD["odds ratio under selection"][2]
CLAIMS = {
    "two-period weighting": (
        "E[I(A0=a0) I(A1=a1) Y / (P(a0|L0) P(a1|a0,L0,L1))]",
        "E[Y(a0,a1)]",
        known.TWO_PERIODS,
    ),
    "three-period weighting": (
        "E[Y(a0,a1,a2)]",
        "E[I(A0=a0) I(A1=a1) I(A2=a2) Y / (P(A0|L0) P(A1|A0,L0,L1) P(A2|A0,A1,L0,L1,L2))]",
        known.THREE_PERIODS,
    ),
    "odds ratio under selection": (SELECTED_ODDS_RATIO, known.ODDS_RATIO, {"graph": "X -> Y -> S"}),
    "odds ratio from counts": (
        "P(x,y|S=1) P(x',y'|S=1) / (P(x,y'|S=1) P(x',y|S=1))",
        "(P(y|x) / P(y'|x)) / (P(y|x') / P(y'|x'))",
        {"assume": "S _||_ X | Y"},
    ),
    "doubly robust": ("E[A (Y - m(L)) / e(L) + m(L)]", "E[Y(1)]", MODELS),
    "doubly robust, any regression": ("E[A (Y - h(L)) / e(L) + h(L)]", "E[Y(1)]", MODELS),
    "doubly robust, any weights": ("E[A (Y - m(L)) / h(L) + m(L)]", "E[Y(1)]", MODELS),
    "doubly robust, rearranged": ("E[Y(1)]", "E[A Y / e(L) - (A - e(L)) / e(L) * h(L)]", MODELS),
    "weighted contrast": ("E[A Y / e(L) - (1 - A) Y / (1 - e(L))]", known.EFFECT, MODELS),
    "doubly robust contrast": (
        "E[A (Y - m(L)) / e(L) + m(L) - (1 - A) (Y - n(L)) / (1 - e(L)) - n(L)]",
        known.EFFECT,
        {**MODELS, "binary": True},
    ),
}


@pytest.mark.parametrize("name", CLAIMS)
def test_a_proof_takes_at_most_ten_steps_and_checks(name):
    left, right, setting = CLAIMS[name]
    proof = sc.prove(left, right, **setting).proof
    assert 0 < len(proof) <= 10 and "do(" not in str(proof)
    assert all(
        (step["verdict"], step["reason"]) == ("proved", "ok") for step in sc.check(proof.worksheet()).steps
    )


@pytest.mark.parametrize("name", STANDARD)
def test_a_standard_estimand_is_derived_in_its_own_language(name):
    query, setting, _ = STANDARD[name]
    proof = sc.identify(query, **setting).proof
    assert 0 < len(proof) <= 10 and ("do(" in query or "do(" not in str(proof))


def test_a_block_is_its_parts_and_each_of_them_replays():
    result = sc.identify(known.EFFECT, **known.CONFOUNDED)
    start, setting = result.query.tree, result.query.setting
    blocks = find_proof(start, result.formula.tree, setting)
    assert [(block.rule, len(block.parts)) for block in blocks] == [
        ("linearity", 0),
        ("iterated_expectation", 2),
        ("independence", 2),
        ("consistency", 2),
        ("algebra", 0),
    ]
    singles = [step for block in blocks for step in block.parts or [block]]
    assert replayed(start, singles, setting) == singles
    assert [condition["x"] for condition in result.steps[2]["conditions"]] == [["Y_{A=1}"], ["Y_{A=0}"]]


def test_random_proofs_in_potential_outcomes_are_true_line_by_line():
    lengths = []
    for seed in range(30):
        random = Random(seed)
        graph = problems.graph_text(*problems.all_ancestors(random, 4 + seed % 2))
        if result := sc.identify("P(y_{x})", graph):
            lines = [step["expression"] for step in result.steps]
            assert all(
                "do(" not in line and holds("P(y_{x})", line, graph, random, sizes=[(2,)], structural=True)
                for line in lines
            )
            lengths.append(len(lines))
    assert len(lengths) > 10 and max(lengths) > 5


def test_pure_probability_is_unfolded_with_no_do():
    graph = "A -> B -> D -> E; A -> C -> D"
    proof = sc.prove("P(e,b) P(a|b,c)", "sum_<d> P(e|d) P(d|b) P(b) P(b|a) P(c|a) P(a) / P(b,c)", graph).proof
    assert len(proof) and "do(" not in str(proof)
