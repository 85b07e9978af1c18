"""Random claims with functions, moments, logarithms, events, relations and indexed families.

Most start from a law with random parts filled in. Some then get a slip, and the evaluator says which hold.
"""

import re
from fractions import Fraction
from itertools import combinations

from tests.oracle import algebra, generate
from tests.oracle.brute import Diagram, built
from tests.oracle.responses import random_population
from tests.soundness.sheets import Sheet, slipped, surrounded

NAMES = ["function f, g", "constant k, m"]
COMPLETE = "A -> B -> C; A -> C"


def _weights(random, size, power=1):
    return [random.randint(1, 99) ** power for _ in range(size)]


def _models(random, graph=COMPLETE):
    """One whose functions take many values, and one whose functions repeat a few, of both signs."""
    models = [Diagram(graph).random_model(random, sizes, denominator=101) for sizes in ((2, 3), (3,))]
    models[1].function_values = (-2, 1, 3)
    for model in models:
        model.seed = random.random()
    return models


def _sheet(random, laws, parts, models, **more):
    """`parts` fill the law's gaps."""
    left, right = (side.format(**parts) for side in random.choice(laws).split(" == "))
    lines = random.sample([left, slipped(random, right)], 2)
    return Sheet(lines, models, **{"preamble": NAMES, **more})


def _body(random, names="ABC", functions=True):
    first, second = random.choice(names), random.choice(names)
    bodies = [
        first,
        first,
        f"{first}^2",
        f"({first} * {second})",
        f"({first} + 2 * {second})",
        f"(k * {first})",
    ]
    return random.choice(bodies + [f"f({first})", f"g({first}, {second})", f"f({first} - m)"] * functions)


def _mean_parts(random, functions=True):
    x, y, z = (_body(random, "ABC", functions) for _ in range(3))
    more = random.choice(["", "", "c", "C=1"])
    return {
        **{
            "x": x,
            "y": y,
            "z": z,
            "a": _body(random, "A", functions),
            "k": random.choice(["k", "3", "(1/2)"]),
        },
        **{"given": more and f"|{more}", "also": more and f",{more}"},
    }


def with_functions(random):
    def leaf(random, symbols):
        first, second = random.sample(symbols, 2)
        calls = [f"f({first})", f"g({first}, {second})", f"g({first}, {second})", f"f({first} + {second})"]
        return random.choice(
            [*calls, f"P({first})", f"f(P({first}))", f"f(sum_<{first}> g({first}, {second}))", "k"]
        )

    models = _models(random, "A -> B")
    if random.random() < 0.5:
        return _sheet(random, _MEAN_LAWS, _mean_parts(random), _models(random))
    while not any(models[0].pairs(*(sides := algebra.random_equation(random, ["a", "b"], leaf)))):
        pass
    return Sheet(list(sides), models, graph="A -> B", preamble=NAMES)


_MEAN_LAWS = (
    "E[{k} * {x} + {y}{given}] == {k} * E[{x}{given}] + E[{y}{given}]",
    "E[{x}{given}] == E[E[{x}|A{also}]{given}]",
    "E[{a} * {x}{given}] == E[{a} * E[{x}|A{also}]{given}]",
    "E[{x}{given}] == sum_<b> E[{x}|b{also}] * P(b{given})",
    "E[{a} * ({x} - E[{x}|A{also}]){given}] == 0",
    "E[f({x}){given}] == f(E[{x}{given}])",
    "E[{x} * {y}{given}] == E[{x}{given}] * E[{y}{given}]",
    "E[f(A) * {x}|a{also}] == f(a) * E[{x}|a{also}]",
    "E[g(A, B){given}] == sum_<a,b> g(a, b) * P(a|b{also}) * P(b{given})",
    "E[E[{x}|f(A)]] == E[{x}]",
    "E[{x}|f(A), a] == E[{x}|a]",
    "E[{x}|f(A)] == E[{x}|a]",
)


