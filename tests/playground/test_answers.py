"""The page's Python, which needs no browser. docs/playground/test drives the page itself."""

import gzip
import io
import json
import sys
import zipfile
from base64 import b64encode
from importlib import import_module
from types import SimpleNamespace

import pytest

import symcausal as sc
from docs.playground.pack import read_examples
from docs.playground.python.answers import answer
from docs.playground.python.on_demand import install
from tests.common import BACK_DOOR, BOW, ROOT

MENU = read_examples(ROOT / "docs" / "playground")
TONES = {"Find the slip": "bad", "No formula exists": "bad", "Homework in Markdown": "open"}


def shown(task, **fields):
    """What the page holds after the last update."""
    page = {"sections": {}, "copies": {}}
    for update in map(json.loads, answer(json.dumps({"task": task, **fields}))):
        page |= {
            key: page[key] | part if key in ("sections", "copies") else part for key, part in update.items()
        }
    return page


def marked(page):
    return [(mark["field"], mark["kind"], *mark["start"], *mark["end"]) for mark in page["marks"]]


@pytest.mark.parametrize("example", MENU, ids=lambda example: example["title"])
def test_each_example_has_its_answer(example):
    page = shown(**example["work"])
    assert page["status"]["tone"] == TONES.get(example["title"], "good")
    assert "error" not in page["sections"]
    assert "<math" in page["sections"]["steps" if example["work"]["task"] == "check" else "answer"]
    assert page["copies"]["latex"]


def test_every_step_is_marked_and_the_summary_is_said_once():
    page = shown("check", text=f"graph: {BACK_DOOR}\nP(y|do(x)) = P(y|x)\n\nP(z|do(x)) = P(z)\n\nP(z) = P(z")
    assert marked(page) == [
        ("text", "refuted", 2, 14, 2, 20),
        ("text", "proved", 4, 14, 4, 18),
        ("text", "unreadable", 6, 9, 6, 10),
    ]
    assert "X <- Z -> Y" in page["marks"][0]["message"]
    assert page["status"]["words"].startswith("3 steps")
    assert "3 steps" not in page["sections"]["steps"]


@pytest.mark.parametrize(
    "fields", [{"text": " \n"}, {"text": "# a comment"}, {"text": "Words.", "suffix": ".md"}]
)
def test_an_empty_page_is_no_error(fields):
    page = shown("check", **fields)
    assert (page["status"]["tone"], page["marks"], page["sections"]) == ("idle", [], {})


def test_an_edit_to_the_graph_changes_the_verdict_on_an_unchanged_step():
    pages = (
        shown("check", text=f"graph: {graph}\nP(y|do(x)) = P(y|x)") for graph in ("X -> Y", BOW, "X -> Y")
    )
    assert [page["marks"][0]["kind"] for page in pages] == ["proved", "refuted", "proved"]


def test_a_notebooks_cells_are_not_lines_of_the_editor():
    notebook = {"cells": [{"cell_type": "markdown", "source": "$$P(a,b) = P(a|b) P(b)$$"}]}
    page = shown("check", text=json.dumps(notebook), suffix=".ipynb")
    assert (page["status"]["words"], page["marks"]) == ("1 step: 1 proved", [])


@pytest.mark.parametrize(
    ("field", "text", "line"),
    [
        ("graph", "X -> Y\nY -> ?", 2),
        ("query", "P(q)", 1),
        ("given", "P(x)\n\nP(q)", 3),
        ("assume", "\nQ _||_ X", 2),
    ],
)
def test_an_error_is_placed_in_its_field(field, text, line):
    page = shown("identify", **{"graph": BACK_DOOR, "query": "P(y|do(x))", field: text})
    assert [mark[:3] for mark in marked(page)] == [(field, "error", line)]
    assert "answer" not in page["sections"]


def test_a_graph_is_drawn_before_there_is_a_query():
    page = shown("identify", graph="A -> B -> C")
    assert "<svg" in page["sections"]["picture"]
    assert "A ⊥ C | B" in page["sections"]["independencies"]


def test_a_graph_from_dagitty_gets_its_adjustment_sets():
    page = shown("identify", graph="dag { X [exposure] Y [outcome] X <- A -> B -> Y X -> Y }")
    assert "{A}" in page["sections"]["adjustment"] and "{B}" in page["sections"]["adjustment"]


def test_a_formula_comes_with_a_proof_that_checks_and_with_the_other_formulas():
    page = shown("identify", graph="X <- A -> B -> Y; X -> Y", query="P(y|do(x))")
    assert {step["verdict"] for step in sc.check(page["copies"]["worksheet"]).steps} == {"proved"}
    assert [
        page["sections"][name].count("adjusting for") for name in ("answer", "proof", "alternatives")
    ] == [1, 0, 1]


def test_a_no_comes_with_its_hedge_drawn_and_two_models():
    page = shown("identify", graph=BOW, query="P(y|do(x))")
    assert "hedge" in page["sections"]["picture"]
    assert "Model 2" in page["sections"]["answer"]


@pytest.mark.parametrize(
    "numbers", ["P(X=1) = 0.5\nP(Y=1|X=1) = 0.8", "X,Y,count\n0,0,2\n0,1,3\n1,0,1\n1,1,4"]
)
def test_bounds_take_probabilities_or_a_table(numbers):
    page = shown("bounds", graph=BOW, query="P(Y=1|do(X=1))", numbers=numbers)
    bounds, models = page["sections"]["answer"].split("<details>")
    assert "0.4 to 0.9" in bounds
    assert "lower bound" in models and "upper bound" in models


def test_a_file_is_opened_as_the_command_reads_it():
    def opened(data):
        return shown("open", name="A.TEX", data=b64encode(data).decode())

    assert opened("café\r\n".encode("cp1252"))["opened"] == {"text": "café\n", "suffix": ".tex"}
    assert opened(b"\x89PNG\0")["status"]["words"] == "A.TEX is not a text file"


def test_a_library_is_downloaded_when_imported_and_a_failure_can_be_retried(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "meta_path", list(sys.meta_path))
    monkeypatch.setattr(sys, "path", list(sys.path))
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("far_away.py", "value = 7")
    replies = [SimpleNamespace(to_bytes=lambda: gzip.compress(content.getvalue())), None]
    install(["far_away"], lambda _: replies.pop(), str(tmp_path))
    with pytest.raises(sc.InputError, match="couldn't be downloaded"):
        import_module("far_away")
    assert import_module("far_away").value == 7
    del sys.modules["far_away"]
