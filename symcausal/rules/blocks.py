"""Products with their sums moved to the front, which is how rules see past order and grouping."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from symcausal.base.allowance import charge
from symcausal.expr.binding import all_symbols, free_symbols, fresh_symbol, substitute
from symcausal.expr.nodes import (
    ONE,
    Addition,
    Call,
    Expectation,
    Expr,
    Negation,
    Prob,
    Product,
    Quotient,
    Sum,
    Symbol,
    Value,
    children,
    node_count,
    product,
    rewritten,
    summed,
)


class Block(NamedTuple):
    """The sum over `bound` of the product of `top`, divided by the product of `bottom`."""

    bound: tuple[Symbol, ...]
    top: tuple[Expr, ...]
    bottom: tuple[Expr, ...] = ()

    @property
    def items(self) -> tuple[Expr, ...]:
        return self.top + self.bottom

    def replaced(self, changes: Mapping[int, Expr | None], unbound: Iterable[Symbol] = ()) -> "Block":
        """With the items at some positions replaced, or removed where the change is None."""
        items: list[Expr | None] = [*self.top, *self.bottom]
        for position, change in changes.items():
            items[position] = change
        gone, size = set(unbound), len(self.top)
        return Block(
            tuple([symbol for symbol in self.bound if symbol not in gone]) if gone else self.bound,
            tuple(filter(None, items[:size])),
            tuple(filter(None, items[size:])),
        )

    def renamed(self, names: Mapping[Symbol, Symbol]) -> "Block":
        if all(old == new for old, new in names.items()):
            return self
        top, bottom = (tuple(substitute(item, names) for item in items) for items in self[1:])
        return Block(tuple(names.get(symbol, symbol) for symbol in self.bound), top, bottom)


@lru_cache(maxsize=4096)
def symbols_in(item: Expr) -> frozenset[Symbol]:
    return frozenset(free_symbols(item))


@lru_cache(maxsize=4096)
def key(item: Expr) -> Hashable:
    """Equal for expressions that differ only in the order of events, factors and summands."""
    match item:
        case Prob(outcomes, given, do):
            return frozenset(outcomes), frozenset(given), frozenset(do)
        case Expectation(body, given, do):
            return key(body), frozenset(given), frozenset(do)
        case Sum(symbols, body):
            return frozenset(symbols), key(body)
        case Product() | Addition():
            return type(item).__name__, _in_any_order(children(item))
        case Quotient() | Negation():
            return type(item).__name__, *map(key, children(item))
        case Call(name, arguments):
            return name, *map(key, arguments)
        case _:
            return item


def _in_any_order(items: Sequence[Expr]) -> Hashable:
    keys = frozenset(map(key, items))
    return keys if len(keys) == len(items) else (frozenset(Counter(map(key, items)).items()),)


def replaced(expr: Expr, old: Expr, new: Expr) -> Expr:
    """The expression with `new` wherever it has `old`, in whatever order."""
    charge(node_count(expr) / 2)
    wanted = key(old)
    return rewritten(expr, lambda part: new if key(part) == wanted else None)


def block_key(block: Block) -> Hashable:
    return frozenset(block.bound), _in_any_order(block.top), _in_any_order(block.bottom)


def flatten(expr: Expr, avoid: Iterable[Symbol] = ()) -> Block:
    """The expression as a block whose bound symbols are distinct, and not among those to `avoid`."""
    if type(expr) is Prob:
        return Block((), (expr,))
    found = _Flattening(expr, avoid)
    found.add(expr, False)
    return Block(tuple(found.bound), tuple(found.sides[0]), tuple(found.sides[1]))


class _Flattening:
    def __init__(self, expr: Expr, avoid: Iterable[Symbol]) -> None:
        self.in_use = {*avoid, *symbols_in(expr)}
        self.taken: set[Value] = {*self.in_use, *all_symbols(expr)}
        self.bound: list[Symbol] = []
        self.sides: tuple[list[Expr], list[Expr]] = ([], [])

    def add(self, node: Expr, below: bool) -> None:
        if type(node) is Prob:
            self.sides[below].append(node)
        elif isinstance(node, Product):
            for factor in node.factors:
                self.add(factor, below)
        elif isinstance(node, Quotient):
            self.add(node.numerator, below)
            self.add(node.denominator, not below)
        elif isinstance(node, Sum) and not below:
            renamed = {}
            for symbol in node.symbols:
                if symbol in self.in_use:
                    renamed[symbol] = symbol = fresh_symbol(symbol.variable, self.taken)
                    self.taken.add(symbol)
                self.in_use.add(symbol)
                self.bound.append(symbol)
            self.add(substitute(node.body, renamed) if renamed else node.body, below)
        elif isinstance(node, Sum):
            outside, parts = split(flatten(node))
            self.add(fraction(outside.top, outside.bottom), below)
            self.sides[below].extend(map(arrange, parts))
        elif node != ONE:
            self.sides[below].append(node)


def fraction(top: Sequence[Expr], bottom: Sequence[Expr]) -> Expr:
    return Quotient(product(top), product(bottom)) if bottom else product(top)


def merged(block: Block) -> Expr:
    """The block under one sum sign."""
    return summed(block.bound, fraction(block.top, block.bottom))


def arrange(block: Block, inner: Iterable[Symbol] | None = None) -> Expr:
    """The block as one would write it: each sum over just the factors that it connects.

    The symbols `inner` get sums of their own further in. By default those are the primed ones, as in the
    front-door formula.
    """
    nested = set(inner) if inner is not None else {symbol for symbol in block.bound if symbol.mark}
    outside, parts = split(block)
    sums: list[Expr] = []
    for part in parts:
        outer = tuple(symbol for symbol in part.bound if symbol not in nested)
        if outer and len(outer) < len(part.bound):
            body = arrange(
                part._replace(bound=tuple(symbol for symbol in part.bound if symbol in nested)), ()
            )
            sums.append(Sum(outer, body))
        else:
            sums.append(merged(part))
    return fraction([*outside.top, *sums], outside.bottom)


def split(block: Block) -> tuple[Block, Iterator[Block]]:
    """The items that mention no bound symbol, and the parts of the rest that bound symbols connect."""
    order = {symbol: position for position, symbol in enumerate(block.bound)}
    uses = [order.keys() & symbols_in(item) for item in block.items]
    holders: dict[Symbol, list[int]] = {symbol: [] for symbol in block.bound}
    for position, symbols in enumerate(uses):
        for symbol in symbols:
            holders[symbol].append(position)

    def part(symbols: Iterable[Symbol], positions: Iterable[int]) -> Block:
        chosen, size = sorted(positions), len(block.top)
        top = tuple(block.top[position] for position in chosen if position < size)
        bottom = tuple(block.bottom[position - size] for position in chosen if position >= size)
        return Block(tuple(sorted(symbols, key=order.__getitem__)), top, bottom)

    def parts() -> Iterator[Block]:
        for start in block.bound:
            symbols: list[Symbol] = []
            positions: set[int] = set()
            pending = [start]
            while pending:
                symbol = pending.pop()
                if symbol in holders:
                    symbols.append(symbol)
                    for position in set(holders.pop(symbol)) - positions:
                        positions.add(position)
                        pending += uses[position]
            if symbols:
                yield part(symbols, positions)

    return part((), (position for position, symbols in enumerate(uses) if not symbols)), parts()
