"""Finding what steps need, with their graph hidden: `python -m tests.benchmarks.bench_needs`."""

from random import Random
from statistics import median, quantiles

from symcausal.checker.judge import judge
from symcausal.checker.scope import StepScope
from tests.benchmarks.measuring import timed
from tests.checker.hidden_graphs import KINDS, derivation, is_true_in, open_chains

DERIVATIONS = 300


def row(kind):
    steps, judged, times, truths = 0, 0, [], []
    for seed in range(DERIVATIONS):
        graph, lines = derivation(kind, seed)
        (chain,) = open_chains("\n= ".join(lines))
        for link in chain.links:
            seconds, found = timed(judge, link, StepScope(chain.setting, chain.names, is_open=True))
            steps += 1
            judged += found.decision.verdict in ("proved", "conditional")
            times += [1000 * seconds] * (found.decision.verdict != "proved")
            truths += [is_true_in(need, graph, Random(seed), kind) for need in found.decision.needs]
    shares = f"{judged / steps:.1%} of {steps} | {sum(truths) / len(truths):.1%} of {len(truths)}"
    return (
        f"| {kind} | {shares} | {median(times):.1f} | {quantiles(times, n=20)[-1]:.0f} | {max(times):.0f} |"
    )


def chain_of(size):
    """A factorization with one factor upside down, which nothing saves."""
    factors = [f"P(v{n + 1}|v{n})" for n in range(1, size - 1)]
    joint = ",".join(f"v{n}" for n in range(1, size + 1))
    return f"P({joint}) = P(v1) {' '.join(factors)} P(v{size - 1}|v{size})"


HARD = {
    **{f"a wrong factorization of {size} variables": chain_of(size) for size in (6, 12, 200)},
    "the Wald ratio with a wrong sign": "E[Y_{A=1} - Y_{A=0}|A_{Z=1}=1, A_{Z=0}=0]"
    " = (E[Y|Z=1] + E[Y|Z=0]) / (E[A|Z=1] - E[A|Z=0])",
    "a g-formula with a condition dropped": "E[Y_{a0,a1,a2}]"
    " = sum_<l0,l1,l2> E[Y|a0,a1,a2,l0,l1,l2] P(l2|a1,l0,l1) P(l1|a0,l0) P(l0)",
}

if __name__ == "__main__":
    print("| Derivations with | Proved or conditional | Needs that are true | Median ms | 95% | Slowest |")
    for kind in KINDS:
        print(row(kind), flush=True)
    for name, text in HARD.items():
        (chain,) = open_chains(text)
        seconds, found = timed(judge, chain.links[0], StepScope(chain.setting, chain.names, is_open=True))
        print(f"| {name} | {found.decision.verdict} | {1000 * seconds:.0f} ms |", flush=True)
