"""Deciding an equation where numbers are known: it must hold in every model that has those numbers."""

from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction

from symcausal.base.errors import InputError, LimitReached
from symcausal.checker.claims import Link
from symcausal.checker.decide import Decision
from symcausal.expr.binding import free_symbols
from symcausal.expr.domains import BINARY
from symcausal.expr.nodes import (
    Constant,
    Expectation,
    Expr,
    Independence,
    Prob,
    Quantity,
    events_in,
    has_terms,
    is_causal,
    map_children,
    number,
    variables_in,
    walk,
)
from symcausal.expr.printer import plain
from symcausal.formats.models.network import Network
from symcausal.kernel.setting import Setting
from symcausal.model.counterexample import Counterexample
from symcausal.model.evaluate import Evaluator
from symcausal.model.facts import OTHER
from symcausal.model.numbers import Undefined, numerals
from symcausal.numeric.completions import completions
from symcausal.numeric.knowledge import Comparison, Knowledge, evaluation_budget
from symcausal.numeric.rounding import lone_number, rounds_to
from symcausal.prover.prove import equations_of, proves
from symcausal.rules.obstacles import Obstacle, lacking_values


@dataclass(frozen=True)
class Finding:
    decision: Decision
    sides: Comparison | None = None  # their values, where the numbers fix both
    is_general: bool = False  # whether it holds whatever the numbers are
    is_rounded: bool = False
    obstacle: Obstacle | None = None


def explained(gap: Undefined) -> str:
    """Why there is no value."""
    term = gap.term
    events = events_in(term) if term else []
    if unnamed := next((event.variable for event in events if event.value == OTHER), None):
        return f"the facts leave other values of {unnamed} open (declare them: values {unnamed}: 0, 1)"
    if gap.cause == "division":
        return "the expression divides by zero"
    if gap.cause == "zero" and isinstance(term, Prob):
        at = " at some of its values" if free_symbols(term) else ""
        condition = plain.events(term.given)
        return f"the condition {condition} has probability zero{at}, so {plain(term)} is undefined"
    if term is None:
        return gap.detail
    return f"the facts don't determine {plain(term)}" + (f": {gap.detail}" if gap.detail else "")


def _has_parameter(*sides: Expr) -> bool:
    return any(
        isinstance(n, Quantity) and isinstance(n.value, Constant) for side in sides for n in walk(side)
    )


def judge(link: Link, setting: Setting, knowledge: Knowledge | None, allows_rounding: bool) -> Finding:
    knowledge = knowledge or Knowledge(Setting(domains=setting.domains))
    with suppress(InputError):
        knowledge = knowledge.under(setting.domains)
    finding = _judge(link, setting, knowledge, allows_rounding)
    if finding.decision.verdict == "proved" or (finding.sides and finding.sides.differs):
        return finding
    return replace(finding, obstacle=_declaration(link, setting, knowledge, allows_rounding))


def judge_independence(link: Link, claim: Independence, knowledge: Knowledge) -> Finding:
    setting = knowledge.setting
    if claim.is_plain:
        return judge(link, setting, knowledge, allows_rounding=False)
    worst = Finding(Decision("proved"))
    try:
        for left, right in equations_of(claim, setting):
            found = judge(replace(link, left=left, right=right), setting, knowledge, allows_rounding=False)
            if found.decision.verdict == "refuted":
                return found
            worst = found if found.decision.verdict == "undecided" else worst
    except LimitReached as error:
        return Finding(Decision("undecided", limit=str(error)))
    return worst


