"""The laws of probability, each as the expression that it expands a term into.

A law is used backwards by proposing a term and comparing its expansion with what is written.
"""

from collections.abc import Callable, Container

from symcausal.expr.binding import fresh_symbol
from symcausal.expr.nodes import (
    Event,
    Events,
    Expr,
    Prob,
    Product,
    Quotient,
    Sum,
    Symbol,
    Value,
    product,
    summed,
    variables_of,
)
from symcausal.graph.mixed import MixedGraph, members


def without(events: Events, removed: Events) -> Events:
    if not (events and removed):
        return events
    gone = set(removed) if len(removed) > 4 else removed
    return tuple([event for event in events if event not in gone])


def symbols_of(events: Events) -> tuple[Symbol, ...]:
    return tuple(event.value for event in events if isinstance(event.value, Symbol))


def chain_rule(term: Prob, first: Events) -> Product:
    """`first` are some of the outcomes."""
    rest = without(term.outcomes, first)
    return Product((Prob(rest, term.given + first, term.do), Prob(first, term.given, term.do)))


def conditional(term: Prob, moved: Events) -> Quotient:
    """`moved` are some of the conditions."""
    kept = without(term.given, moved)
    return Quotient(Prob(term.outcomes + moved, kept, term.do), Prob(moved, kept, term.do))


def bayes(term: Prob, swapped: Events) -> Quotient:
    """`swapped` are some of the conditions."""
    kept = without(term.given, swapped)
    joint = Prob(swapped + term.outcomes, kept, term.do)
    return Quotient(chain_rule(joint, term.outcomes), Prob(swapped, kept, term.do))


def marginalization(term: Prob, added: Events) -> Sum:
    """The values of `added` are symbols that are new to the term."""
    return Sum(symbols_of(added), Prob(term.outcomes + added, term.given, term.do))


def total_probability(term: Prob, added: Events) -> Sum:
    """The values of `added` are symbols that are new to the term."""
    return Sum(symbols_of(added), chain_rule(Prob(term.outcomes + added, term.given, term.do), added))


LAWS: dict[str, Callable[[Prob, Events], Expr]] = {
    law.__name__: law for law in (bayes, chain_rule, conditional, marginalization, total_probability)
}


def factorized_variables(term: Prob, graph: MixedGraph) -> int:
    """The variables whose tables the term depends on."""
    do = graph.mask(variables_of(term.do))
    return graph.ancestors(graph.mask(variables_of(term.outcomes + term.given)), do) & ~do


def truncated_factorization(term: Prob, graph: MixedGraph, variables: int, taken: Container[Value]) -> Expr:
    """A term with no observation, as the tables of the `variables`, none of which is confounded."""
    events = {event.variable: event for event in term.events}
    hidden = [fresh_symbol(name, taken) for name in graph.names_in(variables) if name not in events]
    events.update({symbol.variable: Event(symbol.variable, symbol) for symbol in hidden})
    tables = (
        Prob((events[graph.names[v]],), tuple(events[parent] for parent in graph.names_in(graph.parents[v])))
        for v in reversed(members(variables))
    )
    return summed(hidden, product(tables))
