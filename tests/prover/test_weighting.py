"""Weights with a complement in the denominator, under a sum over a covariate with no declared values."""

import pytest

import symcausal as sc

NAMES = """values A: 0, 1
function g
let e(L) = P(A=1|L)
let m(L) = E[Y|A=1,L]
let n(L) = E[Y|A=0,L]
"""
EXCHANGEABLE, GRAPH = "assume: Y(a) _||_ A | L\n", "graph: L -> A -> Y; L -> Y\n"
CONTRAST = "E[A (Y - m(L))/e(L) + m(L) - (1-A)(Y - n(L))/(1 - e(L)) - n(L)] = E[Y(1) - Y(0)]"


@pytest.mark.parametrize(
    ("setting", "claim", "verdict"),
    [
        (EXCHANGEABLE, "E[(1-A)(Y - n(L))/(1 - e(L)) + n(L)] = E[Y(0)]", "proved"),
        (EXCHANGEABLE, CONTRAST, "proved"),
        (GRAPH, CONTRAST, "proved"),
        (GRAPH, "E[(1-A)(Y - g(L))/(1 - e(L)) + g(L)] = E[Y(0)]", "proved"),
        (GRAPH, "E[(A - e(L)) Y/(e(L) (1 - e(L)))] = E[Y(1)] - E[Y(0)]", "proved"),
        ("", "E[e(L)/(1 - e(L))] = E[1/(1 - e(L))] - 1", "proved"),
        ("", "E[e(L)/(1 - e(L))] = E[1/(1 - e(L))] + 1", "refuted"),
        ("", "E[1/(e(L) (1 - e(L)))] = E[1/e(L)] + E[1/(1 - e(L))]", "proved"),
        ("", "E[1/(e(L) (1 - e(L)))] = E[1/e(L)] - E[1/(1 - e(L))]", "refuted"),
        (GRAPH, "E[(1-A)(Y - n(L))/(1 - e(L)) + m(L)] = E[Y(0)]", "refuted"),
    ],
)
def test_a_weighted_mean(setting, claim, verdict):
    (step,) = sc.check(setting + NAMES + claim).steps
    assert step["verdict"] == verdict
