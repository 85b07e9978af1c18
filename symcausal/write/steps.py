"""Chains of named rules as JSON, as worksheet text and typeset."""

from collections.abc import Sequence
from typing import Any

from symcausal.expr.names import Names
from symcausal.expr.nodes import Expr, Independence
from symcausal.expr.printer import Printer, describe
from symcausal.rules.catalog import title
from symcausal.rules.steps import Step
from symcausal.write.latex import LatexPrinter
from symcausal.write.page import Aligned, Row, chain, words

_REASON_COLUMN = 64


def condition_record(condition: Independence | None) -> dict[str, list[str]] | None:
    return condition and {field: list(names) for field, names in condition._asdict().items()}


def step_record(step: Step, names: Names) -> dict[str, Any]:
    return {
        "expression": Printer(names)(step.expr),
        "rule": step.rule,
        "condition": condition_record(step.condition),
        "position": list(step.position),
        "backward": step.is_backward,
    }


def justification(rule: str, condition: Independence | None) -> str:
    return f"{title(rule)}: {describe(condition)}" if condition else title(rule)


def latex_justification(rule: str, condition: Independence | None, names: Names) -> str:
    if condition is None:
        return words(title(rule))
    return words(f"{title(rule)}: ") + LatexPrinter(names).condition(condition)


def chain_lines(start: Expr, steps: Sequence[Step], names: Names) -> list[str]:
    """The chain as a worksheet has it."""
    printer = Printer(names)
    rows = [f"  = {printer(step.expr)}" for step in steps]
    column = max((len(row) for row in rows if len(row) <= _REASON_COLUMN), default=0)
    reasons = (justification(step.rule, step.condition) for step in steps)
    return [
        printer(start),
        *(f"{row.ljust(column)}   by {reason}" for row, reason in zip(rows, reasons, strict=True)),
    ]


def chain_display(start: Expr, steps: Sequence[Step], names: Names) -> Aligned:
    rows = [Row("=", step.expr, latex_justification(step.rule, step.condition, names)) for step in steps]
    return chain(start, rows, names)
