from collections import Counter
from random import Random

import pytest

import symcausal as sc
from tests.cases import each
from tests.common import BACK_DOOR, BOW, FRONT_DOOR
from tests.oracle import generate, problems
from tests.oracle.brute import Diagram, holds
from tests.oracle.witnesses import confirm_witness, uses_only

QUERY = "P(y|do(x))"


def confirm(result, query, graph, given, random, structural=False):
    diagram = Diagram(graph)
    if result.formula:
        formula = str(result.formula)
        assert uses_only(formula, given or [f"P({','.join(diagram.variables).lower()})"], diagram.variables)
        # Enumeration is exponential, so the largest graphs rest on the kernel alone.
        if len(diagram.variables) * (1 + structural) + len(diagram.bidirected) <= 16:
            assert holds(query, formula, graph, random, sizes=[(2,)], structural=structural)
    elif (witness := result.to_dict().get("witness")) and len(diagram.variables) <= 10:
        confirm_witness(witness, query, graph, given)


@each("identify", lambda row: row["kind"] not in ("id", "idc"))
def test_known_queries(row):
    result = sc.identify(row["query"], graph=row["graph"], given=row["given"])
    if row["identifiable"] is not None:
        assert result.verdict == ("identified" if row["identifiable"] else "not_identifiable")
    confirm(result, row["query"], row["graph"], row["given"], Random(0), row["kind"] == "counterfactual")
    assert not result or sc.check(result.proof.worksheet())


@each("several_sources")
def test_all_that_dosearch_found(row):
    result = sc.identify(row["query"], graph=row["graph"], given=row["given"])
    assert result or not row["dosearch_found"]
    confirm(result, row["query"], row["graph"], row["given"], Random(0))


@pytest.mark.parametrize(
    ("given", "answers"),
    [
        ("P(x1,x2); P(y); P(x1|y); P(x2|y)", (False, True)),
        ("P(x1,x2); P(y); P(x1,x2|y)", (True, True)),
        ("P(x1|y); P(x2|y); P(y)", (False, True)),
        ("P(x1); P(x2); P(x1,x2|y)", (False, False)),
        ("P(x1); P(x2); P(x1|y); P(x2|y)", (False, False)),
    ],
)
def test_which_distributions_are_enough(given, answers):
    query = "P(y|x1,x2)"
    for assume, graph, is_enough in zip(([], ["X1 _||_ X2 | Y"]), ("; X1 -> X2", ""), answers, strict=True):
        result = sc.identify(query, given=given, assume=assume)
        assert result.verdict == ("identified" if is_enough else "not_identifiable")
        if is_enough:
            confirm(result, query, f"Y -> X1; Y -> X2{graph}", given.split("; "), Random(0))
            assert sc.check(result.proof.worksheet())
        else:
            confirm_witness(result.witness, query, None, given.split("; "), assume)


def test_estimating_without_z1():
    graph, let = "Z1 -> X -> Y; Z1 -> Z2 -> Y", "Q = sum_<z1> P(y|x,z1)P(z1)"
    result = sc.identify("Q", graph=graph, given="P(x,y,z2)", let=let)
    assert str(result.formula) == "sum_<z2> P(y|x,z2) P(z2)"
    assert sc.check(result.worksheet())


def test_random_problems_and_the_sources_that_they_use():
    verdicts = Counter()
    for seed in range(120):
        random = Random(seed)
        graph, query, given = problems.several_sources(random, random.randint(4, 6))
        result = sc.identify(query, graph=graph, given=given)
        verdicts[result.verdict] += 1
        confirm(result, query, graph, given, random)
        if result:
            assert sc.identify(query, graph=graph, given=result.sources)
            assert sc.identify(query, graph=graph, given=given + problems.several_sources(random, 4)[2])
    assert min(verdicts["identified"], verdicts["not_identifiable"]) > 30 and verdicts["undecided"] <= 8


def test_two_conditionals_give_the_joint():
    assert str(sc.identify("P(a)", given="P(a|b); P(b|a)").formula) == "1 / (sum_<b> P(b|a) / P(a|b))"


def test_a_search_that_stops_is_undecided_and_says_why():
    given = ["P(z|x)", "P(y|x,z)", "P(x)"]
    counts = []
    assert sc.identify(QUERY, graph=FRONT_DOOR, given=given, progress=counts.append) and counts
    stopped = sc.identify(QUERY, graph=FRONT_DOOR, given=given, budget=0)
    assert stopped.verdict == "undecided" and "hit its budget of 0 " in stopped.limit
    graph = "A -> B -> X -> Y; A -> Y; B -> Y; A -> X; B <-> X"
    exhausted = sc.identify(QUERY, graph=graph, given=["P(y|do(a,x))", "P(a|do(x,b),y)"])
    assert exhausted.verdict == "undecided" and "exhausted" in exhausted.limit


