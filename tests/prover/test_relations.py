"""Each claim is proved under its assumptions. It isn't once any of them is dropped, and nor is its twin."""

import pytest

from symcausal.checker.decide import as_comparison
from symcausal.expr.binding import free_symbols
from symcausal.prover.prove import try_prove
from tests.prover.text import relation, setting_of


def theorem_of(claim, assume="", **declared):
    left, sign, right = relation(claim)
    left, sign, right = as_comparison(left, sign, right, free_symbols(left)[:1])
    return try_prove(left, right, setting_of(assume, **declared), sign)


def case(claim, assume, twin, **declared):
    return pytest.param(claim, assume, twin, declared, id=claim[:60])


def covariance(first, second):
    return f"(E[{first} {second}] - E[{first}] E[{second}])"


COMPLIERS = "E[Y_{A=1} - Y_{A=0}|A_{Z=1}=1, A_{Z=0}=0]"
WALD = "(E[Y|Z=1] - E[Y|Z=0]) / (E[A|Z=1] - E[A|Z=0])"
SLOPE = f"{covariance('X', 'Y')} / {covariance('X', 'X')}"
BIAS = f"gamma {covariance('X', 'Z')} / {covariance('X', 'X')}"

EXERCISES = [
    case(
        "E[Post_{A=1} - Post_{A=0}|A=1] = E[Post - Pre|A=1] - E[Post - Pre|A=0]",
        "E[Post_{A=0} - Pre|A=1] = E[Post_{A=0} - Pre|A=0]",
        "E[Post_{A=1} - Post_{A=0}|A=1] = E[Post - Pre|A=1] + E[Post - Pre|A=0]",
        binary="A",
    ),
    case(
        f"{COMPLIERS} = {WALD}",
        "A_{Z=1} >= A_{Z=0}",
        f"E[Y_{{A=1}} - Y_{{A=0}}] = {WALD}",
        graph="Z -> A; A -> Y; A <-> Y",
        binary="Z A",
    ),
    case(
        f"{COMPLIERS} = {WALD}",
        "A_{Z=1} >= A_{Z=0}; Y_{A=0}, Y_{A=1}, A_{Z=0}, A_{Z=1} _||_ Z",
        f"{COMPLIERS} = E[Y|Z=1] - E[Y|Z=0]",
        binary="Z A",
    ),
    case(
        f"{COMPLIERS} = {WALD}",
        "A_{Z=1} >= A_{Z=0}; Y_{z,a} = Y_{a}; Y_{z,a}, A_{Z=0}, A_{Z=1} _||_ Z",
        f"{COMPLIERS} = 0 - {WALD}",
        binary="Z A",
    ),
    case(
        "P(Y_{X=0}=0|X=1,Y=1) = 1 - P(Y=1|X=0) / P(Y=1|X=1)",
        "Y_{X=1} >= Y_{X=0}",
        "P(Y_{X=0}=0|X=1,Y=1) = P(Y=1|X=1) - P(Y=1|X=0)",
        graph="X -> Y",
        binary="X Y",
    ),
    case(f"{SLOPE} = beta + {BIAS}", "Y = beta X + gamma Z + U; U _||_ X, Z", f"{SLOPE} = beta - {BIAS}"),
    case("P(s|o,k) propto P(o|s) P(s|k)", "O _||_ K | S", "P(s|o,k) propto P(o|s) P(s)"),
    case("P(Y_{A=1}=1) >= P(Y=1,A=1)", "", "P(Y_{A=1}=1) >= P(Y=1|A=1)"),
]
EQUATIONS = [
    case("E[2 X + Y] = 7", "E[X] = 2; E[Y] = 3", "E[X Y] = 6"),
    case("E[X Y] = 6", "E[X] = 2; E[Y] = 3; X _||_ Y", "E[X X] = 4"),
    case("P(A=1) / P(B=1) = 0.5", "P(A=1|B=1) = 0.3; P(B=1|A=1) = 0.6", "P(A=1) = 0.3"),
    case("P(A=1,B=0) + P(A=0) = 0.8", "P(A=1,B=1) = 0.2", "P(A=0) = 0.8", binary="A B"),
    case("E[X] = 1/2", "E[X] + E[Y] = 1; E[X] = E[Y]", "E[X] = 1"),
    case(
        "P(E=1|C=1) = 14/15",
        "P(E=1) = 0.7; P(C=1|E=1) = 0.6; P(C=0|E=0) = 0.9",
        "P(E=1|C=1) = 0.6",
        binary="E C",
    ),
    case(
        "E[Y_{a}] = sum_<l> E[Y|a,l] P(l)", "E[Y_{a}|a',l] = E[Y_{a}|l]", "P(y_{a}) = sum_<l> P(y|a,l) P(l)"
    ),
    case(
        "E[Y_{A=0}|A=1] = E[E[Y|A=0,L]|A=1]",
        "E[Y_{A=0}|A=1,l] = E[Y_{A=0}|A=0,l]",
        "E[Y_{A=0}|A=1] = E[Y|A=0]",
    ),
    case("E[U f(X)] = 0", "E[U|x] = 0", "E[U Z] = 0"),
    case("E[E[C|B]|a] = E[C]", "E[C|a,b] = E[C]", "E[E[C|D]|a] = E[C]"),
    case("E[U|z] = 0", "E[U|x,z] = 0", "E[U U] = 0"),
    case("E[Y|x] = beta x", "Y = beta X + U; E[U|x] = 0", "E[Y|do(x)] = beta x"),
    case("sum_<y> y P(y|x) = beta x", "Y = beta X + U; E[U|x] = 0", "sum_<y> y P(y|z) = beta z"),
    case("beta = E[Z Y] / E[Z X]", "Y = beta X + U; E[Z U] = 0", "beta = E[X Y] / E[X X]"),
    case("P(a|b,c) = P(a|b)", "P(a,b,c) = f(a,b) g(b,c) / theta", "P(a|c) = P(a)"),
    case("P(a,c) = sum_<b> P(a) P(b|a) P(c|b)", "P(a,b,c) = P(a) P(b|a) P(c|b)", "P(a,c) = P(a) P(c)"),
    case("P(d|a,b) = P(d|b)", "P(a,b,c) = P(a) P(b|a) P(c|b); D _||_ A, B | C", "P(d|a) = P(d)"),
    case("P(y|do(x)) = P(y|x)", "P(y|do(x),z) = P(y|x,z); P(z|do(x)) = P(z|x)", "P(y|do(x)) = P(y)"),
    case(
        "sum_<x'> P(x') f(x',x) = P(x) sum_<x'> f(x,x')", "P(x) f(x,x') = P(x') f(x',x)", "f(x,x') = f(x',x)"
    ),
    case("P(y) = P(y|X=0)", "P(y|x) = P(y|X=0)", "P(y) = P(y|Z=0)"),
    case("P(x) + P(x') = 1", "P(x) = 1 - P(x')", "P(x) = 1/2"),
    case("P(x) + P(x') = 1", "P(x) = 1 - P(x')", "sum_<x> P(x) P(x) = 1/2"),
    case("log(f(1)) = 2", "f(x) = exp(2 x) + P(X=1) - P(X=1)", "f(1) = 2"),
    case("P(y|x) = theta", "P(x,y) = theta P(x)", "P(x|y) = theta"),
    case("E[X] E[Y] = E[Z] E[W]", "E[Z] E[W] = E[X] E[Y]", "E[X] = E[Z]"),
    case("tau = 1 / beta", "beta tau = 1", "tau = beta"),
    case("theta beta = theta gamma", "beta = gamma", "beta = 0"),
    case("P(A=1,B=1,c) = 0", "P(A=1|B=1) = 0", "P(A=1,c) = 0"),
    case("P(A=1,B=1,c) = P(B=1,c)", "P(A=1|B=1) = 1", "P(A=1,c) = P(B=1,c)"),
]
UNITS = [
    case("E[Y|A=1] = E[U|A=1]", "Y = A U + (1 - A) V", "E[Y] = E[U]"),
    case("E[Y] = E[A Y_{A=1}] + E[(1 - A) Y_{A=0}]", "Y = A Y_{A=1} + (1 - A) Y_{A=0}", "E[Y] = E[Y_{A=1}]"),
    case("E[Y_{A=1}|l] = E[Y_{A=0}|l] + tau", "Y_{A=1} - Y_{A=0} = tau", "E[Y|A=1] = E[Y|A=0] + tau"),
    case("E[Y|do(A=1)] - E[Y|do(A=0)] = beta", "Y_{a} = beta a + U", "E[Y|A=1] - E[Y|A=0] = beta"),
    case("E[Y] = beta E[A] + E[U]", "Y_{a} = beta a + U", "E[Y] = E[U]"),
    case(
        "E[Y] = beta gamma E[Z] + E[beta V + U]", "X = gamma Z + V; Y = beta X + U", "E[Y] = beta E[Z] + E[U]"
    ),
    case("P(y_{Z=1,a}) = P(y_{Z=0,a})", "Y_{z,a} = Y_{a}", "P(y_{Z=1}) = P(y_{Z=0})"),
    case("P(y|do(z,a)) = P(y|do(z',a))", "Y_{z,a} = Y_{z',a}", "P(y|do(z,a)) = P(y|do(z,a'))"),
    case("E[Y_{z}] = E[Y_{A=A_{z}}]", "Y_{z,a} = Y_{a}", "E[Y_{z}] = E[Y]"),
    case("E[X Y] = 3", "2 X Y = 6", "E[X] E[Y] = 3"),
    case("P(Y=1) = P(A=1,B=1)", "Y = A B", "P(Y=1) = P(A=1) P(B=1)", binary="Y A B"),
    case("P(A_{Z=1}=1,A_{Z=0}=0) = E[A_{Z=1} - A_{Z=0}]", "A_{Z=1} >= A_{Z=0}", "E[A_{Z=0}] = 0", binary="A"),
]
INDEPENDENCIES = [
    case("P(x|y,Z=1) = P(x|Z=1)", "X _||_ Y | Z=1", "P(x|y,Z=0) = P(x|Z=0)"),
    case("P(x|y,Z=1) = P(x|Z=1)", "X _||_ Y, W | Z=1", "P(x|y,z) = P(x|z)"),
    case("P(x|y,w,Z=1) = P(x|Z=1)", "X _||_ Y | Z=1; X _||_ W | Y, Z", "P(x|w) = P(x)"),
    case("P(x|y,z) = P(x|z)", "X _||_ Y | Z=1; X _||_ Y | Z=0", "P(x|y) = P(x)", binary="Z"),
    case("P(A=0|B=1) = P(A=0)", "A=1 _||_ B=1", "P(A=0|B=1) = P(A=1)", binary="A"),
    case("P(y|do(x),z) = P(y|do(x))", "Y _||_ Z | X into X", "P(y|x,z) = P(y|x)"),
    case(
        "P(y|do(x)) = sum_<z> P(y|x,z) P(z)",
        "Y _||_ X | Z out X; Z _||_ X into X",
        "P(y|do(x)) = P(y|x)",
    ),
    case("P(y|do(x)) = P(y)", "Y _||_ X into X", "P(y|x) = P(y)"),
    case("P(y|do(x),z) = P(y|x,z)", "Y _||_ X | Z out X", "P(y|x,z) = P(y|z)"),
]
INEQUALITIES = [
    case("P(a,b) <= P(a)", "", "P(a|b) <= P(a)"),
    case("P(a,b) <= P(a|b)", "", "P(a,b) <= P(a) P(b)"),
    case("P(a,b) >= P(a) + P(b) - 1", "", "P(a,b) > P(a) + P(b) - 1"),
    case("P(x) + P(x') <= 1", "", "P(x) + P(X=1) <= 1"),
    case("P(X=0) + P(X=1) <= 1", "", "P(X=0) + P(Y=1) <= 1"),
    case("P(a) < P(a) + P(b)", "", "P(a) < P(a) + P(y_{x},y'_{x'})"),
    case("P(y|do(x)) <= P(x,y) + 1 - P(x)", "", "P(y|do(x)) <= P(y)", graph="X -> Y; X <-> Y"),
    case("P(y|do(x)) >= P(x,y)", "", "P(y|do(x)) >= P(y|x)", graph="Z -> X; Z -> Y; X -> Y"),
    case("E[I(3 < X)] <= E[I(2 < X)]", "", "E[I(2 < X)] <= E[I(3 < X)]"),
    case("E[I(3 < X)|y] <= 1", "", "E[X] <= 1"),
    case("E[X X] >= 0", "", "E[X Y] >= 0"),
    case("sum_<z> P(y|x,z) P(z) <= 1", "", "sum_<z> P(y|x,z) <= 1"),
    case(
        "P(X=1,Y=1|Z=0) + P(X=1,Y=0|Z=1) <= 1",
        "",
        "P(X=1,Y=1|Z=0) + P(X=0,Y=0|Z=1) <= 1",
        graph="Z -> X; X -> Y; X <-> Y",
    ),
    case(
        "P(Y_{X=1}=1,Y_{X=0}=0) >= P(Y_{X=1}=1) - P(Y_{X=0}=1)",
        "",
        "P(Y_{X=1}=1) >= P(Y_{X=0}=1)",
        binary="Y",
    ),
    case("E[Y_{A=1}] >= E[Y_{A=0}]", "Y_{A=1} >= Y_{A=0}", "E[Y|A=1] >= E[Y|A=0]"),
    case("E[Y|A=1] >= E[Y_{A=0}|A=1]", "Y_{A=1} >= Y_{A=0}", "E[Y|A=1] > E[Y_{A=0}|A=1]"),
    case(
        "log(P(x)) >= sum_<z> P(z|Q=1) log(P(x,z) / P(z|Q=1))",
        "",
        "log(P(x)) >= sum_<z> P(z|Q=1) log(P(x,z) / P(z|Q=1)) + 1",
    ),
    case("log(P(x)) >= E[log(P(x,Z))|Q=1] - E[log(P(Z|Q=1))|Q=1]", "", "log(P(x)) <= E[log(P(x,Z))|Q=1]"),
    case("sum_<x> P(x|y) log(P(x|y) / P(x)) >= 0", "", "sum_<x> P(x|y) log(P(x|y) / P(x)) <= 0"),
    case("E[log(f(X))] <= log(E[f(X)])", "", "E[log(f(X))] < log(E[f(X)])"),
    case("P(a,b) < 0.3", "P(a) <= 0.2", "P(a,b) < 0.1"),
    case("E[X] < E[Z]", "E[X] < E[Y]; E[Y] <= E[Z]", "E[X] + 1 <= E[Z]"),
    case("P(y|x) >= P(y|Z=0)", "P(y|x) = P(y); P(y) >= P(y|Z=0)", "P(y|x) <= P(y|Z=0)"),
]


