"""Changing a random model, one table at a time, until it meets some relations and independencies."""

from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import product

from symcausal.base import limits
from symcausal.base.errors import Budget
from symcausal.expr.assumptions import Relation, UnitRelation
from symcausal.expr.nodes import (
    INTERPRETED,
    Call,
    Expr,
    Independence,
    Number,
    Prob,
    Product,
    Quantity,
    variables_in,
    walk,
)
from symcausal.formats.models.network import Conditional, Network
from symcausal.kernel.positivity import positivity_under
from symcausal.kernel.setting import Setting
from symcausal.model.evaluate import Claim, Evaluator, Fixed, as_relation
from symcausal.model.functions import Arguments, Draw, Functions, with_rows
from symcausal.model.linear import Linear, LinearSystem, solved
from symcausal.model.numbers import Cell
from symcausal.model.sampling import numbered
from symcausal.model.tables import Table


class _LinearEvaluator(Evaluator):
    def _argument(self, expr: Expr, fixed: Fixed) -> Table:
        axes, cells, _ = super()._argument(expr, fixed)
        return Table(axes, [cell.held() if isinstance(cell, Linear) else cell for cell in cells])


def _cleared(claim: Claim) -> Claim:
    """`P(a|b) = 0.3` as `P(a,b) = 0.3 P(b)`, which is linear in every table."""
    match claim:
        case Relation(Prob(outcomes, given, do), sign, Number() as number) if given:
            return Relation(Prob(outcomes + given, (), do), sign, Product((number, Prob(given, (), do))))
    return claim


def unknown_functions(claim: Claim) -> list[str]:
    relation = as_relation(claim)
    calls = (node for side in (relation.left, relation.right) for node in walk(side) if type(node) is Call)
    return list(dict.fromkeys(call.name for call in calls if call.name not in INTERPRETED))


def states_a_zero(claim: Claim) -> bool:
    """Whether the claim rules out values that could be seen together. Monotonicity does not."""
    if isinstance(claim, Independence):
        return False
    # A shift like `Y(1) = Y(0) + 2` leaves the treated without the lowest value.
    is_shift = isinstance(claim, UnitRelation) and {type(claim.left), type(claim.right)} != {Quantity}
    return is_shift or not positivity_under([claim], True).is_full


def is_positive(setting: Setting) -> bool:
    return setting.positive and not any(map(states_a_zero, setting.relations))


class Fitting:
    """A model on its way to meeting some claims.

    `noise` gives the child of each noise variable. The functions named in `frozen` keep their tables.
    """

    def __init__(
        self,
        network: Network,
        noise: dict[str, str],
        draw: Draw,
        frozen: Container[str],
        positive: bool,
        budget: Budget,
    ) -> None:
        self.network, self.noise, self.draw, self.frozen = network, noise, draw, frozen
        self.positive, self.budget = positive, budget
        self.kept: list[Claim] = []  # solved already, and to stay so

    def meet(self, claims: Sequence[Claim]) -> bool:
        for _ in range(limits.FITTING_PASSES):
            solved_before = len(self.kept)
            for claim in claims:
                if not self._satisfies(claim):
                    if claim in self.kept or not any(self._attempts(claim)):
                        return False
                    self.kept.append(claim)
            if len(self.kept) == solved_before:
                self.network = _without_idle_noise(self.network, self.noise)
                return True
        return False

    def _satisfies(self, claim: Claim) -> bool:
        functions = Functions(self.draw)
        return Evaluator(self.network, self.budget, self.positive, None, functions).satisfies(claim)

    def _causes(self, claim: Claim) -> tuple[str, ...]:
        graph, relation = self.network.graph, as_relation(claim)
        return graph.names_in(graph.ancestors(graph.mask(variables_in(relation.left, relation.right))))

    def _attempts(self, claim: Claim) -> Iterator[bool]:
        functions = [name for name in unknown_functions(claim) if name not in self.frozen]
        for is_signed in (False, True) if functions else ():
            for names in [functions, *([name] for name in functions if len(functions) > 1)]:
                yield self._vary_functions(names, is_signed, claim)
        causes = self._causes(claim)
        for name, table in reversed([*self.network.tables.items()]):
            if name in causes and not table.is_deterministic:
                yield self._vary_table(name, claim)

    def _vary_table(self, name: str, claim: Claim) -> bool:
        system, (parents, rows) = LinearSystem(self.budget), self.network.tables[name]
        # The first values of a noise variable make its child constant, and so keep the model positive.
        needed = 0 if states_a_zero(claim) else len(self.network.values[self.noise.get(name, name)])
        may_vanish = range(needed, len(rows[0]))
        unknowns = [system.distribution(list(row), may_vanish) for row in rows]
        network = replace(self.network, tables={**self.network.tables, name: Conditional(parents, unknowns)})
        claims = [claim, *(other for other in self.kept if name in self._causes(other))]
        if solution := self._solve(system, network, Functions(self.draw), claims):
            table = Conditional(parents, [[solved(cell, solution) for cell in row] for row in unknowns])
            self.network = replace(network, tables={**network.tables, name: table})
        return bool(solution)

    def _vary_functions(self, names: list[str], is_signed: bool, claim: Claim) -> bool:
        system, draw = LinearSystem(self.budget), self.draw

        def unknown(name: str, arguments: Arguments) -> Cell:
            value = draw(name, arguments)
            if name not in names:
                return value
            if value > 0 and not is_signed:
                return system.unknown(value)
            return system.unknown(value + abs(value) + 1) + system.unknown(abs(value) + 1) * -1

        functions = Functions(unknown)
        claims = [claim, *(other for other in self.kept if set(names) & set(unknown_functions(other)))]
        if solution := self._solve(system, self.network, functions, claims):
            tables = {
                name: {arguments: solved(cell, solution) for arguments, cell in table.items()}
                for name, table in functions.tables.items()
            }
            self.draw = with_rows(tables, draw)
        return bool(solution)

    def _solve(
        self, system: LinearSystem, network: Network, functions: Functions, claims: list[Claim]
    ) -> list[Fraction] | None:
        evaluator = _LinearEvaluator(network, self.budget, self.positive, None, functions)
        with suppress(ZeroDivisionError, TypeError):  # the latter: an unknown beside an irrational number
            for claim in claims:
                for gap in evaluator.gaps(_cleared(claim)):
                    if not isinstance(gap, Linear | Fraction | int):
                        return None
                    system.require(gap, as_relation(claim).sign)
            return system.solve()
        return None


def _without_idle_noise(network: Network, noise: dict[str, str]) -> Network:
    values, tables = dict(network.values), dict(network.tables)
    for name, child in noise.items():
        if not all(chances := tables[name].rows[0]):
            parents, rows = tables[child]
            settings = product(range(len(rows) // len(chances)), chances)
            tables[child] = Conditional(parents, [r for r, (_, p) in zip(rows, settings, strict=True) if p])
            tables[name] = Conditional((), [list(filter(None, chances))])
            values[name] = numbered(len(tables[name].rows[0]))
    return replace(network, values=values, tables=tables)
