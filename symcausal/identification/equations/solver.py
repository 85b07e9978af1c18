"""A query as a polynomial in what is identified and what isn't, with the latter eliminated.

Each unknown brings the equations that it may occur in, and these bring further unknowns. An equation is
solved for an unknown in which it is linear, and that is put in everywhere. Nothing here is trusted.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cache, reduce

from symcausal.base import limits
from symcausal.base.errors import Budget, DividesByZero
from symcausal.expr.binding import all_symbols, fresh_symbol, outcomes_in, substitute
from symcausal.expr.nodes import (
    ONE,
    Addition,
    Call,
    Constant,
    Event,
    Expectation,
    Expr,
    Negation,
    Number,
    Prob,
    Product,
    Quantity,
    Quotient,
    Sum,
    addition,
    map_children,
    number,
    product,
    summed,
    variables_in,
    variables_of,
    walk,
)
from symcausal.identification.equations.instruments import Combination, constants_in, moment_equations
from symcausal.identification.equations.moments import Laws, Moment, moments_of
from symcausal.identification.equations.polynomials import (
    Terms,
    added,
    atom,
    atoms_of,
    by_powers,
    constant,
    multiplied,
    negated,
)
from symcausal.kernel.arithmetic import holds
from symcausal.kernel.setting import Setting
from symcausal.rules.blocks import block_key, flatten
from symcausal.rules.means import by_linearity


class Unsolved(Exception):
    """An unknown is left."""


class Solver:
    """`formula_of` identifies an expression without the equations, and never by way of `hidden` variables."""

    def __init__(self, setting: Setting, formula_of: Callable[[Expr], Expr | None], hidden: set[str]) -> None:
        self.setting, self.formula_of, self.hidden = setting, formula_of, hidden
        self._known = cache(self._formula)
        self.budget = Budget(limits.ELIMINATION_WORK, "steps in solving the assumed equations")
        self.laws = Laws(setting, self.budget)
        self.coefficients = constants_in(*(side for r in setting.relations for side in (r.left, r.right)))
        self.atoms: list[Expr] = []
        self.unknowns: dict[int, Moment | None] = {}
        self.solutions: dict[int, Terms] = {}  # in unknowns that have none
        self._numbers: dict[Hashable, int] = {}
        self._pending: dict[int, Iterator[Terms]] = {}  # the equations of each unknown that are still unused
        self._are_split: set[int] = set()

    def solved(self, expr: Expr) -> Expr:
        """An equal expression with no unknown. Raises `Unsolved`."""
        return self._written(self._solved(self._terms(by_linearity(expr), True)))

    def _solved(self, goal: Terms) -> Terms:
        queue = self._unknowns_in(goal := self._reduced(goal))
        for unknown in queue:  # grows
            if unknown not in self._pending and len(self._pending) < limits.UNKNOWNS_SOLVED:
                self._pending[unknown] = self._equations(unknown)
            for equation in self._pending.get(unknown, ()):
                queue += (other for other in self._unknowns_in(equation) if other not in queue)
                self._eliminate(self._reduced(equation), queue)
                if not self._unknowns_in(goal := self._reduced(goal)):
                    return goal
        for unknown in self._unknowns_in(goal):
            self._by_covariates(unknown)
        if self._unknowns_in(goal := self._reduced(goal)):
            raise Unsolved
        return goal

    def _by_covariates(self, unknown: int) -> None:
        """Solve for it at each value of what the assumptions are conditional on, and add up."""
        moment = self.unknowns[unknown]
        if moment is None or unknown in self._are_split or unknown in self.solutions:
            return
        self._are_split.add(unknown)
        taken, held = all_symbols(moment.expr), variables_of(moment.events)
        symbols = [fresh_symbol(name, taken) for name in self.laws.covariates if name not in held]
        if symbols:
            cases = tuple(Event(symbol.variable, symbol) for symbol in symbols)
            mean = product([Expectation(moment.body, moment.events + cases), Prob(cases, moment.events)])
            parts = [summed(symbols, mean), Moment(ONE, moment.events).expr]
            total = summed(symbols, moment.within(*cases).expr) if moment.body == ONE else product(parts)
            with suppress(Unsolved):
                whole = self._terms(total, True)
                self._eliminate(self._reduced(added([atom(unknown), negated(whole)])), [unknown])

    def _equations(self, unknown: int) -> Iterator[Terms]:
        moment = self.unknowns[unknown]
        for sides in self.laws.about(moment or Moment(ONE, ())):
            with suppress(Unsolved, DividesByZero):
                left, right = (self._terms(by_linearity(side), False) for side in sides)
                if unknown in atoms_of(equation := added([left, negated(right)])):
                    yield equation
        for whole, cases in self.laws.splits(moment) if moment else ():
            yield added([negated(self._moment(whole)), *map(self._moment, cases)])
        for unit in self.laws.units:
            if self.atoms[unknown] in constants_in(unit.left, unit.right):
                for combination in moment_equations(unit, self.setting, self.hidden):
                    with suppress(Unsolved):
                        yield self._combined(combination)

    def _combined(self, combination: Combination) -> Terms:
        """A covariance stays in one piece, so that the formula shows it."""

        def size(quantity: Expr) -> Terms:
            formula = self._known(quantity) if isinstance(quantity, Addition) else None
            return self._atom(formula) if formula else self._terms(by_linearity(quantity), False)

        return added(self._times([self._terms(weight, False), size(part)]) for weight, part in combination)

    def _eliminate(self, equation: Terms, queue: list[int]) -> None:
        """Solve it for the unknown that was met last, of those with a known coefficient."""
        for unknown in sorted(
            self._unknowns_in(equation), key=lambda n: queue.index(n) if n in queue else -1
        )[::-1]:
            parts = by_powers(equation, unknown)
            lowest = min(0, *parts)
            slope, rest = parts.get(lowest + 1, {}), parts.get(lowest, {})
            if max(parts) <= lowest + 1 and slope and not self._unknowns_in(slope):
                self.solutions[unknown] = self._times([negated(rest), self._inverse(slope)])
                self.solutions = {other: self._reduced(terms) for other, terms in self.solutions.items()}
                return

    def _reduced(self, terms: Terms) -> Terms:
        for unknown in (n for n in atoms_of(terms) if n in self.solutions):
            solution, parts = self.solutions[unknown], by_powers(terms, unknown)
            if min(parts, default=0) >= 0 or not self._unknowns_in(solution):
                powers = (
                    (part, [solution if n > 0 else self._inverse(solution) for _ in range(abs(n))])
                    for n, part in parts.items()
                )
                terms = added(self._times([part, *factors]) for part, factors in powers)
        return terms

    def _unknowns_in(self, terms: Terms) -> list[int]:
        return [number for number in atoms_of(terms) if number in self.unknowns]

    def _times(self, factors: Iterable[Terms]) -> Terms:
        return reduce(lambda first, second: multiplied(first, second, self.budget), factors, constant(1))

    def _inverse(self, terms: Terms) -> Terms:
        if not terms:
            raise DividesByZero("the assumptions make a condition of the query impossible")
        if len(terms) > 1:
            if self._unknowns_in(terms):
                raise Unsolved
            lowest = ((n, min(by_powers(terms, n))) for n in atoms_of(terms))
            shared: Terms = {tuple(item for item in lowest if item[1]): Fraction(1)}
            whole = self._atom(self._written(self._times([terms, self._inverse(shared)])))
            terms = self._times([whole, shared])
        ((monomial, coefficient),) = terms.items()
        return {tuple((n, -exponent) for n, exponent in monomial): 1 / coefficient}

    def _number(self, expr: Expr) -> int:
        number = self._numbers.setdefault(block_key(flatten(expr)), len(self.atoms))
        self.atoms += [expr] * (number == len(self.atoms))
        return number

    def _atom(self, known: Expr) -> Terms:
        return atom(self._number(known))

    def _unknown(self, expr: Expr, moment: Moment | None) -> Terms:
        self.unknowns.setdefault(number := self._number(expr), moment)
        return atom(number)

    def _formula(self, expr: Expr) -> Expr | None:
        self.budget.spend(500)
        return None if self.hidden.intersection(variables_in(expr)) else self.formula_of(expr)

    def _terms(self, expr: Expr, is_goal: bool | None) -> Terms:
        """A goal's divisor of several terms is solved at once. With None, it is a formula already."""
        match expr:
            case Addition(parts):
                return added(self._terms(part, is_goal) for part in parts)
            case Negation(body):
                return negated(self._terms(body, is_goal))
            case Product(factors):
                found = constant(1)
                for factor in factors:  # what follows a zero may have no value
                    found = found and self._times([found, self._terms(factor, is_goal)])
                return found
            case Quotient(top, bottom):
                return self._over(self._terms(top, is_goal), self._terms(bottom, is_goal), is_goal)
            case Number(value):
                return constant(value)
            case Quantity(Constant() as value) if value.number is not None:
                return constant(value.number)
            case Call("=" | "<", (left, right)) if not variables_in(expr):
                truth = holds(left, "=" if expr.name == "=" else "<", right, self.budget)
                return self._atom(expr) if truth is None else constant(truth)
            case _ if is_goal is None or isinstance(expr, Quantity):
                return self._atom(expr)
            case Call():
                if expr in self.coefficients:
                    return self._unknown(expr, None)
                return self._atom(map_children(expr, self.solved))
            case Sum():
                return self._sum(expr, bool(is_goal))
            case Prob() | Expectation():
                if (formula := self._known(expr)) is not None:
                    return self._terms(formula, None)
                part, whole = map(self._moment, moments_of(expr))
                return self._over(part, whole, is_goal)
        raise Unsolved

    def _over(self, top: Terms, bottom: Terms, is_goal: bool | None) -> Terms:
        return self._times(
            [top, self._inverse(self._solved(bottom) if is_goal and len(bottom) > 1 else bottom)]
        )

    def _sum(self, whole: Sum, is_goal: bool) -> Terms:
        if (formula := self._known(whole)) is not None and not constants_in(whole):
            return self._terms(formula, None)
        for symbol, values in self.setting.domains.declared_among(whole.symbols).items():
            if Quantity(symbol) in walk(whole.body) and len(values) <= limits.DISTRIBUTED_SUMMANDS:
                body = summed((other for other in whole.symbols if other != symbol), whole.body)
                return added(self._terms(substitute(body, {symbol: value}), is_goal) for value in values)
        return self._atom(Sum(whole.symbols, self.solved(whole.body)))

    def _moment(self, written: Moment) -> Terms:
        moment = self.laws.canonical(written)
        if moment is None:
            return {}
        if moment.body != ONE and not outcomes_in(moment.body):
            return self._times([self._terms(moment.body, False), self._moment(Moment(ONE, moment.events))])
        if moment == Moment(ONE, ()):
            return constant(1)
        if isinstance(moment.expr, Product) and all(formulas := list(map(self._known, moment.expr.factors))):
            return self._terms(product(filter(None, formulas)), None)
        formula = self._known(moment.expr)
        return self._unknown(moment.expr, moment) if formula is None else self._terms(formula, None)

    def _written(self, terms: Terms) -> Expr:
        """With the summands that have one denominator over it, and no leading minus where one is added."""
        groups: dict[tuple[Expr, ...], list[tuple[Fraction, list[Expr]]]] = {}
        first = next((item for item in terms.items() if item[1] > 0), None)
        for monomial, coefficient in sorted(terms.items(), key=lambda item: (bool(item[0]), item != first)):
            top, bottom = (
                [self.atoms[n] for n, power in monomial for _ in range(sign * power)] for sign in (1, -1)
            )
            groups.setdefault(tuple(bottom), []).append((coefficient, top))

        def summand(coefficient: Fraction, factors: list[Expr]) -> Expr:
            size = product([*[number(abs(coefficient))] * (abs(coefficient) != 1), *factors])
            return Negation(size) if coefficient < 0 else size

        def over(bottom: tuple[Expr, ...], parts: list[tuple[Fraction, list[Expr]]]) -> Expr:
            sign = -1 if bottom and parts[0][0] < 0 else 1
            shared = [
                f
                for f in dict.fromkeys(parts[0][1])
                if len(parts) > 1 and all(f in other for _, other in parts)
            ]
            rests = (
                (c, [f for at, f in enumerate(fs) if f not in shared or f in fs[:at]]) for c, fs in parts
            )
            top = product([addition(summand(sign * c, factors) for c, factors in rests), *shared])
            return summand(Fraction(sign), [Quotient(top, product(bottom))]) if bottom else top

        return addition(over(*group) for group in groups.items())
