"""The summary of each checked file: as a sentence, a record, a table and CSV."""

import io
import re
from collections.abc import Sequence
from typing import Any

from symcausal.base.errors import printable
from symcausal.checker.files import CheckedFile

HEADINGS = ("file", "proved", "first false step", "wrong reasons", "goal", "most skipped", "remarks")

_VERDICTS = ("proved", "conditional", "refuted", "undecided", "unreadable")
_FORMULA = re.compile(r"\s*[-=+@＝＋－＠]")


def shown_path(path: str) -> str:
    """On one line, so that a file's name can't pass for another row."""
    return printable(path).replace("\n", "\ufffd")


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


def grade_record(file: CheckedFile) -> dict[str, Any]:
    number, place = file.first_false or (None, None)
    return {
        "steps": len(file.steps),
        **{verdict: file.counts[verdict] for verdict in _VERDICTS if verdict != "conditional"},
        "first_false_step": number,
        "first_false_path": place.path if place and place.path != file.path else None,
        "first_false_line": place and place.line,
        "first_false_cell": place and place.cell,
        "wrong_reasons": file.counts["wrong reason"],
        "goal_reached": file.goal and file.goal.is_reached,
        "most_rules_skipped": file.most_skipped,
        "unexplained_steps": file.unexplained,
        "conditional": file.counts["conditional"],
    }


def grade_row(file: CheckedFile) -> list[str]:
    """The cells under `HEADINGS`."""
    counts, skipped = file.counts, file.most_skipped
    remarks = [
        f"{counts[verdict]} {verdict}"
        for verdict in ("conditional", "undecided", "unreadable")
        if counts[verdict]
    ]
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


def grade_table(files: Sequence[CheckedFile]) -> str:
    rows = [HEADINGS, *map(grade_row, files)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def grade_csv(files: Sequence[CheckedFile], statuses: Sequence[int]) -> str:
    import csv  # most runs write none

    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["file", "status", *grade_record(CheckedFile("")), "error"])
    for file, status in zip(files, statuses, strict=True):
        error = next((error.message for error in file.errors), None)
        writer.writerow(map(_cell, [file.path, status, *grade_record(file).values(), error]))
    return text.getvalue()


def _cell(value: str | int | None) -> str | int | None:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, str):
        return value
    # A spreadsheet runs a cell that starts like a formula, and in some locales splits at semicolons.
    return ";".join("'" * bool(_FORMULA.match(part)) + part for part in shown_path(value).split(";"))
