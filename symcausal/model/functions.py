"""The values of named functions and constants in a model."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from random import Random

from symcausal.base.errors import LimitReached
from symcausal.expr.nodes import INTERPRETED, Call
from symcausal.model import reals
from symcausal.model.numbers import Cell, NotANumber, Undefined, is_symbolic
from symcausal.model.reals import Exact, Real

Arguments = tuple[Exact | str, ...]  # a variable's value may be a word
FunctionTables = Mapping[str, Mapping[Arguments, Fraction]]  # a constant has one row, with no arguments
Draw = Callable[[str, Arguments], Cell]

# A search goes through these in turn. Positive numbers keep logarithms and quotients defined, those below 1
# can stand for probabilities, and a short list makes a function take one value at several arguments.
# Only the last has negative numbers.
RANGES = (
    tuple(map(Fraction, range(2, 8))),
    tuple(Fraction(tenths, 10) for tenths in range(1, 10)),
    (Fraction(1), Fraction(2)),
    (Fraction(0), Fraction(1)),
    tuple(map(Fraction, (-20, -3, -2, -1, 1, 2, 20))),
)


class Functions:
    """Tables for unknown functions, which gain a row from `draw` whenever evaluation needs one."""

    def __init__(self, draw: Draw) -> None:
        self.draw = draw
        self.tables: dict[str, dict[Arguments, Cell]] = {}

    def value(self, name: str, arguments: Arguments) -> Cell:
        table = self.tables.setdefault(name, {})
        if arguments not in table:
            # One number can be written in two ways, and must not get two rows.
            if Real in map(type, arguments) or any(Real in map(type, row) for row in table):
                for row in table:
                    for first, second in zip(row, arguments, strict=False):
                        _is_equal(first, second)
            table[arguments] = self.draw(name, arguments)
        return table[arguments]


def random_functions(seed: int, ranges: Mapping[str, Sequence[Fraction]], is_signed: bool) -> Draw:
    """Each row depends on nothing but the seed. The functions named in `ranges` take only those values."""
    usual = RANGES[seed % (len(RANGES) if is_signed else len(RANGES) - 1)]
    return lambda name, arguments: Random(f"{seed} {name} {[*map(str, arguments)]}").choice(
        ranges.get(name, usual)
    )


def with_rows(tables: FunctionTables, otherwise: Draw) -> Draw:
    def draw(name: str, arguments: Arguments) -> Cell:
        return tables[name][arguments] if arguments in tables.get(name, ()) else otherwise(name, arguments)

    return draw


def called(call: Call, arguments: Arguments, functions: Functions | None) -> Cell:
    """The call's value. With no `functions`, only a rational value that needs no table is given."""
    for argument in arguments:
        if isinstance(argument, Undefined):
            return Undefined(argument.cause, argument.term, argument.detail, call.name in ("=", "<"))
        if not isinstance(argument, str) and is_symbolic(argument):
            raise LimitReached(f"{call.name}(...) of an unknown number can't be worked out exactly")
    if call.name in INTERPRETED:
        value = _interpreted(call.name, arguments)
        if functions or not isinstance(value, Real):
            return value
    elif functions and not call.is_fixed:
        return functions.value(call.name, arguments)
    raise LimitReached("it may rest on a property of abs, max or the like, and no such property is used")


def _interpreted(name: str, arguments: Arguments) -> Cell:
    if name == "=":
        return int(_is_equal(*arguments))
    numbers = [argument for argument in arguments if not isinstance(argument, str)]
    if len(numbers) < len(arguments):
        raise NotANumber("a value that is a word is used as a number")
    if name == "<":
        return int(_order(*numbers) < 0)
    if name == "exp":
        return reals.exp(*numbers)
    is_positive = _order(numbers[0], Fraction(0)) > 0
    return reals.log(*numbers) if is_positive else Undefined("division", is_finite=False)


def _is_equal(first: Exact | str, second: Exact | str) -> bool:
    return first == second if isinstance(first, str) or isinstance(second, str) else not _order(first, second)


def _order(first: Exact, second: Exact) -> int:
    order = reals.compare(first, second)
    if order is None:
        raise LimitReached("two irrational numbers are too close to compare")
    return order
