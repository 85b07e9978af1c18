from random import Random

import pytest

import symcausal as sc
from tests.cases import each, rows
from tests.common import BACK_DOOR, BOW, FRONT_DOOR, NAPKIN
from tests.oracle import generate, problems
from tests.oracle.brute import Diagram, holds
from tests.oracle.witnesses import confirm_witness

QUERY = "P(y|do(x))"


def occurrences(expression):
    return sum(len(term.free_symbols) for term in expression.terms)


def confirm_evidence(query, graph, random):
    """A formula has a proof that replays and is true line by line. A "no" has its two models."""
    result = sc.identify(query, graph=graph)
    record = result.to_dict(steps=True, witness=True)
    if not result:
        confirm_witness(record["witness"], query, graph)
        assert all(
            cell not in "01"
            for model in record["witness"]["models"]
            for t in model["tables"].values()
            for row in t["rows"]
            for cell in row
        )
        return record
    lines = [record["query"], *(step["expression"] for step in record["steps"])]
    assert lines[-1] == record["formula"] and len(set(lines)) == len(lines)
    replay = sc.check(result.worksheet())
    assert replay and all(step["reason"] == "ok" for step in replay.steps[: len(record["steps"])])
    if len(Diagram(graph).variables) <= 6:
        model = Diagram(graph).random_model(random, (2,))
        assert all(model.agrees(query, line) for line in lines[1:])
    for step in record["steps"]:
        assert (step["condition"] is None) == (
            step["rule"] not in ("rule1", "rule2", "rule3", "independence")
        )
    return record


@each("identify", lambda row: row["kind"] in ("id", "idc"))
def test_known_queries_have_evidence(row):
    confirm_evidence(row["query"], row["graph"], Random(0))


def test_random_queries_have_evidence():
    verdicts = []
    for seed in range(200):
        random = Random(seed)
        size = random.randint(4, 8)
        graph = generate.random_graph(random, size, 0.45, 0.8 / size, latent=0.08)
        observed = [name for name in generate.letters(size) if name.upper() not in Diagram(graph).latent]
        verdicts.append(
            confirm_evidence(str(generate.random_term(random, observed)), graph, random)["verdict"]
        )
    assert min(map(verdicts.count, ("identified", "not_identifiable"))) > 20


@pytest.mark.parametrize(
    ("graph", "name", "formula", "steps"),
    [
        (BACK_DOOR, "back-door", "sum_<z> P(y|x,z) P(z)", 3),
        (FRONT_DOOR, "front-door", "sum_<z> P(z|x) sum_<x'> P(y|x',z) P(x')", 7),
        (
            "A -> X -> Z -> Y; U -> X; U -> Y; latent U",
            "front-door",
            "sum_<z> P(z|x) sum_<x'> P(y|x',z) P(x')",
            7,
        ),
        (NAPKIN, "napkin", "(sum_<w> P(y,x|w,z) P(w)) / (sum_<w> P(x|w,z) P(w))", 9),
    ],
)
def test_textbook_formulas_and_their_proofs(graph, name, formula, steps):
    record = sc.identify(QUERY, graph=graph).to_dict(steps=True)
    assert (record["name"], record["formula"]) == (name, formula)
    assert len(record["steps"]) <= steps


def test_formulas_are_much_shorter_than_the_best_peers():
    cases = rows("formula_sizes")
    sizes = [occurrences(sc.identify(row["query"], graph=row["graph"]).formula) for row in cases]
    assert sum(sizes) <= 0.7 * sum(row["best_occurrences"] for row in cases)
    assert all(size <= row["best_occurrences"] for size, row in zip(sizes, cases, strict=True))


def test_a_large_graph_gets_a_proved_formula_and_a_proof():
    graphs = (problems.graph_text(*problems.all_ancestors(Random(seed), 30)) for seed in range(25))
    results = [result for graph in graphs if (result := sc.identify(QUERY, graph=graph))]
    assert {result.name for result in results} >= {"back-door", None}
    assert all(sc.check(result.worksheet()) for result in results)


def test_alternatives():
    graph = "A -> X -> M -> Y; A -> B -> Y"
    found = sc.identify(QUERY, graph=graph).alternatives
    assert [(own["name"], own["set"]) for own in found[:2]] in (
        [("back-door", [a]), ("back-door", [b])] for a, b in ("AB", "BA")
    )
    assert ("front-door", ["M"]) in [(own["name"], own["set"]) for own in found]
    assert all(holds(QUERY, own["formula"], graph, Random(0)) for own in found)


def test_a_list_of_alternatives_that_is_cut_short_says_so():
    graph = "X -> Y; " + "; ".join(f"A{n} -> X; A{n} -> B{n} -> Y" for n in range(6))
    assert sc.identify(QUERY, graph=graph).to_dict(alternatives=True)["alternatives_cut_short"]


