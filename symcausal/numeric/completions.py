"""Whole models that meet some facts. Each is guessed, and kept only if evaluation confirms every fact."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import combinations
from math import prod
from random import Random

from symcausal.base import limits
from symcausal.base.errors import LimitReached
from symcausal.expr.binding import free_symbols
from symcausal.expr.nodes import Constant, Expr, Prob, events_in, variables_in
from symcausal.formats.models.joint import Joint
from symcausal.formats.models.network import Conditional, Network
from symcausal.graph.mixed import MixedGraph
from symcausal.model.evaluate import Evaluator
from symcausal.model.facts import OTHER, entries
from symcausal.model.numbers import Undefined
from symcausal.model.sampling import hidden_names, padded, random_row
from symcausal.numeric.knowledge import Knowledge
from symcausal.numeric.term_by_term import evaluation_budget


def chain_rule_graph(knowledge: Knowledge, more: Sequence[str]) -> MixedGraph | None:
    """A graph with every edge, which fits any distribution. Variables that facts condition on come first.

    None if there are too many variables for that.
    """
    names = [*(knowledge.joint.values if knowledge.joint else ()), *more]
    names = list(dict.fromkeys([*variables_in(*(fact.left for fact in knowledge.facts)), *names]))
    if len(names) > limits.UNRELATED_VARIABLES:
        return None
    depth = dict.fromkeys(names, 0)
    for term in (fact.left for fact in knowledge.facts if isinstance(fact.left, Prob)):
        for name, _, _ in term.outcomes:
            depth[name] = max(depth[name], len(term.given) + len(term.do))
    order = sorted(names, key=depth.__getitem__)
    return MixedGraph(order, combinations(order, 2))


def completions(knowledge: Knowledge, sides: Sequence[Expr]) -> Iterator[Network]:
    """Models of the setting in which the sides can be evaluated."""
    if knowledge.has_parameters or knowledge.setting.potential or knowledge.setting.relations:
        return
    if knowledge.is_complete and knowledge.network:
        yield knowledge.network
        return
    assumed = [name for claim in knowledge.setting.assumptions for part in claim for name in part]
    graph = knowledge.setting.graph or chain_rule_graph(knowledge, [*variables_in(*sides), *assumed])
    if graph is None:
        return
    parents = {name: graph.names_in(mask) for name, mask in zip(graph.names, graph.parents, strict=True)}
    values = {name: _values(knowledge, name, sides) for name in graph.names}
    if (
        sum(prod(len(values[member]) for member in (n, *parents[n])) for n in parents)
        > limits.COMPLETION_CELLS
    ):
        return
    random = Random(0)
    for attempt in range(limits.COMPLETIONS):
        with suppress(LimitReached, ZeroDivisionError):
            guide = knowledge.implied.sample(graph.names, random) if attempt % 2 else None
            tables = {
                name: knowledge.tables.get(name)
                or Conditional(
                    causes, [_row(knowledge, row, guide, random) for row in entries(name, causes, values)]
                )
                for name, causes in parents.items()
            }
            network = Network(values, tables, graph.names_in(graph.latent))
            if _meets(network, knowledge):
                yield network
            if graph.bidirected:
                network = _confounded(network, graph, knowledge, guide, random)
                if _meets(network, knowledge):
                    yield network


def _confounded(
    network: Network, graph: MixedGraph, knowledge: Knowledge, guide: Joint | None, random: Random
) -> Network:
    """For `X <-> Y` where X has no parent, a hidden cause that X copies lets Y depend on X in any way."""
    values, tables, latent = dict(network.values), dict(network.tables), list(network.latent)
    spare, used = hidden_names(graph.names), set[str]()
    for edge in graph.bidirected:
        source, target = sorted(edge, key=lambda name: len(tables[name].parents))
        if tables[source].parents or used & {source, target}:
            continue
        used |= {source, target}
        latent.append(hidden := next(spare))
        copied = values[hidden] = values[source]
        tables[hidden] = tables[source]
        tables[source] = Conditional((hidden,), [[Fraction(a == b) for b in copied] for a in copied])
        parents, rows = tables[target].parents, []
        for terms in entries(target, (*parents, source), values):
            given = tuple(dict.fromkeys(terms[0].given))
            # Only an intervention can make X differ from its hidden cause.
            is_seen = len(given) == len({*parents, source})
            seen = [Prob(term.outcomes, given) for term in terms]
            rows.append(
                _row(knowledge, seen, guide, random) if is_seen else random_row(len(terms), 10, random)
            )
        tables[target] = Conditional((*parents, hidden), rows)
    return Network(values, tables, tuple(latent))


def _values(knowledge: Knowledge, name: str, sides: Sequence[Expr]) -> tuple[Constant, ...]:
    if not knowledge.is_open(name):
        return knowledge.values[name]
    events = events_in(*sides)
    written = [value for variable, value, _ in events if variable == name and isinstance(value, Constant)]
    known = list(dict.fromkeys([*knowledge.values[name][:-1], *written]))
    symbols = sum(symbol.variable == name for symbol in free_symbols(*sides))
    return padded(known, max(2, len(known) + 1, symbols))


def _row(knowledge: Knowledge, terms: Sequence[Prob], guide: Joint | None, random: Random) -> list[Fraction]:
    """The known entries, and what is left shared among the others."""

    def known(term: Prob) -> Fraction | None:
        is_named = all(value in knowledge.values[name] for name, value, _ in term.events)
        value = guide.probability(term) if guide and is_named else knowledge.probability(term)
        return None if isinstance(value, Undefined) else value

    cells = list(map(known, terms))
    rest = 1 - sum(cell for cell in cells if cell is not None)
    shares = iter(random_row(cells.count(None), 10, random) if None in cells else ())
    return [rest * next(shares) if cell is None else cell for cell in cells]


def _meets(network: Network, knowledge: Knowledge) -> bool:
    rows = (row for table in network.tables.values() for row in table.rows)
    if any(sum(row) != 1 or min(row) < 0 for row in rows) or any(OTHER in v for v in network.values.values()):
        return False
    evaluator, joint = Evaluator(network, evaluation_budget(), is_positive=False), knowledge.joint
    if joint:
        cells = (
            Prob(row[0].given) for row in entries(next(iter(joint.values)), list(joint.values), joint.values)
        )
        if any(evaluator.value(cell, {}) != joint.probability(cell) for cell in cells):
            return False
    return all(evaluator.value(fact.left, {}) == fact.value for fact in knowledge.facts) and all(
        map(evaluator.satisfies, knowledge.setting.assumptions)
    )
