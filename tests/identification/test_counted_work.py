"""Queries whose searches would run on, were their work not counted."""

import symcausal as sc
from symcausal.base import limits
from symcausal.base.errors import Budget
from symcausal.graph.observed import available
from symcausal.identification import derive
from symcausal.identification.missing.queries import recovered_formulas


def test_advice_on_a_long_chain():
    chain = " -> ".join(f"A{i}" for i in range(300))
    answer = sc.identify("P(y|do(x))", f"X -> {chain} -> Y; X <-> A0")
    assert "X <-> A0" in answer.text()


def test_large_terms_of_a_missingness_graph_spend_the_budget():
    names = [f"A{i}" for i in range(30)]
    rows = (
        f"missing {name} by R{name}; {{{','.join(other for other in names if other != name)}}} -> R{name}"
        for name in names
    )
    graph = sc.Graph(";".join([" -> ".join(names), *rows]))
    query = sc.parse(f"P({','.join(names).lower()})", graph)
    budget = Budget(20_000, "steps")
    sources = available(graph.diagram, None)
    assert not any(recovered_formulas(query.tree, query.setting, sources, graph.diagram, budget))
    assert budget.left < 0


def test_many_treatments_in_the_assumptions(monkeypatch):
    monkeypatch.setattr(type(limits), "PLANNING_WORK", 20_000)
    monkeypatch.setattr(type(limits), "ADVICE_PLANNING_WORK", 20_000)
    monkeypatch.setattr(type(limits), "FITTING_GRAPHS_WORK", 200_000)
    outcome = f"Y({','.join(f'a{i}' for i in range(8))})"
    past = [name for i in range(8) for name in (f"L{i}", f"A{i}")]
    assume = [f"{outcome} _||_ A{i} | {','.join(past[: 2 * i + 1])}" for i in range(8)]
    assert sc.identify(f"E[{outcome}]", assume=assume).text().startswith("undecided")


def test_algebra_on_a_counterfactual_counts_as_work():
    query = sc.parse("P(Y_{x,Z_{x'}}=y)", "X -> Z -> Y; X -> Y")
    deriver = derive.Deriver(query.tree, query.setting, None)
    assert deriver.raw(0) and deriver.work > 0


def test_a_query_is_folded_once_for_all_sets_of_sources():
    query = sc.parse("P(y|do(x)) P(z|do(x))", "X -> Z -> Y; X <-> Y")
    first, second = (derive.Deriver(query.tree, query.setting, None) for _ in range(2))
    assert first.targets == second.targets
    assert first.work > second.work == 0


def test_a_query_that_is_too_long_to_fold_is_identified_term_by_term(monkeypatch):
    monkeypatch.setattr(type(limits), "COLLAPSING_WORK", 5)
    assert sc.identify("P(y|do(x)) - P(y|do(x'))", "Z -> X -> Y; Z -> Y").verdict == "identified"


def test_advice_on_several_terms_has_one_allowance(monkeypatch):
    problem = "P(y|do(x)) - P(y|do(x'))", "X -> Y; X <-> Y"
    assert sc.identify(*problem).to_dict()["advice"]
    monkeypatch.setattr(type(limits), "ADVICE_TERMS_WORK", 5)
    assert not sc.identify(*problem).to_dict()["advice"]


def test_reading_a_query_in_each_source_is_counted(monkeypatch):
    odds_ratio = "P(y|x) P(y'|x') / (P(y'|x) P(y|x'))", "X -> Y -> S", "P(x,y|S=1)"
    assert sc.identify(*odds_ratio).verdict == "identified"
    monkeypatch.setattr(type(limits), "ONE_SOURCE_WORK", 1)
    assert sc.identify(*odds_ratio).verdict == "undecided"