def test_a_witness_respects_declared_values_and_explicit_ones():
    for query in ("P(Y=on|do(X=3))", "E[Y|do(X=1)] - E[Y|do(X=0)]"):
        confirm_witness(sc.identify(query, graph=BOW).witness, query, BOW)
    witness = sc.identify(QUERY, graph=BOW, binary=True).witness
    assert all(model["values"]["X"] == model["values"]["Y"] == [0, 1] for model in witness["models"])


def test_past_its_size_a_witness_gives_way_to_the_hedge():
    graph = "X -> Y; X <-> V0; V14 <-> Y; " + "; ".join(
        f"V{n} -> Y; V{n} <-> V{n + 1}; V{n + 1} -> Y" for n in range(14)
    )
    record = sc.identify(QUERY, graph=graph).to_dict(witness=True)
    assert record["witness"] is None and "more than 12 variables" in record["witness_limit"]
    assert len(record["hedge"]["larger"]) == 17


def test_random_equations_have_proofs():
    lengths = []
    for seed in range(150):
        random = Random(seed)
        graph = generate.random_graph(random, 4)
        model = Diagram(graph).random_model(random, (2,))
        result = sc.prove(*generate.random_equation(random, generate.letters(4), model.agrees), graph=graph)
        if result:
            assert all(model.agrees(str(result.left), step["expression"]) for step in result.steps)
            assert sc.check(result.proof.worksheet())
            lengths.append(len(result.steps))
    assert len(lengths) > 100 and max(lengths) > 5


def test_an_equation_with_no_chain_says_just_that():
    result = sc.prove("sum_<w> P(x,y,w) / (P(x,y) + P(x,z)) + P(z|x) / (P(y|x) + P(z|x))", "1")
    assert (result.verdict, result.steps) == ("proved", None)
    assert "no chain of named rules was found" in str(result)


@pytest.mark.parametrize(
    ("graph", "long", "short"),
    [
        (None, "P(b|a) P(a) / sum_<a> P(b|a) P(a)", "P(a|b)"),
        (None, "sum_<a,b> P(c|a,b) P(a|b) P(b)", "P(c)"),
        (None, "P(a) + P(b) - sum_<c> P(a,c)", "P(b)"),
        (None, "sum_<z> E[Y|x,z] P(z|x)", "E[Y|x]"),
        (None, "sum_<z> P(y|x,z) P(z)", "sum_<z> P(y|x,z) P(z)"),
        (None, "1/2 + 1/4", "3/4"),
        ("Z -> X -> Y", "sum_<z> P(y|x,z) P(z)", "P(y|x)"),
        ("Z -> X -> Y", "P(y|do(x),z)", "P(y|x)"),
        (BACK_DOOR, "sum_<z> P(x,y,z) / P(x|z)", "sum_<z> P(y|x,z) P(z)"),
        (BACK_DOOR, "sum_<z> P(y|do(x),z) P(z)", "P(y|do(x))"),
        ("A -> X -> Y; A -> B -> Y", "sum_<a,b> P(y|x,b) P(b|a) P(a)", "sum_<a> P(y|x,a) P(a)"),
    ],
)
def test_simplify(graph, long, short):
    assert str(sc.simplify(long, graph=graph)) == short


def test_simplify_keeps_the_value_and_shortens_raw_formulas():
    before = after = 0
    for seed in range(60):
        random = Random(seed)
        graph = problems.graph_text(*problems.all_ancestors(random, 6))
        if raw := sc.identify(QUERY, graph=graph, raw=True).formula:
            short = sc.simplify(raw, graph=graph)
            assert "do(" not in str(short) and holds(str(raw), str(short), graph, random, sizes=[(2,)])
            before, after = before + occurrences(raw), after + occurrences(short)
    assert after < 0.6 * before


def test_the_rewrites_of_a_term_are_listed():
    rewrites = sc.Derivation("sum_<z> P(y|do(x),z) P(z|do(x))", graph=BACK_DOOR).rewrites("P(z|do(x))")
    found = {(own.steps[-1]["rule"], str(own.expression)) for own in rewrites}
    assert {("rule3", "sum_<z> P(y|do(x),z) P(z)"), ("total_probability", QUERY)} <= found
    assert "rule2" not in dict(found)
    assert all(holds(QUERY, expression, BACK_DOOR, Random(0)) for _, expression in found)


def test_simplify_shows_its_steps_on_request():
    assert [step["rule"] for step in sc.simplify("P(x,y) / P(x)").to_dict(steps=True)["steps"]] == [
        "conditional"
    ]
