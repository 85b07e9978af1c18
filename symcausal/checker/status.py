"""What the verdicts on a file's steps come to."""

from symcausal.base.status import BAD_INPUT, OK, UNDECIDED, WRONG
from symcausal.checker.decide import Decision, Verdict
from symcausal.checker.files import CheckedFile

_WORST_FIRST: tuple[Verdict, ...] = ("refuted", "unreadable", "undecided", "conditional", "proved")


def is_established(decision: Decision) -> bool:
    """Whether a step is proved, outright or from what the document states."""
    return decision.verdict in ("proved", "conditional") and all(need.stated for need in decision.needs)


def worst_verdict(file: CheckedFile) -> Verdict:
    return next((verdict for verdict in _WORST_FIRST if file.counts[verdict]), "undecided")


def file_status(file: CheckedFile) -> int:
    counts, steps = file.counts, file.steps
    if file.errors:
        return BAD_INPUT
    if counts["refuted"] or counts["wrong reason"] or counts["unfinished chain"]:
        return WRONG
    # The goal may lie behind a step that couldn't be judged.
    if not (steps and all(is_established(step.decision) for step in steps)):
        return UNDECIDED
    return WRONG if file.goal and not file.goal.is_reached else OK
