"""The search for two models that show a query to be unidentifiable."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations, islice, product
from random import Random

from symcausal.base import limits
from symcausal.base.allowance import one_claim
from symcausal.base.errors import Budget, DividesByZero
from symcausal.expr.nodes import Constant, Expr, Prob, is_causal, is_counterfactual, variables_in
from symcausal.expr.sources import Incomplete, without_proxies
from symcausal.formats.models.network import Conditional
from symcausal.graph.mixed import MixedGraph
from symcausal.graph.observed import observed_joint
from symcausal.identification.answers import Blocked, NamedHedge
from symcausal.identification.derive import Deriver
from symcausal.identification.hedge_models import hedge_witness
from symcausal.identification.missing.models import mirrored_witness
from symcausal.identification.missing.queries import (
    failing_part,
    incomplete_among,
    quick_budget,
    recovered_formulas,
    searchable,
)
from symcausal.identification.monotone_models import without_violations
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
    is_incomplete = bool(incomplete_among(given))
    if is_incomplete:  # most are found with a tenth of it, and a failure spends all
        question.budget = Budget(question.budget.amount // 2, question.budget.unit)

    def attempts() -> Iterator[tuple[Question, MixedGraph]]:
        part = question
        if is_incomplete and graph:
            yield from ((question, small) for small in _sparse_graphs(question, sources, False, True))
            part = Question(failing_part(question.query, graph, given), given, setting)
            part.budget = question.budget
        yield from ((part, subgraph) for subgraph in _sparse_graphs(part, sources, thorough, False))

    for part, subgraph in islice(attempts(), limits.WITNESS_GRAPHS if thorough else 1):
        if len(subgraph.joined) > limits.WITNESS_VARIABLES:
            too_large = subgraph
            continue
        if is_incomplete:
            witness = _from_incomplete(part, question, subgraph)
        else:
            fitted = partial(without_violations, question)
            witness = perturbed_witness(question, subgraph, thorough, fitted) or _same_slice(
                question, subgraph
            )
        if witness:
            return witness
    if too_large:
        require_small(too_large)
    return None


def _joined_part(question: Question, graph: MixedGraph) -> Expr:
    """The query without the variables that have no edge, nor an indicator that has."""
    joined, query = graph.joined, question.query
    pairs = (pair for source in incomplete_among(question.sources) for pair in source.indicators)
    kept = joined.union(name for name, indicator in pairs if indicator in joined)
    return (question.among(query, kept) if isinstance(query, Prob) and query.is_simple else None) or query


def _from_incomplete(question: Question, asked: Question, graph: MixedGraph) -> Witness | None:
    """The variables with no edge are independent of all others, and alike in both models."""
    part = _joined_part(question, graph)
    cases = without_proxies(
        question.sources, graph.joined.union(variables_in(part)), limits.WITNESS_VARIABLES
    )
    narrow, whole = (Question(query, cases, question.setting) for query in (part, asked.query))
    narrow.budget = whole.budget = question.budget
    narrow.mentions.make_room_for(asked.mentions)
    witness = mirrored_witness(narrow, graph)
    if not witness and graph.bidirected:
        witness = perturbed_witness(narrow, graph, False) or _same_slice(narrow, graph)
    return witness and whole.confirmed(*witness.models)


def _small_parts(graph: MixedGraph, sources: Sequence[Prob]) -> Iterator[MixedGraph]:
    """The edges among a few missing variables and their indicators. Most failures lie in such a part."""
    pairs = [pair for source in incomplete_among(sources) for pair in source.indicators]
    groups = (group for size in (1, 2, 3) for group in combinations(pairs, size))
    for group in islice(groups, limits.SOURCE_SUBSETS * 2):
        inside, indicators = {name for pair in group for name in pair}, graph.mask(by for _, by in group)
        near = (graph.children[graph.index[name]] | graph.siblings[graph.index[name]] for name, _ in group)
        if all(neighbours & indicators for neighbours in near):
            yield graph.with_edges(
                *(filter(inside.issuperset, kind) for kind in (graph.directed, graph.bidirected))
            )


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
    question: Question, sources: Sequence[Prob] | None, thorough: bool, are_local: bool
) -> Iterator[MixedGraph]:
    """Graphs of the setting in which the query is still not derived, though it is with any edge less."""
    query, setting = question.query, question.setting
    is_incomplete = bool(sources and incomplete_among(sources))
    budget = limits.QUICK_SEARCH_TERMS * (2 if thorough else 1)

    def is_underived(graph: MixedGraph) -> bool:
        bare = Setting(graph, (), setting.domains)
        asked = _joined_part(question, graph) if is_incomplete else query
        if sources and is_incomplete:
            work = quick_budget()
            is_recovered = any(recovered_formulas(asked, bare, sources, graph, work))
            question.budget.spend(_CELLS_PER_WORK * (work.amount - work.left + 10 * len(graph.names)))
            # The general search takes several times as long here, and seldom adds to this.
            if is_recovered or any(isinstance(source, Incomplete) for source in sources):
                return not is_recovered
        deriver = Deriver(asked, bare, sources and searchable(asked, bare, sources))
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
    allowed: list[MixedGraph] = []
    # Each test of an assumption is charged alike, though it is a proof that grows with the variables.
    with one_claim(lambda: limits.FITTING_GRAPHS_WORK // max(1, len(variables)) ** 2):
        allowed.extend(islice(allowed_graphs(setting, variables, causal), limits.WITNESS_GRAPHS))
    if are_local:
        parts = (part for graph in allowed[:1] for part in _small_parts(graph, question.sources))
        yield from (sparsest(part, is_underived) for part in islice(filter(is_underived, parts), 2))
        return
    graphs = list(filter(is_underived, allowed))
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
