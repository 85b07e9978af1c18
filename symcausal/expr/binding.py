"""Free and bound symbols, substitution, and expectations as the sums that they stand for."""

from collections.abc import Callable, Container, Mapping
from functools import lru_cache
from itertools import count

from symcausal.base.allowance import charge
from symcausal.expr.nodes import (
    ONE,
    Event,
    Events,
    Expectation,
    Expr,
    Outcome,
    Prob,
    Product,
    Quantity,
    Quotient,
    Sum,
    Symbol,
    Value,
    children,
    kept,
    map_children,
    own_events,
    product,
    summed,
    walk,
)


def free_symbols(*expressions: Expr) -> list[Symbol]:
    """The symbols that no sum binds, in order of appearance."""
    return list({symbol: None for expr in expressions for symbol in _free_in(expr)})


@kept
def _free_in(expr: Expr) -> dict[Symbol, None]:
    found: dict[Symbol, None] = {}
    pending: list[tuple[Expr, frozenset[Symbol]]] = [(expr, frozenset())]
    while pending:
        node, bound = pending.pop()
        if type(node) is Sum:
            bound = bound.union(node.symbols)
        for _, value, _ in own_events(node):
            if type(value) is Symbol and value not in bound:
                found[value] = None
        if type(node) is not Prob:
            pending += [(child, bound) for child in children(node)[::-1]]
    return found


@kept
def _bound_in(expr: Expr) -> set[Symbol]:
    return {symbol for node in walk(expr) if isinstance(node, Sum) for symbol in node.symbols}


def all_symbols(expr: Expr) -> set[Symbol]:
    return set(_free_in(expr)) if type(expr) is Prob else _bound_in(expr).union(_free_in(expr))


def fresh_symbol(variable: str, taken: Container[Value]) -> Symbol:
    found = next(symbol for primes in count() if (symbol := Symbol(variable, "'" * primes)) not in taken)
    if len(found.mark) > 8:
        charge(len(found.mark) / 2)
    return found


def map_own_values(node: Expr, change: Callable[[Value], Value]) -> Expr:
    """The node with the values written in it changed. Its children are left alone."""
    match node:
        case Prob():
            return Prob(*[_in_events(events, change) for events in (node.outcomes, node.given, node.do)])
        case Expectation():
            return Expectation(node.body, _in_events(node.given, change), _in_events(node.do, change))
        case Quantity():
            return Quantity(_in_value(node.value, change))
        case _:
            return node


def _in_value(value: Value, change: Callable[[Value], Value]) -> Value:
    if type(value) is Outcome and value.world:
        value = Outcome(value.variable, _in_events(value.world, change))
    return change(value)


def _in_events(events: Events, change: Callable[[Value], Value]) -> Events:
    return events and tuple(
        [Event(name, _in_value(v, change), world and _in_events(world, change)) for name, v, world in events]
    )


def substitute(expr: Expr, values: Mapping[Symbol, Value]) -> Expr:
    """Replace free symbols. A sum that re-uses a name in scope gets a primed one, so none is captured."""
    bound = _bound_in(expr)
    free = free_symbols(expr) if bound else []
    taken: set[Value] = {*bound, *free, *values.values()}
    return _substituted(expr, values, frozenset(values.get(symbol, symbol) for symbol in free), taken)


def _substituted(
    node: Expr, renamed: Mapping[Symbol, Value], in_scope: frozenset[Value], taken: set[Value]
) -> Expr:
    if isinstance(node, Sum):
        inner = dict(renamed)
        symbols: list[Symbol] = []
        for symbol in node.symbols:
            if symbol in in_scope:
                inner[symbol] = symbol = fresh_symbol(symbol.variable, taken.union(in_scope, symbols))
            else:
                inner.pop(symbol, None)
            symbols.append(symbol)
        return Sum(tuple(symbols), _substituted(node.body, inner, in_scope.union(symbols), taken))
    if renamed and isinstance(node, (Prob, Expectation, Quantity)):
        node = map_own_values(node, lambda v: renamed.get(v, v) if isinstance(v, Symbol) else v)
    return map_children(node, lambda child: _substituted(child, renamed, in_scope, taken))


