"""Stated numbers, and the tables of a graph that they fill."""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter
from itertools import product
from math import prod
from typing import NamedTuple

from symcausal.base import limits
from symcausal.base.allowance import charge
from symcausal.base.errors import Budget, InputError, Place
from symcausal.expr.binding import substitute
from symcausal.expr.nodes import (
    Constant,
    Event,
    Events,
    Expectation,
    Expr,
    Number,
    Prob,
    Sum,
    addition,
    events_in,
    map_children,
    node_count,
    variables_of,
)
from symcausal.expr.printer import plain
from symcausal.formats.models.network import Conditional, Network
from symcausal.graph.mixed import MixedGraph
from symcausal.model.numbers import Cell, Undefined, as_tree, is_symbolic, parameter_symbol, simplest
from symcausal.model.sampling import ValueLists

# Stands for all the values of an undeclared variable that no fact mentions. No user's value is spelled so.
OTHER = Constant("\0other")


class Fact(NamedTuple):
    """`left` has no free symbol."""

    left: Expr
    value: Cell
    place: Place
    numerals: frozenset[Number] = frozenset()


def shown(value: Cell) -> str:
    return plain(as_tree(value))


@lru_cache(maxsize=4096)  # each declaration goes over all the facts before it
def _explicit(expr: Expr) -> tuple[tuple[str, Constant], ...]:
    return tuple((name, value) for name, value, _ in events_in(expr) if isinstance(value, Constant))


def mentioned_values(facts: Iterable[Fact]) -> dict[str, list[Constant]]:
    found: dict[str, dict[Constant, None]] = {}
    for name, value in (pair for fact in facts for pair in _explicit(fact.left)):
        found.setdefault(name, {})[value] = None
    return {name: list(values) for name, values in found.items()}


def _sorted(events: Events) -> Events:
    return tuple(sorted({Event(name, value, _sorted(world)) for name, value, world in events}, key=repr))


@lru_cache(maxsize=4096)
def canonical(expr: Expr) -> Expr:
    """A term or a mean with its events in one order."""
    if isinstance(expr, Prob):
        return Prob(_sorted(expr.outcomes), _sorted(expr.given), _sorted(expr.do))
    if isinstance(expr, Expectation):
        return Expectation(expr.body, _sorted(expr.given), _sorted(expr.do))
    return expr


def contradiction(fact: Fact, value: Cell, source: str) -> InputError:
    stated = f"{plain(fact.left)} can't be {shown(fact.value)}"
    return InputError(f"contradictory facts: {stated}, since {source} it {shown(value)}", fact.place)


def impossible(fact: Fact) -> InputError:
    stated = f"{plain(fact.left)} = {shown(fact.value)} and the facts before it"
    return InputError(f"contradictory facts: no distribution has {stated}", fact.place)


def written_out(expr: Expr, values_of: Callable[[str], Sequence[Constant]], room: Budget) -> Expr:
    """The expression with its sums as additions, but for those over a variable with unknown values."""
    if isinstance(expr, Sum):
        domains = [values_of(symbol.variable) for symbol in expr.symbols]
        if not all(domain and OTHER not in domain for domain in domains):
            return expr
        room.spend(copies := prod(map(len, domains)))
        charge(copies * node_count(expr.body) / 2)
        settings = (dict(zip(expr.symbols, values, strict=True)) for values in product(*domains))
        return addition(written_out(substitute(expr.body, at), values_of, room) for at in settings)
    return map_children(expr, lambda child: written_out(child, values_of, room))


def rows_of(facts: Iterable[Fact]) -> Iterator[tuple[tuple[str, ...], list[Fact]]]:
    """Facts about different values of the same variables under one condition, after those variables."""
    rows: dict[object, dict[Expr, Fact]] = {}
    for fact in facts:
        term = canonical(fact.left)
        if isinstance(term, Prob) and len(set(variables_of(term.outcomes))) == len(term.outcomes):
            key = (tuple((name, world) for name, _, world in term.outcomes), term.given, term.do)
            rows.setdefault(key, {}).setdefault(term, fact)
    for row in rows.values():
        yield next(variables_of(t.outcomes) for t in row if isinstance(t, Prob)), list(row.values())


def check_plainly(facts: Sequence[Fact], values: ValueLists, checked: Container[Place] = ()) -> None:
    """Raise at the first fact that is impossible by itself, beside a twin, or within its row."""
    first: dict[Expr, Fact] = {}
    for fact in facts:
        if isinstance(fact.left, Prob) and fact.place not in checked:
            _check_term(fact, fact.left)
        twin = first.setdefault(canonical(fact.left), fact)
        if twin is not fact and simplest(twin.value - fact.value) != 0:
            source = f"line {twin.place.line}" if twin.place[:2] != fact.place[:2] else "another fact"
            raise contradiction(fact, twin.value, f"{source} makes")
    for names, row in rows_of(facts):
        if all(fact.place in checked for fact in row):
            continue
        total = simplest(sum(fact.value for fact in row))
        is_whole = len(row) == prod(len(values[name]) for name in names)
        if (total != 1 and is_whole) or (not is_symbolic(total) and total > 1):
            terms = " + ".join(plain(fact.left) for fact in row[:6]) + " + ..." * (len(row) > 6)
            raise InputError(
                f"these probabilities sum to {shown(total)}, {'not' if is_whole else 'more than'} 1: {terms}",
                row[-1].place,
            )


