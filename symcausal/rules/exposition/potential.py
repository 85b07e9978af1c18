"""Proofs in potential outcomes. Each rule of the do-calculus is an independence, consistency or exclusion."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from symcausal.expr.nodes import Expr, Prob, each_term, terms_of
from symcausal.rules.blocks import key
from symcausal.rules.calculus import Calculus
from symcausal.rules.exposition.rewriting import Free, pattern, rewritten
from symcausal.rules.probability import without
from symcausal.rules.steps import Step, end
from symcausal.rules.worlds import excluded, subscripted, treatments_of


def without_do(start: Expr, steps: Sequence[Step], calculus: Calculus, free: Free) -> list[Step] | None:
    """The same argument with subscripts for `do`, between lines that have none. The calculus may not act."""

    def spelled(expr: Expr) -> Expr:
        return each_term(expr, lambda term: _spelled(term, calculus))

    result: list[Step] = []
    for step in steps:
        before, after = end(start, result), spelled(step.expr)
        if not (isinstance(step.old, Prob) and isinstance(step.new, Prob) and (step.old.do or step.new.do)):
            result.append(step._replace(expr=after, old=spelled(step.old), new=spelled(step.new)))
            continue
        moves = _exchanges(step.old, step.new, calculus)
        if moves is None:
            return None
        old, new = (_spelled(term, calculus) for term in (step.old, step.new))
        is_alone = [pattern(term, free) for term in terms_of(before)].count(pattern(old, free)) == 1
        line, term = (before, old) if is_alone else (after, new)
        result += [move._replace(expr=rewritten(line, term, move.new, free)) for move in moves[:-1]]
        result += [move._replace(expr=after) for move in moves[-1:]]
    return result


def _spelled(term: Prob, calculus: Calculus) -> Prob:
    """The term with each variable in the world of just those actions that can affect it."""
    if not term.do:
        return term
    written = subscripted(term)
    return Prob(excluded(written.outcomes, calculus.graph), excluded(written.given, calculus.graph))


def _exchanges(old: Prob, new: Prob, calculus: Calculus) -> list[Step] | None:
    is_forward = len(old.do) >= len(new.do)
    for stops in _ways(*((old, new) if is_forward else (new, old)), calculus):
        moves = []
        for first, second in pairwise(stops if is_forward else stops[::-1]):
            if (route := calculus.steps(first, second)) is None:
                break
            moves += route
        else:
            return moves
    return None


def _ways(fuller: Prob, other: Prob, calculus: Calculus) -> Iterator[list[Prob]]:
    """Terms to pass through. An action is observed where it is set, and then by consistency not set."""
    start, goal = _spelled(fuller, calculus), _spelled(other, calculus)
    actions = without(fuller.do, other.do)
    actions = tuple(each for each in actions if each in other.given or each in treatments_of(start.events))
    if key(start) != key(goal) and actions:
        seen = _spelled(Prob(fuller.outcomes, fuller.given + actions, other.do), calculus)
        for worlds in ([other.do] * len(actions), [without(fuller.do, (each,)) for each in actions]):
            observed = tuple(each._replace(world=world) for each, world in zip(actions, worlds, strict=True))
            yield [start, Prob(start.outcomes, start.given + excluded(observed, calculus.graph)), seen, goal]
    yield [start, goal]
