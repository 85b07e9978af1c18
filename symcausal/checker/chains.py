"""Judging every step of a chain, and going on after a false one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from symcausal.checker.claims import Chain, Link, Unreadable
from symcausal.checker.decide import Decision, decide
from symcausal.checker.explain import explain
from symcausal.checker.reasons import ReasonStatus, false_independence, judge_reason, misuse
from symcausal.expr.binding import free_symbols, without_means
from symcausal.expr.domains import BINARY
from symcausal.expr.nodes import (
    Constant,
    Independence,
    Prob,
    is_counterfactual,
    own_events,
    terms_of,
    variables_in,
    walk,
)
from symcausal.expr.sources import unprovided
from symcausal.graph.separation import open_path
from symcausal.kernel.prove import proves
from symcausal.kernel.setting import Setting
from symcausal.rules.obstacles import Obstacle
from symcausal.rules.steps import Step


@dataclass(frozen=True)
class CheckedStep:
    link: Link | Unreadable
    decision: Decision
    reason: ReasonStatus = "absent"
    rules: Sequence[str] = ()
    moves: Sequence[Step] = ()
    obstacle: Obstacle | None = None

    @property
    def is_wrong(self) -> bool:
        return self.decision.verdict == "refuted" or self.reason == "wrong"


@dataclass(frozen=True)
class CheckedChain:
    chain: Chain
    steps: Sequence[CheckedStep]
    missing: Sequence[Prob] | None  # terms of the last line that aren't given; None if there is no such goal


def check_chain(chain: Chain) -> CheckedChain:
    steps = [check_link(link, chain.setting) for link in chain.links]
    last = chain.links[-1]
    is_derivation = all(
        isinstance(link, Unreadable) or (link.affirmed and not link.independence) for link in chain.links
    )
    has_goal = chain.given and is_derivation
    return CheckedChain(
        chain, steps, unprovided(last.right, chain.given) if has_goal and isinstance(last, Link) else None
    )


def check_link(link: Link | Unreadable, setting: Setting) -> CheckedStep:
    if isinstance(link, Unreadable):
        return CheckedStep(link, Decision("unreadable"))
    if link.independence:
        return _check_independence(link, link.independence, setting)
    decision, reason = decide(link.left, link.right, setting), link.reason
    unjudged: ReasonStatus = "unrecognised" if reason else "absent"
    if not link.affirmed:
        return CheckedStep(link, decision.denied(), unjudged)
    if decision.verdict == "undecided":
        return CheckedStep(link, decision, unjudged)
    if decision.verdict == "refuted":
        # No valid reason gives a false line.
        is_judged = reason and (reason.cited or reason.independencies)
        return CheckedStep(
            link, decision, "wrong" if is_judged else unjudged, obstacle=why_false(link, setting)
        )
    explanation = explain(link.left, link.right, setting, frozenset(reason.cited if reason else ()))
    status, problem = judge_reason(link, reason, explanation, setting) if reason else (unjudged, None)
    rules = ["substitution"] if link.uses_definition and link.left == link.right else explanation.rules
    return CheckedStep(link, decision, status, rules, explanation.moves, problem)


def why_false(link: Link, setting: Setting) -> Obstacle | None:
    reason = link.reason
    if setting.graph is None:
        sides = (without_means(link.left), without_means(link.right))
        if is_counterfactual(*sides) or any(term.do for side in sides for term in terms_of(side)):
            return Obstacle(
                "", [], "no graph was given, so the claim was read as one about every causal model"
            )
    undeclared = [name for name in variables_in(link.left, link.right) if not setting.domains.of(name)]
    if undeclared and _holds_for_two_values(link, setting, undeclared):
        needed = next(
            ([name] for name in undeclared if _holds_for_two_values(link, setting, [name])), undeclared
        )
        declarations = "; ".join(f"values {name}: 0, 1" for name in needed)
        return Obstacle("", [], f"it holds with two values; declare them ({declarations}), or use --binary")
    if reason:
        found = (false_independence(claim, reason, (), setting) for claim in reason.independencies)
        if problem := misuse(link, reason, setting) or next(filter(None, found), None):
            return problem
    return misuse(link, None, setting)


def _holds_for_two_values(link: Link, setting: Setting, variables: Sequence[str]) -> bool:
    """Only explicit values, or two free symbols of a variable, can depend on there being just two."""
    sides = (link.left, link.right)
    explicit = {
        value
        for side in sides
        for node in walk(side)
        for _, value, _ in own_events(node)
        if isinstance(value, Constant)
    }
    has_pairs = any(symbol.mark for symbol in free_symbols(*sides))
    if not (explicit or has_pairs) or not explicit <= set(BINARY):
        return False
    return proves(*sides, replace(setting, domains=setting.domains.with_two_valued(variables)))


def _check_independence(link: Link, claim: Independence, setting: Setting) -> CheckedStep:
    graph = setting.graph
    if graph and (claim.cut_into or claim.cut_out_of):
        setting = Setting(
            graph.cut(graph.mask(claim.cut_into), graph.mask(claim.cut_out_of)), (), setting.domains
        )
    decision = decide(link.left, link.right, setting)
    path = open_path(graph, claim) if graph and decision.verdict == "refuted" else None
    problem = path and Obstacle("", [f"open path: {path}"], None, claim, path)
    rules = ["independence"] if decision.verdict == "proved" else []
    decision = decision if link.affirmed else decision.denied()
    status: ReasonStatus = "unrecognised" if link.reason else "absent"
    if link.reason and "independence" in link.reason.cited and decision.verdict != "undecided":
        status = "ok" if decision.verdict == "proved" else "wrong"
    return CheckedStep(link, decision, status, rules, obstacle=problem)
