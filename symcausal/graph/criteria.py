"""The kinds of set that can be searched for, with the reason why a set fails or none exists."""

from collections.abc import Callable
from functools import partial
from itertools import product
from typing import NamedTuple

from symcausal.expr.names import quoted
from symcausal.expr.nodes import Independence
from symcausal.graph.adjustment import on_causal_paths, proper_back_door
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
    uses_selection: bool = False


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


def _separator_obstacle(
    graph: MixedGraph, xs: int, ys: int, include: int, exclude: int, given: int = 0
) -> Fault:
    # If any allowed set separates, then the allowed ancestors do.
    best = (
        mask_of(closure(graph.parent_lists, members(xs | ys | include | given)))
        & usable(graph, xs, ys, exclude)
        | given
    )
    reason = "a path is open even given every allowed ancestor"
    fault = _latent(graph, include) or _open(graph, xs, ys, best, reason) or Fault("no set is allowed")
    return Fault("they are adjacent", fault.path) if fault.path and len(fault.path.arrows) == 1 else fault


def _forbidden(graph: MixedGraph, xs: int, ys: int, zs: int) -> Fault | None:
    return _one_of(graph, zs & on_causal_paths(graph, xs, ys), "is on a causal path") or _one_of(
        graph, zs & proper_back_door(graph, xs, ys)[1], "descends from a variable on a causal path"
    )


class _Variant(NamedTuple):
    """A kind of adjustment, as separation of `sources` from the outcomes in a cut graph."""

    graph: MixedGraph
    sources: int
    forbidden: int
    why_forbidden: Callable[[int], Fault | None]
    path: str  # what kind of path must be blocked
    given: int = 0
    fault: Fault | None = None  # that no set can mend


def _total(graph: MixedGraph, xs: int, ys: int) -> _Variant:
    back_door, forbidden = proper_back_door(graph, xs, ys)
    return _Variant(back_door, xs, forbidden, partial(_forbidden, graph, xs, ys), "a non-causal path")


def _direct(graph: MixedGraph, xs: int, ys: int) -> _Variant:
    """The single-door criterion of Pearl."""
    cut = graph.without(product(graph.names_in(xs), graph.names_in(ys)))
    below = graph.descendants(ys)
    reason = "descends from the outcome"
    return _Variant(cut, xs, below, lambda zs: _one_of(graph, zs & below, reason), "an indirect path")


def _population(graph: MixedGraph, xs: int, ys: int) -> _Variant:
    """The set also separates the outcomes from selection (Correa, Tian and Bareinboim 2018)."""
    return _total(graph, xs, ys)._replace(sources=xs | graph.mask(graph.notes.selected))


def _sample(graph: MixedGraph, xs: int, ys: int) -> _Variant:
    """With the covariates' distribution from the sample too, selection must not bear on the outcomes."""
    variant, selected = _total(graph, xs, ys), graph.mask(graph.notes.selected)
    fault = _open(
        variant.graph, selected, ys, 0, "selection depends on the outcome other than through the effect"
    )
    return variant._replace(given=selected, fault=fault)


class _Adjustment(NamedTuple):
    variant_of: Callable[[MixedGraph, int, int], _Variant]

    def search(self, graph: MixedGraph, xs: int, ys: int, include: int, exclude: int) -> Cuts:
        cut, sources, forbidden, _, _, given, fault = self.variant_of(graph, xs, ys)
        return (
            Cuts.impossible() if fault else separators(cut, sources, ys, include, exclude | forbidden, given)
        )

    def fault(self, graph: MixedGraph, xs: int, ys: int, zs: int) -> Fault | None:
        variant = self.variant_of(graph, xs, ys)
        found = _latent(graph, zs) or variant.why_forbidden(zs) or variant.fault
        return found or _open(
            variant.graph, variant.sources, ys, zs | variant.given, f"{variant.path} is open"
        )

    def obstacle(self, graph: MixedGraph, xs: int, ys: int, include: int, exclude: int) -> Fault:
        cut, sources, forbidden, why_forbidden, path, given, fault = self.variant_of(graph, xs, ys)
        if found := why_forbidden(include) or fault:
            return found
        found = _separator_obstacle(cut, sources, ys, include, exclude | forbidden, given)
        return Fault(f"{path} is open even given every allowed ancestor", found.path) if found.path else found

    def criterion(self, relation: str, uses_selection: bool = False) -> Criterion:
        return Criterion("adjustment set", relation, self.search, self.fault, self.obstacle, uses_selection)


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
    "separator": Criterion("separator", "of {} and {}", separators, _separator_fault, _separator_obstacle),
    "front-door set": Criterion(
        "front-door set", _EFFECT, front_door_sets, _front_door_fault, _front_door_obstacle
    ),
    "adjustment set": _Adjustment(_total).criterion(_EFFECT),
    "direct": _Adjustment(_direct).criterion("for the direct effect of {} on {}"),
    "sample": _Adjustment(_sample).criterion(f"{_EFFECT} from the selected sample alone", True),
    "population": _Adjustment(_population).criterion(
        f"{_EFFECT} from the selected sample and the set's population shares", True
    ),
}
