"""Steps with numbers in a document: which given numbers they use, and which values they imply."""

from fractions import Fraction

import pytest

import symcausal as sc
from tests.oracle import brute

GIVEN = r"Here $P(w) = 0.25$, $P(r|w) = 0.8$ and $P(r|\neg w) = 0.4$."
TOTAL = r"P(r|w) P(w) + P(r|\neg w) P(\neg w)"


@pytest.fixture
def steps(tmp_path):
    def check(prose, *chains):
        text = "\n\n".join([prose, *(f"$${chain}$$".replace("*", r"\cdot ") for chain in chains)])
        (tmp_path / "notes.md").write_text(text, encoding="utf-8")
        return sc.check_file(tmp_path / "notes.md").steps

    return check


def needs(step, stated):
    return {need["claim"] for need in step["needs"] if bool(need["stated"]) == stated}


def is_confirmed(step):
    return step["verdict"] == "conditional" and not needs(step, False)


def is_likely_slip(step):
    return step["verdict"] == "conditional" and any(need["likely_slip"] for need in step["needs"])


@pytest.mark.parametrize(
    "chain",
    [
        f"{TOTAL} = 0.8*0.25 + 0.4*0.75 = 0.5",
        f"{TOTAL} = 0.75*0.4 + 0.25*0.8 = 0.5",
        "P(r) = 0.2 + 0.3 = 0.5",
        r"P(w|r) = \frac{0.8*0.25}{0.5} = 0.4",
        r"P(\neg r, \neg w) = 0.6*0.75 = 0.45",
        r"P(w|\neg r) = \frac{1}{20} / \frac{1}{2} = 0.1",
    ],
)
def test_given_numbers_are_stated_needs(steps, chain):
    first, second = steps(GIVEN, chain)
    assert is_confirmed(first) and "P(W=1) = 0.25" in needs(first, True)
    assert second["verdict"] == "proved"


@pytest.mark.parametrize(
    "numbers", ["0.8*0.75 + 0.4*0.25", "0.8*0.25 + 0.5*0.75", "0.8*0.25 + 0.4*0.25", "0.62"]
)
def test_numbers_that_contradict_the_given_ones_are_refuted_with_a_model(steps, numbers):
    (step,) = steps(GIVEN, f"P(r) = {TOTAL} = {numbers}")[1:]
    assert step["verdict"] == "refuted"
    model = brute.Model(step["counterexample"]["model"])
    terms = ("P(W=1)", "P(R=1|W=1)", "P(R=1|W=0)")
    assert [model.evaluate(term, {}) for term in terms] == [Fraction(1, 4), Fraction(4, 5), Fraction(2, 5)]


def test_a_calculation_redone_with_another_number_is_not_refuted(steps):
    *_, redone, _ = steps(
        GIVEN, f"{TOTAL} = 0.8*0.25 + 0.4*0.75 = 0.5", f"{TOTAL} = 0.8*0.1 + 0.4*0.9 = 0.44"
    )
    assert is_likely_slip(redone) and "P(W=1) = 0.1" in needs(redone, False)


@pytest.mark.parametrize(
    ("prose", "numbers"),
    [
        (GIVEN, "0.7*0.1 + 0.35*0.9"),
        (f"{GIVEN} Also $P(r,w) = 0.9$.", "0.8*0.75 + 0.4*0.25"),
        (GIVEN, "0.8*0.3 + 0.4*0.7"),
    ],
    ids=["another scenario", "inconsistent numbers", "roughly rounded"],
)
def test_doubtful_numbers_are_flagged_and_not_refuted(steps, prose, numbers):
    assert is_likely_slip(steps(prose, f"{TOTAL} = {numbers} = {numbers} + 0")[0])


def test_a_given_number_may_be_rounded(steps):
    first, _ = steps("Let $P(w) = 0.33$ and $P(r|w) = 0.5$.", r"P(r|w) P(w) = 0.5*\frac{1}{3} = \frac{1}{6}")
    assert is_confirmed(first)


@pytest.mark.parametrize(
    ("chain", "implied"),
    [
        (
            f"{TOTAL} = 0.25*0.8 + 0.75*0.4 = 0.5",
            {"P(R=1|W=1) = 0.8", "P(W=1) = 0.25", "P(R=1|W=0) = 0.4", "P(W=0) = 0.75"},
        ),
        ("P(A=1) (1 - P(B=1)) = 0.5*0.7 = 0.35", {"P(A=1) = 0.5", "P(B=1) = 0.3"}),
        ("E[Y|D=1] - E[Y|D=0] = 5.2 - 3.1 = 2.1", {"E[Y|D=1] = 5.2", "E[Y|D=0] = 3.1"}),
        ("P(A=1) P(B=1) P(C=1) = 0.3*0.2 = 0.06", {"P(A=1) P(B=1) P(C=1) = 0.3 * 0.2"}),
        (r"\frac{P(A=1,B=1)}{P(B=1)} = \frac{20}{60} = \frac{1}{3}", {"P(A=1,B=1) / P(B=1) = 20/60"}),
    ],
)
def test_with_no_given_numbers_a_step_needs_the_values_that_it_implies(steps, chain, implied):
    first, _ = steps("", chain)
    assert (first["verdict"], needs(first, False), is_likely_slip(first)) == ("conditional", implied, False)


