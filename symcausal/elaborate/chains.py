"""The sides of one chain, read together, and what each pair of them claims."""

from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from itertools import product
from typing import NamedTuple

from symcausal.base import limits
from symcausal.base.errors import InputError
from symcausal.base.source import Source
from symcausal.elaborate import points, vectors
from symcausal.elaborate.context import ChainFacts, Context, Index, Scope, SideNotes
from symcausal.elaborate.induction import added_sums, factor_products, ratio, runs_to
from symcausal.elaborate.statements import StatementReader
from symcausal.elaborate.survey.usage import Usage
from symcausal.expr.assumptions import Assumption
from symcausal.expr.binding import unshadow
from symcausal.expr.domains import BINARY, Domains
from symcausal.expr.nodes import (
    Constant,
    Expr,
    Independence,
    Negation,
    Number,
    Quotient,
    addition,
    children,
    variables_in,
)
from symcausal.syntax.notation import Notation, atoms_in, is_symbol
from symcausal.syntax.spelling import compact

_SHIFTS = (0, -1, 1)  # of the index in an assumption that holds for every index
_FURTHEST = 3  # places past a chain's last index at which such an assumption can still say something new


class Written(NamedTuple):
    tree: Notation
    source: Source


class ReadSide(NamedTuple):
    expr: Expr
    notes: SideNotes


class Equation(NamedTuple):
    left: Expr
    right: Expr
    alternatives: tuple[tuple[Expr, Expr, str], ...] = ()
    abstraction: str = ""
    cases: tuple[tuple[Expr, Expr], ...] = ()
    is_inductive: bool = False
    entries: tuple[tuple[Expr, Expr], ...] = ()
    provisos: tuple[Assumption, ...] = ()


