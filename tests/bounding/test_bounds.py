import json
from fractions import Fraction

import pytest

import symcausal as sc
from symcausal.base.errors import Budget, LimitReached
from symcausal.bounding.program import LinearProgram
from tests.bounding.confirm import confirm_attained, ends_in, facts_of
from tests.cases import each, rows
from tests.common import BOW, run
from tests.oracle.brute import Model

INSTRUMENT = "Z -> X -> Y; X <-> Y"
RISK, EFFECT = "P(Y=1|do(X=1))", "P(Y=1|do(X=1)) - P(Y=1|do(X=0))"
JOINT = {"P(X=0,Y=0)": "7/20", "P(X=0,Y=1)": "3/20", "P(X=1,Y=0)": "1/10", "P(X=1,Y=1)": "2/5"}
COUNTS = "X,Y,count\n0,0,35\n0,1,15\n1,0,10\n1,1,40\n"


def asked(row, **further):
    options = {name: row[name] for name in ("graph", "assume", "given")}
    return sc.bounds(row["query"], binary=True, **options, **further).to_dict()


@each("bounds", lambda row: row["lower"])
def test_published_bounds_with_numbers_and_without(row):
    found = asked(row, let=facts_of(row["data"]))
    assert (found["verdict"], found["lower"], found["upper"]) == ("bounded", row["lower"], row["upper"])
    model, _ = confirm_attained(found, row["query"], row["graph"], row["data"], row["assume"])
    assert ends_in(model, asked(row)) == ends_in(model, found)


def test_the_instrumental_inequality():
    (row,) = rows("bounds", lambda row: not row["lower"])
    found = asked(row, let=facts_of(row["data"]))
    assert (found["verdict"], found["lower"], found["models"]) == ("infeasible", None, None)
    assert (found["inequality"], found["observed"]) == ("P(T=0,O=0|K=0) + P(T=0,O=1|K=1) <= 1", "31/20")


def test_formulas_are_those_of_the_literature():
    pearl = sc.bounds(EFFECT, INSTRUMENT)
    assert (len(pearl.lower), len(pearl.upper)) == (8, 8)
    assert "P(X=0,Y=0|Z=0) + P(X=1,Y=1|Z=1) - 1" in pearl.lower
    necessity = sc.bounds("P(y'_{x'}|x,y)", BOW, given=["P(x,y)", "P(y|do(x))"], binary=True)
    assert necessity.lower == ["0", "(P(y) - P(y|do(x'))) / P(x,y)"]
    assert necessity.upper == ["1", "(P(y'|do(x')) - P(x',y')) / P(x,y)"]


@pytest.mark.parametrize(
    "numbers",
    [
        {"model": COUNTS},
        {"let": "P(X=1) = 0.5; P(Y=1|X=1) = 0.8"},
        {"let": "P(X=1) = 0.5; E[Y|X=1] = 0.8"},
        {"model": "X := U; Y := V and X\nlet P(U=1) = 0.5; P(V=1) = 0.8\n"},
    ],
)
def test_each_way_to_give_numbers(numbers):
    assert sc.bounds(RISK, BOW, **numbers).interval == (Fraction(2, 5), Fraction(9, 10))


@pytest.mark.parametrize(
    ("query", "graph", "assume", "lower", "upper"),
    [
        (RISK, "latent U; U -> X -> Y; U -> Y", [], "2/5", "9/10"),
        (RISK, "latent U, M; U -> X -> M -> Y; U -> Y", [], "2/5", "9/10"),
        (RISK, BOW, ["Y_{X=1} _||_ X"], "4/5", "4/5"),
        (RISK, BOW, ["E[Y_{X=1}|X=1] >= E[Y_{X=1}|X=0]"], "2/5", "4/5"),
        (EFFECT, BOW, ["Y_{X=1} >= Y_{X=0}", "P(Y=1|do(X=0)) <= 0.2"], "7/20", "3/4"),
        ("P(Y=1|do(X=1)) / P(Y=1|do(X=0))", BOW, [], "8/13", "6"),
        ("E[Y_{X=1} - Y_{X=0}|X=1]", BOW, [], "-1/5", "4/5"),
    ],
)
def test_assumptions_latent_variables_and_ratios(query, graph, assume, lower, upper):
    found = sc.bounds(query, graph, assume=assume, let=facts_of(JOINT), binary=True).to_dict()
    assert (found["lower"], found["upper"]) == (lower, upper)
    confirm_attained(found, query, graph, JOINT, assume)


def test_a_product_of_two_mechanisms_is_sharp_and_said_not_to_be_linear():
    graph, query = "X -> M -> Y", "P(Y_{X=1}=1,Y_{X=0}=0)"
    data = {"P(M=1|X=1)": "4/5", "P(M=1|X=0)": "1/5", "P(Y=1|M=1)": "4/5", "P(Y=1|M=0)": "1/5"}
    found = sc.bounds(query, graph, let=facts_of(data)).to_dict()
    assert (found["lower"], found["upper"], found["linear"]) == ("9/25", "17/25", False)
    confirm_attained(found, query, graph, data)
    assert "isn't linear" in sc.bounds(query, graph).limit


@pytest.mark.parametrize("graph", [f"{INSTRUMENT}; Z <-> X", "Z <-> X; X -> Y; X <-> Y"])
def test_an_instrument_that_shares_a_cause_with_the_treatment(graph):
    (row,) = rows("bounds", lambda row: row["id"] == "bounds-iv-lipid")
    data = {term.translate(str.maketrans("KTO", "ZXY")): value for term, value in row["data"].items()}
    found = sc.bounds(EFFECT, graph, let=facts_of(data)).to_dict()
    assert (found["lower"], found["upper"]) == (row["lower"], row["upper"])
    confirm_attained(found, EFFECT, graph, data)