def test_implied_values_must_agree(steps):
    assert is_likely_slip(steps("", f"{TOTAL} = 0.8*0.25 + 0.4*0.7 = 0.48")[0])
    first = "P(A=1) P(B=1|A=1) = 0.3*0.5 = 0.15"
    assert not is_likely_slip(steps("", first, "P(A=1) P(C=1|A=1) = 0.2*0.3 = 0.06")[2])
    assert is_likely_slip(steps("", first, "P(A=1) P(C=1|A=1) = 0.4*0.2 = 0.08")[2])


def test_an_earlier_result_may_be_used_rounded(steps):
    found = steps(
        "Take $P(A=1) = 2/7$ and $P(B=1|A=1) = 1/2$.",
        r"P(A=1,B=1) = \frac{2}{7}*\frac{1}{2} = 0.14",
        r"P(A=1,B=1) + P(A=1) = 0.14 + 0.29 = 0.43",
    )
    assert is_confirmed(found[2]) and found[2]["rounded"] and found[3]["verdict"] == "proved"


def test_tables_with_no_graph_need_the_independencies_of_their_network(steps):
    prose = "We have $P(A=1) = 0.4$, $P(B=1|A=1) = 0.5$ and $P(C=1|B=1) = 0.3$."
    chain = "P(A=1,B=1,C=1) = 0.4*0.5*0.3 = 0.06"
    assert needs(steps(prose, chain)[0], False) == {"C _||_ A | B"}
    assert is_confirmed(steps(rf"{prose} The network is $A \to B \to C$.", chain)[0])
    assert steps(prose, "P(A=1,B=1,C=1) = 0.4*0.5*0.5 = 0.1")[0]["verdict"] == "conditional"


@pytest.mark.parametrize(
    ("chain", "verdict"),
    [
        ("P(A=1) = 0.6*0.7 = 0.5", "refuted"),
        ("P(A=1) = 0.6*0.7 = 0.42", "proved"),
        (r"P(A=1) = \frac{2}{3}*\frac{2}{3} = 0.67*0.67 = 0.4489", "undecided"),
        (r"P(A=1) = \frac{q}{q + (1-q)/4} = \frac{4q}{1 + 3q}", "proved"),
        (r"P(A=1) = \frac{q}{q + (1-q)/4} = \frac{4q}{1 + 2q}", "refuted"),
        (r"P(A=1) = \frac{q}{q + s} = q", "conditional"),
    ],
)
def test_arithmetic_and_algebra(steps, chain, verdict):
    assert steps("", chain)[-1]["verdict"] == verdict


@pytest.mark.parametrize(
    "chain",
    [r"P(A=1) = \frac{1}{1 + e^{-2}} = 0.88", "p(x=0.5) = 2*0.75 = 1.5", r"P(A=1) = \frac{1}{4}*100 = 25"],
)
def test_exponentials_densities_and_percentages_raise_no_alarm(steps, chain):
    assert "refuted" not in [step["verdict"] for step in steps("", chain)]


def test_a_probability_above_one_is_refuted(steps):
    assert steps("", "P(A=1) = 0.7*2 = 1.4")[0]["verdict"] == "refuted"


def test_a_long_network_is_worked_out_in_few_steps(steps):
    names = "ABCDFGHJKLMN"
    rows = [
        f"$P({name}=1|{first}={a},{second}={b}) = 0.{3 + a + b}$"
        for first, second, name in zip(names, names[1:], names[2:], strict=False)
        for a in (0, 1)
        for b in (0, 1)
    ]
    prose = f"Let $P(A=1) = 0.5$, $P(B=1) = 0.5$, {', '.join(rows)}."
    right, wrong = (
        steps(prose, f"P(F=1) = {numbers} = {numbers} + 0")[0] for numbers in ("0.3 + 0.079", "0.3 + 0.2")
    )
    assert "P(A=1) = 0.5" in needs(right, True) and needs(wrong, False) == {"P(F=1) = 0.3 + 0.2"}
    assert steps(prose, "P(N=1) = 0.3*0.5 = 0.15")[0]["verdict"] == "conditional"
