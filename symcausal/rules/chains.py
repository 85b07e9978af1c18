"""A chain of named rules between any two equal expressions.

The search knows products and sums of terms. Each plan here first rewrites both sides toward that form, by
rules for complements, listed values, means, logarithms or assumed equations, and lets it join what is left.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice, product

from symcausal.base import limits
from symcausal.base.allowance import charge
from symcausal.base.errors import LimitReached
from symcausal.expr.assumptions import Relation, UnitRelation
from symcausal.expr.binding import free_symbols, substitute
from symcausal.expr.domains import Domains
from symcausal.expr.nodes import (
    Addition,
    Constant,
    Event,
    Expectation,
    Expr,
    Prob,
    Sum,
    Symbol,
    events_in,
    has_terms,
    node_count,
    walk,
)
from symcausal.kernel.setting import Setting
from symcausal.prover.prove import proves
from symcausal.rules import listed
from symcausal.rules.algebra import by_algebra, joined_logarithms, shares_terms, split_logarithm
from symcausal.rules.blocks import key, replaced
from symcausal.rules.derive import derive
from symcausal.rules.means import depth_of_means, iterated, means_in, multiplied_out
from symcausal.rules.steps import Step, end, ending_in, everywhere, positions, reverse
from symcausal.rules.summands import net, summands_of

# A rule's name, and what it makes of a node if it applies.
Rewrite = tuple[str, Callable[[Expr], Expr | None]]


def find_chain(
    left: Expr,
    right: Expr,
    setting: Setting,
    preferred: frozenset[str] = frozenset(),
    work: int = limits.SEARCH_WORK,
) -> list[Step] | None:
    """Steps from `left` to `right`, or None if none are found within the work allowed."""
    if setting.relations:
        rest = replace(setting, relations=())
        if not proves(left, right, rest):
            return _by_an_assumed_equation(left, right, setting, preferred, work)
        setting = rest
    if key(left) != key(right) and (rule := _one_rule_on_means(left, right)):
        return [Step(right, rule, left, right)]
    tried = set()
    for plan in _plans(left, right, setting.domains):
        with suppress(LimitReached):
            forward, backward = _rewritten(left, right, plan), _rewritten(right, left, plan)
            ends = end(left, forward), end(right, backward)
            if ends not in tried and (forward or backward or not plan):
                tried.add(ends)
                middle = derive(*ends, setting, preferred, work if len(tried) < 3 else work // 8)
                if middle is not None:
                    return ending_in([*forward, *middle, *reverse(right, backward)], right)
    return None


def _one_rule_on_means(left: Expr, right: Expr) -> str | None:
    """Linearity, algebra or the definition of a mean, if one of them is the whole step."""
    if not means_in(left, right):
        return None
    with suppress(LimitReached):
        spread = [everywhere(multiplied_out, side) for side in (left, right)]
        if net(summands_of(left)) == net(summands_of(right)):
            return "algebra"
        if net(summands_of(spread[0])) == net(summands_of(spread[1])):
            return "linearity"
        if shares_terms(left, right) and by_algebra(left, right):
            sums = [sum(isinstance(node, Sum) for node in walk(side)) for side in (left, right)]
            first, second = (set(map(key, means_in(side))) for side in (left, right))
            if first and second and (first <= second or second <= first):
                return "algebra"
            return "linearity" if sums[0] == sums[1] else "substitution"
        if spread != [left, right] and shares_terms(*spread) and by_algebra(*spread):
            return "linearity"
    return None


def _plans(left: Expr, right: Expr, domains: Domains) -> Iterator[list[Rewrite]]:
    """Lists of rewrites, the likeliest first."""
    depths = depth_of_means(left), depth_of_means(right)
    additions = [sum(isinstance(node, Addition) for node in walk(side)) for side in (left, right)]
    folds: list[Rewrite] = [
        ("complement", partial(listed.joined_complement, domains=domains)),
        ("substitution", partial(listed.as_sum_over_values, domains=domains)),
    ] * bool(domains)

    def tower(node: Expr) -> Expr | None:
        return iterated(node) if depth_of_means(node) > min(depths) else None

    if additions[0] == additions[1] and depths[0] == depths[1]:
        yield []
    yield [*folds, ("iterated_expectation", tower)]
    split: list[Rewrite] = [("logarithm", split_logarithm), ("linearity", multiplied_out)]
    if max(depths) > max(1, min(depths)) and any(additions):
        yield [*split, ("iterated_expectation", tower)]
    yield []
    yield split
    yield [*split, *folds, ("iterated_expectation", iterated)]
    yield [("logarithm", joined_logarithms)]
    if not domains:
        return
    for variable in _listed_conditions(left, right, domains):
        yield [*folds[:1], ("linearity", multiplied_out), *_by_cases(variable, domains)]
    means: Rewrite = ("substitution", partial(listed.with_means_written_out, domains=domains))
    yield [means]

    def complemented(node: Expr, is_several: bool) -> Expr | None:
        if isinstance(node, Prob) and (events := listed.first_values(node, domains)):
            return listed.complement(node, events, domains) if (len(events) > 1) == is_several else None
        return None

    yield [
        means,
        ("complement", partial(complemented, is_several=False)),
        ("inclusion_exclusion", partial(complemented, is_several=True)),
    ]


def _listed_conditions(left: Expr, right: Expr, domains: Domains) -> list[str]:
    """The variables that one side conditions on, and has at each of their values."""
    found = []
    for side in (left, right):
        written = set(events_in(side))
        conditioned = (node for node in walk(side) if isinstance(node, Prob | Expectation))
        for name in dict.fromkeys(event.variable for node in conditioned for event in node.given):
            if (values := domains.of(name)) and all(Event(name, value) in written for value in values):
                found.append(name)
    return found[:2]


def _by_cases(variable: str, domains: Domains) -> list[Rewrite]:
    """Total probability over listed values, for cases that then go different ways."""

    def cases(node: Expr, kind: type) -> Expr | None:
        return listed.by_cases(node, variable, domains) if isinstance(node, kind) else None

    return [
        ("total_probability", partial(cases, kind=Prob)),
        ("iterated_expectation", partial(cases, kind=Expectation)),
    ]


def _rewritten(expr: Expr, other: Expr, plan: Sequence[Rewrite]) -> list[Step]:
    """The plan's rewrites, for as long as one applies to a part that the other side lacks."""
    shared = set(map(key, walk(other))) if plan else set()
    steps: list[Step] = []
    while plan and len(steps) < limits.PREPARING_STEPS:
        found = (
            Step(into(new), rule, node, new)
            for rule, rewrite in plan
            for node, into in positions(expr)
            if key(node) not in shared and (new := rewrite(node)) is not None
        )
        if (step := next(found, None)) is None:
            return steps
        steps.append(step)
        expr = step.expr
        charge(node_count(expr))
    if steps:
        raise LimitReached("too many rewrites")
    return steps


