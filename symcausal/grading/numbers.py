"""Marks for a number: the result to a tolerance, and the working if there is any."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from symcausal.checker.chains import CheckedStep
from symcausal.checker.claims import Unreadable
from symcausal.checker.decide import Decision
from symcausal.checker.goal import Reached, is_progress, lines_from, second_digit
from symcausal.expr.nodes import Expr
from symcausal.grading.marks import MarkedAnswer, charge_steps
from symcausal.grading.numerals import SaidNumber
from symcausal.grading.questions import AskedNumber
from symcausal.numeric.calculation import exact_value
from symcausal.read.assignment import Tolerance
from symcausal.rules.algebra import shapes


def is_within(tolerance: Tolerance, exact: object, written: object) -> bool:
    """To so many digits, a number may be rounded or cut."""
    if not (isinstance(exact, Fraction) and isinstance(written, Fraction)) or exact == written:
        return exact == written
    if tolerance.unit != "digit":
        return abs(exact - written) <= tolerance.size * (abs(exact) / 100 if tolerance.unit else 1)
    if not exact:
        return False
    unit = second_digit(exact) * Fraction(10) ** (2 - int(tolerance.size))
    return abs(exact - written) <= unit / 2 or written == int(exact / unit) * unit


def mark_number(answer: MarkedAnswer, asked: AskedNumber, said: Sequence[SaidNumber]) -> bool:
    """False, with nothing marked, if there is neither a number nor a chain from the query."""
    scheme = answer.question.written.scheme

    def is_right(line: Reached | None) -> bool:
        """A right number may be rounded further."""
        if line is None or line.step is None or shapes(line.expr):
            return False
        is_proved = line.step.decision.verdict == "proved"
        if (value := exact_value(line.expr)) is None or not isinstance(asked.value, Fraction):
            return all(step.decision.verdict == "proved" for step, _ in line.way()) or _equals(
                answer, asked, line.expr
            )
        return is_within(scheme.tolerance, asked.value, value) or (is_proved and is_right(line.before))

    answer.chains = [
        replace(checked, steps=[_tolerated(step, scheme.tolerance) for step in checked.steps])
        for checked in answer.chains
    ]
    lines = [line for line in lines_from(asked.query, answer.chains) if line.step]
    ends = [line for line in lines if line.is_end and not shapes(line.expr)]
    ends = [line for line in ends if not line.is_backward] or ends
    places = [step.link.place for step in answer.steps if ends]
    rows = {line for place in places for line in range(place.line + 1, place.stop[0] + 1)}
    said = [number for number in said if number.word.place.line not in rows]  # the rest of a broken line
    last = ([number for number in said if number.is_cued] or said)[-1:]
    said = [number for number in said if number.is_answer or (not ends and number is last[0])]
    if said and not (ends or any(number.is_cued for number in said)):
        answer.remark(
            "unclear", "this number is not plainly the answer", place=said[0].word.place, needs_person=True
        )
        said = []
        if not lines:
            return True
    results = [*map(is_right, ends), *(is_within(scheme.tolerance, asked.value, each.value) for each in said)]
    if not (lines or results):
        return False
    charge_steps(answer, [step for line in ends for step, _ in line.way()])
    true = (line for line in lines if all(step.decision.verdict == "proved" for step, _ in line.way()))
    is_worked = any(
        is_progress(asked.query, line.expr) and (shapes(line.expr) or not line.is_end) for line in true
    )
    if results and all(results):
        answer.credit = Fraction(1)
    elif any(results):
        answer.remark("two-answers", "there are several different results", needs_person=True)
    else:
        # A wrong result costs one false step, whether or not it shows as one.
        is_charged = any(remark.code == "false-step" and remark.cost for remark in answer.remarks)
        answer.credit = (1 - scheme.bare_answer - scheme.false_step * (not is_charged)) * is_worked
        if results:
            is_guessed = not ends and not any(number.is_answer for number in said)  # a sentence's last number
            words = "the result is not ", asked.query, f" {_closely(scheme.tolerance)}"
            answer.remark("wrong-answer", *words, needs_person=is_guessed)
        else:
            answer.remark("unfinished", "the working doesn't arrive at a number")
    return True


def _equals(answer: MarkedAnswer, asked: AskedNumber, expr: Expr) -> bool:
    """Whether a formula in the problem's parameters is the query's value."""
    knowledge = answer.question.problem.knowledge
    rows = knowledge.compare(asked.query, expr) if knowledge else []
    return bool(rows) and not any(row.gap or row.differs for row in rows)


def _tolerated(step: CheckedStep, tolerance: Tolerance) -> CheckedStep:
    """The step as a rounding, if it is false only by what the tolerance allows in a number."""
    sides, link = step.sides, step.link
    if isinstance(link, Unreadable) or step.decision.verdict != "refuted" or not link.affirmed:
        return step
    if (
        sides
        and link.relation == "="
        and not shapes(link.right)
        and is_within(tolerance, sides.left, sides.right)
    ):
        return CheckedStep(link, Decision("proved"), rules=["arithmetic"], sides=sides, is_rounded=True)
    return step


def _closely(tolerance: Tolerance) -> str:
    size = f"{float(tolerance.size):g}"
    return (
        f"to {size} significant digits" if tolerance.unit == "digit" else f"to within {size}{tolerance.unit}"
    )