def with_moments(random):
    laws = (
        "Var[{x}{given}] == E[({x})^2{given}] - E[{x}{given}]^2",
        "Var[{k} * {x} + m{given}] == {k}^2 * Var[{x}{given}]",
        "Var[{x} + {y}{given}] == Var[{x}{given}] + Var[{y}{given}] + 2 * Cov[{x}, {y}{given}]",
        "Cov[{x} - {y}, {k} * {z}{given}] == {k} * Cov[{z}, {x}{given}] - {k} * Cov[{y}, {z}{given}]",
        "Var[{x}{given}] == E[Var[{x}|A{also}]{given}] + Var[E[{x}|A{also}]{given}]",
        "Cov[{x}, {y}] == E[Cov[{x}, {y}|B]] + Cov[E[{x}|B], E[{y}|B]]",
        "Cov[{a}, {x}{given}] == Cov[{a}, E[{x}|A{also}]{given}]",
        "E[({x} - k)^2] == Var[{x}] + (E[{x}] - k)^2",
        "E[({x} - {a})^2] == E[Var[{x}|A]] + E[(E[{x}|A] - {a})^2]",
        "Var[{x} - {y}] == Var[{x}] + Var[{y}]",
        "Var[{a} * {x}|a] == E[{a}|a]^2 * Var[{x}|a]",
    )
    graph = random.choice([None, None, "A -> C <- B", "A -> B -> C", "A; B; C"])
    parts = _mean_parts(random, random.random() < 0.3)
    return _sheet(random, laws, parts, _models(random, graph or COMPLETE), graph=graph)


def with_logarithms(random):
    models, names = _models(random), generate.letters(3)
    x, y = (str(generate.random_term(random, names, False)) for _ in range(2))
    same = generate.show(
        generate.rewritten(random, term := generate.random_term(random, names, False), names, False)
    )
    parts = {"x": x, "y": random.choice([y, y, "f(a)", "k", "3"]), "term": term, "same": same}
    laws = (
        "log({x} * {y}) == log({x}) + log({y})",
        "log({x} / {y}) == log({x}) - log({y})",
        "log({x}^2 * {y}) == 2 * log({x}) + log({y})",
        "log({x} + {y}) == log({x}) + log({y})",
        "log({term}) + {y} == {y} + log({same})",
        "exp(log({x}) + log({y})) == {x} * {y}",
        "exp({x} - 1) * exp({term}) == exp({x} + {same} - 1)",
        "log(exp({x}) * {term}) == {x} + log({same})",
        "sum_<a> P(a) * log({x}) == log(sum_<a> P(a) * {x})",
        "sum_<a,b> P(a,b) * log(P(a,b) * {y}) == "
        "(sum_<a> P(a) * log(P(a))) + sum_<a,b> P(a,b) * log(P(b|a) * {y})",
        "log({x}) == (sum_<c'> P(c'|a) * log({x} * P(c'))) - sum_<c'> P(c'|a) * log(P(c'))",
    )
    return _sheet(random, laws, parts, models, graph=COMPLETE)


def with_events(random):
    def event(name):
        sign = random.choice(["=", "=", " > ", " <= ", " < ", " >= "])
        return f"{name}{sign}{random.choice('012')}"

    declared = random.random() < 0.4
    values = {name: [0, 1, 2] if declared else ["-1", "0", "0.5", "1", "1.5", "2", "3"] for name in "AB"}
    values["C"], size = [0, 1, 2], len(values["A"])
    tables = {
        name: ("ABC"[:at], lambda *_, n=name: _weights(random, len(values[n])))
        for at, name in enumerate("ABC")
    }
    low = random.randrange(2)
    parts = {"x": event("A"), "y": event(random.choice("ABB")), "z": event("C") if declared else "C=1"}
    parts |= {
        "low": low,
        "high": random.randint(low + 1, 2),
        "given": random.choice(["", "|C=0", f"|{event('B')}", f"|{event('B')}, C={random.choice('012')}"]),
    }
    laws = (
        "P({x} or {y}{given}) == P({x}{given}) + P({y}{given}) - P({x}, {y}{given})",
        "P({x} or {y}{given}) == P({x}{given}) + P({y}{given})",
        "P(A > {low}{given}) == 1 - P(A <= {low}{given})",
        "P(A >= {low}{given}) == P(A > {low}{given}) + P(A={low}{given})",
        "P(A > {low}, A <= {high}{given}) == P(A <= {high}{given}) - P(A <= {low}{given})",
        "P(A > {high}|A > {low}) == P(A > {high}) / P(A > {low})",
        "P(A >= {high}{given}) == P(A > {low}{given})",
        "P({z}) == P({z}|A > {low}) * P(A > {low}) + P({z}|A <= {low}) * P(A <= {low})",
        "P({x}|{z}) == P({z}|{x}) * P({x}) / P({z})",
        "P({x}, {z}) == sum_<b> P({x}|b, {z}) * P(b, {z})",
        "P({z}|{x} or {y}) == (P({z}, {x}) + P({z}, {y}) - P({z}, {x}, {y})) / P({x} or {y})",
        "E[B|{x}] * P({x}) == sum_<b> b * P(b, {x})",
    )
    return _sheet(
        random, laws, parts, [built(values, tables)], values=values if size == 3 else {}, preamble=[]
    )


