"""The assumptions that a proof rests on, and those that a false step lacks."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, islice

from symcausal.base.fewest import fewest
from symcausal.expr.binding import without_means
from symcausal.expr.nodes import (
    Event,
    Events,
    Expr,
    Independence,
    Outcome,
    Symbol,
    is_causal,
    is_counterfactual,
    own_events,
    terms_of,
    variables_in,
    variables_of,
)
from symcausal.expr.printer import describe
from symcausal.expr.worlds import potential, with_subscripts
from symcausal.kernel.setting import Setting
from symcausal.prover.prove import proves, proves_without_consistency
from symcausal.rules.obstacles import Obstacle
from symcausal.rules.steps import Step
from symcausal.rules.worlds import covers

MOST_CONDITIONING_SETS = 16
MOST_CANDIDATES = 12  # for each of those sets


def assumptions_used(left: Expr, right: Expr, setting: Setting) -> list[str]:
    """For a proved equation: stated assumptions that suffice, none to spare, then the understood ones."""

    def suffice(kept: list[Independence]) -> bool:
        return proves(
            left, right, replace(setting, assumptions=tuple(kept)) if kept or setting.graph else setting.bare
        )

    stated = fewest(setting.assumptions, suffice)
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
    return listed(stated, not outcomes or any(name in outcomes for name, _ in worlds[0] ^ worlds[1]))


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


def missing_assumption(left: Expr, right: Expr, setting: Setting) -> Obstacle | None:
    """For a false equation about other worlds: independencies with which the kernel proves it."""
    if not is_causal(left, right) or (setting.graph and not is_counterfactual(left, right)):
        return None

    def suffice(claims: Sequence[Independence]) -> bool:
        return proves(left, right, replace(setting, assumptions=(*setting.assumptions, *claims)))

    outcomes = _potential_outcomes(left, right)
    involved = {name for own in outcomes for name in (own.variable, *variables_of(own.world))}
    covariates = [name for name in variables_in(left, right) if name not in involved]
    sets = (own for size in range(len(covariates), -1, -1) for own in combinations(covariates, size))
    groups = [
        list(islice(_candidates(outcomes, own), MOST_CANDIDATES))
        for own in islice(sets, MOST_CONDITIONING_SETS)
    ]
    found = next(([claim] for group in groups for claim in group if suffice([claim])), None)
    if found is None and len(groups[0]) > 1 and suffice(groups[0]):
        found = fewest(groups[0][::-1], suffice)[::-1]
    if not found:
        return None
    statements = "; ".join(map(describe, found))
    lack = "follow from the graph" if setting.graph else "follow from what is assumed"
    return Obstacle(
        f"the step needs an assumption that doesn't {lack}",
        [],
        f"it holds with assume: {statements}",
        found[0],
    )


def _potential_outcomes(left: Expr, right: Expr) -> list[Outcome]:
    """Each variable in each of its worlds, unnested, with a symbol for the value of a nested outcome."""
    found = []
    for side in (left, right):
        for name, value, world in (
            e for t in terms_of(without_means(side)) for e in own_events(with_subscripts(t))
        ):
            settings = value.world if isinstance(value, Outcome) else world
            flat = (Event(n, Symbol(n) if isinstance(v, Outcome) else v) for n, v, _ in settings)
            found += [Outcome(name, tuple(flat))] if settings else []
    return list(dict.fromkeys(found))


def _candidates(outcomes: Sequence[Outcome], given: tuple[str, ...]) -> Iterator[Independence]:
    """The usual assumptions, the weakest first."""

    def generic(world: Events, primes: int = 0) -> Events:
        return tuple(Event(name, Symbol(name, "'" * primes)) for name in variables_of(world))

    families: dict[Outcome, list[Outcome]] = {}
    for own in outcomes:
        families.setdefault(Outcome(own.variable, generic(own.world)), []).append(own)
    for family, members in families.items():
        own = members[0] if len(members) == 1 else family
        treatments = variables_of(own.world)
        for place, treatment in enumerate(treatments):
            earlier = (potential(name, (), value) for name, value, _ in own.world[:place])
            yield Independence((potential(*own),), (treatment,), (*earlier, *given))
    for first, second in combinations(families, 2):
        yield Independence(
            (potential(*first),), (potential(second.variable, generic(second.world, 1)),), given
        )
    for family, members in families.items():
        if len(members) > 1:
            yield Independence(tuple(potential(*own) for own in members), variables_of(family.world), given)
            yield Independence((potential(*members[0]),), (potential(*members[1]),), given)
