"""Settings that share normal forms and failures keep their hypotheses apart.

python -m tests.prover.test_shared_work SEEDS
"""

import sys
from collections import Counter
from dataclasses import replace
from itertools import combinations
from random import Random

import symcausal as sc
from symcausal.expr.assumptions import Values
from symcausal.kernel.normal import work_budget
from symcausal.prover.joints import rewriters
from symcausal.prover.prove import try_prove
from tests.oracle.brute import Diagram, compares
from tests.prover.test_soundness import EDGES, _claim, _facts, _meets
from tests.prover.text import assumption, relation, setting_of


def _is_true(model, left, sign, right):
    return all(compares(a, sign, b) for _, a, b in model.pairs(left, right))


def _fits(theorem, texts, model, edges):
    """Whether the model meets what the theorem lists, whatever else its setting had."""
    if theorem.graph:
        directed, bidirected = theorem.graph.directed, theorem.graph.bidirected
        allowed = {f"{a} -> {b}" for a, b in directed} | {" <-> ".join(sorted(e)) for e in bidirected}
        if not allowed.issuperset(edges):
            return False
    return all(
        len(model.values[each.variable]) == 2
        if isinstance(each, Values)
        else _meets(model, "; ".join(edges if set("ABC") <= set("".join(edges)) else EDGES), texts[each])
        for each in theorem.hypotheses
    )


def tally(seeds):
    counts, wrong = Counter(), []
    graphs = [edges for size in (2, 3, 5) for edges in combinations(EDGES, size)]
    graphs = [edges for edges in graphs if set("ABC") <= set("".join(edges))]
    for seed in seeds:
        random, shared, models, declarations, claims = Random(seed), {}, [], [], []
        for edges in random.sample(graphs, 3):
            graph, sizes = "; ".join(edges), random.choice([(2,), (2, 3)])
            model = Diagram(f"A; B; C; {graph}").random_model(random, sizes, structural=True, denominator=7)
            models.append((model, edges))
            facts, equal = _facts(random, model, graph)
            for _ in range(3):
                assumed = random.sample(facts, min(len(facts), random.randint(0, 3)))
                binary = " ".join(v for v in "ABC" if len(model.values[v]) == 2 and random.random() < 0.3)
                declarations.append((assumed, binary, random.choice(["", graph]), model.is_positive("ABC")))
                claims.append(_claim(random, assumed, equal))
        for left, sign, right in claims:
            try:
                truths = [_is_true(model, left, sign, right) for model, _ in models]
                trees = relation(f"{left} = {right}")
            except (ValueError, KeyError, AssertionError):  # a change made nonsense of it
                continue
            for assumed, binary, graph, is_positive in declarations:
                alone = setting_of(";".join(assumed), binary, graph, positive=is_positive)
                theorem = try_prove(
                    trees[0], trees[2], replace(alone, shared=shared), sign, work_budget(3000)
                )
                counts["proved" if theorem else "not proved"] += 1
                if not theorem and try_prove(trees[0], trees[2], alone, sign, work_budget(1500)):
                    wrong.append((seed, "proved only alone", left, sign, right, assumed, binary, graph))
                texts = {assumption(text): text for text in assumed}
                for (model, edges), is_true in zip(models, truths, strict=True) if theorem else ():
                    if (model.is_positive("ABC") or not is_positive) and _fits(theorem, texts, model, edges):
                        counts["models"] += 1
                        wrong += [(seed, edges, left, sign, right, assumed, binary, graph)] * (not is_true)
    return counts, wrong


def test_a_theorem_holds_in_each_model_of_what_it_lists():
    counts, wrong = tally(range(2))
    assert wrong == []
    assert min(counts["proved"], counts["not proved"], counts["models"]) > 10


def test_a_value_that_another_step_names_is_no_value_of_this_one():
    text = "function f\nassume: f(x) = P(x)\nP(X=5) = P(X=5)\n\nf(5) <= 1"
    assert [step["verdict"] for step in sc.check(text).steps] == ["proved", "refuted"]


def test_a_theorem_lists_the_assumption_that_names_its_value():
    left, sign, right = relation("f(5) <= 1")
    wide = setting_of("f(x) = P(x); P(X=5) = P(Y=1)")
    assert set(try_prove(left, right, wide, sign).hypotheses) == set(wide.relations)
    assert not try_prove(left, right, replace(wide, relations=wide.relations[:1]), sign)


def test_only_assumptions_that_fit_a_term_are_tried_first():
    setting = setting_of("; ".join(f"Y{n}_{{a}} _||_ A | L" for n in range(30)))
    tried = []
    for rewriter in rewriters(setting, work_budget()):
        rewriter.rewritten(relation("P(y7_{a}) = 1")[0])
        tried.append(rewriter.favourite)
    assert tried == [None, setting.assumptions[7]]


if __name__ == "__main__":
    print(*tally(range(int(sys.argv[1]))), sep="\n")
