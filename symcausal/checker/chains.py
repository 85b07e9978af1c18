"""Judging every step of a chain, and going on after a false one."""

import re
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import field, replace
from typing import TYPE_CHECKING, NamedTuple

from symcausal.base import limits
from symcausal.base.allowance import EXHAUSTED, charge, within_share
from symcausal.base.errors import InputError, Place
from symcausal.base.records import record
from symcausal.checker.claims import Chain, Link, Unreadable
from symcausal.checker.decide import Decision, Need
from symcausal.checker.explain import explain_link
from symcausal.checker.judge import explained, judge, judge_again
from symcausal.checker.judgement import Judgement
from symcausal.checker.misreading import misreading, prime_as_complement, primes_an_event
from symcausal.checker.reasons import ReasonStatus, judge_reason, misuse
from symcausal.checker.rounded import contexts_of
from symcausal.checker.scope import StepScope, assuming, is_given_number
from symcausal.expr.nodes import Expr, Prob, variables_in
from symcausal.expr.sources import unprovided
from symcausal.graph.observed import available
from symcausal.kernel.setting import Setting
from symcausal.kernel.theorem import Theorem
from symcausal.prover.chains import too_many_symbols
from symcausal.prover.relevance import about
from symcausal.rules.obstacles import Obstacle
from symcausal.rules.steps import Step

if TYPE_CHECKING:
    from symcausal.numeric.knowledge import SideValues

_CITES_NUMBERS = re.compile(
    r"arithm|calcul[^u]|comput|number|round|evaluat|given|fact\b|table", re.IGNORECASE
)


class Repair(NamedTuple):
    """The true line that is nearest to a false one."""

    expr: Expr
    change: str


@record
class CheckedStep:
    link: Link | Unreadable
    decision: Decision
    reason: ReasonStatus = "absent"
    rules: Sequence[str] = ()
    moves: Sequence[Step] = ()
    obstacle: Obstacle | None = None
    assumptions: Sequence[str] = field(default=(), kw_only=True)
    sides: "SideValues | None" = None  # their values, where numbers fix both
    is_rounded: bool = False
    repair: Repair | None = None
    reading: str | None = None  # how the step was read, if it fails as it was first read

    @property
    def is_wrong(self) -> bool:
        return self.decision.verdict == "refuted" or self.reason == "wrong"

    @property
    def skipped(self) -> int | None:
        """The rules in a proved step beyond one, algebra aside. None if they couldn't all be named."""
        link = self.link
        if self.decision.verdict != "proved" or isinstance(link, Unreadable):
            return None
        needs_no_chain = link.independence or {"arithmetic", "substitution"} & set(self.rules)
        if link.affirmed and not (self.moves or needs_no_chain):
            return None
        return max(0, sum(move.rule not in ("algebra", "substitution") for move in self.moves) - 1)


@record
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


def check_chain(chain: Chain, scope: StepScope | None = None) -> CheckedChain:
    """A document's `scope` has what was established before the chain."""
    scope = scope or StepScope(chain.setting, chain.names, chain.knowledge, chain.is_open)
    links = [link for link in chain.links if isinstance(link, Link)]
    scope = within_share(scope, _narrowed, scope, links)
    judged = _judged(links, scope)[::-1]
    checked = (
        _checked(judged.pop(), scope) if isinstance(link, Link) else CheckedStep(link, Decision("unreadable"))
        for link in chain.links
    )
    primed = prime_as_complement(chain.written)
    steps = [step if chain.is_open else _unless_misread(step, chain, primed) for step in checked]
    last = chain.links[-1]
    is_derivation = all(
        isinstance(link, Unreadable) or (link.affirmed and not link.independence) for link in chain.links
    )
    # With a query the goal is the whole file's, and a chain may be a lemma.
    has_goal = chain.given and is_derivation and chain.query is None
    sources = available(chain.setting.graph, chain.given) or ()
    return CheckedChain(
        chain, steps, unprovided(last.right, sources) if has_goal and isinstance(last, Link) else None
    )


def _narrowed(scope: StepScope, links: Sequence[Link]) -> StepScope:
    """Of many assumptions, a chain and its counterexamples are given only those that can bear on it."""
    setting = scope.setting
    if len(setting.assumptions) + len(setting.relations) <= limits.RELATIONS_USED or scope.knowledge:
        return scope
    cited = (claim for link in links if link.reason for claim in link.reason.independencies)
    pairs: list[tuple[Expr, Expr]] = [claim.equation() for claim in cited]
    for link in links:
        pairs += [
            (link.left, link.right),
            *link.cases,
            *link.entries,
            *(each[:2] for each in link.alternatives),
        ]
    return replace(scope, setting=about(setting, *(side for pair in pairs for side in pair)))


def _unless_misread(step: CheckedStep, chain: Chain, primed: InputError | None) -> CheckedStep:
    link = step.link
    if isinstance(link, Link) and link.affirmed and step.decision.verdict == "refuted":
        error = misreading(link.left, link.right, chain.setting, chain.names)
        is_of_events = primed and link.shown and primes_an_event(link.left, link.right)
        if primed and (is_of_events or (step.obstacle and step.obstacle.lacks_values)):
            error = error or copy(primed)
        if error:
            return CheckedStep(Unreadable(link.place, error.at(link.place)), Decision("unreadable"))
    return step


def _within_allowance(link: Link, scope: StepScope) -> Judgement:
    """A refutation stands even if there is no work left for explaining it."""
    undecided = Judgement(link, Decision("undecided", limit=EXHAUSTED))
    charge(limits.ATTEMPT_WORK + len(scope.facts))
    if scope.is_open or not (scope.explains and link.affirmed):
        return within_share(undecided, judge, link, scope)
    found = within_share(undecided, judge, link, replace(scope, explains=False))
    return within_share(found, explained, found, scope) if found.decision.verdict == "refuted" else found


