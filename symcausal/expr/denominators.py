"""What an expression divides by, and so needs not to be zero."""

from collections.abc import Iterator

from symcausal.expr.binding import as_sum
from symcausal.expr.nodes import Call, Expectation, Expr, Prob, Quotient, Sum, Symbol, children


def denominators(expr: Expr, bound: tuple[Symbol, ...] = ()) -> Iterator[tuple[Expr, tuple[Symbol, ...]]]:
    """Each divisor, condition and argument of a logarithm, with the symbols that are summed around it."""
    if type(expr) is Prob:
        if expr.given and not expr.is_indicator:
            yield Prob(expr.given, (), expr.do), bound
        return
    match expr:
        case Quotient(_, divisor) | Call("log", (divisor,)):
            yield divisor, bound
        case Sum(symbols):
            bound += symbols
    for child in (as_sum(expr),) if isinstance(expr, Expectation) else children(expr):
        yield from denominators(child, bound)
