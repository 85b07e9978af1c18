"""The part of a setting that can bear on a claim."""

from dataclasses import replace

from symcausal.expr.assumptions import Relation, UnitRelation
from symcausal.expr.nodes import INTERPRETED, Call, Expr, Independence, variables_in, walk
from symcausal.expr.worlds import variables_named
from symcausal.kernel.setting import Setting

Usable = Relation | UnitRelation | Independence


def names_in(*sides: Expr) -> set[str]:
    """The variables, functions and constants."""
    calls = (node.name for side in sides for node in walk(side) if isinstance(node, Call))
    return {*variables_in(*sides), *calls}.difference(INTERPRETED)


def named_by(setting: Setting) -> dict[Usable, set[str]]:
    """The names in each assumption."""
    if "names" not in setting.memo:
        names: dict[Usable, set[str]] = {r: names_in(r.left, r.right) for r in setting.relations}
        for claim in setting.assumptions:
            names[claim] = {*variables_named(claim), *claim.cut_into, *claim.cut_out_of}
        setting.memo["names"] = names
    found: dict[Usable, set[str]] = setting.memo["names"]
    return found


def about(setting: Setting, *sides: Expr) -> Setting:
    """The setting without the independencies that no chain of shared names links to the sides.

    A model of the rest becomes one of the whole, once the other variables are added as independent ones.
    """
    if setting.graph or len(setting.assumptions) < 2:
        return setting
    named = named_by(setting)
    holders: dict[str, list[Usable]] = setting.memo.setdefault("holders", {})
    if not holders:
        for assumption, names in named.items():
            for name in names:
                holders.setdefault(name, []).append(assumption)
    reached = names_in(*sides).union(*(named[relation] for relation in setting.relations))
    pending, linked = list(reached), set[Usable]()
    while pending:
        for assumption in holders.get(pending.pop(), ()):
            if assumption not in linked:
                linked.add(assumption)
                pending += named[assumption] - reached
                reached |= named[assumption]
    if len(linked) == len(named):
        return setting
    kept = tuple(claim for claim in setting.assumptions if claim in linked)
    part: Setting = setting.memo.setdefault(("part", kept), replace(setting, assumptions=kept))
    return part
