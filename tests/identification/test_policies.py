import re
from collections import Counter
from fractions import Fraction
from itertools import product
from math import prod
from random import Random

import pytest

import symcausal as sc
from tests.cases import each
from tests.oracle import generate
from tests.oracle.brute import Diagram, Model
from tests.oracle.formula import parse
from tests.oracle.witnesses import _terms

GRAPH = "C -> T -> O; C -> O"


def under(model, policies, tables):
    """The model with each treatment drawn from its table. Its natural value lives on as another variable."""
    record = {**model.record, "values": dict(model.record["values"]), "tables": dict(model.record["tables"])}
    for name, inputs in policies.items():
        natural = f"N{name}"
        if name in inputs:
            record["values"][natural], record["tables"][natural] = (
                record["values"][name],
                record["tables"][name],
            )
        settings = product(*(model.values[read] for read in inputs))
        rows = [[tables[name][value, *setting] for value in model.values[name]] for setting in settings]
        record["tables"][name] = {
            "parents": [natural if read == name else read for read in inputs],
            "rows": rows,
        }
    return Model(record)


def random_tables(random, model, policies, is_rule):
    tables = {name: {} for name in policies}
    for name, inputs in policies.items():
        for setting in product(*(model.values[read] for read in inputs)):
            chosen = random.choice(model.values[name])
            weights = {v: v == chosen if is_rule else random.randint(1, 9) for v in model.values[name]}
            tables[name] |= {(v, *setting): Fraction(w, sum(weights.values())) for v, w in weights.items()}
    return tables


def evaluable(formula):
    """With each policy as a plain function that is named after its treatment."""
    formula = re.sub(r"I\((\w)('*)=\w\((.*?)\)\)", r"chance\1(\1\2,\3)", formula)
    return re.sub(r"pi\((\w)('*)\|?(.*?)\)", r"chance\1(\1\2,\3)", formula).replace(",)", ")")


def confirm(result, plain_query, graph, policies, is_rule, random):
    if result:
        model, formula = (
            Diagram(graph).random_model(random, (2, 3), denominator=101),
            evaluable(str(result.formula)),
        )
        tables = random_tables(random, model, policies, is_rule)
        for name, table in tables.items():
            model.functions |= {
                (f"chance{name.lower()}", tuple(map(Fraction, row))): p for row, p in table.items()
            }
        changed = under(model, policies, tables)
        assert not any(do for *_, do in _terms(parse(formula, model.values))) and "_{" not in formula
        for at in model.assignments(tree := parse(plain_query, model.values)):
            assert changed.value(tree, at) == model.value(parse(formula, model.values), at)
    elif (witness := result.witness) and prod(map(len, witness["models"][0]["values"].values())) < 3000:
        models = [Model(record) for record in witness["models"]]
        tables = {name: {} for name in policies}
        for label, rows in witness["functions"].items():
            name = re.search(r"\((\w+)", label)[1]
            tables[name] = {tuple(row["arguments"]): Fraction(row["value"]) for row in rows}
        joint = parse(f"P({','.join(Diagram(graph).variables).lower()})", models[0].values)
        assert all(
            models[0].value(joint, at) == models[1].value(joint, at) for at in models[0].assignments(joint)
        )
        assert all(map(Diagram(graph).admits, models))
        values = [under(model, policies, tables).evaluate(plain_query, witness["at"]) for model in models]
        assert values == list(map(Fraction, witness["values"])) and values[0] != values[1]


@each("beyond", lambda row: row["kind"] == "policy")
def test_known_answers(row):
    result = sc.identify(row["query"], graph=row["graph"])
    assert result.verdict == ("identified" if row["identifiable"] else "not_identifiable")
    policies = {name: [read.rstrip("'") for read in inputs] for name, inputs in row["policy"].items()}
    confirm(result, "P(o)", row["graph"], policies, "~" not in row["query"], Random(0))
    assert sc.check(result.worksheet()) if result else result.witness


def random_problem(random, is_rule):
    graph = generate.random_graph(random, 4, 0.6, 0.15)
    order = sc.Graph(graph).diagram.names
    policies = {
        order[at]: sorted(name for name in order[: at + 1] if random.random() < 0.5) or [order[at]]
        for at in random.sample(range(3), random.randint(1, 2))
    }
    written = (
        f"{name}=g({','.join(inputs)})" if is_rule else f"{name} ~ pi({name.lower()}|{','.join(inputs)})"
        for name, inputs in policies.items()
    )
    outcome, condition = (
        order[3].lower(),
        [random.choice(order[:3]).lower()] * (not is_rule and random.random() < 0.4),
    )
    head, tail = random.choice([(f"P({outcome}", ")"), (f"E[{outcome.upper()}", "]")])
    query = f"{head}|{','.join([f'do({chr(44).join(written)})', *condition])}{tail}"
    return query, f"{head}{'|' * len(condition)}{''.join(condition)}{tail}", graph, policies


def test_random_policies():
    verdicts = Counter()
    for seed in range(40):
        random, is_rule = Random(seed), bool(seed % 2)
        query, plain_query, graph, policies = random_problem(random, is_rule)
        result = sc.identify(query, graph=graph)
        verdicts[result.verdict] += 1
        confirm(result, plain_query, graph, policies, is_rule, random)
    assert verdicts["identified"] > 20 and verdicts["not_identifiable"] > 2 and verdicts["undecided"] < 3


