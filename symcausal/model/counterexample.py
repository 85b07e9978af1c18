"""The search for a small exact model in which two expressions differ."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import combinations, count, islice, product
from math import ceil
from random import Random
from typing import TypeVar

from symcausal.base import limits
from symcausal.base.errors import Budget, LimitReached
from symcausal.base.fewest import fewest
from symcausal.expr.assumptions import Comparison
from symcausal.expr.nodes import (
    ONE,
    ZERO,
    Constant,
    Expr,
    Independence,
    Symbol,
    is_causal,
    is_counterfactual,
    variables_in,
)
from symcausal.formats.models.network import Network
from symcausal.graph.mixed import Edge, MixedGraph
from symcausal.kernel.setting import Setting
from symcausal.kernel.structures import idle_parents
from symcausal.model.constrained import Builder, definitions, edges_of, is_contextual, normalizations
from symcausal.model.couplings import coupled_network, couplings
from symcausal.model.evaluate import SIGNS, Evaluator, as_relation
from symcausal.model.fitting import is_positive
from symcausal.model.functions import Draw, Functions, FunctionTables, random_functions, with_rows
from symcausal.model.mentions import Mentions, relation_trees
from symcausal.model.reals import Exact, bit_length, compare
from symcausal.model.restriction import smallest_unproved
from symcausal.model.sampling import (
    EXTREME_TRIES,
    FITTED_TRIES,
    TRIES,
    Try,
    ValueLists,
    parity_network,
    random_network,
    uniform,
    with_tied_rows,
)
from symcausal.model.shapes import (
    allowed_graphs,
    effects_in,
    independent_graphs,
    parity_sets,
    sparsest,
    widened,
    with_fixed,
)
from symcausal.prover.prove import proves
from symcausal.prover.relevance import about

_SEVERAL_VARIABLES = 8
_MANY_VARIABLES = 16
_FUNCTIONS_TRIED = 3  # in each model

Part = TypeVar("Part")


@dataclass(frozen=True)
class Counterexample:
    """A model, values of the free symbols, and the two sides there."""

    network: Network
    at: Mapping[Symbol, Constant]
    left: Exact
    right: Exact
    functions: FunctionTables = field(default_factory=dict)  # the rows that evaluation uses


def find_counterexample(
    left: Expr,
    right: Expr,
    setting: Setting,
    cells: int = limits.COUNTEREXAMPLE_CELLS,
    sign: Comparison = "=",
) -> Counterexample | None:
    """A model of the setting in which `left sign right` is false, confirmed by evaluation."""
    part = about(setting, left, right, *relation_trees(setting))
    search = _Search(left, right, part, cells, sign)
    found = search.run()
    found = found and search.tidied(found)
    if found and part is not setting:  # any independence holds of variables that are added as independent
        whole = _Search(left, right, setting, limits.COUNTEREXAMPLE_CELLS, sign)
        return whole.extended(found, whole.variables)
    return found


def has_model(setting: Setting) -> bool:
    """Whether a model of the setting is found, which is positive but for the zeros that are stated."""
    with suppress(LimitReached):
        return _Search(ZERO, ONE, setting, limits.INDEPENDENT_COUNTEREXAMPLE_CELLS, "=").run() is not None
    return False


def find_independent_counterexample(
    left: Expr, right: Expr, setting: Setting, sign: Comparison = "="
) -> Counterexample | None:
    """A counterexample whose variables are independent, so that no further independence or graph mends it.

    Treatments still act on their potential outcomes, and the setting's structural equations hold. A variable
    has more than two values only where more are declared or written, and a function that is summed over could
    be a distribution. Work is small, and no limit is raised.
    """
    setting = replace(setting, relations=(*setting.relations, *normalizations((left, right), setting)))
    with suppress(LimitReached):
        search = _Search(left, right, setting, limits.INDEPENDENT_COUNTEREXAMPLE_CELLS, sign)
        found = search.among_independent()
        return found and search.tidied(found)
    return None


def _ties(linked: Sequence[str], graph: MixedGraph | None) -> Iterator[tuple[Sequence[str], Edge | None]]:
    """Orders of a set for joint parity, each with two parents that depend on each other, or none."""
    yield linked, None
    for order in [linked] if graph else ([*linked[turn:], *linked[:turn]] for turn in range(len(linked))):
        yield from (
            (order, pair) for pair in combinations(order[:-1], 2) if not graph or pair in graph.directed
        )


class _Search:
    def __init__(self, left: Expr, right: Expr, setting: Setting, cells: int, sign: Comparison) -> None:
        self.left, self.right, self.sign = left, right, sign
        self.budget = Budget(cells, "table cells in the search for a counterexample", cost=1 / 8)
        self.random = Random(0)
        self.seeds = count()
        self.evaluated: set[bool] = set()  # for each evaluation so far, whether the sides had values
        trees = [left, right, *relation_trees(setting)]
        cut = [name for claim in setting.assumptions for name in claim.cut_into + claim.cut_out_of]
        self.variables = list(dict.fromkeys([*variables_in(*trees), *setting.assumed_variables, *cut]))
        if (graph := setting.graph) and not set(self.variables) <= set(graph.names):  # such as an index
            names = [*graph.declared, *self.variables]
            wider = MixedGraph(names, graph.directed, graph.bidirected, graph.names_in(graph.latent))
            setting = replace(setting, graph=wider)
        self.setting = setting
        self.mentions = Mentions((left, right), setting)
        self.structural = is_counterfactual(*trees) or not all(map(is_contextual, setting.potential))
        self.is_causal = self.structural or is_causal(*trees) or bool(cut)
        self.effects = effects_in(trees, setting) if self.structural else []
        self.defined = definitions(setting, self.variables)
        self.builder = Builder(setting, self.mentions, self.defined, self.structural, self.budget)
        self.tries = self._tries()

    def _tries(self) -> list[Try]:
        relations, far = self.setting.relations, self.mentions.far
        tries = [*(FITTED_TRIES if relations else TRIES), *(EXTREME_TRIES if self.sign != "=" else ())]
        if self.mentions.quantities:
            tries += [Try(0, 2, 10, values) for values in ((1,), (-1, 2), (-far, far), (far,), (-far, -1))]
            tries += [Try(1, 3, 10, values) for values in ((1,), (-1,), (far, -far))]
            tries += [Try(0, 2, 10, (0, 0.125))] * (self.sign != "=")  # whose squares are smaller
            near = sorted({ceil(number) for number in self.mentions.numbers[-3:]})
            tries += [Try(len(near), 2, 20, (-far, far, *near))] * (2 if relations else 0)
        return [*tries, *(EXTREME_TRIES[:3] if relations else ())]

    def among_independent(self) -> Counterexample | None:
        self.mentions.is_signed = False
        self.tries = [Try(0, 2, 5), *[Try(0, 2, 10)] * 2, Try(0, 3, 20), Try(0, 3, 20, (1,))]
        self.tries += [Try(0, 2, 10, (0, self.mentions.far))] if self.setting.relations else ()
        self.tries += EXTREME_TRIES if self.sign != "=" else ()
        graphs = independent_graphs(self.setting, self.variables, self.effects, edges_of(self.defined))
        return next(filter(None, map(self._fitted if self.setting.relations else self._sample, graphs)), None)

    def run(self) -> Counterexample | None:
        if not self.setting.relations and (
            found := self._by_tied_rows() or self._by_restriction() or self._by_structure()
        ):
            return found
        claims = self.setting.assumptions
        contextual = tuple(filter(is_contextual, claims))
        if (self.setting.relations or contextual) and (found := self._by_fitting(contextual)):
            return found
        if claims == contextual or self.evaluated == {False}:
            return None
        # The last resort is to solve for the independencies too. It seldom succeeds, so it gets little work.
        self.budget.left = min(self.budget.left, limits.LAST_RESORT_CELLS)
        with suppress(LimitReached):
            return self._by_fitting(claims)
        return None

    def _by_fitting(self, solved_for: Sequence[Independence]) -> Counterexample | None:
        return next(filter(None, map(self._fitted, self._graphs_to_fit(solved_for))), None)

    def _graphs_to_fit(self, solved_for: Sequence[Independence]) -> Iterator[MixedGraph]:
        """Sparse graphs come first, since they give counterexamples that are short and quick to find."""
        implied = tuple(claim for claim in self.setting.assumptions if claim not in solved_for)
        loose = replace(self.setting, assumptions=implied)
        relations = map(as_relation, [*self.setting.relations, *solved_for])
        groups = [variables_in(relation.left, relation.right) for relation in relations]
        claimed, fixed, seen = variables_in(self.left, self.right), edges_of(self.defined), set()
        graphs = allowed_graphs(loose, self.variables, self.is_causal, self.effects, fixed)
        for graph in islice(graphs, limits.FITTED_GRAPHS):
            sparse = with_fixed(sparsest(graph, lambda part: self._unproved(with_fixed(part, fixed))), fixed)
            unconfounded = graph.with_edges(graph.directed, sparse.bidirected)
            stages = [(unconfounded, groups), (graph, groups), (graph, [*groups, claimed])]
            wider = [widened(sparse, *stage, is_stated=bool(loose.graph)) for stage in stages]
            for part in (sparse, *wider, graph):
                if (key := (frozenset(part.directed), frozenset(part.bidirected))) not in seen:
                    seen.add(key)
                    yield part

    def _fitted(self, graph: MixedGraph) -> Counterexample | None:
        for sizes in self.tries if self._unproved(graph) else ():
            values = self._values(graph, sizes.spare, sizes.preferred)
            for network, draw in self.builder.models(graph, values, sizes, self._draws(values)[0]):
                if found := self._differing(network, None, draw):
                    return found
        return None

    def _by_tied_rows(self) -> Counterexample | None:
        """Where each independence in one context says that a table ignores some of its parents there."""
        graph, claims = self.setting.graph, self.setting.assumptions
        if not graph or self.structural or not self.setting.potential or len(graph.names) > _MANY_VARIABLES:
            return None
        rules = [list(idle_parents(graph, claim)) for claim in claims]
        for sizes in self.tries[4:8] if all(rules) else ():
            values = self._values(graph, sizes.spare)
            network = random_network(graph, sizes.hidden_size, sizes.denominator, False, self.random, values)
            if found := self._differing(with_tied_rows(network, [rule for each in rules for rule in each])):
                return found
        return None

    def _by_structure(self) -> Counterexample | None:
        """Among models whose graph or whose symmetry makes the assumptions hold."""
        unshrunk, graphs = [], []
        for graph in allowed_graphs(self.setting, self.variables, self.is_causal, self.effects):
            graphs.append(graph)
            # The kernel is much cheaper than evaluation, and finds the few edges that make the sides differ.
            if self._unproved(graph):
                found = self._sample(core) if (core := self._core(graph)) else None
                found = found or self._sample(sparsest(graph, self._unproved))
                if found:
                    return found
                unshrunk.append(graph)
        if self.setting.potential and self.structural and (found := self._coupled(graphs)):
            return found
        if self.setting.assumptions and not self.structural:
            graph = self.setting.graph or MixedGraph(self.variables)
            values = self._values(graph, 0)
            for linked in parity_sets(
                self.setting, [name for name in self.variables if len(values[name]) > 1]
            ):
                for order, tied in _ties(linked, self.setting.graph):
                    if found := self._differing(parity_network(graph, values, order, tied)):
                        return found
        for graph in unshrunk:
            if found := self._sample(graph):
                with suppress(LimitReached):
                    found = self._sample(sparsest(graph, lambda part: bool(self._sample(part)))) or found
                return found
        return None

    def _coupled(self, graphs: list[MixedGraph]) -> Counterexample | None:
        treatments = [treatment for treatment, _ in self.effects]
        # A treatment must be a parent of its outcomes to open one world and shut another.
        ranked = sorted(
            graphs, key=lambda graph: (-len(set(self.effects) & set(graph.directed)), -len(graph.directed))
        )
        fullest = {frozenset(graph.directed): graph for graph in ranked}
        chosen = [*fullest.values()][: limits.COUPLED_GRAPHS]
        # What is assumed of Y(0) and Y(1) says nothing of Y(a) at a third value.
        beyond = {name: self.mentions.values_beyond(name) for name in treatments}
        for graph, wider in product(chosen, (beyond, {})):
            values = {**self._values(graph, 0), **wider}
            for coupling in couplings(graph, self.setting.graph, treatments, values):
                if found := self._differing(coupled_network(graph, coupling, values, self.random)):
                    return found
        return None

    def _unproved(self, graph: MixedGraph) -> bool:
        return self.sign in ("<", ">") or not proves(self.left, self.right, Setting(graph))

    def _core(self, graph: MixedGraph) -> MixedGraph | None:
        """In a large graph, the few edges that matter, found on an equation that shrinks with the graph."""
        if len(graph.names) <= _MANY_VARIABLES or self.structural or self.sign in ("<", ">"):
            return None
        left, right, setting = smallest_unproved(self.left, self.right, Setting(graph), graph.names)
        if setting.graph is None or len(setting.graph.names) == len(graph.names):
            return graph
        part = sparsest(setting.graph, lambda trial: not proves(left, right, Setting(trial)))
        return graph.with_edges(part.directed, part.bidirected)

    def _by_restriction(self) -> Counterexample | None:
        """A counterexample over the few variables that matter, with all the others independent."""
        names = self.setting.graph.names if self.setting.graph else self.variables
        if (
            len(names) <= _SEVERAL_VARIABLES
            or self.sign != "="
            or not (self.structural or self.setting.assumptions)
        ):
            return None
        left, right, setting = smallest_unproved(self.left, self.right, self.setting, names)
        search = _Search(left, right, setting, self.budget.left // 4, self.sign)
        search.mentions.make_room_for(self.mentions)
        found = None
        with suppress(LimitReached):
            found = search._by_structure() if len(search.variables) < len(self.variables) else None
        self.budget.spend(search.budget.amount - max(search.budget.left, 0))
        return found and self.extended(found, names)

    def extended(self, found: Counterexample, names: Sequence[str]) -> Counterexample | None:
        """A counterexample over some of these variables, with the others added as independent ones."""
        if not set(found.network.latent).isdisjoint(names):
            return None
        values = {**{name: self.mentions.values_of(name) for name in names}, **found.network.values}
        tables = {**{name: uniform(len(values[name])) for name in names}, **found.network.tables}
        latent = self.setting.graph.names_in(self.setting.graph.latent) if self.setting.graph else ()
        only = self._like(found) if found.functions else None
        return self._differing(Network(values, tables, (*found.network.latent, *latent)), None, only)

    def _values(self, graph: MixedGraph, extra: int | None, preferred: Sequence[float] = ()) -> ValueLists:
        spare = (self.random.randrange(3) if extra is None else extra for _ in graph.names)
        return {
            name: self.mentions.values_of(name, spare=count, preferred=preferred)
            for name, count in zip(graph.names, spare, strict=True)
        }

    def _sample(self, graph: MixedGraph) -> Counterexample | None:
        fewest_values = self._values(graph, 0)
        for extra, hidden_size, denominator, preferred in self.tries:
            values = fewest_values if extra == 0 and not preferred else self._values(graph, extra, preferred)
            draw = partial(random_network, graph, hidden_size, denominator, self.structural, self.random)
            found = self._differing(draw(values))
            if found:
                enlarged = {name: domain for name, domain in values.items() if domain != fewest_values[name]}
                return self._shrunk(found, enlarged, fewest_values, draw, None)
        return None

    def _shrunk(
        self,
        found: Counterexample,
        needed: Mapping[str, Part],
        plain: Mapping[str, Part],
        build: Callable[[Mapping[str, Part]], Network],
        at: Mapping[Symbol, Constant] | None,
    ) -> Counterexample:
        """Put plain parts in place of as many of the needed ones as leaves a counterexample."""

        def works(kept: list[str]) -> bool:
            nonlocal found
            network = build({**plain, **{name: needed[name] for name in kept}})
            trial = self._differing(network, at, None if at is None else self._like(found))
            found = trial or found
            return trial is not None

        with suppress(LimitReached):
            fewest(list(needed), works, len(found.network.tables))
        return found

    def _draws(self, values: ValueLists) -> list[Draw]:
        seeds = islice(self.seeds, _FUNCTIONS_TRIED if self.mentions.has_functions else 1)
        return [
            random_functions(seed, self.mentions.ranges(values), self.mentions.is_signed) for seed in seeds
        ]

    def _like(self, found: Counterexample) -> Draw:
        return with_rows(found.functions, self._draws(found.network.values)[0])

    def _differing(
        self, network: Network, at: Mapping[Symbol, Constant] | None = None, only: Draw | None = None
    ) -> Counterexample | None:
        """Every counterexample is made here, once evaluation has confirmed all that it claims."""
        evaluator = Evaluator(network, self.budget, is_positive(self.setting))
        for draw in [only] if only else self._draws(network.values):
            for values in self.mentions.assignments(network.values, self.random) if at is None else [at]:
                evaluator.functions = functions = Functions(draw)
                try:
                    left, right = evaluator.exact(self.left, values), evaluator.exact(self.right, values)
                except ZeroDivisionError:
                    self.evaluated.add(False)
                    continue
                self.evaluated.add(True)
                if compare(left, right) in (None, *SIGNS[self.sign]):
                    continue
                if max(bit_length(left), bit_length(right)) > limits.RESULT_BITS:
                    raise LimitReached("the sides differ in numbers too long to write")
                if not evaluator.fits(self.setting):
                    break
                return Counterexample(network, values, left, right, functions.tables)
        return None

    def tidied(self, found: Counterexample) -> Counterexample:
        """Make as many tables without parents uniform as can be, so that the numbers are easy to check."""
        network = found.network
        roots = {name: table for name, table in network.tables.items() if not table.parents}
        even = {**network.tables, **{name: uniform(len(network.values[name])) for name in roots}}
        return self._shrunk(found, roots, even, lambda tables: replace(network, tables=tables), found.at)
