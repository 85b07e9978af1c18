"""Expressions as plain text. The LaTeX printer inherits where the brackets go."""

import re
from decimal import Decimal
from typing import assert_never

from symcausal.expr.binding import unshadow
from symcausal.expr.definitions import with_names
from symcausal.expr.names import Names, fold, quoted
from symcausal.expr.nodes import (
    Addition,
    Call,
    Constant,
    Event,
    Events,
    Expectation,
    Expr,
    Independence,
    Negation,
    Number,
    Outcome,
    Potential,
    Prob,
    Product,
    Quantity,
    Quotient,
    Sum,
    Symbol,
    Value,
    children,
    variables_of,
    walk,
)
from symcausal.expr.policies import Policy, policy_named

_TAKES_ANY_STYLE = re.compile(r"(?!(\\mathrm\{)?(?i:[pefi]|pr|prob|do|sum)\}?'*$)(\w+|\\mathrm\{\w+\})'*")
# Arithmetic or a range in a subscript can't be taken for a world.
_INDEXED = re.compile(r"[^\W\d_]+_\{[^\W_]+([-+:][^\W_]+)+\}")


def is_fraction(expr: Expr) -> bool:
    return isinstance(expr, Quotient) and all(
        isinstance(p, Number) for p in (expr.numerator, expr.denominator)
    )


def _is_number(value: Value) -> bool:
    return isinstance(value, Constant) and value.number is not None


def _mixes_values_and_variables(body: Expr) -> bool:
    return any(
        isinstance(node, Prob | Expectation | Call)
        or (isinstance(node, Quantity) and isinstance(node.value, Symbol))
        for node in walk(body)
    )


