"""Text to expression trees: every name is resolved here, and every sum finds the symbols it binds."""

import re
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple, cast

from lark import Token

from symcausal.base import limits
from symcausal.base.errors import InputError
from symcausal.base.parsing import Node, Unparsable, parse, unquoted
from symcausal.base.source import Excerpt
from symcausal.expr.binding import all_symbols, fresh_symbol, substitute, unshadow
from symcausal.expr.domains import BINARY, Domains
from symcausal.expr.names import Names
from symcausal.expr.nodes import (
    ONE,
    Expectation,
    Expr,
    Negation,
    Number,
    Outcome,
    Prob,
    Quantity,
    Quotient,
    Sum,
    Symbol,
    Value,
    addition,
    children,
    indicator,
    product,
    walk,
)
from symcausal.kernel.setting import Setting
from symcausal.read import struck
from symcausal.read.events import EventReader, Scope, split_marks, subtrees
from symcausal.read.functions import Function, average
from symcausal.read.idioms import MAY_HAVE_IDIOMS, with_plain_arithmetic, without_idioms
from symcausal.read.independence import signatures_in
from symcausal.read.integrals import with_sums
from symcausal.read.latex import plain_spelling
from symcausal.read.laws import Laws
from symcausal.read.notation import standard_spelling
from symcausal.read.ranges import Ranges, with_whole_sums, without_indices
from symcausal.read.treatments import Nearby, Treatments
from symcausal.read.unsupported import unsupported

_RELATIONS = {"=": "=", "==": "=", "!=": "!=", "=/=": "!=", "≈": "≈", "~=": "≈"}
_DEFINITION = re.compile(r"\s*([^\W\d_]\w*'*)\s*:?=")
_FUNCTION = re.compile(
    r"\s*(?!(?:Pr|Prob|pr|P|E)\b|p\s*\([^()]*\)\s*=\s*[0-9.])"  # not a probability
    r"([^\W\d_][\w{}]*'*)\s*\(([\w{}',\s]+)\)\s*:?="
)
_EXAMPLE = "write expressions like sum_<z> P(y|do(x),z) P(z)"


def defines_function(text: Excerpt) -> bool:
    """Whether what follows `let` is like `e(W) = ...`."""
    return _FUNCTION.match(plain_spelling(text).text) is not None


class Side(NamedTuple):
    """One expression of a row, after the relation (`=`, `!=`, `≈` or none) that joins it to the last."""

    relation: str
    expr: Expr
    text: Excerpt
    uses_definition: bool


