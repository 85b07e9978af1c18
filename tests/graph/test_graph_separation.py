"""d-separation, its evidence and the implied independencies, against networkx and the definitions."""

from itertools import combinations, pairwise
from random import Random

import pytest

from symcausal import Graph, InputError
from symcausal.expr.nodes import Independence
from symcausal.graph.mixed import members
from symcausal.graph.separation import boundary, connected, exchangeable, open_path, separated
from tests.graph.small_graphs import (
    as_dag,
    d_separated,
    is_open,
    minimal,
    proper_paths,
    random_questions,
    subsets,
)
from tests.oracle import generate


def through_hidden_parents(graph, path):
    """The path as it runs in `as_dag(graph)`."""
    nodes = [path.variables[0]]
    for pair, arrow in zip(pairwise(path.variables), path.arrows, strict=True):
        if arrow == "<->":
            nodes.append(pair if pair in graph.bidirected else pair[::-1])
        else:
            assert (pair if arrow == "->" else pair[::-1]) in graph.directed
        nodes.append(pair[1])
    return nodes


def test_separation_and_its_evidence_agree_with_networkx():
    for rng, graph, xs, ys, rest in random_questions(3, 500, sizes=(3, 7)):
        given = [name for name in rest if rng.random() < 0.4]
        dag = as_dag(graph)
        answer = Graph(graph).separated(xs, ys, given)
        assert bool(answer) == d_separated(dag, xs, ys, given) == (answer.path is None)
        explained = list(answer.paths())
        paths = [path for path in proper_paths(dag, xs, ys) if not set(path[:-1]) & set(ys)]
        found = {tuple(through_hidden_parents(graph, one.path)): one.is_open for one in explained}
        assert len(explained) == len(paths)
        assert found == {tuple(path): is_open(dag, path, given) for path in paths}
        if not answer:
            assert answer.path in [one.path for one in explained if one.is_open]
        others = {name for name in ys + rest if name not in given and not d_separated(dag, xs, [name], given)}
        assert Graph(graph).connected(xs, given).variables == others


def test_separation_in_larger_and_cut_graphs():
    for rng, graph, xs, ys, rest in random_questions(4, 400, sizes=(8, 12)):
        given, into, out_of = ([name for name in rest if rng.random() < share] for share in (0.7, 0.2, 0.2))
        assert bool(Graph(graph).separated(xs, ys, given)) == d_separated(as_dag(graph), xs, ys, given)
        cut = Graph(graph).cut(into, out_of)
        expected = d_separated(as_dag(cut.diagram), xs, ys, given)
        assert separated(graph, *map(graph.mask, (xs, ys, given, into, out_of))) == expected


def test_independencies_agree_with_brute_force():
    for rng, graph, *_ in random_questions(5, 60, sizes=(3, 6), hidden=0.15):
        dag = as_dag(graph)
        names = sorted(set(graph.names) - set(Graph(graph).latent))
        observed = frozenset(name for name in names if rng.random() < 0.2)
        free = [name for name in names if name not in observed]
        true = {
            (x, y): [
                z | observed for z in subsets(set(free) - {x, y}) if d_separated(dag, [x], [y], z | observed)
            ]
            for x, y in combinations(free, 2)
        }

        def facts(claims):
            return {
                (*sorted((x, y)), frozenset(claim.given))
                for claim in claims
                for x in claim.x
                for y in claim.y
            }

        listed, every = (Graph(graph).independencies(observed, every=every) for every in (False, True))
        assert facts(listed) == {(*pair, given) for pair, sets in true.items() for given in minimal(sets)}
        assert facts(every) == {(*pair, given) for pair, sets in true.items() for given in sets}