def _judged(links: Sequence[Link], scope: StepScope) -> list[Judgement]:
    """Each step makes do with what the others need, if it can: the earlier ones, and then the later."""
    found: list[Judgement] = []
    needed: dict[Need, None] = {}
    preferring = scope
    for link, context in zip(links, contexts_of(links), strict=True):
        found.append(_within_allowance(link, replace(preferring, context=context)))
        if scope.numbers and found[-1].is_numeric:
            scope.numbers.record(found[-1].link, found[-1].decision, context)
        if more := [need for need in guessed(found[-1].decision) if need not in needed]:
            needed.update(dict.fromkeys(more))
            preferring = scope.preferring(needed)
    needed = {}
    for position in reversed(range(len(links))):
        if needed and not needed.keys() >= set(guessed(found[position].decision)):
            found[position] = within_share(
                found[position], judge_again, found[position], scope.preferring(needed)
            )
        needed.update(dict.fromkeys(guessed(found[position].decision)))
    return list(_with_enough_values(found, scope.setting))


def _with_enough_values(judgements: Sequence[Judgement], setting: Setting) -> Iterator[Judgement]:
    """Symbols differ throughout a chain, so it can't have more of them than their variable has values."""
    theorems: list[Theorem] = []
    for judgement in judgements:
        theorem = judgement.decision.theorem
        if not (theorem and theorem.distinct and judgement.link.affirmed):
            yield judgement
            continue
        assumed = assuming(setting, [need.assumption for need in judgement.decision.needs])
        if limit := too_many_symbols([*theorems, theorem], assumed):
            yield Judgement(judgement.link, Decision("undecided", limit=limit))
        else:
            theorems += [theorem] * all(theorem.distinct != other.distinct for other in theorems)
            yield judgement


def guessed(decision: Decision) -> list[Need]:
    """The ordinary assumptions that a conditional step needs, and that the document doesn't state."""
    needs = decision.needs if decision.verdict == "conditional" else ()
    ordinary = (need for need in needs if not (need.stated or need.is_special))
    return [need for need in ordinary if not is_given_number(need.assumption)]


def _checked(judgement: Judgement, scope: StepScope) -> CheckedStep:
    """The step with the rules that it uses, and the verdict on its reason."""
    link, verdict, reason = judgement.link, judgement.decision.verdict, judgement.link.reason
    step = CheckedStep(
        link,
        judgement.decision,
        "unrecognised" if reason else "absent",
        obstacle=judgement.obstacle,
        sides=judgement.sides,
        is_rounded=judgement.is_rounded,
        reading=judgement.reading,
    )
    return step if verdict == "undecided" else within_share(step, _with_rules, step, judgement, scope)


def _with_rules(step: CheckedStep, judgement: Judgement, scope: StepScope) -> CheckedStep:
    link, verdict, reason = judgement.link, judgement.decision.verdict, judgement.link.reason
    if link.independence:
        is_cited = reason and "independence" in reason.cited
        status: ReasonStatus = step.reason if not is_cited else "wrong" if verdict == "refuted" else "ok"
        follows = (verdict == "refuted") != link.affirmed
        return replace(step, reason=status, rules=["independence"] if follows else [])
    if not link.affirmed:
        return step
    if judgement.is_numeric:
        return _with_numbers(step, link, scope)
    if verdict == "refuted":  # no valid reason gives a false line
        lacks_values = step.obstacle and step.obstacle.lacks_values
        is_judged = reason and (reason.cited or reason.independencies) and not lacks_values
        return replace(step, reason="wrong") if is_judged else step
    if verdict == "conditional" and not reason:
        return step
    setting = assuming(scope.setting, [need.assumption for need in step.decision.needs])
    explanation = explain_link(link, setting)
    status, problem = (
        judge_reason(link, reason, explanation, setting, scope.is_open) if reason else (step.reason, None)
    )
    if verdict == "conditional" and status == "wrong":  # the author may have other assumptions in mind
        status, problem = "unrecognised", None
    return replace(
        step,
        reason=status,
        rules=["substitution"] if link.uses_definition and link.left == link.right else explanation.rules,
        moves=explanation.moves,
        obstacle=problem or step.obstacle,
        assumptions=explanation.assumptions,
    )


def _with_numbers(step: CheckedStep, link: Link, scope: StepScope) -> CheckedStep:
    reason, setting, status, obstacle = link.reason, scope.setting, step.reason, step.obstacle
    cites_numbers = reason and (
        _CITES_NUMBERS.search(reason.text) or {"substitution", "algebra", "arithmetic"} & set(reason.cited)
    )
    if step.decision.verdict == "refuted":
        if not obstacle:  # with one, only a declaration is lacking
            status = (
                "wrong" if cites_numbers or (reason and (reason.cited or reason.independencies)) else status
            )
            obstacle = (reason and misuse(link, reason, setting)) or misuse(link, None, setting)
        return replace(step, reason=status, obstacle=obstacle)
    if reason and reason.cited and not scope.is_open and (obstacle := misuse(link, reason, setting)):
        # These numbers may have an independence that the graph doesn't promise.
        is_observed = obstacle.condition and not (
            obstacle.condition.cut_into or obstacle.condition.cut_out_of
        )
        status, obstacle = ("ok", None) if is_observed else ("wrong", obstacle)
    elif cites_numbers:
        status = "ok"
    rules = ["substitution" if variables_in(link.left, link.right) else "arithmetic"]
    return replace(step, reason=status, rules=rules, obstacle=obstacle)
