"""Judging every step of a chain, and going on after a false one."""

import re
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from symcausal.base.errors import InputError, Place
from symcausal.checker.causes import why_false
from symcausal.checker.claims import Chain, Link, Unreadable
from symcausal.checker.decide import Decision, decide, decide_independence
from symcausal.checker.explain import explain
from symcausal.checker.misreading import misreading, prime_as_complement
from symcausal.checker.reasons import ReasonStatus, judge_reason, misuse
from symcausal.expr.nodes import (
    Independence,
    Prob,
    variables_in,
)
from symcausal.expr.sources import unprovided
from symcausal.graph.separation import open_path
from symcausal.kernel.setting import Setting
from symcausal.rules.obstacles import Obstacle
from symcausal.rules.steps import Step

if TYPE_CHECKING:
    from symcausal.checker.hints import Repair
    from symcausal.numeric.knowledge import Comparison, Knowledge

_CITES_NUMBERS = re.compile(
    r"arithm|calcul[^u]|comput|number|round|evaluat|given|fact\b|table", re.IGNORECASE
)


@dataclass(frozen=True)
class CheckedStep:
    link: Link | Unreadable
    decision: Decision
    reason: ReasonStatus = "absent"
    rules: Sequence[str] = ()
    moves: Sequence[Step] = ()
    obstacle: Obstacle | None = None
    assumptions: Sequence[str] = field(default=(), kw_only=True)
    sides: "Comparison | None" = None  # their values, where numbers fix both
    is_rounded: bool = False
    repair: "Repair | None" = None

    @property
    def is_wrong(self) -> bool:
        return self.decision.verdict == "refuted" or self.reason == "wrong"

    @property
    def skipped(self) -> int | None:
        """The rules in a proved step beyond one, algebra aside. None if they couldn't all be named."""
        link = self.link
        if self.decision.verdict != "proved" or isinstance(link, Unreadable):
            return None
        if link.affirmed and not self.rules:
            return None
        return max(0, sum(move.rule not in ("algebra", "substitution") for move in self.moves) - 1)


@dataclass(frozen=True)
class CheckedChain:
    chain: Chain
    steps: Sequence[CheckedStep]
    missing: Sequence[Prob] | None  # terms of the last line that aren't given; None if there is no such goal
    hint: Step | str | None = None  # the next step, or why there is none

    def repeats_error(self, position: int) -> bool:
        """Whether a step is unreadable only for the expression that it shares with the step before."""
        before, link = self.steps[position - 1].link, self.steps[position].link
        return (
            position > 0
            and isinstance(before, Unreadable)
            and isinstance(link, Unreadable)
            and before.error is link.error
        )

    @property
    def start(self) -> Place:
        """The first line, which may be in a notebook's cell or in a file that the document includes."""
        first = next((link.place for link in self.chain.links), Place("", 1, 1, 0, ""))
        return Place(first.path, self.chain.line, 1, 0, "", first.cell)


def check_chain(chain: Chain) -> CheckedChain:
    checked = (check_link(link, chain.setting, chain.knowledge) for link in chain.links)
    primed = prime_as_complement(chain.written)
    steps = [_unless_misread(step, chain, primed) for step in checked]
    last = chain.links[-1]
    is_derivation = all(
        isinstance(link, Unreadable) or (link.affirmed and not link.independence) for link in chain.links
    )
    # With a query the goal is the whole file's, and a chain may be a lemma.
    has_goal = chain.given and is_derivation and chain.query is None
    return CheckedChain(
        chain, steps, unprovided(last.right, chain.given) if has_goal and isinstance(last, Link) else None
    )


def _unless_misread(step: CheckedStep, chain: Chain, primed: InputError | None) -> CheckedStep:
    link = step.link
    if isinstance(link, Link) and link.affirmed and step.decision.verdict == "refuted":
        error = misreading(link.left, link.right, chain.setting, chain.names)
        if primed and step.obstacle and step.obstacle.lacks_values:
            error = error or copy(primed)
        if error:
            return CheckedStep(Unreadable(link.place, error.at(link.place)), Decision("unreadable"))
    return step


def check_link(
    link: Link | Unreadable, setting: Setting, knowledge: "Knowledge | None" = None
) -> CheckedStep:
    if isinstance(link, Unreadable):
        return CheckedStep(link, Decision("unreadable"))
    if link.independence:
        return _check_independence(link, link.independence, setting, knowledge)
    if knowledge or not variables_in(link.left, link.right):
        return _check_numbers(link, setting, knowledge)
    return _explained(link, decide(link.left, link.right, setting), setting)


