import pickle

import pytest

import symcausal as sc
from symcausal.base.source import excerpt
from symcausal.checker.decide import decide_independence
from symcausal.checker.needs.used import assumptions_used
from symcausal.expr.printer import Printer
from symcausal.read.independence import read_claim
from symcausal.read.problem import Options, Problem
from symcausal.rules.derive import derive
from tests.cases import each
from tests.common import BACK_DOOR, EXAMPLES, FRONT_DOOR
from tests.oracle.brute import confirm_counterexample

IGNORABLE = ["Y_{a} _||_ A | L"]
ONE_WORLD = ["Y_{a,m} _||_ A | L", "Y_{a,m} _||_ M | A, L", "M_{a} _||_ A | L"]
ACROSS_WORLDS = "Y_{a,m} _||_ M_{a'} | L"
SEQUENTIAL = ["Y_{a0,a1} _||_ A0 | L0", "Y_{a0,a1} _||_ A1 | A0=a0, L0, L1"]
NESTED, MEDIATION = "E[Y_{A=1,M_{A=0}}]", "sum_<l,m> E[Y|A=1,m,l] P(m|A=0,l) P(l)"
G_FORMULA = "sum_<l0,l1> E[Y|a0,a1,l0,l1] P(l1|a0,l0) P(l0)"


def read(left, right, graph=None, assume=()):
    problem = Problem(Options(graph and sc.Graph(graph).diagram, tuple(assume)))
    sides, setting = problem.expressions(excerpt(left), excerpt(right))
    return *sides, setting


@each("potential_outcomes")
def test_chains_from_notes(row):
    report = sc.check(
        "\n= ".join(row["plain"]), graph=row["graph"], assume=row["assume"], binary=row["binary"]
    )
    expected = ["refuted" if n in row["wrong_steps"] else "proved" for n in range(1, len(row["plain"]))]
    assert [step["verdict"] for step in report.steps] == expected
    assert all(step["rules"] for step in report.steps if step["verdict"] == "proved")


@pytest.mark.parametrize(
    "path", sorted((EXAMPLES / "counterfactuals").glob("*.causal")), ids=lambda own: own.stem
)
def test_examples_are_proved_with_their_reasons(path):
    steps = sc.check_file(path).steps
    assert {step["verdict"] for step in steps} == {"proved"}
    assert {step["reason"] for step in steps} <= {"ok", "absent"}


@pytest.mark.parametrize(
    ("left", "right", "assume"),
    [
        ("P(y_{x}|x)", "P(y|x)", []),
        ("E[Y_{a,M_{a}}]", "E[Y_{a}]", []),
        ("E[Y|A=1] - E[Y|A=0]", "E[Y(1) - Y(0)|A=1] + E[Y(0)|A=1] - E[Y(0)|A=0]", []),
        ("E[Y_{a}]", "E[I(A=a) Y / P(A|L)]", IGNORABLE),
        ("E[Y|do(a)]", "∫ E[Y|a,l] dF(l)", IGNORABLE),
        ("E[Y(0)|A=1]", "E[E[Y|A=0,L]|A=1]", ["Y(0) _||_ A | L"]),
        ("E[Y(1)] / E[Y(0)]", "E[Y|A=1] / E[Y|A=0]", ["Y(a) _||_ A"]),
        ("E[Y(1) Y(0)|A=1]", "E[Y(1) Y(0)]", ["(Y(0), Y(1)) _||_ A"]),
        ("P(y|a,z)", "P(y|a)", ["Y(a) _||_ A, Z"]),
        ("E[Y_{a}]", "E[Y|a]", [*IGNORABLE, "A _||_ L"]),
        ("E[Y_{a0,a1}]", G_FORMULA, SEQUENTIAL),
        (NESTED, MEDIATION, [*ONE_WORLD, ACROSS_WORLDS]),
        (NESTED, MEDIATION, ["{Y(a',m), M(a)} _||_ A | L", "Y(a',m) _||_ M(a) | A=a, L"]),
    ],
)
def test_proved_with_no_graph(left, right, assume):
    assert sc.equal(left, right, assume=assume).verdict == "proved"


