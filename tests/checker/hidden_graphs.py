"""Valid random derivations, checked with their graph hidden."""

from dataclasses import replace
from itertools import combinations
from random import Random

from symcausal.api.options import options_of
from symcausal.base.source import Source
from symcausal.checker.claims import Reading
from symcausal.checker.files import check_reading
from symcausal.checker.scope import variables_about
from symcausal.expr.assumptions import Arrows, Relation, UnitRelation
from symcausal.expr.nodes import Independence
from symcausal.graph.mixed import MixedGraph
from symcausal.graph.projection import project
from symcausal.graph.separation import holds
from symcausal.kernel.setting import Setting
from symcausal.prover.prove import proves, proves_independence
from symcausal.read.files import read_claims
from tests.oracle import generate, worlds
from tests.oracle.brute import Diagram
from tests.oracle.formula import parse

KINDS = ("observations", "interventions", "potential outcomes")


def open_chains(text):
    """A worksheet's chains, read as they are written but to be judged as a document's."""
    reading = read_claims(Source(text), options_of(None, None, None, False, None))
    return [replace(chain, is_open=True) for chain in reading.chains]


def opened(text):
    return check_reading("", Reading(open_chains(text)))


def model_of(graph, random, kind):
    edges = [f"{a} -> {b}" for a, b in graph.directed] + [f"{a} <-> {b}" for a, b in graph.bidirected]
    diagram = Diagram("; ".join([*graph.names, *edges]))
    return diagram.random_model(random, (2,), structural=kind == "potential outcomes")


def derivation(kind, seed):
    """A graph, and up to five lines that the evaluator finds equal in it."""
    random = Random(seed)
    while True:
        names = generate.letters(3 if kind == "potential outcomes" else random.choice([4, 5]))
        pairs = list(combinations(map(str.upper, names), 2))
        directed, bidirected = ([p for p in pairs if random.random() < share] for share in (0.5, 0.15))
        graph = MixedGraph(map(str.upper, names), directed, bidirected)
        models = [model_of(graph, random, kind) for _ in range(3 if kind == "potential outcomes" else 1)]
        acts = kind == "interventions"
        is_world = kind == "potential outcomes"
        trees = [
            worlds.random_counterfactual(random, names)
            if is_world
            else generate.random_term(random, names, acts)
        ]
        for _ in range(14):
            if is_world:
                new = worlds._rewritten(random, trees[-1], names)
            else:
                new = generate.rewritten(random, trees[-1], names, random.random() < 0.75, acts)
            sides = generate.show(trees[-1]), generate.show(new)
            if len(trees) < 5 and new not in trees and _is_true(sides, models):
                trees.append(new)
        if len(trees) > 2:
            return graph, list(map(generate.show, trees))


def _is_true(sides, models):
    """True in each model, and defined in the first."""
    trees = [parse(side, models[0].values) for side in sides]
    try:
        values = [models[0].value(tree, at) for at in models[0].assignments(*trees) for tree in trees]
    except ZeroDivisionError:
        return False
    return bool(values) and all(model.agrees(*sides) for model in models)


def is_true_in(need, graph, random, kind):
    """By the evaluator. A needed graph must have every edge that the true one has among its variables."""
    claim = need.assumption
    if isinstance(claim, Arrows):
        part = project(graph, graph.mask(variables_about(claim)))
        hidden = set(map(frozenset, part.bidirected)) <= set(map(frozenset, claim.bidirected))
        return hidden and set(part.directed) <= set(claim.directed)
    if isinstance(claim, Independence):
        cut = graph.cut(graph.mask(claim.cut_into), graph.mask(claim.cut_out_of))
        return model_of(cut, random, kind).satisfies(need.claim.partition(" once ")[0])
    left, _, right = need.claim.partition(" = ")
    if isinstance(claim, UnitRelation) and right:
        return model_of(graph, random, kind).agrees(f"E[({left} - {right}) * ({left} - {right})]", "0")
    return isinstance(claim, Relation) and model_of(graph, random, kind).agrees(left, right)


def graph_with(needs, variables, random):
    """A random graph that has the needs, and no room for another edge."""

    def has(graph, claim):
        if isinstance(claim, Independence):
            return holds(graph, claim) if claim.is_plain else proves_independence(claim, Setting(graph))
        if isinstance(claim, UnitRelation):
            full, part = ({e.variable for e in side.value.world} for side in (claim.left, claim.right))
            causes = graph.ancestors(graph.mask([claim.left.value.variable]), graph.mask(part))
            return not causes & graph.mask(full - part)
        return isinstance(claim, Relation) and proves(claim.left, claim.right, Setting(graph))

    def fits(graph):
        return all(
            is_true_in(need, graph, random, "")
            if isinstance(need.assumption, Arrows)
            else has(graph, need.assumption)
            for need in needs
        )

    pairs = list(combinations(random.sample(variables, len(variables)), 2))
    edges = [(pair, hidden) for hidden in (False, True) for pair in random.sample(pairs, len(pairs))]
    graph = MixedGraph(variables)
    for pair, hidden in edges:
        larger = graph.with_edges(
            [*graph.directed, *[pair] * (not hidden)], [*graph.bidirected, *[pair] * hidden]
        )
        graph = larger if fits(larger) and len(larger.bidirected) < 3 else graph
    return graph if fits(graph) else None
