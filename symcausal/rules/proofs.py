"""Proofs to show: a chain of named rules, with its detours cut out."""

from dataclasses import replace

from symcausal.base import limits
from symcausal.expr.binding import free_symbols
from symcausal.expr.nodes import Expr, events_in, is_counterfactual
from symcausal.kernel.setting import Setting
from symcausal.prover.detours import narrowed
from symcausal.rules.chains import find_chain
from symcausal.rules.means import means_in
from symcausal.rules.replay import replayed
from symcausal.rules.search import connect
from symcausal.rules.shorten import in_reading_order
from symcausal.rules.steps import Step

_SHORT_ENOUGH = 8
_WINDOWS = (6, 3, 2)


def find_proof(left: Expr, right: Expr, setting: Setting) -> list[Step] | None:
    """Steps between expressions that the kernel has proved equal, each replayed. None if none are found."""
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
    if len(steps) > _SHORT_ENOUGH:
        steps = _without_detours(left, steps, replace(setting, relations=()))
    tidy = (
        step._replace(expr=in_reading_order(step.expr, setting.graph, left, free_symbols(right)))
        for step in steps[:-1]
    )
    return replayed(left, [*tidy, steps[-1]], setting)


def _without_detours(start: Expr, steps: list[Step], setting: Setting) -> list[Step]:
    tries = limits.SHORTCUTS_TRIED
    for window in _WINDOWS:
        position = 0
        while position + window <= len(steps) and tries:
            tries -= 1
            before, after = steps[position - 1].expr if position else start, steps[position + window - 1].expr
            shortcut = connect(before, after, setting, work=limits.SHORTCUT_WORK, may_unfold=False)
            if shortcut and len(shortcut) < window:
                steps = [*steps[:position], *shortcut, *steps[position + window :]]
            else:
                position += (window + 1) // 2
    return steps
