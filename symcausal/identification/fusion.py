"""Deriving a term from several sources: a best-first search from the goal, over terms in their one form."""

import heapq
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from symcausal.base import limits
from symcausal.expr.nodes import Expr, Prob, Value
from symcausal.graph.mixed import mask_of, members
from symcausal.identification.cfactors import Effect, Hedge, ObservedTerm, Pieces, leaves
from symcausal.identification.effects import as_written
from symcausal.identification.goals import Dataset, Goals, Way
from symcausal.identification.writing import Bindings, Writer


class _Goal(NamedTuple):
    """A term, with those of its variables for which a source at one value won't do."""

    effect: Effect
    summed: int = 0


class _Breakdown(NamedTuple):
    """A way, once its pieces are built."""

    pieces: Pieces
    actions: int


Solution = _Breakdown | tuple[Dataset, Effect]


class _Attempt(NamedTuple):
    """One way to a goal. Its parts are pursued one at a time, so a hopeless one spares the rest."""

    goal: _Goal
    breakdown: _Breakdown
    priority: float
    parts: list[_Goal]


@dataclass(slots=True)
class _Node:
    solution: Solution | None = None
    waiting: list[_Attempt] = field(default_factory=list)


def most_work(budget: int) -> int:
    return limits.WORK_PER_SEARCH_TERM * max(budget, limits.SOURCE_SEARCH_TERMS // 4)


class Fusion:
    def __init__(self, goals: Goals, query: Prob) -> None:
        self.goals = goals
        self.root = _Goal(goals.core(as_written(goals.graph, query)))
        self.expanded = self._ways_handled = 0
        self._nodes: dict[_Goal, _Node] = {}
        self._queue: list[tuple[float, int, _Goal, Way | None]] = []  # with no way, a goal to break down
        self._tick = count()
        self._node(self.root, 0)

    @property
    def is_solved(self) -> bool:
        return self._nodes[self.root].solution is not None

    @property
    def is_exhausted(self) -> bool:
        return not self._queue

    @property
    def work(self) -> int:
        """A count that goes with the time taken. In a large graph one term has thousands of ways."""
        size = 100 + len(self.goals.graph.names) + 5 * max(0, len(self.goals.sources) - 20)
        return (self._ways_handled + self.goals.work // 2) * size // 100

    def run(self, budget: int, progress: Callable[[int], None] | None = None) -> bool:
        """Search on until `budget` terms in all have been broken down, or their share of work is done."""
        while self._queue and not self.is_solved and self.work < most_work(budget):
            if self._queue[0][3] is None and self.expanded >= budget:
                break
            priority, _, goal, way = heapq.heappop(self._queue)
            if self._nodes[goal].solution is not None:
                continue
            if way:
                self._ways_handled += 2
                self._try(goal, way, priority)
            elif not self.goals.is_beyond_all_sources(goal.effect):
                self.expanded += 1
                if progress:
                    progress(self.expanded)
                for way in self.goals.ways(goal.effect):
                    self._ways_handled += 1
                    self._push(priority + way.cost, goal, way)
        return self.is_solved

    def _push(self, priority: float, goal: _Goal, way: Way | None) -> None:
        heapq.heappush(self._queue, (priority, next(self._tick), goal, way))

    def _node(self, goal: _Goal, priority: float) -> _Node:
        if goal not in self._nodes:
            node = self._nodes[goal] = _Node(self.goals.provider(*goal))
            if node.solution is None and not self.goals.looks_hopeless(goal.effect):
                self._push(priority, goal, None)
        return self._nodes[goal]

    def _try(self, goal: _Goal, way: Way, priority: float) -> None:
        pieces = way.build()
        if isinstance(pieces, Hedge):
            return
        parts = {_part(self.goals, *leaf, way.actions) for leaf in leaves(pieces.items(), goal.summed)}
        if goal not in parts and not any(self.goals.looks_hopeless(part.effect) for part in parts):
            in_turn = sorted(parts, key=lambda part: (part.effect.free.bit_count(), part))
            self._pursue(_Attempt(goal, _Breakdown(pieces, way.actions), priority, in_turn))

    def _pursue(self, first: _Attempt) -> None:
        attempts = [first]
        while attempts:
            goal, breakdown, priority, parts = attempt = attempts.pop()
            node = self._nodes[goal]
            if node.solution is not None:
                continue
            while parts and self._node(parts[-1], priority).solution is not None:
                parts.pop()
            if parts:
                self._nodes[parts[-1]].waiting.append(attempt)
            else:
                node.solution = breakdown
                attempts += reversed(node.waiting)

    def formula(self, taken: frozenset[Value]) -> Expr:
        """The solution written out. It must have been found."""
        solutions = {goal: node.solution for goal, node in self._nodes.items() if node.solution}
        pinned = Prob(tuple(self.goals.pinned.values()))
        return _FusionWriter(self.goals, solutions).formula({self.root.effect: 1}, pinned, taken)


def _part(goals: Goals, leaf: ObservedTerm | Effect, summed: int, actions: int) -> _Goal:
    outcomes, do, given = leaf.effect if isinstance(leaf, ObservedTerm) else leaf
    core = goals.core(Effect(outcomes, do | actions, given & ~actions))
    return _Goal(core, summed & core.free & goals.at_one_value)


class _FusionWriter(Writer):
    def __init__(self, goals: Goals, solutions: dict[_Goal, Solution]) -> None:
        super().__init__(goals.graph)
        self.goals = goals
        self.solutions = solutions
        self.actions = [0]  # those of each breakdown that is being written

    def leaf(self, piece: ObservedTerm | Effect, scope: Bindings) -> Expr:
        pinned = {v: self.goals.pinned[self.graph.names[v]] for v in members(self.goals.at_one_value)}
        summed = mask_of(variable for variable, event in pinned.items() if scope.events[variable] != event)
        goal = _part(self.goals, piece, summed, self.actions[-1])
        # A summed variable that the goal ignores may come back in its solution, at the sources' value.
        restored = {variable: pinned[variable] for variable in members(summed & ~goal.summed)}
        solution, scope = self.solutions[goal], scope._replace(events={**scope.events, **restored})
        if isinstance(solution, _Breakdown):
            self.actions.append(solution.actions)
            written = self.product(solution.pieces, scope)
            self.actions.pop()
            return written
        source, term = solution
        explicit = {self.graph.index[event.variable]: event for event in source.term.events}
        scope = self.covering(term.free & ~source.fixed, scope)
        events = {**scope.events, **{variable: explicit[variable] for variable in members(source.fixed)}}
        return super().leaf(term, scope._replace(events=events))
