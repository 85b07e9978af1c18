"""`grade`."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from symcausal.api.graph.graph import GraphLike
from symcausal.api.options import File, Files, ModelLike, Texts, listed, options_of, with_files
from symcausal.api.result import Result
from symcausal.base.collector import seldom_collecting
from symcausal.base.errors import InputError
from symcausal.base.folders import StudentWork, students
from symcausal.base.output import write_folder
from symcausal.base.status import OK, UNDECIDED
from symcausal.base.workers import Workers
from symcausal.grading.questions import AssignedQuestion, questions_of
from symcausal.grading.submissions import MarkedSubmission, mark_submission, unmarked
from symcausal.read.files import SUFFIXES
from symcausal.read.problem import Options
from symcausal.write.document import Document, Extras, Remarks, Stack
from symcausal.write.views.feedback import (
    SubmissionRecord,
    feedback_document,
    gradebook_csv,
    gradebook_table,
    gradescope_results,
    submission_record,
)

Graded = tuple[SubmissionRecord, str]  # with its page


class Gradebook(Result):
    """Each student's points. `submissions` is as in `to_dict()`, and `feedback` has each student's page.

    It is true unless something is left for a person to look at.
    """

    def __init__(self, graded: Sequence[Graded], notes: Sequence[str]) -> None:
        self.submissions = [record for record, _ in graded]
        self.feedback = {record["student"]: page for record, page in graded if page}
        self.notes = notes

    @property
    def exit_status(self) -> int:
        return UNDECIDED if any(record["review"] for record in self.submissions) else OK

    def csv(self) -> str:
        return gradebook_csv(self.submissions)

    def gradescope(self, visibility: str | None = None) -> dict[str, Any]:
        """What Gradescope's `results.json` holds. It is for one submission.

        `visibility` is Gradescope's word for when a student sees the marks, such as "after_published".
        """
        if len(self.submissions) > 1:
            raise InputError("Gradescope's results are for one submission", advice="give one file or folder")
        return gradescope_results(self.submissions[0]) | ({"visibility": visibility} if visibility else {})

    def write(self, folder: File, force: bool = False, visibility: str | None = None) -> None:
        """Write `gradebook.csv`, the pages, and for one submission `results.json`."""
        texts = {
            "gradebook.csv": self.csv(),
            **{f"{name}.html": page for name, page in self.feedback.items()},
        }
        if len(self.submissions) == 1:
            texts["results.json"] = json.dumps(self.gradescope(visibility), indent=2) + "\n"
        write_folder(Path(folder), texts, force)

    def _record(self, extras: Extras) -> dict[str, Any]:
        return {"submissions": self.submissions, "notes": list(self.notes)}

    def _document(self, extras: Extras) -> Document:
        return [Stack([gradebook_table(self.submissions), Remarks([f"note: {note}" for note in self.notes])])]


class _Grader:
    """A worker hands back records and pages, which are far smaller than the checked steps."""

    def __init__(
        self, questions: Sequence[AssignedQuestion], with_feedback: bool, with_solutions: bool
    ) -> None:
        self._questions, self._with_feedback, self._with_solutions = questions, with_feedback, with_solutions

    @seldom_collecting
    def graded(self, work: StudentWork) -> Graded:
        return self._written(mark_submission(self._questions, work))

    def failed(self, work: StudentWork, error: InputError) -> Graded:
        return self._written(unmarked(self._questions, work, error))

    def _written(self, marked: MarkedSubmission) -> Graded:
        record = submission_record(marked)
        if not self._with_feedback:
            return record, ""
        from symcausal.write.html import as_html, page

        body = as_html(list(feedback_document(marked, record, self._with_solutions)))
        return record, page(body, f"Feedback for {record['student']}")


def grade_paths(
    paths: Sequence[str],
    options: Options,
    *,
    feedback: bool,
    solutions: bool,
    one: bool,
    jobs: int | None,
    output: str | None = None,
    progress: Callable[[Iterator[Graded], int], Iterable[Graded]] = lambda graded, _: graded,
) -> Gradebook:
    """What the command does. The folder for the `output` is no submission."""
    grader = _Grader(questions_of(options), feedback, solutions)
    others = [
        *(source.path for source in (*options.macros, options.problem) if source),
        *filter(None, [output]),
    ]
    found, notes = students(paths, SUFFIXES, others, one)
    with Workers(grader.graded, grader.failed, jobs, worth_a_pool=1) as workers:
        return Gradebook(list(progress(workers.map(found), len(found))), notes)


def grade(
    submissions: Files,
    problem: File,
    *,
    feedback: bool = True,
    solutions: bool = False,
    one: bool = False,
    graph: GraphLike | None = None,
    assume: Texts = None,
    let: Texts = None,
    binary: bool = False,
    model: ModelLike | None = None,
    macros: Files = None,
    jobs: int | None = 1,
) -> Gradebook:
    """Mark submissions against a problem file, or its text. A bad submission gets a row, and never raises.

    A lone folder holds a file or a folder for each student, unless `one` says that it is one student's.
    `solutions` adds a solution to each feedback page. `jobs=None` uses every core.
    """
    options = with_files(options_of(graph, assume, let, binary, model), macros, problem)
    paths = [os.fspath(path) for path in listed(submissions)]
    return grade_paths(
        paths, options, feedback=feedback, solutions=solutions, one=one, jobs=0 if jobs == 1 else jobs
    )
