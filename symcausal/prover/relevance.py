"""The part of a setting that can bear on a claim."""

from dataclasses import replace
from functools import lru_cache

from symcausal.base.allowance import charge
from symcausal.expr.assumptions import Relation, UnitRelation
from symcausal.expr.nodes import INTERPRETED, Call, Expr, Independence, variables_in, walk
from symcausal.expr.worlds import variables_named
from symcausal.kernel.setting import Setting

Usable = Relation | UnitRelation | Independence


def names_in(*sides: Expr) -> set[str]:
    """The variables, functions and constants."""
    calls = (node.name for side in sides for node in walk(side) if isinstance(node, Call))
    return {*variables_in(*sides), *calls}.difference(INTERPRETED)


@lru_cache(maxsize=8192)
def named_in(assumption: Usable) -> frozenset[str]:
    if isinstance(assumption, Independence):
        return frozenset([*variables_named(assumption), *assumption.cut_into, *assumption.cut_out_of])
    return frozenset(names_in(assumption.left, assumption.right))


def about(setting: Setting, *sides: Expr) -> Setting:
    """The setting without the assumptions that no chain of shared names links to the sides."""
    stated: list[Usable] = [*setting.assumptions, *setting.relations]
    if setting.graph or len(stated) < 2:
        return setting
    holders: dict[str, list[int]] = setting.memo.setdefault("holders", {})
    if not holders:
        charge(len(stated) // 2)
        for position, assumption in enumerate(stated):
            for name in named_in(assumption):
                holders.setdefault(name, []).append(position)
    reached = names_in(*sides)
    pending, linked = list(reached), set[int]()
    while pending:
        for position in set(holders.get(pending.pop(), ())) - linked:
            linked.add(position)
            pending += named_in(stated[position]) - reached
            reached |= named_in(stated[position])
    if len(linked) == len(stated):
        return setting
    if (key := frozenset(linked)) not in setting.memo:
        kept = [stated[position] for position in sorted(linked)]
        claims = tuple(each for each in kept if isinstance(each, Independence))
        relations = tuple(each for each in kept if not isinstance(each, Independence))
        setting.memo[key] = replace(setting, assumptions=claims, relations=relations)
    part: Setting = setting.memo[key]
    return part
