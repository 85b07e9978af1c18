"""Deciding an equation where numbers are known: it must hold in every model that has those numbers."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache
from typing import Literal

from symcausal.base import limits
from symcausal.base.errors import Budget, InputError, LimitReached
from symcausal.checker.claims import Link
from symcausal.checker.decide import Decision, decide_relation
from symcausal.checker.rounded import ALONE, Calculate, Drift, RoundingContext, agreement, drift, is_number
from symcausal.expr.assumptions import Comparison as Sign
from symcausal.expr.assumptions import Relation
from symcausal.expr.binding import free_symbols, substitute
from symcausal.expr.domains import BINARY, Domains
from symcausal.expr.nodes import (
    ZERO,
    Addition,
    Call,
    Constant,
    Expectation,
    Expr,
    Independence,
    Negation,
    Number,
    Outcome,
    Prob,
    events_in,
    is_causal,
    own_events,
    variables_in,
    walk,
)
from symcausal.expr.printer import plain
from symcausal.expr.values import rounded
from symcausal.formats.models.network import Network
from symcausal.kernel.setting import Setting
from symcausal.kernel.theorem import Theorem
from symcausal.model.counterexample import Counterexample
from symcausal.model.evaluate import SIGNS, Evaluator
from symcausal.model.facts import OTHER, written_out
from symcausal.model.numbers import (
    Cell,
    Undefined,
    as_tree,
    is_symbolic,
    numerals,
    parameters_in,
    simplest,
    with_decimal,
)
from symcausal.model.reals import Real
from symcausal.numeric.calculation import Calculation, calculation_of, value
from symcausal.numeric.completions import completions
from symcausal.numeric.knowledge import At, Knowledge, SideValues
from symcausal.numeric.nearby import nearby_quantities
from symcausal.numeric.rounding import Agreement, Rounding, is_result, with_complements
from symcausal.numeric.term_by_term import evaluation_budget
from symcausal.numeric.theorems import numeric_theorem
from symcausal.prover.prove import equations_of, try_prove
from symcausal.rules.obstacles import Obstacle, lacking_values

_PARAMETERS = "it depends on the values of the parameters"

_RATES = (100, 1000, 10_000, 100_000)


@dataclass(frozen=True)
class NumericFinding:
    decision: Decision
    sides: SideValues | None = None  # their values, where the numbers fix both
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


def judge(
    link: Link,
    setting: Setting,
    knowledge: Knowledge | None,
    allows_rounding: bool,
    context: RoundingContext = ALONE,
) -> NumericFinding:
    """The decision on the link as if it were affirmed."""
    if link.relation == "propto" or (knowledge is None and _has_function(link.left, link.right)):
        decision = decide_relation(link.left, link.relation, link.right, setting, link.varying)
        has_decimal = link.is_approximate or any(n.places for n in numerals([link.left, link.right]))
        if (
            decision.verdict == "refuted"
            and allows_rounding
            and has_decimal
            and _is_near(decision.counterexample)
        ):
            return _undecided("the sides may differ only by rounding")
        return NumericFinding(decision, is_general=True)
    is_algebra = parameters_in(link.left, link.right) and not variables_in(link.left, link.right)
    if is_algebra and (theorem := proof(link, setting)):  # which spares importing SymPy
        return NumericFinding(Decision("proved", theorem=theorem))
    knowledge = knowledge or Knowledge(Setting(domains=setting.domains))
    with suppress(InputError):
        knowledge = knowledge.under(setting.domains)
    rounded = context if allows_rounding else None
    finding = _judge(link, setting, knowledge, rounded)
    if finding.decision.verdict == "proved" or (finding.sides and finding.sides.differs):
        return finding
    return replace(finding, obstacle=_declaration(link, setting, knowledge, rounded))


def judge_independence(link: Link, claim: Independence, knowledge: Knowledge) -> NumericFinding:
    setting = knowledge.setting
    if claim.is_plain:
        return judge(link, setting, knowledge, allows_rounding=False)
    worst = NumericFinding(Decision("proved"))
    try:
        for left, right in equations_of(claim, setting):
            found = judge(replace(link, left=left, right=right), setting, knowledge, allows_rounding=False)
            if found.decision.verdict == "refuted":
                return found
            worst = found if found.decision.verdict == "undecided" else worst
    except LimitReached as error:
        return NumericFinding(Decision("undecided", limit=str(error)))
    return worst


def _has_function(*sides: Expr) -> bool:
    return any(
        isinstance(node, Call) and (node.arguments or node.is_fixed) for s in sides for node in walk(s)
    )


def _is_near(model: Counterexample | None) -> bool:
    """Whether an irrational side is within a twentieth of the other."""
    if model is None or not any(isinstance(side, Real) for side in (model.left, model.right)):
        return False
    left, right = (side.bounds[0] if isinstance(side, Real) else side for side in (model.left, model.right))
    return 20 * abs(left - right) <= abs(left)


def _undecided(limit: str, sides: SideValues | None = None) -> NumericFinding:
    return NumericFinding(Decision("undecided", limit=limit), sides)


def proof(link: Link, setting: Setting) -> Theorem | None:
    if link.relation == "=":
        return try_prove(link.left, link.right, setting)
    return decide_relation(link.left, link.relation, link.right, setting).theorem


def _with_few_values(setting: Setting) -> Setting:
    """A proof that leaves a measured outcome's many values open holds for them too, and is far quicker."""
    declared = setting.domains.declared
    few = {name: values for name, values in declared.items() if len(values) <= limits.WRITTEN_OUT}
    return setting if len(few) == len(declared) else replace(setting, domains=Domains(few))


