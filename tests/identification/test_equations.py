import pickle
from collections import Counter
from itertools import product
from random import Random

import pytest

import symcausal as sc
from tests.oracle.brute import built
from tests.oracle.formula import parse
from tests.oracle.witnesses import _terms, confirm_witness

INSTRUMENT = "Z -> A -> Y; A <-> Y"
LINEAR = "Z -> X -> Y; U -> X; U -> Y; latent U"
COMPLIERS = "E[Y(A=1) - Y(A=0)|A(Z=1)=1, A(Z=0)=0]"
WALD = "(E[Y|Z=1] - E[Y|Z=0]) / (P(A=1|Z=1) - P(A=1|Z=0))"
TREATED = "E[Post(A=1) - Post(A=0)|A=1]"
TWO_VALUES = ["values A: 0, 1", "values Z: 0, 1"]
NECESSITY, MONOTONE = "P(Y(X=0)=0|X=1,Y=1)", "Y(X=1) >= Y(X=0)"
SLOPE = "Cov[Y,Z] / Cov[X,Z]"
DESIGNS = [
    (COMPLIERS, {"graph": INSTRUMENT, "assume": "A(Z=1) >= A(Z=0)", "let": TWO_VALUES}, WALD),
    (NECESSITY, {"graph": "X -> Y", "assume": MONOTONE, "binary": True}, "1 - P(Y=1|X=0) / P(Y=1|X=1)"),
    (
        NECESSITY,
        {"graph": "X -> Y; X <-> Y", "assume": MONOTONE, "binary": True, "given": "P(x,y); P(y|do(x))"},
        "(P(Y=1) - P(Y=1|do(X=0))) / P(X=1,Y=1)",
    ),
    (
        TREATED,
        {"assume": "E[Post(A=0) - Pre|A=1] = E[Post(A=0) - Pre|A=0]"},
        "E[Post - Pre|A=1] - E[Post - Pre|A=0]",
    ),
    (
        TREATED,
        {"assume": "E[Post(A=0) - Pre|A=1,x] = E[Post(A=0) - Pre|A=0,x]"},
        "sum_<x> (E[Post - Pre|A=1,x] - E[Post - Pre|A=0,x]) P(x|A=1)",
    ),
    (
        TREATED,
        {"assume": "E[Post(A=0)|A=1] / E[Pre|A=1] = E[Post(A=0)|A=0] / E[Pre|A=0]"},
        "E[Post|A=1] - E[Pre|A=1] E[Post|A=0] / E[Pre|A=0]",
    ),
    ("b", {"assume": ["Y = a + b X + U", "Cov[U,Z] = 0"], "let": "constant a, b"}, SLOPE),
    (
        "E[Y|do(x)]",
        {"graph": LINEAR, "assume": "Y(x) = b x + U", "let": "constant b"},
        f"E[Y] + (x - E[X]) {SLOPE}",
    ),
]


@pytest.mark.parametrize(("query", "options", "formula"), DESIGNS)
def test_textbook_designs(query, options, formula):
    result = sc.identify(query, **options)
    assert sc.equal(str(result.formula), formula, binary="binary" in options)
    assert sc.check(result.worksheet())


def test_the_wald_ratio_is_written_as_in_a_book():
    result = sc.identify(COMPLIERS, graph=INSTRUMENT, assume="A(Z=1) >= A(Z=0)", let=TWO_VALUES)
    assert str(result.formula) == WALD
    assert [other["formula"] for other in result.alternatives] == [WALD]
    assert pickle.loads(pickle.dumps(result)).steps[-1]["expression"] == WALD
    assert result.to_dict()["nonzero"] == ["P(A=1|Z=1) - P(A=1|Z=0)"]


def confirm(query, result, model, hidden):
    tree = parse(str(result.formula), model.values)
    assert "_{" not in str(result.formula) and not any(name in str(result.formula) for name in hidden)
    assert not any(do for *_, do in _terms(tree))
    pairs = list(model.pairs(query, str(result.formula)))
    assert all(left == right for _, left, right in pairs)
    return len(pairs)


