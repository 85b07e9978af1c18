"""Judges COUNT cases of each kind and prints a Markdown table. Wrong and unjudged cases go to standard error.

A case is undefined where it is rightly left undecided, since a side divides by zero.
The exit status is 1 if any is wrong.
"""

import json
import sys
import time
from argparse import ArgumentParser
from collections import Counter, defaultdict
from pathlib import Path

from tests.soundness import GROUPS, tally

COLUMNS = ("proved", "conditional", "refuted", "undefined", "undecided", "unreadable", "wrong")
EXAMPLES = 5


def row(*cells):
    print("|", " | ".join(f"{cell:,}" if isinstance(cell, int) else cell for cell in cells), "|")


def run(kind, count, seed, seen):
    earlier, start = set(seen), time.process_time()
    verdicts, wrong, unjudged = tally(kind, count, seed, seen)
    for label, cases in (("WRONG", wrong), ("unjudged", unjudged[:EXAMPLES])):
        sys.stderr.writelines(f"{label}: {case}\n" for case in cases)
    counts = {**verdicts, "seconds": time.process_time() - start}
    return {"kind": kind.__name__, "seed": seed, "counts": counts, "cases": sorted(seen - earlier)}


def print_table(records):
    def line(label, total):
        counts = [total[column] for column in COLUMNS]
        row(label, sum(counts), *counts, round(total["seconds"]))

    totals = defaultdict(Counter)
    for record in records:
        totals[record["kind"]].update(record["counts"])
    row("Kind", "Cases", *map(str.capitalize, COLUMNS), "CPU seconds")
    row(*["---"] * (len(COLUMNS) + 3))
    for group, kinds in GROUPS.items():
        names = [kind.__name__ for kind in kinds if kind.__name__ in totals]
        for name in names:
            line(f"`{name}`", totals[name])
        if names:
            line(f"All {group}", sum((totals[name] for name in names), Counter()))


def main():
    kinds = {kind: {group, kind.__name__} for group, members in GROUPS.items() for kind in members}
    parser = ArgumentParser(prog="python -m tests.soundness", description=__doc__)
    parser.add_argument("count", type=int, metavar="COUNT")
    parser.add_argument("seed", type=int, nargs="?", default=0, help="the first seed")
    parser.add_argument("names", nargs="*", metavar="KIND or GROUP")
    parser.add_argument("--record", type=Path, help="add to this file's runs, and repeat none of its cases")
    options = parser.parse_args()
    if unknown := set(options.names).difference(*kinds.values()):
        return f"no such kind or group: {', '.join(sorted(unknown))}"
    path = options.record
    records = [json.loads(line) for line in path.read_text().splitlines()] if path and path.exists() else []
    seen = {digest for record in records for digest in record["cases"]}
    for kind, labels in kinds.items() if options.count else ():
        if not options.names or labels & set(options.names):
            records.append(run(kind, options.count, options.seed, seen))
            if path:
                with path.open("a") as file:
                    print(json.dumps(records[-1]), file=file)
    print_table(records)
    return any(record["counts"].get("wrong") for record in records)


sys.exit(main())
