"""Checking a chain of steps apart from the search that proposed it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from symcausal.base.allowance import charge
from symcausal.base.errors import LimitReached
from symcausal.expr.binding import outcomes_in, without_means
from symcausal.expr.domains import Domains
from symcausal.expr.nodes import ONE, Expr, Prob, Quotient, Sum, children, events_in, node_count, terms_of
from symcausal.kernel.setting import Setting
from symcausal.prover.detours import proves_by_detour
from symcausal.prover.prove import proves
from symcausal.rules import listed
from symcausal.rules import probability as laws
from symcausal.rules.algebra import by_algebra, shapes, split_logarithm
from symcausal.rules.blocks import key, replaced
from symcausal.rules.calculus import Calculus
from symcausal.rules.catalog import CALCULUS
from symcausal.rules.chains import instances
from symcausal.rules.means import depth_of_means, iterated, means_in, multiplied_out
from symcausal.rules.steps import Step, everywhere, with_child

_ON_WHOLE_LINES = ("algebra", "substitution", "linearity", "logarithm", "complement", "inclusion_exclusion")


def replayed(start: Expr, steps: Sequence[Step], setting: Setting) -> list[Step] | None:
    """The steps with their positions and directions, or None unless every one of them replays."""
    calculus, found = Calculus(setting), []
    size = len(setting.graph.names) if setting.graph else 0  # sets of many variables slow each proof
    for step in steps:
        charge(len(events_in(step.expr)) + size * (1 + size / 500))
        found.append(located(start, step))
        if not replays(start, found[-1], calculus):
            return None
        start = step.expr
    return found


def located(before: Expr, step: Step) -> Step:
    return step._replace(position=_position(before, step.expr), is_backward=_is_backward(step))


def replays(before: Expr, step: Step, calculus: Calculus) -> bool:
    """Whether the step is its rule, in its direction, and changes nothing else, and the kernel agrees."""
    setting = calculus.setting
    if _position(before, step.expr) != step.position or step.is_backward != _is_backward(step):
        return False
    if step.rule in _ON_WHOLE_LINES:
        is_rule = _agree_under(step.rule, before, step.expr, setting.domains)
    else:
        sides = (step.new, step.old) if step.is_backward else (step.old, step.new)
        is_rule = _is_instance(step, *sides, calculus) and _is_all_that_changes(step, before)
    return is_rule and (proves(before, step.expr, setting) or proves_by_detour(before, step.expr, setting))


def _is_all_that_changes(step: Step, before: Expr) -> bool:
    if step.rule == "assumed_equation" or means_in(step.old, step.new) or outcomes_in(step.old):
        # What these amount to in terms depends on the means around them.
        return by_algebra(replaced(before, step.old, step.new), step.expr) or by_algebra(
            before, replaced(step.expr, step.new, step.old)
        )
    had, has = shapes(before), shapes(step.expr)
    return (had - has).keys() <= shapes(step.old).keys() and (has - had).keys() <= shapes(step.new).keys()


def _position(before: Expr, after: Expr) -> tuple[int, ...]:
    """The way down to the smallest part that holds all the change."""
    old, new = children(before), children(after)
    gone, come = Counter(map(key, old)), Counter(map(key, new))
    if type(before) is type(after) and len(old) == len(new) and (gone - come).total() == 1:
        index = next(place for place, child in enumerate(old) if key(child) in gone - come)
        successor = next(child for child in new if key(child) in come - gone)
        if key(with_child(before, index, successor)) == key(after):
            return index, *_position(old[index], successor)
    return ()


def _is_backward(step: Step) -> bool:
    """A statement has on its left the side with more actions, subscripts or conditions, or else one node."""

    def weight(expr: Expr) -> tuple[int, ...]:
        if step.rule in (*CALCULUS, "consistency", "exclusion") and isinstance(expr, Prob):
            return sum(len(event.world) for event in expr.events), len(expr.do), len(expr.given)
        return -1, -depth_of_means(expr), -node_count(expr)

    return weight(step.old) < weight(step.new)


def _is_instance(step: Step, left: Expr, right: Expr, calculus: Calculus) -> bool:
    """Whether two expressions are the left and the right side of the rule's statement."""
    rule, setting = step.rule, calculus.setting
    if rule == "assumed_equation":
        found = (sides for relation in setting.relations for sides in instances(relation, left, right))
        return any((key(first), key(second)) == (key(left), key(right)) for first, second in found)
    if rule in CALCULUS:
        exchange = calculus.valid(left, right) if isinstance(left, Prob) and isinstance(right, Prob) else None
        return exchange is not None and exchange.rule == rule and step.condition is not None
    if rule in ("consistency", "exclusion"):
        has_worlds = isinstance(left, Prob) and not left.is_simple
        return has_worlds and proves(left, right, Setting(setting.graph, (), setting.domains))
    return any(
        key(expansion) == key(right) for expansion in _expansions(rule, left, right, setting.domains)
    ) or (rule == "iterated_expectation" and key(iterated(right) or ONE) == key(left))


def _expansions(rule: str, left: Expr, right: Expr, domains: Domains) -> Iterator[Expr]:
    """What a law of probability can make of `left`, for the events that `right` suggests."""
    law = laws.LAWS.get("total_probability" if rule == "iterated_expectation" else rule)
    if law is laws.total_probability:
        names = dict.fromkeys(event.variable for event in events_in(right))
        yield from filter(None, (listed.by_cases(left, name, domains) for name in names))
    for term in terms_of(right) if law else ():
        if law and isinstance(left, Prob):
            yield law(left, laws.without(term.outcomes, left.outcomes) or term.outcomes)
        if isinstance(left, Prob) and law is laws.chain_rule:  # P(b) is P(a,b) / P(a|b)
            yield Quotient(term, laws.chain_rule(term, left.outcomes).factors[0])
        if left == ONE and law is laws.marginalization:
            yield Sum(laws.symbols_of(term.outcomes), term)


def _agree_under(rule: str, before: Expr, after: Expr, domains: Domains) -> bool:
    """Whether the lines differ by algebra alone once the rule has been used wherever it can be."""

    def rewrite(node: Expr) -> Expr | None:
        match rule, node:
            case "linearity", _:
                return multiplied_out(node)
            case "logarithm", _:
                return split_logarithm(node)
            case "substitution", Sum(symbols) if declared := domains.declared_among(symbols):
                return listed.written_out(node, *next(iter(declared.items())))
            case "complement" | "inclusion_exclusion", Prob() if events := listed.first_values(node, domains):
                return listed.complement(node, events, domains)
        return None

    with suppress(LimitReached):
        if rule == "substitution":
            gather = partial(listed.as_sum_over_values, domains=domains)
            if by_algebra(everywhere(gather, before), everywhere(gather, after)):
                return True
            before, after = without_means(before), without_means(after)
        return by_algebra(before, after) or by_algebra(
            everywhere(rewrite, before), everywhere(rewrite, after)
        )
    return False
