"""The conditionals of a missingness graph, from the cases in which their variables are seen.

The variables are put in an order, and each gets as parents the earlier ones that it depends on. A
conditional is read off the complete cases if no indicator that it needs descends from its variable (Mohan,
Pearl and Tian 2013). Otherwise those cases are weighted until none does (Bhattacharya et al. 2019). The
whole joint also follows from its odds ratios, where no colluding path prevents it (Nabi, Bhattacharya
and Shpitser 2020).
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial, reduce
from operator import or_
from typing import NamedTuple

from symcausal.base.errors import Budget
from symcausal.base.fewest import fewest
from symcausal.expr.nodes import Event, Events, Expr, Prob, Quotient, Symbol, product, summed, variables_of
from symcausal.expr.sources import SEEN
from symcausal.graph.mixed import MixedGraph, mask_of, members, neighbours, reach
from symcausal.graph.separation import boundary, connected


class Recovered(NamedTuple):
    """A formula in unmarked symbols, what is seen and other factors. It holds where `pinned` are 1."""

    formula: Expr
    pinned: int = 0


@dataclass
class Sample:
    """One data set. Every term is given its `context`, such as a selection or an experiment."""

    graph: MixedGraph
    indicators: Sequence[int]  # for each variable, those that are 1 where it is seen
    context: Prob
    is_given: Callable[[Prob], bool]  # by another source
    budget: Budget

    def __post_init__(self) -> None:
        # A search tries many orders, which share most of their factors.
        self.boundary = cache(self._boundary)
        self.term = cache(self._term)
        self.needed_by = cache(partial(neighbours, self.indicators))

    @cached_property
    def all_indicators(self) -> int:
        return self.needed_by(self.graph.everything)

    @cached_property
    def _held(self) -> tuple[int, int]:
        do = self.graph.mask(variables_of(self.context.do))
        return do | self.graph.mask(variables_of(self.context.given)), do

    def separated(self, first: int, second: int, given: int) -> bool:
        held, do = self._held
        self.budget.spend(len(self.graph.names))
        return not connected(self.graph, first, given | held, do) & second

    def _boundary(self, variables: int, among: int) -> int:
        """Those that the variables depend on, given the others."""
        held, do = self._held
        self.budget.spend(len(self.graph.names))
        return boundary(self.graph, variables, among | held, do) & ~held

    def symbols(self, variables: int) -> list[Symbol]:
        return list(map(Symbol, self.graph.names_in(variables)))

    def _term(self, outcomes: int, given: int, ones: int) -> Prob:
        def events(variables: int) -> Events:
            names = self.graph.names
            return tuple(
                Event(names[v], SEEN if ones >> v & 1 else Symbol(names[v])) for v in members(variables)
            )

        return Prob(
            events(outcomes),
            events(given & ~ones) + events(given & ones) + self.context.given,
            self.context.do,
        )

    def directly(self, outcomes: int, given: int, ones: int) -> Prob | None:
        """The term among the cases in which it is seen, if those don't differ from the rest."""
        kept = self.boundary(outcomes, given)
        for conditions in dict.fromkeys((kept, given)):
            if self.is_given(term := self.term(outcomes, conditions, ones)):
                return term
            needed = self.needed_by(outcomes | conditions)
            added = needed & ~(ones & (outcomes | conditions))
            is_clash = added & outcomes or self.needed_by(conditions) & outcomes
            if not is_clash and self.separated(outcomes, added, conditions & ~added):
                return self.term(outcomes, conditions | added, ones | added)
        return None


class OddsRatios:
    """The joint of some variables, which hold their own indicators. Those in `ones` stay at 1.

    It is a product with one odds ratio for each set of indicators that may interact. That ratio doesn't
    depend on the variables that they hide, so it shows in the cases where just those are missing.
    """

    def __init__(self, sample: Sample, variables: int, ones: int) -> None:
        self.sample, self.variables = sample, variables
        self.indicators = variables & sample.all_indicators
        self.near = {k: sample.boundary(1 << k, variables ^ 1 << k) for k in members(self.indicators & ~ones)}
        self.has_colluding_path = any(near & self._hidden_by(1 << k) for k, near in self.near.items())

    def _hidden_by(self, indicators: int) -> int:
        return mask_of(v for v in members(self.variables) if self.sample.indicators[v] & indicators)

    def pattern(self, free: int) -> Prob:
        """The joint, with all indicators but these at 1."""
        return self.sample.term(self.variables, 0, self.indicators & ~free)

    def joint(self) -> Prob:
        return self.pattern(mask_of(self.near))

    def equal_to(self, term: Prob) -> Expr:
        """A `pattern`, in what is seen and in patterns with fewer free indicators."""
        sample = self.sample
        free = self.indicators & sample.graph.mask(e.variable for e in term.outcomes if e.value != SEEN)
        if free.bit_count() == 1:
            rest = self.near[free.bit_length() - 1]
            rest |= sample.needed_by(rest)
            top, bottom = (sample.term(free, rest, self.indicators & ~part) for part in (free, 0))
            return product([self.pattern(0), Quotient(top, bottom)])
        cliques = [0]
        for clique in cliques:  # grows
            sample.budget.spend(len(cliques))
            cliques += (
                clique | 1 << k for k in members(free) if 1 << k > clique and not clique & ~self.near[k]
            )
        parts: tuple[list[Expr], list[Expr]] = [], []
        for part in cliques:
            wider = (clique for clique in cliques if clique & part == part and clique != free)
            exponent = sum((-1) ** (clique ^ part).bit_count() for clique in wider)
            parts[exponent < 0].extend([self.pattern(part)] * abs(exponent))
        lower = Quotient(product(parts[0]), product(parts[1]))
        if free not in cliques:
            return lower
        hidden = self._hidden_by(free)
        seen = sample.term(self.variables & ~hidden, 0, self.indicators & ~free)
        return Quotient(product([seen, lower]), summed(sample.symbols(hidden), lower))


