"""`check`, `check_file` and `check_files`."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from typing import Any, TypeVar

from symcausal.api.folders import Submission, submissions
from symcausal.api.graph import GraphLike
from symcausal.api.options import File, Files, ModelLike, Texts, listed, options_of, with_files
from symcausal.api.result import BAD_INPUT, OK, UNDECIDED, WRONG, Result, worst
from symcausal.api.workers import Workers, as_input_error
from symcausal.base.collector import seldom_collecting
from symcausal.base.errors import InputError, NothingToCheck, printable
from symcausal.base.source import Source
from symcausal.checker.claims import Unreadable
from symcausal.checker.files import CheckedFile as CheckedFile
from symcausal.checker.files import check_reading
from symcausal.checker.goal import Goal
from symcausal.read.files import read_claims
from symcausal.read.problem import Options
from symcausal.read.scene import Scene
from symcausal.write.checked_page import file_page
from symcausal.write.checked_record import chain_record, file_record
from symcausal.write.checked_text import file_text
from symcausal.write.grades import grade_csv, grade_table, shown_path
from symcausal.write.page import Page, Paragraph

Written = TypeVar("Written")
Progress = Callable[[Iterator[CheckedFile], int], Iterable[CheckedFile]]

_FILES_WORTH_A_POOL = 12


def _status(file: CheckedFile) -> int:
    counts = file.counts
    if file.errors:
        return BAD_INPUT
    if counts["refuted"] or counts["wrong reason"] or counts["unfinished chain"]:
        return WRONG
    # The goal may lie behind a step that couldn't be judged.
    is_unstated = any(not need.stated for step in file.steps for need in step.decision.needs)
    if counts["undecided"] or counts["unreadable"] or is_unstated or not file.steps:
        return UNDECIDED
    return WRONG if file.goal and not file.goal.is_reached else OK


class Report(Result):
    """The verdict on every step of some worksheets and documents."""

    def __init__(self, files: Sequence[CheckedFile], notes: Sequence[str] = ()) -> None:
        self.files = files
        self.notes = [f"note: {shown_path(note)}" for note in notes]

    @property
    def steps(self) -> list[dict[str, Any]]:
        """Every checked step, as in `to_dict()`."""
        return [
            step for file in self.files for checked in file.chains for step in chain_record(checked)["steps"]
        ]

    @property
    def exit_status(self) -> int:
        return worst(map(_status, self.files))

    @property
    def has_fault(self) -> bool:
        """Whether anything is wrong or bad input. A document with nothing to check is neither here."""
        files = (own for own in self.files if not isinstance(own.error, NothingToCheck))
        return worst(map(_status, files)) in (WRONG, BAD_INPUT)

    def styled(self, style: str | None) -> "Report":
        report = super().styled(style)
        report.files = [
            replace(
                file,
                chains=[
                    replace(own, chain=replace(own.chain, names=own.chain.names.styled(style)))
                    for own in file.chains
                ],
            )
            for file in self.files
        ]
        return report

    def _each(self, write: Callable[[CheckedFile], Written]) -> Iterator[Written]:
        """A file whose findings can't be written out must not cost the others theirs."""
        for file in self.files:
            try:
                yield write(file)
            except Exception as error:
                yield write(CheckedFile(file.path, error=as_input_error(error)))

    def to_dict(self, *, steps: bool = False, witness: bool = False) -> dict[str, Any]:
        files = list(self._each(lambda file: file_record(file) | {"status": _status(file)}))
        return {"files": files, "notes": [note.removeprefix("note: ") for note in self.notes]}

    def summary(self) -> str:
        """A table with a row for each file."""
        return "\n".join([grade_table(self.files), *self.notes])

    def csv(self) -> str:
        """The summary, for a spreadsheet."""
        return grade_csv(self.files, list(map(_status, self.files)))

    def text(self, *, steps: bool = False, witness: bool = False) -> str:
        blocks = [*self._each(file_text), *([self.summary()] if len(self.files) > 1 else self.notes)]
        return printable(re.sub(r"\n{3,}", "\n\n", "\n\n".join(blocks)).strip())

    def _page(self, *, steps: bool = False, witness: bool = False) -> Page:
        blocks = [block for page in self._each(file_page) for block in page]
        return [*blocks, *(Paragraph([note]) for note in self.notes)]

    def _html(self, **extras: bool) -> str:
        from symcausal.write.checked_html import file_html, report_html  # most runs write text

        return report_html(self.files, self._each(file_html), self.notes)


