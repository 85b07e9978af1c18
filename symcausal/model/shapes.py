"""The graphs on which a counterexample is sought. A model of a subgraph is a model of the graph."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache, reduce
from itertools import combinations, islice
from operator import or_
from random import Random

from symcausal.base import limits
from symcausal.base.allowance import AllowanceSpent, charge, file_allowance, limited
from symcausal.base.errors import LimitReached
from symcausal.base.fewest import fewest
from symcausal.expr.binding import without_means
from symcausal.expr.nodes import Events, Expr, Independence, Outcome, own_events, terms_of, variables_of
from symcausal.expr.worlds import parts, variables_named, with_subscripts
from symcausal.graph.mixed import CycleError, Edge, MixedGraph, neighbours
from symcausal.graph.separation import holds
from symcausal.kernel.setting import Setting
from symcausal.model.constrained import is_contextual
from symcausal.prover.prove import proves_independence

Arrow = tuple[Edge, bool]  # an edge, and whether it is bidirected


def _arrows(graph: MixedGraph) -> list[Arrow]:
    return [*((edge, True) for edge in graph.bidirected), *((edge, False) for edge in graph.directed)]


def _with_arrows(graph: MixedGraph, arrows: Sequence[Arrow]) -> MixedGraph:
    return graph.with_edges((e for e, both in arrows if not both), (e for e, both in arrows if both))


def with_fixed(graph: MixedGraph, fixed: Sequence[Edge]) -> MixedGraph:
    """The graph with these edges in place of all others into their heads."""
    if not fixed:
        return graph
    heads = {head for _, head in fixed}
    directed = [edge for edge in graph.directed if edge[1] not in heads]
    return graph.with_edges([*fixed, *directed], filter(heads.isdisjoint, graph.bidirected))


def widened(
    part: MixedGraph, graph: MixedGraph, groups: Sequence[Sequence[str]], is_stated: bool
) -> MixedGraph:
    """A part of the graph, with those of the graph's edges that join two members of a group.

    In a stated graph two members may be joined only through other variables, so those edges count too.
    """
    spans = [graph.mask(group) for group in groups]
    if is_stated:
        spans = [graph.ancestors(span) & graph.descendants(span) for span in spans]
    inside = [arrow for arrow in _arrows(graph) if any(not graph.mask(arrow[0]) & ~span for span in spans)]
    return _with_arrows(graph, [*_arrows(part), *inside])


def sparsest(graph: MixedGraph, still_works: Callable[[MixedGraph], bool]) -> MixedGraph:
    return _with_arrows(
        graph,
        fewest(
            _arrows(graph), lambda arrows: still_works(_with_arrows(graph, arrows)), len(graph.names) // 2
        ),
    )


def effects_in(trees: Sequence[Expr], setting: Setting) -> list[Edge]:
    """Each treatment, with each variable that has it in a subscript."""
    terms = [with_subscripts(term) for tree in trees for term in terms_of(without_means(tree))]
    terms += [claim.equation()[0] for claim in setting.potential]
    found = []
    for name, value, world in (event for term in terms for event in own_events(term)):
        found += [(cause.variable, name) for cause in (value.world if isinstance(value, Outcome) else world)]
    return [edge for edge in dict.fromkeys(found) if edge[0] != edge[1]]


def _implies(graph: MixedGraph, setting: Setting) -> bool:
    """Whether the graph is shown to imply the assumed independencies."""
    paid: set[object] = setting.shared.setdefault("tested in graphs", set())

    def is_implied(claim: Independence) -> bool:
        charge(1)
        if claim.is_plain:
            return holds(graph, claim)
        names = [parts(member)[0] for member in claim.members]
        if is_contextual(claim) and len(set(names)) == len(names):  # a graph treats every value alike
            return holds(graph, Independence(*(tuple(parts(m)[0] for m in side) for side in claim)))
        charge(limits.EASY_STEP_WORK / 10)
        if _share_no_cause(graph, claim):
            return True
        test = claim, graph.declared, graph.directed, graph.bidirected
        follows, work = _follows(*test)
        if test not in paid:
            paid.add(test)
            charge(work)
        return follows

    return all(map(is_implied, setting.assumptions))


def _share_no_cause(graph: MixedGraph, claim: Independence) -> bool:
    """Whether the two sides depend on unrelated mechanisms, which no chain of conditions links either."""
    if claim.cut_into or claim.cut_out_of or not graph.index.keys() >= set(variables_named(claim)):
        return False
    x, y, given = ([_mechanisms(graph, *parts(member)[:2]) for member in side] for side in claim[:3])
    linked = reduce(or_, x, 0)
    for condition in given * len(given):
        linked |= condition if condition & linked else 0
    return not any(linked & each for each in y)


def _mechanisms(graph: MixedGraph, name: str, world: Events) -> int:
    """The variables whose mechanisms settle a potential outcome, with those that are confounded with them."""
    cut = graph.mask(variables_of(world))
    found = graph.ancestors(graph.mask([name]), cut) & ~cut
    nested = (_mechanisms(graph, *value) for _, value, _ in world if isinstance(value, Outcome))
    return reduce(or_, nested, found | neighbours(graph.siblings, found))


@lru_cache(maxsize=1024)  # every step of a section asks again, and a statement may have hundreds of cases
def _follows(claim: Independence, variables: Sequence[str], *edges: Sequence[Edge]) -> tuple[bool, float]:
    """With the work, which the caller charges, so that an allowance goes equally far whatever is cached."""
    follows, most = False, limits.RESERVED_WORK + limits.FILE_SEARCH_WORK
    with file_allowance(most) as allowance, suppress(AllowanceSpent), limited():
        follows = proves_independence(claim, Setting(MixedGraph(variables, edges[0], edges[1])))
    return follows, most - allowance.left


def allowed_graphs(
    setting: Setting,
    variables: Sequence[str],
    is_causal: bool,
    effects: Sequence[Edge] = (),
    fixed: Sequence[Edge] = (),
) -> Iterator[MixedGraph]:
    """Graphs that have only the setting's edges, and imply its assumptions unless `fixed` prevents that.

    Each has the `fixed` edges, which are those of structural equations, and no other edge into their heads.
    """
    if setting.graph and _implies(graph := with_fixed(setting.graph, fixed), setting):
        yield graph
        return
    if not setting.graph and len(variables) > limits.UNRELATED_VARIABLES:
        raise LimitReached(f"more than {limits.UNRELATED_VARIABLES} variables and no graph")
    random = Random(0)
    seen = set()
    # The order that people have in mind comes first: covariates, then treatments, then their outcomes.
    treatments, outcomes = ([edge[end] for edge in effects] for end in (0, 1))
    order = sorted(variables, key=lambda name: (outcomes.count(name), name in treatments))
    # The more variables, the fewer graphs there is time for.
    attempts = max(
        2,
        limits.COUNTEREXAMPLE_GRAPHS
        * 10
        // max(10, len(setting.graph.names if setting.graph else order) * 2 - 10),
    )
    for attempt in range(attempts if setting.assumptions or setting.relations or is_causal else 1):
        pairs = list(combinations(MixedGraph(order, fixed).names if fixed else order, 2))
        graph = setting.graph or MixedGraph(variables, pairs, pairs if is_causal or attempt % 2 else ())
        graph, order = with_fixed(graph, fixed), random.sample(order, len(order))
        if setting.assumptions:
            graph = _most_that_fit(graph, setting, random, effects if attempt % 4 == 0 else (), fixed)
        key = (frozenset(graph.directed), frozenset(graph.bidirected))
        if key not in seen:
            seen.add(key)
            yield graph


def independent_graphs(
    setting: Setting, variables: Sequence[str], effects: Sequence[Edge], fixed: Sequence[Edge]
) -> Iterator[MixedGraph]:
    """The graph of the `fixed` edges, with and without those by which the setting lets treatments act."""
    allowed = setting.graph
    graph = empty = allowed.with_edges(fixed, ()) if allowed else MixedGraph(variables, fixed)
    for cause, effect in effects:
        edges = [(cause, effect)]
        if allowed and edges[0] not in allowed.directed:
            between = allowed.descendants(allowed.mask([cause])) & allowed.ancestors(allowed.mask([effect]))
            edges = [edge for edge in allowed.directed if not allowed.mask(edge) & ~between]
        with suppress(CycleError):
            wider = with_fixed(graph.with_edges([*graph.directed, *edges], ()), fixed)
            graph = wider if _implies(wider, setting) else graph
    yield graph
    if graph is not empty:
        yield empty


def _most_that_fit(
    graph: MixedGraph, setting: Setting, random: Random, effects: Sequence[Edge], fixed: Sequence[Edge]
) -> MixedGraph:
    """With `effects`, those edges are the first to be kept, and then the other directed ones."""
    arrows = _arrows(graph)
    shuffled = [arrow for arrow in random.sample(arrows, len(arrows)) if arrow[0] not in fixed]
    if effects:
        shuffled.sort(key=lambda arrow: (arrow[1], arrow[0] not in effects))

    def fits_without(left_out: list[Arrow]) -> bool:
        absent = set(left_out)
        trial = _with_arrows(graph, [arrow for arrow in arrows if arrow not in absent])
        return _implies(trial, setting)

    left_out = set(fewest(shuffled, fits_without, len(setting.assumptions)))
    return _with_arrows(graph, [arrow for arrow in arrows if arrow not in left_out])


def parity_sets(setting: Setting, variables: Sequence[str]) -> Iterator[Sequence[str]]:
    """Sets whose joint dependence breaks no assumption, the last member a child of the others."""
    graph = setting.graph
    order = sorted(variables, key=graph.index.__getitem__) if graph else variables
    sets = (linked for size in range(3, len(order) + 1) for linked in combinations(order, size))
    for linked in islice(sets, 50 * limits.COUNTEREXAMPLE_GRAPHS):
        if graph and graph.mask(linked[:-1]) & ~graph.parents[graph.index[linked[-1]]]:
            continue
        group = set(linked)
        if not any(
            group <= {*x, *y, *z} and group & {*x} and group & {*y} for x, y, z, *_ in setting.assumptions
        ):
            yield linked
