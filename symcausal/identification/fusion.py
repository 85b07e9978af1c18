"""Deriving a term from several sources: a best-first search from the goal, over terms in their one form."""

import heapq
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count

from symcausal.expr.nodes import Expr, Prob, Value
from symcausal.graph.mixed import members
from symcausal.identification.cfactors import Conditional, Effect, leaves
from symcausal.identification.effects import as_written
from symcausal.identification.goals import Goals, Source, Way
from symcausal.identification.writing import Scope, Writer


@dataclass
class _Attempt:
    """One way to a goal. Its parts are pursued one at a time, so a hopeless one spares the rest."""

    goal: Effect
    way: Way
    priority: float
    parts: list[Effect] | None = None


@dataclass
class _Node:
    priority: float
    solution: Way | tuple[Source, Effect] | None = None
    waiting: list[_Attempt] = field(default_factory=list)


class Fusion:
    def __init__(self, goals: Goals, query: Prob) -> None:
        self.goals = goals
        self.root = goals.core(as_written(goals.graph, query))
        self.expanded = 0
        self._nodes: dict[Effect, _Node] = {}
        self._queue: list[tuple[float, int, Effect | _Attempt]] = []
        self._tick = count()
        self._node(self.root, 0)

    @property
    def is_solved(self) -> bool:
        return self._nodes[self.root].solution is not None

    @property
    def is_exhausted(self) -> bool:
        return not self._queue

    def run(self, budget: int, progress: Callable[[int], None] | None = None) -> bool:
        """Search on until `budget` terms in all have been broken down."""
        while self._queue and not self.is_solved:
            if isinstance(self._queue[0][2], Effect) and self.expanded >= budget:
                break
            priority, _, task = heapq.heappop(self._queue)
            if isinstance(task, _Attempt):
                self._pursue(task)
            elif self._nodes[task].solution is None and not self.goals.is_beyond_all_sources(task):
                self.expanded += 1
                if progress:
                    progress(self.expanded)
                for way in self.goals.ways(task):
                    self._push(priority + way.cost, _Attempt(task, way, priority + way.cost))
        return self.is_solved

    def _push(self, priority: float, task: Effect | _Attempt) -> None:
        heapq.heappush(self._queue, (priority, next(self._tick), task))

    def _node(self, goal: Effect, priority: float) -> _Node:
        if goal not in self._nodes:
            node = self._nodes[goal] = _Node(priority, self.goals.provider(goal))
            if node.solution is None and not self.goals.looks_hopeless(goal):
                self._push(priority, goal)
        return self._nodes[goal]

    def _pursue(self, first: _Attempt) -> None:
        attempts = [first]
        while attempts:
            attempt = attempts.pop()
            node = self._nodes[attempt.goal]
            if node.solution is not None:
                continue
            if attempt.parts is None:
                parts = (
                    part_of(self.goals, leaf, attempt.way) for leaf in leaves(attempt.way.pieces.items())
                )
                attempt.parts = sorted(set(parts), key=lambda part: (part.free.bit_count(), part))
                if attempt.goal in attempt.parts or any(map(self.goals.looks_hopeless, attempt.parts)):
                    continue
            while attempt.parts and self._node(attempt.parts[-1], attempt.priority).solution is not None:
                attempt.parts.pop()
            if attempt.parts:
                self._nodes[attempt.parts[-1]].waiting.append(attempt)
            else:
                node.solution = attempt.way
                attempts += reversed(node.waiting)

    def formula(self, taken: frozenset[Value]) -> Expr:
        """The solution written out. It must have been found."""
        solutions = {goal: node.solution for goal, node in self._nodes.items() if node.solution}
        pinned = Prob(tuple(self.goals.pinned.values()))
        return _FusionWriter(self.goals, solutions).formula({self.root: 1}, pinned, taken)


def part_of(goals: Goals, leaf: Conditional | Effect, way: Way) -> Effect:
    outcomes, do, given = leaf.effect if isinstance(leaf, Conditional) else leaf
    return goals.core(Effect(outcomes, do | way.actions, given & ~way.actions))


class _FusionWriter(Writer):
    def __init__(self, goals: Goals, solutions: dict[Effect, Way | tuple[Source, Effect]]) -> None:
        super().__init__(goals.graph)
        self.goals = goals
        self.solutions = solutions
        self.within = [Way(0, {})]

    def leaf(self, piece: Conditional | Effect, scope: Scope) -> Expr:
        solution = self.solutions[part_of(self.goals, piece, self.within[-1])]
        if isinstance(solution, Way):
            self.within.append(solution)
            written = self.product(solution.pieces, scope)
            self.within.pop()
            return written
        source, term = solution
        own = {self.graph.index[event.variable]: event for event in source.term.events}
        scope = self.covering(term.free & ~source.fixed, scope)
        events = {**scope.events, **{variable: own[variable] for variable in members(source.fixed)}}
        return super().leaf(term, scope._replace(events=events))
