"""The three verdicts on an equation, each with its evidence."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import field, replace
from typing import Literal

from symcausal.base import limits
from symcausal.base.allowance import one_claim
from symcausal.base.errors import DividesByZero, LimitReached, Place
from symcausal.base.records import record
from symcausal.expr.assumptions import Assumption, Comparison, Relation
from symcausal.expr.binding import free_symbols, unshadow
from symcausal.expr.nodes import ZERO, Expr, Independence, Quotient, Sum, Symbol, events_in
from symcausal.kernel.forms import UNDEFINED
from symcausal.kernel.setting import Setting
from symcausal.kernel.theorem import Theorem, weakened
from symcausal.model.counterexample import Counterexample, find_counterexample, has_model
from symcausal.prover.detours import by_detour
from symcausal.prover.prove import (
    denies_itself,
    doubtful_denominators,
    equations_of,
    is_never_defined,
    prove,
    proves,
)
from symcausal.prover.relevance import about

Verdict = Literal["proved", "conditional", "refuted", "undecided", "unreadable"]

_NEITHER = "the normal forms differ, but the sides agreed in every model that was tried"
_NEVER_DEFINED = "a denominator was zero in every model that was tried"
_CONTRADICTORY = "the assumptions contradict each other"
_NOT_POSITIVE = "the proof needs positive probabilities, and no such model of the assumptions was found"
TOO_MUCH = "the searches for a proof and for a counterexample reached their limit"
_NOTHING_VARIES = "it isn't clear which symbol the sides are proportional in"


@record
class Need:
    """An assumption that a step rests on."""

    assumption: Assumption
    claim: str  # as a declaration
    stated: Place | None = None
    is_special: bool = False  # no ordinary assumption: one term equals a number or another, or the step holds
    is_likely_slip: bool = field(default=False, compare=False)  # special, in a step that looks like a law


@record
class Decision:
    verdict: Verdict
    counterexample: Counterexample | None = None
    limit: str | None = None
    needs: tuple[Need, ...] = ()  # of a conditional step, or what would make a refuted one true
    theorem: Theorem | None = field(default=None, compare=False)  # that the sides compare as written

    def denied(self) -> "Decision":
        """The decision on the claim that the sides are not always equal."""
        opposites: dict[Verdict, Verdict] = {"proved": "refuted", "refuted": "proved"}
        return replace(self, verdict=opposites.get(self.verdict, self.verdict))


def decide_independence(claim: Independence, setting: Setting) -> tuple[Decision, Expr, Expr]:
    """The decision on a statement that may be about potential outcomes, and the equation that settles it."""
    left, right = claim.equation()
    if claim.is_plain:
        return decide(left, right, setting), left, right
    decisions = []
    try:
        for sides in equations_of(claim, setting):
            decisions.append(decide(*sides, setting))
            if decisions[-1].verdict == "refuted":
                return decisions[-1], *sides
    except LimitReached as error:
        decisions.append(Decision("undecided", limit=str(error)))
    theorems = [decision.theorem for decision in decisions if decision.theorem]
    if theorems and len(theorems) == len(decisions):
        return Decision("proved", theorem=weakened(*theorems)), left, right
    undecided = (decision for decision in reversed(decisions) if not decision.theorem)
    return next(undecided, Decision("undecided", limit=_NEITHER)), left, right


def as_comparison(
    left: Expr, relation: Comparison | Literal["propto"], right: Expr, varying: Sequence[Symbol] = ()
) -> tuple[Expr, Comparison, Expr] | None:
    """A proportion says that its sides agree, once each is normalized over the `varying` symbols."""
    if relation != "propto":
        return left, relation, right
    symbols = tuple(symbol for symbol in free_symbols(left, right) if symbol in varying)
    first, second = (unshadow(Quotient(side, Sum(symbols, side))) for side in (left, right))
    return (first, "=", second) if symbols else None


def claim_allowance(left: Expr, right: Expr, setting: Setting) -> AbstractContextManager[None]:
    """A long claim takes time to read and to write out, which its searches go without."""

    def work() -> int:
        graph, events = setting.graph, len(events_in(left, right))
        parts = events + (len(graph.names) + len(graph.directed) if graph else 0)
        return max(limits.CLAIM_WORK - limits.CLAIM_EVENT_WORK * events, limits.WORK_PER_CLAIM_PART * parts)

    return one_claim(work)


def decide_relation(
    left: Expr,
    relation: Comparison | Literal["propto"],
    right: Expr,
    setting: Setting,
    varying: Sequence[Symbol] = (),
    theorem: Theorem | None = None,
) -> Decision:
    """A counterexample to a proportion is one to the equation that `as_comparison` gives.

    `theorem` is a proof of that equation in this setting, if the caller has one.
    """
    claim = as_comparison(left, relation, right, varying)
    if claim is None:
        return Decision("undecided", limit=_NOTHING_VARIES)
    with claim_allowance(left, right, setting):
        decision = Decision("proved", theorem=theorem) if theorem else _decide(*claim, setting)
        return _if_not_vacuous(decision, claim, setting)
    return Decision("undecided", limit=TOO_MUCH)


def _if_not_vacuous(decision: Decision, claim: tuple[Expr, Comparison, Expr], setting: Setting) -> Decision:
    if decision.theorem and not _is_ever_defined(claim[0], claim[2], setting):
        return Decision("undecided", limit=_NEVER_DEFINED)
    if decision.theorem and (doubt := _vacuity(*claim, about(setting, claim[0], claim[2]))):
        return Decision("undecided", limit=doubt)
    return decision


def decide(left: Expr, right: Expr, setting: Setting) -> Decision:
    return decide_relation(left, "=", right, setting)


def _decide(left: Expr, sign: Comparison, right: Expr, setting: Setting) -> Decision:
    proof_limit = search_limit = None
    try:
        if theorem := prove(left, right, setting, limits.QUICK_DOMAIN_WORK, sign):
            return Decision("proved", theorem=theorem)
    except (LimitReached, DividesByZero) as error:  # the sides may still differ where they are defined
        proof_limit = str(error)
    if is_never_defined([left, right], setting):
        return Decision("undecided", limit=UNDEFINED)
    try:
        if decision := _by_search(left, sign, right, setting):
            return decision
    except LimitReached as error:
        search_limit = str(error)
    if proof_limit and setting.domains:
        try:
            if theorem := prove(left, right, setting, sign=sign):
                return Decision("proved", theorem=theorem)
        except (LimitReached, DividesByZero) as error:
            proof_limit = str(error)
    return Decision("undecided", limit=proof_limit or search_limit or _NEITHER)


def _by_search(left: Expr, sign: Comparison, right: Expr, setting: Setting) -> Decision | None:
    """The prover's detours cost more than most counterexamples, and less than a failed search for one."""
    found, is_finished = None, False
    if setting.potential and sign == "=":
        with suppress(LimitReached):
            found = find_counterexample(left, right, setting, limits.QUICK_COUNTEREXAMPLE_CELLS)
            is_finished = True
        if not found and (theorem := by_detour(left, right, setting)):
            return Decision("proved", theorem=theorem)
    if not is_finished:
        found = find_counterexample(left, right, setting, sign=sign)
    return Decision("refuted", found) if found else None


