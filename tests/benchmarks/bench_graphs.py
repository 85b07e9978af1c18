"""Speed and memory of graph questions: `python -m tests.benchmarks.bench_graphs`, on Linux.

Times are process time, the best of three. ciflypy and pgmpy are used if they are installed.
"""

import random
import signal
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from itertools import combinations, islice, pairwise, product
from pathlib import Path

import networkx as nx

from symcausal import Graph
from symcausal.graph.mixed import MixedGraph
from tests.benchmarks.measuring import least, timed

PATIENCE = 3  # seconds for one batch of queries: on deep graphs, networkx can take minutes
BAYES_BALL = """
EDGES --> <--
SETS X, Z
START <-- AT X
OUTPUT ...
--> | <-- | current in Z
... | ... | current not in Z
"""
LOADER = """
import re, sys, time
start = time.process_time()
import symcausal
graph = symcausal.Graph.read(sys.argv[1])
graph.separated(graph.variables[0], graph.variables[-1]).path
print(time.process_time() - start, re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def answers_in_time(run):
    def give_up(*_):
        raise TimeoutError

    signal.signal(signal.SIGALRM, give_up)
    signal.setitimer(signal.ITIMER_REAL, PATIENCE)
    try:
        return run()
    except TimeoutError:
        return None
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def random_edges(rng, size, window):
    """Two parents for each variable, among the `window` before it. A small window makes a deep graph."""
    return [
        (parent, child)
        for child in range(2, size)
        for parent in rng.sample(range(max(0, child - window), child), 2)
    ]


def as_graph(size, edges):
    return Graph(MixedGraph([f"V{number}" for number in range(size)], [(f"V{a}", f"V{b}") for a, b in edges]))


def random_queries(rng, size, count):
    return [(x, y, given) for x, y, *given in (rng.sample(range(size), 5) for _ in range(count))]


def separated_queries(rng, size, count, edges):
    """A variable and an earlier one, given the later one's parents: no search can stop early."""
    parents = {}
    for parent, child in edges:
        parents.setdefault(child, []).append(parent)
    later = (rng.randrange(size // 2, size) for _ in range(count))
    return [(x, rng.choice([y for y in range(x) if y not in parents[x]]), parents[x]) for x in later]


def compare_separation(size, edges, queries):
    """Queries a second for each program, with its graph already built. They must agree."""
    graph, dag = as_graph(size, edges), nx.DiGraph(edges)
    dag.add_nodes_from(range(size))
    named = [(f"V{x}", f"V{y}", [f"V{z}" for z in given]) for x, y, given in queries]
    runs = [
        lambda: [bool(graph.separated(*query)) for query in named],
        lambda: [nx.is_d_separator(dag, x, y, set(given)) for x, y, given in queries],
    ]
    if find_spec("ciflypy"):
        import ciflypy

        table = ciflypy.Ruletable(BAYES_BALL, table_as_string=True)
        built = ciflypy.Graph({"-->": edges}, table)
        runs.append(lambda: [y not in ciflypy.reach(built, {"X": x, "Z": z}, table) for x, y, z in queries])
    answers = list(map(answers_in_time, runs))
    assert all(own in (answers[0], None) for own in answers)
    return [own and len(queries) / least(run) for own, run in zip(answers, runs, strict=True)]


def separation():
    print(
        "\nSeparation, queries a second\nvariables  graph    queries     symcausal  networkx  ratio   ciflypy"
    )
    for size, (shape, window) in product((200, 2_000, 20_000), (("shallow", 10**9), ("deep", 20))):
        rng = random.Random(size)
        edges, count = random_edges(rng, size, window), max(20, 40_000 // size)
        for kind, queries in (
            ("random", random_queries(rng, size, count)),
            ("separated", separated_queries(rng, size, count, edges)),
        ):
            ours, theirs, *cifly = compare_separation(size, edges, queries)
            rust = f"{cifly[0]:9,.0f}" if cifly else "   absent"
            peer = f"{theirs:9,.0f} {ours / theirs:6.1f}" if theirs else f"{'gave up':>9} {'':6}"
            print(f"{size:9,}  {shape:7}  {kind:9} {ours:11,.0f} {peer} {rust}")


def dense_layers():
    print("\nSeparation in fully joined layers of 30, first from last given the second")
    print("    edges      ms  ns an edge")
    for depth in (10, 100, 1_000):
        layers = [range(30 * layer, 30 * layer + 30) for layer in range(depth)]
        edges = [edge for above, below in pairwise(layers) for edge in product(above, below)]
        graph = as_graph(30 * depth, edges)
        query = "V0", f"V{30 * depth - 1}", [f"V{number}" for number in layers[1]]
        assert graph.separated(*query)
        taken = least(lambda graph=graph, query=query: graph.separated(*query))
        print(f"{len(edges):9,} {taken * 1e3:7.2f} {taken / len(edges) * 1e9:11.0f}")


def loading():
    size = 20_000
    edges = random_edges(random.Random(1), size, size)
    graph = as_graph(size, edges)
    placed = graph.to_dagitty().replace(
        "{", "{\n" + "\n".join(f'V{n} [pos="{n},1.5"]' for n in range(size)), 1
    )
    formulas = (f"V{child} ~ V{a} + V{b}" for (a, child), (b, _) in zip(edges[::2], edges[1::2], strict=True))
    texts = {
        "text": str(graph),
        "dagitty": graph.to_dagitty(),
        "dagitty, positions": Graph(placed).to_dagitty(),
        "DOT": graph.to_dot(),
        "mermaid": graph.to_mermaid(),
        "dagify": "dagify(" + ",\n".join(formulas) + ")",
        "CSV": "from,to\n" + "\n".join(f"V{a},V{b}" for a, b in edges),
    }
    print(f"\nA new process loads {size:,} variables and {len(edges):,} edges, and finds one open path")
    with tempfile.TemporaryDirectory() as folder:
        for name, text in texts.items():
            path = Path(folder, "graph")
            path.write_text(text)
            runs = [subprocess.check_output([sys.executable, "-c", LOADER, path]).split() for _ in range(3)]
            taken, kilobytes = min(tuple(map(float, run)) for run in runs)
            print(f"{name:20} {taken:5.2f} s {kilobytes / 1024:5.0f} MB")


def adjustment():
    times = []
    for seed in range(60):
        rng = random.Random(seed)
        edges = random_edges(rng, 198, rng.choice([20, 60, 198]))
        edges += [(parent, end) for end in (198, 199) for parent in rng.sample(range(100, 198), 6)]
        graph = as_graph(200, [*edges, (198, 199)])

        def first_hundred(graph=graph):
            return list(islice(graph.adjustment_sets("V198", "V199"), 100))

        if len(first_hundred()) == 100:
            times.append(least(first_hundred))
    times.sort()
    print(f"\nFirst 100 minimal adjustment sets, on {len(times)} graphs of 200 variables that have so many")
    print(f"median {times[len(times) // 2] * 1e3:.0f} ms, slowest {times[-1] * 1e3:.0f} ms")


def published_files():
    if not (pgmpy := find_spec("pgmpy")):
        print("\npgmpy is absent, so its dagitty files weren't read")
        return
    paths = sorted(Path(pgmpy.origin).parent.glob("utils/example_models/*.txt"))
    for path in paths:
        graph = Graph(path)
        arrows = path.read_text("utf-8").count("->")
        assert len(graph.diagram.directed) + len(graph.diagram.bidirected) == arrows, path.name
        assert Graph(graph.to_dagitty()) == graph and graph.to_svg()
    print(f"\nAll {len(paths)} of pgmpy's dagitty files load with every edge, write back and draw")


def fewest_edges():
    print("\nFewest edges after hiding two variables, on 20 random DAGs of each size")
    for size in (4, 5, 6, 8):
        rng = random.Random(size)
        pairs = list(combinations(range(size + 2), 2))
        graphs = [as_graph(size + 2, [pair for pair in pairs if rng.random() < 0.35]) for _ in range(20)]
        proved = sum(graph.fewest_edges(rng.sample(graph.variables, size)).is_fewest for graph in graphs)
        print(f"{size} variables kept: {proved} proved smallest")


def large_classes():
    def graph(size, density, confounding=0.0):
        rng, pairs = random.Random(1), list(combinations([f"V{number}" for number in range(size)], 2))
        edges = [pair for pair in pairs if rng.random() < density]
        return Graph(edges + [(*pair, "<->") for pair in pairs if rng.random() < confounding])

    print(
        f"\ncpdag of a complete graph on 200 variables: {timed(lambda: str(graph(200, 1).cpdag()))[0]:.2f} s"
    )
    for shape in ((1, 0), (0.1, 0), (0.03, 0.01), (0.3, 0.05)):
        seconds, _ = timed(graph(150, *shape).fewest_edges)
        print(f"fewest-edges on 150 variables, with these shares of -> and <->: {shape} {seconds:.2f} s")


if __name__ == "__main__":
    for part in (separation, dense_layers, loading, adjustment, fewest_edges, large_classes, published_files):
        part()
