"""The symbols and explicit values that a model must have room for."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import permutations, product
from math import perm, prod
from random import Random

from symcausal.base import limits
from symcausal.expr.binding import free_symbols
from symcausal.expr.nodes import Constant, Expr, Symbol, events_in
from symcausal.expr.worlds import written_events
from symcausal.kernel.setting import Setting
from symcausal.model.sampling import ValueLists, padded


class Mentions:
    """The free symbols of `evaluated`, and the values written in those, `others` and the assumptions."""

    def __init__(self, evaluated: Sequence[Expr], setting: Setting, others: Iterable[Expr] = ()) -> None:
        self.domains = setting.domains
        self.free: dict[str, list[Symbol]] = {}
        for symbol in free_symbols(*evaluated):
            self.free.setdefault(symbol.variable, []).append(symbol)
        events = events_in(*evaluated, *others)
        events += [event for claim in setting.potential for event in written_events(claim)]
        self.written: dict[str, dict[Constant, None]] = {}
        for name, value, _ in events:
            if isinstance(value, Constant):
                self.written.setdefault(name, {})[value] = None

    def values_of(self, name: str, wanted: int = 2, spare: int = 0) -> tuple[Constant, ...]:
        """The declared values, or else as many as are wanted or needed, and some to spare."""
        written = list(self.written.get(name, ()))
        size = max(wanted, len(written), len(self.free.get(name, ()))) + spare
        return self.domains.of(name) or padded(written, size)

    def values_beyond(self, name: str) -> tuple[Constant, ...]:
        """Enough values that a free symbol can differ from all those written."""
        return self.values_of(name, max(2, len(self.written.get(name, ())) + (name in self.free)))

    def assignments(self, values: ValueLists, random: Random) -> Iterator[dict[Symbol, Constant]]:
        """A few settings of the free symbols, in which those of one variable all differ."""
        symbols = [symbol for own in self.free.values() for symbol in own]
        sizes = [(values[name], len(own)) for name, own in self.free.items()]
        if prod(perm(len(domain), count) for domain, count in sizes) <= limits.SYMBOL_ASSIGNMENTS:
            choices = list(product(*(permutations(domain, count) for domain, count in sizes)))
        else:
            choices = [tuple(domain[:count] for domain, count in sizes)]
            choices += [
                tuple(tuple(random.sample(*size)) for size in sizes) for _ in range(limits.SYMBOL_ASSIGNMENTS)
            ]
        for choice in choices:
            yield dict(zip(symbols, (value for own in choice for value in own), strict=True))
