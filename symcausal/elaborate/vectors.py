"""Normalizing constants, and vectors of values such as `⟨0.6, 0.4⟩`, which are read one entry at a time."""

from collections.abc import Sequence

from symcausal.expr.binding import free_symbols, substitute
from symcausal.expr.domains import BINARY
from symcausal.expr.nodes import (
    Call,
    Constant,
    Expr,
    Prob,
    Product,
    Quotient,
    Sum,
    Symbol,
    addition,
    events_in,
    map_children,
    product,
    walk,
)

VECTOR = "⟨⟩"  # the name of the call that holds a vector's entries until one is chosen
_NORMALIZERS = (Call("α"), Call("η"))


def query_of(first: Expr) -> tuple[Symbol, ...]:
    """The values that a chain's first term is a distribution over."""
    return tuple(free_symbols(Prob(first.outcomes))) if isinstance(first, Prob) else ()


def _unnormalized(expr: Expr) -> Expr | None:
    """What follows a normalizing constant, if the side starts with one."""
    is_normalized = isinstance(expr, Product) and expr.factors[0] in _NORMALIZERS
    return product(expr.factors[1:]) if isinstance(expr, Product) and is_normalized else None


def normalized(expr: Expr, first: Expr) -> Expr:
    """`α f(q)` as `f(q) / sum_q f(q)`, in a chain that starts with a distribution over `q`.

    The α of `P(r,h) = α P(h)` is a plain number: there is no evidence, and no function of all of `q`.
    """
    rest, query = _unnormalized(expr), query_of(first)
    if not (rest and query and isinstance(first, Prob)):
        return expr
    is_plain = not first.given and (rest == first or not set(query) <= set(free_symbols(rest)))
    return expr if is_plain else Quotient(rest, Sum(query, rest))


def lengths_in(expressions: Sequence[Expr]) -> set[int]:
    nodes = (node for expr in expressions for node in walk(expr))
    return {len(node.arguments) for node in nodes if isinstance(node, Call) and node.name == VECTOR}


def values_for(expressions: Sequence[Expr], query: Sequence[Symbol], length: int) -> tuple[Constant, ...]:
    """The values that a vector's entries name. Otherwise the first of two is true, and more count from 1."""
    names = {symbol.variable for symbol in query}
    for node in (node for expr in expressions for node in walk(expr)):
        if isinstance(node, Call) and node.name == VECTOR:
            named = [{e.value for e in events_in(entry) if e.variable in names} for entry in node.arguments]
            values = tuple(value for each in named for value in each if isinstance(value, Constant))
            if all(len(each) == 1 for each in named) and len(set(values)) == length:
                return values
    return BINARY[::-1] if length == 2 else tuple(Constant(str(at + 1)) for at in range(length))


def entries(
    expr: Expr, query: Sequence[Symbol], values: Sequence[Constant], is_proportion: bool
) -> list[Expr]:
    """A side at each value of the query. A side of a proportion is scaled to add up to 1."""

    def entry(node: Expr, position: int) -> Expr:
        if isinstance(node, Call) and node.name == VECTOR:
            return entry(node.arguments[position], position)
        return map_children(node, lambda child: entry(child, position))

    rest = _unnormalized(expr)
    found = [
        substitute(entry(rest or expr, position), dict.fromkeys(query, value))
        for position, value in enumerate(values)
    ]
    is_scaled = rest or (is_proportion and not isinstance(expr, Prob))
    return [Quotient(part, addition(found)) for part in found] if is_scaled else found
