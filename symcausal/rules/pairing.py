"""Matching the items of two blocks, whatever their bound symbols are called."""

from collections import Counter
from collections.abc import Hashable, Iterator
from functools import lru_cache
from itertools import islice, permutations, product

from symcausal.base import limits
from symcausal.expr.binding import substitute
from symcausal.expr.nodes import Expr, Symbol
from symcausal.rules.blocks import Block, key


def alignments(left: Block, right: Block) -> Iterator[Block]:
    """The right block with its bound symbols renamed as the left's, in each way that fits."""
    if (len(left.top), len(left.bottom), len(left.bound)) != (
        len(right.top),
        len(right.bottom),
        len(right.bound),
    ):
        return
    copies: dict[str, tuple[list[Symbol], list[Symbol]]] = {}
    for side, block in enumerate((left, right)):
        for symbol in block.bound:
            copies.setdefault(symbol.variable, ([], []))[side].append(symbol)
    if any(len(new) != len(old) for new, old in copies.values()):
        return
    old = [symbol for _, symbols in copies.values() for symbol in symbols]
    choices = (list(islice(permutations(new), limits.SYMBOL_ALIGNMENTS)) for new, _ in copies.values())
    for choice in islice(product(*choices), limits.SYMBOL_ALIGNMENTS):
        yield right.renamed(
            dict(zip(old, (symbol for renaming in choice for symbol in renaming), strict=True))
        )


def _signatures(block: Block, anonymous: bool) -> list[tuple[bool, Hashable]]:
    primed = tuple([symbol for symbol in block.bound if symbol.mark and anonymous])
    keys = [_unprimed_key(item, primed) if primed else key(item) for item in block.items]
    return [(position < len(block.top), each) for position, each in enumerate(keys)]


@lru_cache(maxsize=1024)
def _unprimed_key(item: Expr, primed: tuple[Symbol, ...]) -> Hashable:
    return key(substitute(item, {symbol: Symbol(symbol.variable) for symbol in primed}))


def unmatched(left: Block, right: Block, anonymous: bool = True) -> tuple[list[int], list[int]]:
    """The positions of the items that the other block lacks, perhaps ignoring primes on bound symbols."""
    signatures = [_signatures(block, anonymous) for block in (left, right)]
    positions: tuple[list[int], list[int]] = ([], [])
    for side in (0, 1):
        available = Counter(signatures[1 - side])
        for position, signature in enumerate(signatures[side]):
            available[signature] -= 1
            if available[signature] < 0:
                positions[side].append(position)
    return positions
