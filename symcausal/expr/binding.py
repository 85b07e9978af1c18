"""Free and bound symbols, substitution, and expectations as the sums that they stand for."""

from collections.abc import Callable, Container, Mapping
from itertools import count

from symcausal.expr.nodes import (
    Event,
    Events,
    Expectation,
    Expr,
    Outcome,
    Prob,
    Quantity,
    Sum,
    Symbol,
    Value,
    children,
    map_children,
    own_events,
    product,
    summed,
    walk,
)


def free_symbols(*expressions: Expr) -> list[Symbol]:
    """The symbols that no sum binds, in order of appearance."""
    found: dict[Symbol, None] = {}

    def visit(node: Expr, bound: frozenset[Symbol]) -> None:
        if isinstance(node, Sum):
            bound = bound.union(node.symbols)
        for _, value, _ in own_events(node):
            if value not in bound and isinstance(value, Symbol):
                found[value] = None
        for child in children(node):
            visit(child, bound)

    for expr in expressions:
        visit(expr, frozenset())
    return list(found)


def all_symbols(expr: Expr) -> set[Symbol]:
    return {s for node in walk(expr) if isinstance(node, Sum) for s in node.symbols}.union(free_symbols(expr))


def fresh_symbol(variable: str, taken: Container[Value]) -> Symbol:
    return next(symbol for primes in count() if (symbol := Symbol(variable, "'" * primes)) not in taken)


def map_own_values(node: Expr, change: Callable[[Value], Value]) -> Expr:
    """The node with the values written in it changed. Its children are left alone."""

    def of_value(value: Value) -> Value:
        if isinstance(value, Outcome):
            value = Outcome(value.variable, of_events(value.world))
        return change(value)

    def of_events(events: Events) -> Events:
        return tuple(
            [Event(name, of_value(value), world and of_events(world)) for name, value, world in events]
        )

    match node:
        case Prob(outcomes, given, do):
            return Prob(of_events(outcomes), of_events(given), of_events(do))
        case Expectation(body, given, do):
            return Expectation(body, of_events(given), of_events(do))
        case Quantity(value):
            return Quantity(of_value(value))
        case _:
            return node


def substitute(expr: Expr, values: Mapping[Symbol, Value]) -> Expr:
    """Replace free symbols. A sum that re-uses a name in scope gets a primed one, so none is captured."""
    free = free_symbols(expr)
    taken: set[Value] = {*all_symbols(expr), *values.values()}

    def visit(node: Expr, renamed: Mapping[Symbol, Value], in_scope: frozenset[Value]) -> Expr:
        if isinstance(node, Sum):
            inner = dict(renamed)
            symbols: list[Symbol] = []
            for symbol in node.symbols:
                if symbol in in_scope:
                    inner[symbol] = symbol = fresh_symbol(symbol.variable, taken.union(in_scope, symbols))
                else:
                    inner.pop(symbol, None)
                symbols.append(symbol)
            return Sum(tuple(symbols), visit(node.body, inner, in_scope.union(symbols)))
        if renamed:
            node = map_own_values(node, lambda v: renamed.get(v, v) if isinstance(v, Symbol) else v)
        return map_children(node, lambda child: visit(child, renamed, in_scope))

    return visit(expr, values, frozenset(values.get(symbol, symbol) for symbol in free))


def unshadow(expr: Expr) -> Expr:
    """The same expression, where no sum binds a name that is free in it or bound further out."""
    return substitute(expr, {})


def as_sum(mean: Expectation) -> Expr:
    """`E[f(Y)|c]` as `sum_<y> f(y) P(y|c)`. The body of an inner expectation keeps its own outcomes."""
    taken: set[Value] = {*all_symbols(mean)}
    symbols: dict[Outcome, Symbol] = {}

    def fix_value(value: Value) -> Value:
        if not isinstance(value, Outcome):
            return value
        if value not in symbols:
            symbols[value] = fresh_symbol(value.variable, taken)
            taken.add(symbols[value])
        return symbols[value]

    def fix_events(events: Events) -> Events:
        return tuple(event._replace(value=fix_value(event.value)) for event in events)

    def fix(node: Expr) -> Expr:
        match node:
            case Quantity(value):
                return Quantity(fix_value(value))
            case Prob(outcomes, given, do):
                return Prob(fix_events(outcomes), fix_events(given), fix_events(do))
            case Expectation(body, given, do):
                return Expectation(body, fix_events(given), fix_events(do))
            case _:
                return map_children(node, fix)

    body = fix(mean.body)
    outcomes = tuple(Event(outcome.variable, symbol, outcome.world) for outcome, symbol in symbols.items())
    return summed(symbols.values(), product([body, Prob(outcomes, mean.given, mean.do)])) if symbols else body


def without_means(expr: Expr) -> Expr:
    return without_means(as_sum(expr)) if isinstance(expr, Expectation) else map_children(expr, without_means)
