import json
import os
import shutil
import subprocess
import sys

import pytest

import symcausal as sc
from tests.common import BACK_DOOR, BOW, EXAMPLES, FRONT_DOOR, NAPKIN, run


@pytest.mark.parametrize(
    ("arguments", "status", "output"),
    [
        (["check", EXAMPLES / "front_door.causal"], 0, "7 steps: 7 proved"),
        (["check", EXAMPLES / "homework.causal"], 1, "wrong reason"),
        (["check", "missing.causal", EXAMPLES / "front_door.causal"], 2, "7 proved"),
        (["check"], 2, "Missing argument"),
        (["equal", "P(y|do(x))", "P(y|x)", "--graph", "X -> Y"], 0, "proved"),
        (["equal", "P(y|do(x))", "P(y|x)", "--graph", BOW], 1, "counterexample"),
        (["equal", "Q", "P(y)", "--let", "Q = P(y|x)", "--assume", "X _||_ Y"], 0, "proved"),
        (["equal", "P(X=0)", "1 - P(X=1)", "--binary"], 0, "proved"),
        (["equal", "P(Y=1) = sum_<x> P(Y=1,x)"], 0, "proved: P(Y=1) = sum_<x>"),
        (["equal", "P(X>1,y)<=P(y)"], 0, "proved"),
        (["equal", "P(a|b) propto P(a,b)"], 0, "proved"),
        (["equal", "P(y)"], 2, "two sides are needed"),
        (["equal", "P(y) != P(x)"], 2, "two sides are needed"),
        (["equal", "1 = 1 = 1"], 2, "symcausal check"),
        (["equal", "1 = 2", "--relation", "<"], 2, "two arguments"),
        (["equal", "P(y) / 0", "1"], 3, "limit:"),
        (["equal", "P(y", "1"], 2, "<left>:1:2"),
        (["equal", "1", "1", "--graph", "A -> B -> A"], 2, "cycle"),
        (["equal", "1", "1", "--graph", "missing.dag"], 2, "can't read missing.dag"),
        (["identify", "P(y|do(x))", "--graph", FRONT_DOOR], 0, "identified"),
        (["identify", "P(y|do(x))", "--graph", BOW], 1, "hedge: {X, Y} and {Y}"),
        (["identify", "P(y|do(x))", "--graph", BOW, "--witness"], 1, "in model 2"),
        (["identify", "P(y|do(x))", "--graph", BACK_DOOR, "--steps"], 0, "by rule 3"),
        (["identify", "P(y|do(x))", "--graph", BACK_DOOR, "--format", "worksheet"], 0, "graph: Z -> X"),
        (["identify", "P(y|do(x))", "--graph", "A -> X -> Y; A -> B -> Y", "--alternatives"], 0, "also: "),
        (["identify", "P(y)", "--given", "P(y|x)", "--given", "P(x)"], 0, "uses: P(y|x); P(x)"),
        (["identify", "P(y)", "--given", "P(y|x)"], 1, "help: P(x) would be enough"),
        (["equal", "-P(x)", "0 - P(x)"], 0, "proved"),
        (["identify", "P(c|do(m))", "--model", EXAMPLES / "models" / "alert.causal"], 0, "identified"),
        (["simplify", "P(x,y) / P(x)"], 0, "P(y|x)\n"),
        (["simplify", "P(x,y) / P(x)", "--steps"], 0, "by definition of a conditional"),
        (["graph", "discover", "--model", EXAMPLES / "models" / "alarm.causal"], 0, "B -> A"),
        (["identify", "P(y|do(x))"], 2, "needs a graph"),
        (["latex", "sum_z1 P(y|do(x),z1)"], 0, r"\sum_{z_1} P(y \mid \mathrm{do}(x), z_1)"),
        (["latex", "P(a,b) = P(a|b) P(b) by 100% {sure}"], 0, r"&& \text{100\% \{sure\}}"),
        (["latex", "X _||_ Y | Z"], 0, r"X \perp\!\!\!\perp Y \mid Z"),
    ],
)
def test_exit_status_and_output(arguments, status, output):
    result = run(*arguments)
    assert result.exit_code == status
    assert output in result.output


