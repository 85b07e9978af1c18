import csv
import io
import json
import shutil
import subprocess
import sys

import pytest

import symcausal as sc
from tests.common import EXAMPLES, ROOT, run
from tests.grading.marking import BACK_DOOR, QUESTIONS
from tests.test_manual import blocks

CLASS, PROBLEM = EXAMPLES / "assignment" / "class", EXAMPLES / "assignment" / "assignment.causal"
POINTS = {
    "ada": [4, 1, 2, 3],
    "ben": [4, 1, 2, 3],
    "cho": [4, 1, 2, 3],
    "dev": [3, 1, 2, 1.5],
    "eve": [3.6, 1, 2, 3],
    "fay": [2.66, 0, 0, 3],
    "gus": [1, 0, 0, 0],
    "hal": [0, 0, 0, 0],
    "ida": [3, 0, 0, 0],
    "jon": [0, 0, 0, 0],
    "kim": [1.33, 0, 0, 3],
    "lee": [0, 0, 0, 0],
}


def test_the_example_class(tmp_path):
    result = run("grade", CLASS, "--problem", PROBLEM, "--format", "json", "--output", tmp_path)
    records = json.loads(result.stdout)["submissions"]
    assert {
        record["student"]: [each["points"] for each in record["questions"]] for record in records
    } == POINTS
    assert [record["student"] for record in records if record["review"]] == [
        "gus",
        "hal",
        "jon",
        "kim",
        "lee",
    ]
    assert result.exit_code == 3 and {record["out_of"] for record in records} == {10}
    assert {path.name for path in tmp_path.iterdir()} == {
        "gradebook.csv",
        *(f"{name}.html" for name in POINTS),
    }
    rows = csv.DictReader(io.StringIO((tmp_path / "gradebook.csv").read_text(encoding="utf-8")))
    assert [float(row["points"]) for row in rows] == pytest.approx(list(map(sum, POINTS.values())))


@pytest.mark.parametrize("solutions", [False, True])
def test_feedback_gives_the_solution_only_when_asked(solutions):
    pages = sc.grade([CLASS / "gus.causal", CLASS / "dev.md"], PROBLEM, solutions=solutions).feedback
    secrets = ["14/15", "0.933", "rule 3", "not identifiable", "is open"]
    assert [secret in pages["gus"] for secret in secrets] == [solutions] * len(secrets)
    assert ("0.933" in pages["dev"]) == solutions and "<math" in pages["gus"]


def test_feedback_names_what_is_wrong_with_a_leap():
    page = sc.grade([CLASS / "gus.causal"], PROBLEM).feedback["gus"]
    assert "skips steps</" in page and page.count("skips-steps") > 1


def test_nothing_is_replaced_without_force(tmp_path):
    (tmp_path / "ada.html").write_text("old")
    arguments = ("grade", CLASS / "ada.causal", "--problem", PROBLEM, "-o", tmp_path)
    assert run(*arguments).exit_code == 2 and [path.read_text() for path in tmp_path.iterdir()] == ["old"]
    assert run(*arguments, "--force").exit_code == 0 and "10 of 10" in (tmp_path / "ada.html").read_text()


def test_gradescope_takes_a_folder_as_one_submission(tmp_path):
    result = run("grade", CLASS / "eve", "--problem", PROBLEM, "--format", "gradescope", "-o", tmp_path)
    results = json.loads((tmp_path / "results.json").read_text())
    assert results == json.loads(result.stdout) and results["score"] == 9.6
    assert results["output_format"] == results["test_output_format"] == "text"
    tests = [(test["name"], test["score"], test["max_score"], test["status"]) for test in results["tests"]]
    assert tests[:2] == [("backdoor", 3.6, 4, "failed"), ("separation", 1, 1, "passed")]


@pytest.mark.skipif(not shutil.which("sh"), reason="needs a shell")
@pytest.mark.parametrize(("work", "score"), [("ada.causal", 10), ("lee.pdf", 0)])
def test_the_manuals_autograder_runs(tmp_path, work, score):
    for folder, files in {"source": [PROBLEM], "submission": [CLASS / work], "results": []}.items():
        (tmp_path / folder).mkdir()
        for file in files:
            shutil.copy(file, tmp_path / folder)
    (script,) = (each for each in blocks(ROOT / "docs" / "grading.md", "sh") if "results.json" in each)
    script = script.replace("/autograder/venv/bin/symcausal", '"$0" -m symcausal').replace(
        "/autograder", '"$1"'
    )
    assert subprocess.run(["sh", "-c", script, sys.executable, tmp_path], cwd=ROOT).returncode == 0
    results = json.loads((tmp_path / "results" / "results.json").read_text())
    assert (results["score"], results["visibility"]) == (score, "after_published")


def test_a_students_text_stays_text(tmp_path):
    attack = "<script>alert(1)</script>"
    (tmp_path / "=1+1;@x <b>.txt").write_text(
        f"question backdoor\nP(y|do(x)) = P({attack})\nquestion bow\n{attack}"
    )
    book = sc.grade(tmp_path, PROBLEM)
    (page,) = book.feedback.values()
    assert "<script" not in page and "<b>" not in page + book.html() and "&lt;script" in page
    assert list(csv.reader(io.StringIO(book.csv())))[1][0] == "'=1+1;'@x <b>"