@pytest.mark.parametrize(
    ("graph", "given", "suggestion"),
    [
        (BACK_DOOR, ["P(y|x,z)"], "P(z)"),
        (BACK_DOOR, ["P(x,y)"], "P(x,y,z)"),
        ("Z -> X -> Y; X <-> Z; Y <-> Z", None, "P(x,y|do(z))"),
        ("X -> Z -> Y; X <-> Z", None, "P(z|do(x))"),
    ],
)
def test_a_no_comes_with_what_would_make_it_a_yes(graph, given, suggestion):
    suggested = sc.identify(QUERY, graph=graph, given=given).suggestion
    assert str(suggested) == suggestion
    assert sc.identify(
        QUERY, graph=graph, given=[*(given or [f"P({','.join(Diagram(graph).variables)})"]), suggested]
    )


@pytest.mark.parametrize(
    ("source", "cause"),
    [("P(q)", "unknown variable q"), ("P(y|do(x),x)", "each variable once"), ("2", "one term")],
)
def test_a_bad_source_is_an_error(source, cause):
    with pytest.raises(sc.InputError, match=cause):
        sc.identify(QUERY, graph=BOW, given=[source])


def test_two_values_identify_the_effect_on_the_treated_from_an_experiment():
    query, given = "P(y_{x}|x')", ["P(x,y)", "P(y|do(x))"]
    assert sc.identify(query, graph=BOW, given=given).verdict == "not_identifiable"
    result = sc.identify(query, graph=BOW, given=given, binary=True)
    confirm(result, query, BOW, given, Random(0), structural=True)
    assert result.verdict == "identified"


def random_counterfactual(random, names):
    def event():
        name, *others = random.sample(names, len(names))
        world = [other + random.choice(["", "", "'"]) for other in others if random.random() < 0.35]
        return name + random.choice(["", "", "'"]) + f"_{{{','.join(world)}}}" * bool(world)

    events = list(dict.fromkeys(event() for _ in range(random.randint(1, 3))))
    cut = random.randint(1, len(events))
    return f"P({','.join(events[:cut])}{'|' * (cut < len(events))}{','.join(events[cut:])})"


def test_random_counterfactual_queries():
    verdicts = Counter()
    for seed in range(150):
        random = Random(seed)
        graph, query = (
            generate.random_graph(random, 3, 0.6, 0.25),
            random_counterfactual(random, generate.letters(3)),
        )
        result = sc.identify(query, graph=graph)
        verdicts[result.verdict] += 1
        confirm(result, query, graph, None, random, structural=True)
        if result.verdict == "not_identifiable" and result.witness:
            verdicts["shown"] += 1
            if not result.hedge:  # a hedge's models are tables, which the oracle doesn't take to other worlds
                confirm_witness(result.witness, query, graph)
    assert verdicts["identified"] > 60 and verdicts["shown"] > 0.7 * verdicts["not_identifiable"] > 10


@pytest.mark.parametrize(
    ("query", "graph", "assume", "formula"),
    [
        ("E[Y(1) - Y(0)]", None, "Y(a) _||_ A", "E[Y|A=1] - E[Y|A=0]"),
        ("E[Y(1) - Y(0)|A=1]", None, "Y(a) _||_ A | L", "E[Y|A=1] - sum_<l> E[Y|A=0,l] P(l|A=1)"),
        (QUERY, None, "Y(x) _||_ X", "P(y|x)"),
        (QUERY, BOW, "Y(x) _||_ X", "P(y|x)"),
        (QUERY, f"{BACK_DOOR}; latent Z", "X _||_ Z", "P(y|x)"),
    ],
)
def test_assumptions_identify(query, graph, assume, formula):
    assert str(sc.identify(query, graph=graph, assume=assume).formula) == formula


def test_a_latent_source_and_numeric_facts_are_refused():
    with pytest.raises(sc.InputError, match="Z is latent"):
        sc.identify(QUERY, graph=f"{BACK_DOOR}; latent Z", given="P(x,y,z)")
    with pytest.raises(sc.InputError, match="without numbers"):
        sc.identify("P(Y=1|do(X=1))", graph=BOW, let="P(Y=1|do(X=1)) = 0.3")


def test_a_proof_that_excludes_a_nested_setting_replays():
    assert sc.check(sc.identify("E[Y_{x,M_{x}}]", graph="M -> Y; M -> X").worksheet())
    assert sc.check(sc.identify("P(A_{b,C_{b}}=1|C=1)", graph="B -> C; B -> A; B <-> C").worksheet())


def test_a_source_that_uses_up_the_budget_loses_no_answer():
    graph = "V0 -> V1 -> V2; V0 -> V3; {V0,V2,V3} -> V4; {V2,V3} -> V5; {V1,V3} -> V6; {V2,V4} -> V7"
    enough = ["P(v7,v5,v6|v2)", "P(v3,v0,v4,v2,v1|do(v5),v6,v7)"]
    for given in (enough, [*enough, "P(v1,v7,v2,v5|do(v3),v4)"]):
        assert sc.identify("P(v4|do(v2))", graph, given).verdict == "identified"
