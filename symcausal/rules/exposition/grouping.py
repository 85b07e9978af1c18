"""Bringing like steps together, and taking each run of them as one."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache

from symcausal.base.allowance import charge
from symcausal.expr.nodes import Expr, Prob, node_count, terms_of
from symcausal.expr.worlds import parts
from symcausal.rules.exposition.rewriting import Free, pattern, rewritten
from symcausal.rules.replay import located
from symcausal.rules.steps import Step, end, reverse

Likeness = Callable[[Step], Hashable]

_LOOK_AHEAD = 40  # steps
_MOST_CONDITIONS = 4  # in one reason


def same_rule(step: Step) -> Hashable:
    return "total_probability" if step.rule == "iterated_expectation" else step.rule


def same_reason(step: Step) -> Hashable:
    """The rule and the variables of its condition, at whatever values."""
    sets = step.condition or ()
    return same_rule(step), *(frozenset(parts(member)[0] for member in members) for members in sets)


def gathered(start: Expr, steps: Sequence[Step], free: Free, likeness: Likeness) -> list[Step]:
    """The same moves, each made as early or as late as puts it beside one like it."""
    last = end(start, steps)
    forward = _hoisted(start, steps, free, likeness)
    return reverse(last, _hoisted(last, reverse(start, forward), free, likeness))


@lru_cache(maxsize=512)
def _patterns(line: Expr, free: Free) -> Counter[Hashable]:
    return Counter(pattern(term, free) for term in terms_of(line))


def _hoisted(start: Expr, given: Sequence[Step], free: Free, likeness: Likeness) -> list[Step]:
    steps = list(given)
    for place in range(1, len(steps)):
        kind = likeness(steps[place - 1])
        if likeness(steps[place]) == kind:
            continue
        for later in range(place + 1, min(len(steps), place + _LOOK_AHEAD)):
            step = steps[later]
            if likeness(step) == kind and _is_movable(steps[place - 1 : later + 1], free):
                lines = [_after(step, each.expr, free) for each in steps[place - 1 : later - 1]]
                moved = zip([step, *steps[place:later]], [*lines, step.expr], strict=True)
                steps[place : later + 1] = [each._replace(expr=line) for each, line in moved]
                break
    return steps


def _after(step: Step, line: Expr, free: Free) -> Expr:
    return rewritten(line, step.old, step.new, free) if isinstance(step.old, Prob) else line


def _is_movable(run: Sequence[Step], free: Free) -> bool:
    """Whether the last step rewrites one term, which the steps between it and the first leave alone."""
    *earlier, step = run
    charge(node_count(step.expr) // 4)
    if not isinstance(step.old, Prob) or _patterns(step.expr, free)[term := pattern(step.old, free)]:
        return False
    counts = {_patterns(each.expr, free)[term] for each in earlier}
    touched = (side for each in earlier[1:] if each.rule != "algebra" for side in (each.old, each.new))
    return len(counts) == 1 and 0 not in counts and not any(_patterns(side, free)[term] for side in touched)


def runs_of(steps: Sequence[Step], likeness: Likeness) -> list[list[Step]]:
    runs: list[list[Step]] = []
    for step in steps:
        conditions = {each.condition for each in (*runs[-1], step)} if runs else set()
        if runs and likeness(step) == likeness(runs[-1][0]) and len(conditions) <= _MOST_CONDITIONS:
            runs[-1].append(step)
        else:
            runs.append([step])
    return runs


def in_blocks(start: Expr, steps: Sequence[Step], likeness: Likeness) -> list[Step]:
    """Each run of like steps as one step, which keeps them as its parts."""
    blocks: list[Step] = []
    for run in runs_of(steps, likeness):
        first, before = run[0], end(start, blocks)
        position = located(before, run[-1]).position
        whole = first._replace(expr=run[-1].expr, old=before, new=run[-1].expr, position=position)
        blocks.append(first if len(run) == 1 else whole._replace(parts=tuple(run)))
    return blocks
