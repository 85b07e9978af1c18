"""`check`, `check_file` and `check_files`."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from os import PathLike
from typing import Any, TypeVar

from symcausal.api.graph.graph import GraphLike
from symcausal.api.options import File, Files, ModelLike, Texts, listed, options_of, with_files
from symcausal.api.result import Result
from symcausal.base.collector import seldom_collecting
from symcausal.base.errors import InputError, NothingToCheck, listing
from symcausal.base.folders import Submission, submissions
from symcausal.base.source import Source
from symcausal.base.status import BAD_INPUT, WRONG, worst
from symcausal.base.workers import Workers, as_input_error
from symcausal.checker.chains import CheckedChain
from symcausal.checker.claims import Unreadable
from symcausal.checker.files import CheckedFile, check_reading
from symcausal.checker.goal import GoalStatus
from symcausal.checker.status import file_status
from symcausal.grading.problem_files import explaining_problem_files, noting_answers
from symcausal.read.files import SUFFIXES, read_claims
from symcausal.read.problem import Options
from symcausal.read.scene import Scene
from symcausal.write.document import ByMedium, Document, Extras, Remarks, Stack
from symcausal.write.records import StepRecord
from symcausal.write.text import as_text
from symcausal.write.views.checked import file_document
from symcausal.write.views.checked_records import file_record, step_record
from symcausal.write.views.grades import grade_csv, grade_table, shown_path

Written = TypeVar("Written")
Progress = Callable[[Iterator[CheckedFile], int], Iterable[CheckedFile]]


class Report(Result):
    """The verdict on every step of some worksheets and documents.

    Text and HTML give a document's findings and a count of the rest, unless `steps=True` asks for every step.
    """

    def __init__(
        self, files: Sequence[CheckedFile], notes: Sequence[str] = (), with_steps: bool = False
    ) -> None:
        self.files, self._with_steps = files, with_steps
        self.notes = [f"note: {shown_path(note)}" for note in notes]

    @property
    def steps(self) -> list[StepRecord]:
        """Every checked step, as in `to_dict()`."""
        chains = (checked for file in self.files for checked in file.chains)
        return [step_record(step, checked.chain.names) for checked in chains for step in checked.steps]

    @property
    def exit_status(self) -> int:
        return worst(map(file_status, self.files))

    @property
    def has_fault(self) -> bool:
        """Whether anything is wrong or bad input. A document with nothing to check is neither here."""
        return self.excusing_empty_files().exit_status in (WRONG, BAD_INPUT)

    def excusing_empty_files(self) -> "Report":
        """The report with a note, in place of an error, on the files that have nothing to check."""
        report = copy(self)
        report.files = [file for file in self.files if not isinstance(file.error, NothingToCheck)]
        if empty := [shown_path(file.path) for file in self.files if isinstance(file.error, NothingToCheck)]:
            report.notes = [*self.notes, f"note: nothing to check in {listing(empty)}"]
        return report

    def styled(self, style: str | None) -> "Report":
        def restyled(checked: CheckedChain) -> CheckedChain:
            return replace(checked, chain=replace(checked.chain, names=checked.chain.names.styled(style)))

        report = super().styled(style)
        report.files = [replace(file, chains=list(map(restyled, file.chains))) for file in self.files]
        return report

    def summary(self) -> str:
        """A table with a row for each file."""
        return as_text([Stack([grade_table(self.files), Remarks(self.notes)])])

    def csv(self) -> str:
        """The summary, for a spreadsheet."""
        return grade_csv(self.files)

    def latex(self, *, width: float | None = None, **extras: bool) -> str:
        return super().latex(width=width, **{"steps": True, **extras})

    def markdown(self, **extras: bool) -> str:
        return super().markdown(**{"steps": True, **extras})

    def _each(self, write: Callable[[CheckedFile, int], Written]) -> Iterator[Written]:
        """A file whose findings can't be written out must not cost the others theirs."""
        for number, file in enumerate(self.files):
            try:
                yield write(file, number)
            except Exception as error:
                yield write(CheckedFile(file.path, error=as_input_error(error)), number)

    def _record(self, extras: Extras) -> dict[str, Any]:
        files = list(self._each(lambda file, _: file_record(file)))
        return {"files": files, "notes": [note.removeprefix("note: ") for note in self.notes]}

    def _document(self, extras: Extras) -> Document:
        """The table of the files, and the notes on them all."""
        return [Stack([*[grade_table(self.files)] * (len(self.files) > 1), Remarks(self.notes)])]

    @seldom_collecting
    def _written(self, write: Callable[[Document], str], extras: Extras) -> str:
        with_steps, overview = extras.steps or self._with_steps, self._document(extras)
        files = self._each(lambda file, number: write(file_document(file, number, with_steps)))
        return "\n\n".join(
            filter(None, [write([ByMedium(typeset=overview)]), *files, write([ByMedium(overview)])])
        )


