"""Two models that incomplete data can't tell apart.

What is seen is linear in each table, and in the joint table of a variable and a child that shares its
parents. Take a direction in two such tables along which it doesn't change to first order. A step forward and
a step back then have the same second-order term and no third, so the two models agree exactly.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, islice, product
from math import prod
from random import Random

from symcausal.base import limits
from symcausal.expr.nodes import Constant, Event, Prob, is_counterfactual, variables_of
from symcausal.formats.models.network import Conditional, Network
from symcausal.graph.mixed import MixedGraph
from symcausal.model.perturbation import conditional_in, null_space
from symcausal.model.sampling import random_network, uniform
from symcausal.model.witness import Question, Witness

Parents = dict[str, tuple[str, ...]]
Block = tuple[str, ...]  # variables whose joint table is varied as one
Cell = tuple[str, int]  # a variable, and a position in its table

_DENOMINATOR = 6
_ORIENTATIONS = 4


def mirrored_witness(question: Question, graph: MixedGraph) -> Witness | None:
    """Two models of the graph, which should be as sparse as can be."""
    if is_counterfactual(question.query):
        return None
    random, mentions = Random(0), question.mentions
    idle = [name for name in graph.names if name not in graph.joined and name not in question.variables]
    # With few values, a variable's children can show all of its distribution.
    indicators = {event.variable for source in question.sources for event in _explicit(source)}
    causes = [name for name in graph.names if graph.children[graph.index[name]] and name not in indicators]
    tries = [(2, "", 2), *((size, "", 2) for size in (3, 4) if graph.bidirected)]
    tries += [(2, name, size) for size in (3, 5) for name in causes if not mentions.domains.of(name)]
    for hidden_size, larger, size in tries:
        values = {name: mentions.values_of(name, size if name == larger else 2) for name in graph.names}
        model = random_network(graph, hidden_size, _DENOMINATOR * (1 + size // 4), False, random, values)
        model = replace(model, tables={**model.tables, **{name: uniform(len(values[name])) for name in idle}})
        names = [name for name in model.graph.names if name not in idle]
        if prod(len(model.values[name]) for name in names) > limits.WITNESS_STATES:
            continue
        causes_of = {name: table.parents for name, table in model.tables.items()}
        for parents in islice(_orientations(causes_of), _ORIENTATIONS):
            middle = _refitted(question, model, parents)
            slopes = _slopes(question, middle, names)
            for blocks in _pairs_of_blocks(middle, names):
                for direction in _directions(
                    question, middle, slopes, [name for block in blocks for name in block]
                ):
                    ends = (
                        _refitted(question, _moved(middle, blocks, direction, sign), causes_of)
                        for sign in (1, -1)
                    )
                    if witness := question.confirmed(*ends):
                        return witness
    return None


def _orientations(parents: Parents) -> Iterator[Parents]:
    """Graphs with the same distributions. Each reverses an edge whose ends have the same other parents."""
    found = [parents]
    for current in found:  # grows
        yield current
        for child, causes in current.items():
            for parent in (cause for cause in causes if {cause, *current[cause]} == set(causes)):
                turned = {**current, child: current[parent], parent: (*current[parent], child)}
                found += [turned] * (turned not in found)


def _refitted(question: Question, network: Network, parents: Parents) -> Network:
    tables = dict(network.tables)
    for name in (name for name in network.tables if tables[name].parents != parents[name]):
        tables[name] = conditional_in(question, network, name, parents[name])
    return replace(network, tables=tables)


def _slopes(question: Question, network: Network, names: Sequence[str]) -> list[dict[Cell, int]]:
    """For each probability that a source shows, how it grows with the logarithm of each cell."""
    tables = {name: network.tables[name].as_integers()[0] for name in names}
    sources = list(filter(None, (question.among(source, set(names)) for source in question.sources)))
    found: dict[tuple[object, ...], dict[Cell, int]] = {}
    for state in product(*(range(len(network.values[name])) for name in names)):
        question.budget.spend(len(names) * len(sources))
        at = dict(zip(names, state, strict=True))
        cells = [(name, _position(network, name, at)) for name in names]
        for source in sources:
            if all(network.values[e.variable][at[e.variable]] == e.value for e in _explicit(source)):
                active = [cell for cell in cells if cell[0] not in variables_of(source.do)]
                mass = prod(tables[name][position] for name, position in active)
                slope = found.setdefault((source, *(at[name] for name in variables_of(source.events))), {})
                for cell in active:
                    slope[cell] = slope.get(cell, 0) + mass
    return list(found.values())


def _explicit(source: Prob) -> list[Event]:
    return [event for event in source.events if isinstance(event.value, Constant)]


def _position(network: Network, name: str, at: dict[str, int]) -> int:
    position = 0
    for variable in (*network.tables[name].parents, name):
        position = position * len(network.values[variable]) + at[variable]
    return position


def _pairs_of_blocks(network: Network, names: Sequence[str]) -> Iterator[Sequence[Block]]:
    blocks: list[Block] = [(name,) for name in names]
    for block in blocks:  # grows
        family = {block[-1], *network.tables[block[-1]].parents}
        blocks += ((*block, name) for name in names if family <= set(network.tables[name].parents))
    pairs = (pair for pair in combinations([(), *blocks], 2) if set(pair[0]).isdisjoint(pair[1]))
    varied = {frozenset(first + second): (first, second) for first, second in pairs}
    # What fewer tables can do, more can too.
    return (pair for some, pair in varied.items() if not any(some < more for more in varied))


def _directions(
    question: Question, network: Network, slopes: Sequence[dict[Cell, int]], names: Sequence[str]
) -> Iterator[dict[Cell, Fraction]]:
    """Changes to the tables, each as a share of its cell, that keep the rows' totals and what is seen."""
    tables = {name: network.tables[name].as_integers()[0] for name in names}
    cells = [(name, position) for name in names for position in range(len(tables[name]))]
    if len(cells) > limits.WITNESS_TABLE_CELLS:
        return
    totals = (
        {(name, position): table[position] for position in range(start, start + width)}
        for name, table in tables.items()
        for width in [len(network.values[name])]
        for start in range(0, len(table), width)
    )
    rows = [[row.get(cell, 0) for cell in cells] for row in (*slopes, *totals)]
    question.budget.spend(len(rows) * len(cells) ** 2 // 8)
    basis = null_space(rows)
    mixed = [
        sum(weight * share for weight, share in enumerate(column, 1)) for column in zip(*basis, strict=True)
    ]
    for shares in filter(any, [*basis[:2], *[mixed] * (len(basis) > 2)]):
        yield {
            cell: Fraction(share, 4 * max(map(abs, shares)))
            for cell, share in zip(cells, shares, strict=True)
        }


def _moved(network: Network, blocks: Sequence[Block], direction: dict[Cell, Fraction], sign: int) -> Network:
    """Each block's joint table moves in a straight line, and is split into its conditionals again."""
    tables = dict(network.tables)
    for block in blocks:
        for place, name in enumerate(block):
            parents, rows = network.tables[name]
            states = product(*(range(len(network.values[parent])) for parent in parents))
            moved = []
            for number, (state, row) in enumerate(zip(states, rows, strict=True)):
                at = dict(zip(parents, state, strict=True))
                before = 1 + sign * sum(
                    direction[other, _position(network, other, at)] for other in block[:place]
                )
                shares = (direction[name, number * len(row) + column] for column in range(len(row)))
                moved.append(
                    [cell * (1 + sign * share / before) for cell, share in zip(row, shares, strict=True)]
                )
            tables[name] = Conditional(parents, moved)
    return replace(network, tables=tables)
