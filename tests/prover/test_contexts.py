"""Independencies that hold in one context."""

import pytest

import symcausal as sc
from tests.cases import rows


@pytest.mark.parametrize("row", rows("contexts"), ids=lambda row: row["id"])
def test_a_published_formula_is_proved_and_needs_its_contexts(row):
    claim = row["query"], row["formula"], row["graph"]
    assert sc.equal(*claim, assume=row["assume"], binary=True).verdict == "proved"
    assert sc.equal(*claim, binary=True).verdict == "refuted"


def test_consistency_is_not_listed_where_there_is_no_potential_outcome():
    result = sc.equal("P(y|t,C=1)", "P(y|C=1)", assume="Y _||_ T | C=1")
    assert result.assumptions == ["Y _||_ T | C=1", "positivity"]


def test_a_worksheet_uses_them():
    text = """graph: T -> O; U -> T; U -> O; C -> T; C -> O; latent U
assume: O _||_ T | U, C=1
P(o|do(t),C=1) = P(o|C=1)

P(o|do(t),C=0) = P(o|C=0)"""
    assert [step["verdict"] for step in sc.check(text, keep_going=True).steps] == ["proved", "refuted"]


def test_rows_of_two_contexts_are_not_taken_for_one():
    assume = [
        f"Y _||_ {idle} | {first}={value}, {second}={value}"
        for value in (0, 1)
        for idle, first, second in ("ABC", "BCA", "CAB")
    ]
    result = sc.equal("P(y|A=0,B=0,C=0)", "P(y|A=1,B=1,C=1)", "A -> Y; B -> Y; C -> Y", assume=assume)
    assert result.verdict != "proved"
