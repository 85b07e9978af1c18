"""Terms as goals of a search: which are given outright, which are hopeless, and how the rest break down."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from symcausal.expr.nodes import Constant, Prob, variables_of
from symcausal.graph.mixed import MixedGraph, members, neighbours, reach
from symcausal.graph.projection import project
from symcausal.graph.separation import connected
from symcausal.identification.cfactors import Effect, Hedge, Pieces, find_hedge, normalized, sum_out
from symcausal.identification.effects import as_written, causes_of, identify_pieces, with_most_actions
from symcausal.kernel.graphoid import Graphoid


class Dataset(NamedTuple):
    effect: Effect
    term: Prob
    fixed: int  # variables at an explicit value, such as S=1
    unusable: int  # those of them that have another value in the goals


class Way(NamedTuple):
    """A goal as a product of pieces whose leaves, under the extra `actions`, are other goals."""

    cost: float  # how much later than its goal it is tried
    build: Callable[[], Pieces | Hedge]  # most ways are never tried, so the pieces wait until one is
    actions: int = 0


def _as_marginal(term: Effect, added: int) -> Pieces:
    return sum_out({term._replace(outcomes=term.outcomes | added): 1}, added)


def _from_both_conditionals(term: Effect, other: int) -> Pieces:
    """With positive probabilities, P(a|b) / P(b|a) summed over a is 1 / P(b)."""
    outcomes, do, given = term
    ratio: Pieces = {Effect(other, do, given | outcomes): 1, Effect(outcomes, do, given | other): -1}
    return dict.fromkeys(sum_out(ratio, other), -1)


def _as_conditional(term: Effect, moved: int) -> Pieces:
    joint = Effect(term.outcomes | moved, term.do, term.given & ~moved)
    return {joint: 1, **dict.fromkeys(sum_out({joint: 1}, term.outcomes), -1)}


def _as_quotient(term: Effect, moved: int) -> Pieces:
    """Like `_as_conditional`, with no sum over the outcomes."""
    outcomes, do, given = term
    return {Effect(outcomes | moved, do, given & ~moved): 1, Effect(moved, do, given & ~moved): -1}


def _as_joint_over_conditional(term: Effect, other: int) -> Pieces:
    """P(b) is P(a,b) / P(a|b), at any one value of a."""
    outcomes, do, given = term
    return {Effect(outcomes | other, do, given): 1, Effect(other, do, given | outcomes): -1}


def _by_chain_rule(term: Effect, first: int) -> Pieces:
    outcomes, do, given = term
    return {Effect(outcomes & ~first, do, given | first): 1, Effect(first, do, given): 1}


def _as_summed_chain(term: Effect, added: int) -> Pieces:
    whole = term.outcomes | added
    chain: Pieces = {Effect(1 << v, term.do, term.given | whole & (1 << v) - 1): 1 for v in members(whole)}
    return sum_out(chain, added)


class Goals:
    """Goals where only some independencies are known. `numbering` gives each variable its bit."""

    def __init__(
        self, numbering: MixedGraph, sources: Sequence[Prob], query: Prob, graphoid: Graphoid | None
    ) -> None:
        self.graph = numbering
        self.graphoid = graphoid
        self.sources: list[Dataset] = []
        self.measured = self.mentioned = 0
        for term in sources:
            self.measured |= numbering.mask(
                e.variable for e in term.outcomes if not isinstance(e.value, Constant)
            )
            self.mentioned |= numbering.mask(variables_of(term.events))
        # A variable that is never summed has one value throughout: the query's, or else that of a source.
        self.pinned = {event.variable: event for event in query.events}
        for term in sources:
            explicit = [event for event in term.events if isinstance(event.value, Constant)]
            for event in explicit:
                if not self.measured >> numbering.index[event.variable] & 1:
                    self.pinned.setdefault(event.variable, event)
            others = (event.variable for event in explicit if event != self.pinned.get(event.variable))
            self.sources.append(
                Dataset(
                    as_written(numbering, term),
                    term,
                    numbering.mask(variables_of(explicit)),
                    numbering.mask(others),
                )
            )
        self.at_one_value = self.sliced = 0  # variables that a source has at the goals' value alone
        for source in self.sources:
            self.at_one_value |= source.fixed & ~source.unusable
            self.sliced |= source.fixed & ~source.unusable & source.effect.outcomes
        self._cores: dict[Effect, Effect] = {}
        self.work = 0  # variables in the terms brought to their one form

    def core(self, effect: Effect) -> Effect:
        """The one form that equal terms share."""
        core = self._cores.get(effect)
        if core is None:
            core = self._cores[effect] = self._core(effect)
            self.work += effect.free.bit_count()
        return core

    def _core(self, effect: Effect) -> Effect:
        if effect.do or self.graphoid is None:
            return effect
        outcomes, _, given = map(self.graph.names_in, effect)
        return Effect(effect.outcomes, 0, self.graph.mask(self.graphoid.relevant(outcomes, given)))

    def provider(self, goal: Effect, summed: int) -> tuple[Dataset, Effect] | None:
        """A source with a marginal or conditional that equals the goal at every value of `summed`."""
        for source in self.sources:
            outcomes, do, given = source.effect
            refused = ~source.effect.free | source.unusable | source.fixed & summed
            if goal.outcomes & ~outcomes or goal.free & refused:
                continue
            term = Effect(
                goal.outcomes, do, (goal.do | goal.given | given | source.fixed) & ~do & ~goal.outcomes
            )
            # A slice such as P(Y=1,x) gives no P(Y=1|x).
            if goal.outcomes & source.fixed and term.given != given:
                continue
            if self.core(term) == goal:
                return source, term
        return None

    def looks_hopeless(self, goal: Effect) -> bool:
        return bool(goal.free & ~self.mentioned)

    def is_beyond_all_sources(self, goal: Effect) -> bool:
        """Whether a complete algorithm fails even with more than the sources give."""
        return False

    def ways(self, goal: Effect) -> Iterator[Way]:
        for term in self._variants(goal):
            later = 0 if term == goal else 0.5
            for variable in members(self._worth_adding(term)):
                yield Way(2 + later, partial(_as_marginal, term, 1 << variable))
                yield Way(3 + later, partial(_from_both_conditionals, term, 1 << variable))
            singles = (1 << variable for variable in members(term.given))
            for moved in dict.fromkeys([term.given, *singles]) if term.given else ():
                yield Way(2 + later, partial(_as_conditional, term, moved))
                if term.outcomes & self.sliced:
                    yield Way(2 + later, partial(_as_quotient, term, moved))
            for variable in members(self.sliced & ~term.free):
                yield Way(2 + later, partial(_as_joint_over_conditional, term, 1 << variable))
        outcomes = goal.outcomes
        parts = [outcomes & source.effect.outcomes for source in self.sources]
        parts += [1 << variable for variable in members(outcomes)]
        for part in dict.fromkeys(side for split in parts for side in (split, outcomes & ~split)):
            if 0 < part < outcomes:
                yield Way(1, partial(_by_chain_rule, goal, part))

    def _worth_adding(self, term: Effect) -> int:
        return self.measured & ~term.free

    def _variants(self, goal: Effect) -> list[Effect]:
        """The goal, and terms equal to it that are closer to some source."""
        outcomes, do, given = goal
        trials = [goal]
        for source in self.sources:
            actions, conditions = (
                source.effect.do & ~outcomes,
                source.effect.given & ~outcomes & ~source.fixed,
            )
            trials.append(Effect(outcomes, (do | actions) & ~given, given))
            trials.append(Effect(outcomes, do, (given | conditions) & ~do))
            if agreeing := source.effect.given & self.at_one_value & self.measured & ~outcomes:
                trials.append(Effect(outcomes, do, (given | agreeing) & ~do))
            kept = actions & ~given
            trials += [Effect(outcomes, kept, (given | do | extra) & ~kept) for extra in (0, conditions)]
        for variable in members(do):
            trials.append(Effect(outcomes, do ^ 1 << variable, given | 1 << variable))
        return [trial for trial in dict.fromkeys(trials) if self.core(trial) == goal]


class GraphGoals(Goals):
    """Goals in a causal graph, where c-factors do most of the work."""

    def __init__(self, graph: MixedGraph, sources: Sequence[Prob], query: Prob) -> None:
        # What a source conditions on comes as early as it can, so that later conditionals may all include it.
        for event in sorted(
            (e for term in sources for e in term.given), key=lambda e: isinstance(e.value, Constant)
        ):
            early = graph.names_in(graph.ancestors(graph.mask([event.variable])))
            graph = MixedGraph(early + graph.names, graph.directed, graph.bidirected)
        super().__init__(graph, sources, query, None)
        self._views: dict[tuple[int, int], MixedGraph] = {}
        self._beside = [0] * len(graph.names)
        for source in self.sources:
            for variable in members(source.effect.outcomes | source.effect.given):
                self._beside[variable] |= source.effect.free

    def _core(self, effect: Effect) -> Effect:
        outcomes, do, given = with_most_actions(self.graph, effect)
        return Effect(outcomes, do and do & self.graph.ancestors(outcomes | given, do), given)

    def _view(self, kept: int, do: int) -> MixedGraph:
        """The diagram over some variables after an intervention, with the others isolated and in place."""
        if (kept, do) not in self._views:
            view = project(self.graph.cut(do) if do else self.graph, kept)
            self._views[kept, do] = MixedGraph(self.graph.names, view.directed, view.bidirected)
        return self._views[kept, do]

    def looks_hopeless(self, goal: Effect) -> bool:
        """No rule learns how two adjacent variables depend on each other unless some source has both."""
        parents, siblings = self.graph.parents, self.graph.siblings
        return super().looks_hopeless(goal) or any(
            (parents[v] & goal.free | siblings[v] & (goal.outcomes | goal.given) | 1 << v) & ~self._beside[v]
            for v in members(goal.outcomes)
        )

    def is_beyond_all_sources(self, goal: Effect) -> bool:
        """gID, with each source taken to measure all that any of them mentions, for every unit."""
        kept = self.mentioned | goal.free
        view = self._view(kept, 0)
        remainders = dict.fromkeys(kept & ~source.effect.do for source in self.sources)
        return not all(
            any(
                not target & ~rest and not find_hedge(view, target, reach(view.siblings, target, rest))
                for rest in remainders
            )
            for target in view.districts(causes_of(view, goal))
        )

    def ways(self, goal: Effect) -> Iterator[Way]:
        for source in self.sources:
            for carried in dict.fromkeys([0, source.effect.given & ~goal.free & ~source.unusable]):
                yield from self._within(goal, source.effect, carried)
        shown = [
            self.measured,
            0,
            *(source.effect.free & ~source.fixed & self.measured for source in self.sources),
        ]
        for position, term in enumerate(self._variants(goal)):
            causes = causes_of(self.graph, term)
            for kept in dict.fromkeys(causes & (variables | term.free) for variables in shown):
                districts = self._districts(causes, kept)
                if len(districts) > 1 or kept != term.outcomes:
                    yield Way(1.5 if position else 1, partial(self._in_c_factors, term, kept, districts))
        yield from self._beside_a_selection(goal)
        yield from super().ways(goal)

    def _in_c_factors(self, term: Effect, kept: int, districts: list[int]) -> Pieces:
        joint: Pieces = {
            self.core(Effect(district, term.do | kept & ~district, 0)): 1 for district in districts
        }
        return normalized(joint, kept, term)

    def _beside_a_selection(self, goal: Effect) -> Iterator[Way]:
        """Observe idle variables that screen off a source's conditions, and factorize given those."""
        graph, (outcomes, do, given) = self.graph, goal
        idle = ~connected(graph, outcomes, do | given, do) & ~goal.free
        for source in (source for source in self.sources if source.effect.given):
            usable = idle & source.effect.free & ~source.effect.do & ~source.unusable
            above = graph.ancestors(source.effect.given)
            choices = [usable & above, usable, usable & above & ~source.fixed, usable & source.effect.given]
            choices += [1 << variable for variable in members(usable)]
            for position, extra in enumerate(dict.fromkeys(filter(None, choices))):
                term, later = Effect(outcomes, do, given | extra), min(position, 4) / 2
                hidden = graph.ancestors(term.free) & self.measured & ~term.free
                for added in dict.fromkeys(
                    filter(
                        None, [hidden & source.effect.free, *(1 << variable for variable in members(hidden))]
                    )
                ):
                    yield Way(1.5 + later + (added.bit_count() == 1), partial(_as_summed_chain, term, added))

    def _within(self, goal: Effect, source: Effect, carried: int) -> Iterator[Way]:
        """ID in the world of one source, whose observed conditionals are then goals.

        The idle conditions `carried` are kept, with their parents set, so that their unknown chances cancel.
        """
        if goal.free & ~source.free or source.do & (goal.outcomes | goal.given):
            return
        view = self._view(source.free, source.do)
        screens = neighbours(view.parents, carried) & ~goal.free & ~carried
        term = Effect(goal.outcomes, goal.do | source.do | screens, goal.given | carried)
        if self.core(term) == goal:
            yield Way(0.5, partial(identify_pieces, view, term, carried), source.do)

    def _districts(self, causes: int, kept: int) -> list[int]:
        """The districts among the `kept` causes, once the other causes are hidden."""
        graph, hidden, found = self.graph, causes & ~kept, []
        while kept:
            linked, frontier = 0, kept & -kept
            while frontier:
                linked |= frontier
                around = neighbours(graph.siblings, frontier) | neighbours(graph.children, frontier & hidden)
                frontier = (around | neighbours(graph.parents, frontier) & hidden) & causes & ~linked
            found.append(linked & kept)
            kept &= ~linked
        return found

    def _worth_adding(self, term: Effect) -> int:
        return super()._worth_adding(term) & connected(
            self.graph, term.outcomes, term.do | term.given, term.do
        )