@pytest.mark.parametrize(
    ("claim", "assume", "twin", "declared"), EXERCISES + EQUATIONS + UNITS + INDEPENDENCIES + INEQUALITIES
)
def test_a_claim_needs_each_assumption_and_its_twin_fails(claim, assume, twin, declared):
    theorem = theorem_of(claim, assume, **declared)
    assert theorem
    setting = setting_of(assume)
    assert {*setting.assumptions, *setting.relations} <= set(theorem.hypotheses)
    assert not theorem_of(twin, assume, **declared)
    stated = assume.split(";") if assume else []
    for dropped in stated:
        assert not theorem_of(claim, ";".join(text for text in stated if text != dropped), **declared)


def g_formula(periods, history):
    """The claim, and each period's exchangeability, with earlier treatments written as `history`."""
    a, c = ([f"{letter}{period}" for period in range(periods)] for letter in "ac")
    outcome = f"Y_{{{','.join(a)}}}"
    tables = [f"P({c[k]}|{','.join(a[:k] + c[:k])})" for k in range(1, periods)]
    past = [
        [*(history.format(t.upper(), t) for t in a[:k]), *map(str.upper, c[: k + 1])] for k in range(periods)
    ]
    return (
        f"E[{outcome}] = sum_<{','.join(c)}> E[Y|{','.join(a + c)}] P(c0) {' '.join(tables)}",
        [f"{outcome} _||_ A{k} | {','.join(past[k])}" for k in range(periods)],
    )


@pytest.mark.parametrize("history", ["{}={}", "{}"])
@pytest.mark.parametrize("periods", range(2, 13))
def test_the_g_formula_follows_from_sequential_exchangeability(periods, history):
    claim, assumed = g_formula(periods, history)
    assert len(theorem_of(claim, ";".join(assumed)).hypotheses) == periods
    for dropped in range(periods) if periods <= 4 else ():
        assert not theorem_of(claim, ";".join(assumed[:dropped] + assumed[dropped + 1 :]))
