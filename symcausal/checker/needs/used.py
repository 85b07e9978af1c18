"""Which of the declared assumptions a proof uses."""

from collections.abc import Sequence
from dataclasses import replace

from symcausal.base import limits
from symcausal.base.allowance import one_claim
from symcausal.base.fewest import fewest
from symcausal.expr.binding import without_means
from symcausal.expr.nodes import Expr, Independence, is_counterfactual, terms_of
from symcausal.expr.printer import describe
from symcausal.expr.worlds import parts, with_subscripts
from symcausal.kernel.setting import Setting
from symcausal.prover.prove import proves, proves_without_consistency
from symcausal.rules.steps import Step
from symcausal.rules.worlds import covers


def assumptions_used(left: Expr, right: Expr, setting: Setting) -> list[str]:
    """For a proved equation: stated assumptions that suffice, none to spare, then the understood ones."""
    stated = list(setting.assumptions)

    def suffice(kept: list[Independence]) -> bool:
        fewer = replace(setting, assumptions=tuple(kept)) if kept or setting.graph else setting.bare
        if is_proved := proves(left, right, fewer):
            stated[:] = kept
        return is_proved

    with one_claim(lambda: limits.EXPLANATION_WORK):  # past this, some are listed that could be spared
        fewest(setting.assumptions, suffice)
    if (setting.graph or not is_counterfactual(left, right)) and all(claim.is_plain for claim in stated):
        return list(map(describe, stated))
    if not stated:
        return listed([], not proves_without_consistency(left, right, setting))
    # With each outcome in the same worlds on both sides, none was turned into an observation.
    worlds = [
        {
            (e.variable, frozenset(e.world))
            for t in terms_of(without_means(side))
            for e in with_subscripts(t).events
        }
        for side in (left, right)
    ]
    outcomes = {name for name, world in worlds[0] | worlds[1] if world}
    if not outcomes:
        return listed(stated, any(parts(member)[1] for claim in stated for member in claim.members))
    return listed(stated, any(name in outcomes for name, _ in worlds[0] ^ worlds[1]))


def listed(stated: Sequence[Independence], has_consistency: bool) -> list[str]:
    return [*map(describe, stated), *(["consistency"] if has_consistency else []), "positivity"]


def assumptions_behind(moves: Sequence[Step], setting: Setting) -> list[str] | None:
    """Those of a chain with no graph, if each independence in it is an instance of a stated one."""
    needs = [move.condition for move in moves if move.condition]
    found = [next((claim for claim in setting.assumptions if covers(claim, need)), None) for need in needs]
    if setting.graph or not needs or None in found:
        return None
    stated = [claim for claim in dict.fromkeys(setting.assumptions) if claim in found]
    return listed(stated, any(move.rule == "consistency" for move in moves))
