"""Graphs on which every model of some hypotheses factorizes, so that normal forms may be taken on them."""

from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

from symcausal.base import limits
from symcausal.expr.binding import without_means
from symcausal.expr.domains import Domains
from symcausal.expr.nodes import Expr, Outcome, own_events, terms_of, variables_in
from symcausal.expr.worlds import with_subscripts
from symcausal.graph.mixed import CycleError, Edge, MixedGraph
from symcausal.graph.projection import project
from symcausal.kernel.graphoid import Graphoid
from symcausal.kernel.ground import GroundNormalizer
from symcausal.kernel.normal import Normalizer, Reach
from symcausal.kernel.setting import Setting
from symcausal.kernel.theorem import Grounds, Unsound, declared_values, joined

# A variable, and the variables that are set in a world in which it is evaluated.
Evaluation = tuple[str, frozenset[str]]


class Structure(NamedTuple):
    """A way to take normal forms, and what it rests on. Only this package makes one."""

    normalizer: Normalizer
    basis: Grounds = Grounds()
    evaluations: frozenset[Evaluation] | None = None  # all that it is valid for, if it is limited

    def with_values(self, domains: Domains) -> "Structure":
        return self._replace(
            normalizer=GroundNormalizer(self.normalizer.graph, self.normalizer.reach, domains)
        )

    def reused_in(self, setting: Setting) -> "Structure":
        is_own = self.normalizer is setting.normalizer
        return self if is_own else self._replace(normalizer=setting.reused(self.normalizer))

    def admit(self, *expressions: Expr) -> None:
        if self.evaluations is not None and not self.evaluations.issuperset(_evaluations(expressions)):
            raise Unsound("a graph of treatments is used for other worlds than it was made for")

    @property
    def grounds(self) -> Grounds:
        if isinstance(self.normalizer, GroundNormalizer):
            return joined(self.basis, declared_values(self.normalizer.used, self.normalizer.domains))
        return self.basis


def stated(setting: Setting) -> Structure:
    return Structure(setting.normalizer, Grounds(graph=setting.graph))


def projected(graph: MixedGraph, variables: Iterable[str]) -> Structure:
    """The graph with its other variables hidden."""
    return Structure(
        Normalizer(project(graph, graph.mask(graph.index.keys() & variables))), Grounds(graph=graph)
    )


def factorized(graphoid: Graphoid, order: Sequence[str]) -> Structure:
    """The chain rule in this order, with each variable's idle conditions dropped."""
    edges, support = graphoid.edges_in_order(order)
    return Structure(Normalizer(MixedGraph(order, edges), Reach.OBSERVATIONS), graphoid.grounds(support))


def thinned(graph: MixedGraph | None, graphoid: Graphoid) -> Structure | None:
    if not graph or not graphoid.is_positive:
        return None
    thin, support = without_idle_edges(graph, graphoid)
    return Structure(Normalizer(thin, Reach.INTERVENTIONS), graphoid.grounds(support)._replace(graph=graph))


def without_idle_edges(graph: MixedGraph, graphoid: Graphoid) -> tuple[MixedGraph, int]:
    """An unconfounded variable's table is its observed conditional, so it ignores what that ignores.

    This fixes every intervention, but not the counterfactuals. The int is the graphoid's support for it.
    """
    edges: list[Edge] = []
    support = 0
    for variable, name in enumerate(graph.names):
        parents = graph.names_in(graph.parents[variable])
        kept, used = (parents, 0) if graph.siblings[variable] else graphoid.reduced([name], parents)
        edges += [(parent, name) for parent in kept]
        support |= used
    return graph.with_edges(edges, graph.bidirected), support


def of_treatments(*expressions: Expr) -> Structure | None:
    """A graph that says nothing but consistency: all is confounded, and subscripts are parents.

    Any model gives the expressions the values that one with this graph does: let each variable's mechanism
    be its potential outcome, with all its parents set. That needs every world in which a variable is
    evaluated to set only parents of it. None if there is no such graph.
    """
    variables, needed = variables_in(*expressions), _evaluations(expressions)
    edges: set[Edge] = set()
    while len(variables) <= limits.POTENTIAL_VARIABLES:
        edges |= {(parent, name) for name, world in needed for parent in world}
        above = {
            (p, world) for name, world in needed for p, child in edges if child == name and p not in world
        }
        if above <= needed:
            try:
                graph = MixedGraph(variables, sorted(edges), combinations(variables, 2))
            except CycleError:
                break
            return Structure(Normalizer(graph), Grounds(), frozenset(needed))
        needed |= above
    return None


def _evaluations(expressions: Iterable[Expr]) -> set[Evaluation]:
    found = set()
    for term in (with_subscripts(term) for expr in expressions for term in terms_of(without_means(expr))):
        outcomes = [event.value for event in own_events(term) if isinstance(event.value, Outcome)]
        for name, world in (*((event.variable, event.world) for event in term.events), *outcomes):
            found.add((name, frozenset(setting.variable for setting in world)))
    return {(name, world) for name, world in found if name not in world}
