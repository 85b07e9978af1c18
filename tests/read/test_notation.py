from random import Random

import pytest

import symcausal as sc
from symcausal.expr.names import STYLES

ASSUMED = {"assume": "Y(a) _||_ A | W"}
DRAWN = {"graph": "Z -> X -> M -> Y; X -> Y; Z -> Y"}

SPELLINGS = [
    ("E[Y(1)] - E[Y^0] + E[Y_1] + E[Y^{(1)}]", "E[Y_{A=1}] - E[Y_{A=0}] + E[Y_{A=1}] + E[Y_{A=1}]", ASSUMED),
    (r"\Pr[Y^{a=1}=1 \mid W=w] P(Y(a^*)=y)", "P(Y_{A=1}=1|w) P(y_{a*})", ASSUMED),
    (r"E[Y_i(1) - Y_i^0 \mid A_i = 1]", "E[Y_{A=1} - Y_{A=0}|A=1]", ASSUMED),
    ("E[Y_{1i}|D_i=1]", "E[Y_{D=1}|D=1]", {}),
    ("E[Y^2] + E[Y(1)^2]", "E[Y Y] + E[Y_{A=1} Y_{A=1}]", ASSUMED),
    ("E[AY(1) / P(A=1|W)] + E[A(1-A)]", "E[(A Y_{A=1}) / P(A=1|W)] + E[A * (1 - A)]", ASSUMED),
    (r"E\left[\frac{\mathbb{1}\{A=a\} Y}{f(A|W)}\right]", "E[(I(A=a) Y) / P(A|W)]", ASSUMED),
    ("E[1_{Y(1)=1}] E[I(A=1,W=0)]", "E[I(Y_{A=1}=1)] E[I(A=1) I(W=0)]", ASSUMED),
    (r"\mathbb{E}_W\mathbb{E}\big[Y(1)|W\big]", "sum_<w> E[Y_{A=1}|w] P(w)", ASSUMED),
    (
        "E_{W|A=1}[P(A=1|W)] + E_{w ~ P(w)}[P(y|w)]",
        "sum_<w> P(A=1|w) P(w|A=1) + sum_<w> P(y|w) P(w)",
        ASSUMED,
    ),
    (r"\int_{-\infty}^{\infty} y f(y|a) \, dy", "sum_<y> y P(y|a)", {}),
    (r"\iint f_{Y \mid Z}(y \mid z) f_Z(z)\,dz\,\mathrm{d}y", "sum_<y> sum_<z> P(y|z) P(z)", {}),
    (r"\int E[Y|w] \, dF(w \mid a) - \int_z P(z)", "sum_<w> E[Y|w] P(w|a) - sum_<z> P(z)", {}),
    ("P(Y_x' = y) P(y'_x|y_xm) P(y_1)", "P(y_{x'}) P(y'_{x}|y_{x,m}) P(y_1)", DRAWN),
    ("E[Y_{xM_{x'}}] + E[Y^{x,M^{x*}}]", "E[Y_{x,M_{x'}}] + E[Y_{x,M_{x*}}]", DRAWN),
    ("E[Y(1,M(0))|X=1]", "E[Y_{X=1,M_{X=0}}|X=1]", DRAWN),
    ("E[Y(1)]", "E[Y_{X=1}]", {"graph": "X -> Y"}),
    ("E[Y(A)]", "E[Y]", ASSUMED),
    ("E[Y_{i,t}(0)|A_i=1]", "E[Y_t(A=0)|A=1]", {}),
    ("P(X_1|X_2) P(X_a,X_b) P(Blood_type)", "P(x1|x2) P(x_a,x_b) P(blood_type)", {}),
]


@pytest.mark.parametrize(("written", "printed", "setting"), SPELLINGS)
def test_spellings_and_every_style_reads_back(written, printed, setting):
    expression = sc.parse(written, **setting)
    assert str(expression) == printed
    for style in STYLES:
        assert sc.parse(expression.text(style), **setting) == expression
        assert sc.parse(expression.latex(style), **setting) == expression


