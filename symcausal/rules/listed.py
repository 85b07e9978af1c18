"""Rules for variables whose values are declared: sums written out, and complements."""

from collections.abc import Sequence

from symcausal.base import limits
from symcausal.base.errors import LimitReached
from symcausal.expr.binding import substitute
from symcausal.expr.domains import BINARY, Domains
from symcausal.expr.nodes import (
    ONE,
    Constant,
    Event,
    Events,
    Expr,
    Negation,
    Prob,
    Quantity,
    Symbol,
    addition,
)
from symcausal.rules.blocks import flatten, merged
from symcausal.rules.probability import without

_ZERO, _ONE = map(Quantity, BINARY)


def written_out(symbol: Symbol, body: Expr, values: Sequence[Constant]) -> Expr:
    """The sum over a symbol as an addition, with no factor 1 and no summand that has a factor 0."""
    blocks = (flatten(substitute(body, {symbol: value})) for value in values)
    return addition(
        merged(block._replace(top=tuple(item for item in block.top if item != _ONE)))
        for block in blocks
        if _ZERO not in block.top
    )


def first_values(term: Prob, domains: Domains) -> Events:
    """The outcomes at the first of their declared values."""
    return tuple(e for e in term.outcomes if (domains.of(e.variable) or (None,))[0] == e.value)


def complement(term: Prob, events: Events, domains: Domains) -> Expr:
    """The term with no outcome among `events`: what their other values leave of the marginal.

    For several events this is inclusion-exclusion.
    """
    parts: list[tuple[bool, Events]] = [(False, without(term.outcomes, events))]
    for name, value, world in events:
        others = [Event(name, other, world) for other in domains.of(name) or () if other != value]
        if len(parts) * len(others) > limits.DISTRIBUTED_SUMMANDS:
            raise LimitReached("too many summands")
        parts += [(not negative, (*outcomes, other)) for negative, outcomes in parts for other in others]
    terms = (
        (negative, Prob(outcomes, term.given, term.do) if outcomes else ONE) for negative, outcomes in parts
    )
    return addition(Negation(part) if negative else part for negative, part in terms)
