"""Single-world intervention graphs (Richardson and Robins 2013), and the factorization of a graph's joint."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from symcausal.base import limits
from symcausal.base.errors import InputError
from symcausal.expr.nodes import Events, Expr, Prob, Symbol, generic_event, product, summed
from symcausal.graph.mixed import MixedGraph, members, neighbours, reach


class SingleWorld(NamedTuple):
    whole: MixedGraph
    random: MixedGraph  # without the fixed halves, which block every path
    names: dict[str, str]  # each variable's random half, such as Y(x)
    split: tuple[tuple[str, str], ...]  # the two halves of each treatment


def _require_small(names: int) -> None:
    if names > limits.EXPRESSION_NODES:
        message = f"the answer would have more than {limits.EXPRESSION_NODES:,} names in it"
        advice = f"a name counts once more for every {limits.CHARACTERS_PER_NAME} characters"
        raise InputError(message, advice=advice, code="limit")


def _weight(names: Iterable[str]) -> int:
    return sum(1 + len(name) // limits.CHARACTERS_PER_NAME for name in names)


def single_world(graph: MixedGraph, treatments: Mapping[str, str]) -> SingleWorld:
    """Each treatment keeps its parents, and its children go to a fixed half. Its value may be empty."""
    fixed: dict[str, str] = {}
    halves: set[str] = set()
    for name in graph.names_in(cut := graph.mask(treatments)):
        half = graph.vocabulary.small(name) + f"={treatments[name]}" * bool(treatments[name])
        while half in graph.index or half in halves:
            half += "*"
        fixed[name] = half
        halves.add(half)
    reached: list[int] = []  # for each variable, the fixed halves that are its ancestors
    for parents in graph.parents:
        reached.append(parents & cut | neighbours(reached, parents & ~cut))
    _require_small(sum(world.bit_count() for world in reached))
    _require_small(_weight(fixed[name] for world in reached for name in graph.names_in(world)))
    names = {
        name: f"{name}({','.join(map(fixed.__getitem__, graph.names_in(world)))})" if world else name
        for name, world in zip(graph.names, reached, strict=True)
    }
    if len({*names.values(), *fixed.values()}) < len(names) + len(fixed):
        raise InputError("a variable already has the name of a potential outcome", advice="rename it")
    directed = [(fixed.get(tail, names[tail]), names[head]) for tail, head in graph.directed]
    bidirected = [(names[first], names[second]) for first, second in graph.bidirected]
    latent = [names[name] for name in graph.names_in(graph.latent)]
    nodes = [half for name in graph.names for half in (names[name], fixed.get(name)) if half]
    return SingleWorld(
        MixedGraph(nodes, directed, bidirected, latent),
        MixedGraph(names.values(), [edge for edge in directed if edge[0] not in halves], bidirected, latent),
        names,
        tuple((names[name], half) for name, half in fixed.items()),
    )


def factorization(graph: MixedGraph, do: int = 0) -> tuple[Prob, list[Prob], Expr]:
    """The observed joint under an intervention, its factors, and their product summed over what is latent.

    Each variable is given its parents, and the earlier members of its district with their parents (Tian and
    Pearl 2002).
    """
    for name in graph.names_in(do & neighbours(graph.siblings, graph.everything)):
        advice = "identify finds a formula where there is one"
        raise InputError(f"{name} has a bidirected edge, so its factor can't just be left out", advice=advice)

    def events(mask: int) -> Events:
        return tuple(map(generic_event, graph.names_in(mask)))

    if not (observed := graph.everything & ~graph.latent & ~do):
        raise InputError("no observed variable would be left")
    factors, size = [], 0
    for variable in members(graph.everything & ~do):
        district = reach(graph.siblings, 1 << variable, (1 << variable) - 1)
        given = (district | neighbours(graph.parents, district)) ^ 1 << variable
        _require_small(size := size + _weight(graph.names_in(given)))
        factors.append(Prob(events(1 << variable), events(given)))
    hidden = map(Symbol, graph.names_in(graph.latent & ~do))
    return Prob(events(observed), (), events(do)), factors, summed(hidden, product(factors))
