"""What the benchmarks share."""

import re
import sys
from pathlib import Path
from time import process_time

COMMAND = [sys.executable, "-m", "symcausal"]


def timed(work, *arguments, **options):
    """Process time in seconds, and the result."""
    start = process_time()
    result = work(*arguments, **options)
    return process_time() - start, result


def least(work, runs=3):
    return min(timed(work)[0] for _ in range(runs))


def peak_megabytes():
    """Linux only. Unlike `getrusage`, this doesn't start from the parent's peak."""
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) // 1024
