"""The search for two models that show a query to be unidentifiable."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice, product
from random import Random

from symcausal.base import limits
from symcausal.base.errors import Budget, DividesByZero
from symcausal.expr.nodes import Constant, Expr, Prob, is_causal, is_counterfactual, variables_in
from symcausal.expr.sources import without_proxies
from symcausal.formats.models.network import Conditional
from symcausal.graph.mixed import MixedGraph
from symcausal.graph.observed import observed_joint
from symcausal.identification.answers import Blocked, NamedHedge
from symcausal.identification.derive import Deriver
from symcausal.identification.hedge_models import hedge_witness
from symcausal.identification.missing.models import mirrored_witness
from symcausal.identification.missing.queries import incomplete_among, recovered_formulas, searchable
from symcausal.kernel.setting import Setting
from symcausal.model.perturbation import perturbed_witness
from symcausal.model.sampling import random_network
from symcausal.model.shapes import allowed_graphs, sparsest
from symcausal.model.witness import Question, Witness, require_small
from symcausal.rules.means import by_linearity

_CELLS_PER_WORK = 10  # what a unit of a search's work costs, in cells of a table


def find_witness(
    query: Expr,
    setting: Setting,
    sources: Sequence[Prob] | None,
    hedge: NamedHedge | None,
    thorough: bool = True,
) -> Witness | None:
    """Raises `LimitReached` if the models would be too large."""
    graph = setting.graph
    given = [observed_joint(graph)] if sources is None and graph else sources or ()
    # Apart, the summands of a mean may each lie in one world, and then tables are enough.
    question = Question(by_linearity(query), given, setting)
    if graph and hedge and (witness := hedge_witness(question, hedge.term, graph)):
        return witness
    too_large = None
    most = limits.WITNESS_GRAPHS if thorough else 1
    is_incomplete = bool(incomplete_among(given))
    for subgraph in islice(_sparse_graphs(question, sources, thorough), most):
        if len(subgraph.joined) > limits.WITNESS_VARIABLES:
            too_large = subgraph
            continue
        narrow = question
        if is_incomplete:
            # The other variables are independent of all, and alike in both models.
            cases = without_proxies(
                given, subgraph.joined.union(question.variables), limits.WITNESS_VARIABLES
            )
            narrow = Question(question.query, cases, setting)
            narrow.budget = question.budget
        searches = [mirrored_witness] * is_incomplete
        if not (is_incomplete and thorough):
            searches += [partial(perturbed_witness, thorough=thorough), _same_slice]
        if witness := next(filter(None, (search(narrow, subgraph) for search in searches)), None):
            return witness
    if too_large:
        require_small(too_large)
    return None


def _same_slice(question: Question, graph: MixedGraph) -> Witness | None:
    """Two models that `P(Y=1,x)` can't tell apart: where X=x is rarer, Y=1 is likelier."""
    sliced = [e for source in question.sources for e in source.outcomes if isinstance(e.value, Constant)]
    if not sliced or is_counterfactual(question.query):
        return None
    values = {name: question.mentions.values_of(name) for name in graph.names}
    first = random_network(graph, 2, 10, False, Random(0), values)
    for name, value, _ in sliced:
        parents, rows = first.tables[name]
        column = values[name].index(value)
        for root in (parent for parent in parents if not first.tables[parent].parents):
            (before,) = first.tables[root].rows
            moved = min(before) * min(1 - row[column] for row in rows) / 2
            after = [before[0] - moved, before[1] + moved, *before[2:]]
            states = product(*(range(len(first.values[parent])) for parent in parents))
            changed = []
            for state, row in zip(states, rows, strict=True):
                at = state[parents.index(root)]
                chance = row[column] * before[at] / after[at]
                others = (1 - chance) / (1 - row[column])
                changed.append(
                    [chance if place == column else cell * others for place, cell in enumerate(row)]
                )
            tables = {**first.tables, root: Conditional((), [after]), name: Conditional(parents, changed)}
            if witness := question.confirmed(first, replace(first, tables=tables)):
                return witness
    return None


def _sparse_graphs(
    question: Question, sources: Sequence[Prob] | None, thorough: bool
) -> Iterator[MixedGraph]:
    """Graphs of the setting in which the query is still not derived, though it is with any edge less."""
    query, setting = question.query, question.setting
    budget = limits.QUICK_SEARCH_TERMS * (2 if thorough else 1)

    def is_underived(graph: MixedGraph) -> bool:
        bare = Setting(graph, (), setting.domains)
        if sources and incomplete_among(sources):
            work = Budget(limits.RECOVERY_WORK, "")
            is_recovered = any(recovered_formulas(query, bare, sources, graph, work))
            question.budget.spend(_CELLS_PER_WORK * (work.amount - work.left + 10 * len(graph.names)))
            if is_recovered:
                return False
        deriver = Deriver(query, bare, sources and searchable(query, bare, sources))
        try:
            deriver.raw(budget)
        except Blocked:
            return True
        except DividesByZero:  # the query has no value in a graph this sparse
            return False
        finally:
            question.budget.spend(_CELLS_PER_WORK * (deriver.work + len(graph.names)))
        return False

    variables = list(dict.fromkeys([*variables_in(query, *question.sources), *setting.assumed_variables]))
    causal = is_causal(query, *question.sources)
    random, seen = Random(0), set()
    graphs = [
        graph
        for graph in islice(allowed_graphs(setting, variables, causal), limits.WITNESS_GRAPHS)
        if is_underived(graph)
    ]
    for attempt in range(limits.WITNESS_GRAPHS):
        for graph in graphs:
            if attempt:
                graph = graph.with_edges(
                    *(random.sample(edges, len(edges)) for edges in (graph.directed, graph.bidirected))
                )
            subgraph = sparsest(graph, is_underived)
            if (edges := (frozenset(subgraph.directed), frozenset(subgraph.bidirected))) not in seen:
                seen.add(edges)
                yield subgraph
    yield from graphs
