"""Rules that look inside no term: algebra, and the laws of logarithms."""

from collections import Counter
from collections.abc import Hashable
from functools import lru_cache

from symcausal.expr.binding import map_own_values, without_means
from symcausal.expr.nodes import (
    Addition,
    Call,
    Event,
    Events,
    Expr,
    Negation,
    Prob,
    Product,
    Quantity,
    Quotient,
    Symbol,
    addition,
    map_children,
    own_events,
    product,
    terms_of,
)
from symcausal.expr.printer import plain
from symcausal.kernel.setting import Setting
from symcausal.prover.prove import proves
from symcausal.rules.blocks import block_key, flatten, fraction, key


def by_algebra(left: Expr, right: Expr) -> bool:
    """Whether the sides are equal with each term, and each logarithm, taken as an unknown function."""
    if block_key(flatten(left)) == block_key(flatten(right)):
        return True
    return proves(_opaque(without_means(left)), _opaque(without_means(right)), Setting())


def unmarked_terms(expr: Expr) -> list[Prob]:
    """The terms without their primes, which lines change as they rename what they bind."""
    return [term for marked in terms_of(without_means(expr)) for term in terms_of(_unmarked(marked))]


def shapes(expr: Expr) -> Counter[Hashable]:
    return Counter(map(key, unmarked_terms(expr)))


def shares_terms(left: Expr, right: Expr) -> bool:
    """Whether one side has all the terms of the other, so that algebra is worth trying."""
    first, second = shapes(left).keys(), shapes(right).keys()
    return first <= second or second <= first


@lru_cache(maxsize=4096)
def _unmarked(term: Prob) -> Expr:
    return map_own_values(term, lambda value: Symbol(value.variable) if isinstance(value, Symbol) else value)


def _opaque(expr: Expr) -> Expr:
    if isinstance(expr, Prob) and not expr.is_indicator:
        term = Prob(_sorted(expr.outcomes), _sorted(expr.given), _sorted(expr.do))
        symbols = (event.value for event in own_events(term) if isinstance(event.value, Symbol))
        return Call(plain(_unmarked(term)), tuple(map(Quantity, symbols)))
    if isinstance(expr, Call) and expr.name in ("log", "exp"):
        expr = Call(f"any {expr.name}", expr.arguments)
    return map_children(expr, _opaque)


def _sorted(events: Events) -> Events:
    inner = (Event(name, value, _sorted(world)) for name, value, world in events)
    return tuple(sorted(inner, key=lambda event: (event.variable, plain.event(event))))


def _log(argument: Expr) -> Expr:
    return Call("log", (argument,))


def split_logarithm(node: Expr) -> Expr | None:
    """A logarithm of a product or an exponential of an addition, taken apart."""
    match node:
        case Call("log", (Call("exp", (inner,)),)) | Call("exp", (Call("log", (inner,)),)):
            return inner
        case Call("log", (Product(factors),)):
            return addition(map(_log, factors))
        case Call("log", (Quotient(numerator, denominator),)):
            return Addition((_log(numerator), Negation(_log(denominator))))
        case Call("exp", (Addition(terms),)):
            return product(Call("exp", (term,)) for term in terms)
        case Call("exp", (Negation(body),)):
            return fraction([], [Call("exp", (body,))])
    return None


def joined_logarithms(node: Expr) -> Expr | None:
    """An addition with its logarithms made one."""
    top: list[Expr] = []
    bottom: list[Expr] = []
    rest: list[Expr] = []
    for term in node.terms if isinstance(node, Addition) else ():
        match term:
            case Call("log", (argument,)):
                top.append(argument)
            case Negation(Call("log", (argument,))):
                bottom.append(argument)
            case _:
                rest.append(term)
    return addition([_log(fraction(top, bottom)), *rest]) if len(top + bottom) > 1 else None
