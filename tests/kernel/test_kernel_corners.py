"""Equations that reach the kernel's rarer branches. `tests/mutation.py` shows which those are."""

from itertools import combinations, permutations
from random import Random

import pytest

import symcausal as sc
from symcausal.base.errors import LimitReached
from symcausal.checker.decide import decide
from symcausal.expr.nodes import Independence
from symcausal.prover.closure import closure
from symcausal.prover.prove import (
    equations_of,
    prove,
    proves_independence,
    proves_without_consistency,
    term_forms,
)
from tests.cases import each
from tests.common import BACK_DOOR, is_proved
from tests.kernel.test_kernel import assert_verdict
from tests.oracle.brute import confirm_counterexample, holds


@pytest.mark.parametrize(
    ("left", "right", "is_true"),
    [
        ("sum_<x'> P(x'|do(x)) P(y_{x},y'_{x'})", "0", True),
        ("sum_<x'> P(x'|do(x)) P(y_{x},y_{x'})", "P(y_{x})", True),
        ("sum_<x'> P(x'|do(x)) / (P(x') + P(y))", "1 / (P(x) + P(y))", True),
        ("P(z) sum_<z'> P(z') / (1 + P(z'))", "(sum_<z> P(z) / (1 + P(z))) P(z)", True),
        ("sum_<y> (sum_<x> P(y|x,z))^2", "sum_<y,x,x'> P(y|x,z) P(y|x',z)", True),
        ("P(x) sum_<x'> 1", "(sum_<x> 1) P(x)", True),
        ("sum_<z> P(z)^2", "1", False),
        ("sum_<z> P(z)^2", "sum_<z> P(z) P(z)^2", False),
        ("sum_<z> (P(z) / (1 + P(z)) + P(y|z))", "sum_<z> P(z) / (1 + P(z)) + sum_<z> P(y|z)", True),
        ("sum_<z> P(z) / (1 - P(x|z))", "sum_<z> P(z)^2 / (P(z) - P(x,z))", True),
        ("sum_<z> 1 / (1 - P(z) / P(x))", "sum_<z> P(x) / (P(x) - P(z))", True),
        ("sum_<y> y P(y|do(Y=1))", "1", True),
        ("sum_<z'> P(z') / (sum_<x> P(y|x,z'))", "sum_<z'> P(z') / (sum_<x> P(y|x,z))", False),
        ("P(x) sum_<z,x'> P(y|x',z) P(z) / (sum_<x''> P(y|x'',z))", "P(x)", True),
        ("sum_<z,x> P(y|x,z) P(x,z) / (sum_<x'> P(y|x',z))", "1", False),
    ],
)
def test_rare_branches(left, right, is_true):
    left, right = (str(sc.parse(side, graph=BACK_DOOR)) for side in (left, right))
    assert holds(left, right, BACK_DOOR, Random(0), sizes=[(2,)], structural="_{" in left) == is_true
    assert_verdict(left, right, is_true, graph=BACK_DOOR)


SETTING = ("graph", "assume", "let", "binary")


@each("kernel")
def test_equations_that_told_a_mutant_from_the_kernel(row):
    setting = {name: row[name] for name in SETTING if name in row}
    assert is_proved(*(sc.parse(row[side], **setting) for side in ("left", "right"))) == row["proved"]


@each(
    "kernel",
    lambda row: (
        not row["proved"] or (len(row.get("graph", "")) in range(1, 60) and not {"assume", "let"} & set(row))
    ),
)
def test_the_evaluator_agrees_with_those_equations(row):
    setting = {name: row[name] for name in SETTING if name in row}
    left, right = row["left"], row["right"]
    if row["proved"]:
        assert holds(left, right, row["graph"], Random(0), [(2,)], "_{" in left + right)
    elif found := sc.equal(left, right, **setting).counterexample:
        confirm_counterexample(found, left, right, **setting)


@pytest.mark.parametrize(
    ("left", "words"),
    [
        (" ".join(f"(P(a{n}) + P(b{n}))" for n in range(16)) + " + 1", "20,000 terms"),
        ("sum_<x> x P(x|do(X=low))", "used as a number"),
    ],
)
def test_the_kernel_says_why_it_gives_up(left, words):
    with pytest.raises(LimitReached, match=words):
        prove(*parsed(left, "1"))


def parsed(*texts, **setting):
    expressions = [sc.parse(text, **setting) for text in texts]
    return *(own.tree for own in expressions), expressions[0].setting


@pytest.mark.parametrize(
    ("left", "right", "binary", "expected"),
    [
        ("P(y_{a},a)", "P(y_{a}|a) P(a)", False, True),
        ("P(Y_{a}=0)", "1 - P(Y_{a}=1)", True, True),
        ("P(y_{a},a)", "P(y,a)", True, False),
        ("P(y_{a}) / (P(a) - P(a))", "1", False, False),
    ],
)
def test_what_needs_no_consistency(left, right, binary, expected):
    assert proves_without_consistency(*parsed(left, right, binary=binary)) == expected


@pytest.mark.parametrize(
    ("first", "second", "setting"),
    [
        ("P(y_{a}|a)", "P(y|a)", {}),
        ("P(y_{a})", "P(y|a)", {"assume": "Y_{a} _||_ A"}),
        ("P(y_{a})", "P(y|a)", {"assume": "Y_{a} _||_ A", "graph": "A -> Y; A <-> Y"}),
    ],
)
def test_equal_terms_share_a_form(first, second, setting):
    *terms, own = parsed(first, second, **setting)
    forms = [list(term_forms(term, own)) for term in terms]
    assert any(form in forms[1] for form in forms[0])


