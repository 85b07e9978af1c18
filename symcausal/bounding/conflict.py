"""The inequality that data break, where no model has them."""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction

from symcausal.bounding.data import Distribution, measured
from symcausal.bounding.polytope import Constraint, Polytope
from symcausal.bounding.program import in_integers
from symcausal.bounding.question import BoundsQuestion, FoundBounds, described
from symcausal.bounding.ratios import evaluated
from symcausal.expr.assumptions import Comparison, Relation
from symcausal.expr.nodes import ONE, Expr, Negation, Prob, addition, number, product
from symcausal.model.cone import Row
from symcausal.model.numbers import Undefined
from symcausal.model.polynomials import Polynomial, combined


def weighted_sum(weights: Mapping[Expr, Fraction]) -> Expr:
    """What is added comes before what is taken away."""
    terms = []
    for name, weight in sorted(weights.items(), key=lambda item: item[1] < 0):
        size = product(factor for factor in (number(Fraction(abs(weight))), name) if factor != ONE)
        terms += [size if weight > 0 else Negation(size)] if weight else []
    return addition(terms)


def conflict(
    question: BoundsQuestion, constraints: Sequence[Constraint], tables: Sequence[Distribution]
) -> FoundBounds:
    data = {name: (polynomial, value) for name, polynomial, value in _data(question, constraints, tables)}
    return _most_broken(question, data) or _first_broken(question, constraints)


def _data(
    question: BoundsQuestion, constraints: Sequence[Constraint], tables: Sequence[Distribution]
) -> Iterator[tuple[Expr, Polynomial, Fraction]]:
    """The linear forms that the data measure, with their values."""
    responses = question.responses
    for table in tables:
        for cell in table.cells:
            for name, polynomial, is_margin in measured(cell, responses, shorten=False) or ():
                value = Undefined("missing") if is_margin else evaluated(name, responses, table.probability)
                if not isinstance(value, Undefined):
                    yield name, polynomial, value
    for relation, claim in constraints:
        term, is_fact = relation.left, claim not in question.claims
        if is_fact and isinstance(term, Prob) and not term.is_simple and responses.share(term).is_linear:
            yield term, responses.share(term).top, _number(question, relation.right)


def _number(question: BoundsQuestion, expr: Expr) -> Fraction:
    return Fraction(evaluated(expr, question.responses, lambda _: 0))


def _extremes(polytope: Polytope, top: Row, bottom: Row | None = None) -> tuple[Fraction | None, ...]:
    low, high = (polytope.program.minimum(combined({}, sign, top), bottom) for sign in (1, -1))
    return low and low.value, high and high.value and -high.value


def _broken(left: Expr, observed: Fraction, low: Fraction, high: Fraction, reason: str) -> FoundBounds:
    sign: Comparison = "=" if low == high else "<=" if observed > high else ">="
    inequality = Relation(left, sign, number(high if observed > high else low))
    return FoundBounds("infeasible", is_linear=True, reason=reason, inequality=inequality, observed=observed)


def _most_broken(
    question: BoundsQuestion, data: Mapping[Expr, tuple[Polynomial, Fraction]]
) -> FoundBounds | None:
    """The least distance from the data to a model, in the farthest cell, has the inequality as its dual."""
    polytope = Polytope(question.responses, question.assumed, None, [form for form, _ in data.values()])
    polytope.impose(question.assumed)
    if not polytope.program.is_feasible():
        return None
    program, distance = polytope.program.copied(), polytope.unit + 1
    forms = [polytope.form(polynomial) or {} for polynomial, _ in data.values()]
    for at, (form, (_, value)) in enumerate(zip(forms, data.values(), strict=True)):
        error = program.added(form, -value, {program.unit: 1})
        for side, sign in enumerate((1, -1)):
            program.require_slack(distance + 1 + 2 * at + side, program.added({distance: -1}, sign, error))
    found = program.minimum({distance: 1})
    if not (found and found.value):
        return None
    costs = [found.costs.get(distance + 1 + at, 0) for at in range(2 * len(forms))]
    weights = in_integers({at: costs[2 * at + 1] - costs[2 * at] for at in range(len(forms))})
    if all(weight < 0 for weight in weights.values()):
        weights = {at: -weight for at, weight in weights.items()}
    names, total, observed = list(data), dict[int, Fraction](), Fraction(0)
    for at, weight in weights.items():
        total, observed = program.added(total, weight, forms[at]), observed + weight * data[names[at]][1]
    low, high = _extremes(polytope, total)
    left = weighted_sum({names[at]: weight for at, weight in weights.items()})
    reason = f"every model of the graph{' and the assumptions' * bool(question.assumed)} has"
    return _broken(left, observed, low or Fraction(0), high or Fraction(0), reason)


def _first_broken(question: BoundsQuestion, constraints: Sequence[Constraint]) -> FoundBounds:
    """The first fact or assumption that those before it rule out, and the range that they leave it."""
    polytope, pending = Polytope(question.responses, constraints), list(constraints)
    for constraint in pending:
        before = polytope.copied()
        question.responses.budget.spend(len(polytope.program.rows))
        if not polytope.try_to_impose(constraint):
            pending.append(constraint)
        if not polytope.program.is_feasible():
            break
    left, right, claim = constraint.relation.left, constraint.relation.right, constraint.claim
    if claim not in question.claims:
        ratio = before.ratio(left)
        top, bottom = (
            (None, None) if isinstance(ratio, Undefined) else map(before.form, (ratio.top, ratio.bottom))
        )
        low, high = _extremes(before, top, bottom) if top is not None and bottom else (None, None)
        if low is not None and high is not None and not low <= _number(question, right) <= high:
            return _broken(
                left, _number(question, right), low, high, "every model with the other numbers has"
            )
    return FoundBounds("infeasible", is_linear=True, reason=f"the rest rule out {described(claim)}")
