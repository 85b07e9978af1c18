"""The examples and cases are read as tests/cases/readings.jsonl records.

Its rows are what version 0.1.0 printed, or a later reading where a row has a `change` that says why.
"""

import pytest

import symcausal as sc
from tests import cases
from tests.common import EXAMPLES
from tests.read.reports import check

READINGS = {row["id"]: row["sides"] for row in cases.rows("readings")}


def sides(report):
    """Each step's sides in order, without the repeat where one step starts at the end of the last."""
    found = []
    for step in report.steps:
        found += [step["right"]] if found[-1:] == [step["left"]] else [step["left"], step["right"]]
    return found


def recorded(kind):
    return [name.partition("/")[2] for name in READINGS if name.startswith(f"{kind}/")]


@pytest.mark.parametrize("name", recorded("examples"))
def test_an_example(name):
    problem = EXAMPLES / "grading/problem.causal" if "submissions" in name else None
    report = sc.check_file(EXAMPLES / name, problem=problem, keep_going=True)
    assert sides(report) == READINGS[f"examples/{name}"]


@cases.each("drawings", lambda row: f"drawings/{row['id']}" in READINGS)
def test_a_document_with_a_drawing_or_macros(row, tmp_path):
    for name, text in row.get("files", {}).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    assert sides(check(tmp_path, row["text"], row["suffix"])) == READINGS[f"drawings/{row['id']}"]


@pytest.mark.parametrize(
    "kind", ["chains", "kernel", "numeric", "pitfalls", "potential_outcomes", "identify"]
)
def test_plain_text_prints_as_it_is_written_unless_recorded(kind):
    for row in cases.rows(kind):
        texts = row.get("plain") or [row[key] for key in ("left", "right", "query") if key in row]
        printed = [str(sc.parse(text, row.get("graph"), assume=row.get("assume") or ())) for text in texts]
        assert printed == READINGS.get(f"{kind}/{row['id']}", texts), row["id"]
