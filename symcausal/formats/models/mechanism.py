"""A mechanism, `F := X or Up`, as the table of a function."""

import operator
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import product
from math import prod
from typing import Any, cast

from lark import Token

from symcausal.base import limits
from symcausal.base.errors import InputError, listing
from symcausal.base.parsing import Node, parse, place_of, unquoted
from symcausal.base.source import Excerpt
from symcausal.expr.names import Names, fold
from symcausal.expr.nodes import Constant
from symcausal.expr.values import TRUTH, in_order, numeral, rounded, truth_values
from symcausal.formats.models.network import Conditional

State = Mapping[str, Any]  # each input's value: a number, or a word
Function = Callable[[State], Any]

HEAD = re.compile(r'\s*("[^"]+"|[^\W\d_][\w{}]*)\s*(?::=|≔)')
_EXAMPLE = "write mechanisms like Y := (X and F) or U, or Y := X + 1 if U = 1 else 0"


def _truth(value: Any) -> int:
    found = TRUTH.get(fold(str(value)))
    if found is None:
        raise InputError(f"{value} is neither true nor false", advice="compare it, as in X > 0")
    return found


def _numeric(function: Callable[..., Any]) -> Callable[..., Any]:
    def checked(*operands: Any) -> Any:
        for word in (operand for operand in operands if isinstance(operand, str)):
            raise InputError(f"the word {word} is used as a number")
        try:
            result = function(*operands)
        except ZeroDivisionError:
            raise InputError("the mechanism divides by zero") from None
        if max(abs(result.numerator), result.denominator) > limits.MECHANISM_INTEGER:
            raise InputError(f"the mechanism reaches a number past {limits.MECHANISM_INTEGER:,}")
        return result.numerator if result.denominator == 1 else result

    return checked


def _same(first: Any, second: Any) -> int:
    if isinstance(first, str) == isinstance(second, str):
        return int(fold(str(first)) == fold(str(second)))
    truths = [TRUTH.get(fold(str(own))) for own in (first, second)]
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
        ("min", _numeric(lambda *own: min(own))),
        ("max", _numeric(lambda *own: max(own))),
        ("abs", _numeric(abs)),
    )
    for sign in signs.split()
}


def _plain(value: Constant) -> Any:
    number = value.number
    return value.text if number is None else number.numerator if number.denominator == 1 else number


def _constant(value: Any) -> Constant:
    if isinstance(value, str):
        return Constant(value)
    decimal = rounded(Fraction(value), 40)
    if decimal != value:
        raise InputError(f"the mechanism gives {value}, which is no decimal", advice="divide with //")
    return numeral(f"{decimal:f}")


class Mechanism:
    def __init__(self, text: Excerpt, names: Names) -> None:
        head = HEAD.match(text.text)
        if head is None:
            raise InputError("can't read this mechanism", text.place(), _EXAMPLE)
        self.place = text.stripped().place()
        self.variable = names.variable(unquoted(head[1]))
        self.inputs: dict[str, None] = {}
        self._body = text.part(head.end())
        self._names = names
        self._words: Mapping[str, Constant] = {}

    def resolve(self, words: Mapping[str, Constant]) -> None:
        """Read the right side, once the variables are known and the `words` (folded) that are values."""
        self._words = words
        self._function = self._compiled(
            parse("mechanism", "start", self._body, "mechanism", _EXAMPLE), 0, False
        )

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
            self._compiled(own, depth + 1, node.data == "comparison" or test_at not in (None, position))
            for position, own in enumerate(subtrees)
        ]
        if test_at is not None:
            test = parts.pop(test_at)
            return lambda state: parts[1 - _truth(test(state))](state)
        if node.data in ("either", "both"):
            gather = any if node.data == "either" else all
            return lambda state: int(gather(_truth(part(state)) for part in parts))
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

    def _outputs(
        self, inputs: Sequence[Sequence[Constant]], declared: Sequence[Constant]
    ) -> Iterator[Constant]:
        spelled = {fold(value.text): value for value in declared}
        if pair := truth_values(declared):
            spelled |= {word: pair[truth] for word, truth in TRUTH.items()}
        seen: dict[Any, Constant] = {}
        for setting in product(*([_plain(value) for value in own] for own in inputs)):
            try:
                output = self._function(dict(zip(self.inputs, setting, strict=True)))
                if output not in seen:
                    constant = _constant(output)
                    if declared and fold(constant.text) not in spelled:
                        takes = f"{self.variable} takes {listing([value.text for value in declared])}"
                        raise InputError(f"{self.variable} has no value {constant.text}", advice=takes)
                    seen[output] = spelled.setdefault(fold(constant.text), constant)
                yield seen[output]
            except InputError as error:
                where = ", ".join(f"{name}={value}" for name, value in zip(self.inputs, setting, strict=True))
                raise InputError(
                    f"{error.message}{where and f' (at {where})'}", self.place, error.advice
                ) from None

    def table(self, values: Mapping[str, tuple[Constant, ...]]) -> tuple[tuple[Constant, ...], Conditional]:
        """The variable's values, which are its outputs unless `values` has them, and its table."""
        inputs, declared = [values[name] for name in self.inputs], values.get(self.variable, ())
        settings = prod(map(len, inputs))
        self._refuse_past_limit(2 * settings)
        outputs = list(self._outputs(inputs, declared))
        own = declared or in_order(outputs)
        self._refuse_past_limit(len(own) * settings)
        rows = {output: [int(value == output) for value in own] for output in set(outputs)}
        return own, Conditional(tuple(self.inputs), cast(list[list[Fraction]], [rows[o] for o in outputs]))

    def _refuse_past_limit(self, cells: int) -> None:
        if cells > limits.MECHANISM_CELLS:
            raise InputError(
                f"the table of this mechanism would have more than {limits.MECHANISM_CELLS:,} cells",
                self.place,
                "split it into several mechanisms with fewer inputs",
            )
