"""Seeded random graphs, and slow references that follow the definitions."""

import random
from itertools import combinations

import networkx as nx

from symcausal.graph.mixed import MixedGraph


def random_graph(rng, size, density=0.35, confounding=0.1, hidden=0.0):
    names = [f"V{number}" for number in range(size)]
    pairs = list(combinations(rng.sample(names, size), 2))
    return MixedGraph(
        names,
        [pair for pair in pairs if rng.random() < density],
        [pair for pair in pairs if rng.random() < confounding],
        [name for name in names if rng.random() < hidden],
    )


def random_questions(seed, count, sizes=(3, 8), **options):
    """Graphs, each with two disjoint sets of variables and a list of the rest."""
    rng = random.Random(seed)
    for _ in range(count):
        graph = random_graph(
            rng, rng.randint(*sizes), rng.uniform(0.2, 0.55), rng.choice([0, 0.1]), **options
        )
        names = rng.sample(graph.names, len(graph.names))
        x_count, y_count = (rng.choice([1, 1, 2]) if len(names) > 4 else 1 for _ in "xy")
        yield rng, graph, names[:x_count], names[x_count : x_count + y_count], names[x_count + y_count :]


def mediated_questions(seed, count):
    """Like `random_questions`, with short edges from the first variable to the last, so that many sets do."""
    rng = random.Random(seed)
    names = [f"V{number}" for number in range(8)]
    for _ in range(count):
        near = [(names[a], names[b]) for a, b in combinations(range(8), 2) if b - a <= 3]
        confounded = [pair for pair in combinations(names, 2) if rng.random() < 0.04]
        graph = MixedGraph(names, [pair for pair in near if rng.random() < 0.5], confounded)
        x = rng.choice(names[:3])
        yield rng, graph, [x], names[-1:], [name for name in names[:-1] if name != x]


def subsets(items):
    items = list(items)
    return [frozenset(chosen) for size in range(len(items) + 1) for chosen in combinations(items, size)]


def minimal(sets):
    return {one for one in sets if not any(other < one for other in sets)}


def as_dag(graph):
    """The graph for networkx, with a hidden parent for each bidirected edge."""
    dag = nx.DiGraph(graph.directed)
    dag.add_nodes_from(graph.names)
    dag.add_edges_from((edge, end) for edge in graph.bidirected for end in edge)
    return dag


def d_separated(dag, xs, ys, given):
    return not xs or nx.is_d_separator(dag, set(xs), set(ys), set(given))


def proper_paths(dag, xs, ys):
    """Every path from xs to ys, whatever its arrows, that meets xs only at its start."""
    for x in xs:
        skeleton = dag.to_undirected()
        skeleton.remove_nodes_from(set(xs) - {x})
        for y in ys:
            yield from nx.all_simple_paths(skeleton, x, y)


def is_open(dag, path, given):
    for before, middle, after in zip(path, path[1:], path[2:], strict=False):
        if dag.has_edge(before, middle) and dag.has_edge(after, middle):
            if middle not in given and not nx.descendants(dag, middle) & set(given):
                return False
        elif middle in given:
            return False
    return True
