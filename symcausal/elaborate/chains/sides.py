"""Reading each side of a chain, as it is written or at a small length."""

from collections.abc import Mapping, Sequence, Set
from typing import NamedTuple

from symcausal.base import limits
from symcausal.base.errors import InputError
from symcausal.base.source import Source
from symcausal.elaborate.context import ChainFacts, Context, Index, Scope, SideNotes
from symcausal.elaborate.statements import StatementReader
from symcausal.elaborate.survey.usage import Usage
from symcausal.expr.binding import unshadow
from symcausal.expr.nodes import Expr, children
from symcausal.syntax.notation import Notation, atoms_in
from symcausal.syntax.spelling import compact


class Written(NamedTuple):
    tree: Notation
    source: Source


class ReadSide(NamedTuple):
    expr: Expr
    notes: SideNotes


class SideReader:
    def __init__(
        self, written: Sequence[Written | InputError], context: Context, scope: Scope, is_proportion: bool
    ) -> None:
        self.written, self.context, self.scope = written, context, scope
        trees = [side.tree for side in written if isinstance(side, Written)]
        if context.definitions and not context.is_document:  # a name is read as if it were written out
            names = dict.fromkeys(compact(atom) for tree in trees for atom in atoms_in(tree))
            trees += (found.body for name in names if (found := context.definitions.get(name)))
        self.usage = Usage(trees)
        self.known = ChainFacts()
        self.is_proportion = is_proportion
        self.whole: Set[str] = frozenset()
        self.places: dict[str, set[Index]] = {}  # of each family, in any reading of a side

    def reader(
        self, choices: Mapping[str, str] | None = None, known: ChainFacts | None = None
    ) -> StatementReader:
        reader = StatementReader(self.context, self.usage, known or self.known, choices or {})
        reader.is_proportion, reader.written_ranges = self.is_proportion, self.known.ranges
        reader.whole = self.whole
        return reader

    def side(self, reader: StatementReader, position: int, scope: Scope) -> ReadSide | InputError:
        written = self.written[position]
        if isinstance(written, InputError):
            return written
        reader.source, reader.notes, reader.nodes = written.source, SideNotes(), 0
        try:
            expr = self.meaning(reader, written.tree, position, scope)
            if reader.nodes > limits.NESTING:
                refuse_too_deep(expr)
        except InputError as error:
            return error.detached().at(written.source.place(written.tree.start, written.tree.end))
        for family, places in reader.found.places.items():
            self.places.setdefault(family, set()).update(places)
        return ReadSide(unshadow(expr), reader.notes)

    def meaning(self, reader: StatementReader, tree: Notation, position: int, scope: Scope) -> Expr:
        return reader.expression(tree, scope)

    def pair(self, reader: StatementReader, position: int, scope: Scope) -> tuple[Expr, Expr] | None:
        left, right = (self.side(reader, at, scope) for at in (position - 1, position))
        return (left.expr, right.expr) if isinstance(left, ReadSide) and isinstance(right, ReadSide) else None

    def overlap(self, first: SideNotes, second: SideNotes) -> str:
        """Why two of a step's variables may not be separate ones, as with `x` and `x_i`, or
        `x_{-i}` and `x_j`.
        """
        for family in first.families.keys() | second.families.keys() if self.context.is_document else ():
            scripts = first.families.get(family, set()) | second.families.get(family, set())
            if len(scripts) > 1 and any(
                not text.replace("-", "").replace("+", "").replace(":", "").isalnum() or text[0] == "-"
                for text in scripts
            ):
                return f"the variables written with {family} may overlap"
        return ""

    def at_length(self, position: int, letter: str, length: int) -> tuple[Expr, Expr] | None:
        """The two sides where the last index is a small number. None if any index is left open."""
        scope = self.scope._replace(indices={letter: Index("", length)})
        reader = self.reader()
        sides = [self.side(reader, at, scope) for at in (position - 1, position)]
        left, right = (
            (side for side in sides if isinstance(side, ReadSide))
            if all(isinstance(side, ReadSide) for side in sides)
            else (None, None)
        )
        if (
            left is None
            or right is None
            or any(
                cut.letter
                for name, cuts in reader.found.cuts.items()
                if name not in self.whole
                for cut in cuts
            )
        ):
            return None
        is_exact = not (
            left.notes.abstraction or right.notes.abstraction or self.overlap(left.notes, right.notes)
        )
        return (left.expr, right.expr) if is_exact else None


def refuse_too_deep(expr: Expr) -> None:
    level = [expr]
    for _ in range(limits.NESTING):
        if not (level := [child for node in level for child in children(node)]):
            return
    raise InputError(f"nested more than {limits.NESTING} deep", code="limit")
