"""The page's first verdict after a cold load, and later ones. It needs Node.js and Chromium.

python -m tests.benchmarks.bench_playground
"""

import shutil
import subprocess
from pathlib import Path

PLAYGROUND = Path(__file__).parents[2] / "docs" / "playground"

if __name__ == "__main__":
    if npm := shutil.which("npm"):
        for script in ("build", "benchmark"):
            subprocess.run([npm, "run", "--silent", script], cwd=PLAYGROUND, check=True)
    else:
        print("skipped, since Node.js is not installed")
