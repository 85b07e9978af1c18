"""Marking one student's submission, question by question."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import PurePath
from typing import NamedTuple

from symcausal.base import limits
from symcausal.base.allowance import Allowance, AllowanceSpent, file_allowance, limited
from symcausal.base.errors import InputError
from symcausal.base.folders import StudentWork
from symcausal.base.parsing import TERM
from symcausal.base.workers import as_input_error
from symcausal.checker.claims import Link
from symcausal.grading.chains import chains_of
from symcausal.grading.derivations import mark_derivation
from symcausal.grading.independencies import independence_lines
from symcausal.grading.lines import TextLine, read_files
from symcausal.grading.marks import MarkedAnswer, Remark, charge_steps, unreadable
from symcausal.grading.numbers import mark_number
from symcausal.grading.numerals import numbers_said
from symcausal.grading.questions import (
    Asked,
    AskedFormula,
    AskedIndependence,
    AskedNumber,
    AskedSet,
    AssignedQuestion,
    asked_formula,
)
from symcausal.grading.titles import Divided, divide, numbered_lines
from symcausal.grading.verdicts import mark_independence, mark_no_formula, mark_set
from symcausal.grading.words import clauses_of

_DISPUTED = "this is numbered as one question and named as another"


class _SharedWork:
    """What one submission may take. An answer is marked just as it would be alone, or is left to a person."""

    def __init__(self, answers: int, characters: int) -> None:
        more = limits.WORK_PER_CHARACTER * max(0, characters - limits.FILE_WORK_CHARACTERS)
        self._given: float = limits.SUBMISSION_WORK - limits.KEPT_FOR_ANSWERS + more
        self._part = limits.KEPT_FOR_ANSWERS / max(1, answers)
        self._allowances: list[Allowance] = []  # of the answer that is being marked

    @property
    def left(self) -> float:
        return self._given - sum(limits.FILE_WORK - allowance.left for allowance in self._allowances)

    def start_answer(self) -> None:
        self._given, self._allowances = max(0, self.left) + self._part, []

    @contextmanager
    def allowance(self) -> Iterator[None]:
        """A whole file's allowance, which raises `AllowanceSpent` where the shared work ends."""
        with file_allowance() as allowance:
            self._allowances.append(allowance)
            allowance.floor = allowance.left - self.left
            yield
        if self.left < 0:
            raise AllowanceSpent
        for other in self._allowances:
            other.floor = max(other.floor, other.left - self.left)


class MarkedSubmission(NamedTuple):
    work: StudentWork
    answers: Sequence[MarkedAnswer]
    remarks: Sequence[Remark] = ()


def unmarked(questions: Sequence[AssignedQuestion], work: StudentWork, error: InputError) -> MarkedSubmission:
    answers = [MarkedAnswer(question, remarks=[unreadable(error)]) for question in questions]
    return MarkedSubmission(work, answers, [unreadable(error)])


def mark_submission(questions: Sequence[AssignedQuestion], work: StudentWork) -> MarkedSubmission:
    files, notes, errors = read_files(work.files, work.path, questions[0].options.macros)
    errors += map(InputError, work.refusals)
    if not files:
        return unmarked(questions, work, errors[0])
    names = [question.written.name for question in questions]
    divided = divide(
        [(PurePath(path).stem, lines) for path, lines in files.items()], names, work.files != (work.path,)
    )
    answers = []
    every_line = [line for lines in files.values() for line in lines]
    shared = _SharedWork(sum(map(bool, divided.answers)), sum(len(line.text.text) for line in every_line))
    for question, stretches in zip(questions, divided.answers, strict=True):
        if stretches:
            shared.start_answer()
        filled = [stretch for stretch in stretches if any(map(_is_filled, stretch))]
        answers.append(_mark_guarded(question, filled, shared))
    _refer_lost_work(answers, divided, every_line, bool(errors or notes))
    return MarkedSubmission(
        work, answers, [*map(unreadable, errors), *(Remark("ignored", [note]) for note in notes)]
    )


def _refer_lost_work(
    answers: Sequence[MarkedAnswer], divided: Divided, every_line: Sequence[TextLine], is_partly_read: bool
) -> None:
    """Leave to a person each answer that may have been missed, and each that may hold another's work."""
    names, stray = [answer.question.written.name for answer in answers], _stray_work(divided)
    numbered = {} if all(divided.answers) else numbered_lines(names, every_line)
    hosts = {id(line): at for at, answer in enumerate(answers) for line in answer.lines}
    doubts = {at: (line, _DISPUTED) for at, line in divided.disputed.items()}
    for at, answer in enumerate(answers):
        if answer.lines:
            continue
        lost = next(
            (line for stretch in divided.answers[at] for line in stretch if _may_hide_work(line)), None
        )
        if not divided.answers[at]:
            lost = numbered.get(at) or next(iter(divided.untitled), None)
        if (loose := stray or lost) or is_partly_read:
            words = "no answer was found, but some of the work is unread or under no question's title"
            answer.remarks = [Remark("no-answer", [words], loose and loose.text.stripped().place(), True)]
        if lost and id(lost) in hosts:
            doubts.setdefault(hosts[id(lost)], (lost, f"what follows may be the answer to {names[at]}"))
    for at, (line, words) in doubts.items():
        if answers[at].lines and answers[at].points < answers[at].question.written.points:
            answers[at].remark("unclear", words, place=line.text.stripped().place(), needs_person=True)


