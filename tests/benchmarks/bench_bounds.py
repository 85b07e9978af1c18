"""Textbook bounds, and how soon larger ones are refused: `python -m tests.benchmarks.bench_bounds`."""

import json
from itertools import product
from random import Random

import symcausal as sc
from tests.benchmarks.measuring import peak_megabytes, timed
from tests.common import ROOT

INSTRUMENT, EFFECT = "Z -> X -> Y; X <-> Y", "E[Y|do(X=1)] - E[Y|do(X=0)]"


def textbook():
    sc.bounds("P(Y=1|do(X=1))", "X -> Y; X <-> Y", let="P(X=1) = 0.5")  # imports, and builds the grammars
    for row in map(json.loads, (ROOT / "tests" / "cases" / "bounds.jsonl").read_text().splitlines()):
        options = {"graph": row["graph"], "assume": row["assume"], "given": row["given"], "binary": True}
        facts = [f"{term} = {value}" for term, value in row["data"].items()]
        numbers, _ = timed(sc.bounds, row["query"], let=facts, **options)
        formulas, _ = timed(sc.bounds, row["query"], **options)
        print(f"{row['id']:34} with numbers {numbers * 1000:3.0f} ms, without {formulas * 1000:3.0f} ms")
    print(f"peak memory {peak_megabytes()} MB")


def larger():
    for sizes in ((3, 2, 2), (3, 3, 3), (2, 2, 12), (4, 3, 4), (5, 5, 5)):
        random = Random(0)
        cells = (f"{z},{x},{y},{random.randint(20, 40)}\n" for z, x, y in product(*map(range, sizes)))
        values = [f"values {n}: {', '.join(map(str, range(k)))}" for n, k in zip("ZXY", sizes, strict=True)]
        for name, options in (
            ("counts", {"model": "Z,X,Y,count\n" + "".join(cells)}),
            ("formulas", {"let": values}),
        ):
            seconds, found = timed(sc.bounds, EFFECT, INSTRUMENT, **options)
            print(
                f"an instrument with {sizes} values, {name}: {seconds:.2f} s, {found.limit or found.verdict}"
            )
    print(f"peak memory {peak_megabytes()} MB")


if __name__ == "__main__":
    textbook()
    larger()
