"""A query that the graph and the independencies leave open, from the assumed equations and inequalities."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from symcausal.base.errors import DividesByZero, LimitReached
from symcausal.expr.binding import without_means
from symcausal.expr.nodes import (
    Expectation,
    Expr,
    Prob,
    children,
    events_in,
    is_causal,
    map_children,
    variables_in,
    variables_of,
)
from symcausal.expr.sources import unprovided
from symcausal.identification.answers import Candidate
from symcausal.identification.equations.instruments import constants_in, error_terms
from symcausal.identification.equations.solver import Solver, Unsolved
from symcausal.identification.lemmas import Outline
from symcausal.kernel.setting import Setting
from symcausal.prover.prove import proves
from symcausal.rules.calculus import Calculus
from symcausal.rules.listed import as_sum_over_values
from symcausal.rules.means import by_linearity, in_means, means_in
from symcausal.rules.shorten import Shortener, size
from symcausal.rules.steps import everywhere


def has_unknown_term(query: Expr, setting: Setting) -> bool:
    """Whether the query has a coefficient or an error term of an assumption. Other constants are kept."""
    sides = (side for relation in setting.relations for side in (relation.left, relation.right))
    has_error = not setting.graph and not error_terms(setting).isdisjoint(variables_in(query))
    return has_error or not set(constants_in(query)).isdisjoint(constants_in(*sides))


@dataclass
class AssumedEquations:
    """`formula_of` identifies what needs no equation."""

    query: Expr
    setting: Setting
    sources: Sequence[Prob] | None
    formula_of: Callable[[Expr], Expr | None]
    _formulas: dict[Expr, Expr | None] = field(default_factory=dict)

    def formulas(self) -> Iterator[Candidate]:
        """Unproved formulas, the shortest first."""
        with suppress(Unsolved, LimitReached, DividesByZero):
            formula = self._solver(self._known).solved(self.query)
            tidy = everywhere(self._merged, formula)
            for found in dict.fromkeys([tidy if means_in(tidy) else self._shorter(tidy), formula]):
                yield Candidate(found, outline=self.outline)

    def outline(self) -> Outline:
        """Each unknown of the query in terms that need no equation, and then each of those identified."""
        solver, start = self._solver(lambda expr: self._known(expr) and expr), by_linearity(self.query)
        unknown = (
            part
            for part in _outermost(start)
            if has_unknown_term(part, self.setting) or not self._known(part)
        )
        try:
            lemmas = {part: solver.solved(part) for part in unknown}
        except (Unsolved, DividesByZero):  # they cancel
            lemmas = {start: solver.solved(start)}
        parts = (part for line in (start, *lemmas.values()) for part in _outermost(line))
        return Outline(start, {part: self._known(part) or part for part in parts} | lemmas)

    def _solver(self, known: Callable[[Expr], Expr | None]) -> Solver:
        graph = self.setting.graph
        hidden = (
            set(graph.names_in(graph.latent))
            if graph
            else set()
            if self.sources
            else error_terms(self.setting)
        )
        return Solver(self.setting, known, hidden)

    def _is_available(self, expr: Expr) -> bool:
        return not (unprovided(expr, self.sources) if self.sources else is_causal(expr))

    def _known(self, expr: Expr) -> Expr | None:
        if self._is_available(expr):
            return expr
        if expr not in self._formulas:
            formula = self.formula_of(expr)
            if formula is None and not self.setting.graph:
                guess = _as_observed(without_means(expr))
                formula = (
                    in_means(guess)
                    if self._is_available(guess) and proves(expr, guess, self.setting)
                    else None
                )
            self._formulas[expr] = formula
        return self._formulas[expr]

    def _shorter(self, expr: Expr) -> Expr:
        sums = without_means(expr)
        short = Shortener(Calculus(self.setting.bare), self._is_available, may_act=False)(sums)
        return in_means(short) if size(short) < size(sums) else expr

    def _merged(self, expr: Expr) -> Expr | None:
        """Summands that run through a variable's values, as fewer terms."""
        gathered = as_sum_over_values(expr, self.setting.domains)
        return None if gathered is None or (short := self._shorter(gathered)) == gathered else short


def _outermost(expr: Expr) -> list[Expr]:
    """The terms, means and constants that lie in no mean."""
    if isinstance(expr, Prob | Expectation) or constants_in(expr) == [expr]:
        return [expr]
    return [part for child in children(expr) for part in _outermost(child)]


def _as_observed(expr: Expr) -> Expr:
    """Each joint of potential outcomes among the units that got its treatments, as if those were random."""
    if not isinstance(expr, Prob):
        return map_children(expr, _as_observed)
    outcomes, given = (
        tuple(event._replace(world=()) for event in part) for part in (expr.outcomes, expr.given)
    )
    seen = variables_of(outcomes + given)
    return Prob(outcomes, given + tuple(e for e in dict.fromkeys(events_in(expr)) if e.variable not in seen))
