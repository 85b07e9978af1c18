from fractions import Fraction

import pytest

from symcausal.base.errors import LimitReached
from symcausal.expr.nodes import (
    ONE,
    Addition,
    Call,
    Expectation,
    Number,
    Outcome,
    Prob,
    Product,
    Quantity,
    Sum,
    Symbol,
    generic_event,
)
from symcausal.graph.mixed import MixedGraph
from symcausal.kernel.setting import Setting
from symcausal.model.counterexample import find_counterexample, find_independent_counterexample

X, THREE = Quantity(Outcome("X")), Number(Fraction(3))
x, y = generic_event("X"), generic_event("Y")


def test_a_function_gets_a_table():
    found = find_counterexample(Expectation(Call("f", (X,))), Call("f", (Expectation(X),)), Setting())
    table, (chances,) = found.functions["f"], found.network.tables["X"].rows
    assert found.left == chances[0] * table[0,] + chances[1] * table[1,] != found.right == table[chances[1],]


def test_a_fixed_function_gets_none():
    with pytest.raises(LimitReached, match="sqrt"):
        find_counterexample(Call("sqrt", (Prob((x,)),), True), Prob((x,)), Setting())


def test_values_lie_on_both_sides_of_a_threshold():
    above, below = (Expectation(Call("<", pair)) for pair in ((THREE, X), (X, THREE)))
    found = find_counterexample(Addition((above, below)), ONE, Setting())
    assert [value.text for value in found.network.values["X"]] == ["2", "3", "4"]


def test_logarithms_differ_only_where_that_is_certain():
    joint, parts = Call("log", (Prob((x, y)),)), [Call("log", (Prob((e,)),)) for e in (x, y)]
    assert find_counterexample(joint, Addition(tuple(parts)), Setting())
    assert not find_independent_counterexample(joint, Addition(tuple(parts)), Setting())
    assert find_independent_counterexample(joint, Product(tuple(parts)), Setting())


def test_a_sum_may_run_over_an_index_that_the_graph_lacks():
    term = Call("w", (Quantity(Symbol("I")),))
    total = Sum((Symbol("I"),), term)
    found = find_counterexample(total, Product((total, total)), Setting(MixedGraph(["X"])))
    assert found.left == sum(found.functions["w"].values())


def test_an_inequality_is_refuted_only_on_its_wrong_side():
    assert not find_counterexample(Prob((x, y)), Prob((x,)), Setting(), sign="<=")
    assert find_counterexample(Prob((x, y)), Prob((x,)), Setting(), sign=">=")
    assert find_counterexample(Prob((x, y)), Number(Fraction(99, 100)), Setting(), sign="<=")
    assert find_counterexample(Prob((x,)), Prob((x,)), Setting(), sign="<")
