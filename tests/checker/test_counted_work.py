"""Short inputs that stand for a great deal of work, which must be counted or not done."""

from fractions import Fraction
from math import inf

import pytest

import symcausal as sc
from symcausal.base import limits
from symcausal.base.allowance import file_allowance
from symcausal.base.errors import Budget, LimitReached
from symcausal.expr.nodes import Constant, Number, Symbol
from symcausal.identification.derive import Deriver
from symcausal.identification.hedge_models import hedge_witness
from symcausal.kernel.structures import of_treatments
from symcausal.model import shapes
from symcausal.model.cone import Cone
from symcausal.model.evaluate import Calculator
from symcausal.model.witness import Question
from symcausal.numeric import rounding
from symcausal.numeric.calculation import Operation, value
from symcausal.numeric.irrational import bounds_of
from symcausal.prover import consistency
from symcausal.prover.closure import closure
from symcausal.prover.orders import factorizations
from symcausal.prover.prove import proves
from symcausal.rules.blocks import replaced
from symcausal.rules.calculus import Calculus
from symcausal.rules.exposition.conditioning import by_cancelling


def work_of(action, *arguments):
    with file_allowance(10**9) as allowance:
        action(*arguments)
    return 10**9 - allowance.left


def listed(pattern, count, between=","):
    return between.join(pattern.replace("#", str(i)) for i in range(count))


def test_symbols_that_a_value_does_not_depend_on_count_in_its_table():
    class NoTerms(Calculator):
        def _term(self, term, fixed):
            return []

    names = [f"X{i}" for i in range(40)]
    calculator = NoTerms(dict.fromkeys(names, (Constant("0"), Constant("1"))), names, Budget(10**9, "cells"))
    with pytest.raises(LimitReached, match="a table of more than"):
        calculator.table(Number(Fraction(1)), list(map(Symbol, names)))


def test_long_fractions_count_as_more_work():
    def quotient(size):
        return Operation("product", (Fraction(3) ** size, Fraction(1, 2) ** size))

    assert work_of(value, quotient(30_000)) > 1_000 * work_of(value, quotient(3))


def test_long_fractions_count_in_elimination():
    def spent(factor):
        cone = Cone(3, Budget(10**6, "steps"))
        cone.require({0: 1, 1: -1})
        cone.reduced({0: factor})
        return cone.budget.amount - cone.budget.left

    assert spent(Fraction(2, 3) ** 1_000) > 10 * spent(Fraction(2, 3))


def test_each_logarithm_is_counted():
    assert work_of(bounds_of, sc.parse(listed("log(1#)", 10, "+")).tree) > 250


def test_a_lone_decimal_needs_no_quantities_of_the_lines_above(monkeypatch):
    monkeypatch.setattr(rounding, "quantities", pytest.fail)
    lines = [*(Fraction(n, 7) for n in range(50)), Number(Fraction("0.5"), 1)]
    assert rounding.Rounding().agreement(lines, False, False) == "different"


def test_a_repeated_event_gets_one_factor():
    left, right = sc.parse(f"P(y|{listed('x', 60)})"), sc.parse("P(y|x)")
    chains = by_cancelling(left.tree, right.tree, Calculus(left.setting))
    assert max(map(len, chains), default=0) < 10


def test_rewriting_a_line_is_counted():
    line, term = sc.parse(listed("P(x#)", 400, " ")).tree, sc.parse("P(x0)").tree
    assert work_of(replaced, line, term, term) >= 200


def test_shortening_a_query_counts_in_its_derivation():
    query = sc.parse(listed("P(y|do(x))", 8, " "), "Z -> X -> Y; Z -> Y")
    deriver = Deriver(query.tree, query.setting, None)
    assert deriver.targets
    assert deriver.work > 0


def test_a_long_order_is_paid_for_once():
    term = sc.parse(f"P(x,{listed('y#', 40)})", assume=[f"X _||_ Y{i}" for i in range(40)])

    def first_order():
        return next(factorizations(term.setting, [term.tree], Budget(10**6, "steps")))

    assert work_of(first_order) > 3_000 > 1_000 > work_of(first_order)


