"""Evaluation in models, and the checking of worked arithmetic."""

import json
import pickle
import shutil
import subprocess
import sys
from fractions import Fraction

import pytest
import sympy

import symcausal as sc
from tests.cases import each
from tests.common import BACK_DOOR, BOW, EXAMPLES, FRONT_DOOR, run
from tests.oracle.brute import confirm_counterexample

MODELS = EXAMPLES / "models"
BAYES = ["P(E=1) = 0.7", "P(C=1|E=1) = 0.6", "P(C=0|E=0) = 0.9"]
m, t = sympy.symbols("m t")


def verdicts(text, **options):
    return [step["verdict"] for step in sc.check(text, **options).steps]


def refusal(action):
    with pytest.raises(sc.InputError) as caught:
        action()
    return caught.value


QUERIES = [
    ("bayes.causal", "P(E=1|C=1)", Fraction(14, 15), "association"),
    ("alarm.causal", "P(A=1)", Fraction(15329, 500000), "association"),
    ("alarm.causal", "P(M=1)", Fraction(12807449, 200000000), "association"),
    ("alarm.causal", "P(J=1|C=0)", Fraction(2100073, 250000000), "association"),
    ("alarm.causal", "P(E=1|M=1,B=0)", Fraction(10130, 206249), "association"),
    ("alarm.causal", "P(M=1|B=1,J=0)", Fraction(30714481, 47073800), "association"),
    ("alarm.causal", "E[M|do(A=1)]", Fraction(149, 200), "intervention"),
    ("reading.causal", "P(Y=1)", m + t - m * t, "association"),
    ("reading.causal", "P(Y=1|do(X=0))", t, "intervention"),
    ("reading.causal", "P(Y_{X=1}=1|X=0,Y=0)", 1, "counterfactual"),
    ("reading.causal", "P(Y_{X=0}=0|X=1,Y=1)", 1 - t, "counterfactual"),
    ("alert.causal", "P(C=1)", Fraction(179, 3750), "association"),
    ("alert.causal", "P(C=1|M=1)", Fraction(54, 875), "association"),
    ("alert.causal", "P(C=1|do(M=1))", Fraction(38, 625), "intervention"),
    ("alert.causal", "P(C_{L=1}=1|L=0,C=0)", Fraction(194, 3627), "counterfactual"),
    ("smoking.csv", "P(C|S)", Fraction(1, 3), "association"),
    ("smoking.csv", "P(C|~S)", Fraction(1, 4), "association"),
    ("smoking.csv", "P(C)", Fraction(3, 10), "association"),
    ("sprinkler.bif", "P(Grass=green|do(Sprinkler=on))", Fraction(4, 5), "intervention"),
]


@pytest.mark.parametrize(("file", "query", "value", "level"), QUERIES)
def test_exercise_values_with_solutions_that_pass_the_checker(file, query, value, level):
    model = sc.Model.read(MODELS / file)
    result = pickle.loads(pickle.dumps(model.query(query)))
    assert (result.value, result.level) == (value, level)
    assert sc.check(result.text(steps=True), model=model)


@pytest.mark.parametrize("path", sorted(MODELS.glob("*.causal")), ids=lambda path: path.name)
def test_examples_are_proved(path):
    assert run("check", path).exit_code == 0


def test_a_structural_model_gives_its_diagram_and_distribution():
    model = sc.Model.read(MODELS / "alert.causal")
    assert model.graph == sc.Graph("L -> S -> C; M -> I -> C; M <-> S")
    table = model.distribution().value
    assert (len(table), sum(table.values())) == (32, 1)
    assert sc.Model(model.to_dict()).evaluate("P(C_{L=1}=1|L=0,C=0)") == Fraction(194, 3627)


