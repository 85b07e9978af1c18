"""The shortest equal expression found, proved by the kernel."""

from collections.abc import Iterator
from contextlib import suppress

from symcausal.base import limits
from symcausal.base.allowance import one_claim
from symcausal.base.errors import DividesByZero, InputError, LimitReached
from symcausal.expr.binding import without_means
from symcausal.expr.nodes import (
    Expectation,
    Expr,
    Prob,
    is_causal,
    is_counterfactual,
    own_events,
    terms_of,
    walk,
)
from symcausal.identification.answers import Blocked
from symcausal.identification.collapse import as_one_effect, collapsed
from symcausal.identification.derive import Deriver
from symcausal.kernel.setting import Setting
from symcausal.prover.prove import proves
from symcausal.rules.calculus import Calculus
from symcausal.rules.means import in_means, means_in
from symcausal.rules.shorten import Shortener, in_reading_order


def simplify(expr: Expr, setting: Setting) -> Expr:
    """An expression with no intervention gains none, so that it stays a formula in observed terms."""
    has_means = bool(means_in(expr))
    laid_out = []
    with one_claim(lambda: limits.SIMPLIFY_WORK):
        for form in _forms(without_means(expr), setting):
            laid_out.append(in_reading_order(in_means(form) if has_means else form, setting.graph, expr))
    shorter = sorted((form for form in laid_out if _length(form) < _length(expr)), key=_length)
    with one_claim(lambda: limits.SIMPLIFY_WORK):
        return next((form for form in shorter if proves(expr, form, setting)), expr)
    return expr


def _length(expr: Expr) -> tuple[int, int, int]:
    nodes = list(walk(expr))
    actions = sum(len(node.do) for node in nodes if isinstance(node, Prob | Expectation))
    occurrences = sum(len(own_events(node)) for node in nodes)
    return occurrences, actions + is_counterfactual(expr), len(nodes)


def _forms(expr: Expr, setting: Setting) -> Iterator[Expr]:
    calculus = Calculus(setting)
    causal = is_causal(expr)
    # A long formula often collapses to a few effects, whose own formulas are short. That is far quicker
    # than to shorten it term by term.
    is_long = setting.graph and len(terms_of(expr)) > limits.SIMPLIFIED_EFFECTS
    effect = as_one_effect(expr, calculus) if is_long else None
    if effect is None:
        yield Shortener(calculus, lambda term: causal or not term.do, may_act=causal)(expr)
    for form in [effect] if effect else collapsed(expr, calculus).forms:
        if causal or not is_causal(form):
            yield form
        if setting.graph and is_causal(form) and len(terms_of(form)) <= limits.SIMPLIFIED_EFFECTS:
            with suppress(Blocked, LimitReached, DividesByZero, InputError):
                yield next(Deriver(form, setting, None).short(0)).formula
