"""c-factors written in observed conditionals, and Tian's reduction of one to a smaller one."""

from collections.abc import Iterable, Iterator
from operator import attrgetter
from typing import NamedTuple

from symcausal.graph.mixed import MixedGraph, members, reach


class ObservedTerm(NamedTuple):
    """The observed distribution of one variable, given some others."""

    free: int
    variable: int

    @property
    def effect(self) -> "Effect":
        return Effect(1 << self.variable, 0, self.free ^ 1 << self.variable)


class Effect(NamedTuple):
    """A term by its variables alone."""

    outcomes: int
    do: int
    given: int

    @property
    def free(self) -> int:
        return self.outcomes | self.do | self.given


class Marginal(NamedTuple):
    free: int
    summed: int
    body: frozenset[tuple["Piece", int]]


Piece = ObservedTerm | Effect | Marginal
Pieces = dict[Piece, int]  # a product, with each piece's exponent


class Hedge(NamedTuple):
    """Two districts with the same roots, of which only the `outer` holds a treatment."""

    inner: int
    outer: int


def times(product: Pieces, pieces: Iterable[tuple[Piece, int]], sign: int = 1) -> None:
    for piece, exponent in pieces:
        if total := product.get(piece, 0) + sign * exponent:
            product[piece] = total
        else:
            product.pop(piece, None)


def sum_out(product: Pieces, variables: int) -> Pieces:
    """The product summed over the variables, with each sum over only the pieces that it connects."""
    result: Pieces = {}
    inside: list[tuple[Piece, int]] = []
    has_sum = False
    for entry in product.items():
        piece, exponent = entry
        if piece.free & variables:
            inside.append(entry)
            has_sum = has_sum or type(piece) is Marginal
        else:
            result[piece] = exponent
    if has_sum:
        inside, variables = _opened(inside, variables)
    inside, variables = _without_barren(inside, variables)
    groups: list[tuple[int, list[tuple[Piece, int]]]] = []
    for entry in inside:
        free, grouped = entry[0].free, [entry]
        if not (summed := free & variables):
            times(result, grouped)
            continue
        apart = []
        for group in groups:
            if group[0] & summed:
                group[1].extend(grouped)
                free, grouped = free | group[0], group[1]
            else:
                apart.append(group)
        apart.append((free, grouped))
        groups = apart
    for free, grouped in groups:
        times(result, [(Marginal(free & ~variables, free & variables, frozenset(grouped)), 1)])
    return result


def _opened(pieces: list[tuple[Piece, int]], variables: int) -> tuple[list[tuple[Piece, int]], int]:
    """Merge inner sums into the outer one, where their variables occur nowhere else."""
    used = variables
    for piece, _ in pieces:
        used |= piece.free
    product: Pieces = {}
    for piece, exponent in pieces:
        if isinstance(piece, Marginal) and exponent == 1 and not piece.summed & used:
            used |= piece.summed
            variables |= piece.summed
            times(product, piece.body)
        else:
            times(product, [(piece, exponent)])
    return list(product.items()), variables


def _without_barren(pieces: list[tuple[Piece, int]], variables: int) -> tuple[list[tuple[Piece, int]], int]:
    """Drop each conditional whose variable is summed and occurs nowhere else."""
    kept, conditionals, used = [], [], 0
    for piece, exponent in pieces:
        if isinstance(piece, ObservedTerm) and exponent == 1:
            conditionals.append(piece)
        else:
            kept.append((piece, exponent))
            used |= piece.free
    for conditional in sorted(conditionals, key=attrgetter("variable"), reverse=True):
        if (variables & ~used) >> conditional.variable & 1:
            variables ^= 1 << conditional.variable
        else:
            kept.append((conditional, 1))
            used |= conditional.free
    return kept, variables


def tables(graph: MixedGraph, variables: int) -> Pieces:
    """The c-factors of variables that have no hidden cause: each given its parents."""
    parents = graph.parents
    return {ObservedTerm(parents[variable] | 1 << variable, variable): 1 for variable in members(variables)}


def observed_factor(graph: MixedGraph, district: int) -> Pieces:
    """The c-factor of a whole district, among the ancestors of some variables.

    Each variable depends on its predecessors only through its district so far, and that one's parents.
    """
    product: Pieces = {}
    groups: list[tuple[int, int]] = []  # the parts of the district so far, each with its parents
    for variable in members(district):
        part, free = 1 << variable, graph.parents[variable] | 1 << variable
        siblings, apart = graph.siblings[variable], []
        for group in groups:
            if group[0] & siblings:
                part, free = part | group[0], free | group[1]
            else:
                apart.append(group)
        groups = [*apart, (part, free)]
        product[ObservedTerm(free, variable)] = 1
    return product


def find_hedge(graph: MixedGraph, target: int, district: int) -> Hedge | None:
    """The hedge at which the c-factor of `target` can't be had from that of the district around it."""
    last = _reductions(graph, target, district)[-1][1]
    return None if last == target else Hedge(target, last)


def _reductions(graph: MixedGraph, target: int, district: int) -> list[tuple[int, int]]:
    """Tian's alternation: the target's ancestors within the district, then its district within those."""
    stages = [(district, district)]
    while district != target and (ancestors := reach(graph.parents, target, district)) != district:
        district = reach(graph.siblings, target, ancestors)
        stages.append((ancestors, district))
    return stages


def reduce_factor(graph: MixedGraph, target: int, district: int, factor: Pieces) -> Pieces:
    """The c-factor of `target` from `factor`, that of the district around it, where there is no hedge."""
    for ancestors, smaller in _reductions(graph, target, district)[1:]:
        factor = sum_out(factor, district & ~ancestors)
        if smaller != ancestors:
            factor = _district_factor(factor, ancestors, smaller)
        district = smaller
    return factor


def _district_factor(factor: Pieces, variables: int, district: int) -> Pieces:
    """The product of the district's conditionals in `factor`. Consecutive ones telescope to one quotient."""
    result: Pieces = {}
    pending, was_inside = 0, False
    for variable in reversed(members(variables)):
        is_inside = bool(district >> variable & 1)
        if is_inside != was_inside:
            factor, pending = sum_out(factor, pending), 0
            times(result, factor.items(), 1 if is_inside else -1)
        pending, was_inside = pending | 1 << variable, is_inside
    return result


def normalized(joint: Pieces, causes: int, effect: Effect) -> Pieces:
    """The effect from `joint`, the distribution of `causes` after its interventions."""
    joint = sum_out(joint, causes & ~effect.outcomes & ~effect.given)
    if effect.given:
        times(joint, sum_out(joint, effect.outcomes).items(), -1)
    return joint


def leaves(product: Iterable[tuple[Piece, int]], summed: int) -> Iterator[tuple[ObservedTerm | Effect, int]]:
    """Each term, with the variables that are summed around it."""
    for piece, _ in product:
        if isinstance(piece, Marginal):
            yield from leaves(piece.body, summed | piece.summed)
        else:
            yield piece, summed
