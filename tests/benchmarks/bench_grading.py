"""Classes and a long batch: python -m tests.benchmarks.bench_grading [assignment|homework|batch]."""

import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from itertools import permutations
from pathlib import Path

from tests.benchmarks.measuring import COMMAND
from tests.common import EXAMPLES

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


def four_answers(rng):
    """To the manual's assignment, with the ten-step front-door derivation as its first question."""
    digits = rng.choice(["0.93", "0.933", "93%", "14/15", "0.84"])
    answers = [
        f"Question frontdoor\n{submission(rng)}",
        "Question separation\n"
        + rng.choice(["A not _||_ C | B", "No, B is a collider.", "They are independent."]),
        "Question bow\n" + rng.choice(["Not identifiable: the hedge is {X, Y}, {Y}.", "P(y|do(x)) = P(y|x)"]),
        f"Question bayes\nP(E=1|C=1) = P(C=1|E=1) P(E=1) / P(C=1)  by Bayes\n = 0.42/0.45 = {digits}",
    ]
    return "\n\n".join(rng.sample(answers, 4))


def assignment(folder, count=500):
    rng, problem = random.Random(0), folder / "problem.causal"
    others = (EXAMPLES / "assignment" / "assignment.causal").read_text().partition("\n\n")[2]
    problem.write_text(f"question frontdoor, 4 points\n{PROBLEM}\n{others}")
    for number in range(count):
        (folder / f"{number}.{rng.choice(['txt', 'causal', 'md'])}").write_text(four_answers(rng))
    arguments = ["grade", folder, "--problem", problem, "--output", folder / "out", "--jobs", "2"]
    peak, start = 0, time.perf_counter()
    with subprocess.Popen([*COMMAND, *arguments], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(OSError):  # a worker has just left
                peak = max(peak, megabytes(process.pid))
            time.sleep(0.1)
    usage, pages = resource.getrusage(resource.RUSAGE_CHILDREN), len(list(folder.glob("out/*.html")))
    seconds, busy = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    print(
        f"{pages} four-question submissions with pages: {seconds:.1f} s, {busy:.1f} s of CPU, {peak:.0f} MB"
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
    for part in sys.argv[1:] or ["assignment", "homework", "batch"]:
        with tempfile.TemporaryDirectory() as scratch:
            {"assignment": assignment, "homework": homework, "batch": batch}[part](Path(scratch))
        print(f"load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
