"""The verdict on one relation."""

from collections.abc import Sequence

from symcausal.checker.chains import CheckedStep
from symcausal.checker.claims import Link
from symcausal.expr.names import Names
from symcausal.expr.printer import describe
from symcausal.kernel.setting import Setting
from symcausal.rules.steps import Step
from symcausal.write.document import Block, ChainRow, Equations, Figure, Line, Ruling, joined
from symcausal.write.views.declared import assumed
from symcausal.write.views.proofs import cut_graph, proof_figures, proof_of
from symcausal.write.views.steps import diagnose, evidence, need_remarks, sign_of

_NO_CHAIN = "the normal forms agree, but no chain of named rules was found"


def equality_document(
    step: CheckedStep,
    link: Link,
    setting: Setting,
    names: Names,
    proof: Sequence[Step] | None,
    wants_proof: bool,
) -> list[Block]:
    decision, obstacle, found = step.decision, step.obstacle, diagnose(step)
    graph, stated = setting.graph, {describe(claim): claim for claim in setting.assumptions}
    used = [[assumed(stated.get(text), text, names)] for text in step.assumptions]
    remarks: list[Line] = [["assuming: ", *joined("; ", used)]] if used else []
    if wants_proof and proof is None:
        remarks.append(_NO_CHAIN if link.relation == "=" else "only an equation gets a chain of named rules")
    remarks += [f"limit: {decision.limit}"] * bool(decision.limit)
    remarks += [obstacle.headline] if obstacle and obstacle.headline else []
    remarks += [*(found.lines if found else ()), *need_remarks(step, names)]
    left, right = link.shown or (link.left, link.right)
    claim = Equations(left, [ChainRow(sign_of(link), right)], names)
    chain, first = (None, 1) if proof is None else proof_of(claim, link.left, proof)
    ruling = Ruling(
        decision.verdict,
        claim,
        remarks,
        [] if wants_proof else evidence(step, link, names),
        chain,
    )
    figures = [Figure(graph, "the graph")] if graph else []
    if obstacle and obstacle.path:
        figures = cut_graph(graph, obstacle.condition, f"open path: {obstacle.path}", obstacle.path)
    return [ruling, *figures, *proof_figures(graph, proof or (), names, first)]
