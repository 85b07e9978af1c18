import pytest

import symcausal as sc
from tests import cases
from tests.common import BACK_DOOR, FRONT_DOOR, ROOT


def check(tmp_path, text, suffix=".md", graph=None, **options):
    path = tmp_path / f"notes{suffix}"
    path.write_text(text, encoding="utf-8")
    return sc.check_file(path, graph, keep_going=True, **options)


@cases.each("documents")
def test_a_document_is_read_and_judged_as_labelled(row, tmp_path):
    setting = {key: row[key] for key in ("graph", "assume", "let", "binary") if row.get(key)}
    steps = check(tmp_path, row["text"], row["suffix"], **setting).steps
    assert len(steps) == len(row["plain"]) - 1
    for number, step in enumerate(steps, 1):
        right = "refuted" if number in row.get("wrong_steps", ()) else "proved"
        assert step["verdict"] in ([right, "unreadable"] if row.get("private_notation") else [right])


def styles():
    _, *documents = (ROOT / "tests/cases/styles.txt").read_text(encoding="utf-8").split("\n=== ")
    for document in documents:
        head, _, text = document.partition("\n")
        name, suffix, verdicts, said = (own.strip() for own in head.split("|", 3))
        options = {
            "binary": said.endswith("binary"),
            "graph": {"back": BACK_DOOR, "front": FRONT_DOOR}.get(said),
        }
        keyword, _, value = said.removesuffix("; binary").partition(" ")
        yield pytest.param(text, suffix, options | ({keyword: value} if value else {}), verdicts, id=name)


def letters(report):
    return "".join("?" if step["verdict"] == "unreadable" else step["verdict"][0] for step in report.steps)


@pytest.mark.parametrize(("text", "suffix", "options", "verdicts"), list(styles()))
def test_each_style_is_read_as_its_author_means(text, suffix, options, verdicts, tmp_path):
    report = check(tmp_path, text, suffix, **options)
    assert letters(report) == verdicts, report.text()
    assert not any(step["reason"] == "wrong" and step["verdict"] == "proved" for step in report.steps), (
        report.text()
    )
