"""A marked submission: the student's feedback, and the records that a gradebook is made of."""

import io
import os
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any, TypedDict

from symcausal.checker.chains import CheckedStep
from symcausal.checker.claims import Chain
from symcausal.expr.nodes import Expr, Independence
from symcausal.grading.marks import MarkedAnswer, Remark
from symcausal.grading.questions import (
    AskedFormula,
    AskedIndependence,
    AskedNumber,
    AskedSet,
    AssignedQuestion,
)
from symcausal.grading.submissions import MarkedSubmission
from symcausal.graph.separation import open_path
from symcausal.model.numbers import with_decimal
from symcausal.write.document import (
    Banner,
    Block,
    Bullet,
    ChainEntry,
    Extras,
    Figure,
    FileTable,
    Fold,
    Line,
    Math,
    Paragraph,
    StepEntry,
    Title,
    Verbatim,
    formula,
    joined,
    statement,
)
from symcausal.write.text import plain_line
from symcausal.write.views.grades import csv_cell, shown_path
from symcausal.write.views.identification import estimand_document
from symcausal.write.views.steps import step_entry

_PROVISIONAL = "A person has yet to look at what is marked so, and the points may change."
_MARKS = {"leap": "skips steps", "carried-forward": "carried"}


class AnswerRecord(TypedDict):
    name: str
    points: float
    out_of: float
    remarks: list[str]
    codes: list[str]  # one for each remark
    review: bool  # whether a person should look at it


class SubmissionRecord(TypedDict):
    student: str
    path: str
    points: float
    out_of: float
    review: bool
    remarks: list[str]
    questions: list[AnswerRecord]


def _number(value: Fraction) -> float:
    return int(value) if value.denominator == 1 else float(value)


def _score(points: float, out_of: float) -> str:
    return f"{points} of {out_of} point{'s' * (out_of != 1)}"


def _line(words: Sequence[str | Expr | Independence], question: AssignedQuestion) -> Iterator[str | Math]:
    names = question.problem.names
    for part in words:
        if isinstance(part, str):
            yield part
        else:
            yield statement(part, names) if isinstance(part, Independence) else formula(part, names)


def _remark_line(remark: Remark, question: AssignedQuestion, path: str) -> list[str | Math]:
    place, words = remark.place, _line(remark.words, question)
    where = [f"{place.within(path).replace(path + '/', '')}: "] if place else []
    cost = [f" (−{float(remark.cost * question.written.points):.3g})"] if remark.cost else []
    return [*where, *words, *cost, *[" [for a person to look at]"] * remark.needs_person]


def submission_record(marked: MarkedSubmission) -> SubmissionRecord:
    path, first = marked.work.path, marked.answers[0].question
    questions: list[AnswerRecord] = [
        {
            "name": answer.question.written.name,
            "points": _number(answer.points),
            "out_of": _number(answer.question.written.points),
            "remarks": [plain_line(_remark_line(remark, answer.question, path)) for remark in answer.remarks],
            "codes": [remark.code for remark in answer.remarks],
            "review": any(remark.needs_person for remark in answer.remarks),
        }
        for answer in marked.answers
    ]
    return {
        "student": marked.work.name,
        "path": path,
        "points": _number(sum((answer.points for answer in marked.answers), Fraction(0))),
        "out_of": _number(sum((answer.question.written.points for answer in marked.answers), Fraction(0))),
        "review": any(question["review"] for question in questions),
        "remarks": [
            plain_line(_remark_line(remark._replace(needs_person=False), first, path))
            for remark in marked.remarks
        ],
        "questions": questions,
    }


def feedback_document(
    marked: MarkedSubmission, record: SubmissionRecord, with_solutions: bool
) -> Iterator[Block]:
    questions = record["questions"]
    anchors = [f"question-{number}" for number in range(1, len(questions) + 1)]
    yield Banner(f"Feedback for {record['student']}", _score(record["points"], record["out_of"]), "top")
    rows = [
        [each["name"], f"{each['points']} of {each['out_of']}", "provisional" * each["review"]]
        for each in questions
    ]
    yield FileTable(["question", "points", ""], rows, anchors)
    yield from [Paragraph(_PROVISIONAL)] * record["review"]
    yield from map(Bullet, record["remarks"])
    for answer, each, anchor in zip(marked.answers, questions, anchors, strict=True):
        yield Banner(f"Question {each['name']}: {_score(each['points'], each['out_of'])}", "", anchor)
        yield from _answer(answer, marked.work.path, with_solutions)


def _answer(answer: MarkedAnswer, path: str, with_solutions: bool) -> Iterator[Block]:
    question, graph = answer.question, answer.question.problem.setting.graph
    yield Paragraph(_task(question))
    yield from [Figure(graph)] if graph else []
    yield from (Bullet(_remark_line(remark, question, path)) for remark in answer.remarks)
    yield from [Paragraph(list(_line(answer.praise, question)))] if answer.praise else []
    for checked in answer.chains:
        entries = [
            _entry(step, checked.chain, answer, with_solutions)
            for position, step in enumerate(checked.steps)
            if not checked.repeats_error(position)
        ]
        yield ChainEntry(checked.start, entries)
    written = Verbatim("\n".join(line.text.text for line in answer.lines).strip("\n").split("\n"))
    if answer.chains:
        yield Fold("what you wrote", lambda: [written])
    elif answer.lines:
        yield from (Title("What you wrote"), written)
    if with_solutions and question.asked:
        yield Title("A solution")
        yield from _solution(question)