def _is_ever_defined(left: Expr, right: Expr, setting: Setting) -> bool:
    """Independencies can make a denominator zero in ways that the prover misses, so look for a model too.

    Under relations that search fails too often to mean anything.
    """
    is_searched = setting.assumptions and not setting.relations
    for divisor in doubtful_denominators([left, right], setting) if is_searched else ():
        with suppress(LimitReached):
            if not find_counterexample(divisor, ZERO, setting, limits.QUICK_COUNTEREXAMPLE_CELLS):
                return False
    return True


def _vacuity(left: Expr, sign: Comparison, right: Expr, setting: Setting) -> str | None:
    """Why a theorem may be about no model: relations can force a zero together, or contradict each other."""
    is_plain = not any(isinstance(relation, Relation) for relation in setting.relations)
    if is_plain or len(setting.relations) + len(setting.assumptions) + bool(setting.graph) < 2:
        return None
    if "has model" not in setting.memo:
        setting.memo["has model"] = has_model(setting)
    if setting.memo["has model"]:
        return None
    with_zeros = setting.memo.setdefault("with zeros", replace(setting, positive=False))
    if denies_itself(with_zeros):
        return _CONTRADICTORY
    is_defined = all(
        proves(d, ZERO, with_zeros, ">") for d in doubtful_denominators([left, right], with_zeros)
    )
    return None if is_defined and proves(left, right, with_zeros, sign) else _NOT_POSITIVE