def _stray_work(divided: Divided) -> TextLine | None:
    """A line under no question's title that may be part of an answer."""
    stray = next(
        (line for line in divided.stray if TERM.search(line.text.text) or "_||_" in line.text.text), None
    )
    stray = stray or next(filter(_is_filled, divided.unasked), None)
    stray = stray or next((line for line in divided.stray if line.is_unread), None)
    if not any(divided.answers):
        stray = stray or next((line for line in divided.stray if line.text.text.strip()), None)
    return stray


def _is_filled(line: TextLine) -> bool:
    return any(map(str.isalnum, line.text.text)) or "{" in line.text.text or "∅" in line.text.text


def _may_hide_work(line: TextLine) -> bool:
    """A notebook's code and output are not read either, and leave no line."""
    return line.is_unread or line.text.source.cell is not None


def _mark_guarded(
    question: AssignedQuestion, stretches: Sequence[Sequence[TextLine]], shared: _SharedWork
) -> MarkedAnswer:
    """An answer that can't be marked costs the student no other."""
    lines = [line for stretch in stretches for line in stretch]
    answer = MarkedAnswer(question, lines)
    if not lines:
        answer.remark("no-answer", "no answer was found")
        return answer
    try:
        if sum(len(line.text.text) for line in lines) > limits.ANSWER_CHARACTERS:
            raise InputError(f"the answer is longer than {limits.ANSWER_CHARACTERS:,} characters")
        with shared.allowance(), limited():
            _mark(answer, shared)
    except AllowanceSpent:
        cause = "this takes too much work to mark"
        if shared.left < 0:
            cause = "the answers up to this one take too much work to mark"
        return MarkedAnswer(question, lines[:1], remarks=[unreadable(InputError(cause, code="limit"))])
    except Exception as error:
        return MarkedAnswer(question, lines[:1], remarks=[unreadable(as_input_error(error))])
    if stretches[1:] and answer.points < question.written.points:
        words = "the question is answered in more than one place, and all of it was marked together"
        answer.remark("two-answers", words, needs_person=True)
    answer.remarks.sort(
        key=lambda remark: (
            not remark.place,
            *((remark.place.cell or 0, remark.place.line) if remark.place else ()),
        )
    )
    return answer


def _mark(answer: MarkedAnswer, shared: _SharedWork) -> None:
    chains = chains_of(answer)
    chains += independence_lines(answer, chains)
    if sum(len(chain.links) for chain in chains) > limits.ANSWER_STEPS:
        raise InputError(f"the answer has more than {limits.ANSWER_STEPS} steps")
    with shared.allowance():
        answer.chains = list(map(answer.question.memory.checked, chains))
    asked = answer.question.asked
    if asked is None and (
        first := next((step.link for step in answer.steps if isinstance(step.link, Link)), None)
    ):
        asked = asked_formula(first.left, answer.question.problem)
        answer.remark(
            "undecided", "the problem has no query, so it was taken to be ", first.left, needs_person=True
        )
    # In a worksheet words may be in comments, which count where nothing else answers.
    if asked and any(_mark_as(answer, asked, with_comments) for with_comments in (False, True)):
        return
    charge_steps(answer)
    if answer.chains and isinstance(asked, AskedFormula | AskedNumber):
        query = asked.query if isinstance(asked, AskedNumber) else asked.outcome.query
        answer.remark("other-question", "no chain of equations leads on from ", query, needs_person=True)
    else:
        answer.remark(
            "no-answer", "nothing here could be read as an answer to this question", needs_person=True
        )


def _mark_as(answer: MarkedAnswer, asked: Asked, with_comments: bool) -> bool:
    problem = answer.question.problem
    outcome = asked.outcome if isinstance(asked, AskedFormula) else None
    if outcome and outcome.found.verdict != "not_identifiable" and mark_derivation(answer, outcome):
        return True
    clauses = clauses_of(answer.lines, problem.names, with_comments)
    match asked:
        case AskedIndependence():
            return mark_independence(answer, asked, clauses)
        case AskedSet():
            return mark_set(answer, asked, clauses)
        case AskedNumber():
            return mark_number(answer, asked, numbers_said(clauses, problem))
    if mark_no_formula(answer, asked.outcome, clauses):
        return True
    if with_comments and answer.chains and asked.outcome.found.verdict == "not_identifiable":
        charge_steps(answer)
        answer.remark("wrong-answer", "this doesn't settle ", asked.outcome.query)
        return True
    return False
