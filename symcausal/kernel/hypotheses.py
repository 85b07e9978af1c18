"""Assumptions as theorems, and the independencies that they amount to."""

from collections.abc import Iterator

from symcausal.expr.assumptions import Relation, UnitRelation
from symcausal.expr.binding import free_symbols
from symcausal.expr.nodes import (
    Event,
    Events,
    Expectation,
    Expr,
    Independence,
    Outcome,
    Prob,
    Product,
    Symbol,
    events_in,
    generic_event,
    own_events,
    variables_of,
    walk,
)
from symcausal.expr.worlds import cases, factorization
from symcausal.kernel.positivity import Positivity
from symcausal.kernel.theorem import Grounds, Pair, Theorem, certify, pairs_among


def assume(relation: Relation) -> Theorem:
    distinct = distinct_pairs(relation.left, relation.right)
    return certify(relation.left, relation.sign, relation.right, Grounds((relation,), distinct=distinct))


def averaged(relation: UnitRelation, given: Events) -> Theorem:
    """What holds of every unit holds of the means in any group."""
    left, right = Expectation(relation.left, given), Expectation(relation.right, given)
    distinct = distinct_pairs(Expectation(relation.left), Expectation(relation.right))
    return certify(left, relation.sign, right, Grounds((relation,), distinct=distinct))


def distinct_pairs(*sides: Expr) -> tuple[Pair, ...]:
    """Symbols of one variable differ, unless one is only set and the other only seen: `P(y_{a}|a')`."""
    pairs = pairs_among(free_symbols(*sides))
    if not pairs:
        return ()
    settings: list[Event] = []
    for node in (node for side in sides for node in walk(side)):
        settings += node.do if isinstance(node, Prob | Expectation) else ()
        for _, value, world in own_events(node):
            settings += (*world, *(value.world if isinstance(value, Outcome) else ()))
    set_values, values = ([event.value for event in events] for events in (settings, events_in(*sides)))
    shares = {symbol: set_values.count(symbol) / values.count(symbol) for pair in pairs for symbol in pair}
    return tuple(pair for pair in pairs if {shares[symbol] for symbol in pair} != {0, 1})


def equations_from(claim: Independence, positivity: Positivity) -> list[Theorem]:
    """A statement's factorization, or if it has cuts the rule of the do-calculus that it licenses."""
    if not (claim.cut_into or claim.cut_out_of):
        joint, separate = factorization(*next(cases(claim)))
        return [certify(joint, "=", separate, Grounds((claim,)))]
    rules = (terms for terms in _do_calculus(claim) if all(positivity.covers(t.given + t.do) for t in terms))
    return [certify(left, "=", right, Grounds((claim,))) for left, right in rules]


def _do_calculus(claim: Independence) -> Iterator[tuple[Prob, Prob]]:
    into, out_of = set(claim.cut_into), set(claim.cut_out_of)
    for outcomes, changed in (claim[:2], claim[1::-1]) if claim.is_plain else ():
        actions = [name for name in claim.cut_into if name not in changed]
        observed = [name for name in claim.given if name not in into]
        y, z, x, w = (tuple(map(generic_event, names)) for names in (outcomes, changed, actions, observed))
        if not into.isdisjoint(outcomes):
            continue
        if into.isdisjoint(changed) and not out_of:
            yield Prob(y, z + w, x), Prob(y, w, x)
        elif into.isdisjoint(changed) and out_of == set(changed):
            yield Prob(y, w, x + z), Prob(y, z + w, x)
        elif into.issuperset(changed) and not out_of and not w:  # an observation may descend from an action
            yield Prob(y, (), x + z), Prob(y, (), x)


def independencies_in(relation: Relation) -> list[Independence]:
    """In a distribution written as a product of conditionals, each ignores the other earlier variables."""
    for whole, parts in ((relation.left, relation.right), (relation.right, relation.left)):
        factors = parts.factors if isinstance(parts, Product) else (parts,)
        terms = [term for term in factors if isinstance(term, Prob) and term.is_simple and not term.do]
        if relation.sign != "=" or len(terms) < len(factors) or not isinstance(whole, Prob):
            continue
        is_general = whole.is_simple and not whole.do and all(type(e.value) is Symbol for e in whole.events)
        outcomes = [event for term in terms for event in term.outcomes]
        if not is_general or len(outcomes) != len(whole.outcomes) or set(outcomes) != set(whole.outcomes):
            continue
        earlier, found = list(whole.given), []
        while ready := next((term for term in terms if set(term.given) <= set(earlier)), None):
            if ignored := [event for event in earlier if event not in ready.given]:
                found.append(Independence(*map(variables_of, (ready.outcomes, ignored, ready.given))))
            earlier += ready.outcomes
            terms.remove(ready)
        if not terms:
            return found
    return []
