"""A verdict with the reading that it is on, and the verdict under the declarations alone."""

from dataclasses import replace
from typing import TYPE_CHECKING

from symcausal.base.records import record
from symcausal.checker.claims import Link
from symcausal.checker.decide import Decision, decide_independence, decide_relation
from symcausal.checker.needs.trials import with_cuts
from symcausal.checker.scope import StepScope
from symcausal.expr.nodes import variables_in
from symcausal.kernel.theorem import Theorem
from symcausal.rules.obstacles import Obstacle

if TYPE_CHECKING:
    from symcausal.checker.numeric import NumericFinding
    from symcausal.numeric.knowledge import SideValues


@record
class Judgement:
    link: Link  # as it was read for this verdict
    decision: Decision
    obstacle: Obstacle | None = None
    sides: "SideValues | None" = None  # their values, where numbers fix both
    is_numeric: bool = False  # whether the verdict rests on the numbers
    is_rounded: bool = False
    reading: str | None = None  # which other reading of the step this is

    @property
    def rank(self) -> tuple[int, bool, bool]:
        """Lower where the step stands better."""
        verdict, needs = self.decision.verdict, self.decision.needs
        place = ["proved", "conditional", "undecided", "refuted"].index(verdict)
        needs = needs if verdict == "conditional" else ()
        return place, any(need.is_special for need in needs), any(not need.stated for need in needs)


def decided(link: Link, scope: StepScope, allows_rounding: bool, theorem: Theorem | None = None) -> Judgement:
    """Whether the relation holds in every model of the declarations, be it affirmed or denied."""
    claim, setting, knowledge = link.independence, scope.setting, scope.knowledge
    if claim and (not knowledge or claim.cut_into or claim.cut_out_of):
        decision, left, right = decide_independence(claim, with_cuts(claim, setting))
        return Judgement(replace(link, left=left, right=right), decision)
    if not knowledge and variables_in(link.left, link.right):
        return Judgement(
            link,
            decide_relation(link.left, link.relation, link.right, setting, link.varying, theorem),
        )
    from symcausal.checker import numeric  # most derivations have no numbers

    if claim and knowledge:
        found = numeric.judge_independence(link, claim, knowledge)
    else:
        found = numeric.judge(link, setting, knowledge, allows_rounding, scope.context)
    return from_numbers(link, found)


def from_numbers(link: Link, found: "NumericFinding") -> Judgement:
    return Judgement(
        link, found.decision, found.obstacle, found.sides, not found.is_general, found.is_rounded
    )