def with_inequalities(random):
    in_worlds, two = random.random() < 0.3, random.random() < 0.5
    events = ["A=1", "A=0", "B=1", "B=0", *(["B_{A=1}=1", "B_{A=0}=1"] if in_worlds else ["C=1"])]
    x, y, z = random.sample(events, 3)
    laws = (
        "P({x},{y}) == P({x})",
        "P({x},{y},{z}) == P({y},{z})",
        "P({x}) + P({y}) - 1 == P({x},{y})",
        "P({x}) + P({y}) - P({x},{y}) == 1",
        "P({x},{y}) + P({y},{z}) - P({y}) == P({x},{z})",
        "P({x}) - P({y}) == P({x},{z}) + 1 - P({z}) - P({y},{z})",
        "P({x},{y}) == P({x}|{y})",
        "P({x}) * P({y}) == P({x},{y})",
        "0 == P({x}) - P({x},{y})",
        "P({x},{y}) == 3/4",
        *["P(B=1,A=1) == P(B_{{A=1}}=1)", "P(B_{{A=1}}=1) == P(B=1,A=1) + 1 - P({x})"] * in_worlds,
    )
    values = {name: [0, 1] if two else [0, 1, 2] for name in "ABC"}
    models = []
    for power in (1, 4, 9, 9):  # lopsided tables come near the bounds
        if in_worlds:
            models.append(random_population(random, ["A", "B"], (2,) if two else (2, 3)))
        else:
            rows = {
                n: ("ABC"[:at], lambda *_, p=power: _weights(random, 3 - two, p))
                for at, n in enumerate("ABC")
            }
            models.append(built(values, rows))
    lines = [side.format(x=x, y=y, z=z) for side in random.choice(laws).split(" == ")]
    lines[at] = slipped(random, lines[at := random.randrange(2)], 0.3)
    relation = random.choice(["<=", "<=", ">="])
    lines = lines[:: -1 if (relation == ">=") != (random.random() < 0.1) else 1]
    if not all(any(models[0].pairs(line, "0")) for line in lines):
        return with_inequalities(random)
    return Sheet(lines, models, relation, values={n: values[n] for n in models[0].values} if two else {})


def with_proportions(random):
    graph = random.choice([None, generate.random_graph(random, 4, 0.5, 0)])
    others = random.sample("bcd", random.randint(1, 3))
    order = random.sample(["a", *others], len(others) + 1)
    factors = []
    for at, name in enumerate(order):
        given = [earlier for earlier in order[:at] if random.random() < 0.85]
        if random.random() < (0.9 if "a" in (name, *given) else 0.4):
            factors.append(f"P({name}{'|' * bool(given)}{','.join(given)})")
    observed = others[random.random() < 0.3 and len(others) > 1 and others[0] in "".join(factors) :]
    right = " * ".join([*factors, random.choice(["1", "2", f"P({observed[0]})"])])
    right = right if observed == others else f"sum_<{others[0]}> {right}"
    model = Diagram(graph or generate.random_graph(random, 4, 1, 0)).random_model(random, denominator=101)
    return Sheet([f"P(a|{','.join(observed)})", right], [model], "propto", graph=graph, varying=("A",))


def _pair(random, groups, terms=("P(A=1)", "P(B=0)", "P(B=1|A=0)", "E[A]", "2", "3")):
    """Two expressions, most often from one group, whose members are equal under some of the assumptions."""
    first = random.choice(groups)
    second = first if random.random() < 0.85 else random.choice(groups)
    return surrounded(random, [random.choice(first), slipped(random, random.choice(second), 0.15)], terms)


