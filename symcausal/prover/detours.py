"""Further proofs, where assumptions about potential outcomes give one quantity several formulas.

Each is a few calls of `prove`: under assumptions that follow from the stated ones, or by way of a third
quantity that is always defined.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice, product

from symcausal.base import limits
from symcausal.expr.binding import free_symbols
from symcausal.expr.nodes import (
    Constant,
    Event,
    Expectation,
    Expr,
    Independence,
    Outcome,
    Prob,
    Quantity,
    events_in,
    walk,
)
from symcausal.expr.worlds import parts, potential
from symcausal.kernel.setting import Setting
from symcausal.kernel.theorem import Theorem, reflexive, transitive
from symcausal.prover.prove import try_prove


def by_detour(left: Expr, right: Expr, setting: Setting) -> Theorem | None:
    if not setting.potential:
        return None
    for weaker in [*_one_at_a_time(setting), *narrowed(setting, events_in(left, right))][
        : limits.DETOURS_TRIED
    ]:
        if theorem := try_prove(left, right, weaker):
            return setting.discharged(theorem)
    reached, others = [reflexive(left)], list(islice(_quantities(left, right, setting), limits.DETOURS_TRIED))
    for known in reached:  # grows as it goes
        if known.right is not left and (theorem := try_prove(known.right, right, setting)):
            return transitive(known, theorem)
        for other in others:
            if all(other != step.right for step in reached) and (
                theorem := try_prove(known.right, other, setting)
            ):
                reached.append(transitive(known, theorem))
    return None


def proves_by_detour(left: Expr, right: Expr, setting: Setting) -> bool:
    return by_detour(left, right, setting) is not None


def _one_at_a_time(setting: Setting) -> Iterator[Setting]:
    plain = tuple(claim for claim in setting.assumptions if claim.is_plain)
    for claim in setting.potential if len(setting.potential) > 1 else ():
        yield replace(setting, assumptions=(*plain, claim))


def narrowed(setting: Setting, events: Iterable[Event]) -> Iterator[Setting]:
    """For each explicit value, the assumptions that condition on its variable, at that value alone."""

    def at(claim: Independence, name: str, value: Constant) -> Independence:
        given = tuple(potential(name, (), value) if member == name else member for member in claim.given)
        return claim if claim.is_plain else claim._replace(given=given)

    for name, value in dict.fromkeys((e.variable, e.value) for e in events):
        if isinstance(value, Constant):
            claims = tuple(at(claim, name, value) for claim in setting.assumptions)
            if claims != setting.assumptions:
                yield replace(setting, assumptions=claims)


def _quantities(left: Expr, right: Expr, setting: Setting) -> Iterator[Expr]:
    """Each assumed potential outcome at the equation's values, in all units or given one treatment."""
    free = set(free_symbols(left, right))
    written = (Event(name, value) for name, value, _ in events_in(left, right))
    events = [e for e in dict.fromkeys(written) if isinstance(e.value, Constant) or e.value in free]
    has_means = any(isinstance(node, Expectation) for side in (left, right) for node in walk(side))
    members = (parts(member) for claim in setting.potential for member in claim.x + claim.y)
    for name, treatments in dict.fromkeys((v, tuple(e.variable for e in w)) for v, w, _ in members if w):
        conditions = [(), *((e,) for e in events if e.variable in treatments)]
        worlds = product(*([e for e in events if e.variable == treatment] for treatment in treatments))
        for world, given in product(worlds, conditions):
            if has_means:
                yield Expectation(Quantity(Outcome(name, world)), given)
            yield from (Prob((e._replace(world=world),), given) for e in events if e.variable == name)
