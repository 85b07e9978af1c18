"""A long formula as a short one with its terms replaced in turn, which is also how it is proved."""

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from symcausal.expr.nodes import Expr, Prob, children, is_counterfactual, map_children, terms_of
from symcausal.kernel.setting import Setting
from symcausal.prover.prove import proves
from symcausal.rules.blocks import key
from symcausal.rules.steps import Position, Step, with_child

Lemmas = Mapping[Prob, Expr]  # what each of some terms equals. No term leads back to itself.


class Outline(NamedTuple):
    start: Expr
    lemmas: Mapping[Expr, Expr]


def unfolded(expr: Expr, lemmas: Lemmas) -> Expr:
    if not isinstance(expr, Prob):
        return map_children(expr, partial(unfolded, lemmas=lemmas))
    return expr if lemmas.get(expr, expr) == expr else unfolded(lemmas[expr], lemmas)


def unfolded_size(term: Prob, lemmas: Lemmas) -> int:
    """The number of terms in what the term unfolds to."""

    @cache
    def size(part: Prob) -> int:
        return 1 if lemmas.get(part, part) == part else sum(map(size, terms_of(lemmas[part])))

    return size(term)


def outlined_proof(query: Expr, formula: Expr, outline: Outline, setting: Setting) -> list[Step] | None:
    from symcausal.rules.proofs import find_proof  # most answers need no proof

    @cache
    def proof_of(left: Expr, right: Expr) -> list[Step] | None:
        if key(left) == key(right):
            return []
        steps = find_proof(left, right, setting)
        rule = _only_rule(left, right, setting) if steps is None else None
        return [Step(right, rule, left, right)] if rule else steps

    lemmas = {old: new for old, new in outline.lemmas.items() if old != new}
    parts: list[tuple[list[Step] | None, Callable[[Expr], Expr]]] = [
        (proof_of(query, outline.start), _itself)
    ]
    line = outline.start
    while place := _first_part(line, lemmas):
        term, put = place
        parts.append((proof_of(term, lemmas[term]), put))
        line = put(lemmas[term])
    parts.append((proof_of(line, formula), _itself))
    if any(steps is None for steps, _ in parts):
        return None
    return [step for steps, put in parts for step in _lifted(steps or (), put)]


def _only_rule(left: Expr, right: Expr, setting: Setting) -> str | None:
    """What a step rests on that the kernel proves, but that no chain of rules leads through."""
    settings = {
        "consistency": Setting(setting.graph, (), setting.domains) if is_counterfactual(left) else None,
        "independence": replace(setting, relations=()) if setting.assumptions else None,
        "assumed_equation": setting
        if setting.relations and not proves(left, right, replace(setting, relations=()))
        else None,
    }
    return next((rule for rule, least in settings.items() if least and proves(left, right, least)), None)


def _itself(expr: Expr) -> Expr:
    return expr


def _lifted(steps: Sequence[Step], put: Callable[[Expr], Expr]) -> list[Step]:
    return [step._replace(expr=put(step.expr), parts=tuple(_lifted(step.parts, put))) for step in steps]


def _first_part(line: Expr, lemmas: Container[Expr]) -> Position | None:
    """The leftmost part that has a lemma, and a function that puts another in its place."""
    if line in lemmas:
        return line, _itself
    for index, child in enumerate(children(line)):
        if found := _first_part(child, lemmas):
            part, put = found
            return part, lambda new: with_child(line, index, put(new))  # noqa: B023
    return None
