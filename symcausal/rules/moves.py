"""Rewrites that shrink a block: a law used backwards, after the do-calculus has made its terms fit."""

from collections.abc import Container, Iterator, Mapping, Sequence
from itertools import filterfalse, permutations
from typing import NamedTuple

from symcausal.base.allowance import charge
from symcausal.base.errors import Budget
from symcausal.expr.nodes import (
    ONE,
    Event,
    Events,
    Expr,
    Independence,
    Prob,
    Quotient,
    Sum,
    Symbol,
    node_count,
    terms_of,
    variables_of,
)
from symcausal.rules import probability as laws
from symcausal.rules.blocks import Block, arrange, flatten, key, merged, symbols_in
from symcausal.rules.calculus import Calculus
from symcausal.rules.probability import symbols_of, without
from symcausal.rules.steps import Step


class Edit(NamedTuple):
    """A step whose result is still a block. Most are discarded before they need laying out."""

    block: Block
    rule: str
    old: Expr
    new: Expr
    condition: Independence | None = None

    def step(self) -> Step:
        return Step(arrange(self.block), *self[1:])


Move = list[Edit]
Uses = Mapping[Symbol, int]


def expanded(block: Block, position: int, rule: str, expansion: Expr) -> Edit:
    return Edit(
        flatten(merged(block.replaced({position: expansion}))), rule, block.items[position], expansion
    )


