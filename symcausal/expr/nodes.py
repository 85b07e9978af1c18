"""The expression trees."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, fields
from fractions import Fraction
from functools import lru_cache, wraps
from itertools import count
from typing import Any, NamedTuple, TypeVar, assert_never, dataclass_transform

_NUMERAL = re.compile(r"-?[0-9]+(\.[0-9]+)?")


class Symbol(NamedTuple):
    """A value of a variable, left open: `x` has no mark; `x'`, `x*` and `x_0` have one."""

    variable: str
    mark: str = ""


class Constant(NamedTuple):
    """An explicit value, as in `X=1` or `Alarm=on`."""

    text: str

    @property
    def number(self) -> Fraction | None:
        return _number(self.text)


@lru_cache(maxsize=4096)
def _number(text: str) -> Fraction | None:
    return Fraction(text) if _NUMERAL.fullmatch(text) else None


class Outcome(NamedTuple):
    """What a variable turns out to be in a world: the `Y` of `E[Y]`, or the `M_{x'}` of `Y_{x,M_{x'}}`."""

    variable: str
    world: tuple["Event", ...] = ()


Value = Symbol | Constant | Outcome


class Event(NamedTuple):
    """A variable taking a value, in the world that the interventions in `world` make."""

    variable: str
    value: Value
    world: tuple["Event", ...] = ()


Events = tuple[Event, ...]
Answer = TypeVar("Answer")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def node_class(kind: type[Answer]) -> type[Answer]:
    """A dataclass that keeps its hash. Only mypy holds it frozen: Python's own guard doubles its cost."""
    kind = dataclass(slots=True, unsafe_hash=True)(kind)
    of_fields: Callable[[Any], int] = kind.__hash__

    def kept_hash(tree: Any) -> int:
        found: int | None = tree._hash
        if found is None:
            found = tree._hash = of_fields(tree)
        return found

    kind.__hash__ = kept_hash  # type: ignore[method-assign, assignment]
    return kind


@node_class
class _Tree:
    """A tree never changes, and searches ask the same of it many times, so it keeps the answers."""

    _hash: int | None = field(default=None, init=False, compare=False, repr=False)
    _answers: dict[object, Any] | None = field(default=None, init=False, compare=False, repr=False)

    def __reduce__(self) -> tuple[Any, ...]:
        """Without the answers: a name has another hash in another process."""
        return type(self), tuple([getattr(self, each.name) for each in fields(self) if each.init])


def kept(question: Callable[["Expr"], Answer]) -> Callable[["Expr"], Answer]:
    """Keep a function's answer on the tree that it was asked about. Callers must not change the answer."""

    @wraps(question)
    def ask(tree: Any) -> Answer:
        answers: dict[object, Answer] | None = tree._answers
        if answers is None:
            answers = tree._answers = {}
        if question not in answers:
            answers[question] = question(tree)
        return answers[question]

    return ask


@node_class
class Prob(_Tree):
    """`P(outcomes | do(do), given)`, called a term."""

    outcomes: Events
    given: Events = ()
    do: Events = ()

    @property
    def events(self) -> Events:
        return self.outcomes + self.do + self.given

    @property
    def is_simple(self) -> bool:
        """Whether the term lies in one world and mentions each variable once."""
        names = set()
        for name, _, world in self.outcomes + self.do + self.given:
            if world or name in names:
                return False
            names.add(name)
        return True

    @property
    def is_indicator(self) -> bool:
        """Whether the term is like `P(a|a')`, which is 1 if the values are one and otherwise 0."""
        if len(self.given) != 1 or len(self.outcomes) != 1 or self.do:
            return False
        (outcome,), (condition,) = self.outcomes, self.given
        return outcome.variable == condition.variable and not (outcome.world or condition.world)


@node_class
class Expectation(_Tree):
    """The mean of `body` over the `Outcome`s in it."""

    body: "Expr"
    given: Events = ()
    do: Events = ()


@node_class
class Quantity(_Tree):
    """A value used as a number."""

    value: Value


@node_class
class Number(_Tree):
    """A numeral with no sign, and how many decimal places were written."""

    value: Fraction
    places: int = 0


@node_class
class Sum(_Tree):
    symbols: tuple[Symbol, ...]
    body: "Expr"


@node_class
class Product(_Tree):
    factors: tuple["Expr", ...]


@node_class
class Quotient(_Tree):
    numerator: "Expr"
    denominator: "Expr"


@node_class
class Addition(_Tree):
    terms: tuple["Expr", ...]


