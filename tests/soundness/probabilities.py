"""Random equations between probabilities, interventions and potential outcomes."""

import re
from itertools import combinations, islice

import symcausal as sc
from tests.oracle import algebra, generate, worlds
from tests.oracle.brute import Diagram, confirm_counterexample
from tests.oracle.responses import random_population


class Equation:
    """Two sides, the setting that they are compared in, and some models of that setting."""

    def __init__(self, left, right, models, **setting):
        self.left, self.right, self.models, self.setting = left, right, models, setting

    def __str__(self):
        return f"{self.left} = {self.right} under {self.setting}"

    def verdict(self):
        """The product's verdict, or `wrong` where the evaluator contradicts it."""
        result = sc.equal(self.left, self.right, **self.setting)
        try:
            if result.verdict == "refuted":
                confirm_counterexample(result.counterexample, self.left, self.right, **self.setting)
            elif result.verdict == "proved":
                assert all(model.agrees(self.left, self.right) for model in self.models)
        except (AssertionError, ZeroDivisionError):
            return "wrong"
        return result.verdict


def with_graph(random):
    size = random.randint(3, 5)
    graph = generate.random_graph(random, size, bidirected=random.choice([0, 0.15, 0.3]), latent=0.15)
    models = [Diagram(graph).random_model(random, sizes) for sizes in ((2,), (2, 3))]
    return Equation(
        *generate.random_equation(random, generate.letters(size), models[0].agrees), models, graph=graph
    )


def with_no_graph(random):
    size = random.randint(3, 4)
    models = [Diagram(generate.random_graph(random, size, 1, 0.3)).random_model(random) for _ in range(2)]
    return Equation(
        *generate.random_equation(random, generate.letters(size), models[0].agrees, random.random() < 0.3),
        models,
    )


def with_assumptions(random):
    size = random.randint(3, 5)
    names = generate.letters(size)
    model = Diagram(generate.random_graph(random, size, 0.35, 0.1)).random_model(random, (2,))
    claims = (generate.random_independence(random, names) for _ in range(12))
    assume = [claim for claim in claims if model.satisfies(claim)][: random.randint(1, 3)]
    return Equation(*generate.random_equation(random, names, model.agrees, False), [model], assume=assume)


def with_a_graph_and_assumptions(random):
    """The model lacks some of the graph's edges, and the assumptions say some of what that implies."""
    size = random.randint(3, 5)
    names, graph = generate.letters(size), generate.random_graph(random, size, 0.6, 0.15)
    sparser = "; ".join(part for part in graph.split("; ") if ">" not in part or random.random() < 0.6)
    model = Diagram(sparser).random_model(random, (2,))
    claims = (generate.random_independence(random, names) for _ in range(12))
    assume = list(islice(filter(model.satisfies, claims), random.randint(1, 3)))
    return Equation(
        *generate.random_equation(random, names, model.agrees), [model], graph=graph, assume=assume
    )


def with_many_assumptions(random):
    """Those of a Bayesian network on six variables, which is not given."""
    diagram = Diagram(generate.random_graph(random, 6, 0.35, 0))
    model, assume = diagram.random_model(random, (2,)), []
    for place, name in enumerate(model.order):
        parents = sorted(parent for parent, child in diagram.directed if child == name)
        if others := [own for own in model.order[:place] if own not in parents]:
            assume.append(f"{name} _||_ {','.join(others)}{' | ' * bool(parents)}{','.join(parents)}")
    sides = generate.random_equation(random, generate.letters(6), model.agrees, False)
    return Equation(*sides, [model], assume=assume)


def with_domains(random):
    size = random.randint(2, 4)
    names = generate.letters(size)
    graph = generate.random_graph(random, size)
    models = [Diagram(graph).random_model(random, (2,), hidden_size=3) for _ in range(2)]
    left, right = generate.random_equation(random, names, models[0].agrees)
    # Summing a free symbol out by value is right for two values alone.
    free = [name for name in names if not re.search(rf"<[^>]*{name}[^<]*>", left + right)]
    if free:
        name = random.choice(free)
        cases = [re.sub(rf"\b{name}\b", f"{name.upper()}={value}", right) for value in (0, 1)]
        left, right = random.choice(
            [(f"sum_<{name}> {left}", " + ".join(cases)), (f"(sum_<{name}> {left}) - {cases[0]}", cases[1])]
        )
    binary = random.random() < 0.7
    models += [] if binary else [Diagram(graph).random_model(random, (3,))]
    return Equation(left, right, models, graph=graph, binary=binary)


