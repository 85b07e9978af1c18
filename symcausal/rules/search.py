"""A short chain of named rules between two equal expressions.

Both sides are shrunk, best first, until their factors pair up. If that stalls, the closest pair found is
unfolded to a common form. The search only proposes: whether the expressions are equal is the kernel's to say.
"""

import heapq
from collections.abc import Hashable, Iterator
from functools import partial
from itertools import chain, count
from typing import NamedTuple

from symcausal.base import limits
from symcausal.base.errors import Budget, LimitReached
from symcausal.expr.binding import free_symbols, without_means
from symcausal.expr.nodes import (
    ONE,
    ZERO,
    Addition,
    Call,
    Expr,
    Negation,
    Number,
    Prob,
    Quantity,
    Quotient,
    Sum,
    Symbol,
    terms_of,
)
from symcausal.kernel.setting import Setting
from symcausal.prover.prove import proves
from symcausal.rules.algebra import by_algebra, shares_terms
from symcausal.rules.blocks import Block, arrange, block_key, flatten, key, merged, split, symbols_in
from symcausal.rules.calculus import Calculus
from symcausal.rules.moves import Edit, Move, Mover
from symcausal.rules.pairing import alignments, unmatched
from symcausal.rules.steps import Step, end, ending_in, lift, reverse, with_child
from symcausal.rules.summands import net, signed, summands_of
from symcausal.rules.unfolding import tidying_moves, unfolding_moves


def connect(
    left: Expr,
    right: Expr,
    setting: Setting,
    preferred: frozenset[str] = frozenset(),
    work: int = limits.SEARCH_WORK,
    may_unfold: bool = True,
    may_act: bool = True,
) -> list[Step] | None:
    """Steps from `left` to `right`, or None if none are found within the work allowed."""
    start = without_means(left)
    try:
        steps = ChainSearch(Calculus(setting, preferred, may_act), work, may_unfold).between(
            start, without_means(right)
        )
    except LimitReached:
        return None
    if steps is None:
        return None
    steps = _without_loops(start, steps)
    if not steps:
        return [] if left == right else [Step(right, "algebra", left, right)]
    return ending_in(steps, right)


def _without_loops(start: Expr, steps: list[Step]) -> list[Step]:
    if len(steps) == 1 and steps[0].condition:
        return steps
    kept: list[Step] = []
    lines = [block_key(flatten(start))]
    for step in steps:
        line = block_key(flatten(step.expr))
        if kept and kept[-1].rule == step.rule == "algebra" and line not in lines:
            kept[-1], lines[-1] = Step(step.expr, "algebra", end(start, kept[:-1]), step.expr), line
        elif line in lines:
            del kept[lines.index(line) :], lines[lines.index(line) + 1 :]
        else:
            kept.append(step)
            lines.append(line)
    return kept


class _State(NamedTuple):
    blocks: tuple[Block, Block]
    edits: tuple[Move, Move]

    @property
    def cost(self) -> int:
        return len(self.edits[0]) + len(self.edits[1])

    def after(self, side: int, move: Move) -> "_State":
        (left, right), (forward, backward) = self
        if side:
            return _State((left, move[-1].block), (forward, backward + move))
        return _State((move[-1].block, right), (forward + move, backward))


