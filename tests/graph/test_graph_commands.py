"""`symcausal graph`, and what every answer can do."""

import json
import os
import pickle
import shlex
import subprocess
import sys

import pytest
from click.testing import CliRunner

from symcausal import Graph
from symcausal.cli import main

GRAPH = "W -> X -> M -> Y; W -> V -> Y; M -> D"


def run(line, graph=GRAPH):
    return CliRunner().invoke(main, ["graph", *shlex.split(line), *(["--graph", graph] if graph else [])])


@pytest.mark.parametrize(
    ("line", "status", "expected"),
    [
        ("separated X Y --given M,W", 0, "the graph implies X _||_ Y | M, W"),
        ("separated X Y --given M", 1, "open path: X <- W -> V -> Y"),
        ("separated 'X _||_ V | W'", 0, "separated"),
        ("separated 'X not _||_ V'", 0, "connected"),
        (r"separated 'X _||_ V in G_{\overline{X}}'", 0, "separated"),
        ("separated X V --given W --paths", 0, "M -> Y <- V: collider, blocked"),
        ("separated X Y --paths --limit 1", 1, "cut short"),
        ("separated X Q", 2, "unknown variable Q"),
        ("connected D --given M", 0, "given M: no variable"),
        ("independencies --observed M", 0, "D _||_ Y | M"),
        ("independencies --all", 0, "D _||_ V, W, X, Y | M"),
        ("separators X Y", 0, "2 minimal separators of X and Y:\n  {M, V}\n  {M, W}\n"),
        ("separators X M", 1, "they are adjacent"),
        ("separators X Y --exclude M --one", 1, "X -> M -> Y"),
        ("separators X Y --test M --test V", 0, "it is minimal"),
        ("adjust X Y --limit 1", 0, "cut short"),
        ("adjust X Y --limit 2", 0, "2 minimal adjustment sets"),
        ("adjust X M", 0, "{} (the empty set)"),
        ("adjust X M --smallest", 0, "{} (the empty set)"),
        ("adjust X Y --exclude W,V", 1, "there is no adjustment set"),
        ("adjust X Y --include D", 1, "D descends from a variable on a causal path"),
        ("adjust X Y --test M", 1, "M is on a causal path"),
        ("adjust X Y --test {}", 1, "a non-causal path is open: X <- W -> V -> Y"),
        ("adjust X Y --test W,V", 0, "{W} is enough"),
        ("adjust X Y --include W --exclude W", 2, "both included and excluded"),
        ("adjust", 2, "marks no exposure"),
        ("front-door X Y", 0, "{M}"),
        ("front-door X M", 1, "no allowed variable on it: X -> M"),
        ("front-door X Y --test D", 1, "a directed path avoids it"),
        ("front-door X Y --test M,V", 1, "X <- W -> V"),
        ("cut --into X --out-of M,V", 0, "X -> M; W -> V; Y; D\n"),
        ("project --keep X,M,Y", 0, "X -> M; M -> Y; X <-> Y\n"),
        ("fewest-edges --hide W,V,D", 0, "3 edges; no graph has fewer"),
        ("equivalent 'W <- X -> M -> Y; W -> V -> Y; M -> D'", 0, "equivalent"),
        ("equivalent 'W -> X -> M -> Y; W -> V -> Y; M <- D'", 1, "not equivalent"),
        ("equivalent 'X -> Y'", 2, "only one of the graphs observes D, M, V, W"),
        ("cpdag", 0, "CPDAG: M -> Y; V -> Y; D -- M; M -- X; V -- W; W -- X\n5 DAGs"),
        ("convert --format mermaid", 0, "X --> M"),
        ("draw --path X Y --given M", 0, "edge highlighted"),
        ("draw --format tikz --cut-into X", 0, r"\draw[cut]"),
    ],
)
def test_commands(line, status, expected):
    result = run(line)
    assert (result.exit_code, expected in result.output) == (status, True), result.output


def test_the_file_can_name_the_exposure_and_outcome():
    result = run("adjust --format json", "dag { X [exposure] Y [outcome] X <- Z -> Y }")
    assert json.loads(result.stdout)["sets"] == [["Z"]]


def test_marks_that_an_answer_does_not_use_are_pointed_out():
    graph = "dag { S [selected] Z [adjusted] X -> S <- Y X <- Z -> Y }"
    assert "marks S as selected" in run("separated X Y --given Z", graph).output
    assert "adjusted" not in run("separated X Y --given Z", graph).output
    assert len(json.loads(run("adjust X Y --format json", graph).stdout)["notes"]) == 2


def test_discovery_reads_statements_and_files(tmp_path):
    path = tmp_path / "facts.txt"
    path.write_text("1. A _||_ C | B\n")
    assert "3 DAGs" in run(f"discover {shlex.quote(str(path))}", None).output
    assert "6 DAGs" in run("discover --variables A,B,C", None).output
    assert run("discover 'A _||_ C' 'A _||_ C | B' 'A _||_ B | C' 'B _||_ C'", None).exit_code == 0
    assert run("discover 'A _||_ C' 'A _||_ C | B'", None).exit_code == 1


def test_output_is_never_overwritten_unasked(tmp_path):
    path = tmp_path / "graph.dot"
    line = f"convert --output {shlex.quote(str(path))}"
    assert run(line).exit_code == 0
    assert run(line, "A -> B").exit_code == 2
    assert Graph(path) == Graph(GRAPH)
    assert run(f"{line} --force", "A -> B").exit_code == 0
    assert Graph(path) == Graph("A -> B")


def answers():
    graph = Graph(GRAPH)
    return [
        graph.separated("X", "Y"),
        graph.separated("X", "Y").paths(),
        graph.connected("X"),
        graph.independencies(),
        graph.minimal_separators("X", "Y"),
        graph.adjustment_sets("X", "Y", exclude="W, V"),
        graph.adjustment_sets("X", "Y").smallest(),
        graph.is_front_door_set("X", "Y", "D"),
        graph.fewest_edges(hide="W"),
        graph.equivalent(graph.cut("X")),
        graph.cpdag(),
        Graph.discover("A _||_ B; A _||_ C"),
    ]


def test_every_answer_prints_and_pickles():
    for answer in answers():
        record = json.loads(json.dumps(answer.to_dict()))
        copy = pickle.loads(pickle.dumps(answer))
        assert (copy.to_dict(), str(copy), bool(copy)) == (record, str(answer), bool(answer))
        assert "<pre>" in answer._repr_html_()
        assert str(answer) in answer.markdown()


def test_an_iterator_keeps_its_place_when_shown_or_pickled():
    sets = Graph(GRAPH).adjustment_sets("X", "Y")
    assert next(sets) == {"W"}
    assert sets.to_dict()["sets"] == [["V"], ["W"]]
    assert list(pickle.loads(pickle.dumps(sets))) == list(sets) == [{"V"}]


def test_none_is_not_the_empty_set():
    none, empty = (Graph(text).adjustment_sets("X", "Y") for text in ("X -> Y; X <-> Y", "X -> Y"))
    assert (none.to_dict()["sets"], empty.to_dict()["sets"]) == ([], [[]])
    assert (none.first().to_dict()["set"], empty.first().to_dict()["set"]) == (None, [])
    assert (bool(none.first()), bool(empty.first())) == (False, True)


def test_output_does_not_depend_on_hash_order():
    script = "from test_graph_commands import answers; print([(a.html(), a.to_dict()) for a in answers()])"
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", script],
            cwd=os.path.dirname(__file__),
            env=os.environ | {"PYTHONHASHSEED": seed},
        )
        for seed in "12"
    }
    assert len(outputs) == 1