def test_tables_test_independence_and_feed_discovery():
    assert not sc.Model.read(MODELS / "smoking.csv").independent("S", "C")
    assert sc.Model.read(MODELS / "independent.csv").evaluate("S _||_ C") is True
    fingers = sc.Model.read(MODELS / "fingers.csv")
    assert (fingers.independent("F", "C"), fingers.independent("F", "C", given="S")) == (False, True)
    assert sc.Graph("F <- S -> C") in list(fingers.discover())
    assert run("eval", "F _||_ C", "--model", MODELS / "fingers.csv").exit_code == 1
    assert run("eval", "F _||_ C | S", "--model", MODELS / "fingers.csv").exit_code == 0


@pytest.mark.parametrize(
    ("text", "query", "value"),
    [
        ("Y := A + B\nlet P(A=1) = 1/2, P(B=1) = 25%", "E[Y]", Fraction(3, 4)),
        ("values U: 1, 2, 3\nY := U * U % 3\nlet P(u) = 1/3", "P(Y=1)", Fraction(2, 3)),
        ("Y := high if U else low\nlet P(U=1) = 0.2", "P(Y=low)", Fraction(4, 5)),
        ("Y := if U >= 1 and V = 0 then 5 else -1\nlet P(U=1) = P(V=1) = 0.5", "E[Y]", Fraction(1, 2)),
        ("values W: sun, rain\nY := W == rain\nlet P(W=sun) = 0.9", "P(Y=1)", Fraction(1, 10)),
        ("Y := ¬A ∧ B\nlet P(A) = 0.5; P(B) = 0.5", "P(Y=1)", Fraction(1, 4)),
        ("Y := A ⊕ B\nlet P(A=1) = 0.5; P(B=1|A=0) = 0; P(B=1|A=1) = 0.5", "P(Y=1)", Fraction(1, 4)),
        ("Y := A | B\nlet P(A=0,B=0) = 0.3", "P(Y=1)", Fraction(7, 10)),
        ("let q = 0.25\nX := U\nlet P(U=1) = 1 - q", "P(X=0)", Fraction(1, 4)),
        (
            "X := U\nM := X xor V\nY := X + 2*M\nlet P(U=1)=0.5; P(V=1)=0.1",
            "E[Y_{X=1,M_{X=0}}]",
            Fraction(6, 5),
        ),
        ("P(A=1) = 0.5\nP(B=1|A=1) = 0,4", "P(A=1,B=0)", Fraction(3, 10)),
        ("let P(A=1) = 0.5; P(B=1) = 0.4; P(A=1,B=1) = 0.1", "P(A=0|B=0)", Fraction(1, 3)),
        ("assume: A _||_ B\nlet P(A=1) = 0.5; P(B=1) = 0.4", "P(A=0,B=0)", Fraction(3, 10)),
        ("values B: 0, 1\nlet P(A=1) = 0", "P(A=1,B=1)", 0),
        ("graph: X -> Y\nlet P(Y=1|do(X=1)) = 0.4", "P(Y=0|X=1)", Fraction(3, 5)),
        ("graph: X -> Y\nlet P(X=1) = 0.5; P(Y=1|X=1) = 0.4; P(Y=1) = 0.3", "P(Y=1|do(X=0))", Fraction(1, 5)),
        ("Y := (U + 5) % 2\nlet Q = sum_<u,y> P(u,y)\nlet P(U=1) = 1e-1", "Q * P(Y=0)", Fraction(1, 10)),
        ("X := U\nF := X or V\nY := X and F\nlet P(U=1) = m", "P(Y=1)", m),
        ("X := U\nY := X or V", "P(Y_{X=1}=1|X=0,Y=0)", 1),
        ("X := U\nlet P(U=1) = p(1 - t)", "P(X=1) / p", 1 - t),
        ("assume: Y_{x} _||_ X\nlet P(Y=1|X=1) = 0.4", "P(Y_{X=1}=1)", Fraction(2, 5)),
        (
            f"graph: {BACK_DOOR}\nlet P(Z=0) = 0.4; E[Y|X=1,Z=0] = 3; E[Y|X=1,Z=1] = 5",
            "E[Y|do(X=1)]",
            Fraction(21, 5),
        ),
        ("let E[Y_{X=1}] = 3; E[Y_{X=0}] = 1", "E[Y_{X=1} - Y_{X=0}]", 2),
        ("let P(E=1) = m; P(C=1|E=1) = t; P(C=1|E=0) = 1", "P(C=1)", m * t - m + 1),
    ],
)
def test_ways_to_state_a_model(text, query, value):
    assert sc.Model(text).evaluate(query) == value


