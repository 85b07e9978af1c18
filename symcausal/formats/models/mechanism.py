"""A mechanism, `F := X or Up`, as the table of a function."""

import operator
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache
from itertools import product
from math import prod
from typing import Any, cast

from lark import Token

from symcausal.base import limits
from symcausal.base.allowance import charge
from symcausal.base.errors import Budget, InputError, LimitReached, listing
from symcausal.base.parsing import TERM, Node, parse, place_of, unquoted
from symcausal.base.source import Excerpt
from symcausal.expr.domains import BINARY
from symcausal.expr.names import Names, fold, is_identifier
from symcausal.expr.nodes import Constant
from symcausal.expr.values import TRUTH, in_order, numeral, rounded, truth_values
from symcausal.formats.models.network import Conditional

State = Mapping[str, Any]  # each input's value: a number, or a word
Function = Callable[[State], Any]

_NEW_ROW_WORK = 8  # in operations, since its cells are fractions
_ARROW = r"←|<-(?![->])|\\leftarrow\b|\\gets\b"
_HEAD = re.compile(
    r'\s*("[^"]+"|[^\W\d_][\w{}]*)\s*'
    rf"(?:(?P<defined>:=|≔)|(?P<drawn>[~∼]|\\sim\b)|(?P<arrow>{_ARROW})|(?P<equal>=))"
)
_LOGIC = ("either", "differ", "both", "prefix_choice", "postfix_choice", "bernoulli")
_EXAMPLE = "write mechanisms like Y := (X and F) or U, or Y := X + 1 if U = 1 else 0"


def _right_side(text: Excerpt) -> Node:
    charge(25 + len(text.text))  # each new declaration has all the mechanisms read again
    return parse("mechanism", "start", text, "mechanism", _EXAMPLE)


def is_mechanism(text: Excerpt, in_model: bool = False) -> bool:
    """Whether a statement gives a variable's mechanism or distribution, be it a readable one or not.

    `Y ← X` alone is an edge, and outside a model `Y = X + U` is a claim.
    """
    head = _HEAD.match(text.text)
    if head is None or TERM.search(body := text.text[head.end() :]):
        return False
    if head["defined"]:
        return not re.fullmatch(r"\s*0?\.[0-9]+\s*", body)  # a name for a number
    if head["drawn"]:
        return in_model or "(" in body
    if head["arrow"] and re.search(f"{_ARROW}|->|[→↔]", body):
        return False
    try:
        tree = _right_side(text.part(head.end()))
    except InputError:
        return in_model and bool(head["equal"])
    kinds = {node.data for node in tree.iter_subtrees()}
    if head["arrow"]:
        return tree.data != "name"
    return not kinds.isdisjoint(_LOGIC) or (in_model and "name" in kinds)


def mechanisms_among(statements: Sequence[Excerpt], in_model: bool = False) -> list[bool]:
    """`is_mechanism` for each. Beside `F ← X or V`, `X ← U` is a mechanism too."""
    found = [is_mechanism(text, in_model) for text in statements]
    arrows = [head if (head := _HEAD.match(text.text)) and head["arrow"] else None for text in statements]
    if any(arrow and is_found for arrow, is_found in zip(arrows, found, strict=True)):
        for position, arrow in enumerate(arrows):
            found[position] |= bool(arrow and is_identifier(arrow.string[arrow.end() :].strip()))
    return found


def _truth(value: Any) -> int:
    found = TRUTH.get(fold(str(value)))
    if found is None:
        raise InputError(f"{value} is neither true nor false", advice="compare it, as in X > 0")
    return found


def _numeric(function: Callable[..., Any]) -> Callable[..., Any]:
    most = limits.MECHANISM_INTEGER

    def checked(*operands: Any) -> Any:
        for operand in operands:
            if type(operand) is str:
                raise InputError(f"the word {operand} is used as a number")
        try:
            result = function(*operands)
        except ZeroDivisionError:
            raise InputError("the mechanism divides by zero") from None
        if type(result) is int and -most <= result <= most:
            return result
        if max(abs(result.numerator), result.denominator) > limits.MECHANISM_INTEGER:
            raise InputError(f"the mechanism reaches a number past {limits.MECHANISM_INTEGER:,}")
        return result.numerator if result.denominator == 1 else result

    return checked


def _same(first: Any, second: Any) -> int:
    if isinstance(first, str) == isinstance(second, str):
        return int(fold(str(first)) == fold(str(second)))
    truths = [TRUTH.get(fold(str(side))) for side in (first, second)]
    return int(truths[0] is not None and truths[0] == truths[1])


