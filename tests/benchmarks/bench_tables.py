"""Long tables, numeric outcomes and many facts: `python -m tests.benchmarks.bench_tables`."""

import subprocess
import sys
import tempfile
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from random import Random
from time import process_time

import symcausal as sc
from tests.benchmarks.measuring import peak_megabytes, timed

GRAPH, EFFECT = "Z -> X -> Y; Z -> Y", "E[Y|do(X=1)] - E[Y|do(X=0)]"


def observations(count, places=None):
    """With `places`, the outcome is a number with so many decimal places."""
    random = Random(0)
    for _ in range(count):
        z = random.getrandbits(1)
        x = int(random.random() < 0.3 + 0.4 * z)
        y = x + z + random.random() * 4
        yield z, x, int(y > 3) if places is None else round(y, places)


def as_csv(rows, is_numbered=False):
    lines = (f"{f'{at},' * is_numbered}{z},{x},{y}\n" for at, (z, x, y) in enumerate(rows))
    return "," * is_numbered + "Z,X,Y\n" + "".join(lines)


def read_and_evaluate(path):
    """In a process of its own, so that the time and the memory include starting up."""
    sc.Model.read(path, GRAPH).evaluate(EFFECT)
    print(f"{process_time():.2f} s, {peak_megabytes()} MB")


def million_rows():
    kinds = {"two-valued": (None, False), "with row numbers": (None, True), "6,000 outcomes": (3, False)}
    with tempfile.TemporaryDirectory() as folder:
        for name, (places, is_numbered) in kinds.items():
            text = as_csv(observations(1_000_000, places), is_numbered)
            (path := Path(folder, "rows.csv")).write_text(text)
            print(f"a million rows, {name}: ", end="", flush=True)
            subprocess.run([sys.executable, "-m", __spec__.name, str(path)], check=True)


def numeric_outcome():
    sc.Model(as_csv(observations(50)), GRAPH).evaluate(EFFECT)
    for name, places in (("two-valued", None), ("all different", 9)):
        text = as_csv(observations(2_000, places))
        reading, model = timed(sc.Model, text, GRAPH)
        print(f"2,000 rows, outcome {name}: read in {reading * 1000:.0f} ms", end="")
        for query in (EFFECT, "Var[Y|do(X=1)]", "P(Y > 2|do(X=1))"):
            print(f"; {query} {timed(model.evaluate, query)[0] * 1000:.0f} ms", end="")
        print()


def frames():
    columns = dict(zip("ZXY", map(list, zip(*observations(1_000_000), strict=True)), strict=True))
    for name in filter(find_spec, ("pandas", "polars")):
        frame = import_module(name).DataFrame(columns)
        seconds, _ = timed(lambda frame=frame: sc.Model(frame, GRAPH).evaluate(EFFECT))
        print(f"a million rows from {name}: {seconds:.2f} s")


def facts_and_claims():
    kinds = {
        "separate variables": "let P(A{n}=1) = 0.3\nP(A{n}=1) = 3/10\n",
        "a chain": "let P(A{m}=1|A{n}=1) = 0.3\nP(A{m}=1|A{n}=1) = 3/10\n",
        "one variable": "let P(A={n}) = 0.001\nP(A={n}) = 1/1000\n",
        "means": "let E[A{n}] = 3\nE[2 A{n}] = 6\n",
    }
    for name, pair in kinds.items():
        seconds, report = timed(sc.check, "\n".join(pair.format(n=n, m=n + 1) for n in range(200)))
        print(f"200 pairs of a fact and a claim, {name}: {seconds:.2f} s, status {report.exit_status}")


if __name__ == "__main__":
    if sys.argv[1:]:
        read_and_evaluate(sys.argv[1])
    else:
        for part in (numeric_outcome, million_rows, frames, facts_and_claims):
            part()
