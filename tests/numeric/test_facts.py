"""What facts imply, where they contradict each other, and how mechanisms are written."""

import unicodedata
from fractions import Fraction

import pytest

import symcausal as sc
from tests.common import BACK_DOOR, BOW

MEANS = "E[X] = 2; E[Y] = 3"


def verdicts(text, **options):
    return [step["verdict"] for step in sc.check(text, **options).steps]


@pytest.mark.parametrize(
    ("model", "query", "value"),
    [
        (f"let {MEANS}", "E[2 X + Y]", 7),
        (f"let {MEANS}", "E[(X - 1)/2 - 3 Y]", Fraction(-17, 2)),
        (f"assume: X _||_ Y\nlet {MEANS}", "E[X Y]", 6),
        (f"assume: X _||_ Y\nlet {MEANS}; E[X^2] = 5", "E[X (X + Y)]", 11),
        ("let E[X + Y] = 5; E[X - Y] = 1", "E[Y]", 2),
        ("let E[Y] = 1; E[Y^2] = 5", "E[(Y - E[Y])^2]", 4),
        ("let P(Z=1) = 0.5; E[Y] = 3; E[Y|Z=1] = 5", "E[Y|Z=0]", 1),
        ("let P(A=1|B=1) = 0.3; P(B=1|A=1) = 0.6", "P(A=1)/P(B=1)", Fraction(1, 2)),
        ("let P(A=1,B=1) = 0.2", "P(A=1,B=0) + P(A=0)", Fraction(4, 5)),
        ("let P(A=1) + P(B=1) = 0.9; P(A=1) = 0.5", "P(B=0)", Fraction(3, 5)),
        ("let P(A=1)/P(B=1) = 2; P(A=1|B=1) = 0.5", "P(B=1|A=1)", Fraction(1, 4)),
        ("let P(A=1) P(B=1) = 0.1; P(A=1) = 0.5", "P(B=1)", Fraction(1, 5)),
    ],
)
def test_facts_fix_an_expression_whose_terms_they_leave_open(model, query, value):
    assert sc.Model(model).evaluate(query) == value
    assert verdicts(f"{query} = {value}", model=model) == ["proved"]
    assert verdicts(f"{query} = {value + Fraction(1, 7)}", model=model) == ["refuted"]


@pytest.mark.parametrize(
    ("model", "query"),
    [(f"let {MEANS}", "E[X Y]"), (f"let {MEANS}", "E[X^2]"), ("let P(A=1|B=1) = 0.3", "P(A=1)/P(B=1)")],
)
def test_what_facts_leave_open_has_no_value(model, query):
    assert sc.Model(model).query(query).verdict == "undetermined"


@pytest.mark.parametrize(
    "facts",
    [
        "E[Y] = 5; E[Y^2] = 1",
        "E[Y^2] = -1",
        "E[Y^2] - E[Y]^2 = -1",
        "E[X] = 0; E[Y] = 0; E[X^2] = 1; E[Y^2] = 1; E[X Y] = 2",
        f"{MEANS}; E[X + Y] = 6",
        "P(Z=0) = 0.5; P(Z=1) = 0.5; E[Y|Z=0] = 1; E[Y|Z=1] = 3; E[Y] = 5",
        "P(A=1) + P(B=1) = 3",
        "P(A=1) P(B=1) = 3",
        "P(A=1,B=1) - P(A=1) = 0.1",
        "P(A=1) + P(B=1) = 1.5; P(A=1,B=1) = 0.1",
        "P(A=1,B=1)/P(A=1) = 2",
    ],
)
def test_contradictory_facts_are_refused(facts):
    with pytest.raises(sc.InputError, match="contradictory facts"):
        sc.Model(let=facts)


def test_the_fact_that_is_blamed_is_the_first_that_cannot_hold():
    facts = ["P(A=1) = 0.5", "P(B=1|A=1) = 0.4", "P(A=1,B=1) = 0.3", "P(C=1|B=1) = 0.2", "P(C=1) = 0.4"]
    with pytest.raises(sc.InputError, match=r"P\(A=1,B=1\)"):
        sc.Model(let=facts)


@pytest.mark.parametrize(
    "facts", ["P(Y=1|Z=1) = 1; P(Y=1|Z=0) = 0", "P(Y=1) = 0.5; P(Z=1) = 0.5; P(Y=1,Z=1) = 0.5"]
)
def test_zeros_rule_out_positivity(facts):
    options = {"assume": "X _||_ Y | Z; X _||_ Z | Y", "binary": True}
    assert verdicts("P(X=1|Y=1) = P(X=1|Y=0)", let=facts, **options) != ["proved"]
    assert verdicts("P(X=1|Y=1) = P(X=1|Y=0)", let="P(Y=1) = 0.5", **options) == ["proved"]


