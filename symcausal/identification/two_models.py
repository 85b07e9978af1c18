"""The search for two models that show a query to be unidentifiable."""

from collections.abc import Iterator, Sequence
from itertools import islice
from random import Random

from symcausal.base import limits
from symcausal.expr.nodes import Expr, Prob, generic_event, is_causal, variables_in
from symcausal.graph.mixed import MixedGraph
from symcausal.identification.answers import Blocked, NamedHedge
from symcausal.identification.derive import Deriver
from symcausal.identification.hedge_models import hedge_witness
from symcausal.kernel.setting import Setting
from symcausal.model.perturbation import perturbed_witness
from symcausal.model.shapes import allowed_graphs, sparsest
from symcausal.model.witness import Question, Witness, require_small

_CELLS_PER_WORK = 10  # what a unit of a search's work costs, in cells of a table


def observed_joint(graph: MixedGraph) -> Prob:
    return Prob(tuple(map(generic_event, graph.names_in(graph.everything & ~graph.latent))))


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
    question = Question(query, given, setting)
    if graph and hedge and (witness := hedge_witness(question, hedge.term, graph)):
        return witness
    too_large = None
    most = limits.WITNESS_GRAPHS if thorough else 1
    for subgraph in islice(_sparse_graphs(question, sources, thorough), most):
        if len(subgraph.joined) > limits.WITNESS_VARIABLES:
            too_large = subgraph
        elif witness := perturbed_witness(question, subgraph, thorough):
            return witness
    if too_large:
        require_small(too_large)
    return None


def _sparse_graphs(
    question: Question, sources: Sequence[Prob] | None, thorough: bool
) -> Iterator[MixedGraph]:
    """Graphs of the setting in which the query is still not derived, though it is with any edge less."""
    query, setting = question.query, question.setting
    budget = limits.QUICK_SEARCH_TERMS * (2 if thorough else 1)

    def is_underived(graph: MixedGraph) -> bool:
        deriver = Deriver(query, Setting(graph, (), setting.domains), sources)
        try:
            deriver.raw(budget)
        except Blocked:
            return True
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
                    *(random.sample(own, len(own)) for own in (graph.directed, graph.bidirected))
                )
            subgraph = sparsest(graph, is_underived)
            if (edges := (frozenset(subgraph.directed), frozenset(subgraph.bidirected))) not in seen:
                seen.add(edges)
                yield subgraph
    yield from graphs