def _by_an_assumed_equation(
    left: Expr, right: Expr, setting: Setting, preferred: frozenset[str], work: int
) -> list[Step] | None:
    """One use of an equation, with other rules after it or before it."""
    rest = replace(setting, relations=())
    for start, goal in ((left, right), (right, left)):
        for step in islice(_uses(start, goal, setting.relations), limits.EQUATION_USES):
            if not (proves(step.expr, goal, rest) and proves(start, step.expr, setting)):
                continue
            if (others := find_chain(step.expr, goal, rest, preferred, work)) is not None:
                steps = ending_in(
                    [step, *(s for s in others if len(others) > 1 or s.rule != "algebra")], goal
                )
                return steps if start is left else reverse(right, steps)
    return None


def _uses(expr: Expr, other: Expr, relations: Sequence[Relation | UnitRelation]) -> Iterator[Step]:
    """Each way to put one side of an assumed equation for the other, wherever that is written."""
    written = set(map(key, walk(expr)))
    for relation in (relation for relation in relations if relation.sign == "="):
        for old, new in instances(relation, expr, other):
            if has_terms(old) and key(old) in written:
                yield Step(replaced(expr, old, new), "assumed_equation", old, new)


def instances(relation: Relation | UnitRelation, *lines: Expr) -> Iterator[tuple[Expr, Expr]]:
    """The relation's sides in both orders, at the values that the lines mention."""
    symbols = free_symbols(relation.left, relation.right)
    events = [event for event in events_in(*lines) if isinstance(event.value, Symbol | Constant)]
    choices = (dict.fromkeys([s, *(e.value for e in events if e.variable == s.variable)]) for s in symbols)
    for values in islice(product(*choices), limits.SYMBOL_ALIGNMENTS):
        at = dict(zip(symbols, values, strict=True))
        sides = substitute(relation.left, at), substitute(relation.right, at)
        yield from (sides, sides[::-1])
