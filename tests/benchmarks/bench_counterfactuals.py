"""Speed and memory with counterfactuals: python -m tests.benchmarks.bench_counterfactuals

Each time is the least process time of several runs, from text to result, once the grammars are built.
"""

from functools import partial
from itertools import pairwise
from random import Random
from statistics import median

import symcausal as sc
from tests.benchmarks.measuring import least, peak_megabytes
from tests.cases import rows
from tests.common import EXAMPLES

STEP_TARGET_MS, MEDIATION_TARGET_MS, MEMORY_TARGET_MB = 10, 500, 200


def milliseconds(work, runs=7):
    return 1000 * least(work, runs)


def textbook_steps():
    """Each step of the examples and of the chains from notes, as a worksheet of its own."""
    for path in sorted((EXAMPLES / "counterfactuals").glob("*.causal")):
        lines = path.read_text(encoding="utf-8").splitlines()
        head = [line for line in lines if line.startswith(("graph", "assume", "let", "values"))]
        for before, after in pairwise(lines):
            if after.startswith("  ="):
                yield path.stem, "\n".join([*head, before.lstrip(" =").split(" by ")[0], after]), {}
    for row in rows("potential_outcomes"):
        for before, after in pairwise(row["plain"]):
            yield row["id"], f"{before} = {after}", {key: row[key] for key in ("graph", "assume", "binary")}


def mediation(size, seed):
    """A treatment, a mediator, an outcome, and covariates that are all ancestors of the three."""
    random, names = Random(seed), [f"C{number}" for number in range(1, size - 2)]
    edges = ["X -> M -> Y", "X -> Y"]
    for place, name in enumerate(names):
        edges += [f"{name} -> {child}" for child in random.sample([*names[place + 1 :], "X", "M", "Y"], 2)]
    covariates = ",".join(names).lower()
    formula = f"sum_<m,{covariates}> P(y|x,m,{covariates}) P(m|x',{covariates}) P({covariates})"
    return "; ".join(edges), formula


def main():
    steps = sorted(
        (milliseconds(partial(sc.check, text, **own)), name) for name, text, own in textbook_steps()
    )
    times = [time for time, _ in steps]
    slow = ", ".join(f"{name} {time:.1f}" for time, name in steps if time >= STEP_TARGET_MS)
    print(f"{len(steps)} textbook steps: median {median(times):.1f} ms, slowest {times[-1]:.1f} ms")
    print(f"  at or over the target of {STEP_TARGET_MS} ms: {slow or 'none'}")
    query, problems = "P(y_{x,M_{x'}})", [mediation(50, seed) for seed in range(5)]
    jobs = {
        "verify": lambda graph, formula: sc.equal(query, formula, graph),
        "refute": lambda graph, formula: sc.equal(query, formula, graph + "; M <-> Y"),
        "identify": lambda graph, formula: sc.identify(query, graph),
    }
    for name, job in jobs.items():
        verdicts = sorted({job(*problem).verdict for problem in problems})
        times = [milliseconds(partial(job, *problem), 3) for problem in problems]
        print(
            f"mediation on 50 variables, {name}: median {median(times):.0f} ms, slowest {max(times):.0f} ms"
            f" (target {MEDIATION_TARGET_MS}); {', '.join(verdicts)}"
        )
    print(f"peak memory {peak_megabytes()} MB (target {MEMORY_TARGET_MB})")


if __name__ == "__main__":
    main()
