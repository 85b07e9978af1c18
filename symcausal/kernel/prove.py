"""The one function that decides that an equation holds."""

from collections.abc import Iterator
from itertools import product

from symcausal import limits
from symcausal.errors import Budget, LimitReached
from symcausal.expr.binding import free_symbols, substitute
from symcausal.expr.nodes import Expr, Prob, is_counterfactual, map_children, variables_in, variables_of
from symcausal.graph.mixed import MixedGraph
from symcausal.kernel.graphoid import Graphoid
from symcausal.kernel.ground import GroundNormalizer
from symcausal.kernel.normal import Normalizer, work_budget
from symcausal.kernel.setting import Setting


def prove(left: Expr, right: Expr, setting: Setting, domain_work: int = limits.KERNEL_WORK) -> bool:
    """True only if the sides agree in every model of the setting, wherever both are defined.

    False means that no proof was found. `LimitReached` means that the search for one was cut short.
    Writing sums out over declared domains is exponential, so it has its own budget, `domain_work`.
    """
    budget = work_budget()
    if setting.normalizer.equal(left, right, budget):
        return True
    attempts = [(left, right, setting.graph, True)]
    for attempt in _attempts_with_assumptions(left, right, setting):
        first, second, graph, is_causal = attempt
        if Normalizer(graph, is_causal).equal(first, second, budget):
            return True
        attempts.append(attempt)
    if not setting.domains or not domain_work:
        return False
    budget = work_budget(domain_work)
    return any(
        _equal_at_every_value(first, second, GroundNormalizer(graph, is_causal, setting.domains), budget)
        for first, second, graph, is_causal in attempts
    )


def proves(left: Expr, right: Expr, setting: Setting) -> bool:
    """`prove` for searches, which move on when a limit is reached."""
    try:
        return prove(left, right, setting, limits.QUICK_DOMAIN_WORK)
    except LimitReached:
        return False


def _attempts_with_assumptions(
    left: Expr, right: Expr, setting: Setting
) -> Iterator[tuple[Expr, Expr, MixedGraph | None, bool]]:
    """Equivalent equations, each with a graph that fits every model of the setting, and whether causally."""
    if not setting.assumptions:
        return
    graphoid, graph = setting.graphoid, setting.graph
    pairs = [(left, right)]
    reduced = (_without_idle_conditions(left, graphoid), _without_idle_conditions(right, graphoid))
    if reduced != (left, right):
        pairs.append(reduced)
        yield *reduced, graph, True
    if graph and not is_counterfactual(left, right):
        yield from ((*pair, _without_idle_edges(graph, graphoid), True) for pair in pairs)
    for factorization in graphoid.factorizations(variables_in(left, right)):
        yield from ((*pair, factorization, False) for pair in pairs)


def _without_idle_conditions(expr: Expr, graphoid: Graphoid) -> Expr:
    if not isinstance(expr, Prob):
        return map_children(expr, lambda child: _without_idle_conditions(child, graphoid))
    if expr.do or not expr.is_simple:
        return expr
    kept = graphoid.relevant(variables_of(expr.outcomes), variables_of(expr.given))
    return Prob(expr.outcomes, tuple(event for event in expr.given if event.variable in kept))


def _without_idle_edges(graph: MixedGraph, graphoid: Graphoid) -> MixedGraph:
    """An unconfounded variable's table is its observed conditional, so it ignores what that ignores.

    This fixes every intervention, but not the counterfactuals.
    """
    edges = []
    for variable, name in enumerate(graph.names):
        parents = graph.names_in(graph.parents[variable])
        edges += [
            (parent, name)
            for parent in (parents if graph.siblings[variable] else graphoid.relevant([name], parents))
        ]
    return graph.with_edges(edges, graph.bidirected)


def _equal_at_every_value(left: Expr, right: Expr, normalizer: GroundNormalizer, budget: Budget) -> bool:
    declared = normalizer.domains.declared_among(free_symbols(left, right))
    cases = 0
    for chosen in product(*declared.values()):
        budget.spend(20)
        values = dict(zip(declared, chosen, strict=True))
        if len({(symbol.variable, value) for symbol, value in values.items()}) == len(values):
            cases += 1
            if not normalizer.equal(substitute(left, values), substitute(right, values), budget):
                return False
    if not cases:
        raise LimitReached("a variable has more free symbols than values, so they can't all differ")
    return True
