"""The runnable examples, the manual's Python session and the docstrings give what they say."""

import doctest
import runpy
from pathlib import Path

import pytest

from symcausal.api.graph import graph, questions

DOCS = Path(__file__).parents[2] / "docs"
COLLIDER = "CPDAG: A -> B; C -> B\n1 DAG:\n  A -> B; C -> B\n"
EXPECTED = {
    "triples": [
        "chain, blocked",
        "fork, blocked",
        "collider, blocked",
        "collider, open: W, a descendant of Z",
    ],
    "connected": ["to S given J: A, B, E, M\n", "to C given J: M\n"],
    "independencies": [
        "  C _||_ A, B, E, S | J\n",
        "  M _||_ B, E, S | A, C, J\n",
        "  S _||_ B, C, E, M | A, J\n",
        "graph implies S _||_ B, E | J, A\n",
    ],
    "separators": [
        "  {A, M}\n  {B, M}\n",
        "{} (the empty set)",
        "there is no separator of X and Y, without M",
    ],
    "hiding": ["7 edges; no graph has fewer", "Y -> Z; Y <-> Z\nY -> Z\n"],
    "discovery": ["CPDAG: A -- B; B -- C\n3 DAGs", f"{COLLIDER}no DAG", f"rules one out\n{COLLIDER}"],
}


@pytest.mark.parametrize("name", EXPECTED)
def test_example(name, capsys):
    runpy.run_path(str(DOCS / "examples" / "graphs" / f"{name}.py"))
    output = capsys.readouterr().out
    assert [text for text in EXPECTED[name] if text not in output] == []


def test_manual_and_docstrings():
    manual = doctest.testfile(str(DOCS / "graphs.md"), module_relative=False, encoding="utf-8")
    for result in (manual, doctest.testmod(graph), doctest.testmod(questions)):
        assert result.attempted and not result.failed
