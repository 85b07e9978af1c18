"""A class of submissions and a long batch: python -m tests.benchmarks.bench_grading [homework|batch]."""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from itertools import permutations
from pathlib import Path

from tests.benchmarks.measuring import COMMAND

PROBLEM = "graph: X -> Z -> Y; X <-> Y\nquery: P(y|do(x))\ngiven: P(x,y,z)\n"
# For each line: its sum, its factors and its reason.
FRONT_DOOR = [
    ("z", ["y,z|do(x)"], "marginalization"),
    ("z", ["y|do(x),z", "z|do(x)"], "chain rule"),
    ("z", ["y|do(x),z", "z|x"], "rule 2"),
    ("z", ["y|do(x,z)", "z|x"], "rule 2"),
    ("z", ["y|do(z)", "z|x"], "rule 3"),
    ("z,w", ["y,w|do(z)", "z|x"], "marginalization"),
    ("z,w", ["y|do(z),w", "w|do(z)", "z|x"], "chain rule"),
    ("z,w", ["y|z,w", "w|do(z)", "z|x"], "rule 2"),
    ("z,w", ["y|z,w", "w", "z|x"], "rule 3"),
    ("w,z", ["y|z,w", "w", "z|x"], "algebra"),
]


def submission(rng):
    """Ten steps, with factors in any order. One in five has a false line, and one in five a wrong reason."""
    copy = rng.choice(["x'", "x''", "x*", "x_0", "x_1"])
    false, miscited = (rng.randrange(10) if rng.random() < 0.2 else None for _ in range(2))
    lines = ["P(y|do(x))"]
    for position, (bound, factors, reason) in enumerate(FRONT_DOOR):
        factors = ["y|x", *factors[1:]] if position == false else factors
        terms = " ".join(f"P({own})" for own in rng.sample(factors, len(factors)))
        line = f"  = sum_<{bound}> {terms}".replace("w", copy)
        lines.append(f"{line}   by {'rule 1' if position == miscited else reason}")
    return "\n".join(lines) + "\n"


def homework(folder):
    rng = random.Random(0)
    texts = [submission(rng) for _ in range(500)]
    for number, text in enumerate(texts):
        (folder / f"{number}.causal").write_text(text)
    (folder / "problem.causal").write_text(PROBLEM)
    for options in (["--format", "csv"], ["--format", "csv", "--jobs", "1"], [], ["--format", "html"]):
        start = time.perf_counter()
        arguments = ["check", folder, "--problem", folder / "problem.causal", *options]
        output = subprocess.run([*COMMAND, *arguments], capture_output=True, text=True, check=False).stdout
        seconds = time.perf_counter() - start
        print(
            f"{len(set(texts))} different submissions {options}: {seconds:.1f} s, {len(output):,} characters"
        )


def request(rng, number):
    """Names and edges vary, so that no cache can hold the answers."""
    a, b, c = (f"v{own}" for own in rng.sample(range(1000), 3))
    arrows = [f"{a} -> {b}", f"{b} -> {c}", rng.choice([f"{a} -> {c}", f"{a} <-> {c}", f"{b} <-> {c}", a])]
    x, y, z = rng.choice(list(permutations((a, b, c))))
    asked = rng.choices(
        [
            {"left": f"P({y}|do({x}))", "right": f"sum_<{z}> P({y}|{x},{z}) P({z})"},
            {"claim": f"P({x},{y}) = P({y}|{x}) P({x})  by chain rule"},
            {"query": f"P({y}|do({x}))"},
            {"left": f"P({y}", "right": "1"},
        ],
        [35, 30, 30, 5],
    )[0]
    return json.dumps({"id": number, "graph": "; ".join(arrows).upper(), **asked}) + "\n"


def megabytes(pid):
    """The resident memory of a process and all under it. Shared pages count once for each. Linux only."""
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6 + sum(map(megabytes, children))


def batch(folder, count=100_000):
    rng = random.Random(0)
    with (folder / "requests.jsonl").open("w") as file:
        file.writelines(request(rng, number) for number in range(count))
    verdicts, peak, start = Counter(), 0, time.perf_counter()
    with subprocess.Popen([*COMMAND, "batch", file.name], stdout=subprocess.PIPE) as process:
        for number, answer in enumerate(map(json.loads, process.stdout)):
            assert answer["id"] == number
            verdicts[answer["verdict"]] += 1
            if number % 500 == 0:
                peak = max(peak, megabytes(process.pid))
            if (number + 1) % (count // 10) == 0:
                print(
                    f"{number + 1:,} lines: {time.perf_counter() - start:.0f} s, peak {peak:.0f} MB",
                    flush=True,
                )
    print(dict(verdicts))


if __name__ == "__main__":
    for part in sys.argv[1:] or ["homework", "batch"]:
        with tempfile.TemporaryDirectory() as scratch:
            {"homework": homework, "batch": batch}[part](Path(scratch))
        print(f"load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
