"""With no graph any word passes for a variable, so a false equation may be one that was misread."""

import re

from symcausal.base.allowance import charge
from symcausal.base.errors import InputError
from symcausal.expr.names import Names, fold
from symcausal.expr.nodes import Constant, Expr, Symbol, events_in, variables_in, variables_of, walk
from symcausal.expr.worlds import parts
from symcausal.kernel.setting import Setting

_USUAL_TREATMENTS = {"A", "D", "T"}
_PRIMED_CAPITAL = re.compile(r"(?<![\w\\=_{])([A-Z]\w*)['′’](?!\s*=)")
_OR_GRAPH = "or name the variables with --graph"


def misreading(left: Expr, right: Expr, setting: Setting, names: Names) -> InputError | None:
    """The question to ask in place of "refuted", if a name was probably taken for the wrong thing."""
    if not names.is_open:
        return None
    charge(len(setting.assumptions) / 2)
    variables = variables_in(left, right)
    folded = set(map(fold, [*variables, *setting.assumed_variables]))
    words = {fold(event.value.text) for event in events_in(left, right) if isinstance(event.value, Constant)}
    for name in variables:
        key, advice = fold(name), None
        if key.endswith("c") and key[:-1] in folded and "c" not in folded:
            advice = f"write {name[:-1]}^c for a complement"
        elif len(key) > 1 and key.isalpha() and set(key) <= folded:
            advice = f"write {','.join(name.upper())} for both"
        elif (rest := re.sub("^(not|non-?|no)", "", key)) != key and rest in folded:
            advice = "write ~ for a complement"
        elif name[:1] == "E" and name.isupper() and key[1:] in folded:
            advice = f"write E[{name[1:]}] for a mean"
        elif key == "ω":
            advice = "leave out the sample space and its points"
        elif key in words:
            advice = "write its variable before each value, as in D=t"
        elif (
            re.fullmatch(r".*\D[01]", key)
            and names.find(name[:-1])
            and _is_one_of_a_pair(key, folded, bool(setting.assumptions))
        ):
            advice = (
                f"write {name[:-1]}={key[-1]} for a value, {name[:-1]}({key[-1]}) for a potential outcome"
            )
        if advice:
            return InputError(f"{name} was read as a variable of its own", advice=f"{advice}, {_OR_GRAPH}")
    return _unseen_treatment(left, right, setting)


def prime_as_complement(written: str) -> InputError | None:
    """The question to ask if a chain has an `A'`, and a step in it needs two values."""
    primed = _PRIMED_CAPITAL.search(written)
    return primed and InputError(
        f"{primed[1]}' could be the complement of {primed[1]}, or any other value",
        advice=f"write ~{primed[1]} for the complement, or use --binary",
    )


def primes_an_event(left: Expr, right: Expr) -> bool:
    """Whether a variable has both a primed value and a fixed one, as `A' and B` has beside `A or B`."""
    events = events_in(left, right)
    fixed = {event.variable for event in events if isinstance(event.value, Constant)}
    return any(isinstance(value, Symbol) and value.mark and name in fixed for name, value, _ in events)


def _is_one_of_a_pair(key: str, folded: set[str], has_assumptions: bool) -> bool:
    return {key[:-1] + "0", key[:-1] + "1"} <= folded or (has_assumptions and key[:-1] == "y")


def _unseen_treatment(left: Expr, right: Expr, setting: Setting) -> InputError | None:
    """In `Y(a) _||_ T` with no A anywhere else, the a is likely a value of T."""
    plain = {member for claim in setting.assumptions for member in claim.members if not parts(member)[1]}
    for node in (node for side in (left, right) for node in walk(side)):
        plain.update(variables_of(getattr(node, "outcomes", ()) + getattr(node, "given", ())))
    for claim in setting.assumptions:
        for outcomes, others in ((claim.x, claim.y), (claim.y, claim.x)):
            treatments = {name for member in outcomes for name in variables_of(parts(member)[1])}
            if (
                len(treatments) == len(others) == 1
                and treatments.union(others) <= _USUAL_TREATMENTS
                and not treatments & plain
            ):
                treatment, other = treatments.pop(), others[0]
                return InputError(
                    f"the subscript was read as setting {treatment}, which appears nowhere else",
                    advice=f"write {other.lower()} or {other}={treatment.lower()} there to set {other}",
                )
    return None