def _check_term(fact: Fact, term: Prob) -> None:
    stated = f"{plain(term)} can't be {shown(fact.value)}"
    if not is_symbolic(fact.value) and not 0 <= fact.value <= 1:
        raise InputError(f"{stated}: a probability is from 0 to 1", fact.place)
    known = {*term.given, *term.do}
    if len({(name, world) for name, _, world in term.given}) < len(set(term.given)):
        raise InputError(f"{stated}: its condition gives a variable two values", fact.place)
    events = {*term.outcomes, *known}
    if len({(name, world) for name, _, world in events}) < len(events):
        if fact.value != 0:
            raise InputError(f"{stated}: it is always 0, since a variable can't have two values", fact.place)
    elif known.issuperset(term.outcomes) and fact.value != 1:
        raise InputError(
            f"{stated}: it is always 1, since {plain.events(term.outcomes)} is itself the condition",
            fact.place,
            "check the variables on each side of the bar",
        )


def are_free_entries(facts: Sequence[Fact], values: ValueLists) -> bool:
    """Whether the facts are entries of some network's tables that leave every other entry positive.

    Some distribution then has them all, with no need to solve for it.
    """
    parents: dict[str, frozenset[str]] = {}
    totals: Counter[object] = Counter()
    counts: Counter[object] = Counter()
    for term, value in {canonical(fact.left): fact.value for fact in facts}.items():
        if not (isinstance(term, Prob) and term.is_simple and len(term.outcomes) == 1 and not term.do):
            return False
        name, given = term.outcomes[0].variable, frozenset(variables_of(term.given))
        if parents.setdefault(name, given) != given or is_symbolic(value) or value <= 0:
            return False
        totals[row := (name, term.given)] += value
        counts[row] += 1
        if totals[row] >= 1 and counts[row] < len(values[name]):
            return False
    try:
        TopologicalSorter(parents).prepare()
    except CycleError:
        return False
    return True


def entries(name: str, parents: Sequence[str], values: ValueLists) -> Iterator[list[Prob]]:
    """The terms of a variable's table, row by row."""
    for given in product(*([Event(parent, value) for value in values[parent]] for parent in parents)):
        yield [Prob((Event(name, value),), given) for value in values[name]]


def is_entry(term: Expr, graph: MixedGraph) -> bool:
    if not (isinstance(term, Prob) and term.is_simple and len(term.outcomes) == 1 and not term.do):
        return False
    return graph.mask(variables_of(term.given)) == graph.parents[graph.index[term.outcomes[0].variable]]


def _filled(row: Sequence[Prob], known: Mapping[Expr, Cell]) -> list[Cell]:
    cells: list[Cell] = [known.get(canonical(term)) for term in row]
    rest = simplest(Fraction(1) - sum(cell for cell in cells if cell is not None))
    is_fixed = rest == 0 or cells.count(None) == 1
    return [
        cell if cell is not None else rest if is_fixed else Undefined("missing", term)
        for term, cell in zip(row, cells, strict=True)
    ]


def with_unknowns(network: Network) -> tuple[Network, set[Cell]]:
    """The network with a parameter for each number that it lacks, and those parameters."""
    unknowns: list[Cell] = []

    def filled(row: Sequence[Cell]) -> list[Cell]:
        cells = list(row)
        gaps = [position for position, cell in enumerate(row) if isinstance(cell, Undefined)]
        for position in gaps[1:]:
            unknowns.append(parameter_symbol(f"?{len(unknowns)}"))
            cells[position] = unknowns[-1]
        for position in gaps[:1]:
            cells[position] = 1 - sum(cells[:position] + cells[position + 1 :])
        return cells

    tables = {
        name: Conditional(parents, list(map(filled, rows)))
        for name, (parents, rows) in network.tables.items()
    }
    return Network(network.values, tables, network.latent), set(unknowns)


def partial_network(
    graph: MixedGraph, values: ValueLists, tables: Mapping[str, Conditional], known: Mapping[Expr, Cell]
) -> Network | None:
    """The graph's tables, `Undefined` where no number is known. None if they would be too large."""
    parents = {
        name: graph.names_in(graph.parents[v]) for v, name in enumerate(graph.names) if name not in tables
    }
    size = sum(prod(len(values[member]) for member in (name, *parents[name])) for name in parents)
    if size > 4 * len(known) + 10 * limits.COMPLETION_CELLS:
        return None
    filled = {
        name: tables.get(name)
        or Conditional(parents[name], [_filled(row, known) for row in entries(name, parents[name], values)])
        for name in graph.declared
    }
    return Network({name: values[name] for name in filled}, filled, graph.names_in(graph.latent))
