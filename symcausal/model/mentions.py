"""The symbols, explicit values and thresholds that a model must have room for."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import pairwise, permutations, product
from math import ceil, floor, perm, prod
from random import Random

from symcausal.base import limits
from symcausal.expr.assumptions import UnitRelation
from symcausal.expr.binding import free_symbols
from symcausal.expr.nodes import (
    INTERPRETED,
    Call,
    Constant,
    Expr,
    Negation,
    Number,
    Outcome,
    Quantity,
    Quotient,
    Symbol,
    events_in,
    walk,
)
from symcausal.expr.values import rounded
from symcausal.expr.worlds import written_events
from symcausal.kernel.setting import Setting
from symcausal.model.evaluate import truth
from symcausal.model.sampling import ValueLists, padded


def relation_trees(setting: Setting) -> list[Expr]:
    return [
        tree
        for relation in setting.relations
        for tree in (
            [truth(relation)] if isinstance(relation, UnitRelation) else [relation.left, relation.right]
        )
    ]


def _quantities(*expressions: Expr) -> list[str]:
    """The variables whose values are used as numbers."""
    nodes = (node for expr in expressions for node in walk(expr) if isinstance(node, Quantity))
    return list(dict.fromkeys(node.value.variable for node in nodes if not isinstance(node.value, Constant)))


def _numeral(expr: Expr) -> Fraction | None:
    match expr:
        case Number(value):
            return value
        case Quantity(Constant() as constant):
            return constant.number
        case Negation(body) if (size := _numeral(body)) is not None:
            return -size
        case Quotient(Number(top), Number(bottom)) if bottom:
            return top / bottom
    return None


def _around(thresholds: set[Fraction], is_count: bool) -> list[Fraction]:
    """Values at the thresholds and on both sides of each. A count is whole and not negative, if they are."""
    near = {Fraction(whole) for limit in thresholds for whole in (ceil(limit) - 1, floor(limit) + 1)}
    near.update(
        thresholds, ((low + high) / 2 for low, high in pairwise(sorted(thresholds)) if high - low <= 1)
    )
    is_whole = is_count and all(limit.denominator == 1 for limit in thresholds)
    lowest = 0 if is_count and min(thresholds) >= 0 else min(near)
    return sorted(value for value in near if value >= lowest and (value.denominator == 1 or not is_whole))


def as_constant(number: Fraction) -> Constant:
    return Constant(str(number) if number.denominator == 1 else f"{rounded(number, 30):f}")


class Mentions:
    """The free symbols of `evaluated`, and the values written in those, `others` and the assumptions."""

    def __init__(self, evaluated: Sequence[Expr], setting: Setting, others: Iterable[Expr] = ()) -> None:
        self.domains = setting.domains
        self.is_signed = True  # whether a model may have negative numbers where none is written
        self.free: dict[str, list[Symbol]] = {}
        for symbol in free_symbols(*evaluated):
            self.free.setdefault(symbol.variable, []).append(symbol)
        trees = [*evaluated, *others, *relation_trees(setting)]
        events = events_in(*trees)
        events += [event for claim in setting.assumptions for event in written_events(claim)]
        self.written: dict[str, dict[Constant, None]] = {}
        for name, value, _ in events:
            if isinstance(value, Constant):
                self.written.setdefault(name, {})[value] = None
        nodes = [node for tree in trees for node in walk(tree)]
        calls = [node for node in nodes if isinstance(node, Call)]
        self.quantities = _quantities(*trees)
        self.numbers = sorted({node.value for node in nodes if isinstance(node, Number)})
        self.far = 2 * max([5, *map(ceil, self.numbers)])  # well past every number that is written
        self.has_functions = any(call.name not in INTERPRETED for call in calls)
        self.thresholds: dict[str, set[Fraction]] = {}
        self.choosers: dict[str, str] = {}  # each function that is equated with a variable, as a policy is
        for call in calls:
            for first, second in permutations(call.arguments) if call.name in ("=", "<") else ():
                self._compared(call.name, first, second)

    def _compared(self, sign: str, first: Expr, second: Expr) -> None:
        if (number := _numeral(second)) is not None:
            for name in _quantities(first):
                if sign == "=":
                    self.written.setdefault(name, {})[as_constant(number)] = None
                else:
                    self.thresholds.setdefault(name, set()).add(number)
        match sign, first, second:
            case "=", Quantity(Symbol(name) | Outcome(name)), Call(function):
                self.choosers[function] = name
            case "=", Quantity(Symbol(name) | Outcome(name)), Quantity(Constant() as word):
                self.written.setdefault(name, {})[word] = None

    def make_room_for(self, other: "Mentions") -> None:
        """Give each variable at least the values that the other claim needs."""
        for name in (*other.written, *other.free, *other.thresholds):
            self.written.setdefault(name, {}).update(dict.fromkeys(other.values_of(name)))

    def values_of(
        self, name: str, wanted: int = 2, spare: int = 0, preferred: Sequence[float] = ()
    ) -> tuple[Constant, ...]:
        """The declared values, or else as many as are wanted or needed, and some to spare.

        A variable that is used as a number is filled up with the `preferred` values.
        """
        if declared := self.domains.of(name):
            return declared
        near = _around(self.thresholds[name], not self.is_signed) if name in self.thresholds else []
        written = list(dict.fromkeys([*self.written.get(name, ()), *map(as_constant, near)]))
        size = max(wanted, len(written), len(self.free.get(name, ()))) + spare
        return padded(written, size, preferred if name in self.quantities else ())

    def values_beyond(self, name: str) -> tuple[Constant, ...]:
        """Enough values that a free symbol can differ from all those written."""
        return self.values_of(name, max(2, len(self.written.get(name, ())) + (name in self.free)))

    def ranges(self, values: ValueLists) -> dict[str, list[Fraction]]:
        """For each function that chooses a variable's value, the numbers among those values."""
        found = {
            function: [value.number for value in values[name] if value.number is not None]
            for function, name in self.choosers.items()
        }
        return {function: numbers for function, numbers in found.items() if numbers}

    def assignments(self, values: ValueLists, random: Random) -> Iterator[dict[Symbol, Constant]]:
        """A few settings of the free symbols, in which those of one variable all differ."""
        symbols = [symbol for group in self.free.values() for symbol in group]
        sizes = [(values[name], len(group)) for name, group in self.free.items()]
        if prod(perm(len(domain), count) for domain, count in sizes) <= limits.SYMBOL_ASSIGNMENTS:
            choices = list(product(*(permutations(domain, count) for domain, count in sizes)))
        else:
            choices = [tuple(domain[:count] for domain, count in sizes)]
            choices += [
                tuple(tuple(random.sample(*size)) for size in sizes) for _ in range(limits.SYMBOL_ASSIGNMENTS)
            ]
        for choice in choices:
            yield dict(zip(symbols, (value for group in choice for value in group), strict=True))
