"""Proofs to show: a short chain of named rules, in the language of the claim."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache

from symcausal.base import limits
from symcausal.base.allowance import charge, one_claim
from symcausal.base.errors import LimitReached
from symcausal.expr.binding import all_symbols, free_symbols, fresh_symbol
from symcausal.expr.nodes import (
    Events,
    Expr,
    Independence,
    Sum,
    Symbol,
    Value,
    events_in,
    is_causal,
    is_counterfactual,
    walk,
)
from symcausal.expr.worlds import parts, potential, written_events
from symcausal.kernel.setting import Setting
from symcausal.prover.detours import narrowed
from symcausal.prover.prove import proves
from symcausal.rules.blocks import key
from symcausal.rules.calculus import Calculus
from symcausal.rules.chains import find_chain
from symcausal.rules.derive import between_sums, through_sums, without_worlds
from symcausal.rules.exposition.conditioning import by_cancelling
from symcausal.rules.exposition.grouping import Likeness, gathered, in_blocks, runs_of, same_reason, same_rule
from symcausal.rules.exposition.potential import without_do
from symcausal.rules.exposition.weights import unweighted
from symcausal.rules.means import means_in
from symcausal.rules.replay import replayed
from symcausal.rules.search import connect
from symcausal.rules.shorten import in_reading_order
from symcausal.rules.steps import Step, end, reverse

_SHORT_ENOUGH = 8
_LONG = 10  # past this many steps, like rules are taken together even where their conditions differ
_WINDOWS = (6, 3, 2)


def find_proof(left: Expr, right: Expr, setting: Setting) -> list[Step] | None:
    """Steps between expressions that the kernel has proved equal. None if none are found.

    A step may be a block of like steps. Each of those is replayed.
    """
    with one_claim(lambda: max(limits.PROOF_WORK, limits.WORK_PER_CLAIM_PART * len(events_in(left, right)))):
        return _blocks(left, right, setting)
    return None


def _blocks(left: Expr, right: Expr, setting: Setting) -> list[Step] | None:
    if key(left) != key(right):
        rest = replace(setting, relations=())
        settings = [rest, *narrowed(rest, events_in(left, right))]
        for narrower in settings if not setting.relations or proves(left, right, rest) else ():
            with suppress(LimitReached):
                if blocks := _Exposition(left, right, narrower).proof(setting):
                    return blocks
    steps = single_steps(left, right, setting)
    likeness = same_rule if steps and len(runs_of(steps, same_reason)) > _LONG else same_reason
    return steps and in_blocks(left, steps, likeness)


def single_steps(left: Expr, right: Expr, setting: Setting) -> list[Step] | None:
    """Like `find_proof`, with one use of a rule in each step, and in whatever language is quickest."""
    if is_counterfactual(left, right) or means_in(left, right):
        settings = (setting, *narrowed(setting, events_in(left, right)))
        chains = (find_chain(left, right, narrower) for narrower in settings)
        found = (replayed(left, steps, setting) for steps in chains if steps is not None)
        return next((steps for steps in found if steps is not None), None)
    steps = find_chain(left, right, setting)
    if steps is None and not setting.relations:
        steps = connect(left, right, setting, work=limits.LONG_PROOF_WORK)
    if not steps:
        return steps
    steps = _without_detours(left, steps, replace(setting, relations=()))
    return replayed(left, _tidied(left, steps, right, setting), setting)


class _Exposition:
    """Weights are cancelled first, then means become sums, and the search joins what is left."""

    def __init__(self, left: Expr, right: Expr, setting: Setting) -> None:
        self.left, self.right, self.setting = left, right, setting
        self.calculus = Calculus(setting, may_act=False)
        self.free = frozenset(free_symbols(left, right))
        self.between = cache(self._between)

    def proof(self, setting: Setting) -> list[Step] | None:
        """Blocks that replay in the setting."""
        left, right = self.left, self.right
        forward, backward = unweighted(left, right, self.calculus), unweighted(right, left, self.calculus)

        def chain(likeness: Likeness | None) -> list[Step]:
            def joined(start: Expr, goal: Expr) -> list[Step] | None:
                steps = self.between(start, goal)
                return gathered(start, steps, self.free, likeness) if steps and likeness else steps

            middle = through_sums(end(left, forward), end(right, backward), joined)
            if middle is None:
                return []
            return _tidied(left, [*forward, *middle, *reverse(right, backward)], right, setting)

        def options() -> Iterator[tuple[list[Step], Likeness]]:
            finer = chain(same_reason)
            if len(runs_of(finer, same_reason)) > _LONG:
                yield chain(same_rule), same_rule
            yield finer, same_reason
            yield chain(None), same_rule

        for steps, likeness in options():
            if steps and (checked := replayed(left, steps, setting)):
                return in_blocks(left, checked, likeness)
        return None

    def _length(self, start: Expr) -> Callable[[list[Step]], int]:
        return lambda steps: len(runs_of(gathered(start, steps, self.free, same_reason), same_reason))

    def _between(self, start: Expr, goal: Expr) -> list[Step] | None:
        """A short chain between two expressions with no means."""
        has_do = any(getattr(node, "do", ()) for side in (start, goal) for node in walk(side))
        if has_do or not is_causal(start, goal):
            chains = self._searched(start, goal, has_do)
        else:
            chains = self._in_potential_outcomes(start, goal)
        found, length = [], self._length(start)
        for steps in (steps for steps in chains if steps is not None):
            found.append(steps)
            if len(steps) <= _SHORT_ENOUGH or length(steps) <= _SHORT_ENOUGH:
                return steps
        return min(found, key=length, default=None)

    def _searched(self, start: Expr, goal: Expr, may_act: bool) -> Iterator[list[Step] | None]:
        setting = self.setting
        if may_act:
            steps = between_sums(start, goal, setting)
        else:
            has_sums = any(isinstance(node, Sum) for side in (start, goal) for node in walk(side))
            if planned := [] if has_sums else list(by_cancelling(start, goal, self.calculus)):
                quick = connect(
                    start, goal, setting, work=limits.SHORTCUT_WORK, may_unfold=False, may_act=False
                )
                yield min([*filter(None, [quick]), *planned], key=self._length(start))
            steps = connect(start, goal, setting, may_act=False)
        yield steps and _without_detours(start, steps, setting, may_act)

    def _in_potential_outcomes(self, start: Expr, goal: Expr) -> Iterator[list[Step] | None]:
        setting = self.setting
        yield connect(start, goal, setting, work=limits.QUICK_SEARCH_WORK, may_unfold=False, may_act=False)
        forward, backward = (
            without_worlds(side, setting, other, keeps_do=False, may_act=False)
            for side, other in ((start, goal), (goal, start))
        )
        ends = end(start, forward), end(goal, backward)
        if not is_causal(*ends) and (middle := self.between(*ends)) is not None:
            yield [*forward, *middle, *reverse(goal, backward)]
        if (steps := between_sums(start, goal, setting)) is not None:
            yield without_do(start, steps, self.calculus, self.free)


def _tidied(left: Expr, steps: list[Step], right: Expr, setting: Setting) -> list[Step]:
    """Every line laid out as the formula is, and none twice."""
    free, tidy = free_symbols(right), list[Step]()
    lines = {key(in_reading_order(left, setting.graph, left, free)): 0}  # with the steps that lead to each
    for step in steps:
        charge(len(events_in(step.expr)))
        line = in_reading_order(step.expr, setting.graph, left, free)
        if key(line) in lines:
            for _ in range(len(tidy) - lines[key(line)]):
                tidy.pop()
                lines.popitem()
        else:
            condition = step.condition and _with_fewest_primes(step.condition, line, free)
            tidy.append(step._replace(expr=line, condition=condition))
            lines[key(line)] = len(tidy)
    return [*tidy[:-1], (tidy or steps)[-1]._replace(expr=right)] if steps else []


def _with_fewest_primes(claim: Independence, line: Expr, free: list[Symbol]) -> Independence:
    """The condition of a step, in the names that the line has given its summed symbols."""
    written = {event.value for event in written_events(claim) if isinstance(event.value, Symbol)}
    used, names = all_symbols(line), dict[Symbol, Value]()
    for symbol in sorted(written - used):
        names[symbol] = fresh_symbol(symbol.variable, {*free, *(written & used), *names.values()})

    def renamed(value: Value) -> Value:
        return names.get(value, value) if isinstance(value, Symbol) else value

    def member(variable: str, world: Events, value: Value | None) -> str:
        settings = tuple(setting._replace(value=renamed(setting.value)) for setting in world)
        return potential(variable, settings, value and renamed(value))

    return Independence(*(tuple(member(*parts(each)) for each in members) for members in claim))


def _without_detours(start: Expr, steps: list[Step], setting: Setting, may_act: bool = True) -> list[Step]:
    tries = limits.SHORTCUTS_TRIED if len(steps) > _SHORT_ENOUGH else 0
    tries //= 1 + (len(setting.graph.names) // 1000) ** 2 if setting.graph else 1  # as a separation costs
    for window in _WINDOWS:
        position = 0
        while position + window <= len(steps) and tries:
            tries -= 1
            before, after = steps[position - 1].expr if position else start, steps[position + window - 1].expr
            shortcut = connect(
                before, after, setting, work=limits.SHORTCUT_WORK, may_unfold=False, may_act=may_act
            )
            if shortcut and len(shortcut) < window:
                steps = [*steps[:position], *shortcut, *steps[position + window :]]
            else:
                position += (window + 1) // 2
    return steps
