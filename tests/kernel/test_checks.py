"""The kernel refuses what the prover wrongly proposes, and says what each step rests on."""

import pytest

from symcausal.expr.nodes import Call, Number, Quantity, Symbol
from symcausal.kernel.inequalities import jensen, nonnegative
from symcausal.kernel.positivity import Positivity
from tests.prover.text import relation, setting_of


def tree(text):
    return relation(f"{text} = 0")[0]


def inferred(assume, parts, **options):
    """The graphoid after one step from its first two assumptions, and whether that was accepted."""
    graphoid = setting_of(assume, **options).independencies()
    first, second = (tuple(map(graphoid.numbering.mask, claim[:3])) for claim in graphoid.assumptions[:2])
    return graphoid, graphoid.infer(first, second, *map(graphoid.numbering.mask, parts))


def test_contraction_rests_on_both_statements():
    graphoid, is_accepted = inferred("X _||_ A; X _||_ B | A; C _||_ D", ("X", "A", "B", ""))
    kept, dropping = graphoid.reduced("X", "BA")
    assert is_accepted and kept == []
    for support in (dropping, graphoid.statements[(*map(graphoid.numbering.mask, ("X", "AB")), 0)]):
        assert graphoid.grounds(support)[:2] == (tuple(graphoid.assumptions[:2]), None)


@pytest.mark.parametrize("parts", ["XC A B ", "X AC B ", "X A BC ", "X A B C", "X B A "])
def test_more_than_contraction_gives_is_refused(parts):
    graphoid, is_accepted = inferred("X _||_ A; X _||_ B | A; C _||_ D", parts.split(" "))
    assert not is_accepted and len(graphoid.statements) == 6


@pytest.mark.parametrize("positive", [True, False])
def test_intersection_needs_positivity(positive):
    graphoid, is_accepted = inferred(
        "X _||_ A,C | B; X _||_ B,C | A", ("X", "AC", "BC", ""), positive=positive
    )
    assert is_accepted == graphoid.implies("X", "ABC", "") == positive


def test_a_separation_rests_on_the_graph():
    setting = setting_of("X _||_ D", graph="X -> A; A -> B; D -> B")
    graphoid = setting.independencies()
    mask = graphoid.numbering.mask
    graphoid.separate(mask("X"), mask("A"))
    assert graphoid.grounds(graphoid.statements[mask("X"), mask("BD"), mask("A")])[:2] == ((), setting.graph)
    assert graphoid.grounds(graphoid.statements[mask("X"), mask("D"), 0]).graph is None
    graphoid.separate(mask("X"), 0)
    assert not graphoid.implies("X", "A", "")
    assert setting_of("X _||_ Q", graph="X -> A").independencies().graph is None


@pytest.mark.parametrize("text", ["E[X X]", "2 P(x) exp(y)", "sum_<x> x x P(x) + I(x<y) / 3"])
def test_what_is_never_negative(text):
    assert nonnegative(tree(text)).left == tree(text)


@pytest.mark.parametrize("text", ["E[X X X]", "E[X X] - 1", "x x / y", "log(P(x))", "f(x x)", "E[X X Y]"])
def test_what_can_be_negative(text):
    assert nonnegative(tree(text)) is None


def test_only_the_usual_absolute_value_is_never_negative():
    x = (Quantity(Symbol("X")),)
    found = [Call("abs", x, True), Call("abs", x), Call("max", x, True), Number(-1)]
    assert [bool(nonnegative(each)) for each in found] == [True, False, False, False]


def test_jensen_needs_positive_weights():
    found = [jensen((Symbol("X"),), tree(weight), tree("x"), Positivity()) for weight in ("P(x)", "f(x)")]
    assert list(map(bool, found)) == [True, False]
