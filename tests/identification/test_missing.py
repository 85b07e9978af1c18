from collections import Counter
from itertools import combinations
from random import Random

import pytest

import symcausal as sc
from tests.cases import each
from tests.oracle import generate
from tests.oracle.brute import Diagram, holds
from tests.oracle.formula import parse
from tests.oracle.witnesses import _terms, confirm_witness, uses_only

CROSSED = "T -> O; T -> R_O; O -> R_T"
RING = "A -> B -> C; A -> C; A -> R_B; B -> R_C; C -> R_A; R_C -> R_B -> R_A"


def missing(graph, names):
    return "; ".join([graph, *(f"missing {name} by R_{name}" for name in names)])


def split(graph):
    """The graph as the evaluator reads it, and the variables that are missing."""
    statements = graph.split("; ")
    edges = "; ".join(part for part in statements if not part.startswith("missing"))
    return edges, [part.split()[1] for part in statements if part.startswith("missing")]


def patterns(edges, hidden):
    """What is seen, as one slice for each set of the missing variables."""
    names = Diagram(edges).variables
    for seen in (part for size in range(len(hidden) + 1) for part in combinations(hidden, size)):
        ones = [f"R_{name}" for name in seen]
        shown = (name for name in names if name not in hidden or name in seen)
        yield f"P({','.join(f'{name}=1' if name in ones else name.lower() for name in shown)})"


def confirm(result, query, graph, given=()):
    edges, hidden = split(graph)
    if result.verdict == "not_identifiable":
        confirm_witness(result.witness, query, edges, [*patterns(edges, hidden), *given])
    if not result:
        return
    names = Diagram(edges).variables
    for outcomes, conditions, do in _terms(parse(str(result.formula), names)):
        assert not do
        if f"P({','.join(name for name, *_ in outcomes).lower()})" in given and not conditions:
            continue
        for events in (conditions, outcomes + conditions):
            assert all((f"R_{name}", "1", ()) in events for name, *_ in events if name in hidden)
    assert holds(query, str(result.formula), edges, Random(0), sizes=[(2,) if len(names) > 4 else (3,)])


@each("beyond", lambda row: row["kind"] == "missing")
def test_known_answers(row):
    result = sc.identify(row["query"], graph=row["graph"], given=row.get("given"))
    assert result.verdict == ("identified" if row["recoverable"] else "not_identifiable")
    if row["id"] == "missing-five":  # at one of its 1,024 settings
        model = Diagram(split(row["graph"])[0]).random_model(Random(0), (2,), denominator=11)
        at = dict.fromkeys(result.query.free_symbols, 0)
        assert model.evaluate(row["query"], at) == model.evaluate(str(result.formula), at)
    else:
        confirm(result, row["query"], row["graph"], row.get("given", ()))
        assert not result or sc.check(result.worksheet())


@pytest.mark.parametrize(
    ("query", "graph"),
    [
        ("P(a,b,c)", missing(RING, "ABC")),  # by odds ratios alone
        ("E[O|do(t)]", missing(CROSSED, "TO")),
        ("P(y|x)", missing("X -> Y; X -> R_X; R_Y", "XY")),  # though X hides itself
        ("P(y|do(x))", missing("Z -> X -> Y; Z -> W -> Y; W -> R_W", "W")),  # by the other set to adjust for
        ("P(a,b,c)", missing("A -> B -> C; A -> R_B; R_A -> R_B; B -> R_C; R_C -> R_A", "ABC")),  # a colluder
    ],
)
def test_what_complete_cases_alone_do_not_give(query, graph):
    result = sc.identify(query, graph=graph)
    assert result.verdict == "identified"
    confirm(result, query, graph)


@pytest.mark.parametrize(
    "given",
    [
        "p(t*,o*,r_t,r_o)",
        "P(t*,o*)",
        "P(t*,o*|r_t,r_o); P(r_t,r_o)",
        "P(t,o|R_T=1,R_O=1); P(t|R_T=1,r_o); P(o|R_O=1,r_t); P(r_t,r_o)",
        "P(t,o,R_T=1,R_O=1); P(t,R_T=1,R_O=0); P(o,R_O=1,R_T=0); P(R_T=0,R_O=0)",
    ],
)
def test_the_same_data_written_otherwise(given):
    result = sc.identify("P(t,o)", graph=CROSSED, given=given, binary=True)
    assert holds("P(t,o)", str(result.formula), CROSSED, Random(0), sizes=[(2,)])
    linked = sc.identify("P(t,o)", graph=f"{CROSSED}; R_O -> R_T", given=given, binary=True)
    assert linked.verdict == "not_identifiable"