class Printer:
    comma = ","
    bar = "|"
    times = " * "
    beside = " "
    independent = " _||_ "
    do = "do"
    mean = "E"
    bracketed_factors: tuple[type, ...] = (Addition, Negation, Quotient)

    def __init__(self, names: Names | None = None) -> None:
        self.names = names or Names()
        self.style = self.names.style
        self._has_capitals = False  # inside a mean in which a small letter would be taken for a value

    def __call__(self, expr: Expr) -> str:
        expr = self._without_lookalikes(unshadow(expr))
        return self.node(with_names(expr, self.names.definitions) if self.names.definitions else expr)

    def _without_lookalikes(self, expr: Expr) -> Expr:
        """A sum gets another name for a value that would be read as a variable's."""
        taken: list[Expr] = []
        while found := [
            Quantity(symbol)
            for node in walk(expr)
            if isinstance(node, Sum)
            for symbol in node.symbols
            if self.names.is_lookalike(symbol)
        ]:
            taken += found
            expr = children(unshadow(Call("", (*taken, expr))))[-1]  # no sum binds a name that is free
        return expr

    @property
    def indicator(self) -> str:
        return "1" if self.names.find("I") else "I"

    def node(self, expr: Expr) -> str:
        match expr:
            case Prob((Event(_, Symbol() | Constant() as value),), (Event(_, Outcome() as actual),)) if (
                expr.is_indicator
            ):
                return f"{self.indicator}({self.value(actual)}={self.value(value)})"
            case Prob(outcomes, given, do):
                return f"P({self.events(outcomes)}{self.conditions(do, given)})"
            case Expectation(body, given, do):
                outside = self._has_capitals
                self._has_capitals = outside or _mixes_values_and_variables(body)
                text = self.node(body) + self.conditions(do, given)
                self._has_capitals = outside
                return self.expectation(text, body)
            case Quantity(value):
                text = self.value(value)
                return self.bracket(text, expr) if text.endswith("*") else text
            case Number(value, places):
                return f"{Decimal((0, Decimal(int(value * 10**places)).as_tuple().digits, -places)):f}"
            case Sum(symbols, body):
                return f"{self.sum_sign(symbols)} {self.inside(body, (Addition, Negation))}"
            case Product(factors):
                return "".join(self.factors(factors))
            case Quotient():
                return self.quotient(expr)
            case Addition(terms):
                return " ".join(self.summands(terms))
            case Negation(body):
                return f"-{self.inside(body, (Addition, Negation))}"
            case Call():
                return self.call(expr)
            case _:
                assert_never(expr)

    def chance(self, policy: Policy, arguments: tuple[Expr, ...]) -> str:
        """`pi(t|c)`, or for a rule `I(t=g(c))`."""
        treatment, *inputs = (
            self.event(Event(name, item.value))
            if isinstance(item, Quantity)
            else f"{self.name(name)}={self.node(item)}"
            for name, item in zip((policy.treatment, *policy.inputs), arguments, strict=True)
        )
        name, read = self.name(policy.name).replace("π", "pi"), self.comma.join(inputs)
        if policy.is_rule:
            return f"{self.indicator}({self.node(arguments[0])}={name}({read}))"
        return f"{name}({treatment}{self.bar * bool(read)}{read})"

    def call(self, call: Call) -> str:
        if policy := policy_named(call.name):
            return self.chance(policy, call.arguments)
        arguments = [self.node(argument) for argument in call.arguments]
        if call.name in ("!", "^"):
            return f"({arguments[0]}){call.name}" + "".join(f"{{{exponent}}}" for exponent in arguments[1:])
        if call.name in ("=", "<"):
            return f"{self.indicator}({f' {call.name} '.join(arguments)})"
        return f"{call.name}({self.comma.join(arguments)})" if arguments else call.name

    def expectation(self, text: str, body: Expr) -> str:
        return f"{self.mean}[{text}]"

    def inside(self, expr: Expr, bracketed: tuple[type, ...]) -> str:
        text = self.node(expr)
        return self.bracket(text, expr) if isinstance(expr, bracketed) else text

    def bracket(self, text: str, expr: Expr) -> str:
        return f"({text})"

    def factors(self, factors: tuple[Expr, ...]) -> list[str]:
        """Each factor, after the sign that joins it to the one before."""
        parts = []
        for position, factor in enumerate(factors):
            is_last = position == len(factors) - 1
            text = self.inside(factor, self.bracketed_factors + (() if is_last else (Sum,)))
            if position:
                # Numerals would run together, and `p (..)` would read as a probability.
                numeric = isinstance(factor, Number) or is_fraction(factor) or text.startswith("1(")
                numeric = numeric or (isinstance(factor, Quantity) and _is_number(factor.value))
                opens = isinstance(factors[position - 1], Quantity) and text.startswith(
                    ("(", r"\left", r"\big", r"\frac")
                )
                text = (self.times if numeric or opens else self.beside) + text
            parts.append(text)
        return parts

    def summands(self, terms: tuple[Expr, ...]) -> list[str]:
        parts = []
        bodies = [term.body if isinstance(term, Negation) else term for term in terms]
        for position, (body, following) in enumerate(zip(bodies, [*bodies[1:], None], strict=True)):
            negative, text = isinstance(terms[position], Negation), self.summand(body, following)
            parts.append(
                f"{'-' if negative else '+'} {text}" if position else f"-{text}" if negative else text
            )
        return parts

    def summand(self, term: Expr, following: Expr | None) -> str:
        return self.inside(term, (Addition, Negation))

    def quotient(self, expr: Quotient) -> str:
        compound = (Addition, Negation, Quotient, Product, Sum)
        slash = "/" if is_fraction(expr) else " / "
        return self.inside(expr.numerator, compound) + slash + self.inside(expr.denominator, compound)

    def sum_sign(self, symbols: tuple[Symbol, ...]) -> str:
        return f"sum_<{self.bound(symbols)}>"

    def bound(self, symbols: tuple[Symbol, ...]) -> str:
        return self.events(tuple(Event(symbol.variable, symbol) for symbol in symbols))

    def conditions(self, do: Events, given: Events) -> str:
        parts = [f"{self.do}({self.events(do)})"] if do else []
        parts += map(self.event, given)
        return self.bar + self.comma.join(parts) if parts else ""

    def events(self, events: Events) -> str:
        return self.comma.join(map(self.event, events))

    def event(self, event: Event) -> str:
        variable, value, world = event
        is_applied = world and self.style == "parentheses" and self.names.implied_treatments is not frozenset
        if isinstance(value, Symbol) and self.stands_alone(value) and not is_applied:
            return self.in_world(self.symbol(value), variable, world)
        if isinstance(value, Outcome):
            return self.value(value)
        return f"{self.in_world(self.name(variable), variable, world)}={self.value(value)}"

    def stands_alone(self, symbol: Symbol) -> bool:
        return self.names.stands_alone(symbol)

    def in_world(self, text: str, variable: str, world: Events) -> str:
        if not world:
            return text
        style = self.style_for(text, variable, world)
        if style == "parentheses":
            is_implied = self.is_implied(variable, world)
            settings = (
                self.value(each.value) if is_implied and _is_number(each.value) else self.event(each)
                for each in world
            )
            return f"{text}({self.comma.join(settings)})"
        if style == "superscript" and not text.endswith(("'", "*")):
            # Unnamed, `y^{c}` would be a complement, and `Y^{treat}` another variable.
            first = world[0].variable.rstrip("0123456789_")
            is_unclear = len(first) > 1 or "_" in text or (first in "Cc" and not world[1:])
            return f"{text}^{{{self.named(world) if is_unclear else self.events(world)}}}"
        return self.subscripted(text, self.events(world))

    def named(self, world: Events) -> str:
        """The settings, with the name of the first treatment."""
        settings = self.events(world)
        is_named = "=" in self.event(world[0]) or not isinstance(world[0].value, Symbol)
        return settings if is_named else f"{self.name(world[0].variable)}={settings}"

    def style_for(self, text: str, variable: str, world: Events) -> str:
        # Only a short name that isn't an operator's reads back from the other styles.
        style = self.style if _TAKES_ANY_STYLE.fullmatch(text) else "pearl"
        if style == "pearl" and self.names.is_open and _TAKES_ANY_STYLE.fullmatch(text.partition("_")[0]):
            return "parentheses" if "_" in text else style  # two subscripts in a row are hard to read
        return style

    def is_implied(self, variable: str, world: Events) -> bool:
        return (variable, variables_of(world)) in self.names.implied_treatments()

    def subscripted(self, text: str, subscript: str) -> str:
        return f"{text}_{{{subscript}}}"

    def value(self, value: Value) -> str:
        match value:
            case Symbol():
                return self.symbol(value)
            case Constant(text):
                return text if value.number is not None else self.word(text)
            case Outcome(variable, world):
                is_small = self._has_capitals and variable == self.names.small(variable) == variable.lower()
                capital = variable[0].upper() + variable[1:]
                is_same = is_small and not self.names.has_twin(variable) and fold(capital) == fold(variable)
                return self.in_world(self.name(capital if is_same else variable), variable, world)

    def symbol(self, symbol: Symbol) -> str:
        index = symbol.mark.rstrip("'*")
        spelling = index[1:] if index.startswith("=") else self.names.small(symbol.variable) + index
        return self.name(spelling) + self.primes(symbol.mark[len(index) :])

    def primes(self, marks: str) -> str:
        return marks

    def name(self, name: str) -> str:
        return name if _INDEXED.fullmatch(name) else quoted(name)

    def word(self, text: str) -> str:
        return quoted(text)

    def variables(self, names: tuple[str, ...]) -> str:
        return ", ".join(map(self.member, names))

    def member(self, member: str) -> str:
        if not isinstance(member, Potential):
            return self.name(member)
        text = self.value(Outcome(member.variable, member.world))
        return text if member.value is None else f"{text}={self.value(member.value)}"

    def independence(self, claim: Independence) -> str:
        given = f" {self.bar.strip()} {self.variables(claim.given)}" if claim.given else ""
        return self.variables(claim.x) + self.independent + self.variables(claim.y) + given


plain = Printer()


def describe(claim: Independence) -> str:
    """An independence with its cut graph, in words."""
    cuts = [
        f"{direction} {plain.variables(names)}"
        for direction, names in (("into", claim.cut_into), ("out of", claim.cut_out_of))
        if names
    ]
    return plain.independence(claim) + (f" once the arrows {' and '.join(cuts)} are removed" if cuts else "")