class ChainSearch:
    def __init__(self, calculus: Calculus, work: int, may_unfold: bool = True) -> None:
        self.setting = calculus.setting
        self.work = work
        self.may_unfold = may_unfold
        self.budget = Budget(work * limits.UNFOLDING_FACTOR, "moves")
        self.mover = Mover(calculus, self.budget)

    def between(self, left: Expr, right: Expr) -> list[Step] | None:
        if key(left) == key(right):
            return []
        if {type(left), type(right)} == {Prob, Number}:  # a term that contradicts itself, or can't fail
            is_repeated = not any(term.is_simple for term in terms_of(left) + terms_of(right))
            holds = is_repeated and proves(left, right, self.setting)
            return [Step(right, "consistency", left, right)] if holds else None
        if isinstance(left, Call) and isinstance(right, Call) and left.name == right.name:
            return self._by_arguments(left, right)
        free = free_symbols(left, right)
        blocks = (flatten(left, free), flatten(right, free))
        items = [item for block in blocks for item in block.items]
        has_numbers = any(isinstance(item, Addition | Negation | Number | Quantity) for item in items)
        if has_numbers and shares_terms(left, right) and by_algebra(left, right):
            return [Step(right, "algebra", left, right)]
        if any(isinstance(item, Addition | Negation) for block in blocks for item in block.top):
            is_product = all(len(block.items) > 1 or block.bound for block in blocks)
            steps = self._paired(*blocks) if is_product else None
            return self._term_by_term(left, right) if steps is None else steps
        bridge = self._paired(*blocks)
        if bridge is not None and len(bridge) <= 1:
            return bridge
        state, bridge = self._shrink(_State(blocks, ([], [])), bridge)
        if bridge is None and self.may_unfold:
            state, bridge = self._unfold(state, free)
        if bridge is None:
            return None
        forward, backward = ([edit.step() for edit in edits] for edits in state.edits)
        return [*forward, *bridge, *reverse(right, backward)]

    def _by_arguments(self, left: Call, right: Call) -> list[Step] | None:
        steps: list[Step] = []
        for index, pair in enumerate(zip(left.arguments, right.arguments, strict=False)):
            inner = self.between(*pair)
            if inner is None:
                return None
            steps += lift(inner, partial(with_child, end(left, steps), index))
        return steps if len(left.arguments) == len(right.arguments) else None

    def moves(self, block: Block, focus: list[int] | None = None) -> Iterator[Move]:
        return chain(self._sum_cancellations(block), self.mover.moves(block, focus))

    def _shrink(self, start: _State, first_bridge: list[Step] | None) -> tuple[_State, list[Step] | None]:
        """The best state found, and the steps between its two blocks if they pair up."""
        tick, stop = count(), self.budget.left - self.work
        queue = [(0.0, 0, start)]
        seen: dict[Hashable, int] = {}
        closest, best = (_distance(*start.blocks), 0, start), None
        while queue and self.budget.left > stop:
            state = heapq.heappop(queue)[2]
            if best and best[0] <= state.cost:
                continue
            bridge = first_bridge if state is start else self._paired(*state.blocks)
            if bridge is not None:
                if best is None or state.cost + len(bridge) < best[0]:
                    best = (state.cost + len(bridge), state, bridge)
                if len(bridge) <= 1:
                    continue
                # A shorter way is worth a glance, but no long search.
                stop = max(stop, self.budget.left - self.work // 20)
            if best and best[0] <= state.cost + 1:
                continue
            for side, focus in enumerate(unmatched(*state.blocks)):
                for move in self.moves(state.blocks[side], focus):
                    following = state.after(side, move)
                    identity = tuple(map(block_key, following.blocks))
                    self.budget.spend(len(move[-1].block.items))
                    if following.cost < seen.get(identity, following.cost + 1):
                        seen[identity] = following.cost
                        distance = _distance(*following.blocks)
                        closest = min(
                            closest, (distance, following.cost, following), key=lambda entry: entry[:2]
                        )
                        heapq.heappush(queue, (following.cost + _greed(distance), next(tick), following))
        return best[1:] if best else (closest[2], None)

    def _unfold(self, state: _State, free: list[Symbol]) -> tuple[_State, list[Step] | None]:
        while (bridge := self._paired(*state.blocks)) is None:
            blocks, mover = state.blocks, self.mover
            # What the sides share is unfolded last.
            options = [
                *(
                    (side, chain(tidying_moves(mover, block), self._sum_cancellations(block)))
                    for side, block in enumerate(blocks)
                ),
                *(
                    (side, unfolding_moves(mover, blocks[side], focus))
                    for side, focus in enumerate(unmatched(*blocks))
                ),
                *((side, unfolding_moves(mover, block)) for side, block in enumerate(blocks)),
            ]
            found = next(((side, move) for side, moves in options for move in moves), None)
            if found is None:
                break
            side, move = found
            self.budget.spend(10 * len(blocks[side].items) + 1)
            # A new sum must not bind what is free on the other side.
            state = state.after(
                side, [*move[:-1], move[-1]._replace(block=flatten(merged(move[-1].block), free))]
            )
        return state, bridge

    def _sum_cancellations(self, block: Block) -> Iterator[Move]:
        """Cancel a sum in the denominator against an equal part of the block."""
        for position, item in enumerate(block.bottom, len(block.top)):
            if not isinstance(item, Sum):
                continue
            others = block.replaced({position: None})
            inner = others._replace(
                bound=tuple(symbol for symbol in block.bound if symbol not in symbols_in(item))
            )
            for part in split(inner)[1]:
                free = free_symbols(item, merged(part))
                steps = self._paired(flatten(item, free), flatten(merged(part), free))
                if steps is not None:
                    edits = [Edit(block.replaced({position: step.expr}), *step[1:5]) for step in steps]
                    gone = [
                        place
                        for place, factor in enumerate(others.items)
                        if not symbols_in(factor).isdisjoint(part.bound)
                    ]
                    after = others.replaced(dict.fromkeys(gone), part.bound)
                    yield [*edits, Edit(after, "algebra", Quotient(merged(part), merged(part)), ONE)]

    def _paired(self, left: Block, right: Block) -> list[Step] | None:
        """Steps that rewrite each item of one block as an item of the other."""
        found = (self._pair(left, aligned) for aligned in alignments(left, right))
        return min((steps for steps in found if steps is not None), key=len, default=None)

    def _pair(self, left: Block, right: Block) -> list[Step] | None:
        unpaired, others = unmatched(left, right, anonymous=False)
        size = len(left.top)
        pairs = []
        for position in unpaired:
            candidates = (other for other in others if (position < size) == (other < size))
            other = next(
                (other for other in candidates if self._equal(left.items[position], right.items[other])), None
            )
            if other is None:
                return None
            others.remove(other)
            pairs.append((position, right.items[other]))
        chain = []
        for position, goal in pairs:
            item = left.items[position]
            steps: list[Step] | None
            if isinstance(item, Prob) and isinstance(goal, Prob):
                steps = [edit.step() for edit in self.mover.fitted(Block((), (item,)), [(0, goal)]) or ()]
            elif (merged(left), merged(right)) == (item, goal):  # nothing smaller to recurse on
                steps = None
            else:
                steps = self.between(item, goal)
            if steps is None:
                return None
            for step in steps:
                left = left.replaced({position: step.expr})
                chain.append(step._replace(expr=arrange(left)))
        return chain

    def _equal(self, first: Expr, second: Expr) -> bool:
        if isinstance(first, Prob) and isinstance(second, Prob):
            self.budget.spend(1)
            return self.mover.calculus.route(first, second) is not None
        if key(first) == key(second):
            return True
        self.budget.spend(10 * len(terms_of(first) + terms_of(second)))
        return proves(first, second, self.setting)

    def _term_by_term(self, left: Expr, right: Expr) -> list[Step] | None:
        """Multiply both sides out, and connect each summand with its equal, or with one that it cancels."""
        sides = [summands_of(left), summands_of(right)]
        ways: list[list[Step]] = [
            [Step(signed(summands), "algebra", side, signed(summands))] * (key(signed(summands)) != key(side))
            for side, summands in zip((left, right), sides, strict=True)
        ]
        # On the right a summand counts with the other sign, so that equals on any side cancel.
        pending = [(side, place) for side in (0, 1) for place in range(len(sides[side]))]
        unpaired = []
        while pending:
            side, place = pending.pop(0)
            negative, summand = sides[side][place]
            rivals = {
                (s, p): sides[s][p][1] for s, p in pending if (sides[s][p][0] != negative) == (s == side)
            }
            in_turn = sorted(rivals, key=lambda at: (key(rivals[at]) != key(summand), at[0] == side))
            found = next((at for at in in_turn if self._equal(summand, rivals[at])), None)
            if found is None:
                unpaired.append((negative != bool(side), summand))
                continue
            pending.remove(found)
            inner = self.between(summand, rivals[found])
            if inner is None:
                return None
            for step in inner:
                sides[side][place] = (negative, step.expr)
                ways[side].append(step._replace(expr=signed(sides[side])))
        if net(unpaired) and not by_algebra(signed(unpaired), ZERO):
            return None
        start, goal = end(left, ways[0]), end(right, ways[1])
        bridge = [Step(goal, "algebra", start, goal)] * (key(start) != key(goal))
        return [*ways[0], *bridge, *reverse(right, ways[1])]


def _distance(left: Block, right: Block) -> float:
    """A guess at the steps still needed."""
    unpaired, others = unmatched(left, right)
    weights = (
        sum(len(terms_of(block.items[p])) or 1 for p in places)
        for block, places in ((left, unpaired), (right, others))
    )
    return max(weights) + abs(len(left.bound) - len(right.bound)) / 2


def _greed(distance: float) -> float:
    """Far from the goal the guess is inflated, so that the search dives; near it, short chains win."""
    return distance if distance <= 2 else 10 * distance - 18
