import csv
import dataclasses
import io
import json
import os
import pickle
import re
import shlex
import subprocess
import sys

import pytest

import symcausal as sc
from symcausal.base.workers import Workers
from symcausal.read.files import SUFFIXES
from tests.common import BACK_DOOR, BOW, EXAMPLES, ROOT, run

SUBMISSIONS, PROBLEM = EXAMPLES / "grading" / "submissions", EXAMPLES / "grading" / "problem.causal"
ANSWER = "P(y|do(x)) = sum_z P(y|x,z) P(z)"
HALFWAY = "sum_z P(y|do(x),z) P(z)"


def rows(*arguments):
    return list(csv.DictReader(io.StringIO(run("check", *arguments, "--format", "csv").stdout)))


def test_the_summary_of_a_class():
    columns = ("proved", "first_false_line", "wrong_reasons", "goal_reached", "most_rules_skipped", "status")
    assert [[row[name] for name in columns] for row in rows(SUBMISSIONS, "--problem", PROBLEM)] == [
        ["3", "", "0", "yes", "0", "0"],
        ["2", "4", "2", "no", "0", "1"],
        ["1", "", "0", "yes", "2", "0"],
        ["2", "", "0", "no", "0", "1"],
    ]


def test_the_manual_shows_the_true_summary(monkeypatch):
    monkeypatch.chdir(EXAMPLES / "grading")
    result = run("check", "submissions", "--problem", "problem.causal", "--summary")
    assert result.stdout.replace(os.sep, "/") in (ROOT / "docs" / "grading.md").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("text", "is_reached"),
    [
        (ANSWER, True),
        (f"P(y|do(x)) = {HALFWAY}\n\nsum_z P(z) P(y|z,do(x)) = sum_z P(y|x,z) P(z)", True),
        (f"{HALFWAY} = sum_z P(y|x,z) P(z)\n\nP(y|do(x)) = {HALFWAY}", True),
        (f"P(y|do(x),z) = P(y|do(x),z)\n\n{ANSWER}", True),
        (f"let Q = P(y|do(x))\nQ = P(y|do(x)) = {HALFWAY} = sum_z P(y|x,z) P(z)", True),
        (f"P(y|do(x)) = {HALFWAY}", False),
        (f"{HALFWAY} = sum_z P(y|x,z) P(z)", False),
        ("P(y|do(x)) = P(y|x) = P(x,y) / P(x)", False),
        ("P(y|do(x)) = P(y|x)\n\nP(y|x) = P(x,y) / P(x)", False),
        ("P(y|do(x)) != P(y|x)", False),
        ("P(y|x) = P(x,y) / P(x)", False),
        ("graph: X -> Y; Z\nP(y|do(x)) = P(y|x)", False),
        ("assume: X _||_ Z\nP(y|do(x)) = P(y|x)", False),
        ("given: P(y|do(x))\nP(y|do(x)) = P(y|do(x))", False),
        ("query: P(y)\nP(y) = sum_x P(x,y)", False),
    ],
)
@pytest.mark.parametrize("given", ["", "given: P(x,y,z)"])
def test_the_goal(text, is_reached, given):
    report = sc.check(text, problem=f"graph: {BACK_DOOR}\nquery: P(y|do(x))\n{given}")
    assert report.to_dict()["files"][0]["summary"]["goal_reached"] is is_reached
    assert report.exit_status == (0 if is_reached else 1)


def test_a_latent_variable_is_no_answer():
    report = sc.check(ANSWER, problem=f"graph: {BACK_DOOR}; latent Z\nquery: P(y|do(x))")
    assert report.exit_status == 1 and "not observed" in str(report)


def test_a_bad_problem_file_is_reported_once(tmp_path):
    (tmp_path / "problem.causal").write_text("graph: X -> Y\nquery: P(w)")
    result = run("check", SUBMISSIONS, "--problem", tmp_path / "problem.causal")
    assert (result.exit_code, result.stdout, result.stderr.count("unknown variable")) == (2, "", 1)


def test_a_folder_with_bad_files_gives_the_same_on_any_number_of_cores(tmp_path):
    for number in range(14):
        (tmp_path / f"{number}.causal").write_bytes(
            [ANSWER.encode(), b"\xff", b"", b"P(y) = P(y|x)"][number % 4]
        )
    (tmp_path / "problem.causal").write_text(PROBLEM.read_text())
    (tmp_path / ".hidden.causal").write_text("?")
    (tmp_path / "14.pdf").write_text("?")
    arguments = (tmp_path, "--problem", tmp_path / "problem.causal")
    found = rows(*arguments)
    assert [os.path.basename(row["file"]) for row in found] == [
        *(f"{number}.causal" for number in range(14)),
        "14.pdf",
    ]
    assert [(row["status"], row["goal_reached"]) for row in found[:4]] == [
        ("0", "yes"),
        ("2", "no"),
        ("2", "no"),
        ("1", "no"),
    ]
    alone, together = (run("check", *arguments, "--jobs", jobs).stdout for jobs in (1, 3))
    assert alone == together and "14.pdf" in alone


def test_an_empty_folder_is_bad_input(tmp_path):
    result = run("check", tmp_path)
    assert result.exit_code == 2 and "holds no file" in result.output


@pytest.mark.skipif(os.name != "posix", reason="needs links and pipes")
def test_a_folder_scan_follows_no_link_out_and_opens_no_pipe(tmp_path):
    (tmp_path / "class").mkdir()
    (tmp_path / "answer.causal").write_text(ANSWER)
    (tmp_path / "class" / "1.causal").symlink_to(tmp_path / "answer.causal")
    os.mkfifo(tmp_path / "class" / "2.causal")
    link, pipe = (row["error"] for row in rows(tmp_path / "class"))
    assert "leads out" in link and "not an ordinary file" in pipe


