from random import Random

import pytest

import symcausal as sc
from symcausal.rules.catalog import RULES
from tests.common import BACK_DOOR, BOW, FRONT_DOOR
from tests.oracle import generate
from tests.oracle.brute import holds

CHAIN = "W -> Z -> X -> Y"


@pytest.mark.parametrize(
    ("rule", "variables", "before", "after"),
    [
        ("independence", "z", "P(y|x,z)", "P(y|x)"),
        ("rule1", "w", "P(y|do(x),w)", "P(y|do(x))"),
        ("rule2", "x", "P(y|do(x))", "P(y|x)"),
        ("rule3", "x", "P(z|do(x))", "P(z)"),
    ],
)
def test_the_do_calculus_in_both_directions(rule, variables, before, after):
    there = sc.Derivation(before, graph=CHAIN).apply(rule, variables=variables)
    back = there.apply(rule, variables=variables)
    assert [step["expression"] for step in back.steps] == [after, before]
    assert len(there) == 1


@pytest.mark.parametrize(
    ("rule", "variables", "before", "after"),
    [
        ("chain_rule", "x", "P(y,x|do(z))", "P(y|do(z),x) P(x|do(z))"),
        ("conditional", "x", "P(y|z,x)", "P(y,x|z) / P(x|z)"),
        ("bayes", "x", "P(y|z,x)", "(P(x|z,y) P(y|z)) / P(x|z)"),
        ("marginalization", "z,w", "P(y|x)", "sum_<z,w> P(y,z,w|x)"),
        ("total_probability", "z", "P(y|x)", "sum_<z> P(y|x,z) P(z|x)"),
        ("truncated_factorization", "", "P(y,w|do(z))", "sum_<x> P(y|x) P(x|z) P(w)"),
    ],
)
def test_the_laws_in_both_directions(rule, variables, before, after):
    there = sc.Derivation(before, graph=CHAIN).apply(rule, variables=variables)
    assert [str(there.expression), str(there.apply(rule, backward=True).expression)] == [after, before]
    assert str(sc.Derivation(before, graph=CHAIN).apply(rule, to=after).expression) == after


def test_moving_and_merging_sums():
    start = sc.Derivation("sum_<z,x> P(z) P(y|x) P(x|z)")
    moved = start.apply("algebra", variables="x")
    assert str(moved.expression) == "sum_<z> P(z) sum_<x> P(y|x) P(x|z)"
    assert moved.apply("algebra", backward=True).expression == start.expression
    assert str(sc.Derivation("(sum_x P(x)) sum_x P(y|x)").apply("merge sums", backward=True).expression) == (
        "sum_<x,x'> P(x) P(y|x')"
    )


def test_the_front_door_derivation_replays_as_a_worksheet():
    derivation = (
        sc.Derivation("P(y|do(x))", graph=FRONT_DOOR)
        .apply("total probability", variables="z")
        .apply("rule 2", "P(z|do(x))", "x")
        .apply("rule 2", "P(y|do(x),z)", "z")
        .apply("rule 3", "P(y|do(x,z))", "x")
        .apply("total probability", "P(y|do(z))", "x")
        .apply("rule 2", "P(y|do(z),x')", to="P(y|z,x')")
        .apply("rule 3", "P(x'|do(z))")
    )
    assert str(derivation.expression) == "sum_<z> (sum_<x'> P(y|z,x') P(x')) P(z|x)"
    assert derivation.steps[2]["condition"] == {
        "x": ["Y"],
        "y": ["Z"],
        "given": ["X"],
        "cut_into": ["X"],
        "cut_out_of": ["Z"],
    }
    replay = sc.check(derivation.worksheet())
    assert [(step["rules"], step["reason"]) for step in replay.steps] == [
        ([s["rule"]], "ok") for s in derivation.steps
    ]


def test_a_forbidden_rule_gives_the_open_path():
    with pytest.raises(sc.RuleError, match="open path: X <- Z -> Y") as caught:
        sc.Derivation("P(y|do(x))", graph=BACK_DOOR).apply("rule2", variables="x")
    assert caught.value.condition.cut_out_of == ("X",)
    assert caught.value.advice == "condition on Z first"


@pytest.mark.parametrize(
    ("start", "arguments", "options", "cause"),
    [
        ("P(y|do(x))", ["truncated_factorization"], {}, "X <-> Y"),
        ("P(y|do(x))", ["rule 9"], {}, "unknown rule"),
        ("P(y|do(x))", ["rule2", "P(y|x)"], {}, "is not in"),
        ("P(y) P(y)", ["marginalization", "P(y)", "x"], {}, "occurs 2 times"),
        ("P(y)", ["bayes"], {}, "needs some of the observations"),
        ("P(y|x)", ["marginalization", None, "x"], {}, "doesn't mention"),
        ("P(y|x) P(y)", ["chain_rule"], {}, "doesn't shorten"),
        ("P(y|x)", ["algebra"], {"to": "P(x,y) / P(x)"}, "doesn't turn"),
        ("P(y|do(x))", ["rule3"], {"to": "P(y|x)"}, "doesn't turn"),
    ],
)
def test_a_rule_that_does_not_fit_says_why(start, arguments, options, cause):
    with pytest.raises(sc.InputError, match=cause):
        sc.Derivation(start, graph=BOW).apply(*arguments, **options)


def test_a_new_sum_captures_nothing():
    derivation = sc.Derivation("P(y) P(y) P(x)").apply("total_probability", "P(y)", "x", occurrence=2)
    assert str(derivation.expression) == "P(y) (sum_<x'> P(y|x') P(x')) P(x)"


def test_a_rule_applies_just_when_the_equation_is_true():
    outcomes = set()
    for seed in range(500):
        random = Random(seed)
        graph, names = generate.random_graph(random, 4), generate.letters(4)
        before = generate.random_term(random, names)
        after = generate.rewritten(random, before, names, guess=True)
        if before == after:
            continue
        same_actions, same_size = (
            set(before.do) == set(after.do),
            set(before.do + before.given) == set(after.do + after.given),
        )
        rule = "rule1" if same_actions else "rule2" if same_size else "rule3"
        try:
            applies = bool(sc.Derivation(str(before), graph=graph).apply(rule, to=str(after)))
        except sc.RuleError as error:
            assert error.path is not None
            applies = False
        assert applies == holds(str(before), str(after), graph, random, sizes=[(2,)])
        outcomes.add((rule, applies))
    assert len(outcomes) == 6


@pytest.mark.parametrize(
    "rule", [rule for rule in RULES.values() if rule.statement], ids=lambda rule: rule.name
)
def test_each_documented_statement_is_recognised_as_its_rule(rule):
    graphs = {
        "rule1": "Z -> X -> Y; W -> Y",
        "rule2": "X -> Y; Z -> Y; W -> Y",
        "rule3": "Z -> X -> Y; W -> Y",
    }
    graphs |= {"independence": "Z -> W -> Y", "truncated_factorization": BACK_DOOR}
    (step,) = sc.check(
        f"{rule.statement} by {rule.title}", graph=graphs.get(rule.name), binary="=0" in rule.statement
    ).steps
    assert (step["verdict"], step["rules"], step["reason"]) == ("proved", [rule.name], "ok")
