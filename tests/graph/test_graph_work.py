"""Graphs whose short text hides much work get an answer, a list that says it is cut short, or a refusal."""

import pytest

import symcausal as sc
from symcausal.base import limits
from symcausal.write import breaking


def group(letter, size):
    return "{" + ",".join(f"{letter}{i}" for i in range(size)) + "}"


def chain(letter, size, arrow="->"):
    return arrow.join(f"{letter}{i}" for i in range(size))


def refusal(question):
    with pytest.raises(sc.InputError) as caught:
        question()
    assert caught.value.code == "limit"
    return str(caught.value)


def test_smallest_set_of_many_routes():
    graph = sc.Graph(f"X -> {group('A', 150)} -> {group('B', 140)} -> {group('C', 150)} -> Y")
    assert graph.minimal_separators("X", "Y").smallest().variables == {f"B{i}" for i in range(140)}


def test_identification_does_without_the_smallest_set(monkeypatch):
    graph = sc.Graph("X -> Y;" + ";".join(f"X <- A{i} -> B{i} -> Y" for i in range(20)))
    monkeypatch.setattr(type(limits), "GRAPH_SEARCH_WORK", 1_500)
    assert "a smallest set" in refusal(graph.adjustment_sets("X", "Y").smallest)
    assert sc.identify("P(y|do(x))", graph).name == "back-door"


def test_one_set_of_many_variables_is_known_to_be_the_only_one():
    sets = sc.Graph(f"X <- {group('A', 2000)} -> Y").minimal_separators("X", "Y")
    assert [len(names) for names in sets] == [2000]


@pytest.mark.parametrize(("size", "every"), [(300, False), (12, True)])
def test_children_of_a_latent_variable_have_no_independence(size, every):
    graph = sc.Graph(f"latent U,{group('B', 300)[1:-1]}; {group('B', 300)} -> U -> {group('A', size)}")
    assert not graph.independencies(every=every)


@pytest.mark.parametrize("every", [False, True])
def test_refused_list_never_seems_complete(monkeypatch, every):
    monkeypatch.setattr(type(limits), "GRAPH_SEARCH_WORK", 10)
    found = sc.Graph("A -> B -> C -> D").independencies(every=every)
    for question in (found.text, found.text, lambda: list(found), lambda: list(found)):
        assert "an independence" in refusal(question)


def test_search_for_the_optimal_set_is_counted(monkeypatch):
    monkeypatch.setattr(type(limits), "GRAPH_SEARCH_WORK", 10_000)
    graph = sc.Graph(f"X -> Y; {group('A', 12)} <-> Y; A0 <-> X; A1 <-> A2 <-> X")
    assert "an optimal set" in refusal(graph.adjustment_sets("X", "Y").optimal)


def test_dense_graphs_are_compared():
    forward, backward = (f"{group(a, 100)} -> {group(b, 100)}" for a, b in ("AB", "BA"))
    assert sc.Graph(forward).equivalent(forward)
    assert not sc.Graph(forward).equivalent(backward)
    assert len(sc.Graph(forward).cpdag().directed) == 10_000


def test_costly_list_is_cut_short_unless_a_limit_is_given(monkeypatch):
    monkeypatch.setattr(type(limits), "LISTED_WORK", 10_000)
    answer = sc.Graph(f"X -> {chain('C', 20)} -> {group('A', 30)} -> Y").separated("X", "Y")
    paths = answer.paths()
    assert "cut short" in paths.text()
    assert 0 < len(paths.to_dict()["paths"]) < len(list(paths)) == 30
    assert answer.paths(limit=50).to_dict()["complete"]


def test_long_names_count_towards_the_size_of_an_answer(monkeypatch):
    name = "T" * 10_000
    graph = sc.Graph(f"{name} -> {group('A', 500)}")
    assert "names in it" in refusal(lambda: graph.swig(name))
    assert "names in it" in refusal(graph.factorization)
    monkeypatch.setattr(type(limits), "EDGE_CHARACTERS", 10_000)
    world = sc.Graph(f"{group('T', 20)} -> {group('A', 20)} -> {group('B', 20)}").swig(group("T", 20)[1:-1])
    assert "edge by edge" in refusal(world.text)


def test_very_long_formula_is_broken_between_its_factors(monkeypatch):
    monkeypatch.setattr(type(limits), "EVENLY_BROKEN_BOXES", 10)
    lines = breaking.broken(r" \, ".join(["P(a, b)"] * 100), 300)
    assert len(lines) > 5 and all(line.rstrip().endswith(")") for line in lines)
    assert "".join(lines).count("P(a, b)") == 100
