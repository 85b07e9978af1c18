"""Long tables, data frames, and outcomes with many values."""

from collections import Counter
from fractions import Fraction
from random import Random

import pytest

import symcausal as sc
from tests.common import BACK_DOOR, FRONT_DOOR
from tests.oracle.brute import Diagram

COLUMNS = {"X": [1, 1, 1, 0, 0], "Y": [2.5, 0.1, 0.1, 1.0, 3.0], "note": ["a", None, "b", "c", "d"]}


@pytest.mark.parametrize("graph", [BACK_DOOR, FRONT_DOOR])
def test_means_of_an_outcome_with_many_values(graph):
    random = Random(1)
    sizes = iter([12 if name == "Y" else 2 for name in Diagram(graph).variables])
    random.choice = lambda _: next(sizes)
    truth = Diagram(graph).random_model(random, denominator=97)
    cells = [(z, x, y) for z in range(2) for x in range(2) for y in range(12)]
    lines = (f"{z},{x},{y},{truth.evaluate(f'P(Z={z},X={x},Y={y})', {})}\n" for z, x, y in cells)
    model = sc.Model("Z,X,Y,probability\n" + "".join(lines), graph)
    for query in (
        "E[Y|do(X=1)] - E[Y|do(X=0)]",
        "Var[Y|do(X=1)]",
        "E[Y Z|do(X=0)]",
        "E[Y|do(X=1),Z=0]",
        "Cov[X,Y|Z=1]",
        "E[I(Y > 4)|do(X=1)]",
        "E[I(Y=3) + I(X=1) Y]",
        "P(Y=5|do(X=1))",
        "sum_<y> y y P(y|do(X=1))",
    ):
        assert model.evaluate(query) == truth.evaluate(query, {}), query
    assert model.evaluate("E[Y_{X=1} - Y_{X=0}]") == truth.evaluate("E[Y|do(X=1)] - E[Y|do(X=0)]", {})


def test_a_mean_that_the_table_leaves_open():
    text = "Z,X,Y\n" + "".join(f"{n % 2},{int(n % 4 == 1)},{n}.5\n" for n in range(40))
    assert sc.Model(text, BACK_DOOR).query("E[Y|do(X=1)]").verdict == "undefined"
    assert "no formula gives it" in sc.Model(text, "X -> Y; X <-> Y").query("E[Y|do(X=1)]").problem.message


@pytest.mark.parametrize("header", ["X,Y", ",X,Y", "id,X,Y"])
def test_every_row_of_a_long_table_counts(header):
    random = Random(2)
    rows = [(random.randrange(2), random.randrange(3)) for _ in range(5_600)] + [(2, 0), (2, 1), (2, 1)]
    lines = [f"{f'{at},' * (header != 'X,Y')}{x},{y}" for at, (x, y) in enumerate(rows)]
    model = sc.Model("\n".join([header, *lines, "", "Source: made up"]), "X -> Y")
    assert model.evaluate("P(x,y)") == {
        (x, y): Fraction(Counter(rows)[x, y], len(rows)) for x in range(3) for y in range(3)
    }
    lines[5_500] = lines[5_500][:-1] + "NA"
    with pytest.raises(sc.InputError, match="Y is missing") as caught:
        sc.Model("\n".join([header, *lines]), "X -> Y")
    assert caught.value.place.line == 5_502


def test_slips_of_the_keyboard_make_no_new_value():
    model = sc.Model("age,X\nold.,1\nｏｌｄ,0\nold,0\nyoung,1\n")
    assert model.evaluate("P(age=old)") == Fraction(3, 4)


def test_a_total_is_no_observation_even_if_the_graph_lacks_its_column():
    with pytest.raises(sc.InputError, match="margin"):
        sc.Model("name,X,Y\na,1,1\na,1,0\nc,0,1\nTotal,2,2\n", "X -> Y")


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_data_frames(library):
    frame = pytest.importorskip(library).DataFrame
    assert sc.Model(frame(COLUMNS), "X -> Y").evaluate("E[Y|do(X=1)]") == Fraction(9, 10)
    counts = frame({"X": [True, True, False], "Y": ["no", "yes", "no"], "n": [2, 8, 10]})
    assert sc.Model(counts).evaluate("P(Y=yes|X=1)") == Fraction(4, 5)
    assert sc.bounds("P(Y=yes|do(X=1))", "X -> Y; X <-> Y", model=counts).upper == "9/10"
    for bad in (COLUMNS, {"X": [1.0, float("nan")]}, {"X": [0, 1], "count": [1, -1]}, {"X": []}):
        with pytest.raises(sc.InputError):
            sc.Model(frame(bad))


def test_counts_as_pandas_makes_them():
    pandas = pytest.importorskip("pandas")
    rows = pandas.DataFrame(COLUMNS)[["X", "Y"]]
    for counts in (rows.value_counts(), rows.groupby(["X", "Y"]).size(), pandas.crosstab(rows.X, rows.Y)):
        assert sc.Model(counts).evaluate("E[Y|X=1]") == Fraction(9, 10)


@pytest.mark.parametrize(
    ("first", "later"),
    [
        ("P(A=1) = 0.2", "let P(A=1,B=1) = 0.3"),
        ("P(A=1) = 0.2; P(A=2) = 0.3", "values A: 1, 2"),
        ("P(A=1) = 0.2; P(B=1|A=1) = 0.9", "let P(B=1) = 0.1"),
        ("E[Y] = 5", "let E[Y^2] = 1"),
        ("E[Y|A=1] = 1; E[Y|A=0] = 3; E[Y] = 2", "values A: 0, 1\nlet P(A=1) = 0.1"),
    ],
)
def test_a_later_declaration_is_checked_against_earlier_facts(first, later):
    assert sc.check(f"let {first}\n1 = 1").exit_status == 0
    with pytest.raises(sc.InputError, match=r"contradictory|sum to"):
        sc.check(f"let {first}\n1 = 1\n{later}\n1 = 1")
