from collections import Counter
from itertools import product
from random import Random

from tests.checker.hidden_graphs import KINDS, derivation, graph_with, is_true_in, model_of, opened


def test_needs_are_those_of_the_hidden_graph_and_are_enough():
    verdicts, truths, conditional = Counter(), [], Counter()
    for kind, seed in product(KINDS, range(40)):
        random = Random(seed)
        graph, lines = derivation(kind, seed)
        for position, step in enumerate(opened("\n= ".join(lines)).steps):
            verdicts[step.decision.verdict] += 1
            if step.decision.verdict == "conditional":
                conditional[kind] += 1
                needs = step.decision.needs
                truths += [is_true_in(need, graph, random, kind) for need in needs]
                other = graph_with(needs, graph.names, random)
                assert step.decision.theorem and other, needs
                assert model_of(other, random, kind).agrees(*lines[position : position + 2]), needs
    assert not verdicts["refuted"]
    assert min(conditional[kind] for kind in KINDS) >= 30
    assert verdicts["proved"] + verdicts["conditional"] >= 0.95 * verdicts.total()
    assert sum(truths) >= 0.95 * len(truths)
