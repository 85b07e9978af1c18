"""Exact evaluation against pgmpy: `python -m tests.benchmarks.bench_models [FOLDER] [--all]`.

FOLDER holds `*.bif.gz` files, and is by default the installed pgmpy's `utils/example_models`. pgmpy 1.0 ships
them, and later versions don't. `--all` also compares answers on every network there.
"""

import gzip
import logging
import resource
import sys
import time
import warnings
from importlib.util import find_spec
from pathlib import Path
from random import Random
from statistics import median

import symcausal as sc
from symcausal.expr.names import quoted


def best(action, repeats=5):
    """The least process time of some runs, in seconds."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        action()
        times.append(time.process_time() - start)
    return min(times)


def counterfactual_chain(length=100):
    lines = ["X0 := U0", *(f"X{n} := X{n - 1} xor U{n}" for n in range(1, length))]
    lines += [f"let P(U{n}=1) = 1/{n + 3}" for n in range(length)]
    text, query = "\n".join(lines), f"P(X{length - 1}_{{X1=1}}=1|X0=0,X{length - 1}=0)"
    model = sc.Model(text)
    print(f"chain of {length}: {query} = {float(model.evaluate(query)):.4f}")
    print(f"  query {best(lambda: model.evaluate(query)) * 1000:.1f} ms", end=", ")
    print(f"with reading the model {best(lambda: sc.Model(text).evaluate(query)) * 1000:.1f} ms", end=", ")
    print(f"peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")


def peer_of(text):
    from pgmpy.inference import VariableElimination
    from pgmpy.readwrite import BIFReader

    logging.getLogger("pgmpy").setLevel(logging.ERROR)
    network = BIFReader(string=text).get_model()
    return network.states, VariableElimination(network)


def queries(states, count, random):
    """One target and up to three observations, in our spelling and as pgmpy's arguments."""

    def event(name, value):
        return f"{quoted(name)}={value if value.replace('.', '', 1).isdigit() else quoted(value)}"

    for _ in range(count):
        target, *seen = random.sample(sorted(states), random.randint(1, 4))
        value, evidence = random.choice(states[target]), {name: random.choice(states[name]) for name in seen}
        given = ",".join(event(*pair) for pair in evidence.items())
        yield f"P({event(target, value)}{'|' * bool(given)}{given})", target, value, evidence


def alarm(text):
    model, (states, peer) = sc.Model(text), peer_of(text)
    ours, theirs = [], []
    for query, target, _, evidence in queries(states, 200, Random(0)):
        ours.append(best(lambda query=query: model.query(query)))
        theirs.append(best(lambda t=target, e=evidence: peer.query([t], e, show_progress=False)))
    print(f"ALARM, median of 200 queries: {median(ours) * 1000:.2f} ms", end=" ")
    print(f"(slowest {max(ours) * 1000:.1f}), pgmpy {median(theirs) * 1000:.2f} ms", end=", ")
    print(f"ratio {median(ours) / median(theirs):.2f}")


def agreement(name, text):
    start = time.process_time()
    model = sc.Model(text)
    loading = time.process_time() - start
    states, peer = peer_of(text)
    errors, others = [], []
    for query, target, value, evidence in queries(states, 5, Random(0)):
        try:
            result = model.query(query)
        except sc.InputError:
            others.append("refused")
            continue
        if result:
            found = peer.query([target], evidence, show_progress=False)
            errors.append(abs(float(result.value) - found.get_value(**{target: value})))
        else:
            chance = peer.query(list(evidence), show_progress=False).get_value(**evidence)
            others.append(f"{result.verdict} (pgmpy gives the condition {chance:.3g})")
    print(f"{name:11} read in {loading:5.2f} s, {len(errors)} compared", end=", ")
    print(f"largest difference {max(errors, default=0):.0e}", *others, flush=True)


def main():
    warnings.simplefilter("ignore")
    counterfactual_chain()
    folders = [Path(argument) for argument in sys.argv[1:] if argument != "--all"]
    if not find_spec("pgmpy"):
        print("the rest needs pgmpy")
        return
    folder = folders[0] if folders else Path(find_spec("pgmpy").origin).parent / "utils" / "example_models"
    paths = sorted(folder.glob("*.bif.gz"), key=lambda path: path.stat().st_size)
    texts = {path.name.split(".")[0]: gzip.decompress(path.read_bytes()).decode() for path in paths}
    if "alarm" not in texts:
        print(f"the rest needs alarm.bif.gz in {folder}")
        return
    alarm(texts["alarm"])
    for name, text in texts.items() if "--all" in sys.argv else ():
        agreement(name, text)


if __name__ == "__main__":
    main()