class Elaboration:
    """`indexed` are assumed independencies with indices, whose ranges must be cut as the chain's are."""

    def __init__(
        self,
        written: Sequence[Written | InputError],
        context: Context,
        scope: Scope | None = None,
        indexed: Sequence[Written] = (),
        is_proportion: bool = False,
    ) -> None:
        self.written, self.context, self.scope = written, context, scope or Scope()
        trees = [side.tree for side in written if isinstance(side, Written)]
        if context.definitions and not context.is_document:  # a name is read as if it were written out
            names = dict.fromkeys(compact(atom) for tree in trees for atom in atoms_in(tree))
            trees += (found.body for name in names if (found := context.definitions.get(name)))
        self.usage = Usage(trees)
        self.known = ChainFacts()
        self.instances: list[tuple[Written, Independence]] = []
        self.indexed, self.has_unmatched_index, self.is_proportion = indexed, False, is_proportion
        self.whole: Set[str] = frozenset()
        self.places: dict[str, set[Index]] = {}  # of each family, in any reading of a side
        reader = self.reader()
        self.sides = [self.side(reader, position, self.scope) for position in range(len(written))]
        self.cuts = {cut for cuts in reader.found.cuts.values() for cut in cuts}  # of the chain alone
        self.spans = {span for spans in reader.found.ranges.values() for span in spans}
        if indexed and reader.found.cuts:
            self.instantiate(reader, indexed)
        if reader.found.matter:
            self.known = reader.found
            self.whole = frozenset() if indexed else self.taken_whole()
            reader = self.reader()
            self.sides = [self.side(reader, position, self.scope) for position in range(len(written))]
        self.entries: dict[int, list[Expr]] = {}  # of each side, where the chain has vectors
        self.vector_values: dict[str, tuple[Constant, ...]] = {}
        if context.is_document or reader.found.has_vector:
            self.scale(reader.found.has_vector)
        if context.is_document and len(written) > 2:
            self.scale_points(trees)
        self.signatures, self.events = tuple(reader.signatures), reader.found.events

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
            return error.at(written.source.place(written.tree.start, written.tree.end))
        for family, places in reader.found.places.items():
            self.places.setdefault(family, set()).update(places)
        return ReadSide(unshadow(expr), reader.notes)

    def meaning(self, reader: StatementReader, tree: Notation, position: int, scope: Scope) -> Expr:
        return reader.expression(tree, scope)

    def orders(self, *letters: str) -> bool:
        """Whether one of the chain's ranges runs from one of two letters to the other."""
        return any({first.letter, last.letter} == set(letters) for first, last in self.spans)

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
            elif (scaled := vectors.normalized(expr, query)) is not expr:
                self.sides[at] = ReadSide(unshadow(scaled), replace(notes, is_lowered=True))

    def scale_points(self, trees: Sequence[Notation]) -> None:
        """Divide by 100 the arithmetic that is in percentage points."""
        first = self.sides[0]
        if isinstance(first, ReadSide) and points.ends_in_percent(first.expr, trees):
            for at, side in enumerate(self.sides[:-1]):
                if isinstance(side, ReadSide) and points.is_in_points(side.expr):
                    scaled = Quotient(side.expr, Number(Fraction(100)))
                    self.sides[at] = ReadSide(scaled, replace(side.notes, is_lowered=True))

    def instantiate(self, chain: StatementReader, indexed: Sequence[Written]) -> None:
        """Each assumption at its own index, and at a neighbouring one where the chain has those places."""
        cuts, used, ranged = chain.found.cuts, list[tuple[Written, Scope]](), set(chain.found.ranges)
        mine, matched = (
            {(family, cut) for family, each in cuts.items() for cut in each},
            set[tuple[str, Index]](),
        )
        families = set[str]()
        is_declared, is_wide = bool(self.context.indices) or not self.context.is_document, False
        for written, shift, scope in self.shifted(indexed, is_declared):
            reader = StatementReader(self.context, Usage([written.tree]), ChainFacts(), {})
            with suppress(InputError):
                reader.independence(written.tree, scope)
                theirs = {(family, cut) for family, each in reader.found.cuts.items() for cut in each}
                families.update(reader.found.cuts)
                newest = max((cut for _, cut in theirs if cut.letter), default=None)
                is_ahead = shift > 0 and any(cut == newest for _, cut in theirs & mine)
                if is_declared:
                    is_local = len({cut for _, cut in theirs}) <= 2 and not reader.found.ranges
                    is_wide |= not is_local
                    is_ahead |= self.reaches(max(cut for _, cut in theirs), is_local) if theirs else False
                    if self.guesses_order(reader.found, cuts):
                        continue
                is_own = all(letter == str(place) for letter, place in scope.indices.items())
                if is_own or is_ahead or theirs <= mine | matched:
                    used.append((written, scope))
                    matched |= theirs
                    for family, ranges in reader.found.ranges.items():
                        chain.found.ranges.setdefault(family, set()).update(ranges)
        # What holds at each index can add up to a statement about a whole range.
        has_range = not self.context.is_document and not families.isdisjoint(ranged)
        has_gap = any(family in families for family, _ in (mine if is_wide else mine - matched))
        self.has_unmatched_index = has_range or has_gap
        for family, cut in matched:
            cuts.setdefault(family, set()).add(cut)
        for written, scope in used:
            with suppress(InputError):
                reader = StatementReader(self.context, Usage([written.tree]), chain.found, {})
                self.instances.append((written, reader.independence(written.tree, scope)[0]))

    def shifted(self, indexed: Sequence[Written], is_declared: bool) -> Iterator[tuple[Written, int, Scope]]:
        """Each assumption with the indices to try it at, its own first."""
        offsets = {cut.offset - 1 for cut in self.cuts if cut.letter and (is_declared or cut.offset > 0)}
        between = range(-limits.SMALL_LENGTH, limits.SMALL_LENGTH) if is_declared and offsets else ()
        offsets.update(offset for offset in between if min(offsets) <= offset <= max(offsets) + 1)
        for shift, written in product(dict.fromkeys([*_SHIFTS, *sorted(offsets)]), indexed):
            letters = Usage([written.tree]).indices | self.context.indices
            yield written, shift, Scope(indices={letter: Index(letter, shift) for letter in letters})
            if is_declared and len(free := self.letters_of(written)) == 1:
                for other in sorted(({cut.letter for cut in self.cuts} & self.context.indices) - free):
                    yield written, shift, Scope(indices=dict.fromkeys(free, Index(other, shift)))

    def reaches(self, end: Index, is_local: bool) -> bool:
        """Whether an assumption that ends here is about one of the chain's places, or links two of them."""
        offsets = [cut.offset for cut in self.cuts if cut.letter == end.letter]
        if is_local:
            return {end, end.plus(-1)} <= self.cuts
        return bool(offsets) and min(offsets) + 1 < end.offset <= max(offsets)

    def guesses_order(self, assumption: ChainFacts, cuts: Mapping[str, Set[Index]]) -> bool:
        """Whether a range of an assumption may or may not hold a place that has another letter."""
        return any(
            cut.letter not in ("", last.letter, *self.usage.bound)
            and not self.orders(cut.letter, last.letter)
            for family, spans in assumption.ranges.items()
            for first, last in spans
            for cut in cuts.get(family, ())
            if first.letter != last.letter
        )

    def assume_at(self, places: Sequence[Index], known: ChainFacts) -> None:
        """Add each assumption that has one index, at these places."""
        for written in self.indexed:
            usage, letters = Usage([written.tree]), self.letters_of(written)
            for place in places if len(letters) == 1 else ():
                with suppress(InputError):
                    reader = StatementReader(self.context, usage, known, {})
                    claim = reader.independence(written.tree, Scope(indices=dict.fromkeys(letters, place)))[0]
                    is_in_range = all(
                        cut.letter or cut.offset >= 0 for cuts in reader.found.cuts.values() for cut in cuts
                    )
                    self.instances += [(written, claim)] * is_in_range

    @cached_property
    def small_length(self) -> tuple[str, int] | None:
        """The chain's index letter, and the least number for it that leaves no range empty.

        The assumptions are added at every place that bears on the chain there. None if some can't be.
        """
        offsets = [cut.offset for cut in self.cuts if cut.letter] or [0]
        letters = {cut.letter for cut in self.cuts} - {""}
        if self.context.indices and not letters:  # its places are numbers already
            letters = {""}
        if len(letters) != 1 or any(len(self.letters_of(written)) != 1 for written in self.indexed):
            return None
        (letter,), known = letters, len(self.instances)
        length = max([1, *(cut.offset for cut in self.cuts if not cut.letter)]) + 1 - min(offsets)
        last = length + max(offsets) - 1 - (not letter)
        if last > limits.SMALL_LENGTH or not all(claim.is_plain for _, claim in self.instances):
            return None
        self.assume_at([Index("", place) for place in range(last + 1)], ChainFacts())
        pairs = (self.at_length(position, letter, length) for position in range(1, len(self.written)))
        kept = {*variables_in(*(side for pair in pairs for side in pair or ()))}
        kept.update(name for _, claim in self.instances[known:] for name in claim.members)
        self.assume_at([Index("", last + step) for step in range(1, _FURTHEST + 1)], ChainFacts())
        # Later variables may be taken to be independent of all others, and then they drop out.
        within = [
            (written, Independence(*(tuple(filter(kept.__contains__, names)) for names in claim)))
            for written, claim in self.instances[known:]
        ]
        self.instances[known:] = [(written, claim) for written, claim in within if claim.x and claim.y]
        return letter, length

    def letters_of(self, assumption: Written) -> Set[str]:
        written = (atom.text for atom in atoms_in(assumption.tree))
        return Usage([assumption.tree]).indices or self.context.indices.intersection(written)

    @property
    def expressions(self) -> list[Expr]:
        """Raises the first side's error, if any has one."""
        for side in self.sides:
            if isinstance(side, InputError):
                raise side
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

    def pair(self, reader: StatementReader, position: int, scope: Scope) -> tuple[Expr, Expr] | None:
        left, right = (self.side(reader, at, scope) for at in (position - 1, position))
        return (left.expr, right.expr) if isinstance(left, ReadSide) and isinstance(right, ReadSide) else None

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


def refuse_too_deep(expr: Expr) -> None:
    level = [expr]
    for _ in range(limits.NESTING):
        if not (level := [child for node in level for child in children(node)]):
            return
    raise InputError(f"nested more than {limits.NESTING} deep", code="limit")
