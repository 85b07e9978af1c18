import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

import symcausal as sc
from symcausal.base import limits
from symcausal.cli import main
from tests.common import BOW, EXAMPLES, ROOT, run

TRUE = b'{"left": "P(y)", "right": "sum_x P(x,y)"}'


def answers(data, *options):
    result = CliRunner().invoke(main, ["batch", *options], input=data, catch_exceptions=False)
    return result.exit_code, list(map(json.loads, result.stdout.splitlines()))


def test_the_example():
    result = run("batch", EXAMPLES / "grading" / "requests.jsonl")
    found = [(own["id"], own["verdict"]) for own in map(json.loads, result.stdout.splitlines())]
    assert found == list(zip("abcde", ["proved", "refuted", "identified", "proved", "error"], strict=True))
    assert result.exit_code == 2


def test_rows_of_known_cases_are_answered_as_they_are_and_in_order():
    pitfalls, queries = (
        (ROOT / "tests" / "cases" / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
        for name in ("pitfalls", "identify")
    )
    lines = pitfalls + [line for line in queries if json.loads(line)["given"] is None]
    _, found = answers("\n".join(lines), "--jobs", "2")
    assert found == list(sc.batch(lines))
    for case, answer in zip(map(json.loads, lines), found, strict=True):
        assert answer["id"] == case["id"]
        assert (answer["status"] == 0) == case.get("holds", case.get("identifiable"))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"{", "not JSON"),
        (b"[1]", "not a JSON object"),
        (b"\xff{}", "not UTF-8"),
        (b"{}", "asks nothing"),
        (b'{"id": NaN}', "not a number"),
        (b'{"left": "P(y)"}', "right is missing"),
        (b'{"left": [], "right": "1"}', "must be a string"),
        (b'{"claim": "1 = 1", "binary": "no"}', "true or false"),
        (b'{"claim": "1 = 1", "claim": "1 = 2"}', "twice"),
        (b'{"claim": "P(y) = P("}', "never closed"),
        (b'{"query": "P(y)", "given": "P(y)", "text": null}', "text is missing"),
        (b'{"command": "plot"}', "unknown command"),
        pytest.param(b"[" * 100_000, "deeply nested", id="deep"),
        pytest.param(b'"' + b"a" * 2 * limits.BATCH_LINE_BYTES, "longer than", id="long"),
    ],
)
def test_a_bad_line_stops_no_other(line, cause):
    status, (before, bad, after) = answers(b"\xef\xbb\xbf" + TRUE + b"\r\n\n" + line + b"\n" + TRUE)
    assert (status, before["verdict"], after["verdict"], after["line"]) == (2, "proved", "proved", 4)
    assert cause in bad["error"]["message"]


def test_no_lines_is_no_success():
    assert answers(b"\n") == (2, [])


def test_options_stand_in_for_missing_fields():
    lines = '{"query": "P(y|do(x))", "graph": null}\n{"query": "P(y|do(x))", "graph": "X -> Y", "grph": 1}'
    status, (shared, own) = answers(lines, "--graph", BOW, "--witness")
    assert (status, len(shared["witness"]["models"]), own["formula"], own["ignored"]) == (
        1,
        2,
        "P(y|x)",
        ["grph"],
    )


def test_explicit_commands():
    simple, typeset, value, proof = sc.batch(
        [
            {"command": "simplify", "expression": "P(x,y) / P(x)"},
            {"command": "latex", "expression": "P(y|x)"},
            {"command": "eval", "expression": "P(A=0)", "let": "P(A=1) = 1/4", "binary": True},
            {"command": "prove", "left": "P(y|do(x))", "right": "P(y|x)", "graph": "X -> Y"},
        ]
    )
    assert (simple["expression"], typeset["latex"]) == ("P(y|x)", r"P(y \mid x)")
    assert (value["value"], proof["steps"][0]["rule"]) == ("3/4", "rule2")


def test_an_answer_cannot_change_its_question():
    (found,) = sc.batch([{"text": "graph: X -> Y\nP(y|do(x)) = P(y|x)", "query": "P(y|do(x))", "graph": BOW}])
    assert found["verdict"] == "refuted" and found["goal_reached"] is False


def test_no_line_reads_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "g.dag").write_text("X -> Y")
    (tmp_path / "m.causal").write_text("graph: X -> Y")
    (tmp_path / "part.tex").write_text("$P(y) = P(y)$")
    claim = "P(y|do(x)) = P(y|x)"
    requests = [
        {"claim": claim, "graph": "g.dag"},
        {"claim": claim, "model": "m.causal"},
        {"claim": claim, "problem": "m.causal"},
        {"text": "part.tex"},
        {"text": "\\documentclass{article}\n\\begin{document}\n\\input{part}\n\\end{document}"},
    ]
    assert not {"proved", "refuted"} & {own["verdict"] for own in sc.batch(requests)}


def test_a_program_can_talk_to_it_line_by_line():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([sys.executable, "-m", "symcausal", "batch"], **pipes) as process:
        for number in (1, 2):
            process.stdin.write(TRUE + b"\n")
            assert json.loads(process.stdout.readline())["line"] == number
    assert process.returncode == 0
