"""Steps that expand one term by one law of probability. Most steps do, and their rules need no search."""

from collections.abc import Iterator, Sequence

from symcausal.base import limits
from symcausal.base.errors import Budget, LimitReached
from symcausal.expr.binding import free_symbols
from symcausal.expr.nodes import Events, Expr, Prob, Sum, Symbol, terms_of
from symcausal.rules import probability as laws
from symcausal.rules.blocks import Block, flatten, key
from symcausal.rules.calculus import Calculus
from symcausal.rules.moves import Mover
from symcausal.rules.pairing import unmatched
from symcausal.rules.steps import Step, ending_in, reverse

_MOST_STEPS = 3  # a law, and an exchange for each of two terms. Past that the search may find fewer


def by_one_law(left: Expr, right: Expr, calculus: Calculus) -> list[Step] | None:
    """The law that relates one term to all that the other side has for it, and the exchanges that fit it."""
    counts = len(terms_of(left)), len(terms_of(right))
    if abs(counts[0] - counts[1]) > 2 or not 0 < max(counts) <= limits.NAMED_TERMS:
        return None
    free = free_symbols(left, right)
    blocks = flatten(left, free), flatten(right, free)
    is_forward = (counts[0], len(blocks[0].bound)) < (counts[1], len(blocks[1].bound))
    short, long = blocks if is_forward else blocks[::-1]
    added = set(long.bound).difference(short.bound)
    if len(long.bound) != len(short.bound) + len(added):
        return None
    single, places = unmatched(short, long, anonymous=False)
    items = [*(short.items[at] for at in single), *(long.items[at] for at in places)]
    terms = [item for item in items if type(item) is Prob and item.is_simple]
    if len(single) != 1 or single[0] >= len(short.top) or len(terms) < len(items):
        return None
    term = terms[0]
    for rule, order, part in _candidates(term, long, dict(zip(places, terms[1:], strict=True)), added):
        expansion = laws.LAWS[rule](term, part)
        written = [long.items[at] for at in order]
        if set(expansion.symbols if isinstance(expansion, Sum) else ()) != added:
            continue
        if list(map(key, written)) == list(map(key, terms_of(expansion))):
            old, new = (term, expansion) if is_forward else (expansion, term)
            return [Step(right, rule, old, new)]
        if rule == "total_probability" and (steps := _fitted(long, order, term, expansion, calculus)):
            steps = reverse(right, steps) if is_forward else steps
            return ending_in(steps, right)
    return None


def _candidates(
    term: Prob, block: Block, written: dict[int, Prob], added: set[Symbol]
) -> Iterator[tuple[str, Sequence[int], Events]]:
    """Each law that has such outcomes: its name, the places of its terms in order, and what it moves."""
    top = [at for at in written if at < len(block.top)]
    bottom = [at for at in written if at >= len(block.top)]
    wanted = set(term.outcomes)
    if len(top) == 1:
        moved = laws.without(written[top[0]].outcomes, term.outcomes)
        if moved and not bottom and len(moved) == len(added):
            yield "marginalization", top, moved
        elif moved and len(bottom) == 1 and set(moved) <= set(term.given):
            yield "conditional", top + bottom, moved
    for order in (top, top[::-1]) if len(top) == 2 else ():
        first, second = (written[at].outcomes for at in order)
        if not bottom and set(first) == wanted and len(second) == len(added):
            yield "total_probability", order, second
        elif not bottom and set(second) < wanted:
            yield "chain_rule", order, second
        elif len(bottom) == 1 and set(second) == wanted and set(first) <= set(term.given):
            yield "bayes", order + bottom, first


def _fitted(
    block: Block, order: Sequence[int], term: Prob, expansion: Expr, calculus: Calculus
) -> list[Step] | None:
    """An adjustment, from the sum to the term. If the sum is a law as it stands, that way is shorter."""
    conditional, weight = (terms_of(block.items[at])[0] for at in order)
    as_written = Prob(conditional.outcomes, weight.given + weight.outcomes, weight.do)
    if key(as_written) == key(conditional) or not all(each.is_simple for each in terms_of(expansion)):
        return None
    try:
        mover = Mover(calculus, Budget(limits.QUICK_SEARCH_WORK, "moves"))
        edits = mover.apply(block, order, "total_probability", expansion, term)
    except LimitReached:
        return None
    return [edit.step() for edit in edits] if edits and len(edits) <= _MOST_STEPS else None