@node_class
class Negation(_Tree):
    body: "Expr"


@node_class
class Call(_Tree):
    """A named function at some arguments, or with none a constant.

    The names in `INTERPRETED` have their usual meaning. Any other stands for every real function, so a
    counterexample may pick a table for it. A function like `sqrt` or `max` `is_fixed`: what is proved for
    every function holds for it too, but no table may be picked.
    """

    name: str
    arguments: tuple["Expr", ...] = ()
    is_fixed: bool = False


# `=` and `<` are 1 where their two arguments compare so, and otherwise 0.
INTERPRETED = ("log", "exp", "=", "<")

Expr = Prob | Expectation | Quantity | Number | Sum | Product | Quotient | Addition | Negation | Call

ZERO = Number(Fraction(0))
ONE = Number(Fraction(1))


class Potential(str):
    """A member of an independence statement with a world or a fixed value: as text, `Y_{a}` or `A=a`."""

    variable: str
    world: Events
    value: Value | None

    def __new__(cls, text: str, variable: str, world: Events, value: Value | None) -> "Potential":
        member = super().__new__(cls, text)
        member.variable, member.world, member.value = variable, world, value
        return member

    def __reduce__(self) -> tuple[Any, ...]:
        return Potential, (str(self), self.variable, self.world, self.value)


class Independence(NamedTuple):
    """`x _||_ y | given`, in the graph without the arrows into and out of the cut variables."""

    x: tuple[str, ...]
    y: tuple[str, ...]
    given: tuple[str, ...] = ()
    cut_into: tuple[str, ...] = ()
    cut_out_of: tuple[str, ...] = ()

    @property
    def members(self) -> tuple[str, ...]:
        return self.x + self.y + self.given

    @property
    def is_plain(self) -> bool:
        """Whether every member is a variable's name, and none a `Potential`."""
        return not any(isinstance(member, Potential) for member in self.members)

    def equation(self) -> tuple[Prob, Prob]:
        """The two terms that are equal just when a plain statement holds. Cuts are not considered.

        For any other statement this is one case of several: see `worlds.cases`.
        """
        special = [member for member in self.members if isinstance(member, Potential)]
        taken = {e.value for m in special for e in own_events(Prob(m.world))} | {m.value for m in special}

        def event(member: str) -> Event:
            if not special:
                return generic_event(member)
            full = member if isinstance(member, Potential) else Potential(member, member, (), None)
            symbols = (Symbol(full.variable, "'" * primes) for primes in count())
            taken.add(value := full.value or next(symbol for symbol in symbols if symbol not in taken))
            return Event(full.variable, value, full.world)

        x, y, given = (tuple(map(event, names)) for names in self[:3])
        return Prob(x, y + given), Prob(x, given)


@lru_cache(maxsize=4096)
def generic_event(variable: str) -> Event:
    return Event(variable, Symbol(variable))


def indicator(variable: str, value: Value, actual: Value) -> Prob:
    """`I(A=a)` is `P(a|A)`. Every value has positive probability, so this is always defined."""
    return Prob((Event(variable, value),), (Event(variable, actual),))


def variables_of(events: Iterable[Event]) -> tuple[str, ...]:
    return tuple([event.variable for event in events])


def product(factors: Iterable[Expr]) -> Expr:
    flat: list[Expr] = []
    for factor in factors:
        if type(factor) is Product:
            flat += factor.factors
        else:
            flat.append(factor)
    return Product(tuple(flat)) if len(flat) > 1 else flat[0] if flat else ONE


def addition(terms: Iterable[Expr]) -> Expr:
    flat: list[Expr] = []
    for term in terms:
        flat += term.terms if isinstance(term, Addition) else (term,)
    return Addition(tuple(flat)) if len(flat) > 1 else flat[0] if flat else ZERO


def summed(symbols: Iterable[Symbol], body: Expr) -> Expr:
    bound = tuple(symbols)
    return Sum(bound, body) if bound else body


def number(value: Fraction) -> Expr:
    top = Number(Fraction(abs(value.numerator)))
    size = top if value.denominator == 1 else Quotient(top, Number(Fraction(value.denominator)))
    return Negation(size) if value < 0 else size


def children(expr: Expr) -> tuple[Expr, ...]:
    match expr:  # patterns that capture nothing are several times faster
        case Prob() | Quantity() | Number():
            return ()
        case Product():
            return expr.factors
        case Addition():
            return expr.terms
        case Sum() | Negation() | Expectation():
            return (expr.body,)
        case Quotient():
            return expr.numerator, expr.denominator
        case Call():
            return expr.arguments
        case _:
            assert_never(expr)