@pytest.mark.parametrize(
    ("left", "right", "assume", "missing"),
    [
        ("E[Y_{a}]", "E[Y|a]", IGNORABLE, "Y_{a} _||_ A"),
        ("E[Y_{A=1}]", "E[E[Y|A=1,L]]", [], "Y_{A=1} _||_ A | L"),
        ("E[Y_{A=0}]", "E[Y|A=0]", ["Y_{A=1} _||_ A"], "Y_{A=0} _||_ A"),
        ("E[Y_{A=1} * Y_{A=0}|A=1]", "E[Y_{A=1} * Y_{A=0}]", ["Y_{a} _||_ A"], "Y_{A=1}, Y_{A=0} _||_ A"),
        (NESTED, MEDIATION, ONE_WORLD, ACROSS_WORLDS),
        ("E[Y_{a0,a1}]", G_FORMULA, SEQUENTIAL[:1], SEQUENTIAL[1]),
    ],
)
def test_nothing_unstated_is_assumed_and_the_missing_assumption_is_named(left, right, assume, missing):
    result = sc.equal(left, right, assume=assume)
    assert result.verdict == "refuted"
    confirm_counterexample(result.counterexample, left, right, assume=assume)
    assert result.to_dict()["problem"]["help"] == f"it holds with assume: {missing}"
    assert sc.equal(left, right, assume=[*assume, missing]).verdict == "proved"


def g_formula(periods):
    """A worksheet's lines: one exchangeability for each period, and then the claim."""
    a, c = ([f"{letter}{period}" for period in range(periods)] for letter in "ac")
    outcome = f"Y({','.join(a)})"
    for k in range(periods):
        history = [f"{name.upper()}={name}" for name in a[:k]] + [name.upper() for name in c[: k + 1]]
        yield f"assume: {outcome} _||_ A{k} | {', '.join(history)}"
    tables = " ".join(f"P({c[k]}|{','.join(a[:k] + c[:k])})" for k in range(1, periods))
    yield f"E[{outcome}] = sum_<{','.join(c)}> E[Y|{','.join(a + c)}] {tables} P(c0)"


@pytest.mark.parametrize("periods", [2, 4, 6])
def test_the_g_formula_as_a_worksheet_and_its_false_twins(periods):
    lines = list(g_formula(periods))
    twins = [lines[1:], [*lines[:-1], lines[-1].replace("P(c1|a0,c0)", "P(c1|c0)")]]
    verdicts = [sc.check("\n".join(sheet)).steps[0]["verdict"] for sheet in (lines, *twins)]
    assert verdicts == ["proved", "refuted", "refuted"]


def test_a_graph_and_an_assumption_work_together():
    graph, formula = "L -> A -> Y; L -> Y; A <-> Y", "sum_<l> E[Y|a,l] P(l)"
    assert sc.equal("E[Y_{a}]", formula, graph).verdict == "refuted"
    assert sc.equal("E[Y_{a}]", formula, graph, assume=IGNORABLE).verdict == "proved"


def test_two_values_make_the_treatment_its_own_indicator():
    sides = ("E[Y]", "E[A Y(1) + (1 - A) Y(0)]")
    verdicts = [sc.equal(*sides, assume=IGNORABLE, binary=binary).verdict for binary in (True, False)]
    assert verdicts == ["proved", "refuted"]


def test_the_assumptions_used_are_listed_and_no_others():
    assume = [*IGNORABLE, "Z _||_ L"]
    assert assumptions_used(*read("E[Y_{a}]", "E[E[Y|a,L]]", None, assume)) == [
        *IGNORABLE,
        "consistency",
        "positivity",
    ]
    assert assumptions_used(*read("E[Y_{a}|l]", "E[Y_{a}|a,l]", None, assume)) == [*IGNORABLE, "positivity"]
    assert assumptions_used(*read("E[Y_{a}|a]", "E[Y|a]", None, assume)) == ["consistency", "positivity"]


