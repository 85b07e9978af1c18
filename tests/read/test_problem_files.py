import pytest

import symcausal as sc
from symcausal.base.source import Source
from symcausal.read.files import read_claims
from symcausal.read.problem import Options

PROBLEM = Source(
    "graph: Z -> X -> Y; Z -> Y\nquery: P(y|do(x))\ngiven: P(x,y,z)\nlet Q = P(y|do(x))", "task.causal"
)


def read(text, problem=PROBLEM, path="answer.causal"):
    return read_claims(Source(text, path), Options(problem=problem))


@pytest.mark.parametrize(
    "line",
    [
        "graph: X -> Y",
        "X -> Y",
        "assume: X _||_ Z",
        "values X: 0, 1",
        "given: P(y|do(x))",
        "query: P(y|x)",
        "let Q = P(y|x)",
        "let P(X=1) = 0.5",
        "let R = P(y); P(X=1) = 0.5",
        "Y := X",
    ],
)
def test_a_submission_cannot_change_the_problem(line):
    (honest,), reading = read("Q = P(y|x)").chains, read(f"{line}\nQ = P(y|x)")
    (chain,) = reading.chains
    assert repr(chain.setting) == repr(honest.setting) and chain.setting.graph is honest.setting.graph
    assert (chain.given, chain.query) == (honest.given, honest.query)
    assert chain.knowledge is None and chain.links[0].left == chain.query
    assert len(reading.notes) == 1 and reading.notes[0].startswith("line 1 is ignored")


def test_a_submission_has_names_of_its_own():
    reading = read("let R = P(y|do(x))\nR = Q")
    link = reading.chains[0].links[0]
    assert link.left == link.right and not reading.notes


def test_a_function_does_not_hide_the_name_that_the_problem_defines():
    own, fixed = (chain.links[0] for chain in read("let Q(x) = P(y|x)\nQ(x) = P(y|x)\nQ = P(y|x)").chains)
    assert own.left == own.right and fixed.left.do and not fixed.right.do


def test_each_chain_says_where_its_graph_came_from():
    text = "P(y) = P(y)\ngraph: X -> Y\nquery: P(y|do(x))\nP(y) = P(y)"
    assert [chain.graph_origin for chain in read(text, None).chains] == ["", "the graph on line 2"]
    assert [chain.query is None for chain in read(text, None).chains] == [True, False]
    assert read(text).chains[0].graph_origin == "the problem file task.causal"


def test_a_problem_file_holds_only_declarations():
    with pytest.raises(sc.InputError, match="only declarations"):
        read("P(y) = P(y)", Source("graph: X -> Y\nqeury: P(y|do(x))"))
