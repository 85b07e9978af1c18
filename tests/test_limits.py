"""Hostile and huge inputs get an answer or a refusal. `bench_limits` times them."""

import pytest

import symcausal as sc
from tests.extremes import EXTREMES


@pytest.mark.parametrize("name", EXTREMES)
def test_extreme_input(name):
    work, expected = EXTREMES[name]
    try:
        outcome = work()
    except sc.InputError as error:
        outcome = error.message
    assert expected in outcome
