"""Every feature through Python, the command line and `batch`, at its usual size and at 10 and 100 times that.

    python -m tests.benchmarks.bench_interfaces [FEATURE...]     on Linux

Each figure is the median wall time from text to result over different problems, each put once. Python and
`batch` have a process of their own, which one further problem warms up.
"""

import json
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from random import Random
from statistics import median
from time import perf_counter

from tests.benchmarks.features import FEATURES, draw
from tests.benchmarks.measuring import COMMAND, peak_megabytes

FIRST_SEED = 20_000
PROBLEMS = {1: 15, 10: 9, 100: 3}
COMMANDS = 3


def jobs(feature, scale):
    """The first is the warm-up."""
    sizes = [FEATURES[feature], *[FEATURES[feature] * scale] * PROBLEMS[scale]]
    return [feature(Random(seed), size) for seed, size in enumerate(sizes, FIRST_SEED)]


def seconds(work, *arguments):
    start = perf_counter()
    work(*arguments)
    return perf_counter() - start


def through_python(feature, scale):
    return [seconds(job.call) for job in jobs(feature, scale)][1:], peak_megabytes()


def through_the_command(job):
    def run(folder):
        done = subprocess.run([*COMMAND, *job.arguments], cwd=folder, capture_output=True, check=False)
        if done.returncode == 2 or b"Traceback" in done.stderr:
            raise RuntimeError(done.stderr.decode())

    with tempfile.TemporaryDirectory() as folder:
        for name, text in job.files.items():
            Path(folder, name).write_text(text, encoding="utf-8")
        return seconds(run, folder)


def through_batch(own):
    def ask(job):
        print(json.dumps(job.request), file=process.stdin, flush=True)
        if error := json.loads(process.stdout.readline()).get("error"):
            raise RuntimeError(error)

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*COMMAND, "batch"], **pipes) as process:
        return [seconds(ask, job) for job in own][1:]


def milliseconds(times):
    value = 1000 * median(times)
    return f"{value:,.0f}" if value >= 10 else f"{value:.1f}"


def row(feature, scale):
    own = jobs(feature, scale)
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
        python, memory = fresh.submit(through_python, feature, scale).result()
    cells = [
        feature.__name__.replace("_", " "),
        FEATURES[feature] * scale,
        milliseconds(python),
        milliseconds([max(python)]),
        milliseconds(map(through_the_command, own[1:][:COMMANDS])),
        milliseconds(through_batch(own)) if own[0].request else "",
        memory,
    ]
    return f"| {' | '.join(map(str, cells))} |"


if __name__ == "__main__":
    print("| Feature | Size | Python, ms | Worst | Command, ms | batch, ms | Peak MB |")
    for feature in FEATURES:
        for scale in PROBLEMS if feature.__name__ in (sys.argv[1:] or [feature.__name__]) else ():
            if (feature, scale) != (draw, 100):  # past the limit of a picture
                print(row(feature, scale), flush=True)
