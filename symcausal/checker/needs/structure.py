"""The search for the independencies or the graph that a step needs."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple, replace
from itertools import chain

from symcausal.base import limits
from symcausal.base.fewest import fewest
from symcausal.checker.needs.candidates import edges_of
from symcausal.checker.needs.trials import Facts, Trials, without_graphs
from symcausal.checker.scope import KnownFact, local_independencies, variables_about
from symcausal.expr.assumptions import Arrows, Values
from symcausal.expr.domains import Domains
from symcausal.expr.nodes import Independence, Quantity, is_counterfactual
from symcausal.graph.mixed import Edge, MixedGraph


class StructureSearch(Trials):
    def _with_independencies(self, bases: Sequence[Facts]) -> Iterator[Facts | None]:
        candidates, guess = self.candidates, self.scope.fact
        for base in bases:
            yield from self._each(candidates.exchanges, base)
        if not candidates.is_causal:
            yield from map(self._by_factorization, bases)
        elif not candidates.has_worlds:
            yield from self._each([candidates.actions()], bases[-1])
        # A graph with just the effects has every exchangeability, and shows cheaply what else is needed.
        monotone = [[*bases[-1], guess(monotonicity)] for monotonicity in candidates.monotonicities()]
        fitting = next((base for base in (*bases, *monotone) if self._holds_with_no_confounding(base)), None)
        if fitting is not None and candidates.has_worlds:
            yield from self._each(candidates.exchangeabilities(), fitting)
            yield from self._each(candidates.exchangeable[: fitting != bases[-1]], fitting + self.values)
        if exclusions := candidates.exclusions():
            groups = [(), *candidates.exchangeable[:1]]
            is_slip = not all(
                isinstance(r.right, Quantity) and is_counterfactual(r.right) for r in exclusions
            )
            yield from self._each(groups, bases[0], [guess(each, None, is_slip) for each in exclusions])
        if candidates.is_causal and not self.scope.setting.graph:
            self._begin_stage()
            # Where one treatment acts on another, monotonicity is likelier than no confounding.
            treatments = {treatment for treatment, _ in candidates.effects}
            first = [base for base in monotone if variables_about(base[-1].assumption)[0] in treatments]
            yield from (self._with_a_graph(base, candidates.effects) for base in (*first, *bases, *monotone))
        yield from self._each(candidates.unusual(), bases[-1])

    def _each(
        self, groups: Iterable[Sequence[Independence]], base: Facts, more: Sequence[KnownFact] = ()
    ) -> Iterator[Facts | None]:
        for group in groups:
            if self.work_left > 0:
                yield self._weakest([*base, *self._facts(group), *more])

    def _holds_with_no_confounding(self, facts: Facts) -> bool:
        if not self.candidates.has_worlds or len(self.candidates.variables) > limits.NEED_GRAPH_VARIABLES:
            return True
        complete = self.candidates.complete_graph()
        effects = tuple(edge for edge in complete.directed if edge in self.candidates.effects)
        return self._suffice([KnownFact(Arrows(effects, (), complete.variables), ()), *facts])

    def _with_a_graph(self, base: Facts, effects: Sequence[Edge]) -> Facts | None:
        graph = self.scope.setting.graph
        whole = Arrows(graph.directed, graph.bidirected, graph.declared) if graph else None
        arrows = self._fullest(base, whole, effects)
        return self._enough([*base, self.scope.fact(arrows)]) if arrows else None

    def _fullest(self, base: Facts, whole: Arrows | None, effects: Sequence[Edge] = ()) -> Arrows | None:
        """The effects, and as many more edges of a graph as the step allows. By default any edge will do."""
        if len(whole.variables if whole else self.candidates.variables) > limits.NEED_GRAPH_VARIABLES:
            return None
        directed, bidirected, variables = astuple(whole or self.candidates.complete_graph())

        def without(absent: list[tuple[Edge, bool]]) -> Arrows:
            kept = tuple(edge for edge in directed if (edge, False) not in absent)
            return Arrows(kept, tuple(edge for edge in bidirected if (edge, True) not in absent), variables)

        def suffices(absent: list[tuple[Edge, bool]], domains: Domains | None = None) -> bool:
            setting = self.setting_with([*base, KnownFact(without(absent), ())])
            return bool(
                self._tried(self.link, setting if domains is None else replace(setting, domains=domains))
            )

        required = {*effects, *self.candidates.auxiliary_edges}
        others = [(edge, False) for edge in directed if edge not in required]
        others += [(edge, True) for edge in bidirected]
        self._begin_stage()
        # Values make a proof that fails many times dearer, so do without the declared ones if possible.
        has_values = any(isinstance(fact.assumption, Values) for fact in base)
        domains = None if has_values or not suffices(others, Domains()) else Domains()
        if domains is None and not suffices(others):
            return None
        factors = set(edges_of(self.candidates.terms[0]))
        unwritten = [(edge, is_hidden) for edge, is_hidden in others if is_hidden or edge not in factors]
        others = unwritten if suffices(unwritten, domains) else others
        arrows = without(fewest(others, lambda absent: suffices(absent, domains)))
        self._begin_stage()
        return arrows

    def _by_factorization(self, base: Facts) -> Facts | None:
        """The independencies that a graph's missing edges stand for. A proof on a graph is much quicker."""
        plain = [fact for fact in base if not isinstance(fact.assumption, Independence)]
        if not (arrows := self._fullest(plain, None)):
            return None
        order = MixedGraph(arrows.variables, self.candidates.complete_graph().directed).names
        claims = local_independencies(arrows, order)
        facts = self._facts(claims)
        if len(claims) <= limits.NEED_FEW:
            return self._weakest(base + facts)
        kept = fewest(plain, lambda rest: self._suffice([*rest, KnownFact(arrows, ())]))
        is_listed = len(claims) <= limits.NEED_MANY and self._suffice(kept + facts)
        if is_listed:
            return kept + facts
        return None if self.scope.setting.graph else [*kept, self.scope.fact(arrows)]

    def _with_separations(self, facts: Facts) -> Facts:
        """In place of a stated graph, the few of its separations that the step uses."""
        rest = without_graphs(facts)
        if len(rest) < len(facts) and all(fact.is_stated for fact in facts):
            candidates = self.candidates
            for group in map(
                self._facts,
                chain(
                    candidates.exchanges,
                    [candidates.actions()],
                    candidates.exchangeabilities(),
                    candidates.unusual(),
                ),
            ):
                separations = [fact for fact in group if fact.is_stated]
                if len(separations) <= limits.NEED_FEW and (found := self._enough(rest + separations)):
                    return found
        return facts
