"""Checked files as JSON."""

from typing import Any

from symcausal.checker.chains import CheckedChain, CheckedStep
from symcausal.checker.claims import Unreadable
from symcausal.checker.files import CheckedFile
from symcausal.checker.goal import reaches_given
from symcausal.expr.names import Names
from symcausal.expr.printer import Printer
from symcausal.rules.obstacles import Obstacle
from symcausal.rules.steps import Step
from symcausal.write.checked import decision_record, obstacle_record, sign_of
from symcausal.write.grades import grade_record
from symcausal.write.graph_formats import graph_text
from symcausal.write.steps import condition_record, step_record


def _problem(step: CheckedStep) -> Obstacle | None:
    link, verdict = step.link, step.decision.verdict
    if isinstance(link, Unreadable):
        return Obstacle(link.error.message, [], link.error.advice, code=link.error.code)
    if verdict in ("refuted", "undecided"):
        return Obstacle("", [], code=verdict)
    unstated = [need for need in step.decision.needs if not need.stated]
    code = "likely-slip" if any(need.is_likely_slip for need in unstated) else "unstated-need"
    return Obstacle("", [], code=code) if unstated else None


def _step_record(step: CheckedStep, names: Names) -> dict[str, Any]:
    link, printer = step.link, Printer(names)
    record: dict[str, Any] = {"line": link.place.line, "column": link.place.column, "cell": link.place.cell}
    end = link.place.end or (link.place.line, link.place.column + link.place.length)
    record |= {"end_line": end[0], "end_column": end[1]}
    if isinstance(link, Unreadable):
        record |= {"left": None, "right": None, "error": link.error.to_dict()}
    else:
        record |= {
            "left": link.shown[0].text if link.shown else printer(link.left),
            "relation": sign_of(link),
            "right": link.shown[1].text if link.shown else printer(link.right),
        }
        record |= {
            "independence": condition_record(link.independence),
            "cited": link.reason and link.reason.text,
        }
    moves = [
        {
            "rule": move.rule,
            "from": printer(move.old),
            "to": printer(move.new),
            "condition": condition_record(move.condition),
        }
        for move in step.moves
    ]
    judged = {
        "rules": list(step.rules),
        "moves": moves,
        "skipped": step.skipped,
        "reason": step.reason,
        "assumptions": list(step.assumptions),
        "rounded": step.is_rounded,
        "problem": obstacle_record(step.obstacle or _problem(step)),
    }
    if step.repair:
        judged["hint"] = {"expression": printer(step.repair.expr), "change": step.repair.change}
    return record | decision_record(step.decision, names, step.sides) | judged


def chain_record(checked: CheckedChain) -> dict[str, Any]:
    names, missing, graph = checked.chain.names, checked.missing, checked.chain.setting.graph
    goal = (
        None
        if missing is None
        else {"reached": reaches_given(checked), "missing": list(map(Printer(names), missing))}
    )
    return {
        "path": checked.start.path or None,
        "line": checked.chain.line,
        "cell": checked.start.cell,
        "graph": graph and graph_text(graph),
        "graph_origin": checked.chain.graph_origin or None,
        "steps": [_step_record(step, names) for step in checked.steps],
        "goal": goal,
    } | _hint_record(checked)


def _hint_record(checked: CheckedChain) -> dict[str, Any]:
    hint = checked.hint
    if isinstance(hint, Step):
        return {"hint": step_record(hint, checked.chain.names)}
    return {"hint": {"expression": None, "message": hint}} if hint else {}


def file_record(file: CheckedFile) -> dict[str, Any]:
    return {
        "path": file.path,
        "derivations": list(map(chain_record, file.chains)),
        "error": file.error and file.error.to_dict(),
        "premises": [
            {"path": place.path, "line": place.line, "cell": place.cell, "claim": premise.text}
            for premise in file.premises
            for place in [premise.place]
        ],
        "skipped": [
            {"path": place.path, "line": place.line, "cell": place.cell, "code": code}
            for place, code in file.skipped
        ],
        "passed_over": file.passed_over,
        "notes": list(file.notes),
        "summary": grade_record(file),
    }
