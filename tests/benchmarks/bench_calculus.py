"""Speed and memory of proving and identifying: `python -m tests.benchmarks.bench_calculus [SECTION...]`.

Each figure is process time over different problems, each run once, so no answer comes from a cache. Peers are
timed on the same problems if they are installed. Each section has its own process, for its peak memory.
"""

import compileall
import re
import subprocess
import sys
import time
from collections import Counter
from importlib.util import find_spec
from itertools import count, islice
from pathlib import Path
from random import Random
from statistics import median

import symcausal as sc
from tests.benchmarks.measuring import peak_megabytes, timed
from tests.cases import rows
from tests.common import EXAMPLES, FRONT_DOOR
from tests.oracle import generate, problems

QUERY = "P(y|do(x))"


def report(label, times, peer=None):
    ratio = f", {median(times) / median(peer):.1f}x ours" if peer else ""
    print(
        f"  {label}: median {1000 * median(times):.2f} ms, worst {1000 * max(times):.1f} ms{ratio}",
        flush=True,
    )


def occurrences(formula):
    return sum(len(term.free_symbols) for term in formula.terms)


def identifiable(size, number, confounded=0.4):
    """Problems in which every variable is an ancestor of Y, each with its built graph."""
    made = (problems.all_ancestors(Random(seed), size, confounded) for seed in count())
    graphs = ((parts, sc.Graph(problems.graph_text(*parts))) for parts in made)
    return list(islice(((parts, g) for parts, g in graphs if sc.identify(QUERY, g, raw=True)), number))


def expect(verdict, runs):
    runs = list(runs)
    if {result.verdict for _, result in runs} != {verdict}:
        raise AssertionError(f"expected every verdict to be {verdict}")
    return [seconds for seconds, _ in runs]


def verifying():
    formula = "sum_<z> P(z|x) sum_<x'> P(y|x',z) P(x')"
    graph = sc.Graph(FRONT_DOOR)
    report(
        "front-door, from text",
        expect("proved", (timed(sc.equal, QUERY, formula, graph) for _ in range(200))),
    )
    for size in (50, 200, 1000):
        cases = [(g, sc.identify(QUERY, g, raw=True).formula) for _, g in identifiable(size, 9)]
        label = f"ID formula, {size} variables, {median(occurrences(own) for _, own in cases)} occurrences"
        report(label, expect("proved", (timed(sc.equal, QUERY, own, g) for g, own in cases)))
        report("  from text", expect("proved", (timed(sc.equal, QUERY, str(own), g) for g, own in cases)))


def refuting():
    for size in (20, 200):
        cases = [(g, sc.identify(QUERY, g, raw=True).formula) for _, g in identifiable(size, 9)]
        # The formula with the first condition of its first term left out.
        wrong = [(g, sc.parse(re.sub(r"\|\w+'*,", "|", str(own), count=1), g)) for g, own in cases]
        runs = [timed(sc.equal, QUERY, own, g) for g, own in wrong]
        verdicts = dict(Counter(result.verdict for _, result in runs))
        report(f"false formula, {size} variables {verdicts}", [seconds for seconds, _ in runs])


def adjusting():
    for size in (10, 20, 100):
        cases = [problems.adjustment(Random(seed), size) for seed in range(15)]
        graphs = [problems.graph_text(names, directed, []) for names, directed, _ in cases]
        formulas = [f"sum_{{{z}}} {{ p(Y|X,{z}) p({z}) }}" for *_, z in cases]
        built = list(map(sc.Graph, graphs))
        ours = expect(
            "proved", (timed(sc.equal, QUERY, own, g) for own, g in zip(formulas, built, strict=True))
        )
        report(f"adjustment formula, {size} variables", ours)
        if find_spec("hiprof"):
            from hiprof import HPFalsifier

            edges = ("; ".join(part for part in graph.split("; ") if "->" in part) for graph in graphs)
            peers = [HPFalsifier(graph=own, treatments="X", outcomes="Y") for own in edges]
            report(
                "  hiprof",
                [timed(peer.check, own)[0] for peer, own in zip(peers, formulas, strict=True)],
                ours,
            )


def _antecedent(names, directed, bidirected):
    from antecedent import Admg, transport

    graph, selection = (
        Admg.from_edges(names, directed, bidirected),
        transport.advanced.SelectionDiagram("s", "t", names),
    )
    return timed(transport.advanced.identify_classical, graph, selection, outcomes=["Y"], treatments=["X"])[0]


def _antecedent_effect(names, directed, bidirected):
    from antecedent import Admg, AverageEffect, identify

    graph = Admg.from_edges(names, directed, bidirected)
    return timed(identify, graph=graph, query=AverageEffect("X", "Y"))[0]


def _y0(names, directed, bidirected):
    from y0.algorithm.identify import identify_outcomes
    from y0.dsl import Variable
    from y0.graph import NxMixedGraph

    graph = NxMixedGraph.from_str_edges(nodes=names, directed=directed, undirected=bidirected)
    return timed(identify_outcomes, graph, treatments=Variable("X"), outcomes=Variable("Y"))[0]


def _pyagrum(names, directed, bidirected):
    import pyagrum

    network = pyagrum.fastBN(";".join(f"{a}->{b}" for a, b in directed))
    model = pyagrum.CausalModel(
        network, [(f"U{number}", list(edge)) for number, edge in enumerate(bidirected)], True
    )
    return timed(pyagrum.CausalImpact, model, on="Y", doing="X")[0]


