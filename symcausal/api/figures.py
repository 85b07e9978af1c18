"""The pictures under a result in HTML: a hedge, an open path, or the cut graph of each rule in a proof."""

from symcausal.api.derivation import Derivation
from symcausal.api.equality import Equality
from symcausal.api.identification import Estimand
from symcausal.api.result import Result
from symcausal.base import limits
from symcausal.base.errors import listing
from symcausal.rules.catalog import title
from symcausal.write.graph_picture import Marks
from symcausal.write.html import condition_figure, figure, prose, side_by_side
from symcausal.write.latex import LatexPrinter
from symcausal.write.mathml import mathml


def figures(result: Result, steps: bool) -> str:
    drawn: list[str] = []
    if isinstance(result, Derivation):
        drawn = _cut_graphs(result)
    elif isinstance(result, Estimand):
        drawn = [_hedge(result), *_cut_graphs(result.proof if steps else None)]
    elif isinstance(result, Equality):
        drawn = [_open_path(result), *_cut_graphs(result.proof if steps or result._with_steps else None)]
    return side_by_side(drawn)


def _hedge(result: Estimand) -> str:
    graph, hedge = result.query.setting.graph, result.hedge
    if not hedge:
        return figure(graph, "the graph")
    larger, smaller = tuple(hedge["larger"]), tuple(hedge["smaller"])
    caption = f"the hedge: {listing(larger)} outlined, and {listing(smaller)} filled"
    return figure(graph, prose(caption), Marks(hedge=(larger, smaller)))


def _open_path(result: Equality) -> str:
    graph, obstacle = result.left.setting.graph, result._obstacle
    if not (obstacle and obstacle.path):
        return figure(graph, "the graph")
    caption = f"{prose(obstacle.headline)}<br>{prose(f'open path: {obstacle.path}')}"
    return condition_figure(graph, obstacle.condition, caption, obstacle.path)


def _cut_graphs(proof: Derivation | None) -> list[str]:
    if proof is None:
        return []
    graph, printer = proof.start.setting.graph, LatexPrinter(proof.start.names)
    ruled = [
        (number, step.rule, step.condition) for number, step in enumerate(proof._steps, 1) if step.condition
    ]
    return [
        condition_figure(
            graph, condition, f"step {number}, {title(rule)}: {mathml(printer.condition(condition))}"
        )
        for number, rule, condition in ruled[: limits.PROOF_FIGURES]
    ]
