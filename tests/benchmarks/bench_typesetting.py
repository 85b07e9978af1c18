"""The size of formulas, and how the time to find them grows: python -m tests.benchmarks.bench_typesetting"""

from random import Random
from statistics import median

import symcausal as sc
from tests.benchmarks.features import identify_mediation, simplify
from tests.benchmarks.measuring import least
from tests.cases import rows
from tests.estimands import STANDARD

GROWTH_TARGET, PROBLEMS = 20, 9


def main():
    for feature in (simplify, identify_mediation):
        small, large = (
            median(least(feature(Random(seed), size).call, 2) for seed in range(PROBLEMS))
            for size in (10, 100)
        )
        print(
            f"{feature.__name__}: {1000 * small:.0f} ms at 10 variables, {1000 * large:.0f} ms at 100:"
            f" {large / small:.1f}-fold (target {GROWTH_TARGET})"
        )
    cases = rows("formula_sizes")
    formulas = [sc.identify(row["query"], row["graph"]).formula for row in cases]
    ours = sum(len(term.free_symbols) for formula in formulas for term in formula.terms)
    best = sum(row["best_occurrences"] for row in cases)
    print(f"formula_sizes: {ours} occurrences against {best}, {1 - ours / best:.1%} shorter (target 30%)")
    times = [
        least(lambda query=query, setting=setting: sc.identify(query, **setting).latex(steps=True), 2)
        for query, setting, _ in STANDARD.values()
    ]
    print(
        f"{len(times)} standard estimands, from text to a typeset proof:"
        f" median {1000 * median(times):.0f} ms, slowest {1000 * max(times):.0f} ms"
    )


if __name__ == "__main__":
    main()
