"""What an answer earns, and what its false steps, wrong reasons and unjudged lines cost it."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import chain
from math import floor
from typing import NamedTuple

from symcausal.base import limits
from symcausal.base.errors import InputError, Place
from symcausal.checker.chains import CheckedChain, CheckedStep
from symcausal.checker.claims import Link, Unreadable
from symcausal.checker.goal import lines_from
from symcausal.expr.nodes import Expr, Independence
from symcausal.grading.lines import TextLine
from symcausal.grading.questions import AssignedQuestion
from symcausal.kernel.setting import Setting
from symcausal.prover.prove import proves
from symcausal.rules.algebra import shapes
from symcausal.rules.blocks import key

REMARKS = {
    "no-answer": "Nothing answers the question.",
    "wrong-answer": "The verdict, set or number is wrong.",
    "unclear": "The words are not plainly one answer or the other.",
    "other-question": "The work doesn't start from what was asked.",
    "two-answers": "The answers contradict each other, or the question is answered in two places.",
    "unfinished": "The work stops short of an answer.",
    "leap": "A step skips too many rules, or only states the result.",
    "false-step": "A step is false.",
    "carried-forward": "A step is false because of a slip that is charged elsewhere.",
    "wrong-reason": "A true step cites the wrong rule.",
    "missing-reason": "A step cites nothing, and the problem charges for that.",
    "wrong-hedge": "The two sets are no hedge.",
    "missing-hedge": "No hedge is given, and the problem charges for that.",
    "not-minimal": "The set is valid, but a part of it is too.",
    "unreadable": "A line or a file couldn't be read.",
    "undecided": "A step or the question itself couldn't be decided.",
    "ignored": "A declaration was ignored, or a file was left out.",
}
_DOUBTS = {*"not cannot can't would if whether suppose wrong false naive naively tempting".split()}


class Remark(NamedTuple):
    """`code` is one of the `REMARKS`. `cost` is a share of the question's points."""

    code: str
    words: Sequence[str | Expr | Independence]
    place: Place | None = None
    needs_person: bool = False
    cost: Fraction = Fraction(0)


def unreadable(error: InputError) -> Remark:
    return Remark("unreadable", [error.message], error.place, needs_person=True)


@dataclass
class MarkedAnswer:
    """`credit` is the share of the points that the answer would earn, were it not for the remarks' costs."""

    question: AssignedQuestion
    lines: Sequence[TextLine] = ()
    chains: Sequence[CheckedChain] = ()
    credit: Fraction = Fraction(0)
    remarks: list[Remark] = field(default_factory=list)
    praise: Sequence[str | Expr | Independence] = ()  # how a right answer in words was read

    @property
    def points(self) -> Fraction:
        """Rounded down to hundredths, so that less than all never shows as all."""
        written = self.question.written
        share = max(Fraction(0), self.credit - sum(remark.cost for remark in self.remarks))
        if share == 1:
            return written.points
        return Fraction(floor(100 * share * written.points * written.scheme.partial_credit), 100)

    @property
    def steps(self) -> list[CheckedStep]:
        return [step for checked in self.chains for step in checked.steps]

    def remark(
        self,
        code: str,
        *words: str | Expr | Independence,
        place: Place | None = None,
        needs_person: bool = False,
        cost: Fraction = Fraction(0),
    ) -> None:
        self.remarks.append(Remark(code, words, place, needs_person, cost))


def charge_steps(answer: MarkedAnswer, used: Sequence[CheckedStep] = ()) -> None:
    """Remark on each faulty step. One that isn't `used`, and may be denied, is left to a person."""
    scheme, slips = answer.question.written.scheme, list[Link]()
    for checked in answer.chains:
        for position, step in enumerate(checked.steps):
            link, verdict, place = step.link, step.decision.verdict, step.link.place
            if isinstance(link, Unreadable):
                if not checked.repeats_error(position):
                    message = f"this couldn't be read: {link.error.message}"
                    answer.remark("unreadable", message, place=place, needs_person=True)
            elif verdict in ("undecided", "conditional"):
                answer.remark("undecided", "this step couldn't be decided", place=place, needs_person=True)
            elif verdict == "proved" and step.reason == "wrong":
                message = "the step is true, but not for the reason given"
                answer.remark("wrong-reason", message, place=place, cost=scheme.wrong_reason)
            elif verdict == "refuted" and len(checked.steps) == 1 and step not in used and _is_doubted(link):
                message = "this equation is false, though its sentence may be saying so"
                answer.remark("false-step", message, place=place, needs_person=True)
            elif verdict == "refuted":
                slips.append(link)
    _charge_slips(answer, slips)


def _charge_slips(answer: MarkedAnswer, slips: Sequence[Link]) -> None:
    """A slip is charged in its chain, and not again where an equation by itself repeats the outcome."""
    question, charged = answer.question, list[Link]()
    longer = [checked for checked in answer.chains if len(checked.steps) > 1]
    in_chains = {id(step.link) for checked in longer for step in checked.steps}
    for link in sorted(slips, key=lambda link: (id(link) not in in_chains, bool(link.independence))):
        lines = () if id(link) in in_chains else lines_from(link.left, longer)
        restated = (
            step.link for line in lines if key(line.expr) == key(link.right) for step, _ in line.way()
        )
        causes = chain(
            (slip for slip in restated if slip in charged),
            (
                slip
                for slip in charged[: limits.SLIPS_COMPARED]
                if _repeats(link, slip, question.problem.setting)
            ),
        )
        if cause := next(causes, None):
            message = f"this goes with the slip on {cause.place.where}, and costs nothing more"
            answer.remark("carried-forward", message, place=link.place)
        else:
            charged.append(link)
            answer.remark(
                "false-step", "this step is false", place=link.place, cost=question.written.scheme.false_step
            )


def _is_doubted(link: Link) -> bool:
    words = (word.strip(",.:;") for word in link.place.source_line.lower().split())
    return link.is_fragment or (not (link.reason and link.reason.cited) and not _DOUBTS.isdisjoint(words))


def _change(link: Link) -> tuple[Counter[Hashable], Counter[Hashable]]:
    """The terms that go, and those that come."""
    before, after = shapes(link.left), shapes(link.right)
    return before - after, after - before


def _follows_from(claim: Independence, slip: Link, setting: Setting) -> bool:
    """Whether a false step would be true with this independence."""
    is_assumable = not (claim.cut_into or claim.cut_out_of)
    settings = (replace(each, assumptions=(*each.assumptions, claim)) for each in (setting.bare, setting))
    return is_assumable and any(proves(slip.left, slip.right, each) for each in settings)


def _repeats(link: Link, slip: Link, setting: Setting) -> bool:
    """Whether a false step restates a slip, undoes it, or is a lemma of it or a use of one."""
    if link.independence and link.affirmed and not slip.independence:
        return _follows_from(link.independence, slip, setting)
    (gone, come), (more_gone, more_come) = sorted(
        map(_change, (link, slip)), key=lambda change: sum(map(len, change))
    )
    if gone and come and gone <= more_gone and come <= more_come:
        return True
    return any(
        proves(left, slip.left, setting) and proves(right, slip.right, setting)
        for left, right in ((link.left, link.right), (link.right, link.left))
    )