@pytest.mark.parametrize(
    ("graph", "given", "kind", "is_open", "reason"),
    [
        ("X -> Z -> Y", "", "chain", True, "Z is not given"),
        ("X <- Z <- Y", "Z", "chain", False, "Z is given"),
        ("X <- Z -> Y", "Z", "fork", False, "Z is given"),
        ("X <-> Z -> Y", "", "chain", True, "Z is not given"),
        ("X -> Z <-> Y", "", "collider", False, "neither Z nor any descendant of it is given"),
        ("X -> Z <- Y", "Z", "collider", True, "Z is given"),
        ("X -> Z <- Y; Z -> W", "W", "collider", True, "W, a descendant of Z, is given"),
    ],
)
def test_each_triple_is_explained(graph, given, kind, is_open, reason):
    [path] = Graph(graph).separated("X", "Y", given).paths()
    assert [triple[1:] for triple in path.triples] == [(kind, is_open, reason)]


def test_long_chains_need_no_recursion():
    graph = Graph("\n".join(f"V{number} -> V{number + 1}" for number in range(5000)))
    assert len(next(graph.separated("V0", "V5000").paths()).triples) == 4999
    assert graph.separated("V0", "V5000", "V77")
    assert len(graph.connected("V0")) == 5000


@pytest.mark.parametrize("given", ["A, B", "{b, a}", "A B", ["A", "B", "A"], {"A", "B"}, '"A","B"'])
def test_ways_to_name_a_set(given):
    assert sorted(Graph("X -> A -> Y; X -> B -> Y").separated("x", ["y"], given).claim.given) == ["A", "B"]


@pytest.mark.parametrize(
    ("sets", "message"),
    [
        (("X", "Q"), "unknown variable Q"),
        (("X", "Y", "X"), "overlap"),
        (("X", []), "empty"),
        (("X", "x"), "overlap"),
    ],
)
def test_bad_sets(sets, message):
    with pytest.raises(InputError, match=message):
        Graph("X -> Y").separated(*sets)


def random_terms():
    for seed in range(300):
        random = Random(seed)
        graph = Graph(generate.random_graph(random, 7, random.random(), random.random() / 3)).diagram
        roles = [random.choice("ydzzz-") for _ in graph.names]
        yield graph, *(sum(1 << v for v, own in enumerate(roles) if own == role) for role in "ydz")


def test_one_search_finds_every_observation_that_rule_2_exchanges():
    for graph, ys, do, given in random_terms():
        singles = (1 << variable for variable in members(given))
        one_by_one = sum(z for z in singles if separated(graph, ys, z, (do | given) & ~z, do, z))
        assert exchangeable(graph, ys, do, given) == one_by_one


def test_one_search_finds_every_condition_that_the_others_do_not_screen_off():
    for graph, ys, do, given in random_terms():
        singles = (1 << variable for variable in members(given))
        one_by_one = sum(z for z in singles if not separated(graph, ys, z, (do | given) & ~z, do))
        assert boundary(graph, ys, do | given, do) & ~do == one_by_one


def test_cutting_during_the_search_is_cutting_the_graph():
    for seed in range(200):
        random = Random(seed)
        graph = Graph(generate.random_graph(random, 5, 0.5, 0.3)).diagram
        start, given = 1 << random.randrange(5), random.getrandbits(5) & random.getrandbits(5)
        into, out_of = (random.getrandbits(5) & random.getrandbits(5) for _ in range(2))
        cut = graph.cut(into, out_of)
        expected = connected(cut, *(cut.mask(graph.names_in(own)) for own in (start, given & ~start)))
        found = connected(graph, start, given & ~start, into, out_of)
        assert set(graph.names_in(found)) == set(cut.names_in(expected))
        goal = 1 << random.randrange(5) & ~start & ~given
        claim = Independence(*map(graph.names_in, (start, goal, given & ~start, into, out_of)))
        assert (open_path(graph, claim) is None) == (not found & goal)


def test_a_variable_on_two_sides_is_left_out():
    graph = Graph("A -> B -> C; D").diagram
    a, b, c, d = (graph.mask([name]) for name in "ABCD")
    assert separated(graph, a | b, c, b) and separated(graph, a, b | c, b) and separated(graph, d, d | a, 0)
    assert not separated(graph, a, a | c, 0)
