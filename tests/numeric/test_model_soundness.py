"""Random models, and random facts taken from them, against brute force."""

from collections import Counter
from fractions import Fraction
from itertools import combinations
from random import Random

import pytest

import symcausal as sc
from tests.oracle import brute

NAMES = "ABCD"


def random_graph(random, confounding):
    pairs = list(combinations(NAMES, 2))
    edges = [f"{a} -> {b}" for a, b in pairs if random.random() < 0.5]
    return "; ".join([*NAMES, *edges, *(f"{a} <-> {b}" for a, b in pairs if random.random() < confounding)])


def random_term(random, values, level):
    def events(names):
        return [f"{name}={random.choice(values[name])}" for name in names]

    names = random.sample(NAMES, 4)
    cut, end = random.randint(1, 2), random.randint(2, 3)
    outcomes, given = events(names[:cut]), events(names[cut:end])
    if level == 1:
        given += [f"do({own})" for own in events(names[end:])]
    if level == 2:
        nested = f",{names[2]}_{{{events(names[3:])[0]}}}" * (random.random() < 0.4)
        outcomes[0] = outcomes[0].replace("=", f"_{{{events(names[3:])[0]}{nested}}}=")
        given += events(random.sample(names, 2))
    return f"P({','.join(outcomes)}{'|' * bool(given)}{','.join(given)})"


def exact(model, term):
    try:
        return model.evaluate(term, {})
    except ZeroDivisionError:
        return None


def as_text(record):
    tables = {
        n: t | {"rows": [list(map(str, row)) for row in t["rows"]]} for n, t in record["tables"].items()
    }
    return record | {"tables": tables}


def with_zeros(model, random):
    for table in model.record["tables"].values():
        for row in (row for row in table["rows"] if random.random() < 0.3):
            row[:] = random.sample([Fraction(1), *[Fraction(0)] * (len(row) - 1)], len(row))
    return brute.Model(model.record)


@pytest.mark.parametrize("level", [0, 1, 2])
def test_whole_models_agree_with_brute_force(level):
    random, seen = Random(level), Counter()
    for _ in range(40 if level < 2 else 12):
        diagram = brute.Diagram(random_graph(random, 0.15))
        truth = diagram.random_model(random, (2, 3) if level < 2 else (2,), structural=level == 2)
        truth = with_zeros(truth, random) if level < 2 else truth
        model = sc.Model(as_text(truth.record))
        for term in (random_term(random, truth.values, level) for _ in range(8)):
            result, expected = model.query(term), exact(truth, term)
            assert (result.value if result else None) == expected, term
            seen[result.verdict] += 1
    assert set(seen) == {"evaluated", "undefined"}


@pytest.mark.parametrize("confounding", [None, 0, 0.2])
def test_partial_facts_give_only_true_values_and_real_counterexamples(confounding):
    random, seen = Random(1), Counter()
    for _ in range(15):
        graph = random_graph(random, confounding or 0)
        truth = brute.Diagram(graph).random_model(random, (2,))
        graph = None if confounding is None else graph
        terms = [
            random_term(random, truth.values, random.random() < 0.2) for _ in range(random.randint(3, 14))
        ]
        facts = [f"{term} = {exact(truth, term)}" for term in terms]
        model = sc.Model(graph=graph, let=facts, binary=True)
        for _ in range(6):
            left, right = (random_term(random, truth.values, random.random() < 0.3) for _ in range(2))
            result = model.query(left)
            assert not result or result.value == exact(truth, left), (graph, facts, left)
            claim = sc.equal(left, right, model=model)
            assert not claim or exact(truth, left) == exact(truth, right)
            seen.update([result.verdict, claim.verdict])
            if claim.counterexample and claim.counterexample["model"]:
                found = brute.Model(claim.counterexample["model"])
                assert all(exact(found, term) == exact(truth, term) for term in terms)
                assert exact(found, left) != exact(found, right)
    assert min(seen["evaluated"], seen["undetermined"], seen["refuted"]) > 1


def test_effects_from_a_joint_and_a_graph_agree_with_the_model_behind_them():
    random, identified = Random(2), 0
    for _ in range(15):
        graph = random_graph(random, 0.25)
        truth = brute.Diagram(graph).random_model(random, (2,))
        cells = [dict(zip(NAMES, f"{number:04b}", strict=True)) for number in range(16)]
        rows = [[*c.values(), str(exact(truth, f"P({','.join(map('='.join, c.items()))})"))] for c in cells]
        model = sc.Model("\n".join(map(",".join, [[*NAMES, "probability"], *rows])), graph)
        for term in (random_term(random, truth.values, 1) for _ in range(5)):
            result = model.query(term)
            assert result.value == exact(truth, term) if result else result.verdict == "not_identifiable"
            identified += bool(result)
    assert identified > 40
