"""Graphs on which every model of some hypotheses factorizes, so that normal forms may be taken on them."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from symcausal.base import limits
from symcausal.expr.assumptions import Relation
from symcausal.expr.binding import free_symbols, without_means
from symcausal.expr.domains import Domains
from symcausal.expr.nodes import (
    Constant,
    Event,
    Expr,
    Independence,
    Number,
    Outcome,
    Prob,
    own_events,
    terms_of,
    variables_in,
)
from symcausal.expr.worlds import parts, with_subscripts
from symcausal.graph.mixed import CycleError, Edge, MixedGraph
from symcausal.graph.projection import project
from symcausal.kernel.graphoid import Graphoid
from symcausal.kernel.ground import GroundNormalizer, Idle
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
        old = self.normalizer
        idle, zeros = (old.idle, old.zeros) if isinstance(old, GroundNormalizer) else ((), ())
        return self._replace(normalizer=GroundNormalizer(old.graph, old.reach, domains, idle, zeros))

    def reused_in(self, setting: Setting) -> "Structure":
        is_kept = self.normalizer is setting.normalizer or isinstance(self.normalizer, GroundNormalizer)
        return self if is_kept else self._replace(normalizer=setting.reused(self.normalizer))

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


def in_contexts(setting: Setting) -> Structure | None:
    """The graph, with each table that an independence such as `Y _||_ T | C=1` makes simpler in one context.

    Sums over the variables of the contexts are written out, where their values are declared.
    """
    graph = setting.graph
    if not graph or not setting.positivity.is_full:
        return None
    found = {claim: list(idle_parents(graph, claim)) for claim in setting.assumptions}
    idle = [each for entries in found.values() for each in entries]
    # A parent that says which context a row is in must stay, or rows of different contexts could look alike.
    switches = {(each.variable, event.variable) for each in idle for event in each.context}
    idle = [Idle(name, frozenset(p for p in ps if (name, p) not in switches), at) for name, ps, at in idle]
    names = {name for _, name in switches}
    domains = Domains({name: values for name in sorted(names) if (values := setting.domains.of(name))})
    grounds = Grounds(tuple(claim for claim in found if found[claim]), graph)
    return Structure(GroundNormalizer(graph, Reach.INTERVENTIONS, domains, idle), grounds) if names else None


def with_zeros(setting: Setting) -> Structure | None:
    """The graph, where a zero such as `P(A=1|Z=0) = 0` holds of a mechanism, and so in every world."""
    found: dict[Relation, Prob] = {}
    for relation in setting.relations:
        match relation:
            case Relation(Prob() as term, "=", Number(value)) if not (value or free_symbols(term)):
                found[relation] = term
    if not (setting.graph and found):
        return None
    normalizer = GroundNormalizer(setting.graph, Reach.COUNTERFACTUALS, Domains(), (), [*found.values()])
    return Structure(normalizer, Grounds(tuple(found), setting.graph))


def idle_parents(graph: MixedGraph, claim: Independence) -> Iterator[Idle]:
    """An unconfounded variable's table is its conditional given its parents and any non-descendants."""
    members = [parts(member) for member in claim.members]
    named = {name for name, _, _ in members}
    context = tuple(Event(name, value) for name, _, value in members if isinstance(value, Constant))
    is_factual = not (claim.cut_into or claim.cut_out_of or any(world for _, world, _ in members))
    is_whole = claim._replace(given=()).is_plain and len(named) == len(members)
    if not (is_factual and is_whole and graph.index.keys() >= named):
        return
    for outcomes, others in (claim[:2], claim[1::-1]):
        for name in outcomes:
            variable = graph.index[name]
            parents = frozenset(graph.names_in(graph.parents[variable]))
            later = graph.descendants(1 << variable) & graph.mask(parts(each)[0] for each in claim.given)
            if parents <= named and not (later or graph.siblings[variable] or parents.isdisjoint(others)):
                yield Idle(name, parents & {*others}, tuple(e for e in context if e.variable in parents))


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
