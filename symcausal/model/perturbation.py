"""Second models that no source can tell from a first.

With every other table fixed, each source is a linear constraint on one variable's table. A direction that
meets them all, and changes the query, gives the second model.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import chain, product
from math import gcd, lcm, prod
from operator import mul
from random import Random

from symcausal.base import limits
from symcausal.expr.domains import BINARY
from symcausal.expr.nodes import Constant, Event, Events, Prob, generic_event, is_counterfactual, variables_of
from symcausal.formats.models.network import Conditional, Network
from symcausal.graph.mixed import MixedGraph
from symcausal.model.mentions import relation_trees
from symcausal.model.sampling import hidden_names, random_network, uniform
from symcausal.model.witness import Question, Witness, open_symbols

# Each try: values of a hidden cause, of an undeclared variable and of the varied one; and the denominator.
_QUICK_TRIES = ((2, 2, 2, 4), (2, 2, 2, 10), (2, 2, 5, 10), (3, 2, 2, 10))
_FURTHER_TRIES = ((5, 2, 2, 20), (2, 2, 9, 20), (4, 3, 3, 10), (4, 4, 4, 20), (9, 2, 2, 30))


def perturbed_witness(
    question: Question,
    graph: MixedGraph,
    thorough: bool,
    fitted: Callable[[Network], Network | None] = lambda model: model,
) -> Witness | None:
    """Two models of the graph, which should be as sparse as can be. `fitted` may change a first model."""
    random = Random(0)
    structural = is_counterfactual(question.query, *relation_trees(question.setting))
    joined = graph.joined
    relevant = [name for name in graph.names if name in joined or name in question.variables]
    for hidden_size, size, varied_size, denominator in _QUICK_TRIES + _FURTHER_TRIES * thorough:
        for larger in [None] if varied_size == size else [name for name in relevant if not structural]:
            sizes = {name: varied_size if name == larger else size for name in relevant}
            values = {name: question.mentions.values_of(name, sizes.get(name, 2)) for name in graph.names}
            first = random_network(graph, hidden_size, denominator, structural, random, values)
            idle = {name: uniform(len(values[name])) for name in graph.names if name not in relevant}
            if (fitting := fitted(replace(first, tables={**first.tables, **idle}))) is None:
                continue
            first = fitting
            involved = [name for name in reversed(first.graph.names) if name not in idle]
            # A structural model varies its hidden noise, and keeps its functions.
            varied = (
                [larger]
                if larger
                else [name for name in involved if not (structural and first.tables[name].parents)]
            )
            sources = [
                open_symbols(kept)[0]
                for source in question.sources
                if (kept := question.among(source, set(involved)))
            ]
            refits = () if structural or larger else _reweighted(question, first, sources)
            for second in chain(refits, *(_neighbours(question, first, sources, name) for name in varied)):
                if witness := question.confirmed(first, second):
                    return witness
    return None


def _neighbours(
    question: Question, network: Network, sources: Sequence[Prob], name: str
) -> Iterator[Network]:
    parents, rows = network.tables[name]
    width, cells = len(rows[0]), len(rows) * len(rows[0])
    if cells > limits.WITNESS_TABLE_CELLS:
        return
    constraints = [row for source in sources for row in _constraints(question, network, source, name)]
    constraints += [[int(cell // width == row) for cell in range(cells)] for row in range(len(rows))]
    question.budget.spend(len(constraints) * cells * cells // 8)
    basis = null_space(constraints)
    mixed = [
        sum(weight * cell for weight, cell in enumerate(column, 1)) for column in zip(*basis, strict=True)
    ]
    for direction in [*basis[: limits.PERTURBATION_DIRECTIONS], *[mixed] * (len(basis) > 1)]:
        yield replace(network, tables={**network.tables, name: Conditional(parents, _moved(rows, direction))})


def _reweighted(question: Question, network: Network, sources: Sequence[Prob]) -> Iterator[Network]:
    """Populations reweighted by one variable, which a source that conditions on it can't see."""
    for name in dict.fromkeys(event.variable for source in sources for event in source.given):
        selector = next(hidden_names(network.tables))
        chances = [Fraction(3 if position else 1, 4) for position in range(len(network.values[name]))]
        choice = Conditional((name,), [[1 - chance, chance] for chance in chances])
        sampled = Network({**network.values, selector: BINARY}, {**network.tables, selector: choice})
        tables = dict(network.tables)
        for ancestor in network.graph.names_in(network.graph.ancestors(network.graph.mask([name]))):
            selected = (Event(selector, BINARY[1]),)
            tables[ancestor] = conditional_in(question, sampled, ancestor, tables[ancestor].parents, selected)
        yield replace(network, tables=tables)