def raw():
    """A first call on a newly built graph, with the query as text."""
    peers = {
        "antecedent, identify_classical": (_antecedent, 500),
        "antecedent, identify": (_antecedent_effect, 500),
        "y0": (_y0, 100),
        "pyagrum": (_pyagrum, 10),
    }
    for size in (5, 10, 20, 100, 500):
        cases = [parts for parts, _ in identifiable(size, 21)]
        graphs = [sc.Graph(problems.graph_text(*parts)) for parts in cases]
        ours = [timed(sc.identify, QUERY, graph, raw=True)[0] for graph in graphs]
        report(f"identify(raw=True), {size} variables", ours)
        for name, (run, largest) in peers.items():
            if size <= largest and find_spec(name.partition(",")[0]):
                report(f"  {name}", [run(*parts) for parts in cases], ours)


def shortening():
    cases = rows("formula_sizes")
    runs = [timed(sc.identify, row["query"], sc.Graph(row["graph"])) for row in cases]
    report("identify, the size cases", expect("identified", runs))
    sizes = [
        (occurrences(result.formula), row["best_occurrences"])
        for (_, result), row in zip(runs, cases, strict=True)
    ]
    longer = sum(own > best for own, best in sizes)
    ours, best = map(sum, zip(*sizes, strict=True))
    print(f"  {ours} occurrences, peers {best}: {1 - ours / best:.1%} fewer, {longer} longer")
    for size in (8, 14, 20):
        made = (
            sc.Graph(problems.graph_text(*problems.all_ancestors(Random(seed), size)))
            for seed in count(10_000)
        )
        found = (
            (g, *timed(sc.identify, QUERY, g))
            for g in made
            if not any(True for _ in g.adjustment_sets("X", "Y"))
        )
        fresh = list(islice((own for own in found if own[2]), 40))
        short = sum(occurrences(result.formula) for *_, result in fresh)
        long = sum(occurrences(sc.identify(QUERY, g, raw=True).formula) for g, *_ in fresh)
        report(
            f"fresh, no adjustment set, {size} variables, {short} occurrences (raw {long})",
            [own[1] for own in fresh],
        )
    report(
        "identify, 500 variables",
        expect("identified", (timed(sc.identify, QUERY, g) for _, g in identifiable(500, 15))),
    )
    hard = [g for _, g in identifiable(500, 150) if not any(True for _ in g.adjustment_sets("X", "Y"))]
    report(
        f"  the {len(hard)} of 150 with no adjustment set",
        expect("identified", (timed(sc.identify, QUERY, g) for g in hard)),
    )


def evidence():
    proofs, witnesses = [], []
    for seed in range(1500):
        random = Random(seed)
        graph = generate.random_graph(
            random, 8, random.choice([0.3, 0.45, 0.6]), random.choice([0.1, 0.2, 0.3])
        )
        result = sc.identify(str(generate.random_term(random, generate.letters(8))), graph)
        (proofs if result else witnesses).append(timed(getattr, result, "steps" if result else "witness"))
    for label, runs in (("proofs", proofs), ("pairs of models", witnesses)):
        report(
            f"{len(runs)} {label}, 8 variables, {sum(own is None for _, own in runs)} not found",
            [own[0] for own in runs],
        )


def sources():
    for row in rows("several_sources", lambda row: row["n"] >= 8):
        seconds, result = timed(sc.identify, row["query"], sc.Graph(row["graph"]), row["given"])
        ratio = row["dosearch_seconds"] / seconds
        print(f"  {row['id']}: {result.verdict} in {1000 * seconds:.1f} ms, {ratio:.0f}x dosearch")
    for size in (12, 20):
        made = (problems.several_sources(Random(seed), size) for seed in range(100))
        runs = [timed(sc.identify, query, graph, given) for graph, query, given in made]
        report(
            f"{size} variables {dict(Counter(result.verdict for _, result in runs))}",
            [own[0] for own in runs],
        )


def commands():
    compileall.compile_dir(Path(sc.__file__).parent, quiet=1)  # as an installer does
    program = str(Path(sys.executable).with_name("symcausal"))
    lines = {
        "import sympy": [sys.executable, "-c", "import sympy"],
        "identify": [program, "identify", QUERY, "--graph", FRONT_DOOR],
        "check": [program, "check", str(EXAMPLES / "front_door.causal")],
    }
    times = {label: [] for label in lines}
    for _ in range(15):
        for label, line in lines.items():
            start = time.perf_counter()
            subprocess.run(line, check=True, capture_output=True)
            times[label].append(time.perf_counter() - start)
    for label, own in times.items():
        report(f"{label} ({median(own) / median(times['import sympy']):.2f} of import sympy), wall time", own)


SECTIONS = {
    own.__name__: own
    for own in (verifying, refuting, adjusting, raw, shortening, evidence, sources, commands)
}

if __name__ == "__main__":
    chosen = sys.argv[1:] or SECTIONS
    if len(chosen) > 1:
        for name in chosen:
            subprocess.run([sys.executable, "-m", __spec__.name, name], check=True)
    else:
        print(chosen[0], flush=True)
        sc.identify(QUERY, FRONT_DOOR)  # builds the grammars
        SECTIONS[chosen[0]]()
        print(f"  peak memory {peak_megabytes()} MB")
