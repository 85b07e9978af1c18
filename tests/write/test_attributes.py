"""Results have the attributes that the manual lists."""

import re

import pytest

import symcausal as sc
from tests.common import BOW, EXAMPLES

RESULTS = {
    "Equality": lambda: sc.equal("P(y|do(x))", "P(y|x)", BOW),
    "Estimand": lambda: sc.identify("P(y|do(x))", BOW),
    "Bounds": lambda: sc.bounds("P(y|do(x))", BOW, binary=True),
    "Report": lambda: sc.check("P(x,y) = P(y|x) P(x)"),
    "Gradebook": lambda: sc.grade(
        EXAMPLES / "grading/submissions/1.causal", EXAMPLES / "grading/problem.causal"
    ),
    "Evaluation": lambda: sc.Model("let P(X=1) = 0.5").query("P(X=1)"),
}


@pytest.mark.parametrize("name", RESULTS)
def test_the_listed_attributes(name):
    page = (EXAMPLES.parent / "python.md").read_text(encoding="utf-8")
    (row,) = re.findall(rf"^\| `{name}` \|(.*)", page, re.MULTILINE)
    result = RESULTS[name]()
    assert [each for each in re.findall(r"`(\w+)", row) if not hasattr(result, each)] == []


def test_bounds_have_the_keys_of_their_json():
    found = sc.bounds("P(Y=1|do(X=1))", "Z -> X -> Y; X <-> Y", model=EXAMPLES / "bounds/leaky.csv")
    record = found.to_dict()
    assert record["observed"] is not None
    assert {key: getattr(found, key) for key in record} | {"query": str(found.query)} == record
