import pytest

from tests import cases
from tests.common import BACK_DOOR, FRONT_DOOR, ROOT
from tests.read.reports import check, letters
from tests.read.test_readings import READINGS, sides


@cases.each("documents")
def test_a_document_is_read_and_judged_as_labelled(row, tmp_path):
    setting = {key: row[key] for key in ("graph", "assume", "let", "binary") if row.get(key)}
    report = check(tmp_path, row["text"], row["suffix"], **setting)
    assert len(report.steps) == len(row["plain"]) - 1
    for number, verdict in enumerate(letters(report), 1):
        right = "r" if number in row["wrong_steps"] else "p"
        if number in row.get("conditional_steps", ()):  # a likely slip, or what only the prose defines
            right = "C"
        assert verdict in (f"{right}?" if row.get("private_notation") else right), report.text()
    assert sides(report) == READINGS[f"documents/{row['id']}"]


def styles():
    _, *documents = (ROOT / "tests/cases/styles.txt").read_text(encoding="utf-8").split("\n=== ")
    for document in documents:
        head, _, text = document.partition("\n")
        name, suffix, verdicts, said = (part.strip() for part in head.split("|", 3))
        options = {
            "binary": said.endswith("binary"),
            "graph": {"back": BACK_DOOR, "front": FRONT_DOOR}.get(said),
        }
        keyword, _, value = said.removesuffix("; binary").partition(" ")
        yield pytest.param(
            text, suffix, options | ({keyword: value} if value else {}), verdicts, name, id=name
        )


@pytest.mark.parametrize(("text", "suffix", "options", "verdicts", "name"), list(styles()))
def test_each_style_is_read_as_its_author_means(text, suffix, options, verdicts, name, tmp_path):
    report = check(tmp_path, text, suffix, **options)
    assert letters(report) == verdicts, report.text()
    assert sides(report) == READINGS[f"styles/{name}"]
    assert not any(step["reason"] == "wrong" and step["verdict"] == "proved" for step in report.steps), (
        report.text()
    )