def _judge(link: Link, setting: Setting, knowledge: Knowledge, allows_rounding: bool) -> Finding:
    sides = (link.left, link.right)
    is_numeric = _has_parameter(*sides) or not any(map(has_terms, sides))
    is_general = not is_numeric and proves(*sides, setting)
    # Counts rarely fit a graph exactly, so two right formulas for one effect can differ on them.
    if is_general and knowledge.joint and any(map(is_causal, sides)):
        return Finding(Decision("proved"), is_general=True)
    try:
        rows = knowledge.compare(*sides)
        differing = [row for row in rows if row.differs]
        wrong = [row for row in differing if not (allows_rounding and _is_rounded(link, row, knowledge))]
    except LimitReached as error:
        return Finding(
            Decision("proved") if is_general else Decision("undecided", limit=str(error)), None, is_general
        )
    if (
        wrong
        and link.is_approximate
        and not any(n.places for n in numerals(sides))
        and not lone_number(link.right)
    ):
        return Finding(
            Decision("undecided", limit="≈ has no decimal here to say how near is near enough"), wrong[0]
        )
    if wrong:
        return Finding(Decision("refuted", _showing(wrong[0], sides, knowledge)), wrong[0])
    gaps = [row.gap for row in rows if row.gap]
    unknown = [gap for gap in gaps if gap.is_unknown]
    only = rows[0] if len(rows) == 1 and not gaps else None
    if len(gaps) == len(rows) and not unknown:
        limit = explained(gaps[0]) if gaps else "a variable has more free symbols than values"
        return Finding(Decision("undecided", limit=limit))
    if is_general or not unknown:
        return Finding(Decision("proved"), only, is_general and not differing, bool(differing))
    plugged = [_with_numbers(side, knowledge) for side in sides]
    if not _has_parameter(*sides) and proves(plugged[0], plugged[1], setting):
        return Finding(Decision("proved"))
    # A number that no fact gives may come from the writer's own data, so only a general claim is refuted.
    if not is_numeric and all(map(has_terms, sides)) and all(n.value in (0, 1) for n in numerals(sides)):
        for network in completions(knowledge, sides):
            if found := _differing(network, sides):
                return Finding(Decision("refuted", found))
    return Finding(Decision("undecided", limit=explained(unknown[0])))


def _is_rounded(link: Link, row: Comparison, knowledge: Knowledge) -> bool:
    if rounds_to(row.left, link.right, link.left, row.at, knowledge, link.is_approximate):
        return True
    # As in 0.933 ≈ 14/15.
    leads = (link.is_first or link.is_approximate) and lone_number(link.left) and not lone_number(link.right)
    return bool(leads) and rounds_to(row.right, link.left, link.right, row.at, knowledge, link.is_approximate)


def _with_numbers(expr: Expr, knowledge: Knowledge) -> Expr:
    if isinstance(expr, Prob | Expectation):
        with suppress(LimitReached):
            if not free_symbols(expr) and isinstance(value := knowledge.value(expr), Fraction):
                return number(value)
        return expr
    return map_children(expr, lambda child: _with_numbers(child, knowledge))


def _differing(network: Network, sides: tuple[Expr, Expr]) -> Counterexample | None:
    setting = Setting(network.graph, (), replace(Setting().domains, declared=network.values))
    with suppress(LimitReached):
        for row in Knowledge(setting, (), network.tables).compare(*sides):
            if row.differs:
                return Counterexample(network, *row)
    return None


def _showing(row: Comparison, sides: tuple[Expr, Expr], knowledge: Knowledge) -> Counterexample | None:
    """A whole model with the values that the facts give the sides, where one can be found."""
    for network in completions(knowledge, sides):
        evaluator = Evaluator(network, evaluation_budget(), is_positive=False)
        with suppress(LimitReached, ZeroDivisionError):
            if (row.left, row.right) == tuple(evaluator.value(side, row.at) for side in sides):
                return Counterexample(network, *row)
    return None


def _declaration(
    link: Link, setting: Setting, knowledge: Knowledge, allows_rounding: bool
) -> Obstacle | None:
    """The advice to declare values, if that is all that the step lacks."""
    names = variables_in(link.left, link.right, *(fact.left for fact in knowledge.facts))
    names = [n for n in names if knowledge.is_open(n) and set(knowledge.values[n][:-1]) <= set(BINARY)]
    written = events_in(link.left, link.right)
    others = {name for name, value, _ in written if isinstance(value, Constant) and value not in BINARY}
    names = [name for name in names if name not in others]
    domains = setting.domains.with_two_valued(names)
    with suppress(InputError):
        declared = replace(setting, domains=domains)
        if (
            names
            and _judge(link, declared, knowledge.under(domains), allows_rounding).decision.verdict == "proved"
        ):
            return lacking_values(names)
    return None