def with_equations_assumed(random):
    """The model has the assumption and nothing stronger: C has three values, so its mean leaves it open."""
    claim = random.choice(
        [
            "E[C|a,b] = E[C|b]",
            "E[C|a,b] = E[C]",
            "E[C|A=1,b] = E[C|A=0,b]",
            "A _||_ C | B=1",
            "P(C=1|a,b) = P(C=1|b)",
        ]
    )
    means, rows = [Fraction(random.randint(80, 120), 100) for _ in range(3)], _weights(random, 3)

    def row(a, b):
        mean, top = means[b * (claim != "E[C|a,b] = E[C]")], Fraction(random.randint(21, 39), 100)
        if claim.startswith("P"):
            return [top, means[b] / 2, 1 - top - means[b] / 2]
        if "_||_" in claim or (a == 2 and "A=1" in claim):
            return rows if b == 1 and "_||_" in claim else _weights(random, 3)
        return [1 - mean + top, mean - 2 * top, top]

    tables = {
        "A": ("", lambda: _weights(random, 3)),
        "B": ("A", lambda _: _weights(random, 3)),
        "C": ("AB", row),
    }
    model = built({name: [0, 1, 2] for name in "ABC"}, tables)
    b, a = random.choice(["b", "b", "B=1", "B=0"]), random.choice(["a", "A=1", "A=0"])
    c = random.choice(["c", "C=1"])
    groups = (
        [f"E[C|{a},{b}]", f"E[C|{b}]", f"E[C|A=0,{b}]", f"sum_<c> c * P(c|{b})", "E[C]"],
        [f"P({c}|{a},{b})", f"P({c}|{b})", f"P({c}|A=0,{b})", f"P({c},{a}|{b}) / P({a}|{b})"],
        [f"E[A * C|{b}]", f"E[A|{b}] * E[C|{b}]", f"E[A * E[C|B]|{b}]"],
        [f"E[C|{a}]", f"sum_<b> E[C|b] * P(b|{a})", f"E[E[C|B]|{a}]", "E[C]"],
        [f"Cov[A, C|{b}]", "0", "Cov[A, C]", "E[Cov[f(A), C|B]]"],
        [f"E[C^2|{a},{b}]", f"E[C^2|{b}]"],
    )
    assume = [claim]
    if random.random() < 0.3:
        term = random.choice(["P(A=1)", "P(B=1|A=0)", "E[A]"])
        value, sign = model.evaluate(term, {}), random.choice(["=", "=", "<=", ">="])
        assume.append(f"{term} {sign} {value + {'=': 0, '<=': 1, '>=': -1}[sign] * value / 8}")
        groups += ([term, str(value), f"sum_<c> {term} * P(c)"],) * 2
    return Sheet(_pair(random, groups), [model], assume=assume, preamble=NAMES)


def with_structural_equations(random):
    k, m, shape = random.randint(2, 5), random.randint(-4, -1), random.choice(["k * A + m * B", "k * A + m"])
    claim = random.choice(["D _||_ A, B", "D _||_ A, B", "D _||_ A", "E[D|a,b] = 0", None])
    noise = _weights(random, 3)

    def row(a, b):
        if claim == "E[D|a,b] = 0":
            return [2 * (ends := random.randint(1, 50)), random.randint(1, 99), ends]
        return noise if claim and "_||_" in claim else _weights(random, 3)

    def outcome(a, b, d):
        return k * a + m * (b if "B" in shape else 1) + d

    values = {"A": [0, 1, 2], "B": [0, 1], "D": [-1, 0, 2]}
    values["C"] = sorted({outcome(a, b, d) for a in values["A"] for b in values["B"] for d in values["D"]})
    tables = {
        "A": ("", lambda: _weights(random, 3)),
        "B": ("AD" if claim == "D _||_ A" else "A", lambda *_: _weights(random, 2)),
        "D": ("", lambda: noise) if claim == "D _||_ A" else ("AB", row),
        "C": ("ABD", lambda *inputs: [value == outcome(*inputs) for value in values["C"]]),
    }
    model = built(values, tables)
    model.functions |= {("k", ()): k, ("m", ()): m}
    b, x = "B" if "B" in shape else "1", random.choice(["A", "A", "B", "A^2", "D"])
    given = random.choice(["a", "A=1", "a,b", "b", "A=0,B=1"])
    groups = (
        [
            f"E[C|{given}]",
            *(f"k * E[A|{given}] + m * E[{b}|{given}]{d}" for d in ("", " + E[D]", f" + E[D|{given}]")),
        ],
        [
            f"Cov[{x}, C]",
            *(
                f"k * Cov[{x}, A]{rest}"
                for rest in ("", f" + m * Cov[{x}, {b}]", f" + Cov[{x}, m * {b} + D]")
            ),
        ],
        ["Cov[A, C] / Var[A]", "k", f"k + m * Cov[A, {b}] / Var[A]"],
        ["E[C|A=1,b] - E[C|A=0,b]", "E[C|A=1] - E[C|A=0]", "k"],
        ["Var[C]", f"Var[{shape}] + Var[D]", f"Var[{shape} + D]", "k^2 * Var[A] + Var[D]"],
        [f"Var[C|{given}]", "Var[D]", f"Var[D|{given}]"],
    )
    assume = [f"C = {shape} + D", *filter(None, [claim])]
    return Sheet(_pair(random, groups), [model], assume=assume, preamble=NAMES, positive=False)


