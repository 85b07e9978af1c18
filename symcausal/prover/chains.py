"""A chain of steps as one theorem, from its first expression to its last."""

from collections.abc import Sequence
from functools import reduce

from symcausal.base.errors import DividesByZero
from symcausal.expr.nodes import ONE, Quotient, product
from symcausal.kernel.setting import Setting
from symcausal.kernel.theorem import Theorem, Unsound, transitive
from symcausal.prover.prove import doubtful_denominators, require_defined


def chain_theorem(theorems: Sequence[Theorem], setting: Setting) -> Theorem:
    """Raises `Unsound` if the steps don't meet, or if what they need can't all hold at once."""
    theorem = reduce(transitive, theorems)
    if crowded := too_many_symbols(theorems, setting):
        raise Unsound(crowded)
    divisors = doubtful_denominators([theorem.left, *(step.right for step in theorems)], setting)
    try:
        require_defined([Quotient(ONE, divisor) for divisor in (*divisors, product(divisors[:6]))], setting)
    except DividesByZero as error:
        raise Unsound(str(error)) from None
    return theorem


def too_many_symbols(theorems: Sequence[Theorem], setting: Setting) -> str | None:
    """Why the symbols that these theorems take to differ can't all differ."""
    symbols = sorted({symbol for theorem in theorems for pair in theorem.distinct for symbol in pair})
    variables = [symbol.variable for symbol in symbols]
    for name in variables:
        if (values := setting.domains.of(name)) and variables.count(name) > len(values):
            return f"the chain needs {variables.count(name)} values of {name}, which has {len(values)}"
    return None
