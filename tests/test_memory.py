"""Checking a step leaves nothing that only the cycle collector can free."""

import gc

import pytest

import symcausal as sc

STEPS = [
    r"P(y|do(x)) = \sum_z P(y|x,z) P(z)",
    r"E[Y(1) - Y(0)] = E[Y|D=1] - E[Y|D=0]",
    r"Var(X + Y) = Var(X) + Var(Y)",
    r"P(a|b) = P(b|a) = \frac{d}{dx} P(",
]


def _cycles_left(text):
    gc.collect(0)
    gc.disable()
    try:
        sc.check(text).text()
        return gc.collect(0)
    finally:
        gc.enable()


@pytest.mark.parametrize("step", STEPS)
def test_garbage_does_not_grow_with_the_steps(step):
    section = f"\\section{{One}}\n$${step}$$\n"
    _cycles_left(section)  # loads the code
    assert _cycles_left(section * 20) <= _cycles_left(section) + 20