def with_monotonicity(random):
    graph = random.choice(["A -> B -> C; B <-> C", "A -> B -> C", None])
    parents = (
        {"A": "", "B": "AH", "C": "BH" if graph else "ABH"}
        if graph != "A -> B -> C"
        else {"A": "", "B": "A", "C": "B"}
    )
    sign = random.choice([">=", ">=", "<=", "="])
    types = {
        "B": [(0, 0), (1, 1), *{">=": [(0, 1)], "<=": [(1, 0)], "=": []}[sign]],
        "C": [(0, 0), (1, 1), (0, 1), (1, 0)],
    }
    is_one_sided = random.random() < 0.25
    types["B"] = [(0, 0), (0, 1)] if is_one_sided else types["B"]
    values = {name: [0, 1] for name in "ABCH"} | {"N": range(6), "O": range(6)}
    tables = {name: ("", lambda n=name: _weights(random, len(values[n]))) for name in "AHNO"}
    if not graph:
        values["H"], tables["H"] = range(4), ("", lambda: _weights(random, 4))
        tables["A"] = ("H", lambda h: [1 - h % 2, h % 2])
    for name, noise in ("BN", "CO"):
        chosen, at = {}, len(parents[name]) - 1 - ("H" in parents[name])

        def row(*inputs, name=name, chosen=chosen, at=at):
            usual = types[name][inputs[-1]] if inputs[-1] < 2 else random.choice(types[name])
            output = chosen.setdefault(inputs[:at] + inputs[at + 1 :], usual)[inputs[at]]
            return [1 - output, output]

        tables[name] = (parents[name] + noise, row)
    model = built(values, tables, "HNO")
    complier, effect = "B_{A=1}=1, B_{A=0}=0", "C_{B=1} - C_{B=0}"
    groups = (
        [f"P({complier})", "E[B_{A=1} - B_{A=0}]", "E[B|A=1] - E[B|A=0]", "1 - P(B=1|A=0) - P(B=0|A=1)", "0"],
        ["P(B_{A=1}=1, B_{A=0}=1)", "P(B_{A=0}=1)", "P(B=1|A=0)", "P(B_{A=1}=1)", "E[B_{A=1} * B_{A=0}]"],
        ["P(B_{A=0}=0|A=1,B=1)", "1 - P(B=1|A=0) / P(B=1|A=1)", "1 - P(B_{A=0}=1|A=1) / P(B=1|A=1)"],
        [
            f"E[({effect}) * B_{{A=1}} * (1 - B_{{A=0}})]",
            "E[C|A=1] - E[C|A=0]",
            "E[C_{A=1} - C_{A=0}]",
            f"E[{effect}|A=1,B=1] * P(B=1|A=1)",
            f"E[{effect}] * P({complier})",
        ],
        ["P(B_{A=1}=0, B_{A=0}=1)", "0", "P(B_{A=1}=0|A=0,B=1)"],
    )
    assume, two = [f"B_{{A=1}} {sign} B_{{A=0}}"], {name: [0, 1] for name in "ABC"}
    assume = ["P(B=1|A=0) = 0"] if is_one_sided else assume
    lines = _pair(random, groups, ("P(A=1)", "P(B=0)", "P(B=1|A=1)", "E[A]", "2", "3"))
    return Sheet(lines, [model], graph=graph, assume=assume, values=two, positive=not is_one_sided)


