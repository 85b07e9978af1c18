"""Time and memory at the limits: `python -m tests.benchmarks.bench_limits`, on Linux."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from tests.benchmarks.measuring import peak_megabytes, timed
from tests.extremes import EXTREMES, outcome


def measured(name):
    seconds, answer = timed(outcome, name)
    return f"| {name} | {answer[:50]} | {seconds:.1f} s | {peak_megabytes()} MB |"


if __name__ == "__main__":
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
        for line in fresh.map(measured, EXTREMES):
            print(line, flush=True)
