"""A query that the graph and the independencies leave open, from the assumed equations and inequalities."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache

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


def solved_formulas(
    query: Expr, setting: Setting, sources: Sequence[Prob] | None, formula_of: Callable[[Expr], Expr | None]
) -> Iterator[Candidate]:
    """Unproved formulas, the shortest first. `formula_of` identifies what needs no equation."""
    graph = setting.graph
    hidden = set(graph.names_in(graph.latent)) if graph else set() if sources else error_terms(setting)

    def is_available(term: Prob) -> bool:
        return not (unprovided(term, sources) if sources else is_causal(term))

    @cache
    def known(expr: Expr) -> Expr | None:
        if not is_causal(expr) and not (sources and unprovided(expr, sources)):
            return expr
        if (formula := formula_of(expr)) is None and not graph:
            guess = _as_observed(without_means(expr))
            is_right = not (sources and unprovided(guess, sources)) and proves(expr, guess, setting)
            return in_means(guess) if is_right else None
        return formula

    def shorter(expr: Expr) -> Expr:
        shorten = Shortener(Calculus(setting.bare), is_available, may_act=False)
        sums = without_means(expr)
        return in_means(short) if size(short := shorten(sums)) < size(sums) else expr

    def merged(expr: Expr) -> Expr | None:
        """Summands that run through a variable's values, as fewer terms."""
        gathered = as_sum_over_values(expr, setting.domains)
        return None if gathered is None or (short := shorter(gathered)) == gathered else short

    def outline() -> Outline:
        """Each unknown of the query in terms that need no equation, and then each of those identified."""
        solver = Solver(setting, lambda expr: known(expr) and expr, hidden)
        start, lemmas = by_linearity(query), dict[Expr, Expr]()
        try:
            parts = (node for node in _outermost(start) if has_unknown_term(node, setting) or not known(node))
            lemmas |= {part: solver.solved(part) for part in parts}
        except (Unsolved, DividesByZero):  # they cancel
            lemmas = {start: solver.solved(start)}
        return Outline(
            start,
            {part: known(part) or part for line in (start, *lemmas.values()) for part in _outermost(line)}
            | lemmas,
        )

    with suppress(Unsolved, LimitReached, DividesByZero):
        formula = Solver(setting, known, hidden).solved(query)
        tidy = everywhere(merged, formula)
        for found in dict.fromkeys([tidy if means_in(tidy) else shorter(tidy), formula]):
            yield Candidate(found, outline=outline)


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
