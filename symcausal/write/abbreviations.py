"""Names for the parts of a display that are repeated, or too large to read in place."""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import count

from symcausal.checker.claims import Shown
from symcausal.expr.binding import free_symbols, unshadow
from symcausal.expr.definitions import NamedExpression, with_names
from symcausal.expr.names import Names, fold
from symcausal.expr.nodes import Call, Expectation, Expr, Quotient, Sum, children, map_children, walk
from symcausal.write.document import Equations, Member
from symcausal.write.latex import LatexPrinter
from symcausal.write.widths import math_width

_MOST_NAMES = 9
_HUGE = 2.0  # lines, for a sum in a fraction


def defined_names(block: Equations) -> list[NamedExpression]:
    """The user's definitions that the block is printed with."""
    sides = (side for side in _sides(block) if not isinstance(side, Shown) and block.names.definitions)
    nodes = (node for side in sides for node in walk(with_names(unshadow(side), block.names.definitions)))
    used = {node.name for node in nodes if isinstance(node, Call)}
    return [definition for definition in block.names.definitions if definition.name in used]


def abbreviated(block: Equations, width: float) -> tuple[list[NamedExpression], Equations]:
    """Some definitions, each before those that use it, and the block in terms of them."""
    trees = [unshadow(side) for side in _sides(block) if not isinstance(side, Shown)]
    printer = LatexPrinter(block.names)

    @cache
    def lines(expr: Expr) -> float:
        return math_width(printer(expr)) / width

    if len(trees) <= len(block.rows) or all(lines(tree) <= 1 for tree in trees):
        return [], block
    definitions: list[NamedExpression] = []
    names = _unused_names(block.names, trees)
    while len(definitions) < _MOST_NAMES:
        everything = [*trees, *(definition.body for definition in definitions)]
        sums = Counter(part for tree in everything if lines(tree) > 1 for part in _inner_sums(tree))
        if len(block.rows) > 1:  # in a proof, a name must not hide what a step changes
            fractions = {part for tree in trees for part in _in_fractions(tree)}
            options = [
                part for part, uses in sums.items() if uses > 3 and part in fractions and lines(part) > 1
            ]
        else:
            options = [part for part, uses in sums.items() if uses > 1 and lines(part) > 0.5]
            options += [part for tree in everything for part in _in_fractions(tree) if lines(part) > _HUGE]
        if not options:
            break
        part = max(options, key=lambda option: (sums[option], lines(option)))
        named = NamedExpression(next(names), tuple(free_symbols(part)), part)
        trees = [_with_call(tree, named) for tree in trees]
        definitions = [each._replace(body=_with_call(each.body, named)) for each in definitions]
        definitions.append(named)
    rows = [row._replace(side=tree) for row, tree in zip(block.rows, trees[1:], strict=True)]
    return _in_order_of_use(definitions), block._replace(start=trees[0], rows=rows)


def _sides(block: Equations) -> list[Member]:
    return [block.start, *(row.side for row in block.rows)]


def _outside_means(expr: Expr) -> Iterator[Expr]:
    yield expr
    for child in () if isinstance(expr, Expectation) else children(expr):
        yield from _outside_means(child)


def _inner_sums(expr: Expr) -> Iterator[Expr]:
    return (node for node in _outside_means(expr) if isinstance(node, Sum) and node is not expr)


def _in_fractions(expr: Expr) -> Iterator[Expr]:
    parts = (part for node in _outside_means(expr) if isinstance(node, Quotient) for part in children(node))
    return (node for part in parts for node in _outside_means(part) if isinstance(node, Sum))


def _with_call(expr: Expr, named: NamedExpression) -> Expr:
    if isinstance(expr, Expectation):
        return expr
    return named.call if expr == named.body else map_children(expr, lambda child: _with_call(child, named))


def _in_order_of_use(definitions: list[NamedExpression]) -> list[NamedExpression]:
    ordered: list[NamedExpression] = []
    while waiting := [each for each in definitions if each not in ordered]:
        calls = [each.call for each in waiting]
        ordered += [each for each in waiting if not any(node in calls for node in walk(each.body))]
    return ordered


def _unused_names(names: Names, trees: list[Expr]) -> Iterator[str]:
    functions = [node.name for tree in trees for node in walk(tree) if isinstance(node, Call)]
    taken = {fold(name).rstrip("0123456789") for name in (*names.variables, *functions)}
    taken.update(fold(definition.name).rstrip("0123456789") for definition in names.definitions)
    stem = next((letter for letter in "ghkuvw" if fold(letter) not in taken), "part")
    return (f"{stem}_{number}" for number in count(1))