def conditional_in(
    question: Question, network: Network, name: str, parents: tuple[str, ...], given: Events = ()
) -> Conditional:
    """The variable's table in the model's joint, for these parents."""
    term = Prob((generic_event(name),), (*map(generic_event, parents), *given))
    _, counts, scale = question.table(network, term, [*parents, name])
    cells, width = [Fraction(count * scale) for count in counts], len(network.values[name])
    return Conditional(parents, [cells[start : start + width] for start in range(0, len(cells), width)])


def _constraints(question: Question, network: Network, source: Prob, name: str) -> list[list[int]]:
    """Rows that a change to the variable's table must be orthogonal to, if the source is to stay as it is."""
    graph, parents = network.graph, network.tables[name].parents
    do = graph.mask(variables_of(source.do))
    if (
        not (graph.ancestors(graph.mask(variables_of(source.outcomes + source.given)), do) & ~do)
        >> graph.index[name]
        & 1
    ):
        return []
    seen = list(variables_of(source.events))
    order = list(dict.fromkeys([*seen, *parents, name]))
    actions = tuple(map(generic_event, variables_of(source.do)))
    joint = Prob(
        tuple(generic_event(other) for other in order if other not in variables_of(actions)), (), actions
    )
    table, _ = network.tables[name].as_integers()
    sizes = [len(network.values[other]) for other in order]
    places = [order.index(other) for other in (*parents, name)]
    strides = [prod(sizes[place] for place in places[position + 1 :]) for position in range(len(places))]
    # For each setting of the source's variables, its probability as a linear form in the table's cells.
    forms: dict[tuple[int, ...], list[int]] = {}
    for state, mass in zip(
        product(*map(range, sizes)), question.table(network, joint, order).cells, strict=True
    ):
        cell = sum(state[place] * stride for place, stride in zip(places, strides, strict=True))
        forms.setdefault(state[: len(seen)], [0] * len(table))[cell] += mass // table[cell]
    conditions: dict[tuple[int, ...], list[list[int]]] = {}
    for state, form in forms.items():
        conditions.setdefault(state[len(source.outcomes) :], []).append(form)
    totals = {state: list(map(sum, zip(*group, strict=True))) for state, group in conditions.items()}
    fixed = [
        (seen.index(e.variable), network.values[e.variable].index(e.value))
        for e in source.events
        if isinstance(e.value, Constant)
    ]
    constraints = []
    for state, form in forms.items():
        if all(state[place] == value for place, value in fixed):
            total = totals[state[len(source.outcomes) :]]
            part, whole = _dot(form, table), _dot(total, table)
            constraints.append(
                [weight * whole - part * summed for weight, summed in zip(form, total, strict=True)]
            )
    return constraints


def _dot(first: Sequence[int], second: Sequence[int]) -> int:
    return sum(map(mul, first, second))


def _reduced(row: list[int]) -> list[int]:
    common = gcd(*row)
    return [cell // common for cell in row] if common > 1 else row


def null_space(rows: Sequence[list[int]]) -> list[list[int]]:
    """A basis in integers. SymPy has one too, but takes longer to import than a whole search may."""
    basis = [[int(row == column) for column in range(len(rows[0]))] for row in range(len(rows[0]))]
    for row in map(_reduced, reversed(rows)):
        weights = [_dot(row, vector) for vector in basis]
        pivot = next((position for position, weight in enumerate(weights) if weight), None)
        if pivot is not None:
            lead, scale = basis.pop(pivot), weights.pop(pivot)
            basis = [
                _reduced([scale * a - weight * b for a, b in zip(vector, lead, strict=True)])
                if weight
                else vector
                for vector, weight in zip(basis, weights, strict=True)
            ]
        if not basis:
            break
    return basis


def _moved(rows: Sequence[Sequence[Fraction]], direction: Sequence[int]) -> list[list[Fraction]]:
    """The table moved along the direction, as far as keeps its denominators small and its cells positive."""
    cells = [cell for row in rows for cell in row]
    step = Fraction(1, lcm(*(cell.denominator for cell in cells)))
    while any(cell + step * change <= 0 for cell, change in zip(cells, direction, strict=True)):
        step /= 2
    moved = [cell + step * change for cell, change in zip(cells, direction, strict=True)]
    return [moved[start : start + len(rows[0])] for start in range(0, len(moved), len(rows[0]))]
