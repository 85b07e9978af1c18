"""Checked files as plain text."""

from symcausal.base.errors import diagnostic, printable
from symcausal.checker.chains import CheckedChain, CheckedStep
from symcausal.checker.claims import Link, Unreadable
from symcausal.checker.files import CheckedFile
from symcausal.expr.names import Names
from symcausal.expr.nodes import variables_in
from symcausal.expr.printer import Printer, describe
from symcausal.write.checked import (
    NOT_CHECKED,
    captioned,
    file_notes,
    finding,
    hint_lines,
    proved_notes,
    repair_lines,
    sides_text,
    sign_of,
    unfinished,
)
from symcausal.write.grades import grade_sentence, shown_path
from symcausal.write.models import (
    counterexample_lines,
)


def _claim(link: Link, printer: Printer) -> str:
    if link.independence:
        return describe(link.independence).replace(" _||_ ", " _||_ " if link.affirmed else " not _||_ ", 1)
    return f"{printer(link.left)} {sign_of(link)} {printer(link.right)}"


def _evidence(step: CheckedStep, link: Link, names: Names) -> list[str]:
    found = step.decision.counterexample
    if found is None and not (step.sides and step.sides.differs):
        return []
    sides = (
        [f"the sides: {Printer(names)(link.left)} and {Printer(names)(link.right)}"]
        if link.independence
        else []
    )
    if step.sides:
        return [*sides, "rounded: " * step.is_rounded + sides_text(step.sides, names)]
    return sides + (counterexample_lines(found, variables_in(link.left, link.right), names) if found else [])


def _step_text(checked: CheckedChain, position: int, is_document: bool) -> str:
    step, names, is_alone = checked.steps[position], checked.chain.names, len(checked.steps) == 1
    link, printer = step.link, Printer(names)
    if isinstance(link, Unreadable):
        if checked.repeats_error(position):
            return f"{link.place.where}: {NOT_CHECKED}"
        return f"\n{'unreadable' if is_document else 'error'}: {link.error}\n"
    if step.is_wrong or step.decision.verdict == "undecided":
        headline, notes = finding(step, link)
        notes += repair_lines(step, names) + _evidence(step, link, names)
        return f"\n{diagnostic(headline, link.place, notes)}\n"
    notes = proved_notes(step, link) + _evidence(step, link, names)
    claim = _claim(link, printer) if is_alone else f"{sign_of(link)} {printer(link.right)}"
    return diagnostic(
        f"{link.place.where}: {step.decision.verdict}  {claim}", None, (f"  {note}" for note in notes)
    )


def _chain_text(checked: CheckedChain, is_document: bool) -> str:
    if not checked.steps:
        return printable("\n".join(f"{checked.start.where}: {hint}" for hint in hint_lines(checked)))
    names, first, last = checked.chain.names, checked.chain.links[0], checked.chain.links[-1]
    printer, is_alone = Printer(names), len(checked.steps) == 1
    blocks = (
        [f"{checked.start.where}: {printer(first.left)}"] if isinstance(first, Link) and not is_alone else []
    )
    blocks += [_step_text(checked, position, is_document) for position in range(len(checked.steps))]
    if checked.missing:
        headline, notes = unfinished(checked)
        blocks.append(f"\n{diagnostic(headline, last.place, notes)}\n")
    elif checked.missing is not None:
        blocks.append("the chain ends in the given distributions")
    return printable("\n".join(blocks + hint_lines(checked)))


def file_text(file: CheckedFile) -> str:
    if file.error:
        error = file.error
        return (
            f"error: {error}"
            if error.place or file.path in error.message
            else f"error: {shown_path(file.path)}: {error}"
        )
    parts = list(captioned(file))
    # A file's only graph is named beside its summary, and each of several where it comes into force.
    only = parts[0][1] if parts and not any(graph for _, graph, _ in parts[1:]) else None
    blocks = [
        own
        for path, graph, checked in parts
        for own in (path, None if only else graph, _chain_text(checked, file.is_document))
    ]
    closing = [*filter(None, [only]), *file_notes(file), f"{shown_path(file.path)}: {grade_sentence(file)}"]
    return "\n\n".join([*filter(None, blocks), "\n".join(closing)])