@pytest.mark.parametrize(
    ("claim", "graph", "verdict"),
    [
        ("Y_x _||_ X | Z", BACK_DOOR, "proved"),
        ("Y_x _||_ X", BACK_DOOR, "refuted"),
        ("Y_{x,m} _||_ M_{x'}", "X -> M -> Y; X -> Y", "proved"),
        ("Y_{x,m} _||_ M_{x'}", "X -> M -> Y; X -> Y; M <-> Y", "refuted"),
        ("Y_{x'} _||_ Z | X", "X -> Z -> Y", "refuted"),  # false only where X takes the subscript's value
        ("Y_{x'} _||_ Y", "X -> Y", "refuted"),
    ],
)
def test_independence_between_worlds(claim, graph, verdict):
    problem = Problem(Options(sc.Graph(graph).diagram))
    statement, _ = read_claim(excerpt(claim), problem.names)
    assert decide_independence(statement, problem.setting)[0].verdict == verdict
    assert pickle.loads(pickle.dumps(statement)).equation() == statement.equation()


@pytest.mark.parametrize(
    ("step", "reason", "status"),
    [
        ("E[Y(1)|l] = E[Y(1)|A=1,l]", "ignorability and overlap", "ok"),
        ("E[Y(1)|l] = E[Y(1)|A=1,l]", "no unmeasured confounding", "ok"),
        ("E[Y(1)|l] = E[Y(1)|A=1,l]", "Y(a) _||_ A | L", "ok"),
        ("E[Y(1)|l] = E[Y(1)|A=1,l]", "Y(a) _||_ A", "wrong"),
        ("E[Y(1)|l] = E[Y(1)|A=1,l]", "consistency", "wrong"),
        ("E[Y(1)|l] = E[Y(1)|A=1,l]", "positivity", "wrong"),
        ("E[Y(1)|A=1] = E[Y|A=1]", "SUTVA", "ok"),
        ("E[Y(1)|A=1] = E[Y|A=1]", "exchangeability", "wrong"),
        ("E[Y(1)|A=1] = E[Y|A=1]", "Y(a) _||_ A | L", "wrong"),
        ("E[Y(1)|A=1] = E[Y|A=1]", "algebra", "wrong"),
        ("E[Y(1)] = E[E[Y(1)|L]]", "the law of total expectation", "ok"),
        ("E[Y(1)] = E[E[Y(1)|L]]", "linearity", "wrong"),
        ("E[Y(1)] = E[E[Y|A=1,L]]", "unconfoundedness and consistency", "ok"),
        ("E[Y(1) - Y(0)] = E[Y(1)] - E[Y(0)]", "linearity of expectation", "ok"),
        ("E[Y(1) - Y(0)] = E[Y(1)] - E[Y(0)]", "tower property", "wrong"),
        ("E[Y|l] = sum_y y P(y|l)", "definition of conditional expectation", "ok"),
    ],
)
def test_reasons_are_judged(step, reason, status):
    (checked,) = sc.check(f"{step} by {reason}", assume=IGNORABLE).steps
    assert (checked["verdict"], checked["reason"]) == ("proved", status)


@pytest.mark.parametrize(
    ("left", "right", "graph", "assume", "needed"),
    [
        ("P(y_{x})", "P(y|do(x))", None, [], {"consistency"}),
        ("P(m_{x,y})", "P(m_{x})", "X -> M -> Y", [], {"exclusion"}),
        ("P(y_{x}|x')", "sum_<z> P(y|x,z) P(z|x')", BACK_DOOR, [], {"independence", "consistency"}),
        ("P(y_{x}|x')", "sum_<z> P(y|x',z) P(z|x)", FRONT_DOOR, [], {"independence", "exclusion"}),
        ("E[Y_{x,M_{x'}}]", "sum_<m> E[Y|x,m] P(m|x')", "X -> M -> Y; X -> Y", [], {"chain_rule"}),
        (
            "E[Y(1) - Y(0)]",
            "E[E[Y|A=1,L] - E[Y|A=0,L]]",
            None,
            IGNORABLE,
            {"linearity", "iterated_expectation"},
        ),
        ("E[Y_{a}]", "E[I(A=a) Y / P(a|L)]", None, IGNORABLE, {"independence", "consistency"}),
        ("E[Y_{a0,a1}]", G_FORMULA, None, SEQUENTIAL, {"independence", "consistency"}),
        (NESTED, MEDIATION, None, [*ONE_WORLD, ACROSS_WORLDS], {"independence", "consistency"}),
    ],
)
def test_textbook_proofs_are_written_out_and_pass_the_checker(left, right, graph, assume, needed):
    start, goal, setting = read(left, right, graph, assume)
    steps = derive(start, goal, setting)
    assert needed <= {step.rule for step in steps}
    lines = [Printer()(start), *(f"= {Printer()(step.expr)} by {step.rule}" for step in steps)]
    checked = sc.check("\n".join(lines), graph=graph, assume=assume).steps
    assert [(own["verdict"], own["reason"]) for own in checked] == [("proved", "ok")] * len(steps)


