"""Projection, fewest edges, Markov equivalence and discovery, against every graph on a few variables."""

import random
from functools import cache
from itertools import combinations, product

import pytest

from symcausal import Graph, InputError
from symcausal.base import limits
from symcausal.expr.nodes import Independence
from symcausal.graph.discovery import separation_oracle
from symcausal.graph.mixed import CycleError, MixedGraph
from tests.graph.small_graphs import random_graph, random_questions, subsets

FOUR = ("V0", "V1", "V2", "V3")


@cache
def questions(names):
    return [(x, y, given) for x, y in combinations(names, 2) for given in subsets(set(names) - {x, y})]


def model(graph, names=None):
    """Every independence between two of the variables."""
    oracle = separation_oracle(graph)
    return frozenset(fact for fact in questions(tuple(sorted(names or graph.names))) if oracle(*fact))


def size(graph):
    return len(graph.directed) + len(graph.bidirected)


@cache
def all_dags(names):
    dags = []
    for arrows in product(*([(), (pair,), (pair[::-1],)] for pair in combinations(names, 2))):
        try:
            dags.append(MixedGraph(names, sum(arrows, ())))
        except CycleError:
            continue
    return dags


@cache
def dag_classes():
    classes = {}
    for dag in all_dags(FOUR):
        classes.setdefault(model(dag), set()).add(Graph(dag))
    return classes


def statements(facts):
    return [Independence((x,), (y,), tuple(given)) for x, y, given in facts]


def test_every_class_on_four_variables():
    assert len(dag_classes()) == 185
    for facts, dags in dag_classes().items():
        for found in (min(dags, key=str).cpdag(), Graph.discover(statements(facts), FOUR)):
            assert sorted(map(str, found)) == sorted(map(str, found.shown()[0]))
            assert set(found.shown()[0]) == dags
            assert len(found.shown()[0]) == len(dags)
            assert set(found.directed) == set.intersection(*(set(dag.diagram.directed) for dag in dags))


def test_members_of_larger_classes_are_all_the_equivalent_orientations():
    rng = random.Random(6)
    for _ in range(25):
        dag = random_graph(rng, 5, 0.7, 0)
        expected = set()
        for edges in product(*((edge, edge[::-1]) for edge in dag.directed)):
            try:
                other = Graph(MixedGraph(dag.names, edges))
            except CycleError:
                continue
            expected |= {other} if other.equivalent(Graph(dag)) else set()
        assert set(Graph(dag).cpdag()) == expected


def test_discovery_from_an_oracle_finds_a_dag_just_when_there_is_one():
    rng = random.Random(7)
    for _ in range(600):
        graph = random_graph(rng, 4, 0.3, 0.3)
        facts = model(graph)
        if rng.random() < 0.5:
            facts ^= {rng.choice(questions(FOUR))}
        else:
            assert set(Graph(graph).cpdag()) == dag_classes().get(facts, set())
        found = Graph.discover(lambda *fact, facts=facts: fact in facts, FOUR)
        assert set(found) == dag_classes().get(facts, set())
        assert bool(found) == (found.reason is None)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (
            "A _||_ C; A _||_ C | B",
            "in A -- B -- C, A _||_ C needs a collider and A _||_ C | B rules one out",
        ),
        ("A _||_ C, D; D _||_ A, B", "hidden common cause"),
        ("A _||_ C | B, D; B _||_ D | A, C", "any directions make a cycle"),
        ("A _||_ B; A _||_ B | C, D; C _||_ D | A, B", "rules one out"),
        ("A _||_ B; A _||_ C; B _||_ C", "also imply A _||_ B | C"),
        ("A _||_ B; A _||_ B | D; A _||_ D | C; B _||_ D | C", "don't imply A _||_ B | D"),
    ],
)
def test_why_there_is_no_dag(text, reason):
    assert reason in Graph.discover(text, "A, B, C, D" if "D" in text else "A, B, C").reason


def test_discovery_draws_the_consequences_of_statements():
    expected = {Graph("B -> C; A"), Graph("C -> B; A")}
    assert (
        set(Graph.discover("A _||_ B, C")) == set(Graph.discover("A _||_ B\n# so\n- a ⊥ c | b")) == expected
    )
    assert "is denied" in Graph.discover("A _||_ B, C; A not _||_ B | C").reason
    parity = Graph.discover(["A _||_ B", "A _||_ C"])
    assert not parity
    assert "also imply A _||_ B | C" in parity.reason
    assert set(parity.nearest) == expected


def test_discovery_refuses_what_it_cannot_do():
    with pytest.raises(InputError, match="at most 12 variables"):
        Graph.discover("", [f"V{number}" for number in range(13)])


def test_listed_variables_add_to_those_of_the_statements():
    assert list(Graph.discover("A _||_ B", "C")) == [Graph("A -> C; B -> C")]
    assert list(Graph.discover("a _||_ B", "C, A")) == [Graph("A -> C; B -> C")]


def test_equivalence_agrees_with_brute_force():
    rng = random.Random(8)
    verdicts = []
    for _ in range(1500):
        graph = random_graph(rng, rng.randint(4, 5), 0.35, rng.choice([0, 0.25]))
        edges = [*graph.directed, *graph.bidirected]
        kinds = [rng.choice([0, 0, 0, 1, 2 if graph.bidirected else 0]) for _ in edges]
        try:
            directed = [edge[:: 1 - 2 * kind] for edge, kind in zip(edges, kinds, strict=True) if kind < 2]
            other = MixedGraph(
                graph.names, directed, [e for e, kind in zip(edges, kinds, strict=True) if kind == 2]
            )
        except CycleError:
            continue
        answer = Graph(graph).equivalent(Graph(other))
        assert bool(answer) == (model(graph) == model(other))
        if not answer:
            claim = answer.difference[:3]
            assert bool(Graph(graph).separated(*claim)) != bool(Graph(other).separated(*claim))
        verdicts.append(bool(answer))
    assert 200 < sum(verdicts) < len(verdicts) - 200


def test_hiding_variables_keeps_the_independencies():
    for rng, graph, *_ in random_questions(9, 80, sizes=(5, 7)):
        keep = rng.sample(graph.names, rng.randint(3, 5))
        projection = Graph(graph).project(keep)
        ancestral, fewest = (Graph(graph).fewest_edges(keep, ancestral=flag).graph for flag in (True, False))
        for smaller in (projection, ancestral, fewest):
            assert model(smaller.diagram) == model(graph, keep)
        assert size(fewest.diagram) <= min(size(projection.diagram), size(ancestral.diagram))


def test_no_graph_on_four_variables_has_fewer_edges():
    fewest, examples = {}, {}
    for dag, confounded in product(all_dags(FOUR), subsets(combinations(FOUR, 2))):
        if size(dag) + len(confounded) <= 6:
            graph = dag.with_edges(dag.directed, confounded)
            facts = model(graph)
            fewest[facts] = min(fewest.get(facts, 6), size(graph))
            examples.setdefault(facts, graph)
    for facts, graph in examples.items():
        answer = Graph(graph).fewest_edges()
        assert answer.is_fewest
        assert (size(answer.graph.diagram), model(answer.graph.diagram)) == (fewest[facts], facts)


def test_a_search_that_is_cut_short_says_so(monkeypatch):
    monkeypatch.setattr(type(limits), "FEWEST_EDGES_WORK", 10)
    graph = Graph("A -> B -> C -> D; B <-> D")
    answer = graph.fewest_edges()
    assert not answer.is_fewest
    assert "reached its limit" in str(answer)
    assert Graph(str(answer)).equivalent(graph)
