"""Hostile and huge inputs get an answer or a refusal. `bench_limits` times them."""

import pytest

from tests.extremes import EXTREMES, outcome


@pytest.mark.parametrize("name", EXTREMES)
def test_extreme_input(name):
    assert EXTREMES[name][1] in outcome(name)