def test_functions_take_values_and_random_variables():
    let = ["e(W) = P(A=1|W)", r"\mu(a, W) := E[Y|a,W]", "effect(a) = E[Y_{a}]"]
    calls = sc.parse(r"E[A \mu(1, W) / e(W)] - \mu(a', w) + effect(0)", let=let)
    assert str(calls) == "E[(A E[Y|A=1,W]) / P(A=1|W)] - E[Y|a',w] + E[Y_{A=0}]"
    for text, cause in [
        ("e(a)", "takes values of W"),
        ("e(w,w)", "takes values"),
        ("E[effect(A)]", "not a random"),
    ]:
        with pytest.raises(sc.InputError, match=cause):
            sc.parse(text, let=let)


def test_an_integral_is_printed_with_its_limits():
    expression = sc.parse(r"\int_0^1 f(y) dy")
    assert str(expression) == "∫_0^1 f(y) dy"
    assert sc.parse(str(expression)) == expression != sc.parse(r"\int f(y) dy")


def test_styles():
    expression = sc.parse("E[Y_{A=1,M_{a}}]")
    assert [expression.text(style) for style in STYLES] == [
        "E[Y_{A=1,M_{a}}]",
        "E[Y(A=1,M(a))]",
        "E[Y^{A=1,M^{a}}]",
    ]
    with pytest.raises(sc.InputError, match="unknown style"):
        expression.text("rubin")


@pytest.mark.parametrize("name", ["E", "P", "I", "F", "do", "dose", "Z1", "α", '"a b"'])
@pytest.mark.parametrize("style", STYLES)
def test_awkward_names_read_back_in_every_style(name, style):
    graph = f"X -> {name} -> Y"
    expression = sc.parse(f"P({name}_{{x}}=1) E[{name}_{{x}} 1(X=1)] P(y_{{{name}_{{x'}}}})", graph)
    assert sc.parse(expression.text(style), graph) == expression
    assert sc.parse(expression.latex(style), graph) == expression


@pytest.mark.parametrize(
    ("text", "setting", "column", "cause"),
    [
        ("E[Y(1)] - E[Y|A=1]", {"graph": "A -> Y; B -> Y"}, 3, "could be A or B"),
        ("E[Y(1)|A=1,B=0]", {}, 3, "could be A or B"),
        ("E[Y(1)]", {"assume": ["Y(a) _||_ A", "Y(b) _||_ B"]}, 3, "could be A or B"),
        ("E[Y(1,0)]", DRAWN, 3, "which treatment"),
        ("E[Y_1] - E[Y|A=1]", {"assume": "Y_0, Y_1 _||_ A"}, 3, "could be a potential outcome"),
        ("E[Y^2 - Y^1]", ASSUMED, 3, "a power or a world"),
        ("P(y_x')", DRAWN, 3, "either letter"),
        ("E_W[Y]", ASSUMED, 1, "leaves Y random"),
        ("I(A=1)", ASSUMED, 3, "belongs inside E"),
        ("∫ P(z)", {}, 1, "no differential"),
        ("P(y)", {"assume": "Y(a,M(a')) _||_ A"}, 1, "nested counterfactual"),
        ("P(y)", {"assume": "Y(a) _||_ Y(a')"}, 1, "independent of itself"),
        ("P(y)", {"assume": "Y(a) _||_ A=1"}, 11, "only a condition"),
        ("E[" + "Y(" * 400 + ")" * 400 + "]", {}, 1, "nested more than"),
    ],
    ids=lambda own: own[:24] if isinstance(own, str) else "",
)
def test_a_doubt_is_a_question_with_a_place(text, setting, column, cause):
    with pytest.raises(sc.InputError, match=cause) as caught:
        sc.parse(text, **setting)
    assert caught.value.place.column == column


def test_junk_raises_only_input_errors():
    random, refused = Random(0), 0
    for _ in range(1500):
        written, _, setting = random.choice(SPELLINGS)
        text, assumed = list(written), list("Y^{a=1}, Y(0, M_{a'}) _||_ A | W=w")
        for own in (text, assumed) if random.random() < 0.3 else (text,):
            for _ in range(random.randint(1, 3)):
                place = random.randrange(len(own))
                own[place : place + random.randrange(3)] = [
                    random.choice([*"()[]{}_^,|='1aYEI∫@ ", "", "_{", "dy"])
                ]
        try:
            sc.parse("".join(text), **(setting or {"assume": "".join(assumed)}))
        except sc.InputError:
            refused += 1
    assert 500 < refused < 1500