def map_children(expr: Expr, change: Callable[[Expr], Expr]) -> Expr:
    match expr:
        case Prob() | Quantity() | Number():
            return expr
        case Product():
            return product(map(change, expr.factors))
        case Addition():
            return addition(map(change, expr.terms))
        case Quotient():
            return Quotient(change(expr.numerator), change(expr.denominator))
        case Sum():
            return Sum(expr.symbols, change(expr.body))
        case Negation():
            return Negation(change(expr.body))
        case Expectation():
            return Expectation(change(expr.body), expr.given, expr.do)
        case Call():
            return Call(expr.name, tuple(map(change, expr.arguments)), expr.is_fixed)
        case _:
            assert_never(expr)


def rewritten(expr: Expr, change: Callable[[Expr], Expr | None]) -> Expr:
    """With each outermost part changed for which `change` gives something."""
    return change(expr) or map_children(expr, lambda part: rewritten(part, change))


def each_term(expr: Expr, change: Callable[[Prob], Expr]) -> Expr:
    return change(expr) if isinstance(expr, Prob) else map_children(expr, lambda c: each_term(c, change))


def walk(expr: Expr) -> Iterator[Expr]:
    """Every node, in reading order."""
    return iter((expr,) if type(expr) is Prob else [expr, *_below(expr)])


@kept
def _below(expr: Expr) -> list[Expr]:
    found, pending = [], list(children(expr)[::-1])
    while pending:
        found.append(node := pending.pop())
        if type(node) is not Prob:
            pending += children(node)[::-1]
    return found


def node_count(expr: Expr) -> int:
    return 1 + len(_below(expr))


def signed_terms(expr: Expr, is_added: bool = True) -> Iterator[tuple[bool, Expr]]:
    """The summands, each with whether it is added or taken away."""
    if isinstance(expr, Addition):
        yield from (part for term in expr.terms for part in signed_terms(term, is_added))
    elif isinstance(expr, Negation):
        yield from signed_terms(expr.body, not is_added)
    else:
        yield is_added, expr


def terms_of(expr: Expr) -> list[Prob]:
    return [expr] if isinstance(expr, Prob) else _terms(expr).copy()


@kept
def _terms(expr: Expr) -> list[Prob]:
    return [node for node in walk(expr) if isinstance(node, Prob)]


def own_events(node: Expr) -> list[Event]:
    """The events written in the node itself, with those in their subscripts."""
    if type(node) is Prob:
        events = [*node.outcomes, *node.do, *node.given]
    elif type(node) is Quantity and not isinstance(node.value, Constant):
        events = [Event(node.value.variable, node.value)]
    elif type(node) is Expectation:
        events = [*node.do, *node.given]
    else:
        return []
    for event in events:  # grows as subscripts are found
        if event.world:
            events += event.world
        if isinstance(event.value, Outcome):
            events += event.value.world
    return events


def events_in(*expressions: Expr) -> list[Event]:
    """Every event written anywhere in the expressions, in reading order."""
    return [event for expr in expressions for event in _events(expr)]


@kept
def _events(expr: Expr) -> list[Event]:
    return [event for node in walk(expr) for event in own_events(node)]


def variables_in(*expressions: Expr) -> list[str]:
    """The variables mentioned, in order of appearance."""
    return list({name: None for expr in expressions for name in _variables(expr)})


@kept
def _variables(expr: Expr) -> dict[str, None]:
    groups = (node.symbols if isinstance(node, Sum) else own_events(node) for node in walk(expr))
    return {part.variable: None for group in groups for part in group}


def is_counterfactual(*expressions: Expr) -> bool:
    """Whether any variable has a subscript that names a world."""
    return any(map(_is_counterfactual, expressions))


@kept
def _is_counterfactual(expr: Expr) -> bool:
    return any(world or (isinstance(value, Outcome) and value.world) for _, value, world in _events(expr))


def has_terms(expr: Expr) -> bool:
    """Whether the expression is more than arithmetic: it has a variable, a function or a constant."""
    if _variables(expr):
        return True
    return any(isinstance(node, Call) and node.name not in INTERPRETED for node in walk(expr))


def is_causal(*expressions: Expr) -> bool:
    """Whether there is an intervention anywhere, after `do` or as a subscript."""
    return any(map(_is_causal, expressions))


@kept
def _is_causal(expr: Expr) -> bool:
    return any(isinstance(n, (Prob, Expectation)) and n.do for n in walk(expr)) or is_counterfactual(expr)
