"""Probabilities worked out from a document's numbers, against brute force."""

from collections import Counter
from itertools import product
from random import Random

from symcausal.expr.assumptions import Relation
from symcausal.expr.domains import BINARY
from symcausal.expr.nodes import Event, Independence, Prob, number
from symcausal.expr.printer import describe, plain
from symcausal.model.facts import canonical
from symcausal.numeric.calculation import exact_value
from symcausal.numeric.given import GivenNumbers
from tests.numeric.test_model_soundness import NAMES, random_graph
from tests.oracle import brute


def random_term(random, names):
    events = [Event(name, random.choice(BINARY)) for name in random.sample(names, random.randint(1, 3))]
    cut = random.randint(1, len(events))
    return Prob(tuple(events[:cut]), tuple(events[cut:]))


def table(name, parents):
    rows = product(*([Event(parent, value) for value in BINARY] for parent in parents))
    return [Prob((Event(name, BINARY[1]),), given) for given in rows]


def given_numbers(terms, truth):
    numbers = {canonical(t): Relation(t, "=", number(truth.evaluate(plain(t), {}))) for t in terms}
    return GivenNumbers(numbers, terms, lambda name: BINARY)


def independencies(given, derived):
    return [each for each in given.assumptions(derived.uses) if isinstance(each, Independence)]


def test_the_tables_of_a_network_give_every_probability_and_need_only_its_independencies():
    random = Random(0)
    for _ in range(12):
        graph = random_graph(random, 0)
        truth = brute.Diagram(graph).random_model(random, (2,))
        parents = {name: [cause for cause in NAMES if f"{cause} -> {name}" in graph] for name in NAMES}
        terms = [term for name in random.sample(NAMES, 4) for term in table(name, parents[name])]
        for query in (random_term(random, NAMES) for _ in range(6)):
            given = given_numbers(terms, truth)
            derived = given.probability(query)
            assert exact_value(derived.formula) == truth.evaluate(plain(query), {}), (graph, plain(query))
            assert all(truth.satisfies(describe(claim)) for claim in independencies(given, derived))


def test_loose_numbers_give_the_true_value_unless_an_independence_was_needed():
    random, seen = Random(1), Counter()
    for _ in range(30):
        truth = brute.Diagram("A -> B -> C; A -> C").random_model(random, (2,))
        terms = [random_term(random, "ABC") for _ in range(random.randint(4, 14))]
        for query in (random_term(random, "ABC") for _ in range(8)):
            given = given_numbers(terms, truth)
            if derived := given.probability(query):
                is_true = exact_value(derived.formula) == truth.evaluate(plain(query), {})
                assert is_true or independencies(given, derived), plain(query)
                seen[is_true] += 1
    assert seen[True] > 80 and seen[False] > 0
