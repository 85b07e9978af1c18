"""The arms of a query, such as E[Y(1)] and E[Y(0)], and the work on one that does for another."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, product

from symcausal.base import limits
from symcausal.expr.binding import free_symbols, substitute
from symcausal.expr.nodes import (
    Constant,
    Expectation,
    Expr,
    Prob,
    Symbol,
    Value,
    children,
    events_in,
    is_causal,
    variables_in,
    variables_of,
    walk,
)
from symcausal.kernel.setting import Setting
from symcausal.prover.prove import proves
from symcausal.rules.blocks import key
from symcausal.rules.means import by_linearity
from symcausal.rules.steps import Step

UNCOUNTED = {"algebra", "substitution", "linearity"}


def arms_of(query: Expr) -> list[Expr]:
    """The query itself, or the causal terms that it compares."""
    arms = {key(term): term for term in outer_terms(by_linearity(query)) if is_causal(term)}
    return list(arms.values()) or [query]


def outer_terms(expr: Expr) -> list[Expr]:
    """The probabilities and means that are inside no other."""
    if isinstance(expr, Prob | Expectation):
        return [expr]
    return [term for child in children(expr) for term in outer_terms(child)]


def are_alike(first: Expr, second: Expr) -> bool:
    """Whether two arms differ only in their values. E[Y(0)|A=1] has one more than E[Y(1)|A=1]."""

    def pattern(arm: Expr) -> Counter[str]:
        return Counter(variable for variable, _ in {event[:2] for event in events_in(arm)})

    return pattern(first) == pattern(second)


def valuations(general: Expr, term: Expr) -> Iterator[dict[Symbol, Value]]:
    """Each way to give the free symbols of `general` the values that `term` has for their variables."""
    if set(variables_in(general)) == set(variables_in(term)):
        symbols = free_symbols(general)
        events = [event for event in events_in(term) if isinstance(event.value, Symbol | Constant)]
        choices = (dict.fromkeys(e.value for e in events if e.variable == s.variable) for s in symbols)
        for values in islice(product(*choices), limits.SYMBOL_ALIGNMENTS):
            yield dict(zip(symbols, values, strict=True))


def stands_for(term: Expr, arm: Expr, setting: Setting) -> bool:
    """Whether the term is the arm, be it for a general value or with a subscript in place of do."""
    instances = (substitute(term, values) for values in valuations(term, arm) if is_causal(term))
    return any(key(each) == key(arm) or proves(each, arm, setting.bare) for each in instances)


def rules_in(moves: Sequence[Step]) -> int:
    """A rule counts once where it changes the same conditions in several terms, as in both arms."""

    def conditions(expr: Expr) -> frozenset[tuple[frozenset[str], ...]]:
        return frozenset(
            tuple(frozenset(variables_of(events)) for events in (node.given, node.do))
            for node in walk(expr)
            if isinstance(node, Prob | Expectation)
        )

    counted = (move for move in moves if move.rule not in UNCOUNTED)
    return len({(move.rule, frozenset(map(conditions, (move.old, move.new)))) for move in counted})
