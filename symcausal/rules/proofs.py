"""Proofs to show: a chain of named rules, with its detours cut out."""

from itertools import pairwise

from symcausal.base import limits
from symcausal.expr.binding import free_symbols
from symcausal.expr.nodes import Expr, events_in, is_counterfactual
from symcausal.kernel.setting import Setting
from symcausal.prover.detours import narrowed, proves_by_detour
from symcausal.prover.prove import proves
from symcausal.rules.derive import derive
from symcausal.rules.means import means_in
from symcausal.rules.search import connect
from symcausal.rules.shorten import in_reading_order
from symcausal.rules.steps import Step

_SHORT_ENOUGH = 8
_WINDOWS = (6, 3, 2)


def find_proof(left: Expr, right: Expr, setting: Setting) -> list[Step] | None:
    """Steps between expressions that the kernel has proved equal, or None if none are found."""
    if is_counterfactual(left, right) or means_in(left, right):
        settings = (setting, *narrowed(setting, events_in(left, right)))
        steps = next((own for s in settings if (own := derive(left, right, s)) is not None), None)
        lines = [left, *(step.expr for step in steps or ())]
        return (
            steps
            if all(proves(*own, setting) or proves_by_detour(*own, setting) for own in pairwise(lines))
            else None
        )
    steps = connect(left, right, setting)
    if steps is None:
        steps = connect(left, right, setting, work=limits.LONG_PROOF_WORK)
    if not steps:
        return steps
    if len(steps) > _SHORT_ENOUGH:
        steps = _without_detours(left, steps, setting)
    tidy = (
        step._replace(expr=in_reading_order(step.expr, setting.graph, left, free_symbols(right)))
        for step in steps[:-1]
    )
    return [*tidy, steps[-1]]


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