def lifted(block: Block, position: int, move: Move) -> Move:
    """A move inside the item at a position, as a move of the block."""
    charge(len(move) * node_count(block.items[position]) // 2)
    inner = (block.replaced({position: arrange(edit.block)}) for edit in move)
    return [edit._replace(block=flatten(merged(whole))) for edit, whole in zip(move, inner, strict=True)]


def holders(block: Block) -> Uses:
    """How many items mention each bound symbol."""
    uses = dict.fromkeys(block.bound, 0)
    for item in block.items if uses else ():
        for symbol in uses.keys() & symbols_in(item):
            uses[symbol] += 1
    return uses


def summed_out(block: Block, position: int, term: Prob, gone: Events) -> Edit:
    rest = Prob(without(term.outcomes, gone), term.given, term.do)
    after = block.replaced({position: rest if rest.outcomes else None}, symbols_of(gone))
    return Edit(after, "marginalization", laws.marginalization(rest, gone), rest if rest.outcomes else ONE)


class Mover:
    def __init__(self, calculus: Calculus, budget: Budget) -> None:
        self.calculus = calculus
        self.budget = budget
        self.may_act = calculus.may_act  # whether a move may bring in an intervention

    def fitted(self, block: Block, wanted: Sequence[tuple[int, Prob]]) -> Move | None:
        """The exchanges that turn the term at each position into the wanted one."""
        routes = []
        for position, goal in wanted:
            term = block.items[position]
            self.budget.spend(1 + (len(goal.given) + len(goal.do)) ** 2 // 50)
            route = self.calculus.route(term, goal) if isinstance(term, Prob) else None
            if route is None:
                return None
            routes += [(position, exchange) for exchange in route]
        edits = []
        for position, exchange in routes:
            block = block.replaced({position: exchange.after})
            edits.append(Edit(block, exchange.rule, exchange.before, exchange.after, exchange.condition))
        return edits

    def moves(self, block: Block, focus: Container[int] | None = None) -> Iterator[Move]:
        """The moves that involve an item at one of the positions `focus`."""
        uses = holders(block)
        size = len(block.top)
        terms = [(position, item) for position, item in enumerate(block.items) if isinstance(item, Prob)]
        for position, item in enumerate(block.items):
            if focus is not None and position not in focus:
                continue
            if position < size:
                yield from self.cancel(block, position)
                if isinstance(item, Prob):
                    yield from self._sum_out(block, position, item, uses)
            elif isinstance(item, Sum):
                yield from (lifted(block, position, move) for move in self.moves(flatten(item)))
            if isinstance(item, Prob) and (
                move := self.fitted(block, [(position, self.calculus.reduced(item))])
            ):
                yield move
        for (i, first), (j, second) in permutations(terms, 2):
            if focus is None or i in focus or j in focus:
                self.budget.spend(1)
                if (i < size) == (j < size):
                    yield from self._merge(block, i, first, j, second, uses)
                    yield from self._untangle(block, i, first, second)
                elif set(second.outcomes) < set(first.outcomes):
                    yield from self._divide(block, i, first, j, second)

    def apply(
        self, block: Block, positions: Sequence[int], rule: str, expansion: Expr, result: Prob
    ) -> Move | None:
        """Fit the terms at the positions to a law's expansion of `result`, then put `result` for them."""
        edits = self.fitted(block, list(zip(positions, terms_of(expansion), strict=True)))
        if edits is None:
            return None
        changes: dict[int, Expr | None] = {**dict.fromkeys(positions), positions[0]: result}
        after = block.replaced(changes, expansion.symbols if isinstance(expansion, Sum) else ())
        return [*edits, Edit(after, rule, expansion, result)]

    def cancel(self, block: Block, position: int) -> Iterator[Move]:
        item = block.top[position]
        self.budget.spend(len(block.bottom) // 8)
        charge(sum(map(node_count, block.bottom)) // 16)  # equal trees are compared part by part
        wanted = key(item)
        for other, below in enumerate(block.bottom, len(block.top)):
            edits: Move | None = [] if key(below) == wanted else None
            if edits is None and isinstance(below, Prob):
                edits = self.fitted(block, [(position, below)])
            if edits is not None:
                after = block.replaced({position: None, other: None})
                yield [*edits, Edit(after, "algebra", Quotient(below, below), ONE)]

    def _sum_out(self, block: Block, position: int, term: Prob, uses: Uses) -> Iterator[Move]:
        self.budget.spend(len(term.outcomes) ** 2 // 50)
        idle = summable(term.outcomes, uses, 1, term)
        for gone in [idle, *((event,) for event in idle if len(idle) > 1)] if idle else ():
            yield [summed_out(block, position, term, gone)]

    def _merge(self, block: Block, i: int, first: Prob, j: int, second: Prob, uses: Uses) -> Iterator[Move]:
        """`first` as the conditional on `second`'s outcomes, by the chain rule and the laws built on it."""
        outcomes = first.outcomes + second.outcomes
        if len(set(outcomes)) < len(outcomes) or set(first.outcomes) & set(second.given + second.do):
            return
        best: Move | None = None
        for given, do in self._contexts((first, second), outcomes):
            joint = Prob(outcomes, given, do)
            if not joint.is_simple and first.is_simple and second.is_simple:
                continue  # it has one variable at two values, as no exchange of these terms gives
            move = self.apply(block, (i, j), "chain_rule", laws.chain_rule(joint, second.outcomes), joint)
            if move is None or (best and len(best) <= len(move)):
                continue
            best = move
            yield move
            if i >= len(block.top):
                continue
            # A summed symbol that fitting adds to the first term is used twice from then on.
            now = {
                s: uses[s] + (s not in symbols_in(first)) for s in symbols_of(second.outcomes) if s in uses
            }
            if summable(second.outcomes, now, 2, joint) == second.outcomes:
                rest = Prob(first.outcomes, given, do)
                expansion = laws.total_probability(rest, second.outcomes)
                yield self.apply(block, (i, j), "total_probability", expansion, rest) or move
            for k, below in enumerate(block.bottom, len(block.top)):
                if isinstance(below, Prob) and set(below.outcomes) == set(first.outcomes):
                    posterior = Prob(second.outcomes, given + first.outcomes, do)
                    expansion_ = laws.bayes(posterior, first.outcomes)
                    if inverted := self.apply(block, (i, j, k), "bayes", expansion_, posterior):
                        yield inverted

    def _untangle(self, block: Block, position: int, term: Prob, other: Prob) -> Iterator[Move]:
        """Split a term whose outcomes come both before and after another's, so that the parts can merge."""
        graph = self.calculus.graph
        if (
            graph
            and set(other.outcomes) & set(term.given + term.do)
            and set(term.outcomes) & set(other.events)
        ):
            after = graph.descendants(graph.mask(variables_of(other.outcomes)))
            first = tuple(event for event in term.outcomes if not after >> graph.index[event.variable] & 1)
            if 0 < len(first) < len(term.outcomes):
                yield [expanded(block, position, "chain_rule", laws.chain_rule(term, first))]

    def _divide(self, block: Block, i: int, joint: Prob, j: int, part: Prob) -> Iterator[Move]:
        rest = without(joint.outcomes, part.outcomes)
        for given, do in self._contexts((joint, part), joint.outcomes):
            result = Prob(rest, given + part.outcomes, do)
            if move := self.apply(
                block, (i, j), "conditional", laws.conditional(result, part.outcomes), result
            ):
                yield move
                return
        # The other factor of the chain rule: P(a,b) / P(a|b) is P(b).
        for given, do in self._contexts((joint, part), joint.outcomes):
            whole = Prob(joint.outcomes, given, do)
            quotient, result = terms_of(laws.chain_rule(whole, rest))
            edits = self.fitted(block, [(i, whole), (j, quotient)])
            if edits is not None:
                after = block.replaced({i: result, j: None})
                yield [*edits, Edit(after, "chain_rule", Quotient(whole, quotient), result)]
                return

    def _contexts(self, terms: tuple[Prob, Prob], outcomes: Events) -> Iterator[tuple[Events, Events]]:
        """Conditions, observed and set, that both terms might be given without changing their values."""
        first, second = terms
        seen = []

        def sources() -> Iterator[tuple[Prob, ...]]:
            yield from ((first,), (second,), terms, (second, first))
            if self.may_act:
                cores = (self.calculus.core(first), self.calculus.core(second))
                yield from (cores, cores[::-1])

        for source in sources():
            is_set: dict[Event, bool] = {}
            for term in source:
                is_set |= dict.fromkeys(term.given, False) | dict.fromkeys(term.do, True)
            for event in outcomes:
                is_set.pop(event, None)
            if is_set not in seen:
                seen.append(is_set)
                yield tuple(filterfalse(is_set.get, is_set)), tuple(filter(is_set.get, is_set))


def summable(events: Events, uses: Uses, holders: int, term: Prob) -> Events:
    """The events whose value is bound, is in just that many items, and occurs once in the term."""
    found = [
        event for event in events if isinstance(event.value, Symbol) and uses.get(event.value) == holders
    ]
    others = (Prob(without(term.outcomes, (event,)), term.given, term.do) for event in found)
    return tuple(
        event for event, rest in zip(found, others, strict=True) if event.value not in symbols_in(rest)
    )
