"""The sides of one chain, read together, and what each pair of them claims."""

from collections.abc import Sequence, Set
from copy import copy
from dataclasses import replace
from typing import NamedTuple

from symcausal.base import limits
from symcausal.base.errors import InputError
from symcausal.elaborate import points, vectors
from symcausal.elaborate.chains.indexed import IndexedReader
from symcausal.elaborate.chains.induction import added_sums, factor_products, ratio, runs_to
from symcausal.elaborate.chains.sides import ReadSide, Written
from symcausal.elaborate.context import ChainFacts, Context, Index, Scope
from symcausal.elaborate.guesses import POINTS
from symcausal.elaborate.statements import StatementReader
from symcausal.expr.assumptions import Assumption
from symcausal.expr.binding import unshadow
from symcausal.expr.domains import BINARY, Domains
from symcausal.expr.nodes import Constant, Expr, Independence, Negation, Number, Quotient, addition, events_in
from symcausal.syntax.notation import Notation, atoms_in, is_symbol


class Equation(NamedTuple):
    left: Expr
    right: Expr
    alternatives: tuple[tuple[Expr, Expr, str], ...] = ()
    abstraction: str = ""
    cases: tuple[tuple[Expr, Expr], ...] = ()
    is_inductive: bool = False
    entries: tuple[tuple[Expr, Expr], ...] = ()
    provisos: tuple[Assumption, ...] = ()


def _with_other_values(*sides: Expr) -> set[str]:
    return {name for name, value, _ in events_in(*sides) if type(value) is Constant and value not in BINARY}


