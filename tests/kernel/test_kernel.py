from random import Random

import pytest

import symcausal as sc
from tests import soundness
from tests.cases import each
from tests.common import BACK_DOOR, BOW, FRONT_DOOR
from tests.oracle import generate
from tests.oracle.brute import confirm_counterexample, holds


def assert_verdict(left, right, is_true, **setting):
    result = sc.equal(left, right, **setting).to_dict()
    assert result["verdict"] == ("proved" if is_true else "refuted")
    if not is_true:
        confirm_counterexample(result["counterexample"], result["left"], result["right"], **setting)
    return result


@each("pitfalls")
def test_pitfalls(row):
    assert_verdict(row["left"], row["right"], row["holds"], graph=row["graph"])


@pytest.mark.parametrize("kind", soundness.KINDS)
def test_random_equations_get_no_wrong_verdict(kind):
    verdicts, wrong, undecided = soundness.tally(kind, 150, 0)
    assert not wrong
    assert len(undecided) <= 2, undecided
    assert min(verdicts["proved"], verdicts["refuted"]) > (15 if kind is soundness.with_algebra else 22)


@pytest.mark.parametrize("kind", soundness.SLOW_KINDS)
def test_slower_kinds_get_no_wrong_verdict(kind):
    verdicts, wrong, undecided = soundness.tally(kind, 50, 1000)
    assert not wrong
    is_harder = kind in (soundness.with_a_graph_and_assumptions, soundness.with_two_valued_treatments)
    assert len(undecided) <= (4 if is_harder else 2), undecided
    assert min(verdicts["proved"], verdicts["refuted"]) > 7


def test_terms_that_agree_in_every_model_are_proved_equal():
    """Pairs drawn at random, so not related by any rewriting that the kernel might mirror."""
    agreeing = 0
    for seed in range(12):
        random = Random(seed)
        graph = generate.random_graph(random, 4)
        terms = [generate.random_term(random, generate.letters(4)) for _ in range(30)]
        for first, second in (
            (a, b) for a in terms for b in terms if str(a) < str(b) and a.outcomes == b.outcomes
        ):
            is_true = holds(str(first), str(second), graph, random, sizes=[(2,)])
            agreeing += is_true
            assert_verdict(str(first), str(second), is_true, graph=graph)
    assert agreeing > 45


@pytest.mark.parametrize(
    ("left", "right", "is_true"),
    [
        ("P(x|do(x))", "1", True),
        ("P(x'|do(x))", "0", True),
        ("sum_<x'> P(x'|do(x)) P(y|x')", "P(y|x)", True),
        ("sum_<x'> P(x,x')", "0", False),
        ("P(x,X=1)", "0", False),
        ("P(X=0,X=1)", "0", True),
        ("sum_<x,x'> P(x) P(x')", "1", True),
        ("sum_<x,x'> P(y|x) P(z|x') P(x')", "sum_<x,x'> P(y|x') P(z|x) P(x)", True),
        ("sum_<x,x'> P(y|x) P(z|x') P(x')", "sum_<x,x'> P(y|x) P(z|x') P(x)", False),
        ("(sum_<x> P(y|x))^2", "sum_<x> P(y|x)^2", False),
        ("sum_<x> 1", "sum_<z> 1", False),
        ("sum_<x> 1", "2", False),
        ("sum_<z> (P(y|z) - P(x|z)) P(z)", "P(y) - P(x)", True),
        ("P(x) / (P(x) + P(y)) + P(y) / (P(x) + P(y))", "1", True),
        ("1 / (1 + P(x)) - 1 / (2 + P(x))", "1 / ((1 + P(x)) (2 + P(x)))", True),
        ("sum_<z> (P(x,z) + P(y,z)) / (P(x|z) + P(y|z))", "1", True),
        ("0.1 + 0.2", "3/10", True),
        ("E[Y|do(x)]", "sum_<z> E[Y|x,z] P(z)", True),
        ("E[Y|do(x)]", "E[Y|x]", False),
        ("E[Y Y]", "E[Y]", False),
        ("P(y|do(x))", "sum_<z> P(x,y,z) / P(x|z)", True),
        ("P(Y=high|do(X=on))", "P(Y=high|X=on)", False),
    ],
)
def test_what_equality_claims(left, right, is_true):
    assert_verdict(left, right, is_true, graph=BACK_DOOR)


