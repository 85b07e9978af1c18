"""The names inside terms and under sums, resolved to variables and their values."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple, cast

from lark import Token

from symcausal.base import limits
from symcausal.base.errors import InputError, Place, listing
from symcausal.base.parsing import Node, place_of, unquoted
from symcausal.base.source import Excerpt, excerpt
from symcausal.expr.domains import BINARY, Domains
from symcausal.expr.names import Names, fold
from symcausal.expr.nodes import Constant, Event, Events, Outcome, Symbol, Value
from symcausal.expr.values import TRUTH, numeral


class Scope(NamedTuple):
    """Where a name stands."""

    depth: int = 0
    bound: frozenset[Symbol] = frozenset()
    aliases: Mapping[str, Symbol] = {}  # summed names that aren't a variable's, as in sum_i P(X=i)
    in_mean: bool = False  # inside E[...] a capital is the random variable itself
    small_is_random: bool = False  # as in E[y|x]

    def deeper(self) -> "Scope":
        return Scope(self.depth + 1, *self[1:])


def subtrees(node: Node) -> list[Node]:
    return [child for child in node.children if not isinstance(child, Token)]


def split_marks(token: str) -> tuple[str, str]:
    """A name token as its spelling, and its primes and stars."""
    if token.isalnum():
        return str(token), ""
    spelling = token.replace("^{*}", "*").replace("^*", "*") if token[-1] != '"' else token
    stem = spelling.rstrip("'*")
    return unquoted(stem), spelling[len(stem) :]


class EventReader:
    def __init__(self, names: Names, domains: Domains) -> None:
        self.names = names
        self.domains = domains
        self.text: Excerpt = excerpt("")
        self.negated: dict[str, Constant] = {}  # each variable written with ~, and its true value
        self.in_terms: set[str] = set()
        self._words: dict[tuple[str, str], Constant] = {}

    def place(self, token: Token) -> Place:
        return place_of(token, self.text)

    def symbol(self, token: Token, scope: Scope) -> Symbol:
        try:
            return scope.aliases.get(token) or self.names.symbol(*split_marks(token))
        except InputError as error:
            raise error.at(self.place(token)) from None

    def events(self, node: Node, scope: Scope) -> Events:
        return tuple([self.event(part, scope) for part in node.children])

    def conditions(self, nodes: Sequence[Node], scope: Scope) -> tuple[Events, Events]:
        """What is observed and what is set, after the bar."""
        given: list[Event] = []
        do: list[Event] = []
        for part in nodes[0].children if nodes else ():
            if isinstance(part, Token) or part.data != "intervention":
                given.append(self.event(part, scope))
            else:
                do += self._settings(cast(Node, part.children[0]), scope, do, in_subscript=False)
        return tuple(given), tuple(do)

    def world(self, nodes: Sequence[Node], scope: Scope) -> Events:
        if not nodes:
            return ()
        if scope.depth > limits.NESTING:
            raise InputError(f"nested more than {limits.NESTING} deep")
        # Subscripts take several frames of every later recursion.
        inner = scope._replace(depth=scope.depth + 10, in_mean=False)
        return self._settings(cast(Node, nodes[0].children[0]), inner, (), in_subscript=True)

    def _settings(self, node: Node, scope: Scope, earlier: Sequence[Event], in_subscript: bool) -> Events:
        seen = {event.variable for event in earlier}
        settings = []
        for part in node.children:
            event, token = self.event(part, scope), _name_token(part)
            if event.variable in seen:
                raise InputError(f"{event.variable} is set twice", self.place(token))
            seen.add(event.variable)
            if event.world:
                if not in_subscript or not isinstance(event.value, Symbol):
                    advice = "write a nested counterfactual like Y_{x,M_{x'}}"
                    raise InputError("an intervention can't have this subscript", self.place(token), advice)
                event = Event(event.variable, Outcome(event.variable, event.world))
            settings.append(event)
        return tuple(settings)

    def event(self, part: Token | Node, scope: Scope) -> Event:
        token = _name_token(part)
        symbol = self.symbol(token, scope)
        variable = symbol.variable
        if token in scope.aliases and (namesake := self._namesake(token)) not in (None, variable):
            message = f"{token} stands for values of both {variable} and {namesake}"
            raise InputError(message, self.place(token), f"write {variable}={token}, or rename it")
        self.in_terms.add(variable)
        world = () if isinstance(part, Token) else self.world(subtrees(part), scope)
        if isinstance(part, Token) or part.data == "event":
            if scope.in_mean and not symbol.mark and token != token.lower():
                return Event(variable, Outcome(variable, world), world)
            return Event(variable, symbol, world)
        if symbol.mark:
            raise InputError(f"{token} is a value of {variable}, not a variable", self.place(token))
        last = _name_token(part) if part.data == "negated" else cast(Token, part.children[-1])
        try:
            value = self._false(variable) if part.data == "negated" else self.value(variable, last, scope)
        except InputError as error:
            raise error.at(self.place(last)) from None
        return Event(variable, value, world)

    def _namesake(self, token: Token) -> str | None:
        """The variable that a summed name would be a value of, were it not given to another."""
        spelling = split_marks(token)[0]
        capital = spelling.capitalize()
        is_written = self.names.is_open and re.search(rf"\b{re.escape(capital)}\b(?![(\[])", self.text.text)
        return self.names.find(spelling) or (capital if is_written and capital != spelling else None)

    def _false(self, variable: str) -> Constant:
        values = self.domains.of(variable) or BINARY
        false = [value for value in values if TRUTH.get(fold(value.text)) == 0]
        if len(values) != 2 or len(false) != 1:
            raise InputError(f"~{variable} needs a true and a false value, and {self._has(variable)}")
        self.negated[variable] = values[1 - values.index(false[0])]
        return false[0]

    def _has(self, variable: str) -> str:
        return f"{variable} takes {listing([value.text for value in self.domains.of(variable) or ()])}"

    def value(self, variable: str, token: Token, scope: Scope) -> Value:
        declared = self.domains.of(variable)
        if token.type == "VALUE":
            constant = numeral(token)
        else:
            spelling, marks = split_marks(token)
            alias = scope.aliases.get(token)
            if alias is not None and alias.variable == variable:
                return alias
            constant = Constant(spelling + marks)
            if constant not in (declared or ()):
                matches = [value for value in declared or () if fold(value.text) == fold(constant.text)]
                symbol = None if matches else self.names.value_of(variable, spelling, marks)
                if symbol is not None:
                    return symbol
                if declared is None and not spelling.islower() and spelling in self.names.variables:
                    advice = f"write a value small, or declare values {variable}: {spelling}, ..."
                    raise InputError(f"{spelling} is a variable, not a value of {variable}", advice=advice)
                constant = self._words.setdefault((variable, fold(constant.text)), constant)
                constant = matches[0] if len(matches) == 1 else constant
        if declared is not None and constant not in declared:
            raise InputError(f"{variable} has no value {constant.text}", advice=self._has(variable))
        return constant

    def require_numbers(self, variable: str, token: Token) -> None:
        if any(value.number is None for value in self.domains.of(variable) or ()):
            raise InputError(f"{token} is used as a number, but {self._has(variable)}", self.place(token))

    def binders(self, binders: Token | Node, body: Node) -> tuple[list[Symbol], dict[str, Symbol]]:
        """The symbols under a sum sign, and the stand-ins for those not named after their variable."""
        assigned: dict[str, dict[str, None]] = {}
        if "=" in self.text.text:
            for node in body.find_data("assignment"):
                assigned.setdefault(str(node.children[-1]), {})[str(node.children[0])] = None
        symbols: list[Symbol] = []
        aliases: dict[str, Symbol] = {}
        for part in [binders] if isinstance(binders, Token) else binders.children:
            token = part if isinstance(part, Token) else cast(Token, part.children[-1])
            if not isinstance(part, Token) and (part.data != "assignment" or part.children[1] != token):
                raise InputError("a sum runs over names", self.place(_name_token(part)), "write sum_<z1,z2>")
            if token.type == "VALUE":
                raise InputError("a sum runs over every value", self.place(token), "write sum_<z>")
            owners = [*assigned.get(token, ()), *([] if isinstance(part, Token) else [_name_token(part)])]
            try:
                symbol = self._bound_symbol(token, owners)
            except InputError as error:
                raise error.at(self.place(token)) from None
            if symbol in symbols:
                raise InputError(f"the sum names {token} twice", self.place(token))
            if symbol.mark.startswith("#"):
                aliases[str(token)] = symbol
            symbols.append(symbol)
        return symbols, aliases

    def _bound_symbol(self, token: Token, owners: Sequence[str]) -> Symbol:
        spelling, marks = split_marks(token)
        variables = list(dict.fromkeys(self.names.variable(split_marks(owner)[0]) for owner in owners))
        if not variables:
            return self.names.symbol(spelling, marks)
        if len(variables) > 1:
            raise InputError(f"{token} stands for values of both {variables[0]} and {variables[1]}")
        return self.names.value_of(variables[0], spelling, marks) or Symbol(variables[0], f"#{token}")


def _name_token(part: Token | Node) -> Token:
    return part if isinstance(part, Token) else cast(Token, part.children[0])
