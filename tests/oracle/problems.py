"""Random identification problems of any size, as text."""

from itertools import combinations


def graph_text(names, directed, bidirected):
    return "; ".join(
        [*names, *(f"{a} -> {b}" for a, b in directed), *(f"{a} <-> {b}" for a, b in bidirected)]
    )


def all_ancestors(random, size, confounded=0.4):
    """Every variable leads to Y, by 1.5 directed edges a variable. X is somewhere in the first half."""
    names = [f"V{number}" for number in range(size - 1)] + ["Y"]
    names[random.randrange(size // 2)] = "X"
    directed = {(own, random.randrange(own + 1, size)): None for own in range(size - 1)}
    bidirected = {}
    for edges, count in (
        (directed, min(size * 3 // 2, size * (size - 1) // 2)),
        (bidirected, int(size * confounded)),
    ):
        while len(edges) < count:
            edges[tuple(sorted(random.sample(range(size), 2)))] = None
    return names, *([(names[a], names[b]) for a, b in edges] for edges in (directed, bidirected))


def adjustment(random, size):
    """A graph in which all other variables come before X, and the formula that adjusts for them."""
    covariates = [f"Z{number}" for number in range(size - 2)]
    directed = [(own, end) for own in covariates for end in "XY" if random.random() < 0.5] + [("X", "Y")]
    directed += [(random.choice(covariates[:place]), own) for place, own in enumerate(covariates) if place]
    return [*covariates, "X", "Y"], directed, ",".join(covariates)


def several_sources(random, size):
    """A graph, a query, and two or three sources that measure some variables, perhaps in a trial."""
    names = [f"V{number}" for number in range(size)]
    pairs = list(combinations(names, 2))
    directed = random.sample(pairs, min(len(pairs), size * 3 // 2))
    graph = graph_text(names, directed, random.sample(pairs, random.randint(0, max(2, size // 3 + 1))))
    cause, effect = random.choice(directed)
    effect = random.choice([effect, *(child for parent, child in directed if parent == effect)])
    others = [name for name in names if name not in (cause, effect)]
    query = f"P({effect}|do({cause}){',' + random.choice(others) if random.random() < 0.25 else ''})"
    sources = []
    for _ in range(random.randint(2, 3)):
        shuffled = random.sample(names, size)
        actions, conditions = (
            random.choice([0, 0, 1, 1, 2]),
            random.choice([0, 0, 1, 1, 2] if size > 4 else [0, 1]),
        )
        do, given, rest = (
            shuffled[:actions],
            shuffled[actions:][:conditions],
            shuffled[actions + conditions :],
        )
        measured = rest[: random.randint(max(1, len(rest) // 2), len(rest))]
        after_bar = [f"do({','.join(do)})"] * bool(do) + given
        sources.append(f"P({','.join(measured)}{'|' * bool(after_bar)}{','.join(after_bar)})")
    return graph, query.lower().replace("p(", "P("), [own.lower().replace("p(", "P(") for own in sources]