def with_algebra(random):
    graph = generate.random_graph(random, 2, 0.8, 0.3)
    model = Diagram(graph).random_model(random, (3,))
    while not _defined(model, *(sides := algebra.random_equation(random, generate.letters(2)))):
        pass
    return Equation(*sides, [model], graph=graph)


def with_counterfactuals(random):
    names = generate.letters(3)
    graph = generate.random_graph(random, 3, 0.6)
    models = [Diagram(graph).random_model(random, (2,), structural=True) for _ in range(2)]

    def event():
        name, *others = random.sample(names, 3)
        world = [other + random.choice(["", "", "'"]) for other in others if random.random() < 0.4]
        return f"{name}_{{{','.join(world)}}}" if world else name

    events = [event() for _ in range(random.randint(2, 3))]
    changed = random.choice([[event(), *events[1:]], [events[0][0], *events[1:]], events[:-1]])
    left, right = (f"P({own[0]}{'|' * (len(own) > 1)}{','.join(own[1:])})" for own in (events, changed))
    return Equation(left, right, models, graph=graph)


def _defined(model, *sides):
    """Whether each side has a value somewhere. One that conditions on a contradiction has none."""
    return not any(model.agrees(side, "7") for side in sides)


def _world_equation(random, names, model):
    while True:
        sides = worlds.random_equation(random, names, model.agrees)
        if _defined(model, *sides):
            return sides


def with_worlds_on_a_graph(random):
    names = generate.letters(3)
    pairs = list(combinations([name.upper() for name in names], 2))
    edges = [
        f"{a} {arrow} {b}"
        for arrow, share in (("->", 0.7), ("<->", 0.2))
        for a, b in pairs
        if random.random() < share
    ]
    graph = "; ".join(["A; B; C", *edges])
    binary = random.random() < 0.2
    sizes = ((2,), (2,) if binary else (2, 3))
    models = [Diagram(graph).random_model(random, own, structural=True) for own in sizes]
    return Equation(*_world_equation(random, names, models[0]), models, graph=graph, binary=binary)


def with_potential_outcomes(random):
    names = generate.letters(3)
    model = random_population(random, [name.upper() for name in names])
    claims = (worlds.random_assumption(random, names) for _ in range(10))
    assume = list(islice(filter(model.satisfies, claims), random.randint(0, 3)))
    return Equation(*_world_equation(random, names, model), [model], assume=assume)


def with_two_valued_treatments(random):
    names = generate.letters(3)
    model = random_population(random, [name.upper() for name in names], (2,))
    claims = (worlds.random_assumption(random, names) for _ in range(10))
    assume = list(islice(filter(model.satisfies, claims), random.randint(1, 3)))
    graph = random.choice([None, "A -> B -> C; A -> C; A <-> B <-> C; A <-> C"])
    return Equation(*_world_equation(random, names, model), [model], graph=graph, assume=assume, binary=True)


def with_expectations(random):
    model = random_population(random, ["A", "B", "C"])
    claims = ["C_{b} _||_ B | A", "C_{B=1} _||_ B | A", "C_{b} _||_ B", "B _||_ A"]
    assume = [claim for claim in claims if random.random() < 0.6 and model.satisfies(claim)]
    binary = all(len(own) == 2 for own in model.values.values()) and random.random() < 0.6
    return Equation(*worlds.random_estimands(random), [model], assume=assume, binary=binary)


KINDS = (with_graph, with_no_graph, with_assumptions, with_domains, with_algebra, with_counterfactuals)
SLOW_KINDS = (
    with_a_graph_and_assumptions,
    with_many_assumptions,
    with_worlds_on_a_graph,
    with_potential_outcomes,
    with_two_valued_treatments,
    with_expectations,
)