@pytest.mark.parametrize(
    ("claim", "setting", "expected"),
    [
        ("A _||_ Y", {"graph": "A; Y"}, True),
        ("Y_{a} _||_ A", {"graph": "A -> Y"}, True),
        ("Y_{a} _||_ A", {"graph": "A -> Y; A <-> Y"}, False),
        ("Y_{a} _||_ B | A", {"assume": "Y _||_ B | A"}, False),  # true just where A is a
        ("Y_{a}, Y_{a'} _||_ A", {"graph": "A -> Y", "binary": True}, True),
        ("Y_{a}, Y_{a'}, Y_{a''}, Y_{b}, Y_{b'}, Y_{b''}, Y_{c} _||_ W", {"graph": "{A,B,C} -> Y; W"}, False),
    ],
)
def test_an_independence_needs_every_case(claim, setting, expected):
    """The last is true, but has too many cases."""
    statement = sc.parse("1", graph=setting.get("graph"), assume=claim).setting.assumptions[0]
    assert proves_independence(statement, parsed("1", **setting)[1]) == expected


def test_a_case_with_more_symbols_than_values_is_left_out():
    (claim,) = parsed("1", assume="Y_{a}, Y_{a'} _||_ A")[1].assumptions
    counts = [len(list(equations_of(claim, parsed("1", binary=own)[1]))) for own in (False, True)]
    assert counts == [6, 4]


def test_factors_outside_a_sum_are_not_multiplied_out():
    product = " ".join(f"(P(a{n}) + P(b{n}))" for n in range(20))
    assert sc.equal(f"sum_<z> P(z) {product}", product)


@pytest.mark.parametrize(
    ("left", "right", "setting"),
    [
        ("sum_<y> y P(y|do(Y=2))", "2", {}),
        ("1 / (2 + P(x'|do(x)))", "1/2", {}),
        ("sum_<y> y P(y|do(y'))", "y' P(y'|do(y'))", {}),
        ("sum_<x> 1", "2", {"binary": True}),
        ("P(y|x,z) P(w)", "P(y|x) P(w)", {"graph": "W -> Z -> X -> Y; Z -> Y", "assume": "Y _||_ Z | X"}),
        ("P(y|w)", "P(y)", {"graph": "W -> X -> Y", "assume": "X _||_ W"}),
        ("P(a,b|c)", "P(a|c) P(b)", {"graph": "A <-> C; A <-> B; B; C", "assume": "A _||_ B | C"}),
        (
            "sum_<y> P(a|y) P(b|y) P(c|y) P(d|y) P(y,f|g)",
            "sum_<y> P(a,b,c,d|y) P(y,f|g)",
            {"assume": ["A _||_ B, C, D | Y", "B _||_ C, D | Y", "C _||_ D | Y"]},
        ),
    ],
)
def test_rare_branches_in_other_settings(left, right, setting):
    assert sc.equal(left, right, **setting).verdict == "proved"


def test_a_declared_variable_beside_an_undeclared_one():
    assert sc.check("graph: W -> X; W -> Y\nvalues X: 0, 1\nP(X=0,y) = P(y) - P(X=1,y)")
    assert not sc.check("graph: W -> X; W -> Y\nvalues X: 0, 1\nsum_<w> P(X=0) = 2 - 2 P(X=1)")


def _closure(statements):
    """The graphoid axioms on statements about two variables, applied until nothing is new."""
    known = {(a, b, given) for x, y, given in statements for a, b in ((x, y), (y, x))}
    while True:
        new = set()
        for (a, b, first), (same, c, second) in permutations(known, 2):
            if a == same and b != c and c not in first and second == first | {b}:
                new |= {(a, c, first), (a, b, first | {c})}
            if a == same and b != c and c in first and b in second and first - {c} == second - {b}:
                new |= {(a, b, first - {c}), (a, c, first - {c})}
        new |= {(b, a, given) for a, b, given in new}
        if new <= known:
            return known
        known |= new


def _subsets(items):
    return (frozenset(own) for size in range(len(items) + 1) for own in combinations(items, size))


def _consequences_proved(seed):
    proved = 0
    random, names = Random(seed), "ABCDF"[: 4 + seed % 2]
    assume, pairs = [], []
    for _ in range(random.randint(2, 5)):
        roles = random.sample([*"xy", *random.choices("xyzzz-", k=len(names) - 2)], len(names))
        x, y, z = ([name for name, own in zip(names, roles, strict=True) if own == role] for role in "xyz")
        assume.append(f"{','.join(x)} _||_ {','.join(y)} | {{{','.join(z)}}}")
        pairs += [(a, b, own.union(z)) for a in x for b in y for own in _subsets(sorted({*x, *y} - {a, b}))]
    known = _closure(pairs)
    setting = sc.parse(f"P({','.join(names)})", assume=assume).setting
    for a, b in combinations(names, 2):
        for given in _subsets([name for name in names if name not in (a, b)]):
            follows = (a, b, given) in known
            assert closure(setting).implies([a], [b], given) == follows, (assume, a, b, given)
            if follows:
                proved += 1
                assert (
                    decide(*Independence((a,), (b,), tuple(sorted(given))).equation(), setting).verdict
                    == "proved"
                )
    return proved


@pytest.mark.parametrize("seed", range(150))
def test_assumptions_prove_just_their_graphoid_consequences(seed):
    _consequences_proved(seed)


def test_those_assumptions_have_many_consequences():
    assert sum(map(_consequences_proved, range(60))) > 500
