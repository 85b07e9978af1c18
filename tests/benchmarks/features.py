"""Each feature as a generator of jobs, each of which can be put to Python, the command line and `batch`."""

from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

import symcausal as sc
from tests.benchmarks.bench_counterfactuals import mediation
from tests.benchmarks.bench_documents import paper
from tests.oracle import problems

QUERY = "P(y|do(x))"


class Job(NamedTuple):
    call: Callable[[], object]
    arguments: list[str]
    files: dict[str, str]  # that the arguments name
    request: dict | None  # None where batch has no such command


def _graph(random, size, confounded=0.4):
    return problems.graph_text(*problems.all_ancestors(random, size, confounded))


def _identifiable(random, size):
    while not (found := sc.identify(QUERY, graph := _graph(random, size), raw=True)):
        pass
    return graph, str(found.formula)


def _job(call, arguments, request, graph):
    return Job(
        call,
        [*arguments, "--graph", "graph.txt"],
        {"graph.txt": graph},
        request and {**request, "graph": graph},
    )


def _equation(left, right, graph, steps=False):
    return _job(
        lambda: sc.equal(left, right, graph).to_dict(steps=steps),
        ["equal", left, right, *["--steps"] * steps],
        {"left": left, "right": right, "steps": steps},
        graph,
    )


def _query(query, graph, given=None, flag=None):
    flags = {flag: True} if flag else {}
    return _job(
        lambda: sc.identify(query, graph, given).to_dict(**flags),
        ["identify", query, *(f"--given={own}" for own in given or ()), *(f"--{own}" for own in flags)],
        {"query": query, "given": given, **flags},
        graph,
    )


def _checked(name, text):
    return Job(lambda: sc.check(text).to_dict(), ["check", name], {name: text}, {"text": text})


def _asked(ask, arguments, graph, request=None):
    return _job(lambda: ask(sc.Graph(graph)), ["graph", *arguments], request, graph)


def prove(random, size):
    graph, formula = _identifiable(random, size)
    return _equation(QUERY, formula, graph)


def refute(random, size):
    return _equation(QUERY, "P(y)", _graph(random, size))


def identify(random, size):
    return _query(QUERY, _identifiable(random, size)[0])


def write_a_proof(random, size):
    return _query(QUERY, _identifiable(random, size)[0], flag="steps")


def find_two_models(random, size):
    while sc.identify(QUERY, graph := _graph(random, size, 1), raw=True):
        pass
    return _query(QUERY, graph, flag="witness")


def several_sources(random, size):
    graph, query, given = problems.several_sources(random, size)
    return _query(query, graph, given)


def verify_mediation(random, size):
    graph, formula = mediation(size, random.random())
    return _equation("P(y_{x,M_{x'}})", formula, graph)


def identify_mediation(random, size):
    return _query("P(y_{x,M_{x'}})", mediation(size, random.random())[0])


def simplify(random, size):
    graph, formula = _identifiable(random, size)
    request = {"command": "simplify", "expression": formula}
    return _job(lambda: sc.simplify(formula, graph).to_dict(), ["simplify", formula], request, graph)


def typeset(random, size):
    graph, formula = _identifiable(random, size)
    request = {"command": "latex", "expression": formula}
    return _job(lambda: sc.parse(formula, graph).latex(), ["latex", formula], request, graph)


def check_a_worksheet(random, steps):
    """A joint that is marginalized, factorized and simplified, for one variable after another."""
    lines = ["P(y|do(x))"]
    for name in random.choices([f"z{number}" for number in range(20)], k=steps // 5):
        lines += [
            f"= sum_<{name}> P(y,{name}|do(x))  by marginalization",
            f"= sum_<{name}> P(y|do(x),{name}) P({name}|do(x))  by chain rule",
            f"= sum_<{name}> P(y|x,{name}) P({name}|x)  by rule 2",
            "= P(y|x)  by total probability",
            "= P(y|do(x))  by rule 2",
        ]
    edges = [f"{random.choice(['X -> ', ''])}Z{number} -> Y" for number in range(20)]
    return _checked("work.causal", "\n".join([f"graph: X -> Y; {'; '.join(edges)}", *lines]))


def check_a_paper(random, pages):
    return _checked("paper.tex", paper(pages, random.randrange(10**6)))


def evaluate(random, size):
    lines = [
        "X0 := U0",
        *(f"X{n} := X{n - 1} {random.choice(['xor', 'xor', 'or'])} U{n}" for n in range(1, size)),
    ]
    model = "\n".join([*lines, *(f"let P(U{n}=1) = 1/{random.randint(2, 9)}" for n in range(size))])
    query = f"P(X{size - 1}_{{X1=1}}=1|X0=0,X{size - 1}=0)"
    return Job(
        lambda: sc.Model(model).query(query).to_dict(),
        ["eval", query, "--model", "model.causal"],
        {"model.causal": model},
        {"command": "eval", "expression": query, "model": model},
    )


def separate(random, size):
    request = {"command": "graph", "question": "separated", "x": "X", "y": "Y"}
    return _asked(
        lambda g: g.separated("X", "Y").path, ["separated", "X", "Y"], _graph(random, size), request
    )


def list_adjustment_sets(random, size):
    return _asked(
        lambda g: list(islice(g.adjustment_sets("X", "Y"), 100)),
        ["adjust", "X", "Y"],
        _graph(random, size, 0),
        {"command": "graph", "question": "adjust", "x": "X", "y": "Y"},
    )


def list_independencies(random, size):
    request = {"command": "graph", "question": "independencies"}
    return _asked(
        lambda g: list(islice(g.independencies(), 100)), ["independencies"], _graph(random, size), request
    )


def project(random, size):
    return _asked(lambda g: str(g.project(hide="X")), ["project", "--hide", "X"], _graph(random, size))


def list_equivalent_graphs(random, size):
    return _asked(lambda g: g.cpdag().to_dict(), ["cpdag"], _graph(random, size, 0))


def draw(random, size):
    return _asked(lambda g: g.to_svg(), ["draw"], _graph(random, size))


# Each with its usual size: variables, or else steps or pages.
FEATURES = {
    **dict.fromkeys([prove, refute, identify, write_a_proof, find_two_models, several_sources], 10),
    **dict.fromkeys([verify_mediation, identify_mediation, simplify, typeset, evaluate], 10),
    check_a_worksheet: 10,
    check_a_paper: 2,
    **dict.fromkeys([separate, list_adjustment_sets, list_independencies, project], 20),
    list_equivalent_graphs: 10,
    draw: 10,
}
