"""Every path between two sets, and what each triple on a path does to it."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from symcausal.expr.names import quoted
from symcausal.graph.effort import Effort
from symcausal.graph.mixed import MixedGraph
from symcausal.graph.separation import Path


class Triple(NamedTuple):
    path: Path
    kind: str  # chain, fork or collider
    is_open: bool
    reason: str


def given_descendants(graph: MixedGraph, given: Collection[str]) -> dict[str, str]:
    """For each variable that is given or has a given descendant, the nearest such."""
    nearest = {name: name for name in given}
    queue = list(nearest)
    for name in queue:
        for parent in map(graph.names.__getitem__, graph.parent_lists[graph.index[name]]):
            if parent not in nearest:
                nearest[parent] = nearest[name]
                queue.append(parent)
    return nearest


def triples(path: Path, nearest_given: Mapping[str, str]) -> tuple[Triple, ...]:
    """`nearest_given` comes from `given_descendants`. An end of a bidirected edge counts as an arrowhead."""
    found = []
    for start, middle in enumerate(path.variables[1:-1]):
        before, after = arrows = path.arrows[start : start + 2]
        kind = ("fork", "chain", "collider")[before.endswith(">") + after.startswith("<")]
        below = nearest_given.get(middle)
        if below == middle:
            is_open, reason = kind == "collider", f"{quoted(middle)} is given"
        elif kind != "collider":
            is_open, reason = True, f"{quoted(middle)} is not given"
        elif below:
            is_open, reason = True, f"{quoted(below)}, a descendant of {quoted(middle)}, is given"
        else:
            is_open, reason = False, f"neither {quoted(middle)} nor any descendant of it is given"
        found.append(Triple(Path(path.variables[start : start + 3], arrows), kind, is_open, reason))
    return tuple(found)


def all_paths(graph: MixedGraph, xs: Collection[int], ys: Collection[int], effort: Effort) -> Iterator[Path]:
    """The paths that meet `xs` and `ys` only at their ends, lazily. No step is taken into a dead end."""
    kinds = (graph.child_lists, "->"), (graph.parent_lists, "<-"), (graph.sibling_lists, "<->")
    steps = [[(to, arrow) for lists, arrow in kinds for to in lists[at]] for at in range(len(graph.names))]
    used = set(xs)

    def onward(variable: int, is_known_to_lead_on: bool) -> list[tuple[int, str]]:
        """The steps from which `ys` can still be reached, the nearest last."""
        effort.spend(10 + len(steps[variable]), "a path")
        free = [step for step in steps[variable] if step[0] not in used]
        if len(free) == 1 and is_known_to_lead_on:
            return free
        queue = sorted(ys)
        rank = {end: place for place, end in enumerate(queue)}
        for reached in queue:
            for following, _ in steps[reached]:
                if following not in rank and following not in used:
                    rank[following] = len(rank)
                    queue.append(following)
        effort.spend(3 * len(queue) + sum(len(steps[reached]) for reached in queue), "a path")
        return sorted((step for step in free if step[0] in rank), key=lambda step: rank[step[0]])[::-1]

    for start in sorted(xs):
        trail = [(start, "", onward(start, False))]
        while trail:
            if not trail[-1][2]:
                used.discard(trail.pop()[0])
                continue
            variable, arrow = trail[-1][2].pop()
            if variable in ys:
                variables, arrows, _ = zip(*trail, (variable, arrow, []), strict=True)
                names = tuple(graph.names[on] for on in variables)
                # Each of its triples will be explained.
                effort.spend(120 * len(names) + sum(map(len, names)), "a path")
                yield Path(names, arrows[1:])
            else:
                used.add(variable)
                trail.append((variable, arrow, onward(variable, True)))
        used.add(start)


def directed_path(graph: MixedGraph, xs: Collection[int], ys: Collection[int], avoiding: int) -> Path | None:
    """A shortest directed path from `xs` to `ys` with no variable of `avoiding` on it."""
    queue = sorted(xs)
    came_from: dict[int, int | None] = dict.fromkeys(queue)
    for variable in queue:
        if variable in ys:
            trail = [variable]
            while (parent := came_from[trail[-1]]) is not None:
                trail.append(parent)
            return Path(tuple(graph.names[on] for on in reversed(trail)), ("->",) * (len(trail) - 1))
        for child in graph.child_lists[variable]:
            if child not in came_from and not avoiding >> child & 1:
                came_from[child] = variable
                queue.append(child)
    return None
