"""Whole commands beside importing SymPy: python -m tests.benchmarks.bench_startup."""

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
