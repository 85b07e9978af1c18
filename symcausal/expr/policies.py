"""A policy's chance of a treatment, as a function whose name says what it sets and reads.

`pi(t|c)` and `I(t=g(c))` are calls at `(t, c)`. Each stands for every function that sums to 1 over `t`.
"""

from collections.abc import Iterable
from typing import NamedTuple

from symcausal.expr.binding import all_symbols, fresh_symbol
from symcausal.expr.nodes import ONE, Call, Expr, Quantity, Quotient, Sum, Value, map_children, walk

_APART = "\x1f"  # no variable's name holds a control character


class Policy(NamedTuple):
    """A rule gives one value for certain. An input that is the treatment is its natural value."""

    name: str
    is_rule: bool
    treatment: str
    inputs: tuple[str, ...]

    @property
    def label(self) -> str:
        """Like `pi(T|C)` or `I(T=g(C))`."""
        inputs = ",".join(self.inputs)
        if self.is_rule:
            return f"I({self.treatment}={self.name}({inputs}))"
        return f"{self.name.replace('π', 'pi')}({self.treatment}{'|' * bool(inputs)}{inputs})"

    def chance(self, values: Iterable[Value]) -> Call:
        """At a value of the treatment, and then one of each input."""
        name = _APART.join([self.name, "~="[self.is_rule], self.treatment, *self.inputs])
        return Call(name, tuple(map(Quantity, values)))


def policy_named(function: str) -> Policy | None:
    if _APART not in function:
        return None
    name, sign, treatment, *inputs = function.split(_APART)
    return Policy(name, sign == "=", treatment, tuple(inputs))


def policy_of(expr: Expr) -> Policy | None:
    return policy_named(expr.name) if isinstance(expr, Call) and not expr.is_fixed else None


def has_policy(expr: Expr) -> bool:
    return any(map(policy_of, walk(expr)))


def normalized(chance: Call, policy: Policy) -> Expr:
    """`w(t,c) / sum_<t'> w(t',c)` for any function `w`, which says that the chances sum to 1."""
    other = fresh_symbol(policy.treatment, all_symbols(chance))
    total = Sum((other,), Call(chance.name, (Quantity(other), *chance.arguments[1:]), True))
    return Quotient(Call(chance.name, chance.arguments, True), total)


def as_chances(expr: Expr) -> Expr:
    """The expression with the policy itself for each `w` of `normalized`, and 1 for its total."""
    match expr:
        case Call(name, arguments) if policy_named(name):
            return Call(name, arguments)
        case Sum((symbol,), Call(name, (first, *inputs))) if policy_named(name):
            if first == Quantity(symbol) and first not in inputs:
                return ONE
    return map_children(expr, as_chances)
