"""Rewrites the generated end of docs/commands.md from the definitions: `python -m tests.commands_page`."""

from symcausal.base import limits
from symcausal.base.codes import ERRORS, FINDINGS
from symcausal.grading.marks import REMARKS
from tests.common import ROOT

PATH = ROOT / "docs" / "commands.md"
MARK = "<!-- The rest of this page is written by: python -m tests.commands_page -->"


def _table(heading, rows):
    lines = [heading, ["---"] * len(heading), *rows]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


def _codes(meanings):
    return _table(["Code", "Meaning"], ([f"`{code}`", meaning] for code, meaning in meanings.items()))


def _limits():
    """A comment on a line of its own starts a table, whose title is its first sentence. Others are notes."""
    groups, is_open = [], False
    for line in (ROOT / "symcausal" / "base" / "limits.py").read_text(encoding="utf-8").splitlines():
        code, _, comment = map(str.strip, line.partition("#"))
        name = code.partition(":")[0]
        if name in limits._fields:
            note = comment.replace("\\", "\\\\")
            groups[-1][1].append([f"`{name}`", f"{getattr(limits, name):,}", note])
        elif comment and not code:
            groups += [] if is_open else [([], [])]
            groups[-1][0].append(comment)
        is_open = bool(comment and not code)
    for words, rows in groups:
        title, _, text = " ".join(words).partition(". ")
        yield from (f"### {title}", text, _table(["Limit", "Value", "Note"], rows))


def page():
    parts = [
        PATH.read_text(encoding="utf-8").partition(MARK)[0] + MARK,
        "## Diagnostic codes",
        "A code is stable, and the wording of its message is not. These are a step's `problem.code`:",
        _codes(FINDINGS),
        "These are the `code` of an error, of an unreadable step, and of a skipped relation:",
        _codes(ERRORS),
        "These are the `codes` of a graded question:",
        _codes(REMARKS),
        "## Limits",
        "Work is counted, never timed, so each machine gives the same answer. "
        "The limits are defined in `symcausal/base/limits.py`, and "
        "[performance](performance.md) has the times of inputs that reach them.",
        *_limits(),
    ]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PATH.write_text(page(), encoding="utf-8")
