"""The three kinds of set that can be searched for, with the reason why a set fails or none exists."""

from collections.abc import Callable
from typing import NamedTuple

from symcausal.expr.names import quoted
from symcausal.expr.nodes import Independence
from symcausal.graph.adjustment import adjustment_sets, on_causal_paths, proper_back_door
from symcausal.graph.cuts import Cuts
from symcausal.graph.front_door import front_door_sets
from symcausal.graph.mixed import MixedGraph, closure, mask_of, members
from symcausal.graph.paths import directed_path
from symcausal.graph.separation import Path, connected, open_path
from symcausal.graph.separators import separators, usable


class Fault(NamedTuple):
    reason: str
    path: Path | None = None

    def __str__(self) -> str:
        return f"{self.reason}: {self.path}" if self.path else self.reason


class Criterion(NamedTuple):
    """Each function takes the graph, then the exposures and the outcomes."""

    name: str
    relation: str
    search: Callable[[MixedGraph, int, int, int, int], Cuts]  # and what to include and to exclude
    fault: Callable[[MixedGraph, int, int, int], Fault | None]  # and the set to test
    obstacle: Callable[[MixedGraph, int, int, int, int], Fault]  # as `search`, once that has found nothing


def _open(graph: MixedGraph, xs: int, ys: int, given: int, reason: str, cut_out_of: int = 0) -> Fault | None:
    names = graph.names_in
    path = open_path(graph, Independence(names(ys), names(xs), names(given), (), names(cut_out_of)))
    return path and Fault(reason, path)


def _one_of(graph: MixedGraph, variables: int, reason: str) -> Fault | None:
    return Fault(f"{quoted(graph.names_in(variables)[0])} {reason}") if variables else None


def _latent(graph: MixedGraph, zs: int) -> Fault | None:
    return _one_of(graph, zs & graph.latent, "is latent")


def _separator_fault(graph: MixedGraph, xs: int, ys: int, zs: int) -> Fault | None:
    return _latent(graph, zs) or _open(graph, xs, ys, zs, "a path is open")


def _separator_obstacle(graph: MixedGraph, xs: int, ys: int, include: int, exclude: int) -> Fault:
    # If any allowed set separates, then the allowed ancestors do.
    best = mask_of(closure(graph.parent_lists, members(xs | ys | include))) & usable(graph, xs, ys, exclude)
    reason = "a path is open even given every allowed ancestor"
    fault = _latent(graph, include) or _open(graph, xs, ys, best, reason) or Fault("no set is allowed")
    return Fault("they are adjacent", fault.path) if fault.path and len(fault.path.arrows) == 1 else fault


def _forbidden(graph: MixedGraph, xs: int, ys: int, zs: int) -> Fault | None:
    return _one_of(graph, zs & on_causal_paths(graph, xs, ys), "is on a causal path") or _one_of(
        graph, zs & proper_back_door(graph, xs, ys)[1], "descends from a variable on a causal path"
    )


def _adjustment_fault(graph: MixedGraph, xs: int, ys: int, zs: int) -> Fault | None:
    back_door = proper_back_door(graph, xs, ys)[0]
    return (
        _latent(graph, zs)
        or _forbidden(graph, xs, ys, zs)
        or _open(back_door, xs, ys, zs, "a non-causal path is open")
    )


def _adjustment_obstacle(graph: MixedGraph, xs: int, ys: int, include: int, exclude: int) -> Fault:
    back_door, forbidden = proper_back_door(graph, xs, ys)
    fault = _forbidden(graph, xs, ys, include) or _separator_obstacle(
        back_door, xs, ys, include, exclude | forbidden
    )
    if fault.path:
        return Fault("a non-causal path is open even given every allowed ancestor", fault.path)
    return fault


def _unmet(graph: MixedGraph, xs: int, ys: int, zs: int, reason: str) -> Fault | None:
    path = directed_path(graph, set(members(xs)), set(members(ys)), avoiding=zs)
    return path and Fault(reason, path)


def _confounded_with_exposure(graph: MixedGraph, xs: int, zs: int) -> Fault | None:
    return _open(graph, xs, zs, 0, "a back-door path from the exposure is open", cut_out_of=xs)


def _front_door_fault(graph: MixedGraph, xs: int, ys: int, zs: int) -> Fault | None:
    return (
        _latent(graph, zs)
        or _unmet(graph, xs, ys, zs, "a directed path avoids it")
        or _confounded_with_exposure(graph, xs, zs)
        or _open(
            graph, zs, ys, xs, "a back-door path to the outcome is open given the exposure", cut_out_of=zs
        )
    )


def _front_door_obstacle(graph: MixedGraph, xs: int, ys: int, include: int, exclude: int) -> Fault:
    allowed = usable(graph, xs, ys, exclude)
    unconfounded = allowed & ~connected(graph, xs, 0, cut_out_of=xs)
    return (
        _latent(graph, include)
        or _confounded_with_exposure(graph, xs, include)
        or _unmet(graph, xs, ys, allowed, "a directed path has no allowed variable on it")
        or _unmet(
            graph,
            xs,
            ys,
            unconfounded,
            "each allowed variable on a directed path is confounded with the exposure",
        )
        or Fault("each allowed set that meets the directed paths has an open back-door path to the outcome")
    )


_EFFECT = "for the effect of {} on {}"
CRITERIA = {
    criterion.name: criterion
    for criterion in (
        Criterion("separator", "of {} and {}", separators, _separator_fault, _separator_obstacle),
        Criterion("adjustment set", _EFFECT, adjustment_sets, _adjustment_fault, _adjustment_obstacle),
        Criterion("front-door set", _EFFECT, front_door_sets, _front_door_fault, _front_door_obstacle),
    )
}