def test_free_symbols_give_a_table():
    model = sc.Model(let=BAYES)
    assert model.evaluate("P(c|E=1)") == {0: Fraction(2, 5), 1: Fraction(3, 5)}
    assert model.evaluate("P(c|e)")[1, 0] == Fraction(1, 10)


def test_a_condition_of_probability_zero_is_reported():
    alarm = sc.Model.read(MODELS / "alarm.causal")
    for query in ("P(B=1|J=1,A=0)", "P(C=1|J=1,A=0)", "P(B=1,E=1|J=1,A=0)"):
        assert "probability zero" in refusal(lambda query=query: alarm.evaluate(query)).message
    assert alarm.evaluate("P(B=1|J=1,a)")[0] is None
    assert alarm.evaluate("sum_<a> P(B=1|J=1,a) P(a|J=1)") == alarm.evaluate("P(B=1|J=1)")
    assert "divides by zero" in refusal(lambda: alarm.evaluate("0 / P(J=1,A=0)")).message
    assert verdicts("P(B=1|J=1,A=0) = 0", model=alarm) == ["undecided"]


def test_what_is_missing_is_said():
    table = sc.Model.read(MODELS / "fingers.csv")
    assert "no graph" in refusal(lambda: table.evaluate("P(C=1|do(F=1))")).message
    assert table.evaluate("P(C=1|do(F=1))", graph="S -> F -> C; S -> C") == table.evaluate("P(C=1)")
    assert table.query("P(C=1|do(F=1))", graph="F -> C; F <-> C").verdict == "not_identifiable"
    alarm = sc.Model.read(MODELS / "alarm.causal")
    assert "mechanism" in refusal(lambda: alarm.evaluate("P(A_{B=1}=1|B=0,A=0)")).message
    error = refusal(
        lambda: sc.Model("graph: X -> Y\nlet P(Y=1|X=1) = 0.4\nlet P(X=1) = 0.5").evaluate("P(Y=1)")
    )
    assert ("P(Y=1|X=0)" in error.message, error.place.line) == (True, 2)


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("let P(E=1) = 0.7\nlet P(C=1|E=1) = 0.6\nlet P(E=0|E=0) = 0.9", 3, "always 1"),
        ("let P(E=1) = 0.7\nlet P(E=0) = 0.2", 2, "sum to 0.9"),
        ("let P(E=1) = 0.7\n\nlet P(E=1) = 0.6", 3, "contradictory"),
        ("let P(E=1) = 1.7", 1, "from 0 to 1"),
        ("let P(A=1) = 0.2\nlet P(A=1,B=1) = 0.3", 2, "contradictory"),
        ("let P(A=1|B=1) = 0.9\nlet P(A=1|B=0) = 0.1\nlet P(A=1) = 0.95", 3, "contradictory"),
        ("graph: A; B\nlet P(A=1) = 0.5; P(B=1) = 0.5\nlet P(A=1,B=1) = 0.3", 3, "0.25"),
        ("X := U\nlet P(U=1) = 0.5\nlet P(X=1) = 0.4", 3, "contradictory"),
        ("X := Y or U\nY := X", 2, "cycle"),
        ("X := U\nX := V", 2, "already"),
        ("values X: 0, 1\nX := U + V", 2, "no value 2"),
        ("X := U // V", 1, "divides by zero"),
        ("X := U or", 1, "ends too soon"),
        ("X := __import__(U)", 1, "unexpected"),
        ("graph: X; Y\nX := U\nY := U", 3, "X <-> Y"),
        ("Y := " + " + ".join(f"U{n}" for n in range(40)), 1, "more than"),
    ],
)
def test_bad_models_are_named_with_their_line(text, line, words):
    error = refusal(lambda: sc.Model(text))
    assert (error.place.line, words in error.message) == (line, True)


