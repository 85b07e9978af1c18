import pytest

from tests.hard_steps import HARD_STEPS, outcome


@pytest.mark.parametrize("name", HARD_STEPS)
def test_a_hard_step_ends_with_an_answer_or_a_refusal(name):
    assert HARD_STEPS[name][1] in outcome(name)