def test_the_proof_that_a_graph_implies_an_assumption_is_counted_whatever_is_cached():
    def graphs():
        setting = sc.parse("P(y_{a})", assume="Y_{A=0}, Y_{A=1} _||_ M | A, L").setting
        return list(shapes.allowed_graphs(setting, ["L", "A", "M", "Y"], True))

    shapes._follows.cache_clear()
    assert work_of(graphs) == work_of(graphs)
    claim = sc.parse("P(y_{a})", assume="Y_{a} _||_ A").setting.assumptions[0]
    assert 0 < shapes._follows(claim, ("A", "Y"), (("A", "Y"),), ())[1] < inf


@pytest.mark.parametrize(
    ("text", "has_graph"),
    [
        (listed("P(y_{a#})", 15, "+"), False),
        (listed("P(y#_{a#})", 15, "+"), True),
        (listed("P(y|do(a,b#))", 15, "+"), False),
        (listed("P(c_{a#,b_{a#}})", 15, "+"), False),
        ("+".join(f"P(y_{{{listed('a#', n)}}})" for n in range(1, 15)), True),
    ],
)
def test_worlds_that_no_graph_orders_are_not_searched(text, has_graph, monkeypatch):
    tree = sc.parse(text).tree
    assert bool(of_treatments(tree)) == has_graph
    if not has_graph:
        monkeypatch.setattr(consistency, "of_treatments", pytest.fail)
    assert bool(consistency.treatment_graph(tree)) == has_graph


def test_a_long_assumed_equation_counts_in_each_proof():
    term = sc.parse("P(y|x)", assume=f"P(y|{listed('x', 3_000)}) = P(y)")
    assert work_of(proves, term.tree, term.tree, term.setting) > 1_000


def test_an_exchange_of_long_potential_outcomes_counts_by_their_length():
    before, after = (sc.parse(f"P({listed('y#_{x}', 200)}{given})") for given in ("", "|x"))
    assert work_of(Calculus(before.setting).exchange, before.tree, after.tree) >= 800


def test_each_assumed_independence_is_priced_by_those_before_it():
    def work(count):
        setting = sc.parse("P(a)", assume=[f"A _||_ F{i}" for i in range(count)]).setting
        return work_of(closure, setting)

    assert work(1_000) > 20 * work(100)


def test_the_assumptions_of_a_proof_suffice_though_there_is_no_work_left_to_spare_any(monkeypatch):
    monkeypatch.setattr(type(limits), "EXPLANATION_WORK", 1)
    found = sc.equal("P(a|b)", "P(a)", assume=["A _||_ B", "A _||_ C"]).assumptions
    assert found == ["A _||_ B", "A _||_ C"]


def test_the_tables_of_a_hedge_count_in_the_search_for_two_models(monkeypatch):
    monkeypatch.setattr(Question, "confirmed", lambda *arguments: None)
    query = sc.parse("P(y|do(x))", "X -> Y; X <-> Y")
    question = Question(query.tree, [], query.setting)
    hedge_witness(question, query.tree, query.setting.graph)
    assert question.budget.left < question.budget.amount


def test_mechanisms_that_are_read_again_after_each_claim_are_counted():
    with pytest.raises(sc.InputError, match="more work to read"):
        sc.check(listed("let P(U#=1) = 1/2\nX# := not U#\nP(X#) = P(X#)\n", 400, ""), keep_going=True)


def test_a_repeated_assumption_is_read_as_quickly_as_the_first():
    assert sc.simplify("P(y_{a})", assume=["Y_{a} _||_ A"] * 1_800).text() == "P(y|a)"


def test_each_run_of_dots_in_a_long_list_is_counted():
    conditions = listed(r"v#_1, \dots, v#_{j-1}", 1_500, "; ")
    assert "too much work to read" in sc.check(rf"$$P(y) = \prod_{{j=1}}^m P(y_j \mid {conditions})$$").text()


def test_each_outcome_is_priced_by_the_treatments_before_it():
    with pytest.raises(sc.InputError, match="more work to read"):
        sc.equal("E[Y]", f"E[{listed('Y_{a#}', 4_000, ' ')}]")