def test_a_query_too_large_is_refused():
    pairs = [(a, b) for a in range(26) for b in range(a)]
    lines = [f"Y{a}x{b} := U{a} xor U{b}" for a, b in pairs] + [f"let P(U{a}=1) = 0.5" for a in range(26)]
    query = f"P({','.join(f'Y{a}x{b}=0' for a, b in pairs)})"
    assert "too large" in refusal(lambda: sc.Model("\n".join(lines)).evaluate(query)).message


@each("numeric")
def test_numeric_chains(row):
    found = verdicts("\n= ".join(row["plain"]), graph=row["graph"], let=row["let"], binary=row["binary"])
    assert found == ["refuted" if n in row["wrong_steps"] else "proved" for n in range(1, len(row["plain"]))]


@pytest.mark.parametrize(
    ("chain", "verdict", "is_rounded"),
    [
        ("P(E=1|C=1) = 0.933", "proved", True),
        ("P(E=1|C=1) = 0.934", "refuted", False),
        ("P(E=1|C=1) ≈ 0.935", "refuted", False),
        ("P(E=1|C=1) ≈ 0.9", "proved", True),
        ("0.933 ≈ P(E=1|C=1)", "proved", True),
        ("P(C=1) = 0.45", "proved", False),
        ("P(C=1) = 0.46", "refuted", False),
        ("P(C=1) = 0.6 * 0.7 + 0.2 * 0.3", "refuted", False),
        ("P(C=1) = 0.6 * 0.7 + 0.9 * 0.3", "refuted", False),
        ("0.123 * 2 = 0.123 + 0.123 + 0.001", "refuted", False),
        ("P(C=1) != 0.451", "proved", False),
        ("P(E=1|C=1) ≈ 9/10", "undecided", False),
        ("P(D=1) = 0.3", "undecided", False),
        ("P(D=1) P(E=1) = 0.7 P(D=1)", "proved", False),
        ("P(D=1|E=1) = P(D=1)", "refuted", False),
        ("P(C|E) = 0.6", "proved", False),
        ("P(c|e) = 0.6", "refuted", False),
    ],
)
def test_rounding_and_what_facts_decide(chain, verdict, is_rounded):
    (step,) = sc.check(chain, let=BAYES, binary=True).steps
    assert (step["verdict"], step["rounded"]) == (verdict, is_rounded)


def test_a_slip_in_a_rounded_calculation_is_refuted():
    text = (MODELS / "alarm.causal").read_text(encoding="utf-8")
    assert verdicts(text.replace("0.0640", "0.0660")) == ["proved", "proved", "refuted"]


def test_a_step_that_lacks_only_a_domain_says_so():
    for options in ({}, {"let": "P(E=1) = 0.7"}):
        report = sc.check("P(E=0) = 1 - P(E=1)", **options)
        assert not report and "declare" in str(report)
    assert verdicts("P(E=0) = 0.3", let="P(E=1) = 0.7", binary=True) == ["proved"]


@pytest.mark.parametrize("graph", [BOW, FRONT_DOOR])
def test_a_counterexample_under_facts_may_need_a_hidden_cause(graph):
    sides = ("P(y|do(x))", "P(y|x)")
    found = sc.equal(*sides, graph=graph, let="P(X=1) = 0.3", binary=True).counterexample
    confirm_counterexample(found, *sides, graph, binary=True)
    assert sc.Model(found).evaluate("P(X=1)") == Fraction(3, 10)