def _judge(
    link: Link, setting: Setting, knowledge: Knowledge, context: RoundingContext | None
) -> NumericFinding:
    """With no `context`, numbers are exact."""
    sides = (link.left, link.right)
    setting = setting if knowledge.general.positive else replace(setting, positive=False)
    general = (
        proof(link, _with_few_values(setting) if knowledge.joint else setting)
        if variables_in(*sides) or setting.relations
        else None
    )
    try:
        rows = knowledge.compare(*sides)
    except LimitReached as error:
        return (
            NumericFinding(Decision("proved", theorem=general), None, True)
            if general
            else _undecided(str(error))
        )
    gaps = [row.gap for row in rows if row.gap]
    unknown = [gap for gap in gaps if gap.is_unknown]
    if not unknown and len(gaps) == len(rows):
        return _undecided(explained(gaps[0]) if gaps else "a variable has more free symbols than values")
    if gap := _undefined_formula(link, rows):
        return _undecided(explained(gap))
    only = rows[0] if len(rows) == 1 and not gaps else None
    failing = [row for row in rows if not row.gap and not compares(row, link.relation)]
    # Counts rarely fit a graph exactly, so two right formulas for one effect can differ on them.
    is_excused = knowledge.joint and is_causal(*sides)
    if general and (
        not failing or is_excused or any(is_symbolic(cell) for row in failing for cell in row[1:])
    ):
        return NumericFinding(Decision("proved", theorem=general), None if failing else only, is_general=True)
    for row in failing:
        if objection := _objection(link, row, setting, knowledge, context):
            return objection
    if unknown:
        return _beyond_values(link, setting, knowledge, unknown[0])
    if context and only and link.affirmed and link.relation == "=":
        calculate = _calculator(knowledge, only.at)
        if drifted := drift(link, context, calculate, _rounding(link, context, knowledge)):
            return drift_finding(link, drifted, only.right)
    return confirmed(link, [row for row in rows if not row.gap], knowledge)


def confirmed(link: Link, rows: Sequence[SideValues], knowledge: Knowledge) -> NumericFinding:
    """Proved, by the kernel's arithmetic on the values. A rounded step has the theorem of its exact value."""
    exact = [row for row in rows if compares(row, link.relation)]
    theorem = numeric_theorem(
        link.left, link.relation if link.relation != "propto" else "=", link.right, rows, knowledge
    )
    if theorem is None:
        return _undecided("the kernel didn't confirm the arithmetic")
    only = rows[0] if len(rows) == 1 else None
    return NumericFinding(Decision("proved", theorem=theorem), only, is_rounded=len(exact) < len(rows))


