"""Bounds from numbers, with the models that attain them."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import chain
from typing import NamedTuple

from symcausal.bounding.conflict import conflict
from symcausal.bounding.data import distributions
from symcausal.bounding.polytope import Constraint, Polytope
from symcausal.bounding.program import Minimum, dot
from symcausal.bounding.question import BoundsQuestion, FoundBounds, not_linear, undefined
from symcausal.bounding.ratios import NotLinear, ShareRatio, function_in
from symcausal.bounding.responses import ONE
from symcausal.expr.assumptions import Relation
from symcausal.expr.denominators import denominators
from symcausal.expr.nodes import Expr, Negation, Quantity, Quotient, has_terms, number, walk
from symcausal.formats.models.network import Network
from symcausal.model.cone import Row
from symcausal.model.evaluate import Claim, Evaluator
from symcausal.model.facts import Fact
from symcausal.model.numbers import Undefined
from symcausal.model.polynomials import combined
from symcausal.numeric.term_by_term import evaluation_budget


class _Optimum(NamedTuple):
    minimum: Minimum
    face: Polytope  # where the query has that value
    is_linear: bool = True


def _lowest(polytope: Polytope, query: Expr) -> _Optimum:
    ratio = polytope.ratio(query)
    if isinstance(ratio, Undefined):
        raise undefined(ratio)
    top, bottom, program = polytope.form(ratio.top), polytope.form(ratio.bottom), polytope.program
    if top is None or bottom is None:
        return _lowest_at_corners(polytope, query, ratio)
    if min(bottom.values(), default=0) < 0 and program.minimum({}, opposite := combined({}, -1, bottom)):
        if program.minimum({}, bottom):
            raise NotLinear("has a divisor that can have either sign")
        top, bottom = combined({}, -1, top), opposite
    if (found := program.minimum(top, bottom) if bottom else None) is None:
        raise undefined()
    face = polytope.copied()
    if found.value is not None:
        face.program.require(program.added(top, -found.value, bottom))
    return _Optimum(found, face)


def _lowest_at_corners(polytope: Polytope, query: Expr, ratio: ShareRatio) -> _Optimum:
    """A product of shares from separate polytopes is linear in each, so it is least at a corner of each."""
    types, program = polytope.types, polytope.program
    products = [list(map(types.block, monomial)) for monomial in ratio.top if len(monomial) > 1]
    parts = {b: program.linked(types.cells[b]) for b in sorted({b for blocks in products for b in blocks})}
    if ratio.bottom != ONE or any(len(set(map(parts.get, blocks))) < len(blocks) for blocks in products):
        raise NotLinear("multiplies or divides shares of response types that the data leave open")
    cells, found = min(parts.values(), key=len), []
    for corner in program.corners(cells):
        fixed = polytope.copied()
        for cell in sorted(cells):
            fixed.program.require(program.added({cell: 1}, -corner.get(cell, 0), {program.unit: 1}))
        found.append(_lowest(fixed, query))
    return min(found, key=lambda optimum: optimum.minimum.value or 0)._replace(is_linear=False)


def _inside(polytope: Polytope) -> Row:
    """A point at which each condition, and the gap of each inequality, is positive if it can be."""
    points: list[Row] = []
    forms = [*map(polytope.types.form, polytope.conditions), *({cell: 1} for cell in polytope.slack.values())]
    for form in [{polytope.unit: 1}, *forms]:
        if not any(dot(form, point) for point in points):
            found = polytope.program.minimum(combined({}, -1, form))
            points += [found.point] if found and found.value else []
    return _mean_of(points)


def _inner_points(polytope: Polytope, has_quotient: bool) -> Iterator[Row]:
    """The point inside and then, for a quotient, one at which every share is positive too if it can be."""
    points = [_inside(polytope)]
    yield points[0]
    if not has_quotient:
        return
    zero = set(range(polytope.types.size)) - {cell for cell, value in points[0].items() if value}
    while zero and (found := polytope.program.minimum(dict.fromkeys(sorted(zero), -1))) and found.value:
        points.append(found.point)
        zero -= {cell for cell, value in found.point.items() if value}
    yield _mean_of(points)


def _mean_of(points: Sequence[Row]) -> Row:
    cells = sorted({cell for point in points for cell in point})
    return {cell: Fraction(sum(point.get(cell, 0) for point in points), len(points)) for cell in cells}


def _has_signed_divisor(expressions: Iterable[Expr]) -> bool:
    divisors = (divisor for expr in expressions for divisor, _ in denominators(expr))
    return any(isinstance(node, Negation | Quantity) for divisor in divisors for node in walk(divisor))


def _model(
    question: BoundsQuestion, polytope: Polytope, point: Row, claims: Sequence[Claim]
) -> Network | None:
    """The model at that point, if evaluation confirms the claims in it."""
    network = question.wiring.network(polytope.types, point)
    evaluator = network and Evaluator(network, evaluation_budget(), is_positive=False)
    return network if evaluator and all(map(evaluator.satisfies, claims)) else None


def numeric_bounds(question: BoundsQuestion, facts: Sequence[Fact]) -> FoundBounds:
    query, tables = question.query, distributions(facts, question.responses)
    stated = [Relation(fact.left, "=", number(fact.value)) for fact in facts]
    derived = [relation for table in tables for relation in table.conditionals()]
    constraints = [*(Constraint(each, each) for each in dict.fromkeys(derived + stated)), *question.assumed]
    polytope = Polytope(question.responses, constraints, query)
    unused = polytope.impose(constraints)
    if not polytope.program.is_feasible():
        return conflict(question, constraints, tables)
    relaxed, claims = question.relaxations(unused), [*stated, *question.claims]
    low, high = _lowest(polytope, query), _lowest(polytope, Negation(query))
    ends = low.minimum.value, high.minimum.value and -high.minimum.value

    def attaining(optimum: _Optimum, value: Fraction | None) -> Network | None:
        if value is None or not can_confirm:
            return None
        wanted = [Relation(query, "=", number(value)), *claims]
        points = chain([optimum.minimum.point], _inner_points(optimum.face, has_quotient))
        return next(filter(None, (_model(question, polytope, point, wanted) for point in points)), None)

    gaps = [query, *(constraint.gap for constraint in constraints)]
    has_quotient = any(
        isinstance(n, Quotient) and has_terms(n.denominator) for gap in gaps for n in walk(gap)
    )
    can_confirm = not any(function_in(constraint.gap) for constraint in unused)
    models = attaining(low, ends[0]), attaining(high, ends[1])
    answer = FoundBounds("bounded", ends, None, models, low.is_linear and not relaxed)
    if all(models):
        return answer
    if relaxed:
        return FoundBounds("undecided", ends, None, models, False, not_linear(relaxed))
    # The models are a convex set, so if there is one at all, they come as close as one likes to each end.
    *_, point = _inner_points(polytope, has_quotient)
    is_model = _model(question, polytope, point, claims)
    is_defined = None in ends or _model(question, polytope, point, [Relation(query, "=", query)])
    if not (is_model and is_defined) and _has_signed_divisor(gaps):  # it can be zero at one inner point alone
        reason = "a divisor was zero in every model that was tried"
        return FoundBounds("undecided", ends, None, models, low.is_linear, reason)
    if not is_model:
        reason = "a stated condition would have probability zero, or a strict inequality would be an equation"
        return FoundBounds("infeasible", is_linear=True, reason=reason)
    if not is_defined:
        raise undefined()
    for side, value, model in zip(("lower", "upper"), ends, models, strict=True):
        if value is not None and model is None:
            answer.notes.append(
                f"models come arbitrarily close to the {side} bound, and none was found at it"
            )
    return answer
