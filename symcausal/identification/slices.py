"""Sources at explicit values that, with a variable's values declared, amount to a whole distribution."""

from collections.abc import Sequence

from symcausal.base import limits
from symcausal.base.errors import Budget
from symcausal.expr.binding import free_symbols, substitute
from symcausal.expr.domains import Domains
from symcausal.expr.nodes import (
    ONE,
    Constant,
    Event,
    Expr,
    Negation,
    Prob,
    Sum,
    Symbol,
    Value,
    addition,
    generic_event,
    indicator,
    map_children,
    product,
    variables_of,
)
from symcausal.expr.sources import provides, unprovided
from symcausal.rules.blocks import key
from symcausal.rules.listed import written_out
from symcausal.rules.probability import conditional, marginalization, without


def _at(term: Prob, event: Event, value: Value) -> Prob:
    parts = (term.outcomes, term.given, term.do)
    return Prob(*(tuple(e._replace(value=value) if e == event else e for e in part) for part in parts))


def _marginal(term: Prob, event: Event) -> Expr:
    rest = without(term.outcomes, (event,))
    return Prob(rest, term.given, term.do) if rest else ONE


def widened(sources: Sequence[Prob], domains: Domains) -> list[Prob]:
    """The sources, then those that they give at every value of a variable, one perhaps by subtraction."""
    found = list(sources)
    for source in found:  # grows
        for event in source.events:
            if isinstance(event.value, Constant) and (values := domains.of(event.variable)):
                whole = _at(source, event, Symbol(event.variable))
                lacking = sum(bool(unprovided(_at(source, event, value), found)) for value in values)
                has_total = event in source.outcomes and not unprovided(_marginal(source, event), found)
                if lacking <= has_total and key(whole) not in map(key, found):
                    found.append(whole)
    return found


def in_slices(formula: Expr, sources: Sequence[Prob], domains: Domains) -> Expr:
    """A formula in the `widened` sources, written in the sources themselves."""
    events = [event for source in sources for event in source.events]
    sliced = set(variables_of(event for event in events if isinstance(event.value, Constant)))
    wholes = widened(sources, domains)
    budget = Budget(limits.EXPANSION_TERMS, "terms once the sums are written out")

    def first_sliced(symbols: Sequence[Symbol]) -> tuple[Symbol, Sequence[Constant]] | None:
        return next(iter(domains.declared_among(s for s in symbols if s.variable in sliced).items()), None)

    def written(expr: Expr) -> Expr:
        budget.spend(1)
        if not unprovided(expr, sources):
            return expr
        if isinstance(expr, Sum) and (found := first_sliced(expr.symbols)):
            return written(written_out(expr, *found))
        if not isinstance(expr, Prob):
            return map_children(expr, written)
        if found := first_sliced(free_symbols(expr)):
            symbol, values = found
            return addition(
                product([indicator(symbol.variable, v, symbol), written(substitute(expr, {symbol: v}))])
                for v in values
            )
        for event in (event for event in expr.outcomes if event.variable in sliced):
            others = [_at(expr, event, v) for v in domains.of(event.variable) or () if v != event.value]
            rest = addition([_marginal(expr, event), *map(Negation, others)])
            if others and not unprovided(rest, sources):
                return rest
        whole = next((source for source in wholes if provides(source, expr)), expr)
        if moved := tuple(event for event in expr.given if event.variable in variables_of(whole.outcomes)):
            return written(conditional(expr, moved))
        hidden = sorted(sliced.intersection(variables_of(whole.outcomes)) - set(variables_of(expr.events)))
        return written(marginalization(expr, tuple(map(generic_event, hidden)))) if hidden else expr

    return written(formula)
