"""Probabilities as polynomials in the shares of response types.

A unit's response type gives each variable's value at each setting of its parents. Types are independent
between districts, so a probability is a sum of products with one factor for each district.
"""

from collections.abc import Iterable, Iterator
from itertools import product
from math import prod
from typing import NamedTuple

from symcausal.base import limits
from symcausal.base.errors import Budget, LimitReached
from symcausal.expr.nodes import Constant, Events, Outcome, Prob, Value
from symcausal.expr.worlds import with_subscripts
from symcausal.graph.mixed import MixedGraph
from symcausal.model.cone import Row
from symcausal.model.polynomials import Polynomial
from symcausal.model.sampling import ValueLists

Entry = tuple[str, tuple[Constant, ...]]  # a variable, and a setting of its parents
Response = dict[Entry, Constant]  # part of a response type
ONE: Polynomial = {(): 1}

_BRANCH_STEP = 40


class Share(NamedTuple):
    """A probability as a quotient in lowest terms. `condition` is the bottom before anything cancelled."""

    top: Polynomial
    bottom: Polynomial
    condition: Polynomial

    @property
    def is_linear(self) -> bool:
        return self.bottom == ONE and all(len(monomial) <= 1 for monomial in self.top)


def _common(*polynomials: Polynomial) -> set[int]:
    return set.intersection(*(set(monomial) for polynomial in polynomials for monomial in polynomial))


def _without(polynomial: Polynomial, factors: set[int]) -> Polynomial:
    return {tuple(f for f in monomial if f not in factors): value for monomial, value in polynomial.items()}


class Responses:
    """The unknowns are numbered patterns. Each is the share of units with some responses in one district."""

    def __init__(self, graph: MixedGraph, values: ValueLists, budget: Budget) -> None:
        self.graph, self.values, self.budget = graph, values, budget
        self.districts = list(map(graph.names_in, graph.districts(graph.everything)))
        self.district_of = {name: at for at, names in enumerate(self.districts) for name in names}
        self.parents = dict(zip(graph.names, map(graph.names_in, graph.parents), strict=True))
        self.patterns: list[tuple[tuple[Entry, Constant], ...]] = []
        self.type_count = 0  # in the largest program so far
        self._numbers: dict[object, int] = {}
        self._shares: dict[Prob, Share] = {}

    def share(self, term: Prob) -> Share:
        """Of a term with explicit values."""
        if term not in self._shares:
            whole = with_subscripts(term)
            top, bottom = self._polynomial(whole.given + whole.outcomes), self._polynomial(whole.given)
            condition = bottom
            if top:
                above, below = _common(top), _common(bottom)
                if _without(top, above) == _without(bottom, below):
                    top, bottom = {tuple(sorted(above)): 1}, {tuple(sorted(below)): 1}
                top, bottom = _without(top, above & below), _without(bottom, above & below)
            self._shares[term] = Share(top, bottom if top else ONE, condition)
        return self._shares[term]

    def _polynomial(self, events: Events) -> Polynomial:
        responses: list[Response] = [{}]
        for name, value, world in sorted(events, key=lambda event: self.graph.index[event.variable]):
            responses = [
                after
                for before in responses
                for wanted, between in self._values(value, before)
                for found, after in self._values(Outcome(name, world), between)
                if found == wanted
            ]
        total: Polynomial = {}
        for response in responses:
            parts: dict[int, list[tuple[Entry, Constant]]] = {}
            for entry, output in sorted(response.items()):
                parts.setdefault(self.district_of[entry[0]], []).append((entry, output))
            total[tuple(sorted(self._number(tuple(part)) for part in parts.values()))] = 1
        return total

    def _number(self, pattern: tuple[tuple[Entry, Constant], ...]) -> int:
        if pattern not in self._numbers:
            self._numbers[pattern] = len(self.patterns)
            self.patterns.append(pattern)
        return self._numbers[pattern]

    def _values(self, value: Value, response: Response) -> list[tuple[Value, Response]]:
        """What a variable can be in its world, each with the further responses that make it so."""
        if not isinstance(value, Outcome):
            return [(value, response)]
        graph, settings = self.graph, {name: setting for name, setting, _ in value.world}
        branches: list[tuple[dict[str, Value], Response]] = [({}, response)]
        for name in graph.names_in(graph.ancestors(graph.mask([value.variable]), graph.mask(settings))):
            self.budget.spend(len(branches) * (_BRANCH_STEP + len(response)) * len(self.values[name]))
            branches = [
                ({**state, name: found}, after)
                for state, before in branches
                for found, after in (
                    self._values(settings[name], before)
                    if name in settings
                    else self._outputs(name, state, before)
                )
            ]
        return [(state[value.variable], after) for state, after in branches]

    def _outputs(
        self, name: str, state: dict[str, Value], response: Response
    ) -> Iterator[tuple[Value, Response]]:
        entry = name, tuple(v for parent in self.parents[name] if isinstance(v := state[parent], Constant))
        if entry in response:
            yield response[entry], response
        else:
            yield from ((output, {**response, entry: output}) for output in self.values[name])


class Types:
    """The response types that some patterns tell apart, numbered block by block.

    Responses that no pattern links fall into separate blocks, such as those in two strata of a covariate.
    That is why the sizes of strata add up instead of multiplying.
    """

    def __init__(self, responses: Responses, patterns: Iterable[int]) -> None:
        self.responses = responses
        linked: dict[Entry, frozenset[Entry]] = {}
        for pattern in patterns:
            entries = [entry for entry, _ in responses.patterns[pattern]]
            if not linked.get(entries[0], frozenset()).issuperset(entries):
                block = frozenset().union(*(linked.get(entry, [entry]) for entry in entries))
                linked.update(dict.fromkeys(block, block))
        self.blocks = sorted(map(sorted, set(linked.values())))
        self._block_of = {entry: at for at, block in enumerate(self.blocks) for entry in block}
        sizes = [prod(len(responses.values[name]) for name, _ in block) for block in self.blocks]
        self.size = sum(sizes)
        if self.size > limits.RESPONSE_TYPES:
            size = f"{self.size:,}" if self.size < 10**15 else f"about 2^{self.size.bit_length() - 1}"
            raise LimitReached(f"{size} response types, and the limit is {limits.RESPONSE_TYPES:,}")
        responses.type_count = max(responses.type_count, self.size)
        self.cells: list[range] = []
        for count in sizes:
            start = self.cells[-1].stop if self.cells else 0
            self.cells.append(range(start, start + count))
        self._forms: dict[int, Row] = {}

    def block(self, pattern: int) -> int:
        return self._block_of[self.responses.patterns[pattern][0][0]]

    def form(self, pattern: int) -> Row:
        """The types that have the pattern."""
        if pattern not in self._forms:
            block, fixed, places = self.block(pattern), dict(self.responses.patterns[pattern]), [0]
            for entry in self.blocks[block]:
                values = self.responses.values[entry[0]]
                digits = [values.index(fixed[entry])] if entry in fixed else range(len(values))
                places = [place * len(values) + digit for place in places for digit in digits]
            self.responses.budget.spend(len(places))
            self._forms[pattern] = {self.cells[block][place]: 1 for place in places}
        return self._forms[pattern]

    def listed(self, block: int) -> Iterator[tuple[int, tuple[Constant, ...]]]:
        """Each type's number, and its output at each of the block's entries."""
        outputs = product(*(self.responses.values[name] for name, _ in self.blocks[block]))
        return zip(self.cells[block], outputs, strict=True)
