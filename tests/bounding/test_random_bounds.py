from collections import Counter
from fractions import Fraction
from itertools import combinations, product
from random import Random

import symcausal as sc
from tests.bounding.confirm import confirm_attained, ends_in, facts_of, table
from tests.oracle.brute import Diagram, built

QUERIES = (
    "P(Y=1|do(X=1))",
    "E[Y_{X=1} - Y_{X=0}]",
    "P(Y_{X=1}=1,Y_{X=0}=0)",
    "P(Y_{X=0}=0|X=1,Y=1)",
    "E[Y_{X=1}|X=0]",
    "P(Y_{X=1,M_{X=0}}=1) - P(Y_{X=0}=1)",
    "P(Y=1|do(X=1),Z=0)",
)


def random_graph(random, names):
    pairs = list(combinations(names, 2))
    edges = [f"{a} -> {b}" for a, b in pairs if random.random() < (0.9 if b == "Y" and a != "Z" else 0.55)]
    edges += [
        f"{a} <-> {b}" for a, b in random.sample(pairs, min(len(pairs), random.choice([0, 1, 1, 1, 2])))
    ]
    return "; ".join([*names, *edges])


def random_problem(seed):
    random = Random(seed)
    query = random.choice(QUERIES)
    names = [name for name in "ZXMY" if name in query]
    names = sorted({*names, random.choice("ZM" if len(names) < 3 else "X")}, key="ZXMY".index)
    graph = random_graph(random, names)
    model = Diagram(graph).random_model(random, sizes=(2,), structural=True, denominator=11)
    data, given = table(model, names), [f"P({','.join(names).lower()})"]
    if random.random() < 0.25:
        parts = [sorted(random.sample(names, len(names) - 1)), names[:1]]
        data = {term: value for part in parts for term, value in table(model, part).items()}
        given = [f"P({','.join(part).lower()})" for part in parts]
    if random.random() < 0.3:
        data |= table(model, "Y", "X=0") | table(model, "Y", "X=1")
        given.append("P(y|do(x))")
    return query, graph, model, data, given


def check(seed):
    """The two verdicts, with numbers and without."""
    query, graph, model, data, given = random_problem(seed)
    numeric = sc.bounds(query, graph, binary=True, let=facts_of(data)).to_dict()
    symbolic = sc.bounds(query, graph, binary=True, given=given).to_dict()
    for found in (numeric, symbolic):
        assert found["verdict"] != "infeasible"
        if interval := found if found["sharp"] else found["outer"]:
            low, high = ends_in(model, interval)
            assert low <= model.evaluate(query, {}) <= high, (seed, found)
    if numeric["sharp"]:
        confirm_attained(numeric, query, graph, data)
        assert not symbolic["sharp"] or ends_in(model, symbolic) == ends_in(model, numeric), seed
    return numeric["verdict"], symbolic["verdict"]


def test_no_model_is_outside_its_bounds_and_the_reported_ones_attain_them():
    verdicts = Counter(map(check, range(20)))
    assert verdicts["bounded", "bounded"] >= 8
    assert verdicts["bounded", "undecided"] >= 2


def test_a_broken_inequality_holds_in_every_model_and_not_in_the_data():
    broken = 0
    for seed in range(12):
        random = Random(seed)
        graph = random.choice(["Z -> X -> Y; X <-> Y", "Z -> X -> Y", "Z -> X; X <-> Y"])
        tables = {
            name: ("ZXY"[:at], lambda *_, random=random: random.choice([[1, 9], [9, 1], [1, 30]]))
            for at, name in enumerate("ZXY")
        }
        free = built({name: [0, 1] for name in "ZXY"}, tables)
        found = sc.bounds(QUERIES[0], graph, let=facts_of(data := table(free, "ZXY"))).to_dict()
        if found["verdict"] == "bounded":
            confirm_attained(found, QUERIES[0], graph, data)
            continue
        broken += 1
        assert found["verdict"] == "infeasible"
        assert not free.satisfies(found["inequality"])
        for _ in range(5):
            assert Diagram(graph).random_model(random, sizes=(2,)).satisfies(found["inequality"])
    assert broken >= 6


def test_three_values_and_zero_cells():
    graph, query = "Z -> X -> Y; X <-> Y", "E[Y|do(X=1)] - E[Y|do(X=0)]"
    for seed, sizes in enumerate(product((2, 3), repeat=3)):
        random = Random(seed)
        values = {name: list(range(size)) for name, size in zip("ZXYU", (*sizes, 4), strict=True)}

        def function(name, random=random, values=values):
            return lambda *_: random.sample([1, *[0] * (len(values[name]) - 1)], len(values[name]))

        tables = {"U": ((), lambda: [1, 2, 3, 4]), "Z": ((), lambda size=sizes[0]: [1] * size)}
        model = built(values, tables | {"X": ("ZU", function("X")), "Y": ("XU", function("Y"))})
        data = table(model, "ZXY")
        found = sc.bounds(query, graph, let=facts_of(data)).to_dict()
        assert Fraction(found["lower"]) <= model.evaluate(query, {}) <= Fraction(found["upper"])
        confirm_attained(found, query, graph, data)
