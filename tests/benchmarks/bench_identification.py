"""Policies, missing data, assumed equations and advice."""

from collections import Counter
from itertools import combinations
from random import Random
from statistics import median

import symcausal as sc
from tests.benchmarks.measuring import least, peak_megabytes, timed
from tests.cases import rows
from tests.identification.test_equations import DESIGNS


def report(work, seconds):
    print(f"{work}: median {median(seconds) * 1000:.1f} ms, slowest {max(seconds) * 1000:.1f} ms")


def written(query, **options):
    """As the command does it: the verdict, the two models and the advice."""
    return sc.identify(query, **options).text(witness=True)


def textbook():
    for kind in ("policy", "missing"):
        cases = [
            (row["query"], {"graph": row["graph"], "given": row.get("given")})
            for row in rows("beyond")
            if row["kind"] == kind
        ]
        report(
            f"{len(cases)} {kind} problems", [least(lambda q=q, o=o: written(q, **o), 2) for q, o in cases]
        )
    report(
        f"{len(DESIGNS)} designs with equations",
        [least(lambda q=q, o=o: written(q, **o), 2) for q, o, _ in DESIGNS],
    )


def missingness_graph(random, size, hidden):
    """No variable causes its own indicator. Each has one or two parents on average."""
    names = [f"V{number}" for number in range(size)]
    unseen = random.sample(names, hidden)
    nodes = names + [f"R_{name}" for name in unseen]
    pairs = [(a, b) for a, b in combinations(nodes, 2) if b != f"R_{a}"]
    edges = [f"{a} -> {b}" for a, b in random.sample(pairs, len(nodes) * 3 // 2)]
    return f"P({','.join(names).lower()})", "; ".join(
        [*nodes, *edges, *(f"missing {name} by R_{name}" for name in unseen)]
    )


def missingness():
    for size, hidden in ((5, 5), (10, 5), (10, 10)):
        runs = [
            timed(sc.identify, *missingness_graph(Random(seed), size, hidden)) for seed in range(300, 400)
        ]
        verdicts = dict(Counter(result.verdict for _, result in runs))
        report(
            f"the joint of {size} variables, {hidden} missing, {verdicts}", [seconds for seconds, _ in runs]
        )
        report("  with the advice", [seconds + timed(result.text)[0] for seconds, result in runs])


def one_latent_parent():
    graph = "; ".join([*(f"U -> V{number}" for number in range(7000)), "latent U; V0 -> V1"])
    report("one latent parent of 7,000 children", [timed(written, "P(v1|do(v0))", graph=graph)[0]])


if __name__ == "__main__":
    textbook()
    missingness()
    one_latent_parent()
    print(f"peak memory: {peak_megabytes()} MB")
