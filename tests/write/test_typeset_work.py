"""Typesetting a worksheet is counted like reading it."""

import pytest

from symcausal import InputError, Model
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


def test_a_notebook_shows_text_for_a_table_that_is_too_long_to_typeset():
    names = "ABCDEFGHIJKLM"
    model = Model("\n".join(f"{name} ~ Bernoulli(0.5)" for name in names))
    table = model.query(f"P({','.join(names.lower())})")
    assert (table._repr_html_(), table._repr_latex_(), table._repr_markdown_()) == (None, None, None)
    assert repr(table).count("1/8192") == 8192
