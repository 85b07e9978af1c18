"""A probability term as mechanism events: the truncated factorization, world by world."""

from typing import NamedTuple

from symcausal.expr.nodes import Events, Outcome, Prob, own_events
from symcausal.graph.mixed import MixedGraph, members, neighbours, reach
from symcausal.kernel.forms import LABEL, VARIABLE, Mechanism
from symcausal.kernel.values import ValueCodes

World = dict[int, int]  # variables, and their values


class Unrolled(NamedTuple):
    """A probability: that of the mechanism events, where each pair agrees, summed over the hidden values."""

    mechanisms: list[Mechanism]
    agreements: list[tuple[int, int]]
    hidden: set[int]


def uncancelled(graph: MixedGraph, term: Prob) -> int | None:
    """The variables whose factors don't cancel between a simple term's numerator and denominator.

    These are the ones that hidden causes and unobserved values link to an outcome. Leaving out the rest keeps
    a long formula's cost close to its length.
    """
    if not term.is_simple:
        return None
    outcomes, given, do = (graph.mask([e[0] for e in part]) for part in (term.outcomes, term.given, term.do))
    live = graph.ancestors(outcomes | given, do) & ~do
    needed, frontier = 0, outcomes
    while frontier:
        frontier = reach(graph.siblings, frontier, live)
        needed |= frontier
        unobserved = (frontier | neighbours(graph.parents, frontier)) & live & ~given
        frontier = (unobserved | neighbours(graph.children, unobserved)) & live & ~needed
    return needed


class Unrolling:
    """Gives each ancestor of some events one mechanism event for each set of inputs that a world feeds it.

    With no graph, a variable's inputs are all the interventions of its world, so worlds stay unrelated.
    """

    def __init__(self, graph: MixedGraph | None, values: ValueCodes, term: Prob, only: int | None) -> None:
        self.graph = graph
        self.values = values
        self.only = None if only is None else members(only)
        self.do = {values.index(name): values.code(name, value) for name, value, _ in term.do}
        self.written = {
            values.code(name, value) for name, value, _ in own_events(term) if type(value) is not Outcome
        }
        self.outputs: dict[tuple[int, tuple[int, ...]], int] = {}
        self.agreements: list[tuple[int, int]] = []
        self.hidden: set[int] = set()

    def of(self, events: Events) -> Unrolled:
        self.outputs, self.agreements, self.hidden = {}, [], set()
        worlds: dict[Events, list[int]] = {}
        for variable, value, world in events:
            worlds.setdefault(world, []).append(self.values.code(variable, value))
        for world, observed in worlds.items():
            self._run(self._world(world), observed, [])
        mechanisms = [(node, output, inputs) for (node, inputs), output in self.outputs.items()]
        return Unrolled(mechanisms, self.agreements, self.hidden)

    def _world(self, settings: Events) -> World:
        world = dict(self.do)
        for variable, value, _ in settings:
            index = self.values.index(variable)
            if isinstance(value, Outcome):
                world[index] = self._run(self._world(value.world), [], [index])[index]
            else:
                world[index] = self.values.code(variable, value)
        return world

    def _run(self, world: World, observed: list[int], wanted: list[int]) -> World:
        """Give a value in this world to the variables observed or wanted, and to their ancestors."""
        state = dict(world)
        for value in observed:
            known = state.setdefault(value & VARIABLE, value)
            if known != value:
                self.agreements.append((known, value))
        graph, variables = self.graph, self.only
        if variables is None:
            variables = sorted({*(value & VARIABLE for value in observed), *wanted}.difference(world))
            if graph:
                cut = sum(1 << variable for variable in world)
                variables = members(graph.ancestors(sum(1 << variable for variable in variables), cut) & ~cut)
        for variable in variables:
            if graph:
                mechanism = (variable, tuple([state[parent] for parent in graph.parent_lists[variable]]))
            else:
                mechanism = (variable | LABEL, tuple(sorted(world.values())))
            if variable not in state:
                state[variable] = (
                    self.outputs[mechanism] if mechanism in self.outputs else self._hide(variable)
                )
            known = self.outputs.setdefault(mechanism, state[variable])
            if known != state[variable]:
                self.agreements.append((known, state[variable]))
        return state

    def _hide(self, variable: int) -> int:
        value = variable
        while value in self.written or value in self.hidden:
            value += LABEL
        self.hidden.add(value)
        return value