def test_json_is_what_to_dict_gives(tmp_path):
    graph = tmp_path / "graph.txt"
    graph.write_text(NAPKIN.replace("; ", "\n"))
    path = EXAMPLES / "homework.causal"
    for arguments, result in [
        (["identify", "P(y|do(x))", "--graph", graph], sc.identify("P(y|do(x))", graph=NAPKIN)),
        (["equal", "P(y|x)", "P(y)"], sc.equal("P(y|x)", "P(y)")),
        (["equal", "P(y)", "sum_x P(x,y)", "--steps"], sc.prove("P(y)", "sum_x P(x,y)")),
        (["check", path], sc.check_file(path)),
        (["latex", "P(y|x)"], sc.parse("P(y|x)")),
    ]:
        assert json.loads(run(*arguments, "--format", "json").stdout) == result.to_dict()


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "is empty"), (b"\x89PNG\x00", "not a text file"), (b"P(y) = P(", "never closed")],
)
def test_a_bad_file_is_status_2_with_its_cause(tmp_path, content, cause):
    (tmp_path / "bad.causal").write_bytes(content)
    for style in ("text", "json"):
        result = run("check", tmp_path / "bad.causal", "--format", style)
        assert result.exit_code == 2 and cause in result.stdout


def test_a_worksheet_cannot_drive_the_terminal(tmp_path):
    (tmp_path / "a.causal").write_text("P(y) = P(y|x) by \x1b[2J\x07\nP(y) = P(y) by \x1b]0;x\x07")
    assert not {"\x1b", "\x07"} & set(str(sc.check_file(tmp_path / "a.causal")))


def test_output_is_the_same_on_every_run_and_needs_no_slow_import():
    script = f"""
import sys, symcausal as sc
print(sc.check_file({str(EXAMPLES / "without_z1.causal")!r}).to_dict())
print(sc.equal("P(x|y,z)", "P(x)", assume=["X _||_ Y", "X _||_ Z"]))
print(sc.identify("P(y|do(x))", graph={NAPKIN!r}).to_dict(steps=True))
print(sc.identify("P(y|do(x))", graph={BOW!r}).to_dict(witness=True))
print("sympy" in sys.modules or "networkx" in sys.modules)
"""
    environments = ({**os.environ, "PYTHONHASHSEED": seed} for seed in "123")
    (output,) = {
        subprocess.check_output([sys.executable, "-c", script], env=env, text=True) for env in environments
    }
    assert output.endswith("False\n")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_compiles_and_fits_the_page(tmp_path):
    odd = r'"5% &$_{}^#~\<|>"'
    long_sum = "sum_<z> " + " ".join(f"P(v{i}|z,v{i + 1},v{i + 2})" for i in range(12))
    commands = [
        [command, path] for path in sorted(EXAMPLES.glob("*.causal")) for command in ("check", "latex")
    ]
    commands += [["identify", "P(y|do(x))", "-g", graph, "--steps", "--witness"] for graph in (NAPKIN, BOW)]
    commands += [["equal", "P(y|do(x))", "sum_z P(y|x,z) P(z)", "--graph", BACK_DOOR, "--steps"]]
    commands += [
        ["equal", f"P(âge|α1',{odd})", "P(âge)"],
        ["latex", f"P(y) = ({long_sum}) / ({long_sum}) by \\input x"],
    ]
    body = "\n\n".join(run(*command, "--format", "latex").stdout for command in commands)
    opening, closing = run("latex", "1", "--standalone").stdout.split(r"\[ 1 \]")
    (tmp_path / "all.tex").write_text(opening + body + closing, encoding="utf-8")
    result = subprocess.run(
        ["pdflatex", "-halt-on-error", "all.tex"], cwd=tmp_path, capture_output=True, check=False
    )
    assert result.returncode == 0 and b"too wide) detected" not in result.stdout, result.stdout.decode(
        errors="replace"
    )