def test_independencies_of_potential_outcomes_are_judged_in_a_model():
    model = "X := U\nY := X and U\nZ := X and V\nlet P(U=1) = P(V=1) = 0.5"
    assert verdicts("Y_{x} _||_ X\nZ_{x} _||_ X", model=model) == ["refuted", "proved"]


def test_equal_is_about_the_model_and_exact():
    model = MODELS / "independent.csv"
    assert sc.equal("P(c|s)", "P(c)", model=model).verdict == "proved"
    assert sc.equal("P(c|s)", "P(c)", model=MODELS / "fingers.csv").verdict == "refuted"
    assert sc.equal("P(E=1|C=1)", "0.933", let=BAYES, binary=True).counterexample["left"] == "14/15"
    assert run("equal", "P(C=1)", "3/10", "--model", model, "--steps").exit_code == 0


@pytest.mark.parametrize("graph", [BOW, BACK_DOOR, FRONT_DOOR])
def test_a_counterexample_loads_as_a_model(graph):
    sides = ("P(Y=1|do(X=1))", "P(Y=1|X=1)")
    result = sc.equal(*sides, graph=graph)
    for printed in (str(result), json.dumps(result.to_dict()), result.counterexample):
        model = sc.Model(printed, graph)
        assert [str(model.evaluate(side)) for side in sides] == [
            result.counterexample[s] for s in ("left", "right")
        ]


def test_each_of_several_printed_models_loads(tmp_path):
    results = [sc.equal("P(Y=1|do(X=1))", other, graph=BOW) for other in ("P(Y=1|X=1)", "P(Y=1)")]
    records = {"models": [result.counterexample["model"] for result in results]}
    for name, text in (("two.txt", "\n".join(map(str, results))), ("two.json", json.dumps(records))):
        (tmp_path / name).write_text(text, encoding="utf-8")
        for which, record in enumerate(records["models"], 1):
            assert sc.Model.read(tmp_path / name, which=which).to_dict()["tables"] == record["tables"]
        output = run("eval", "P(Y=1)", "--model", f"{tmp_path / name}:2").output
        assert output.startswith(f"P(Y=1) = {results[1].counterexample['right']} ")


def test_the_command_prints_each_format_with_its_status():
    arguments = ("eval", "P(E=1|C=1)", "--model", MODELS / "bayes.causal")
    assert "14/15 ≈ 0.933333" in run(*arguments).output
    record = json.loads(run(*arguments, "--format", "json", "--steps").output)
    assert (record["value"], record["level"], record["steps"][-1]["expression"]) == (
        "14/15",
        "association",
        "14/15",
    )
    assert run("eval", "P(A=1|B=1)", "--let", "P(B=1) = 0", "--binary").exit_code == 2
    assert run("eval", "P(A=1)", "--model", "absent.csv").exit_code == 2


def test_models_stay_out_of_a_plain_start():
    code = "import sys, symcausal; print({'sympy', 'symcausal.numeric.knowledge'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_solutions_compile(tmp_path):
    parts = [sc.Model.read(MODELS / file).query(query).latex(steps=True) for file, query, *_ in QUERIES]
    odd = sc.Model('A$,"B #",count\n\\x,50%,1\n{y,b_c,2\n')
    parts += [odd.distribution().latex(), odd.latex(), sc.Model.read(MODELS / "reading.causal").latex()]
    parts += [sc.check_file(path).latex() for path in sorted(MODELS.glob("*.causal"))]
    preamble = r"\documentclass{article}\usepackage{amsmath}\allowdisplaybreaks\begin{document}"
    (tmp_path / "all.tex").write_text("\n\n".join([preamble, *parts, r"\end{document}"]), encoding="utf-8")
    done = subprocess.run(["pdflatex", "-halt-on-error", "all.tex"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stdout[-800:]
