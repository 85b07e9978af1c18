"""One observational term from incomplete data: the choice of which variables to use, and in what order."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from symcausal.base.errors import Budget
from symcausal.base.fewest import fewest
from symcausal.expr.binding import substitute
from symcausal.expr.nodes import Expr, Prob, Quotient, Symbol, product, summed, terms_of, variables_of
from symcausal.expr.sources import SEEN, Incomplete
from symcausal.graph.mixed import MixedGraph, mask_of, members
from symcausal.graph.separation import boundary
from symcausal.identification.lemmas import Lemmas, unfolded_size
from symcausal.identification.missing.factors import Factorization, OddsRatios, Sample, closed

Option = tuple[Expr, Factorization | OddsRatios | None]  # a formula, and what knows its unseen terms
Apart = Callable[[Prob], Lemmas | None]  # recovers a factor from other variables than the rest


class Recovery:
    """Of the terms that a source would provide if it were complete."""

    def __init__(
        self, source: Incomplete, graph: MixedGraph, is_given: Callable[[Prob], bool], budget: Budget
    ) -> None:
        self.source, self.graph, self.is_given, self.budget = source, graph, is_given, budget
        self.indicators = [0] * len(graph.names)
        for name, indicator in source.indicators:
            self.indicators[graph.index[name]] |= graph.mask([indicator])
        self._whole: dict[Prob, Lemmas | None] = {}
        self._samples: dict[Prob, Sample] = {}

    def lemmas(self, term: Prob) -> Lemmas | None:
        """Equations that lead from the term to what is seen."""
        if len(term.outcomes) <= 2:
            return self._as_a_whole(term) or self._shortest(term, self._as_a_whole)
        if whole := self._as_a_whole(term):
            return whole
        lemmas: Lemmas = {term: product(factors := chain_of(term, self.graph, self.source))}
        for factor in factors:
            if (found := self.lemmas(factor)) is None:
                return None
            lemmas = {**found, **lemmas}
        return lemmas

    def _as_a_whole(self, term: Prob) -> Lemmas | None:
        """With one set of variables for all of its factors."""
        if term not in self._whole:
            self._whole[term] = self._shortest(term, lambda _: None)
        return self._whole[term]

    def _shortest(self, term: Prob, apart: Apart) -> Lemmas | None:
        held = variables_of(self.source.given)
        context = Prob((), tuple(event for event in term.given if event.variable in held), term.do)
        sample = Sample(self.graph, self.indicators, context, self.is_given, self.budget)
        search = _Recovery(self._samples.setdefault(context, sample), term, apart)
        options = search.options(self.graph.mask(variables_of(self.source.outcomes)))
        found = (self._followed(term, option, apart) for option in options)
        return min(found, key=lambda lemmas: unfolded_size(term, lemmas), default=None)

    def _followed(self, term: Prob, option: Option, apart: Apart) -> Lemmas:
        formula, factors = option
        start, lemmas, others = _at(formula, term), dict[Prob, Expr](), dict[Prob, Expr]()
        pending = terms_of(start)
        for part in pending:  # grows
            self.budget.spend(max(20, len(part.events) // 2))
            if factors and part not in lemmas and not (self.source.shows(part) or self.is_given(part)):
                lemmas[part] = _at(factors.equal_to(part), part)
                pending += terms_of(lemmas[part])
                others = {**(apart(part) or {}), **others} if lemmas[part] == part else others
        # The term may be one of the factors, which then has its own equation.
        return {term: start} | lemmas | others


def chain_of(term: Prob, graph: MixedGraph, source: Incomplete) -> list[Prob]:
    """Conditionals of one outcome each, whose product is the term. If it can be recovered, so can each."""
    indicators, held = {by for _, by in source.indicators}, variables_of(source.given)
    order = sorted(
        term.outcomes, key=lambda event: (event.variable in indicators, graph.index[event.variable])
    )
    do, factors = graph.mask(variables_of(term.do)), []
    for position, event in enumerate(order):
        earlier = (*order[:position], *term.given)
        given, outcome = graph.mask(variables_of(earlier)) | do, graph.mask([event.variable])
        needed = graph.mask(held) | boundary(graph, outcome, given, do)
        kept = (other for other in earlier if graph.mask([other.variable]) & needed)
        factors.append(Prob((event,), tuple(kept), term.do))
    return factors[::-1]


def _at(formula: Expr, term: Prob) -> Expr:
    """A formula in unmarked symbols, at the term's values."""
    if formula == term:
        return term
    return substitute(formula, {Symbol(name): value for name, value, _ in term.events})


