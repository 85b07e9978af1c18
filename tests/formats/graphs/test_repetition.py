"""Short texts that stand for very much get an answer or a refusal."""

import pytest

from symcausal import Graph, InputError
from symcausal.base import limits
from symcausal.base.allowance import file_allowance


def group(letter, size, separator=" "):
    return "{" + separator.join(f"{letter}{n}" for n in range(size)) + "}"


def refusal(text):
    with pytest.raises(InputError) as caught:
        Graph(text)
    assert caught.value.code == "limit"
    return caught.value.message


def test_repeated_edges_count(monkeypatch):
    monkeypatch.setattr(type(limits), "GRAPH_EDGES", 10_000)
    groups = f"subgraph a{group('A', 60)} subgraph b{group('B', 60)}"
    assert "counting repeats" in refusal(f"digraph{{{groups}{'subgraph a{}->subgraph b{};' * 50}}}")


def test_attributes_that_are_not_read_are_not_copied():
    keys = ",".join(f"k{n}" for n in range(2000))
    graph = Graph(f"strict digraph{{node[{keys},latent] edge[{keys},dir=back] {group('A', 2000)} -> B}}")
    assert len(graph.diagram.directed) == 2000 and ("B", "A7") in graph.diagram.directed
    assert graph.diagram.latent == graph.diagram.everything


@pytest.mark.parametrize(
    "body",
    [
        f'node[label="{"x" * 2000}"] {group("A", 500)}',
        "n" * 1000 + '[label="' + r"\N" * 1000 + '"]',
        f"{group('A', 100)} -> {group('B', 100)} [style={'x' * 100}]",
        f"subgraph a{group('A', 1000)}" + "subgraph a{}" * 600,
    ],
    ids=["default label", "name in label", "strict edges", "reopened subgraph"],
)
def test_what_dot_copies_is_counted(body):
    assert "repeated more than its size allows" in refusal(f"strict digraph{{{body}}}")


def test_mermaid_directives_that_never_close():
    assert Graph("%%{\n" * 20_000 + "graph LR\nA-->B") == Graph("A -> B")


def test_groups_are_charged_to_the_file():
    with file_allowance(10_000) as allowance:
        Graph(f"{group('A', 60, ',')} -> {group('B', 60, ',')}")
    assert allowance.left < 9_000
