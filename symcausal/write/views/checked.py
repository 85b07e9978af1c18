"""A checked file: every step in order, or for a document first what its reader must know."""

import textwrap
from collections.abc import Iterator

from symcausal.base import limits
from symcausal.checker.chains import CheckedChain
from symcausal.checker.files import CheckedFile
from symcausal.rules.steps import Step
from symcausal.write.document import (
    Banner,
    Block,
    ByMedium,
    ChainEntry,
    Figure,
    Fold,
    Line,
    Notice,
    Paragraph,
    Remarks,
    Stack,
    StepEntry,
    formula,
)
from symcausal.write.graph_formats import graph_text
from symcausal.write.views import findings
from symcausal.write.views.assumptions import premises, unstated
from symcausal.write.views.grades import anchor, counted, grade_sentence, shown_path
from symcausal.write.views.proofs import justification
from symcausal.write.views.steps import step_entry

_NOT_CHECKED = "not checked, since the expression before it can't be read"
_NO_GRAPH = "using no graph"
_LONGEST_GRAPH = 200  # characters


def _hints(checked: CheckedChain) -> list[Line]:
    hint, names = checked.hint, checked.chain.names
    opening = "hint: " if checked.steps else f"{checked.start.where}: hint: "
    if not isinstance(hint, Step):
        return [f"{opening}{hint}"] if hint else []
    is_true = all(step.decision.verdict == "proved" for step in checked.steps)
    opening += "a next step:  = " if is_true else "after the last true line:  = "
    return [[opening, formula(hint.expr, names), "   by ", *justification(hint.rule, hint.condition, names)]]


def _chain(checked: CheckedChain, is_document: bool) -> Stack:
    entries = [
        StepEntry("unreadable", step.link.place, remarks=[_NOT_CHECKED])
        if checked.repeats_error(position)
        else step_entry(step, checked.chain, is_document)
        for position, step in enumerate(checked.steps)
    ]
    blocks: list[Block] = [ChainEntry(checked.start, entries)] if entries else []
    blocks += findings.unfinished(checked)
    is_finished = entries and checked.missing is not None and not checked.missing
    return Stack(
        [
            *blocks,
            Remarks(["the chain ends in the given distributions"] * bool(is_finished) + _hints(checked)),
        ]
    )


def _captions(file: CheckedFile) -> Iterator[str | None]:
    """For each chain, words that name its graph if that has changed."""
    before = None
    for checked in file.chains:
        graph, origin = checked.chain.setting.graph, checked.chain.graph_origin
        if (graph, origin) == before:
            yield None
        elif graph and (origin or file.is_document):
            edges = textwrap.shorten(graph_text(graph), _LONGEST_GRAPH, placeholder=" ...")
            yield f"using {origin or 'the graph'}: {edges}"
        else:
            yield _NO_GRAPH if not graph and (before or file.is_document) else None
        before = graph, origin


def _every_step(file: CheckedFile, captions: list[str | None]) -> list[Block]:
    blocks: list[Block] = []
    before, is_named_last = file.path, not any(captions[1:])
    for caption, checked in zip(captions, file.chains, strict=True):
        path, graph = checked.start.path or before, checked.chain.setting.graph
        blocks += [Remarks([f"in {shown_path(path)}"])] if file.is_document and path != before else []
        if caption:
            named: list[Block] = [Remarks([caption]), *([Figure(graph)] if graph else [])]
            blocks.append(ByMedium(typeset=named) if is_named_last else Stack(named))
        blocks.append(_chain(checked, file.is_document))
        before = path
    return blocks


def _notes(file: CheckedFile) -> list[str]:
    passed = f"passed over {counted(file.passed_over, 'piece')} of mathematics with no probability to check"
    notes = [*file.notes, *[passed] * bool(file.passed_over)]
    goal = [f"goal not reached: {file.goal.cause}"] if file.goal and file.goal.cause else []
    return [f"note: {note}" for note in notes] + goal


def file_document(file: CheckedFile, number: int, with_steps: bool) -> list[Block]:
    path = shown_path(file.path)
    if error := file.error:
        label = "error: " if error.place or file.path in error.message else f"error: {path}: "
        return [Banner(path, "", anchor(number)), Notice("error", error.diagnostic(label))]
    captions, grade = list(_captions(file)), grade_sentence(file)
    # Plain text names a file's only graph beside its summary, and each of several where it comes into force.
    graphs = [caption for caption in dict.fromkeys(captions) if caption]
    if with_steps or not file.is_document:
        blocks = [*_every_step(file, captions), *unstated(file), *premises(file, True)]
        naming: Block = ByMedium([Remarks([] if any(captions[1:]) else graphs)])
    else:
        listed = premises(file, True) if len(file.premises) > limits.REPORTED_PREMISES else []
        blocks = [*findings.report(file), Fold("every step", lambda: [*_every_step(file, captions), *listed])]
        drawn = [caption for caption in graphs if caption != _NO_GRAPH]
        naming = Remarks(
            [*drawn, f"{_NO_GRAPH} for the other steps"] if drawn and drawn != graphs else graphs
        )
    summary = ByMedium([Paragraph(f"{path}: {grade}")], [Paragraph(f"{path}: {grade}.")])
    return [Banner(path, grade, anchor(number)), *blocks, Stack([naming, Remarks(_notes(file)), summary])]
