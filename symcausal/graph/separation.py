"""d-separation in mixed graphs and their cut graphs, with an open path as evidence."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

from symcausal.expr.names import quoted
from symcausal.expr.nodes import Independence
from symcausal.graph.mixed import MixedGraph, closure, members, neighbours


class Path(NamedTuple):
    variables: tuple[str, ...]
    arrows: tuple[str, ...]

    def __str__(self) -> str:
        steps = zip(self.arrows, self.variables[1:], strict=True)
        return quoted(self.variables[0]) + "".join(f" {arrow} {quoted(name)}" for arrow, name in steps)


class Adjacency(Protocol):
    """A graph as `connected` sees it, so that a search can pass one that it is still building."""

    @property
    def parents(self) -> Sequence[int]: ...
    @property
    def children(self) -> Sequence[int]: ...
    @property
    def siblings(self) -> Sequence[int]: ...


def connected(
    graph: Adjacency, xs: int, given: int, cut_into: int = 0, cut_out_of: int = 0, goal: int = 0
) -> int:
    """The variables that an open path from `xs` reaches. The search ends early on meeting `goal`."""
    at_tail, at_head = _reached(graph, xs, given, cut_into, cut_out_of, goal)
    return (at_tail | at_head) & ~given & ~xs


def boundary(graph: Adjacency, xs: int, given: int, cut_into: int = 0) -> int:
    """Those of `given` that an open path from `xs` reaches, when all the others are given."""
    at_tail, at_head = _reached(graph, xs, given, cut_into, 0, 0)
    return (at_tail | at_head) & given & ~xs


def exchangeable(graph: Adjacency, outcomes: int, do: int, given: int) -> int:
    """The observations that rule 2 makes actions of: those that no open path from an outcome points into."""
    return given and given & ~_reached(graph, outcomes, do | given, do, 0, 0)[1]


def _reached(
    graph: Adjacency, xs: int, given: int, cut_into: int, cut_out_of: int, goal: int
) -> tuple[int, int]:
    """The variables that open walks enter against an arrow, and those that they enter along one."""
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
    return at_tail, at_head


def separated(
    graph: MixedGraph, xs: int, ys: int, given: int, cut_into: int = 0, cut_out_of: int = 0
) -> bool:
    if cut_into or cut_out_of:
        return not connected(graph, xs, given, cut_into, cut_out_of, goal=ys) & ys
    return lists_separated(graph, members(xs & ~given), members(ys & ~given & ~xs), members(given))


def lists_separated(graph: MixedGraph, xs: Sequence[int], ys: Sequence[int], given: Sequence[int]) -> bool:
    """`separated` for three disjoint lists, visiting each of their ancestors at most once.

    Among those ancestors, without the arrows out of `given`, d-connection is plain connection. So a colour
    spreads upward from `xs`, one from `ys` and one from each given variable, and colours that meet are
    merged.
    """
    causes = graph.cause_lists
    colours = [0] * len(causes)
    for variable in xs:
        colours[variable] = 1
    for variable in ys:
        colours[variable] = 2
    for colour, variable in enumerate(given, 3):
        colours[variable] = -colour  # negative: nothing spreads into it
    merged_into = list(range(len(given) + 3))
    queue = [*xs, *ys, *given]
    for variable in queue:
        colour = abs(colours[variable])
        for cause in causes[variable]:
            other = colours[cause]
            if not other:
                colours[cause] = colour
                queue.append(cause)
            elif other != colour and other > 0:
                while colour != merged_into[colour]:
                    merged_into[colour] = colour = merged_into[merged_into[colour]]
                while other != merged_into[other]:
                    merged_into[other] = other = merged_into[merged_into[other]]
                if colour < other:
                    merged_into[other] = colour
                else:
                    merged_into[colour] = other
                if merged_into[2] == 1:
                    return False
    return True


def holds(graph: MixedGraph, claim: Independence) -> bool:
    return separated(graph, *map(graph.mask, claim))


def open_path(graph: MixedGraph, claim: Independence) -> Path | None:
    """A shortest path from `claim.y` to `claim.x` that is open, or None if the claim holds."""
    if claim.cut_into or claim.cut_out_of:
        graph = graph.cut(graph.mask(claim.cut_into), graph.mask(claim.cut_out_of))
    xs, ys, given = ({graph.index[name] for name in names} for names in claim[:3])
    open_colliders = closure(graph.parent_lists, given)

    def moves(variable: int, at_head: bool) -> Iterator[tuple[int, str]]:
        observed = variable in given
        if not observed:
            yield from ((child, "->") for child in graph.child_lists[variable])
        if variable in open_colliders if at_head else not observed:
            yield from ((parent, "<-") for parent in graph.parent_lists[variable])
            yield from ((sibling, "<->") for sibling in graph.sibling_lists[variable])

    # A shortest open walk repeats no variable, so breadth-first search gives a path.
    queue = [(start, False) for start in sorted(ys)]
    came_from: dict[tuple[int, bool], tuple[tuple[int, bool], str] | None] = dict.fromkeys(queue)
    for state in queue:
        if state[0] in xs:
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
