"""The likely cause of a false step."""

from collections.abc import Sequence
from dataclasses import replace

from symcausal.checker.assumptions import missing_assumption
from symcausal.checker.claims import Link
from symcausal.checker.reasons import false_independence, misuse
from symcausal.expr.binding import free_symbols
from symcausal.expr.domains import BINARY
from symcausal.expr.nodes import (
    Constant,
    Expectation,
    Expr,
    Number,
    Prob,
    events_in,
    has_terms,
    is_causal,
    variables_in,
)
from symcausal.kernel.setting import Setting
from symcausal.prover.prove import proves
from symcausal.rules.obstacles import Obstacle, lacking_values


def why_false(link: Link, setting: Setting) -> Obstacle | None:
    reason = link.reason
    undeclared = [name for name in variables_in(link.left, link.right) if not setting.domains.of(name)]
    if undeclared and _holds_for_two_values(link, setting, undeclared):
        needed = next(
            ([name] for name in undeclared if _holds_for_two_values(link, setting, [name])), undeclared
        )
        return lacking_values(needed)
    if isinstance(link.left, Prob | Expectation) and _is_a_measured_number(link.right):
        return Obstacle("", [], "this was read as a law; to state a number, start the line with let")
    if missing := missing_assumption(link.left, link.right, setting):
        return missing
    if setting.graph is None and not setting.potential and is_causal(link.left, link.right):
        return Obstacle("", [], "no graph was given, so the claim was read as one about every causal model")
    if reason:
        found = (false_independence(claim, reason, (), setting) for claim in reason.independencies)
        if problem := misuse(link, reason, setting) or next(filter(None, found), None):
            return problem
    return misuse(link, None, setting)


def _is_a_measured_number(expr: Expr) -> bool:
    return not has_terms(expr) and not (isinstance(expr, Number) and expr.value in (0, 1))


def _holds_for_two_values(link: Link, setting: Setting, variables: Sequence[str]) -> bool:
    """Only explicit values, or two free symbols of a variable, can depend on there being just two."""
    sides = (link.left, link.right)
    explicit = {value for _, value, _ in events_in(*sides) if isinstance(value, Constant)}
    has_pairs = any(symbol.mark for symbol in free_symbols(*sides))
    if not (explicit or has_pairs) or not explicit <= set(BINARY):
        return False
    return proves(*sides, replace(setting, domains=setting.domains.with_two_valued(variables)))
