"""Separators, adjustment sets and front-door sets, against their definitions over all subsets."""

from itertools import islice, pairwise

import networkx as nx
import pytest

from symcausal.graph.adjustment import adjustment_sets
from symcausal.graph.criteria import CRITERIA
from symcausal.graph.front_door import front_door_sets
from symcausal.graph.mixed import MixedGraph
from symcausal.graph.separation import separated
from symcausal.graph.separators import separators
from tests.graph.small_graphs import (
    as_dag,
    d_separated,
    is_open,
    mediated_questions,
    minimal,
    proper_paths,
    random_questions,
    subsets,
)


def meets(criterion):
    return lambda *question: CRITERIA[criterion].fault(*question) is None


def separator_definition(dag, xs, ys):
    return lambda zs: d_separated(dag, xs, ys, zs)


def adjustment_definition(dag, xs, ys):
    paths = list(proper_paths(dag, xs, ys))
    causal = [path for path in paths if nx.is_path(dag, path)]
    intervened = nx.restricted_view(dag, [], list(dag.in_edges(xs)))
    forbidden = {
        below for path in causal for on in path[1:] for below in {on} | nx.descendants(intervened, on)
    }
    others = [path for path in paths if path not in causal]
    return lambda zs: not zs & forbidden and not any(is_open(dag, path, zs) for path in others)


def front_door_definition(dag, xs, ys):
    causal = [path for x in xs for y in ys for path in nx.all_simple_paths(dag, x, y)]

    def without_arrows_from(names):
        copy = dag.copy()
        copy.remove_edges_from(list(dag.out_edges(names)))
        return copy

    return lambda zs: (
        all(zs & set(path) for path in causal)
        and d_separated(without_arrows_from(xs), zs, xs, ())
        and d_separated(without_arrows_from(zs), zs, ys, xs)
    )


@pytest.mark.parametrize(
    ("definition", "test", "search"),
    [
        (separator_definition, separated, separators),
        (adjustment_definition, meets("adjustment set"), adjustment_sets),
        (front_door_definition, meets("front-door set"), front_door_sets),
    ],
)
def test_sets_agree_with_brute_force(definition, test, search):
    several = 0
    for rng, graph, xs, ys, rest in [*random_questions(1, 300, hidden=0.1), *mediated_questions(2, 300)]:
        observed = [name for name in rest if not graph.mask([name]) & graph.latent]
        valid = list(filter(definition(as_dag(graph), xs, ys), subsets(observed)))
        ends = graph.mask(xs), graph.mask(ys)
        assert [zs for zs in subsets(observed) if test(graph, *ends, graph.mask(zs))] == valid
        for share in (0, 0.2):
            include, exclude = ({name for name in rest if rng.random() < share} for _ in "ie")
            expected = minimal([zs for zs in valid if include <= zs and not exclude & zs])
            found = search(graph, *ends, graph.mask(include), graph.mask(exclude))
            assert sorted(found) == sorted(map(graph.mask, expected))
            if expected:
                assert found.smallest() in [
                    graph.mask(zs) for zs in expected if len(zs) == min(map(len, expected))
                ]
            else:
                assert found.first() is found.smallest() is None
            several += len(expected) > 1
    assert several


@pytest.mark.parametrize("search", [separators, front_door_sets])
def test_listing_is_lazy(search):
    routes = [("X", f"A{route}", f"B{route}", "Y") for route in range(60)]
    edges = [edge for route in routes for edge in pairwise(route)]
    graph = MixedGraph([name for route in routes for name in route], edges)
    found = list(islice(search(graph, graph.mask("X"), graph.mask("Y")), 50))  # of 2 ** 60
    assert len(set(found)) == 50
    assert {zs.bit_count() for zs in found} == {60}
