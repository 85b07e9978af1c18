"""A search for slow input: python -m tests.benchmarks.bench_growth [DOCUMENT ...], on Linux.

Each try repeats random pieces of a worksheet, document or request until it has up to 100 kB, and gives it to
the command. Those that are slow, large or crash are printed, and `--keep` saves them.
"""

import argparse
import json
import os
import re
import resource
import sys
import traceback
from itertools import cycle
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory

from symcausal.cli import main
from tests.cases import rows
from tests.common import EXAMPLES

BYTES, SECONDS, MEGABYTES = 100_000, 5, 1000
CRASHED = 70
FIELDS = ("graph", "query", "left", "right", "expression", "given", "assume", "let")
TOKEN = re.compile(r"\\[A-Za-z]+|[A-Za-z]\w*|\d+(?:\.\d+)?|<->|->|_\|\|_|\s+|.", re.DOTALL)
NAME = re.compile(r"(?<![\\\w])(?![PEI][\[(])[A-Za-z]\d*(?![A-Za-z\d])")
JOINTS = ("", "", " ", ", ", " + ", " = ", "; ", "\n", "\n\n")
BRACKETS = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}


def texts(paths):
    for path in paths:
        yield path.suffix, {"text": path.read_text(encoding="utf-8", errors="replace")[: BYTES // 4]}


def written_documents(name):
    return [(case["suffix"], {"text": case["text"]}) for case in rows(name)]


def requests(name, command, fields=lambda case: {}):
    for case in rows(name):
        request = {key: value for key, value in {**case, **fields(case)}.items() if key in FIELDS and value}
        yield ".jsonl", {"command": command, **request}


def graph_questions():
    asked = ("separated", "independencies", "separators", "adjust", "front-door", "instruments", "swig")
    for case, question in zip(rows("formula_sizes"), cycle(asked)):
        yield ".jsonl", {"command": "graph", "question": question, "graph": case["graph"], "x": "X", "y": "Y"}


def originals(documents):
    """Groups that are tried equally often. Each has suffixes with the fields of a file."""

    def ends(case):
        return {"left": case["plain"][0], "right": case["plain"][-1]}

    def one_side(case):
        return {"expression": case["left"], "left": None, "right": None}

    groups = [
        texts(sorted(EXAMPLES.rglob("*.causal"))),
        texts(sorted(EXAMPLES.glob("documents/*"))),
        texts(documents),
        *map(written_documents, ("documents", "excerpts", "drawings")),
        *(requests(name, "equal", ends) for name in ("chains", "numeric", "potential_outcomes")),
        *(requests(name, "identify") for name in ("identify", "several_sources", "beyond", "contexts")),
        requests("kernel", "equal"),
        requests("kernel", "simplify", one_side),
        requests("bounds", "bounds"),
        graph_questions(),
    ]
    return list(filter(None, map(list, groups)))


def piece_of(text, random):
    """The ends of some whole lines, or of some tokens whose brackets match."""
    if "\n" in text and random.random() < 0.4:
        ends = [0, *(match.end() for match in re.finditer("\n", text)), len(text)]
        first = random.randrange(len(ends) - 1)
        return ends[first], ends[min(first + random.choice((1, 1, 2, 4, 12)), len(ends) - 1)]
    tokens = list(TOKEN.finditer(text))
    first, wanted, depth = random.randrange(len(tokens)), random.choice((1, 2, 3, 5, 8, 20)), 0
    end = tokens[first].end()
    for taken, token in enumerate(tokens[first : first + 200], 1):
        depth += BRACKETS.get(token[0], 0)
        if depth == 0:
            end = token.end()
        if depth < 0 or (depth == 0 and taken >= wanted):
            break
    return tokens[first].start(), end


def copies(piece, room, random):
    """Copies that differ in some names or numbers, so that no cache answers for them."""
    names = sorted(set(NAME.findall(piece)))
    renamed = {name.lower() for name in names if random.random() < 0.5}
    is_renumbered, most = random.random() < 0.3, random.choice((8, 15, 30, 60, 140, 500, 2000, BYTES))

    def copy(number):
        text = NAME.sub(lambda name: name[0] + str(number) * (name[0].lower() in renamed), piece)
        return re.sub(r"\b\d+\b", lambda digits: digits[0] + str(number) * is_renumbered, text)

    for number in range(1, most):
        if (room := room - len(json.dumps(text := copy(number))) - 4) < 0:
            return
        yield text


def grown(fields, random):
    fields = dict(fields)
    for _ in range(random.choice((1, 1, 2, 3))):
        key = random.choice([key for key in fields if key not in ("command", "question")])
        room, old = BYTES - len(json.dumps(fields)), fields[key]
        if isinstance(old, list):
            fields[key] = [*old, *copies(random.choice(old), room, random)]
        else:
            start, end = piece_of(old, random)
            pieces = [old[start:end], *copies(old[start:end], room, random)]
            fields[key] = old[:start] + random.choice(JOINTS).join(pieces) + old[end:]
    return fields


def measured(path):
    """The seconds and megabytes of the command in a process of its own, and whether it crashed."""
    if not os.fork():
        resource.setrlimit(resource.RLIMIT_CPU, (4 * SECONDS,) * 2)
        resource.setrlimit(resource.RLIMIT_AS, (4 * MEGABYTES << 20,) * 2)
        with open(os.devnull, "w") as sys.stdout, open(os.devnull, "w") as sys.stderr:
            try:
                main(["batch" if path.suffix == ".jsonl" else "check", str(path)])
            except SystemExit:
                os._exit(0)
            except BaseException:
                traceback.print_exc(file=sys.__stderr__)
            os._exit(CRASHED)
    _, status, usage = os.wait3(0)
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024, status != 0


def search():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("documents", nargs="*", type=Path, metavar="DOCUMENT")
    parser.add_argument("--seed", type=int, default=0, help="that of the first try")
    parser.add_argument("--tries", type=int, default=200)
    parser.add_argument("--keep", type=Path, metavar="FOLDER")
    options = parser.parse_args()
    groups, results = originals(options.documents), []
    with TemporaryDirectory() as folder:
        for seed in range(options.seed, options.seed + options.tries):
            random = Random(seed)
            suffix, fields = random.choice(random.choice(groups))
            fields, path = grown(fields, random), Path(folder, f"{seed}{suffix}")
            path.write_text(fields.get("text") or json.dumps(fields), encoding="utf-8")
            seconds, megabytes, crashed = result = measured(path)
            results.append(result)
            if seconds > SECONDS * 0.8 or megabytes > MEGABYTES / 2 or crashed:
                print(f"{path.name}: {seconds:.1f} s, {megabytes} MB{', crashed' * crashed}", flush=True)
                if options.keep:
                    (options.keep / path.name).write_bytes(path.read_bytes())
            path.unlink()
    times, sizes, crashes = zip(*results, strict=True)
    print(
        f"{len(times):,} tries: median {median(times):.2f} s, at most {max(times):.1f} s and {max(sizes)} MB"
    )
    print(f"{sum(time > SECONDS for time in times)} over {SECONDS} s, {sum(crashes)} crashed")


if __name__ == "__main__":
    search()
