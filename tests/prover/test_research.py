"""The research examples are proved as stated, and refuted with an assumption dropped or a term changed."""

import pytest

import symcausal as sc
from tests.common import EXAMPLES

TWINS = {
    "difference_in_differences": ("|A=1] - E[Post - Pre", "|A=1] + E[Post - Pre"),
    "compliers": ("E[Y|Z=1] - E", "E[Y|Z=1] + E"),
    "necessity": ("1 - P", "1 + P"),
    "omitted_variable": ("b + c Cov", "b - c Cov"),
    "total_variance": ("] + Var", "] - Var"),
    "balancing": ("= e(C)", "= 1 - e(C)"),
    "filtering": ("P(s_{t}|o_{1:t-1})", "P(s_{t})"),
    "bound": (">=", "<="),
    "three_periods": ("P(l1|a0,l0)", "P(l1|l0)"),
}


def verdicts(text):
    return [step["verdict"] for step in sc.check(text).steps]


@pytest.mark.parametrize("path", sorted((EXAMPLES / "research").iterdir()), ids=lambda path: path.stem)
def test_an_example_and_its_false_twins(path):
    text = path.read_text(encoding="utf-8")
    assert verdicts(text) == ["proved"]
    assert verdicts(text.replace(*TWINS[path.stem])) == ["refuted"]
    for line in (line for line in text.splitlines() if line.startswith("assume")):
        assert verdicts(text.replace(line, "")) == ["refuted"], line
