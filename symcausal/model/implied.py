"""What facts imply about a joint distribution.

`P(a|b) = c` is the linear equation `P(a,b) = c P(b)` in the joint's cells. An independence becomes linear
too, once one of the conditionals that it equates is known. A variable in another world is one more variable.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import combinations, product
from math import prod
from random import Random

from symcausal.base import limits
from symcausal.base.errors import Budget, InputError, LimitReached
from symcausal.expr.nodes import (
    Constant,
    Event,
    Events,
    Expectation,
    Expr,
    Independence,
    Outcome,
    Prob,
    Quantity,
    Value,
)
from symcausal.expr.printer import plain
from symcausal.formats.models.joint import Joint
from symcausal.formats.models.network import Conditional
from symcausal.graph.separation import holds
from symcausal.kernel.setting import Setting
from symcausal.model.cone import Cone, Row, combined
from symcausal.model.evaluate import ValueLists
from symcausal.model.facts import OTHER, Fact, contradiction, entries, shown
from symcausal.model.numbers import Cell, Undefined

Variable = tuple[str, frozenset[object]]  # a name, and the world that it is in
Pairs = list[tuple[Variable, Value]]
Mixture = list[tuple[Cell, Prob]]  # a weighted sum of terms that have one condition
_ACTUAL: frozenset[object] = frozenset()


def _pairs(events: Events, do: Events) -> Pairs:
    def world(own: Events) -> frozenset[object]:
        settings = frozenset({name: value for name, value, _ in do + own}.items())
        # An intervention reaches inside a nested subscript, which a further subscript would not.
        return settings | {do} if any(isinstance(event.value, Outcome) for event in own) else settings

    return [((name, world(own)), value) for name, value, own in events]


def _variables(terms: Mixture) -> list[Variable]:
    term = terms[0][1]
    return [variable for variable, _ in _pairs(term.outcomes + term.given, term.do)]


class _System:
    """The equations of the facts that lie within some variables."""

    def __init__(self, variables: Sequence[Variable], owner: "Implied", facts: Sequence[Fact]) -> None:
        self.values = owner.values
        self.names = [name for name, world in variables if not world]
        self.cells = list(product(*(self.values[name] for name, _ in variables)))
        self.cone = Cone(len(self.cells), Budget(limits.EQUATION_WORK, "steps in solving for the facts"))
        self._holding: dict[tuple[Variable, Value], set[int]] = {}
        for position, cell in enumerate(self.cells):
            for pair in zip(variables, cell, strict=True):
                self._holding.setdefault(pair, set()).add(position)
        mixtures = ((owner.mixture(fact.left), fact.value) for fact in facts)
        stated = [
            (terms, value) for terms, value in mixtures if terms and set(_variables(terms)) <= {*variables}
        ]
        for name, (parents, rows) in owner.tables.items():
            if {name, *parents} <= set(self.names):
                for own, row in zip(entries(name, parents, self.values), rows, strict=True):
                    stated += [([(1, term)], value) for term, value in zip(own, row, strict=True)]
        for terms, value in stated:
            top, bottom = self.forms(terms)
            self.cone.require(combined(top, -value, bottom))
        self._close(list(_independencies(self.names, owner.setting)))
        # Only a stated certainty excuses a condition that can't happen.
        is_certain = any(value in (0, 1) for _, value in stated)
        conditions = [self.where([]), *(self.forms(terms)[1] for terms, _ in stated if not is_certain)]
        self.is_possible = all(map(self.cone.reduced, conditions))

    def where(self, pairs: Pairs) -> Row:
        cells = set(range(len(self.cells))).intersection(*(self._holding[pair] for pair in pairs))
        return dict.fromkeys(sorted(cells), 1)

    def forms(self, terms: Mixture) -> tuple[Row, Row]:
        top: Row = {}
        for weight, term in terms:
            top = combined(top, weight, self.where(_pairs(term.outcomes + term.given, term.do)))
        return top, self.where(_pairs(terms[0][1].given, terms[0][1].do))

    def _settings(self, names: Sequence[str]) -> list[Pairs]:
        return list(map(list, product(*([((n, _ACTUAL), value) for value in self.values[n]] for n in names))))

    def _close(self, claims: Sequence[Independence]) -> None:
        pending = [
            (self._settings(y), own, given)
            for claim in claims
            for x, y in (claim[:2], claim[1::-1])
            for given in self._settings(claim.given)
            # An independence given each of several values need not hold given them all together.
            if all(value != OTHER for _, value in given)
            for own in self._settings(x)[: -1 if OTHER not in self.values[x[-1]] else None]
        ]
        while True:
            self.cone.settle_zeros()
            waiting = [case for case in pending if not self._equate(*case)]
            if len(waiting) == len(pending):
                return
            pending = waiting

    def _equate(self, others: list[Pairs], own: Pairs, given: Pairs) -> bool:
        forms = [(self.where(own + other + given), self.where(other + given)) for other in [[], *others]]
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
        groups = [_variables(terms) for fact in facts if (terms := self.mixture(fact.left))]
        named = [[name, *table.parents] for name, table in tables.items()]
        named += [[*claim.x, *claim.y, *claim.given] for claim in setting.assumptions if claim.is_plain]
        groups += [[(name, _ACTUAL) for name in names] for names in named]
        self._groups = list(dict.fromkeys(map(tuple, groups)))
        self._systems: dict[frozenset[Variable], _System | str] = {}

    def mixture(self, expr: Expr) -> Mixture:
        """A term, or the mean of one declared variable, as terms. Anything else gives none."""
        match expr:
            case Prob():
                return [(1, expr)]
            case Expectation(Quantity(Outcome(name, world)), given, do) if OTHER not in self.values[name]:
                return [(v.number, Prob((Event(name, v, world),), given, do)) for v in self.values[name]]
        return []

    def _size(self, variables: Iterable[Variable]) -> int:
        return prod(len(self.values[name]) for name, _ in variables)

    def _around(self, start: Iterable[Variable]) -> list[Variable]:
        """The variables that facts link to these, nearest first, for as long as the joint stays small."""
        found, count = dict.fromkeys(start), 0
        if self._size(found) > limits.JOINT_CELLS:
            raise LimitReached(f"a joint distribution of more than {limits.JOINT_CELLS} cells")
        while count < len(found):
            count = len(found)
            for group in [group for group in self._groups if not found.keys().isdisjoint(group)]:
                if self._size({*found, *group}) <= limits.JOINT_CELLS:
                    found.update(dict.fromkeys(group))
        return list(found)

    def _system(self, start: Iterable[Variable]) -> _System:
        variables = self._around(start)
        key = frozenset(variables)
        if key not in self._systems:
            try:
                self._systems[key] = _System(variables, self, self.facts)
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
        before = _System(variables, self, [])
        for count, fact in enumerate(self.facts, 1):
            after = _System(variables, self, self.facts[:count])
            if not after.is_possible:
                value = before.cone.ratio(*before.forms(self.mixture(fact.left)))
                if value is not None:
                    return contradiction(fact, value, "the facts before it make")
                break
            before = after
        stated = f"{plain(fact.left)} = {shown(fact.value)}"
        return InputError(
            f"contradictory facts: no distribution has {stated} and the facts before it", fact.place
        )

    def check(self, facts: Iterable[Fact]) -> None:
        """Raise if these facts can be shown to contradict the others."""
        for terms in filter(None, (self.mixture(fact.left) for fact in facts)):
            with suppress(LimitReached):
                self._system(_variables(terms))

    def probability(self, term: Prob) -> Cell:
        try:
            system = self._system(_variables([(1, term)]))
            top, bottom = system.forms([(1, term)])
            if not system.cone.reduced(bottom):
                return Undefined("zero", term)
            ratio = system.cone.ratio(top, bottom)
        except LimitReached as error:
            return Undefined("undecided", term, f"it needs {error}")
        return Undefined("missing", term) if ratio is None else ratio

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