@pytest.mark.skipif(os.name != "posix", reason="needs any character in a name")
def test_a_name_stays_text_in_a_spreadsheet_and_the_terminal(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = ["=1+1.causal", "@a;+2.causal", "a\n\x1b[2J.causal"]
    for name in names:
        (tmp_path / name).write_text("P(y) = P(y)")
    assert [row["file"] for row in rows(*names)] == [
        "'=1+1.causal",
        "'@a;'+2.causal",
        "a\ufffd\ufffd[2J.causal",
    ]
    assert len(run("check", *names, "--summary").stdout.splitlines()) == 4


def fragile(number):
    if number == 5:
        os._exit(1)
    return 60 // (number - 9)


def apology(number, error):
    return error.message


def test_an_item_that_raises_or_kills_its_process_stops_no_other():
    with Workers(fragile, apology, jobs=2, worth_a_pool=1) as workers:
        outcomes = dict(enumerate(workers.map(range(70))))
    assert "died" in outcomes.pop(5) and "ZeroDivisionError" in outcomes.pop(9)
    assert outcomes == {number: fragile(number) for number in range(70) if number not in (5, 9)}


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_progress_is_shown_only_on_a_terminal():
    command = [sys.executable, "-m", "symcausal", "check", SUBMISSIONS, "--problem", PROBLEM]
    screen, terminal = os.openpty()
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=terminal, check=False)
    shown = os.read(screen, 10_000)
    for end in (screen, terminal):
        os.close(end)
    assert b"4/4" in shown and run(*command[3:]).stderr == ""


def test_results_can_be_pickled():
    model = sc.Model.read(EXAMPLES / "models" / "alarm.causal")
    for result in [
        sc.check_files(
            [EXAMPLES / "counterfactuals", EXAMPLES / "models" / "bayes.causal", "missing.causal"]
        ),
        sc.check_files(SUBMISSIONS, problem=PROBLEM, hint=True),
        sc.prove(*ANSWER.split(" = "), graph=BACK_DOOR),
        sc.identify("P(y|do(x))", graph=BOW),
        model,
        model.query("P(b|a)"),
    ]:
        record = result.to_dict(steps=True, witness=True)
        assert pickle.loads(pickle.dumps(result)).to_dict(steps=True, witness=True) == record


def test_every_format_says_which_graph_was_used(tmp_path):
    (tmp_path / "a.causal").write_text("graph: X -> Y\nP(y|do(x)) = P(y|x)\ngraph: Y -> X\nP(y|do(x)) = P(y)")
    for style in ("text", "json", "html", "markdown", "latex"):
        output = run("check", tmp_path / "a.causal", "--format", style).stdout
        assert "the graph on line 1" in output and "the graph on line 3" in output
    (file,) = json.loads(run("check", tmp_path / "a.causal", "--format", "json").stdout)["files"]
    assert [own["graph"] for own in file["derivations"]] == ["X -> Y", "Y -> X"]


def test_the_commit_hook(tmp_path):
    lines = (ROOT / ".pre-commit-hooks.yaml").read_text().splitlines()
    hook = dict(line[2:].split(": ", 1) for line in lines)
    assert all(re.search(hook["files"], f"paper{suffix}") for suffix in SUFFIXES)
    program, *arguments = shlex.split(hook["entry"])
    assert (program, hook["language"]) == ("symcausal", "python")
    for claim, status in [("P(y) = sum_x P(x,y)", 0), ("P(y) / 0 = 1", 0), ("P(y) = P(y|x)", 1), ("P(y", 2)]:
        (tmp_path / "a.causal").write_text(claim)
        assert run(*arguments, tmp_path / "a.causal").exit_code == status


def test_the_commit_hook_calls_no_readme_an_error(tmp_path):
    (tmp_path / "README.md").write_text("# My paper")
    alone = run("check", "--lenient", tmp_path)
    assert (alone.exit_code, alone.output) == (0, f"note: nothing to check in {tmp_path / 'README.md'}\n")
    (tmp_path / "a.causal").write_text("P(y) = P(y|x)")
    beside = run("check", "--lenient", tmp_path)
    assert beside.exit_code == 1 and "error" not in beside.output
    assert len(json.loads(run("check", "--lenient", tmp_path, "--format", "json").stdout)["files"]) == 2


@pytest.mark.parametrize("text", ["P(y|)\n = P(y)", "P(y) = P(y|) = P(y)", "P(y)\n = P(y|)\n = P(y)"])
def test_the_cause_of_an_unreadable_line_is_shown_once(text):
    report = sc.check(text, keep_going=True)
    assert [page.count("unexpected") for page in (report.text(), report.html())] == [1, 1]


def test_a_file_that_cannot_be_written_out_stops_no_other():
    good = sc.check("P(y) = P(y)").files[0]
    report = sc.Report([dataclasses.replace(good, notes=None), good])
    assert [file["status"] for file in report.to_dict()["files"]] == [2, 0]
    assert all("symcausal failed" in page and "1 proved" in page for page in (report.text(), report.html()))


def test_a_file_of_declarations_stops_no_commit(tmp_path):
    (tmp_path / "model.causal").write_text("graph: X -> Y\nlet P(X=1) = 0.3")
    assert [run("check", *flag, tmp_path).exit_code for flag in ([], ["--lenient"])] == [2, 0]
