"""Typesetting a worksheet is counted like reading it."""

import pytest

from symcausal import InputError
from symcausal.api.typeset import Typeset
from symcausal.base.source import Source
from symcausal.read.problem import Options

DOUBLING = "let Q0 = P(x)+P(y)\n" + "".join(f"let Q{n + 1} = Q{n}*Q{n}+1\n" for n in range(13))


def test_names_that_double_on_every_line():
    with pytest.raises(InputError, match="more work to read than its size allows"):
        Typeset(Source(DOUBLING + "Q13 = Q12\n\n" * 50, "w.causal"), Options(), True).latex()


def test_names_that_a_line_lacks_cost_it_nothing():
    lets = "".join(f"let Q{n} = P(y|x,z{n})\n" for n in range(150))
    latex = Typeset(Source(lets + "Q3 P(x) = P(x) Q3\n\n" * 100, "w.causal"), Options(), True).latex()
    assert latex.count("align*") == 200
