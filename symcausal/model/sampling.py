"""Seeded random positive models on a graph, in small fractions."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import chain, count, islice, pairwise, product
from math import prod
from random import Random
from typing import NamedTuple

from symcausal.base import limits
from symcausal.base.errors import LimitReached
from symcausal.expr.names import fold
from symcausal.expr.nodes import Constant
from symcausal.formats.models.network import Conditional, Network
from symcausal.graph.mixed import Edge, MixedGraph
from symcausal.kernel.ground import Idle

ValueLists = Mapping[str, tuple[Constant, ...]]

LOPSIDED = 1000  # a row with this denominator gives nearly all its weight to one value


class Try(NamedTuple):
    """The sizes of one random model."""

    spare: int | None  # extra values of each undeclared variable, or None for a random count
    hidden_size: int
    denominator: int
    preferred: tuple[float, ...] = ()  # values for variables that are used as numbers


TRIES = (
    *[Try(0, 2, 4)] * 4,
    *(Try(0, 2, 5), Try(0, 2, 10), Try(0, 3, 10), Try(1, 2, 6), Try(1, 3, 10)),
    *[Try(None, 3, 20)] * 3,
)
FITTED_TRIES = TRIES[3:10]  # fewer, since each is solved for
EXTREME_TRIES = (*[Try(0, 2, LOPSIDED)] * 12, *[Try(1, 2, LOPSIDED)] * 4)


def numbered(size: int) -> tuple[Constant, ...]:
    return tuple(Constant(str(value)) for value in range(size))


def padded(written: Sequence[Constant], size: int, preferred: Sequence[float] = ()) -> tuple[Constant, ...]:
    """The values that an equation names, with others of their kind to make `size` in all."""
    if any(value.number is None for value in written):
        spare = (Constant(f"other{number if number > 1 else ''}") for number in count(1))
    else:
        spare = (Constant(str(number)) for number in chain(preferred, count(max(preferred, default=-1) + 1)))
    values = [
        *written,
        *islice((value for value in spare if value not in written), max(0, size - len(written))),
    ]
    return tuple(sorted(values, key=lambda value: (value.number is None, value.number or 0)))


def hidden_names(taken: Iterable[str]) -> Iterator[str]:
    folded = set(map(fold, taken))
    return (name for number in count(1) if fold(name := f"U{number}") not in folded)


def uniform(size: int) -> Conditional:
    return Conditional((), [[Fraction(1, size)] * size])


def random_row(size: int, denominator: int, random: Random) -> list[Fraction]:
    denominator = max(denominator, 2 * size)
    if denominator == LOPSIDED:
        row = [Fraction(1, denominator)] * (size - 1)
        row.insert(random.randrange(size), 1 - sum(row, Fraction(0)))
        return row
    cuts = [0, *sorted(random.sample(range(1, denominator), size - 1)), denominator]
    return [Fraction(high - low, denominator) for low, high in pairwise(cuts)]


def certain(position: int, size: int) -> list[Fraction]:
    row = [Fraction(0)] * size
    row[position] = Fraction(1)
    return row


def require_small_table(cells: int) -> None:
    if cells > limits.TABLE_CELLS // 20:
        raise LimitReached(f"a table of more than {limits.TABLE_CELLS // 20:,} cells")


def unlike_rows(count: int, size: int, denominator: int, random: Random) -> list[list[Fraction]]:
    """No row repeats the one before, since along a long path one such table would hide the whole effect."""
    rows: list[list[Fraction]] = []
    while len(rows) < count:
        row = random_row(size, denominator, random)
        if size == 1 or denominator == LOPSIDED or [row] != rows[-1:]:
            rows.append(row)
    return rows


def with_hidden_causes(graph: MixedGraph) -> tuple[dict[str, list[str]], list[str]]:
    """Each variable's parents once every bidirected edge is a new variable, and those new variables."""
    hidden = list(islice(hidden_names(graph.names), len(graph.bidirected)))
    parents: dict[str, list[str]] = {name: [] for name in hidden}
    parents.update(
        {name: list(graph.names_in(mask)) for name, mask in zip(graph.names, graph.parents, strict=True)}
    )
    for name, edge in zip(hidden, graph.bidirected, strict=True):
        for end in edge:
            parents[end].append(name)
    return parents, hidden


