"""The three verdicts on an equation, each with its evidence."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from symcausal.base import limits
from symcausal.base.errors import DividesByZero, LimitReached, Place
from symcausal.expr.assumptions import Assumption
from symcausal.expr.nodes import Expr, Independence
from symcausal.kernel.setting import Setting
from symcausal.model.counterexample import Counterexample, find_counterexample
from symcausal.prover.detours import proves_by_detour
from symcausal.prover.prove import equations_of, prove

Verdict = Literal["proved", "conditional", "refuted", "undecided", "unreadable"]

_NEITHER = "the normal forms differ, but the sides agreed in every model that was tried"


@dataclass(frozen=True)
class Need:
    """An assumption that a step rests on."""

    assumption: Assumption
    claim: str  # as a declaration
    stated: Place | None = None
    is_likely_slip: bool = False  # it only says that one term equals a number or another term


@dataclass(frozen=True)
class Decision:
    verdict: Verdict
    counterexample: Counterexample | None = None
    limit: str | None = None
    needs: tuple[Need, ...] = ()  # of a conditional step, or what would make a refuted one true

    def denied(self) -> "Decision":
        """The decision on the claim that the sides are not always equal."""
        opposites: dict[Verdict, Verdict] = {"proved": "refuted", "refuted": "proved"}
        return replace(self, verdict=opposites.get(self.verdict, self.verdict))


def decide_independence(claim: Independence, setting: Setting) -> tuple[Decision, Expr, Expr]:
    """The decision on a statement that may be about potential outcomes, and the equation that settles it."""
    left, right = claim.equation()
    if claim.is_plain:
        return decide(left, right, setting), left, right
    undecided = None
    try:
        for sides in equations_of(claim, setting):
            decision = decide(*sides, setting)
            if decision.verdict == "refuted":
                return decision, *sides
            undecided = decision if decision.verdict == "undecided" else undecided
    except LimitReached as error:
        undecided = Decision("undecided", limit=str(error))
    return undecided or Decision("proved"), left, right


def decide(left: Expr, right: Expr, setting: Setting) -> Decision:
    try:
        return _decide(left, right, setting)
    except DividesByZero as error:
        return Decision("undecided", limit=str(error))


def _decide(left: Expr, right: Expr, setting: Setting) -> Decision:
    proof_limit = search_limit = None
    try:
        if prove(left, right, setting, limits.QUICK_DOMAIN_WORK):
            return Decision("proved")
    except LimitReached as error:
        proof_limit = str(error)
    try:
        if decision := _by_search(left, right, setting):
            return decision
    except LimitReached as error:
        search_limit = str(error)
    if proof_limit and setting.domains:
        try:
            if prove(left, right, setting):
                return Decision("proved")
        except LimitReached as error:
            proof_limit = str(error)
    return Decision("undecided", limit=proof_limit or search_limit or _NEITHER)


def _by_search(left: Expr, right: Expr, setting: Setting) -> Decision | None:
    """The kernel's detours cost more than most counterexamples, and less than a failed search for one."""
    found, is_finished = None, False
    if setting.potential:
        with suppress(LimitReached):
            found = find_counterexample(left, right, setting, limits.QUICK_COUNTEREXAMPLE_CELLS)
            is_finished = True
        if not found and proves_by_detour(left, right, setting):
            return Decision("proved")
    if not is_finished:
        found = find_counterexample(left, right, setting)
    return Decision("refuted", found) if found else None
