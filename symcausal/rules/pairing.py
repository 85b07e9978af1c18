"""Matching the items of two blocks, whatever their bound symbols are called."""

from collections.abc import Hashable, Iterator
from functools import lru_cache
from itertools import chain, islice, permutations, product

from symcausal.base import limits
from symcausal.base.allowance import charge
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
    size = len(block.top)
    charge(len(primed) * len(block.items) // 64)
    return [
        (position < size, _unprimed_key(item, primed) if primed else key(item))
        for position, item in enumerate(block.items)
    ]


@lru_cache(maxsize=1024)
def _unprimed_key(item: Expr, primed: tuple[Symbol, ...]) -> Hashable:
    return key(substitute(item, {symbol: Symbol(symbol.variable) for symbol in primed}))


def unmatched(left: Block, right: Block, anonymous: bool = True) -> tuple[list[int], list[int]]:
    """The positions of the items that the other block lacks, perhaps ignoring primes on bound symbols."""
    waiting: dict[Hashable, list[int]] = {}
    for position, signature in enumerate(_signatures(right, anonymous)):
        waiting.setdefault(signature, []).append(position)
    unpaired = []
    for position, signature in enumerate(_signatures(left, anonymous)):
        if partners := waiting.get(signature):
            del partners[0]
        else:
            unpaired.append(position)
    return unpaired, sorted(chain(*waiting.values()))
