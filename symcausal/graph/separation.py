"""d-separation in mixed graphs and their cut graphs, with an open path as evidence."""

from collections.abc import Iterator
from typing import NamedTuple

from symcausal.expr.names import quoted
from symcausal.expr.nodes import Independence
from symcausal.graph.mixed import MixedGraph, members, neighbours


class Path(NamedTuple):
    variables: tuple[str, ...]
    arrows: tuple[str, ...]

    def __str__(self) -> str:
        steps = zip(self.arrows, self.variables[1:], strict=True)
        return quoted(self.variables[0]) + "".join(f" {arrow} {quoted(name)}" for arrow, name in steps)


def connected(
    graph: MixedGraph, xs: int, given: int, cut_into: int = 0, cut_out_of: int = 0, goal: int = 0
) -> int:
    """The variables that an open path from `xs` reaches. The search ends early on meeting `goal`."""
    parents, children, siblings = graph.parents, graph.children, graph.siblings
    at_tail = new_at_tail = xs
    at_head = new_at_head = 0
    while (new_at_tail or new_at_head) and not (at_tail | at_head) & goal:
        going_up = ((new_at_tail & ~given) | (new_at_head & given)) & ~cut_into
        going_down = (new_at_tail | new_at_head) & ~given & ~cut_out_of
        new_at_tail = neighbours(parents, going_up) & ~cut_out_of & ~at_tail
        new_at_head = (
            (neighbours(children, going_down) | neighbours(siblings, going_up)) & ~cut_into & ~at_head
        )
        at_tail |= new_at_tail
        at_head |= new_at_head
    return (at_tail | at_head) & ~given & ~xs


def separated(
    graph: MixedGraph, xs: int, ys: int, given: int, cut_into: int = 0, cut_out_of: int = 0
) -> bool:
    return not connected(graph, xs, given, cut_into, cut_out_of, goal=ys) & ys


def holds(graph: MixedGraph, claim: Independence) -> bool:
    return separated(graph, *map(graph.mask, claim))


def open_path(graph: MixedGraph, claim: Independence) -> Path | None:
    """A shortest path from `claim.y` to `claim.x` that is open, or None if the claim holds."""
    if claim.cut_into or claim.cut_out_of:
        graph = graph.cut(graph.mask(claim.cut_into), graph.mask(claim.cut_out_of))
    xs, ys, given = map(graph.mask, claim[:3])
    open_colliders = graph.ancestors(given)

    def moves(variable: int, at_head: bool) -> Iterator[tuple[int, str]]:
        observed = given >> variable & 1
        if not observed:
            yield from ((child, "->") for child in members(graph.children[variable]))
        if open_colliders >> variable & 1 if at_head else not observed:
            yield from ((parent, "<-") for parent in members(graph.parents[variable]))
            yield from ((sibling, "<->") for sibling in members(graph.siblings[variable]))

    # A shortest open walk repeats no variable, so breadth-first search gives a path.
    queue = [(start, False) for start in members(ys)]
    came_from: dict[tuple[int, bool], tuple[tuple[int, bool], str] | None] = dict.fromkeys(queue)
    for state in queue:
        if xs >> state[0] & 1:
            variables, arrows = [graph.names[state[0]]], []
            while (link := came_from[state]) is not None:
                state, arrow = link
                variables.append(graph.names[state[0]])
                arrows.append(arrow)
            return Path(tuple(reversed(variables)), tuple(reversed(arrows)))
        for target, arrow in moves(*state):
            following = (target, arrow != "<-")
            if following not in came_from:
                came_from[following] = (state, arrow)
                queue.append(following)
    return None