def compares(row: SideValues, relation: Sign | Literal["propto"]) -> bool:
    difference = simplest(row.left - row.right)
    return (
        not is_symbolic(difference)
        and (difference > 0) - (difference < 0) in SIGNS["=" if relation == "propto" else relation]
    )


def _undefined_formula(link: Link, rows: Sequence[SideValues]) -> Undefined | None:
    """A formula for an effect needs every stratum. A lone conditional is compared wherever it is defined."""
    for row in rows if is_causal(link.left, link.right) else ():
        for side, cell in zip((link.left, link.right), row[1:], strict=True):
            if isinstance(cell, Undefined) and not cell.is_unknown and not isinstance(side, Prob):
                return cell
    return None


def _objection(
    link: Link, row: SideValues, setting: Setting, knowledge: Knowledge, context: RoundingContext | None
) -> NumericFinding | None:
    """The finding on sides that don't compare as claimed, unless rounding accounts for it."""
    if is_symbolic(row.left) or is_symbolic(row.right):
        if setting.relations or link.relation != "=":
            return _beyond_values(link, setting, knowledge, Undefined("missing", None, _PARAMETERS))
    elif context:
        calculate, rounding = _calculator(knowledge, row.at), _rounding(link, context, knowledge)
        found = agreement(link, context.before, calculate, rounding)
        if found == "rounded" and link.affirmed and link.relation == "=":
            return None
        if limit := doubt(link, found, row):
            return _undecided(limit, row)
    return NumericFinding(Decision("refuted", showing(row, (link.left, link.right), knowledge)), row)


def _is_rough_estimate(right: Expr, true: Fraction, stated: Fraction) -> bool:
    """Whether the right side is rounded at its first digit, as in 617 ≈ 600, or a near quarter or formula."""
    error, unit = abs(true - stated), Fraction(10) ** rounded(stated).adjusted()
    if is_number(right) and abs(stated) not in (0.25, 0.75):
        return stated != 0 and stated % unit == 0 and 2 * error <= unit and 5 * error <= abs(true)
    return 20 * error <= abs(true)


def doubt(link: Link, found: Agreement | None, sides: SideValues) -> str | None:
    """Why sides with different values don't refute the link."""
    if found == "rounded":
        return "the sides differ only by rounding"
    if found == "loose":
        return "the decimals have too few digits to fix this result"
    has_decimal = any(number.places for number in numerals([link.left, link.right]))
    is_whole = isinstance(link.right.body if isinstance(link.right, Negation) else link.right, Number)
    if link.is_approximate and not has_decimal and not is_whole:
        return "≈ has no decimal here to say how near is near enough"
    true, stated = sides.left, sides.right
    are_numbers = isinstance(true, Fraction) and isinstance(stated, Fraction)
    if link.is_approximate and are_numbers and _is_rough_estimate(link.right, true, stated):
        return "≈ may mean a rough estimate here"
    return None


def other_unit(link: Link, sides: SideValues) -> str | None:
    """Why a document's result may be right all the same: its prose may give it as a rate."""
    result = link.right.body if isinstance(link.right, Negation) else link.right
    true, stated = sides.left, sides.right
    if link.relation != "=" or not link.affirmed or not (isinstance(result, Number) and true and stated):
        return None
    for scale in _RATES if isinstance(true, Fraction) and isinstance(stated, Fraction) else ():
        if true * stated > 0 and is_result(result, abs(true) * scale, link.is_approximate):
            return f"the result is right only per {scale:,}, which the text may say"
    return None


def drift_finding(link: Link, drifted: Drift, result: Fraction) -> NumericFinding:
    true = value(drifted.calculation)
    obstacle = Obstacle(
        f"rounding along the way has moved the result to {plain(link.right)}",
        [f"{plain(drifted.start)} is {with_decimal(true)}"],
        "keep more digits until the last step",
        code="rounding-drift",
    )
    return NumericFinding(Decision("refuted"), SideValues({}, true, result), obstacle=obstacle)


