"""Independencies that are assumed at every index, written out at the places that a chain has."""

from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import suppress
from functools import cached_property
from itertools import product

from symcausal.base import limits
from symcausal.base.errors import InputError
from symcausal.elaborate.chains.sides import SideReader, Written
from symcausal.elaborate.context import ChainFacts, Index, Scope
from symcausal.elaborate.statements import StatementReader
from symcausal.elaborate.survey.usage import Usage
from symcausal.expr.nodes import Independence, variables_in
from symcausal.syntax.notation import atoms_in

_SHIFTS = (0, -1, 1)  # of the index in an assumption that holds for every index
_FURTHEST = 3  # places past a chain's last index at which such an assumption can still say something new


class IndexedReader(SideReader):
    indexed: Sequence[Written]
    instances: list[tuple[Written, Independence]]
    cuts: set[Index]  # of the chain alone
    spans: set[tuple[Index, Index]]
    has_unmatched_index = False

    def orders(self, *letters: str) -> bool:
        """Whether one of the chain's ranges runs from one of two letters to the other."""
        return any({first.letter, last.letter} == set(letters) for first, last in self.spans)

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
