"""Mutates the kernel and the separation code, and lists the mutants that the tests don't notice.

    python -m tests.mutation [--equations COUNT] [--tests GLOB] [FILE...]     on a system with fork

Each mutant faces the tests that reach its line. One that survives them decides random equations too, and the
first whose verdict it changes is printed as a row for `tests/cases/kernel.jsonl`.
"""

import argparse
import json
import os
import signal
import sys
from collections import Counter, defaultdict
from contextlib import suppress
from functools import partial
from importlib import import_module
from itertools import islice
from pathlib import Path
from time import process_time

import pytest
from _pytest.runner import runtestprotocol

import symcausal as sc
from tests import soundness
from tests.common import ROOT, is_proved
from tests.mutants import install, mutants

KERNEL = sorted((ROOT / "symcausal" / "kernel").glob("[a-z]*.py"))
FILES = [*(f"kernel/{path.stem}" for path in KERNEL), "graph/separation"]
TESTS = [
    "kernel/test_*.py",
    "prover/test_*.py",
    "*/test_potential*.py",
    "rules/test_rules.py",
    "graph/test_graph_separation.py",
]
SECONDS = 3  # of unmutated time, for one mutant's tests and again for its equations


class Trials:
    """Checks that take no argument, each filed under the lines that it reaches."""

    def __init__(self, paths):
        self.paths, self.by_line = paths, defaultdict(list)

    def add(self, check):
        lines = set()

        def trace(frame, event, argument):
            if frame.f_code.co_filename not in self.paths:
                return None
            lines.add((frame.f_code.co_filename, frame.f_lineno))
            return trace

        start = process_time()
        sys.settrace(trace)
        failure = check()
        sys.settrace(None)
        if failure:
            sys.exit(f"this fails with no mutant: {failure}")
        trial = ((process_time() - start) / 3, check)  # tracing about triples the time
        for line in lines:
            self.by_line[line].append(trial)

    def first_failure(self, module, mutant):
        """In a child process, so that the mutant and its effects end with it."""
        trials = dict.fromkeys(own for line in mutant.lines for own in self.by_line[module.__file__, line])
        reader, writer = os.pipe()
        if not os.fork():
            try:
                install(module, mutant)
                spent = 0
                for seconds, check in sorted(trials, key=lambda trial: trial[0]):
                    signal.alarm(5 + int(10 * seconds))
                    if failure := check():
                        os.write(writer, failure.encode())
                    if failure or (spent := spent + seconds) > SECONDS:
                        break
                os._exit(0)
            finally:
                os._exit(1)
        os.close(writer)
        with open(reader, encoding="utf-8") as pipe:
            failure = pipe.read()
        return "a crash or a hang" if os.wait()[1] else failure


def _failed_test(item):
    return item.nodeid if any(report.failed for report in runtestprotocol(item, log=False)) else None


def _verdict_check(equation):
    sides = [sc.parse(side, **equation.setting) for side in (equation.left, equation.right)]
    row = {"left": equation.left, "right": equation.right, **equation.setting, "proved": is_proved(*sides)}

    def check():
        with suppress(Exception):  # a crash is a change too
            if is_proved(*sides) == row["proved"]:
                return None
        return json.dumps(row)

    return check


class Mutation:
    """A pytest plugin that takes the place of running the tests once."""

    def __init__(self, files, equations):
        self.modules = {name: import_module(f"symcausal.{name.replace('/', '.')}") for name in files}
        self.count = equations

    def pytest_runtestloop(self, session):
        tests, equations = (Trials({own.__file__ for own in self.modules.values()}) for _ in range(2))
        for item in session.items:
            tests.add(partial(_failed_test, item))
        for kind in soundness.KINDS + soundness.SLOW_KINDS:
            for equation in islice(soundness.equations(kind, 50_000), self.count):
                equations.add(_verdict_check(equation))
        for name, module in self.modules.items():
            counts = Counter()
            for mutant in mutants(Path(module.__file__).read_text(encoding="utf-8")):
                counts["mutants"] += 1
                if not tests.first_failure(module, mutant):
                    row = equations.first_failure(module, mutant)
                    counts.update({"survive": 1, "of which change a verdict": bool(row)})
                    print(f"{name}.py:{mutant.line}: {mutant.change}", *[f"  {row}"] * bool(row), sep="\n")
            print(f"{name}: {dict(counts)}", flush=True)
        return True


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="*", default=FILES)
    parser.add_argument("--equations", type=int, default=500, help="of each kind")
    parser.add_argument("--tests", action="append", help="in place of all those near the kernel")
    arguments = parser.parse_args()
    paths = [
        str(path) for pattern in arguments.tests or TESTS for path in sorted((ROOT / "tests").glob(pattern))
    ]
    sys.exit(pytest.main(["-qs", "--tb=no", *paths], [Mutation(arguments.files, arguments.equations)]))
