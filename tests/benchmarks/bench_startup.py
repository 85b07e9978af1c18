"""Whole commands beside importing SymPy, and parsing: python -m tests.benchmarks.bench_startup [PYTHON]

PYTHON is an interpreter that has another version of symcausal, to compare the parsing with.
"""

import compileall
import resource
import subprocess
import sys

from tests.benchmarks.measuring import COMMAND
from tests.common import EXAMPLES, FRONT_DOOR, ROOT

COMMANDS = {
    "import sympy": [sys.executable, "-c", "import sympy"],
    "--help": [*COMMAND, "--help"],
    "identify": [*COMMAND, "identify", "P(y|do(x))", "--graph", FRONT_DOOR],
    "check": [*COMMAND, "check", EXAMPLES / "front_door.causal"],
}

FORMULAS = {
    "a query": "P(y@|do(x@))",
    "the front-door formula": "sum_<z@> P(z@|x@) sum_<x@'> P(y@|x@',z@) P(x@')",
    "the same in LaTeX": r"\sum_{z_{@}} P(z_{@} \mid x) \sum_{x'} P(y \mid x', z_{@}) P(x')",
    "a product of 50 terms": " ".join(f"P(v{number}@|v{number + 1}@,w@)" for number in range(50)),
}
# Each text is new, so nothing is remembered.
PARSING = """
import sys, time, symcausal
times = []
for number in range(100, 400):
    start = time.perf_counter()
    symcausal.parse(sys.argv[1].replace("@", str(number)))
    times.append(time.perf_counter() - start)
print(sorted(times)[len(times) // 4])
"""


def parsing(python, formula):
    return float(subprocess.check_output([python, "-I", "-c", PARSING, formula]))


def seconds(command):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(command, capture_output=True, check=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


if __name__ == "__main__":
    compileall.compile_dir(ROOT / "symcausal", quiet=1)  # as an installer does
    rounds = [list(map(seconds, COMMANDS.values())) for _ in range(7)]
    least = list(map(min, zip(*rounds, strict=True)))
    for name, taken in zip(COMMANDS, least, strict=True):
        print(f"{name}: {taken * 1000:.0f} ms of CPU, {taken / least[0]:.2f} of the first")
    for name, formula in FORMULAS.items():
        ours, *others = (parsing(python, formula) for python in (sys.executable, *sys.argv[1:]))
        print(
            f"parsing {name}: {ours * 1000:.2f} ms",
            *(f"{ours / other:.2f} of the other's" for other in others),
            sep=", ",
        )