def test_an_iterated_expectation():
    assert sc.equal("E[E[Y|x,Z]]", "E[Y|do(x)]", graph=BACK_DOOR)
    assert sc.equal("E[E[Y|x,Z]|x]", "E[Y|x]", graph=BACK_DOOR)


@pytest.mark.parametrize(
    ("left", "right", "graph"),
    [
        ("P(X=0)", "1 - P(X=1)", None),
        ("P(y|X=0) P(X=0) + P(y|X=1) P(X=1)", "P(y)", "X -> Y"),
        ("P(y_{x}|x')", "(P(y|do(x)) - P(x,y)) / P(x')", BOW),
        ("E[Y]", "P(Y=1)", None),
    ],
)
def test_some_identities_need_two_values(left, right, graph):
    assert_verdict(left, right, True, graph=graph, binary=True)
    assert_verdict(left, right, False, graph=graph)


@pytest.mark.parametrize(
    ("assume", "claim", "is_true"),
    [
        (["X _||_ Y, W | Z"], "P(x|y,z,w) = P(x|z,w)", True),
        (["X _||_ Y | Z", "X _||_ W | Y, Z"], "P(x,w|z) = P(x|z) P(w|z)", True),
        (["X _||_ Y | Z", "X _||_ Z | Y"], "P(x|y) = P(x)", True),
        (["A _||_ C | B, D", "B _||_ D | A, C"], "P(a|b,c,d) P(b|a,c,d) = P(a|b,d) P(b|a,c)", True),
        (["X _||_ Y | Z"], "sum_<z> P(x|z) P(y,z) = P(x,y)", True),
        (["X _||_ Y | Z"], "P(x|y) = P(x)", False),
        (["X _||_ Y", "X _||_ Z"], "P(x|y,z) = P(x)", False),
    ],
)
def test_assumed_independencies(assume, claim, is_true):
    assert_verdict(*claim.split(" = "), is_true, assume=assume)


def test_a_graph_and_assumptions_together():
    assert_verdict("P(y|do(x))", "P(y|x)", True, graph=BACK_DOOR, assume=["X _||_ Z"])
    assert_verdict("P(y|do(x))", "P(y)", False, graph=BACK_DOOR, assume=["X _||_ Z"])


def test_a_latent_variable_may_appear_in_a_derivation():
    graph = "X -> Z -> Y; U -> X; U -> Y; latent U"
    assert_verdict("sum_<u> P(y|x,u) P(u)", "sum_<z> P(z|x) sum_<x'> P(y|x',z) P(x')", True, graph=graph)


def test_a_counterexample_keeps_only_the_edges_that_it_needs():
    graph = FRONT_DOOR + "; " + "; ".join(f"V{i} -> V{i + 1}; V{i} -> Y" for i in range(8))
    model = assert_verdict("P(y|do(x))", "P(y|x)", False, graph=graph)["counterexample"]["model"]
    assert sum(len(table["parents"]) for table in model["tables"].values()) == 2
    assert all(len(values) == 2 for values in model["values"].values())


@pytest.mark.parametrize(
    ("left", "limit"),
    [
        ("P(y|x,x')", "probability zero"),
        ("1 / (P(x) - sum_<y> P(x,y))", "probability zero"),
        ("sum_<z> " + " ".join(f"(P(a{i}|z) + P(b{i}|z))" for i in range(70)), "more than"),
    ],
    ids=range(3),
)
def test_undecided_names_its_limit(left, limit):
    result = sc.equal(left, "P(y|x)")
    assert (result.verdict, result.exit_status) == ("undecided", 3)
    assert limit in result.limit


def test_an_observed_independence_says_nothing_of_interventions():
    assert sc.equal("P(y|do(x))", "P(y)", assume="X _||_ Y").verdict != "proved"


def test_parsed_expressions_are_judged_like_their_text():
    assert sc.equal(sc.parse("P(~X)"), sc.parse("1 - P(X)"))
    assert sc.equal(*(sc.parse(own, graph=BACK_DOOR) for own in ("P(y|do(x))", "sum_z P(y|x,z) P(z)")))