@seldom_collecting()
def check_source(source: Source, options: Options, keep_going: bool, hint: bool) -> CheckedFile:
    reading = read_claims(source, options)
    if not (keep_going or reading.is_document):
        for link in (
            link for chain in reading.chains for link in chain.links if isinstance(link, Unreadable)
        ):
            if not (hint and link.alone):
                raise link.error
    return check_reading(source.path, reading, hint)


def _check_submission(options: Options, hint: bool, submission: Submission) -> CheckedFile:
    if submission.refusal:
        raise InputError(submission.refusal)
    return check_source(Source.read(submission.path), options, keep_going=True, hint=hint)


def _unchecked(submission: Submission, error: InputError) -> CheckedFile:
    return CheckedFile(submission.path, error=error)


def check_paths(
    paths: Sequence[str],
    options: Options,
    hint: bool = False,
    jobs: int | None = 1,
    progress: Progress | None = None,
) -> Report:
    """What the command does: a bad file or a bad line is reported, and the rest is still checked."""
    shared = [source.path for source in (*options.macros, options.problem) if source]
    found, notes = submissions(paths, shared)
    # A bad problem file raises here, and so is reported once and not held against each submission.
    has_query = options.problem and Scene(options).problem.query
    work = partial(_check_submission, options, hint)
    with Workers(work, _unchecked, min(jobs, len(found)) if jobs else None, _FILES_WORTH_A_POOL) as workers:
        checked = workers.map(found)
        files = list(progress(checked, len(found)) if progress else checked)
    return Report(
        [replace(own, goal=Goal(False)) if has_query and not own.goal else own for own in files], notes
    )


def check(
    text: str,
    graph: GraphLike | None = None,
    *,
    assume: Texts = None,
    let: Texts = None,
    binary: bool = False,
    model: "ModelLike | None" = None,
    macros: Files = None,
    problem: File | None = None,
    keep_going: bool = False,
    hint: bool = False,
) -> Report:
    """Judge every step and claim of a worksheet or a document.

    A worksheet's line that can't be read raises `InputError`. With `keep_going`, and always in a document,
    its steps are `unreadable` instead. `hint` adds a next step to each unfinished chain, and the nearest true
    line to each false step. `macros` and `problem` are files, or their text.

    >>> step = check("P(y|do(x)) = P(y|x)  by rule 3", graph="X -> Y").steps[0]
    >>> step["verdict"], step["reason"], step["rules"]
    ('proved', 'wrong', ['rule2'])
    """
    if isinstance(text, PathLike):
        raise TypeError("check takes text; use check_file for a path")
    options = with_files(options_of(graph, assume, let, binary, model), macros, problem)
    return Report([check_source(Source(text), options, keep_going, hint)])


def check_file(
    path: File,
    graph: GraphLike | None = None,
    *,
    assume: Texts = None,
    let: Texts = None,
    binary: bool = False,
    model: "ModelLike | None" = None,
    macros: Files = None,
    problem: File | None = None,
    keep_going: bool = False,
    hint: bool = False,
) -> Report:
    """`check`, on a file."""
    options = with_files(options_of(graph, assume, let, binary, model), macros, problem)
    return Report([check_source(Source.read(path), options, keep_going, hint)])


def check_files(
    paths: Files,
    graph: GraphLike | None = None,
    *,
    assume: Texts = None,
    let: Texts = None,
    binary: bool = False,
    model: "ModelLike | None" = None,
    macros: Files = None,
    problem: File | None = None,
    hint: bool = False,
    jobs: int | None = 1,
) -> Report:
    """`check`, on files and folders. A bad file is reported, not raised. `jobs=None` uses every core."""
    options = with_files(options_of(graph, assume, let, binary, model), macros, problem)
    return check_paths([os.fspath(path) for path in listed(paths)], options, hint, jobs)