def random_network(
    graph: MixedGraph,
    hidden_size: int,
    denominator: int,
    structural: bool,
    random: Random,
    values: ValueLists,
) -> Network:
    """With `structural`, each variable with parents is a function of them and of its own hidden noise."""
    parents, hidden = with_hidden_causes(graph)
    domains = {**dict.fromkeys(hidden, numbered(hidden_size)), **values}
    noise_names = hidden_names(parents)
    tables = {}
    for name, inputs in parents.items():
        size, settings = len(domains[name]), prod(len(domains[parent]) for parent in inputs)
        require_small_table(size * settings)
        if not (structural and inputs):
            tables[name] = Conditional(tuple(inputs), unlike_rows(settings, size, denominator, random))
            continue
        noise, noise_size = next(noise_names), size + hidden_size - 1
        hidden.append(noise)
        domains[noise] = numbered(noise_size)
        tables[noise] = Conditional((), [random_row(noise_size, denominator, random)])
        rows = []
        for _ in range(settings):
            # Every value stays possible, so the model is positive.
            outputs = [*range(size), *random.choices(range(size), k=noise_size - size)]
            rows += [certain(output, size) for output in random.sample(outputs, noise_size)]
        tables[name] = Conditional((*inputs, noise), rows)
    return Network({name: domains[name] for name in tables}, tables, (*hidden, *graph.names_in(graph.latent)))


def with_tied_rows(network: Network, rules: Sequence[Idle]) -> Network:
    """The model with one row for all the settings that differ only in parents that are idle there."""
    tables = dict(network.tables)
    for name, idle, context in rules:
        parents, rows = tables[name]
        first: dict[tuple[Constant, ...], Sequence[Fraction]] = {}
        tied = []
        for setting, row in zip(product(*(network.values[parent] for parent in parents)), rows, strict=True):
            at = dict(zip(parents, setting, strict=True))
            is_inside = all(at[event.variable] == event.value for event in context)
            tied.append(
                first.setdefault(tuple(at[p] for p in parents if p not in idle), row) if is_inside else row
            )
        tables[name] = Conditional(parents, tied)
    return Network(network.values, tables, network.latent)


def parity_network(
    graph: MixedGraph, values: ValueLists, linked: Sequence[str], tied: Edge | None
) -> Network:
    """The last of `linked` depends on the others only all together, which no graph can express.

    The others are independent, but for the second of the pair `tied`, which leans toward the first.
    """
    *parents, child = linked
    tables = {name: uniform(len(values[name])) for name in graph.names}

    def signs(name: str) -> list[int]:
        return [1, -1, *[0] * (len(values[name]) - 2)]

    def leaning(name: str, by: Fraction) -> list[Fraction]:
        return [(1 + by * sign) / len(values[name]) for sign in signs(name)]

    if tied:
        tables[tied[1]] = Conditional(
            tied[:1], [leaning(tied[1], Fraction(sign, 2)) for sign in signs(tied[0])]
        )
    rows = []
    for row in product(*map(signs, parents)):
        # Dividing by how much likelier the tie makes a setting keeps the lean from showing in any margin.
        likelier = (
            2 + prod(sign for name, sign in zip(parents, row, strict=True) if name in tied) if tied else 1
        )
        rows.append(leaning(child, Fraction(prod(row), 2 * likelier)))
    tables[child] = Conditional(tuple(parents), rows)
    return Network({name: values[name] for name in tables}, tables, graph.names_in(graph.latent))
