"""Unchecked formulas for a query, term by term."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property
from typing import TypeVar

from symcausal.base import limits
from symcausal.base.allowance import one_claim
from symcausal.base.errors import DividesByZero, InputError, LimitReached
from symcausal.expr.binding import all_symbols, without_means
from symcausal.expr.nodes import (
    ONE,
    ZERO,
    Constant,
    Expectation,
    Expr,
    Prob,
    Quantity,
    Sum,
    each_term,
    events_in,
    is_counterfactual,
    terms_of,
    variables_in,
)
from symcausal.expr.printer import plain
from symcausal.expr.sources import unprovided
from symcausal.expr.worlds import is_nested
from symcausal.graph.mixed import MixedGraph, neighbours, reach
from symcausal.graph.projection import ancestral_part, observed_part, project
from symcausal.identification.answers import Blocked, Candidate, NamedHedge
from symcausal.identification.cfactors import Hedge
from symcausal.identification.collapse import collapsed
from symcausal.identification.effects import effect_of, first_hedge, identify_term
from symcausal.identification.fusion import Fusion
from symcausal.identification.goals import Goals, GraphGoals
from symcausal.identification.readback import SeveralWorlds, in_effects
from symcausal.identification.short import estimands
from symcausal.identification.slices import in_slices, widened
from symcausal.identification.wording import as_a_special_case, factored, reading_cost
from symcausal.kernel.normal import work_budget
from symcausal.kernel.setting import Setting
from symcausal.kernel.structures import without_idle_edges
from symcausal.prover.closure import closure
from symcausal.prover.detours import narrowed
from symcausal.prover.prove import proves
from symcausal.rules.blocks import block_key, flatten, replaced
from symcausal.rules.calculus import Calculus
from symcausal.rules.derive import without_worlds
from symcausal.rules.listed import complement, first_values
from symcausal.rules.means import by_linearity, in_means, means_in
from symcausal.rules.probability import without
from symcausal.rules.shorten import Shortener, in_reading_order
from symcausal.rules.worlds import subscripted, with_do

Progress = Callable[[int], None]
Found = TypeVar("Found")


class Deriver:
    """`sources` None is the observed joint. Its searches go on from where they stopped when asked again."""

    def __init__(self, query: Expr, setting: Setting, sources: Sequence[Prob] | None) -> None:
        self.query = query
        self.setting = setting
        self.sources = sources
        self.taken = frozenset(all_symbols(query))
        self._searches: dict[Prob, list[Fusion]] = {}
        self._algebra = 0
        if sources:
            self._refuse_impossible(sources)

    def _refuse_impossible(self, sources: Sequence[Prob]) -> None:
        for name in (name for source in sources for name in self._latent_in(source)):
            raise InputError(f"{name} is latent, so no given distribution can hold it")
        for name, value, _ in events_in(*sources):
            if isinstance(value, Constant) and value not in (self.setting.domains.of(name) or [value]):
                raise InputError(f"a source has {name}={value.text}, which is no declared value")

    @cached_property
    def calculus(self) -> Calculus:
        return Calculus(self.setting)

    @cached_property
    def graph(self) -> MixedGraph | None:
        """The graph, less the edges that the assumptions make idle."""
        graph = self.setting.graph
        is_thinned = graph and self.setting.assumptions and not is_counterfactual(self.query)
        return without_idle_edges(graph, closure(self.setting))[0] if graph and is_thinned else graph

    @cached_property
    def observed(self) -> MixedGraph | None:
        """The observed ancestors of all that is mentioned. A latent cause of many others adds no edges."""
        mentioned = [*variables_in(self.query), *self.setting.assumed_variables]
        graph = self.graph and observed_part(ancestral_part(self.graph, mentioned))
        is_across_worlds = self.sources is None and is_counterfactual(self.query)
        return _without_remote_causes(graph, mentioned) if graph and is_across_worlds else graph

    @cached_property
    def targets(self) -> list[Expr]:
        """Forms of the query in simple terms. Terms may be had together even where apart they can't."""
        query = self.query if isinstance(self.query, Prob) else without_means(by_linearity(self.query))
        if isinstance(query, Prob) and not (self.setting.assumptions or is_counterfactual(query)):
            return [self._simple(query)]
        if self.setting.potential or (self.observed is None and is_counterfactual(query)):
            # A source such as P(y,a|S=1) is of use only if the assumptions are used at S=1.
            settings = [*narrowed(self.setting, events_in(*self.sources or ())), self.setting]
            plans = (
                without_worlds(query, narrower, keeps_do=self.sources is not None) for narrower in settings
            )
            ends: dict[Expr, None] = {}
            with one_claim(lambda: limits.PLANNING_WORK):
                ends.update((steps[-1].expr, None) for steps in plans if steps)
            if found := [form for form in ends if not (is_counterfactual(form) or self._latent_in(form))]:
                return [each_term(form, self._simple) for form in found]
        if isinstance(query, Prob) and is_counterfactual(query) and (effect := with_do(subscripted(query))):
            return [effect]
        if is_counterfactual(query):
            # A source may hold a conditional effect, and not the joints that it is the quotient of.
            acted = each_term(query, self.calculus.reduced) if self.sources else query
            return (
                [self._in_one_world(query)]
                if is_counterfactual(acted)
                else [acted, self._in_one_world(query)]
            )
        if isinstance(query, Prob):
            return [self._simple(query)]
        shorter, work = collapsed(query, self.calculus)
        self._algebra += work
        forms = [each_term(form, self._simple) for form in (*shorter, query)]
        return list({block_key(flatten(form)): form for form in forms}.values())

    def _in_one_world(self, query: Expr) -> Expr:
        if self.observed is None:
            raise Blocked("the assumptions don't remove every potential outcome", False)
        self._refuse_latent(query)
        try:
            return self._in_effects(query)
        except SeveralWorlds as clash:
            # Terms in several worlds may cancel once they are written at the same values.
            with suppress(SeveralWorlds, LimitReached, DividesByZero):
                if (aligned := each_term(query, self._by_complements)) != query:
                    return self._in_effects(aligned)
            raise Blocked(f"{clash}, which no experiment shows", True) from None

    def _in_effects(self, query: Expr) -> Expr:
        budget = work_budget()
        try:
            return in_effects(query, self.observed, self.setting, budget)
        finally:
            self._algebra += budget.amount - budget.left

    def _by_complements(self, term: Prob) -> Expr:
        domains = self.setting.domains
        return complement(term, first_values(term, domains), domains)

    def _simple(self, term: Prob) -> Expr:
        """The term with each variable once and no needless latent one, or the number that it is."""
        if not term.is_simple:
            given = without(tuple(dict.fromkeys(term.given)), term.do)
            term = Prob(without(tuple(dict.fromkeys(term.outcomes)), term.do + given), given, term.do)
            if not term.outcomes or not term.is_simple:
                return ZERO if term.outcomes else ONE
        if self._latent_in(term):
            term = self.calculus.core(term)
        return term

    def _latent_in(self, expr: Expr) -> list[str]:
        graph = self.setting.graph
        return (
            [name for name in variables_in(expr) if graph.latent >> graph.index[name] & 1]
            if graph and graph.latent
            else []
        )

    def _refuse_latent(self, expr: Expr) -> None:
        if latent := self._latent_in(expr):
            raise InputError(f"the query depends on the value of {latent[0]}, which is latent")

    def _first(self, formulas: Callable[[Expr], Found]) -> Found:
        """What the first form of the query that isn't blocked gives."""
        targets = [form for form in self.targets if not self._latent_in(form)]
        if not targets:
            self._refuse_latent(self.targets[0])
        for target in targets[:-1]:
            try:
                return formulas(target)
            except Blocked as blocked:
                if isinstance(target, Prob) and not self.setting.potential:
                    blocked.is_whole = True
                    raise
        return formulas(targets[-1])

    def raw(self, budget: int, progress: Progress | None = None) -> Expr:
        """The algorithms' own formula. Raises `Blocked` if a term has none."""
        formula = self._first(
            lambda target: each_term(target, lambda term: self._raw(term, budget, progress))
        )
        domains = self.setting.domains
        return in_slices(formula, self.sources, domains) if self.sources and domains else formula

    def _raw(self, term: Prob, budget: int, progress: Progress | None) -> Expr:
        if self.sources is not None:
            return self._search(term, budget, progress)
        if self.observed is None:
            if term.do:
                raise Blocked(f"nothing that is assumed gives {plain(term)}", False)
            return term
        found = identify_term(self.observed, term, self.taken)
        if isinstance(found, Hedge):
            raise Blocked(None, True, _named(found, term, self.observed))
        return found

    def short(self, budget: int, progress: Progress | None = None, most: int = 1) -> Iterator[Candidate]:
        """Shortened formulas, the one to prefer first. Raises `Blocked` if a term has none."""
        candidates = self._as_a_whole(budget, progress, most)
        if (
            self.sources is None
            and isinstance(self.query, Expectation)
            and isinstance(self.query.body, Quantity)
        ):
            # The mean of one outcome has each formula of its distribution, under the same name.
            mean = without_means(self.query)
            for term in terms_of(mean):
                for found in Deriver(term, self.setting, None).short(budget, progress, most):
                    yield found._replace(formula=self._laid_out(replaced(mean, term, found.formula)))
                return
        first = next(candidates)
        yield self._by_terms(first.formula, budget) or first
        yield from candidates

    def _by_terms(self, rival: Expr, budget: int) -> Candidate | None:
        """The query with a formula in place of each of its terms, if that reads as well as the rival."""
        query = without_means(by_linearity(self.query))
        terms = dict.fromkeys(terms_of(query))
        if isinstance(query, Prob) or not 0 < len(terms) <= limits.SIMPLIFIED_EFFECTS:
            return None

        @cache
        def candidate_for(term: Prob) -> Candidate:
            return next(
                Deriver(term, self.setting, self.sources).short(min(budget, limits.QUICK_SEARCH_TERMS))
            )

        def formula_of(term: Prob) -> Expr:
            return candidate_for(term).formula

        def written(formula_for: Callable[[Prob], Expr]) -> Expr:
            return self._laid_out(factored(self._laid_out(each_term(query, formula_for))))

        options: list[Candidate] = []
        if all(is_nested(term.outcomes) for term in terms):
            with suppress(Blocked, LimitReached, DividesByZero, InputError):
                contrast = written(lambda term: as_a_special_case(term, formula_of))
                options += [Candidate(contrast)] * isinstance(contrast, Sum)
        with suppress(Blocked, LimitReached, DividesByZero, InputError):
            formula = written(formula_of)
            first, *others = (candidate_for(term)._replace(formula=formula) for term in terms)
            named = first if all(other == first for other in others) else Candidate(formula)
            options += [named] * (reading_cost(formula) <= reading_cost(rival))
        proved = (
            each
            for each in options
            if each.formula == rival or proves(self.query, each.formula, self.setting)
        )
        return next(proved, None)

    def _as_a_whole(self, budget: int, progress: Progress | None, most: int) -> Iterator[Candidate]:
        graph = self.observed
        if self.sources is not None or graph is None:
            yield Candidate(self._shortened(self.raw(budget, progress)))
            return

        def unblocked(target: Expr) -> Expr:
            for term in terms_of(target):
                if hedge := first_hedge(graph, effect_of(graph, term)):
                    raise Blocked(None, True, _named(hedge, term, graph))
            return target

        def formulas(term: Prob) -> Iterator[Candidate]:
            return estimands(graph, term, self.calculus, self.taken.union(all_symbols(term)), most)

        target = self._first(unblocked)
        if isinstance(target, Prob):
            yield from formulas(target)
        else:
            formula_of = cache(lambda term: next(formulas(term)).formula)
            yield Candidate(self._shortened(each_term(target, formula_of)))

    def is_available(self, term: Prob) -> bool:
        return not term.do if self.sources is None else not unprovided(term, self.sources)

    def _shortened(self, formula: Expr) -> Expr:
        shorter = Shortener(self.calculus, self.is_available, may_act=self.sources is not None)(formula)
        return self._laid_out(shorter)

    def _laid_out(self, formula: Expr) -> Expr:
        formula = in_means(formula) if means_in(self.query) else formula
        return in_reading_order(formula, self.setting.graph, self.query)

    @property
    def work(self) -> int:
        return self._algebra + self.search_work

    @property
    def search_work(self) -> int:
        return sum(search.work for searches in self._searches.values() for search in searches)

    def searches(self, term: Prob) -> list[Fusion]:
        if term not in self._searches:
            graph, sources = self.graph, widened(self.sources or (), self.setting.domains)
            graphoid = closure(self.setting) if self.setting.assumptions else None
            kinds: list[Goals] = [GraphGoals(graph, sources, term)] if graph else []
            if graphoid or not graph:
                kinds.append(
                    Goals(graph or MixedGraph(variables_in(term, *sources)), sources, term, graphoid)
                )
            self._searches[term] = [Fusion(goals, term) for goals in kinds]
        return self._searches[term]

    def _search(self, term: Prob, budget: int, progress: Progress | None) -> Expr:
        searches = self.searches(term)
        for search in searches:
            if search.run(budget, progress):
                return search.formula(self.taken.union(all_symbols(term)))
        first = searches[0]
        if first.goals.is_beyond_all_sources(first.root.effect):
            cause = f"{plain(term)} would not follow even if all the given variables were measured jointly"
            raise Blocked(cause, True)
        if all(search.is_exhausted for search in searches):
            raise Blocked(f"the search for {plain(term)} was exhausted", False)
        raise Blocked(f"the search for {plain(term)} hit its budget of {budget:,} terms", False)


def _without_remote_causes(graph: MixedGraph, mentioned: list[str]) -> MixedGraph:
    """The projection on what follows the mentioned variables, their districts, and the parents of those.

    All else only shapes the joint of those parents, which is the same in every world.
    """
    seen = graph.mask(name for name in mentioned if name in graph.index)
    near = reach(graph.siblings, graph.descendants(seen), graph.everything)
    kept = near | neighbours(graph.parents, near)
    return graph if kept == graph.everything else project(graph, kept)


def _named(hedge: Hedge, term: Prob, graph: MixedGraph) -> NamedHedge:
    roots = [
        name for name in graph.names_in(hedge.inner) if not graph.children[graph.index[name]] & hedge.inner
    ]
    treatments = graph.names_in(hedge.outer & effect_of(graph, term).do)
    return NamedHedge(
        term, graph.names_in(hedge.outer), graph.names_in(hedge.inner), treatments, tuple(roots)
    )