_OPERATIONS: dict[str, Callable[..., Any]] = {
    sign: function
    for signs, function in (
        ("XOR", lambda a, b: _truth(a) ^ _truth(b)),
        ("= ==", _same),
        ("!= ≠", lambda a, b: 1 - _same(a, b)),
        ("<", _numeric(operator.lt)),
        (">", _numeric(operator.gt)),
        ("<= ≤", _numeric(operator.le)),
        (">= ≥", _numeric(operator.ge)),
        ("+", _numeric(operator.add)),
        ("- −", _numeric(operator.sub)),
        ("* × ·", _numeric(operator.mul)),
        ("/", _numeric(Fraction)),
        ("// div", _numeric(operator.floordiv)),
        ("% mod", _numeric(operator.mod)),
        ("min", _numeric(lambda *numbers: min(numbers))),
        ("max", _numeric(lambda *numbers: max(numbers))),
        ("abs", _numeric(abs)),
    )
    for sign in signs.split()
}


def _plain(value: Constant) -> Any:
    number = value.number
    return value.text if number is None else number.numerator if number.denominator == 1 else number


def _probability(value: Any) -> Any:
    if isinstance(value, str) or not 0 <= value <= 1:
        raise InputError(f"a probability is from 0 to 1, not {value}")
    return value


def _constant(value: Any) -> Constant:
    if isinstance(value, str):
        return Constant(value)
    decimal = rounded(Fraction(value), 40)
    if decimal != value:
        raise InputError(f"the mechanism gives {value}, which is no decimal", advice="divide with //")
    return numeral(f"{decimal:f}")


