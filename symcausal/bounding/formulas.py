"""Bounds without numbers. Each facet of the polytope of data and query is one expression (Balke, 1995)."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from itertools import product
from math import prod

from symcausal.base import limits
from symcausal.base.errors import LimitReached
from symcausal.bounding.conflict import conflict, weighted_sum
from symcausal.bounding.data import Measured, cells_of, measured
from symcausal.bounding.polytope import Polytope
from symcausal.bounding.program import LinearProgram, dot, extreme_rays
from symcausal.bounding.question import BoundsQuestion, FoundBounds, not_linear, undefined
from symcausal.bounding.ratios import NotLinear
from symcausal.expr import nodes
from symcausal.expr.nodes import ONE, Constant, Expr, Prob, Quotient, number, terms_of
from symcausal.expr.printer import plain
from symcausal.model.cone import Row
from symcausal.model.numbers import Undefined
from symcausal.model.polynomials import Monomial, Polynomial, combined

Combination = dict[Expr, Fraction]  # a weight for each measured expression, and for `ONE`
Formula = dict[Monomial, Combination]  # a sum of combinations, each times some known shares

_QUERY = -1  # the query's coordinate, beside those of the data
_COSTS = {"constant": 30, "cell": 100, "margin": 150}  # of writing each in a formula


class _Writer:
    """Puts linear forms in the response types as expressions in the data."""

    def __init__(self, polytope: Polytope, data: Sequence[Measured]) -> None:
        self.polytope, self.program = polytope, polytope.program
        self.forms = [(each, polytope.form(each.polynomial) or {}) for each in data]
        self.part = cache(self._part)
        self._span = self.program.copied()  # in which every measured form is zero
        for form in [{polytope.unit: 1}, *(form for _, form in self.forms)]:
            self._span.require(form)

    def _part(self, block: int) -> frozenset[int]:
        return self.program.linked(self.polytope.types.cells[block], (form for _, form in self.forms))

    def is_known(self, form: Row) -> bool:
        return not self._span.reduced(form)

    def written(self, form: Row, cells: frozenset[int], is_bound: bool = False) -> Combination:
        """The shortest way to write a known form. Bounds keep to cells, as the literature's do."""
        options: list[tuple[Expr, Row, int]] = []
        for (name, _, is_margin), row in self.forms:
            terms = terms_of(name)
            if not (cells.isdisjoint(row) or (is_bound and is_margin and terms[0].given)):
                # Of two ways that are as long, take the one that speaks of successes.
                failures = sum(e.value == Constant("0") for term in terms for e in term.outcomes)
                options.append((name, row, _COSTS["margin" if is_margin else "cell"] + failures))
        options.append((ONE, {self.program.unit: 1}, _COSTS["constant"]))
        choice = LinearProgram(2 * len(options), self.program.budget)
        equations: dict[int, Row] = {
            cell: {choice.unit: -v} for cell, v in self.program.reduced(form).items()
        }
        for at, (_, row, _) in enumerate(options):
            for cell, value in self.program.reduced(row).items():
                equations.setdefault(cell, {}).update({2 * at: value, 2 * at + 1: -value})
        for equation in dict.fromkeys(tuple(row.items()) for row in equations.values()):
            choice.require(dict(equation))
        found = choice.minimum({cell: options[cell // 2][2] for cell in range(choice.unit)})
        point = found.point if found else {}
        weights = {
            name: point.get(2 * at, 0) - point.get(2 * at + 1, 0) for at, (name, *_) in enumerate(options)
        }
        return {name: weight for name, weight in weights.items() if weight}

    def bounds(self, form: Row, cells: frozenset[int]) -> tuple[list[Combination], list[Combination]]:
        """The lower and the upper bounds of a form in some types."""
        if self.is_known(form):
            return [exact := self.written(form, cells)], [exact]
        data = [{self.program.unit: 1}]
        data += [row for each, row in self.forms if not (each.is_margin or cells.isdisjoint(row))]
        axes = {_QUERY: form, **dict(enumerate(data))}
        corners = self.program.corners(cells)
        self.program.budget.spend(len(corners) * len(axes) * 30)
        images = dict.fromkeys(tuple(dot(row, corner) for row in axes.values()) for corner in corners)
        points = [{axis: v for axis, v in zip(axes, image, strict=True) if v} for image in images]
        lines, rays = extreme_rays([*points, {_QUERY: 0}], self.program.budget)
        if line := next((line for line in lines if _QUERY in line), None):
            rays = [line, combined({}, -1, line)]
        lower, upper = list[Combination](), list[Combination]()
        for ray in (ray for ray in rays if _QUERY in ray):
            bound: Row = {}
            for axis in sorted(ray.keys() - {_QUERY}):
                bound = self.program.added(bound, Fraction(-ray[axis], ray[_QUERY]), data[axis])
            (lower if ray[_QUERY] > 0 else upper).append(self.written(bound, cells, is_bound=True))
        return lower, upper

    def formulas(self, polynomial: Polynomial) -> tuple[list[Formula], list[Formula], bool]:
        """The lower and the upper bounds, and whether their parts can be attained all at once."""
        types, groups = self.polytope.types, dict[tuple[Monomial, frozenset[int]], Row]()
        for monomial, weight in sorted(polynomial.items(), key=lambda item: -len(item[0])):
            unknown = [pattern for pattern in monomial if not self.is_known(types.form(pattern))]
            if len(unknown) > 1:
                raise NotLinear("multiplies shares of response types that the data leave open")
            if not monomial:
                key, form = (
                    next((key for key in groups if not key[0]), ((), frozenset())),
                    {self.program.unit: 1},
                )
            else:
                main = (unknown or monomial)[-1]
                at = monomial.index(main)
                key, form = (
                    (monomial[:at] + monomial[at + 1 :], self.part(types.block(main))),
                    types.form(main),
                )
            groups[key] = self.program.added(groups.get(key, {}), weight, form)
        found = [self.bounds(form, cells) for (_, cells), form in groups.items()]
        sides = []
        for options in ([low for low, _ in found], [high for _, high in found]):
            if (count := prod(map(len, options))) > limits.BOUND_EXPRESSIONS:
                raise LimitReached(f"{count:,} expressions, and the limit is {limits.BOUND_EXPRESSIONS:,}")
            formulas: list[Formula] = []
            for chosen in product(*options):
                self.program.budget.spend(200 * len(chosen))
                formulas.append({})
                for (factors, _), combination in zip(groups, chosen, strict=True):
                    formulas[-1][factors] = combined(formulas[-1].get(factors, {}), 1, combination)
            sides.append([{key: part for key, part in formula.items() if part} for formula in formulas])
        open_parts = [cells for (_, cells), (low, high) in zip(groups, found, strict=True) if low != high]
        return sides[0], sides[1], len(set(open_parts)) == len(open_parts)

    def expression(self, formula: Formula, divisor: Formula) -> Expr:
        if formula.keys() == divisor.keys():
            ratios = {
                Fraction(formula[key].get(name, 0)) / part[name] if name in part else None
                for key, part in divisor.items()
                for name in [*part, *formula[key]]
            }
            if len(ratios) == 1 and (ratio := ratios.pop()):
                return number(ratio)
        top, bottom = self._sum(formula), self._sum(divisor)
        return top if bottom == ONE or not formula else Quotient(top, bottom)

    def _sum(self, formula: Formula) -> Expr:
        types, weights = self.polytope.types, dict[Expr, Fraction]()
        for factors, part in formula.items():
            known = [weighted_sum(self.written(types.form(p), self.part(types.block(p)))) for p in factors]
            for name, weight in (
                part.items() if len(part) == 1 or not known else [(weighted_sum(part), Fraction(1))]
            ):
                term = nodes.product(factor for factor in (name, *known) if factor != ONE)
                weights[term] = weights.get(term, Fraction(0)) + weight
        return weighted_sum(weights)


def symbolic_bounds(question: BoundsQuestion, sources: Sequence[Prob]) -> FoundBounds:
    responses, data, unused = question.responses, dict[Expr, Measured](), []
    for source in sources:
        for cell in cells_of(source, responses.values):
            # A slice such as P(Y=1,x) doesn't give the conditionals that the chain rule needs.
            is_slice = any(isinstance(event.value, Constant) for event in source.outcomes)
            found = None if is_slice else measured(cell, responses, shorten=True)
            if found is None and responses.share(cell).is_linear:
                found = [Measured(cell, responses.share(cell).top)]
            data |= {each.name: each for each in found or () if each.name not in data or not each.is_margin}
            unused += [f"{plain(source)} can't be put as linear constraints"] * (found is None)
    polytope = Polytope(responses, question.assumed, question.query, [d.polynomial for d in data.values()])
    shares = (monomial for each in data.values() if len(each.polynomial) == 1 for monomial in each.polynomial)
    polytope.positive.update(*shares)
    relaxed = [*question.relaxations(polytope.impose(question.assumed)), *dict.fromkeys(unused)]
    if not polytope.program.is_feasible():
        return conflict(question, question.assumed, ())
    for relation, slack in polytope.slack.items():
        is_strict = relation.sign in ("<", ">") and not relaxed
        if is_strict and (most := polytope.program.minimum({slack: -1})) and most.value == 0:
            return FoundBounds(
                "infeasible", is_linear=True, reason="a strict inequality would be an equation"
            )
    ratio, writer = polytope.ratio(question.query), _Writer(polytope, list(data.values()))
    if isinstance(ratio, Undefined):
        raise undefined(ratio)
    divisor, other, _ = writer.formulas(ratio.bottom)
    if divisor != other:
        raise NotLinear("divides by a share of response types that the data leave open")
    if not divisor[0]:
        raise undefined()
    lower, upper, is_separable = writer.formulas(ratio.top)
    if lower != upper and min(ratio.bottom.values()) < 0:
        raise NotLinear("has a divisor whose sign depends on the numbers")
    relaxed += ["the query weighs response types by probabilities, which numbers would fix"] * (
        not is_separable
    )
    low, high = (
        sorted({writer.expression(formula, divisor[0]) for formula in side}, key=_brevity)
        for side in (lower, upper)
    )
    if relaxed and low != high:
        return FoundBounds("undecided", None, (low, high), is_linear=False, reason=not_linear(relaxed))
    return FoundBounds("bounded", None, (low, high), is_linear=not relaxed)


def _brevity(expr: Expr) -> tuple[int, str]:
    return len(terms_of(expr)), plain(expr)
