"""Markov equivalence: whether two graphs imply the same independencies among their observed variables."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from symcausal.base import limits
from symcausal.base.errors import InputError, listing
from symcausal.expr.nodes import Independence
from symcausal.graph.independencies import statement
from symcausal.graph.mixed import Edge, MixedGraph, mask_of, neighbours, reach
from symcausal.graph.pattern import Pattern, collider_edges
from symcausal.graph.projection import observed_part
from symcausal.graph.separation import holds
from symcausal.graph.separators import separators


def inseparable(parents: Sequence[int], siblings: Sequence[int], first: int, second: int) -> bool:
    """Whether an edge, or a path of colliders that are all ancestors of its ends, joins the two variables."""
    pair = 1 << first | 1 << second
    if (parents[first] | parents[second] | siblings[first]) & pair:
        return True
    ancestors = reach(parents, pair)
    for end in (first, second):
        district = reach(siblings, 1 << end, ancestors)
        if (district | neighbours(parents, district)) & pair == pair:
            return True
    return False


def ancestral_graph(graph: MixedGraph) -> MixedGraph:
    """The maximal ancestral graph of the observed variables (Richardson and Spirtes 2002).

    It has one edge for each pair that nothing separates, directed where one is an ancestor of the other.
    """
    graph = observed_part(graph)
    if not graph.bidirected:
        return graph
    _refuse_if_large(graph)
    directed: list[Edge] = []
    bidirected: list[Edge] = []
    for first, second in combinations(range(len(graph.names)), 2):
        if inseparable(graph.parents, graph.siblings, first, second):
            edges = directed if graph.ancestors(1 << second) >> first & 1 else bidirected
            edges.append((graph.names[first], graph.names[second]))
    return graph.with_edges(directed, bidirected)


def _refuse_if_large(graph: MixedGraph) -> None:
    if len(graph.names) > limits.ANCESTRAL_VARIABLES:
        raise InputError(
            f"with hidden common causes, this question takes at most {limits.ANCESTRAL_VARIABLES} variables, "
            f"not {len(graph.names):,}"
        )


def pair_statements(graph: MixedGraph) -> Iterator[tuple[int, int, int]]:
    """Each pair that can be separated, with the ancestors that do it. All other independencies follow.

    That is the pairwise Markov property of maximal ancestral graphs (Sadeghi and Lauritzen 2014).
    """
    for first, second in combinations(range(len(graph.names)), 2):
        if not inseparable(graph.parents, graph.siblings, first, second):
            pair = 1 << first | 1 << second
            yield first, second, graph.ancestors(pair) & ~pair


def difference(first: MixedGraph, second: MixedGraph) -> Independence | None:
    """An independence that just one of the graphs implies, or None if they are equivalent."""
    first, second = observed_part(first), observed_part(second)
    if unshared := sorted(set(first.names) ^ set(second.names)):
        raise InputError(
            f"only one of the graphs observes {listing(unshared)}",
            advice="declare latent whatever isn't to be compared",
        )
    for graph, other in ((first, second), (second, first)):
        for x, y, given in _suspects(graph, other):
            if not holds(other, statement(graph, 1 << x, 1 << y, given)):
                # A minimal separator reads better, if the other graph disagrees on it too.
                short = statement(graph, 1 << x, 1 << y, separators(graph, 1 << x, 1 << y).first() or 0)
                return statement(graph, 1 << x, 1 << y, given) if holds(other, short) else short
    return None


def _suspects(graph: MixedGraph, other: MixedGraph) -> Iterator[tuple[int, int, int]]:
    """Statements of `graph`. If the graphs differ, one of these or of the converse list fails."""
    if graph.bidirected or other.bidirected:
        _refuse_if_large(graph)
        yield from pair_statements(graph)
        return
    # DAGs differ only by an edge or by an unshielded collider (Verma and Pearl 1990).
    for pair in _unlike_pairs(graph, other):
        x, y = sorted(pair)
        yield x, y, graph.ancestors(1 << x | 1 << y) & ~(1 << x | 1 << y)


def _unlike_pairs(dag: MixedGraph, other: MixedGraph) -> Iterator[tuple[int, int]]:
    """The pairs with no edge in `dag` that `other` joins, or makes collide by turning an arrow round."""
    index, parents = dag.index, list(map(set, dag.parent_lists))
    turned: dict[str, list[int]] = {}
    for tail, head in other.directed:
        if index[tail] not in parents[index[head]]:
            if index[head] in parents[index[tail]]:
                turned.setdefault(head, []).append(other.index[tail])
            else:
                yield index[tail], index[head]
    place = [index[name] for name in other.names]
    for head in sorted(turned, key=other.index.__getitem__):
        ends = [place[parent] for parent in other.parent_lists[other.index[head]]]
        into = mask_of(ends)
        for start in map(place.__getitem__, sorted(turned[head])):
            if apart := into & ~(dag.parents[start] | dag.children[start] | 1 << start):
                yield from ((start, end) for end in ends if apart >> end & 1)


def equivalent_dag(graph: MixedGraph) -> MixedGraph | None:
    """A DAG on the observed variables that implies what the graph does, if there is one."""
    if len(graph.directed) > limits.CPDAG_EDGES:
        raise InputError(f"a CPDAG has at most {limits.CPDAG_EDGES:,} edges, not {len(graph.directed):,}")
    ancestral = ancestral_graph(graph)
    if not ancestral.bidirected:
        return ancestral
    links = [(ancestral.index[a], ancestral.index[b]) for a, b in ancestral.directed + ancestral.bidirected]
    dag = Pattern(ancestral.names, links, collider_edges(ancestral)).some_member()
    return dag if dag and difference(dag, ancestral) is None else None
