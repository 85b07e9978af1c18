"""Models in which a hidden cause links some worlds and not others, which no graph can express.

They separate assumptions that graphs run together: `Y(1) _||_ A` from `Y(0) _||_ A`, those two from
`Y(0), Y(1) _||_ A`, and independence in each world from independence across worlds.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations, permutations, product
from math import prod
from random import Random
from typing import NamedTuple

from symcausal.base import limits
from symcausal.base.errors import LimitReached
from symcausal.expr.nodes import Constant
from symcausal.formats.models.network import Conditional, Network
from symcausal.graph.mixed import MixedGraph
from symcausal.model.sampling import ValueLists, certain, hidden_names, numbered, random_row, uniform


class Dependent(NamedTuple):
    """A variable that depends on the hidden cause: always, or when its parent `gate` has or lacks a value.

    With `only_jointly`, the cause changes only how its potential outcomes pair up.
    """

    variable: str
    gate: str | None = None
    value: Constant | None = None
    when_equal: bool = True
    only_jointly: bool = False


class Coupling(NamedTuple):
    """Two variables that each depend on a fair hidden coin. It is one coin, unless there is an `exception`.

    Then the coins tend to agree, except among the units that have that value of that variable. A third
    dependent is given whether the two coins differ. With a `source`, a single dependent is given that
    observed variable instead of a coin.
    """

    dependents: tuple[Dependent, ...]
    exception: tuple[str, Constant] | None = None
    source: str | None = None


def couplings(
    graph: MixedGraph, allowed: MixedGraph | None, treatments: Sequence[str], values: ValueLists
) -> Iterator[Coupling]:
    """The ways to link variables that the `allowed` graph has room for, other than by a plain edge."""

    def gates(name: str) -> list[str]:
        return [parent for parent in graph.names_in(graph.parents[graph.index[name]]) if parent in treatments]

    def dependents(name: str) -> list[Dependent]:
        gated = [
            Dependent(name, gate, value, when_equal)
            for gate in gates(name)
            for value in values[gate]
            for when_equal in (True, False)[: len(values[gate]) - 1]
        ]
        return [Dependent(name), *([Dependent(name, only_jointly=True)] if gated else []), *gated]

    for source, name in allowed.directed if allowed else permutations(graph.names, 2):
        if (source, name) not in graph.directed and not graph.ancestors(graph.mask([source])) & graph.mask(
            [name]
        ):
            yield from (Coupling((dependent,), source=source) for dependent in dependents(name)[1:])
    for pair in allowed.bidirected if allowed else combinations(graph.names, 2):
        for both in list(product(*map(dependents, pair)))[1:]:
            yield Coupling(both)
            if not allowed and (gate := both[0].gate) and gate == both[1].gate:
                yield from (Coupling(both, (gate, value)) for value in values[gate])
    for triple in () if allowed else combinations(graph.names, 3):
        for third in triple:
            plain = tuple(Dependent(name) for name in triple if name != third)
            yield from (Coupling(plain, (third, value)) for value in values[third])
        yield from map(Coupling, product(*map(dependents, triple)))


def coupled_network(graph: MixedGraph, coupling: Coupling, values: ValueLists, random: Random) -> Network:
    """A positive structural model on the graph's directed edges, with one hidden cause."""
    names = hidden_names(graph.names)
    dependents, exception, source = coupling
    cause = source or next(names)
    coins = [(0, 0, 0), (1, 1, 0), *([(0, 1, 1), (1, 0, 1)] if exception or len(dependents) > 2 else [])]
    chances = (
        Conditional((), [[Fraction(1, 3)] * 2 + [Fraction(1, 6)] * 2]) if exception else uniform(len(coins))
    )
    domains, tables, hidden = {cause: numbered(len(coins)), **values}, {cause: chances}, [cause]
    if source:
        coins, tables, hidden = [(min(place, 1), 0, 0) for place in range(len(values[source]))], {}, []
    for name, mask in zip(graph.names, graph.parents, strict=True):
        parents, size = graph.names_in(mask), len(values[name])
        if prod(len(values[parent]) for parent in parents) > limits.COUPLED_SETTINGS:
            raise LimitReached(
                f"a variable whose parents have more than {limits.COUPLED_SETTINGS:,} settings"
            )
        dependent = next((other for other in dependents if other.variable == name), None)
        coin_values, favoured = (
            [toss[dependents.index(dependent)] for toss in coins] if dependent else [],
            None,
        )
        if exception and name == exception[0]:
            # Twice as likely where the coins differ, which they do half as often.
            coin_values, favoured = [toss[2] for toss in coins], values[name].index(exception[1])
        if not parents and not coin_values:
            tables[name] = Conditional((), [random_row(size, 4, random)])
            continue
        hidden.append(noise := next(names))
        domains[noise], tables[noise] = numbered(size + 1), uniform(size + 1)
        outputs: list[int] = []
        for setting in product(*(values[parent] for parent in parents)):
            twice = random.randrange(size) if favoured is None else (favoured - 1) % size
            usual = other = random.sample([*range(size), twice], size + 1)
            if (
                not (dependent and dependent.gate)
                or (setting[parents.index(dependent.gate)] == dependent.value) == dependent.when_equal
            ):
                other = random.sample(
                    [*range(size), twice if dependent and dependent.only_jointly else (twice + 1) % size],
                    size + 1,
                )
            outputs += [output for coin in coin_values or [0] for output in (other if coin else usual)]
        rows = [certain(output, size) for output in outputs]
        tables[name] = Conditional((*parents, *([cause] if coin_values else []), noise), rows)
    return Network({name: domains[name] for name in tables}, tables, (*hidden, *graph.names_in(graph.latent)))
