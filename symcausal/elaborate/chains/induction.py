"""The shapes of claim that can be proved by induction on the last index."""

from collections.abc import Set

from symcausal.elaborate.context import ANY_LENGTH
from symcausal.elaborate.survey.atoms import binder_names, stem
from symcausal.expr.nodes import Expr, Product, Quotient, children, product
from symcausal.syntax.notation import (
    Atom,
    Bracket,
    Notation,
    Ratio,
    Run,
    Signed,
    atoms_in,
    branches,
    factors,
    is_symbol,
    plain_name,
    run_of,
)


def _mentions(node: Notation, letter: str, whole: Set[str]) -> bool:
    """Whether the length is written anywhere but on a family that is only ever taken `whole`."""
    if isinstance(node, Atom) and (node.text == letter or stem(node) in whole):
        return node.text == letter
    return any(_mentions(branch, letter, whole) for branch in branches(node))


def factor_products(node: Notation, letter: str, whole: Set[str]) -> int:
    """How many products over an index are plain factors of the whole, with terms that don't mention
    the length.
    """
    if isinstance(node, Bracket):
        return factor_products(node.body, letter, whole) if node.body else 0
    if isinstance(node, Ratio):
        return factor_products(node.top, letter, whole) + factor_products(node.bottom, letter, whole)
    count, parts = 0, node.parts if isinstance(node, Run) else ()
    for position, part in enumerate(parts):
        if isinstance(part, Atom) and (
            part.font == "operator" or part.text in ("Σ", "∫", "log", "ln", "exp")
        ):
            break
        if is_symbol(part, "∏"):
            term = parts[position + 1 : position + 3]
            count += not any(_mentions(each, letter, whole) for each in term if not is_symbol(each, "∏"))
        elif not (position and isinstance(parts[position - 1], Atom) and isinstance(part, Bracket)):
            count += factor_products(part, letter, whole)
    return count


def runs_to(operator: Atom, letter: str) -> bool:
    """Whether a sum is over an index up to this letter. With no limits, it is if it binds a counter."""
    if letter == ANY_LENGTH:
        return not operator.sups and any(name.text in "ijknt" for name in binder_names(operator))
    return any(atom.text == letter for script in operator.subs + operator.sups for atom in atoms_in(script))


def added_sums(node: Notation, letter: str, whole: Set[str]) -> int:
    """How many sums over an index, or logarithms of products, are plain terms of the whole."""
    if isinstance(node, Signed):
        return sum(added_sums(part, letter, whole) for part in node.parts)
    first, *rest = factors(node)
    if plain_name(first) in ("log", "ln") and rest:
        return factor_products(run_of(tuple(rest)), letter, whole)
    is_sum = isinstance(first, Atom) and is_symbol(first, "Σ") and runs_to(first, letter)
    return int(is_sum and not any(_mentions(part, letter, whole) for part in rest))


def ratio(top: Expr, bottom: Expr) -> Expr:
    """A quotient, without the factors that stand both above and below."""

    def above_and_below(expr: Expr) -> tuple[list[Expr], list[Expr]]:
        parts = (
            [above_and_below(node) for node in children(expr)] if isinstance(expr, Product | Quotient) else []
        )
        if isinstance(expr, Quotient):
            return parts[0][0] + parts[1][1], parts[0][1] + parts[1][0]
        return (
            ([each for up, _ in parts for each in up], [each for _, down in parts for each in down])
            if parts
            else ([expr], [])
        )

    above, below = above_and_below(Quotient(top, bottom))
    for factor in [*above]:
        if factor in below:
            above.remove(factor)
            below.remove(factor)
    above, below = ([each for each in part if each != product([])] for part in (above, below))
    return Quotient(product(above), product(below)) if below else product(above)
