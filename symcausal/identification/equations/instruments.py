"""Equations for the coefficients of an equation that holds for every unit.

Both sides have the same mean, and the same covariance with any variable. That of the error term is zero for
an instrument, and the kernel says which variables are.
"""

from collections.abc import Callable, Container, Iterator
from functools import partial

from symcausal.base import limits
from symcausal.expr.assumptions import UnitRelation
from symcausal.expr.binding import free_symbols, outcomes_in
from symcausal.expr.nodes import (
    ONE,
    ZERO,
    Addition,
    Call,
    Event,
    Events,
    Expectation,
    Expr,
    Negation,
    Outcome,
    Quantity,
    generic_event,
    product,
    signed_terms,
    variables_in,
    walk,
)
from symcausal.expr.worlds import variables_named
from symcausal.kernel.setting import Setting
from symcausal.kernel.units import solutions, substituted
from symcausal.prover.prove import proves
from symcausal.rules.blocks import flatten, fraction
from symcausal.rules.summands import summands_of

Combination = list[tuple[Expr, Expr]]  # coefficients and quantities, whose products add to zero


def constants_in(*expressions: Expr) -> list[Call]:
    nodes = (node for expr in expressions for node in walk(expr))
    return [node for node in nodes if isinstance(node, Call) and not (node.arguments or node.is_fixed)]


def error_terms(setting: Setting) -> set[str]:
    """With no graph to say what is latent: the variables that end an equation with coefficients."""
    units = (r for r in setting.relations if isinstance(r, UnitRelation) and constants_in(r.right))
    ends = ([*signed_terms(unit.right)][-1][1] for unit in units if unit.sign == "=")
    return {
        end.value.variable for end in ends if isinstance(end, Quantity) and isinstance(end.value, Outcome)
    }


def moment_equations(unit: UnitRelation, setting: Setting, hidden: Container[str]) -> Iterator[Combination]:
    parts = _as_observed(unit)
    if not parts:
        return
    named = variables_in(*(random for _, random in parts))
    errors = [
        random for _, random in parts if any(o.world or o.variable in hidden for o in outcomes_in(random))
    ]
    for measure in _measures(named, setting, hidden):
        if all(proves(measure(error), ZERO, setting) for error in errors):
            quantities = ((weight, measure(random)) for weight, random in parts if random not in errors)
            yield [(weight, size) for weight, size in quantities if not proves(size, ZERO, setting)]
    yield [(weight, Expectation(random)) for weight, random in parts]


def _as_observed(unit: UnitRelation) -> Combination:
    """The equation for the units as they are: `Y(x) = b x + U` says that `Y = b X + U`."""
    gap: Expr = Addition((unit.left, Negation(unit.right)))
    for pattern in [pattern for pattern in solutions(unit) if free_symbols(Quantity(pattern))][:1]:
        observed = Quantity(Outcome(pattern.variable))
        gap = Addition((observed, Negation(substituted(observed, unit, pattern, {}, True).right)))
    parts: Combination = []
    for is_negative, summand in summands_of(gap) if unit.sign == "=" and not free_symbols(gap) else ():
        block = flatten(summand)
        weight, random = (
            fraction(*([item for item in side if bool(outcomes_in(item)) == varies] for side in block[1:]))
            for varies in (False, True)
        )
        parts.append((Negation(weight) if is_negative else weight, random))
    return parts


def _measures(named: list[str], setting: Setting, hidden: Container[str]) -> Iterator[Callable[[Expr], Expr]]:
    """Linear measures of how a quantity goes with a variable, the plainest first."""
    graph = setting.graph
    mentioned = [*named, *setting.assumed_variables, *variables_in(*(r.left for r in setting.relations))]
    if graph:  # an instrument needn't cause the treatment, so the children of its causes count too
        causes = graph.ancestors(graph.mask(named))
        mentioned += [*graph.names_in(causes)[::-1], *graph.names_in(graph.descendants(causes))]
    names = [name for name in dict.fromkeys(mentioned) if name not in hidden][: limits.INSTRUMENTS_TRIED]
    for name in names:
        yield partial(_covariance, name, (), setting)
    for name in names:
        sets = [variables_named(claim._replace(x=(), y=())) for claim in setting.assumptions]
        if graph:
            before = graph.everything & ~graph.descendants(graph.mask([name]))
            sets += [
                list(graph.names_in(part)) for part in (graph.parents[graph.index[name]], before & causes)
            ]
        kept = (tuple(other for other in each if other != name and other not in hidden) for each in sets)
        for given in filter(None, dict.fromkeys(kept)):
            yield partial(_covariance, name, tuple(map(generic_event, given)), setting)
    yield Expectation
    for name in names if not graph else ():
        yield partial(_cross_moment, name)


def _covariance(name: str, given: Events, setting: Setting, quantity: Expr) -> Expr:
    """For a variable with two values, the difference that it makes to the mean."""
    if quantity == ONE:
        return ZERO
    if len(values := setting.domains.of(name) or ()) == 2:
        low, high = (Expectation(quantity, (Event(name, value), *given)) for value in values)
        return Addition((high, Negation(low)))
    other = Quantity(Outcome(name))
    means = product([Expectation(quantity, given), Expectation(other, given)])
    return Addition((Expectation(product([quantity, other]), given), Negation(means)))


def _cross_moment(name: str, quantity: Expr) -> Expr:
    return Expectation(product([*[quantity] * (quantity != ONE), Quantity(Outcome(name))]))
