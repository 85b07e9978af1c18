"""Instruments and optimal adjustment sets, against their definitions over all subsets."""

import networkx as nx

from symcausal.graph.adjustment import optimal_set
from symcausal.graph.instruments import instruments
from tests.graph.small_graphs import as_dag, d_separated, mediated_questions, random_questions, subsets
from tests.graph.test_graph_sets import adjustment_definition

COUNT = 300


def questions(count):
    yield from random_questions(1, count, sizes=(4, 7), hidden=0.15)
    yield from mediated_questions(2, count // 3)


def test_an_optimal_set_beats_every_other_adjustment_set():
    """The criterion of Henckel, Perkovic and Maathuis for one set to have no more variance than another."""
    found = 0
    for _, graph, xs, ys, rest in questions(COUNT):
        dag, best = as_dag(graph), optimal_set(graph, graph.mask(xs), graph.mask(ys))
        if not all(any(nx.has_path(dag, x, y) for x in xs) for y in ys):
            continue
        observed = set(rest) - set(graph.names_in(graph.latent))
        valid = list(filter(adjustment_definition(dag, xs, ys), subsets(observed)))

        def beats(one, other, dag=dag, xs=xs, ys=ys):
            return d_separated(dag, other - one, ys, one.union(xs)) and d_separated(
                dag, one - other, xs, other
            )

        if best is None:
            assert not any(all(beats(one, other) for other in valid) for one in valid)
            continue
        chosen = frozenset(graph.names_in(best))
        found += bool(chosen)
        assert chosen in valid
        assert all(beats(chosen, other) for other in valid)
    assert found > COUNT / 10


def test_instruments_are_those_with_an_ancestral_conditioning_set():
    conditional = 0
    for _, graph, (x, *_), (y, *_), _ in questions(COUNT):
        dag = as_dag(graph)
        on_paths = {v for v in nx.descendants(dag, x) if v == y or nx.has_path(dag, v, y)}
        cut = nx.restricted_view(dag, [], [(x, v) for v in on_paths])
        forbidden = on_paths.union(*(nx.descendants(dag, v) for v in on_paths))
        usable = set(graph.names) - {x, y, *graph.names_in(graph.latent)} - forbidden

        def works(z, given, dag=dag, cut=cut, x=x, y=y):
            return d_separated(cut, [z], [y], given) and not d_separated(dag, [z], [x], given)

        found = {
            graph.names_in(z)[0]: set(graph.names_in(given))
            for z, given in instruments(graph, graph.mask([x]), graph.mask([y]))
        }
        ancestral = {z: usable & (nx.ancestors(cut, z) | nx.ancestors(cut, y)) - {z} for z in usable}
        assert set(found) == {z for z in usable if any(works(z, given) for given in subsets(ancestral[z]))}
        for z, given in found.items():
            conditional += bool(given)
            assert works(z, given) and not any(works(z, given - {v}) for v in given)
    assert conditional > COUNT / 10
