"""Proofs of pure probability in which every term takes the same way, as in an odds ratio."""

from collections.abc import Iterator, Sequence

from symcausal.base.allowance import charge
from symcausal.expr.nodes import Events, Expr, Prob, terms_of, variables_in
from symcausal.rules import probability as laws
from symcausal.rules.algebra import by_algebra
from symcausal.rules.blocks import key
from symcausal.rules.calculus import Calculus
from symcausal.rules.exposition.rewriting import on_each_term
from symcausal.rules.steps import Step, end, reverse


def by_cancelling(left: Expr, right: Expr, calculus: Calculus) -> Iterator[list[Step]]:
    """Chains that expand each term, drop the needless conditions, and leave the rest to algebra."""
    for plan in ((_by_bayes, _reduced), (_reduced, _by_bayes), (_by_joints, _by_joints)):
        forward, backward = plan[0](left, right, calculus), plan[1](right, left, calculus)
        start, goal = end(left, forward), end(right, backward)
        if (forward or backward) and by_algebra(start, goal):
            bridge = [Step(goal, "algebra", start, goal)] * (key(start) != key(goal))
            yield [*forward, *bridge, *reverse(right, backward)]


def factorization(term: Prob, groups: Sequence[Events]) -> list[Step]:
    """The chain rule, with a factor for each group of the term's outcomes given the groups before it."""
    steps = []
    for last in groups[:0:-1]:
        charge(len(term.events) / 8)
        split = laws.chain_rule(term, first := laws.without(term.outcomes, last))
        steps.append(Step(split, "chain_rule", term, split))
        term = Prob(first, term.given, term.do)
    return steps


def _reduced(expr: Expr, other: Expr, calculus: Calculus, steps: list[Step] | None = None) -> list[Step]:
    steps = steps or []
    on_each_term(expr, steps, lambda term: calculus.steps(term, calculus.reduced(term)) or [])
    return steps


def _by_bayes(expr: Expr, other: Expr, calculus: Calculus) -> list[Step]:
    wanted = terms_of(other)

    def inverted(term: Prob) -> list[Step]:
        outcomes, given = set(term.outcomes), set(term.given)
        for goal in () if key(term) in map(key, wanted) else wanted:
            is_narrowed = set(goal.outcomes) == outcomes and set(goal.given) < given
            if is_narrowed or (set(goal.outcomes) <= given and outcomes <= set(goal.given)):
                new = laws.bayes(term, laws.without(term.given, goal.given) if is_narrowed else goal.outcomes)
                return [Step(new, "bayes", term, new)]
        return []

    steps = _reduced(expr, other, calculus)
    on_each_term(expr, steps, inverted)
    return _reduced(expr, other, calculus, steps)


def _by_joints(expr: Expr, other: Expr, calculus: Calculus) -> list[Step]:
    graph, shared = calculus.graph, set(variables_in(expr)).intersection(variables_in(other))

    def as_quotient(term: Prob) -> list[Step]:
        new = laws.conditional(term, term.given)
        return [Step(new, "conditional", term, new)] if term.given else []

    def in_factors(term: Prob) -> list[Step]:
        order = sorted(
            dict.fromkeys(term.outcomes),
            key=lambda e: (graph.index[e.variable] if graph else e.variable not in shared, e.variable),
        )
        return factorization(term, [(event,) for event in order])

    steps: list[Step] = []
    on_each_term(expr, steps, as_quotient)
    on_each_term(expr, steps, in_factors)
    return _reduced(expr, other, calculus, steps)
