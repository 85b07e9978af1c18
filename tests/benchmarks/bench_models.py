"""Exact evaluation against pgmpy and pyAgrum: `python -m tests.benchmarks.bench_models [FOLDER]`.

With a FOLDER of `*.bif.gz` files, such as `utils/example_models` in the wheel of pgmpy 1.0, it also times
ALARM and compares answers on every network there.
"""

import gzip
import logging
import sys
import tempfile
import time
import warnings
from importlib.util import find_spec
from itertools import pairwise, product
from pathlib import Path
from random import Random
from statistics import median

import symcausal as sc
from symcausal.expr.names import quoted
from tests.benchmarks.measuring import least, peak_megabytes, timed


def counterfactual_chain(length=100):
    lines = ["X0 := U0", *(f"X{n} := X{n - 1} xor U{n}" for n in range(1, length))]
    lines += [f"let P(U{n}=1) = 1/{n + 3}" for n in range(length)]
    text, query = "\n".join(lines), f"P(X{length - 1}_{{X1=1}}=1|X0=0,X{length - 1}=0)"
    model = sc.Model(text)
    print(f"chain of {length}: {query} = {float(model.evaluate(query)):.4f}")
    print(f"  query {least(lambda: model.evaluate(query)) * 1000:.1f} ms", end=", ")
    print(f"with reading the model {least(lambda: sc.Model(text).evaluate(query)) * 1000:.1f} ms", end=", ")
    print(f"peak memory {peak_megabytes()} MB")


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


def random_network(random, size):
    """BIF text shaped like ALARM: two to four values, and up to three parents among the last twelve."""
    sizes, blocks = [random.randint(2, 4) for _ in range(size)], ["network random {\n}"]
    for own, count in enumerate(sizes):
        values = ", ".join(f"s{value}" for value in range(count))
        blocks.append(f"variable V{own} {{\n  type discrete [ {count} ] {{ {values} }};\n}}")
    for own, count in enumerate(sizes):
        parents = random.sample(range(max(0, own - 12), own), min(own, random.choice([0, 1, 1, 2, 2, 3])))
        rows = []
        for setting in product(*(range(sizes[parent]) for parent in parents)):
            cuts = [0, *sorted(random.sample(range(1, 100), count - 1)), 100]
            head = f"({', '.join(f's{value}' for value in setting)})" if parents else "table"
            rows.append(f"  {head} {', '.join(str((high - low) / 100) for low, high in pairwise(cuts))};\n")
        given = " | " * bool(parents) + ", ".join(f"V{parent}" for parent in parents)
        blocks.append(f"probability ( V{own}{given} ) {{\n{''.join(rows)}}}")
    return "\n".join(blocks) + "\n"


def pyagrum_of(text):
    import pyagrum

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "network.bif")
        path.write_text(text)
        network = pyagrum.loadBN(str(path))

    def ask(target, evidence):
        engine = pyagrum.LazyPropagation(network)
        engine.setEvidence(evidence)
        engine.addTarget(target)
        return engine.posterior(target)

    return ask


def side_by_side(name, text):
    """Each query is put once to each program."""
    model, (states, pgmpy) = sc.Model(text), peer_of(text)
    asked = list(queries(states, 200, Random(0)))
    peers = {"pgmpy": lambda target, evidence: pgmpy.query([target], evidence, show_progress=False)}
    peers |= {"pyAgrum": pyagrum_of(text)} if find_spec("pyagrum") else {}
    ours = median(timed(model.query, query)[0] for query, *_ in asked)
    print(f"{name}, median of 200 queries: {ours * 1000:.2f} ms", end="")
    for peer, ask in peers.items():
        theirs = median(timed(ask, target, evidence)[0] for _, target, _, evidence in asked)
        print(f"; {peer} {theirs * 1000:.2f} ms, {theirs / ours:.1f}x ours", end="")
    print()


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
    if not find_spec("pgmpy"):
        print("the rest needs pgmpy")
        return
    for size in (10, 40):
        side_by_side(f"a random network of {size} variables", random_network(Random(size), size))
    for path in (path for folder in sys.argv[1:] for path in sorted(Path(folder).glob("*.bif.gz"))):
        name, text = path.name.split(".")[0], gzip.decompress(path.read_bytes()).decode()
        if name == "alarm":
            side_by_side(name, text)
        agreement(name, text)


if __name__ == "__main__":
    main()
