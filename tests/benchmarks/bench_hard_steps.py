"""Time and memory on small, hard inputs: `python -m tests.benchmarks.bench_hard_steps`, on Linux."""

import symcausal as sc
from tests.benchmarks.measuring import peak_megabytes, timed
from tests.hard_steps import HARD_STEPS, outcome

if __name__ == "__main__":
    sc.check("P(a|b) = P(a,b) / P(b)")  # builds the grammars
    for name in HARD_STEPS:
        seconds, answer = timed(outcome, name)
        print(f"| {name} | {answer[:50]} | {seconds:.2f} s |", flush=True)
    print(f"peak memory {peak_megabytes()} MB")
