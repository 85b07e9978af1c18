"""Rewriting a term in a line, whatever the line calls its summed symbols."""

from collections.abc import Callable, Collection, Hashable
from functools import lru_cache

from symcausal.base.allowance import charge
from symcausal.expr.binding import map_own_values, substitute
from symcausal.expr.nodes import Expr, Prob, Symbol, Value, each_term, node_count, own_events, terms_of
from symcausal.rules.blocks import key, replaced
from symcausal.rules.steps import Step, end

Free = frozenset[Symbol]  # the symbols of the claim, which no line sums over


@lru_cache(maxsize=4096)
def pattern(term: Prob, free: Free) -> Hashable:
    """Equal for terms that differ only in order, and in the primes of summed symbols."""

    def unmarked(value: Value) -> Value:
        return Symbol(value.variable, "?") if isinstance(value, Symbol) and value not in free else value

    return key(map_own_values(term, unmarked))


def rewritten(line: Expr, old: Prob, new: Expr, free: Free) -> Expr:
    """The line with `new` for each term that has the pattern of `old`."""

    def change(term: Prob) -> Expr:
        if pattern(term, free) != pattern(old, free):
            return term
        renamed = dict(zip(_summed(old, free), _summed(term, free), strict=False))
        return substitute(new, renamed)

    charge(node_count(line))
    return each_term(line, change)


def _summed(term: Prob, free: Collection[Symbol]) -> list[Symbol]:
    return sorted({e.value for e in own_events(term) if isinstance(e.value, Symbol) and e.value not in free})


def on_each_term(start: Expr, steps: list[Step], steps_for: Callable[[Prob], list[Step]]) -> None:
    """Continue the steps with those that each term of the last line has."""
    for term in {key(term): term for term in terms_of(end(start, steps))}.values():
        for step in steps_for(term):
            steps.append(step._replace(expr=replaced(end(start, steps), step.old, step.new)))