def test_instruments_and_the_optimal_set():
    graph = "W -> Z -> X -> Y; W -> Y; X <-> Y; V -> X"
    found = json.loads(run("graph", "instruments", "X", "Y", "-g", graph, "--format", "json").stdout)
    assert found["instruments"] == [{"instrument": "Z", "given": ["W"]}, {"instrument": "V", "given": []}]
    assert run("graph", "instruments", "X", "Y", "-g", BOW).exit_code == 1
    assert run("graph", "instruments", "X,Z", "Y", "-g", graph).exit_code == 2
    assert sc.Graph(f"{BACK_DOOR}; W -> Y").adjustment_sets("X", "Y").optimal() == {"W", "Z"}
    assert sc.Graph(BOW).adjustment_sets("X", "Y").optimal() is None
    assert "{W, Z}" in run("graph", "adjust", "X", "Y", "--optimal", "-g", f"{BACK_DOOR}; W -> Y").stdout
    assert run("graph", "separators", "X", "Y", "--optimal", "-g", FRONT_DOOR).exit_code == 2


@pytest.mark.parametrize(
    ("left", "relation", "right", "verdict", "sign"),
    [
        ("P(x,y)", "<=", "P(x)", "proved", r"\leq"),
        ("P(x,y)", ">", "P(x)", "refuted", r"\not>"),
        ("P(x|y)", "propto", "P(x,y)", "proved", r"\propto"),
        ("P(x|y)", "propto", "P(x)", "refuted", r"\not\propto"),
    ],
)
def test_every_interface_takes_the_further_relations(left, relation, right, verdict, sign):
    claim, command = f"{left} {relation} {right}", ["equal", left, right, "--relation", relation]
    assert run(*command).stdout.startswith(f"{verdict}: {claim}\n")
    assert f"&{sign} " in run(*command, "--format", "latex").stdout
    assert sign.removeprefix(r"\not") in run("latex", claim).stdout
    answers = sc.batch([{"left": left, "relation": relation, "right": right}, {"claim": claim}])
    assert [answer["verdict"] for answer in answers] == [verdict] * 2
    assert sc.check(claim).steps[0]["relation"] == relation


def test_an_unknown_relation_is_refused():
    (answer,) = sc.batch([{"left": "P(x)", "relation": "<>", "right": "P(x)"}])
    assert answer["error"]["message"] == "unknown relation <>"


def test_a_refuted_equation_says_what_would_make_it_true():
    result = sc.equal("P(u,v|w)", "P(u|w) P(v|w)")
    (need,) = result.needs
    assert f"it would hold with: {need['claim']}" in str(result)
    assert sc.equal("P(u,v|w)", "P(u|w) P(v|w)", assume=need["claim"])


def test_an_equation_in_place_of_a_file_points_to_equal():
    result = run("check", "P(a|b) = P(b|a)")
    assert result.exit_code == 2 and "symcausal equal 'P(a|b) = P(b|a)'" in result.output
    assert "No such file" in run("check", "seed=3.causal").output


def test_a_document_in_place_of_a_worksheet_points_to_check():
    assert "check --format latex" in run("latex", EXAMPLES / "documents" / "article.tex").output
    assert "No such file" in run("latex", "absent.tex").output


def test_a_solution_with_a_table_of_values_is_a_worksheet():
    model = "X := U; Y := X or V; P(U=1) = 0.5; P(V=1) = 0.1"
    solution = run("eval", "P(Y=1|do(x))", "--let", model, "--steps").stdout
    assert "# x=0   1/10" in solution and sc.check(solution, let=model).exit_status == 0
