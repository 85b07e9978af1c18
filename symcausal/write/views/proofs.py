"""Chains of named rules."""

from collections.abc import Iterable, Sequence

from symcausal.base import limits
from symcausal.checker.claims import Shown
from symcausal.expr.names import Names
from symcausal.expr.nodes import INTERPRETED, Call, Expr, Independence, Prob, walk
from symcausal.expr.policies import policy_of
from symcausal.expr.printer import Printer, describe
from symcausal.graph.mixed import MixedGraph
from symcausal.graph.separation import Path
from symcausal.kernel.setting import Setting
from symcausal.rules.catalog import title
from symcausal.rules.means import means_in
from symcausal.rules.steps import Step
from symcausal.write.document import ChainRow, Equations, Figure, Line, Math, Member, formula, statement
from symcausal.write.graph_formats import graph_text
from symcausal.write.pictures.marks import Marks
from symcausal.write.records import ConditionRecord, ProofStepRecord
from symcausal.write.text import as_text


def condition_record(condition: Independence | None) -> ConditionRecord | None:
    if condition is None:
        return None
    x, y, given, into, out_of = (list(map(str, names)) for names in condition)
    return {"x": x, "y": y, "given": given, "cut_into": into, "cut_out_of": out_of}


def proof_step_record(step: Step, names: Names) -> ProofStepRecord:
    return {
        "expression": Printer(names)(step.expr),
        "rule": step.rule,
        "condition": condition_record(step.condition),
        "conditions": [record for each in step.conditions if (record := condition_record(each))],
        "position": list(step.position),
        "backward": step.is_backward,
    }


def proof_records(steps: Sequence[Step] | None, names: Names) -> list[ProofStepRecord] | None:
    return None if steps is None else [proof_step_record(step, names) for step in steps]


def justification(rule: str, condition: Independence | None, names: Names) -> list[str | Math]:
    return [f"{title(rule)}: ", statement(condition, names)] if condition else [title(rule)]


def _reason(step: Step, names: Names) -> list[str | Math]:
    if step.rule == "substitution" and len(means_in(step.old)) != len(means_in(step.new)):
        return ["definition of expectation"]
    further = (part for condition in step.conditions[1:] for part in ("; ", statement(condition, names)))
    return [*justification(step.rule, step.condition, names), *further]


def proof_equations(start: Expr, steps: Sequence[Step], names: Names) -> Equations:
    rows = [ChainRow("=", step.expr, _reason(step, names)) for step in steps]
    return Equations(start, rows, names, "columns")


def proof_of(claim: Equations, start: Expr, steps: Sequence[Step]) -> tuple[Equations, int]:
    """A proof between the sides as they were written, and the number of the row that has its first step.

    The steps are about what a variance, a union or a policy stands for, so its definition gets a row.
    """
    names = claim.names
    proof, end = proof_equations(start, steps, names), steps[-1].expr if steps else start

    def is_defined(written: Member, meant: Expr) -> bool:
        return isinstance(written, Shown) and written.text != formula(meant, names).plain()

    before = [ChainRow("=", start, "definition")] * is_defined(claim.start, start)
    after = [ChainRow("=", row.side, "definition") for row in claim.rows if is_defined(row.side, end)]
    rows = [*before, *proof.rows, *after]
    return proof._replace(start=claim.start if before else start, rows=rows), len(before) + 1


def cut_graph(
    graph: MixedGraph | None, condition: Independence | None, caption: Line, path: Path | None = None
) -> list[Figure]:
    """The cut graph in which an independence is read, with what it conditions on shaded."""
    if not (graph and condition and all(name in graph.index for name in condition.members)):
        return []
    return [
        Figure(graph, caption, Marks(condition.given, path, (), condition.cut_into, condition.cut_out_of))
    ]


def proof_figures(
    graph: MixedGraph | None, steps: Sequence[Step], names: Names, first: int = 1
) -> list[Figure]:
    figures = []
    for number, step in enumerate(steps, first):
        for condition in step.conditions:
            caption = [f"step {number}, ", *justification(step.rule, condition, names)]
            figures += cut_graph(graph, condition, caption)
    return figures[: limits.PROOF_FIGURES]


def unknowns_declared(expressions: Iterable[Expr]) -> list[str]:
    """A declaration for each function and constant that stands for any."""
    calls = (node for expr in expressions for node in walk(expr) if isinstance(node, Call))
    unknown = (call for call in calls if not (call.is_fixed or call.name in INTERPRETED or policy_of(call)))
    return list(
        dict.fromkeys(f"{'function' if call.arguments else 'constant'} {call.name}" for call in unknown)
    )


def worksheet(
    start: Expr, steps: Sequence[Step], setting: Setting, given: Sequence[Prob], names: Names
) -> str:
    """A chain with its graph, assumptions and values, as a file for `symcausal check`."""
    names = names.changed(implied_treatments=frozenset)
    printer = Printer(names)
    lines = [f"graph: {graph_text(setting.graph)}"] if setting.graph else []
    written = [
        start,
        *(step.expr for step in steps),
        *(side for each in setting.relations for side in (each.left, each.right)),
    ]
    lines += unknowns_declared(written)
    spelled_out = Printer(names.spelled_out())
    lines += [f"let {spelled_out(each.call)} = {spelled_out(each.body)}" for each in names.definitions]
    lines += [f"assume: {describe(claim)}" for claim in setting.assumptions]
    lines += [f"assume: {printer(each.left)} {each.sign} {printer(each.right)}" for each in setting.relations]
    for name in names.variables:
        if values := setting.domains.of(name):
            lines.append(f"values {printer.name(name)}: {', '.join(map(printer.value, values))}")
    derives = any(step.rule != "algebra" for step in steps)  # or else `check` would find no goal reached
    lines += [f"given: {'; '.join(map(printer, given))}"] * bool(given and derives)
    chain = proof_equations(start, steps, names) if steps else Equations(start, [ChainRow("=", start)], names)
    return "\n".join([*lines, *[""] * bool(lines), as_text([chain])]) + "\n"