def test_an_outcome_that_causes_its_own_missingness():
    data = {"P(Y=1,R=1)": "3/10", "P(Y=0,R=1)": "1/2"}
    found = sc.bounds("P(Y=1)", "Y -> R; missing Y by R", let=facts_of(data)).to_dict()
    assert (found["lower"], found["upper"], found["linear"]) == ("3/10", "1/2", False)
    model, _ = confirm_attained(found, "P(Y=1)", "Y -> R", data)
    assert ends_in(model, sc.bounds("P(Y=1)", "Y <-> R; missing Y by R").to_dict()) == ends_in(model, found)


def test_a_bound_that_may_be_loose_is_not_called_sharp():
    graph = "latent U; U -> X -> Y; U -> Y"
    found = sc.bounds(EFFECT, graph, let=["values U: 0, 1", *facts_of(JOINT)])
    assert (found.verdict, found.sharp, found.lower, found.exit_status) == ("undecided", False, None, 3)
    assert found.outer == {"lower": "-1/4", "upper": "3/4"}
    assert "isn't linear" in found.limit


def test_a_bound_that_is_only_approached_or_is_infinite():
    strict = sc.bounds(RISK, BOW, assume="P(Y=1|do(X=1)) < 0.5", let=facts_of(JOINT))
    assert (strict.upper, strict.models[1]) == ("1/2", None)
    assert Model(strict.models[0]).evaluate(RISK, {}) == Fraction(2, 5)
    ratio = sc.bounds("P(Y=1|do(X=1)) / P(Y=1|do(X=0))", BOW, let="P(X=1) = 0.5; P(X=1,Y=1) = 0.4")
    assert (ratio.lower, ratio.upper) == ("2/5", "inf")


@pytest.mark.parametrize(
    ("graph", "further", "inequality"),
    [
        (BOW, {"let": "P(Y=1|do(X=1)) = 0.3"}, "P(Y=0|do(X=1)) + P(X=1,Y=1) <= 1"),
        ("X -> Y", {"assume": "Y_{X=1} <= Y_{X=0}"}, "P(Y=0|X=0) - P(Y=0|X=1) <= 0"),
    ],
)
def test_numbers_that_contradict_are_an_answer(graph, further, inequality):
    found = sc.bounds(RISK, graph, model=COUNTS, **further)
    assert (found.verdict, found.exit_status) == ("infeasible", 1)
    assert found.inequality == inequality


@pytest.mark.parametrize(
    ("query", "fact", "assume"),
    [
        ("P(Y=1|do(X=1))", "P(Y=1|X>0) = 0.5", None),
        ("P(Y=1|do(X=1))", "P(Y=1|X!=0) = 0.5", None),
        ("P(Y=1|do(X=1))", "P(X=1) = 0.5", "P(Y=1|do(X=1)) / P(Y=1|do(X=0)) = 2"),
        ("P(Y=1|X>0)", "P(Y=1|X=0) = 0.5", None),
    ],
)
def test_a_divisor_that_can_be_zero_does_not_make_the_data_infeasible(query, fact, assume):
    assert sc.bounds(query, BOW, let=fact, assume=assume, binary=True).interval == (0, 1)


def test_formulas_need_a_strict_inequality_to_be_possible():
    assert sc.bounds("P(Y=1|do(X=1))", BOW, assume="P(Y=1|do(X=1)) > 1", binary=True).verdict == "infeasible"


def test_a_letter_is_not_true_in_the_query_and_any_value_in_an_assumption():
    with pytest.raises(sc.InputError, match="every value in an assumption"):
        sc.bounds("P(y'_{x'}|x,y)", BOW, assume="P(y'_{x},y_{x'}) = 0", binary=True)


def test_a_large_problem_is_refused_with_its_size():
    found = sc.bounds(EFFECT, BOW, let=f"values Y: {', '.join(map(str, range(200)))}")
    assert found.verdict == "undecided"
    assert "80,000 response types" in found.limit


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "need a graph"),
        ({"graph": BOW, "assume": "Y <= 10"}, "values of Y"),
        ({"graph": BOW, "let": "P(X=1) = p"}, "not parameters"),
        ({"graph": f"{BOW}; W -> Y", "let": "E[W] = 7"}, "values of W"),
        ({"graph": BOW, "let": "P(X=0) = 1"}, "has no value"),
    ],
)
def test_bad_questions(options, message):
    with pytest.raises(sc.InputError, match=message):
        sc.bounds("P(Y_{X=0}=1|X=1)", **options)


def test_the_command_and_batch_agree(tmp_path):
    (path := tmp_path / "counts.csv").write_text(COUNTS)
    record = json.loads(run("bounds", RISK, "-g", BOW, "-m", path, "--format", "json").output)
    (line,) = sc.batch([{"command": "bounds", "query": RISK, "graph": BOW, "model": COUNTS}])
    assert record.items() <= line.items()
    assert (record["lower"], record["upper"], line["status"]) == ("2/5", "9/10", 0)
    path.with_suffix(".txt").write_text(run("bounds", RISK, "-g", BOW, "-m", path, "--witness").output)
    assert sc.Model(path.with_suffix(".txt"), which=2).evaluate(RISK) == Fraction(9, 10)


def test_long_counts_are_charged_for_their_digits():
    budget = Budget(1_000, "steps")
    program = LinearProgram(2, budget)
    program.require({0: 3**3_000, program.unit: -1})
    with pytest.raises(LimitReached):
        program.reduced({0: 3**3_000, 1: 1})