class Mechanism:
    def __init__(self, text: Excerpt, names: Names) -> None:
        head = _HEAD.match(text.text)
        if head is None:
            raise InputError("can't read this mechanism", text.place(), _EXAMPLE)
        self.place = text.stripped().place()
        self.variable = names.variable(unquoted(head[1]))
        self.inputs: dict[str, None] = {}
        self._body = text.part(head.end())
        self._names = names
        self._words: Mapping[str, Constant] = {}
        if head["drawn"] and not fold(self._body.text).startswith("ber"):
            advice = f"write {head[1]} ~ Bernoulli(0.3), or facts like let P({head[1]}=1) = 0.3"
            raise InputError("the only distribution that is read is Bernoulli", self.place, advice)
        self._tree = _right_side(self._body)
        self._is_random = self._tree.data == "bernoulli"
        if head["drawn"] and not self._is_random:
            raise InputError("can't read this distribution", self.place, "write X ~ Bernoulli(0.3)")

    def name_inputs(self) -> None:
        """Make known the inputs like `U_x`, which a fact would otherwise take for potential outcomes."""
        for token in (cast(Token, node.children[0]) for node in self._tree.find_data("name")):
            stem, underscore, _ = token.partition("_")
            if underscore and (len(stem) == 1 or fold(stem) in ("eps", "epsilon", "noise")):
                self._names.variable(unquoted(token))

    def resolve(self, words: Mapping[str, Constant]) -> None:
        """Read the right side, once the variables are known and the `words` (folded) that are values."""
        self._words = words
        self._function = self._compiled(self._tree, 0, False)

    def _name(self, token: Token, may_be_word: bool) -> Function:
        spelling = token[1:-1] if token.startswith("'") else unquoted(token)
        constant: Any = None
        if token.startswith("'") or self._names.find(spelling) is None:
            if fold(spelling) in self._words:
                constant = _plain(self._words[fold(spelling)])
            elif spelling.lower() in ("true", "false"):
                constant = _truth(spelling)
            elif token.type == "QUOTED" or (may_be_word and spelling.isalpha() and spelling.islower()):
                constant = spelling
            elif self._is_random and spelling.islower():
                advice = f"write a parameter in a fact: let P({self.variable}=1) = {spelling}"
                raise InputError(f"{spelling} is no variable", place_of(token, self._body), advice)
        if constant is not None:
            return lambda state: constant
        name = self._names.variable(spelling)
        self.inputs[name] = None
        return operator.itemgetter(name)

    def _compiled(self, node: Node, depth: int, may_be_word: bool) -> Function:
        if depth > limits.NESTING:
            raise InputError(f"nested more than {limits.NESTING} deep", self.place)
        signs = [child for child in node.children if isinstance(child, Token)]
        subtrees = [child for child in node.children if not isinstance(child, Token)]
        if node.data == "name":
            return self._name(signs[0], may_be_word)
        if node.data == "number":
            value = _plain(numeral(signs[0]))
            return lambda state: value
        test_at = {"prefix_choice": 0, "postfix_choice": 1}.get(node.data)
        parts = [
            self._compiled(subtree, depth + 1, node.data == "comparison" or test_at not in (None, position))
            for position, subtree in enumerate(subtrees)
        ]
        if test_at is not None:
            test = parts.pop(test_at)
            return lambda state: parts[1 - _truth(test(state))](state)
        if node.data in ("either", "both"):
            gather = any if node.data == "either" else all
            return lambda state: int(gather(_truth(part(state)) for part in parts))
        if node.data == "bernoulli":
            return lambda state: _probability(parts[0](state))
        if node.data == "negated":
            return lambda state: 1 - _truth(parts[0](state))
        operations = [_OPERATIONS["XOR" if sign.type == "XOR" else sign.lower()] for sign in signs]
        if node.data == "call":
            if signs[0].lower() == "abs" and len(parts) > 1:
                raise InputError("abs takes one number", place_of(signs[0], self._body))
            return lambda state: operations[0](*(part(state) for part in parts))
        if node.data == "signed":
            return lambda state: operations[0](0, parts[0](state))
        if node.data == "comparison":
            links = list(zip(operations, parts, parts[1:], strict=False))
            return lambda state: int(all(holds(a(state), b(state)) for holds, a, b in links))

        def from_left(state: State) -> Any:
            value = parts[0](state)
            for operation, part in zip(operations, parts[1:], strict=True):
                value = operation(value, part(state))
            return value

        return from_left

    def _outputs(self, inputs: Sequence[Sequence[Constant]], convert: Callable[[Any], Any]) -> Iterator[Any]:
        converted = cache(convert)
        for setting in product(*([_plain(value) for value in values] for values in inputs)):
            try:
                yield converted(self._function(dict(zip(self.inputs, setting, strict=True))))
            except InputError as error:
                where = ", ".join(f"{name}={value}" for name, value in zip(self.inputs, setting, strict=True))
                raise InputError(
                    f"{error.message}{where and f' (at {where})'}", self.place, error.advice, error.code
                ) from None

    def table(
        self, values: Mapping[str, tuple[Constant, ...]], budget: Budget, room: Budget
    ) -> tuple[tuple[Constant, ...], Conditional]:
        """The variable's values, which are its outputs unless `values` has them, and its table.

        All the mechanisms share the `budget` of operations and the `room` for cells.
        """
        inputs, declared = [values[name] for name in self.inputs], values.get(self.variable, ())
        settings = prod(map(len, inputs))
        self._refuse_past_limit(2 * settings)
        self._spend(budget, settings * sum(len(node.children) > 0 for node in self._tree.iter_subtrees()))
        spelled = {fold(value.text): value for value in declared}
        if pair := truth_values(declared):
            spelled |= {word: pair[truth] for word, truth in TRUTH.items()}

        def as_value(output: Any) -> Constant:
            constant = _constant(output)
            if declared and fold(constant.text) not in spelled:
                takes = f"{self.variable} takes {listing([value.text for value in declared])}"
                raise InputError(f"{self.variable} has no value {constant.text}", self.place, takes)
            return spelled.setdefault(fold(constant.text), constant)

        if self._is_random:
            false, true, taken = as_value(0), as_value(1), declared or BINARY
            self._make_room(room, len(taken) * settings)

            def drawn(chance: Any) -> list[Any]:
                self._spend(budget, _NEW_ROW_WORK)
                shares = {false: 1 - Fraction(chance), true: Fraction(chance)}
                return [shares.get(value, 0) for value in taken]

            rows = list(self._outputs(inputs, drawn))
        else:
            outputs = list(self._outputs(inputs, as_value))
            taken = declared or in_order(outputs)
            self._make_room(room, len(taken) * settings)
            row_of = {output: [0] * len(taken) for output in set(outputs)}
            for at, value in enumerate(taken):
                if value in row_of:
                    row_of[value][at] = 1
            rows = [row_of[output] for output in outputs]
        return taken, Conditional(tuple(self.inputs), rows)

    def _spend(self, budget: Budget, amount: int) -> None:
        try:
            budget.spend(amount)
        except LimitReached as error:
            advice = "split large mechanisms into several with fewer inputs"
            raise InputError(f"the mechanisms need {error}", self.place, advice, "limit") from None

    def _make_room(self, room: Budget, cells: int) -> None:
        self._refuse_past_limit(cells)
        self._spend(room, cells)

    def _refuse_past_limit(self, cells: int) -> None:
        if cells > limits.MECHANISM_CELLS:
            raise InputError(
                f"the table of this mechanism would have more than {limits.MECHANISM_CELLS:,} cells",
                self.place,
                "split it into several mechanisms with fewer inputs",
                "limit",
            )
