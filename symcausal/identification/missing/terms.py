"""One observational term from incomplete data: the choice of which variables to use, and in what order."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from symcausal.base.errors import Budget
from symcausal.base.fewest import fewest
from symcausal.expr.binding import substitute
from symcausal.expr.nodes import Expr, Prob, Quotient, Symbol, summed, terms_of, variables_of
from symcausal.expr.sources import SEEN, Incomplete
from symcausal.graph.mixed import MixedGraph, mask_of, members
from symcausal.identification.lemmas import Lemmas, unfolded_size
from symcausal.identification.missing.factors import Factorization, OddsRatios, Sample, closed

Factors = Factorization | OddsRatios | None


def recovered(
    term: Prob, source: Incomplete, graph: MixedGraph, is_given: Callable[[Prob], bool], budget: Budget
) -> Lemmas | None:
    """Equations that lead to what is seen, from a term that the source would provide if it were complete."""
    held = variables_of(source.given)
    context = Prob((), tuple(event for event in term.given if event.variable in held), term.do)
    indicators = [0] * len(graph.names)
    for name, indicator in source.indicators:
        indicators[graph.index[name]] |= graph.mask([indicator])
    sample = Sample(graph, indicators, context, is_given, budget)
    events = [event for event in term.outcomes + term.given if event.variable not in held]
    outcomes = graph.mask(variables_of(term.outcomes))
    given = graph.mask(variables_of(events)) & ~outcomes
    ones = graph.mask(event.variable for event in events if event.value == SEEN) & sample.all_indicators
    measured = graph.mask(variables_of(source.outcomes))

    def lemmas_of(formula: Expr, factors: Factors) -> Lemmas:
        lemmas: dict[Prob, Expr] = {}
        start = _at(formula, term)
        pending = terms_of(start)
        for part in pending:  # grows
            budget.spend(20)
            if factors and part not in lemmas and not (source.shows(part) or is_given(part)):
                lemmas[part] = _at(factors.equal_to(part), part)
                pending += terms_of(lemmas[part])
        # The term may be one of the factors, which then has its own equation.
        return {term: start} | lemmas

    if direct := sample.directly(outcomes, given, ones):
        return lemmas_of(direct, None)
    options = (lemmas_of(*found) for found in _Search(sample, outcomes, given, ones).formulas(measured))
    return min(options, key=lambda lemmas: unfolded_size(term, lemmas), default=None)


def _at(formula: Expr, term: Prob) -> Expr:
    return substitute(formula, {Symbol(name): value for name, value, _ in term.events})


class _Search:
    def __init__(self, sample: Sample, outcomes: int, given: int, ones: int) -> None:
        self.sample, self.outcomes, self.given, self.ones = sample, outcomes, given, ones

    def formulas(self, measured: int) -> Iterable[tuple[Expr, Factors]]:
        """Those over a smallest set of further variables that has any, each with the factors that it uses."""
        sample, asked = self.sample, self.outcomes | self.given
        held = sample.graph.mask(variables_of(sample.context.given))
        causes = members(
            closed(sample.indicators, sample.graph.parents, asked | held)
            & measured
            & ~asked
            & ~sample.needed_by(asked)
        )

        def works(further: list[int]) -> bool:
            return any(self._formulas(mask_of(further)))

        # To hide a variable can help as much as to use it.
        singles = ([cause] for cause in causes)
        all_but_one = ([other for other in causes if other != cause] for cause in causes)
        for further in chain([[], causes], singles, all_but_one) if causes else [[]]:
            if works(further):
                return self._formulas(mask_of(fewest(further, works)))
        return ()

    def _formulas(self, further: int) -> Iterator[tuple[Expr, Factors]]:
        sample, asked = self.sample, self.outcomes | self.given
        variables = asked | further | sample.needed_by(asked | further)
        indicators, is_found = variables & sample.all_indicators, False
        for order in self._orders(variables):
            factors = Factorization(sample, order)
            joint = None if asked & indicators else factors.by_propensities()
            by_weighting = joint and self._conditional(joint, variables & ~indicators)
            for formula in filter(
                None, (factors.by_factors(self.outcomes, self.given, self.ones), by_weighting)
            ):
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
