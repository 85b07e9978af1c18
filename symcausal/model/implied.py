"""What facts imply about a joint distribution.

`P(a|b) = c` is the linear equation `P(a,b) = c P(b)` in the joint's cells. An independence becomes linear
too, once one of the conditionals that it equates is known. A variable in another world is one more variable.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from itertools import combinations, product
from math import prod
from random import Random

from symcausal.base import limits
from symcausal.base.allowance import charge
from symcausal.base.errors import Budget, InputError, LimitReached
from symcausal.expr.arithmetic import as_numeral
from symcausal.expr.binding import without_means
from symcausal.expr.nodes import (
    Addition,
    Call,
    Constant,
    Events,
    Expr,
    Independence,
    Negation,
    Number,
    Outcome,
    Prob,
    Quantity,
    Quotient,
    Sum,
    Value,
    children,
    events_in,
    rewritten,
    terms_of,
    walk,
)
from symcausal.formats.models.joint import Joint
from symcausal.formats.models.network import Conditional
from symcausal.graph.separation import holds
from symcausal.kernel.setting import Setting
from symcausal.model.cone import Cone, Row
from symcausal.model.facts import OTHER, Fact, contradiction, entries, impossible, written_out
from symcausal.model.numbers import Cell, Undefined
from symcausal.model.polynomials import Polynomial, combined, constant, times
from symcausal.model.sampling import ValueLists

Variable = tuple[str, frozenset[object]]  # a name, and the world that it is in
Pairs = list[tuple[Variable, Value]]
Ratio = tuple[Polynomial, Polynomial]  # in the weights of the cells
_ACTUAL: frozenset[object] = frozenset()


def _pairs(events: Events, do: Events) -> Pairs:
    def world(subscript: Events) -> frozenset[object]:
        settings = frozenset({name: value for name, value, _ in do + subscript}.items())
        # An intervention reaches inside a nested subscript, which a further subscript would not.
        return settings | {do} if any(isinstance(event.value, Outcome) for event in subscript) else settings

    return [((name, world(subscript)), value) for name, value, subscript in events]


@lru_cache(maxsize=4096)
def _variables(expr: Expr) -> list[Variable]:
    pairs = (pair for term in terms_of(expr) for pair in _pairs(term.outcomes + term.given, term.do))
    return list(dict.fromkeys(variable for variable, _ in pairs))


def _as_polynomial(row: Row) -> Polynomial:
    return {(cell,): factor for cell, factor in row.items()}


def _as_row(polynomial: Polynomial) -> Row | None:
    is_linear = all(len(monomial) == 1 for monomial in polynomial)
    return {monomial[0]: factor for monomial, factor in polynomial.items()} if is_linear else None


def _budget() -> Budget:
    return Budget(limits.EQUATION_WORK, "steps in solving for the facts", cost=0.3)


class _System:
    """The equations of the facts that lie within some variables: all, or those among the first `count`."""

    def __init__(
        self, variables: Sequence[Variable], owner: "Implied", budget: Budget, count: int | None = None
    ) -> None:
        charge(len(owner.facts))
        self.values = owner.values
        self.names = [name for name, world in variables if not world]
        self.cells = list(product(*(self.values[name] for name, _ in variables)))
        self.cone = Cone(len(self.cells), budget)
        self._holding: dict[tuple[Variable, Value], set[int]] = {}
        for position, cell in enumerate(self.cells):
            for pair in zip(variables, cell, strict=True):
                self._holding.setdefault(pair, set()).add(position)
        within = set(variables)
        stated = [
            (expr, value) for expr, value, used in owner.lowered[:count] if expr and within.issuperset(used)
        ]
        for name, (parents, rows) in owner.tables.items():
            if {name, *parents} <= set(self.names):
                for terms, row in zip(entries(name, parents, self.values), rows, strict=True):
                    stated += zip(terms, row, strict=True)
        self._nonzero = [self.where([])]
        # Only a stated certainty excuses a condition that can't happen.
        is_certain = any(value in (0, 1) for _, value in stated)
        for expr, value in stated:
            self._nonzero += [] if is_certain else [self.forms(term)[1] for term in terms_of(expr)]
            if isinstance(expr, Prob):
                top, bottom = self.forms(expr)
                self.cone.require(combined(top, -value, bottom))
        compound = [(expr, value) for expr, value in stated if not isinstance(expr, Prob)]
        self._close(list(_independencies(self.names, owner.setting)), compound)
        self.is_possible = all(map(self.cone.reduced, self._nonzero))

    def where(self, pairs: Pairs) -> Row:
        cells = set(range(len(self.cells))).intersection(*(self._holding[pair] for pair in pairs))
        return dict.fromkeys(sorted(cells), 1)

    def forms(self, term: Prob) -> tuple[Row, Row]:
        given = _pairs(term.given, term.do)
        return self.where(_pairs(term.outcomes, term.do) + given), self.where(given)

    def _ratio(self, expr: Expr, power: int = 0) -> Ratio:
        """Of arithmetic in terms. A denominator's first coefficient is 1, so that equal ones are seen.

        With a `power`, it is only the value at one arbitrary point.
        """
        budget, one = self.cone.budget, constant(Fraction(1))
        top: Polynomial
        bottom: Polynomial
        match expr:
            case Prob():
                forms = self.forms(expr)
                if (value := self.cone.ratio(*forms)) is not None:
                    return constant(value), one
                top, bottom = (_as_polynomial(self.cone.reduced(form)) for form in forms)
                charge(len(top) + len(bottom))
                if power:
                    top, bottom = (
                        constant(sum(v * (c + 2) ** power for (c,), v in part.items()))
                        for part in (top, bottom)
                    )
            case Number(value):
                return constant(value), one
            case Negation(body):
                top, bottom = self._ratio(body, power)
                top = combined({}, -1, top)
            case Addition(terms):
                by_bottom: list[Ratio] = []
                for top, bottom in (self._ratio(term, power) for term in terms):
                    alike: Ratio = next((part for part in by_bottom if part[1] == bottom), ({}, bottom))
                    by_bottom = [part for part in by_bottom if part is not alike]
                    by_bottom.append((combined(alike[0], 1, top), bottom))
                top, bottom = {}, one
                for above, below in by_bottom:
                    top = combined(times(top, below, budget), 1, times(above, bottom, budget))
                    bottom = times(bottom, below, budget)
            case _:
                parts = [self._ratio(child, power) for child in children(expr)]
                if isinstance(expr, Quotient):
                    parts[1] = parts[1][::-1]
                top, bottom = one, one
                for above, below in parts:
                    if bottom and above == bottom:
                        bottom = below
                    elif top and below == top:
                        top = above
                    else:
                        top, bottom = times(top, above, budget), times(bottom, below, budget)
        scale = Fraction(1) / bottom[min(bottom)] if bottom else 0
        return combined({}, scale, top), combined({}, scale, bottom)

    def value(self, expr: Expr) -> Cell | None:
        """The value, if it is the same in every distribution that meets the equations."""
        first, second = (self._ratio(expr, power) for power in (2, 3))
        if first[1] and second[1] and first != second:
            return None  # which is far quicker to see than to multiply out
        top, bottom = self._ratio(expr)
        value = top.get(min(bottom), Fraction(0)) if bottom else None
        return None if value is None or combined(top, -value, bottom) else value

    def _require(self, expr: Expr, value: Cell) -> bool:
        """Use a fact about several terms. False if it isn't linear, which more equations may change."""
        top, bottom = self._ratio(expr)
        difference = combined(top, -value, bottom)
        if difference.keys() == {()}:
            self._nonzero.append({})
        elif (row := _as_row(difference)) is None:
            return False
        else:
            self.cone.require(row)
            if isinstance(expr, Quotient) and (divisor := _as_row(bottom)):
                self._nonzero.append(divisor)
        return True

    def _settings(self, names: Sequence[str]) -> list[Pairs]:
        return list(map(list, product(*([((n, _ACTUAL), value) for value in self.values[n]] for n in names))))

    def _close(self, claims: Sequence[Independence], compound: Sequence[tuple[Expr, Cell]]) -> None:
        pending = [
            (self._settings(y), outcome, given)
            for claim in claims
            for x, y in (claim[:2], claim[1::-1])
            for given in self._settings(claim.given)
            # An independence given each of several values need not hold given them all together.
            if all(value != OTHER for _, value in given)
            for outcome in self._settings(x)[: -1 if OTHER not in self.values[x[-1]] else None]
        ]
        while True:
            self.cone.settle_zeros()
            count = len(pending) + len(compound)
            pending = [case for case in pending if not self._equate(*case)]
            compound = [fact for fact in compound if not self._require(*fact)]
            if len(pending) + len(compound) == count:
                return

    def _equate(self, others: list[Pairs], outcome: Pairs, given: Pairs) -> bool:
        forms = [(self.where(outcome + other + given), self.where(other + given)) for other in [[], *others]]
        ratio = next((found for pair in forms if (found := self.cone.ratio(*pair)) is not None), None)
        for top, bottom in forms[1:] if ratio is not None else ():
            self.cone.require(combined(top, -1 * ratio, bottom))  # type: ignore[operator]
        return ratio is not None


