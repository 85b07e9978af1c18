"""The record of one rewrite, and the places in an expression where one can act."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from symcausal.expr.nodes import Expr, Independence, children, map_children


class Step(NamedTuple):
    """A rule turned the part `old` into `new`, which gave `expr`.

    The search leaves `position` and `is_backward` alone, and `replay.located` fills them in.
    """

    expr: Expr
    rule: str
    old: Expr
    new: Expr
    condition: Independence | None = None
    position: tuple[int, ...] = ()  # the children to follow in the line before, down to all that changes
    is_backward: bool = False  # whether the rule's statement is read from right to left
    parts: tuple["Step", ...] = ()  # of a block of like steps, which are printed as one

    @property
    def conditions(self) -> list[Independence]:
        return list(dict.fromkeys(step.condition for step in self.parts or [self] if step.condition))


def end(start: Expr, steps: Sequence[Step]) -> Expr:
    return steps[-1].expr if steps else start


def ending_in(steps: Sequence[Step], right: Expr) -> list[Step]:
    """The steps, with the last line laid out as it was written."""
    return [*steps[:-1], steps[-1]._replace(expr=right)] if steps else []


def reverse(start: Expr, steps: Sequence[Step]) -> list[Step]:
    """The steps that lead back to `start`. Every rule holds in both directions."""
    before = [start, *(step.expr for step in steps)]
    back = [Step(expr, s.rule, s.new, s.old, s.condition) for expr, s in zip(before, steps, strict=False)]
    return back[::-1]


def lift(steps: Sequence[Step], into: Callable[[Expr], Expr]) -> list[Step]:
    """Steps on a part, as steps on the whole that `into` makes of it."""
    return [step._replace(expr=into(step.expr)) for step in steps]


def with_child(expr: Expr, index: int, new: Expr) -> Expr:
    places = iter(range(len(children(expr))))
    return map_children(expr, lambda old: new if next(places) == index else old)


def everywhere(rewrite: Callable[[Expr], Expr | None], expr: Expr) -> Expr:
    """The expression rewritten, inner nodes first, until the rewrite applies nowhere."""
    expr = map_children(expr, lambda child: everywhere(rewrite, child))
    return expr if (new := rewrite(expr)) is None else everywhere(rewrite, new)


_Put = Callable[[Expr], Expr]
Position = tuple[Expr, _Put]


def positions(expr: Expr) -> Iterator[Position]:
    """Each node, inner ones first, with a function that puts another node in its place."""
    for index, child in enumerate(children(expr)):
        for node, put in positions(child):

            def into(new: Expr, index: int = index, put: _Put = put) -> Expr:
                return with_child(expr, index, put(new))

            yield node, into
    yield expr, lambda new: new
