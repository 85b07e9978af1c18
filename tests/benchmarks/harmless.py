"""Whether a planted edit leaves its step true, by the brute-force evaluator and none of our verdicts."""

from contextlib import suppress
from dataclasses import fields, is_dataclass
from itertools import combinations
from random import Random

from symcausal.checker.claims import Link
from symcausal.checker.needs.residue import unknown_calls
from symcausal.expr.names import Names
from symcausal.expr.nodes import Constant, Event, Outcome, Symbol, events_in, is_causal, variables_in
from symcausal.expr.printer import Printer
from tests.oracle.brute import Diagram

_LETTERS = "ABCDF"


def is_harmless(before, after):
    """Whether the changed step is a law, or each of its sides has the value that it had.

    An edit that was read as no change is not harmless, since the reader may have dropped it.
    """
    if not (isinstance(after, Link) and after.affirmed) or after.is_inductive or after.entries:
        return False
    old, new = (before.left, before.right), (after.left, after.right)
    if old == new or unknown_calls(*new) or not variables_in(*new):
        return False
    is_law = after.relation != "propto" and is_true(after.left, after.relation, after.right)
    return is_law or all(is_true(first, "=", second) for first, second in zip(old, new, strict=True))


def is_true(left, relation, right):
    """In random models with every arrow. False for what is too large, or what the evaluator can't read."""
    if left == right:
        return relation in ("=", "<=", ">=")
    names, is_structural = variables_in(left, right), is_causal(left, right)
    if not 0 < len(names) <= (2 if is_structural else len(_LETTERS)):
        return False
    letters = dict(zip(names, _LETTERS, strict=False))
    listed = {name: [] for name in names}
    for name, value in dict.fromkeys(event[:2] for event in events_in(left, right)):
        listed[name] += [value] * isinstance(value, Constant)
    if max(map(len, listed.values())) > 2:
        return False
    sides = [Printer(Names())(_renamed(side, letters, listed)) for side in (left, right)]
    chance, is_defined = Random(0), False
    with suppress(ValueError, LookupError, TypeError):
        for trial in range(4 if relation == "=" else 100):
            order = list(letters.values())[:: -1 if trial % 2 else 1]
            arrows = ("->", "<->") if is_structural else ("->",)
            edges = [f"{a} {arrow} {b}" for a, b in combinations(order, 2) for arrow in arrows]
            sizes = (3,) if relation == "=" and trial > 1 else (2,)
            model = Diagram("; ".join(order + edges)).random_model(chance, sizes, structural=is_structural)
            if not model.bears_out(sides[0], relation, sides[1]):
                return False
            is_defined |= any(model.pairs(*sides))
        return is_defined
    return False


def _renamed(node, letters, listed):
    """With single letters for the variables, and 0 and 1 for any values but those."""
    if isinstance(node, Event) and isinstance(node.value, Constant):
        values = listed[node.variable]
        if not all(value.text in ("0", "1") for value in values):
            node = node._replace(value=Constant(str(values.index(node.value))))
    if isinstance(node, Event | Outcome | Symbol):
        node = node._replace(variable=letters[node.variable])
    if is_dataclass(node):
        return type(node)(
            *(_renamed(getattr(node, field.name), letters, listed) for field in fields(node) if field.init)
        )
    if isinstance(node, tuple):
        parts = [_renamed(part, letters, listed) for part in node]
        return tuple(parts) if type(node) is tuple else type(node)(*parts)
    return node
