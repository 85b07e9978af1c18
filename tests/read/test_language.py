from fractions import Fraction
from random import Random

import pytest
import sympy

import symcausal as sc
from tests.oracle import generate

GRAPH = "Z1 -> X -> Y; Z1 -> Z2 -> Y; W -> X; M; S; Alarm"


@pytest.mark.parametrize(
    ("written", "printed"),
    [
        ("P(Y|X,Z1)", "P(y|x,z1)"),
        ("P(Y=y|X=x, Z_1=z_1)", "P(y|x,z1)"),
        ("p(y | z1, do(x), do(w))", "P(y|do(x,w),z1)"),
        ("Pr[Y=1.0|X=0]", "P(Y=1|X=0)"),
        ("P(Alarm=on) P(alarm=ON)", "P(Alarm=on) P(Alarm=on)"),
        ("P(~S) + P(¬S) + P(S)", "P(S=0) + P(S=0) + P(S=1)"),
        ("P(x')P(x'')P(x*)P(x_0)P(X=x_1)", "P(x') P(x'') P(x*) P(x_0) P(x_1)"),
        ("sum_{z1,z2} P(z1,z2)", "sum_<z1,z2> P(z1,z2)"),
        ("sum_wP(w) + Σ_w P(w) + ∑w P(w)", "sum_<w> P(w) + sum_<w> P(w) + sum_<w> P(w)"),
        ("sum_W P(Y|W)", "sum_<w> P(y|w)"),
        ("sum_i P(y|W=i) P(W=i)", "sum_<w> P(y|w) P(w)"),
        ("sum_i P(w) P(W=i)", "sum_<w'> P(w) P(w')"),
        ("P(y|x) sum_<x> P(x)", "P(y|x) sum_<x'> P(x')"),
        ("sum_w P(w) / P(x) P(y) - P(m)", "sum_<w> (P(w) / P(x)) P(y) - P(m)"),
        ("P(x) * P(y) / [P(w) P(m)]", "(P(x) P(y)) / (P(w) P(m))"),
        ("P(x) / sum_w P(w) P(y)", "P(x) / (sum_<w> P(w) P(y))"),
        ("3/10 + 0.30 - .5 * 2", "3/10 + 0.30 - 0.5 * 2"),
        ("-(P(x) - P(y))", "-(P(x) - P(y))"),
        ("P(x)^2", "P(x) P(x)"),
        ("sum_y y*P(y)", "sum_<y> y P(y)"),
        ("E[Y|do(X=1)] - E(y|x)", "E[Y|do(X=1)] - E[Y|x]"),
        ("E[E[Y|x,W]]", "E[E[Y|x,W]]"),
        ("P(y_{x}|x') P(Y_{X=1}=1) E[Y_{x,m_{x'}}]", "P(y_{x}|x') P(Y_{X=1}=1) E[Y_{x,M_{x'}}]"),
        ("∑_{z₁} P(y ∣ x′, z₁) − 𝑃(𝑦) × 2", "sum_<z1> P(y|x',z1) - P(y) * 2"),
        (r"\sum_{z_1} P(y \mid \text{do}(x), z_{1}) \, P(z_1).", "sum_<z1> P(y|do(x),z1) P(z1)"),
        (r"\sum\limits_wP\left(y \middle| w\right)\cdot\Pr(w)", "sum_<w> P(y|w) P(w)"),
        (r"\dfrac{P(x, y)}{\sum_{y^{\prime}} \mathbb{P}(x,y')}", "P(x,y) / (sum_<y'> P(x,y'))"),
        (r"P\big(y\ |\ \hat{x}, \operatorname{do}(W=1), x^*\big)", "P(y|do(x,W=1),x*)"),
        (r"\frac12 P({\color{red} y} \vert d o\left(x\right))", "(1/2) P(y|do(x))"),
        (r"$\mathbb{E}\left[Y \mid \mathrm{Alarm} = \text{on}\right]$", "E[Y|Alarm=on]"),
        (r"\underbrace{P(y|x)}_{= Q}\left\{P(x) + P(w)\right\}", "P(y|x) (P(x) + P(w))"),
    ],
)
def test_spellings(written, printed):
    expression = sc.parse(written, graph=GRAPH)
    assert str(expression) == printed
    assert sc.parse(printed, graph=GRAPH).tree == expression.tree
    assert sc.parse(expression.latex(), graph=GRAPH).tree == expression.tree