@pytest.mark.parametrize(
    ("left", "right", "verdict"),
    [
        ("P(o|do(T=g(C)))", "sum_<c> P(o|T=g(c),c) P(c)", "proved"),
        ("P(o|do(T=g(C)))", "sum_<c> P(o|T=g(c)) P(c)", "refuted"),
        ("P(o|do(T=g(C)))", "sum_<c> P(o|do(T=g(c))) P(c)", "refuted"),
        ("P(o|do(T=d(T)))", "sum_<t> P(o|do(T=d(t))) P(t)", "refuted"),
        ("P(o|do(T=g(c)))", "sum_<c> P(o|do(T=g(c)),c) P(c)", "proved"),
        ("E[O|do(T=g(c))]", "sum_<t> I(t=g(c)) E[O|do(t)]", "proved"),
        ("E[O|do(T ~ P(t|do(c)))]", "sum_<t> P(t|c) E[O|do(t)]", "proved"),
        ("P(c|do(T=g(C)))", "P(c)", "proved"),
        ("E[O^{T=g(C)}]", "E[O|do(T=g(C))]", "proved"),
        ("E[T|do(T=g(C))]", "E[g(C)]", "proved"),
        ("E[O|do(T=g(C))]", "E[I(T=g(C)) O / P(T|C)]", "proved"),
        ("E[O|do(T=g(C))]", "E[E[O|T=g(C),C]]", "proved"),
        ("E[O|do(T ~ pi(t|c))]", "E[pi(T|C) O / P(T|C)]", "proved"),
        ("E[O|do(T ~ pi(t|c))]", "E[pi(T|C) O / P(T)]", "refuted"),
        ("sum_<o> P(o|do(T=d(T)))", "1", "proved"),
        ("P(o|do(T ~ P(t|c)))", "P(o)", "proved"),
        ("P(o|do(T ~ P(t)))", "P(o)", "refuted"),
        (r"\mathbb{E}[O \mid \mathrm{do}(T \sim \pi(\cdot \mid C))]", "E[O|do(T ~ pi(t|c))]", "proved"),
    ],
)
def test_equations_about_policies(left, right, verdict):
    assert sc.equal(left, right, graph=GRAPH).verdict == verdict


def test_exchangeability_stands_in_for_a_graph():
    result = sc.identify("E[Y|do(A=g(L))]", assume="Y(a) _||_ A | L")
    assert sc.equal(result.formula, "sum_<a,l> I(a=g(l)) E[Y|a,l] P(l)")


def test_a_document(tmp_path):
    path = tmp_path / "notes.tex"
    path.write_text(
        r"""\begin{align}
        P(y \mid do(X=h(W))) &= \sum_w P(y \mid do(X=h(W)), w) P(w \mid do(X=h(W))) \\
        &= \sum_w P(y \mid do(X=h(w)), w) P(w) \\
        &= \sum_w P(y \mid X=h(w), w) P(w) \\
        &= \sum_w P(y \mid X=h(w)) P(w)
        \end{align}"""
    )
    steps = sc.check_file(path, graph="W -> X -> Y; W -> Y").steps
    assert [step["verdict"] for step in steps] == ["proved", "proved", "proved", "refuted"]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("P(o|do(T=g(O)))", "reads O, which depends on T"),
        ("P(o|do(T=g(C),t))", "set twice"),
        ("P(o_{T=g(C)})", "sets a variable to a value"),
        ("sum_<c> P(o|do(T ~ pi(t|c))) P(c)", "could read C"),
        ("P(o|do(T ~ pi))", "no arguments"),
        ("P(o|do(T ~ pi(c|t)))", "distribution of T"),
        ("P(o|do(T ~ N(0,1)))", "distribution of T"),
        ("P(o_{c}|do(T=g(C)))", "potential outcome"),
        ("P(o|do(T=g(C_{t})))", "can't read a potential outcome"),
        ("P(o|do(T ~ Bernoulli(3/2)))", "outside 0 and 1"),
    ],
)
def test_what_is_refused(query, message):
    with pytest.raises(sc.InputError, match=message):
        sc.identify(query, graph=GRAPH)


@pytest.mark.parametrize(("policy", "stray"), [("T=T+1", 3), ("T ~ Bernoulli(1/3)", 0), ("T=T^2", 4)])
def test_a_policy_must_keep_to_the_declared_values(policy, stray):
    with pytest.raises(sc.InputError, match=f"can give T the value {stray}"):
        sc.identify(f"P(y|do({policy}))", "T; Y", let="values T: 1, 2")


@pytest.mark.parametrize("policy", ["T=3-T", "T=T+I(T=1)", "T=1+I(T>1)"])
def test_a_policy_that_keeps_to_them_loses_no_probability(policy):
    assert sc.equal(f"P(y|do({policy}))", "P(y)", "T; Y", let="values T: 1, 2").verdict == "proved"


def test_a_draw_from_a_potential_outcome_keeps_its_world():
    drawn, graph = "E[Y|do(M ~ P(m_{x}))]", "X -> M -> Y"
    assert sc.equal(drawn, "sum_<m> P(m|x) E[Y|m]", graph).verdict == "proved"
    assert sc.equal(drawn, "E[Y]", graph).verdict == "refuted"


def test_one_rule_for_two_treatments_is_not_refuted_as_two():
    first, second = (f"E[{name}|do(A=g(C),B=g(C))]" for name in "AB")
    assert sc.equal(first, second, "C -> A; C -> B", binary=True).verdict != "refuted"


@pytest.mark.parametrize("policy", ["V{0}=g{0}(C)", "V{0} ~ pi(v{0}|c)"])
def test_many_policies_at_once_get_a_verdict(policy):
    query = f"P(y|do({','.join(map(policy.format, range(9)))}))"
    assert sc.equal(query, "P(y)").verdict == "refuted"