class Factorization:
    """The joint of some variables, which hold their own indicators, as a chain in one order."""

    def __init__(
        self, sample: Sample, order: Sequence[int], is_recovered_apart: Callable[[Prob], object]
    ) -> None:
        self.is_recovered_apart = is_recovered_apart
        self.sample, self.order, self.variables = sample, order, mask_of(order)
        self.parents, earlier = [0] * len(sample.indicators), 0
        sample.budget.spend(len(order) ** 2 // 2)
        for variable in order:
            self.parents[variable] = sample.boundary(1 << variable, earlier)
            earlier |= 1 << variable
        self._factors: dict[int, Recovered | None] = {}

    @cached_property
    def children(self) -> list[int]:
        found = [0] * len(self.parents)
        for variable in self.order:
            for parent in members(self.parents[variable]):
                found[parent] |= 1 << variable
        return found

    def factor(self, variable: int) -> Recovered | None:
        """The variable's distribution given its parents."""
        if variable not in self._factors:
            found = self._weighted(variable)
            term = self.conditional(variable)
            if (found is None or found.pinned) and self.is_recovered_apart(term):
                found = Recovered(term)
            self._factors[variable] = found
        return self._factors[variable]

    def equal_to(self, term: Prob) -> Expr:
        """What a factor equals: itself, if it is recovered apart from this order."""
        factor = self.factor(self.sample.graph.index[term.outcomes[0].variable])
        return factor.formula if factor else term

    def conditional(self, variable: int, ones: int = 0) -> Prob:
        return self.sample.term(1 << variable, self.parents[variable], ones)

    def _weighted(self, variable: int) -> Recovered | None:
        sample, bit, parents = self.sample, 1 << variable, self.parents[variable]
        if sample.is_given(term := self.conditional(variable)):
            return Recovered(term)
        needed = sample.needed_by(parents | bit)
        below = reach(self.children, bit) ^ bit
        if needed & bit:
            return None
        if not needed & below:
            return Recovered(sample.term(bit, parents | needed, needed), needed & parents)
        weights = {k: w for k in members(below & sample.all_indicators) if (w := self.factor(k))}
        requires = {k: w.pinned | sample.needed_by(self.parents[k]) for k, w in weights.items()}

        def selected(fixed: Iterable[int]) -> int:
            return reduce(or_, (1 << k | requires[k] for k in fixed), needed)

        def biased(fixed: list[int]) -> int:
            """The indicators that are held at 1 and still descend from the variable, or are it."""
            sample.budget.spend(len(fixed) // 8)
            return selected(fixed) & reach(self.children, bit, ~mask_of(fixed))

        fixed = list(weights)
        while bias := biased(fixed):
            if bias & needed:
                return None
            fixed = [k for k in fixed if not requires[k] & bias]
        fixed = fewest(fixed, lambda fewer: not biased(fewer))
        ones, read = selected(fixed), neighbours(self.parents, mask_of(fixed))
        cases = sample.term(bit | parents | read | ones, 0, ones)
        weight = product(self.conditional(k, ones) for k in fixed)
        mass = summed(sample.symbols(read & ~(bit | parents | ones)), Quotient(cases, weight))
        return Recovered(Quotient(mass, summed(sample.symbols(bit), mass)), ones & parents)

    def by_factors(self, outcomes: int, given: int, ones: int) -> Expr | None:
        """The product of the factors that don't cancel."""
        free = reach(self.parents, outcomes | given) & ~given
        families = {v: self.parents[v] | 1 << v for v in members(free | given)}
        linked, used = outcomes, list[int]()
        while more := [v for v, family in families.items() if family & linked and v not in used]:
            used += more
            linked |= neighbours(self.parents, mask_of(more)) & free | mask_of(more) & free
        is_normalized = not mask_of(used) & given
        factors = []
        for variable in sorted(used, key=self.order.index, reverse=True):
            found = self.factor(variable)
            if found is None or found.pinned & ~(ones if is_normalized else ones & given):
                return None
            factors.append(self.conditional(variable))
        mass = summed(self.sample.symbols(linked & ~outcomes), product(factors))
        return mass if is_normalized else Quotient(mass, summed(self.sample.symbols(outcomes), mass))

    @property
    def ends_in_indicators(self) -> bool:
        indicators = self.variables & self.sample.all_indicators
        return mask_of(self.order[len(self.order) - indicators.bit_count() :]) == indicators

    def by_propensities(self) -> Expr | None:
        """The joint of all but the indicators, which come last: the complete cases over their chance."""
        indicators = self.variables & self.sample.all_indicators
        if not self.ends_in_indicators or not all(map(self.factor, members(indicators))):
            return None
        chance = product(self.conditional(k, indicators) for k in members(indicators))
        return Quotient(self.sample.term(self.variables, 0, indicators), chance)


def closed(indicators: Sequence[int], parents: Sequence[int], variables: int) -> int:
    """The variables with their ancestors and their indicators, and with those of these."""
    return reach([parents[v] | needed for v, needed in enumerate(indicators)], variables)