NAMES = ["E", "P", "S", "I", "dose", "summer", "âge", "do", "sum", "Pr", "by", "α", "Blood_pressure", "X_1_b"]
QUOTED = ['"a b"', '"50% & $x_{1}^2 #~\\"', '"<b>""q""|"', "x.1", "1st"]


@pytest.mark.parametrize("name", NAMES + QUOTED)
def test_any_name_round_trips(name):
    graph = f"{name} -> Y"
    name = name if name in NAMES or name[0] == '"' else f'"{name}"'
    expression = sc.parse(
        f"(sum_<{name}> {name.lower()} * (P(y|{name}) + 1) P({name}')) P(y|do({name}=1))", graph
    )
    assert sc.parse(str(expression), graph).tree == expression.tree
    assert sc.parse(expression.latex(), graph).tree == expression.tree


def test_names_that_differ_in_case_or_underscores_stay_apart():
    graph = "a -> A; Z1 -> Z_1"
    expression = sc.parse("P(A|a) P(Z_1|Z1)", graph)
    assert (
        sc.parse(str(expression), graph).tree == sc.parse(expression.latex(), graph).tree == expression.tree
    )
    with pytest.raises(sc.InputError, match="z1 could mean Z1 or Z_1"):
        sc.parse("P(z1)", graph)


def test_with_no_graph_an_index_is_part_of_the_name():
    assert sc.parse("P(z_1|Z1, X=x_0, x_0)").free_symbols == ["z1", "x_0"]


def _random_text(random, depth):
    if not depth:
        term = generate.random_term(random, ["a", "b'", "c*", "Dose=1"])
        return random.choice([str(term), str(term), "2", "0.25", "E[A|b]", "P(a_{b}|c)"])
    shape = random.choice(
        ["({} + {})", "({} - {})", "(-{} * {})", "({} * {})", "({} / {})", "(sum_<a,b'> {} * {})"]
    )
    return shape.format(*(_random_text(random, random.randrange(depth)) for _ in range(2)))


def test_whatever_is_printed_parses_back():
    for seed in range(300):
        expression = sc.parse(_random_text(Random(seed), 4))
        assert sc.parse(str(expression)).tree == expression.tree
        assert sc.parse(expression.latex()).tree == expression.tree


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("P(y|do(x),z12)", r"P(y \mid \mathrm{do}(x), z_{12})"),
        ("P(dose_2|Blood_type=on)", r"P(\mathrm{dose}_2 \mid \mathrm{Blood\_type}=\mathrm{on})"),
        ("(sum_z P(z)) P(x)", r"\left[\sum_{z} P(z)\right]\, P(x)"),
        ("sum_z P(z) + P(x)", r"\left[\sum_{z} P(z)\right] + P(x)"),
        ("P(x*,z1') / 2", r"\frac{P(x^{*}, z_1')}{2}"),
    ],
)
def test_latex_is_fit_for_a_paper(text, latex):
    assert sc.parse(text).latex() == latex


def test_sympy_export_can_be_evaluated():
    exported = sc.parse("sum_<z> P(y|z,x) P(z) / 2").to_sympy()
    count = next(symbol for symbol in exported.free_symbols if symbol.name == "n_Z")
    written_out = exported.subs(count, 2).doit()
    assert {str(term.func) for term in written_out.atoms(sympy.Function)} == {"P(Y|X,Z)", "P(Z)"}
    assert written_out.replace(lambda node: node.is_Function, lambda node: sympy.Rational(1, 3)) == Fraction(
        1, 9
    )


