"""Variables whose prime, star, accent or digit means something else in LaTeX.

There `s'` is a value of `S`, `\\bar{a}` is "not A", and `\\hat{x}` after the bar is `do(x)`.
"""

import unicodedata
from functools import lru_cache
from string import digits

from symcausal.expr.binding import unshadow
from symcausal.expr.names import ACCENT_MARKS, Names
from symcausal.expr.nodes import (
    Expectation,
    Expr,
    Outcome,
    Prob,
    Symbol,
    events_in,
    variables_in,
    variables_of,
    walk,
)

_MEANINGFUL = {ACCENT_MARKS[accent]: accent for accent in ("hat", "bar")}


@lru_cache(maxsize=1024)
def _decoration(variable: str) -> str | None:
    if variable.endswith(("'", "*")):
        return "mark"
    letters = unicodedata.normalize("NFD", variable)
    return _MEANINGFUL.get(letters[1:]) if letters[:1].isascii() else None


def needs_its_name(variable: str, names: Names) -> bool:
    """Whether a value must be written as `S'=s'`, since no graph says that there is such a variable."""
    return names.is_open and _decoration(variable) is not None


def mistakable(expr: Expr, names: Names) -> set[str]:
    """The variables that read back from this expression only if their names are set as text."""
    decorated = [name for name in variables_in(expr) if _decoration(name)]
    found = {name for name in decorated if _is_mistakable(name, unshadow(expr), names)}
    return found | _like_outcomes(expr) if names.is_open else found


def _like_outcomes(expr: Expr) -> set[str]:
    """With no graph, the `Y_0` of an observed `Y0` is a potential outcome beside `Y(1)` or `E[Y]`."""
    outcomes: set[str] = set()
    observed: set[str] = set()
    for variable, value, world in events_in(expr):
        if world or (isinstance(value, Outcome) and value.world):
            outcomes.add(variable.rstrip(digits).partition("_")[0])
        elif variable[-1] in digits and not isinstance(value, Symbol):
            observed.add(variable)
        elif isinstance(value, Outcome):
            outcomes.add(variable)
    return {name for name in observed if name.rstrip(digits) in outcomes}


def _is_mistakable(name: str, expr: Expr, names: Names) -> bool:
    terms = [node for node in walk(expr) if isinstance(node, Prob | Expectation)]
    events = list(events_in(expr))
    if _decoration(name) != "mark":
        if not names.is_open:  # the graph's variable is found only by its bare name
            return any(
                variable == name and (world or (isinstance(value, Symbol) and value.mark))
                for variable, value, world in events
            )
        values = (value for term in terms for variable, value, _ in term.given if variable == name)
        return _decoration(name) == "hat" and not all(type(v) is Symbol for v in values)
    stem = name.rstrip("'*")
    if not stem.isalpha():
        return True
    for variable, value, world in events:
        if name in variables_of(world + (value.world if isinstance(value, Outcome) else ())):
            return True
        if isinstance(value, Symbol) and value.mark and (variable == name or variable + value.mark == name):
            return True
    if not names.is_open or name.endswith("*"):
        return False
    # Even `S'=s'` is a value of S, unless some term has both variables.
    chances = [term.outcomes + term.given for term in terms if isinstance(term, Prob)]
    if any(
        variable == name and isinstance(value, Outcome) for each in chances for variable, value, _ in each
    ):
        return True
    is_paired = any({name, stem} <= set(variables_of(each)) for each in chances)
    return not is_paired and any(
        variable == name and isinstance(value, Symbol) for variable, value, _ in events
    )
