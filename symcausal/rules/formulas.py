"""Whether a true step is one of the formulas that have names."""

from collections.abc import Iterator
from itertools import combinations

from symcausal.base import limits
from symcausal.expr.binding import free_symbols, unshadow, without_means
from symcausal.expr.nodes import (
    ONE,
    Addition,
    Event,
    Events,
    Expr,
    Negation,
    Prob,
    Quotient,
    Symbol,
    children,
    terms_of,
    variables_of,
    walk,
)
from symcausal.kernel.setting import Setting
from symcausal.prover.prove import proves
from symcausal.rules.blocks import key
from symcausal.rules.means import by_linearity
from symcausal.rules.worlds import subscripted, treatments_of


def _effects(left: Expr, right: Expr) -> Iterator[tuple[Prob, Events, list[Prob], list[Prob]]]:
    """Each causal term that only one side has, its treatments, and the terms of that side and the other."""
    both = unshadow(without_means(Quotient(by_linearity(left), by_linearity(right))))
    sides = [list(dict.fromkeys(terms_of(side))) for side in children(both)]
    for here, there in (sides, sides[::-1]):
        kept = set(map(key, there))
        for term in here:
            if key(term) not in kept and (treatments := treatments_of(subscripted(term).outcomes)):
                yield term, treatments, here, there


def has_several_treatments(left: Expr, right: Expr) -> bool:
    return any(len(treatments) > 1 for _, treatments, *_ in _effects(left, right))


def is_back_door(left: Expr, right: Expr, setting: Setting) -> bool:
    """Whether an effect became a term that observes its treatment, beside covariates that allow that."""
    free = free_symbols(left, right)

    def is_same(first: Event, second: Event) -> bool:
        are_summed = all(isinstance(e.value, Symbol) and e.value not in free for e in (first, second))
        return first.variable == second.variable and (first.value == second.value or are_summed)

    for effect, treatments, here, there in _effects(left, right):
        targets = set(variables_of(effect.outcomes))
        for term in (term for term in there if term not in here):
            outcomes = tuple(event for event in term.outcomes if event.variable in targets)
            seen = tuple(event for event in term.outcomes + term.given if event not in outcomes)
            observed = tuple(e for e in seen if any(is_same(e, treatment) for treatment in treatments))
            if outcomes and observed:
                covariates = tuple(event for event in seen if event not in observed)
                acted = Prob(outcomes, covariates, term.do + observed)
                if proves(acted, Prob(outcomes, seen, term.do), setting):
                    return True
    return False


def is_front_door(left: Expr, right: Expr) -> bool:
    """Whether the step brings in `P(y|x',z)` for a summed `x'`, where `P(z|x)` weighs the mediators."""
    free = free_symbols(left, right)
    for effect, _, here, there in _effects(left, right):
        for term in (term for term in there if term not in here):
            if set(variables_of(term.outcomes)).isdisjoint(variables_of(effect.outcomes)):
                continue
            conditions = {event.variable: event.value for event in term.given}
            for mediators in there:
                if set(variables_of(mediators.outcomes)) <= conditions.keys() and any(
                    conditions.get(name, value) not in (value, *free) for name, value, _ in mediators.given
                ):
                    return True
    return False


def is_a_union(expr: Expr) -> bool:
    """Whether the expression has `P(a) + P(b) - P(a,b)` in it."""
    for node in (node for node in walk(expr) if isinstance(node, Addition)):
        added = [term for term in node.terms if isinstance(term, Prob)][: limits.DISTRIBUTED_SUMMANDS]
        present = set(map(key, node.terms))
        for first, second in combinations(added, 2):
            if key(Negation(Prob(first.outcomes + second.outcomes, first.given, first.do))) in present:
                return True
    return False


def has_a_complement(expr: Expr) -> bool:
    """Whether the expression subtracts something from 1."""
    additions = (node.terms for node in walk(expr) if isinstance(node, Addition))
    return any(ONE in terms and any(isinstance(term, Negation) for term in terms) for terms in additions)