def test_missing_values_in_a_selected_sample():
    graph = "Z -> X -> Y; Z -> Y; X -> R; X -> S; missing Y by R; selected S"
    assert str(sc.identify("P(y|do(x),z)", graph=graph).formula).count("=1") == 2
    assert sc.identify("P(y|do(x))", graph=graph).verdict == "not_identifiable"
    assert sc.identify("P(y|do(x))", graph=graph, given="P(z)").verdict == "identified"


def random_problem(random, size, confounded):
    names = list("ABCDFGHJKL"[:size])
    hidden = random.sample(names, random.randint(2, min(size, 3)))
    indicators = [f"R_{name}" for name in hidden]
    pairs = [(a, b) for a, b in combinations(names + indicators, 2) if f"R_{a}" != b or random.random() < 0.1]
    edges = [f"{a} -> {b}" for a, b in pairs if random.random() < 0.45]
    edges += [f"{a} <-> {b}" for a, b in pairs if random.random() < confounded]
    first, second = (name.lower() for name in random.sample(names, 2))
    whole = ",".join(names).lower()
    queries = [
        whole,
        f"{whole},{','.join(indicators).lower()}",
        first,
        f"{first}|{second}",
        f"{first}|do({second})",
    ]
    return f"P({random.choice(queries)})", missing("; ".join(names + indicators + edges), hidden)


def test_random_graphs():
    verdicts = Counter()
    for seed in range(30):
        query, graph = random_problem(Random(seed), 3, 0.05 * (seed % 2))
        result = sc.identify(query, graph=graph)
        verdicts[result.verdict] += 1
        confirm(result, query, graph)
    assert verdicts["identified"] > 12 and verdicts["not_identifiable"] > 3 and verdicts["undecided"] < 2


def test_random_selected_samples():
    verdicts = Counter()
    for seed in range(12):
        random = Random(seed)
        selection = [f"{name} -> S" for name in random.sample("ABCD", 1 + seed % 2)]
        edges = "; ".join([generate.random_graph(random, 4, 0.5, 0.1), *selection])
        query = "P({}|do({}))".format(*random.sample("abcd", 2))
        result, given = sc.identify(query, graph=f"{edges}; selected S", budget=25), ["P(a,b,c,d|S=1)"]
        verdicts[result.verdict] += 1
        if result:
            assert uses_only(str(result.formula), given, "ABCDS")
            assert holds(query, str(result.formula), edges, random, sizes=[(2,)])
        elif witness := result.to_dict().get("witness"):
            confirm_witness(witness, query, edges, given)
    assert verdicts["identified"] > 2 and verdicts["not_identifiable"] > 2


def test_the_full_law_is_recovered_just_where_no_indicator_colludes():
    for seed in range(100, 120):
        _, graph = random_problem(Random(seed), 3, 0)
        edges, hidden = split(graph)
        diagram = Diagram(edges)
        arrows = diagram.directed | {(name, name) for name in diagram.variables}
        colludes = any(
            {(x, other), (f"R_{x}", other)} <= arrows for x in hidden for other in diagram.variables
        )
        result = sc.identify(f"P({','.join(diagram.variables).lower()})", graph=graph, budget=25)
        assert bool(result) != colludes


@pytest.mark.parametrize("kind", ["dagitty", "dot", "networkx"])
def test_other_formats_keep_the_indicators(kind):
    graph = sc.Graph("X -> Y -> R; missing X by R")
    assert "missing X by R" in str(sc.Graph(getattr(graph, f"to_{kind}")()))


@pytest.mark.parametrize(
    ("graph", "given", "message"),
    [
        ("X -> Y; missing X by X", None, "itself not seen"),
        ("X -> Y; missing X by R; missing X by Q", None, "already has the indicator R"),
        ("X -> Y; missing X by R; latent R", None, "itself not seen"),
        ("X -> Y; missing X by R; latent X", None, "never seen"),
        ("X -> Y", "P(x*,y)", "could be a proxy"),
    ],
)
def test_what_is_refused(graph, given, message):
    with pytest.raises(sc.InputError, match=message):
        sc.identify("P(y)", graph=graph, given=given)


def test_a_goal_counts_only_what_is_seen():
    sheet = "X -> Y; X -> R\nmissing Y by R\nquery: P(y|do(x))\n\nP(y|do(x)) = P(y|x)"
    assert not sc.check(sheet)
    assert sc.check(f"{sheet} = P(y|x,R=1)")


def test_an_impossible_condition_in_an_incomplete_sample_is_undecided():
    assert sc.identify("E[Y|X>1]", "X -> Y; R; missing X by R", binary=True).verdict == "undecided"
