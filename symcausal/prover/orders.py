"""Orders of the variables, in which the chain rule may make use of assumed independencies."""

import random
from collections.abc import Iterator, Sequence
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from itertools import islice, permutations
from math import comb
from typing import NamedTuple

from symcausal.base import limits
from symcausal.base.allowance import charge
from symcausal.base.errors import Budget
from symcausal.expr.binding import without_means
from symcausal.expr.nodes import Expr, terms_of, variables_in, variables_of
from symcausal.graph.mixed import Edge, MixedGraph, mask_of
from symcausal.graph.separation import connected
from symcausal.kernel.graphoid import Graphoid
from symcausal.kernel.setting import Setting
from symcausal.kernel.structures import Structure, factorized
from symcausal.prover.closure import closure

_SHORT_ORDER = 14  # orders up to this length share most of their tests


def factorizations(setting: Setting, sides: Sequence[Expr], budget: Budget) -> Iterator[Structure]:
    """Different graphs over the variables of the sides, each lacking some edge."""
    graphoid, seen = closure(setting), set()
    tested: set[tuple[str, ...]] = setting.memo.setdefault("orders tested", set())
    for order in islice(_orders(graphoid, sides), limits.VARIABLE_ORDERS):
        budget.spend(5 * len(order) + len(order) ** 3 // 200)  # each pair is tested given all before it
        if len(order) > _SHORT_ORDER and tuple(order) not in tested:  # the graphoid keeps its answers
            each = 2 + len(graphoid.statements) / 30 + len(graphoid.numbering.names) / 60
            charge(comb(len(order), 2) * each)  # a test goes through the graph and all the statements
            tested.add(tuple(order))
        edges = frozenset(graphoid.edges_in_order(order)[0])
        if 2 * len(edges) < len(order) * (len(order) - 1) and edges not in seen:
            seen.add(edges)
            yield factorized(graphoid, order)


def _orders(graphoid: Graphoid, sides: Sequence[Expr]) -> Iterator[Sequence[str]]:
    variables = variables_in(*sides)
    present, numbering = set(variables), graphoid.numbering
    for side in reversed(sides):  # the order in which its factors condition on each other
        sorter: TopologicalSorter[str] = TopologicalSorter()
        for term in terms_of(without_means(side)):
            for name in () if term.is_indicator else variables_of(term.outcomes):
                sorter.add(name, *variables_of(term.given))
        with suppress(CycleError):
            yield list(dict.fromkeys([*sorter.static_order(), *variables]))
    # The strongest statements, each with its condition at the top.
    strongest = sorted(graphoid.statements, key=lambda s: -s[0].bit_count() * s[1].bit_count())
    for x, y, given in strongest[: limits.VARIABLE_ORDERS // 6]:
        leading = [name for part in (given, x, y) for name in numbering.names_in(part) if name in present]
        yield list(dict.fromkeys([*leading, *variables]))
    if len(variables) <= 5:
        yield from permutations(variables)
        return
    assumed = [name for name in variables if name in numbering.index]
    others = [name for name in variables if name not in numbering.index]
    shuffler = random.Random(0)
    while True:
        yield shuffler.sample(assumed, len(assumed)) + others


class _Growing(NamedTuple):
    parents: list[int]
    children: list[int]
    siblings: list[int]


def fitting_part(graph: MixedGraph, graphoid: Graphoid, budget: Budget) -> MixedGraph:
    """A subgraph that has all the assumed independencies. What is false on it is false under them."""
    claims = [
        [mask_of(graph.index[name] for name in part if name in graph.index) for part in claim[:3]]
        for claim in graphoid.assumptions
    ]
    part = _Growing(*([0] * len(graph.names) for _ in range(3)))
    edges: list[Edge] = []
    for edge in reversed(graph.directed):
        budget.spend(3 * len(claims))
        parent, child = (graph.index[name] for name in edge)
        part.parents[child] ^= 1 << parent
        part.children[parent] ^= 1 << child
        if not any(connected(part, x, given) & y for x, y, given in claims):
            edges.append(edge)
        else:
            part.parents[child] ^= 1 << parent
            part.children[parent] ^= 1 << child
    return MixedGraph(graph.names, edges)