def test_every_submission_gets_a_row_and_a_page_of_its_own(tmp_path):
    for name in ("a.md", "a.tex", "A.txt", "a.pdf", "b.docx", "c", "d.ipynb", "e.txt"):
        (tmp_path / name).write_bytes(b"\0\1" if name == "e.txt" else b"")
    (tmp_path / "empty").mkdir()
    book = sc.grade(tmp_path, PROBLEM)
    assert list(book.feedback) == ["a.md", "a.tex", "A.txt", "b", "c", "d", "e", "empty"]
    assert [record["student"] for record in book.submissions if record["review"]] == ["b", "d", "e", "empty"]


def test_a_very_long_answer_costs_only_its_question(tmp_path):
    (tmp_path / "a.txt").write_text(
        "question backdoor\n" + "P(x) = P(x)\n" * 5000 + "question separation\nNo"
    )
    long, short, *_ = sc.grade(tmp_path, PROBLEM).submissions[0]["questions"]
    assert (long["points"], long["review"], short["points"]) == (0, True, 1)


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
def test_a_submission_that_kills_its_process_costs_no_other_its_row():
    script = """
import multiprocessing, os, sys
from symcausal.api import grading
from symcausal.cli import main
multiprocessing.set_start_method("fork")
mark = grading.mark_submission
grading.mark_submission = lambda questions, work: os._exit(9) if work.name == "ben" else mark(questions, work)
main(["grade", "ben.txt", "ada.causal", "--problem", sys.argv[1], "--jobs", "1"])
"""
    done = subprocess.run([sys.executable, "-c", script, PROBLEM], cwd=CLASS, capture_output=True, text=True)
    _, ben, ada = done.stdout.splitlines()
    assert done.returncode == 3 and "died" in ben and ada.endswith("10")


@pytest.mark.parametrize(
    "problem",
    [
        QUESTIONS["backdoor"],
        "question\xa0a,\xa01\xa0point\n" + QUESTIONS["backdoor"],
        "Question 3: adjusting, at last\n" + QUESTIONS["backdoor"],
        "graph: Z -> X -> Y\n\n# the confounder\ngraph: Z -> Y\nquery: P(y|do(x))",
        "graph: Z -> X -> Y; Z -> Y\ngiven: P(x,y,z)",
    ],
)
def test_a_problem_file_with_no_questions_is_one(tmp_path, problem):
    (path := tmp_path / "a.causal").write_text(BACK_DOOR)
    assert sc.check_file(path, problem=problem) and sc.grade(path, problem).submissions[0]["points"] == 1


@pytest.mark.parametrize(
    ("problem", "message"),
    [
        ("question a\nquery: P(y)\nquestion A\nquery: P(y)", "two questions are named A"),
        ("question a, 4 pionts\nquery: P(y)\nquestion b\nquery: P(y)", "name and points"),
        ("question a\ngraph: X -> Y\nquestion b\nquery: P(y)", "question a has no query"),
        ("query: P(y)\nwrong reason: 120%", "can't use this value"),
        ("query: P(y)\nwrong reasons: 20%", "unknown setting wrong reasons"),
        ("let P(A=1) = 0.5\nquery: P(B=1)", "the query has no value"),
        ("graph: X -> Y\nquery: adjustment set for P(y|x)", "for one effect"),
    ],
)
def test_a_bad_problem_is_refused_with_its_line(problem, message):
    with pytest.raises(sc.InputError, match=message) as raised:
        sc.grade(CLASS / "ada.causal", problem)
    assert raised.value.place


def test_check_sends_an_assignment_to_grade():
    result = run("check", CLASS / "ada.causal", "--problem", PROBLEM)
    assert result.exit_code == 2 and "symcausal grade" in result.output


@pytest.mark.parametrize("command", ["check", "latex"])
@pytest.mark.parametrize("problem", [PROBLEM, EXAMPLES / "grading" / "problem.causal"])
def test_a_problem_file_in_place_of_a_worksheet_points_to_grade(command, problem):
    result = run(command, problem)
    assert result.exit_code == 2 and "is a problem file" in result.output
    assert f"symcausal grade SUBMISSIONS --problem {problem}" in result.output


def test_a_problem_file_stops_a_commit_only_for_a_fault_of_its_own(tmp_path):
    path = tmp_path / "set.causal"
    path.write_text("wrong reason: 20%\n" + PROBLEM.read_text())
    assert run("check", "--lenient", path).exit_code == 0
    path.write_text(PROBLEM.read_text().replace("query: A _||_ C", "query: A _||_ D"))
    result = run("check", "--lenient", path)
    assert result.exit_code == 2 and "unknown variable D" in result.output


def test_a_worksheet_with_a_query_and_a_step_keeps_its_own_error():
    with pytest.raises(sc.InputError, match="unknown variable w"):
        sc.check("question 1\ngraph: X -> Y\nquery: P(y|do(x))\nP(y|do(x)) = P(y|w)")


def test_answers_that_are_checked_without_their_questions_point_to_grade():
    assert "symcausal grade --problem" in run("check", CLASS / "ada.causal").output
    assert "symcausal grade" not in sc.check("P(y|do(x)) = P(y|x)").text()
    assert "symcausal grade" not in sc.check("question 1\ngraph: Y -> X\nP(y|do(x)) = P(y|x)").text()