def with_contexts(random):
    """Tables that ignore a parent at one value of another. The latent H confounds B and C."""
    parents = {"H": "", "A": "", "B": "AH", "D": random.choice(["AB", "B", "ABH"]), "C": "ABDH"}
    parents["C"] = random.choice(["ABH", "ADH", "ABDH"])
    graph = "; ".join([*(f"{p} -> {name}" for name, ps in parents.items() for p in ps), "latent H"])
    values, tables, assume = {name: [0, 1] for name in parents}, {}, []
    for name, causes in parents.items():
        rules = [(*random.sample(causes, 2), random.randrange(2)) for _ in range(len(causes) > 1)]
        if len(causes) > 1 and random.random() < 0.8:
            rules = [("A" if "A" in causes else causes[0], random.choice(causes[1:]), v) for v in (0, 1)]
        rules = [rule for rule in rules if random.random() < 0.7]
        for switch, idle, value in rules:
            given = [f"{p}={value}" if p == switch else p for p in causes if p != idle]
            assume.append(f"{name} _||_ {idle} | {','.join(given)}")

        def row(*inputs, causes=causes, rules=rules, rows={}):  # noqa: B006, one for each variable
            at = dict(zip(causes, inputs, strict=True))
            at |= {idle: None for switch, idle, value in rules if at[switch] == value}
            return rows.setdefault(tuple(at.values()), random.sample(range(1, 9999), 2))

        tables[name] = (causes, row)
    a, shapes = random.randrange(2), ["P(c|b,A={0})", "P(c|A={0})", "P(c|do(b),A={0})"]
    shapes += ["(sum_<d> P(d|b,A={0}) * sum_<b'> P(c|b',d,A={0}) * P(b'|A={0}))"]
    first, second = (random.choice(shapes).format(value) for value in (a, 1 - a))
    lines = [f"P(c|do(b),A={a})", first]
    if random.random() < 0.5:
        lines = ["P(c|do(b))", f"{first} * P(A={a}) + {second} * P(A={1 - a})"]
    return Sheet(lines, [built(values, tables, "H")], graph=graph, assume=assume, values={"A": [0, 1]})


def with_squares(random):
    laws = (
        "Var[{x}{given}] == 0",
        "E[({x})^2{given}] == E[{x}{given}]^2",
        "E[({x} - {y})^2{given}] == 0",
        "E[({x})^2] + E[({y})^2] == 2 * E[{x} * {y}]",
        "Var[{x}] == E[Var[{x}|A]]",
        "E[({x} - {k})^2] == Var[{x}]",
        "Var[{x} + {y}] == Var[{x}]",
        "Cov[{x}, {y}{given}] == 0",
    )
    return _sheet(
        random, laws, _mean_parts(random, False), _models(random), relation=random.choice(["<=", ">="])
    )


def _written_out(line, model):
    """A line about the families `o` and `s`, at the length that the model has."""
    length = len(model.values) // 2

    def index(text):
        return 1 if text == "1" else length - int(text.partition("-")[2] or 0)

    def members(match):
        first, last = index(match[2]), index(match[3] or match[2])
        return ",".join(f"{match[1]}{at}" for at in range(first, last + 1))

    if product := re.search(r"prod_<t=(\d)\.\.T> (.*)", line):
        factors = [
            re.sub(r"(\w)_\{(1:)?t(-1)?\}", lambda m, t=t: _span(m[1], m[2], t - bool(m[3])), product[2])
            for t in range(int(product[1]), length + 1)
        ]
        line = line[: product.start()] + re.sub(r"\|,*\)|,\)", ")", " * ".join(factors)).replace("|,", "|")
    return re.sub(r"(\w)_\{([^:}]+)(?::([^}]+))?\}", members, line)


def _span(name, from_start, last):
    return ",".join(f"{name}{at}" for at in range(1 if from_start else max(last, 1), last + 1))


def _in_blocks(line, blocks):
    return re.sub(r"\b[a-f]\b", lambda match: blocks[match[0]], line.replace("'", ""))