def _check_numbers(link: Link, setting: Setting, knowledge: "Knowledge | None") -> CheckedStep:
    from symcausal.checker.numeric import judge  # most derivations have no numbers

    found = judge(link, setting, knowledge, allows_rounding=link.affirmed)
    decision, reason = found.decision, link.reason
    if found.is_general:
        return replace(_explained(link, decision, setting), sides=found.sides)
    status: ReasonStatus = "unrecognised" if reason else "absent"
    obstacle = found.obstacle
    if not link.affirmed:
        return CheckedStep(link, decision.denied(), status, sides=found.sides)
    cites_numbers = reason and (
        _CITES_NUMBERS.search(reason.text) or {"substitution", "algebra", "arithmetic"} & set(reason.cited)
    )
    if decision.verdict != "proved":
        if decision.verdict == "refuted" and not obstacle:  # with one, only a declaration is lacking
            status = (
                "wrong" if cites_numbers or (reason and (reason.cited or reason.independencies)) else status
            )
            obstacle = (reason and misuse(link, reason, setting)) or misuse(link, None, setting)
        return CheckedStep(link, decision, status, obstacle=obstacle, sides=found.sides)
    if reason and reason.cited and (obstacle := misuse(link, reason, setting)):
        # These numbers may have an independence that the graph doesn't promise.
        is_observed = obstacle.condition and not (
            obstacle.condition.cut_into or obstacle.condition.cut_out_of
        )
        status, obstacle = ("ok", None) if is_observed else ("wrong", obstacle)
    elif cites_numbers:
        status = "ok"
    rules = ["substitution" if variables_in(link.left, link.right) else "arithmetic"]
    return CheckedStep(link, decision, status, rules, (), obstacle, found.sides, found.is_rounded)


def _explained(link: Link, decision: Decision, setting: Setting) -> CheckedStep:
    reason = link.reason
    unjudged: ReasonStatus = "unrecognised" if reason else "absent"
    if not link.affirmed:
        return CheckedStep(link, decision.denied(), unjudged)
    if decision.verdict == "undecided":
        return CheckedStep(link, decision, unjudged)
    if decision.verdict == "refuted":
        # No valid reason gives a false line.
        obstacle = why_false(link, setting)
        lacks_values = obstacle and obstacle.lacks_values
        is_judged = reason and (reason.cited or reason.independencies) and not lacks_values
        return CheckedStep(link, decision, "wrong" if is_judged else unjudged, obstacle=obstacle)
    explanation = explain(link.left, link.right, setting, frozenset(reason.cited if reason else ()))
    status, problem = judge_reason(link, reason, explanation, setting) if reason else (unjudged, None)
    rules = ["substitution"] if link.uses_definition and link.left == link.right else explanation.rules
    return CheckedStep(
        link, decision, status, rules, explanation.moves, problem, assumptions=explanation.assumptions
    )


def _check_independence(
    link: Link, claim: Independence, setting: Setting, knowledge: "Knowledge | None"
) -> CheckedStep:
    graph = setting.graph
    if graph and (claim.cut_into or claim.cut_out_of):
        setting = Setting(
            graph.cut(graph.mask(claim.cut_into), graph.mask(claim.cut_out_of)), (), setting.domains
        )
    sides = None
    if knowledge and not (claim.cut_into or claim.cut_out_of):
        from symcausal.checker.numeric import judge_independence  # most claims have no numbers

        found = judge_independence(link, claim, knowledge)
        decision, sides = found.decision, found.sides
    else:
        decision, left, right = decide_independence(claim, setting)
        link = replace(link, left=left, right=right)
    path = open_path(graph, claim) if graph and claim.is_plain and decision.verdict == "refuted" else None
    problem = path and Obstacle("", [f"open path: {path}"], None, claim, path)
    rules = ["independence"] if decision.verdict == "proved" else []
    decision = decision if link.affirmed else decision.denied()
    status: ReasonStatus = "unrecognised" if link.reason else "absent"
    if link.reason and "independence" in link.reason.cited and decision.verdict != "undecided":
        status = "ok" if decision.verdict == "proved" else "wrong"
    return CheckedStep(link, decision, status, rules, obstacle=problem, sides=sides)
