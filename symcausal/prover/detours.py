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
from symcausal.prover.prove import proves


def proves_by_detour(left: Expr, right: Expr, setting: Setting) -> bool:
    if not setting.potential:
        return False
    weaker = [*_one_at_a_time(setting), *narrowed(setting, events_in(left, right))]
    if any(proves(left, right, own) for own in weaker[: limits.DETOURS_TRIED]):
        return True
    reached, others = [left], list(islice(_quantities(left, right, setting), limits.DETOURS_TRIED))
    for known in reached:  # grows as it goes
        if known is not left and proves(known, right, setting):
            return True
        reached += [own for own in others if own not in reached and proves(known, own, setting)]
    return False


def _one_at_a_time(setting: Setting) -> Iterator[Setting]:
    plain = tuple(claim for claim in setting.assumptions if claim.is_plain)
    for claim in setting.potential if len(setting.potential) > 1 else ():
        yield replace(setting, assumptions=(*plain, claim))


def narrowed(setting: Setting, events: Iterable[Event]) -> Iterator[Setting]:
    """For each explicit value, the assumptions that condition on its variable, at that value alone."""

    def at(claim: Independence, name: str, value: Constant) -> Independence:
        given = tuple(potential(name, (), value) if own == name else own for own in claim.given)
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
    for name, treatments in dict.fromkeys((own, tuple(e.variable for e in w)) for own, w, _ in members if w):
        conditions = [(), *((e,) for e in events if e.variable in treatments)]
        worlds = product(*([e for e in events if e.variable == own] for own in treatments))
        for world, given in product(worlds, conditions):
            if has_means:
                yield Expectation(Quantity(Outcome(name, world)), given)
            yield from (Prob((e._replace(world=world),), given) for e in events if e.variable == name)