class ExpressionReader:
    """Reads the expressions of one problem, which share variables, values and `let` names."""

    def __init__(self, names: Names, domains: Domains | None = None) -> None:
        self.names = names
        self.definitions: dict[str, Expr] = {}
        self.functions: dict[str, Function] = {}
        self.treatments = Treatments(names)
        self.read_with: Sequence[str] = ()  # other text that may say which treatment Y(1) sets
        self.events = EventReader(names, domains or Domains())
        self.laws = Laws(names)
        self._ranges: Ranges = {}
        self._nodes = 0
        self._used_definition = False
        self._bare: list[tuple[Token, str]] = []

    def use(self, setting: Setting) -> None:
        """Let the graph and the assumptions say which treatment `Y(1)` sets."""
        self.treatments.graph = setting.graph
        self.treatments.signatures.update(dict.fromkeys(signatures_in(setting.potential)))

    def expression(self, text: Excerpt) -> Expr:
        if "cancel" in text.text and struck.OPEN in plain_spelling(text).text:
            advice = "leave the condition out, or write it plainly"
            raise InputError("a struck-out condition has a meaning only in a chain", text.place(), advice)
        first, *others = self.row(text)
        if first.relation or others:
            place = (others[0] if others else first).text.place()
            raise InputError("expected one expression, found an equation", place)
        return first.expr

    @staticmethod
    def defined_by(text: Excerpt) -> str | None:
        """The name that `define` would give a meaning to."""
        plain = plain_spelling(text).text
        match = _FUNCTION.match(plain) or _DEFINITION.match(plain)
        return match and unquoted(match[1])

    def define(self, text: Excerpt) -> None:
        """Read `Q = ...` or `e(W) = ...`, as it follows `let`."""
        text = plain_spelling(text)
        if function := _FUNCTION.match(text.text):
            self._define_function(
                unquoted(function[1]), text.part(*function.span(2)), text.part(function.end())
            )
            return
        match = _DEFINITION.match(text.text)
        if match is None:
            raise InputError("let gives a name to an expression", text.place(), "write let Q = P(y|do(x))")
        self.definitions[match[1]] = self.expression(text.part(match.end()))

    def _define_function(self, name: str, parameters: Excerpt, body: Excerpt) -> None:
        try:
            symbols = [
                self.names.symbol(*split_marks(own)) for own in re.findall(r"[^\s,]+", parameters.text)
            ]
        except InputError as error:
            raise error.at(parameters.place()) from None
        if not symbols or len(set(symbols)) < len(symbols):
            raise InputError("a function has one or more parameters, all different", parameters.place())
        self.events.in_terms.update(symbol.variable for symbol in symbols)
        self.functions[name] = Function(tuple(symbols), self.expression(body))

    def row(self, text: Excerpt) -> list[Side]:
        """The expressions of `a = b = c`, which may also begin with a relation."""
        if len(text.text) > limits.EXPRESSION_CHARACTERS:
            raise InputError(f"longer than {limits.EXPRESSION_CHARACTERS:,} characters", text.place())
        text = with_plain_arithmetic(struck.without_struck_conditions(plain_spelling(text)), self.names)
        text = with_sums(self._respelled(text), self.names)
        nearby = Nearby(text, self.read_with)
        self.events.text = text = standard_spelling(
            text, self.treatments, nearby, self.definitions, self.functions
        )
        self._bare = []
        try:
            parts = parse("expression", "row", text, "expression", _EXAMPLE).children
        except Unparsable as error:
            raise unsupported(text) or error from None
        sides = []
        for position, part in enumerate(parts):
            if isinstance(part, Token):
                continue
            before = cast(Token, parts[position - 1]) if position else None
            start = before.end_pos if before else 0
            end = cast(Token, parts[position + 1]).start_pos if position + 1 < len(parts) else None
            own_text = text.part(start or 0, end).stripped()
            self._nodes, self._used_definition = 0, False
            try:
                expr = self._node(part, Scope())
                if _depth(expr) > limits.NESTING:
                    raise InputError(f"nested more than {limits.NESTING} deep")
            except InputError as error:
                raise error.at(own_text.place()) from None
            relation = _RELATIONS[before] if before else ""
            sides.append(Side(relation, unshadow(expr), own_text, self._used_definition))
        self._refuse_stray_words()
        return sides

    def _respelled(self, text: Excerpt) -> Excerpt:
        if not MAY_HAVE_IDIOMS.search(text.text):
            return text
        text = without_idioms(text, self.names, self.read_with)
        if not self.read_with:
            self.laws.notice([text.text])
        text = without_indices(self.laws.respelled(text), self.names, self.read_with)
        return with_whole_sums(text, self.names, self.events.domains, self._ranges)

    def with_negations(self, expressions: Sequence[Expr]) -> tuple[list[Expr], Domains]:
        """Where `~S` was written, S is two-valued, and a free `S` beside it means that S is true."""
        negated, self.events.negated = self.events.negated, {}
        domains, ranges, self._ranges = self.events.domains, self._ranges, {}
        if ranges:
            domains = Domains({**ranges, **domains.declared}, domains.binary)
        if not negated:
            return list(expressions), domains
        true: dict[Symbol, Value] = {Symbol(name): value for name, value in negated.items()}
        domains = domains.with_two_valued(name for name in negated if negated[name] == BINARY[1])
        return [substitute(expr, true) for expr in expressions], domains

    def _refuse_stray_words(self) -> None:
        # With no graph any word could be a value, so prose or a mistyped name would be judged as one.
        for token, variable in self._bare:
            if variable not in self.events.in_terms:
                advice = f"define it with let {token} = ..., or use it inside P(...)"
                raise InputError(f"{token} is not defined", self.events.place(token), advice)

    def _count(self, nodes: int) -> None:
        self._nodes += nodes
        if self._nodes > limits.EXPRESSION_NODES:
            raise InputError(f"the expression expands to more than {limits.EXPRESSION_NODES:,} parts")

    def _node(self, node: Node, scope: Scope) -> Expr:
        self._count(1)
        if scope.depth > limits.NESTING:
            raise InputError(f"nested more than {limits.NESTING} deep")
        scope = scope.deeper()
        parts = node.children
        match node.data:
            case "probability":
                return self._term(cast(Node, parts[1]), scope)
            case "average":
                return self._average(cast(Node, parts[0]), cast(Node, parts[1]), scope)
            case "indicator":
                return product(self._indicator(own, scope) for own in cast(Node, parts[0]).children)
            case "call":
                return self._call(cast(Token, parts[0]), parts[1:], scope)
            case "expectation":
                body, *conditions = subtrees(cast(Node, parts[1]))
                inside = self._node(
                    body, scope._replace(in_mean=True, small_is_random=not _has_capital(body))
                )
                return Expectation(inside, *self.events.conditions(conditions, scope))
            case "bare":
                return self._bare_name(cast(Token, parts[0]), subtrees(node), scope)
            case "number":
                digits = cast(Token, parts[0])
                if len(digits) > limits.NUMBER_DIGITS:
                    raise InputError(f"more than {limits.NUMBER_DIGITS:,} digits", self.events.place(digits))
                number = Number(Fraction(digits), len(digits.partition(".")[2]))
                self._count(_size(number))
                return number
            case "power":
                return self._power(self._node(cast(Node, parts[0]), scope), cast(Token, parts[1]))
            case "summation":
                return self._summation(parts[1], cast(Node, parts[2]), scope)
            case "product":
                return self._product(parts, scope)
            case _:
                terms = []
                for before, part in zip([None, *parts], parts, strict=False):
                    if not isinstance(part, Token):
                        term = self._node(part, scope)
                        terms.append(Negation(term) if before == "-" else term)
                return addition(terms)

    def _term(self, node: Node, scope: Scope) -> Prob:
        outcomes, *conditions = subtrees(node)
        return Prob(self.events.events(outcomes, scope), *self.events.conditions(conditions, scope))

    def _average(self, over: Node, mean: Node, scope: Scope) -> Expr:
        body, *conditions = subtrees(mean) if mean.data == "mean" else [mean]
        named, *own_conditions = subtrees(over)
        given, do = self.events.conditions(own_conditions or conditions, scope)
        term = Prob(self.events.events(named, scope._replace(in_mean=False)), given, do)
        bound = scope.bound.union(event.value for event in term.outcomes if isinstance(event.value, Symbol))
        inside = self._node(body, scope._replace(bound=bound, in_mean=True, small_is_random=False))
        return average(term, inside, is_outermost=not scope.in_mean)

    def _indicator(self, part: Token | Node, scope: Scope) -> Expr:
        variable, value, world = self.events.event(part, scope)
        if isinstance(part, Token) or part.data != "assignment":
            raise InputError("an indicator names a variable and its value", advice="write I(A=a)")
        token = cast(Token, part.children[0])
        if scope.in_mean:
            return indicator(variable, value, Outcome(variable, world))
        if world or token != token.lower():
            raise InputError(f"an indicator of {token} belongs inside E[...]", self.events.place(token))
        return indicator(variable, value, Symbol(variable))

    def _call(self, name: Token, arguments: Sequence[Token | Node], scope: Scope) -> Expr:
        function = self.functions["".join(split_marks(name))]
        variables = [parameter.variable for parameter in function.parameters]
        misfit = InputError(f"{name} takes values of {', '.join(variables)}", self.events.place(name))
        if len(arguments) != len(variables):
            raise misfit
        values = []
        try:
            for variable, argument in zip(variables, arguments, strict=True):
                if isinstance(argument, Token) and argument.type == "VALUE":
                    values.append(self.events.value(variable, argument, scope))
                elif (event := self.events.event(argument, scope)).variable == variable:
                    values.append(event.value)
                    if event.world and not isinstance(event.value, Outcome):
                        raise misfit
                else:
                    raise misfit
            self._count(_size(function.body))
            self._used_definition = True
            return function.at(values)
        except InputError as error:
            raise error.at(self.events.place(name)) from None

    def _product(self, parts: Sequence[Token | Node], scope: Scope) -> Expr:
        factors: list[Expr] = []
        for before, part in zip([None, *parts], parts, strict=False):
            if isinstance(part, Token):
                continue
            factor = self._node(part, scope)
            if part.data == "number" and isinstance(before, type(part)) and before.data == "number":
                first, second = (cast(Token, own.children[0]) for own in (before, part))
                if not self.events.text.text[first.end_pos : second.start_pos].strip():
                    advice = "write * between them to multiply"
                    raise InputError("two numbers in a row", self.events.place(second), advice)
            if isinstance(before, Token) and before == "/":
                factors = [Quotient(product(factors), factor)]
            else:
                factors.append(factor)
        return product(factors)

    def _power(self, base: Expr, exponent: Token) -> Expr:
        digits = re.sub(r"[^0-9]", "", exponent)
        if len(digits) > 3 or not 1 <= int(digits) <= limits.EXPONENT:
            raise InputError(
                f"an exponent is from 1 to {limits.EXPONENT} in size", self.events.place(exponent)
            )
        self._count(int(digits) * _size(base))
        power = product([base] * int(digits))
        return Quotient(ONE, power) if "-" in exponent else power

    def _summation(self, binders: Token | Node, body: Node, scope: Scope) -> Expr:
        symbols, aliases = self.events.binders(binders, body)
        inner = scope._replace(bound=scope.bound.union(symbols), aliases={**scope.aliases, **aliases})
        expr = self._node(body, inner)
        # `sum_i P(X=i)` sums over a value of X, which gets an ordinary name once those in use are known.
        for alias in aliases.values():
            ordinary = fresh_symbol(alias.variable, {*all_symbols(expr), *symbols})
            expr = substitute(expr, {alias: ordinary})
            symbols[symbols.index(alias)] = ordinary
        return Sum(tuple(symbols), expr)

    def _bare_name(self, token: Token, world: list[Node], scope: Scope) -> Expr:
        spelling, marks = split_marks(token)
        definition = self.definitions.get(spelling + marks)
        if definition is not None and not world:
            self._count(_size(definition))
            self._used_definition = True
            return definition
        try:
            symbol = self.events.symbol(token, scope)
        except InputError as error:
            if not scope.in_mean and self.events.text.text[token.end_pos :].lstrip().startswith("="):
                error.advice = f"to give an expression a name, write let {token} = ..."
            raise
        is_random = not symbol.mark and (
            spelling != spelling.lower() or (scope.small_is_random and symbol not in scope.bound)
        )
        if scope.in_mean and (is_random or world):
            self.events.in_terms.add(symbol.variable)
            return Quantity(Outcome(symbol.variable, self.events.world(world, scope)))
        if world:
            raise InputError(
                f"{token} with a subscript belongs inside P(...) or E[...]", self.events.place(token)
            )
        if self.names.is_open and symbol not in scope.bound:
            self._bare.append((token, symbol.variable))
        self.events.require_numbers(symbol.variable, token)
        return Quantity(symbol)


def _has_capital(body: Node) -> bool:
    names = [node.children[0] for node in body.find_data("bare")]
    names += [own for node in body.find_data("call") for own in node.children[1:] if isinstance(own, Token)]
    return any(str(name) != str(name).lower() for name in names) or any(body.find_data("indicator"))


def _size(expr: Expr) -> int:
    """Numbers count by their length, since multiplying them takes time that grows with its square."""
    lengths = (own.value.as_integer_ratio() if isinstance(own, Number) else () for own in walk(expr))
    return sum(1 + sum(part.bit_length() for part in own) for own in lengths)


def _depth(expr: Expr) -> int:
    depth, level = 0, [expr]
    while level:
        depth, level = depth + 1, [child for node in level for child in children(node)]
    return depth
