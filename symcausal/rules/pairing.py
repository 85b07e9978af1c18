"""Matching the items of two blocks, whatever their bound symbols are called."""

from collections import Counter
from collections.abc import Hashable, Iterator
from itertools import islice, permutations, product

from symcausal.base import limits
from symcausal.expr.nodes import Symbol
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
    if anonymous:
        block = block.renamed({symbol: Symbol(symbol.variable) for symbol in block.bound})
    return [(position < len(block.top), key(item)) for position, item in enumerate(block.items)]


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
