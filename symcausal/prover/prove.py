"""The one function that decides that an equation holds."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import product

from symcausal.base import limits
from symcausal.base.errors import Budget, DividesByZero, LimitReached
from symcausal.expr.binding import free_symbols, substitute, without_means
from symcausal.expr.nodes import (
    Expr,
    Independence,
    Prob,
    Sum,
    addition,
    is_causal,
    is_counterfactual,
    map_children,
    summed,
    variables_in,
    variables_of,
)
from symcausal.expr.worlds import cases, factorization, written_events
from symcausal.graph.mixed import MixedGraph
from symcausal.graph.projection import project
from symcausal.kernel.forms import Form
from symcausal.kernel.graphoid import Graphoid
from symcausal.kernel.ground import GroundNormalizer
from symcausal.kernel.normal import Normalizer, work_budget
from symcausal.kernel.potential import treatment_graph
from symcausal.kernel.readback import in_joints
from symcausal.kernel.setting import Setting

# An equivalent equation, a graph that fits every model of the setting, and whether it fits causally.
Attempt = tuple[Expr, Expr, MixedGraph | None, bool]


def prove(left: Expr, right: Expr, setting: Setting, domain_work: int = limits.KERNEL_WORK) -> bool:
    """True only if the sides agree in every model of the setting, wherever both are defined.

    False means that no proof was found. `LimitReached` means that the search for one was cut short.
    Writing sums out over declared domains is exponential, so it has its own budget, `domain_work`.
    """
    budget = work_budget()
    if setting.normalizer.equal(left, right, budget):
        return True
    attempts = [(left, right, setting.graph, True)]
    for attempt in _other_attempts(left, right, setting, budget):
        first, second, graph, causally = attempt
        if Normalizer(graph, causally).equal(first, second, budget):
            return True
        attempts.append(attempt)
    if not setting.domains:
        return False
    # Every variable that is summed out by value doubles the work, so first hide those that aren't mentioned.
    graph = setting.graph
    if graph and (shown := graph.mask(graph.index.keys() & variables_in(left, right))) != graph.everything:
        attempts.insert(0, (left, right, project(graph, shown), True))
    budget = work_budget(domain_work)
    return any(
        _equal_at_every_value(first, second, GroundNormalizer(graph, causally, setting.domains), budget)
        for first, second, graph, causally in attempts
    )


def proves(left: Expr, right: Expr, setting: Setting) -> bool:
    """`prove` for searches, which move on when a limit is reached."""
    try:
        return prove(left, right, setting, limits.QUICK_DOMAIN_WORK)
    except (LimitReached, DividesByZero):
        return False


def proves_without_consistency(left: Expr, right: Expr, setting: Setting) -> bool:
    """`proves` by the laws of probability alone, with each potential outcome a variable of its own."""
    try:
        if setting.bare.normalizer.equal(left, right, work_budget()):
            return True
        normalizer, budget = (
            GroundNormalizer(None, True, setting.domains),
            work_budget(limits.QUICK_DOMAIN_WORK),
        )
        return bool(setting.domains) and _equal_at_every_value(left, right, normalizer, budget)
    except (LimitReached, DividesByZero):
        return False


def term_forms(term: Prob, setting: Setting) -> Iterator[Form]:
    """Normal forms of a term. Two terms that share one are equal, even where their symbols coincide."""
    normalizer, claims = setting.normalizer, setting.potential
    normalizer.algebra.budget = budget = work_budget()
    with suppress(DividesByZero):
        yield normalizer.form(term)
        if claims or not setting.graph:
            for rewriter in setting.rewriters(budget):
                yield normalizer.form(in_joints(term, rewriter.joint, budget))


def proves_independence(claim: Independence, setting: Setting) -> bool:
    """`proves` for a statement, which may be about potential outcomes."""
    if claim.is_plain:
        return proves(*claim.equation(), setting)
    try:
        return all(proves(*equation, setting) for equation in equations_of(claim, setting))
    except LimitReached:
        return False


def equations_of(claim: Independence, setting: Setting) -> Iterator[tuple[Expr, Expr]]:
    """Equations that all hold just when the statement does."""
    for number, case in enumerate(cases(claim)):
        if number == limits.INDEPENDENCE_CASES:
            raise LimitReached(f"an independence with more than {limits.INDEPENDENCE_CASES} cases")
        equation = factorization(*case)
        counts = Counter(symbol.variable for symbol in free_symbols(*equation))
        if all(count <= len(setting.domains.of(name) or range(count)) for name, count in counts.items()):
            yield equation


def _other_attempts(left: Expr, right: Expr, setting: Setting, budget: Budget) -> Iterator[Attempt]:
    yield from _attempts_with_assumptions(left, right, setting)
    needs_consistency = not setting.graph and is_counterfactual(left, right)
    if needs_consistency and (graph := treatment_graph(left, right)):
        yield left, right, graph, True
    if not (setting.potential or needs_consistency):
        return
    for sides in _with_treatments_written_out(left, right, setting):
        lefts: list[Expr] = []
        rights: list[Expr] = []
        for rewriter in setting.rewriters(budget):
            tried = set(product(lefts, rights))
            for side, found in zip(sides, (lefts, rights), strict=True):
                new = in_joints(side, rewriter.joint, budget)
                # What the first pass frees from a sum, a second can rewrite.
                if setting.potential and is_causal(new):
                    new = in_joints(new, rewriter.joint, budget)
                found += [] if new in found else [new]
            for first, second in (pair for pair in product(lefts, rights) if pair not in tried):
                yield first, second, setting.graph, True
                yield from _attempts_with_assumptions(first, second, setting)


def _with_treatments_written_out(left: Expr, right: Expr, setting: Setting) -> Iterator[tuple[Expr, Expr]]:
    """The equation, then the same with its sums over declared treatments as additions."""
    yield left, right
    treatments = {event.variable for claim in setting.potential for event in written_events(claim)}
    budget = work_budget(limits.QUICK_DOMAIN_WORK)

    def written_out(expr: Expr) -> Expr:
        budget.spend(1)
        if not isinstance(expr, Sum):
            return map_children(expr, written_out)
        declared = setting.domains.declared_among(s for s in expr.symbols if s.variable in treatments)
        bodies = (
            substitute(expr.body, dict(zip(declared, own, strict=True)))
            for own in product(*declared.values())
        )
        return summed((s for s in expr.symbols if s not in declared), addition(map(written_out, bodies)))

    if any(map(setting.domains.of, treatments)):
        yield written_out(without_means(left)), written_out(without_means(right))


def _attempts_with_assumptions(left: Expr, right: Expr, setting: Setting) -> Iterator[Attempt]:
    if not setting.assumptions or not setting.graphoid.statements:
        return
    graphoid, graph = setting.graphoid, setting.graph
    if graph:
        left, right = (_with_fewer_actions(side, graph, setting.normalizer) for side in (left, right))
    pairs = [(left, right)]
    reduced = (_without_idle_conditions(left, graphoid), _without_idle_conditions(right, graphoid))
    if reduced != (left, right):
        pairs.append(reduced)
        yield *reduced, graph, True
    if graph and not is_counterfactual(left, right):
        yield from ((*pair, without_idle_edges(graph, graphoid), True) for pair in pairs)
    for factorized in graphoid.factorizations(variables_in(left, right)):
        yield from ((*pair, factorized, False) for pair in pairs)


def _with_fewer_actions(expr: Expr, graph: MixedGraph, normalizer: Normalizer) -> Expr:
    """Assumptions speak of observed terms, so write as one each effect that the graph makes one."""
    if not isinstance(expr, Prob):
        return map_children(expr, lambda child: _with_fewer_actions(child, graph, normalizer))
    if not expr.do or not expr.is_simple:
        return expr
    seen, do = (graph.mask(variables_of(own)) for own in (expr.outcomes + expr.given, expr.do))
    causes = graph.names_in(graph.ancestors(seen, do))
    observed = Prob(expr.outcomes, (*expr.given, *(e for e in expr.do if e.variable in causes)))
    return observed if normalizer.form(observed) == normalizer.form(expr) else expr


def _without_idle_conditions(expr: Expr, graphoid: Graphoid) -> Expr:
    if not isinstance(expr, Prob):
        return map_children(expr, lambda child: _without_idle_conditions(child, graphoid))
    if expr.do or not expr.is_simple:
        return expr
    kept = graphoid.relevant(variables_of(expr.outcomes), variables_of(expr.given))
    return Prob(expr.outcomes, tuple(event for event in expr.given if event.variable in kept))


def without_idle_edges(graph: MixedGraph, graphoid: Graphoid) -> MixedGraph:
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