def monotone_model(random, is_rising, has_covariate):
    """Each unit's type U fixes both of its treatments and both of its outcomes."""
    pairs = [pair for pair in product((0, 1), repeat=2) if pair != ((1, 0) if is_rising else (0, 1))]
    types = [(pair, (random.randrange(3), random.randrange(3))) for pair in pairs * 2]
    weights = [random.randint(1, 9) for _ in types]
    coin = {(c, n): random.randrange(2) if n > 1 else n for c in (0, 1) for n in range(4)}
    values = {
        "C": [0, 1],
        "N": [0, 1, 2, 3],
        "U": list(range(len(types))),
        "Z": [0, 1],
        "A": [0, 1],
        "Y": [0, 1, 2],
    }
    tables = {
        "C": ((), lambda: [1, 2]),
        "N": ((), lambda: [1, 2, 3, 4]),
        "U": ((), lambda: weights),
        "Z": (("C", "N"), lambda c, n: [coin[c * has_covariate, n] == z for z in (0, 1)]),
        "A": (("Z", "U"), lambda z, u: [types[u][0][z] == a for a in (0, 1)]),
        "Y": (
            ("A", "U", "C"),
            lambda a, u, c: [(types[u][1][a] + c * has_covariate) % 3 == y for y in range(3)],
        ),
    }
    return built(values, tables, ["N", "U"])


def test_random_strata_under_monotonicity():
    confirmed = Counter()
    for seed in range(14):
        random = Random(seed)
        is_rising, has_covariate = random.random() < 0.5, random.random() < 0.4
        low, high = random.choice([(0, 0), (1, 1), *[(0, 1) if is_rising else (1, 0)] * 2])
        arm = low if low == high else random.randrange(2)
        stratum = f"A_{{Z=0}}={low},A_{{Z=1}}={high}"
        query = random.choice(
            [f"P({stratum})", f"E[Y_{{A={arm}}}|{stratum}]", f"P(Y_{{A={arm}}}=2|{stratum})"]
        )
        graph = INSTRUMENT + "; C -> Z; C -> Y" * has_covariate
        result = sc.identify(
            query, graph=graph, assume=f"A(Z=1) {'>=' if is_rising else '<='} A(Z=0)", let=TWO_VALUES
        )
        confirmed[bool(confirm(query, result, monotone_model(random, is_rising, has_covariate), "UN"))] += 1
    assert confirmed == {True: 14}


def test_random_linear_models():
    for seed in range(6):
        random = Random(seed)
        b, c, has_covariate = random.randint(2, 5), random.randint(1, 3), seed % 2
        chances = {
            key: [random.randint(1, 9) for _ in range(3)] for key in product("ZUX", range(3), range(3))
        }
        values = {
            "C": [0, 1],
            "Z": [0, 1, 2],
            "U": [0, 1, 2],
            "X": [0, 1, 2],
            "Y": list(range(2 * b + c + 3)),
        }
        tables = {
            "C": ((), lambda: [2, 3]),
            "Z": (("C",), lambda k: chances["Z", k * has_covariate, 0]),  # noqa: B023
            "U": (("C",), lambda k: chances["U", k, 0]),  # noqa: B023
            "X": (("Z", "U"), lambda z, u: chances["X", z, u]),  # noqa: B023
            "Y": (("X", "U", "C"), lambda x, u, k: [y == b * x + c * k + u for y in values["Y"]]),  # noqa: B023
        }
        graph = f"{LINEAR}; C -> U; C -> Y" + "; C -> Z" * has_covariate
        result = sc.identify("b", graph=graph, assume="Y = b X + k C + U", let="constant b, k")
        assert confirm(str(b), result, built(values, tables, ["U"]), "U")


def test_monotonicity_does_not_remove_confounding():
    result = sc.identify(NECESSITY, graph="X -> Y; X <-> Y", assume=MONOTONE, binary=True)
    confirm_witness(result.witness, "P(Y_{X=0}=0|X=1,Y=1)", "X -> Y; X <-> Y", None, ["Y_{X=1} >= Y_{X=0}"])


def test_an_instrument_does_not_give_the_average_effect():
    result = sc.identify("E[Y(A=1) - Y(A=0)]", graph=INSTRUMENT, assume="A(Z=1) >= A(Z=0)", let=TWO_VALUES)
    confirm_witness(result.witness, "E[Y|do(A=1)] - E[Y|do(A=0)]", INSTRUMENT)
    assert not any("Z" in model["tables"]["A"]["parents"] for model in result.witness["models"])


def test_a_coefficient_with_no_instrument_is_not_its_own_formula():
    result = sc.identify("b", graph="U -> X -> Y; U -> Y; latent U", assume="Y = b X + U", let="constant b")
    assert result.verdict == "undecided"
