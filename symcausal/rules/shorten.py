"""Shortening an expression with the rules, and laying it out as one would write it."""

from collections.abc import Callable, Iterable
from contextlib import suppress

from symcausal.base import limits
from symcausal.base.allowance import charge
from symcausal.base.errors import LimitReached
from symcausal.expr.binding import all_symbols, free_symbols, fresh_symbol, substitute
from symcausal.expr.nodes import (
    Addition,
    Call,
    Constant,
    Events,
    Expectation,
    Expr,
    Negation,
    Prob,
    Sum,
    Symbol,
    Value,
    addition,
    events_in,
    map_children,
    terms_of,
    variables_in,
)
from symcausal.graph.mixed import MixedGraph
from symcausal.rules.blocks import Block, arrange, flatten, fraction, merged, split
from symcausal.rules.calculus import Calculus
from symcausal.rules.search import ChainSearch

Size = tuple[int, int]


def size(expr: Expr) -> Size:
    """How many variables occur inside its terms, and how many terms it has."""
    return _size([expr])


def _size(items: Iterable[Expr]) -> Size:
    terms = [term for item in items for term in ([item] if isinstance(item, Prob) else terms_of(item))]
    return sum(len(term.outcomes) + len(term.given) + len(term.do) for term in terms), len(terms)


class Shortener:
    """Takes the best shrinking move until none is left, keeping to terms that are `allowed`."""

    def __init__(self, calculus: Calculus, allowed: Callable[[Prob], bool], may_act: bool) -> None:
        self.search = ChainSearch(calculus, limits.SHORTENING_WORK // limits.UNFOLDING_FACTOR)
        self.search.mover.may_act = may_act
        self.calculus = calculus
        self.allowed = allowed

    def __call__(self, expr: Expr) -> Expr:
        block = self._reduced(flatten(expr))
        with suppress(LimitReached):
            while shorter := self._shorter(block):
                block = shorter
        return arrange(block)

    def _reduced(self, block: Block) -> Block:
        """With no term keeping a condition that it can do without."""
        changes: dict[int, Expr] = {}
        for position, item in enumerate(block.items):
            if isinstance(item, Prob):
                reduced = self.calculus.reduced(item)
                if reduced != item and self.allowed(reduced):
                    changes[position] = reduced
            elif isinstance(item, Addition | Negation | Call):
                changes[position] = map_children(item, self)
        return block.replaced(changes) if changes else block

    def _shorter(self, block: Block) -> Block | None:
        current = _size(block.items)
        # Each candidate is reduced whole, and its inner expressions are shortened again.
        cost = len(block.items) // 8 + sum(not isinstance(item, Prob | Sum) for item in block.items)
        for *_, edit in self.search.moves(block):
            self.search.budget.spend(cost)
            if all(map(self.allowed, terms_of(edit.new))):
                following = self._reduced(edit.block)
                if _size(following.items) < current:
                    return following
        return None


def _fewest_primes(expr: Expr, in_scope: frozenset[Value]) -> Expr:
    if not isinstance(expr, Sum):
        return map_children(expr, lambda child: _fewest_primes(child, in_scope))
    names: dict[Symbol, Symbol] = {}
    for symbol in expr.symbols:
        names[symbol] = fresh_symbol(symbol.variable, in_scope)
        in_scope |= {names[symbol]}
    changed = {old: new for old, new in names.items() if old != new}
    body = substitute(expr.body, changed) if changed else expr.body
    return Sum(tuple(names.values()), _fewest_primes(body, in_scope))


def _without_leading_minus(node: Expr) -> Expr:
    """`-(a - b) / c` as `(b - a) / c`, and `-a + b` as `b - a`."""
    if isinstance(node, Negation):
        block = flatten(node.body)
        for place, item in enumerate(block.items):
            if isinstance(item, Addition) and any(isinstance(term, Negation) for term in item.terms):
                flipped = addition(t.body if isinstance(t, Negation) else Negation(t) for t in item.terms)
                return merged(block.replaced({place: _without_leading_minus(flipped)}))
    if isinstance(node, Addition) and isinstance(node.terms[0], Negation):
        return addition(sorted(node.terms, key=lambda term: isinstance(term, Negation)))
    return node


def _natural(name: str) -> tuple[str, int]:
    """V2 comes before V10."""
    stem = name.rstrip("0123456789")
    return stem, int(name[len(stem) :][:20] or 0)


def with_events_in_order(expr: Expr, query: Expr) -> Expr:
    """The query's variables first in each term, and then the others by name."""
    summed = {symbol.variable for symbol in all_symbols(query).difference(free_symbols(query))}
    leading = {name: place for place, name in enumerate(n for n in variables_in(query) if n not in summed)}

    def ordered(events: Events) -> Events:
        return tuple(
            sorted(events, key=lambda e: (leading.get(e.variable, len(leading)), _natural(e.variable)))
        )

    def visit(node: Expr) -> Expr:
        if isinstance(node, Prob):
            return Prob(ordered(node.outcomes), ordered(node.given), ordered(node.do))
        if isinstance(node, Expectation):
            return Expectation(visit(node.body), ordered(node.given), ordered(node.do))
        return map_children(node, visit)

    return visit(expr)


def in_reading_order(expr: Expr, graph: MixedGraph | None, query: Expr, taken: Iterable[Value] = ()) -> Expr:
    """Effects before their causes, the query's variables first in each term, and no needless primes."""
    explicit = {name for name, value, _ in events_in(query) if isinstance(value, Constant)}

    def rank(variable: str) -> int:
        return graph.index[variable] if graph else 0

    def lay_out(node: Expr, in_scope: set[Value]) -> Expr:
        if isinstance(node, Prob | Expectation):
            return node
        node = _without_leading_minus(node)
        block = flatten(node)
        charge(len(block.items) // 2 + len(in_scope) // 16)
        if block.items == (node,):
            return map_children(node, lambda child: lay_out(child, in_scope))
        outside, parts = split(block)
        pieces = [ordered(outside, in_scope), *(ordered(part, in_scope) for part in parts)]
        return fraction(
            [*pieces[0].top, *(arrange(part, inner(part)) for part in pieces[1:])], pieces[0].bottom
        )

    def inner(block: Block) -> list[Symbol]:
        """Further values of a variable get a sum of their own, as in the front-door formula."""
        return [symbol for symbol in block.bound if symbol.mark or symbol.variable in explicit]

    def ordered(block: Block, in_scope: set[Value]) -> Block:
        names: dict[Symbol, Symbol] = {}
        in_scope = set(in_scope)
        for symbol in sorted(block.bound, key=lambda bound: (_natural(bound.variable), len(bound.mark))):
            names[symbol] = fresh_symbol(symbol.variable, in_scope)
            in_scope.add(names[symbol])
        block = block.renamed(names)
        top, bottom = (sorted((lay_out(item, in_scope) for item in items), key=latest) for items in block[1:])
        return Block(tuple(names.values()), tuple(top), tuple(bottom))

    def latest(item: Expr) -> tuple[int, int]:
        if isinstance(item, Addition) and isinstance(item.terms[0], Prob):
            return latest(item.terms[0])
        if isinstance(item, Prob):
            return 1, -max(rank(event.variable) for event in item.outcomes)
        return 2 if isinstance(item, Sum) else 0, 0

    free = {*free_symbols(expr, query), *taken}
    return with_events_in_order(_fewest_primes(lay_out(expr, free), frozenset(free)), query)