@seldom_collecting
def check_source(source: Source, options: Options, keep_going: bool, hint: bool) -> CheckedFile:
    with explaining_problem_files(source, options):
        reading = read_claims(source, options)
    links = (
        ()
        if keep_going or reading.is_document
        else (link for chain in reading.chains for link in chain.links)
    )
    for link in links:
        if isinstance(link, Unreadable) and not (hint and link.alone):
            raise link.error
    return noting_answers(check_reading(source.path, reading, hint), source, options)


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
    jobs: int | None = 0,
    progress: Progress | None = None,
) -> Report:
    """What the command does: a bad file or a bad line is reported, and the rest is still checked."""
    shared = [source.path for source in (*options.macros, options.problem) if source]
    found, notes = submissions(paths, SUFFIXES, shared, is_grading=bool(options.problem))
    # A bad problem file raises here, and so is reported once and not held against each submission.
    has_query = options.problem and Scene(options).problem.query
    work = partial(_check_submission, options, hint)
    with Workers(work, _unchecked, jobs, worth_a_pool=2) as workers:
        checked = workers.map(found)
        files = list(progress(checked, len(found)) if progress else checked)
    files = [replace(file, goal=GoalStatus(False)) if has_query and not file.goal else file for file in files]
    return _report(files, notes, options, hint)


def _report(files: Sequence[CheckedFile], notes: Sequence[str], options: Options, hint: bool) -> Report:
    """A grader and a student want every step, even of a document."""
    return Report(files, notes, with_steps=hint or bool(options.problem))


def check(
    text: str,
    graph: GraphLike | None = None,
    *,
    assume: Texts = None,
    let: Texts = None,
    binary: bool = False,
    model: ModelLike | None = None,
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
    return _report([check_source(Source(text), options, keep_going, hint)], (), options, hint)


def check_file(
    path: File,
    graph: GraphLike | None = None,
    *,
    assume: Texts = None,
    let: Texts = None,
    binary: bool = False,
    model: ModelLike | None = None,
    macros: Files = None,
    problem: File | None = None,
    keep_going: bool = False,
    hint: bool = False,
) -> Report:
    """`check`, on a file."""
    options = with_files(options_of(graph, assume, let, binary, model), macros, problem)
    return _report([check_source(Source.read(path), options, keep_going, hint)], (), options, hint)


def check_files(
    paths: Files,
    graph: GraphLike | None = None,
    *,
    assume: Texts = None,
    let: Texts = None,
    binary: bool = False,
    model: ModelLike | None = None,
    macros: Files = None,
    problem: File | None = None,
    hint: bool = False,
    jobs: int | None = 1,
) -> Report:
    """`check`, on files and folders. A bad file is reported, not raised. `jobs=None` uses every core."""
    options = with_files(options_of(graph, assume, let, binary, model), macros, problem)
    return check_paths([os.fspath(path) for path in listed(paths)], options, hint, 0 if jobs == 1 else jobs)
