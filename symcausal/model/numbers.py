"""What a table's cell can hold: an exact number, a SymPy expression in parameters, or no value at all."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from math import comb, prod
from typing import Any, Literal

from symcausal.base import limits
from symcausal.base.errors import Budget, InputError, LimitReached
from symcausal.expr.nodes import Call, Expr, Negation, Number, Quotient, addition, number, product, walk
from symcausal.expr.printer import plain
from symcausal.expr.values import decimal_or_fraction, rounded
from symcausal.model.reals import Real

FRACTION_CELLS = 16  # what arithmetic on a fraction counts as, in table cells
SYMBOLIC_CELLS = 750  # likewise on an expression in parameters, and for each part that is multiplied out

Cell = Any
Cause = Literal["zero", "division", "missing", "not_identifiable", "undecided"]


@dataclass(frozen=True)
class Undefined:
    """Spreads through arithmetic, except that a weight of zero removes one that is known to be finite."""

    cause: Cause
    term: Expr | None = None
    detail: str = ""
    is_finite: bool = True

    def __add__(self, other: Cell) -> "Undefined":
        return other if isinstance(other, Undefined) and not other.is_finite else self

    def __mul__(self, other: Cell) -> Cell:
        return 0 if self.is_finite and other == 0 else self + other

    __radd__ = __add__
    __rmul__ = __mul__

    @property
    def is_unknown(self) -> bool:
        """Whether more facts could give it a value."""
        return self.cause not in ("zero", "division")


def is_symbolic(cell: Cell) -> bool:
    return hasattr(cell, "free_symbols")  # as only SymPy's expressions do


class Workload(Budget):
    """A budget for numbers that a user gave. They may be long or symbolic, so each cell is weighed."""

    def __init__(self) -> None:
        super().__init__(limits.EVALUATION_CELLS, "table cells", cost=1 / 32)

    def weigh(self, amount: int) -> None:
        """Spend the work that is beyond a count of cells."""
        try:
            self.spend(amount, 1 / 3)  # a file's allowance prices a cell with the handling of its small table
        except LimitReached as error:
            raise LimitReached(f"{error}, where long numbers and parameters count as many") from None


def heft(cells: Sequence[Cell]) -> tuple[int, int]:
    """The bits in the longest cell, and what one that is no integer counts as. A large table is sampled."""
    cells = cells[::61] if len(cells) > 2_000 else cells
    try:
        return max(map(int.bit_length, cells)), 0
    except TypeError:
        exact = (cell for cell in cells if isinstance(cell, int | Fraction))
        terms = max((len(cell.args) + 8 for cell in cells if is_symbolic(cell)), default=0)
        return max(map(bits_in, exact), default=0), SYMBOLIC_CELLS * terms // 16 or FRACTION_CELLS


def bits_in(number: Fraction | int) -> int:
    return number.numerator.bit_length() + number.denominator.bit_length()


def _expanded_size(cell: Cell) -> int:
    """The most terms that multiplying out can make."""
    if cell.is_Pow:
        return comb(_expanded_size(cell.base) + abs(int(cell.exp)) - 1, abs(int(cell.exp)))
    sizes = map(_expanded_size, cell.args)
    return sum(sizes) if cell.is_Add else prod(sizes)


def _expansion_work(polynomial: Cell) -> int:
    """In table cells. Like terms are collected on the way, so few parameters make few terms."""
    count, made = len(polynomial.free_symbols), 0

    def extent(part: Cell) -> tuple[int, int, int]:
        """Once it is multiplied out: the most terms, the degree, and the bits in a coefficient."""
        nonlocal made
        if not part.args:
            return (1, 0, part.p.bit_length() + part.q.bit_length()) if part.is_Rational else (1, 1, 0)
        terms, degree, bits = extent(part.args[0])
        if part.is_Pow:
            power = abs(int(part.exp))
            terms, degree, bits = comb(terms + power - 1, power), degree * power, bits * power
            made += terms - 1
        for more, higher, longer in map(extent, () if part.is_Pow else part.args[1:]):
            if part.is_Add:
                terms, degree, bits = terms + more, max(degree, higher), max(bits, longer)
            else:
                terms, degree, bits = (
                    min(terms, comb(degree + count, count)) * more,
                    degree + higher,
                    bits + longer,
                )
                made += terms if more > 1 else 0
        return min(terms, comb(degree + count, count)), degree, bits

    terms, degree, bits = extent(polynomial)
    return (made + terms) * (SYMBOLIC_CELLS * (2 + min(degree, count)) // 2 + bits * bits // 5_000)


def simplest(cell: Cell, budget: Budget | None = None) -> Cell:
    """A canonical form, which is a plain number wherever the parameters cancel."""
    if not is_symbolic(cell):
        return cell
    if _expanded_size(cell) > limits.EXPANSION_TERMS:
        raise LimitReached(f"a polynomial of more than {limits.POLYNOMIAL_TERMS:,} terms")
    budget = budget if isinstance(budget, Workload) else Workload()
    if cell.is_polynomial():
        budget.weigh(_expansion_work(cell))
        cell = cell.expand()
    else:
        budget.weigh(2 * sum(map(_expansion_work, cell.as_numer_denom())))
        cell = cell.cancel()
    if len(cell.args) > limits.POLYNOMIAL_TERMS:
        raise LimitReached(f"a polynomial of more than {limits.POLYNOMIAL_TERMS:,} terms")
    return Fraction(int(cell.p), int(cell.q)) if cell.is_Rational else cell


def reciprocal(cell: Cell, budget: Budget | None = None) -> Cell:
    if isinstance(cell, Undefined):
        return replace(cell, is_finite=False)
    cell = simplest(cell, budget)
    return Fraction(1) / cell if cell != 0 else Undefined("division", is_finite=False)


def parameter(name: str) -> Expr:
    return Call(name)


def parameter_symbol(name: str) -> Cell:
    import sympy  # slow to import, and most models have no parameter

    return sympy.Symbol(name)


def parameters_in(*expressions: Expr) -> set[Expr]:
    nodes = (node for expr in expressions for node in walk(expr))
    return {node for node in nodes if isinstance(node, Call) and not (node.arguments or node.is_fixed)}


def numerals(expressions: Iterable[Expr]) -> set[Number]:
    return {node for expr in expressions for node in walk(expr) if isinstance(node, Number)}


def as_tree(cell: Cell) -> Expr:
    """The cell as an expression, with a number as a decimal where a short one is exact."""
    return _symbolic_tree(cell) if is_symbolic(cell) else decimal_or_fraction(Fraction(cell))


def _symbolic_tree(cell: Cell) -> Expr:
    if cell.is_Rational:
        return number(Fraction(int(cell.p), int(cell.q)))
    if cell.is_Symbol:
        return parameter(cell.name)
    if cell.is_Add:
        terms = sorted(cell.as_ordered_terms(), key=lambda term: term.could_extract_minus_sign())
        return addition(map(_symbolic_tree, terms))
    if cell.as_coeff_Mul()[0] < 0:
        return Negation(_symbolic_tree(-cell))
    top, bottom = cell.as_numer_denom()
    if bottom != 1:
        return Quotient(_symbolic_tree(top), _symbolic_tree(bottom))
    if cell.is_Pow:
        return product([_symbolic_tree(cell.base)] * int(cell.exp))
    return product(map(_symbolic_tree, cell.as_ordered_factors()))


def exact_text(value: Cell) -> str:
    """`3/8`. Goes through `Decimal`, since `str` refuses an integer of some thousands of digits."""
    if is_symbolic(value) or isinstance(value, Real):
        return str(value)
    top, bottom = (f"{Decimal(part):f}" for part in (value.numerator, value.denominator))
    return top if bottom == "1" else f"{top}/{bottom}"


def with_decimal(value: Cell) -> str:
    """`3/8 = 0.375`, or `14/15 ≈ 0.933333`."""
    if is_symbolic(value):
        return plain(as_tree(value))
    if value.denominator == 1:
        return exact_text(value)
    decimal = rounded(value)
    return f"{exact_text(value)} {'=' if decimal == value else '≈'} {decimal:f}"


class NotANumber(LimitReached):
    """A value that is a word, or a policy with no definition, is used as a number."""


def too_large(error: LimitReached) -> InputError:
    if isinstance(error, NotANumber):
        return InputError(str(error))
    return InputError(f"the query is too large to evaluate exactly: it needs {error}", code="limit")