def test_sympy_export_ignores_the_order_of_conditions_and_never_runs_names():
    assert (sc.parse("P(y|x,z)").to_sympy() - sc.parse("P(y|z,x)").to_sympy()) == 0
    assert len(sc.parse('P("exit()")').to_sympy().free_symbols) == 1


@pytest.mark.parametrize(
    ("text", "column", "cause"),
    [
        ("P(y|q)", 5, "unknown variable q"),
        ("P(y|x P(x)", 2, "'(' is never closed"),
        ("P(y|x))", 7, "')' closes nothing"),
        ("P(y|x]", 6, "'(' is closed by ']'"),
        ("P(y|x) +", 9, "ends too soon"),
        ("P(y||x)", 5, "unexpected '|'"),
        ("  ", 1, "is empty"),
        ("P(y|do(x),do(x'))", 14, "X is set twice"),
        ("sum_<x,x> P(x)", 8, "names x twice"),
        ("sum_i P(X=i) P(Y=i)", 5, "values of both"),
        ("1 000", 3, "two numbers in a row"),
        (r"P(y \foo x)", 5, r"unknown LaTeX command \foo"),
        (r"\frac{P(y)}{P(q)}", 15, "unknown variable q"),
        ("P(x) = P(y)", 8, "found an equation"),
        (r"\sum_{} P(x)", 1, "what it runs over"),
        ("P(Q_1)", 3, "unknown variable Q_1"),
    ],
)
def test_errors_have_a_place_and_a_cause(text, column, cause):
    with pytest.raises(sc.InputError) as caught:
        sc.parse(text, graph="X -> Y")
    assert cause in caught.value.message
    assert (caught.value.place.line, caught.value.place.column) == (1, column)


def test_an_unknown_variable_lists_the_known_ones():
    with pytest.raises(sc.InputError, match="the variables are X, Y"):
        sc.parse("P(q)", graph="X -> Y")


def test_a_value_outside_its_domain_and_a_stray_word_are_errors():
    with pytest.raises(sc.InputError, match="X has no value 2"):
        sc.parse("P(X=2)", binary=True)
    with pytest.raises(sc.InputError, match="hence is not defined"):
        sc.parse("hence P(x)")


@pytest.mark.parametrize(
    "text",
    [
        "(" * 5000 + "P(x) + 1" + ") P(x) + 1" * 5000,
        r"\frac{1}{" * 5000 + "2" + "}" * 5000,
        "P(x)" + " / P(x)" * 5000,
        "sum_x " * 5000 + "P(x)",
        "P(x" + "_{y" * 500 + "}" * 500 + ")",
        "((((P(x)^64)^64)^64)^64)",
        "9" * 5000,
    ],
    ids=range(7),
)
def test_input_past_a_limit_is_refused(text):
    with pytest.raises(sc.InputError, match="more than"):
        sc.parse(text)


def test_junk_raises_only_input_errors():
    pieces = [
        *"PE()[]{}|,=_^'*/+-<>~\"\\$ \n.01xyXé′∑",
        "do(",
        "sum_",
        r"\frac",
        r"\text",
        r"\sum",
        r"\left",
        "_{",
    ]
    random, read = Random(0), 0
    for _ in range(4000):
        text = list(random.choice(["sum_<x> P(y|do(x)) / E[Y_{x}|X=1]", r"\frac{P(x)}{\sum_y P(y \mid x)}"]))
        for _ in range(random.randint(1, 3)):
            place = random.randrange(len(text))
            text[place : place + random.randrange(3)] = [random.choice(pieces)]
        try:
            expression = sc.parse("".join(text))
        except sc.InputError:
            continue
        read += 1
        assert sc.parse(str(expression)) == expression
    assert read > 100
