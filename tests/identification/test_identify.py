from random import Random

import pytest

import symcausal as sc
from tests.cases import each
from tests.common import BACK_DOOR, BOW, NAPKIN
from tests.oracle import generate
from tests.oracle.brute import Diagram, holds


def confirm_formula(result, query, graph, random):
    formula = result.to_dict()["formula"]
    assert "do(" not in formula
    assert not {symbol.rstrip("'") for term in result.formula.terms for symbol in term.free_symbols} & {
        name.lower() for name in Diagram(graph).latent
    }
    assert holds(
        query, formula, graph, random, sizes=[(2,), (2, 2, 3)][: 1 + (len(Diagram(graph).variables) < 6)]
    )


def confirm_hedge(hedge, graph):
    diagram = Diagram(graph)
    larger, smaller = set(hedge["larger"]), set(hedge["smaller"])
    assert smaller < larger and set(hedge["treatments"]) <= larger - smaller and hedge["treatments"]

    def spread(start, edges, within):
        for _ in within:
            start = start | {a for a, b in edges if b in start and a in within}
        return start

    confounded = diagram.bidirected | {edge[::-1] for edge in diagram.bidirected}
    for part in (larger, smaller) if not diagram.latent else ():
        assert spread({min(part)}, confounded, part) == part
        assert spread(set(hedge["roots"]), diagram.directed, part) == part


@each("identify", lambda row: row["kind"] in ("id", "idc"))
def test_known_queries(row):
    result = sc.identify(row["query"], graph=row["graph"])
    assert result.verdict == ("identified" if row["identifiable"] else "not_identifiable")
    if row["identifiable"]:
        confirm_formula(result, row["query"], row["graph"], Random(0))
    else:
        confirm_hedge(result.hedge, row["graph"])


@pytest.mark.parametrize("raw", [False, True])
def test_random_queries(raw):
    verdicts = []
    for seed in range(250):
        random = Random(seed)
        size = random.randint(3, 6)
        graph = generate.random_graph(random, size, 0.5, 0.25, latent=0.1)
        observed = [name for name in generate.letters(size) if name.upper() not in Diagram(graph).latent]
        query = str(generate.random_term(random, observed))
        result = sc.identify(query, graph=graph, raw=raw)
        verdicts.append(result.verdict)
        if result:
            confirm_formula(result, query, graph, random)
        else:
            confirm_hedge(result.hedge, graph)
    assert set(verdicts) == {"identified", "not_identifiable"}


@pytest.mark.parametrize(
    "query",
    [
        "P(Y=1|do(X=0))",
        "P(y|do(x'))",
        "E[Y|do(X=1)] - E[Y|do(X=0)]",
        "P(y,x|do(x))",
        "P(x'|do(x))",
        "P(w|do(x))",
    ],
)
def test_queries_of_other_shapes(query):
    confirm_formula(sc.identify(query, graph=NAPKIN), query, NAPKIN, Random(0))


def test_a_symbol_that_may_have_any_value_is_named():
    result = sc.identify("P(y|do(x))", graph=NAPKIN)
    assert result.to_dict()["arbitrary"] == ["z"]
    assert "any value of z will do" in str(result)


def test_a_hedge_blocks_only_what_it_is_known_to_block():
    assert sc.identify("E[Y|do(x)]", graph=BOW).verdict == "not_identifiable"
    assert sc.identify("P(y|do(x)) - P(y|do(x))", graph=BOW).verdict != "not_identifiable"
    assert sc.identify("P(y|do(x))", graph=BOW, assume="X _||_ Y").verdict != "identified"


def test_a_formula_that_the_kernel_rejects_is_never_returned(monkeypatch):
    monkeypatch.setattr("symcausal.identification.query.prove", lambda *arguments: False)
    result = sc.identify("P(y|do(x))", graph=BACK_DOOR)
    assert (result.verdict, result.formula) == ("undecided", None)


def test_latent_variables_in_a_query():
    graph = "U -> X -> Y; latent U"
    assert str(sc.identify("P(y|do(x),u)", graph=graph).formula) == "P(y|x)"
    with pytest.raises(sc.InputError, match="U, which is latent"):
        sc.identify("P(y|do(u))", graph=graph)


def test_a_latent_cause_of_thousands_is_cheap_or_refused():
    graph = "latent U; U -> X -> Y; " + "; ".join(f"U -> V{n}" for n in range(3000))
    assert str(sc.identify("P(y|do(x))", graph).formula) == "P(y|x)"
    assert sc.identify("P(y|do(x))", f"{graph}; U -> Y").hedge["larger"] == ["X", "Y"]
    with pytest.raises(sc.InputError, match="over 1,000,000 edges"):
        sc.identify("P(y|do(x))", graph + "".join(f"; V{n} -> Y" for n in range(3000)))


def test_the_long_formula_serves_where_the_short_one_is_not_proved():
    graph = "Z -> X -> Y; Z -> Y"
    result = sc.identify("P(Y>y'|do(x))", graph)
    assert sc.equal(result.formula, "sum_<z> P(Y>y'|x,z) P(z)", graph).verdict == "proved"
