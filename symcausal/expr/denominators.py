"""What an expression divides by, and so needs not to be zero."""

from collections.abc import Iterator

from symcausal.expr.binding import as_sum
from symcausal.expr.nodes import Call, Expectation, Expr, Prob, Quotient, Sum, Symbol, children


def denominators(expr: Expr, bound: tuple[Symbol, ...] = ()) -> Iterator[tuple[Expr, tuple[Symbol, ...]]]:
    """Each divisor, condition and argument of a logarithm, with the symbols that are summed around it."""
    match expr:
        case Prob(_, given, do) if given and not expr.is_indicator:
            yield Prob(given, (), do), bound
        case Quotient(_, divisor) | Call("log", (divisor,)):
            yield divisor, bound
        case Sum(symbols):
            bound += symbols
    for child in (as_sum(expr),) if isinstance(expr, Expectation) else children(expr):
        yield from denominators(child, bound)
