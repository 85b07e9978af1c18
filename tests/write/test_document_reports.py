import json

import symcausal as sc
from tests.common import BACK_DOOR, EXAMPLES, run

PROBLEM = EXAMPLES / "grading" / "problem.causal"
ANSWER = r"\[ P(y \mid do(x)) = \sum_z P(y \mid x, z) P(z) \]"
FALSE = r"\[ P(y \mid do(x)) = P(y \mid x) \]"
UNREADABLE = r"\[ P(y \mid x) = P(y \mid x) \oplus \]"


def write(folder, name, text):
    (folder / name).write_text(text)
    return folder / name


def test_an_unreadable_line_of_a_document_is_status_3_and_the_rest_is_checked(tmp_path):
    path = write(tmp_path, "a.tex", f"{UNREADABLE}\n\nNext,\n{ANSWER}\n\\[ e^{{i\\pi}} = -1 \\]")
    report = sc.check_file(path, graph=BACK_DOOR)
    assert ([step["verdict"] for step in report.steps], report.exit_status) == (["unreadable", "proved"], 3)
    assert report.to_dict()["files"][0]["passed_over"] == 1
    assert all(
        "passed over 1 piece" in page and "using --graph" in page for page in (str(report), report.html())
    )


def test_documents_are_graded_like_worksheets(tmp_path):
    cells = [{"cell_type": "markdown", "source": text} for text in ("Title", f"So\n$${FALSE[2:-2]}$$")]
    write(tmp_path, "1.tex", r"\[ P(y \mid \act{x}) = \sum_z P(y \mid x, z) P(z) \]")
    write(tmp_path, "2.ipynb", json.dumps({"nbformat": 4, "cells": cells}))
    write(tmp_path, "3.tex", f"% symcausal graph: X -> Y\n{FALSE}")
    macros = write(tmp_path, "macros.tex", r"\newcommand{\act}[1]{do(#1)}")
    result = run("check", tmp_path, "--problem", PROBLEM, "--macros", macros, "--format", "json")
    summaries = [file["summary"] for file in json.loads(result.stdout)["files"]]
    assert [(own["goal_reached"], own["first_false_cell"], own["first_false_line"]) for own in summaries] == [
        (True, None, None),
        (False, 2, 2),
        (False, None, 2),
    ]


def test_a_step_in_an_included_file_is_placed_there(tmp_path):
    part = write(tmp_path, "part.tex", f"\n\n{FALSE}")
    report = sc.check_file(write(tmp_path, "a.tex", r"\input{part}"), graph=BACK_DOOR)
    assert f"line 3 of {part}" in report.summary() and f"in {part}" in report.html()


def test_only_the_commit_hook_excuses_a_document_with_nothing_to_check(tmp_path):
    files = [write(tmp_path, "README.md", "No mathematics."), write(tmp_path, "empty.tex", "")]
    assert run("check", *files).exit_code != 0
    assert run("check", "--lenient", *files).exit_code == 0
    assert run("check", "--lenient", *files, write(tmp_path, "a.tex", FALSE), "-g", BACK_DOOR).exit_code != 0


def test_a_batch_scores_an_answer_written_in_prose():
    text = f"Adjusting for Z gives\n\n$${ANSWER[2:-2]}$$"
    (found,) = sc.batch([{"text": text, "query": "P(y|do(x))", "graph": BACK_DOOR}])
    assert (found["status"], found["goal_reached"]) == (0, True)
