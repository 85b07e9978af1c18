"""Rules for listed values, complements and means: each name comes from a move, and each proof replays."""

from random import Random

import pytest

import symcausal as sc
from symcausal.rules.calculus import Calculus
from symcausal.rules.direct import by_one_law
from symcausal.rules.proofs import find_proof
from symcausal.rules.replay import located, replayed, replays
from symcausal.rules.steps import Step
from tests.checker.hidden_graphs import open_chains
from tests.common import BACK_DOOR
from tests.oracle.brute import holds

TWO_VALUED = [
    ("P(g) = P(g|H=1) P(H=1) + P(g|H=0) P(H=0)", {"total_probability"}),
    ("P(g) = P(g|H=1) P(H=1) + P(g|H=0) (1 - P(H=1))", {"total_probability", "complement"}),
    ("P(g) = P(g,H=1) + P(g,H=0)", {"marginalization"}),
    ("P(g) = P(g,h) + P(g,h')", {"marginalization"}),
    ("P(g) = P(g|H=1) P(H=1) + P(g,H=0)", {"total_probability", "chain_rule"}),
    ("P(g,H=0) = P(g) - P(g,H=1)", {"complement"}),
    ("P(H=1|g) = P(g|H=1) P(H=1) / (P(g|H=1) P(H=1) + P(g|H=0) P(H=0))", {"bayes", "total_probability"}),
    ("1 - P(G=0,H=0) = P(G=1) + P(H=1) - P(G=1,H=1)", {"inclusion_exclusion"}),
    ("E[G] = P(G=1)", {"substitution"}),
    ("E[G] = E[G|H=1] P(H=1) + E[G|H=0] P(H=0)", {"iterated_expectation"}),
]
ANY_VALUES = [
    ("E[(G - E[G]) (G - E[G])] = E[G G] - E[G] E[G]", {"linearity"}),
    ("E[G G] - 2 E[G] E[G] + E[G] E[G] = E[G G] - E[G] E[G]", {"algebra"}),
    ("E[G H] = E[H E[G|H]]", {"iterated_expectation"}),
    ("E[E[G H|H]] = E[H E[G|H]]", {"linearity"}),
    ("E[(G - E[G|H]) H] = 0", {"linearity", "iterated_expectation"}),
    ("P(g) / (P(g) + P(h)) + P(h) / (P(g) + P(h)) = 1", {"algebra"}),
]


@pytest.mark.parametrize(("line", "rules"), TWO_VALUED + ANY_VALUES)
def test_a_step_is_named_by_moves_that_replay(line, rules):
    binary = (line, rules) in TWO_VALUED
    (step,) = sc.check(line, binary=binary).steps
    assert set(step["rules"]) == rules and step["skipped"] is not None
    left, right = line.split(" = ")
    proof = sc.prove(left, right, binary=binary).proof
    replay = sc.check(proof.worksheet())
    assert {(one["verdict"], one["reason"]) for one in replay.steps} == {("proved", "ok")}
    if "E[" not in line:
        assert all(holds(left, one["expression"], "H -> G", Random(0), sizes=[(2,)]) for one in proof.steps)


def test_cases_may_go_different_ways():
    (step,) = sc.check("E[Y_{A=1}] = E[Y|A=1] P(A=1) + E[Y_{A=1}|A=0] P(A=0)", binary=True).steps
    assert step["rules"] == ["iterated_expectation", "consistency"]


def test_three_values_need_all_three():
    text = "values H: 1, 2, 3\nP(g) = P(g,H=1) + P(g,H=2) + P(g,H=3)\n\nP(H=2) = 1 - P(H=1) - P(H=3)"
    assert [step["rules"] for step in sc.check(text).steps] == [["marginalization"], ["complement"]]


def test_with_no_chain_no_rule_is_named_or_accepted():
    (step,) = sc.check("P(x,y) / (P(x,y) + P(x,z)) + P(z|x) / (P(y|x) + P(z|x)) = 1 by Bayes").steps
    assert (step["verdict"], step["rules"], step["moves"]) == ("proved", [], [])
    assert (step["reason"], step["skipped"]) == ("unrecognised", None)


def test_a_step_has_a_position_and_a_direction():
    there = sc.Derivation("sum_<z> P(y|do(x),z) P(z)", graph=BACK_DOOR).apply("rule 2", "P(y|do(x),z)", "x")
    back = there.apply("rule 2", "P(y|x,z)", "x")
    assert [(step["position"], step["backward"]) for step in back.steps] == [([0, 0], False), ([0, 0], True)]
    directions = [
        sc.prove(*sides).steps[0]["backward"]
        for sides in (("P(a,b)", "P(a|b) P(b)"), ("P(a|b) P(b)", "P(a,b)"))
    ]
    assert directions == [False, True]


def test_a_step_that_is_not_its_rule_does_not_replay():
    start, goal = (sc.parse(text, graph=BACK_DOOR) for text in ("P(y|do(x))", "sum_<z> P(y|x,z) P(z)"))
    first, second, third = steps = find_proof(start.tree, goal.tree, start.setting)
    assert replayed(start.tree, steps, start.setting) == steps
    calculus = Calculus(start.setting)
    for broken in (
        second._replace(rule="rule1"),
        second._replace(position=()),
        second._replace(is_backward=not second.is_backward),
        located(first.expr, second._replace(expr=third.expr)),  # true, but two rules
        located(first.expr, Step(second.expr, "algebra", first.expr, second.expr)),
        located(first.expr, Step(second.expr, "bayes", second.old, second.new)),
    ):
        assert not replays(first.expr, broken, calculus)


ONE_LAW = [
    ("P(y|x)", "sum_<z> P(z,y|x)", ["marginalization"]),
    ("P(y,z|x) P(x)", "P(x) P(z|x) P(y|x,z)", ["chain_rule"]),
    ("sum_<x> P(y|x,z)", "sum_<x> P(y,z|x) / P(z|x)", ["conditional"]),
    ("P(x|y,z)", "P(x|z) P(y|x,z) / P(y|z)", ["bayes"]),
    ("P(y|do(x))", "sum_<z> P(z|do(x)) P(y|do(x),z)", ["total_probability"]),
    ("P(y|do(x))", "sum_<z> P(y|x,z) P(z)", ["total_probability", "rule3", "rule2"]),
]


@pytest.mark.parametrize(("short", "long", "rules"), ONE_LAW)
def test_one_law_is_found_with_no_search_in_either_direction(short, long, rules):
    (chain,) = open_chains(f"graph: {BACK_DOOR}\n{short} = {long} = {short}")
    for link, expected in zip(chain.links, (rules, rules[::-1]), strict=True):
        steps = by_one_law(link.left, link.right, Calculus(chain.setting))
        assert [step.rule for step in steps] == expected
        assert replayed(link.left, steps, chain.setting)


@pytest.mark.parametrize(
    "line",
    [
        "P(y|x) = sum_<z> P(y|x,z) P(z)",
        "P(y|x) = P(y,z|x)",
        "P(y,z) = P(y|z) P(z|x)",
        "P(x|y) = P(y|x) P(y) / P(x)",
        "P(y) P(z) = sum_<z> P(y,z) P(z)",
    ],
)
def test_a_near_miss_is_no_law(line):
    (chain,) = open_chains(f"graph: {BACK_DOOR}\n{line}")
    assert by_one_law(chain.links[0].left, chain.links[0].right, Calculus(chain.setting)) is None
