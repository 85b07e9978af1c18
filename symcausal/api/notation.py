"""Printing in the user's own notation: their names, their style of potential outcome, and `Y(1)`.

Each of these is used only where the printed lines read back as the same expressions.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property

from symcausal.base.errors import InputError
from symcausal.base.source import excerpt
from symcausal.elaborate.chains.elaboration import Elaboration
from symcausal.elaborate.chains.sides import Written
from symcausal.elaborate.context import Scope
from symcausal.elaborate.statements import signatures_in
from symcausal.expr.binding import unshadow
from symcausal.expr.definitions import NamedExpression
from symcausal.expr.names import Names, Signature, fold
from symcausal.expr.nodes import (
    Constant,
    Expectation,
    Expr,
    Outcome,
    Prob,
    events_in,
    is_counterfactual,
    variables_of,
    walk,
)
from symcausal.expr.printer import Printer
from symcausal.read.problem import Problem
from symcausal.rules.blocks import key
from symcausal.syntax.notation import atoms_in
from symcausal.syntax.spelling import compact


def authors_names(
    problem: Problem,
    lines: Sequence[Expr],
    names: Names | None = None,
    definitions: tuple[NamedExpression, ...] | None = None,
) -> Names:
    """The problem's names, set to print these lines as the sides that it read last were written."""
    names = names or problem.names
    if is_counterfactual(*lines) and not names.typeset_style:
        names = names.changed(typeset_style=_style_of(problem.last_read, lines))
    if definitions := tuple(definitions_in(problem)) if definitions is None else definitions:
        named = names.changed(definitions=definitions)
        names = named if reads_back(lines, named, problem) else names
    return with_plain_treatments(names, problem, lines)


def with_plain_treatments(names: Names, problem: Problem, lines: Sequence[Expr]) -> Names:
    """The names, set to print `Y(1)` for `Y(A=1)` if the lines and the declarations leave no doubt."""
    if not is_counterfactual(*lines):
        return names
    return names.changed(implied_treatments=_PlainTreatments(names, copy(problem), lines))


@dataclass
class _PlainTreatments:
    """Found on first use, since most output is in another style and never asks."""

    names: Names
    problem: Problem
    lines: Sequence[Expr]

    def __call__(self) -> frozenset[Signature]:
        return self._found

    @cached_property
    def _found(self) -> frozenset[Signature]:
        signatures = list(dict.fromkeys(_signatures(self.lines)))
        first_of_each = dict(reversed(signatures)).items()
        for chosen in dict.fromkeys(map(frozenset, (signatures, first_of_each))):
            trial = self.names.styled("parentheses").changed(implied_treatments=chosen.copy)
            if chosen and reads_back(self.lines, trial, self.problem):
                return chosen
        return frozenset()


def reads_back(lines: Sequence[Expr], names: Names, problem: Problem) -> bool:
    """Whether the printed lines are read as themselves, under the problem's declarations alone."""
    reader = copy(problem)
    reader.context = replace(problem.context, signatures=tuple(signatures_in(problem.setting.assumptions)))
    try:
        read, _ = reader.expressions(*(excerpt(Printer(names)(line), "<printed>") for line in lines))
    except InputError:
        return False
    return [key(unshadow(line)) for line in read] == [key(unshadow(line)) for line in lines]


def definitions_in(problem: Problem, only: Collection[str] | None = None) -> Iterator[NamedExpression]:
    """The names that stand for something with a probability or a mean in it."""
    defined = problem.context.definitions
    keys: Collection[str] = defined
    if only is not None:
        keys = {key for name in only for key in (name, f"{name}()") if key in defined}
        keys = list(filter(keys.__contains__, defined)) if len(keys) > 1 else keys  # in their order
    for name in keys:
        parameters, body, source, earlier = defined[name]
        if name.removesuffix("()").endswith("_"):  # a family, whose subscript is a parameter
            continue
        with suppress(InputError):
            symbols = tuple(problem.names.symbol(compact(parameter)) for parameter in parameters)
            context = replace(problem.context, definitions=earlier)
            (tree,) = Elaboration(
                [Written(body, source)], context, Scope(bound=frozenset(symbols))
            ).expressions
            if any(isinstance(node, Prob | Expectation) for node in walk(tree)):
                yield NamedExpression(name.removesuffix("()"), symbols, tree)


def _signatures(lines: Sequence[Expr]) -> Iterator[Signature]:
    """Each potential outcome with an explicit value in its world, and the treatments that it sets."""
    for name, value, world in events_in(*lines):
        settings = value.world if isinstance(value, Outcome) else world
        if any(isinstance(setting.value, Constant) for setting in settings):
            yield name, variables_of(settings)


def _style_of(sides: Sequence[Written | InputError], lines: Sequence[Expr]) -> str | None:
    """The style in which the sides write potential outcomes. None if they spell none of them."""
    outcomes = {
        fold(name)
        for name, value, world in events_in(*lines)
        if world or (isinstance(value, Outcome) and value.world)
    }
    atoms = [atom for side in sides if isinstance(side, Written) for atom in atoms_in(side.tree)]
    spelled = [atom for atom in atoms if {fold(atom.text), fold(compact(atom))} & outcomes]
    scripted = [atom for atom in spelled if fold(compact(atom)) not in outcomes]
    if scripted:
        return "superscript" if scripted[0].sups else "pearl"
    return "parentheses" if spelled else None
