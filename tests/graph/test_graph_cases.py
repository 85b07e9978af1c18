"""Questions with known answers. Each case names its source."""

import json
from pathlib import Path

import pytest

from symcausal import Graph

CASES = list(map(json.loads, Path(__file__).with_name("graph_cases.jsonl").read_text("utf-8").splitlines()))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_case(case):
    args, question, expected = case["args"], case["question"], case["answer"]
    graph = Graph(case["graph"] + "".join(f"; latent {name}" for name in args.get("latent", ())))
    if question == "dsep":
        assert bool(graph.separated(args["x"], args["y"], given=args["given"])) == expected
    elif question == "implied_independencies":
        found = [(*claim.x, *claim.y, list(claim.given)) for claim in graph.independencies()]
        assert sorted(found) == sorted((claim["x"], claim["y"], claim["given"]) for claim in expected)
    else:
        sets = getattr(graph, question)(
            args["x"], args["y"], args.get("include", ()), args.get("exclude", ())
        )
        assert sorted(map(sorted, sets)) == sorted(expected)
        assert bool(sets) == bool(sets.first()) == bool(expected)
