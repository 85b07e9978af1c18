"""All that was found in one file, and the figures that grade it."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from symcausal.base import limits
from symcausal.base.allowance import file_allowance
from symcausal.base.errors import InputError, Place
from symcausal.checker.chains import CheckedChain, CheckedStep
from symcausal.checker.claims import Premise, Reading, Skipped, Unreadable
from symcausal.checker.decide import Need
from symcausal.checker.goal import GoalStatus, goal_of
from symcausal.checker.sections import Section


@dataclass(frozen=True)
class CheckedFile:
    path: str
    chains: Sequence[CheckedChain] = ()
    error: InputError | None = None  # what kept the whole file from being checked
    is_document: bool = False
    passed_over: int = 0
    notes: Sequence[str] = ()
    goal: GoalStatus | None = None
    premises: Sequence[Premise] = ()
    skipped: Sequence[Skipped] = ()

    @property
    def steps(self) -> list[CheckedStep]:
        return [step for checked in self.chains for step in checked.steps]

    @property
    def errors(self) -> list[InputError]:
        """The bad input. A document wasn't written for us, so a line there that we can't read is none."""
        if self.error or self.is_document:
            return [self.error] if self.error else []
        return [step.link.error for step in self.steps if isinstance(step.link, Unreadable)]

    @cached_property
    def counts(self) -> Counter[str]:
        """Of each verdict, of wrong reasons and of unfinished chains."""
        counts: Counter[str] = Counter(step.decision.verdict for step in self.steps)
        counts["wrong reason"] = sum(step.reason == "wrong" for step in self.steps)
        counts["unfinished chain"] = sum(bool(checked.missing) for checked in self.chains)
        return counts

    @property
    def first_false(self) -> tuple[int, Place] | None:
        """The number of the first refuted step, counted from 1 through the file, and its place."""
        steps = enumerate(self.steps, 1)
        return next(((at, step.link.place) for at, step in steps if step.decision.verdict == "refuted"), None)

    @property
    def most_skipped(self) -> int | None:
        return max((own for step in self.steps if (own := step.skipped) is not None), default=None)

    @property
    def unexplained(self) -> int:
        """How many proved steps leap so far that their rules couldn't be named."""
        return sum(step.decision.verdict == "proved" and step.skipped is None for step in self.steps)


def work_for(reading: Reading) -> int:
    """Each step's share of the work allowed for finding a file's needs."""
    steps = max(1, sum(len(chain.links) for chain in reading.chains))
    # The count is rounded, so that one more step seldom changes how the others are judged.
    share = limits.NEED_FILE_WORK // (steps if steps < 8 else 3 << (steps.bit_length() - 2))
    return min(limits.NEED_WORK, max(limits.NEED_LEAST_WORK, share))


def check_reading(
    path: str,
    reading: Reading,
    hint: bool = False,
    new_section: Callable[[int, bool], Section] = Section,
) -> CheckedFile:
    """Check a file's chains in order. In a document, each may use those before it in its section."""
    chains: list[CheckedChain] = []
    premises = list(reading.premises)
    work = work_for(reading)
    used_numbers: set[Need] = set()
    with file_allowance(reading.work_left):
        for _, run in groupby(reading.chains, lambda chain: (chain.section, chain.is_open)):
            section = new_section(work, hint)
            section.used_numbers = used_numbers
            for chain in run:
                section.check(chain)
            chains += section.chains
            premises += section.premises
    return CheckedFile(
        path,
        chains,
        None,
        reading.is_document,
        reading.passed_over,
        reading.notes,
        goal_of(chains),
        premises,
        reading.skipped,
    )
