"""Given distributions with starred proxies, as dosearch writes them: `p(x*,y*,r_x,r_y)`."""

from collections.abc import Mapping
from itertools import product

from symcausal.base import limits
from symcausal.base.errors import InputError
from symcausal.expr.names import Names, fold
from symcausal.expr.nodes import Constant, Event, Events, Prob, Symbol, generic_event, variables_of
from symcausal.expr.sources import SEEN, Incomplete


def with_proxies(source: Prob, missing: Mapping[str, str], names: Names) -> list[Prob]:
    """What the source says. `x*` is `X` where its indicator is 1: the one in `missing`, or else `R_X`."""
    starred = [name for name, value, _ in source.events if isinstance(value, Symbol) and "*" in value.mark]
    written = {fold(name): name for name in variables_of(source.events)}
    pairs = {}
    for name in starred:
        indicator = missing.get(name) or written.get(fold(f"R{name}")) or names.find(f"R_{name}")
        if indicator is None or name in variables_of(source.do):
            small = names.small(name)
            message = f"{small}* could be a proxy that is missing for some units, or a value of {small}"
            raise InputError(message, advice=f"write {small}, or add missing {name} by R_{name} to the graph")
        pairs[name] = indicator
    # A proxy shows whether it is missing, so its indicator is known wherever it is.
    outcomes, given = (
        (*part, *(generic_event(by) for by in _unwritten(source, part, pairs)))
        for part in (source.outcomes, source.given)
    )
    source = Prob(tuple(event for event in outcomes if event not in given), given, source.do)
    free = {name for name, value, _ in source.outcomes if isinstance(value, Symbol)}
    if free.issuperset([*pairs, *pairs.values()]):
        return [Incomplete.of(source, pairs.items()) if pairs else source]
    return _by_pattern(source, pairs)


def _unwritten(source: Prob, part: Events, pairs: Mapping[str, str]) -> list[str]:
    indicators = dict.fromkeys(pairs[name] for name in variables_of(part) if name in pairs)
    return [name for name in indicators if name not in variables_of(source.events)]


def _by_pattern(source: Prob, pairs: Mapping[str, str]) -> list[Prob]:
    """A plain source for each pattern of the indicators."""
    values = {name: value for name, value, _ in source.events if name in pairs.values()}
    if len(values) > limits.INDICATORS_SEARCHED:
        raise InputError(f"a conditional may have proxies of at most {limits.INDICATORS_SEARCHED} indicators")
    found = []
    for pattern in product(
        *([v] if isinstance(v, Constant) else [SEEN, Constant("0")] for v in values.values())
    ):
        at = dict(zip(values, pattern, strict=True))
        outcomes, given, do = (
            tuple(
                Event(name, at.get(name) or (Symbol(name) if name in pairs else value))
                for name, value, _ in part
                if name not in pairs or at[pairs[name]] == SEEN
            )
            for part in (source.outcomes, source.given, source.do)
        )
        found += [Prob(outcomes, given, do)] * bool(outcomes)
    return found
