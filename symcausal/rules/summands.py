"""Additions multiplied out, so that two sides can be compared summand by summand."""

from collections import Counter
from collections.abc import Hashable, Sequence

from symcausal.base import limits
from symcausal.base.errors import LimitReached
from symcausal.expr.nodes import Addition, Expr, Negation, addition
from symcausal.rules.blocks import block_key, flatten, merged

Summand = tuple[bool, Expr]  # with whether it is subtracted


def summands_of(expr: Expr) -> list[Summand]:
    block = flatten(expr)
    for position, item in enumerate(block.top):
        if isinstance(item, Addition | Negation):
            if 2 ** sum(isinstance(other, Addition) for other in block.top) > limits.DISTRIBUTED_SUMMANDS:
                raise LimitReached("too many summands")
            found = []
            for part in item.terms if isinstance(item, Addition) else (item.body,):
                inner = summands_of(merged(block.replaced({position: part})))
                found += [(negative != isinstance(item, Negation), term) for negative, term in inner]
                if len(found) > limits.DISTRIBUTED_SUMMANDS:
                    raise LimitReached("too many summands")
            return found
    return [(False, expr)]


def signed(summands: Sequence[Summand]) -> Expr:
    return addition(Negation(term) if negative else term for negative, term in summands)


def net(summands: Sequence[Summand]) -> dict[Hashable, int]:
    """What is left once like summands have cancelled."""
    counts: Counter[Hashable] = Counter()
    for negative, term in summands:
        counts[block_key(flatten(term))] += -1 if negative else 1
    return {identity: total for identity, total in counts.items() if total}