def test_a_rule_that_was_used_is_a_right_reason_even_where_none_was_needed():
    (step,) = sc.check("sum_<d> P(a|d,c) P(d|c) = P(a|c) sum_<d> P(d|c) by A _||_ D | C", "D -> C -> A").steps
    assert (step["verdict"], step["reason"]) == ("proved", "ok")


IN_A_TRIAL = ["Y_{a} _||_ S | X", "Y_{a} _||_ A | X, S=1"]


@pytest.mark.parametrize(
    ("query", "assume", "given", "formula"),
    [
        ("E[Y_{a}]", IN_A_TRIAL, None, "sum_<x> E[Y|a,x,S=1] P(x)"),
        ("E[Y_{a}|S=0]", IN_A_TRIAL, None, "sum_<x> E[Y|a,x,S=1] P(x|S=0)"),
        (
            "E[Y_{a}|S=0]",
            ["Y_{a} _||_ S | X", "Y_{a} _||_ A | X, S"],
            "P(y,a,x|S=1); P(x|S=0)",
            "sum_<x> E[Y|a,x,S=1] P(x|S=0)",
        ),
    ],
)
def test_a_trial_is_generalized_with_its_steps(query, assume, given, formula):
    result = sc.identify(query, given=given, assume=assume)
    assert sc.equal(str(result.formula), formula)
    assert result.steps[-1]["rule"] == "consistency"


def test_what_holds_in_a_trial_is_not_assumed_outside_it():
    result = sc.equal("E[Y_{a}|x,S=0]", "E[Y|a,x,S=0]", assume=IN_A_TRIAL)
    confirm_counterexample(result.counterexample, "E[Y_{a}|x,S=0]", "E[Y|a,x,S=0]", assume=IN_A_TRIAL)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ("E[E[Y|A=1,L]]", "E[Y|A=1]"),
        ("E[E[Y|A=1,L]|A=0]", "E[I(A=1) * Y / P(A=1|L)]"),
        ("sum_<l> P(y|a,l) P(l)", "P(y|a)"),
    ],
)
def test_two_assumptions_make_their_formulas_equal(left, right):
    assert sc.equal(left, right, assume=[*IGNORABLE, "Y_{a} _||_ A"]).verdict == "proved"
    assert sc.equal(left, right, assume=IGNORABLE).verdict == "refuted"


def test_two_arms_say_nothing_of_a_third():
    claim, assume = ("P(y_{a})", "P(y|a)"), ["Y_{A=0}, Y_{A=1} _||_ A", "L_{a} _||_ A"]
    confirm_counterexample(sc.equal(*claim, assume=assume).counterexample, *claim, assume=assume)
    assert sc.equal(*claim, assume=assume, binary=True).steps
    assert str(sc.identify(claim[0], assume=assume, binary=True).formula) == claim[1]
    three = {"assume": assume, "let": "values A: 0, 1, 2"}
    assert sc.equal(*claim, **three).verdict == "refuted"
    assert sc.equal(*claim, assume="Y_{A=1} _||_ A", binary=True).verdict == "refuted"


@pytest.mark.parametrize("condition", ["A(Z=1) > A(Z=0)", "A > 0", "A + W > 1"])
@pytest.mark.parametrize("value", ["a'", "a''"])
def test_the_sum_behind_a_comparison_does_not_capture_a_value_in_the_mean(condition, value):
    mean = f"E[Y({value})|{condition}]"
    assert sc.parse(mean).free_symbols == [value]
    for fixed in "01":
        assert sc.equal(mean, f"E[Y(A={fixed})|{condition}]", binary=True).verdict == "refuted"