@pytest.mark.parametrize(
    "claim", ["P(Y=1|do(X=1)) = sum_<z> P(Y=1|X=1,z) P(z)", "P(y|do(x)) = sum_<z> P(y|x,z) P(z)"]
)
def test_a_formula_that_a_table_leaves_undefined_is_not_proved(claim):
    table = "Z,X,Y,count\n0,0,0,5\n0,0,1,5\n1,0,0,3\n1,0,1,4\n1,1,0,2\n1,1,1,6\n"
    report = sc.check(claim, model=table, graph=BACK_DOOR)
    assert (report.steps[0]["verdict"], "probability zero" in str(report)) == ("undecided", True)
    assert verdicts(claim, model=table + "0,1,1,1\n", graph=BACK_DOOR) == ["proved"]


def test_an_unidentifiable_distribution_still_sums_to_one():
    model = sc.Model("X,Y,count\n0,0,5\n0,1,5\n1,0,3\n1,1,4\n", BOW)
    assert model.evaluate("sum_y P(y|do(X=1))") == 1
    assert model.query("P(Y=1|do(X=1))").verdict == "not_identifiable"


@pytest.mark.parametrize("column", ["weight", "Count", "n"])
def test_a_column_that_the_graph_names_is_a_variable(column):
    table = f"X,{column}\n0,60\n0,80\n1,80\n1,100\n"
    assert sc.Model(table, f"X -> {column}").evaluate(f"P({column}=80|X=1)") == Fraction(1, 2)


def test_composed_and_decomposed_accents_are_one_value():
    table = f"Drink,Y\ncafé,1\n{unicodedata.normalize('NFD', 'café')},0\ntea,1\n"
    assert sc.Model(table).evaluate("P(Y=1|Drink=café)") == Fraction(1, 2)


def test_a_network_loads_with_a_row_that_misses_one_by_a_float_error():
    network = "variable A { type discrete [ 3 ] { a, b, c }; }"
    network += "\nprobability ( A ) { table 0.5, 0.499985, 0.00005; }"
    assert sc.Model(network).evaluate("P(A=a)") == Fraction(500_000, 1_000_035)


def test_a_power_too_large_to_multiply_out_is_refused():
    with pytest.raises(sc.InputError, match="polynomial"):
        sc.Model("let P(X=1) = (a+b+c+d+e+f)^40")


@pytest.mark.parametrize(
    ("model", "query", "value"),
    [
        ("X := U_x\nY := X or U_y\nlet P(U_x=1)=0.5\nlet P(U_y=1)=0.2", "P(Y=1)", Fraction(3, 5)),
        ("X := U_X\nY := X and U_{Y}\nlet P(U_X=1) = 0.5; P(U_Y=1) = 0.2", "P(Y=1)", Fraction(1, 10)),
        ("X ~ Bernoulli(0.5)\nY ~ Bern(1/4)\nZ = X xor Y", "P(X=1|Z=1)", Fraction(3, 4)),
        ("A coin and a lamp\nX ∼ Ber(.5)\nY ~ Bernoulli(0.2 + 0.5 * X)", "P(Y=1)", Fraction(9, 20)),
        ("X ~ Bernoulli(0.5)\nY := Bernoulli(0.9 if X else 0.1)", "P(Y=1|do(X=0))", Fraction(1, 10)),
        ("Y = A + B\nlet P(A=1) = 1/2; P(B=1) = 1/4", "E[Y]", Fraction(3, 4)),
        ("X ← U_m\nF ← X ∨ U_p\nlet P(U_m=1) = 0.5; P(U_p=1) = 0.2", "P(F=1)", Fraction(3, 5)),
        ("F <- X and not V\nlet P(X=1) = 0.5; P(V=1) = 0.2", "P(F=1)", Fraction(2, 5)),
    ],
)
def test_ways_to_write_a_mechanism(model, query, value):
    assert sc.Model(model).evaluate(query) == value


def test_a_worksheet_may_open_with_a_distribution():
    assert verdicts("X ~ Bernoulli(0.5)\nY ~ Bernoulli(0.5)\nZ = X xor Y\nX _||_ Z\nX _||_ Z | Y") == [
        "proved",
        "refuted",
    ]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("X ~ Normal(0, 1)", "Bernoulli"),
        ("X ~ N", "Bernoulli"),
        ("X ~ Bernoulli(1.5)", "from 0 to 1"),
        ("X ~ Bernoulli(p)", "no variable"),
        ("X = V xor", "ends too soon"),
        ("X = f(V)", "unexpected"),
    ],
)
def test_a_line_of_a_model_is_read_or_is_an_error(line, words):
    with pytest.raises(sc.InputError, match=words) as caught:
        sc.Model(f"{line}\nY := X or U\nlet P(U=1) = 0.5")
    assert caught.value.place.line == 1


def test_a_check_says_that_it_took_two_values():
    report = sc.check("P(D=0) = 5/6", model="let P(D=1) = 1/6")
    assert report and "two values: D" in str(report)


def test_a_value_with_a_less_than_sign_is_typeset_for_mathjax():
    network = "variable A { type discrete [ 2 ] { <5, 5+ }; }\nprobability ( A ) { table 0.5, 0.5; }"
    markdown = sc.Model(network).query("P(A)").markdown()
    assert "textless" not in markdown and ("<" in markdown or r"\lt" in markdown)
