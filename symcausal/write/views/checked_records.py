"""Checked steps and files as JSON."""

from symcausal.checker.chains import CheckedChain, CheckedStep
from symcausal.checker.claims import Link, Unreadable
from symcausal.checker.files import CheckedFile
from symcausal.checker.goal import reaches_given
from symcausal.checker.status import file_status
from symcausal.expr.names import Names
from symcausal.expr.printer import Printer
from symcausal.rules.steps import Step
from symcausal.write.graph_formats import graph_text
from symcausal.write.records import ChainRecord, FileRecord, StepRecord
from symcausal.write.views.grades import summary_record
from symcausal.write.views.proofs import condition_record, proof_step_record
from symcausal.write.views.verdicts import place_record, verdict_record


def step_record(step: CheckedStep, names: Names) -> StepRecord:
    link, place, printer = step.link, step.link.place, Printer(names)
    record: StepRecord = {
        "line": place.line,
        "column": place.column,
        "end_line": place.stop[0],
        "end_column": place.stop[1],
        "cell": place.cell,
        **verdict_record(step, names),  # type: ignore[typeddict-item]
        "independence": condition_record(link.independence) if isinstance(link, Link) else None,
        "cited": link.reason.text if isinstance(link, Link) and link.reason else None,
        "rules": list(step.rules),
        "moves": [
            {
                "rule": move.rule,
                "from": printer(move.old),
                "to": printer(move.new),
                "condition": condition_record(move.condition),
            }
            for move in step.moves
        ],
        "skipped": step.skipped,
        "reason": step.reason,
        "rounded": step.is_rounded,
        "reading": step.reading,
    }
    if isinstance(link, Unreadable):
        record["error"] = link.error.to_dict()
    if step.repair:
        record["hint"] = {"expression": printer(step.repair.expr), "change": step.repair.change}
    return record


def _chain_record(checked: CheckedChain) -> ChainRecord:
    chain, missing, hint = checked.chain, checked.missing, checked.hint
    record: ChainRecord = {
        "path": checked.start.path or None,
        "line": chain.line,
        "cell": checked.start.cell,
        "graph": graph_text(chain.setting.graph) if chain.setting.graph else None,
        "graph_origin": chain.graph_origin or None,
        "steps": [step_record(step, chain.names) for step in checked.steps],
        "goal": None,
    }
    if missing is not None:
        record["goal"] = {
            "reached": reaches_given(checked),
            "missing": list(map(Printer(chain.names), missing)),
        }
    if isinstance(hint, Step):
        record["hint"] = proof_step_record(hint, chain.names)
    elif hint:
        record["hint"] = {"expression": None, "message": hint}
    return record


def file_record(file: CheckedFile) -> FileRecord:
    return {
        "path": file.path,
        "derivations": list(map(_chain_record, file.chains)),
        "error": file.error.to_dict() if file.error else None,
        "premises": [{**place_record(premise.place), "claim": premise.text} for premise in file.premises],
        "skipped": [{**place_record(skipped.place), "code": skipped.code} for skipped in file.skipped],
        "passed_over": file.passed_over,
        "notes": list(file.notes),
        "summary": summary_record(file),
        "status": file_status(file),
    }
