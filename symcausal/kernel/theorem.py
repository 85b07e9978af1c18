"""Theorems, and the rules that join them. Only this package calls `certify`."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import combinations, product
from math import prod
from typing import NamedTuple

from symcausal.base.errors import Budget, LimitReached
from symcausal.expr.assumptions import Assumption, Comparison, Values
from symcausal.expr.binding import free_symbols, substitute
from symcausal.expr.denominators import denominators
from symcausal.expr.domains import Domains
from symcausal.expr.nodes import Constant, Expr, Number, Prob, Symbol, each_term
from symcausal.graph.mixed import MixedGraph

Pair = tuple[Symbol, Symbol]

REVERSED: Mapping[Comparison, Comparison] = {"=": "=", "<": ">", ">": "<", "<=": ">=", ">=": "<="}


class Unsound(ValueError):
    """A rule was applied to what it doesn't fit."""


class Grounds(NamedTuple):
    """What a conclusion rests on."""

    hypotheses: tuple[Assumption, ...] = ()
    graph: MixedGraph | None = None
    lines: tuple[Expr, ...] = ()  # that it passed through, which must be defined
    distinct: tuple[Pair, ...] = ()


def joined(*parts: Grounds) -> Grounds:
    stated = [part for part in parts if any(part)]
    if len(stated) < 2:
        return stated[0] if stated else Grounds()
    graphs = [part.graph for part in stated if part.graph]
    if any(other is not graphs[0] and _edges(other) != _edges(graphs[0]) for other in graphs):
        raise Unsound("the steps rest on different graphs")
    return Grounds(
        tuple(dict.fromkeys(hypothesis for part in stated for hypothesis in part.hypotheses)),
        graphs[0] if graphs else None,
        tuple(line for part in stated for line in part.lines),
        tuple(dict.fromkeys(pair for part in stated for pair in part.distinct)),
    )


def _edges(graph: MixedGraph) -> object:
    return set(graph.directed), set(map(frozenset, graph.bidirected))


def declared_values(variables: Iterable[str], domains: Domains) -> Grounds:
    return Grounds(tuple(Values(name, values) for name in variables if (values := domains.of(name))))


def pairs_among(symbols: Iterable[Symbol]) -> tuple[Pair, ...]:
    """The pairs of symbols of one variable."""
    groups: dict[str, list[Symbol]] = {}
    for symbol in sorted(set(symbols)):
        groups.setdefault(symbol.variable, []).append(symbol)
    return tuple(pair for group in groups.values() for pair in combinations(group, 2))


@dataclass(frozen=True, init=False, eq=False)
class Theorem:
    """`left sign right` in every model of the hypotheses and the graph.

    It holds at all values of the free symbols at which both sides are defined, each expression in `nonzero`
    is not zero, and each pair in `distinct` differs.
    """

    left: Expr
    sign: Comparison
    right: Expr
    grounds: Grounds
    is_rewriting: bool  # an equation for all values, whose right side is defined wherever its left is

    def __init__(self, *_: object, **__: object) -> None:
        raise TypeError("only the rules of the kernel make a theorem")

    @property
    def hypotheses(self) -> tuple[Assumption, ...]:
        return self.grounds.hypotheses

    @property
    def graph(self) -> MixedGraph | None:
        return self.grounds.graph

    @property
    def distinct(self) -> tuple[Pair, ...]:
        return self.grounds.distinct

    @property
    def nonzero(self) -> tuple[Expr, ...]:
        found = (divisor for line in self.grounds.lines for divisor, _ in denominators(line))
        return tuple(divisor for divisor in dict.fromkeys(found) if not isinstance(divisor, Number))


def certify(
    left: Expr, sign: Comparison, right: Expr, grounds: Grounds, is_rewriting: bool = False
) -> Theorem:
    theorem = object.__new__(Theorem)
    vars(theorem).update(left=left, sign=sign, right=right, grounds=grounds, is_rewriting=is_rewriting)
    return theorem


def reflexive(expr: Expr) -> Theorem:
    return certify(expr, "=", expr, Grounds(), is_rewriting=True)


def symmetric(theorem: Theorem) -> Theorem:
    return certify(theorem.right, REVERSED[theorem.sign], theorem.left, theorem.grounds)