def with_indices(random):
    """Blocks of two families in a law or a guess, and products over every period."""
    if random.random() < 0.15:
        x, y = random.sample("os", 2)
        given = random.choice(["", f",{y}_{{1:T}}"])
        past = random.choice(["1:t-1", "1:t-1", "t-1"])
        start = random.choice([f"P({x}_{{1}}{given.replace(',', '|')}) * prod_<t=2..T>", "prod_<t=2..T>"])
        lines = [f"P({x}_{{1:T}}{given.replace(',', '|')})", f"{start} P({x}_{{t}}|{x}_{{{past}}}{given})"]
    else:
        blocks = {"a": "o_{t}", "b": "o_{1:t-1}", "c": "s_{t}", "d": random.choice(["s_{t-1}", "s_{1:t-1}"])}
        sides = generate.random_equation(random, list(blocks), lambda *_: False, False)
        lines = [_in_blocks(side, blocks) for side in sides]
        lines = [
            re.sub(r"(\w)_\{t\},\1_\{1:t-1\}|(\w)_\{1:t-1\},\2_\{t\}", r"\1\2_{1:t}", line) for line in lines
        ]
    models = []
    for length in (2, 3):
        names = [f"{family}{at}" for at in range(1, length + 1) for family in "SO"]
        graph = "; ".join(f"{first} -> {second}" for first, second in combinations(names, 2))
        models.append(Diagram(graph).random_model(random, (2,), denominator=1009))
    return Sheet(lines, models, preamble=["index t, T"], meaning=_written_out, are_generic=True)


def with_hidden_markov_models(random):
    """The assumptions hold for every `t`, and say just that the model is of this kind."""
    earlier = random.choice([["o_{1:t-1}"], ["o_{t-1}", "o_{1:t-2}"], ["o_{1:t-1}", "s_{1:t-2}"]])
    blocks = dict(zip("abcdf", ["o_{t}", "s_{t}", "s_{t-1}", *earlier], strict=False))
    term = generate.random_term(random, list(blocks), False)
    rewritten = generate.rewritten(random, term, list(blocks), True, False)
    if random.random() < 0.5:
        rewritten = generate.rewritten(
            random, generate.rewritten(random, term, list(blocks), False), list(blocks), True, False
        )
    graph = "S1 -> S2 -> S3 -> S4; S1 -> O1; S2 -> O2; S3 -> O3; S4 -> O4"
    # In one model a table's rows can agree by chance, and make a false step hold.
    models = [Diagram(graph).random_model(random, (2,), denominator=1009) for _ in range(2)]
    assume = ["O_{t} _||_ O_{1:t-1}, S_{1:t-1} | S_{t}", "S_{t} _||_ S_{1:t-2}, O_{1:t-1} | S_{t-1}"]
    lines = [_in_blocks(generate.show(side), blocks) for side in (term, rewritten)]
    return Sheet(lines, models, assume=assume, preamble=["index t"], meaning=_written_out, are_generic=True)


def with_a_second_distribution(random):
    """In a document, where `q` is known by its bar. The evaluator takes it as `P` where `R` is 1."""
    model = Diagram("R -> A -> B -> C; R -> B; R -> C; A -> C").random_model(random, (2, 3), denominator=101)
    sides = generate.random_equation(random, generate.letters(3), lambda *_: False, False)
    names = ["q", "q", "q", "q", "P"] if random.random() < 0.25 else ["q"]
    lines = [re.sub(r"P(?=\()", lambda _: random.choice(names), side) for side in sides]
    if not re.search(r"q\([^()]*\|", "".join(lines)):
        return with_a_second_distribution(random)

    def meaning(line, _):
        return re.sub(
            r"([Pq])\(([^()]*)\)", lambda m: f"P({m[2]}{'|,'['|' in m[2]]}R={int(m[1] == 'q')})", line
        )

    return Sheet(lines, [model], meaning=meaning, are_generic=True, is_document=True)


CONSTRUCTS = (
    with_functions,
    with_moments,
    with_logarithms,
    with_events,
    with_inequalities,
    with_proportions,
    with_equations_assumed,
    with_structural_equations,
    with_monotonicity,
    with_contexts,
    with_squares,
    with_indices,
    with_hidden_markov_models,
    with_a_second_distribution,
)