def unshadow(expr: Expr) -> Expr:
    """The same expression, where no sum binds a name that is free in it or bound further out."""
    return substitute(expr, {}) if type(expr) is not Prob and _has_shadow(expr) else expr


def _has_shadow(expr: Expr) -> bool:
    bound: set[Symbol] = set()
    free: set[Value] = set()
    pending: list[tuple[Expr, frozenset[Value]]] = [(expr, frozenset())]
    for node, in_scope in pending:
        if isinstance(node, Sum):
            if not in_scope.isdisjoint(node.symbols):
                return True
            bound.update(node.symbols)
            pending.append((node.body, in_scope.union(node.symbols)))
            continue
        for _, value, _ in own_events(node):
            if value not in in_scope:
                free.add(value)
        if type(node) is not Prob:
            pending += [(child, in_scope) for child in children(node)]
    return not bound.isdisjoint(free)


def with_outcomes(body: Expr, value_of: Callable[[Outcome], Value]) -> Expr:
    """An expectation's body with values for its random variables. An inner body keeps its own."""

    def fixed(events: Events) -> Events:
        return tuple([e._replace(value=value_of(e.value)) if type(e.value) is Outcome else e for e in events])

    match body:
        case Quantity():
            return Quantity(value_of(body.value)) if type(body.value) is Outcome else body
        case Prob():
            return Prob(fixed(body.outcomes), fixed(body.given), fixed(body.do))
        case Expectation():
            return Expectation(body.body, fixed(body.given), fixed(body.do))
        case _:
            return map_children(body, lambda child: with_outcomes(child, value_of))


def outcomes_in(body: Expr) -> list[Outcome]:
    """The random variables that an expectation with this body averages over."""
    found: dict[Outcome, Outcome] = {}
    with_outcomes(body, lambda outcome: found.setdefault(outcome, outcome))
    return list(found)


@lru_cache(maxsize=2048)
def as_sum(mean: Expectation) -> Expr:
    """`E[f(Y)|c]` as `sum_<y> f(y) P(y|c)`."""
    taken: set[Value] = {*all_symbols(mean)}
    values, rest = _without_indicators(mean.body)
    bound: list[Symbol] = []
    inner = _bound_in(rest)
    known = {Outcome(name, world): value for name, value, world in mean.given if value not in inner}

    def value_of(outcome: Outcome) -> Value:
        if outcome not in values and not isinstance(value := known.get(outcome, outcome), Outcome):
            return value
        if outcome not in values:
            bound.append(fresh_symbol(outcome.variable, taken))
            values[outcome] = bound[-1]
            taken.add(bound[-1])
        return values[outcome]

    body = with_outcomes(rest, value_of)
    if not values:
        return body
    term = Prob(
        tuple(Event(name, value, world) for (name, world), value in values.items()), mean.given, mean.do
    )
    return summed(bound, term if body == ONE else product([body, term]))


def _without_indicators(body: Expr) -> tuple[dict[Outcome, Value], Expr]:
    """The values that the body's indicator factors pin its outcomes to, and the other factors."""
    pinned: dict[Outcome, Value] = {}
    rest = _pinning(body, pinned)
    # A sum in the body that re-used a pinned symbol's name would capture it.
    return (pinned, rest) if pinned and _bound_in(body).isdisjoint(pinned.values()) else ({}, body)


def _pinning(node: Expr, pinned: dict[Outcome, Value]) -> Expr:
    if isinstance(node, Product):
        return product(rest for factor in node.factors if (rest := _pinning(factor, pinned)) != ONE)
    if isinstance(node, Quotient):
        return Quotient(_pinning(node.numerator, pinned), node.denominator)
    if isinstance(node, Prob) and node.is_indicator:
        value, actual = node.outcomes[0].value, node.given[0].value
        if isinstance(actual, Outcome) and not isinstance(value, Outcome) and actual not in pinned:
            pinned[actual] = value
            return ONE
    return node


def without_means(expr: Expr) -> Expr:
    return expr if type(expr) is Prob else _without_means(expr)


@kept
def _without_means(expr: Expr) -> Expr:
    return without_means(as_sum(expr)) if isinstance(expr, Expectation) else map_children(expr, without_means)
