"""The search for a way to write a joint probability of potential outcomes in observed ones."""

from collections.abc import Iterator

from symcausal.base import limits
from symcausal.base.allowance import charge
from symcausal.base.errors import Budget
from symcausal.expr.nodes import Event, Events, Expr, Independence, Prob
from symcausal.kernel.potential import JointRatio, by_consistency, uses
from symcausal.kernel.rewritings import multiplied_out
from symcausal.kernel.setting import Setting
from symcausal.kernel.theorem import Theorem, congruent, transitive

Option = tuple[JointRatio, Theorem]


class Rewriter:
    """Rewrites joint probabilities in observed ones where the assumptions allow, and else splits them.

    Two assumptions can give one probability two formulas, so one may be the `favourite`, and go first.
    """

    def __init__(self, setting: Setting, favourite: Independence | None, budget: Budget) -> None:
        self.setting, self.favourite, self.budget = setting, favourite, budget
        self._known: dict[Prob, Theorem] = setting.memo.setdefault(("joints", favourite), {})
        self._options: dict[Events, list[Option]] = setting.memo.setdefault("uses", {})
        self._merged: dict[Events, Theorem] = setting.memo.setdefault("merged", {})
        self._failed: set[frozenset[Event]] = set()

    def rewritten(self, expr: Expr) -> Theorem:
        return self.after(multiplied_out(expr, self.budget))

    def after(self, joints: Theorem) -> Theorem:
        """Go on from an expression that has been multiplied out."""
        return transitive(joints, congruent(joints.right, self._joint))

    def _joint(self, term: Prob) -> Theorem | None:
        if term.given:  # an indicator
            return None
        if term not in self._known:
            self._known[term] = self._split(term.outcomes, limits.SPLITS)
        return self._known[term]

    def _consistent(self, events: Events) -> Theorem:
        if events not in self._merged:
            self._merged[events] = by_consistency(events)
        return self._merged[events]

    def _observed(self, events: Events, trail: tuple[frozenset[Event], ...]) -> Theorem | None:
        # The uses of a term are remembered, but a long one takes time to look up on every visit.
        charge(max(2, sum(1 + len(event.world) for event in events) - 8))
        start = self._consistent(events)
        merged = start.right.outcomes if isinstance(start.right, Prob) else ()
        if not any(event.world for event in merged):
            return start
        key = frozenset(merged)
        if key in trail or key in self._failed or len(trail) > limits.ASSUMPTION_USES:
            return None
        treatments = {setting.variable for event in merged for setting in event.world}
        for use, theorem in self._uses(merged):
            if len(trail) > 1 and any(symbol.variable in treatments for symbol in use.bound):
                continue  # a sum over a treatment seldom leads on, and there are exponentially many
            found: dict[Prob, Theorem] = {}
            for part in (*use.top, use.bottom):
                if (formula := self._observed(part, (*trail, key))) is None:
                    break
                found[Prob(part)] = formula
            else:
                self._failed.clear()  # some may have failed only because this one was on the trail
                return transitive(start, transitive(theorem, congruent(theorem.right, found.get)))
        self._failed.add(key)
        return None

    def _split(self, events: Events, depth: int) -> Theorem:
        self._failed.clear()
        if observed := self._observed(events, ()):
            return observed
        start = self._consistent(events)
        for use, theorem in (
            self._uses(start.right.outcomes) if depth and isinstance(start.right, Prob) else ()
        ):
            if not use.inserts:
                parts = congruent(theorem.right, lambda part: self._split(part.outcomes, depth - 1))
                return transitive(start, transitive(theorem, parts))
        return start

    def _uses(self, events: Events) -> list[Option]:
        """Each way to use an assumption, the simplest first."""
        setting = self.setting
        if events not in self._options:
            charge(len(setting.potential))
            self._options[events] = [
                option
                for claim in setting.potential
                for option in uses(events, claim, setting.fixed_conditions, setting.positivity, self.budget)
            ]
            used = (claim for _, theorem in self._options[events] for claim in theorem.hypotheses)
            setting.memo.setdefault("fitting", set()).update(used)

        def rank(option: Option) -> tuple[bool, int, bool]:
            use, theorem = option
            return self.favourite not in theorem.hypotheses, len(use.bound), use.inserts

        return sorted(self._options[events], key=rank)


def rewriters(setting: Setting, budget: Budget) -> Iterator[Rewriter]:
    """Use each before taking the next. An assumption that fits no term would make no difference."""
    yield Rewriter(setting, None, budget)
    for favourite in setting.potential if len(setting.potential) > 1 else ():
        if favourite in setting.memo.get("fitting", ()):
            charge(limits.ATTEMPT_WORK)
            yield Rewriter(setting, favourite, budget)