class _Recovery:
    def __init__(self, sample: Sample, term: Prob, apart: Apart) -> None:
        graph = sample.graph
        self.sample, self.apart = sample, apart
        self.held = graph.mask(variables_of(sample.context.given))
        self.outcomes = graph.mask(variables_of(term.outcomes))
        self.given = graph.mask(variables_of(term.given)) & ~self.held
        self.ones = graph.mask(e.variable for e in term.events if e.value == SEEN) & sample.all_indicators

    def options(self, measured: int) -> Iterable[Option]:
        """Those over a smallest set of further variables that has any."""
        sample, asked = self.sample, self.outcomes | self.given
        if direct := sample.directly(self.outcomes, self.given, self.ones):
            return [(direct, None)]
        around = closed(sample.indicators, sample.graph.parents, asked | self.held)
        causes = members(around & measured & ~asked & ~sample.needed_by(asked))

        def works(further: list[int]) -> bool:
            return any(self._options(mask_of(further)))

        # To hide a variable can help as much as to use it.
        singles = ([cause] for cause in causes if len(causes) > 1)
        all_but_one = ([other for other in causes if other != cause] for cause in causes if len(causes) > 2)
        others = chain(singles, all_but_one) if self.outcomes.bit_count() <= 2 else ()
        for further in chain([[], causes], others) if causes else [[]]:
            if works(further):
                return self._options(mask_of(fewest(further, works)))
        return ()

    def _options(self, further: int) -> Iterator[Option]:
        sample, asked = self.sample, self.outcomes | self.given
        variables = asked | further | sample.needed_by(asked | further)
        indicators, is_found = variables & sample.all_indicators, False
        failed = set()
        for order in self._orders(variables):
            factors = Factorization(sample, order, self.apart)
            # Whether an order works depends only on the parents, and on whether the indicators come last.
            if (shape := (*factors.parents, factors.ends_in_indicators)) in failed:
                continue
            joint = None if asked & indicators else factors.by_propensities()
            by_weighting = joint and self._conditional(joint, variables & ~indicators)
            formulas = (factors.by_factors(self.outcomes, self.given, self.ones), by_weighting)
            if not any(formulas):
                failed.add(shape)
            for formula in filter(None, formulas):
                is_found = True
                yield formula, factors
        ones = self.ones & (self.given or -1)
        if not is_found and not (odds := OddsRatios(sample, variables, ones)).has_colluding_path:
            yield self._conditional(odds.joint(), variables), odds

    def _conditional(self, joint: Expr, variables: int) -> Expr:
        mass = summed(self.sample.symbols(variables & ~self.outcomes & ~self.given), joint)
        return Quotient(mass, summed(self.sample.symbols(self.outcomes), mass)) if self.given else mass

    def _orders(self, variables: int) -> list[tuple[int, ...]]:
        """Causes first and indicators last, then orders that may make up for a hidden variable."""
        indicators = members(variables & self.sample.all_indicators)
        others = members(variables & ~self.sample.all_indicators)
        complete_first = sorted(others, key=lambda v: bool(self.sample.indicators[v]))
        given_first = sorted(others, key=lambda v: (not self.given >> v & 1, self.outcomes >> v & 1))
        orders = [(*order, *indicators) for order in (others, complete_first, given_first, others[::-1])]
        orders += [tuple(members(variables)), (*others, *indicators[::-1]), (*indicators, *others)]
        return list(dict.fromkeys(orders))
