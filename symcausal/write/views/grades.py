"""The summary of each checked file: as a sentence, a record, a table and CSV."""

import io
from collections.abc import Hashable, Sequence

from symcausal.base.errors import printable
from symcausal.checker.decide import Need
from symcausal.checker.files import CheckedFile
from symcausal.checker.status import file_status
from symcausal.expr.nodes import Independence
from symcausal.write.document import FileTable
from symcausal.write.records import SummaryRecord

_HEADINGS = ("file", "proved", "first false step", "wrong reasons", "goal", "most skipped", "remarks")

_VERDICTS = ("proved", "conditional", "refuted", "undecided", "unreadable")
_FORMULA_SIGNS = tuple("-=+@＝＋－＠")
_LATER_COLUMNS = ("conditional", "unstated_needs")  # after `error`, so that no other column moves


def shown_path(path: str) -> str:
    """On one line, so that a file's name can't pass for another row."""
    return printable(path).replace("\n", "\ufffd")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def need_key(need: Need) -> Hashable:
    """The same for two needs that say the same thing in another order."""
    if isinstance(claim := need.assumption, Independence):
        return frozenset(map(frozenset, claim[:2])), *map(frozenset, claim[2:])
    return need.claim


def _unstated(file: CheckedFile) -> int:
    decisions = (step.decision for step in file.steps if step.decision.verdict == "conditional")
    return len({need_key(need) for decision in decisions for need in decision.needs if not need.stated})


def grade_sentence(file: CheckedFile) -> str:
    counts, steps = file.counts, len(file.steps)
    parts = [f"{counts[verdict]} {verdict}" for verdict in _VERDICTS if counts[verdict]]
    parts += [
        f"{counts[kind]} {kind}{'s' * (counts[kind] > 1)}"
        for kind in ("wrong reason", "unfinished chain")
        if counts[kind]
    ]
    has_query = any(checked.chain.query for checked in file.chains)
    goal = f"; goal {_goal(file)}" if has_query else ""
    return f"{steps} step{'s' * (steps != 1)}: {', '.join(parts) or 'nothing to check'}{goal}"


def _goal(file: CheckedFile) -> str:
    return "-" if file.goal is None else "reached" if file.goal.is_reached else "not reached"


def _first_false(file: CheckedFile) -> str:
    if file.first_false is None:
        return "-"
    number, place = file.first_false
    included = f" of {shown_path(place.path)}" if place.path != file.path else ""
    return f"{number} ({place.where}{included})"


def summary_record(file: CheckedFile) -> SummaryRecord:
    number, place = file.first_false or (None, None)
    return {
        "steps": len(file.steps),
        "proved": file.counts["proved"],
        "refuted": file.counts["refuted"],
        "undecided": file.counts["undecided"],
        "unreadable": file.counts["unreadable"],
        "first_false_step": number,
        "first_false_path": place.path if place and place.path != file.path else None,
        "first_false_line": place and place.line,
        "first_false_cell": place and place.cell,
        "wrong_reasons": file.counts["wrong reason"],
        "goal_reached": file.goal and file.goal.is_reached,
        "most_rules_skipped": file.most_skipped,
        "unexplained_steps": file.unexplained,
        "conditional": file.counts["conditional"],
        "unstated_needs": _unstated(file),
    }


def _grade_row(file: CheckedFile) -> list[str]:
    """The cells under `_HEADINGS`."""
    counts, skipped = file.counts, file.most_skipped
    remarks = [
        f"{counts[verdict]} {verdict}"
        for verdict in ("conditional", "undecided", "unreadable")
        if counts[verdict]
    ]
    remarks += [counted(unstated, "unstated need")] if (unstated := _unstated(file)) else []
    remarks += [f"{file.unexplained} too long a leap to name its rules"] * bool(file.unexplained)
    remarks += [f"error: {file.error.message}"] if file.error else ["nothing to check"] * (not file.steps)
    return [
        shown_path(file.path),
        f"{counts['proved']} of {len(file.steps)}",
        _first_false(file),
        str(counts["wrong reason"]),
        _goal(file),
        "?" if file.unexplained else "-" if skipped is None else str(skipped),
        shown_path("; ".join(remarks)),
    ]


def anchor(position: int) -> str:
    return f"file-{position + 1}"


def grade_table(files: Sequence[CheckedFile]) -> FileTable:
    return FileTable(_HEADINGS, list(map(_grade_row, files)), list(map(anchor, range(len(files)))))


def grade_csv(files: Sequence[CheckedFile]) -> str:
    import csv  # most runs write none

    figures = [name for name in SummaryRecord.__annotations__ if name not in _LATER_COLUMNS]
    text = io.StringIO()
    writer = csv.DictWriter(text, ["file", "status", *figures, "error", *_LATER_COLUMNS], lineterminator="\n")
    writer.writeheader()
    for file in files:
        error = next((error.message for error in file.errors), None)
        row = {"file": file.path, "status": file_status(file), **summary_record(file), "error": error}
        writer.writerow({name: csv_cell(value) for name, value in row.items()})
    return text.getvalue()


def csv_cell(value: object) -> object:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, str):
        return value
    # A spreadsheet runs a cell that starts like a formula, and in some locales splits at semicolons.
    return ";".join(
        "'" * part.lstrip().startswith(_FORMULA_SIGNS) + part for part in shown_path(value).split(";")
    )