def _task(question: AssignedQuestion) -> Line:
    """It doesn't say whether a formula exists."""
    names, given = question.problem.names, question.problem.given
    match question.asked:
        case AskedFormula(outcome):
            sources = joined(", ", [[formula(source, names)] for source in given]) or [
                "the observed distribution"
            ]
            return ["Derive ", formula(outcome.query, names), " from ", *sources, ", if that can be done."]
        case AskedNumber(query):
            return ["Compute ", formula(query, names), "."]
        case AskedIndependence(claim, is_affirmed):
            return ["Does ", statement(claim, names), " hold?" if is_affirmed else " fail?"]
        case AskedSet(query, _, is_minimal):
            return [
                f"Give {'a minimal' if is_minimal else 'an'} adjustment set for ",
                formula(query, names),
                ".",
            ]
    return "Derive a formula."


def _entry(step: CheckedStep, chain: Chain, answer: MarkedAnswer, with_solutions: bool) -> StepEntry:
    """Without solutions, nothing names the rules of a leap, the right reason, or a true value."""
    entry = step_entry(step, chain, is_document=True, is_brief=True)
    marks = (_MARKS.get(remark.code) for remark in answer.remarks if remark.place == entry.place)
    entry = entry._replace(mark=next(filter(None, marks), entry.mark))
    found = entry.diagnostic
    if found and entry.mark == "unreadable":  # the teacher's folders are no business of the student's
        place = found.place and found.place._replace(path=os.path.basename(found.place.path))
        return entry._replace(diagnostic=found._replace(place=place))
    if with_solutions or (entry.mark == "proved" and not step.sides and (step.skipped or 0) < 2):
        return entry
    if found and chain.knowledge:
        found = found._replace(
            message=entry.mark if step.sides is None else "this doesn't equal the line before", facts=()
        )
    is_explained = entry.mark == "refuted" and not chain.knowledge
    evidence = entry.evidence
    return entry._replace(
        diagnostic=found and found._replace(advice=None),
        remarks=["rounded"] * step.is_rounded,
        evidence=[Fold("a model in which the two sides differ", lambda: evidence)]
        * bool(is_explained and evidence),
        figures=entry.figures if is_explained else (),
    )


def _solution(question: AssignedQuestion) -> Sequence[Block]:
    names, graph = question.problem.names, question.problem.setting.graph
    match question.asked:
        case AskedFormula(outcome):
            return estimand_document(outcome, names, Extras(steps=True))[:1]
        case AskedNumber(query, value):
            return [Paragraph([formula(query, names), f" is {with_decimal(value)}."])]
        case AskedIndependence(claim, _, holds):
            path = graph and claim.is_plain and not holds and open_path(graph, claim)
            cause = f": the path {path} is open" if path else ""
            return [Paragraph([statement(claim, names), " holds." if holds else f" doesn't hold{cause}."])]
        case AskedSet(_, sets):
            found = sets.search().first()
            return [
                Paragraph(
                    f"There is none: {sets.obstacle()}." if found is None else f"{sets.named(found)} is one."
                )
            ]
    return []


def _to_review(record: SubmissionRecord) -> str:
    return ", ".join(question["name"] for question in record["questions"] if question["review"])


def gradebook_table(records: Sequence[SubmissionRecord]) -> FileTable:
    questions = records[0]["questions"]
    heading = [f"{each['name']} ({each['out_of']})" for each in questions]
    rows = [
        [
            record["student"],
            *(str(each["points"]) for each in record["questions"]),
            str(record["points"]),
            shown_path(
                "; ".join(record["remarks"][:1])
                if all(each["review"] for each in record["questions"]) and record["remarks"]
                else _to_review(record)
            ),
        ]
        for record in records
    ]
    return FileTable(["student", *heading, f"total ({records[0]['out_of']})", "look at"], rows, [])


def gradebook_csv(records: Sequence[SubmissionRecord]) -> str:
    import csv  # most runs write none

    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    names = [question["name"] for question in records[0]["questions"]]
    writer.writerow(map(csv_cell, ["student", "path", *names, "points", "out_of", "review", "remarks"]))
    for record in records:
        questions = record["questions"]
        remarks = [
            f"{each['name']}: {remark}"
            for each in questions
            for remark in each["remarks"]
            if not remark.startswith(tuple(record["remarks"]))
        ]
        points = [*(each["points"] for each in questions), record["points"], record["out_of"]]
        row = [
            record["student"],
            record["path"],
            *points,
            _to_review(record),
            " | ".join([*record["remarks"], *remarks]),
        ]
        writer.writerow(map(csv_cell, row))
    return text.getvalue()


def gradescope_results(record: SubmissionRecord) -> dict[str, Any]:
    """Every format is `text`, since Gradescope would otherwise obey HTML in a student's words."""
    return {
        "score": record["points"],
        "output": "\n".join([*record["remarks"], *[_PROVISIONAL] * record["review"]]),
        **dict.fromkeys(("output_format", "test_output_format", "test_name_format"), "text"),
        "tests": [
            {
                "name": question["name"],
                "number": str(number),
                "score": question["points"],
                "max_score": question["out_of"],
                "status": "passed" if question["points"] == question["out_of"] else "failed",
                "output": "\n".join(question["remarks"]),
                "tags": ["review"] * question["review"],
            }
            for number, question in enumerate(record["questions"], 1)
        ],
    }
