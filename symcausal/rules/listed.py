"""Rules for variables whose values are declared: sums written out, and complements."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace

from symcausal.base import limits
from symcausal.base.errors import LimitReached
from symcausal.expr.binding import all_symbols, as_sum, free_symbols, fresh_symbol, outcomes_in, substitute
from symcausal.expr.domains import BINARY, Domains
from symcausal.expr.nodes import (
    ONE,
    Addition,
    Constant,
    Event,
    Events,
    Expectation,
    Expr,
    Negation,
    Outcome,
    Prob,
    Quantity,
    Sum,
    Symbol,
    Value,
    addition,
    children,
    events_in,
    is_counterfactual,
    map_children,
    product,
    summed,
    variables_in,
    variables_of,
    walk,
)
from symcausal.rules.blocks import block_key, flatten, key, merged, symbols_in
from symcausal.rules.probability import without

_ZERO, _ONE = map(Quantity, BINARY)


def written_out(whole: Sum, symbol: Symbol, values: Sequence[Constant]) -> Expr:
    """The sum over a symbol as an addition, with no factor 1 and no summand that has a factor 0."""
    body = summed((other for other in whole.symbols if other != symbol), whole.body)
    blocks = (flatten(substitute(body, {symbol: value})) for value in values)
    return addition(
        merged(block._replace(top=tuple(item for item in block.top if item != _ONE)))
        for block in blocks
        if _ZERO not in block.top
    )


def first_values(term: Prob, domains: Domains) -> Events:
    """The outcomes at the first of their declared values."""
    return tuple(e for e in term.outcomes if (domains.of(e.variable) or (None,))[0] == e.value)


def complement(term: Prob, events: Events, domains: Domains) -> Expr:
    """The term with no outcome among `events`: what their other values leave of the marginal.

    For several events this is inclusion-exclusion.
    """
    parts: list[tuple[bool, Events]] = [(False, without(term.outcomes, events))]
    for name, value, world in events:
        others = [Event(name, other, world) for other in domains.of(name) or () if other != value]
        if len(parts) * len(others) > limits.DISTRIBUTED_SUMMANDS:
            raise LimitReached("too many summands")
        parts += [(not negative, (*outcomes, other)) for negative, outcomes in parts for other in others]
    terms = (
        (negative, Prob(outcomes, term.given, term.do) if outcomes else ONE) for negative, outcomes in parts
    )
    return addition(Negation(part) if negative else part for negative, part in terms)


def joined_complement(node: Expr, domains: Domains) -> Expr | None:
    """An addition with `P(a) - P(a,B=1)` written `P(a,B=0)`, and so `1 - P(B=1)` written `P(B=0)`."""
    terms = node.terms if isinstance(node, Addition) else ()
    present = Counter(map(key, terms))
    for term in (t.body for t in terms if isinstance(t, Negation) and isinstance(t.body, Prob)):
        for event in term.outcomes:
            for value in (domains.of(event.variable) or ())[: len(terms)]:
                lacking = event._replace(value=value)
                whole = Prob(tuple(lacking if e == event else e for e in term.outcomes), term.given, term.do)
                used = Counter(map(key, children(complement(whole, (lacking,), domains))))
                if value != event.value and isinstance(event.value, Constant) and used <= present:
                    return addition([whole, *(t for t in terms if not _take(used, key(t)))])
    return None


def _take(counts: Counter[Hashable], item: Hashable) -> bool:
    counts[item] -= 1
    return counts[item] >= 0


def as_sum_over_values(node: Expr, domains: Domains) -> Expr | None:
    """An addition with the summands that run through a variable's values written as a sum."""
    if not isinstance(node, Addition):
        return None
    taken = all_symbols(node)
    for variable in variables_in(node):
        if 0 < (size := len(domains.of(variable) or ())) <= len(node.terms):
            for in_subscripts in (False, True)[: 1 + is_counterfactual(node)]:
                if found := _gathered(node.terms, fresh_symbol(variable, taken), size, in_subscripts):
                    return found
    return None


def _gathered(terms: Sequence[Expr], symbol: Symbol, size: int, in_subscripts: bool) -> Expr | None:
    groups: dict[Hashable, dict[Value, int]] = {}
    bodies: dict[Hashable, Expr] = {}
    for place, term in enumerate(terms):
        written = (e.value for e in events_in(term) if e.variable == symbol.variable)
        free = free_symbols(term)
        for value in dict.fromkeys(v for v in written if isinstance(v, Constant) or v in free):
            body = _with_symbol(term, value, symbol, in_subscripts)
            # Free symbols differ from each other, but not from explicit values.
            identity: Hashable = (isinstance(value, Constant), block_key(flatten(body)))
            groups.setdefault(identity, {}).setdefault(value, place)
            bodies[identity] = body
    result: dict[int, Expr | None] = {}
    for identity, found in groups.items():
        if len(set(found.values()) - result.keys()) == size and symbol in symbols_in(
            body := bodies[identity]
        ):
            whole = (
                Negation(Sum((symbol,), body.body)) if isinstance(body, Negation) else Sum((symbol,), body)
            )
            result |= {**dict.fromkeys(found.values()), min(found.values()): whole}
    kept = (result.get(place, term) for place, term in enumerate(terms))
    return addition(term for term in kept if term is not None) if result else None


def _with_symbol(expr: Expr, value: Value, symbol: Symbol, in_subscripts: bool) -> Expr:
    """The expression with a symbol for one value of its variable."""

    def of_events(events: Events) -> Events:
        return tuple(
            Event(
                name,
                symbol if (name, old) == (symbol.variable, value) else old,
                of_events(world) if in_subscripts else world,
            )
            for name, old, world in events
        )

    def visit(node: Expr) -> Expr:
        match node := map_children(node, visit):
            case Prob(outcomes, given, do):
                return Prob(of_events(outcomes), of_events(given), of_events(do))
            case Expectation(body, given, do):
                return Expectation(body, of_events(given), of_events(do))
            case Quantity(Outcome(name, world)) if in_subscripts:
                return Quantity(Outcome(name, of_events(world)))
        return node

    return visit(expr)


def with_means_written_out(node: Expr, domains: Domains) -> Expr | None:
    """A mean, or its sum, with a summand for each declared value of a variable that is averaged."""
    whole = as_sum(node) if isinstance(node, Expectation) else node
    if isinstance(whole, Sum):
        for symbol, values in domains.declared_among(whole.symbols).items():
            if Quantity(symbol) in walk(whole.body) and len(values) <= limits.DISTRIBUTED_SUMMANDS:
                return written_out(whole, symbol, values)
    return None


def by_cases(node: Expr, variable: str, domains: Domains) -> Expr | None:
    """A term or a mean as the weighted addition of its cases, one for each value of the variable."""
    if not isinstance(node, Prob | Expectation) or Outcome(variable) in outcomes_in(
        getattr(node, "body", ONE)
    ):
        return None
    if variable in variables_of(node.given + node.do + getattr(node, "outcomes", ())):
        return None
    cases = [(Event(variable, value),) for value in domains.of(variable) or ()]
    return addition(
        product([replace(node, given=node.given + case), Prob(case, node.given, node.do)]) for case in cases
    )
