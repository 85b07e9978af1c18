"""How soon the language server answers an edit in a long paper: python -m tests.benchmarks.bench_editor"""

import asyncio
import os
import statistics
import tempfile
import time
from pathlib import Path

from tests.benchmarks.bench_documents import paper
from tests.editor.client import editor_in

EDITS = {
    "A word of prose": (r"The estimate $\hat\beta_{N}$", r"This estimate $\hat\beta_{N}$"),
    "A line that stays true": (r"\prob{y_{@} \mid x_{@}', z_{@}}", r"\prob{y_{@} \mid z_{@}, x_{@}'}"),
    "A slip, which refutes two steps": (r"\prob{z_{@} \mid x_{@}} &&", r"\prob{z_{@}} &&"),
}


def server_seconds(editor):
    """Of process time, which other work on the machine disturbs less. Linux only."""
    fields = Path(f"/proc/{editor._server.pid}/stat").read_text().split()
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


async def main(folder):
    uri, text = (folder / "paper.tex").as_uri(), paper(100)
    async with editor_in(folder) as editor:
        start = time.perf_counter()
        await editor.open(uri, text)
        print(
            f"Opening 100 pages: {time.perf_counter() - start:.1f} s, process time {server_seconds(editor)} s"
        )
        for first, (name, change) in enumerate(EDITS.items(), 1):
            times, before = [], server_seconds(editor)
            for page in range(first, 95, 7):
                old, new = (each.replace("@", str(page)) for each in change)
                at = text.index(old, text.index(f"graph: X{page} "))
                text = text[:at] + new + text[at + len(old) :]
                start = time.perf_counter()
                marks = await editor.edit(uri, text)
                times.append(1000 * (time.perf_counter() - start))
            median, work = statistics.median(times), 1000 * (server_seconds(editor) - before) / len(times)
            print(f"{name}: median {median:.0f} ms, most {max(times):.0f} ms", end="")
            print(f", mean process time {work:.0f} ms; {len(marks)} marks")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(Path(scratch)))