def _independencies(names: Sequence[str], setting: Setting) -> Iterator[Independence]:
    for claim in (claim for claim in setting.assumptions if claim.is_plain):
        x, y = (tuple(name for name in side if name in names) for side in claim[:2])
        if x and y and set(claim.given) <= set(names) and not (claim.cut_into or claim.cut_out_of):
            yield Independence(x, y, claim.given)
    graph = setting.graph
    if graph is None:
        return
    order = graph.names_in(graph.mask(names))
    charge(len(graph.names) * len(order) ** 2 // 16)
    for position, name in enumerate(order):
        earlier = order[:position]
        apart = [o for o in earlier if holds(graph, Independence((name,), (o,), _but(earlier, [o])))]
        if apart:
            yield Independence((name,), tuple(apart), _but(earlier, apart))
    for a, b in combinations(order, 2) if len(order) <= limits.PAIRWISE_VARIABLES else ():
        rest = _but(order, [a, b])
        claims = (
            Independence((a,), (b,), z) for size in range(len(rest) + 1) for z in combinations(rest, size)
        )
        yield from (claim for claim in claims if holds(graph, claim))


def _but(names: Iterable[str], left_out: Sequence[str]) -> tuple[str, ...]:
    return tuple(name for name in names if name not in left_out)


class Implied:
    def __init__(
        self, facts: Sequence[Fact], tables: Mapping[str, Conditional], values: ValueLists, setting: Setting
    ) -> None:
        self.facts, self.tables, self.values, self.setting = facts, tables, values, setting
        in_terms = ((self.in_terms(fact.left), fact.value) for fact in facts)
        self.lowered = [(expr, value, _variables(expr) if expr else []) for expr, value in in_terms]
        groups = [variables for *_, variables in self.lowered if variables]
        named = [[name, *table.parents] for name, table in tables.items()]
        named += [[*claim.x, *claim.y, *claim.given] for claim in setting.assumptions if claim.is_plain]
        groups += [[(name, _ACTUAL) for name in names] for names in named]
        self._groups = list(dict.fromkeys(map(tuple, groups)))
        self._systems: dict[frozenset[Variable], _System | str] = {}

    def in_terms(self, expr: Expr) -> Expr | None:
        """The expression as arithmetic in terms, with its means and sums written out, if it can be."""
        if isinstance(expr, Prob):
            return expr
        with suppress(LimitReached):
            room = Budget(limits.JOINT_CELLS, "products")
            expr = rewritten(written_out(without_means(expr), self.values.__getitem__, room), as_numeral)
            is_named = all(value in self.values[name] for name, value, _ in events_in(expr))
            if is_named and not any(isinstance(node, Sum | Quantity | Call) for node in walk(expr)):
                return expr if terms_of(expr) else None
        return None

    def _size(self, variables: Iterable[Variable]) -> int:
        return prod(len(self.values[name]) for name, _ in variables)

    def _around(self, start: Iterable[Variable]) -> list[Variable]:
        """The variables that facts link to these, nearest first, for as long as the joint stays small."""
        found, count = dict.fromkeys(start), 0
        if self._size(found) > limits.JOINT_CELLS:
            raise LimitReached(f"a joint distribution of more than {limits.JOINT_CELLS} cells")
        while count < len(found):
            count = len(found)
            charge(len(self._groups) // 32)
            for group in [group for group in self._groups if not found.keys().isdisjoint(group)]:
                if self._size({*found, *group}) <= limits.JOINT_CELLS:
                    found.update(dict.fromkeys(group))
        return list(found)

    def _system(self, start: Iterable[Variable]) -> _System:
        variables = self._around(start)
        key = frozenset(variables)
        if key not in self._systems:
            try:
                self._systems[key] = _System(variables, self, _budget())
            except LimitReached as error:
                self._systems[key] = str(error)
        system = self._systems[key]
        if isinstance(system, str):
            raise LimitReached(system)
        if not system.is_possible:
            raise self._culprit(variables)
        system.cone.budget.left = limits.EQUATION_WORK
        return system

    def _culprit(self, variables: Sequence[Variable]) -> InputError:
        """Blame the first fact that contradicts those before it, or a later one if that is hard to tell."""
        budget = _budget()

        def is_impossible(count: int) -> bool:
            with suppress(LimitReached):
                return not _System(variables, self, budget, count + 1).is_possible
            return False

        first = bisect_left(range(len(self.facts) - 1), True, key=is_impossible)
        fact = self.facts[first]
        with suppress(LimitReached):
            before = _System(variables, self, budget, first)
            if (value := before.value(self.in_terms(fact.left) or fact.left)) is not None:
                return contradiction(fact, value, "the facts before it make")
        return impossible(fact)

    def check(self, facts: Iterable[Fact]) -> None:
        """Raise if these facts can be shown to contradict the others."""
        for expr in filter(None, (self.in_terms(fact.left) for fact in facts)):
            with suppress(LimitReached):
                self._system(_variables(expr))

    def probability(self, term: Prob) -> Cell:
        try:
            system = self._system(_variables(term))
            top, bottom = system.forms(term)
            if not system.cone.reduced(bottom):
                return Undefined("zero", term)
            ratio = system.cone.ratio(top, bottom)
        except LimitReached as error:
            return Undefined("undecided", term, f"it needs {error}")
        return Undefined("missing", term) if ratio is None else ratio

    def value(self, expr: Expr) -> Cell | None:
        """Of an expression that the facts fix as a whole, though its terms may be open."""
        with suppress(LimitReached):
            if lowered := self.in_terms(expr):
                return self._system(_variables(lowered)).value(lowered)
        return None

    def forces_zero(self, names: Sequence[str]) -> bool:
        """Whether some setting of these variables is impossible, or too much work to tell."""
        try:
            cone = self._system((name, _ACTUAL) for name in names).cone
        except LimitReached:
            return True
        return any(len(row) == 1 for row in cone.rows.values())

    def sample(self, names: Sequence[str], random: Random) -> Joint | None:
        """A distribution that meets the linear equations, positive wherever they allow."""
        system = self._system((name, _ACTUAL) for name in names)
        cone = system.cone
        least = {cell: random.randint(1, 5) for cell in range(cone.size) if len(cone.rows.get(cell, ())) != 1}
        point = None if cone.has_parameters else cone.point(least)
        if point is None or len(system.names) < len(system.cells[0]):
            return None
        weights: dict[tuple[Constant, ...], Cell] = dict(zip(system.cells, point, strict=True))
        return Joint({name: self.values[name] for name in system.names}, weights)
