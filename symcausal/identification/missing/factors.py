"""The conditionals of a missingness graph, from the cases in which their variables are seen.

The variables are put in an order, and each gets as parents the earlier ones that it depends on. A
conditional is read off the complete cases if no indicator that it needs descends from its variable (Mohan,
Pearl and Tian 2013). Otherwise those cases are weighted until none does (Bhattacharya et al. 2019). The
indicators' joint also follows from its odds ratios, where no colluding path prevents it (Nabi, Bhattacharya
and Shpitser 2020).
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from symcausal.base.errors import Budget
from symcausal.base.fewest import fewest
from symcausal.expr.binding import free_symbols, substitute
from symcausal.expr.nodes import (
    Event,
    Events,
    Expr,
    Prob,
    Quotient,
    Symbol,
    product,
    summed,
    terms_of,
    variables_of,
)
from symcausal.expr.sources import SEEN
from symcausal.graph.mixed import MixedGraph, mask_of, members, neighbours, reach
from symcausal.graph.separation import connected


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

    @cached_property
    def all_indicators(self) -> int:
        return self.needed_by(self.graph.everything)

    def needed_by(self, variables: int) -> int:
        return neighbours(self.indicators, variables)

    @cached_property
    def _held(self) -> tuple[int, int]:
        do = self.graph.mask(variables_of(self.context.do))
        return do | self.graph.mask(variables_of(self.context.given)), do

    def separated(self, first: int, second: int, given: int) -> bool:
        held, do = self._held
        self.budget.spend(len(self.graph.names))
        return not second or not connected(self.graph, first, given | held, do, goal=second) & second

    def boundary(self, variables: int, among: int) -> int:
        """Those that the variables depend on, given the others."""
        return mask_of(v for v in members(among) if not self.separated(variables, 1 << v, among ^ 1 << v))

    def symbols(self, variables: int) -> list[Symbol]:
        return list(map(Symbol, self.graph.names_in(variables)))

    def term(self, outcomes: int, given: int, ones: int) -> Prob:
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

    def by_odds_ratios(self, variables: int, ones: int) -> Expr | None:
        """The joint of the variables, which hold their own indicators."""
        indicators = variables & self.all_indicators
        free = indicators & ~ones
        hidden = {
            k: mask_of(v for v in members(variables) if self.indicators[v] >> k & 1) for k in members(free)
        }
        near = {k: self.boundary(1 << k, variables ^ 1 << k) for k in hidden}
        if any(near[k] & hidden[k] for k in hidden):
            return None
        ratios: dict[int, Expr] = {}  # for each set of indicators that may interact
        cliques = [1 << k for k in hidden]
        for clique in cliques:  # grows, so that each comes after its subsets
            unseen = mask_of(v for k in members(clique) for v in members(hidden[k]))
            rest = self.boundary(clique, variables & ~clique & ~unseen)
            rest |= self.needed_by(rest)
            odds = Quotient(
                self.term(clique, rest, indicators & ~clique), self.term(clique, rest, indicators)
            )
            lower = product(ratio for part, ratio in ratios.items() if not part & ~clique)
            self.budget.spend(50 * len(terms_of(lower)))
            if averaged := unseen & self.graph.mask(symbol.variable for symbol in free_symbols(lower)):
                seen = self.boundary(averaged, variables & ~unseen)
                seen |= self.needed_by(seen | averaged)
                lower = summed(
                    self.symbols(averaged), product([self.term(averaged, seen, indicators), lower])
                )
            ratios[clique] = Quotient(odds, lower) if clique & clique - 1 else odds
            cliques += (clique | 1 << k for k in hidden if 1 << k > clique and not clique & ~near[k])
        return product([self.term(variables, 0, indicators), *ratios.values()])


class Factorization:
    """The joint of some variables, which hold their own indicators, as a chain in one order."""

    def __init__(self, sample: Sample, order: Sequence[int]) -> None:
        self.sample, self.order, self.variables = sample, order, mask_of(order)
        self.parents = [0] * len(sample.indicators)
        self.children = [0] * len(sample.indicators)
        for position, variable in enumerate(order):
            self.parents[variable] = sample.boundary(1 << variable, mask_of(order[:position]))
            for parent in members(self.parents[variable]):
                self.children[parent] |= 1 << variable
        self._factors: dict[int, Recovered | None] = {}

    def factor(self, variable: int) -> Recovered | None:
        """The variable's distribution given its parents."""
        if variable not in self._factors:
            found = self._weighted(variable)
            if found is None or found.pinned:
                found = self._from_odds(variable) or found
            self._factors[variable] = found
        return self._factors[variable]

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
            return needed | mask_of(m for k in fixed for m in (k, *members(requires[k])))

        def biased(fixed: list[int]) -> int:
            """The indicators that are held at 1 and still descend from the variable, or are it."""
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

    def _from_odds(self, variable: int) -> Recovered | None:
        """A propensity from the joint of its own ancestors, which a colluder elsewhere doesn't harm."""
        sample, bit = self.sample, 1 << variable
        around = closed(sample.indicators, self.parents, bit)
        if around == self.variables or (joint := sample.by_odds_ratios(around, 0)) is None:
            return None
        mass = summed(sample.symbols(around & ~bit & ~self.parents[variable]), joint)
        return Recovered(Quotient(mass, summed(sample.symbols(bit), mass)))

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

    def by_propensities(self) -> Expr | None:
        """The joint of all but the indicators, which come last: the complete cases over their chance."""
        indicators = self.variables & self.sample.all_indicators
        if mask_of(self.order[len(self.order) - indicators.bit_count() :]) != indicators:
            return None
        if not all(map(self.factor, members(indicators))):
            return None
        chance = product(self.conditional(k, indicators) for k in members(indicators))
        return Quotient(self.sample.term(self.variables, 0, indicators), chance)


def closed(indicators: Sequence[int], parents: Sequence[int], variables: int) -> int:
    """The variables with their ancestors and their indicators, and with those of these."""
    return reach([parents[v] | needed for v, needed in enumerate(indicators)], variables)