def transitive(first: Theorem, second: Theorem) -> Theorem:
    if first.right is not second.left and first.right != second.left:
        raise Unsound("a step doesn't start where the one before it ends")
    signs = sorted({first.sign, second.sign} - {"="}, key=len)
    if len({sign[0] for sign in signs}) > 1:
        raise Unsound("the inequalities point in opposite directions")
    middle = Grounds(lines=() if first.is_rewriting else (first.right,))
    grounds = joined(first.grounds, middle, second.grounds)
    is_rewriting = first.is_rewriting and second.is_rewriting
    return certify(first.left, signs[0] if signs else "=", second.right, grounds, is_rewriting)


def weakened(theorem: Theorem, *others: Theorem) -> Theorem:
    """The theorem, resting also on all that the others rest on."""
    grounds = joined(theorem.grounds, *(other.grounds for other in others))
    return certify(theorem.left, theorem.sign, theorem.right, grounds)


def congruent(expr: Expr, rewrite: Callable[[Prob], Theorem | None]) -> Theorem:
    """The expression equals itself with its terms rewritten."""
    used: list[Grounds] = []

    def visit(node: Prob) -> Expr:
        if (theorem := rewrite(node)) is None:
            return node
        if not theorem.is_rewriting or theorem.left != node:
            raise Unsound("a term is replaced by what needn't equal it")
        used.append(theorem.grounds)
        return theorem.right

    new = each_term(expr, visit)
    return certify(expr, "=", new if used else expr, joined(*used), is_rewriting=True)


def rewritten(theorem: Theorem, left: Theorem, right: Theorem) -> Theorem:
    """The theorem, with a rewriting of each side applied."""
    if not (
        left.is_rewriting and right.is_rewriting and (left.left, right.left) == (theorem.left, theorem.right)
    ):
        raise Unsound("a side is replaced by what needn't equal it")
    return certify(
        left.right, theorem.sign, right.right, joined(theorem.grounds, left.grounds, right.grounds)
    )


def by_cases(
    left: Expr,
    sign: Comparison,
    right: Expr,
    domains: Domains,
    prove_case: Callable[[Expr, Expr], Theorem | None],
    budget: Budget,
) -> Theorem | None:
    """What holds at each declared value of the free symbols, those of one variable differing."""
    declared = domains.declared_among(free_symbols(left, right))
    pairs, used = pairs_among(declared), []
    for values in _assignments(declared, pairs, budget):
        case = (substitute(left, values), substitute(right, values)) if values else (left, right)
        if (theorem := prove_case(*case)) is None:
            return None
        if (theorem.left, theorem.right) != case or theorem.sign != sign:
            raise Unsound("a case is not what was asked")
        used.append(theorem.grounds)
    if not used:
        raise LimitReached("a variable has more free symbols than values, so they can't all differ")
    variables = dict.fromkeys(symbol.variable for symbol in declared)
    return certify(
        left, sign, right, joined(*used, declared_values(variables, domains), Grounds(distinct=pairs))
    )


def each_case(theorem: Theorem, domains: Domains, budget: Budget) -> list[Theorem]:
    """The theorem at each declared value of its free symbols."""
    declared = domains.declared_among(free_symbols(theorem.left, theorem.right))
    if not declared:
        return [theorem]
    pairs = [pair for pair in theorem.distinct if declared.keys() >= set(pair)]
    rest = tuple(pair for pair in theorem.distinct if pair not in pairs)
    variables = dict.fromkeys(symbol.variable for symbol in declared)
    grounds = joined(theorem.grounds._replace(distinct=rest), declared_values(variables, domains))
    return [
        certify(substitute(theorem.left, values), theorem.sign, substitute(theorem.right, values), grounds)
        for values in _assignments(declared, pairs, budget)
    ]


def _assignments(
    declared: Mapping[Symbol, tuple[Constant, ...]], distinct: Iterable[Pair], budget: Budget
) -> Iterable[dict[Symbol, Constant]]:
    if (work := 20 * prod(map(len, declared.values()))) > budget.left:
        budget.spend(work)  # refuse at once what can't be finished
    for chosen in product(*declared.values()):
        budget.spend(20)
        values = dict(zip(declared, chosen, strict=True))
        if all(values[first] != values[second] for first, second in distinct):
            yield values