class Elaboration(IndexedReader):
    """`indexed` are assumed independencies with indices, whose ranges must be cut as the chain's are."""

    def __init__(
        self,
        written: Sequence[Written | InputError],
        context: Context,
        scope: Scope | None = None,
        indexed: Sequence[Written] = (),
        is_proportion: bool = False,
    ) -> None:
        super().__init__(written, context, scope or Scope(), is_proportion)
        self.indexed, self.instances = indexed, []
        reader = self.reader()
        self.sides = [self.side(reader, position, self.scope) for position in range(len(written))]
        self.cuts = {cut for cuts in reader.found.cuts.values() for cut in cuts}
        self.spans = {span for spans in reader.found.ranges.values() for span in spans}
        if indexed and reader.found.cuts:
            self.instantiate(reader, indexed)
        if wide := self.not_two_valued():
            self.context = replace(context, many_valued=context.many_valued | wide)
        if reader.found.matter or wide:
            self.known = reader.found
            self.whole = frozenset() if indexed else self.taken_whole()
            reader = self.reader()
            self.sides = [self.side(reader, position, self.scope) for position in range(len(written))]
        self.entries: dict[int, list[Expr]] = {}  # of each side, where the chain has vectors
        self.vector_values: dict[str, tuple[Constant, ...]] = {}
        if context.is_document or reader.found.has_vector:
            self.scale(reader.found.has_vector)
        self.guess = ""  # that the reading of the last link rests on
        if len(trees := self.usage.trees) == len(written) > 1 and points.ends_in_percent(trees):
            self.scale_points()
        self.signatures, self.events = tuple(reader.signatures), reader.found.events
        if self.events:
            self.refuse_values_of_events()

    def not_two_valued(self) -> set[str]:
        """The variables that a sum from 0 to 1 took for two-valued, though a side gives another value."""
        read = [side for side in self.sides if isinstance(side, ReadSide)]
        summed = {name for side in read for name in side.notes.values}
        return summed & _with_other_values(*[side.expr for side in read]) if summed else summed

    def refuse_values_of_events(self) -> None:
        names = {n for n, true in self.events.items() if true == BINARY[1] and not self.context.domains.of(n)}
        for at, (side, written) in enumerate(zip(self.sides, self.written, strict=True)):
            if (
                isinstance(side, ReadSide)
                and isinstance(written, Written)
                and (found := names & _with_other_values(side.expr))
            ):
                message = f"{min(found)} is an event in this chain, so it has no value but 0 and 1"
                place = written.source.place(written.tree.start, written.tree.end)
                self.sides[at] = InputError(message, place, code="notation")

    def taken_whole(self) -> Set[str]:
        """The families that are written only as one range up to the length of a product over other families.

        Each is one variable, whatever that length is.
        """
        notes = (side.notes for side in self.sides if isinstance(side, ReadSide))
        lengths = {length.letter for each in notes for length in each.lengths} - self.known.samples.keys()
        found = {
            family
            for family, ranges in self.known.ranges.items()
            if len(self.known.cuts[family]) == 2
            and all(not first.letter and last.letter in lengths for first, last in ranges)
            and all(use.role == "event" for use in self.usage.by_stem.get(family, ()))
        }
        is_plain = len(lengths) == 1 and not self.scope.indices
        return found if is_plain and len(found) < len(self.known.cuts) else frozenset()

    def scale(self, has_vector: bool) -> None:
        """Write out the normalizing constants, and let a vector's first entry stand for it."""
        read = {at: side for at, side in enumerate(self.sides) if isinstance(side, ReadSide)}
        query = vectors.query_of(read[0].expr) if 0 in read else ()
        every = [side.expr for side in read.values()]
        lengths = vectors.lengths_in(every) if has_vector else set()
        is_unclear = len(lengths) > 1 or (lengths and len(query) > 1)
        values = vectors.values_for(every, query, min(lengths)) if lengths and not is_unclear else ()
        for at, (expr, notes) in read.items():
            if is_unclear:
                written = self.written[at]
                place = (
                    written.source.place(written.tree.start, written.tree.end)
                    if isinstance(written, Written)
                    else None
                )
                self.sides[at] = InputError(
                    "it isn't clear what the entries of these vectors stand for", place, code="vector"
                )
            elif lengths:
                self.entries[at] = vectors.entries(expr, query, values, self.is_proportion)
                self.sides[at] = ReadSide(self.entries[at][0], replace(notes, is_lowered=True))
                self.vector_values = {symbol.variable: values for symbol in query}
            elif query and (scaled := vectors.normalized(expr, every[0])) is not expr:
                self.sides[at] = ReadSide(unshadow(scaled), replace(notes, is_lowered=True))

    def scale_points(self) -> None:
        """Bring arithmetic in percentage points and its result to one unit, which for a probability is 1."""
        read = {at: side for at, side in enumerate(self.sides) if isinstance(side, ReadSide)}
        last = read.pop(len(self.sides) - 1, None)
        if not (last and isinstance(result := last.expr, Number)):
            return
        large = {at: side for at, side in read.items() if points.is_in_points(side.expr, result)}
        if not large:
            return
        if 0 in read and points.is_of_probabilities(read[0].expr):
            for at, (expr, notes) in large.items():
                self.sides[at] = ReadSide(Quotient(expr, points.HUNDRED), replace(notes, is_lowered=True))
        else:
            bare = Number(result.value * 100, result.places - 2)
            self.sides[-1] = ReadSide(bare, replace(last.notes, is_lowered=True))
        section = self.context.section or self.usage
        others = [tree for tree in section.trees if tree not in self.usage.trees]
        if not points.shows_points(large[min(large)].expr, others):
            self.guess = POINTS

    @property
    def expressions(self) -> list[Expr]:
        """Raises the first side's error, if any has one."""
        for side in self.sides:
            if isinstance(side, InputError):
                raise copy(side)  # the traceback holds this elaboration, which must not hold it
        return [side.expr for side in self.sides if isinstance(side, ReadSide)]

    @property
    def is_lowered(self) -> bool:
        return any(isinstance(side, ReadSide) and side.notes.is_lowered for side in self.sides)

    @property
    def domains(self) -> Domains:
        """Those declared, and what the notation says: an event is two-valued, and so is a sum from 0 to 1."""
        domains = self.context.domains
        if self.vector_values:
            domains = Domains({**self.vector_values, **domains.declared}, domains.binary)
        names = [name for name, true in self.events.items() if true == BINARY[1]]
        names += (name for side in self.sides if isinstance(side, ReadSide) for name in side.notes.values)
        return domains.with_two_valued(names) if any(not domains.of(name) for name in names) else domains

    def equation(self, position: int, left: ReadSide, right: ReadSide, may_induct: bool = True) -> Equation:
        """What the side at this position and the one before it claim."""
        first, second = left.notes, right.notes
        if self.entries:
            rest = tuple(zip(self.entries[position - 1], self.entries[position], strict=True))[1:]
            abstraction = first.abstraction or second.abstraction
            return Equation(left.expr, right.expr, abstraction=abstraction, entries=rest)
        if not any(
            each.choices or each.abstraction or each.is_lowered or each.families for each in (first, second)
        ):
            return Equation(left.expr, right.expr)
        doubts = {**first.choices, **second.choices}
        others = [(doubt, reading) for doubt, readings in doubts.items() for reading in readings[1:]]
        alternatives = tuple(
            (*sides, reading)
            for doubt, reading in others[: limits.OTHER_READINGS]
            if (sides := self.pair(self.reader({doubt: reading}), position, self.scope))
        )
        abstraction = first.abstraction or second.abstraction or self.overlap(first, second)
        if self.has_unmatched_index:
            abstraction = (
                abstraction or "an assumption for every index was used only at the indices of this step"
            )
        provisos = tuple(
            proviso
            for proviso in (*first.provisos, *second.provisos)
            if (proviso in first.provisos) != (proviso in second.provisos)
        )
        found = Equation(
            left.expr, right.expr, alternatives, abstraction, provisos=tuple(dict.fromkeys(provisos))
        )
        letters = {length.letter for length in first.lengths | second.lengths}
        if self.has_unmatched_index and not letters and (small := self.small_length):
            return found._replace(cases=tuple(filter(None, [self.at_length(position, *small)])))
        if len(letters) != 1 or "?" in letters:
            return found
        (letter,) = letters
        products = first.products + second.products
        start = max([1, *(low.offset - high.offset - 1 for low, high in products)])
        cases = tuple(
            filter(
                None, (self.at_length(position, letter, length) for length in (start, start + 1, start + 2))
            )
        )
        step = self.induction_step(position, letter) if may_induct and products and len(cases) == 3 else None
        self.assume_at([Index("", length) for length in range(start + 3)], ChainFacts())
        if step is None:
            return found._replace(cases=cases[1:])
        return found._replace(left=step[0], right=step[1], alternatives=(), cases=cases, is_inductive=True)

    def induction_step(self, position: int, letter: str) -> tuple[Expr, Expr] | None:
        """That each side grows by the same factor when the last index goes up by one."""
        trees = [side.tree for side in self.written[position - 1 : position + 1] if isinstance(side, Written)]
        counted = [
            [
                atom.text
                for atom in atoms_in(tree)
                if is_symbol(atom, "∏") or (is_symbol(atom, "Σ") and runs_to(atom, letter))
            ]
            for tree in trees
        ]
        pairs = list(zip(trees, counted, strict=True))
        is_product = all(factor_products(tree, letter, self.whole) == len(signs) for tree, signs in pairs)
        is_sum = (
            self.known.ranges
            and not self.is_proportion
            and all(added_sums(tree, letter, self.whole) == len(signs) for tree, signs in pairs)
        )
        if not (is_product or is_sum):
            return None
        before = self.scope._replace(indices={letter: Index(letter, -1)})
        known = ChainFacts(self.known.events, self.known.fonts)
        for _ in range(2):
            reader = self.reader(known=known)
            reader.induction = "last"
            grown = self.pair(reader, position, self.scope)
            reader.induction = "one"
            earlier = self.pair(reader, position, before)
            known = reader.found
        self.assume_at([Index(letter)], known)
        growth = ratio if is_product else lambda new, old: addition([new, Negation(old)])
        return grown and earlier and (growth(grown[0], earlier[0]), growth(grown[1], earlier[1]))


class IndependenceReading(Elaboration):
    """An independence, written twice, as the two sides of its equation."""

    claim: tuple[Independence, bool]  # and whether it is affirmed

    def meaning(self, reader: StatementReader, tree: Notation, position: int, scope: Scope) -> Expr:
        claim = reader.independence(tree, scope)
        if scope is self.scope and not reader.choices:
            self.claim = claim
        return claim[0].equation()[position]
