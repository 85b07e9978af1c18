"""Direct effects, selection, single-world graphs, factorizations and relatives."""

import json
from random import Random

import networkx as nx
import pytest

import symcausal as sc
from symcausal import Graph
from tests.common import BACK_DOOR, FRONT_DOOR, run
from tests.graph.small_graphs import as_dag, d_separated, minimal, random_graph, random_questions, subsets
from tests.oracle.brute import Diagram


def test_sets_for_a_direct_effect_are_those_of_the_single_door_criterion():
    for _, diagram, (x, *_), (y, *_), _ in random_questions(3, 60, sizes=(4, 6), hidden=0.1):
        graph, dag = Graph(diagram), as_dag(diagram)
        cut = nx.restricted_view(dag, [], [(x, y)])
        allowed = set(graph.variables) - {x, y, *graph.latent, *nx.descendants(dag, y)}
        valid = [zs for zs in subsets(allowed) if d_separated(cut, [x], [y], zs)]
        assert set(graph.adjustment_sets(x, y, effect="direct")) == minimal(valid)
        for zs in subsets(set(graph.variables) - {x, y}):
            assert bool(graph.is_adjustment_set(x, y, zs, effect="direct")) == (zs in valid)


@pytest.mark.parametrize(("selection", "among"), [("sample", "|S=1"), ("population", "")])
def test_a_set_is_valid_under_selection_just_when_its_formula_is_right(selection, among):
    random, found = Random(5), 0
    for _ in range(20):
        edges = ["A -> X", "A -> Y", "B -> Y", "A -> B", "A -> S", "B -> S", "X -> S", "X -> B", "B <-> X"]
        text = "; ".join(["A; B; S; X -> Y", *(edge for edge in edges if random.random() < 0.45)])
        graph, model = Graph(f"{text}; selected S"), Diagram(text).random_model(random, sizes=(2,))
        valid = []
        for zs in subsets("AB"):
            z = ",".join(sorted(zs)).lower()
            formula = f"sum_<{z}> P(y|x,{z},S=1) P({z}{among})" if zs else "P(y|x,S=1)"
            is_right = model.agrees("P(y|do(x))", formula)
            assert bool(graph.is_adjustment_set("X", "Y", zs, selection=selection)) == is_right
            valid += [zs] * is_right
        assert set(graph.adjustment_sets("X", "Y", selection=selection)) == minimal(valid)
        found += bool(valid)
    assert 3 <= found < 20


def test_independencies_read_off_a_single_world_graph_hold():
    random, found = Random(2), 0
    for _ in range(25):
        diagram = random_graph(random, 4, 0.55, 0.12)
        graph, (a, b, *rest) = Graph(diagram), random.sample(diagram.names, 4)
        treated = [a, b][: random.choice([1, 2])]
        world = graph.swig(dict.fromkeys(treated, 1))
        model = Diagram(str(graph)).random_model(random, sizes=(2,), structural=True, denominator=101)

        def outcome(name, treated=treated):
            settings = ",".join(f"{other}=1" for other in treated if other != name)
            return f"{name}_{{{settings}}}" if settings else name

        for given in ([], rest[1:]):
            if world.separated(a, rest[0], given):
                found += 1
                condition = "".join(f" | {outcome(name)}" for name in given)
                assert model.satisfies(f"{outcome(a)} _||_ {outcome(rest[0])}{condition}")
    assert found > 10


def test_a_single_world_graph_of_two_periods():
    world = Graph("A -> L -> B -> Y; A -> Y; L <-> Y").swig("A, B")
    assert set(world.graph.variables) == {"A", "a", "L(a)", "B(a)", "b", "Y(a,b)"}
    assert Graph(str(world)) == world.graph
    assert world.separated("Y(a,b)", "B(a)", given="L(a)")
    assert not world.separated("Y", "B")
    assert world.to_svg().count('class="node fixed"') == 2
    assert "$Y(a,b)$" in world.to_tikz()


def test_factorizations_hold():
    random = Random(4)
    for _ in range(15):
        diagram = random_graph(random, 4, 0.5, 0.25, hidden=0.1)
        graph = Graph(diagram)
        model = Diagram(str(graph)).random_model(random, sizes=(2,))
        free = [name for name in diagram.names if not any(name in edge for edge in diagram.bidirected)]
        for found in (graph.factorization(), graph.factorization(free[:1])):
            assert model.agrees(found.joint, found.formula)
    assert Graph("A -> B -> C").factorization().formula == "P(a) P(b|a) P(c|b)"
    with pytest.raises(sc.InputError, match="bidirected"):
        Graph(FRONT_DOOR).factorization(do="X")


def test_relatives_are_those_of_networkx():
    for _, diagram, (x, *_), _, _ in random_questions(6, 20):
        graph, dag = Graph(diagram), nx.DiGraph(diagram.directed)
        dag.add_node(x)
        assert (graph.parents(x), graph.children(x)) == ({*dag.pred[x]}, {*dag.succ[x]})
        assert (graph.ancestors(x), graph.descendants(x)) == (nx.ancestors(dag, x), nx.descendants(dag, x))


@pytest.mark.parametrize(
    "edges",
    [
        [("X", "Z"), ["Z", "Y"], ("X", "<->", "Y")],
        {("X", "Z"), ("Y", "<-", "Z"), ("X", "Y", "<->")},
        ["X -> Z -> Y", "X <-> Y"],
    ],
)
def test_a_list_of_edges(edges):
    assert Graph(edges) == Graph(FRONT_DOOR)


@pytest.mark.parametrize("edges", [[], ("X", "Y"), [("X", "Y", "Z")], [("X", "Y"), ("Y", "X")], {"X": ["Y"]}])
def test_what_is_no_list_of_edges(edges):
    with pytest.raises(sc.InputError):
        Graph(edges)


@pytest.mark.parametrize(
    ("arguments", "fields", "key", "expected"),
    [
        ("adjust Z Y --effect direct", {"x": "Z", "y": "Y", "effect": "direct"}, "sets", [["X"]]),
        ("adjust X Y --optimal", {"x": "X", "y": ["Y"], "optimal": True}, "set", ["Z"]),
        ("instruments X Y", {"x": "X", "y": "Y"}, "instruments", []),
        ("relatives Y", {"x": "Y"}, "parents", ["X", "Z"]),
        ("swig X", {"x": "X"}, "split", [["X", "x"]]),
        ("factorize --do X", {"do": "X"}, "factors", ["P(z)", "P(y|z,x)"]),
    ],
)
def test_the_command_and_batch_agree(arguments, fields, key, expected):
    record = json.loads(run("graph", *arguments.split(), "-g", BACK_DOOR, "--format", "json").output)
    (line,) = sc.batch([{"command": "graph", "question": arguments.split()[0], **fields}], graph=BACK_DOOR)
    assert record.items() <= line.items()
    assert record[key] == expected