def _calculator(knowledge: Knowledge, at: At) -> Calculate:
    def value_of(expr: Expr) -> Cell:
        with suppress(LimitReached):
            return None if free_symbols(expr) else knowledge.value(expr)

    @cache
    def calculate(side: Expr) -> Calculation | None:
        side = substitute(side, at)
        with suppress(LimitReached):
            room = Budget(limits.WORKED_PRODUCTS, "products")
            found = calculation_of(written_out(side, knowledge.values.__getitem__, room), value_of)
            if found is not None:
                return found
        return calculation_of(side, value_of)

    return calculate


def _rounding(link: Link, context: RoundingContext, knowledge: Knowledge) -> Rounding:
    stated = {fact.value for fact in knowledge.facts if isinstance(fact.value, Fraction)}
    stated.update(number.value for fact in knowledge.facts for number in fact.numerals)
    sides = [*(above.left for above in context.before), link.left, link.right]
    return Rounding(with_complements(stated), cache(lambda: nearby_quantities(knowledge, sides)))


def _beyond_values(link: Link, setting: Setting, knowledge: Knowledge, gap: Undefined) -> NumericFinding:
    """Where the numbers leave a side open."""
    sides = (link.left, link.right)
    # A number that no fact gives may come from the writer's own data, so only a general claim is refuted.
    is_general = all(map(variables_in, sides)) and all(number.value in (0, 1) for number in numerals(sides))
    for network in completions(knowledge, sides) if is_general and not parameters_in(*sides) else ():
        if model := _differing(network, link):
            return NumericFinding(Decision("refuted", model))
    known = dict.fromkeys(
        node
        for side in sides
        for node in walk(side)
        if isinstance(node, Prob | Expectation)
        and not any(isinstance(event.value, Outcome) for event in own_events(node))  # that is random
    )
    with suppress(LimitReached):
        values: dict[Expr, Cell] = {term: knowledge.value(term) for term in known if not free_symbols(term)}
        # Solving the facts ignores these, and gives values but no bounds.
        if setting.relations or setting.potential or _has_function(*sides) or link.relation != "=":
            values |= {fact.left: fact.value for fact in knowledge.facts[: limits.FACTS_IN_A_PROOF]}
        relations = [Relation(e, "=", as_tree(v)) for e, v in values.items() if not isinstance(v, Undefined)]
        if relations and (
            theorem := proof(link, replace(setting, relations=(*setting.relations, *relations)))
        ):
            return NumericFinding(Decision("proved", theorem=theorem))
        difference = Addition((link.left, Negation(link.right)))
        rows = knowledge.compare(difference, ZERO)
        if rows and all(not row.gap and compares(row, link.relation) for row in rows):
            found = confirmed(replace(link, left=difference, right=ZERO), rows, knowledge)
            return replace(found, sides=None)
    return _undecided(explained(gap))


def _differing(network: Network, link: Link) -> Counterexample | None:
    setting = Setting(network.graph, (), replace(Setting().domains, declared=network.values))
    with suppress(LimitReached):
        for row in Knowledge(setting, (), network.tables).compare(link.left, link.right):
            if not row.gap and not compares(row, link.relation):
                return Counterexample(network, *row)
    return None


def showing(row: SideValues, sides: tuple[Expr, Expr], knowledge: Knowledge) -> Counterexample | None:
    """A whole model with the values that the facts give the sides, where one can be found."""
    for network in completions(knowledge, sides):
        evaluator = Evaluator(network, evaluation_budget(), is_positive=False)
        with suppress(LimitReached, ZeroDivisionError):
            if (row.left, row.right) == tuple(evaluator.value(side, row.at) for side in sides):
                return Counterexample(network, *row)
    return None


def _declaration(
    link: Link, setting: Setting, knowledge: Knowledge, context: RoundingContext | None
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
        if names and _judge(link, declared, knowledge.under(domains), context).decision.verdict == "proved":
            return lacking_values(names)
    return None
