"""Ways to bring two sides to one normal form: how to rewrite them first, and on which graph."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import product
from typing import NamedTuple

from symcausal.base import limits
from symcausal.base.allowance import charge
from symcausal.base.errors import Budget, DividesByZero, LimitReached
from symcausal.expr.assumptions import Comparison
from symcausal.expr.nodes import Expr, Prob, is_causal, is_counterfactual, variables_in, variables_of
from symcausal.expr.worlds import written_events
from symcausal.kernel.elimination import by_normal_form
from symcausal.kernel.ground import GroundNormalizer
from symcausal.kernel.normal import work_budget
from symcausal.kernel.rewritings import exchanged, multiplied_out, without_idle_conditions, written_out
from symcausal.kernel.setting import Setting
from symcausal.kernel.structures import Structure, in_contexts, projected, stated, thinned, with_zeros
from symcausal.kernel.theorem import Theorem, by_cases, congruent, reflexive, symmetric, transitive
from symcausal.prover.closure import closure
from symcausal.prover.consistency import treatment_graph
from symcausal.prover.joints import Rewriter, rewriters
from symcausal.prover.orders import factorizations, fitting_part


class Sides(NamedTuple):
    """A rewriting of each side of a claim."""

    left: Theorem
    right: Theorem

    @property
    def ends(self) -> tuple[Expr, Expr]:
        return self.left.right, self.right.right

    def then(self, rewrite: Callable[[Expr], Theorem]) -> "Sides":
        return Sides(*(transitive(side, rewrite(side.right)) for side in self))

    def conclude(self, theorem: Theorem | None) -> Theorem | None:
        """The claim, from a theorem about the rewritten sides."""
        if theorem is None or all(side.left is side.right for side in self):
            return theorem
        return symmetric(transitive(self.right, symmetric(transitive(self.left, theorem))))


def as_written(left: Expr, right: Expr) -> Sides:
    return Sides(reflexive(left), reflexive(right))


class Search:
    """For a proof by the laws of probability, a graph and independencies, `with_values` or without."""

    def __init__(
        self, setting: Setting, sign: Comparison, budget: Budget, with_values: Budget | None
    ) -> None:
        self.setting, self.sign, self.budget, self.with_values = setting, sign, budget, with_values

    def proof(self, sides: Sides) -> Theorem | None:
        proofs = (
            attempt.conclude(self.on(structure, *attempt.ends))
            for attempt, structure in self._attempts(sides)
        )
        return next(filter(None, proofs), None)

    def on(self, structure: Structure, left: Expr, right: Expr) -> Theorem | None:
        def compare(first: Expr, second: Expr, structure: Structure, budget: Budget) -> Theorem | None:
            return by_normal_form(first, self.sign, second, structure, self.setting.positivity, budget)

        if isinstance(structure.normalizer, GroundNormalizer):
            return self.by_case(structure, left, right, compare)
        # The many settings that are tried on one step repeat the same failures. A remembered one takes no
        # time, but counts for the same work, so that the searches go just as far.
        setting, budget = self.setting, self.with_values or self.budget
        charge(len(setting.domains.declared) // 16)  # they are part of the key below
        values = self.with_values and (setting.domains.binary, *setting.domains.declared.items())
        attempt = left, self.sign, right, structure.normalizer.key, values, setting.positivity.is_full
        failures: dict[object, tuple[int, bool]] = setting.shared.setdefault("failures", {})
        work, is_finished = failures.get(attempt, (0, False))
        if is_finished or work > budget.left:
            budget.spend(work)
            return None
        before = budget.left
        try:
            if theorem := self.by_case(structure, left, right, compare):
                return theorem
        except LimitReached:
            if values and budget.left < 0:
                failures[attempt] = before - budget.left, False
            raise
        # Without values, the first try leaves normal forms that make the next ones cheaper.
        failures[attempt] = (before - budget.left, True) if values or attempt in failures else (0, False)
        return None

    def by_case(
        self,
        structure: Structure,
        left: Expr,
        right: Expr,
        prove_case: Callable[[Expr, Expr, Structure, Budget], Theorem | None],
    ) -> Theorem | None:
        domains, budget = self.setting.domains, self.with_values
        charge(limits.ATTEMPT_WORK)
        if budget is None:
            return prove_case(left, right, structure.reused_in(self.setting), self.budget)
        ground = structure.with_values(domains)
        return by_cases(
            left, self.sign, right, domains, lambda a, b: prove_case(a, b, ground, budget), budget
        )

    def _attempts(self, sides: Sides) -> Iterator[tuple[Sides, Structure]]:
        setting, graph = self.setting, self.setting.graph
        if (
            graph
            and self.with_values
            and not graph.index.keys() <= set(variables := variables_in(*sides.ends))
        ):
            # Every variable that is summed out by value doubles the work, so hide the unmentioned ones.
            yield sides, projected(graph, variables)
        if (
            self.with_values
            and closure(setting).statements
            and not (setting.potential or is_causal(*sides.ends))
        ):
            first = next(factorizations(setting, sides.ends, self.budget), None)
            if first and self._is_false_on_part(
                first, sides
            ):  # far cheaper than a whole joint, value by value
                return
        yield sides, stated(setting)
        if setting.potential and (structure := in_contexts(setting)):
            yield sides, structure
        if setting.relations and (structure := with_zeros(setting)):
            yield sides, structure
        yield from self._with_independencies(sides)
        if graph and self.sign != "=":  # a graph's sums can hide that one event lies inside another
            yield sides, stated(setting.bare)
        needs_consistency = (not graph or self.sign != "=") and (
            is_counterfactual(*sides.ends) or (self.sign != "=" and is_causal(*sides.ends))
        )
        if needs_consistency and (structure := treatment_graph(*sides.ends)):
            yield sides, structure
        if setting.potential or needs_consistency:
            for observed in self._in_observed_terms(sides):
                yield observed, stated(setting)
                yield from self._with_independencies(observed)

    def _in_observed_terms(self, sides: Sides) -> Iterator[Sides]:
        for start in self._with_treatments_written_out(sides):
            joints = start.then(self.multiplied_out)
            found: tuple[dict[Expr, Theorem], ...] = ({}, {})
            tried: set[tuple[Theorem, ...]] = set()
            for rewriter in rewriters(self.setting, self.budget):
                for side, forms in zip(joints, found, strict=True):
                    new = self._twice(rewriter, rewriter.after(side))
                    forms.setdefault(new.right, new)
                for pair in product(*(forms.values() for forms in found)):
                    if pair not in tried:
                        tried.add(pair)
                        yield Sides(*pair)

    def _twice(self, rewriter: Rewriter, first: Theorem) -> Theorem:
        """What the first pass frees from a sum, a second can rewrite."""
        if not (self.setting.potential and is_causal(first.right)):
            return first
        return transitive(first, rewriter.after(self.multiplied_out(first.right)))

    def multiplied_out(self, expr: Expr) -> Theorem:
        known: dict[object, Theorem] = self.setting.shared
        if expr not in known:
            known[expr] = multiplied_out(expr, self.budget)
        return known[expr]

    def _with_treatments_written_out(self, sides: Sides) -> Iterator[Sides]:
        yield sides
        domains = self.setting.domains
        treatments = {event.variable for claim in self.setting.potential for event in written_events(claim)}
        if any(map(domains.of, treatments)):
            budget = work_budget(limits.QUICK_DOMAIN_WORK)
            yield sides.then(lambda side: written_out(side, treatments, domains, budget))

    def _with_independencies(self, sides: Sides) -> Iterator[tuple[Sides, Structure]]:
        setting = self.setting
        if not (setting.assumptions or setting.relations) or not closure(setting).statements:
            return
        graphoid, graph = closure(setting), setting.graph
        if graph:
            sides = sides.then(lambda side: congruent(side, self._as_observation))
        pairs, reduced = [sides], sides.then(self.with_fewer_conditions)
        if reduced.ends != sides.ends:
            pairs.append(reduced)
            yield reduced, stated(setting)
        if not is_counterfactual(*sides.ends) and (structure := thinned(graph, graphoid)):
            yield from ((pair, structure) for pair in pairs)
        for position, structure in enumerate(factorizations(setting, sides.ends, self.budget)):
            yield from ((pair, structure) for pair in pairs)
            if position < limits.ORDERS_PROBED and self._is_false_on_part(structure, reduced):
                return

    def _is_false_on_part(self, structure: Structure, sides: Sides) -> bool:
        """Whether the claim fails even on a part of this graph that has all the assumed independencies."""
        graph = structure.normalizer.graph
        if self.setting.graph or self.sign != "=" or not graph:
            return False
        part = stated(Setting(fitting_part(graph, closure(self.setting), self.budget)))
        with suppress(DividesByZero):  # a denominator may need an edge that the part lacks
            return not self.on(part, *sides.ends)
        return False

    def with_fewer_conditions(self, expr: Expr) -> Theorem:
        return congruent(expr, lambda term: without_idle_conditions(term, closure(self.setting)))

    def _as_observation(self, term: Prob) -> Theorem | None:
        """Assumptions speak of observed terms, so write as one each effect that the graph makes one."""
        graph = self.setting.graph
        if not (
            graph and term.do and term.is_simple and graph.index.keys() >= set(variables_of(term.events))
        ):
            return None
        seen, do = (graph.mask(variables_of(events)) for events in (term.outcomes + term.given, term.do))
        causes = graph.names_in(graph.ancestors(seen, do))
        observed = Prob(term.outcomes, (*term.given, *(e for e in term.do if e.variable in causes)))
        return exchanged(term, observed, self.setting, self.budget)
